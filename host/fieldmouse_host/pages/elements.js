// Finding, making and filling a page's elements. All text goes in by textContent.
const element = (id) => document.getElementById(id);
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
const copyOf = (id, parent) => parent.appendChild(element(id).content.firstElementChild.cloneNode(true));
const reveal = (name) => document.querySelectorAll(name).forEach((node) => (node.hidden = false));

function say(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

// Minutes and seconds, rounded down, with this many decimals.
function clockText(seconds, decimals = 0) {
  const rounded = Math.floor(seconds * 10 ** decimals + 1e-6) / 10 ** decimals;
  return `${Math.floor(rounded / 60)}:${(100 + (rounded % 60)).toFixed(decimals).slice(1)}`;
}

// Clears a canvas, and returns a pen for it whose unit is the page's pixel.
function penFor(canvas) {
  canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
  canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  return pen;
}

// The word for what is going on, which the stylesheet colours.
const showPhase = (phase) => say(element("phase"), (element("phase").dataset.phase = phase));
