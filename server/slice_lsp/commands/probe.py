"""`slice.probe`: probe a function from its lens, and show what was found where it happened."""

from typing import Any

from lsprotocol import types

from slice_engine.actions.probe.report import ProbeReport
from slice_engine.base.wording import listed
from slice_lsp.commands.support.arguments import PROBE, require_trust, resolve
from slice_lsp.commands.support.run_results import run_code
from slice_lsp.server import Reply, SliceServer


def register(server: SliceServer) -> None:
    server.add_command(PROBE, run_probe)


async def run_probe(ls: SliceServer, *arguments: Any) -> Reply:
    require_trust(ls)
    document, function = resolve(ls, arguments)
    report: ProbeReport
    report, results = await run_code(ls, "probe", document, function)
    results.probes[function.span.start] = report
    ls.changed(document.buffer)
    ls.refresh_lenses()
    if unsaved := ls.project.unsaved(results.imported):
        ls.warn(f"the probe ran what is on disk, so save {listed(unsaved)} and probe again")
    summary, found = f"{function.qualified_name}: {report.summary}", report.counterexamples
    ls.log("\n".join([summary, *(f"{finding.message}\n{finding.doctest}" for finding in found)]))
    ls.tell(
        "; ".join([summary, *(finding.message for finding in found[:1])]),
        types.MessageType.Warning if found or report.obstacle else types.MessageType.Info,
    )
    return {
        "calls": report.calls,
        "notProbed": report.obstacle,
        "findings": [
            {"code": finding.code, "message": finding.message, "doctest": finding.doctest}
            for finding in found
        ],
    }
