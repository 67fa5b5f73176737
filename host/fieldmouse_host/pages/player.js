// The controls of a recording. Times are in seconds, and the address keeps the place, as in #t=12.3.
const BEFORE_GOAL_S = 2, ADDRESS_MS = 500;  // Safari refuses a page that changes its address much more often
const SEEK_KEYS = { ArrowLeft: -5, ArrowRight: 5, j: -10, l: 10, Home: -Infinity, End: Infinity };

// `neighbours` gives the times of the frames before and after the one shown, and `changes` are those
// of logs/outcome.py. The keys are heard within `scope`. Returns a function that gives the time to show.
function makePlayer(parent, scope, { first, last, neighbours, changes = [] }) {
  copyOf("player", parent);
  const speed = element("speed"), seek = element("seek");
  let at = first, playing = false, before = performance.now();
  let addressed = scope === document;  // a report's address is left alone until its player is used

  function show(to, play) {
    at = Math.max(first, Math.min(to, last));
    playing = play && at < last;
    say(element("play"), playing ? "Pause" : "Play");
    say(element("place"), (seek.ariaValueText = `${clockText(at, 1)} / ${clockText(last)}`));
    seek.value = at;
  }
  const go = (to, play) => ((addressed = true), show(to, play));
  const toggle = () => go(at < last ? at : first, !playing);
  const step = (way) => go(neighbours()[way], false);

  const places = changes.map(([kind, time, clock, blue, yellow], i) => {
    const team = blue === (changes[i - 1]?.[3] ?? 0) ? "yellow" : "blue";
    const place = Math.max(first, kind === "goal" ? time - BEFORE_GOAL_S : time);
    const textContent = `${clockText(clock)} ${team} ${kind}, ${blue}\u00a0:\u00a0${yellow}`;
    element("goals").append(make("button", { textContent, className: `${team} ${kind}`, onclick: () => go(place, false) }));
    return place;
  }).sort((a, b) => a - b);
  element("goal-keys").hidden = !places.length;

  Object.assign(seek, { min: first, max: last + 0.001 });  // which rounds its ends
  seek.oninput = () => go(seek.valueAsNumber, playing);
  element("play").onclick = toggle;
  element("back").onclick = () => step(0);
  element("on").onclick = () => step(1);

  const faster = (by) => (speed.selectedIndex = Math.max(0, Math.min(speed.selectedIndex + by, speed.length - 1)));
  const keys = {
    " ": toggle, k: toggle, ",": () => step(0), ".": () => step(1), "<": () => faster(-1), ">": () => faster(1),
    p: () => go(places.findLast((place) => place < at - 0.01) ?? first, false),
    n: () => go(places.find((place) => place > at + 0.01) ?? at, false),
  };
  for (const [key, seconds] of Object.entries(SEEK_KEYS)) keys[key] = () => go(at + seconds, playing);
  for (const type of ["keydown", "keyup"]) {
    scope.addEventListener(type, (event) => {
      const action = keys[event.key] ?? keys[event.key.toLowerCase()];
      if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();  // or Space would also press the button that has the keyboard
      if (type === "keydown" && !(event.repeat && action === toggle)) action();
    });
  }

  function followAddress(address) {
    const asked = parseFloat(new URLSearchParams(new URL(address).hash.slice(1)).get("t"));
    if (Number.isFinite(asked)) go(asked, false);
  }
  addEventListener("hashchange", ({ newURL }) => followAddress(newURL));
  show(first, true);
  followAddress(location.href);
  let written = at;
  setInterval(() => {
    // Rounded up, so that it names the frame that is shown.
    if (addressed && at !== written) history.replaceState(null, "", `#t=${Math.ceil(1000 * at - 1e-6) / 1000}`);
    written = at;
  }, ADDRESS_MS);

  return () => {
    const seconds = Math.min((performance.now() - before) / 1000, 0.25);
    before = performance.now();
    if (playing) show(at + seconds * speed.value, true);
    return at;
  };
}
