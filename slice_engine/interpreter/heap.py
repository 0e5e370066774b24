"""All the state that can change, with a journal, so that both arms of a branch can be tried.

A state is a position in the journal. Going back to it, or merging it with the present one, costs
only as much as was written since.
"""

from collections.abc import Iterator
from typing import Any, TypeVar

from slice_engine.interpreter.syntax import names_used_by
from slice_engine.interpreter.values import (
    CONTENT,
    ESCAPED,
    MISSING,
    SHARED,
    VIEWS,
    Abstract,
    Array,
    Closure,
    Container,
    Decorated,
    Instance,
    Partial,
    Store,
    Super,
    Unknown,
    Value,
    is_too_large,
)

_Store = TypeVar("_Store", bound=Store)
_Change = tuple[Store, Any, Value]
"""A store, a key, and what the slot held before."""
_STORES = frozenset({Container, Instance, Array})
_COLLECTIONS = frozenset({tuple, list, *VIEWS})
_HOLDERS = _STORES | _COLLECTIONS | {Unknown, dict, Closure, Partial, Decorated, Super}


class Scope(Store):
    """The variables of one call."""

    __slots__ = ("parent", "volatile")

    parent: "Scope | None"
    volatile: frozenset[str]
    """The names that code which we do not follow may assign at any time."""


class Heap:
    def __init__(self) -> None:
        self._journal: list[_Change] = []
        self._made: list[Store] = []
        self._latest_mark = 0
        self.facts = Store(SHARED, {})
        """For the `id` of an unknown value, what the tests on the way here have shown of it."""

    @property
    def mark(self) -> int:
        """The present state, which can be restored or merged later."""
        if self._made and self._made[-1].born > len(self._journal):
            self._journal.append((self.facts, None, MISSING))  # Count the store as older.
        self._latest_mark = len(self._journal)
        return self._latest_mark

    def made(self, store: _Store) -> _Store:
        self._made.append(store)
        store.born = len(self._journal) + 1
        return store

    def container(self, kind: type, content: Any) -> Container:
        """`content` is None where it is not known."""
        if content is not None and is_too_large(content):
            self.escape_items(content)
            content = None
        return self.made(Container(0, kind, content))

    def write(self, store: Store, key: Any, value: Value) -> None:
        entries = store.entries
        # A store that is younger than every mark has no earlier state to go back to.
        if store.born <= self._latest_mark:
            self._journal.append((store, key, entries.get(key, MISSING)))
        if value is MISSING:
            entries.pop(key, None)
        else:
            entries[key] = value

    def changes_since(self, mark: int) -> list[_Change]:
        """Return each slot that existed then and holds something else now, with its old value."""
        if mark == len(self._journal):
            return []
        first = {
            (id(change[0]), change[1]): change
            for change in reversed(self._journal[mark:])
            if change[0].born <= mark
        }
        return [
            change
            for change in first.values()
            if change[0].entries.get(change[1], MISSING) is not change[2]
        ]

    def restore(self, mark: int) -> None:
        for store, key, old in self.changes_since(mark):
            self.write(store, key, old)

    def merge(self, mark: int, test: Value = None) -> None:
        """Keep only what is true both now and at the mark. `test` held there, and fails here."""
        lost: list[Value] = []
        for store, key, old in self.changes_since(mark):
            new = store.entries.get(key, MISSING)
            if store is self.facts:
                common = [] if old is MISSING or new is MISSING else _common(old, new)
                self.write(store, key, tuple(common) or MISSING)
            elif key is CONTENT or key is ESCAPED:
                lost += [store, old] if key is CONTENT else [store]
            elif isinstance(store, Scope) and (old is MISSING or new is MISSING):
                self.write(
                    store, key, new if old is MISSING else old
                )  # On the other path it is unbound.
            else:
                self.write(store, key, self._join(old, new, test, lost))
        self.escape(*lost)

    def widen(self, mark: int) -> bool:
        """Keep only what was true all the time since the mark. Return whether that loses anything."""
        has_lost = False
        earlier: dict[tuple[int, Any], tuple[Store, dict[int, Value]]] = {}
        for store, key, old in self._journal[mark:]:
            if store.born <= mark and store is not self.facts:
                earlier.setdefault((id(store), key), (store, {}))[1][id(old)] = old
        for (_, key), (store, values) in earlier.items():
            if key is CONTENT or key is ESCAPED:
                has_lost = True
                self.escape(store, *values.values())
                continue
            # One write for each slot, or the journal would double with every call.
            joined = new = store.entries.get(key, MISSING)
            for old in values.values():
                if not _are_equal(old, joined):
                    has_lost |= type(old) is not Unknown and not isinstance(store, Scope)
                    joined = self.join(old, joined)
            if joined is not new:
                self.write(store, key, joined)
        self.restore_facts(mark)
        return has_lost

    def restore_facts(self, mark: int) -> None:
        for store, key, old in self.changes_since(mark):
            if store is self.facts:
                self.write(store, key, old)

    def join(self, one: Value, other: Value, test: Value = None) -> Value:
        """Return what is known of a value that is one of the two."""
        lost: list[Value] = []
        joined = self._join(one, other, test, lost)
        self.escape(*lost)
        return joined

    def _join(self, one: Value, other: Value, test: Value, lost: list[Value]) -> Value:
        if _are_equal(one, other):
            return one
        if type(one) is tuple and type(other) is tuple and len(one) == len(other):
            pairs = zip(one, other, strict=True)
            return tuple(self._join(first, second, test, lost) for first, second in pairs)
        lost += [one, other]  # Either may now be changed through the result.
        if type(one) is Instance and type(other) is Instance and one.cls is other.cls:
            return self.made(Instance(0, one.cls, one.is_exact and other.is_exact, is_known=False))
        kind = _class_of(one) if _class_of(one) is _class_of(other) else None
        is_choice = test is not None and one is not MISSING and other is not MISSING
        return (
            Unknown("IfExp", (test, one, other), kind)
            if is_choice
            else Unknown("either", (one, other), kind)
        )

    def escape(self, *values: Value) -> None:
        """Forget all that code which we do not follow could change, once it has these values."""
        pending, seen = list(values), set()
        while pending:
            value = pending.pop()
            kind = type(value)
            if kind not in _HOLDERS:
                continue
            if kind is Unknown:
                pending += value.operands if value.operator == "method" else ()
            elif kind in _STORES:
                # Of what a module owns, only the slots that no code changes are known.
                is_kept = value.born == SHARED or (kind is Instance and value.is_receiver)
                if not (is_kept or ESCAPED in value.entries):
                    pending += value.entries.values()
                    self.write(value, ESCAPED, True)
            elif kind is dict:
                pending += value.values()
            elif kind in _COLLECTIONS:
                pending += value
            elif kind is Closure and value.born != SHARED and id(value) not in seen:
                seen.add(id(value))
                pending += _captured_by(value)
            elif kind is Partial:
                pending += [value.callee, *value.arguments.values]
            elif kind is Decorated:
                pending += [value.outer, value.function]
            elif kind is Super:
                pending.append(value.receiver)

    def escape_items(self, *values: Value) -> None:
        """Let the items of these containers escape, but not the containers themselves."""
        self.escape(
            *(value.entries.get(CONTENT) if type(value) is Container else value for value in values)
        )

    def finish(self) -> None:
        """Undo the writes to what modules own, and let the objects made here belong to them."""
        self.restore(0)
        for store in self._made:
            store.born = SHARED


def _captured_by(function: Closure) -> Iterator[Value]:
    scope: Scope | None = function.frame
    while scope and scope.born != SHARED:
        read, assigned = names_used_by(function.node)
        scope.volatile |= assigned
        yield from (value for name, value in scope.entries.items() if name in read)
        scope = scope.parent


def _common(one: tuple[Any, ...], other: tuple[Any, ...]) -> list[Any]:
    return [fact for fact, twin in zip(one, other, strict=False) if fact is twin]


def _are_equal(one: Value, other: Value) -> bool:
    is_constant = type(one) in (int, float, str, bytes) and type(one) is type(other)
    return one is other or (is_constant and repr(one) == repr(other))


def _class_of(value: Value) -> type | None:
    if type(value) in (Unknown, Container):
        kind: type | None = value.type
        return None if kind is Iterator else kind
    return None if isinstance(value, Abstract | type) or value is MISSING else type(value)
