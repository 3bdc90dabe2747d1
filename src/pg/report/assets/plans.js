// Draws both plans from EXPLAIN's JSON. Each is an indented outline, which stays narrow however many joins it has.
{
  const COSTLY_SHARE = 0.15;
  const WRONG_FACTOR = 10;
  const ROW = 44;
  const BOX = 38;
  const LETTER = 7.3;
  const CONDITIONS = ["Hash Cond", "Merge Cond", "Index Cond", "Recheck Cond", "Join Filter", "Group Key", "Sort Key",
                      "Filter", "Cache Key"];

  function nameOf(plan) {
    const join = plan["Join Type"] === "Inner" ? "" : plan["Join Type"];
    const source = plan["Relation Name"] ?? plan["CTE Name"] ?? plan["Function Name"];
    return [
      plan["Subplan Name"] && `${plan["Subplan Name"]}:`,
      plan["Parallel Aware"] && "Parallel",
      plan["Partial Mode"] !== "Simple" && plan["Partial Mode"],
      plan["Strategy"] !== "Plain" && plan["Strategy"],
      plan["Custom Plan Provider"] ?? plan["Node Type"],
      join && `(${join})`,
      plan["Index Name"] && `using ${plan["Index Name"]}`,
      source && `on ${source}`,
      source && plan["Alias"] !== source && plan["Alias"],
    ].filter(Boolean).join(" ");
  }

  // Whether `parent` may stop reading `child` before its last row. If so, fewer actual rows than estimated do not show
  // a wrong estimate.
  function stopsEarly(parent, child, parentStops) {
    const type = parent["Node Type"];
    const relation = child["Parent Relationship"];
    if (type === "Limit" || type === "Merge Join" || relation === "SubPlan" || relation === "InitPlan") return true;
    const wantsOneMatch = parent["Inner Unique"] || /Semi|Anti/.test(parent["Join Type"]);
    if (type === "Nested Loop" && relation === "Inner" && wantsOneMatch) return true;
    const readsAll = type === "Sort" || type === "Hash" || (type === "Aggregate" && parent["Strategy"] !== "Sorted");
    return parentStops && !readsAll;
  }

  // Returns the factor by which the node's row estimate was too low or, if negative, too high. Returns zero if the
  // estimate was within WRONG_FACTOR, or cannot be judged.
  function errorOf(plan, mayStopEarly) {
    if (!plan["Actual Loops"] || /^Bitmap(And|Or)$/.test(plan["Node Type"])) return 0;
    const ratio = Math.max(1, plan["Actual Rows"]) / Math.max(1, plan["Plan Rows"]);
    if (ratio >= WRONG_FACTOR) return ratio;
    return ratio <= 1 / WRONG_FACTOR && !mayStopEarly ? -1 / ratio : 0;
  }

  // Computes the total and the exclusive time (or cost) of a plan node and its descendants, and adds them to `nodes`,
  // parents first. `processes` is the number of parallel processes that run the node.
  function measure(plan, parent, processes, mayStopEarly, nodes) {
    const total = report.ran ? plan["Actual Total Time"] * plan["Actual Loops"] / processes : plan["Total Cost"];
    const node = { plan, parent, total: total || 0, depth: parent ? parent.depth + 1 : 0, open: true };
    node.error = errorOf(plan, mayStopEarly);
    nodes.push(node);
    const below = processes + (plan["Workers Launched"] ?? 0);
    node.children = (plan.Plans ?? []).map((child) =>
      measure(child, node, below, stopsEarly(plan, child, mayStopEarly), nodes));
    node.own = Math.max(0, node.total - sum(node.children.map((child) => child.total)));
    return node;
  }

  function rowsText({ plan, error }) {
    const estimate = formatted(plan["Plan Rows"]);
    if (!report.ran) return `rows ${estimate}`;
    if (!plan["Actual Loops"]) return "never run";
    const loops = plan["Actual Loops"] > 1 ? ` \u00d7 ${formatted(plan["Actual Loops"])} loops` : "";
    return `rows ${formatted(plan["Actual Rows"])}${error ? ` (estimated ${estimate})` : ""}${loops}`;
  }

  // Returns the first nodes, from the top, at which two plans differ. Returns nothing if they have the same shape.
  function partingOf(a, b) {
    if (nameOf(a.plan) !== nameOf(b.plan) || a.children.length !== b.children.length) return [a, b];
    return a.children.map((child, i) => partingOf(child, b.children[i])).find(Boolean);
  }

  class PlanTree {
    constructor(side) {
      this.nodes = [];
      this.current = measure(JSON.parse(side.explain)[0].Plan, null, 1, false, this.nodes);
      const whole = sum(this.nodes.map((node) => node.own)) || 1;
      for (const node of this.nodes) node.share = node.own / whole;
      const ranked = [...this.nodes].sort((a, b) => b.share - a.share);
      for (const node of ranked) node.costly = node === ranked[0] || node.share >= COSTLY_SHARE;
      const misjudged = this.nodes.filter((node) => node.error).sort((a, b) => Math.abs(b.error) - Math.abs(a.error));

      this.picture = svg("svg", {
        class: "tree", role: "tree", "aria-label": `The plan of ${side.name}`, keydown: (event) => this.onKey(event),
      });
      this.properties = html("dl", { class: "properties", tabindex: 0, hidden: "", "aria-label": "The node in full" });
      const by = side.plannedBy === side.name ? "" : side.plannedBy;
      byId("trees").append(html("div", {},
        html("h3", {}, `${side.name} `, html("small", {}, by),
          this.tour("Next wrong estimate", misjudged), this.tour("Next costliest", ranked)),
        html("div", { class: "frame", tabindex: -1 }, this.picture),
        this.properties));
    }

    // Returns a button that moves the focus to the next of `nodes` at each click.
    tour(name, nodes) {
      let visits = 0;
      const click = () => {
        const target = nodes[visits++ % nodes.length];
        for (let above = target.parent; above; above = above.parent) above.open = true;
        this.draw();
        target.element.focus();
      };
      return nodes.length ? html("button", { click }, name) : "";
    }

    draw() {
      const hadFocus = this.picture.contains(document.activeElement);
      const width = this.picture.clientWidth;
      const indent = Math.min(18, 0.35 * width / Math.max(...this.nodes.map((node) => node.depth + 1)));
      this.shown = this.nodes.filter((node) => (node.shown = !node.parent || (node.parent.shown && node.parent.open)));
      this.picture.replaceChildren();
      this.picture.setAttribute("height", this.shown.length * ROW);
      this.shown.forEach((node, row) => {
        Object.assign(node, { x: 2 + node.depth * indent, y: 2 + row * ROW });
        if (node.parent) {
          const d = `M${node.parent.x + indent / 2} ${node.parent.y + BOX}V${node.y + BOX / 2}H${node.x}`;
          this.picture.append(svg("path", { d }));
        }
        this.picture.append((node.element = this.box(node, width - node.x - 2)));
      });
      if (hadFocus) this.current.element.focus({ preventScroll: true });
    }

    box(node, width) {
      const name = (node.open ? "" : "[+] ") + (node.parting ? "\u2260 " : "") + nameOf(node.plan);
      const condition = CONDITIONS.map((key) => node.plan[key]).find(Boolean) ?? "";
      const load = `${report.ran ? `${formatted(node.own)} ms` : `cost ${formatted(node.own)}`} ${percent(node.share)}`;
      const rows = rowsText(node);
      const room = Math.floor((width - 16) / LETTER) - 1;
      const line = (y, left, leftClass, right, rightClass) => [
        svg("text", { x: 8, y, class: leftClass }, clipped(left, room - right.length)),
        svg("text", { x: width - 8, y, class: rightClass, "text-anchor": "end" }, right),
      ];
      return svg("g", {
        class: `node${node.costly ? " costly" : ""}${node.error ? " misjudged" : ""}${node.parting ? " parting" : ""}`,
        transform: `translate(${node.x} ${node.y})`,
        role: "treeitem",
        tabindex: node === this.current ? 0 : -1,
        "aria-level": node.depth + 1,
        "aria-label": `${nameOf(node.plan)}, ${load}, ${rows}`,
        ...(node.children.length ? { "aria-expanded": node.open } : {}),
        focus: () => this.select(node),
        dblclick: () => this.fold(node, !node.open),
      },
      svg("rect", { class: "box", width, height: BOX, rx: 4 }),
      svg("rect", { class: "share", x: 1, y: BOX - 4, width: node.share * (width - 2), height: 3 }),
      line(15, name, "name", load, "load"),
      line(30, [condition].flat().join(", "), "minor", rows, "minor rows"));
    }

    select(node) {
      this.current.element.setAttribute("tabindex", -1);
      (this.current = node).element.setAttribute("tabindex", 0);
      const entries = Object.entries(node.plan).filter(([key, value]) => key !== "Plans" && value !== false);
      const text = (value) => (typeof value === "object" ? JSON.stringify(value) : value);
      const pair = ([key, value]) => [html("dt", {}, key), html("dd", {}, text(value))];
      this.properties.replaceChildren(...entries.flatMap(pair));
      this.properties.hidden = false;
    }

    fold(node, open) {
      node.open = open || node.children.length === 0;
      this.draw();
    }

    onKey(event) {
      const node = this.current;
      const row = this.shown.indexOf(node);
      const go = (target) => target?.element.focus();
      const action = {
        ArrowDown: () => go(this.shown[row + 1]),
        ArrowUp: () => go(this.shown[row - 1]),
        Home: () => go(this.shown[0]),
        End: () => go(this.shown.at(-1)),
        ArrowLeft: () => (node.open && node.children.length ? this.fold(node, false) : go(node.parent)),
        ArrowRight: () => (node.open ? go(node.children[0]) : this.fold(node, true)),
      }[event.key];
      if (!action) return;
      event.preventDefault();
      action();
    }
  }

  const trees = report.sides.map((side) => new PlanTree(side));
  const parting = partingOf(trees[0].nodes[0], trees[1].nodes[0]);
  for (const node of parting ?? []) node.parting = true;
  byId("legend").append(
    parting ? "\u2260 marks the first node at which the plans part. " : "The plans have the same shape. ",
    `Orange nodes take the most ${report.ran ? "time" : "estimated cost"} by themselves.`,
    report.ran ? ` A dashed red edge marks an estimate that is wrong by ${WRONG_FACTOR} times or more.` : "");
  let drawnWidth = 0;
  new ResizeObserver(([{ contentRect }]) => {
    if (contentRect.width !== drawnWidth) requestAnimationFrame(() => trees.forEach((tree) => tree.draw()));
    drawnWidth = contentRect.width;
  }).observe(byId("trees"));
  trees.forEach((tree) => tree.draw());
}
