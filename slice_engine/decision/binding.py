"""Put a helper's formulas into its caller's terms, and look up the constants that they name."""

import builtins
from collections.abc import Mapping
from typing import NamedTuple

from slice_engine.readers.code import formulas as f
from slice_engine.readers.code.formulas import UNREAD, Apply, Formula, Mention, Opaque, Passed
from slice_engine.syntax.terms import Operation, Term
from slice_engine.workspace.file import File
from slice_engine.workspace.meanings import Callee, Expression
from slice_engine.workspace.slots import slots_of
from slice_engine.workspace.workspace import Workspace

NUMERICAL = frozenset("math cmath numpy torch jax cupy tensorflow".split())
"""These calculate with whatever number they are given, and so check no bound."""

_DEEPEST_ANSWER = 4
_LARGEST_TEST = 40


class Frame(NamedTuple):
    """One function on the trail."""

    workspace: Workspace
    file: File
    arguments: Mapping[str, Formula] | None = None
    """What its parameters stand for, or None in the function where the trail begins."""
    shares_receiver: bool = True
    depth: int = 0

    def bound(self, formula: Formula) -> Formula:
        if type(formula) is Apply:
            if formula.operator == "call":
                function, *given = formula.operands
                return self._answer(function, list(map(self.bound, given)))
            return f.folded(formula.operator, list(map(self.bound, formula.operands)))
        if type(formula) is Mention:
            key = "constant", self.file, formula
            return self.workspace.memo.get(key, lambda: self._constant(formula), formula)
        if self.arguments is None:
            return formula
        if type(formula) is Passed:
            return self._argument(formula.name)
        if type(formula) is Opaque:
            parts = map(self._argument, formula.parameters)
            return f.opaque(*parts, is_about_type=formula.is_about_type)
        return formula

    def step(self, test: Formula) -> Formula:
        """Bind one test of a path. One that has grown too large to be worth lifting is unread."""
        bound = self.bound(test)
        parts = [it for it in f.parts_of(bound) if type(it) is Apply]
        if len(parts) <= _LARGEST_TEST:
            return bound
        is_marked = type(bound) is Apply and bound.operator in (f.PAST, f.LOOP)
        return f.apply(parts[0].operator, f.opaque(bound)) if is_marked else f.opaque(bound)

    def names_for(self, wanted: frozenset[str]) -> frozenset[str]:
        """Return its own names for whatever depends on these parameters of the first function."""
        if self.arguments is None:
            return wanted
        items = self.arguments.items()
        return frozenset(name for name, it in items if not wanted.isdisjoint(f.parameters_in(it)))

    def enter(
        self,
        callee: Callee,
        arguments: list[Formula],
        keywords: dict[str, Formula],
        is_open: bool = False,
    ) -> "Frame":
        """Return the frame of a call. What cannot be matched to a parameter is unread there."""
        definition, file = callee.routine.definition, callee.routine.file
        positional = [*(UNREAD for _ in callee.preset), *arguments][callee.needs_receiver :]
        names = [it.name for it in definition.slots if it.is_positional]
        if definition.is_partial:
            names, is_open = [], is_open or bool(positional)
        keywords = {name: UNREAD for name, _ in callee.preset_keywords} | keywords
        bound = dict(zip(names, positional, strict=False))
        inner = Frame(self.workspace, file, bound, False, self.depth + 1)
        for slot in slots_of(self.workspace, callee, keywords):
            if slot.keyword in keywords:
                bound[slot.name] = keywords.pop(slot.keyword)
            elif slot.name not in bound and not is_open:
                bound[slot.name] = f.formula_of(self.workspace.value(file, slot.default))
        if definition.variadic:
            surplus = positional[len(names) :]
            bound[definition.variadic] = (
                f.opaque(*surplus) if is_open else Apply("Tuple", (*surplus,))
            )
        bound |= {name: it for name, it in keywords.items() if "." in name}
        if definition.keywords:
            surplus = [it for name, it in keywords.items() if "." not in name]
            bound[definition.keywords] = (
                f.opaque(*surplus) if is_open else Apply(f.VALUES, (*surplus,))
            )
        return inner

    def is_from_a_library(self, term: Term | None) -> bool:
        return self.workspace.is_from_a_library(self.file, term)

    def _argument(self, name: str) -> Formula:
        assert self.arguments is not None
        is_shared = self.shares_receiver and "." in name
        return self.arguments.get(name) or (Passed(name) if is_shared else UNREAD)

    def _constant(self, mention: Mention) -> Formula:
        name = mention.spelling.rpartition(".")[2]
        is_class = hasattr(builtins, name) or (
            name.lstrip("_")[:1].isupper() and not name.isupper()
        )
        if is_class or self.is_from_a_library(mention.term):
            return mention
        formula = f.formula_of(self.workspace.value(self.file, mention.term))
        return self._keys(mention) or mention if formula == UNREAD else formula

    def _keys(self, mention: Mention) -> Formula | None:
        """Read a table whose values are functions or classes, and so have no value that we know."""
        match self.workspace.resolver.meaning(self.file, mention.term):
            case Expression(file, Operation("Dict", parts), via) if parts:
                keys = tuple(f.formula_of(self.workspace.value(file, it)) for it in parts[::2])
                if UNREAD not in keys and not self.workspace.may_set((file, it) for it in via):
                    return Apply("Dict", keys)
        return None

    def _answer(self, function: Formula, given: list[Formula]) -> Formula:
        """Read `is_positive(n)` by what the function returns."""
        term = function.term if type(function) is Mention else None
        if self.depth >= _DEEPEST_ANSWER or self.is_from_a_library(term):
            return f.opaque(*given)
        callee = self.workspace.resolver.callee(self.file, term)
        if not (callee and callee.is_sure and (answer := callee.routine.code.body.answer)):
            return f.opaque(*given)
        named = [it for it in given if type(it) is Apply and it.operator == f.KEYWORD]
        keywords = {str(f.value_of(it.operands[0])): it.operands[1] for it in named}
        return self.enter(callee, given[: len(given) - len(named)], keywords).bound(answer)
