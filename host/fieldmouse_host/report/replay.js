// Plays the rows of rows.py. A row has x, y and heading of ten robots and the ball in thousandths, ten
// actions, and then the numbers that `columns` names. A body that is not seen has the x `unseen`.
function startReplay(about) {
  const { setup, ours, skills, phases, calls, columns, rowsPerSecond, unseen, changes } = about;
  const TEAM = 5, BALL = 10, ACTIONS = 33, REST = 43, WIDTH = REST + columns.length, TEAMS = ["blue", "yellow"];
  const numbers = new Int16Array(Uint8Array.from(atob(about.rows), (c) => c.charCodeAt(0)).buffer);
  const last = numbers.length / WIDTH - 1;
  const row = (i) => numbers.subarray(i * WIDTH, (i + 1) * WIDTH);
  const named = (i) => Object.fromEntries(columns.map((name, column) => [name, row(i)[REST + column]]));

  function refereeing(i) {
    const { seconds, tenths, phase, call, awarded, ...rest } = named(i);
    return { ...rest, clock: seconds + tenths / 10, phase: phases[phase], call: calls[call], awarded: TEAMS[awarded] };
  }

  // `share` of the way from row `i` to the next. Nothing glides to its place for a restart.
  function pose(body, i, share = 0) {
    const now = row(i).subarray(3 * body), next = row(Math.min(i + 1, last)).subarray(3 * body);
    if (now[0] === unseen) return {};
    if (next[0] === unseen || (share && refereeing(Math.min(i + 1, last)).phase !== "playing")) share = 0;
    const [x, y] = [0, 1].map((k) => (now[k] + (next[k] - now[k]) * share) / 1000), turn = (next[2] - now[2]) / 1000;
    return { x, y, heading: now[2] / 1000 + share * Math.atan2(Math.sin(turn), Math.cos(turn)) };
  }

  function snapshot(i, share) {
    const robots = (ours === "blue" ? TEAMS : TEAMS.toReversed()).flatMap((team) =>
      Array.from({ length: setup.league.robots }, (_, number) => {
        const body = TEAM * TEAMS.indexOf(team) + number;
        return { team, number, action: number && skills[row(i)[ACTIONS + body]], ...pose(body, i, share) };
      }));
    return { ...refereeing(i), robots, ball: pose(BALL, i, share) };
  }

  const section = element("replay"), show = makeMatchView(element("scores"), about, 1);
  let shown = null, index = 0;
  const neighbours = () => [index - 1, index + 1].map((i) => i / rowsPerSecond);
  const timeToShow = makePlayer(section, section, { first: 0, last: last / rowsPerSecond, neighbours, changes });

  function draw(time) {
    index = Math.floor(time * rowsPerSecond + 1e-6);
    const now = snapshot(index, time * rowsPerSecond - index);
    const recent = Array.from({ length: Math.min(CALL_S * rowsPerSecond, index + 1) }, (_, back) => refereeing(index - back));
    const trail = [now.ball];
    while (trail.length <= rowsPerSecond && recent[trail.length - 1]?.phase === "playing") trail.push(pose(BALL, index + 1 - trail.length));
    show(now, recent, trail.filter(({ x }) => x != null).map(({ x, y }) => [x, y]));
    showPhase(now.phase);
  }

  (function tick() {
    const time = timeToShow();
    if (time !== shown) draw((shown = time));
    requestAnimationFrame(tick);
  })();
}
