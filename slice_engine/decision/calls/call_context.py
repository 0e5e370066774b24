"""Tell the failures that a caller expects, asks for or may never get to."""

import ast
import re

from slice_engine.interpreter.classes import is_subclass
from slice_engine.interpreter.pytest_rules import is_test
from slice_engine.interpreter.scopes import Site
from slice_engine.interpreter.values import (
    MISSING,
    Abstract,
    Array,
    Closure,
    Container,
    Instance,
    Value,
)
from slice_engine.syntax.nodes import dotted_name, last_name, names_in
from slice_engine.workspace.file import File
from slice_engine.workspace.searches import Search, SearchKind

_EXPECTS_FAILURE = re.compile(r"(?i)raises|xfail|expected_?failure|\bskip\b")
_GUARDS_RAISE = (AssertionError, ValueError, TypeError)


def is_caught(site: Site, exception: Value = None) -> bool | None:
    """Whether the code around a call stops an exception or, with none given, a guard's."""
    kinds = _GUARDS_RAISE if exception is None else [exception]
    answers = {is_subclass(kind, tuple(site.caught)) for kind in kinds}
    return True if True in answers else None if None in answers else False


def is_in_test(site: Site) -> bool:
    return site.function is not None and is_test(site.place.part.file)


def is_not_under_test(site: Site, library: File) -> bool:
    """Whether a test's call of a library can give no finding, and so need not be followed."""
    is_runner = "_pytest" in library.path.parts or "unittest" in library.path.parts
    return is_runner or bool(site.caught and is_expected(site))


def is_expected(site: Site) -> bool:
    return site.function is not None and expects_failure(site.function)


def expects_failure(function: Closure) -> bool:
    """Whether a test may be making its calls in order to see them fail."""
    part, node = function.frame.part, function.node
    code = part.code
    is_inner = function.frame.function is not None or isinstance(node, ast.Lambda)
    if not is_test(part.file):
        return is_inner and bool(_EXPECTS_FAILURE.search(code.text))
    # A helper may be handed to something that expects it to fail.
    is_helper = not function.name.startswith("test")
    users = part.file.matching(Search(SearchKind.MENTIONS, function.name)) if is_helper else []
    if is_inner or sum(user.text.count(function.name) for user in users) > 1:
        return True
    assert isinstance(node, ast.stmt)
    return bool(_EXPECTS_FAILURE.search(code.whole_lines(node).of(code.text)))


def is_to_base(site: Site) -> bool:
    return dotted_name(site.place.node).startswith("super.")


def is_asked_for(site: Site) -> bool:
    """Whether the caller hands over a verdict, as in `require(False)`."""
    is_false = any(value is False for value in site.arguments.positional[:1])
    return is_false or last_name(site.place.node).lstrip("_").startswith("assert")


def may_be_passed_over(site: Site) -> bool:
    """Whether an undecided test has looked at a known argument, as in `if is_fit(k): use(k)`."""
    node = site.place.node
    given = [
        *getattr(node, "args", ()),
        *(keyword.value for keyword in getattr(node, "keywords", ())),
    ]
    for name in names_in(*given) & {name for names in site.undecided_names for name in names}:
        value = _local(site, name)
        if type(value) in (Container, Instance, Array) or not isinstance(value, Abstract | type):
            return True
    return False


def may_be_for_another_version(site: Site) -> bool:
    """Whether a function makes the call under a test of globals alone, as in `if OLD_NUMPY:`."""
    return site.function is not None and any(
        names and all(_local(site, name) is MISSING for name in names)
        for names in site.undecided_names
    )


def _local(site: Site, name: str) -> Value:
    scope = site.frame
    while name not in scope.entries and scope.parent:
        scope = scope.parent
    return scope.entries.get(name, MISSING)
