"""`slice.probe`: probe a function from its lens, and show what was found where it happened."""

from typing import Any

from lsprotocol import types

from slice_engine.actions.probe.candidates import is_worth_offering
from slice_engine.actions.probe.report import Report
from slice_engine.base.errors import SliceError
from slice_engine.base.wording import listed
from slice_lsp.documents import Document
from slice_lsp.runs import Run, run_code
from slice_lsp.server import Reply, SliceServer
from slice_lsp.targets import PROBE, command_for, require_trust, resolve


def register(server: SliceServer) -> None:
    server.add_command(PROBE, run_probe)


def probe_lenses(document: Document) -> list[types.CodeLens]:
    lenses = []
    for function in filter(is_worth_offering, document.documented):
        report = document.buffer.verdicts.probes.get(function.span.start)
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
        run: Run[Report] = await run_code(ls, "probe", document, function)
    except SliceError as error:
        ls.complain(error)
        return {"error": str(error)}
    report, verdicts = run
    verdicts.probes[function.span.start] = report
    ls.changed(document.buffer)
    ls.refresh_lenses()
    if unsaved := ls.project.unsaved(verdicts.imported):
        ls.warn(f"the probe ran what is on disk, so save {listed(unsaved)} and probe again")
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
