// Shows the snapshots of `goto`, as logs/trip.py defines them, and starts its page.
const FAILURES = ["gave up", "restarted", "lost link", "collided", "not seen"];
const WHOLE_ROOM_M = 12;  // of a longer room, only the part that the robots cross is shown

function makeTripView({ setup, radius, noEchoMm }) {
  const colour = (i) => getComputedStyle(document.body).getPropertyValue(`--series-${i % DASHES.length}`);
  const heard = (robot) => (robot.sonars ?? []).filter(({ range_mm }) => range_mm < noEchoMm);
  const cards = setup.routes.map(({ number }, i) => {
    const card = copyOf("robot", element("robots"));
    card.ariaLabel = `Robot ${number}`;
    card.querySelector(".tag").textContent = number;
    card.querySelector(".tag").style.background = colour(i);
    return card;
  });
  // The part of the floor that is shown only grows, so that it does not move about.
  const whole = setup.size && Math.max(...setup.size) <= WHOLE_ROOM_M;
  const shown = { low: [Infinity, Infinity], high: [-Infinity, -Infinity] };
  const takeIn = (point, margin) => point.forEach((value, axis) => {
    shown.low[axis] = Math.min(shown.low[axis], value - margin);
    shown.high[axis] = Math.max(shown.high[axis], value + margin);
  });
  const across = (size) => size.map((side, axis) => setup.corner[axis] + side);
  if (whole) [setup.corner, across(setup.size)].forEach((corner) => takeIn(corner, 0.2));
  else setup.routes.forEach(({ waypoints }) => waypoints.forEach((point) => takeIn(point, 1)));
  // One path, so that no seam shows between the rectangles of a scanned map.
  const obstacles = new Path2D();
  for (const { x, y, turn, length, width, radius } of setup.obstacles) {
    const outline = new Path2D();
    outline.roundRect(-length / 2 - radius, -width / 2 - radius, length + 2 * radius, width + 2 * radius, radius);
    obstacles.addPath(outline, new DOMMatrix().translate(x, y).rotate((turn * 180) / Math.PI));
  }
  let now = null, samples = [];

  function fillCard(card, robot, { waypoints }) {
    const part = (name) => card.querySelector(`.${name}`), { x, y, heading, left_m, reached } = robot;
    say(part("action"), robot.progress);
    part("action").classList.toggle("bad", FAILURES.includes(robot.progress));
    showHealth(card, robot);
    say(part("place"), x == null ? "" : `at ${x.toFixed(2)}, ${y.toFixed(2)} m, facing ${Math.round((heading * 180) / Math.PI)}°`);
    const rest = left_m ? `, and ${left_m.toFixed(2)} m to go` : "";
    say(part("way"), `${reached} of ${waypoints.length} places reached${rest}`);
    const sonars = (robot.sonars ?? []).toSorted((a, b) => b.degrees - a.degrees), list = part("sonars");
    if (list.children.length !== sonars.length) list.replaceChildren();
    sonars.forEach(({ degrees, range_mm }, i) => {
      const [name, meter, number] = (list.children[i] ?? copyOf("sonar", list)).children;
      say(name, (meter.ariaLabel = `${degrees}°`));
      meter.value = range_mm;
      say(number, range_mm < noEchoMm ? `${(range_mm / 1000).toFixed(2)} m` : "no echo");
    });
  }

  function drawFloor() {
    for (const { x, y } of now.robots) if (x != null && !whole) takeIn([x, y], 1);
    const canvas = element("floor"), { low, high } = shown;
    const width = canvas.clientWidth, height = canvas.clientHeight, pen = penFor(canvas);
    const scale = Math.min(width / (high[0] - low[0]), height / (high[1] - low[1])), pixel = 1 / scale;
    const left = (width - scale * (low[0] + high[0])) / 2, bottom = (height + scale * (low[1] + high[1])) / 2;

    function line(points, style, dashes = []) {
      Object.assign(pen, { strokeStyle: style, lineWidth: 1.5 * pixel });
      pen.setLineDash(dashes.map((length) => length * pixel));
      pen.beginPath();
      for (const point of points) pen.lineTo(...point);
      pen.stroke();
    }
    function disc(x, y, size, style) {
      pen.fillStyle = style;
      pen.beginPath();
      pen.arc(x, y, size, 0, 2 * Math.PI);
      pen.fill();
    }
    function write(text, x, y, fillStyle, weight = "bold") {
      pen.save();
      pen.transform(pixel, 0, 0, -pixel, x, y);
      Object.assign(pen, { fillStyle, font: `${weight} 12px system-ui, sans-serif`, textAlign: "center" }).fillText(text, 0, 4);
      pen.restore();
    }

    const marks = (from, to) => roundTicks(from, to, Infinity, 50 * pixel);
    const xs = marks(-left / scale, (width - left) / scale), ys = marks((bottom - height) / scale, bottom / scale);
    pen.transform(scale, 0, 0, -scale, left, bottom);
    for (const x of xs) line([[x, ys[0]], [x, ys.at(-1)]], "#33404c80");
    for (const y of ys) line([[xs[0], y], [xs.at(-1), y]], "#33404c80");
    pen.strokeStyle = pen.fillStyle = "#566370";
    if (setup.size) pen.strokeRect(...setup.corner, ...setup.size);
    pen.fill(obstacles);
    for (const x of xs.slice(1, -1)) write(`${tickText(x)} m`, x, (bottom - height + 9) * pixel, "#c4ccd4", "");
    for (const y of ys.slice(1, -1)) write(tickText(y), (16 - left) * pixel, y, "#c4ccd4", "");

    now.robots.forEach((robot, i) => {
      const { x, y, heading, reached, true_x, true_y } = robot, { waypoints } = setup.routes[i];
      waypoints.forEach((point, at) => {
        disc(...point, (at < reached ? 3 : 6) * pixel, colour(i));
        if (at >= reached) disc(...point, 4 * pixel, "#1b232b");
      });
      if (waypoints.length) write(robot.number, waypoints.at(-1)[0] + 13 * pixel, waypoints.at(-1)[1], colour(i));
      if (x == null) return;
      const out = (angle, distance) => [x + distance * Math.cos(angle), y + distance * Math.sin(angle)];
      const trail = [...samples, now].map(({ robots }) => [robots[i].x, robots[i].y]);
      line(trail.filter(([known]) => known != null), colour(i));
      line([[x, y], ...waypoints.slice(reached)], `${colour(i)}90`, [4, 5]);
      for (const { degrees, range_mm } of heard(robot)) {
        const echo = out(heading + (degrees * Math.PI) / 180, radius + range_mm / 1000);
        line([[x, y], echo], `${colour(i)}38`);
        disc(...echo, 2.5 * pixel, "#e8edf2");
      }
      if (true_x != null) disc(true_x, true_y, radius, "#e8edf240");
      const size = Math.max(radius, 8 * pixel);
      line([[x, y], out(heading, size + 6 * pixel)], "#e8edf2");
      disc(x, y, size, colour(i));
      write(robot.number, x, y, "#111");
    });
  }

  const nearest = (robot) => Math.min(...heard(robot).map(({ range_mm }) => range_mm / 1000));
  const each = (measure) => setup.routes.map(({ number }, i) => ({ name: `robot ${number}`, of: ({ robots }) => measure(robots[i]) }));
  const plots = [
    [addPlot("Way left to go, m", [0]), each((robot) => robot.left_m)],
    [addPlot("Nearest echo, m", [0]), each(nearest)],
  ];

  new ResizeObserver(() => now && drawFloor()).observe(element("floor"));
  return following((snapshot, points, sampled) => {
    [now, samples] = [snapshot, points];
    const arrived = now.robots.filter(({ progress }) => progress === "arrived").length;
    say(element("clock"), clockText(now.time, CLOCK_DECIMALS));
    say(element("arrivals"), `${arrived} of ${cards.length} arrived`);
    element("truth").hidden = now.robots.every(({ true_x }) => true_x == null);
    now.robots.forEach((robot, i) => fillCard(cards[i], robot, setup.routes[i]));
    drawFloor();
    for (const [plot, lines] of sampled ? plots : []) plot(points, lines);
  });
}

if (about.replay) watchReplay(makeTripView(about), about.replay);
else watchLive(makeTripView(about), { name: "trip", lastPhase: "finished", cutShort: "The command has ended.", caveat: "" });
