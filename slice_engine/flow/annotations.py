"""What an annotation says that a value is."""

import ast
from collections.abc import Callable

from slice_engine.syntax.nodes import last_name, parse_expression
from slice_engine.syntax.terms import Attribute, Instance, Subclass, Term, without_variables

_WRAPPERS = frozenset({"Optional", "Annotated", "Final", "ClassVar", "Required", "NotRequired"})
_ITERATORS = frozenset({"Iterator", "Generator", "AsyncIterator", "AsyncGenerator"})
_NO_CLASS_OF_OURS = frozenset("int float str bytes bool list dict set tuple object Any".split())
Load = Callable[[str], Term | None]


def annotated(annotation: ast.expr | None, load: Load) -> Term | None:
    """Return the term of a value that is annotated so, if that names one class."""
    node = _bare(annotation)
    if isinstance(node, ast.Subscript) and last_name(node) in ("type", "Type"):
        named = _class_named(_bare(node.slice), load)
        return named and Subclass(named)
    named = _class_named(node, load)
    return named and Instance(named)


def yielded(annotation: ast.expr | None, load: Load) -> Term | None:
    node = _bare(annotation)
    if isinstance(node, ast.Subscript) and last_name(node) in _ITERATORS:
        return annotated(_first(node.slice), load)
    return None


def is_self(annotation: ast.expr | None) -> bool:
    return last_name(_bare(annotation)) == "Self"


def _bare(node: ast.expr | None) -> ast.expr | None:
    """Take off quotes and wrappers. None goes too, since no call is made through it."""
    match node:
        case ast.Constant(value=str(text)):
            return _bare(parse_expression(text))
        case ast.BinOp(op=ast.BitOr(), left=left, right=right):
            return _only([left, right])
        case ast.Subscript(slice=ast.Tuple(elts=options)) if last_name(node) == "Union":
            return _only(options)
        case ast.Subscript(slice=inner) if last_name(node) in _WRAPPERS:
            return _bare(_first(inner))
    return node


def _only(options: list[ast.expr]) -> ast.expr | None:
    real = [it for it in options if not (isinstance(it, ast.Constant) and it.value is None)]
    return _bare(real[0]) if len(real) == 1 else None


def _first(arguments: ast.expr) -> ast.expr:
    return arguments.elts[0] if isinstance(arguments, ast.Tuple) and arguments.elts else arguments


def _class_named(node: ast.expr | None, load: Load) -> Term | None:
    match node:
        case ast.Name(id=name) if name not in _NO_CLASS_OF_OURS:
            return without_variables(load(name))
        case ast.Attribute(value=value, attr=name):
            owner = _class_named(value, load)
            return owner and Attribute(owner, name)
        case ast.Subscript(value=generic):
            return _class_named(generic, load)
    return None
