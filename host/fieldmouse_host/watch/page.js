// Shows what the program last heard from the board.
const FRAME_MS = 100, SILENT_S = 3;
const share = (value, low, high) => (high > low ? Math.min(Math.max((value - low) / (high - low), 0), 1) : 1);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const clockOf = (seconds) => `${Math.floor(seconds / 60)} min ${Math.floor(seconds % 60)} s`;

function makeBars(id, names) {
  element(id).replaceChildren();
  return names.map((name) => {
    const row = copyOf("bar", element(id));
    say(row.querySelector("bdi"), name);
    return row;
  });
}

function showBar(row, value, low, high) {
  row.querySelector("i").style.width = `${100 * share(value, low, high)}%`;
  say(row.querySelector(".number"), String(value));
}

const TIME_UNITS = [["hours", 3600], ["minutes", 60], ["seconds", 1]];

function makeCurve(id, title) {
  const card = element(id), draw = makePlot(card.querySelector("figure"), title);
  return (curves, seconds) => {
    const curve = curves[id], [unit, length] = TIME_UNITS.find(([, length]) => seconds >= 3 * length) ?? TIME_UNITS.at(-1);
    card.hidden = !curve.length;
    if (card.hidden) return;
    say(card.querySelector("b"), curve.at(-1)[1].toLocaleString("en", { maximumSignificantDigits: 3 }));
    const series = [{ x: curve.map(([time]) => time / length), y: curve.map(([, mean]) => mean) }];
    draw({ series, xLabel: `${unit} by the board's clock`, xRange: [0, Math.max(seconds, 1) / length], yRange: [0] });
  };
}
const showCurves = [
  makeCurve("steps", "A running mean, which rises as the learner improves."),
  makeCurve("episodes", "A running mean of each episode's total."),
];

// Builds the page for one run of the board's program, and returns a function that shows a view.
function makeRun({ learner, levels }) {
  const unnamed = (input) => (learner.bits ? `bit ${levels.length - 1 - input}` : `input ${input}`);
  const inputNames = levels.map((_, input) => learner.input_names[input] ?? unnamed(input));
  const actionNames = Array.from({ length: learner.actions }, (_, action) => learner.action_names[action] ?? `action ${action}`);
  const inputs = makeBars("state", inputNames), actions = makeBars("values", actionNames);
  actions.forEach((row, action) => {
    tagAction(row, action, actionNames[action]);
    row.querySelector("i").style.background = seriesColour(action);
  });
  const showMap = makeMap(levels, inputNames, actionNames);
  const meaning = learner.frozen ? "Each action's share of the frozen model's vote." : "The reward that it expects in the long run after each action.";
  say(element("meaning"), `${meaning} ▸ marks the action taken, which may be a random one.`);
  say(element("kind"), learner.kind);
  reveal("main");

  return (view) => {
    const { report, totals, curves } = view, seconds = totals.ms / 1000;
    const counts = [clockOf(seconds), counted(totals.steps, "step")];
    if (totals.episodes) counts.push(counted(totals.episodes, "episode"));
    if (learner.earlier_steps) counts.push(`after ${counted(learner.earlier_steps, "earlier step")}`);
    say(element("counts"), counts.join(", "));
    for (const show of showCurves) show(curves, seconds);
    inputs.forEach((row, input) => showBar(row, report.state[input], ...learner.ranges[input]));
    // Values differ by little, so the bars start a little below the lowest.
    const lowest = Math.min(...report.values), highest = Math.max(...report.values);
    actions.forEach((row, action) => {
      showBar(row, report.values[action], lowest - (highest - lowest) / 9, highest);
      row.classList.toggle("taken", action === report.action);
    });
    showMap(view);
  };
}

function trouble(view) {
  if (!view) return "The command has ended, or cannot be reached. This is the last that was heard.";
  if (!view.plugged_in) return "The board is unplugged. The page goes on when it is plugged in again.";
  if (!view.learner) return "Waiting for the board.";
  return view.silent_s < SILENT_S ? "" : `The board has not answered for ${Math.floor(view.silent_s)} s. It answers when its program takes a step.`;
}

let latest = null, run = null, showRun = null;
keepUp(
  async () => {
    if (latest) await sleep(FRAME_MS);
    latest = await (await ask("view")).json();
  },
  (answered) => {
    if (answered && latest.learner) {
      if (latest.learner.run !== run) [run, showRun] = [latest.learner.run, makeRun(latest)];
      showRun(latest);
    }
    const notice = trouble(answered && latest);
    say(element("notice"), notice);
    element("help").hidden = !answered || run !== null;
    document.body.classList.toggle("stale", notice !== "");
  },
);
