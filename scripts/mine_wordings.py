"""Find the wordings that the rule reader misses, with each function's own checks as the teacher.

    python scripts/mine_wordings.py FOLDER... [--show]

A lesson is a check on one parameter whose limits or choices all appear in that parameter's entry,
so the entry very likely states the rule. The script prints how many lessons were read, how many
were missed, and how many were read as something stricter than the check. Then it lists the words
around the missed values, the commonest first. `--show` prints the entries too.

Tune on some folders and judge on others. No package is imported.
"""

import argparse
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from slice_engine.base.wording import one_line
from slice_engine.contract import conditions as c
from slice_engine.contract.domains import domain_of
from slice_engine.contract.implication import implies
from slice_engine.contract.kinds import Kind
from slice_engine.contract.words import to_words
from slice_engine.decision.tracing.checked import checked_conditions
from slice_engine.decision.tracing.trace import Source
from slice_engine.decision.tracing.tracer import Reach
from slice_engine.readers.docstring.specification import Specification
from slice_engine.workspace.workspace import Workspace

VALUE = r"""[`'"]+[^\s`'"]+[`'"]+|-?\d+(?:\.\d+)?"""
SIGN_WORDS = "positive|negative|zero|empty"


class Lesson(NamedTuple):
    place: str
    spec: Specification
    check: c.Condition


def lessons_in(folder: Path) -> Iterator[Lesson]:
    workspace = Workspace([folder])
    for path in sorted(folder.rglob("*.py")):
        for routine in workspace.file(path).routines:
            if not (
                routine.contract.has_prose and re.search("raise|assert", routine.function.text)
            ):
                continue
            spec = routine.contract.spec
            for check, origin in checked_conditions(workspace, routine, Reach.VALIDATORS):
                is_simple = len(check.parameters) == 1 and origin.source is Source.CODE
                if is_simple and names_values(entry_of(check.parameter, spec), check):
                    yield Lesson(f"{path.name}::{routine.function.qualified_name}", spec, check)


def entry_of(parameter: str, spec: Specification) -> str:
    """Return the parameter's entry, without what it says of the default."""
    passages = spec.document.layout.passages
    text = " ".join(part.text for part in passages if parameter in part.context.parameters)
    return re.sub(r"(?i)\bdefaults?\b(?: is| to|\s*[:=])\s*\S+", "", one_line(text, 2000))


def names_values(entry: str, check: c.Condition) -> bool:
    def is_named(value: object) -> bool:
        if isinstance(value, int | float):
            pattern = rf"(?<![\w.]){value:g}(?:\.0*)?(?!\.?\w)"
            return bool(re.search(pattern if value else f"{pattern}|{SIGN_WORDS}", entry))
        return bool(re.search(rf"(?<!\w){re.escape(str(value))}(?!\w)", entry))

    constants = c.constants(check.predicate)
    values = [constant.value for constant in constants if type(constant.value) in (int, float, str)]
    return bool(values) and all(map(is_named, values))


def verdict(lesson: Lesson) -> str:
    check = lesson.check
    read = [rule for rule in lesson.spec.conditions if rule.parameters == check.parameters]
    related = [rule for rule in read if _values(rule) & _values(check)]
    if domain_of(check.predicate) is Kind.ARRAY:  # A shape holds its sizes in another way.
        return "read" if Kind.ARRAY in (domain_of(rule.predicate) for rule in read) else "missed"
    if not related:
        return "missed"
    is_stricter = any(
        implies(rule, check) and implies(check, rule, check.parameters) is False for rule in related
    )
    return "stricter" if is_stricter and not check.when else "read"


def _values(condition: c.Condition) -> set[object]:
    return {constant.value for constant in c.constants(condition.predicate)} - {None}


def wording(entry: str) -> str:
    """Return the two words before an entry's first value, and the token after it."""
    tokens = re.findall(r"\w+|\S", re.sub(VALUE, " X ", entry.partition(":")[2].lower()))
    index = tokens.index("X") if "X" in tokens else 0
    return " ".join(tokens[max(index - 2, 0) : index + 2])


def report(lessons: list[Lesson], show: bool) -> None:
    verdicts, wordings = Counter[str](), Counter[str]()
    for lesson in lessons:
        found, entry = verdict(lesson), entry_of(lesson.check.parameter, lesson.spec)
        verdicts[found] += 1
        if found == "missed":
            wordings[wording(entry)] += 1
        if show and found != "read":
            print(f"{found}: {lesson.place}: {to_words(lesson.check)}\n    {entry[:300]}")
    print(f"{len(lessons)} lessons:", *(f"{count} {name}" for name, count in verdicts.items()))
    for words, count in wordings.most_common(30):
        print(f"{count:5} {words}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--show", action="store_true", help="print each entry that was not read")
    options = parser.parse_args()
    report([lesson for folder in options.folders for lesson in lessons_in(folder)], options.show)
