"""Resolve the names that a guard uses: builtins, modules, and the module's constants and classes."""

import ast
import builtins
import re
import sys
from collections.abc import Container

from msgspec.structs import replace

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Condition, Predicate
from slice_engine.contract.facts import ValueFacts
from slice_engine.contract.fragments import UnwritableError
from slice_engine.contract.kinds import Kind
from slice_engine.syntax.function import Function
from slice_engine.syntax.imports import Import, Namespace, imports_in
from slice_engine.syntax.module import Module
from slice_engine.syntax.nodes import bound_names, dotted_name, last_name, literal_value, walk

# NumPy, SymPy, PySpark and their like export these names with meanings of their own.
_OFTEN_REPLACED = frozenset("abs all any bool filter max min round sum".split())
_USUAL_ALIASES = {"numpy": "np"}
_WELL_KNOWN = sys.stdlib_module_names - {"typing"} | {"numpy", "pandas", "torch"}
_NUMBER_AND_STRING_TESTS = {c.IsType((Kind.NUMBER,)), c.IsType((Kind.STRING,))}


class GuardNamespace(Namespace):
    """Also follows the module's aliases, and avoids names that the project may have replaced."""

    def __init__(self, module: Module, function: Function, hidden: Container[str] = ()) -> None:
        """`hidden` holds the standard modules that a file of the project would be imported for."""
        super().__init__(module, function)
        self._present = [item for _, statement in module.imports for item in imports_in(statement)]
        self._hidden = hidden

    def __call__(self, qualified_name: str) -> str:
        """Return how a guard must spell `len` or `numpy.any`, and record the import for it."""
        origin, _, name = qualified_name.rpartition(".")
        if (package := origin.partition(".")[0]) in self._hidden:
            raise UnwritableError(f"the project's own {package}.py hides the module that it needs")
        if not origin and name in _OFTEN_REPLACED and any(map(_is_foreign_star, self._present)):
            return super().__call__(f"builtins.{name}")
        if origin == "os.path" and not self.has(Import(origin, name)):
            return f"{super().__call__('os.path')}.{name}"
        for item in self._present:
            if item.module == origin and item.alias and not item.name and self.has(item):
                return f"{item.alias}.{name}"
        usual = Import(origin, None, _USUAL_ALIASES.get(origin))
        if usual.alias and not self.has(Import(origin)) and self.can_add(usual):
            self.add(usual)
            return f"{usual.alias}.{name}"
        return super().__call__(qualified_name)

    @property
    def packages(self) -> frozenset[str]:
        """The packages that the module imports unconditionally."""
        return frozenset(item.module.partition(".")[0] for item in self._present)


def resolve_names(condition: Condition, fact: ValueFacts, namespace: Namespace) -> Condition:
    """Rewrite the constants and classes of a condition as the module names them.

    Raise UnwritableError unless each surely exists, since a wrong name would break every call.
    """
    module, predicate = namespace.module, condition.predicate
    own_class = _annotated_class(_outermost(fact.annotation), module)
    names = _Resolver(namespace, own_class or _annotated_class(fact.annotation, module))
    if fact.declared == {Kind.OBJECT}:
        if own_class and (members := names.members_for(predicate)):
            others = tuple(test for test in condition.only_for if test.parameter != fact.name)
            return replace(condition, predicate=members, only_for=others)
        tests = {test.predicate for test in condition.only_for if test.parameter == fact.name}
        if tests & _NUMBER_AND_STRING_TESTS and (name := _plain_class(fact.annotation, module)):
            raise UnwritableError(f"it cannot be checked on a {name}")
    resolved = replace(
        condition,
        predicate=names.resolved(predicate),
        unless=tuple(map(names.resolved, condition.unless)),
        when=condition.when and names.resolved(condition.when),
    )
    if own_class and fact.declared - {Kind.OBJECT} and resolved.predicate != predicate:
        # With `mode: Mode | str`, only a member can be compared with other members.
        is_member = c.About(fact.name, c.InstanceOf((own_class.name,)))
        return replace(resolved, only_for=(*resolved.only_for, is_member))
    return resolved


def is_bound_at_run_time(name: str, module: Module) -> bool:
    """Whether the module binds the name's first part, outside any `if` or `try`."""
    statements = module.bindings.get(name.partition(".")[0], [])
    return any(not isinstance(statement, ast.If | ast.Try) for statement in statements)


class _Resolver:
    """`own_class` is the class of this module that the parameter is annotated with."""

    def __init__(self, namespace: Namespace, own_class: ast.ClassDef | None) -> None:
        self._module = namespace.module
        self._locals = namespace.locals
        self.own_class = own_class

    def resolved(self, predicate: Predicate) -> Predicate:
        match predicate:
            case c.Not(inner) | c.About(_, inner) | c.Of(_, inner):
                return replace(predicate, predicate=self.resolved(inner))
            case c.AllOf(parts) | c.AnyOf(parts):
                return replace(predicate, predicates=tuple(map(self.resolved, parts)))
            case c.OneOf(choices):
                return c.OneOf(tuple(map(self._constant, choices)))
            case c.Compare(operator, c.Constant() as limit):
                return c.Compare(operator, self._constant(limit))
            case c.InstanceOf(classes):
                return c.InstanceOf(tuple(map(self._class, classes)))
        for operand in c.operands(predicate):
            if isinstance(operand, c.Constant) and self._constant(operand) != operand:
                raise UnwritableError(f"the module has no constant {operand.value}")
        return predicate

    def members_for(self, predicate: Predicate) -> Predicate | None:
        """Read quoted choices as the members of the enum that the parameter is annotated with."""
        owner = self.own_class
        is_enum = owner and any(last_name(base).endswith("Enum") for base in owner.bases)
        if not (owner and is_enum and isinstance(predicate, c.OneOf)):
            return None
        if any(isinstance(choice.value, c.Named) for choice in predicate.choices):
            return None
        members: dict[object, str] = {}
        for statement in owner.body:
            for name in bound_names(statement) if isinstance(statement, ast.Assign) else ():
                value = literal_value(getattr(statement, "value", None))
                members |= {name.lower(): name, str(value).lower(): name}
        keys = [str(choice.value).lower() for choice in predicate.choices]
        if not members.keys() >= set(keys):
            raise UnwritableError(f"the listed choices are not all members of {owner.name}")
        named = (c.Constant(c.Named(f"{owner.name}.{members[key]}")) for key in keys)
        return c.OneOf((*named, *predicate.choices))

    def _constant(self, constant: c.Constant) -> c.Constant:
        if not isinstance(constant.value, c.Named):
            return constant
        name = constant.value.name
        qualified = [f"{self.own_class.name}.{name}"] if self.own_class else []
        if found := next(filter(self._exists, [*qualified, name]), None):
            return c.Constant(c.Named(found))
        raise UnwritableError(f"the module is not seen to have the constant {name}")

    def _class(self, name: str) -> str:
        """An alias or a protocol would make `isinstance` fail on every call."""
        if self._is_visible(name):
            own = _class_named(name, self._module)
            is_plain = own and not {"Protocol", "TypedDict"} & set(map(last_name, own.bases))
            is_known = self._package_of(name) in _WELL_KNOWN
            used = rf"\bisinstance\([^()]*,[ (]*{re.escape(name)}\b|[=n] {re.escape(name)}\("
            if is_plain or (not own and (is_known or re.search(used, self._module.text))):
                return name
        elif isinstance(getattr(builtins, name, None), type) and name not in self._locals:
            return name
        raise UnwritableError(f"the module is not seen to have the class {name}")

    def _exists(self, name: str) -> bool:
        """Whether the module defines the constant, or already uses it."""
        owner, _, member = name.rpartition(".")
        if not self._is_visible(name):
            return False
        if own := _class_named(owner, self._module):
            return member in bound_names(*own.body)
        nodes = walk(*(statement for _, statement in self._module.statements))
        is_numeric = self._package_of(owner) in ("math", "numpy")
        is_number = is_numeric and member in ("inf", "nan", "pi")
        return not owner or is_number or any(dotted_name(node) == name for node in nodes)

    def _package_of(self, name: str) -> str:
        return self._module.origins.get(name.partition(".")[0], "").partition(".")[0]

    def _is_visible(self, name: str) -> bool:
        return (
            is_bound_at_run_time(name, self._module) and name.partition(".")[0] not in self._locals
        )


def _is_foreign_star(item: Import) -> bool:
    return item.name == "*" and item.module not in sys.stdlib_module_names


def _outermost(annotation: str) -> str:
    """Remove containers, so that `Mode | list[Item]` leaves only `Mode`."""
    return re.sub(r"\b(?!Optional|Union)\w+\[.*\]", "", annotation)


def _plain_class(annotation: str, module: Module) -> str | None:
    """Return the annotated class, if it is known to be neither a number nor a string."""
    name = re.sub(r"""["'\] ]|Optional\[|\|? ?\bNone\b ?\|?""", "", annotation)
    if own := _class_named(name, module):
        return None if own.bases else name
    origin = module.origins.get(name.partition(".")[0], "")
    # A class of another file may derive from either, but far more often does not.
    is_imported = bool(origin) and not origin.startswith(("typing", "_typeshed", "numpy"))
    return name if is_imported or name == "complex" else None


def _annotated_class(annotation: str, module: Module) -> ast.ClassDef | None:
    names = re.findall(r"\w+", annotation)
    classes = [own for name in names if (own := _class_named(name, module))]
    return classes[0] if len(classes) == 1 else None


def _class_named(name: str, module: Module) -> ast.ClassDef | None:
    match module.bindings.get(name):
        case [ast.ClassDef() as only]:
            return only
    return None
