"""A pydantic model's configuration, however it is given or inherited."""

from collections.abc import Iterable

from slice_engine.syntax import terms as t
from slice_engine.syntax.terms import Term, without_variables
from slice_engine.workspace.file import File
from slice_engine.workspace.meanings import Expression, Object, Type
from slice_engine.workspace.resolver import Resolver

Options = dict[str, str]
"""Each value is the code of a literal, the full name of an import, or empty if it is unknown."""

# SQLModel's tables validate nothing, and pydantic 1 configures single fields through `fields`.
_NOT_UNDERSTOOD = frozenset({"**", "table", "fields"})


def options_of(resolver: Resolver, model: Type) -> Options | None:
    """Return None if any part of the configuration cannot be read."""
    ancestry = resolver.classes.ancestry(model)
    is_one_line = all(len(owner.outline.bases) < 2 for owner in ancestry if owner)
    options: Options = {}
    for owner in reversed(ancestry):
        if not owner or (own := _own_options(resolver, owner)) is None:
            return None
        for name, value in own.items():
            # pydantic does not merge several bases in Python's order, so leave their disputes open.
            prevails = is_one_line or owner == model or options.get(name, value) == value
            options[name] = value if prevails else ""
    return options if _NOT_UNDERSTOOD.isdisjoint(options) else None


def may_be_on(options: Options, *names: str) -> bool:
    return any(options.get(name, "None") not in ("None", "False") for name in names)


def _own_options(resolver: Resolver, owner: Type) -> Options | None:
    members, keywords = owner.outline.members, owner.outline.keywords
    options: Options = {}
    for holder, name in ((members, "Config"), (members, "model_config"), (keywords, "config")):
        if (table := _table(resolver, owner.file, holder[name]) if name in holder else {}) is None:
            return None
        options |= table
    return options | _spelled(resolver, owner.file, keywords.items())


def _table(resolver: Resolver, file: File, term: Term | None) -> Options | None:
    match resolver.meaning(file, term):
        case Expression(home, t.Result(keywords=keywords, arguments=())):
            return _spelled(resolver, home, keywords)
        case Expression(home, t.Operation("Dict", parts)):
            names = [_code(resolver, home, key).strip("'") or "**" for key in parts[::2]]
            return _spelled(resolver, home, zip(names, parts[1::2], strict=True))
        case Object(config, is_instance=False):
            options: Options = {}
            for owner in reversed(resolver.classes.ancestry(config)):
                if not owner:
                    return None
                options |= _spelled(resolver, owner.file, owner.outline.members.items())
            return options
    return None


def _spelled(resolver: Resolver, file: File, pairs: Iterable[tuple[str, Term | None]]) -> Options:
    return {name: _code(resolver, file, term) for name, term in pairs}


def _code(resolver: Resolver, file: File, term: Term | None) -> str:
    term = without_variables(term)
    return term.code if isinstance(term, t.Literal) else resolver.dotted(file, term)
