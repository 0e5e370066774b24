"""Put an interpreted exception into words."""

import re
from collections.abc import Collection, Iterator

from slice_engine.base.secrecy import may_show
from slice_engine.base.wording import one_line
from slice_engine.interpreter.builtins.python import message_of
from slice_engine.interpreter.calls import definition_of
from slice_engine.interpreter.values import (
    Arguments,
    Class,
    Closure,
    Container,
    Partial,
    Raised,
    Unknown,
    Value,
    is_plain,
)
from slice_engine.syntax.binding import parameters_in

_GAP = "..."
_FIELD = re.compile(r"%(?:\(\w+\))?[-.\d]*[a-z]|\{[^{}]*\}")
_LONGEST = 300


def exception_name(raised: Raised) -> str:
    cls = raised.exception.cls
    name: str = cls.name if type(cls) is Class else cls.__name__
    return f"re.{name}" if cls is re.error else name


def message(raised: Raised, callee: Value, arguments: Arguments, choices: Collection[str]) -> str:
    """Return its text, with `...` for each part that is not known or may be a secret.

    `choices` are the texts that the callee has compared with its own.
    """
    text = _as_text(message_of(raised.exception))
    given = [*_named(callee, arguments)]
    passed = {item for _, value in given for item in _constants_in(value)}
    variables = raised.frame.entries.items() if raised.frame else ()
    for name, value in (*given, *variables):
        for item in _constants_in(value):
            # The callee's own short constants are its choices, and its long ones are its message.
            is_own = item not in passed
            if not (is_own and len(str(item)) > 80) and item != text:
                is_safe = may_show(item, name, is_choice=is_own or item in choices)
                text = (
                    text if is_safe else re.sub(rf"(?<!\w){re.escape(str(item))}(?!\w)", _GAP, text)
                )
    return one_line(re.sub(r"\.{4,}", _GAP, text), _LONGEST)


def _as_text(value: Value, depth: int = 8) -> str:
    if type(value) is not Unknown:
        return value if type(value) is str else ""
    if value.operator in ("JoinedStr", "Add") and depth:
        return "".join(_as_text(part, depth - 1) or _GAP for part in value.operands)
    template = value.operands[0] if value.operator in ("Mod", "format") else None
    return _FIELD.sub(_GAP, template) if type(template) is str else ""


def _named(callee: Value, arguments: Arguments) -> Iterator[tuple[str, Value]]:
    function = definition_of(callee)
    names = parameters_in(function.node).positional if type(function) is Closure else []
    names = names[len(callee.arguments.positional) :] if type(callee) is Partial else names
    for index, value in enumerate(arguments.positional):
        yield names[index] if index < len(names) else "", value
    yield from arguments.keywords.items()


def _constants_in(value: Value) -> list[str | int]:
    items = value if type(value) in (tuple, Container) and is_plain(value) else [value]
    return [item for item in items if type(item) in (str, int)]
