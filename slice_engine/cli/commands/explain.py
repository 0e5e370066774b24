"""`slice explain`: show how a docstring is read."""

import argparse
import shutil
import textwrap
from collections.abc import Iterator

from slice_engine.actions.guard.plan import omissions
from slice_engine.actions.reading import read_docstring
from slice_engine.base.settings import Reader, Settings
from slice_engine.base.wording import one_line
from slice_engine.cli.console import Console, Json, line_keys
from slice_engine.cli.targets import expand
from slice_engine.contract.ordering import in_guard_order
from slice_engine.contract.python import to_python
from slice_engine.contract.words import to_words
from slice_engine.decision.decide import Decision, State, decide_on, in_order
from slice_engine.readers.contract import Contract
from slice_engine.readers.docstring.graph import content_words, share
from slice_engine.readers.docstring.model_reading import ModelReading
from slice_engine.readers.docstring.segments import Segment
from slice_engine.runtime.models.pool import ModelPool
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.syntax.text import Place, Span
from slice_engine.workspace.workspace import Workspace


def run(options: argparse.Namespace, console: Console) -> int:
    explained = []
    with ModelPool(console.progress) as models:
        for target in expand(options, console):
            with console.catching(target.path):
                module, settings = target.module(), target.settings
                for function in target.named_in(module) or module.documented:
                    is_new = function.is_stub and settings.reader is Reader.BOTH
                    reading = read_docstring(function, settings, models, is_for_new_body=is_new)
                    explained.append(_describe(reading, module, function, settings))
                    _print(explained[-1], console)
    console.document({"functions": explained})
    if not (explained or console.errors):
        console.note("No documented functions.")
    return int(bool(console.errors))


def _describe(
    reading: ModelReading, module: Module, function: Function, settings: Settings
) -> Json:
    spec = reading.specification

    def place(span: Span) -> Json:
        return module.range_keys(function.locate(span))

    def condition_row(words: str, span: Span, check: str | None = None) -> Json:
        quote = one_line(span.of(spec.text))
        return {"condition": words, "check": check, "words": quote, "status": None, **place(span)}

    workspace = Workspace(python=settings.python)
    routine = workspace.routine(module, function)
    contract = Contract.of(spec.conditions, spec, function)
    conditions = []
    for decision in in_order(decide_on(workspace, routine, contract)):
        condition = decision.condition
        row = condition_row(to_words(condition), condition.span, to_python(condition, spec.facts))
        conditions.append(row if function.is_stub else row | {"status": _status(decision)})
    conditions += [condition_row(stated.text, stated.span) for stated in reading.statements]
    return {
        "path": str(module.path),
        "name": function.qualified_name,
        **line_keys(module.place(function.name_span.start)),
        "is_stub": function.is_stub,
        "segments": [
            {
                "text": segment.text,
                "functional_labels": segment.functional_labels,
                "example_labels": segment.example_labels,
                "contract_only": segment in spec.contract_only,
                "fate": _what_became_of(segment, reading),
                **place(segment.span),
            }
            for segment in spec.segments
        ],
        "conditions": conditions,
        "edges": list(_edges(reading)),
        "thresholds": {"cosine": settings.cosine_threshold, "overlap": settings.overlap_threshold},
        "set_aside": [
            {"condition": item.words, "reason": item.reason} for item in omissions(reading)
        ],
        "unread": [one_line(span.of(spec.text)) for span in spec.not_read],
        "examples": [
            {"source": snippet.source, "expected": (snippet.exception or snippet.expected).strip()}
            for snippet in [example.snippet for example in spec.examples if not example.is_setup]
        ],
        "functional_view": spec.view,
    }


def _status(decision: Decision) -> str:
    if decision.state is State.ENFORCED:
        return "enforced"
    return f"{decision.state.value}: {decision.reason_with_line}".rstrip(": ")


def _what_became_of(segment: Segment, reading: ModelReading) -> str:
    spec = reading.specification
    if segment in spec.contract_only:
        return "removed: contract-only"
    if any(map(segment.span.overlaps, spec.not_read)):
        return "kept: not understood in full"
    spans = [condition.span for condition in spec.conditions]
    spans += [statement.span for statement in reading.statements]
    if not any(map(segment.span.overlaps, spans)):
        return "kept"
    if segment.is_labelled:
        return "kept: it states a condition, but has a label"
    if any(link.segment == segment for link in reading.links):
        return "kept: no edge grounds its condition"
    return "kept: it says more than its condition"


def _edges(reading: ModelReading) -> Iterator[Json]:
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
        for link in [link for link in links if link.is_edge] or [nearest]:
            yield {
                "condition": statement,
                "segment": spec.segments.index(link.segment) + 1,
                "cosine": link.cosine and round(link.cosine, 3),
                "overlap": round(link.overlap, 3),
                "grounded": "by both tests" if link.is_edge else None,
            }


def _print(function: Json, console: Console) -> None:
    width = min(shutil.get_terminal_size().columns, 100)

    def section(title: str, key: str) -> list[Json]:
        if function[key]:
            console.out(("\n" + title, "bold"))
        return list(function[key])

    def row(mark: str, text: str, remark: str = "", colour: str = "dim") -> None:
        wrapped = "\n      ".join(textwrap.wrap(one_line(text), width - 6))
        console.out((f"  {mark:<4}", "dim"), wrapped)
        if remark:
            console.out("      ", (remark, colour))

    place = Place(function["line"], 1, function.get("cell"))
    console.out((f"{place.label(function['path'])}: {function['name']}", "cyan"))
    for number, segment in enumerate(section("Segments", "segments"), 1):
        colour = "yellow" if segment["contract_only"] else "dim"
        row(f"S{number}", segment["text"], segment["fate"] + _labels(segment), colour)
    for number, condition in enumerate(section("Conditions", "conditions"), 1):
        status = f" ({condition['status']})" if condition["status"] else ""
        check = condition["check"] or "the model writes its check"
        row(f"C{number}", condition["condition"] + status, check, "green")
    needs = "cosine {cosine:g} and overlap {overlap:g}".format_map(function["thresholds"])
    for edge in section(f"Graph (a model-read condition needs {needs})", "edges"):
        row(f"S{edge['segment']}", edge["condition"], _scores(edge))
    for item in section("Set aside", "set_aside"):
        row("-", item["condition"], item["reason"], "yellow")
    for example in section("Examples", "examples"):
        row("-", f"{example['source']} -> {example['expected']}".removesuffix(" -> "))
    console.out(("\nFunctional view", "bold"))
    console.out(textwrap.indent(function["functional_view"], "  ") + "\n")


def _labels(segment: Json) -> str:
    groups = (("functional", segment["functional_labels"]), ("example", segment["example_labels"]))
    return "".join(f"  [{kind}: {', '.join(labels)}]" for kind, labels in groups if labels)


def _scores(edge: Json) -> str:
    cosine = "not measured" if edge["cosine"] is None else f"{edge['cosine']:.2f}"
    verdict = f"grounded {edge['grounded']}" if edge["grounded"] else "no edge"
    return f"{verdict}: cosine {cosine}, overlap {edge['overlap']:.2f}"
