"""Witnesses of the annotated types, the project's own classes among them."""

import ast
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from slice_engine.base.errors import SliceError
from slice_engine.contract import conditions as c
from slice_engine.contract import qualities as q
from slice_engine.contract.sorts import ARRAYS, Sort, declared
from slice_engine.readers.docstring.specification import Specification, specify
from slice_engine.runtime.sandbox.identity import identify
from slice_engine.syntax.files import SourceFile
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.syntax.nodes import UNKNOWN, code_of, dotted_name, last_name, parse_expression
from slice_engine.witnesses.calls import argument_list, without_defaults
from slice_engine.witnesses.forms import (
    AWARE_MOMENT,
    STANDARD,
    Form,
    Refer,
    array_form,
    enum_form,
    for_numbers,
    mapping_form,
    run_form,
    three_of,
)
from slice_engine.witnesses.search import Search
from slice_engine.witnesses.seeds import annotated_value

_DEEPEST = 8
_STANDARD_HOMES = frozenset("datetime decimal fractions pathlib os uuid typing collections".split())


class Inputs:
    """The search for one function's witnesses, and their spelling."""

    def __init__(self, module: Module, function: Function, depth: int = 0) -> None:
        spec, types = specify(function), _Types(module, depth)
        self.signature = function.signature
        forms = {name: types.of_parameter(name, spec) for name in self.signature.names}
        self.forms = {name: form for name, form in forms.items() if form}
        self.search = Search(spec, seeds={n: it.seed for n, it in self.forms.items() if it.dress})
        self.unmade = {
            parameter.name: parameter.annotation or ""
            for parameter in self.signature.parameters
            if not forms[parameter.name] and parameter.name in self.search.guessed
        }
        """The parameters of a type that no value can be made of, with that type."""

    @property
    def lacking(self) -> list[str]:
        """Those of the unmade parameters that a call cannot leave out."""
        required = (it.name for it in self.signature.parameters if it.default is None)
        return [name for name in required if name in self.unmade]

    def code(self, name: str, value: object, refer: Refer) -> str:
        return self.forms.get(name, Form()).code(value, refer)

    def argument_list(self, arguments: Mapping[str, object], refer: Refer) -> str:
        passed = without_defaults(self.signature, arguments)
        return argument_list(self.signature, {n: self.code(n, arguments[n], refer) for n in passed})


def home_of(module: Module) -> str:
    """Return what a `Refer` knows the module by. A notebook has only its path."""
    return str(module.path) if module.cells else identify(module.path).name


def instance_form(module: Module, class_name: str) -> Form | None:
    return _Types(module, 0).of(parse_expression(class_name))


@dataclass(frozen=True)
class _Types:
    module: Module
    depth: int

    def of_parameter(self, name: str, spec: Specification) -> Form | None:
        fact = spec.facts[name]
        own = [it.predicate for it in spec.conditions if it.parameter == name]
        if fact.is_gathered or any(isinstance(it, c.IsType) for it in own):
            return Form()
        if q.AWARE in own:
            return AWARE_MOMENT
        if fact.annotation:
            form = self.of(parse_expression(fact.annotation))
        else:
            form = array_form(fact.sorts, fact.items) if fact.sorts & ARRAYS else Form()
        # An enum starts from a member that the docstring allows.
        listed = [it.choices[0].value for it in own if isinstance(it, c.OneOf)]
        return replace(form, seed=listed[0]) if form and form.members and listed else form

    def of(self, node: ast.expr | None) -> Form | None:
        if node is None or self.depth > _DEEPEST:
            return None
        inner = replace(self, depth=self.depth + 1)
        match node:
            case ast.Constant(str(code)):
                return inner.of(parse_expression(code))
            case ast.BinOp(left, ast.BitOr(), right):
                return self.of(left) or self.of(right)
            case ast.Call(args=[_, base]) if last_name(node) == "NewType":
                return inner.of(base)
            case ast.Call() if last_name(node) == "TypeVar":
                return Form()
            case ast.Name(id=name) if self._is_own(name):
                return inner._own(name)
        if (found := declared(code_of(node))).sorts and found.sorts <= ARRAYS:
            return array_form(found.sorts, found.items)
        if isinstance(node, ast.Subscript):
            arguments = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
            return inner._generic(node, arguments)
        first, dot, rest = dotted_name(node).partition(".")
        origin = self.module.origins.get(first, "")
        if origin.partition(".")[0] in _STANDARD_HOMES or not origin:
            return STANDARD.get(last_name(node)) or _plain(node)
        return inner._imported(origin + dot + rest)

    def _generic(self, node: ast.Subscript, arguments: list[ast.expr]) -> Form | None:
        name = last_name(node).lower()
        if name in ("optional", "union", "annotated", "final", "initvar"):
            return next(
                filter(None, map(self.of, arguments[: 1 if name == "annotated" else None])), None
            )
        sorts = declared(name).sorts
        if not sorts & {Sort.ITEMS, Sort.ITERABLE, Sort.MAPPING}:
            return _plain(node)
        listed = [it for it in arguments if not (isinstance(it, ast.Constant) and it.value is ...)]
        parts = [form for it in listed if (form := self.of(it))]
        if not parts or len(parts) < len(listed):
            return None
        if not any(part.dress for part in parts):
            return Form(annotated_value(node))
        if Sort.MAPPING in sorts:
            return mapping_form(parts[0], parts[-1])
        if name == "tuple" and len(listed) == len(arguments):
            return run_form(tuple(part.seed for part in parts), parts)
        container = tuple if name == "tuple" else set if name.endswith("set") else list
        items = three_of(parts[0])
        return run_form(container(items) if isinstance(items[0], int | str) else items, parts)

    def _is_own(self, name: str) -> bool:
        return name in self.module.bindings and name not in self.module.origins

    def _own(self, name: str) -> Form | None:
        match self.module.bindings[name]:
            case [ast.ClassDef() as owner]:
                return self._instances(owner)
            case [ast.Assign(value=alias) | ast.AnnAssign(value=alias)]:
                return self.of(alias)
        return None

    def _imported(self, full_name: str) -> Form | None:
        """Look for a class in the project's other files."""
        origin, _, name = full_name.rpartition(".")
        if not self.module.path:
            return None
        dots = len(full_name) - len(full_name.lstrip("."))
        above = self.module.path.absolute().parents
        roots = above[dots - 1 : dots] if dots else map(Path, identify(self.module.path).paths)
        for place in (root.joinpath(*origin.strip(".").split(".")) for root in roots):
            for file in (place / "__init__.py", place.parent / f"{place.name}.py"):
                try:
                    home = Module(SourceFile.read(file).text, file)
                except (SliceError, OSError):
                    continue
                return replace(self, module=home).of(ast.Name(name))
        return None

    def _instances(self, owner: ast.ClassDef) -> Form | None:
        home, bases = home_of(self.module), set(map(last_name, owner.bases))
        if any(base.endswith(("Enum", "Flag")) for base in bases):
            return enum_form(owner, home)
        if bases & {"NamedTuple", "TypedDict"}:
            return self._record(owner, home)
        builders = self.module.named(f"{owner.name}.__init__")
        if not builders:
            is_bare = not (owner.bases or owner.decorator_list)
            return (
                Form(3, for_numbers(lambda _, refer: f"{refer(home, owner.name)}()"))
                if is_bare
                else None
            )
        inputs = Inputs(self.module, builders[-1], self.depth)
        if inputs.lacking or not inputs.search.starts:
            return None

        def dress(number: float, refer: Refer) -> str:
            start = inputs.search.starts[0]
            varied = next(filter(inputs.search.is_valid, _variations(start, number)), start)
            return f"{refer(home, owner.name)}({inputs.argument_list(varied, refer)})"

        return Form(0, for_numbers(dress))

    def _record(self, owner: ast.ClassDef, home: str) -> Form | None:
        fields = [it for it in owner.body if isinstance(it, ast.AnnAssign) and not it.value]
        forms = {code_of(it.target): form for it in fields if (form := self.of(it.annotation))}
        if len(forms) < len(fields) or any(form.seed is UNKNOWN for form in forms.values()):
            return None

        def dress(number: float, refer: Refer) -> str:
            start = {name: form.seed for name, form in forms.items()}
            values = next(_variations(start, number), start)
            listed = ", ".join(f"{n}={form.code(values[n], refer)}" for n, form in forms.items())
            return f"{refer(home, owner.name)}({listed})"

        return Form(0, for_numbers(dress))


def _variations(start: Mapping[str, object], number: float) -> Iterator[Mapping[str, object]]:
    """Yield arguments that differ from those of any other number, and rise with it."""
    for name, value in start.items() if number else ():
        if type(value) in (int, float) and isinstance(value, int | float):
            yield {**start, name: value + number}
        elif isinstance(value, str):
            yield {**start, name: f"{value}{number}"}


def _plain(node: ast.expr) -> Form | None:
    seed = annotated_value(node)
    return Form(seed) if seed is not UNKNOWN or last_name(node) in ("Any", "object") else None
