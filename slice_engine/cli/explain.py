"""`slice explain`: stage 1, made visible."""

import argparse
import shutil
import textwrap
from collections.abc import Iterator
from typing import Any

from slice_engine.actions.guard.plan import omissions
from slice_engine.actions.reading import read_docstring
from slice_engine.base.errors import SetupError, SliceError
from slice_engine.base.settings import Reader, Settings
from slice_engine.base.wording import one_line
from slice_engine.cli.console import Console
from slice_engine.cli.targets import expand
from slice_engine.contract.ordering import in_guard_order
from slice_engine.contract.python import to_python
from slice_engine.contract.words import to_words
from slice_engine.decision.decide import Decision, State, decide_on, in_order
from slice_engine.readers.contract import contract_with
from slice_engine.readers.docstring.graph import content_words, share
from slice_engine.readers.docstring.model_reading import ModelReading
from slice_engine.readers.docstring.segments import Segment
from slice_engine.runtime.models.pool import ModelPool
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.syntax.text import Place, Span
from slice_engine.workspace.workspace import Workspace

_Json = dict[str, Any]


def run(options: argparse.Namespace, console: Console) -> int:
    explained = []
    status = 0
    with ModelPool(console.progress) as models:
        for target in expand(options, console):
            try:
                _, module = target.open()
                for function in target.named_in(module) or module.documented:
                    is_new = function.is_stub and target.settings.reader is Reader.BOTH
                    reading = read_docstring(
                        function, target.settings, models, is_for_new_body=is_new
                    )
                    explained.append(_describe(reading, module, function, target.settings))
                    _print(explained[-1], console)
            except SetupError:
                raise
            except SliceError as error:
                console.note((f"{target.path}: ", "bold"), (str(error), "red"))
                status = 1
    console.document({"functions": explained})
    if not (explained or status):
        console.note("No documented functions.")
    return status


def _describe(
    reading: ModelReading, module: Module, function: Function, settings: Settings
) -> _Json:
    spec = reading.specification

    def place(span: Span) -> _Json:
        return module.range_keys(function.locate(span))

    start = module.place(function.name_span.start)
    workspace = Workspace(python=settings.python)
    routine = workspace.routine(module, function)
    contract = contract_with(spec.conditions, spec, function, routine.contract)
    conditions = [
        {
            "condition": to_words(it),
            "check": to_python(it, spec.facts),
            "words": one_line(it.span.of(spec.text)),
            "status": None if function.is_stub else _status(decision),
            **place(it.span),
        }
        for decision in in_order(decide_on(workspace, routine, contract))
        for it in [decision.condition]
    ]
    conditions += [
        {
            "condition": it.text,
            "check": None,
            "words": one_line(it.span.of(spec.text)),
            "status": None,
            **place(it.span),
        }
        for it in reading.statements
    ]
    return {
        "path": str(module.path),
        "name": function.qualified_name,
        "line": start.line,
        **start.cell_key,
        "segments": [
            {
                "text": segment.text,
                "functional_labels": segment.functional_labels,
                "example_labels": segment.example_labels,
                "contract_only": segment in spec.contract_only,
                "fate": _fate(segment, reading),
                **place(segment.span),
            }
            for segment in spec.segments
        ],
        "conditions": conditions,
        "edges": list(_edges(reading)),
        "thresholds": {"cosine": settings.cosine_threshold, "overlap": settings.overlap_threshold},
        "set_aside": [{"condition": it.words, "reason": it.reason} for it in omissions(reading)],
        "unread": [one_line(span.of(spec.text)) for span in spec.unread],
        "examples": [
            {
                "source": it.snippet.source,
                "expected": (it.snippet.exception or it.snippet.expected).strip(),
            }
            for it in spec.examples
            if not it.is_setup
        ],
        "functional_view": spec.view,
    }


def _status(decision: Decision) -> str:
    if decision.state is State.ENFORCED:
        return "enforced"
    return f"{decision.state.value}: {decision.reason_with_line}".rstrip(": ")


def _fate(segment: Segment, reading: ModelReading) -> str:
    spec = reading.specification
    if segment in spec.contract_only:
        return "removed: contract-only"
    if any(map(segment.span.overlaps, spec.unread)):
        return "kept: not understood in full"
    spans = [it.span for it in spec.conditions] + [it.span for it in reading.statements]
    if not any(map(segment.span.overlaps, spans)):
        return "kept"
    if segment.is_labelled:
        return "kept: it states a condition, but has a label"
    is_linked = any(link.segment == segment for link in reading.links)
    return (
        "kept: no edge grounds its condition"
        if is_linked
        else "kept: it says more than its condition"
    )


def _edges(reading: ModelReading) -> Iterator[_Json]:
    """Yield the grounding of each condition. For a model-read one, near misses are shown too."""
    spec = reading.specification
    linked = {link.segment.span for link in reading.links}
    known = content_words(
        " ".join([spec.signature.name, *spec.signature.names, *map(to_words, spec.conditions)])
    )
    for condition in in_guard_order(spec.conditions):
        for number, segment in enumerate(spec.segments, 1):
            if segment.span.overlaps(condition.span) and condition.span not in linked:
                overlap = round(share(content_words(segment.text), known), 3)
                yield {
                    "condition": to_words(condition),
                    "segment": number,
                    "cosine": None,
                    "overlap": overlap,
                    "grounded": "by its span",
                }
    for statement in dict.fromkeys(link.statement for link in reading.links):
        links = [link for link in reading.links if link.statement == statement]
        nearest = max(links, key=lambda link: (link.is_supported, link.cosine or link.overlap))
        for link in [it for it in links if it.is_edge] or [nearest]:
            yield {
                "condition": statement,
                "segment": spec.segments.index(link.segment) + 1,
                "cosine": link.cosine and round(link.cosine, 3),
                "overlap": round(link.overlap, 3),
                "grounded": "by both tests" if link.is_edge else None,
            }


def _print(function: _Json, console: Console) -> None:
    width = min(shutil.get_terminal_size().columns, 100)

    def section(title: str, rows: list[tuple[str, str, str, str]]) -> None:
        if rows:
            console.out(("\n" + title, "bold"))
        for mark, text, remark, colour in rows:
            wrapped = "\n      ".join(textwrap.wrap(one_line(text), width - 6))
            console.out((f"  {mark:<4}", "dim"), wrapped)
            if remark:
                console.out("      ", (remark, colour))

    place = Place(function["line"], 1, function.get("cell"))
    console.out((f"{place.label(function['path'])}: {function['name']}", "cyan"))
    section(
        "Segments",
        [
            (
                f"S{n}",
                it["text"],
                it["fate"] + _labels(it),
                "yellow" if it["contract_only"] else "dim",
            )
            for n, it in enumerate(function["segments"], 1)
        ],
    )
    section(
        "Conditions",
        [
            (
                f"C{n}",
                it["condition"] + f" ({it['status']})" * bool(it["status"]),
                it["check"] or "the model writes its check",
                "green",
            )
            for n, it in enumerate(function["conditions"], 1)
        ],
    )
    limits = function["thresholds"]
    section(
        f"Graph (a model-read condition needs cosine {limits['cosine']:g} and overlap {limits['overlap']:g})",
        [(f"S{it['segment']}", it["condition"], _scores(it), "dim") for it in function["edges"]],
    )
    section(
        "Set aside",
        [("-", it["condition"], it["reason"], "yellow") for it in function["set_aside"]],
    )
    section(
        "Examples",
        [
            ("-", f"{it['source']} -> {it['expected']}".removesuffix(" -> "), "", "")
            for it in function["examples"]
        ],
    )
    console.out(("\nFunctional view", "bold"))
    console.out(textwrap.indent(function["functional_view"], "  ") + "\n")


def _labels(segment: _Json) -> str:
    groups = (("functional", segment["functional_labels"]), ("example", segment["example_labels"]))
    return "".join(f"  [{kind}: {', '.join(labels)}]" for kind, labels in groups if labels)


def _scores(edge: _Json) -> str:
    cosine = "not measured" if edge["cosine"] is None else f"{edge['cosine']:.2f}"
    verdict = f"grounded {edge['grounded']}" if edge["grounded"] else "no edge"
    return f"{verdict}: cosine {cosine}, overlap {edge['overlap']:.2f}"
