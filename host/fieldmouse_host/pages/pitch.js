// Draws a pitch and a snapshot on it. Places are metres from the centre spot, with y up.
// Our robots are solid and theirs are hollow, so that colour is not needed to tell them apart.
const TEAM_COLOURS = { blue: "#2f74e0", yellow: "#f2c522" }, PALE_COLOURS = { blue: "#a9c9ff", yellow: "#f7dd7c" };
const GRASS = "#1c3a2c", BALL_COLOUR = "#ff8a2a", LEAST_TEXT_PX = 11;

const pitchReach = (league) => [league.half_length + league.goal_depth + 0.04, league.half_width + 0.04];
const ourAttack = (snapshot, ours) => snapshot.blue_attacks * (ours === "blue" ? 1 : -1);

// `trail` is where the ball has lately been, and `captioned` are the actions to write over robots.
function drawPitch(canvas, { league, sizes, ours, captioned }, snapshot, trail) {
  const L = league.half_length, W = league.half_width, G = league.goal_half_width;
  const pen = penFor(canvas), scale = canvas.clientWidth / (2 * pitchReach(league)[0]), pixel = 1 / scale;
  pen.transform(scale, 0, 0, -scale, canvas.clientWidth / 2, canvas.clientHeight / 2);
  const attack = ourAttack(snapshot, ours), theirs = ours === "blue" ? "yellow" : "blue";

  function path(points) {
    pen.beginPath();
    for (const [x, y] of points) pen.lineTo(x, y);
  }
  function circle(x, y, radius) {
    pen.beginPath();
    pen.arc(x, y, radius, 0, 2 * Math.PI);
  }
  const stroke = (strokeStyle, lineWidth) => Object.assign(pen, { strokeStyle, lineWidth }).stroke();
  const fill = (fillStyle) => Object.assign(pen, { fillStyle }).fill();
  function write(text, x, y, fillStyle, { metres = 0.036, weight = "", turn = 0 } = {}) {
    pen.save();
    pen.translate(x, y);
    pen.rotate(turn);
    pen.scale(pixel, -pixel);
    const size = Math.max(metres * scale, LEAST_TEXT_PX);
    Object.assign(pen, { fillStyle, textAlign: "center", font: `${weight} ${size}px system-ui, sans-serif` });
    pen.fillText(text, 0, 0.36 * size);
    pen.restore();
  }

  function drawTable() {
    const back = L + league.goal_depth, c = sizes.corner;
    const end = [[L - c, -W], [L, c - W], [L, -G], [back, -G], [back, G], [L, G], [L, W - c], [L - c, W]];
    path([...end, ...end.map(([x, y]) => [-x, -y])]);
    pen.closePath();
    stroke("#b9c0c7", 0.05);
    fill(GRASS);
    const mark = () => stroke("#ffffffaa", Math.max(0.005, pixel));
    path([[0, -W], [0, W]]);
    mark();
    circle(0, 0, league.circle_radius);
    mark();
    for (const side of [-1, 1]) {
      const keeper = side === attack ? theirs : ours;
      pen.fillStyle = `${TEAM_COLOURS[keeper]}66`;
      pen.fillRect(side * L, -G, side * league.goal_depth, 2 * G);
      write(keeper === ours ? "ours" : "theirs", side * (L + league.goal_depth / 2), 0, "#fff", { turn: (-side * Math.PI) / 2 });
      pen.strokeRect(side * L, -league.area_half_width, -side * league.area_depth, 2 * league.area_half_width);
      pen.strokeRect(side * L, -league.box_half_width, -side * league.box_depth, 2 * league.box_half_width);
      for (const y of [-league.free_ball_y, league.free_ball_y]) {
        circle(side * league.free_ball_x, y, 0.005);
        mark();
      }
    }
  }

  function drawArrow() {
    const size = Math.max(0.045, 12 * pixel), y = W - 2 * size;
    const half = [[-4, 0.8], [3, 0.8], [3, 1.5], [5, 0]];
    path([...half, ...half.map(([along, up]) => [along, -up]).reverse()].map(([along, up]) => [attack * along * size, y + up * size]));
    fill(GRASS);
    fill(`${TEAM_COLOURS[ours]}66`);
    write("we attack", 0, y, "#fff", { metres: size });
  }

  function drawRobot({ team, number, x, y, heading = 0 }) {
    const half = sizes.robot / 2, solid = team === ours, rim = Math.max(0.007, 1.3 * pixel);
    pen.save();
    pen.translate(x, y);
    pen.rotate(heading);
    pen.beginPath();
    pen.rect(rim / 2 - half, rim / 2 - half, 2 * half - rim, 2 * half - rim);
    fill(solid ? TEAM_COLOURS[team] : "#11161b");
    stroke(solid ? TEAM_COLOURS[team] : PALE_COLOURS[team], rim);
    pen.fillStyle = "#000";
    for (const wheel of [-half - 0.004, half - 0.002]) pen.fillRect(-0.024, wheel, 0.048, 0.006);
    pen.restore();
    write(number, x, y, solid ? { blue: "#fff", yellow: "#111" }[team] : PALE_COLOURS[team], { metres: 0.044, weight: "bold" });
  }

  function drawMark(x, y) {
    const radius = Math.max(0.05, 9 * pixel);
    circle(x, y, radius);
    pen.setLineDash([4 * pixel, 3 * pixel]);
    stroke(BALL_COLOUR, 2 * pixel);
    pen.setLineDash([]);
    const placed = Math.hypot(snapshot.ball.x - x, snapshot.ball.y - y) < radius;
    if (!placed) write("ball here", x, y - radius - 9 * pixel, "#ffc08f", { weight: "bold" });
  }

  drawTable();
  drawArrow();
  path(trail);
  stroke(`${BALL_COLOUR}66`, 0.01);
  const seen = snapshot.robots.filter(({ x }) => x != null);
  // On a small pitch there is room only for our own captions.
  const hasCaption = ({ team, action }) => captioned.includes(action) && (team === ours || scale > 220);
  for (const { team, action, x, y } of snapshot.phase === "playing" ? seen.filter(hasCaption) : []) {
    const gap = 0.055 + 6 * pixel;
    write(action, x, y + 1.5 * gap < W ? y + gap : y - gap, PALE_COLOURS[team] + (team === ours ? "" : "aa"));
  }
  seen.forEach(drawRobot);
  if (snapshot.mark_x != null) drawMark(snapshot.mark_x, snapshot.mark_y);
  if (snapshot.ball.x == null) return;
  circle(snapshot.ball.x, snapshot.ball.y, Math.max(sizes.ball, 4 * pixel));
  fill(BALL_COLOUR);
}
