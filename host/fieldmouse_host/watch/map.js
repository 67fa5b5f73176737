// The map of the policy, and the controls that choose it.
function tagAction(node, action, name) {
  const tag = node.querySelector(".tag");
  tag.hidden = false;
  tag.style.background = seriesColour(action);
  say(tag, String(action));
  say(node.querySelector("bdi"), name);
}

function nearestLevel(levels, reading) {
  const gaps = levels.map((level) => Math.abs(level - reading));
  return gaps.indexOf(Math.min(...gaps));
}

// `levels` has each input's readings at the map's cells. Returns a function that shows a view.
function makeMap(levels, inputNames, actionNames) {
  const across = element("across"), up = element("up");
  let shown = null, choice = null, state = null;
  // A browser that cannot reach the program says so in the notice.
  const choose = (changes) => post((choice = { ...choice, ...changes })).catch(console.warn);

  for (const id of ["key", "held"]) element(id).replaceChildren();
  actionNames.forEach((name, action) => tagAction(copyOf("entry", element("key")), action, name));
  for (const select of [across, up]) select.replaceChildren(...inputNames.map((name) => new Option(name)));
  const sliders = inputNames.map((name, input) => {
    const row = copyOf("slider", element("held")), slider = row.querySelector("input");
    say(row.querySelector("bdi"), name);
    slider.max = levels[input].length - 1;
    slider.oninput = () => say(row.querySelector(".number"), String(levels[input][slider.value]));
    slider.onchange = () => choose({ levels: choice.levels.with(input, slider.valueAsNumber) });
    return slider;
  });
  // Choosing the input that the other axis has swaps them.
  across.onchange = () => choose({ across: across.selectedIndex, up: across.selectedIndex === choice.up ? choice.across : choice.up });
  up.onchange = () => choose({ up: up.selectedIndex, across: up.selectedIndex === choice.across ? choice.up : choice.across });
  element("hold").onclick = () => choose({ levels: levels.map((own, input) => nearestLevel(own, state[input])) });
  element("axes").hidden = element("upward").hidden = levels.length < 2;
  element("others").hidden = levels.length < 3;
  element("chart").classList.toggle("flat", levels.length < 2);

  function labelAxis(id, input) {
    const texts = [levels[input][0], inputNames[input], levels[input].at(-1)];
    texts.forEach((text, place) => say(element(id).children[place], String(text)));
  }

  function showChoice() {
    across.selectedIndex = choice.across;
    up.selectedIndex = choice.up;
    labelAxis("rightward", choice.across);
    if (choice.up !== null) labelAxis("upward", choice.up);
    sliders.forEach((slider, input) => {
      slider.parentNode.hidden = input === choice.across || input === choice.up;
      slider.value = choice.levels[input];
      slider.oninput();
    });
  }

  function rowOf(actions) {
    const row = document.createElement("div");
    for (const action of actions) {
      const cell = row.appendChild(document.createElement("span"));
      cell.textContent = action;
      cell.style.background = seriesColour(action);
    }
    return row;
  }

  // The end levels are at the middles of the end cells.
  function place(input) {
    if (input === null) return "50%";
    const own = levels[input];
    return `${(100 * (0.5 + (own.length - 1) * share(state[input], own[0], own.at(-1)))) / own.length}%`;
  }

  return ({ map, rows, report }) => {
    state = report.state;
    if (JSON.stringify(map) !== shown) {
      shown = JSON.stringify((choice = map));
      showChoice();
    }
    element("cells").replaceChildren(...rows.map(rowOf));
    Object.assign(element("ring").style, { left: place(map.across), bottom: place(map.up) });
  };
}
