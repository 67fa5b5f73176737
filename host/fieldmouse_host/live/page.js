// Starts the page of a match.
const MATCH = {
  name: "match",
  lastPhase: "full time",
  cutShort: "The match has ended before full time.",
  caveat: ", and the score may not be final",

  atTheEnd(waiting) {
    if (!waiting) return "The result is final.";
    return `Full time. ${about.refereeing ? "Correct the score if it is wrong, then press" : "Press"} Finish.`;
  },

  addControls(send) {
    for (const order of ["halt", "finish"]) element(order).onclick = () => send({ order });
    for (const team of ["blue", "yellow"]) {
      const row = copyOf("team", element("teams"));
      row.dataset.team = row.querySelector("b").textContent = team;
      row.firstElementChild.classList.add(team);
    }
    for (const button of document.querySelectorAll("[data-call], [data-goals]")) {
      const { call, goals } = button.dataset, { team } = button.parentElement.dataset;
      button.onclick = () => send(call ? { order: "foul", call, team } : { order: "score", team, change: Number(goals) });
    }
    offerCamera();
    for (const node of document.querySelectorAll(".referee")) node.hidden = !about.refereeing;
  },

  heard({ now, camera, ended }) {
    const over = now?.phase === this.lastPhase;
    element("camera").hidden = !camera || over;
    if ((ended || over) && element("pitch").hidden) element("camera").onclick();  // back to the field
    // Finish is not where Halt was, so a late press of that cannot end the command.
    element("start").hidden = over;
    element("finish").hidden = !over;
    for (const button of document.querySelectorAll("#halt, [data-call]")) button.disabled = over;
    for (const row of now ? element("teams").children : []) say(row.querySelector("small"), whose(row.dataset.team, ourTeam(now)));
  },
};

if (about.replay) watchReplay(makeView(about), about.replay);
else watchLive(makeView(about), MATCH);
