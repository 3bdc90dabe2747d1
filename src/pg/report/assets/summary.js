// The summary at the top of the page: the query, each planner's cost and times, and a one-line conclusion.
{
  const [stock, ours] = report.sides;

  function verdict() {
    if (report.sameResult === false) return ["bad", "The two plans return different rows."];
    if (!report.search) return ["", `The stock planner plans this query: ${ours.plannedBy}.`];
    if (!report.ran) return ["", "Planned, but not run."];
    const speedup = (stock.planningMs + stock.executionMs) / (ours.planningMs + ours.executionMs);
    if (speedup > 1.1) return ["good", `${formatted(speedup)} times as fast, with the same rows.`];
    if (speedup < 1 / 1.1) return ["bad", `Takes ${formatted(1 / speedup)} times as long, with the same rows.`];
    return ["", "About as fast, with the same rows."];
  }

  function remark() {
    if (ours.overriddenRules) return `An override disables ${ours.overriddenRules}.`;
    if (ours.plannedBy.includes("simple statement")) return "SET optimizer.bypass = off to see the optimizer's plan.";
    return report.ran ? "" : "The costs come from two models. For times, use optimizer.report(query, run => true).";
  }

  const [tone, sentence] = verdict();
  fill(byId("verdict"), { class: tone }, [sentence]);
  byId("server").append(`PostgreSQL ${report.server}`);
  byId("query").append(report.query);
  byId("remark").append(remark());

  const columns = { "Cost#": "cost", "Planning ms#": "planningMs" };
  if (report.ran) Object.assign(columns, { "Execution ms#": "executionMs", "Rows#": "rows" });
  const row = (side) =>
    html("tr", {}, html("td", {}, side.name), Object.values(columns).map((key) => numberCell(formatted(side[key]))));
  byId("totals").append(headings("Planner", ...Object.keys(columns)), ...report.sides.map(row));

  for (const part of document.querySelectorAll(".of-search")) part.hidden = !report.search;
}
