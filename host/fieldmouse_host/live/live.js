// The operator's controls for a live match or trip, and what the page says of its contact with it.
const STALE_MS = 1000, CHECK_MS = 100;

// `task` has the words for what is going on, and may add controls.
function watchLive(view, task) {
  const stopLost = `The stop did not reach the ${task.name}. Run “fieldmouse stop”, or switch the robots off.`;
  const stop = makeStop(showContact), title = document.title;
  let host = {}, heardAt = performance.now(), answered = true, failure = "";

  async function send(command) {
    failure = await post(command).then(() => "", () => `That command may not have reached the ${task.name}.`);
    showContact();
  }

  element("start").onclick = () => (send({ order: "start", stops: host.stops }), stop.rest());
  task.addControls?.(send);
  reveal(".live");

  // Why what the page shows is not the present, if so: a word for the phase, and a sentence.
  function outOfTouch(now) {
    const quietMs = performance.now() - heardAt;
    if (now?.phase === task.lastPhase) return [];
    if (host.ended) return ["ended", task.cutShort];
    if (!answered || quietMs > STALE_MS) {
      return ["no contact", `The ${task.name} has ended, or its program does not answer. This is old${task.caveat}.`];
    }
    if (!now) return ["", "Waiting for the first frame."];
    return quietMs + host.frame_age_ms > STALE_MS ? ["no contact", "No new frames are coming: this is old."] : [];
  }

  function showContact() {
    const now = view.now(), [phase, trouble] = outOfTouch(now);
    const stopMs = Math.max(stop.waitedMs(), host.stop_waited_ms ?? 0);
    const alarm = stopMs > STOP_MS ? stopLost : now?.alarm, running = answered && !host.ended;
    const over = now?.phase === task.lastPhase, notice = over && task.atTheEnd ? task.atTheEnd(running) : now?.notice;
    showPhase(phase ?? now.phase);
    document.body.classList.toggle("stale", Boolean(trouble));
    element("commands").disabled = !now || Boolean(host.ended) || (over && !running);
    element("start").disabled = Boolean(trouble) || stopMs > 0;  // it would be obeyed too late
    element("notice").classList.toggle("alarm", Boolean(alarm));
    say(element("notice"), alarm || trouble || failure || notice || "");
    say(document.querySelector("title"), alarm ? `STOP NOT CONFIRMED · ${title}` : title);
  }

  async function update() {
    const askedAt = performance.now();
    host = await view.update();
    heardAt = performance.now();
    task.heard?.(host);
    if (host.stop_waited_ms === null) stop.obeyedBy(askedAt);
  }

  showContact();
  setInterval(showContact, CHECK_MS);  // since a frozen host leaves a request hanging
  document.addEventListener("visibilitychange", showContact);
  keepUp(update, (success) => ((answered = success), showContact()));
}
