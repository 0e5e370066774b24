"""Match a call's arguments to parameters. The arguments may be syntax or values."""

import ast
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeVar

from slice_engine.syntax.nodes import FunctionNode, defaults_of, per_node

_Argument = TypeVar("_Argument")


class ParameterList(NamedTuple):
    positional: Sequence[str]
    keywords: dict[str, str]
    """The parameter that each keyword names."""
    defaults: dict[str, object]
    variadic: str | None = None
    gathering: str | None = None


@per_node
def parameters_in(function: FunctionNode | ast.Lambda) -> ParameterList:
    spec = function.args
    positional = [node.arg for node in (*spec.posonlyargs, *spec.args)]
    named = [node.arg for node in (*spec.args, *spec.kwonlyargs)]
    defaults: dict[str, object] = {**defaults_of(function)}
    variadic, gathering = (node.arg if node else None for node in (spec.vararg, spec.kwarg))
    return ParameterList(
        positional, dict(zip(named, named, strict=True)), defaults, variadic, gathering
    )


def match_arguments(
    parameters: ParameterList, positional: Sequence[_Argument], keywords: Mapping[str, _Argument]
) -> tuple[dict[str, _Argument], dict[str, _Argument]] | None:
    """Return each named parameter's argument and the extra keywords, or None if they do not fit."""
    if len(positional) > len(parameters.positional) and not parameters.variadic:
        return None
    bound, extras = dict(zip(parameters.positional, positional, strict=False)), {}
    for keyword, value in keywords.items():
        if (name := parameters.keywords.get(keyword)) is None:
            extras[keyword] = value
        elif name in bound:
            return None
        else:
            bound[name] = value
    return bound, extras
