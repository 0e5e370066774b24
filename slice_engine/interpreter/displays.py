"""Evaluate what builds a collection: displays such as `[a, *b]`, and comprehensions."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator, Sequence

from slice_engine.interpreter.branches import running_frame
from slice_engine.interpreter.facts import assume
from slice_engine.interpreter.folding import items_of, state_of
from slice_engine.interpreter.machine import Frame, Machine
from slice_engine.interpreter.operators import decide
from slice_engine.interpreter.targets import assign
from slice_engine.interpreter.values import (
    Container,
    Raised,
    Undecided,
    Unknown,
    Value,
    is_too_large,
    operator_of,
)

_Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


def sequence(machine: Machine, node: ast.Tuple | ast.List | ast.Set, frame: Frame) -> Value:
    items, is_open = spread(machine, node.elts, frame)
    kind = tuple if isinstance(node, ast.Tuple) else list if isinstance(node, ast.List) else set
    return _collected(machine, kind, items, is_open)


def dictionary(machine: Machine, node: ast.Dict, frame: Frame) -> Value:
    pairs, is_open = [], False
    for key, value_node in zip(node.keys, node.values, strict=True):
        if key:
            pairs.append((machine.evaluate(key, frame), machine.evaluate(value_node, frame)))
            continue
        value = machine.evaluate(value_node, frame)
        if type(value) is Container and value.type is dict and value.is_known:
            pairs += value.content.items()
        else:
            machine.escaping(value)
            is_open = True
    return _collected(machine, dict, pairs, is_open)


def comprehension(machine: Machine, node: _Comprehension, frame: Frame) -> Value:
    inner = machine.heap.made(Frame(frame.part, frame, frame.prefix))
    items: list[Value] = []
    premises: list[Value] = []
    is_open = False

    def doubtfully(run: Callable[[], None], tested: ast.AST, test: Value) -> None:
        nonlocal is_open
        is_open = True
        premises.append(test)

        def taken() -> bool:
            assume(machine.heap, test, True)
            run()
            return True

        if machine.watches(frame):
            machine.note_undecided(tested)
        start = machine.heap.mark
        machine.either(running_frame(machine, frame), taken, lambda: True, test)
        machine.heap.widen(start)

    def loop(clauses: Sequence[ast.comprehension], tests: Sequence[ast.expr] = ()) -> None:
        machine.step()
        if tests:
            test = machine.evaluate(tests[0], inner)
            if (holds := decide(machine, test)) is None:
                doubtfully(lambda: loop(clauses, tests[1:]), tests[0], test)
            elif holds:
                loop(clauses, tests[1:])
        elif clauses:
            clause, source = clauses[0], machine.evaluate(clauses[0].iter, inner)
            try:
                values, before = items_of(machine, source), state_of(source)
                for value in values:
                    assign(machine, clause.target, value, inner)
                    loop(clauses[1:], clause.ifs)
                    if state_of(source) is not before:
                        raise Undecided
            except Undecided:
                assign(machine, clause.target, item_of(machine, source), inner)
                doubtfully(
                    lambda: loop(clauses[1:], clause.ifs), clause.target, Unknown("turn", (source,))
                )
        elif isinstance(node, ast.DictComp):
            items.append((machine.evaluate(node.key, inner), machine.evaluate(node.value, inner)))
        else:
            items.append(machine.evaluate(node.elt, inner))

    checkpoint, is_lazy = machine.checkpoint(), isinstance(node, ast.GeneratorExp)
    refusals = len(machine.refusals)
    if is_lazy and machine.watches(frame):
        for clause in node.generators:  # A generator's reader may stop before the failing item.
            machine.note_undecided(clause.target)
    try:
        loop(node.generators)
    except Raised:
        if not is_lazy:
            raise
        is_open = True
        machine.possible_raises += 1
    finally:
        machine.unwind(checkpoint)
    if is_lazy:
        machine.doubt_refusals(refusals)
    if is_open and machine.is_symbolic:
        return Unknown("each", (tuple(premises), *items))
    kinds: dict[type, type] = {ast.ListComp: list, ast.SetComp: set, ast.DictComp: dict}
    return _collected(machine, kinds.get(type(node), Iterator), items, is_open)


def spread(machine: Machine, nodes: Sequence[ast.expr], frame: Frame) -> tuple[list[Value], bool]:
    """Return the values up to the first `*` that is not known, and whether there is one."""
    values, is_open = [], False
    for node in nodes:
        if type(node) is not ast.Starred and not is_open:
            values.append(machine.evaluate(node, frame))
            continue
        value = machine.evaluate(node.value if isinstance(node, ast.Starred) else node, frame)
        try:
            items = items_of(machine, value) if isinstance(node, ast.Starred) else [value]
        except Undecided:
            items, is_open = [value], True
            machine.possible_raises += 1
        if is_open:
            machine.heap.escape(*items)
        else:
            values += items
    return values, is_open


def item_of(machine: Machine, source: Value) -> Value:
    """Return any one item of something that we cannot list."""
    machine.heap.escape_items(source)
    if type(source) is Container and source.type is Iterator:
        machine.heap.escape(source)
    if operator_of(source) == "range" and not machine.is_symbolic:
        start = source.operands[0] if len(source.operands) > 1 else 0
        if type(start) is int:  # Of a range with an unknown end, the first item is still known.
            return machine.unknown("one of", "", start)
    return machine.unknown("item", source)


def _collected(machine: Machine, kind: type, items: list[Value], is_open: bool) -> Value:
    try:
        if not (is_open or (kind is tuple and is_too_large(items))):
            content = items if kind in (list, Iterator) else kind(items)
            return content if kind is tuple else machine.heap.container(kind, content)
    except (Undecided, TypeError):
        machine.possible_raises += 1
    machine.heap.escape(*items)
    return Unknown(type=tuple) if kind is tuple else machine.heap.container(kind, None)
