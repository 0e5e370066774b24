"""Tell a function that waits for its body from one that is empty on purpose."""

import ast
import re

from slice_engine.interpreter.classes import subclasses_of
from slice_engine.interpreter.interpreter import Interpreter
from slice_engine.interpreter.lookup import class_of
from slice_engine.readers.docstring.specification import specify
from slice_engine.syntax.function import BUILDERS, Function
from slice_engine.syntax.module import Module
from slice_engine.syntax.nodes import dotted_name, last_name, origin_of, statements_of
from slice_engine.workspace.workspace import Workspace

_DECORATED = {
    "singledispatch": "the fallback of a generic function",
    "singledispatchmethod": "the fallback of a generic function",
    "group": "a group of commands",
    "hookspec": "a hook",
}
_SAYS_SO = re.compile(
    r"(?:\b(?:do(?:es)? nothing|nothing (?:happens|to \w+)|no-?op|ha(?:s|ve) no effect)\b"
    r"(?![^.;]*\b(?:if|when|unless|otherwise|for an?)\b)"
    r"|\b(?:intentionally|deliberately) (?:left )?(?:empty|blank)|\bempty (?:on purpose|by default)"
    r"|\b(?:sub-?class(?:es)?|child class(?:es)?|derived class(?:es)?) "
    r"(?:must|should|may|can|will|need|ha(?:s|ve) to|override|implement)"
    r"|\b(?:overrid(?:e|den)|implement(?:ed)?)\b[^.;]{0,30}\b(?:in|by) (?:\w+ )?(?:sub-?|child |derived )class"
    r"|\boverride (?:this|me|it|to)\b|\b(?:can|may|should|must|to) be overridden"
    r"|\A\W*(?:an? |optional )*hook\b|\bnot (?:supported|implemented)(?: \w+ [\w ]+)?\W*\Z)",
    re.IGNORECASE,
)
_CONDITIONAL = re.compile(r"\b(?:if|when|unless|otherwise)\b[^.;]*\Z", re.IGNORECASE)
_ANNOUNCES_AN_EVENT = re.compile(r"\W*(?:called|invoked|triggered|fired)\b", re.IGNORECASE)
_EVENT = re.compile(r"_*(?:on|before|after|pre|post)_\w+|\w+_hook")
_DOES_NOTHING = re.compile(r"\b_*(?:Null[A-Z]|(?i:no_?op|dummy))")
_BASE = re.compile(r"_?(?:Base|Abstract)(?:[A-Z]\w*)?|\w+(?:Base|Mixin|Interface)")


def stubs_of(module: Module, workspace: Workspace) -> tuple[list[Function], list[str]]:
    """Return the documented stubs, and a remark on each empty function that is not taken for one."""
    stubs, remarks = [], []
    for function in module.functions:
        if function.is_stub and function.own_docstring.strip() and not function.is_declaration:
            if role := _role(module, function, workspace):
                name = function.qualified_name
                remarks.append(f"{name} is left empty, as {role}; to write it, name it")
            else:
                stubs.append(function)
    return stubs, remarks


def _role(module: Module, function: Function, workspace: Workspace) -> str | None:
    for decorator in function.node.decorator_list:
        name = (origin_of(decorator, module.origins) or dotted_name(decorator)).rpartition(".")[2]
        if name in _DECORATED:
            return _DECORATED[name]
        packages = {origin.partition(".")[0] for origin in module.origins.values()}
        if name == "callback" and "typer" in packages:
            return _DECORATED["group"]
    if specify(function).example_count:
        return None
    if subclass := _overriding(module, function, workspace):
        return f"{subclass} overrides it"
    text = " ".join(function.own_docstring.split())
    if any(not _CONDITIONAL.search(text[: found.start()]) for found in _SAYS_SO.finditer(text)):
        return "its docstring says"
    return _role_by_convention(function, text)


def _role_by_convention(function: Function, docstring: str) -> str | None:
    """`...` is how a stub is written, so only `pass` and `raise` are judged by tsubclass setting."""
    body, owner = statements_of(function.node), function.class_node
    if all(isinstance(statement, ast.Pass) for statement in body):
        if owner and (_EVENT.fullmatch(function.name) or _ANNOUNCES_AN_EVENT.match(docstring)):
            return "a hook"
        if _DOES_NOTHING.search(function.qualified_name):
            return "a no-op"
    if owner and not any(isinstance(statement, ast.Expr) for statement in body):
        bases = {
            *map(last_name, owner.bases),
            *(last_name(keyword.value) for keyword in owner.keywords),
        }
        if _BASE.fullmatch(owner.name) or bases & {"ABC", "ABCMeta"}:
            return "a method for subclasses to write"
    return None


def _overriding(module: Module, function: Function, workspace: Workspace) -> str | None:
    owner = class_of(workspace, workspace.routine(module, function))
    subclasses = (
        subclasses_of(Interpreter(workspace), owner)
        if owner and function.name not in BUILDERS
        else ()
    )
    return next((subclass.name for subclass in subclasses if subclass.defines(function.name)), None)
