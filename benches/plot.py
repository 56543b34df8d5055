"""Edges over time as a small SVG: a panel for each solver, and for each row its median and the band of its range."""

import math
from collections.abc import Iterable
from statistics import median

from rows import ROWS, SOLVERS, Row
from runs import Run

WIDTH, HEIGHT = 760, 320
LEFT, RIGHT, TOP, BOTTOM = 70, 580, 36, 276
# Okabe and Ito's, which colour-blind readers can tell apart. A row has the colour of its place among its solver's.
COLOURS = ["#0072b2", "#56b4e9", "#009e73", "#e69f00", "#cc79a7", "#d55e00", "#000000"]
POINTS = 90
LINE = 15


def _ticks(most: float) -> list[float]:
    """Round numbers from 0 to the first that is at least `most`."""
    power = 10.0 ** math.floor(math.log10(most / 6))
    step = next(factor * power for factor in (1, 2, 3, 5, 10) if factor * power * 6 >= most)
    return [step * place for place in range(math.ceil(most / step) + 1)]


def _text(x: float, y: float, text: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{text}</text>'


def _panel(title: str, results: dict[Row, list[Run]]) -> list[str]:
    # A campaign overruns its time by a moment, which must not add a tick.
    ends = {row: max(1, round(min(run.history[-1][0] for run in runs))) for row, runs in results.items()}
    longest, levels = max(ends.values()), _ticks(max(6, *(run.edges for runs in results.values() for run in runs)))

    def x(seconds: float) -> float:
        return LEFT + (RIGHT - LEFT) * seconds / longest

    def y(edges: float) -> float:
        return BOTTOM - (BOTTOM - TOP) * edges / levels[-1]

    def points(pairs: Iterable[tuple[float, float]]) -> str:
        return " ".join(f"{x(seconds):.0f},{y(edges):.1f}" for seconds, edges in pairs)

    parts = [_text(LEFT, TOP - 14, f"{title}: edges reached on one core, median and range", 'font-weight="bold" font-size="14"')]
    for level in levels:
        parts.append(f'<path d="M{LEFT} {y(level):.0f}H{RIGHT}" stroke="#ddd"/>')
        parts.append(_text(LEFT - 8, y(level) + 4, f"{level:,.0f}", 'text-anchor="end"'))
    parts += [_text(x(tick), BOTTOM + 18, f"{tick:g} s", 'text-anchor="middle"') for tick in _ticks(longest) if tick <= longest]
    label_y = -math.inf
    for row, runs in sorted(results.items(), key=lambda pair: -median(run.edges for run in pair[1])):
        colour = COLOURS[[other for other in ROWS if other.solver == row.solver].index(row) % len(COLOURS)]
        times = sorted({min(ends[row], round(ends[row] * (step / POINTS) ** 1.5)) for step in range(POINTS + 1)})
        columns = [[run.edges_at(at) for run in runs] for at in times]
        band = [*zip(times, map(max, columns)), *reversed(list(zip(times, map(min, columns))))]
        middle, dash = [median(column) for column in columns], ' stroke-dasharray="6 3"' * row.is_peer
        parts.append(f'<polygon points="{points(band)}" fill="{colour}" fill-opacity=".2"/>')
        parts.append(f'<polyline points="{points(zip(times, middle))}" fill="none" stroke="{colour}" stroke-width="2"{dash}/>')
        # Beside the line's end, or below the label before.
        label_y = max(y(middle[-1]), label_y + LINE)
        parts.append(f'<path d="M{RIGHT + 8} {label_y:.0f}h18" stroke="{colour}" stroke-width="2"{dash}/>')
        parts.append(_text(RIGHT + 32, label_y + 4, row.label))
    return parts


def svg(results: dict[Row, list[Run]]) -> str:
    solvers = [solver for solver in SOLVERS if any(row.solver == solver for row in results)]
    size = f'width="{WIDTH}" height="{HEIGHT * len(solvers)}"'
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12" fill="#222">']
    parts.append(f'<rect {size} fill="#fff"/>')
    for place, solver in enumerate(solvers):
        panel = _panel(SOLVERS[solver], {row: runs for row, runs in results.items() if row.solver == solver})
        parts += [f'<g transform="translate(0 {HEIGHT * place})">', *panel, "</g>"]
    return "\n".join([*parts, "</svg>\n"])
