// Draws a pitch and what is on it, in metres from the centre spot with y up.
// `ball` is null if it is not seen. With `blueAttacks`, 1 or -1, each goal has its keeper's colour.
const TEAM_COLOURS = ["#2f74e0", "#f2c522"];

function drawField(canvas, league, sizes, { robots, ball, trail, blueAttacks }) {
  const L = league.half_length, W = league.half_width, G = league.goal_half_width;
  const reachX = L + league.goal_depth + 0.04, reachY = W + 0.04;
  canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
  canvas.height = Math.round(canvas.width * reachY / reachX);
  const pen = canvas.getContext("2d");
  const scale = canvas.width / (2 * reachX);
  pen.setTransform(scale, 0, 0, -scale, canvas.width / 2, canvas.height / 2);
  const path = (points) => {
    pen.beginPath();
    for (const [x, y] of points) pen.lineTo(x, y);
  };
  const circle = (x, y, radius) => {
    pen.beginPath();
    pen.arc(x, y, radius, 0, 2 * Math.PI);
  };

  const back = L + league.goal_depth, c = sizes.corner;
  const end = [[L - c, -W], [L, c - W], [L, -G], [back, -G], [back, G], [L, G], [L, W - c], [L - c, W]];
  path([...end, ...end.map(([x, y]) => [-x, -y])]);
  pen.closePath();
  pen.lineWidth = 0.05;
  pen.strokeStyle = "#b9c0c7";
  pen.stroke();
  pen.fillStyle = "#1c3a2c";
  pen.fill();

  pen.lineWidth = 0.005;
  pen.strokeStyle = "#ffffffaa";
  path([[0, -W], [0, W]]);
  pen.stroke();
  circle(0, 0, league.circle_radius);
  pen.stroke();
  for (const side of [-1, 1]) {
    if (blueAttacks) {
      pen.fillStyle = `${TEAM_COLOURS[side === blueAttacks ? 1 : 0]}55`;
      pen.fillRect(side * L, -G, side * league.goal_depth, 2 * G);
    }
    for (const [depth, half] of [
      [league.area_depth, league.area_half_width],
      [league.box_depth, league.box_half_width],
    ]) {
      pen.strokeRect(side * L, -half, -side * depth, 2 * half);
    }
    for (const y of [-league.free_ball_y, league.free_ball_y]) {
      circle(side * league.free_ball_x, y, 0.005);
      pen.stroke();
    }
  }

  path(trail);
  pen.lineWidth = 0.01;
  pen.strokeStyle = "#ff8a2a66";
  pen.stroke();
  for (const robot of robots) {
    const half = sizes.robot / 2;
    pen.save();
    pen.translate(robot.x, robot.y);
    pen.save();
    pen.rotate(robot.heading);
    pen.fillStyle = TEAM_COLOURS[robot.team];
    pen.fillRect(-half, -half, 2 * half, 2 * half);
    pen.fillStyle = "#111";
    for (const y of [-half, half - 0.008]) pen.fillRect(-0.024, y, 0.048, 0.008);
    pen.restore();
    pen.scale(0.001, -0.001);
    pen.textAlign = "center";
    pen.font = "bold 44px system-ui, sans-serif";
    pen.fillStyle = robot.team ? "#111" : "#fff";
    pen.fillText(robot.number, 0, 15);
    pen.font = "36px system-ui, sans-serif";
    pen.fillStyle = robot.team ? "#f7dd7caa" : "#a9c9ff";
    pen.fillText(robot.doing, 0, -58);
    pen.restore();
  }
  if (!ball) return;
  circle(ball[0], ball[1], sizes.ball);
  pen.fillStyle = "#ff8a2a";
  pen.fill();
}
