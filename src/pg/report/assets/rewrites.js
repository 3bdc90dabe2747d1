// The list of rule firings. It shows each rewrite or exploration as a diff of the trees before and after.
if (report.search) {
  const CONTEXT_LINES = 2;
  const { rules, nodes, texts } = report.search;

  function linesOf(id, depth = 0, lines = []) {
    const [text, ...children] = nodes[id];
    lines.push({ text, depth });
    for (const child of children) linesOf(child, depth + 1, lines);
    return lines;
  }

  // Returns a line diff of two trees, by their longest common subsequence. Indentation is ignored in comparing lines,
  // because a new parent node would otherwise change every line below it.
  function difference(before, after) {
    const common = Array.from({ length: before.length + 1 }, () => new Uint32Array(after.length + 1));
    for (let i = before.length - 1; i >= 0; --i) {
      for (let j = after.length - 1; j >= 0; --j) {
        const same = before[i].text === after[j].text;
        common[i][j] = same ? common[i + 1][j + 1] + 1 : Math.max(common[i + 1][j], common[i][j + 1]);
      }
    }
    const lines = [];
    for (let i = 0, j = 0; i < before.length || j < after.length;) {
      if (before[i]?.text === after[j]?.text) lines.push({ sign: " ", ...after[j++] }), ++i;
      else if (j === after.length || common[i + 1]?.[j] >= common[i][j + 1]) lines.push({ sign: "-", ...before[i++] });
      else lines.push({ sign: "+", ...after[j++] });
    }
    return lines;
  }

  function drawn(lines) {
    const changed = (line) => line.sign !== " ";
    const isNear = (row) => lines.slice(Math.max(0, row - CONTEXT_LINES), row + CONTEXT_LINES + 1).some(changed);
    const kept = lines.map((_, row) => isNear(row));
    if (!kept.includes(true)) return "Only details that are not printed change, such as which columns are read.";
    const margin = Math.min(...lines.filter((_, row) => kept[row]).map((line) => line.depth));
    return lines.flatMap(({ sign, depth, text }, row) => {
      if (!kept[row]) return row === 0 || kept[row - 1] ? html("span", { class: "gap" }, "  \u22ef") : [];
      const lead = `${sign} ${"  ".repeat(depth - margin)}`;
      const style = `--hang: min(${lead.length + 4}ch, 50%)`;
      return html({ "+": "ins", "-": "del", " ": "span" }[sign], { style }, lead + texts[text]);
    });
  }

  function howToDisable(name) {
    const disabled = [report.sides[1].overriddenRules, name].filter(Boolean).join(", ");
    return html("details", {}, html("summary", {}, `Turn ${name} off for this query`),
      html("pre", {}, `SELECT optimizer.disable_rules('${report.query.replaceAll("'", "''")}', '${disabled}');`));
  }

  function show(step) {
    if (!step) return byId("step").replaceChildren(html("p", {}, "No rewrite reached the plan."));
    const [name, description, optional] = step.rule;
    const fate = step.inPlan ? "reached the plan" : "did not reach the plan";
    byId("step").replaceChildren(
      html("h3", {}, `${name} `, html("small", {}, `step ${step.number}, ${step.phase}, ${fate}`)),
      html("p", {}, description),
      html("pre", { class: "diff", tabindex: 0 }, drawn(difference(linesOf(step.before), linesOf(step.after)))),
      optional ? howToDisable(name) : "");
  }

  const steps = report.search.steps.map(([number, rule, phase, inPlan, before, after]) =>
    ({ number, rule: rules[rule], phase, inPlan, before, after }));
  const label = ({ number, rule, phase, inPlan }) =>
    `${bullet(inPlan)} ${number} ${rule[0]}${phase === "explore" ? " (by cost)" : ""}`;
  browse({ list: byId("steps"), onlyInPlan: byId("steps-in-plan"), items: steps, label, show })();
}
