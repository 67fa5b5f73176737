// What the views of a match and of `goto` share.
const POOR_LINK = 0.9;
const CLOCK_DECIMALS = about.replay ? 1 : 0;

// The samples of the last minute of play, each with `x`: minus the seconds of play since then.
function timeline(samples, now) {
  const { inPlay, seconds } = about.plots, points = [];
  let x = 0, later = now;
  for (const snapshot of (inPlay.includes(now.phase) ? [...samples, now] : samples).toReversed()) {
    if (inPlay.includes(snapshot.phase)) x -= later.time - snapshot.time;
    if (x < -seconds) break;
    points.push({ ...(later = snapshot), x });
  }
  return points.reverse();
}

// Calls `show` with each new snapshot, its timeline, and whether that has new samples.
function following(show) {
  let now = null, samples = [];
  return {
    now: () => now,
    // Fetches and shows the snapshot at a time, by default the latest. Returns the whole answer.
    async update(until = Infinity) {
      if (now && until < now.time) samples = [];
      const after = samples.at(-1)?.time ?? -Infinity;
      const answer = await (await ask(`view?${new URLSearchParams({ after, until })}`)).json();
      if (answer.now && (answer.samples.length || JSON.stringify(answer.now) !== JSON.stringify(now))) {
        now = answer.now;
        samples = [...samples, ...answer.samples].slice(-about.plots.mostSamples);
        show(now, timeline(samples, now), answer.samples.length > 0);
      }
      return answer;
    },
  };
}

// Returns a function that plots a timeline. Each of its `lines` is a series with a function `of` a
// snapshot. The figure is hidden until there is something to plot.
function makeTimelinePlot(figure, title, yRange) {
  const draw = makePlot(figure, title), { seconds } = about.plots;
  figure.hidden = true;
  return (points, lines) => {
    const x = points.map((point) => point.x);
    const series = lines.map(({ of, ...look }, colour) => ({ colour, ...look, x, y: points.map(of) })).filter(({ y }) => y.some(Number.isFinite));
    figure.hidden &&= !series.length;
    draw({ series, yRange, xRange: [-seconds, 0], xTicks: [[-seconds, `−${seconds} s`], [-seconds / 2, `−${seconds / 2} s`], [0, "latest"]] });
  };
}
const addPlot = (title, yRange) => makeTimelinePlot(element("plots").appendChild(make("figure")), title, yRange);

function batteryText({ battery_mv, charge, link }) {
  if (battery_mv == null && !charge) return link == null ? "" : "battery unknown";
  return ["battery", battery_mv && `${(battery_mv / 1000).toFixed(2)} V`, charge?.toUpperCase()].filter(Boolean).join(" ");
}

function showHealth(card, robot) {
  const part = (name) => card.querySelector(`.${name}`), { status, left_mm_s, right_mm_s, charge, link } = robot;
  say(part("status"), status ?? "");
  part("status").classList.toggle("bad", !["armed", "disarmed"].includes(status));
  say(part("wheels"), left_mm_s == null ? "" : `wheels ${left_mm_s}, ${right_mm_s} mm/s`);
  say(part("battery"), batteryText(robot));
  part("battery").classList.toggle("warn", charge === "low");
  part("battery").classList.toggle("bad", charge === "flat");
  say(part("link"), link == null ? "" : `link ${Math.round(100 * link)}%${link < POOR_LINK ? " POOR" : ""}`);
  part("link").classList.toggle("bad", link < POOR_LINK);
}
