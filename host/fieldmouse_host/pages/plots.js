// The plot, which plots.py describes. It is drawn in the page's own pixels, so its text never shrinks.
// Each series has dashes and a marker of its own, for those who cannot tell its colour.
const DASHES = ["none", "7 3", "2 3", "9 3 2 3", "4 4", "12 3", "1 5", "7 3 2 3 2 3"];
const MARKERS = ["m-3 0a3 3 0 1 0 6 0a3 3 0 1 0 -6 0", "m-3 -3h6v6h-6z", "m0 -4l4 7h-8z", "m0 -4l4 4l-4 4l-4 -4z"];
const LETTER_PX = 7.5, LINE_PX = 15;
const seriesColour = (number) => `var(--series-${number % DASHES.length})`;

function shape(tag, attributes, textContent = "") {
  const node = Object.assign(document.createElementNS("http://www.w3.org/2000/svg", tag), { textContent });
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
}

// The stretches of `points` in which every number is known.
function unbroken(points) {
  const stretches = [[]];
  for (const point of points) {
    if (point.every(Number.isFinite)) stretches.at(-1).push(point);
    else stretches.push([]);
  }
  return stretches.filter((stretch) => stretch.length);
}

// `points` are [x, y] in pixels, and `band` is [x, low, high].
function seriesShape({ style = "line", colour }, points, band = []) {
  const group = shape("g", { class: style }), at = ([x, y]) => `${Math.round(10 * x) / 10} ${Math.round(10 * y) / 10}`;
  const add = (attributes, pieces) => pieces.length && group.append(shape("path", { ...attributes, d: pieces.join("") }));
  const outline = (stretch) => [...stretch, ...stretch.map(([x, , high]) => [x, high]).reverse()];
  const stretches = unbroken(points), marked = style === "marked" || style === "dots";
  group.style.color = seriesColour(colour);
  add({ class: "band" }, unbroken(band).map((stretch) => `M${outline(stretch).map(at).join("L")}z`));
  if (style !== "dots") {
    const dashes = style === "faint" ? "none" : DASHES[colour % DASHES.length];
    add({ class: "line", "stroke-dasharray": dashes }, stretches.map((stretch) => `M${stretch.map(at).join("L")}`));
  }
  const dots = stretches.filter((stretch) => marked || stretch.length === 1).flat();
  add({ class: "markers" }, dots.map((point) => `M${at(point)}${MARKERS[colour % MARKERS.length]}`));
  return group;
}

// A short piece of a series, for a key.
function swatch(series) {
  const picture = shape("svg", { class: "swatch", "aria-hidden": true });
  picture.append(seriesShape(series, series.style === "dots" ? [[13, 6]] : [[0, 6], [26, 6]]));
  return picture;
}

function extent(values) {
  const known = values.filter(Number.isFinite);
  return known.length ? [Math.min, Math.max].map((pick) => known.reduce((a, b) => pick(a, b))) : [0, 1];
}

// Round numbers that take in `low` and `high`, in `most` steps or about that.
function roundTicks(low, high, most, least = 0) {
  if (low === high) high += Math.abs(high) / 10 || 1;
  const rough = Math.max((high - low) / most, least), power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= 0.999 * rough);
  const first = Math.floor(low / step + 1e-9), last = Math.max(Math.ceil(high / step - 1e-9), first + 1);
  return Array.from({ length: last - first + 1 }, (_, i) => (first + i) * step + 0);
}

function powerTicks(low, high, most) {
  const powers = roundTicks(Math.log10(low), Math.log10(high), most, 1);
  const factors = 3 * (powers.at(-1) - powers[0]) <= most ? [1, 2, 5] : [1];
  return powers.flatMap((power) => factors.map((factor) => factor * 10 ** power));
}

const within = (ticks, low, high) => ticks.filter((tick) => Math.min(tick - low, high - tick) >= 1e-9 * (low - high));

const [PLAIN, COMPACT] = ["standard", "compact"].map((notation) => new Intl.NumberFormat("en", { notation, maximumSignificantDigits: 6 }));
const tickText = (value) => (Math.abs(value) < 1e4 ? PLAIN : COMPACT).format(value).replace("-", "−");

// `xTicks`, if given, are [x, text].
function plotShapes(width, height, { series, xLabel = "", xRange = [], yRange = [], levels = [], marks = [], logX, xTicks }) {
  const ends = (list) => list.flatMap(({ at, until }) => [at, until]);
  const xs = [...xRange, ...ends(marks), ...series.flatMap(({ x }) => x)].filter((x) => !logX || x > 0);
  const ys = [...yRange, ...ends(levels), ...series.flatMap(({ y, low = [], high = [] }) => [...y, ...low, ...high])];
  const top = 8 + LINE_PX * marks.length, bottom = height - 4 - LINE_PX * (xLabel ? 2 : 1);
  const [least, greatest] = extent(roundTicks(...extent(ys), 12));
  let yTicks = within(roundTicks(least, greatest, Math.max(3.3, Math.min((bottom - top) / 19, 7))), least, greatest);
  if (yTicks.length < 2) yTicks = [least, greatest];
  const left = 8 + LETTER_PX * Math.max(3, ...yTicks.map((tick) => tickText(tick).length)), right = width - 5;
  let [first, last] = extent(xs);
  if (first === last) [first, last] = logX ? [first / 2, 2 * last] : [first - 1, last + 1];
  const warp = logX ? Math.log : Number, most = (right - left) / 60;
  const toX = (x) => left + ((warp(x ?? NaN) - warp(first)) / (warp(last) - warp(first))) * (right - left);
  const toY = (y) => bottom - (((y ?? NaN) - least) / (greatest - least)) * (bottom - top);
  const whole = Number(xs.every(Number.isInteger));
  xTicks ??= within(logX ? powerTicks(first, last, most) : roundTicks(first, last, most, whole), first, last).map((x) => [x, tickText(x)]);

  const rule = (kind, x1, y1, x2, y2) => shape("line", { class: kind, x1, y1, x2, y2 });
  // Centred on x, as far as it then stays in the plot.
  function label(kind, x, y, text) {
    const half = (LETTER_PX * text.length) / 2;
    return shape("text", { class: kind, x: Math.max(half, Math.min(x, width - half)), y, "text-anchor": "middle" }, text);
  }
  return [
    ...marks.filter(({ until }) => until != null).map(({ at, until }) =>
      shape("rect", { class: "span", x: toX(at), y: top, width: toX(until) - toX(at), height: bottom - top })),
    ...yTicks.map((y) => rule(y ? "grid" : "grid zero", left, toY(y), right, toY(y))),
    ...yTicks.map((y) => shape("text", { x: left - 5, y: toY(y) + 4, "text-anchor": "end" }, tickText(y))),
    ...xTicks.flatMap(([x, text]) => [rule("grid", toX(x), bottom, toX(x), bottom + 4), label("", toX(x), bottom + LINE_PX + 1, text)]),
    label("", (left + right) / 2, height - 3, xLabel),
    ...series.map(({ x, y, low = [], high = [], ...look }) =>
      seriesShape(look, x.map((at, i) => [toX(at), toY(y[i])]), low.map((value, i) => [toX(x[i]), toY(value), toY(high[i])]))),
    ...levels.flatMap(({ at, label: text }) => [
      rule("guide", left, toY(at), right, toY(at)),
      shape("text", { class: "note", x: left + 4, y: toY(at) + (toY(at) < top + LINE_PX ? 13 : -4) }, text),
    ]),
    ...marks.flatMap(({ at, until, label: text }, i) => [
      ...(until == null ? [rule("guide", toX(at), LINE_PX * (i + 1), toX(at), bottom)] : []),
      label("note", toX((at + (until ?? at)) / 2), LINE_PX * (i + 1) - 3, text),
    ]),
  ];
}

// Makes a plot of `figure`, and returns a function that draws it anew.
function makePlot(figure, title) {
  const picture = shape("svg", { role: "img", "aria-label": title }), key = make("div", { className: "key" });
  figure.classList.add("plot");
  figure.append(make("figcaption", { textContent: title }), picture, key);
  let plot = null, width = 0, height = 0;

  function draw() {
    if (!plot || !width) return;
    picture.setAttribute("viewBox", `0 0 ${width} ${height}`);  // which scales it to a printer's page
    picture.replaceChildren(...plotShapes(width, height, plot));
  }
  new ResizeObserver(() => {
    ({ width, height } = picture.getBoundingClientRect());
    draw();
  }).observe(picture);

  return (wanted) => {
    plot = { ...wanted, series: wanted.series.map((series, colour) => ({ colour, ...series })) };
    key.replaceChildren(...plot.series.filter(({ name }) => name).map((series) => {
      const entry = make("span");
      entry.append(swatch(series), make("bdi", { textContent: series.name }));
      return entry;
    }));
    draw();
  };
}

addEventListener("DOMContentLoaded", () => {
  for (const figure of document.querySelectorAll("[data-plot]")) {
    const plot = JSON.parse(figure.dataset.plot);
    makePlot(figure, plot.title)(plot);
  }
});
