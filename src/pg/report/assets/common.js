// The report's data, and the helpers that the other scripts use to build the page.
"use strict";

const report = JSON.parse(document.getElementById("data").textContent);

const byId = (id) => document.getElementById(id);

// Sets a DOM node's attributes and event listeners, and appends its children. Strings are appended as text nodes, so
// nothing in a query can become markup.
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else node.setAttribute(name, value);
  }
  for (const child of children.flat()) node.append(child);
  return node;
}

const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const percent = (share) => `${Math.round(100 * share)}%`;

const clipped = (text, room) => (text.length <= room ? text : `${text.slice(0, Math.max(0, room - 1))}\u2026`);

function formatted(number) {
  if (number === null) return "";
  if (number >= 1e12) return number.toExponential(1);
  return number.toLocaleString("en-US", { maximumFractionDigits: number >= 100 ? 0 : number >= 10 ? 1 : 2 });
}

const numberCell = (text) => html("td", { class: "number" }, text);

// Returns a table's header row. A name that ends in "#" marks a column of numbers, and the "#" is not shown.
function headings(...names) {
  const cell = (name) => html("th", { scope: "col", class: name.endsWith("#") ? "number" : "" }, name.replace("#", ""));
  return html("tr", {}, names.map(cell));
}

const bullet = (inPlan) => (inPlan ? "\u25cf" : "\u25cb");

// Sets up a list box of `items`, with a checkbox that shows only the items in the final plan. `show` is called with the
// selected item. Returns a function that selects an item, and clears the checkbox if the item is hidden.
function browse({ list, onlyInPlan, items, label, show }) {
  let listed = [];
  function select(item) {
    if (item && !item.inPlan) onlyInPlan.checked = false;
    listed = items.filter((each) => each.inPlan || !onlyInPlan.checked);
    list.replaceChildren();
    fill(list, {}, listed.map((each) => html("option", {}, label(each))));
    list.selectedIndex = Math.max(0, listed.indexOf(item));
    show(listed[list.selectedIndex]);
  }
  list.addEventListener("change", () => show(listed[list.selectedIndex]));
  onlyInPlan.addEventListener("change", () => {
    const current = listed[list.selectedIndex];
    select(current?.inPlan ? current : undefined);
  });
  return select;
}

// Returns a table of the plans in one record of autopilot's history, oldest first.
function plansTable(record) {
  const row = (plan) =>
    html("tr", { class: plan.isCurrent ? "current" : "" },
      html("td", {}, plan.planner, plan.isCurrent ? " (in use)" : ""),
      html("td", {}, plan.firstSeen.slice(0, 19)),
      numberCell(formatted(plan.calls)),
      numberCell(formatted(plan.meanMs)),
      html("td", {}, html("pre", {}, plan.outline)));
  const plans = [...record.plans].sort((a, b) => a.firstSeen.localeCompare(b.firstSeen));
  return html("table", { class: "plans" }, headings("Planner", "First seen", "Calls#", "Mean ms#", "Plan"),
    plans.map(row));
}
