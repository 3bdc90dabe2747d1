// The workload page: the time that autopilot has saved, its corrections, and the heaviest statements.
{
  const MOST_SLOW = 20;
  const totalMs = (record) => record.calls * record.usualMs;
  const duration = (ms) => (ms >= 1000 ? `${formatted(ms / 1000)} s` : `${formatted(ms)} ms`);

  function list(id, records, figureName, figure, ifNone) {
    const row = (record) =>
      html("tr", {},
        html("td", {}, html("details", {},
          html("summary", {}, html("code", {}, clipped(record.query.replace(/\s+/g, " "), 110))),
          html("pre", {}, record.query), html("p", { class: "hint" }, `query_id ${record.queryId}`),
          plansTable(record)), html("small", {}, record.reason)),
        html("td", {}, record.planner),
        [record.calls, record.usualMs, figure(record)].map((number) => numberCell(formatted(number))));
    const ranked = [...records].sort((a, b) => figure(b) - figure(a));
    byId(id).append(records.length === 0 ? html("p", {}, ifNone) : html("table", { class: "statements" },
      headings("Statement", "Planner", "Calls#", "Usual ms#", figureName), ranked.map(row)));
  }

  const corrected = report.history.filter((record) => record.isCorrected);
  const saved = sum(report.history.map((record) => record.savedMs));
  const count = (records) => new Set(records.map((record) => record.queryId)).size;
  fill(byId("verdict"), { class: saved > 0 ? "good" : "" }, [
    report.history.length === 0
      ? "No statement has been measured. Turn on optimizer.observe or optimizer.enabled."
      : `Autopilot has corrected ${count(corrected)} of ${count(report.history)} statements, and ` +
        `${saved >= 0 ? "saved" : "spent"} ${duration(Math.abs(saved))}.`]);
  byId("server").append(`PostgreSQL ${report.server}`);
  list("corrected", corrected, "Saved ms#", (record) => record.savedMs, "Nothing so far.");
  const heaviest = [...report.history].sort((a, b) => totalMs(b) - totalMs(a)).slice(0, MOST_SLOW);
  list("slow", heaviest, "Total ms#", totalMs, "Nothing so far.");
}
