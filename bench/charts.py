"""`make charts`: draws each race that `make bench` has left as JSON, for docs/performance.md."""

import argparse
import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from pathlib import Path

from bench.race import INVALID
from bench.report import SLOWER, speedup
from tools.command import ROOT, Failure, run_command

_WIDTH, _HEIGHT = 880, 320
_LEFT, _RIGHT, _TOP, _BOTTOM = 56, 870, 52, 270
_MOST_NAMED = 100  # Further names would run into each other.
_TICKS = [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000]
_FASTER, _EVEN, _SLOWER, _INK, _GRID = "#0072b2", "#a0a8b0", "#d55e00", "#24292f", "#e1e4e8"


@dataclass(frozen=True)
class Bar:
    name: str
    speedup: float

    @property
    def colour(self) -> str:
        return _FASTER if self.speedup > SLOWER else _SLOWER if self.speedup < 1 / SLOWER else _EVEN


class Chart:
    """Bars from the worst query to the best. The scale is logarithmic, so a loss is as tall as the same gain."""

    def __init__(self, title: str, caption: str, bars: list[Bar]) -> None:
        self._title, self._caption = title, caption
        self._bars = sorted(bars, key=lambda bar: bar.speedup)
        self._lowest, self._highest = min(self._bars[0].speedup, 0.5), max(self._bars[-1].speedup, 2)

    def svg(self) -> str:
        return "\n".join([
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {_HEIGHT}" font-family="sans-serif"'
            f' font-size="12" fill="{_INK}" role="img">', f"<title>{escape(self._title)}</title>",
            '<rect width="100%" height="100%" fill="white"/>',
            f'<text x="{_LEFT}" y="20" font-size="15" font-weight="bold">{escape(self._title)}</text>',
            f'<text x="{_LEFT}" y="38">{escape(self._caption)}</text>', *self._axis(), *self._columns(), "</svg>\n"])

    def _y(self, ratio: float) -> float:
        return _BOTTOM - (_BOTTOM - _TOP) * math.log(ratio / self._lowest, self._highest / self._lowest)

    def _axis(self) -> Iterator[str]:
        for tick in _TICKS:
            if self._lowest <= tick <= self._highest:
                y = self._y(tick)
                yield f'<path d="M{_LEFT} {y:.1f}H{_RIGHT}" stroke="{_INK if tick == 1 else _GRID}"/>'
                yield f'<text x="{_LEFT - 6}" y="{y + 4:.1f}" text-anchor="end">{tick:g}x</text>'

    def _columns(self) -> Iterator[str]:
        step = (_RIGHT - _LEFT) / len(self._bars)
        for position, bar in enumerate(self._bars):
            x = _LEFT + step * (position + 0.5)
            yield (f'<path d="M{x:.1f} {self._y(1):.1f}V{self._y(bar.speedup):.1f}" stroke="{bar.colour}"'
                   f' stroke-width="{0.8 * step:.1f}"/>')
            if len(self._bars) <= _MOST_NAMED:
                yield (f'<text transform="translate({x + 3:.1f} {_BOTTOM + 8}) rotate(-90)" text-anchor="end"'
                       f' font-size="{min(step, 12):.0f}">{escape(bar.name)}</text>')


def chart_of(path: Path) -> Chart | None:
    run = json.loads(path.read_text())
    if "geometric_mean" not in (summary := run.get("summary") or {}):
        return None
    bars = [Bar(each["name"], speedup(each["stock"]["ms"], each["ours"]["ms"]))
            for each in run["queries"] if not each["problem"] and each["rows"] != INVALID]
    scale = f", scale {run['scale']:g}" if run["scale"] else ""
    return Chart(f"{run['workload']}{scale}, PostgreSQL {run['server']}: the speed-up of each query",
                 f"Geometric mean {summary['geometric_mean']:.2f}x, total {summary['total']:.2f}x. Of {len(bars)}"
                 f" queries, {sum(bar.colour == _FASTER for bar in bars)} are over {SLOWER} times faster (blue)"
                 f" and {len(summary['slower'])} over {SLOWER} times slower (orange).", bars)


def main() -> bool:
    parser = argparse.ArgumentParser(prog="make charts")
    parser.add_argument("--build", type=Path, required=True)
    results = parser.parse_args().build / "bench"
    targets = {ROOT / "docs" / "charts" / f"{name}.svg": results / f"{name}.json"
               for name in ("tpcds", "tpch", "stats", "sqlstorm")}
    charts = {target: chart for target, path in targets.items() if path.exists() and (chart := chart_of(path))}
    if not charts:
        raise Failure(f"{results} holds no timed race of tpcds, tpch, stats or sqlstorm: run make bench first")
    for target, chart in charts.items():
        target.parent.mkdir(exist_ok=True)
        target.write_text(chart.svg())
        print(f"Wrote {target.relative_to(ROOT)}")
    return True


run_command(main)
