"""Which values does this argument choose among?

Put a word there that no function can know, and interpret the call. The answer is what the docstrings
and annotations on the word's way list, and if the call fails, what the code has compared it with.
"""

import contextlib
import logging
from collections.abc import Iterable, Iterator
from itertools import chain

from slice_engine.base.secrecy import may_show
from slice_engine.contract import conditions as c
from slice_engine.decision.calls.preconditions import preconditions
from slice_engine.interpreter.calls import definition_of, routine_of
from slice_engine.interpreter.interpreter import Interpreter
from slice_engine.interpreter.lookup import routine_called
from slice_engine.interpreter.machine import MOST_STEPS, Exhausted, Frame
from slice_engine.interpreter.scopes import ScopeRunner, Site
from slice_engine.interpreter.values import (
    VIEWS,
    Arguments,
    Class,
    Closure,
    Container,
    Raised,
    SourceNode,
    Undecided,
    Value,
    in_order,
)
from slice_engine.syntax.half_typed import Slot, filled
from slice_engine.syntax.module import Module
from slice_engine.workspace.file import File, Routine
from slice_engine.workspace.workspace import Workspace

_WORD = "zqxunlistedzqx"
_MOST_TRIED = 40
_SPARE_STEPS = 100
"""How much further than the word a choice is followed. Past the check, the callee only calculates."""


def marked(module: Module, slot: Slot) -> Module | None:
    """Put the word in the slot. This is a separate step, since `choices_for` may be restarted."""
    return filled(module, slot, _WORD)


def choices_for(workspace: Workspace, file: File, marked_module: Module) -> list[object]:
    """Return them in their author's order."""
    finder = _CallFinder(workspace)
    try:
        with file.drafted(marked_module):
            finder.run_definitions(next(part for part in file.parts if _WORD in part.text))
            finder.run_module(file)
    except _Answered as answered:
        return answered.choices
    except Exception:  # The interpreter meets any code at all, and typing must go on.
        logging.exception("internal error: found no choices in %s", file.path)
    return []


class _Answered(Exception):
    def __init__(self, choices: list[object]) -> None:
        self.choices = choices


class _CallFinder(ScopeRunner):
    """Runs the scopes around the word, as far as the call that is given it."""

    def define(self, function: Closure) -> None:
        if _WORD in SourceNode(function.frame.part, function.node).location.text:
            super().define(function)

    def examine(self, site: Site) -> Value:
        if _WORD in site.place.location.text and any(map(_holds_word, site.arguments.values)):
            raise _Answered(_ChoiceTracker(self, site).choices())
        callee = definition_of(site.callee)
        if type(callee) in (Closure, Class) and self.workspace.is_library(callee.frame.part.file):
            return self.pass_over(site.callee, site.arguments)
        return self.try_call(site.callee, site.arguments)[0]


class _ChoiceTracker(Interpreter):
    """Makes one call, and notes what the word meets."""

    def __init__(self, caller: Interpreter, site: Site) -> None:
        super().__init__(caller.workspace)
        self.heap, self._site = caller.heap, site
        self._parameters: list[tuple[Routine, str, bool]] = []
        """Those that receive it, each with whether it is an item of the argument."""
        self._compared: list[Value] = []

    def choices(self) -> list[object]:
        site = self._site
        # A decorator that we cannot follow still leaves a keyword its meaning.
        self._note_parameters(routine_called(self, site.callee), site.arguments.keywords)
        refusal = self._call_with(_WORD, MOST_STEPS)
        if not refusal:  # An argument that it needs may not be typed yet.
            refusal = self._call_with(_WORD, MOST_STEPS, is_open=True)
        steps = MOST_STEPS - self.steps_left + _SPARE_STEPS
        lists = [[*_declared(self.workspace, *own)] for own in dict.fromkeys(self._parameters)]
        # The callee's own list wins: code further on also knows old spellings and private values.
        is_listed = bool(lists) and len(lists[0]) > 1
        declared = _distinct(lists[0] if is_listed else chain(*lists))
        if not refusal:
            return declared
        found = declared if is_listed else _distinct([*declared, *self._compared_texts()])
        if len(found) > _MOST_TRIED:
            return found
        accepted = [choice for choice in found if self._is_accepted(choice, refusal, steps)]
        return accepted or declared  # If none is, another argument is at fault.

    def _compared_texts(self) -> Iterator[str]:
        names = [name for _, name, _ in self._parameters]
        names += (name for name, value in self._site.arguments.keywords.items() if _is_word(value))
        for text in self._compared:
            if type(text) is str and text[:1] != "_" and may_show(text, *names, is_choice=True):
                yield text

    def _is_accepted(self, choice: object, refusal: Raised, steps: int) -> bool:
        """Code also compares with values that it refuses. Ignore errors that more arguments could mend."""
        error = self._call_with(choice, steps)
        return not error or not (
            error.place == refusal.place or self._call_with(choice, steps, is_open=True)
        )

    def _call_with(self, choice: object, steps: int, is_open: bool = False) -> Raised | None:
        def replaced(value: Value) -> Value:
            if not _holds_word(value):
                return value
            if type(value) is str:
                return choice
            items = map(replaced, value)
            return (
                tuple(items)
                if type(value) is tuple
                else self.heap.container(value.type, value.type(items))
            )

        site, mark = self._site, self.heap.mark
        arguments = Arguments(
            tuple(map(replaced, site.arguments.positional)),
            {name: replaced(value) for name, value in site.arguments.keywords.items()},
            is_open or site.arguments.is_open,
        )
        self.steps_left, self.stack = steps, [self.heap.made(Frame(site.place.part))]
        self.open_tries = self.open_withs = 0
        try:
            with contextlib.suppress(Exhausted, Undecided, RecursionError):
                self.call(site.callee, arguments)
        except Raised as raised:
            return raised
        finally:
            self.heap.restore(mark)
        return None

    def enter(self, callee: Closure | Class, bound: dict[str, Value]) -> None:
        if any(map(_holds_word, bound.values())):
            self._note_parameters(routine_of(callee), bound)

    def _note_parameters(self, routine: Routine | None, bound: dict[str, Value]) -> None:
        for name, value in bound.items():
            if routine and _holds_word(value):
                self._parameters.append((routine, name, type(value) is not str))

    def note_choice(self, text: str, options: Value) -> None:
        if _is_word(text):
            self._compared += _items_of(options)
        elif type(options) is tuple and any(map(_is_word, options)):
            self._compared.append(text)


def _declared(workspace: Workspace, routine: Routine, name: str, is_item: bool) -> Iterator[object]:
    """Yield the choices in a parameter's contract. A library's checks are too slow to trace."""
    for precondition in preconditions(
        workspace, routine, with_checks=not workspace.is_library(routine.file)
    ):
        condition = precondition.test
        if condition.parameter == name:
            for predicate in (condition.predicate, *condition.unless):
                yield from _listed_in(predicate, is_item)


def _listed_in(predicate: c.Predicate, is_item: bool) -> Iterator[object]:
    match predicate:
        case c.AnyOf(parts) | c.AllOf(parts):
            yield from (choice for part in parts for choice in _listed_in(part, is_item))
        case c.Of(c.Step.EACH, inner) if is_item:
            yield from _listed_in(inner, is_item=False)
        case c.OneOf(choices) if not is_item:
            # The name of a constant may mean nothing where the call is.
            yield from (choice.value for choice in choices if type(choice.value) is not c.Named)
        case c.Compare("==", c.Constant(str(choice))) if not is_item:
            yield choice


def _distinct(choices: Iterable[object]) -> list[object]:
    return [*{repr(choice): choice for choice in choices}.values()]  # 1 and True are equal.


def _is_word(value: Value) -> bool:
    return type(value) is str and value.lower() == _WORD


def _holds_word(value: Value) -> bool:
    is_table = type(value) is Container and value.type is dict
    return _is_word(value) or (not is_table and any(map(_is_word, _items_of(value))))


def _items_of(value: Value) -> list[Value]:
    with contextlib.suppress(Undecided):
        if isinstance(value, (tuple, frozenset, Container, *VIEWS)):
            return [*in_order(value)]
    return []
