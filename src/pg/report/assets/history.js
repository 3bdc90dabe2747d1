// What autopilot has measured of the statement.
for (const [i, record] of report.history.entries()) {
  const which = report.history.length > 1 ? `Class ${i + 1} of its values and settings. ` : "";
  const calls = record.calls === 1 ? "1 call" : `${formatted(record.calls)} calls`;
  byId("history").append(html("p", {}, `${which}${calls} by ${record.role}: ${record.reason}.`), plansTable(record));
}
for (const part of document.querySelectorAll(".of-history")) part.hidden = report.history.length === 0;
