"""Say a routine's contract in Markdown: each condition with its source, and what became of it."""

import re
from collections.abc import Iterator

from slice_engine.base.wording import listed, one_line
from slice_engine.contract.english import plainly
from slice_engine.contract.python import to_python
from slice_engine.decision.decide import Decision, State, decide, in_order, line_of
from slice_engine.decision.documenting.check_words import words_for
from slice_engine.decision.documenting.undocumented import follows
from slice_engine.decision.tracing.checked import Checked, readable_checks
from slice_engine.decision.tracing.trace import Source
from slice_engine.decision.tracing.tracer import Reach
from slice_engine.readers.contract import Contract
from slice_engine.workspace.file import Location, Routine
from slice_engine.workspace.workspace import Workspace

_MARKUP = re.compile(r"[\\`*_\[\]<>&~|#$!]|(?<=\w):(?=//)|(?<=www)\.")
_FORMATTING = re.compile(
    r"(?P<fence>`+) ?(?P<code>.+?) ?(?P=fence)(?!`)|\\(?P<escaped>.)|\*\*"
    r"|\[(?P<label>(?:\\.|[^\]])*)\]\([^)]*\)"
)
_MOST_CHECKS = 20


def describe(workspace: Workspace, routine: Routine, parameter: str | None) -> str:
    """Return the whole contract or one parameter's part of it, and nothing if it is empty."""
    contract = routine.contract
    items = [
        *_documented(workspace, routine, contract, parameter),
        *_checked(workspace, routine, contract, parameter),
    ]
    if parameter is None and not workspace.is_library(routine.file):
        items += _set_aside(contract)
    title = f"**Contract of** {_code(routine.function.qualified_name)}"
    return "\n".join([title, "", *items]) if items else ""


def escape(text: str) -> str:
    """Keep a docstring's words from being taken for Markdown, HTML or a link."""
    return _MARKUP.sub(lambda match: f"\\{match.group()}", one_line(text))


def as_plain_text(markdown: str) -> str:
    """Take out the Markdown that this module writes."""

    def plain(match: re.Match[str]) -> str:
        label = match["label"]
        return as_plain_text(label) if label else match["code"] or match["escaped"] or ""

    return _FORMATTING.sub(plain, markdown)


def _documented(
    workspace: Workspace, routine: Routine, contract: Contract, parameter: str | None
) -> Iterator[str]:
    quotes = {documented.span: documented.quote for documented in contract.documented}
    lines: dict[Location, list[str]] = {}
    for decision in in_order(decide(workspace, routine)):
        condition = decision.condition
        if parameter in (None, *condition.parameters):
            words = plainly(condition)
            is_repeat = words.lower() == quotes[decision.stated.within].lower()
            test = to_python(condition, contract.facts)
            parts = [escape(words)] * (not is_repeat or not test) + ([_code(test)] if test else [])
            state = _state(decision, routine) if routine.function.has_body else ""
            lines.setdefault(decision.stated, []).append(f"  - {': '.join(parts)}{state}")
    for stated in sorted(lines, key=lambda location: location.within):
        yield "\n".join([f"- Docstring: “{escape(quotes[stated.within])}”", *lines[stated]])


def _state(decision: Decision, routine: Routine) -> str:
    link = _link(decision.place, routine) if decision.place else ""
    if decision.state is State.ENFORCED:
        return f" — ✓ enforced {' '.join(filter(None, [escape(decision.reason), 'at', link]))}"
    words = {State.UNKNOWN: "unknown", State.DIFFERS: "**differs**"}.get(
        decision.state, "**not enforced**"
    )
    reason = ", ".join(filter(None, [escape(decision.reason), link]))
    is_held = decision.state is State.HELD_BACK
    return f" — {words}" + (f" ({'no guard: ' * is_held}{reason})" if reason else "")


def _checked(
    workspace: Workspace, routine: Routine, contract: Contract, parameter: str | None
) -> Iterator[str]:
    decisions = decide(workspace, routine)
    disputed = {decision.condition.parameter for decision in decisions if decision.mismatch}
    found = [
        checked
        for checked in readable_checks(workspace, routine, Reach.ARGUMENTS)
        if parameter in (None, *checked.condition.parameters)
        and (
            checked.source is Source.ANNOTATION
            or not follows(checked.condition, contract.conditions, contract)
        )
    ]
    items = (
        _check_item(checked, routine, checked.condition.parameter in disputed)
        for checked in found[:_MOST_CHECKS]
    )
    yield from dict.fromkeys(items)
    if len(found) > _MOST_CHECKS:
        yield f"- and {len(found) - _MOST_CHECKS} more in the code"


def _check_item(checked: Checked, routine: Routine, is_disputed: bool) -> str:
    """Describe one check. It gets no tick if the docstring disagrees, since it may be the wrong one."""
    condition, check = checked
    words = words_for(checked, routine) or f"a check on {listed(sorted(check.concerns))}"
    link = _link(check.place, routine)
    if check.is_enforced:
        state = f"checked at {link}" if is_disputed else f"✓ enforced at {link}"
    else:
        state = f"declared at {link}, where nothing enforces it"
    raises = f", with {_code(condition.exception)}" if condition.exception else ""
    return f"- {check.source.value.capitalize()}: {escape(words)} — {state}{raises}"


def _set_aside(contract: Contract) -> Iterator[str]:
    for condition, reason in contract.ruled_out():
        yield f"- No guard for “{escape(plainly(condition))}”: {escape(reason)}"
    for clause in contract.not_read:
        yield f"- Not understood: “{escape(clause)}”"


def _link(place: Location, routine: Routine) -> str:
    file = place.file
    position = file.place(place.span.start)
    is_near = file is routine.file and not position.cell
    label = f"line {position.line}" if is_near else escape(line_of(place))
    if position.cell or not file.path.is_file():
        return label
    return f"[{label}]({file.path.as_uri()}#L{position.line})"


def _code(code: str) -> str:
    fence = "`" * (max(map(len, re.findall("`+", code)), default=0) + 1)
    padding = " " * ("`" in code)
    return f"{fence}{padding}{code}{padding}{fence}"
