// Shows a match's snapshots, as logs/snapshot.py defines them.
function makeView(about) {
  const { setup, skills } = about, cards = new Map();  // for each robot that tells us of itself
  const showMatch = makeMatchView(document.querySelector("header"), about, CLOCK_DECIMALS);
  const L = setup.league.half_length;
  const one = (of) => () => [{ of }];
  const inPlay = (of) => (snapshot) => (snapshot.phase === "playing" ? of(snapshot) : null);
  const each = (measure) => () => [...cards].map(([name, { number }]) =>
    ({ name: `robot ${number}`, colour: number, of: inPlay((snapshot) => measure(robotIn(snapshot, name))) }));
  // A ball in the goal counts as on the line.
  const advance = (snapshot) => Math.max(-L, Math.min(snapshot.ball.x * ourAttack(snapshot, ourTeam(snapshot)), L));
  const plots = [
    [addPlot("Our advance: the ball past half way, m", [-L, L]), one(advance)],
    [addPlot("From picture to robots, ms", [0]), one(inPlay((snapshot) => snapshot.delay_ms))],
    [addPlot("Each robot's link, %", [90, 100]), each((robot) => 100 * robot.link)],
    [addPlot("Each robot's battery, V", []), each((robot) => robot.battery_mv / 1000)],
  ];
  document.title = `${setup.blue} against ${setup.yellow} · Fieldmouse`;
  let trail = [];

  return following((now, points, sampled) => {
    const rolling = now.phase === "playing" && now.ball.x != null;
    trail = rolling ? [...trail.filter(({ time }) => time > now.time - 1 && time < now.time), now] : [];
    showMatch(now, points.filter(({ x }) => x > -CALL_S), trail.map(({ ball }) => [ball.x, ball.y]));
    for (const robot of now.robots) {
      const known = robot.status ?? robot.left_mm_s ?? robot.link ?? robot.battery_mv ?? robot.values;
      if (known != null && !cards.has(robotName(robot))) cards.set(robotName(robot), makeCard(robot, skills));
    }
    for (const card of cards.values()) card.show(now);
    if (!sampled) return;
    for (const [plot, lines] of plots) plot(points, lines());
    for (const card of cards.values()) card.plot(points);
  });
}
