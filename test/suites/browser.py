"""`optimizer.report` in headless Chromium. The pages and their screenshots are left in `build/report/`."""

import json
import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

from test import pilots
from test.chromium import Tab, browser_tab
from test.shop import SLOW_QUERY, open_shop
from tools.cluster import Cluster
from tools.connection import Connection, literal
from tools.planners import OURS, STOCK, run_and_undo

# As large as TPC-DS Q64: eighteen tables in a CTE that is read twice.
_LARGE_QUERY = (
    "WITH wide AS (SELECT o.product_id, o.placed, sum(o.total) AS total FROM orders o"
    + "".join(f" JOIN {table} t{n} ON t{n}.id = o.{table[:-1]}_id + {n} AND t{n}.name <> 'x{n}'"
              for n, table in enumerate(["customers", "products"] * 9) if n > 0)
    + " GROUP BY 1, 2) SELECT * FROM wide a JOIN wide b USING (product_id) WHERE a.placed = b.placed + 1 ORDER BY 1")

# Of the least legible text on the page, as WCAG 2 defines it. A plan's text lies on its node's box.
_LEAST_CONTRAST = """(() => {
  const luminance = (colour) => colour.match(/[\\d.]+/g).slice(0, 3).map((part) => part / 255)
    .map((part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4))
    .reduce((total, part, i) => total + part * [0.2126, 0.7152, 0.0722][i], 0.05);
  const ground = (node) => {
    const colour = getComputedStyle(node).backgroundColor;
    return colour === "rgba(0, 0, 0, 0)" ? ground(node.parentElement) : colour;
  };
  const hasText = (node) => [...node.childNodes].some((child) => child.data?.trim());
  return Math.min(...[...document.querySelectorAll("main :not(option), header *")].filter(hasText).map((node) => {
    const box = node.closest(".node")?.querySelector(".box");
    const style = getComputedStyle(node);
    const [ink, paper] = box ? [style.fill, getComputedStyle(box).fill] : [style.color, ground(node)];
    const ratio = luminance(ink) / luminance(paper);
    return Math.max(ratio, 1 / ratio);
  }));
})()"""

# Nodes whose texts run into each other or out of their box.
_CROWDED_NODES = """[...document.querySelectorAll(".node")].filter((node) => {
  const [box, , a, b, c, d] = [...node.children].map((part) => part.getBBox());
  return a.x + a.width > b.x || c.x + c.width > d.x || Math.min(b.x, d.x) < box.x;
}).map((node) => node.ariaLabel)"""


@dataclass
class Viewer:
    connection: Connection
    tab: Tab
    folder: Path

    def show(self, name: str, query: str, run: bool = False, scheme: str = "light", width: int = 1400) -> None:
        page = self.folder / f"{name}.html"
        if not page.exists():
            page.write_text(self.connection.run(f"SELECT optimizer.report({literal(query)}, {run})").text, "ascii")
        self.tab.open(page, scheme, width)
        self.expect_quiet()

    def expect_quiet(self) -> None:
        """The page has logged nothing, and asked for nothing but itself."""
        methods = [event["method"] for event in self.tab.events]
        logged = [event for event in self.tab.events if re.match(r"Log\.|Runtime\.exception", event["method"])]
        assert logged == [], "the log"
        assert methods.count("Network.requestWillBeSent") == 1, "requests"

    def all(self, selector: str, attribute: str = "textContent") -> Any:
        return self.tab.evaluate(f"[...document.querySelectorAll({json.dumps(selector)})].map((e) => e.{attribute})")

    def tab_to(self, selector: str) -> None:
        for _ in range(40):
            self.tab.press("Tab")
            if self.all(f"{selector}:focus"):
                return
        pytest.fail(f"the Tab key does not reach {selector}")

    def node_count(self, query: str, ours: bool) -> int:
        plan = run_and_undo(self.connection, f"EXPLAIN (FORMAT JSON) {query}", OURS if ours else STOCK)
        return plan.text.count('"Node Type"')


pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium: tools/setup.sh browser")


@pytest.fixture(scope="module")
def folder(cluster: Cluster, build: Path) -> Path:
    """For the pages about a new shop."""
    open_shop(cluster, "optimizer").close()
    shutil.rmtree(build / "report", ignore_errors=True)
    (build / "report").mkdir(parents=True)
    return build / "report"


@pytest.fixture(scope="module")
def tab() -> Iterator[Tab]:
    with browser_tab() as opened:
        yield opened


@pytest.fixture
def viewer(cluster: Cluster, tab: Tab, folder: Path) -> Iterator[Viewer]:
    with cluster.connect("shop") as connection:
        connection.run("LOAD 'optimizer'")
        yield Viewer(connection, tab, folder)


def test_both_plans_are_drawn_side_by_side(viewer: Viewer) -> None:
    viewer.show("slow", SLOW_QUERY, run=True)
    assert viewer.all("svg.tree", "querySelectorAll('.node').length") == \
        [viewer.node_count(SLOW_QUERY, ours) for ours in (False, True)], "nodes"
    left, right = viewer.all("svg.tree", "getBoundingClientRect().toJSON()")
    assert (left["right"] <= right["left"], left["top"] == right["top"]) == (True, True), "the trees' places"
    assert viewer.all("#verdict")[0].endswith("with the same rows."), "the verdict"
    viewer.show("unrun", SLOW_QUERY)
    shares = [int(load.split()[-1][:-1]) for load in viewer.all(".node.costly .load")]
    others = [int(load.split()[-1][:-1]) for load in viewer.all(".node:not(.costly) .load")]
    assert len(shares) >= 2 and min(shares) >= max(others), f"costly {shares} against the rest {others}"


def test_wrong_estimates_stand_out(viewer: Viewer) -> None:
    # No statistics tell that the filter passes every row. The scan under LIMIT merely stops early.
    query = "SELECT count(*) FROM orders o, (SELECT * FROM customers LIMIT 1) c WHERE o.id + 0 = o.id"
    viewer.show("misjudged", query, run=True)
    marked = viewer.all("#trees > :first-child .misjudged", "ariaLabel")
    assert any("on orders" in label and "30,000 (estimated 150)" in label for label in marked), f"{marked}"
    assert [label for label in marked if "on customers" in label] == [], "marked though it stops early"
    viewer.show("unrun", SLOW_QUERY)
    assert viewer.all(".misjudged") == [], "marked without a run"


def test_rewrites_are_differences(viewer: Viewer) -> None:
    viewer.show("unrun", SLOW_QUERY)
    firings = f"SELECT step || ' ' || rule FROM optimizer.trace({literal(SLOW_QUERY)}) WHERE phase <> 'implement'"
    in_plan = viewer.connection.run(firings + " AND in_plan").first_column
    assert [" ".join(label.split()[1:3]) for label in viewer.all("#steps option")] == in_plan, "the steps"

    viewer.tab_to("#steps")
    viewer.tab.press(*["ArrowDown"] * [step.split()[1] for step in in_plan].index("ValueSubqueryToApply"))
    assert any("value(subquery)" in line for line in viewer.all("#step del")), "a removed line has the subquery"
    assert any("-apply" in line for line in viewer.all("#step ins")), "an added line has the Apply"
    viewer.connection.run("BEGIN;" + viewer.all("#step details pre")[0])
    disabled = viewer.connection.run("SELECT disabled_rules FROM optimizer.overrides; ROLLBACK").text
    assert disabled == "ValueSubqueryToApply", "what the offered command disables"

    viewer.tab.evaluate("document.getElementById('steps-in-plan').focus()")
    viewer.tab.press(" ")
    assert len(viewer.all("#steps option")) == len(viewer.connection.run(firings).rows), "all steps"


def test_the_memo_shows_what_lost(viewer: Viewer) -> None:
    viewer.show("unrun", SLOW_QUERY)
    group = viewer.all("#group h3")[0].split()[1]
    costs = viewer.connection.run(
        f"WITH m AS (SELECT * FROM optimizer.memo({literal(SLOW_QUERY)}) WHERE group_id = {group})"
        " SELECT cost FROM m WHERE required = (SELECT required FROM m WHERE in_plan LIMIT 1) ORDER BY 1").first_column
    margins = viewer.all("#group table:first-of-type td:last-child")
    assert (margins[0], len(margins)) == ("in the plan", len(costs)), "the contest"
    shown = margins[-1].replace(",", "")
    factor = 1 + float(shown[:-1]) / 100 if shown.endswith("%") else 1 if shown == "tie" else float(shown[:-1])
    assert abs(factor * float(costs[0]) / float(costs[-1]) - 1) < 0.01, f"{shown} for {costs}"

    viewer.tab_to("#group button")
    wanted = viewer.all("button:focus")[0]
    viewer.tab.press("Enter")
    assert viewer.all("#group h3") == [f"Group {wanted}"], "the group after following an input"


def test_planning_time_adds_up(viewer: Viewer) -> None:
    viewer.show("unrun", SLOW_QUERY)
    times = [float(ms) for ms in viewer.all("#activities td:nth-child(2)")]
    assert (len(times), min(times) > 0) == (5, True), f"the activities' times {times}"
    assert abs(sum(int(share[:-1]) for share in viewer.all("#activities td:nth-child(3)")) - 100) <= 3, "shares"
    rules = viewer.all("#slow-rules td:first-child")
    known = viewer.connection.run("SELECT name FROM optimizer.rules").first_column
    assert bool(rules) and set(rules) <= set(known), f"the slowest rules {rules}"


def test_the_keyboard_moves_through_a_plan(viewer: Viewer) -> None:
    viewer.show("unrun", SLOW_QUERY)
    nodes = viewer.all("#trees > :first-child .node", "ariaLabel")

    def after(*keys: str) -> tuple[list[str], int]:
        viewer.tab.press(*keys)
        return viewer.all(".node:focus", "ariaLabel"), len(viewer.all("#trees > :first-child .node"))

    viewer.tab_to(".node")
    assert after("ArrowDown") == ([nodes[1]], len(nodes)), "down"
    assert after("End") == ([nodes[-1]], len(nodes)), "to the end"
    assert "Total Cost" in viewer.all(".properties:not([hidden]) dt"), "the node's properties are shown"
    assert after("Home", "ArrowLeft") == ([nodes[0]], 1), "folded"
    assert after("ArrowRight", "ArrowRight") == ([nodes[1]], len(nodes)), "unfolded"
    viewer.tab_to("#trees > :last-child button")
    viewer.tab.press("Enter")
    assert len(viewer.all("#trees > :last-child .costly:focus")) == 1, "costly nodes in focus"
    viewer.expect_quiet()


def test_it_is_legible_in_light_and_dark(viewer: Viewer) -> None:
    grounds = set()
    for scheme in ("light", "dark"):
        viewer.show("slow", SLOW_QUERY, run=True, scheme=scheme)
        viewer.tab.screenshot(viewer.folder / f"{scheme}.png")
        grounds.add(viewer.tab.evaluate("getComputedStyle(document.body).backgroundColor"))
        contrast = viewer.tab.evaluate(_LEAST_CONTRAST)
        assert contrast >= 4.5, f"a contrast of {contrast} in {scheme}"
    assert len(grounds) == 2, "backgrounds"


def test_a_large_query_fits(viewer: Viewer) -> None:
    for width in (1400, 900, 420):
        viewer.show("large", _LARGE_QUERY, width=width)
        viewer.tab.screenshot(viewer.folder / f"large-{width}.png")
        assert len(viewer.all("#trees > :last-child .node")) == viewer.node_count(_LARGE_QUERY, True), "nodes"
        assert viewer.tab.evaluate(_CROWDED_NODES) == [], f"crowded nodes at {width}"
        assert viewer.tab.evaluate("document.documentElement.scrollWidth") <= width, f"it fits in {width}"
    for box, choices in (("steps-in-plan", "steps"), ("groups-in-plan", "groups")):
        viewer.tab.evaluate(f"document.getElementById('{box}').click(); document.getElementById('{choices}').focus()")
        viewer.tab.press("End", "ArrowUp", "Home")
    viewer.expect_quiet()


def test_users_text_stays_text(viewer: Viewer) -> None:
    name = "</script><i id=x>&amp;<!-- '\\ \u00e9\u2028\U0001f418%s"
    viewer.connection.run(f'CREATE TABLE "{name}" AS SELECT 1 AS "<b>", \'\'::text AS note')
    query = f'SELECT "<b>" FROM "{name}" JOIN products ON id = "<b>" WHERE note <> $$<img src=x onerror=alert(1)>$$'
    viewer.show("text", query, run=True)
    assert viewer.all("#query") == [query], "the query"
    assert viewer.all("i, b, img") == [], "elements"
    for selector, attribute in ((".node", "ariaLabel"), ("#groups option", "textContent")):
        assert any(name in text for text in viewer.all(selector, attribute)), f"the name in {selector}"


def test_a_bypassed_query_says_so(viewer: Viewer) -> None:
    viewer.show("bypassed", "SELECT * FROM products")
    assert viewer.all("#verdict") == ["The stock planner plans this query: postgres (simple statement)."], "the verdict"
    assert viewer.all("section:not([hidden])", "id") == ["summary", "plans"], "the sections"


def test_the_plans_name_their_indexes_and_where_they_part(viewer: Viewer) -> None:
    viewer.show("slow", SLOW_QUERY, run=True)
    assert any("using orders_product_id_idx" in label for label in viewer.all(".node", "ariaLabel")), "an index"
    first, second = viewer.all(".node.parting .name")
    assert first.startswith("\u2260") and first != second, "the nodes at which they part"
    viewer.show("bypassed", "SELECT * FROM products")
    assert viewer.all(".parting") == [], "marks on equal plans"


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_history_and_the_workload_show_a_correction(cluster: Cluster, tab: Tab, folder: Path, scheme: str) -> None:
    pilots.create_database(cluster)
    with pilots.connect(cluster, pilots.PLANTED) as connection:
        viewer = Viewer(connection, tab, folder)
        query = f"{pilots.JOIN} /* </script><i> */ WHERE true"
        pilots.repeat(connection, query)
        viewer.show(f"corrected-{scheme}", query, scheme=scheme)
        assert viewer.all("#history .plans td:first-child") == ["optimizer", "postgres (in use)"], "the plans"
        tab.screenshot(folder / f"corrected-{scheme}.png")
        page = folder / f"workload-{scheme}.html"
        page.write_text(connection.run("SELECT optimizer.workload_report()").text, "ascii")
    tab.open(page, scheme, 1400)
    viewer.expect_quiet()
    assert re.match(r"Autopilot has corrected 1 of \d+ statements, and saved", viewer.all("#verdict")[0])
    assert (viewer.all("#corrected details > pre"), viewer.all("i")) == ([query.replace("10", "$1")], [])
    assert tab.evaluate(_LEAST_CONTRAST) >= 4.5
    tab.evaluate("document.querySelector('details').open = true")
    tab.screenshot(folder / f"workload-{scheme}.png")
