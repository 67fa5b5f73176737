// Tells the program what is held, for as long as it is, and shows what the robot is doing.
const STALE_MS = 1000, CHECK_MS = 100, USUAL_MOST_MM_S = 1500;
const NOTICES = {
  "no contact": "The command has ended, or does not answer. The robot stops by itself.",
  "no link": "The robot does not answer, and stops by itself. Check its power and radio, then press Start.",
  stopped: "Press Start to drive again.",
};
const STOP_LOST = "The robot has not confirmed the stop. Switch it off if it moves.";

let host = null, heardAt = performance.now(), moving = false;
const inputs = makeInputs(sendMove), stop = makeStop(inputs.letGo);

async function sendMove() {
  const { forward, turn } = inputs.read(), wasMoving = moving;
  const shown = { ahead: forward > 0, back: forward < 0, anticlockwise: turn > 0, clockwise: turn < 0 };
  for (const [id, held] of Object.entries(shown)) element(id).classList.toggle("held", held);
  moving = Boolean(forward || turn);
  if (!host || !(moving || wasMoving)) return;
  const move = { order: "move", forward, turn, speed_mm_s: element("speed").valueAsNumber };
  const times = { heard_s: host.clock_s, sent_ms: performance.timeOrigin + performance.now() };
  await post({ ...move, ...times }).catch(() => {});  // the last move lapses by itself
}

function state() {
  if (!host || performance.now() - heardAt > STALE_MS) return "no contact";
  if (!host.answering) return "no link";
  if (host.stopped) return "stopped";
  return host.wheels_mm_s.some(Boolean) ? "driving" : "ready";
}

function show() {
  const now = state(), stopMs = Math.max(stop.waitedMs(), host?.stop_waited_ms ?? 0);
  if (now in NOTICES) inputs.letGo();
  showPhase(now);
  say(element("notice"), stopMs > STOP_MS ? STOP_LOST : (host && NOTICES[now]) ?? "");
  element("notice").classList.toggle("alarm", stopMs > STOP_MS);
  element("start").disabled = now === "no contact" || !host.stopped;
  ["left", "right"].forEach((id, side) => say(element(id), now === "no contact" ? "?" : `${host.wheels_mm_s[side]} mm/s`));
  say(element("limit"), `${element("speed").value} mm/s`);
  const [pad] = inputs.gamepads();
  say(element("gamepad"), pad ? `Or push the left stick of ${pad.id}.` : "To use a gamepad, plug it in and press one of its buttons.");
}

async function update() {
  const askedAt = performance.now();
  const answer = await (await ask("view")).json();
  if (state() in NOTICES) inputs.letGo();  // this page may itself have been frozen
  [host, heardAt] = [answer, performance.now()];
  if (host.stop_waited_ms === null) stop.obeyedBy(askedAt);
  await sendMove();
}

say(element("robot"), `Robot ${about.number}`);
Object.assign(element("speed"), { max: Math.max(USUAL_MOST_MM_S, about.speed_mm_s), value: about.speed_mm_s });
element("start").onclick = () => (post({ order: "start", stops: host.stops }).catch(() => {}), stop.rest());
setInterval(show, CHECK_MS);  // since a frozen program leaves a request hanging
keepUp(update, show);
