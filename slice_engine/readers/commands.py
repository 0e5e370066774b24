"""Read what the options of click and Typer let through to a command's parameters."""

import ast
from collections.abc import Iterator

from slice_engine.syntax.function import OPTION_DECORATORS, Function
from slice_engine.syntax.nodes import (
    UNKNOWN,
    code_of,
    defaults_of,
    keyword_of,
    last_name,
    literal_value,
    parameter_nodes,
)
from slice_engine.syntax.type_hints import annotated_parts

_CLICK_DECORATORS = OPTION_DECORATORS.union(
    "command group pass_context pass_obj version_option help_option".split()
)
_RANGE = ("min", "max", "min_open", "max_open", "clamp")
_TYPES = {
    **dict.fromkeys(["int", "float", "str", "bool", "INT", "FLOAT", "STRING", "BOOL"], ()),
    **dict.fromkeys(["IntRange", "FloatRange"], _RANGE),
    "Choice": ("choices", "case_sensitive"),
}
"""The types that we read, with their parameters."""
_UNREADABLE = frozenset({"**", "callback", "parser", "cls", "clamp", "multiple", "nargs"})
"""With one of these, the parameter gets something other than the one value that was tested."""


def read_options(function: Function) -> Iterator[tuple[str, str, ast.expr]]:
    """Yield each parameter, the code of a test that its option makes ("" if unread), and the option."""
    decorators, defaults = function.node.decorator_list, defaults_of(function.node)
    options = {
        _parameter_of(decorator): decorator
        for decorator in decorators
        if isinstance(decorator, ast.Call) and last_name(decorator) in OPTION_DECORATORS
    }
    others = [
        decorator for decorator in decorators if last_name(decorator) not in _CLICK_DECORATORS
    ]
    for argument in parameter_nodes(function.node):
        name = argument.arg
        places = [defaults.get(name), *annotated_parts(argument.annotation)[1:]]
        of_typer = (place for place in places if last_name(place) in ("Option", "Argument"))
        if isinstance(option := options.get(name) or next(of_typer, None), ast.Call):
            yield from ((name, test, option) for test in _tests(option, name))
        if 0 < len(others) < len(decorators):
            # A command's other decorator may check it, or be an option that several commands share.
            yield name, "", others[0]


def _parameter_of(option: ast.Call) -> str:
    """As click does: take a bare name, or else the first of the flags with the most dashes."""
    names = [name for name in map(literal_value, option.args) if isinstance(name, str)]
    if last_name(option) == "option" and (bare := next(filter(str.isidentifier, names), None)):
        return bare
    flag = max(names, key=lambda name: name.startswith("--"), default="")
    return flag.partition("/")[0].strip("- ").replace("-", "_").lower()


def _tests(option: ast.Call, name: str) -> Iterator[str]:
    kind = keyword_of(option, "type") or keyword_of(option, "click_type")
    parameters = _TYPES.get(last_name(kind)) if kind else ()
    given = _arguments_of(option, ())
    if isinstance(kind, ast.Call):
        given |= _arguments_of(kind, parameters or ())
    switches = {key: literal_value(value) for key, value in given.items()}
    is_open = {end: switches.get(f"{end}_open", False) for end in ("min", "max")}
    if parameters is None or UNKNOWN in is_open.values() or any(map(switches.get, _UNREADABLE)):
        yield ""
        return
    if "choices" in given:
        yield f"{name} in ({code_of(given['choices'])})"
    for end, operator in (("min", ">"), ("max", "<")):
        if end in given:
            yield f"{name} {operator}{'=' * (not is_open[end])} ({code_of(given[end])})"


def _arguments_of(call: ast.Call, parameters: tuple[str, ...]) -> dict[str, ast.expr]:
    """Return the arguments by name, without those that are None. `**` stands for unpacked ones."""
    given = dict(zip(parameters, call.args, strict=False))
    if parameters and any(isinstance(argument, ast.Starred) for argument in call.args):
        return {"**": call}
    given |= {keyword.arg or "**": keyword.value for keyword in call.keywords}
    return {name: value for name, value in given.items() if literal_value(value) is not None}
