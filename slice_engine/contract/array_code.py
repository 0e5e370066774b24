"""Tests on arrays, tensors, series and frames, which never loop over them in Python."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from slice_engine.contract import conditions as c
from slice_engine.contract import qualities as q
from slice_engine.contract.conditions import Operand, Predicate, Step
from slice_engine.contract.facts import Facts, ValueFacts
from slice_engine.contract.fragments import (
    Names,
    UnwritableError,
    as_wanted,
    bracketed,
    joined,
    one_or_tuple,
    tuple_code,
)
from slice_engine.contract.kinds import NUMBERS, PANDAS, SHAPED, Kind
from slice_engine.syntax.uses import Use

_UFUNCS = {
    "<": "less", "<=": "less_equal", ">": "greater", ">=": "greater_equal",
    "==": "equal", "!=": "not_equal",
}  # fmt: skip
_NO_TEST = "it cannot be checked on an array without a loop in Python"


@dataclass
class ArrayCode:
    """The code for one parameter that may be an array."""

    fact: ValueFacts
    facts: Facts
    names: Names
    operand: Callable[[Operand], str]

    @cached_property
    def _shaped(self) -> str | None:
        """The subject as something with an array's methods, or None if NumPy's functions serve."""
        kinds = self.fact.declared
        takes_lists = bool(kinds & {Kind.COLLECTION, Kind.ARRAY, Kind.ARRAY_LIKE})
        is_sure = bool(self.fact.annotation) and bool(kinds) and kinds <= SHAPED - {Kind.NDARRAY}
        if is_sure or kinds == {Kind.TENSOR}:
            return self.fact.name
        if Kind.TENSOR in kinds and self.facts.imports_any({"torch"}):
            is_mixed = takes_lists or kinds & (NUMBERS | {Kind.NDARRAY})
            name = self.fact.name
            return f"{self.names('torch.as_tensor')}({name})" if is_mixed else name
        if self.facts.has_numpy:
            return None
        if takes_lists or kinds & NUMBERS:
            raise UnwritableError(
                "checking an array-like takes NumPy, which the module does not import"
            )
        return self.fact.name

    def measure(self, name: str) -> str:
        """Return the code for its `shape` or its `ndim`."""
        return f"{self._shaped}.{name}" if self._shaped else self._numpy(name, self.fact.name)

    def has_dimensions(self, holds: bool) -> str:
        """Test for an array among values of other kinds."""
        # NumPy takes a tuple for an array, and here it may be one of those other kinds.
        if self._shaped or not self.fact.declared & {Kind.ARRAY_LIKE, Kind.ARRAY}:
            ndim = f'{self.names("getattr")}({self.fact.name}, "ndim", 0)'
        else:
            ndim = self.measure("ndim")
        return f"{ndim} {'>' if holds else '=='} 0"

    def extreme(self, name: str) -> str | None:
        """Return the code for its `min` or its `max`."""
        if self._shaped:
            return None if Kind.FRAME in self.fact.declared else f"{self._shaped}.{name}()"
        return self._numpy(f"nan{name}", self.fact.name)

    def total(self, step: Step | None = None) -> str:
        """Return the sum of all of it, or of each row or column."""
        self._require_dense()
        last = "1" if Kind.FRAME in self.fact.declared else "-1"
        axis = [f"axis={last if step is Step.ROWS else 0}"] if step else []
        if self._shaped:
            return f"{self._shaped}.sum({', '.join(axis)})"
        return self._numpy("sum", self.fact.name, *axis)

    def is_close(self, total: str, target: str) -> str:
        needs_numpy = not self._shaped or self.facts.imports_any({"numpy"})
        if needs_numpy and Kind.TENSOR not in self.fact.declared:
            return self._numpy("allclose", total, target)
        return f"({self.names('abs')}({total} - {target}) < 1e-5).all()"

    def rows(self, step: Step) -> str:
        table = self._shaped or self._numpy("asarray", self.fact.name)
        table += ".to_numpy()" * bool(self._shaped and self.fact.declared & PANDAS)
        return table if step is Step.ROWS else f"{table}.T"

    def every(self, predicate: Predicate, holds: bool, values: str | None = None) -> str:
        """Test every element. NaN is a missing value, and breaks no bound."""
        self._require_dense()
        mask = self._mask(predicate, values or self._shaped or self.fact.name, holds=False)
        if mask.startswith("~") and not any(f" {sign} " in mask for sign in "&|"):
            return as_wanted(self._reduced("all", mask[1:]), holds)
        return as_wanted(self._reduced("any", mask), not holds)

    def in_order(self, operator: str, holds: bool) -> str:
        self._require_dense()
        if self._shaped and self.fact.declared == {Kind.SERIES}:
            way = "increasing" if "<" in operator else "decreasing"
            tests = [f"is_monotonic_{way}", *["is_unique"] * ("=" not in operator)]
            return joined((as_wanted(f"{self._shaped}.{test}", holds) for test in tests), holds)
        # `diff` wraps around on unsigned integers, and fails on strings.
        is_tensor = self._shaped and not self.fact.declared & PANDAS
        values = self._shaped if is_tensor else self._numpy("asarray", self.fact.name)
        mask = f"{values}[:-1] {operator} {values}[1:]"
        return self._along_one_axis(self._reduced("all", mask), holds)

    def _along_one_axis(self, test: str, holds: bool) -> str:
        """Let an array with several axes pass, since the docstring does not say which is meant."""
        is_other = f"{self.measure('ndim')} {'!=' if holds else '=='} 1"
        return joined([is_other, as_wanted(test, holds)], is_and=not holds)

    def unique(self, holds: bool) -> str | None:
        """Return the library's own test for duplicates, if it has one that fits."""
        if self._shaped and self.fact.declared <= PANDAS and self.fact.declared:
            return as_wanted(f"not {self._shaped}.duplicated().any()", holds)
        length = self.names("len")
        whole = f"{length}({self.fact.name})"
        if self._shaped and Kind.TENSOR in self.fact.declared:
            return as_wanted(f"{length}({self._shaped}.unique(dim=0)) == {whole}", holds)
        if self._shaped:
            return None
        if not self.fact.items or not self.fact.items <= NUMBERS:
            # `unique` sorts, which mixed objects refuse.
            distinct = f"{length}({self.names('set')}({self.fact.name}))"
            return self._along_one_axis(f"{distinct} == {whole}", holds)
        distinct = self._numpy("unique", self.fact.name, "axis=0")
        return as_wanted(f"{length}({distinct}) == {whole}", holds)

    def has_shape(self, shape: c.HasShape, holds: bool) -> str:
        return joined((as_wanted(test, holds) for test in self._shape_tests(shape, holds)), holds)

    def _shape_tests(self, shape: c.HasShape, holds: bool) -> Iterator[str]:
        actual, axes = self.measure("shape"), shape.axes
        fixed = {
            axis: self.operand(size) for axis, size in axes.items() if isinstance(size, Operand)
        }
        is_open = c.Free.MANY in shape.dimensions
        if len(fixed) == len(axes) and (not is_open or (fixed and max(fixed) < 0)):
            ending = f"[{min(fixed)}:]" if is_open else ""
            yield f"{actual}{ending} == {tuple_code(fixed.values())}"
            return
        ndim, count = self.measure("ndim"), len(axes)
        if is_open:
            yield f"{ndim} >= {count}" if holds else f"not {ndim} < {count}"
        else:
            yield f"{ndim} == {count}"
        # Axes that follow each other are tested in one slice of the shape.
        for _, group in groupby(enumerate(fixed), lambda pair: pair[1] - pair[0]):
            run = [axis for _, axis in group]
            first, end, sizes = run[0], run[-1] + 1, [fixed[axis] for axis in run]
            last = "" if end == 0 or (end == count and not is_open) else end
            index = first if len(run) == 1 else f"{first or ''}:{last}"
            yield f"{actual}[{index}] == {one_or_tuple(sizes)}"
        for axis, size in axes.items():
            if isinstance(size, str) and shape.first_axis(size) != axis:
                yield f"{actual}[{shape.first_axis(size)}] == {actual}[{axis}]"

    def _mask(self, predicate: Predicate, values: str, *, holds: bool) -> str:
        """Return an array that is true where the predicate holds, or where it is broken."""
        match predicate:
            case c.Not(inner):
                return self._mask(inner, values, holds=not holds)
            case c.Of(Step.EACH, inner):
                return self._mask(inner, values, holds=holds)
            case c.Between():
                return self._mask(c.AllOf(predicate.ends), values, holds=holds)
            case c.AllOf(parts) | c.AnyOf(parts):
                sign = " & " if isinstance(predicate, c.AllOf) == holds else " | "
                masks = (self._mask(part, values, holds=holds) for part in parts)
                return sign.join(map(bracketed, masks))
            case c.Compare(operator, operand):
                operator = operator if holds else c.OPPOSITE[operator]
                return self._compared(values, operator, self.operand(operand))
            case c.MultipleOf(c.Constant(float())):
                raise UnwritableError(_NO_TEST)
            case c.MultipleOf(divisor):
                code = bracketed(self.operand(divisor))
                rest = f"{values} % {code}" if self._shaped else self._numpy("mod", values, code)
                return f"{rest} {'==' if holds else '!='} 0"
            case c.IsType((Kind.INTEGER,)):
                return self._mask(c.MultipleOf(c.Constant(1)), values, holds=holds)
        return "~" * (not holds) + self._plain_mask(predicate, values)

    def _plain_mask(self, predicate: Predicate, values: str) -> str:
        is_pandas = bool(self._shaped and self.fact.declared & PANDAS)
        if isinstance(predicate, c.OneOf) and (is_pandas or not self._shaped):
            choices = tuple_code(map(self.operand, predicate.choices))
            return (
                f"{values}.isin({choices})" if is_pandas else self._numpy("isin", values, choices)
            )
        if is_pandas and predicate in (q.NAN, c.IsNone()):
            return f"{values}.isna()"
        name = {q.FINITE: "isfinite", q.NAN: "isnan", q.INFINITE: "isinf"}.get(predicate)  # type: ignore[call-overload]
        if name and Kind.TENSOR in self.fact.declared and self.facts.imports_any({"torch"}):
            return f"{self.names(f'torch.{name}')}({values})"
        if name and self.facts.has_numpy:
            return self._numpy(name, values)
        raise UnwritableError(_NO_TEST)

    def _compared(self, values: str, operator: str, limit: str) -> str:
        # The body does arithmetic on it, so it is no list, and operators work on it.
        is_number = self.fact.declared <= {Kind.FLOAT} and Use.AS_ARRAY not in self.fact.uses
        has_operators = is_number and Use.IN_ARITHMETIC in self.fact.uses
        if self._shaped or has_operators or values != self.fact.name:
            return f"{values} {operator} {limit}"
        return self._numpy(_UFUNCS[operator], values, limit)

    def _reduced(self, name: str, mask: str) -> str:
        if not self._shaped:
            return self._numpy(name, mask)
        axis = "axis=None" * (Kind.FRAME in self.fact.declared)
        return f"{bracketed(mask)}.{name}({axis})"

    def _require_dense(self) -> None:
        if Kind.SPARSE in self.fact.declared:
            raise UnwritableError(
                "the elements of a sparse matrix cannot be checked as an array's are"
            )

    def _numpy(self, function: str, *arguments: str) -> str:
        return f"{self.names(f'numpy.{function}')}({', '.join(arguments)})"
