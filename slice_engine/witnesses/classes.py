"""What a module's own names mean as types: aliases, imports, enums and the project's classes."""

import ast
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from slice_engine.base.errors import SliceError
from slice_engine.contract import conditions as c
from slice_engine.contract.evaluate import Arguments
from slice_engine.contract.kinds import ARRAYS
from slice_engine.contract.type_names import read_type
from slice_engine.readers.docstring.specification import specify
from slice_engine.runtime.sandbox.identity import identify
from slice_engine.syntax.files import SourceFile
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.syntax.nodes import (
    bindings_in,
    code_of,
    dotted_name,
    first_name,
    last_name,
    origin_of,
)
from slice_engine.witnesses import values as v
from slice_engine.witnesses.annotations import Types
from slice_engine.witnesses.calls import argument_list
from slice_engine.witnesses.libraries import NUMBERED, STANDARD, arrays
from slice_engine.witnesses.parameters import Parameters
from slice_engine.witnesses.values import Refer, Values

_DEEPEST = 8
_STANDARD_MODULES = sys.stdlib_module_names | {"typing_extensions"}
_parsed = lru_cache(maxsize=32)(Module)


def home_of(module: Module) -> str:
    """Return what a `Refer` knows the module by. A notebook has only its path."""
    return str(module.path) if module.cells else identify(module.path).name


@dataclass(frozen=True)
class ModuleTypes(Types):
    module: Module
    within: tuple[str, ...] = ()
    """The definitions that are being read, outermost first."""

    def named(self, node: ast.expr) -> Values:
        origin = origin_of(node, self.module.origins)
        if not origin and first_name(node) in self.module.bindings:
            return v.NOTHING if isinstance(node, ast.Subscript) else self._own(dotted_name(node))
        if (found := read_type(code_of(node))).kinds and found.kinds <= ARRAYS:
            return arrays(found.kinds, found.items)
        if not origin or origin.partition(".")[0] in _STANDARD_MODULES:
            return STANDARD.get(origin) or super().named(node)
        home = None if isinstance(node, ast.Subscript) else _file_defining(origin, self.module)
        inner = home and self._entering(origin, home)
        return inner.of_code(origin.rpartition(".")[2]) if inner else v.NOTHING

    def _own(self, name: str) -> Values:
        *outer, last = name.split(".")
        bindings = self.module.bindings
        for part in outer:
            classes = (node for node in bindings.get(part, []) if isinstance(node, ast.ClassDef))
            bindings = bindings_in([statement for owner in classes for statement in owner.body])
        inner = self._entering(f"{self.module.path}:{name}", self.module)
        match bindings.get(last):
            case [ast.ClassDef() as owner] if inner:
                return inner._instances(owner, name)
            case [ast.Assign(value=alias) | ast.AnnAssign(value=ast.expr() as alias)] if inner:
                return inner.of(alias)
        return v.NOTHING

    def _entering(self, definition: str, module: Module) -> "ModuleTypes | None":
        """Return None for a type that is part of itself, or that lies too deep."""
        is_endless = definition in self.within or len(self.within) >= _DEEPEST
        return None if is_endless else ModuleTypes(module, (*self.within, definition))

    def _instances(self, owner: ast.ClassDef, name: str) -> Values:
        if any(last_name(base).endswith(("Enum", "Flag")) for base in owner.bases):
            return _members(owner, home_of(self.module), name)
        written = self.module.named(f"{name}.__init__")
        if not (constructor := written[-1] if written else _implied_constructor(owner)):
            return v.NOTHING
        signature, spec = constructor.signature, specify(constructor)
        fields, home = Parameters(signature, spec, spec.conditions, self), home_of(self.module)
        if fields.lacking or not fields.search.starts:
            return v.NOTHING

        def spell(number: float, refer: Refer) -> str:
            start = fields.search.starts[0]
            varied = next(filter(fields.search.is_valid, _variations(start, number)), start)
            return f"{refer(home, name)}({argument_list(signature, fields.codes(varied, refer))})"

        values = v.stand_ins(replace(NUMBERED, seed=0), spell)
        return v.seed_only(values) if fields.search.guessed & {*fields.required} else values


def _implied_constructor(owner: ast.ClassDef) -> Function | None:
    fields = [ast.unparse(node) for node in owner.body if isinstance(node, ast.AnnAssign)]
    if {"NamedTuple", "TypedDict"} & set(map(last_name, owner.bases)):
        return next(iter(Module(f"def _({', '.join(['*', *fields])}): ...").functions), None)
    return None if owner.bases or owner.decorator_list else Module("def _(): ...").functions[0]


def _members(owner: ast.ClassDef, home: str, enum: str) -> Values:
    """An enum's member may be given by its name, in any case and with or without its class."""
    targets = (node.targets[0] for node in owner.body if isinstance(node, ast.Assign))
    public = (node.id for node in targets if isinstance(node, ast.Name) and node.id[0] != "_")
    names = {name.lower(): name for name in public}

    def member(value: object) -> str | None:
        return names.get(str(value).rpartition(".")[2].lower())

    members = replace(v.one_of(map(c.Named, names.values())), admits=lambda x: bool(member(x)))
    return v.stand_ins(members, lambda value, refer: f"{refer(home, enum)}.{member(value)}")


def _variations(start: Arguments, number: float) -> Iterator[Arguments]:
    """Yield arguments that differ from those of any other number, and rise with it."""
    for name, value in start.items() if number else ():
        if isinstance(value, int | float) and not isinstance(value, bool):
            yield {**start, name: value + number}
        elif isinstance(value, str):
            yield {**start, name: f"{value}{number}"}


def _file_defining(full_name: str, importer: Module) -> Module | None:
    """Look for an imported name's module among the project's own files."""
    if not importer.path:
        return None
    dots = len(full_name) - len(full_name.lstrip("."))
    above = importer.path.absolute().parents
    roots = above[dots - 1 : dots] if dots else map(Path, identify(importer.path).paths)
    places = (root.joinpath(*full_name.strip(".").split(".")[:-1]) for root in roots)
    files = (file for place in places for file in (place / "__init__.py", Path(f"{place}.py")))
    return next(filter(None, map(module_at, files)), None)


def module_at(path: Path) -> Module | None:
    try:
        return _parsed(SourceFile.read(path).text, path)
    except (SliceError, OSError):
        return None
