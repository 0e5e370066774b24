"""The values that a type gives, and the calls that are spelled with them."""

import pytest

from slice_engine.syntax.module import Module
from slice_engine.witnesses.inputs import Inputs
from slice_engine.workspace.workspace import Workspace
from tests.support import code, function_with, load

TYPES = code("""
    import datetime as dt
    import enum
    from dataclasses import dataclass
    from decimal import Decimal
    from pathlib import Path
    from typing import Annotated, Any, Literal, NamedTuple, NewType

    class Mode(enum.Enum):
        FAST = 1
        SLOW = 2

    class Point(NamedTuple):
        x: int
        unit: str = "m"

    @dataclass
    class Node:
        value: int
        parent: "Node | None" = None

    class Shop:
        class Till:
            def __init__(self, fee: float): ...

    class Vague:
        def __init__(self, anything): ...

    Count = NewType("Count", int)
    Pair = tuple[int, str]
    Loop = list["Loop"]
    """)


def inputs_for(annotation):
    module = Module(TYPES + function_with("Do it.", f"x: {annotation}", "return x"))
    return Inputs(module, module.find("f"), Workspace())


@pytest.mark.parametrize(
    ("annotation", "argument"),
    [
        ("list[int]", "[1, 2, 3]"),
        ("list[Literal['on', 'off']]", '["on", "off", "on"]'),
        ("dict[str, Any]", '{"a": 1, "b": 2, "c": 3}'),
        ("Pair", '(3, "abc")'),
        ("Count", "3"),
        ("dt.date | None", "date(2024, 1, 4)"),
        ("dt.date | int", "3"),
        ("Decimal", 'Decimal("2.5")'),
        ("Path", 'Path("abc")'),
        ("tuple[Mode, Point]", "(Mode.FAST, Point(x=3))"),
        ("dict[str, Node]", '{"a": Node(3), "b": Node(2), "c": Node(4)}'),
        ("Shop.Till", "Shop.Till(2.5)"),
    ],
)
def test_the_first_call_has_the_annotated_type_and_every_other_value_can_be_made(
    annotation, argument
):
    inputs = inputs_for(annotation)
    first = inputs.converted(inputs.search.starts[0])
    assert inputs.call(first, lambda module, name: name) == f"f({argument})"
    names = load(inputs.module.text)
    for call in inputs.exploration.calls(100):
        exec("\n".join(call.source), {**names, "__file__": __file__})


@pytest.mark.parametrize("annotation", ["Any", "Path", "Vague", "Annotated[int, checked]", "Loop"])
def test_a_type_that_leaves_doubt_has_no_everyday_values(annotation):
    assert inputs_for(annotation).values["x"].ordinary == ()


def test_a_type_that_cannot_be_made_is_named():
    assert inputs_for("Socket | None").unsupported == {"x": "Socket | None"}
    assert inputs_for("Any").unsupported == {}
