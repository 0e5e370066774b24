"""What a sentence can refer to: the parameters, its entry, and the last subject."""

import re
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from slice_engine.contract.conditions import Arithmetic, Axis, Step
from slice_engine.contract.facts import ValueFacts
from slice_engine.contract.kinds import Kind
from slice_engine.readers.docstring.document import DocstringDocument
from slice_engine.readers.docstring.segments import Context
from slice_engine.syntax.signature import Parameter

Part = Step | int | Axis | Arithmetic

COLLECTIONS = (Kind.COLLECTION, Kind.MAPPING, Kind.ARRAY)
_ARRAY_TYPE = r"(?i)array|tensor|matrix"
_HOLDER_TYPE = r"(?i)\b(?:list|tuple|sequence|iterable|dict|mapping|callable|function|pair)"
_FIRST_NOUNS = r"((?:\w+ ){0,3}?\w+)(?:[.,:]| (?:of|for|to|in|at|that|which|used)\b)"
_NO_ARRAY = r"(?i)func|callable|callback|\bdict"
_HOLDER_OF_ARRAYS = _HOLDER_TYPE + r"\w*(?:\[| of )[\w.:`~ ]*(?:array|tensor|matri)"


class Subject(NamedTuple):
    parameter: str
    steps: tuple[Part, ...] = ()

    def then(self, step: Part) -> "Subject":
        return Subject(self.parameter, (*self.steps, step))


class Subjects(NamedTuple):
    members: tuple[Subject, ...]
    is_either: bool = False
    """Whether what is said need hold for only one of them."""
    is_denied: bool = False
    """Whether they are negated, as in "no item" or "neither"."""
    says_all: bool = False
    says_each: bool = False

    def then(self, step: Part) -> "Subjects":
        return self._replace(members=tuple(member.then(step) for member in self.members))

    @property
    def whole(self) -> str | None:
        """The name of the parameter, if the subject is one whole parameter."""
        is_whole = len(self.members) == 1 and not self.members[0].steps
        return self.members[0].parameter if is_whole else None


NOBODY = Subjects(())
"""The topic where a pronoun could mean either of two things."""


def named(*parameters: str) -> Subjects:
    return Subjects(tuple(map(Subject, parameters)))


def singular(noun: str) -> str:
    if len(noun) <= 2 or noun[-1] != "s" or noun.endswith(("ss", "us", "is")):
        return noun
    return re.sub("ies$", "y", re.sub("ices$", "ex", noun)).removesuffix("s")


class TextScope(Struct, frozen=True, eq=False):
    document: DocstringDocument
    context: Context
    entry_text: str = ""
    """All the words of the entry that the sentence stands in."""
    opens_entry: bool = False
    """Whether this sentence opens its entry, and so says what the parameter is."""
    has_demand: bool = False
    """Whether this sentence has already made a demand."""
    topic: Subjects | None = None
    """What "it" means."""
    learned: tuple[tuple[Subject, Kind], ...] = ()
    """What earlier demands have shown some subjects to be, the latest first."""

    @property
    def entry(self) -> tuple[str, ...]:
        return self.context.parameters

    @property
    def names(self) -> tuple[str, ...]:
        return self.document.signature.names

    def parameter(self, name: str) -> Parameter:
        parameters = self.document.signature.parameters
        return parameters[self.names.index(name)] if name in self.names else Parameter(name)

    def fact(self, name: str) -> ValueFacts:
        return self.document.facts[name]

    def declarations(self, name: str) -> tuple[str, str]:
        """Its annotation and its label, either of which may be empty."""
        return self.parameter(name).annotation or "", self.document.labels.get(name, "")

    def declared(self, name: str) -> str:
        return " ".join(self.declarations(name))

    def kind(self, subject: Subject | str) -> Kind:
        subject = Subject(subject) if isinstance(subject, str) else subject
        for known, kind in self.learned:
            if known == subject:
                return kind
        if not subject.steps:
            return self.fact(subject.parameter).kind
        last = subject.steps[-1]
        if last in (Step.ROWS, Step.COLUMNS):
            return Kind.COLLECTION
        is_item = isinstance(last, int) or last in (Step.EACH, Step.SOME, Step.KEYS, Step.VALUES)
        return Kind.ANY if is_item else Kind.NUMBER

    def knowing(self, subject: Subject, kind: Kind) -> "TextScope":
        return replace(self, learned=((subject, kind), *self.learned))

    def may_be_array(self, name: str) -> bool:
        """Whether a shape is its own, and not that of something that it holds or returns."""
        declared = self.declared(name)
        if re.search("shape|size", name) or self.fact(name).is_gathered:
            return False
        start = self.entry_text.partition("shape")[0]
        if not declared.strip() and re.search(_NO_ARRAY, f"{name} {start}"):
            return False
        if self.context.is_label:
            return True
        if re.search(_ARRAY_TYPE, declared):
            return not re.search(_HOLDER_OF_ARRAYS, declared)
        if dict(self.learned).get(Subject(name)) is Kind.ARRAY:
            return self.fact(name).kind is not Kind.CALLABLE
        is_plain = self.kind(name) in (Kind.ANY, Kind.COLLECTION, Kind.ARRAY, Kind.OBJECT)
        return is_plain and not re.search(_HOLDER_TYPE, f"{declared} {start}")

    def own(self) -> Subjects | None:
        """The subject of a sentence that names none."""
        return named(*self.entry) if self.entry else None

    def it(self) -> Subjects | None:
        return None if self.topic is NOBODY else self.topic or self.own()

    def them(self) -> Subjects | None:
        subjects = self.it()
        return self.items_of(subjects) if subjects and subjects.whole else subjects

    def the_input(self) -> Subjects | None:
        required = [name for name in self.names if self.parameter(name).default is None]
        return self.own() or _only(self.names) or _only(required)

    def input_that_is(self, kind: Kind) -> Subjects | None:
        """Resolve "the input must be a list" where just one parameter is a list."""
        return None if self.entry else _only(self._that_are(kind))

    def counted(self, noun: str) -> Subjects | None:
        """Resolve "each side" where the text mentions three sides, and there are three inputs."""
        count = len(self.names)
        spelled = ("two", "three", "four")[count - 2 : count - 1]
        said = rf"\b(?:{'|'.join([str(count), *spelled])}) {re.escape(singular(noun))}s\b"
        return self.all_inputs() if re.search(said, self.document.text) else None

    def all_inputs(self, count: int | None = None) -> Subjects | None:
        names = self.entry or self.names
        return named(*names) if len(names) > 1 and count in (None, len(names)) else None

    def input_at(self, index: int, kind: Kind | None = None) -> Subjects | None:
        names = self._that_may_be(kind) if kind else self.names
        return named(names[index]) if not self.entry and index < len(names) else None

    def all_with(self, kind: Kind, count: int | None = None) -> Subjects | None:
        names = self._that_are(kind)
        names = names if len(names) > 1 else self._that_may_be(kind)
        return named(*names) if len(names) == (count or max(len(names), 2)) else None

    def the_one_with(self, kind: Kind, *, is_input: bool = False) -> Subjects | None:
        """Resolve "the list" or, with `is_input`, "the input list"."""
        if self.entry:
            return self.own() if self.entry[0] in self._that_may_be(kind) else None
        if not is_input and self._may_be_result(kind):
            return None
        # In a method, "the list" is as likely to be the object itself.
        may_guess = is_input or not self.document.signature.receiver
        return _only(self._that_are(kind)) or _only(self._that_may_be(kind) if may_guess else [])

    def described(self, *words: str) -> Subjects | None:
        """Resolve "radius" to `inner_radius` or `r`, and "learning rate" to `lr`."""
        spellings = ["".join(words)]
        if len(words) > 1 if self.entry else not self.document.signature.receiver:
            spellings.append("".join(word[0] for word in words))
        names = self.entry or self.names
        exact = [name for name in names if name.lower().replace("_", "") in spellings]
        return _only(exact or [name for name in names if (_head(name),) == words])

    def glossed(self, *words: str) -> Subjects | None:
        """Resolve "the quantile" in an entry that opens with "Quantile to compute"."""
        start = re.match(_FIRST_NOUNS, self.entry_text.lower())
        is_its_name = start and start[1].split()[-len(words) :] == list(words)
        return self.own() if is_its_name and len(self.entry) == 1 else None

    def collection_of(self, noun: str) -> Subjects | None:
        """Resolve "score" to `scores` or `score_list`."""
        return _only([
            name
            for name in self.names
            if singular(noun) == singular(head := _head(name.removesuffix("_list")))
            and self.kind(name) not in (Kind.NUMBER, Kind.STRING, Kind.MAPPING)
            and (self.kind(name) in COLLECTIONS or head != singular(head))
        ])  # fmt: skip

    def collection(self) -> Subjects | None:
        """The owner of "each element" where the sentence names none."""
        if self.entry:
            return self.own()
        owners = dict.fromkeys(member.parameter for member in (self.topic or NOBODY).members)
        if owners and all(self.kind(name) is not Kind.NUMBER for name in owners):
            return named(*owners)
        known = [name for name in self.names if self.kind(name) in COLLECTIONS]
        return _only(known) or (None if self.document.signature.receiver else _only(self.names))

    def items_of(self, owners: Subjects | None, noun: str = "item") -> Subjects | None:
        if not owners:
            return None
        kinds = {self.kind(member) for member in owners.members}
        if kinds & {Kind.NUMBER, Kind.CALLABLE}:
            return None
        if noun == "key":
            return owners.then(Step.KEYS) if kinds <= {Kind.MAPPING, Kind.ANY} else None
        if Kind.MAPPING in kinds:
            return owners.then(Step.VALUES) if noun == "value" else None
        return owners.then(Step.EACH) if Kind.STRING not in kinds or noun == "character" else None

    def inner(self) -> Subjects | None:
        """Items that were said to be collections themselves: "those tuples"."""
        inner = [part for part, kind in self.learned if part.steps and kind is Kind.COLLECTION]
        return Subjects((inner[0],)) if inner else None

    def _may_be_result(self, kind: Kind) -> bool:
        noun = {Kind.STRING: "string", Kind.MAPPING: "dict"}.get(kind, "(?:list|array|tuple)")
        text = self.document.text.lower()
        is_returned = re.search(rf"\breturns? an? (?:\w+ )?{noun}", text)
        return bool(is_returned) and not re.search(r"\b(?:given|input|takes|accepts)\b", text)

    def _that_are(self, kind: Kind) -> list[str]:
        return [name for name in self.names if self.kind(name) is kind]

    def _that_may_be(self, kind: Kind) -> list[str]:
        # Code that measures or indexes its argument works on strings and arrays too.
        alike = (Kind.COLLECTION, Kind.ARRAY) if kind in (Kind.COLLECTION, Kind.STRING) else ()
        return [name for name in self.names if self.kind(name) in (kind, Kind.ANY, *alike)]


def _only(names: list[str] | tuple[str, ...]) -> Subjects | None:
    return named(*names) if len(names) == 1 else None


def _head(name: str) -> str:
    return name.lower().rstrip("_0123456789").rpartition("_")[2]
