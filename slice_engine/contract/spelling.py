"""Constants and operands as Python spells them."""

import math

from slice_engine.contract import conditions as c
from slice_engine.contract.conditions import Operand


def operand_code(operand: Operand | str) -> str:
    match operand:
        case c.Constant(value):
            return literal_code(value)
        case c.Argument(name):
            return name
        case c.LengthOf(name):
            return f"len({name})"
        case c.SizeOf(name, axis):
            return f"{name}.shape[{axis}]"
        case c.Arithmetic(parts):
            return calculation_code([operand_code(part) for part in parts])
    return operand


def literal_code(value: object) -> str:
    """Return a literal, in double quotes where that needs no more escapes."""
    if isinstance(value, float) and not math.isfinite(value):
        return f'float("{value}")'
    code = repr(value)
    if isinstance(value, str | bytes) and code.endswith("'") and '"' not in code:
        prefix, _, text = code[:-1].partition("'")
        return f'{prefix}"{text}"'
    return code


def calculation_code(parts: list[str]) -> str:
    return " ".join(parts).replace("( ", "(").replace(" )", ")")
