"""`slice.probe`: probe a function from its lens, and show what was found where it happened."""

from typing import Any

from lsprotocol import types

from slice_engine.actions.probe.candidates import is_worth_offering
from slice_engine.actions.probe.report import Report
from slice_engine.base.errors import SliceError
from slice_lsp.documents import Document
from slice_lsp.server import Reply, SliceServer
from slice_lsp.targets import PROBE, command_for, require_trust, resolve, snapshot


def register(server: SliceServer) -> None:
    server.add_command(PROBE, run_probe)


def probe_lenses(document: Document) -> list[types.CodeLens]:
    lenses = []
    for function in filter(is_worth_offering, document.documented):
        report = document.buffer.probes.get(function.span.start)
        title = f"Probe: {report.summary}" if report else "Probe"
        command = command_for(title, PROBE, document, function)
        lenses.append(
            types.CodeLens(range=document.positions.range(function.name_span), command=command)
        )
    return lenses


async def run_probe(ls: SliceServer, *arguments: Any) -> Reply:
    try:
        require_trust(ls)
        document, function = resolve(ls, arguments)
        revision = document.buffer.revision
        report: Report = await ls.quick_lane.run(
            "probe", snapshot(ls, document, function), idle_seconds=ls.configuration.idle_seconds
        )
    except SliceError as error:
        ls.complain(error)
        return {"error": str(error)}
    if document.buffer.revision == revision:
        document.buffer.probes[function.span.start] = report
        ls.changed(document.buffer)
        ls.refresh_lenses()
    summary, found = f"{function.qualified_name}: {report.summary}", report.counterexamples
    ls.log("\n".join([summary, *(f"{it.message}\n{it.doctest}" for it in found)]))
    ls.tell(
        "; ".join([summary, *(it.message for it in found[:1])]),
        types.MessageType.Warning if found or report.obstacle else types.MessageType.Info,
    )
    return {
        "calls": report.calls,
        "notProbed": report.obstacle,
        "findings": [
            {"code": it.code, "message": it.message, "doctest": it.doctest} for it in found
        ],
    }
