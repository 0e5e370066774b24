"""Calls that may tell bodies apart, where the everyday inputs could not.

They stray further from the examples than a caller may be allowed to. So they can show that two
bodies differ, and never that one is wrong.
"""

import ast
import random
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest

from slice_engine.syntax.nodes import walk
from slice_engine.witnesses.calls import RECEIVER, Made, plain
from slice_engine.witnesses.containers import items_of, rebuilt
from slice_engine.witnesses.exploration import Call, Exploration, Start
from slice_engine.witnesses.values import SCALARS, like
from slice_engine.witnesses.variations import varied

_MOST_CALLS = 400
_MOST_BASES = 6
_MOST_CONSTANTS = 24
_LONGEST_TEXT = 20
_VARIATIONS = 4
_OF_EVERY_TYPE: list[object] = [
    None, 0, 1, 2, -1, 2.5, True, "", "a", b"a", [], [1, 2], (1, 2), {}, {"a": 1},
    Made("str"), Made("bool"), Made("(lambda *values: values[0])"),
]  # fmt: skip
_ODD_TEXTS = ("a b", "A", "aB", "1", "-1", "1.5", " a ", "a\nb", "é", "a_b-c.d/e")
_TESTS_A_TYPE = re.compile(r"\b(?:isinstance|callable|hasattr|type|None|TypeError)\b")


def contrasting_calls(
    exploration: Exploration, written: Sequence[Start], bodies: Sequence[ast.AST]
) -> list[Call]:
    """Return the `written` calls, and then those that the bodies' own constants and tests suggest."""
    bases = exploration.starts[:_MOST_BASES]
    if not bases:
        return []
    # An argument that could not be read from a written call is taken from the first example.
    first, defaults = bases[0], exploration.parameters.defaults
    starts = [first.having({**defaults, **start.values}) for start in written]
    pools = _Pools(exploration, [*bases, *starts], bodies)
    columns = [
        [base.having({name: value}) for value in pools.near(name, base.values.get(name))]
        for base in bases
        for name in exploration.ranges
    ]
    # Across the columns first, so that the limit leaves some values for every argument.
    singles = (call for row in zip_longest(*columns) for call in row if call)
    candidates = chain(starts, islice(singles, _MOST_CALLS * 2 // 3), pools.drawn(bases + starts))
    allowed = {call.source: call for call in candidates if call.is_allowed}
    return list(allowed.values())[:_MOST_CALLS]


class _Pools:
    def __init__(
        self, exploration: Exploration, starts: Sequence[Call], bodies: Sequence[ast.AST]
    ) -> None:
        self._exploration, self._starts, self._draw = exploration, starts, random.Random(0)
        constants = _constants(bodies)
        numbers = [value for value in constants if isinstance(value, int | float)]
        self._numbers = [number + step for step in (0, -1, 1) for number in numbers]
        self._texts = [value for value in constants if isinstance(value, str)]
        tests_types = any(_TESTS_A_TYPE.search(ast.unparse(body)) for body in bodies)
        self._is_any_type_open = tests_types or not starts[0].start.is_example
        self._known: dict[tuple[str, str], list[object]] = {}

    def near(self, name: str, value: object) -> list[object]:
        """Return values to pass in place of one, the likeliest to matter first."""
        key = name, repr(value)
        if key not in self._known:
            own = self._exploration.ranges[name]
            written = (start.values[name] for start in self._starts if name in start.values)
            others: list[object] = _OF_EVERY_TYPE if self._may_change_type(name, value) else []
            if name in self._exploration.parameters.signature.starred and isinstance(value, tuple):
                others = [(value,), *((other, *value[1:]) for other in others)]
            kinds: list[Iterable[object]] = [
                self._of_its_type(value),
                others,
                [*own.values, *own.guesses],
                written,
            ]
            mixed = (item for row in zip_longest(*kinds, fillvalue=value) for item in row)
            self._known[key] = list({repr(item): item for item in mixed}.values())
        return self._known[key]

    def drawn(self, starts: Sequence[Call]) -> Iterator[Call]:
        """Yield calls with several arguments changed, since a branch may need them together."""
        draw, names = self._draw, list(self._exploration.ranges)
        for _ in range(_MOST_CALLS if names else 0):
            call = draw.choice(starts)
            for name in draw.choices(names, k=draw.randint(1, 3)):
                value = call.values.get(name)
                call = call.having({name: draw.choice([*self.near(name, value), value])})
            yield call

    def _may_change_type(self, name: str, value: object) -> bool:
        parameters = self._exploration.parameters
        if name == RECEIVER or (name in parameters.signature.starred and isinstance(value, dict)):
            return False
        is_declared = bool(parameters.values[name].ordinary)
        return not is_declared and (value is None or self._is_any_type_open)

    def _of_its_type(self, value: object) -> list[object]:
        variations = [varied(value, self._draw) for _ in range(_VARIATIONS)]
        match value:
            case bool():
                return [not value]
            case int() | float():
                numbers = [
                    number for number in self._numbers if isinstance(number, int | type(value))
                ]
                return [*like(value).edges, -value, *numbers, value * 1000, *variations]
            case str():
                texts = [*self._texts, *_ODD_TEXTS]
                joined = (both for text in texts for both in (text, text + value, value + text))
                return [*SCALARS["str"].edges, *variations, *joined]
            case list() | tuple() | set() | dict():
                items = items_of(value)
                lists = [[], items[:1], items * 2]
                if items and not isinstance(value, dict):
                    first = [*self._of_its_type(items[0])[:_VARIATIONS], None]
                    lists += ([other, *items] for other in first)
                return [*(new for own in lists for new in rebuilt(value, own)), *variations]
            case Made() if (content := plain(value)) is not value:
                return [*variations, *self._of_its_type(content)]
        return variations


def _constants(bodies: Sequence[ast.AST]) -> Sequence[object]:
    """Return the numbers and short texts in the bodies. Those that some body lacks come first."""
    each = [
        {
            node.value: None
            for node in walk(body)
            if isinstance(node, ast.Constant) and type(node.value) in (int, float, str)
            if len(str(node.value)) <= _LONGEST_TEXT
        }
        for body in bodies
    ]
    every = list(dict.fromkeys(chain(*each)))
    return sorted(every, key=lambda value: all(value in own for own in each))[:_MOST_CONSTANTS]
