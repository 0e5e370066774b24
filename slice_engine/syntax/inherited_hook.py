"""Work out, from its module alone, whether a class inherits a `__post_init__` that ours must call."""

import ast
import re
from enum import Enum, auto

from slice_engine.syntax.constructor import POST_INIT, Constructor, is_empty_base
from slice_engine.syntax.fields import has_init_vars
from slice_engine.syntax.module import Module
from slice_engine.syntax.nodes import bound_names, dotted_name, last_name

_MIXIN_NAME = re.compile(r"(?i)mixin|^_*Has[A-Z]")


class Inherited(Enum):
    NEVER = auto()
    SURELY = auto()
    """There is one, and it takes no `InitVar`."""
    PERHAPS = auto()
    """There may be one, or a subclass may pass `InitVar`s."""


def inherited_hook(module: Module, constructor: Constructor) -> Inherited:
    owner, hook = constructor.owner, POST_INIT[constructor.library]
    # Without a `__post_init__`, `InitVar`s mean that no base has one either: see `obstacle`.
    if has_init_vars(owner):
        return Inherited.NEVER
    ancestors, subclasses = _ancestors(owner, module), _subclasses(owner, module)
    if ancestors is None or any(map(has_init_vars, [*ancestors, *subclasses])):
        return Inherited.PERHAPS
    # Another base of a subclass may have a hook that must still run, or pass `InitVar`s to ours.
    if any(sum(not is_empty_base(base) for base in subclass.bases) > 1 for subclass in subclasses):
        return Inherited.PERHAPS
    if any(hook in bound_names(*ancestor.body) for ancestor in ancestors):
        return Inherited.SURELY
    return Inherited.PERHAPS if _MIXIN_NAME.search(owner.name) else Inherited.NEVER


def _ancestors(owner: ast.ClassDef, module: Module) -> list[ast.ClassDef] | None:
    """Return the classes above one, or None if some are not defined in this module."""
    found = [owner]
    for node in found:  # It grows as it is read.
        for base in node.bases:
            match module.bindings.get(dotted_name(base)):
                case [ast.ClassDef() as parent] if not isinstance(base, ast.Call):
                    found += [] if parent in found else [parent]
                case _ if not is_empty_base(base):
                    return None
    return found[1:]


def _subclasses(owner: ast.ClassDef, module: Module) -> list[ast.ClassDef]:
    family = [owner]
    for node in module.classes:
        if {member.name for member in family}.intersection(map(last_name, node.bases)):
            family.append(node)
    return family[1:]
