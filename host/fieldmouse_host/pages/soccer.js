// Shows a snapshot of a match, as logs/snapshot.py defines it, on the scoreboard, #call and #pitch.
const HALVES = ["first half", "second half", "extra time", "extra time", "shoot-out"];
const CALL_S = 5;  // of play, for which a call stays up

const ourTeam = (snapshot) => snapshot.robots[0]?.team ?? "blue";
const whose = (team, ours) => (team === ours ? "us" : "them");
const awaitsRestart = (snapshot) => snapshot.phase === "restart" || snapshot.mark_x != null;

// The referee's call and any change of ends, if they are news. `recent` covers the last CALL_S.
function announcement(now, recent) {
  const { call, awarded } = now, sentences = [];
  if (recent.some(({ blue_attacks }) => blue_attacks !== now.blue_attacks)) sentences.push("Ends changed.");
  if (call && [...recent, now].some(awaitsRestart)) {
    const taker = awarded ? ` for ${whose(awarded, ourTeam(now))} (${awarded})` : "";
    sentences.push(`${call[0].toUpperCase()}${call.slice(1)}${taker}.`);
  }
  return now.phase === "full time" ? "" : sentences.join(" ");
}

// Puts the scoreboard first in `parent`. The clock has `decimals`.
function makeMatchView(parent, { setup, sizes, skills }, decimals) {
  parent.prepend(copyOf("scoreboard", parent));
  for (const team of ["blue", "yellow"]) element(team).textContent = element(team).title = setup[team];
  const [length, width] = pitchReach(setup.league), pitch = element("pitch");
  document.documentElement.style.setProperty("--pitch-ratio", length / width);
  let draw = () => {};
  new ResizeObserver(() => draw()).observe(pitch);

  return (now, recent, trail) => {
    const ours = ourTeam(now), news = announcement(now, recent);
    for (const team of ["blue", "yellow"]) say(element(team).nextElementSibling, whose(team, ours));
    say(element("score"), `${now.blue_goals} : ${now.yellow_goals}`);
    say(element("clock"), clockText(now.clock, decimals));
    say(element("half"), HALVES[now.half - 1] ?? "");
    say(element("call"), news || `We are ${ours}, and attack to the ${ourAttack(now, ours) > 0 ? "right" : "left"}.`);
    element("call").classList.toggle("called", Boolean(news));
    draw = () => pitch.clientWidth && drawPitch(pitch, { league: setup.league, sizes, ours, captioned: skills }, now, trail);
    draw();
  };
}
