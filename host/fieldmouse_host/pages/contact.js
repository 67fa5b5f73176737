// Keeps a page in touch with its program.
const about = JSON.parse(element("about").textContent);
const POLL_MS = 25, RETRY_MS = 500, PATIENCE_MS = 5000;
const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));
const nextFrame = () => new Promise(requestAnimationFrame);  // never, while the tab is hidden

let onTick = () => {};
new Worker("tick.js").onmessage = () => onTick();
const nextTick = () => Promise.race([new Promise((wake) => (onTick = wake)), sleep(RETRY_MS)]);

async function ask(path, options) {
  const response = await fetch(path, { ...options, signal: AbortSignal.timeout(PATIENCE_MS) });
  if (!response.ok) throw new Error(response.statusText);
  return response;
}

const post = (command) => ask("order", { method: "POST", body: JSON.stringify(command) });

// Calls `update` again and again, and `then` with whether it succeeded.
// Polling asks for no more than the browser can draw, and holds no connection that a stop may need.
async function keepUp(update, then) {
  for (;;) {
    const soonest = sleep(POLL_MS);
    const answered = await update().then(() => true, () => false);
    then(answered);
    if (!answered) await sleep(RETRY_MS);
    else await (document.hidden ? nextTick() : Promise.race([soonest.then(nextFrame), nextTick()]));
  }
}
