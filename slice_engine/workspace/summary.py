"""A module's summary: the summaries of its blocks, joined for looking names up."""

from collections import defaultdict
from collections.abc import Iterable

from slice_engine.flow.outline import STAR, Class
from slice_engine.syntax.terms import Defined, Imported, Term
from slice_engine.workspace.parts import DormantPart, Part, Routine


class ModuleSummary:
    def __init__(self, parts: Iterable[Part]) -> None:
        self.bindings: dict[str, Term | None] = {}
        """None for a name that is bound in more than one way."""
        self.stars: list[Imported] = []
        self.stars_before: dict[str, int] = {}
        """How many star imports precede each binding, and so cannot replace it."""
        self.rebound: set[str] = set()
        self.for_typing: set[str] = set()
        self._exports: set[str | None] | None = None
        self._definitions: dict[str, list[tuple[Part, int]]] = defaultdict(list)
        self._classes: dict[str, Class | None] = {}
        self._stored: set[str] = set()
        self._dormant: dict[str, list[DormantPart]] = {}
        for part in parts:
            if isinstance(part, DormantPart):
                self._bind(part.name, Defined(part.name))
                self._dormant.setdefault(part.name, []).append(part)
            else:
                self._add_names(part)
                self._add_definitions(part)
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

    def starred_otherwise(self, other: "ModuleSummary") -> set[str] | None:
        """Return the names that a star import may take from just one of the two. None is any."""
        mine, theirs = ((it.stars, it.listed is None, bool(it.listed)) for it in (self, other))
        listed = {*filter(None, self._exports or ())} ^ {*filter(None, other._exports or ())}
        return (self.bindings.keys() ^ other.bindings.keys()) | listed if mine == theirs else None

    def stored_otherwise(self, other: "ModuleSummary") -> set[str]:
        """Return the names that just one of the two sets. Both must have been read whole."""
        return {*self._stored} ^ {*other._stored}

    def stores(self, name: str) -> bool:
        """Whether it sets, patches or mutates something of that name."""
        self._wake_mentioning(name)
        return name in self._stored

    def class_named(self, qualified_name: str) -> Class | None:
        self._wake(qualified_name)
        return self._classes.get(qualified_name)

    def classes_mentioning(self, words: Iterable[str]) -> list[Class]:
        """Return at least the classes that name one of the words among their bases."""
        for word in words:
            self._wake_mentioning(word)
        return [it for it in self._classes.values() if it and it.bases]

    def routine(self, qualified_name: str, *, is_setter: bool = False) -> Routine | None:
        self._wake(qualified_name)
        namesakes = (part.routines[i] for part, i in self._definitions.get(qualified_name, ()))
        found = [it for it in namesakes if it.definition.is_setter == is_setter]
        found = [it for it in found if it.definition.slots] if is_setter else found
        return found[0] if len(found) == 1 else None

    def _wake(self, qualified_name: str) -> None:
        name = qualified_name.partition(".")[0]
        while self._dormant.get(name):
            self._add_definitions(self._dormant[name][-1])
            self._dormant[name].pop()

    def _wake_mentioning(self, word: str) -> None:
        for name, parts in self._dormant.items():
            if any(part.may_mention(word) for part in parts):
                self._wake(name)

    def _bind(self, name: str, term: Term | None) -> None:
        self.bindings[name] = term if self.bindings.get(name, term) == term else None
        self.stars_before[name] = len(self.stars)

    def _add_names(self, part: Part) -> None:
        summary = part.outline.summary
        for name, term in summary.bindings:
            if name == STAR and isinstance(term, Imported):
                self.stars.append(term)
            else:
                self._bind(name, term)
        if summary.exports is not None:
            self._exports = {*(self._exports or ()), *summary.exports}
        self.rebound |= summary.rebound
        self.for_typing |= summary.for_typing

    def _add_definitions(self, part: Part) -> None:
        summary = part.outline.summary
        for it in summary.classes:
            self._classes[it.qualified_name] = None if it.qualified_name in self._classes else it
        for index, definition in enumerate(summary.definitions):
            if not definition.is_overload:
                self._definitions[definition.qualified_name].append((part, index))
        self._stored |= summary.stored
