// The calibration page's controls. The program keeps all that was marked, so a reload loses nothing.
const SLOW_MS = 400;
const LAYOUT_WORDS = { unknown: "Unknown: only the team's colour", learn: "Learn them from the picture" };
const GONE = "“fieldmouse calibrate” does not answer. Nothing is saved until it does.";

let now = null, number = 0, failure = "";
let posting = Promise.resolve(), sent = 0, done = 0, idleAt = performance.now();

// One at a time, so that they arrive in order.
function send(command) {
  sent++;
  document.body.ariaBusy = true;
  posting = posting.then(() => post(command)).then(() => "", () => "That did not reach the program.").then((words) => (failure = words));
}

const stage = makeStage(send, () => sent === done);
const all = (selector) => document.querySelectorAll(selector);

function addTeam(team) {
  const node = copyOf("team", element("teams")), part = (selector) => node.querySelector(selector);
  const choose = () => part("input").reportValidity() && send({ order: "robot", team, id: Number(part("input").value) });
  part(".tag").textContent = team;
  part(".tag").classList.add(team);
  part("select").ariaLabel = `${team} patches`;
  part("select").append(...about.layouts.map((name) => new Option(LAYOUT_WORDS[name] ?? name, name)));
  part("select").onchange = ({ target }) => send({ order: "patches", team, layout: target.value });
  part(".teach").textContent = `Click ${team} robot`;
  part("input").ariaLabel = `The next ${team} robot's id`;
  part(".teach").onclick = part("input").onchange = choose;

  return ({ layouts, learned, robot }, before) => {
    const ids = learned[team], active = robot?.[0] === team;
    if (layouts[team] !== before?.layouts[team]) part("select").value = layouts[team];
    part(".learning").hidden = !ids;
    say(part(".learned"), ids?.length ? `Learned: ${ids.join(", ")}` : "None learned yet");
    part(".teach").ariaPressed = active;
    if (active ? String(robot) !== String(before?.robot) : !part("input").value) part("input").value = active ? robot[1] : 0;
  };
}
const teams = ["blue", "yellow"].map(addTeam);

function showColours({ colours, colour }, before) {
  const names = Object.keys(colours);
  if (String(names) !== String(Object.keys(before?.colours ?? {}))) {
    element("colours").replaceChildren(...names.map((name) => {
      const button = make("button", { onclick: () => send({ order: "choose", colour: name }) });
      button.append(make("i"), name === "orange" ? "ball" : name, make("small"));
      return button;
    }));
  }
  names.forEach((name, i) => {
    const button = element("colours").children[i], samples = colours[name];
    button.ariaPressed = name === colour;
    button.firstChild.style.background = samples.length ? `rgb(${samples.at(-1)})` : "";
    say(button.lastChild, samples.length ? `✓ ${samples.length}` : "none");
  });
}

function showLock({ lock }) {
  const exposure = lock?.exposure_ms ? `locked at ${lock.exposure_ms} ms` : "automatic";
  const balance = lock?.white_balance_k ? `locked at ${lock.white_balance_k} K` : "automatic";
  say(element("locked"), lock ? `Exposure is ${exposure}, and white balance is ${balance}.` : "Locking the exposure and white balance keeps the colours steady.");
  say(element("lock"), lock ? "Unlock" : "Lock the camera");
  element("lock").dataset.how = lock ? "unlock" : "lock";
  for (const button of all(".exposure")) button.hidden = !lock?.exposure_ms;
}

async function show(view) {
  await stage.show(view);
  for (const part of [...teams, showColours, showLock]) part(view, now);
  for (const button of all("nav button")) button.ariaPressed = button.dataset.name === view.step;
  for (const node of all("[data-step]")) node.hidden = node.dataset.step !== view.step;
  if (String(view.notes) !== String(now?.notes)) {
    element("notes").replaceChildren(...view.notes.map((textContent) => make("li", { textContent })));
  }
  say(element("found"), view.found);
  element("mask").ariaPressed = view.mask;
  element("freeze").ariaPressed = view.frozen;
  now = view;
}

async function update() {
  if (now?.saved) return new Promise(() => {});  // the program has ended
  const asked = sent;
  await posting;
  const answer = await (await ask(`view?after=${number}`)).json();
  if (answer.view) await show(answer.view);
  number = answer.number;
  if (answer.busy) return;
  [done, idleAt] = [asked, performance.now()];
  if (done === sent) stage.caughtUp();
}

function showState(answered) {
  const over = !answered || Boolean(now?.saved), slow = !over && performance.now() - idleAt > SLOW_MS;
  document.body.ariaBusy = !now || done !== sent;
  document.body.classList.toggle("busy", slow);
  document.body.classList.toggle("over", over);
  element("panel").disabled = over || !now;
  element("undo").disabled = over || !now?.undo;
  element("save").disabled = over || !now?.usable;
  say(element("message"), answered ? failure || (now?.message ?? "") : GONE);
  if (now) say(element("prompt"), now.saved ? `Saved ${about.file}. You can close this page.` : slow ? "Working…" : now.prompt);
}

for (const button of all("[data-order]")) button.onclick = () => send({ ...button.dataset });
element("mask").onclick = () => send({ order: "mask", on: !now.mask });
element("freeze").onclick = () => send({ order: "freeze", on: !now.frozen });
element("freeze").hidden = !about.moves;
element("camera").hidden = !about.camera;
document.title = `${about.file} · Fieldmouse`;
keepUp(update, showState);
