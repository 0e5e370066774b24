"""The order in which a class and its bases are searched."""

from slice_engine.workspace import known
from slice_engine.workspace.meanings import Known, Object, Type
from slice_engine.workspace.memo import Memo
from slice_engine.workspace.names import Follow

Ancestry = tuple[Type | None, ...]
"""None stands for a base that we cannot read, and ends it."""


class Classes:
    def __init__(self, memo: Memo, follow: Follow) -> None:
        self._memo = memo
        self._follow = follow

    def ancestry(self, of: Type) -> Ancestry:
        return self._memo.get(("ancestry", of), lambda: (of, *self._inherited(of)), (None,))

    def owner_of(self, name: str, of: Object) -> Type | None:
        """Return the class whose body gives an object that member."""
        for it in self.ancestry(of.type)[of.is_super :]:
            if it is None or name in it.outline.members:
                return it
            if name == "__init__" and it.file.summary.routine(f"{it.qualified_name}.__init__"):
                return it
        return None

    def is_plain(self, of: Type) -> bool:
        """Whether its attributes are what its body says, with nothing to turn them into others."""
        return all(
            it and not (it.outline.metaclass or it.outline.decorators) for it in self.ancestry(of)
        )

    def is_called_plainly(self, of: Type) -> bool:
        """Whether no metaclass comes between a call of the class and its constructor."""
        for it in filter(None, self.ancestry(of)):
            for term in it.outline.metaclass:
                match self._follow(it.file, term):
                    case Known(name) if name in known.PLAIN_METACLASSES:
                        pass
                    case Object() as metaclass if not self.owner_of("__call__", metaclass):
                        pass
                    case _:
                        return False
        return True

    def _inherited(self, of: Type) -> Ancestry:
        lines: list[Ancestry] = []
        for term in of.outline.bases:
            match self._follow(of.file, term):
                case Known(name) if name in known.EMPTY_BASES:
                    pass
                case Object(base, is_instance=False):
                    lines.append(self.ancestry(base))
                case _:
                    lines.append((None,))
        if len(lines) < 2:
            return lines[0] if lines else ()
        if any(None in line for line in lines):
            # What we cannot read may come before any base of a base.
            return (lines[0][0], None)
        return _merged([*map(list, lines), [line[0] for line in lines]])


def _merged(lines: list[list[Type | None]]) -> Ancestry:
    """Python's C3 order."""
    order: list[Type | None] = []
    while lines := [line for line in lines if line]:
        free = (it[0] for it in lines if not any(it[0] in other[1:] for other in lines))
        if (head := next(free, None)) is None:
            return (None,)
        order.append(head)
        lines = [line[1:] if line[0] == head else line for line in lines]
    return tuple(order)
