"""A module's summary: the summaries of its blocks, joined for looking names up."""

from collections import defaultdict
from collections.abc import Iterable

from slice_engine.flow.outline import STAR, Class
from slice_engine.syntax.terms import Imported, Term
from slice_engine.workspace.parts import Part, Routine


class ModuleSummary:
    def __init__(self, parts: Iterable[Part]) -> None:
        self.bindings: dict[str, Term | None] = {}
        """None for a name that is bound in more than one way."""
        self.stars: list[Imported] = []
        self.stars_before: dict[str, int] = {}
        """How many star imports precede each binding, and so cannot replace it."""
        self.classes: dict[str, Class | None] = {}
        self.rebound: set[str] = set()
        self.stored: set[str] = set()
        self.for_typing: set[str] = set()
        self._exports: set[str | None] | None = None
        self._definitions: dict[str, list[tuple[Part, int]]] = defaultdict(list)
        for part in parts:
            self._add(part)
        self.bindings.update(dict.fromkeys(self.rebound - {STAR}))

    def exports(self, name: str) -> bool:
        """Whether a star import takes the name, if the module has it."""
        if self._exports is None or None in self._exports:
            return not name.startswith("_") or name in (self._exports or ())
        return name in self._exports

    @property
    def listed(self) -> set[str] | None:
        """The whole of `__all__`, if it can be read."""
        is_whole = self._exports is not None and None not in self._exports
        return set(filter(None, self._exports or ())) if is_whole else None

    def routine(self, qualified_name: str, *, is_setter: bool = False) -> Routine | None:
        namesakes = (part.routines[i] for part, i in self._definitions.get(qualified_name, ()))
        found = [it for it in namesakes if it.definition.is_setter == is_setter]
        found = [it for it in found if it.definition.slots] if is_setter else found
        return found[0] if len(found) == 1 else None

    def _add(self, part: Part) -> None:
        summary = part.outline.summary
        for name, term in summary.bindings:
            if name == STAR and isinstance(term, Imported):
                self.stars.append(term)
            else:
                self.bindings[name] = term if self.bindings.get(name, term) == term else None
                self.stars_before[name] = len(self.stars)
        for it in summary.classes:
            self.classes[it.qualified_name] = None if it.qualified_name in self.classes else it
        for index, definition in enumerate(summary.definitions):
            if not definition.is_overload:
                self._definitions[definition.qualified_name].append((part, index))
        if summary.exports is not None:
            self._exports = {*(self._exports or ()), *summary.exports}
        self.rebound |= summary.rebound
        self.stored |= summary.stored
        self.for_typing |= summary.for_typing
