"""Put guards where they run: in a function's body, or in the hook of a generated constructor."""

import ast
import re
import textwrap
from collections.abc import Callable, Collection, Sequence
from itertools import count
from typing import NamedTuple

from slice_engine.base.errors import SliceError
from slice_engine.syntax.constructor import POST_INIT, Constructor, runs_base_hook
from slice_engine.syntax.fields import ClassField, Library
from slice_engine.syntax.function import Function
from slice_engine.syntax.imports import Import, Namespace
from slice_engine.syntax.inherited_hook import Inherited, inherited_hook
from slice_engine.syntax.module import Module
from slice_engine.syntax.nodes import (
    FunctionNode,
    bound_names,
    code_of,
    last_name,
    names_in,
    parse,
    statements_of,
)
from slice_engine.syntax.rewrite import renamed, with_statements
from slice_engine.syntax.text import Edit, apply_edits
from slice_engine.syntax.type_hints import annotated_parts

LayOut = Callable[[str, Function], str]
"""Formats unindented code for a place in that function's body, or in that class's."""
DISCREET_ERROR = "_error_without_input"
"""A guard on a pydantic field raises what this returns. It is added to the class as a method."""

# pydantic copies the entries of a nested ValidationError unchanged, so the input stays hidden.
_DISCREET_ERROR_METHOD = '''\
@classmethod
def {name}(cls, message: str) -> {error}:
    """Keep pydantic from quoting the input, which may hold a secret."""
    return {error}.from_exception_data(
        cls.__name__, [{{"type": "value_error", "input": "<hidden>", "ctx": {{"error": message}}}}]
    )'''


class Placed(NamedTuple):
    text: str
    """The function's new text."""
    imports: tuple[Import, ...] = ()


def with_guards(
    module: Module, function: Function, guards: Sequence[str], lay_out: LayOut, after: int = 0
) -> Placed:
    """Add statements that are written in terms of the parameters.

    They go after that many statements of the body, which for fields is `__post_init__`'s.
    """
    if not guards:
        return Placed(function.text)
    if not isinstance(function, Constructor):
        return Placed(with_statements(function, lay_out("\n".join(guards), function), after))
    if function.obstacle:
        raise SliceError(function.obstacle)
    names = Namespace(module, function)
    text, methods, position = function.text, [], _leading_fields(function.owner)
    if function.library is Library.PYDANTIC:
        methods += _validators(function, guards, names)
        # Validators run in order, and ours must see the results of the others.
        members = enumerate(statements_of(function.owner), 1)
        position = max([position, *(number for number, member in members if _is_validator(member))])
    elif function.post_init:
        text = _within_post_init(function, function.post_init, guards, lay_out, after)
    else:
        methods.append(_new_post_init(module, function, guards))
    if DISCREET_ERROR in names_in(*map(parse, guards)) - bound_names(*function.owner.body):
        error = names.bare("pydantic.ValidationError")
        methods.append(_DISCREET_ERROR_METHOD.format(name=DISCREET_ERROR, error=error))
    if methods:
        code = lay_out("\n\n".join(methods), function).lstrip("\n")
        text = with_statements(_as_edited(module, function, text), f"\n{code}", position)
    return Placed(text, tuple(names.imports))


def field_of(constructor: Constructor, names: Collection[str]) -> ClassField | None:
    """Return the field whose own validator can hold a guard that uses these names."""
    fields = [field for field in constructor.fields if field.attribute in names]
    return fields[0] if len(fields) == 1 and fields[0].attribute != "cls" else None


def _as_edited(module: Module, function: Function, text: str) -> Function:
    if text == function.text:
        return function
    edited = Module(apply_edits(module.text, [Edit(function.span, text)]), module.path, module)
    return edited.keyed(module.key_of(function))


def _within_post_init(
    constructor: Constructor, node: FunctionNode, guards: Sequence[str], lay_out: LayOut, after: int
) -> str:
    receiver, *passed = (argument.arg for argument in [*node.args.posonlyargs, *node.args.args])
    method = Function(constructor.block, node, constructor.parents, constructor.origins)
    # A base's hook may be what fills the fields in.
    body = enumerate(statements_of(node), 1)
    after = max(after, next((number for number, line in body if runs_base_hook(line)), 0))
    code = _on_fields(guards, constructor, receiver, passed)
    text = with_statements(method, lay_out(code, method), after)
    edit = Edit(method.span.shifted(-constructor.span.start), text)
    return apply_edits(constructor.text, [edit])


def _new_post_init(module: Module, constructor: Constructor, guards: Sequence[str]) -> str:
    name = POST_INIT[constructor.library]
    own = [field for field in constructor.fields if field.is_init_only]
    parameters = [_declared(field, constructor) for field in own]
    is_remade = constructor.recipe.is_remade
    parent = f"super({_class_name(constructor)}, self)" if is_remade else "super()"
    inherited = inherited_hook(module, constructor)
    passed = ""
    if inherited is Inherited.PERHAPS and constructor.library is Library.DATACLASSES:
        parameters, passed = ["*init_vars" + ": object" * _is_typed(constructor)], "*init_vars"
    opening = {
        Inherited.NEVER: "",
        Inherited.SURELY: f"{parent}.{name}()\n",
        Inherited.PERHAPS: f'if inherited := getattr({parent}, "{name}", None):\n'
        f"    inherited({passed})\n",
    }[inherited]
    code = _on_fields(guards, constructor, "self", [field.attribute for field in own])
    returned = " -> None" * _is_typed(constructor)
    return _method(f"def {name}({', '.join(['self', *parameters])}){returned}:", opening + code)


def _validators(constructor: Constructor, guards: Sequence[str], names: Namespace) -> list[str]:
    """Return a validator for each field that has guards, and one for guards on several fields."""
    grouped: dict[ClassField | None, list[str]] = {}
    for guard in guards:
        grouped.setdefault(field_of(constructor, names_in(parse(guard))), []).append(guard)
    methods = [
        _field_validator(field, grouped[field], constructor, names)
        for field in constructor.fields
        if field in grouped
    ]
    if None in grouped:
        methods.append(_model_validator(grouped[None], constructor, names))
    return methods


def _field_validator(
    field: ClassField, guards: list[str], constructor: Constructor, names: Namespace
) -> str:
    name, kind = field.attribute, _type_of(field, constructor)
    # Avoid overriding a base's validator of the same name.
    subject = f"{_snake_case(constructor)}_{name}" if constructor.signature.is_partial else name
    header = (
        f'@{names.bare("pydantic.field_validator")}("{name}")\n@classmethod\n'
        f"def {_free_name(subject, constructor)}(cls, {name}: {kind}) -> {kind}:"
    )
    code = "\n".join([*guards, f"return {name}"])
    return _method(header, renamed(code, {DISCREET_ERROR: f"cls.{DISCREET_ERROR}"}))


def _model_validator(guards: list[str], constructor: Constructor, names: Namespace) -> str:
    name = _free_name(_snake_case(constructor), constructor)
    header = (
        f'@{names.bare("pydantic.model_validator")}(mode="after")\n'
        f"def {name}(self) -> {_annotation(_class_name(constructor), constructor, is_late=True)}:"
    )
    return _method(header, _on_fields([*guards, "return self"], constructor, "self", []))


def _is_validator(member: ast.stmt) -> bool:
    decorators = member.decorator_list if isinstance(member, FunctionNode) else []
    return any(last_name(decorator).endswith("validator") for decorator in decorators)


def _on_fields(
    guards: Sequence[str], constructor: Constructor, receiver: str, passed: list[str]
) -> str:
    """Spell each parameter as a method sees it, given the names of that method's arguments."""
    fields = constructor.fields
    spelling = {field.parameter.name: f"{receiver}.{field.attribute}" for field in fields}
    spelling[DISCREET_ERROR] = f"{receiver}.{DISCREET_ERROR}"
    init_only = [field.parameter.name for field in fields if field.is_init_only]
    if constructor.signature.is_partial:
        # A base's `InitVar`s are passed first, and a subclass's last.
        passed = init_only if set(init_only) <= set(passed) else passed[-len(init_only) :]
    spelling |= dict(zip(init_only, passed, strict=False))
    return renamed("\n".join(guards), spelling)


def _leading_fields(owner: ast.ClassDef) -> int:
    """Count the statements up to the first method that follows a field."""
    members = statements_of(owner)
    has_field = False
    for number, member in enumerate(members):
        if has_field and isinstance(member, FunctionNode):
            return number
        has_field |= isinstance(member, ast.AnnAssign | ast.Assign)
    return len(members)


def _method(header: str, body: str) -> str:
    return f"{header}\n{textwrap.indent(body, '    ')}"


def _declared(field: ClassField, constructor: Constructor) -> str:
    kind = f": {_type_of(field, constructor)}" if field.annotation else ""
    return field.attribute + kind


def _type_of(field: ClassField, constructor: Constructor) -> str:
    if not field.annotation:
        return "object"
    kind = (annotated_parts(field.annotation) or [field.annotation])[0]
    # Below `date: date = None`, the name no longer means the type.
    is_hidden = bool(names_in(kind) & bound_names(*constructor.owner.body))
    return _annotation(code_of(kind), constructor, is_late=is_hidden)


def _annotation(code: str, constructor: Constructor, *, is_late: bool) -> str:
    return repr(code) if is_late and not constructor.recipe.defers_annotations else code


def _is_typed(constructor: Constructor) -> bool:
    return any(field.annotation for field in constructor.fields)


def _class_name(constructor: Constructor) -> str:
    """Return the name by which its methods can reach the class."""
    names: list[str] = []
    for scope in constructor.scopes:
        names = [*names, scope.name] if scope.is_class else []
    return ".".join(names)


def _snake_case(constructor: Constructor) -> str:
    words = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", constructor.owner.name)
    return words.lower().strip("_")


def _free_name(subject: str, constructor: Constructor) -> str:
    taken = bound_names(*constructor.owner.body)
    names = (f"_check_{subject}" + f"_{number}" * (number > 1) for number in count(1))
    return next(name for name in names if name not in taken)
