"""The type of each parameter, wherever that is said, and a search among values of those types."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from slice_engine.contract import conditions as c
from slice_engine.contract import qualities as q
from slice_engine.contract.conditions import Condition, Predicate, Step
from slice_engine.contract.evaluate import Arguments
from slice_engine.contract.kinds import ARRAYS, Kind
from slice_engine.readers.docstring.segments import Form
from slice_engine.readers.docstring.specification import Specification
from slice_engine.syntax.nodes import UNKNOWN
from slice_engine.syntax.signature import Parameter, Signature
from slice_engine.witnesses import values as v
from slice_engine.witnesses.annotations import Types
from slice_engine.witnesses.calls import without_defaults
from slice_engine.witnesses.libraries import AWARE_MOMENTS, arrays
from slice_engine.witnesses.search import Search, working_calls
from slice_engine.witnesses.values import Refer, Values

_KINDS = {Kind.INTEGER: v.INTEGERS, Kind.NUMBER: v.FLOATS, Kind.STRING: v.STRINGS}
_DESCRIBED = re.compile(r"(?=an? |.* of )(?:an? |the )?(?P<type>[\w -]+?)[.,]?", re.IGNORECASE)


class Parameters:
    def __init__(
        self,
        signature: Signature,
        spec: Specification,
        conditions: Sequence[Condition],
        types: Types,
    ) -> None:
        """`signature` holds the annotations, and `types` knows what their names mean."""
        self.spec, self.conditions, self._types = spec, conditions, types
        parameters = signature.parameters
        self.values = {parameter.name: self._values_of(parameter) for parameter in parameters}
        seeds = {name: values.seed for name, values in self.values.items() if values.has_seed}
        self.search = Search(self.spec, self.conditions, seeds)
        self.unmade = {
            parameter.name: parameter.annotation
            for parameter in parameters
            if parameter.annotation
            and parameter.name in self.search.guessed
            and self.values[parameter.name].seed is UNKNOWN
        }
        """The parameters of a type that no value can be made of, with that type."""
        self.required = [
            parameter.name
            for parameter in parameters
            if parameter.default is None and not self.spec.facts[parameter.name].is_gathered
        ]
        self.lacking = [name for name in self.required if name in self.unmade]

    def codes(self, arguments: Arguments, refer: Refer) -> dict[str, str]:
        """Spell those of the arguments that must be passed."""
        passed = without_defaults(self.spec.signature, arguments)
        return {name: self.values[name].code(arguments[name], refer) for name in passed}

    def _values_of(self, parameter: Parameter) -> Values:
        name = parameter.name
        own = [
            rule.predicate for rule in self.conditions if rule.parameter == name and not rule.when
        ]
        if self.spec.facts[name].is_gathered:
            return v.NOTHING
        if q.AWARE in own:
            return AWARE_MOMENTS
        choices = next(([x.value for x in p.choices] for p in own if isinstance(p, c.OneOf)), [])
        if parameter.annotation:
            values = self._types.of_code(parameter.annotation)
        else:
            values = v.one_of(choices) if choices else self._documented(name, own)
        if not values.speller:
            # A bare `list` leaves it to the examples to show its items.
            is_bare = values.edges and not values.ordinary
            return v.union([values, self._shown(name)]) if is_bare else values
        if any(isinstance(predicate, c.IsType) for predicate in own):
            return v.NOTHING  # The guard asks for a plain type.
        return replace(values, seed=choices[0]) if choices else values

    def _documented(self, name: str, own: list[Predicate]) -> Values:
        fact, label = self.spec.facts[name], self.spec.document.labels.get(name)
        labelled = self._types.of_label(label) if label else v.NOTHING
        if fact.declared & ARRAYS and (fact.declared <= ARRAYS or not labelled.ordinary):
            return arrays(fact.declared, fact.items)
        if label:
            return labelled
        return next((values for values in self._in_prose(name, own) if values.all), v.NOTHING)

    def _in_prose(self, name: str, own: list[Predicate]) -> Iterator[Values]:
        """Yield what "must be a list of integers" gives, and then an entry that says only that."""
        for predicate in own:
            match predicate:
                case c.IsType(kinds):
                    yield _of_kinds(kinds)
                case c.Of(Step.EACH, c.IsType(kinds)) if c.IsType((Kind.LIST,)) in own:
                    yield v.collection(list, _of_kinds(kinds))
        prose = (segment for segment in self.spec.segments if segment.form is Form.PROSE)
        entry = next((part.text for part in prose if part.context.parameters == (name,)), "")
        if described := _DESCRIBED.fullmatch(entry):
            yield self._types.of_label(described["type"])
        # An example shows a type. Only a condition says that other values of it are meant too.
        if any(name in condition.parameters for condition in self.conditions):
            yield self._shown(name)

    def _shown(self, name: str) -> Values:
        given = (call[name] for call in working_calls(self.spec) if call.get(name))
        return v.union(map(v.like, {type(value): value for value in given}.values()))


def _of_kinds(kinds: tuple[Kind, ...]) -> Values:
    return v.union(_KINDS.get(kind, v.NOTHING) for kind in kinds)
