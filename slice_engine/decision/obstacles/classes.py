"""Reasons to hold back a guard on a field or a setter: it also runs for subclasses and assignments."""

import ast

from slice_engine.contract.conditions import Condition
from slice_engine.contract.evaluate import holds
from slice_engine.decision.obstacles.project_uses import breaking_assignment
from slice_engine.decision.reason import Reason
from slice_engine.interpreter.builtins.standard import MODEL
from slice_engine.interpreter.classes import is_subclass, subclasses_of
from slice_engine.interpreter.fields import generated_constructor, may_be_on, options_of
from slice_engine.interpreter.interpreter import Interpreter
from slice_engine.interpreter.lookup import class_of, converted_fields, default_value
from slice_engine.interpreter.values import Class, Value, mro_of
from slice_engine.syntax.constructor import Constructor
from slice_engine.syntax.conversions import HOOKS
from slice_engine.syntax.fields import has_init_vars
from slice_engine.syntax.nodes import UNKNOWN
from slice_engine.workspace.file import Routine
from slice_engine.workspace.workspace import Workspace

_ONE_AT_A_TIME = (
    "it would run at each assignment, and related attributes are assigned one at a time"
)


def class_obstacle(workspace: Workspace, routine: Routine, condition: Condition) -> str | None:
    """Say how a guard could break a use of its class, or of a subclass in the project."""
    signature, is_relation = routine.function.signature, len(condition.parameters) > 1
    if signature.is_setter and is_relation:
        return _ONE_AT_A_TIME
    if not (isinstance(routine.function, Constructor) and (owner := class_of(workspace, routine))):
        return None
    machine = Interpreter(workspace)
    for made in (owner, *subclasses_of(machine, owner)):
        who = "the class" if made is owner else f"its subclass {made.name}"
        options = options_of(machine, made) if signature.is_coercing else {}
        if options is None:
            return f"{who} has a base or a configuration that could not be read"
        if made is not owner and (
            reason := _subclass_obstacle(workspace, routine, owner, made, condition)
        ):
            return reason
        if converted_fields(workspace, routine, made).intersection(condition.parameters):
            return f"{who} may check or change the argument first"
        if may_be_on(options, "validate_assignment"):
            if is_relation:
                return _ONE_AT_A_TIME
            if breaking_assignment(workspace, made, condition):
                return f"it would stop an assignment to {made.name}.{condition.parameter}"
    return None


def checked_by_metaclass(workspace: Workspace, routine: Routine) -> Reason | None:
    """Say so if a metaclass may see a constructor's arguments first."""
    owner = class_of(workspace, routine) if routine.function.name == "__init__" else None
    for base in mro_of(owner.metaclass) if owner and type(owner.metaclass) is Class else ():
        if type(base) is Class and base.node and _reaches_arguments(base.node):
            return Reason(f"the argument goes through {base.name}, which may check it")
    return None


def _reaches_arguments(metaclass: ast.ClassDef) -> bool:
    """Whether a metaclass defines `__call__`, or replaces its classes' `__init__`."""
    return any(
        getattr(node, "name", None) == "__call__"
        or getattr(node, "value", None) == "__init__"
        or (type(node) is ast.Attribute and node.attr == "__init__" and type(node.ctx) is ast.Store)
        for node in ast.walk(metaclass)
    )


def _subclass_obstacle(
    workspace: Workspace, routine: Routine, owner: Class, subclass: Class, condition: Condition
) -> str | None:
    constructor = generated_constructor(subclass)
    # attrs gives a private field's parameter its name without the underscore.
    members = {name for member in subclass.lazy for name in (member, member.lstrip("_"))}
    members |= {*constructor.function.signature.names} if constructor else set()
    again = members.intersection(condition.parameters)
    if again and not (constructor and _keeps_by_default(workspace, constructor, condition)):
        return f"its subclass {subclass.name} declares {min(again)} again"
    is_model = (
        routine.function.signature.is_coercing and not routine.function.definition.decorator_list
    )
    # A new `__post_init__` takes `InitVar`s and calls `super()` only if its own file needs that.
    is_near = subclass.frame.part.file is routine.file or any(map(_is_unread, owner.mro))
    if is_model or (is_near and not _has_init_vars(owner)) or _has_hook(owner):
        return None
    index = next(
        index
        for index, base in enumerate(subclass.mro)
        if getattr(base, "node", None) is owner.node
    )
    others = [
        base for base in subclass.mro if type(base) is not Class or not is_subclass(owner, base)
    ]
    later = (base for base in subclass.mro[index:] if any(base is other for other in others))
    if any(_is_unread(base) or _has_hook(base) for base in later):
        return f"a new hook would hide the one of another base of {subclass.name}"
    if any(map(_has_init_vars, others)) and not any(map(_has_hook, subclass.mro[:index])):
        return f"its subclass {subclass.name} would pass an InitVar to a new __post_init__"
    return None


def _keeps_by_default(workspace: Workspace, constructor: Routine, condition: Condition) -> bool:
    parameters = constructor.function.signature.parameters
    names = (
        own.name for own in parameters if own.name in condition.parameters and not own.is_converted
    )
    defaults = {name: default_value(workspace, constructor, name) for name in names}
    known = {name: value for name, value in defaults.items() if value is not UNKNOWN}
    return known.keys() == set(condition.parameters) and holds(condition, known) is True


def _is_unread(base: Value) -> bool:
    return not isinstance(base, type | Class) and base is not MODEL


def _has_hook(cls: Value) -> bool:
    return type(cls) is Class and any(map(cls.defines, HOOKS))


def _has_init_vars(cls: Value) -> bool:
    return isinstance(node := getattr(cls, "node", None), ast.ClassDef) and has_init_vars(node)
