// The button that shows the camera's picture in the field's place.
const PICTURE_MS = 70;

function offerCamera() {
  const canvas = element("picture"), pitch = element("pitch");
  element("camera").onclick = () => {
    [canvas.hidden, pitch.hidden] = [pitch.hidden, canvas.hidden];
    element("camera").ariaPressed = pitch.hidden;
  };

  (async () => {
    for (;;) {
      const soonest = sleep(PICTURE_MS);
      if (!canvas.hidden && !document.hidden) await show().catch(() => sleep(RETRY_MS));
      await soonest;
    }
  })();

  async function show() {
    const picture = await loadPicture(await (await ask("camera")).json());
    drawPicture(canvas, picture, wholePicture(canvas, picture.size));
  }
}
