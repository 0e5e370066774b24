"""Arguments that go to code which cannot be read, and how likely that is to check them."""

import sys
from enum import Enum, auto
from typing import NamedTuple

from slice_engine.decision.binding import NUMERICAL, Frame
from slice_engine.readers.code import formulas as f
from slice_engine.readers.code.body import Handover
from slice_engine.readers.code.formulas import UNREAD, Formula, Passed
from slice_engine.syntax import terms as t
from slice_engine.workspace.meanings import Object
from slice_engine.workspace.parts import Location

_ARITHMETIC = ("Add", "Sub", "Mult", "Div", "FloorDiv", "Pow", "USub")


class Doubt(Enum):
    """How likely unreadable code is to check what it is handed."""

    CHOICES = auto()
    """It calculates, and refuses only an option that it does not know."""
    SOME = auto()
    LIKELY = auto()


class Escape(NamedTuple):
    concerns: frozenset[str]
    spelling: str
    place: Location
    doubt: Doubt


def is_an_argument(formula: Formula) -> bool:
    """What is calculated from several arguments is a new thing, whose checks are not theirs."""
    return f.is_applied(formula, "Tuple", "IfExp", "Or") or len(f.parameters_in(formula)) == 1


def doubt_of(call: Handover, package: str, names: frozenset[str], frame: Frame) -> Doubt | None:
    """Judge a call that cannot be read, by where it goes and how the argument is passed."""
    if call.is_assignment:
        return _doubt_of_store(call, names, frame)
    if call.may_check:
        return Doubt.LIKELY
    if package in NUMERICAL or package in sys.stdlib_module_names:
        return Doubt.CHOICES
    given = [*call.arguments, *(it for _, it in call.keywords), call.spread or UNREAD]
    own = (it for it in given if not names.isdisjoint(f.parameters_in(it)))
    if package and all(f.is_applied(it, *_ARITHMETIC) for it in own):
        return Doubt.CHOICES
    is_function = bool(package) or "." not in call.spelling
    is_delegated = any(name in names and it == Passed(name) for name, it in call.keywords)
    return Doubt.LIKELY if call.is_on_receiver or is_function or is_delegated else Doubt.SOME


def _doubt_of_store(call: Handover, names: frozenset[str], frame: Frame) -> Doubt | None:
    """An attribute checks what it is given only if its class has a descriptor of that name."""
    resolver, name = frame.workspace.resolver, call.name.rstrip("=")
    owner = isinstance(call.callee, t.Setter) and resolver.meaning(frame.file, call.callee.owner)
    if not isinstance(owner, Object):
        return Doubt.LIKELY if name in names else None
    holder = resolver.classes.owner_of(name, owner)
    member = holder and holder.outline.members.get(name)
    is_watched = resolver.classes.owner_of("__setattr__", owner)
    return Doubt.LIKELY if isinstance(member, t.Result | t.Defined) or is_watched else None
