// Plays a log in the page of a match or of a trip.
function watchReplay(view, { note, ...recording }) {
  let neighbours = [recording.first, recording.first], shown = null;
  const timeToShow = makePlayer(element("playback"), document, { ...recording, neighbours: () => neighbours });
  say(element("ending"), note);
  reveal(".replay");

  async function update() {
    const wanted = timeToShow();
    if (wanted !== shown) ({ neighbours } = await view.update(wanted));
    shown = wanted;
  }

  keepUp(update, (answered) => {
    const now = view.now(), notice = now?.alarm || now?.notice;
    showPhase(now?.phase ?? "");
    element("notice").classList.toggle("alarm", answered && Boolean(now?.alarm));
    say(element("notice"), answered ? notice ?? "" : "“fieldmouse replay” is no longer running.");
  });
}
