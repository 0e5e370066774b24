"""Match a call's arguments to its callee's parameters, and list the values that they take."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from slice_engine.flow.outline import Call, Slot
from slice_engine.syntax import terms as t
from slice_engine.syntax.conversions import is_coerced
from slice_engine.syntax.nodes import UNKNOWN
from slice_engine.workspace.file import File
from slice_engine.workspace.meanings import Callee, Expression, expression
from slice_engine.workspace.resolver import Resolver
from slice_engine.workspace.slots import slots_of
from slice_engine.workspace.values import Evaluation
from slice_engine.workspace.workspace import Workspace

_MOST_ITEMS = 32
_MOST_TURNS = 256


class Bound(NamedTuple):
    given: dict[str, Expression | None]
    """What this very call passes."""
    implied: dict[str, Expression | None]
    """Defaults, and what `partial` has bound."""
    slots: Sequence[Slot]

    def uncoerced(self, values: dict[str, object]) -> dict[str, object]:
        """Return the values that reach the callee's checks as they were passed."""
        words = {slot.name: slot.type_words for slot in self.slots if slot.type_words}
        coerced = {name for name in words if is_coerced(values.get(name), words[name])}
        return {name: value for name, value in values.items() if name not in coerced}


class Turn(NamedTuple):
    """One time that a call is made."""

    values: dict[str, object]
    """The arguments that are known."""
    is_sure: bool
    """Whether it surely happens, unless other code has set one of the names in `via`."""
    via: set[tuple[File, str]]


def bind(workspace: Workspace, file: File, call: Call, callee: Callee) -> Bound | None:
    """Return None where the call does not fit, which may mean that it reaches something else."""
    definition = callee.routine.definition
    own = [expression(file, it) for it in call.arguments]
    positional = [(False, it) for it in callee.preset] + [(True, it) for it in own]
    positional = [] if definition.is_partial else positional[callee.needs_receiver :]
    named = {name: (False, it) for name, it in callee.preset_keywords}
    named |= {name: (True, expression(file, it)) for name, it in call.keywords}
    slots = slots_of(workspace, callee, named)
    in_order = [slot.name for slot in slots if slot.is_positional]
    passed = dict(zip(in_order, positional, strict=False))
    surplus = positional[len(in_order) :]
    is_open = call.is_open or (definition.is_partial and bool(own or callee.preset))
    for slot in slots:
        if slot.keyword in named:
            if slot.name in passed:
                return None
            passed[slot.name] = named.pop(slot.keyword)
        elif slot.name not in passed and not is_open:
            if slot.is_required and not slot.is_converted:
                return None
            passed[slot.name] = (
                False,
                expression(callee.routine.file, slot.default),
            )
    takes_others = definition.keywords or definition.is_partial or definition.is_generated
    if (surplus and not definition.variadic) or (named and not takes_others):
        return None
    if definition.variadic and not (is_open or callee.preset):
        passed[definition.variadic] = True, _gathered(file, "Tuple", [it for _, it in surplus])
    if definition.keywords and not (is_open or callee.preset_keywords):
        pairs = [(Expression(file, t.Literal(repr(key))), it) for key, (_, it) in named.items()]
        passed[definition.keywords] = True, _gathered(file, "Dict", [*sum(pairs, ())])
    passed |= {slot.name: (True, None) for slot in slots if slot.is_converted}
    return Bound(
        {name: it for name, (is_given, it) in passed.items() if is_given},
        {name: it for name, (is_given, it) in passed.items() if not is_given},
        slots,
    )


def turns_of(resolver: Resolver, file: File, call: Call, bound: Bound) -> Iterator[Turn]:
    terms = [it.term for it in bound.given.values() if it] + list(filter(None, call.premises))
    parts = (part for it in terms if type(it) is not t.Literal for part in t.parts_of(it))
    loops = sorted({it.loop: it for it in parts if isinstance(it, t.Item)}.items())
    arguments = {name: it for name, it in (bound.implied | bound.given).items() if it}
    choices = _choices(resolver, file, [item for _, item in loops], {})
    for items, is_sure, via in islice(choices, _MOST_TURNS):
        evaluation = Evaluation(resolver, items)
        verdicts = [evaluation.value(file, premise) for premise in call.premises]
        if all(verdicts) or evaluation.may_be_mutated:
            # A test on something unknown casts doubt on the call, unless all that it reads is.
            is_sure &= not any(
                verdict is UNKNOWN and not _reads_only_unknowns(evaluation, file, premise, items)
                for premise, verdict in zip(call.premises, verdicts, strict=True)
            )
            values = {name: evaluation.value(it.file, it.term) for name, it in arguments.items()}
            values = {name: value for name, value in values.items() if value is not UNKNOWN}
            yield Turn(values, is_sure and not evaluation.may_be_mutated, via | evaluation.via)


def _reads_only_unknowns(
    evaluation: Evaluation, file: File, premise: t.Term | None, items: dict[int, object]
) -> bool:
    if premise is None or items:
        return False
    names = (
        it for it in t.parts_of(premise) if isinstance(it, t.Variable | t.Global | t.Attribute)
    )
    return all(evaluation.value(file, it) is UNKNOWN for it in names)


def _gathered(file: File, kind: str, items: Sequence[Expression | None]) -> Expression | None:
    terms = tuple(it.term for it in items if it)
    return Expression(file, t.Operation(kind, terms)) if len(terms) == len(items) else None


def _choices(
    resolver: Resolver, file: File, loops: Sequence[t.Item], chosen: dict[int, object]
) -> Iterator[tuple[dict[int, object], bool, set[tuple[File, str]]]]:
    """Yield each way to pick the loops' items. An inner loop may run over an outer one's item."""
    if not loops:
        yield chosen, True, set()
        return
    loop, evaluation = loops[0], Evaluation(resolver, chosen)
    source = evaluation.value(file, loop.of)
    if not isinstance(source, list | tuple | range | str | dict | set | frozenset):
        yield from _choices(resolver, file, loops[1:], chosen)
        return
    is_ordered = not isinstance(source, set | frozenset)
    items = (
        source
        if isinstance(source, Sequence)
        else list(source)
        if is_ordered
        else sorted(source, key=repr)
    )
    ends = [*items[: _MOST_ITEMS // 2], *items[_MOST_ITEMS // 2 :][-_MOST_ITEMS // 2 :]]
    for index, item in enumerate(ends):
        is_first = is_ordered and not index
        is_reached = loop.reach >= (t.Reach.FIRST if is_first else t.Reach.ALL)
        for inner, is_sure, via in _choices(resolver, file, loops[1:], chosen | {loop.loop: item}):
            yield (
                inner,
                is_sure and is_reached and not evaluation.may_be_mutated,
                via | evaluation.via,
            )
