"""The slow work. It runs in a worker, so that the server stays small and keeps answering."""

from pathlib import Path
from typing import TYPE_CHECKING

from slice_engine.actions.probe.report import ProbeReport
from slice_engine.actions.results import Disagreement, Result
from slice_engine.base.errors import SliceError
from slice_engine.base.worker import Parent
from slice_engine.runtime.models.protocol import Models
from slice_engine.syntax.module import Module
from slice_engine.workspace.disk_reads import Stamp, stamp_of
from slice_lsp.worker.imports import imported_files
from slice_lsp.worker.messages import Snapshot
from slice_lsp.worker.models import JobModels
from slice_lsp.worker.transcript import Transcribed, Transcript

if TYPE_CHECKING:
    from slice_engine.actions.document.pipeline import DocumentResult
    from slice_engine.actions.examples.report import ModuleResult

Stamps = dict[Path, Stamp]
"""The other files that a run may import, as they were on disk."""


class Jobs:
    """Each job imports its own pipeline, since loading them all would triple the start-up time."""

    def __init__(self, parent: Parent) -> None:
        self._models = JobModels(parent)

    def generate(self, snapshot: Snapshot) -> tuple[Result, Transcript]:
        from slice_engine.actions.generate.pipeline import generate

        transcript, workspace = Transcript(), snapshot.workspace()
        models = Transcribed(self._models_for(snapshot), transcript, is_replay=False)
        result = generate(*snapshot.parse(), snapshot.settings, models, workspace=workspace)
        return result, transcript

    def settle(
        self, snapshot: Snapshot, transcript: Transcript, disagreement: Disagreement, index: int
    ) -> Result:
        from slice_engine.actions.generate.settlement import settle

        models = Transcribed(self._models, transcript, is_replay=True)
        workspace = snapshot.workspace()
        return settle(*snapshot.parse(), snapshot.settings, models, workspace, disagreement, index)

    def guard(self, snapshot: Snapshot, may_run: bool) -> Result:
        from slice_engine.actions.guard.pipeline import guard

        models, workspace = self._models_for(snapshot), snapshot.workspace()
        return guard(
            *snapshot.parse(), snapshot.settings, models, may_run=may_run, workspace=workspace
        )

    def document(self, snapshot: Snapshot) -> "DocumentResult":
        from slice_engine.actions.document.pipeline import document, missing
        from slice_engine.actions.document.project_style import project_style

        module, function = snapshot.parse()
        conditions = missing(snapshot.workspace(), module, function)
        return document(module, function, conditions, project_style(module))

    def run_examples(self, snapshot: Snapshot, indexes: list[int]) -> tuple["ModuleResult", Stamps]:
        from slice_engine.actions.examples.docstrings import example_docstrings
        from slice_engine.actions.examples.pipeline import ExampleRequest, run_modules

        docstrings = example_docstrings(module := Module(snapshot.text, snapshot.path))
        request = ExampleRequest(
            module, snapshot.settings, docstrings, [docstrings[index] for index in indexes]
        )
        stamps = _stamps(imported_files(snapshot.workspace(), module))
        [(_, result)] = run_modules([request], snapshot.others)
        # The run also knows of conftest.py, and of what was imported by a computed name.
        return result, _stamps(set(result.files) - {snapshot.path}) | stamps

    def probe(self, snapshot: Snapshot) -> tuple[ProbeReport, Stamps]:
        from slice_engine.actions.probe.pipeline import probe

        (module, function), workspace = snapshot.parse(), snapshot.workspace()
        stamps = _stamps(imported_files(workspace, module))
        return probe(module, function, snapshot.settings, workspace), stamps

    def write_tests(self, snapshot: Snapshot) -> tuple[str, list[str]]:
        from slice_engine.actions.contract_tests.cases import suite_for
        from slice_engine.emit.pytest_module import module_for

        suite = suite_for(*snapshot.parse(), snapshot.settings, snapshot.workspace())
        if not suite.edges:
            raise SliceError(f"there is nothing to test ({'; '.join(suite.notes)})")
        return module_for([suite], snapshot.path), suite.notes

    def _models_for(self, snapshot: Snapshot) -> Models:
        self._models.editor_model = snapshot.editor_model
        return self._models


def _stamps(paths: set[Path]) -> Stamps:
    return {path.resolve(): stamp_of(path) for path in paths}
