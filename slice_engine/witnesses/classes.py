"""What a project's names mean as types: aliases, enums, and classes through their constructors."""

import ast
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace

from msgspec import structs

from slice_engine.contract.kinds import ARRAYS, Kind
from slice_engine.contract.type_names import read_type
from slice_engine.interpreter.builtins.standard import MODEL
from slice_engine.interpreter.classes import defining_class, is_enum, subclasses_of
from slice_engine.interpreter.fields import generated_constructor
from slice_engine.interpreter.interpreter import Interpreter
from slice_engine.interpreter.lookup import routine_called, value_of
from slice_engine.interpreter.values import Class
from slice_engine.readers.docstring.specification import specify
from slice_engine.syntax.constructor import Constructor
from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.syntax.nodes import (
    UNKNOWN,
    FunctionNode,
    code_of,
    dotted_name,
    last_name,
    origin_of,
)
from slice_engine.witnesses import values as v
from slice_engine.witnesses.annotations import Types
from slice_engine.witnesses.calls import Made, call_of
from slice_engine.witnesses.doubts import doubted, whole_contract
from slice_engine.witnesses.exploration import Call, Exploration
from slice_engine.witnesses.libraries import STANDARD, arrays, frames, mock
from slice_engine.witnesses.parameters import Parameters
from slice_engine.witnesses.usages import reference_to, starts_in_project
from slice_engine.witnesses.values import Values
from slice_engine.workspace.file import File, Part, Routine
from slice_engine.workspace.workspace import Workspace

_DEEPEST_OBJECT = 4
_LONGEST_CHAIN = 8
"""Of aliases and imports."""
_MOST_INSTANCES = 8
_STANDARD_MODULES = sys.stdlib_module_names | {"typing_extensions"}


@dataclass(frozen=True)
class ProjectTypes(Types):
    workspace: Workspace
    part: Part
    """The block in which the annotations stand."""
    depth: int = 0
    """How many constructors' arguments the value will be within."""
    aliases: int = 0

    def named(self, node: ast.expr) -> Values:
        origin = origin_of(node, self.part.file.origins)
        is_own = not origin and self.part.file.binding(dotted_name(node).partition(".")[0])
        if last_name(node).lower() == "type" and isinstance(node, ast.Subscript):
            cls = value_of(self.workspace, self.part, node.slice)
            reference = type(cls) is Class and reference_to(cls)
            return Values(guesses=(reference,)) if reference else super().named(node)
        if not is_own and (not origin or origin.partition(".")[0] in _STANDARD_MODULES):
            known = STANDARD.get(origin) or super().named(node)
            if known is not v.NOTHING or not origin:
                return known
        if self.aliases < _LONGEST_CHAIN and (alias := self._alias(self.part.file, node)):
            return replace(self, part=alias[0], aliases=self.aliases + 1).of(alias[1])
        named = read_type(code_of(node))
        if (
            named.kinds
            and named.kinds <= ARRAYS
            and self.workspace.is_foreign(self.part.file, origin)
        ):
            is_frame = named.kinds == {Kind.FRAME}
            return v.doubtful(frames(["key", "value"])) if is_frame else arrays(*named)
        cls = value_of(self.workspace, self.part, dotted_name(node))
        if type(cls) is not Class:
            return v.NOTHING
        made = self.instances(cls)
        mocks = () if is_enum(cls) else (mock(reference_to(cls)),)
        return replace(made, guesses=v.few(made.guesses) + mocks)

    def instances(self, cls: Class) -> Values:
        if self.depth >= _DEEPEST_OBJECT:
            return v.NOTHING
        key = ("instances", cls.node, self.depth)
        return self.workspace.memo.get(key, lambda: self._instances(cls), v.NOTHING)

    def concrete(self, cls: Class, inheriting: str = "") -> Class:
        """For an abstract class, return a subclass that has no method of its own by that name."""
        heirs = subclasses_of(Interpreter(self.workspace), cls, self.part.file)
        usable = (heir for heir in heirs if reference_to(heir) and not _is_abstract(heir))
        fitting = (heir for heir in usable if not heir.defines(inheriting))
        return next(fitting, cls) if _is_abstract(cls) else cls

    def _alias(self, file: File, node: ast.expr) -> tuple[Part, ast.expr] | None:
        """Follow the project's imports to an assignment such as `Row = list[int]`."""
        for _ in range(_LONGEST_CHAIN):
            name, origin = dotted_name(node), origin_of(node, file.origins)
            if not origin:
                for part in file.binding(name):
                    match part.bindings.get(name):
                        case [ast.Assign(value=value) | ast.AnnAssign(value=ast.expr() as value)]:
                            return part, value
                break
            module, _dot, name = origin.rpartition(".")
            if not module or self.workspace.is_foreign(file, origin):
                break
            if not (
                source := self.workspace.module_file(
                    self.workspace.layout.imported(file.path, module)
                )
            ):
                break
            file, node = source, ast.Name(name)
        return None

    def _instances(self, cls: Class) -> Values:
        self.workspace.memo.note(cls.frame.part)
        cls = self.concrete(cls)
        if not (callee := reference_to(cls)) or _is_abstract(cls):
            return v.NOTHING
        if is_enum(cls):
            return _members(cls, callee)
        # A subclass of `datetime.date` takes the same arguments.
        origins = (
            origin_of(name, base.frame.part.file.origins)
            for base, node in _family(cls)
            for name in node.bases
        )
        standard = next((STANDARD[origin] for origin in origins if origin in STANDARD), None)
        if standard and not any(base.defines("__init__") for base, _ in _family(cls)):
            examples = [made for made in standard.ordinary[:2] if isinstance(made, Made)]
            alike = (
                Made(callee.name, callee.owner, own.positional, own.keywords) for own in examples
            )
            return Values(guesses=(*alike, Made(callee.name, callee.owner, ())))
        own, *inherited = (self._exploration(*found, callee) for found in self._constructors(cls))
        if not all(exploration.bases for exploration in (own, *inherited)):
            return v.NOTHING
        keywords = {key: value for base in inherited for key, value in _by_keyword(base.bases[0])}
        has_guesses = any(base.bases[0].guessed for base in inherited)
        is_read = all(isinstance(base, type | Class) or base is MODEL for base in cls.mro)

        def made(calls: Iterator[Call]) -> tuple[Made, ...]:
            objects = (
                structs.replace(call.made, keywords={**keywords, **call.made.keywords})
                for call in calls
            )
            return tuple(dict.fromkeys(objects))[:_MOST_INSTANCES]

        calls = own.calls(8 * _MOST_INSTANCES if self.depth < 2 else _MOST_INSTANCES)
        sure = [call for call in calls if not (call.guessed or has_guesses)]
        values = Values(
            UNKNOWN if own.parameters.lacking else made(iter(own.bases))[0],
            made(call for call in sure if not call.edges),
            made(call for call in sure if call.edges),
            v.few(made(call for call in own.starts if call not in sure))
            + made(iter(own.last_resorts(0))),
            admits=lambda value: isinstance(value, Made),
        )
        if self.workspace.is_library(cls.frame.part.file):
            return replace(v.doubtful(values), seed=UNKNOWN)
        return values if is_read else v.doubtful(values)

    def _constructors(self, cls: Class) -> Iterator[tuple[Part, Function, Routine | None]]:
        """Yield the constructor. For a class with fields, yield those of its bases after it."""
        routine = routine_called(Interpreter(self.workspace), cls)
        family = _family(cls)
        if routine and not isinstance(routine.function, Constructor):
            yield routine.part, routine.function, routine
            return
        bases = {last_name(node) for _, own in family for node in own.bases}
        has_fields = bases & {"NamedTuple", "TypedDict"} or any(base is MODEL for base in cls.mro)
        found = [
            (base.frame.part, own.function if own else _from_fields(node.body), own)
            for base, node in family
            if (own := generated_constructor(base)) or has_fields
        ]
        yield from found or [(cls.frame.part, _from_fields([]), None)]

    def _exploration(
        self, part: Part, constructor: Function, routine: Routine | None, callee: Made
    ) -> Exploration:
        workspace, spec, signature = self.workspace, specify(constructor), constructor.signature
        routine = None if workspace.is_library(part.file) else routine
        conditions = whole_contract(workspace, routine) if routine else spec.conditions
        if self.depth:  # Deep within an argument, defaults will do.
            required = (own.name for own in signature.parameters if own.default is None)
            kept = {*required, *(name for rule in conditions for name in rule.parameters)}
            parameters = (
                own if own.name in kept else replace(own, annotation=None)
                for own in signature.parameters
            )
            signature = replace(signature, parameters=tuple(parameters))
        types = ProjectTypes(workspace, part, self.depth + 1)
        is_its_own = routine and routine.called_as == callee.name.rpartition(".")[2]
        return Exploration(
            Parameters(spec, conditions, types, signature, constructor.node),
            callee,
            starts_in_project(workspace, routine) if routine and is_its_own else (),
            doubted(spec, ()),
        )


def _by_keyword(call: Call) -> Iterator[tuple[str, object]]:
    signature = replace(call.exploration.parameters.signature, is_partial=True)
    yield from call_of(call.made, signature, call.values).keywords.items()


def _from_fields(body: list[ast.stmt]) -> Function:
    fields = [
        ast.unparse(node)
        for node in body
        if isinstance(node, ast.AnnAssign) and last_name(node.annotation) != "ClassVar"
    ]
    return Module(f"def _({', '.join(['*', *fields]) if fields else ''}): ...").functions[0]


def _family(cls: Class) -> list[tuple[Class, ast.ClassDef]]:
    """Return the class and those of its bases whose source is known."""
    return [(base, base.node) for base in cls.mro if type(base) is Class and base.node]


def _is_abstract(cls: Class) -> bool:
    if cls.node and "Protocol" in map(last_name, cls.node.bases):
        return True
    return any(
        defining_class(cls, method.name) is base
        for base, node in _family(cls)
        for method in node.body
        if isinstance(method, FunctionNode)
        and "abstractmethod" in map(last_name, method.decorator_list)
    )


def _members(enum: Class, reference: Made) -> Values:
    """A docstring may give a member by its name, in any case and with or without its class."""
    members = {
        name.lower(): Made(f"{reference.name}.{name}", reference.owner)
        for name, statements in enum.lazy.items()
        if isinstance(statements[-1], ast.Assign) and not name.startswith("_")
    }

    def convert(value: object) -> object:
        return members.get(str(value).rpartition(".")[2].lower(), value)

    listed = v.one_of(members.values())
    return replace(listed, admits=lambda value: convert(value) in listed.ordinary, convert=convert)
