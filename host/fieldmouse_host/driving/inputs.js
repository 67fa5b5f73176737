// The keyboard, the page's arrows and gamepads, as how far forward and how far anticlockwise, each from -1 to 1.
const DIRECTIONS = {
  ArrowUp: "ahead", KeyW: "ahead", ArrowDown: "back", KeyS: "back",
  ArrowLeft: "anticlockwise", KeyA: "anticlockwise", ArrowRight: "clockwise", KeyD: "clockwise",
};
const DEAD_ZONE = 0.2;  // a worn stick does not quite come back to its middle

// After `letGo`, a key counts only once it is pressed again, and a stick once it has been centred.
function makeInputs(changed) {
  const keys = new Set(), centred = new Set();
  const gamepads = () => [...(navigator.getGamepads?.() ?? [])].filter((pad) => pad?.connected);

  function letGo() {
    const held = keys.size || centred.size;
    keys.clear();
    centred.clear();
    if (held) changed();
  }

  addEventListener("keydown", (event) => {
    // A shortcut may take the keyboard away, and macOS reports no release while Command is down.
    if (event.metaKey || event.ctrlKey || event.altKey) return letGo();
    if (!(event.code in DIRECTIONS)) return;
    event.preventDefault();
    if (!event.repeat) keys.add(event.code), changed();
  });
  addEventListener("keyup", (event) => keys.delete(event.code) && changed());
  for (const button of document.querySelectorAll("[data-key]")) {
    const { key } = button.dataset;
    button.onpointerdown = (event) => event.button || (keys.add(key), changed());
    button.onpointerup = button.onpointerleave = button.onpointercancel = () => keys.delete(key) && changed();
    button.oncontextmenu = (event) => (event.preventDefault(), event.stopPropagation());  // which a long touch brings
  }
  for (const type of ["blur", "contextmenu", "pagehide", "gamepaddisconnected"]) addEventListener(type, letGo);
  document.addEventListener("visibilitychange", letGo);

  function stick(pad) {
    const push = (axis) => -Math.sign(axis) * Math.min(Math.max(Math.abs(axis) - DEAD_ZONE, 0) / (1 - DEAD_ZONE), 1);
    const [turn, forward] = [pad.axes[0] ?? 0, pad.axes[1] ?? 0].map(push);
    if (!forward && !turn) centred.add(pad.index);
    return centred.has(pad.index) && (forward || turn) ? { forward, turn } : null;
  }

  function read() {
    // A gamepad is heard even by a window that is not in front.
    if (document.hidden || !document.hasFocus()) return centred.clear(), { forward: 0, turn: 0 };
    const held = (direction) => Number([...keys].some((code) => DIRECTIONS[code] === direction));
    const pushed = gamepads().map(stick).find(Boolean);
    if (pushed && !keys.size) return pushed;
    return { forward: held("ahead") - held("back"), turn: held("anticlockwise") - held("clockwise") };
  }

  return { read, letGo, gamepads };
}
