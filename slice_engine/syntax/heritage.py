"""What a class's own module shows of the `__post_init__` that a new one would hide."""

import ast
import re
from enum import Enum, auto

from slice_engine.syntax.constructor import POST_INIT, Constructor, is_empty_base
from slice_engine.syntax.module import Module
from slice_engine.syntax.nodes import bound_names, dotted_name, last_name, walk_scope

_MADE_FOR_MIXING = re.compile(r"(?i)mixin|^_*Has[A-Z]")


class Inherited(Enum):
    NEVER = auto()
    SURELY = auto()
    """There is one, and it takes no `InitVar`."""
    PERHAPS = auto()


def inherited_hook(module: Module, constructor: Constructor) -> Inherited:
    owner, hook = constructor.owner, POST_INIT[constructor.library]
    # Without a `__post_init__`, `InitVar`s mean that no base has one either: see `obstacle`.
    if any(field.is_init_only for field in constructor.fields):
        return Inherited.NEVER
    classes = [
        node
        for block in module.blocks
        for node, _ in block.code.definitions
        if isinstance(node, ast.ClassDef)
    ]
    ancestors = _ancestors(owner, module)
    if ancestors is None or any(map(_has_init_vars, ancestors)):
        return Inherited.PERHAPS
    if any(hook in bound_names(*ancestor.body) for ancestor in ancestors):
        return Inherited.SURELY
    return Inherited.PERHAPS if _is_mixed_in(owner, classes) else Inherited.NEVER


def _ancestors(owner: ast.ClassDef, module: Module) -> list[ast.ClassDef] | None:
    """Return the classes above one, or None if some of them are out of sight."""
    found = [owner]
    for node in found:  # It grows as it is read.
        for base in node.bases:
            match module.bindings.get(dotted_name(base)):
                case [ast.ClassDef() as parent] if not isinstance(base, ast.Call):
                    found += [] if parent in found else [parent]
                case _ if not is_empty_base(base):
                    return None
    return found[1:]


def _has_init_vars(node: ast.ClassDef) -> bool:
    annotations = (it.annotation for it in walk_scope(*node.body) if isinstance(it, ast.AnnAssign))
    return any("InitVar" in ast.unparse(annotation) for annotation in annotations)


def _is_mixed_in(owner: ast.ClassDef, classes: list[ast.ClassDef]) -> bool:
    """Whether a subclass may put another class after this one, whose hook must still run."""
    family = {owner.name}
    for node in classes:
        bases = [last_name(base) for base in node.bases if not is_empty_base(base)]
        if family.intersection(bases[:-1]):
            return True
        if family.intersection(bases):
            family.add(node.name)
    return bool(_MADE_FOR_MIXING.search(owner.name))
