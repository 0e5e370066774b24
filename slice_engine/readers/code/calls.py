"""Read a call: as a function that we know, or as a hand-over of arguments to other code."""

import ast
import builtins

from slice_engine.readers.code import formulas as f
from slice_engine.readers.code.body import SOUNDS_LIKE_A_CHECK, Branch, Handover, Manner
from slice_engine.readers.code.expressions import ExpressionReader, bounded, carries
from slice_engine.readers.code.formulas import (
    UNREAD,
    Apply,
    Fixed,
    Formula,
    Mention,
    Passed,
    apply,
    opaque,
)
from slice_engine.syntax import terms as t
from slice_engine.syntax.nodes import dotted_name

ARRAY_LIBRARIES = frozenset("np numpy xp jnp torch tf cp".split())

_FUNCTIONS = {
    **{it: it for it in "len abs bool float int range isinstance callable type sum".split()},
    **{it: it for it in "min max any all enumerate str".split()},
    **dict.fromkeys("sorted set frozenset".split(), "sorted"),
    **dict.fromkeys("list tuple".split(), "list"),
}
_LIBRARY_FUNCTIONS = {
    **{it: it for it in "isfinite isnan isinf any all abs min max ndim shape".split()},
    **dict.fromkeys("asarray asanyarray ascontiguousarray array as_tensor".split(), "array"),
}
_METHODS = frozenset(
    "any all min max keys values items startswith endswith is_integer strip isdigit isalpha "
    "isalnum isidentifier isascii isspace".split()
)
_TYPE_TESTS = frozenset("hasattr issubclass isscalar issubdtype is_tensor iterable".split())
_CLAMPS = frozenset("min max clip clamp minimum maximum".split())
_CASES = frozenset("lower upper casefold title capitalize".split())
_NORMALISERS = _CASES | frozenset("strip startswith endswith replace split".split())
MUTATORS = frozenset(
    "append extend insert add update pop popitem remove discard clear setdefault sort reverse "
    "popleft appendleft extendleft difference_update intersection_update".split()
)
_HARMLESS = frozenset("format join get debug info warn warning write count".split())
_BUILTINS = frozenset(dir(builtins))


class CallReader(ExpressionReader):
    def call(self, node: ast.Call, is_statement: bool = False) -> Formula:
        function = node.func
        owner: Formula | None
        if isinstance(function, ast.Attribute):
            name, owner = function.attr, self.read(function.value)
        else:
            name = function.id if isinstance(function, ast.Name) else ""
            owner = None if name and name not in self.names else self.read(function)
        arguments = [self.read(it) for it in node.args]
        keywords = [(it.arg or "", self.read(it.value)) for it in node.keywords]
        if name == "abs" and self.is_computing and arguments and type(arguments[0]) is Passed:
            self.note_branches([apply("Lt", arguments[0], Fixed(0))], node, Manner.ASIDE)
        if name in _CLAMPS:
            self._note_clamp(node, [*([owner] if type(owner) is Passed else []), *arguments])
        if owner is None and name in _BUILTINS:
            return self._builtin(name, arguments, keywords)
        if isinstance(function, ast.Attribute) and owner:
            if known := self._library_call(function, owner, arguments, keywords, node):
                return known
            if name in MUTATORS:
                self._mutate(function.value, *arguments)
        is_callback = isinstance(function, ast.Name) and type(owner) is Passed
        if not is_callback or SOUNDS_LIKE_A_CHECK.search(name):
            self._note_handover(node, name, arguments, keywords, is_statement)
        given = [*arguments, *(value for _, value in keywords)]
        if name in _TYPE_TESTS:
            return opaque(*given, is_about_type=True)
        if type(owner) in (Mention, type(None)) and f.parameters_in(*given):
            named = (apply(f.KEYWORD, Fixed(key), value) for key, value in keywords)
            is_spread = any(type(it) is ast.Starred for it in node.args) or "" in dict(keywords)
            if not is_spread:
                return apply("call", self._mention(function), *arguments, *named)
        return opaque(owner or UNREAD, *given)

    def _builtin(
        self,
        name: str,
        arguments: list[Formula],
        keywords: list[tuple[str, Formula]],
    ) -> Formula:
        if name == "dict" and not arguments and all(k and not carries(v) for k, v in keywords):
            return Apply("Dict", tuple(Fixed(key) for key, _ in keywords)) if keywords else UNREAD
        if name == "zip" and ("strict", f.TRUE) in keywords:
            self.notes.unpacked |= {it.name for it in arguments if type(it) is Passed}
        if name in ("locals", "vars") and not arguments:
            return opaque(*self.names.values())
        if name in _FUNCTIONS and arguments and not keywords:
            return f.folded(_FUNCTIONS[name], arguments)
        given = [*arguments, *(value for _, value in keywords)]
        return opaque(*given, is_about_type=name in _TYPE_TESTS)

    def _library_call(
        self,
        function: ast.Attribute,
        owner: Formula,
        arguments: list[Formula],
        keywords: list[tuple[str, Formula]],
        node: ast.Call,
    ) -> Formula | None:
        name = function.attr
        if type(owner) is not Mention or name == "keys":
            if name in _NORMALISERS and not f.is_applied(owner, "Slice", "Subscript"):
                self.notes.respelled |= f.parameters_in(owner)
            if name in _CASES:
                return apply(f.CASED, owner)
            if name == "get" and arguments:
                self.notes.respelled |= f.parameters_in(arguments[0])
            if name in ("items", "values") and isinstance(function.value, ast.Dict):
                owner = Apply(f.VALUES, tuple(map(self.read, function.value.values)))
            if name == "dim" and not arguments:
                return apply("ndim", owner)
            return apply(name, owner, *arguments) if name in _METHODS and not keywords else None
        if (owner.spelling, name) == ("operator", "index") and arguments:
            integer = Mention(t.Global("int"), "int")
            self.refuse(f.negated(apply("isinstance", arguments[0], integer)), node, "TypeError")
            return apply("float", arguments[0])
        if name == "get" and arguments:
            self.notes.respelled |= f.parameters_in(arguments[0])
        if owner.spelling == "math" or owner.spelling in ARRAY_LIBRARIES:
            operator = _LIBRARY_FUNCTIONS.get(name)
            is_plain = not keywords or (operator == "array" and "ndmin" not in dict(keywords))
            if operator and len(arguments) == 1 and is_plain:
                return apply(operator, arguments[0])
        return None

    def _note_clamp(self, node: ast.Call, operands: list[Formula]) -> None:
        values = [_unclamped(it) for it in operands]
        moved = [it for it in values if type(it) is Passed]
        if len(moved) == 1 and len(operands) + len(node.keywords) > 1:
            limits = [it for it in operands if type(it) in (Fixed, Mention)]
            name = dotted_name(node).rpartition(".")[2]
            if name in ("clip", "clamp"):
                self.notes.branches.append(
                    Branch(opaque(*moved), self.code.span(node), Manner.CLAMP)
                )
            for limit in limits if name[0] == "m" else ():
                test = apply("Lt" if name.startswith("max") else "Gt", moved[0], limit)
                self.notes.branches.append(Branch(test, self.code.span(node), Manner.CLAMP))

    def _note_handover(
        self,
        node: ast.Call,
        name: str,
        arguments: list[Formula],
        keywords: list[tuple[str, Formula]],
        is_statement: bool,
    ) -> None:
        is_mutator = name in MUTATORS and isinstance(node.func, ast.Attribute)
        if (is_mutator or name in _HARMLESS) and name != self.own_name:
            return
        given = [*arguments, *(value for _, value in keywords)]
        spelling = dotted_name(node.func)
        is_on_receiver = spelling.rpartition(".")[0] in (self.receiver, "super")
        stored = self._stored() if is_on_receiver and is_statement else []
        if not (
            any(map(carries, given))
            or name == self.own_name
            or (is_statement and (stored or (self.path and f.parameters_in(self.path[-1]))))
            or (SOUNDS_LIKE_A_CHECK.search(name) and (is_on_receiver or f.parameters_in(*given)))
        ):
            return
        stars = [isinstance(it, ast.Starred) for it in node.args]
        plain = stars.index(True) if any(stars) else len(stars)
        spread = [*arguments[plain:], *(value for key, value in keywords if not key)]
        self.notes.handovers.append(
            Handover(
                self._short_path(),
                self.code.span(node),
                self.statement,
                t.without_variables(self.term_of(node.func)),
                spelling,
                tuple(map(bounded, arguments[:plain])),
                (*((key, bounded(value)) for key, value in keywords if key), *stored),
                opaque(*spread) if spread else None,
                is_on_receiver,
                is_statement,
            )
        )


def _unclamped(formula: Formula) -> Formula:
    """See the argument in `min(1, x)`, so that `max(0, min(1, x))` has both of its ends."""
    if type(formula) is Apply and formula.operator in ("min", "max", "float", "int"):
        inner = [it for it in map(_unclamped, formula.operands) if type(it) is Passed]
        is_reduced = formula.operator[0] == "m" and len(formula.operands) == 1
        return inner[0] if len(inner) == 1 and not is_reduced else formula
    return formula
