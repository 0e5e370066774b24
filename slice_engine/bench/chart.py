"""Draw a run's figures as an SVG: one panel a metric, one bar a method, with its interval."""

from collections.abc import Iterator
from html import escape

from slice_engine.bench.report import Json

_LABELS, _PANEL, _BAR, _ROW, _TOP = 110, 200, 150, 26, 66
_INK, _ACCENT, _MUTED, _TRACK = "#24292f", "#2f6fb7", "#a9b8c9", "#f0f2f5"


def chart(report: Json) -> str:
    methods = report["methods"]
    metrics = list(methods[report["reference"]]["figures"])
    width, height = max(_LABELS + _PANEL * len(metrics), 560), _TOP + _ROW * len(methods) + 10
    title = f"Percent of {report['tasks']} tasks, with 95% intervals: {report['model']}"
    shapes = [f'<rect width="{width}" height="{height}" fill="white"/>', _text(10, 22, title)]
    for column, metric in enumerate(metrics):
        shapes.append(_text(_LABELS + _PANEL * column, _TOP - 12, metric, 'font-weight="bold"'))
    for row, (name, method) in enumerate(methods.items()):
        top = _TOP + _ROW * row
        shapes.append(_text(_LABELS - 10, top + 13, name, 'text-anchor="end"'))
        colour = _ACCENT if name == report["reference"] else _MUTED
        for column, figure in enumerate(method["figures"].values()):
            shapes += _bar(_LABELS + _PANEL * column, top, figure, colour)
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'font-family="sans-serif" font-size="13" fill="{_INK}">'
    )
    return "\n".join([opening, f"<title>{escape(title)}</title>", *shapes, "</svg>\n"])


def _bar(left: int, top: int, figure: Json, colour: str) -> Iterator[str]:
    value, low, high = (round(figure[key] * _BAR / 100, 1) for key in ("value", "low", "high"))
    for length, fill in ((_BAR, _TRACK), (value, colour)):
        yield f'<rect x="{left}" y="{top}" width="{length}" height="18" fill="{fill}"/>'
    whisker = f"M{left + low:g} {top + 5}v8m0 -4H{left + high:g}m0 -4v8"
    yield f'<path d="{whisker}" stroke="{_INK}" fill="none"/>'
    yield _text(left + _BAR + 5, top + 13, f"{figure['value']:.1f}")


def _text(x: int, y: int, words: str, style: str = "") -> str:
    return f'<text x="{x}" y="{y}" {style}>{escape(words)}</text>'
