"""The questions that are asked of a whole project, and how one piece of code answers them."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from enum import IntEnum, auto

from msgspec import Struct

from slice_engine.syntax.nodes import (
    COMMENT,
    MUTATORS,
    STRING,
    DefinitionNode,
    bound_names,
    dotted_name,
    last_name,
    local_names,
    walk_scope,
)

_CODE = re.compile(rf"{COMMENT}|(?=\"{{3}}|'{{3}})(?:{STRING})|({STRING}|[^#\"']+)")
"""Captures all but comments and long strings. A short one may be an annotation, or patch a name."""
_WORD = re.compile(r"\b[^\W\d]\w*")
_ALIASES = {
    "as": re.compile(r"\b(?P<old>\w++)\s+as\s+(?P<new>\w+)"),
    "class": re.compile(r"\bclass\s+(?P<new>\w+)\s*(?:\[[^(]*\])?\((?P<old>[^:]*)"),
    "=": re.compile(
        r"(?m)^\s*+(?P<new>\w++) *(?::[^=\n]+)?= *(?:[\w.]*partial\(\s*)?"
        r"(?:\w++\.)*+(?P<old>\w++)(?!\()"
    ),
}
"""Each is tried only on code that has its key."""
_FUNCTION = re.compile(r"(?m)^([ \t]*+)(?:async )?def .*+(?:\n\1[ \t)].*+|\n[ \t]*+$)*+")
_ASSIGNMENT = r" *[-+*/|&%^@<>]*=(?!=)|[,)\]].*(?: = | in )| +in "
_MUTATION = re.compile(
    rf"\s*\.(?:{'|'.join(MUTATORS)})\(|\[(?:\s*\n|.*\](?:{_ASSIGNMENT}))| *(?:[-+*/|&%^@]+|<<|>>)="
)
_STORE = re.compile(rf"{_ASSIGNMENT}|:")
"""What may follow an attribute that is assigned."""
_DELETION = re.compile("del .*")
_ITEM_PATCHERS = frozenset({"setitem", "delitem"})
_PATCHERS = _ITEM_PATCHERS | {"setattr", "patch", "object", "multiple"}


class SearchKind(IntEnum):
    MENTIONS = auto()
    BINDS = auto()
    """It defines or imports a global of that name."""
    LOOKS_UP = auto()
    """As BINDS, but asked only of files that were consulted. A star import may reach any file."""
    CHANGES = auto()
    """It sets or patches an attribute of that name from outside its class, or mutates it."""
    RENAMES = auto()
    """It gives the name an alias, a `partial` or a subclass."""


class Search(Struct, frozen=True, gc=False):
    kind: SearchKind
    name: str


def words_in(text: str) -> set[str]:
    """Return the words of a text's code, without parsing it."""
    return {*_WORD.findall(_code_in(text))}


def aliases_in(text: str) -> dict[str, set[str]]:
    """For each name, return at least its aliases and subclasses, without parsing the text."""
    aliases, code = defaultdict(set), _code_in(text)
    # A local variable is no name for the rest of the project.
    texts = {"=": code if "global " in code else _FUNCTION.sub("", code)}
    tried = ((pattern, texts.get(word, code)) for word, pattern in _ALIASES.items() if word in code)
    for match in (match for pattern, text in tried for match in pattern.finditer(text)):
        for name in _WORD.findall(match["old"]):
            aliases[name].add(match["new"])
    return dict(aliases)


def may_change(text: str, name: str) -> bool:
    """Rule most code out before it is parsed for `names_changed_in`."""
    if "del " in text and any(name in line for line in _DELETION.findall(text)):
        return True
    end, is_patching = 0, "setattr" in text or "patch" in text or "setitem" in text
    while (start := text.find(name, end)) >= 0:
        end = start + len(name)
        is_attribute = text[start - 1] == "." and not text.endswith(" self.", 0, start)
        if (
            _MUTATION.match(text, end)
            or (is_attribute and _STORE.match(text, end))
            or (is_patching and text.startswith(("'", '"', "=", ","), end))
        ):
            return True
    return False


def names_changed_in(statements: Sequence[ast.AST], local: Set[str] = frozenset()) -> Iterator[str]:
    for node in walk_scope(*statements):
        changed = None
        match node:
            case ast.Attribute(owner, name, ast.Store() | ast.Del()):
                yield from [name] * (dotted_name(owner) != "self")
            case ast.Subscript(owner, ctx=ast.Store() | ast.Del()) | ast.AugAssign(owner):
                changed = owner
            case ast.Call(ast.Attribute(owner, method)) if method in MUTATORS:
                changed = owner
            case ast.Call(callee, arguments, keywords) if last_name(callee) in _PATCHERS:
                targets = (getattr(argument, "value", None) for argument in arguments[:2])
                yield from (text.rpartition(".")[2] for text in targets if isinstance(text, str))
                yield from (word.arg for word in keywords if word.arg)
                is_of_items = last_name(callee) in _ITEM_PATCHERS
                changed = arguments[0] if is_of_items and arguments else None
            case ast.ClassDef(body=body):
                # A class's own statements may finish one of its tables.
                methods = [member for member in body if isinstance(member, DefinitionNode)]
                others = [member for member in body if member not in methods]
                yield from names_changed_in([*node.decorator_list, *methods], local)
                yield from names_changed_in(others, local | bound_names(*others))
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                declared = (part for part in walk_scope(*node.body) if isinstance(part, ast.Global))
                own = local_names(node).difference(*(part.names for part in declared))
                yield from names_changed_in([*node.decorator_list, *node.body], local | own)
        if isinstance(changed, ast.Attribute | ast.Name) and dotted_name(changed) not in local:
            yield last_name(changed)


def _code_in(text: str) -> str:
    return " ".join(_CODE.findall(text))
