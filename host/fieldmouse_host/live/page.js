// Runs the page: the operator's controls for a live match, or the player's for a replay.
const POLL_MS = 25, RETRY_MS = 1000, STALE_MS = 1500, PATIENCE_MS = 5000;
const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));
const nextFrame = () => new Promise(requestAnimationFrame);  // never, while the tab is hidden
const reveal = (name) => document.querySelectorAll(name).forEach((node) => (node.hidden = false));

async function ask(path, options) {
  const response = await fetch(path, { ...options, signal: AbortSignal.timeout(PATIENCE_MS) });
  if (!response.ok) throw new Error(response.statusText);
  return response;
}

// Polling asks for no more than the browser can draw, and holds no connection that a stop may need.
async function keepUp(update, then) {
  for (;;) {
    const [result] = await Promise.allSettled([update(), sleep(POLL_MS)]);
    then(result.status === "fulfilled");
    await (result.status === "fulfilled" ? nextFrame() : sleep(RETRY_MS));
  }
}

function watchLive(view, refereeing) {
  let failure = "", latest = null, changedAt = performance.now();

  async function send(order) {
    try {
      await ask("order", { method: "POST", body: JSON.stringify(order) });
      failure = "";
    } catch {
      failure = order.order === "stop"
        ? "The stop did not reach the match. Run “fieldmouse stop”, or switch the robots off."
        : "That order did not reach the match.";
      say(element("notice"), failure);
    }
  }

  element("stop").onclick = () => send({ order: "stop" });
  for (const type of ["keydown", "keyup"]) {
    addEventListener(type, (event) => {
      if (event.key !== " " && event.key !== "Escape") return;
      event.preventDefault();  // or Space would also press the last button used, such as Start
      if (type === "keydown" && !event.repeat) send({ order: "stop" });
    }, true);
  }
  for (const order of ["start", "halt"]) element(order).onclick = () => send({ order });
  for (const team of ["blue", "yellow"]) {
    const row = copyOf("team", element("teams"));
    row.dataset.team = row.firstElementChild.textContent = team;
    row.firstElementChild.classList.add(team);
  }
  for (const button of document.querySelectorAll("[data-call], [data-goals]")) {
    const { call, goals } = button.dataset, { team } = button.parentElement.dataset;
    button.onclick = () => {
      if (call) return send({ order: "foul", call, team });
      const score = { blue: view.now().blue_goals, yellow: view.now().yellow_goals };
      score[team] = Math.max(0, score[team] + Number(goals));
      send({ order: "score", ...score });
    };
  }
  reveal(".live");
  for (const node of document.querySelectorAll(".referee")) node.hidden = !refereeing;
  element("orders").disabled = true;

  keepUp(view.update, (answered) => {
    const now = view.now(), over = now?.phase === "full time";
    if (now !== latest) [latest, changedAt] = [now, performance.now()];
    let trouble = "";
    if (!answered) trouble = "The match has ended, or its program does not answer.";
    else if (!now) trouble = "Waiting for the first frame.";
    else if (performance.now() - changedAt > STALE_MS) trouble = "No new frames are coming: this is old.";
    if (over) trouble = failure = "";
    document.querySelector("main").classList.toggle("stale", Boolean(trouble));
    element("orders").disabled = !now || (over && !answered);
    say(element("notice"), failure || trouble || now.notice || "");
  });
}

function watchReplay(view, { first, last, goals, note }) {
  let at = first, next = first, shown = null, playing = true, before = performance.now();

  function go(to, play) {
    at = Math.max(first, Math.min(to, last));
    playing = play && at < last;
    say(element("play"), playing ? "Pause" : "Play");
    element("seek").value = at;
  }

  Object.assign(element("seek"), { min: first, max: last + 0.001 });  // which rounds its ends
  element("seek").oninput = (event) => go(Number(event.target.value), playing);
  element("play").onclick = () => go(at < last ? at : first, !playing);
  element("back").onclick = () => go(view.now().time - 1e-6, false);
  element("on").onclick = () => go(next, false);
  for (const { time, clock, blue, yellow } of goals) {
    const button = element("goals").appendChild(document.createElement("button"));
    button.textContent = `${clockText(clock)} goal, ${blue} : ${yellow}`;
    button.onclick = () => go(time - 4, true);
  }
  reveal(".replay");

  async function update() {
    const seconds = Math.min((performance.now() - before) / 1000, 0.25);
    before = performance.now();
    if (playing) go(at + seconds * element("speed").value, true);
    const wanted = at;
    if (wanted !== shown) next = await view.update(wanted);
    shown = wanted;
  }

  keepUp(update, (answered) => {
    const notice = shown === last && note ? note : view.now()?.notice;
    say(element("notice"), answered ? notice ?? "" : "“fieldmouse replay” is no longer running.");
  });
}

fetch("about").then((response) => response.json()).then((about) => {
  const view = makeView(about);
  if (about.replay) watchReplay(view, about.replay);
  else watchLive(view, about.refereeing);
});
