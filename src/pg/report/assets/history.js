// What autopilot has measured of the statement.
for (const record of report.history) {
  byId("history").append(html("p", {}, `${formatted(record.calls)} calls: ${record.reason}.`), plansTable(record));
}
for (const part of document.querySelectorAll(".of-history")) part.hidden = report.history.length === 0;
