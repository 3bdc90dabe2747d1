// The profile of the optimizer's planning time: by activity, and for the slowest rules.
if (report.search) {
  const SLOWEST_RULES = 8;
  const ACTIVITIES = {
    translation: "Translating the query",
    rewriting: "Heuristic rewrites",
    exploration: "Exploring alternatives",
    costing: "Estimating and costing",
    emission: "Building the plan",
  };
  const profile = report.search.profile.map(([activity, rule, ms, calls]) => ({ activity, rule, ms, calls }));
  const msOf = (entries) => sum(entries.map((entry) => entry.ms));
  const whole = msOf(profile);

  function row(name, ms, ...more) {
    const bar = html("div", { class: "bar", style: `width: ${percent(ms / whole)}` });
    const figures = [ms.toFixed(3), percent(ms / whole)].map(numberCell);
    return html("tr", {}, html("td", {}, name), more, figures, html("td", {}, bar));
  }

  byId("activities").append(
    headings("Activity", "ms#", "Share#", ""),
    ...Object.entries(ACTIVITIES).map(([key, name]) =>
      row(name, msOf(profile.filter((entry) => entry.activity === key)))));
  const slowest = profile.filter((entry) => entry.rule).sort((a, b) => b.ms - a.ms).slice(0, SLOWEST_RULES);
  byId("slow-rules").append(
    headings("Rule", "Tried#", "ms#", "Share#", ""),
    ...slowest.map(({ rule, ms, calls }) => row(rule, ms, numberCell(formatted(calls)))));
}
