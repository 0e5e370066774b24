"""The code that tests for a kind of value."""

from collections.abc import Iterator

from slice_engine.contract.facts import Facts
from slice_engine.contract.fragments import Names, one_or_tuple
from slice_engine.contract.kinds import CLASSES, Kind

# Type checkers do not know that an int is Integral, and would take the body for unreachable.
_FOR_TYPE_CHECKERS = {
    Kind.INTEGER: ["int"],
    Kind.NUMBER: ["int", "float"],
    Kind.COMPLEX: ["complex"],
}
# What a number can do, for a project whose own numbers.py hides the standard one.
_METHODS = {Kind.INTEGER: "__index__", Kind.NUMBER: "__float__", Kind.COMPLEX: "__abs__"}


def type_tests(
    kinds: tuple[Kind, ...],
    subject: str,
    facts: Facts,
    names: Names,
    *,
    is_demanded: bool,
    has_numbers: bool,
) -> Iterator[str]:
    """Yield tests of which one must hold. Unless demanded, the type is only a precaution."""
    by_method = {kind: _METHODS[kind] for kind in kinds if kind in _METHODS and not has_numbers}
    by_method |= {Kind.SIZED: "__len__"} if Kind.SIZED in kinds else {}
    for method in by_method.values():
        yield f'{names("hasattr")}({subject}, "{method}")'
    by_class = [kind for kind in kinds if kind not in by_method]
    classes = [_full_name(cls) for kind in by_class for cls in CLASSES.get(kind, ())]
    if facts.is_annotated:
        classes[:0] = [name for kind in by_class for name in _FOR_TYPE_CHECKERS.get(kind, ())]
    elif by_class == [Kind.NUMBER] and not is_demanded:
        classes = ["numbers.Number"]
    if classes:
        options = one_or_tuple(map(names, dict.fromkeys(classes)))
        # isinstance narrows Any, after which a body that passed mypy may not.
        if facts.is_annotated and subject in facts.untyped:
            yield f"{names('issubclass')}({names('type')}({subject}), {options})"
        else:
            yield f"{names('isinstance')}({subject}, {options})"
    if Kind.CALLABLE in kinds:
        yield f"{names('callable')}({subject})"


def _full_name(cls: type) -> str:
    return f"{cls.__module__}.{cls.__name__}".removeprefix("builtins.")
