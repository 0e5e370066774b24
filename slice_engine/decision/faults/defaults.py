"""Find documented defaults that differ from the real ones."""

import ast
import math
import re
from collections.abc import Iterator

from slice_engine.base.secrecy import shown
from slice_engine.contract.spelling import literal_code
from slice_engine.interpreter.lookup import default_value
from slice_engine.readers.contract import Flaw
from slice_engine.readers.docstring.defaults import StatedDefault, stated_defaults
from slice_engine.syntax.function import Function
from slice_engine.syntax.nodes import UNKNOWN, children, last_name, literal_value, walk
from slice_engine.syntax.signature import Parameter
from slice_engine.syntax.text import Edit, apply_edits
from slice_engine.workspace.file import Routine
from slice_engine.workspace.workspace import Workspace

_NOT_GIVEN = ("-1", "''")
"""Defaults that stand for a value worked out later, which the docstring may give instead."""
_PLACEHOLDER = re.compile(
    r"(?i)auto|default|infer|legacy|warn|deprecated|un(?:set|defined)|<.*>|_.*"
)
"""Strings that are placeholders too, unless the docstring lists them as choices."""


def wrong_defaults(workspace: Workspace, routine: Routine) -> Iterator[Flaw]:
    function, contract = routine.function, routine.contract
    if not contract.has_prose or "efault" not in function.docstring or contract.spec.refusal:
        return
    by_name = stated_defaults(contract.spec.document)
    for parameter in function.signature.parameters:
        name, real = parameter.name, parameter.default_value
        if not (by_name.get(name) and parameter.default) or name in contract.converted:
            continue
        if real is UNKNOWN and parameter.default.isupper():
            real = default_value(workspace, routine, name)
        # Most say the very value, so the body is seldom read.
        if any(_is_close(own.value, real) for own in by_name[name]):
            continue
        if not real and (replacement := _replacement(name, function)) is not UNKNOWN:
            real = replacement
        stated = by_name[name]
        if all(_differs(own, real, parameter, routine) for own in stated):
            yield _flaw(stated[0], real, parameter, routine)


def _differs(stated: StatedDefault, real: object, parameter: Parameter, routine: Routine) -> bool:
    value = stated.value
    if value is UNKNOWN or real is UNKNOWN or real is ... or _is_close(value, real):
        return False
    function = routine.function
    if (
        isinstance(real, str)
        and _PLACEHOLDER.fullmatch(real)
        and not _is_quoted(real, function.docstring)
    ):
        return False
    if repr(real) in _NOT_GIVEN:
        return False
    if stated.is_bare:  # "Defaults to black" may describe "#000", but a choice names itself.
        return isinstance(real, str) and _is_quoted(str(value), function.text + function.docstring)
    if value is None:
        return bool(real and parameter.default_value)
    if real is None:
        return bool(value) and _is_only_calculated_with(parameter.name, function)
    return _sort_of(value) == _sort_of(real)


def _is_quoted(word: str, text: str) -> bool:
    return bool(re.search(rf"""["'`]{re.escape(word)}["'`]""", text))


def _is_close(stated: object, real: object) -> bool:
    """Whether the docstring gives the real value, as well as prose can."""
    match stated, real:
        case tuple() | list() as one, tuple() | list() as other:
            return len(one) == len(other) and all(map(_is_close, one, other))
        case str(one), str(other):
            # The docstring's own quotes change what a backslash or a space means.
            is_garbled = one.isspace() or bool(re.search(r"[\\\x00-\x1f]", one + other))
            return is_garbled or _is_same_word(one, other)
        case float(one), float(other) if len(digits := repr(one).partition(".")[2]) > 1:
            return math.isclose(one, other) or one == round(other, len(digits))
    return stated == real or str(stated).lower() == str(real).lower()


def _is_same_word(stated: str, real: str) -> bool:
    """Allow for case and punctuation, and for a short form: "low" for "lowpass", "k" for "black"."""
    one, other = (re.sub(r"[\W_]", "", text).lower() for text in (stated, real))
    if not (one and other):
        return stated.strip("'\"") == real
    return one.startswith(other) or (len(other) == 1 and len(one) > 2)


def _sort_of(value: object) -> str:
    sorts = {str: "text", int: "number", float: "number", tuple: "items", list: "items"}
    return sorts.get(type(value), type(value).__name__)


def _replacement(name: str, function: Function) -> object:
    """Return the one constant that the body puts in the place of a missing value, or else UNKNOWN."""
    found = []
    for node in walk(*function.node.body):
        match node:
            case ast.If(test, [ast.Assign([target], value)]) if last_name(target) == name:
                found.append(literal_value(value) if _is_none(test, name) else UNKNOWN)
            case ast.IfExp(test, value, ast.Name(other)) if other == name and _is_none(test, name):
                found.append(literal_value(value))
            case ast.IfExp(test, ast.Name(other), value) if other == name and _is_none(
                test, name, ast.IsNot
            ):
                found.append(literal_value(value))
            case ast.BoolOp(ast.Or(), [ast.Name(other), value]) if other == name:
                found.append(literal_value(value))
    return found[0] if len(found) == 1 and found[0] else UNKNOWN


def _is_none(test: ast.expr, name: str, sign: type[ast.cmpop] = ast.Is) -> bool:
    match test:
        case ast.Compare(ast.Name(subject), [own], [ast.Constant(None)]):
            return subject == name and isinstance(own, sign)
    return False


def _is_only_calculated_with(name: str, function: Function) -> bool:
    """Whether None is neither tested nor handed on, so that nothing can give it another value."""
    nodes = walk(*function.node.body)
    uses = [node for node in nodes if isinstance(node, ast.Name) and node.id == name]
    sums = (node for node in nodes if isinstance(node, ast.BinOp | ast.Slice))
    operands = [operand for node in sums for operand in children(node)]
    return bool(uses) and not function.node.decorator_list and all(use in operands for use in uses)


def _flaw(stated: StatedDefault, real: object, parameter: Parameter, routine: Routine) -> Flaw:
    contract, name = routine.contract, parameter.name
    written, right = (shown(value, name, is_choice=True) for value in (stated.value, real))
    default = parameter.default_value
    source = f"the body replaces {default!r} with" if real and not default else "the signature has"
    message = f"the docstring says that {name} defaults to {written}, and {source} {right}"
    place = routine.at(contract.locate(stated.phrase))
    if right != repr(real):  # It may be a secret.
        return Flaw(place.within, f"the docstring gives {name} another default than the code does")
    value = contract.locate(stated.span).shifted(-place.within.start)
    quotes = repr if "'" in value.of(place.text) else literal_code
    code = str(real) if stated.is_bare else quotes(real)
    # No fix for "True (default)", where the mark must move, or for text that a template would read.
    if value.start <= len("``") or re.search(r"[\\{}%$]", code):
        return Flaw(place.within, message)
    correction = apply_edits(place.text, [Edit(value, code)])
    return Flaw(place.within, message, correction)
