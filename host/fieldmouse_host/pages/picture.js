// A camera's picture with shapes on it, as vision/overlay.py sends them.
// A `view` puts the picture's top left corner at (x, y) on the canvas, and has a `scale`.
const SHAPE_COLOURS = { line: "#78ff78", blue: "#8fc1ff", yellow: "#ffe066", ball: "#ffffff" };

async function loadPicture({ jpeg, size, shapes }) {
  const image = Object.assign(new Image(), { src: `data:image/jpeg;base64,${jpeg}` });
  await image.decode();
  return { image, size, shapes };
}

function wholePicture(canvas, [width, height], zoom = 1) {
  const scale = zoom * Math.min(canvas.clientWidth / width, canvas.clientHeight / height);
  return { scale, x: (canvas.clientWidth - scale * width) / 2, y: (canvas.clientHeight - scale * height) / 2 };
}

// Pixel (0, 0) is the middle of the top left pixel.
const onCanvas = (view, [x, y]) => [view.x + view.scale * (x + 0.5), view.y + view.scale * (y + 0.5)];
const inPicture = (view, [x, y]) => [(x - view.x) / view.scale - 0.5, (y - view.y) / view.scale - 0.5];

function drawPicture(canvas, { image, size, shapes }, view) {
  const pen = penFor(canvas);
  pen.drawImage(image, view.x, view.y, view.scale * size[0], view.scale * size[1]);
  Object.assign(pen, { font: "bold 12px system-ui, sans-serif", textAlign: "center", lineJoin: "round" });
  for (const { kind, label, pixels } of shapes) {
    const points = pixels.map((pixel) => onCanvas(view, pixel));
    pen.beginPath();
    for (const point of points) pen.lineTo(...point);
    pen.strokeStyle = pen.fillStyle = SHAPE_COLOURS[kind];
    pen.lineWidth = kind === "line" ? 1 : 1.5;
    pen.stroke();
    const above = [points[0][0], Math.min(...points.map(([, y]) => y)) - 4];
    Object.assign(pen, { strokeStyle: "#000", lineWidth: 3 });
    pen.strokeText(label, ...above);
    pen.fillText(label, ...above);
  }
}
