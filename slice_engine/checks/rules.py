"""What each code of `slice check` means, and what to do about it. docs/findings.md says more."""

from typing import NamedTuple

from slice_engine.base.settings import Code

SYNTAX_ERROR, UNREADABLE = "syntax-error", "unreadable-file"


class Rule(NamedTuple):
    summary: str
    remedy: str
    command: str | None = None
    """The `slice` command that fixes it."""


RULES: dict[str, Rule] = {
    Code.VIOLATING_CALL: Rule(
        "A call's arguments break its callee's contract.",
        "Correct the call. If the value is meant to be allowed, correct the callee's docstring.",
    ),
    Code.MISMATCH: Rule(
        "A check disagrees with the docstring, or with its own message.",
        "One of the two is wrong. The editor offers to fix either.",
    ),
    Code.DEAD_GUARD: Rule(
        "A check cannot stop what it is there for.",
        "Correct the check, and run your tests: callers may rely on what it lets through.",
    ),
    Code.CONFLICT: Rule(
        "A docstring is at odds with itself, a default or the signature.",
        'Correct the part that is wrong. If a value is special, say so: "positive, or -1 for all".',
    ),
    Code.UNENFORCED: Rule(
        "Nothing checks a documented condition.",
        "Add the guard with `slice guard`. If the condition is not meant, correct the docstring.",
        "guard",
    ),
    Code.UNDOCUMENTED: Rule(
        "The docstring does not mention a check.",
        "Write the condition into the docstring with `slice document`.",
        "document",
    ),
    Code.UNREAD: Rule(
        "A sentence about an argument was not understood in full.",
        'Say it with the parameter\'s name and one idea: "n must be at least 1".',
    ),
    Code.CONTRACT_ONLY: Rule(
        "This text states conditions and nothing else.", "Nothing need be done."
    ),
    SYNTAX_ERROR: Rule("The file does not parse.", "Correct it, or list the file under `exclude`."),
    UNREADABLE: Rule("The file cannot be read.", "Save it as UTF-8, or list it under `exclude`."),
}
