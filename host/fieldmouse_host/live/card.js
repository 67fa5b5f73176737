// The card of a robot that plays soccer.
const robotName = (robot) => `${robot.team} ${robot.number}`;
const robotIn = (snapshot, name) => snapshot.robots.find((robot) => robotName(robot) === name) ?? {};

// A rule that ends in a skill is there for that skill's sake. See explanation.py.
function rulesHeading({ action, rules = [], strengths }) {
  if (!rules.length) return "";
  const favouring = rules.every((rule) => rule.includes(`: ${action}`));
  return `Rules that ${favouring ? `most favoured ${action}` : "applied most"}${strengths ? ", and their strengths" : ""}`;
}

function makeCard(first, skills) {
  const card = copyOf("robot", element("robots")), name = robotName(first);
  const part = (kind) => card.querySelector(`.${kind}`);
  card.ariaLabel = name;
  card.style.order = 100 * (first.team === "yellow") + first.number;
  part("tag").classList.add(first.team);
  part("tag").textContent = first.number;
  const rows = skills.map((skill, colour) => {
    const row = copyOf("value", part("values"));
    row.style.color = seriesColour(colour);
    row.firstChild.append(swatch({ colour }), skill);
    return row;
  });
  const plot = makeTimelinePlot(part("history"), "Those values in play", []);
  const lines = skills.map((_, i) => ({ of: (snapshot) => robotIn(snapshot, name).values?.[i] }));

  function show(snapshot) {
    const robot = robotIn(snapshot, name), { x, action, values = [], rules = [], strengths = [] } = robot;
    say(part("action"), action ?? "");
    say(part("unseen"), x == null ? "not seen" : "");
    showHealth(card, robot);
    if (values.length) part("mind").hidden = false;
    const low = Math.min(...values), spread = Math.max(...values) - low || 1;
    rows.forEach((row, i) => {
      if (values.length) row.hidden = i >= values.length;  // a model may have only the first skills
      row.classList.toggle("chosen", skills[i] === action);
      row.querySelector("i").style.width = i in values ? `${4 + (96 * (values[i] - low)) / spread}%` : 0;
      say(row.lastChild, values[i]?.toFixed(3) ?? "");
    });
    say(part("why"), rulesHeading(robot));
    const list = part("rules");
    while (list.children.length > rules.length) list.lastChild.remove();
    rules.forEach((rule, i) => {
      const [strength, words] = (list.children[i] ?? copyOf("rule", list)).children;
      say(strength, i in strengths ? `${Math.round(100 * strengths[i]) || "<1"}%` : "");
      say(words, rule);
    });
  }

  return { number: first.number, show, plot: (points) => plot(points, lines) };
}
