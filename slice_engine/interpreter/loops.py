"""Execute loops: turn by turn while the turns are known, and then once for all the rest."""

import ast
from collections.abc import Callable

from slice_engine.interpreter import calls
from slice_engine.interpreter.branches import branch, evaluate_test
from slice_engine.interpreter.displays import item_of
from slice_engine.interpreter.expressions import evaluate
from slice_engine.interpreter.folding import items_of, state_of
from slice_engine.interpreter.machine import Frame, Machine
from slice_engine.interpreter.operators import decide
from slice_engine.interpreter.syntax import names_bound_by, names_changed_by
from slice_engine.interpreter.targets import assign, set_name
from slice_engine.interpreter.values import Undecided, Unknown, Value

_MOST_TURNS = 60
_MOST_PASSES = 3


def execute_for(machine: Machine, node: ast.For | ast.AsyncFor, frame: Frame) -> bool:
    source = evaluate(machine, node.iter, frame)
    try:
        # Of a long range, the first turns are still known.
        items = items_of(machine, source[: _MOST_TURNS + 1] if type(source) is range else source)
    except Undecided:
        items = None

    before = state_of(source)

    def turn(index: int) -> bool | None:
        if state_of(source) is not before:  # The body has changed it, as with a list of work to do.
            return None
        if items is None or (index >= _MOST_TURNS and index < len(items)):
            return None
        if index < len(items):
            assign(machine, node.target, items[index], frame)
        return index < len(items)

    def any_turn() -> Value:
        machine.heap.escape(items)
        assign(machine, node.target, item_of(machine, source), frame)
        return Unknown("turn", (source,))

    return _loop(machine, node, frame, turn, any_turn)


def execute_while(machine: Machine, node: ast.While, frame: Frame) -> bool:
    def turn(index: int) -> bool | None:
        is_short = index < _MOST_TURNS and not machine.watches(frame)
        return decide(machine, evaluate_test(machine, node.test, frame)) if is_short else None

    return _loop(machine, node, frame, turn, lambda: evaluate_test(machine, node.test, frame))


def _loop(
    machine: Machine,
    node: ast.For | ast.AsyncFor | ast.While,
    frame: Frame,
    turn: Callable[[int], bool | None],
    any_turn: Callable[[], Value],
) -> bool:
    """`turn` starts a numbered turn, if it is known whether there is one."""
    start, checkpoint = len(frame.exits), machine.checkpoint()
    goes_on, index = True, 0
    while goes_on and (has_turn := turn(index)) is not False:
        is_watched_in_doubt = len(frame.exits) > start and machine.watches(frame)
        if has_turn is None or is_watched_in_doubt:
            goes_on = _unknown_turns(machine, node, frame, any_turn)
            break
        goes_on = machine.execute_until_exit(node.body, frame, start)
        goes_on, _ = calls.merged_exits(machine, frame, ast.Continue, goes_on, start)
        index += 1
    machine.unwind(checkpoint)
    end = len(frame.exits)
    goes_on = goes_on and machine.execute_until_exit(node.orelse, frame, start)
    later = frame.exits[end:]  # A `break` after `else` leaves the loop around this one.
    del frame.exits[end:]
    goes_on, _ = calls.merged_exits(machine, frame, ast.Break, goes_on, start)
    frame.exits += later
    return goes_on


def _unknown_turns(
    machine: Machine,
    node: ast.For | ast.AsyncFor | ast.While,
    frame: Frame,
    any_turn: Callable[[], Value],
) -> bool:
    """Run a loop's body on a state that holds for every turn. Return whether the loop can end."""
    heap, start = machine.heap, len(frame.exits)
    for name in names_bound_by(node):
        if name in frame.entries:
            heap.escape(frame.entries[name])
            set_name(machine, frame, name, machine.unknown("either", frame.entries[name]))
    # The first pass would find this out too, and then have to be run again.
    heap.escape(*map(frame.entries.get, names_changed_by(node)))
    checkpoint, holds, refusals = machine.checkpoint(), None, len(machine.refusals)

    def body() -> bool:
        goes_on = machine.execute_until_exit(node.body, frame, start)
        return calls.merged_exits(machine, frame, ast.Continue, goes_on, start)[0]

    for remaining in reversed(range(_MOST_PASSES)):
        mark = heap.mark
        test = any_turn()
        if (holds := decide(machine, test)) is False:
            break
        tested = node.test if isinstance(node, ast.While) else node.target
        branch(machine, frame, tested, test, body, lambda: True, is_arm=False)
        if not heap.widen(mark):
            break
        if remaining:  # The next turn may go another way, so what this one showed is not sure.
            machine.unwind(checkpoint, retract=True)
            del frame.exits[start:], machine.refusals[refusals:]
        else:
            heap.escape(*frame.entries.values())
    if len(frame.exits) > start:  # An earlier turn may have left the loop.
        machine.doubt_refusals(refusals)
    return holds is not True
