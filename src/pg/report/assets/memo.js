// The memo browser. It shows one group at a time: for each set of required properties, the cheapest expression and how
// much more the others cost.
if (report.search) {
  const LONGEST_TEXT = 140;
  const { rules, texts } = report.search;

  function grouped(items, keyOf) {
    const lists = new Map();
    for (const item of items) (lists.get(keyOf(item)) ?? lists.set(keyOf(item), []).get(keyOf(item))).push(item);
    return lists;
  }

  const alternatives = report.search.memo.map(([group, text, inputs, rows, cost, required, isBest, inPlan, rule]) =>
    ({ group, text: texts[text], inputs, rows, cost, required: texts[required], isBest, inPlan, rule: rules[rule] }));
  const groups = new Map([...grouped(alternatives, (row) => row.group)].map(([id, members]) => {
    const leader = members.find((row) => row.inPlan) ?? members.find((row) => row.isBest) ?? members[0];
    return [id, { id, members, leader, inPlan: leader.inPlan }];
  }));

  function outcome(row, best) {
    if (row.isBest) return row.inPlan ? "in the plan" : "best";
    if (row.cost === null || !best) return "";
    const ratio = row.cost / best.cost;
    if (!(ratio > 1.00005)) return "tie";
    return ratio < 2 ? `+${formatted(100 * (ratio - 1))}%` : `${formatted(ratio)}\u00d7`;
  }

  function inputButton(id) {
    const click = () => {
      select(groups.get(id));
      byId("groups").focus();
    };
    return groups.has(id) ? html("button", { click, "aria-label": `Go to group ${id}` }, id) : `${id} `;
  }

  function contest(required, rows) {
    const best = rows.find((row) => row.isBest);
    const line = (row) => html("tr", { class: row.isBest ? "best" : "" },
      html("td", {}, html("code", { title: row.text }, clipped(row.text, LONGEST_TEXT)),
        row.rule ? html("small", { title: row.rule[1] }, `from ${row.rule[0]}`) : ""),
      html("td", {}, row.inputs.map(inputButton)),
      numberCell(formatted(row.rows)), numberCell(formatted(row.cost)), numberCell(outcome(row, best)));
    return html("table", {},
      html("caption", {}, required ? `Required: ${required}` : "Not costed: pruned, or only a source of others"),
      headings("Expression", "Inputs", "Rows#", "Cost#", "Lost by#"),
      rows.sort((a, b) => b.isBest - a.isBest || a.cost - b.cost).map(line));
  }

  function show(group) {
    const rank = ([required, rows]) => (rows.some((row) => row.inPlan) ? 0 : required ? 1 : 2);
    const contests = [...grouped(group.members, (row) => row.required)].sort((a, b) => rank(a) - rank(b));
    byId("group").replaceChildren(html("h3", {}, `Group ${group.id}`), ...contests.map((each) => contest(...each)));
  }

  // List the groups of the final plan first, by descending cost, which puts a plan in top-down order.
  const items = [...groups.values()]
    .sort((a, b) => b.inPlan - a.inPlan || b.leader.cost - a.leader.cost || b.id - a.id);
  const label = ({ id, leader, inPlan }) => `${bullet(inPlan)} ${id} ${clipped(leader.text, LONGEST_TEXT)}`;
  const select = browse({ list: byId("groups"), onlyInPlan: byId("groups-in-plan"), items, label, show });
  const hasRival = ({ members, leader }) => members.some((row) => !row.isBest && row.required === leader.required);
  select(items.find((group) => group.inPlan && hasRival(group)));
}
