"""Keep a document's findings up to date, analysing again only what an edit can have changed."""

import re

from slice_engine.checks.findings import Finding, findings_in
from slice_engine.readers.code import project
from slice_engine.readers.code.existing import DEEPEST_CALL
from slice_engine.syntax.blocks import Block
from slice_engine.syntax.imports import imports_in
from slice_engine.syntax.module import Module


class Analysis:
    def __init__(self) -> None:
        self._known: dict[Block, list[Finding]] = {}
        """Blocks and findings are held as if each block began the file, so that they can move."""
        self._surroundings: object = None

    def findings(self, module: Module) -> list[Finding]:
        # An import, or a helper in another file, can matter to code that never names it.
        imports = [item for _, statement in module.imports for item in imports_in(statement)]
        surroundings = imports, project.revision()
        known = self._known if surroundings == self._surroundings else {}
        blocks = {block._replace(origin=0): block for block in module.blocks}
        stale = _reached(known.keys() ^ blocks.keys(), set(known.keys() & blocks.keys()))
        self._surroundings = surroundings
        self._known = {
            key: known[key]
            if key in known and key not in stale
            else _moved(findings_in(module, block), -block.origin)
            for key, block in blocks.items()
        }
        return [
            it for key, block in blocks.items() for it in _moved(self._known[key], block.origin)
        ]


def _reached(changed: set[Block], others: set[Block]) -> set[Block]:
    """Return the blocks that name what changed, and their callers as far as helpers are followed."""
    if not others:
        return set()
    names = {name for block in changed for name in block.names}
    reached = latest = {block for block in others if _mentions(block, names)}
    for _ in range(DEEPEST_CALL):
        callees = {name for block in latest for name in _callable_in(block)}
        latest = {it for it in others - reached if not callees.isdisjoint(it.code.called_names)}
        reached = reached | latest
    return reached


def _mentions(block: Block, names: set[str]) -> bool:
    if any(scope.name in names for scope in block.scopes):
        return True
    text = block.code.text
    is_possible = len(names) > 8 or any(name in text for name in names)  # A quick test for a few.
    return is_possible and not names.isdisjoint(re.findall(r"\w+", text))


def _callable_in(block: Block) -> set[str]:
    return block.names | {node.name for node, _ in block.code.definitions}


def _moved(findings: list[Finding], distance: int) -> list[Finding]:
    return [Finding(it.span.shifted(distance), it.code, it.message) for it in findings]
