"""Recognise functions that a library such as Numba compiles. A guard may not work in them."""

import ast
import re

from slice_engine.syntax.function import Function
from slice_engine.syntax.module import Module
from slice_engine.syntax.nodes import dotted_name, walk

_COMPILER = re.compile(
    r"(?:^|[._])(?:[np]?jit|jitclass|jitable|(?:gu)?vectorize|stencil|cfunc|ccall|kernel|"
    r"script(?:_method|_if_tracing)?)$|\.jit\.(?:export|trace)$|"
    r"^(?:(?:tf|tensorflow)\.function|torch\.compile|(?:ti|taichi|wp|warp)\.func)$"
)
# NumPy's `vectorize` compiles nothing, and a bare `kernel(f)` is more often the project's own.
_CALLED_COMPILER = r"\b(?:[np]?jit|jit\.script)(?:\([^()]*\))?\(\s*"


def has_compiling_decorator(function: Function) -> bool:
    """Whether it or a definition around it has one, perhaps as in `@partial(jit, ...)`."""
    nodes = (*function.parents, function.node)
    parts = walk(*(decorator for node in nodes for decorator in node.decorator_list))
    names = (part for part in parts if isinstance(part, ast.Name | ast.Attribute))
    return any(_COMPILER.search(dotted_name(name)) for name in names)


def is_passed_to_compiler(function: Function, module: Module) -> bool:
    """Whether its module says something like `fast = njit(kernel)`."""
    name = re.escape(function.signature.called_as)
    return "jit" in module.text and bool(
        re.search(rf"{_CALLED_COMPILER}{name}\s*[,)]", module.text)
    )
