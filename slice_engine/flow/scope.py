"""What each name stands for at one point of a module, a class body or a function."""

import ast
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count

from slice_engine.syntax.nodes import DefinitionNode, bound_names
from slice_engine.syntax.terms import Global, Term, Variable, parts_of

_LARGEST_TERM = 60
"""`a = a + a`, over and over, would double its term each time."""
_BLOCKS = ("body", "handlers", "cases", "orelse", "finalbody")
_TARGETED = frozenset({ast.Assign, ast.AugAssign, ast.AnnAssign, ast.For, ast.AsyncFor, ast.Delete})


class Scope:
    """The scope of a module or of a class body, whose names others can reach."""

    def __init__(self, prefix: str = "", parent: "Scope | None" = None) -> None:
        self.prefix = prefix
        """What goes in front of the name of a definition here."""
        self.parent = parent
        self.names: dict[str, Term | None] = {}
        self.history: list[tuple[str, Term | None]] = []
        self.inner: dict[str, Term] = {}
        """The variables of the comprehensions and lambdas that are being read."""
        self.loops: list[int] = []
        self.numbers: Iterator[int] = parent.numbers if parent else count()

    @property
    def is_class(self) -> bool:
        return self.parent is not None and not isinstance(self, FunctionScope)

    def load(self, name: str) -> Term | None:
        if name in self.inner:
            return self.inner[name]
        if name in self.names:
            return self.names[name] if self.parent else Global(name, self.names[name])
        return self.outer(name)

    def outer(self, name: str) -> Term | None:
        return self.parent.seen_from_within(name) if self.parent else Global(name)

    def seen_from_within(self, name: str) -> Term | None:
        return self.outer(name)

    def bind(self, name: str, value: Term | None) -> None:
        self.names[name] = value = _bounded(value)
        self.history.append((name, value))

    def forget(self, names: Iterable[str]) -> None:
        self.names.update(dict.fromkeys(names))

    def variable(self, name: str, value: Term | None = None) -> Variable:
        return Variable(name, next(self.numbers), _bounded(value))


class FunctionScope(Scope):
    def __init__(self, prefix: str, parent: Scope, own: set[str], unstable: set[str]) -> None:
        """`unstable` names may be assigned by a nested function, and so at any time."""
        super().__init__(prefix, parent)
        self.has_closure = False
        self._own = own
        self._unstable = unstable
        self._untouched: dict[int, int] = {}
        """The bindings that were not yet read, each with the depth of its loop."""
        self._times_bound: dict[str, list[Term | None]] = defaultdict(list)

    def load(self, name: str) -> Term | None:
        if name in self.inner:
            return self.inner[name]
        if name in self._unstable:
            return self.variable(name)
        found = self.names.get(name)
        if not isinstance(found, Variable):
            return self.variable(name) if name in self._own else self.outer(name)
        if self._untouched.pop(found.binding, None) == len(self.loops) and not self.has_closure:
            return Variable(name, found.binding, found.value, is_fresh=True)
        return found

    def seen_from_within(self, name: str) -> Term | None:
        """A nested function may run at any time, so it can rely only on what is bound once."""
        if name not in self._own:
            return self.outer(name)
        bound = self._times_bound[name]
        return bound[0] if len(bound) == 1 and name not in self._unstable else self.variable(name)

    def bind(self, name: str, value: Term | None) -> None:
        if name in self._own:
            self.names[name] = variable = self.variable(name, value)
            self._times_bound[name].append(self.variable(name) if self.loops else variable)
            if value is not None:
                self._untouched[variable.binding] = len(self.loops)

    def forget(self, names: Iterable[str]) -> None:
        self.names.update((name, self.variable(name)) for name in names if name in self._own)


def statements_within(statements: Sequence[ast.AST]) -> list[ast.AST]:
    """Return the statements of one scope, with its handlers and cases, and no expression."""
    found = list(statements)
    for node in found:  # It grows as it is read.
        if (hasattr(node, "body") or type(node) is ast.Match) and not isinstance(
            node, DefinitionNode | ast.expr
        ):
            for field in _BLOCKS:
                found += getattr(node, field, ())
    return found


def binder(text: str) -> Callable[[Sequence[ast.AST]], set[str]]:
    """Return the quickest way to list the names that statements of this text bind."""
    return (lambda statements: bound_names(*statements)) if ":=" in text else _bound_by_statements


def _bound_by_statements(statements: Sequence[ast.AST]) -> set[str]:
    names: set[str] = set()
    for node in statements_within(statements):
        kind = type(node)
        if kind in _TARGETED:
            for target in getattr(node, "targets", None) or [node.target]:  # type: ignore[attr-defined]
                if isinstance(target, ast.Name):
                    names.add(target.id)
                elif isinstance(target, ast.Tuple | ast.List):
                    names |= bound_names(target)
        elif kind is ast.Expr or kind is ast.If or kind is ast.Return or kind is ast.Assert:
            pass
        elif isinstance(node, DefinitionNode | ast.ExceptHandler):
            names.update([node.name] if node.name else ())
        elif isinstance(node, ast.With | ast.AsyncWith):
            names |= bound_names(*(it.optional_vars for it in node.items if it.optional_vars))
        elif isinstance(node, ast.Import | ast.ImportFrom | ast.match_case):
            names |= bound_names(getattr(node, "pattern", node))
    return names


def _bounded(term: Term | None) -> Term | None:
    return term if term is None or len(parts_of(term)) <= _LARGEST_TERM else None
