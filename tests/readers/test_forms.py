"""Every line of the forms is needed: without it, some tested docstring is read differently."""

from collections import defaultdict

from slice_engine.contract.words import to_words
from slice_engine.readers.docstring.rules.forms import GRAMMAR
from slice_engine.readers.docstring.specification import read_specification
from tests.readers.wordings import LEFT_OVER, NO_CONDITION, PARTLY_READ, READINGS, UNREAD
from tests.support import spec_of

RULES = {rule: table for table, rules in GRAMMAR.productions.items() for rule in rules}


def checked(spec, checks_left_over):
    """Return as much of a reading as `test_rules` asserts."""
    spec = read_specification(spec.text, spec.signature)
    return [*map(to_words, spec.conditions)], len(spec.unread), checks_left_over and spec.left_over


def rules_used(cases, monkeypatch):
    used = set()

    def noting(rule, meaning):
        def mean(*parts):
            used.add(rule)
            return meaning(*parts) if callable(meaning) else meaning

        return mean

    with monkeypatch.context() as patch:
        for rule in RULES:
            patch.setattr(rule, "meaning", noting(rule, rule.meaning))
        for case in cases:
            used.clear()
            yield case, checked(*case), set(used)


def test_no_line_of_the_forms_is_untested(monkeypatch):
    rows = [*READINGS, *PARTLY_READ, *NO_CONDITION, *UNREAD, *LEFT_OVER]
    cases = [(spec_of(row[1], row[0]), row in LEFT_OVER) for row in rows]
    users = defaultdict(list)
    for case, reading, used in rules_used(cases, monkeypatch):
        for rule in used:
            users[rule].append((case, reading))
    untested = []
    for rule, table in RULES.items():
        with monkeypatch.context() as patch:
            patch.setattr(rule, "meaning", None)
            if all(checked(*case) == reading for case, reading in users[rule]):
                untested.append(f"{table}: {rule.pattern}")
    assert not untested, "\n".join(untested)
