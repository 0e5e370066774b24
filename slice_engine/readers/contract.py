"""All that one callable's own block tells of its contract, as plain data that can be cached."""

from dataclasses import dataclass, replace

from slice_engine.contract.conditions import Condition
from slice_engine.flow.block import Flow
from slice_engine.readers.docstring.specification import specify
from slice_engine.syntax.function import Function


@dataclass(frozen=True)
class Contract:
    """Its spans count from the start of the block."""

    documented: tuple[Condition, ...] = ()


def read_contract(function: Function, flow: Flow) -> Contract | None:
    if not (function.docstring and function.signature.parameters):
        return None
    documented = tuple(
        replace(it, span=function.locate(it.span).shifted(-function.block.origin))
        for it in specify(function).conditions
    )
    return Contract(documented) if documented else None
