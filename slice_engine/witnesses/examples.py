"""The calls in a function's examples, with the objects that they pass taken apart into fields."""

import ast
from collections.abc import Iterator

from slice_engine.readers.docstring.specification import specify
from slice_engine.syntax.function import Function
from slice_engine.syntax.nodes import (
    UNKNOWN,
    bound_names,
    last_name,
    literal_value,
    names_in,
    try_parse,
    walk_scope,
)
from slice_engine.witnesses.calls import RECEIVER, Made, static_callee
from slice_engine.witnesses.exploration import Start

_NEEDS_NO_BRACKETS = (ast.Name, ast.Attribute, ast.Call, ast.Subscript, ast.ListComp, ast.DictComp)


def starts_in_examples(function: Function) -> Iterator[Start]:
    """Yield each call that an example shows to work."""
    earlier: list[ast.stmt] = []
    for example in specify(function).examples:
        tree = None if example.expects_exception else try_parse(example.snippet.source)
        for statement in tree.body if tree else ():
            is_simple = isinstance(statement, ast.Expr | ast.Assign | ast.Assert)
            for node in walk_scope(statement) if is_simple else ():
                if isinstance(node, ast.Call) and (start := _start(node, function, earlier)):
                    yield start
            earlier.append(statement)


def _start(call: ast.Call, function: Function, earlier: list[ast.stmt]) -> Start | None:
    signature = function.signature
    if last_name(call.func) != signature.called_as or (bound := signature.bind(call)) is None:
        return None
    defaults = {parameter.name: parameter.default for parameter in signature.parameters}
    given = {name: node for name, node in bound.items() if ast.unparse(node) != defaults[name]}
    if isinstance(call.func, ast.Attribute) and not static_callee(function):
        given[RECEIVER] = call.func.value
    reader = _Reader(earlier, signature.called_as)
    values = {name: reader.value(node, len(earlier)) for name, node in given.items()}
    if not isinstance(values.get(RECEIVER, Made("")), Made):
        return None  # It is a namesake, such as a method of a string.
    return Start(values, tuple(map(ast.unparse, reader.setup())), is_example=True)


class _Reader:
    """Reads expressions as values, and notes the names that those need."""

    def __init__(self, earlier: list[ast.stmt], callee: str) -> None:
        self._earlier, self._callee = earlier, callee
        self._needed: set[str] = set()

    def value(self, node: ast.expr, before: int) -> object:
        """`before` counts the statements that have run by then."""
        if (literal := literal_value(node)) is not UNKNOWN:
            return literal
        match node:
            case ast.Name(name) if assigned := self._assignment(name, before):
                return self.value(*assigned)
            case ast.List(items) | ast.Tuple(items) if ast.Starred not in map(type, items):
                values = [self.value(item, before) for item in items]
                return values if isinstance(node, ast.List) else tuple(values)
            case ast.Dict(keys, items) if all(isinstance(key, ast.Constant) for key in keys):
                values = [self.value(item, before) for item in items]
                return dict(zip(map(literal_value, keys), values, strict=True))
            case ast.Call(callee, items, words) if ast.Starred not in map(type, items):
                positional = tuple(self.value(item, before) for item in items)
                keywords = {word.arg or "**": self.value(word.value, before) for word in words}
                return Made(self._code(callee), "", positional, keywords)
        return Made(self._code(node))

    def setup(self) -> list[ast.stmt]:
        """Return the statements that bind the needed names, or may change what they stand for."""
        names, needed = self._needed, list[ast.stmt]()
        variables = bound_names(*(node for node in self._earlier if isinstance(node, ast.Assign)))
        for statement in reversed(self._earlier):
            bound = bound_names(statement)
            may_change = not (bound or self._is_use(statement)) and names_in(statement) & variables
            if bound & (names | {"*"}) or (may_change and may_change & names):
                needed.insert(0, statement)
                read = statement.value if isinstance(statement, ast.Assign) else statement
                names = (names - bound) | names_in(read)
        return needed

    def _code(self, node: ast.expr) -> str:
        self._needed |= names_in(node)
        code = ast.unparse(node)
        return code if isinstance(node, _NEEDS_NO_BRACKETS) else f"({code})"

    def _assignment(self, name: str, before: int) -> tuple[ast.expr, int] | None:
        """Return what a variable was given and when, unless something may have changed it since."""
        for index in reversed(range(before)):
            match statement := self._earlier[index]:
                case ast.Assign([ast.Name(target)], value) if target == name:
                    return value, index
            if name in names_in(statement) | bound_names(statement) and not self._is_use(statement):
                break
        return None

    def _is_use(self, statement: ast.stmt) -> bool:
        return self._callee in map(last_name, walk_scope(statement))
