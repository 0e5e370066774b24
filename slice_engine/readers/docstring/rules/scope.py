"""What a sentence can refer to: the parameters, its entry, and what was just spoken of."""

from dataclasses import dataclass, replace

from slice_engine.contract.conditions import (
    About,
    Arithmetic,
    Axis,
    IsType,
    Kind,
    Of,
    Predicate,
    Step,
    conjuncts,
)
from slice_engine.contract.facts import Fact, Facts, Shape

COLLECTIONS = (Shape.ITEMS, Shape.MAPPING, Shape.ARRAY)
_NOT_INPUTS = frozenset(
    "result results output outputs answer function method return caller user object class code "
    "implementation solution program".split()
)
# A parameter `a` or `p` is not short for one of these.
_ANY_INPUT = frozenset("argument arg parameter param input".split())
_SHAPE_OF_KIND = {
    **dict.fromkeys([Kind.INTEGER, Kind.NUMBER], Shape.NUMBER),
    **dict.fromkeys([Kind.LIST, Kind.TUPLE, Kind.SET, Kind.ITERABLE], Shape.ITEMS),
    Kind.STRING: Shape.TEXT,
    Kind.MAPPING: Shape.MAPPING,
}
_COUNTER_NAMES = frozenset("n k m i num count size index".split())


@dataclass(frozen=True)
class Subject:
    parameter: str
    steps: tuple[Step | int | Axis | Arithmetic, ...] = ()

    def then(self, step: Step | int | Axis | Arithmetic) -> "Subject":
        return Subject(self.parameter, (*self.steps, step))


@dataclass(frozen=True)
class Subjects:
    members: tuple[Subject, ...]
    is_either: bool = False
    """Whether what is said need hold for only one of them."""
    is_denied: bool = False
    """Whether they are spoken of as "no item" or "neither"."""
    is_vague: bool = False
    """Whether the words, such as "the list", could as well mean the result."""
    says_all: bool = False

    def then(self, step: Step | int | Axis | Arithmetic) -> "Subjects":
        return replace(self, members=tuple(member.then(step) for member in self.members))


def named(*parameters: str) -> Subjects:
    return Subjects(tuple(map(Subject, parameters)))


def singular(noun: str) -> str:
    for ending, replacement in (
        ("ies", "y"),
        ("ices", "ex"),
        ("xes", "x"),
        ("ss", "ss"),
        ("s", ""),
    ):
        if noun.endswith(ending) and len(noun) > 2:
            return noun.removesuffix(ending) + replacement
    return noun


@dataclass(frozen=True)
class Scope:
    facts: Facts
    entry: tuple[str, ...] = ()
    topic: Subjects | None = None
    """What "it" means."""
    nested: Subjects | None = None
    """Items that were said to be collections themselves: "those tuples"."""
    units: frozenset[str] = frozenset()
    """The units of measure that the docstring and the parameter names mention."""
    collectives: frozenset[str] = frozenset()
    """Nouns that the docstring counts to the number of parameters, as in "the three sides"."""
    result_sorts: frozenset[Shape] = frozenset()
    """What the docstring says is returned, and so what "the list" may mean instead."""

    def learning(self, predicate: Predicate) -> "Scope":
        """Return the scope for what follows, once this has been demanded."""
        scope = self
        for part in conjuncts(predicate):
            match part:
                case About(name, IsType(kinds)):
                    shapes = {_SHAPE_OF_KIND.get(kind, Shape.MIXED) for kind in kinds}
                    shape = shapes.pop() if len(shapes) == 1 else Shape.MIXED
                    scope = replace(scope, facts=scope.facts.with_shape(name, shape))
                case About(name, Of(Step.EACH, item)) if any(map(_is_container, conjuncts(item))):
                    scope = replace(scope, nested=named(name).then(Step.EACH))
        return scope

    def own(self) -> Subjects | None:
        """The subject of a sentence that names none."""
        return named(*self.entry) if self.entry else None

    def it(self) -> Subjects | None:
        return self.topic or self.own()

    def them(self) -> Subjects | None:
        subjects = self.it()
        if subjects and len(subjects.members) == 1 and not subjects.members[0].steps:
            return self.items_of(subjects) if self._is_collection(subjects) else None
        return subjects

    def each_of_them(self) -> Subjects | None:
        subjects = self.it() or self.collection()
        if subjects and len(subjects.members) == 1 and not subjects.members[0].steps:
            return self.items_of(subjects)
        return subjects and replace(subjects, says_all=True)

    def the_input(self) -> Subjects | None:
        required = [fact.name for fact in self.facts.parameters if fact.is_required]
        return self.own() or _only(self.facts.names) or _only(required)

    def all_inputs(self, count: int | None = None) -> Subjects | None:
        names = self.entry if len(self.entry) > 1 else self.facts.names
        return named(*names) if names and count in (None, len(names)) else None

    def counted(self, noun: str) -> Subjects | None:
        return self.all_inputs() if singular(noun) in self.collectives else None

    def inputs_that_fit(self, predicate: Predicate, count: int) -> Subjects | None:
        """Resolve "the input must be a list" where just that many parameters are lists."""
        kinds = [part.kinds[0] for part in conjuncts(predicate) if isinstance(part, IsType)]
        shape = _SHAPE_OF_KIND.get(kinds[0]) if kinds else None
        names = [fact.name for fact in self.facts.parameters if fact.shape is shape]
        return named(*names) if len(names) == count else None

    def input_at(self, index: int, shape: Shape | None = None) -> Subjects | None:
        names = self._with_shape(shape) if shape else self.facts.names
        return named(names[index]) if -len(names) <= index < len(names) else None

    def all_with(self, shape: Shape, count: int | None = None) -> Subjects | None:
        names = self._with_shape(shape)
        return named(*names) if len(names) == (count or max(len(names), 2)) else None

    def the_one_with(self, shape: Shape, *, is_input: bool = False) -> Subjects | None:
        """Resolve "the list" or, with `is_input`, "the input list"."""
        if self.entry:
            return self.own() if self._may_be(self.facts[self.entry[0]], shape) else None
        if shape in self.result_sorts and not is_input:
            return None
        known = [fact.name for fact in self.facts.parameters if fact.shape is shape]
        # In a method, "the list" is as likely to be the object itself.
        may_guess = is_input or not self.facts.is_method
        found = _only(known) or (_only(self._with_shape(shape)) if may_guess else None)
        return found and replace(found, is_vague=not is_input)

    def described(self, noun: str) -> Subjects | None:
        """Resolve "the radius" to `radius`, `inner_radius` or `r`."""
        if noun in _NOT_INPUTS:
            return None
        names = self.entry or self.facts.names
        by_head = [name for name in names if _head(name) == noun]
        short = [name for name in names if len(name) < len(noun) and noun.startswith(name.lower())]
        may_be_short = not self.facts.is_method and singular(noun) not in _ANY_INPUT
        found = _only(by_head or (short if may_be_short else []))
        return found and replace(found, is_vague=True)

    def spelled_out(self, *words: str) -> Subjects | None:
        """Resolve "page size" to `page_size`, and "learning rate" to `lr`."""
        spellings = ("".join(words), "".join(word[0] for word in words))
        return _only([n for n in self.facts.names if n.lower().replace("_", "") in spellings])

    def collection_of(self, noun: str) -> Subjects | None:
        """Resolve "score" to the items of `scores` or `score_list`."""
        owners = [
            fact.name
            for fact in self.facts.parameters
            if fact.shape not in (Shape.NUMBER, Shape.TEXT, Shape.MAPPING)
            and singular(noun) == singular(_head(fact.name.removesuffix("_list")))
            and (fact.shape in COLLECTIONS or _head(fact.name) != singular(_head(fact.name)))
        ]
        return _only(owners)

    def collection(self) -> Subjects | None:
        """The owner of "each element" where the sentence names none."""
        if self.entry:
            return self.own()
        if self.topic:
            owners = dict.fromkeys(member.parameter for member in self.topic.members)
            if all(self.facts[name].shape is not Shape.NUMBER for name in owners):
                return named(*owners)
        known = [fact.name for fact in self.facts.parameters if fact.shape in COLLECTIONS]
        found = _only(known) or (None if self.facts.is_method else _only(self.facts.names))
        return found and replace(found, is_vague=True)

    def items_of(self, owners: Subjects | None, noun: str = "item") -> Subjects | None:
        if not owners:
            return None
        shapes = {self.facts[m.parameter].shape for m in owners.members if not m.steps}
        if shapes & {Shape.NUMBER, Shape.CALLABLE, Shape.OBJECT}:
            return None
        if noun == "key":
            return owners.then(Step.KEYS) if shapes <= {Shape.MAPPING, Shape.UNKNOWN} else None
        if Shape.MAPPING in shapes:
            return owners.then(Step.VALUES) if noun == "value" else None
        return owners.then(Step.EACH) if Shape.TEXT not in shapes or noun == "character" else None

    def _is_collection(self, subjects: Subjects) -> bool:
        return self.facts[subjects.members[0].parameter].shape in (*COLLECTIONS, Shape.UNKNOWN)

    def _with_shape(self, shape: Shape) -> list[str]:
        return [fact.name for fact in self.facts.parameters if self._may_be(fact, shape)]

    def _may_be(self, fact: Fact, shape: Shape) -> bool:
        if fact.shape is Shape.UNKNOWN:
            return shape is Shape.NUMBER or fact.name.lower() not in _COUNTER_NAMES
        # Code that measures or indexes its argument works on strings and arrays too.
        return fact.shape is shape or (
            fact.shape in (Shape.ITEMS, Shape.ARRAY) and shape in (Shape.ITEMS, Shape.TEXT)
        )


def _only(names: list[str]) -> Subjects | None:
    return named(*names) if len(names) == 1 else None


def _head(name: str) -> str:
    return name.lower().rstrip("_0123456789").rpartition("_")[2]


def _is_container(predicate: Predicate) -> bool:
    return isinstance(predicate, IsType) and _SHAPE_OF_KIND.get(predicate.kinds[0]) is Shape.ITEMS
