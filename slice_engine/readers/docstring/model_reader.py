"""Ask a model to list what a docstring demands of the inputs, or promises of the result."""

import re
from typing import NamedTuple

from slice_engine.base.wording import one_line
from slice_engine.runtime.models.protocol import Message, Model, Request


class ListPrompt(NamedTuple):
    """One way to ask. Without worked examples, a small model repeats itself."""

    stage: str
    instruction: str
    demonstrations: dict[str, str]
    most_lines: int
    most_tokens: int


_NO_CONDITIONS = {
    "shout(text)\nReturn the text in capitals. An empty text gives an empty result.": "NONE"
}
PUBLISHED_CONDITIONS = ListPrompt(
    "Reading conditions",
    "List the conditions that the description places on the function's inputs. Write one "
    "condition a line, with the real parameter name. Leave out what the function returns or does. "
    "Add nothing that the description does not say. If there is no condition, write NONE.",
    {
        "ticket_price(age, coupons)\nWork out the fare. The age has to be a whole number and cannot "
        "be negative; each coupon must be a string.": (
            "- age must be an integer\n- age must not be negative\n"
            "- each item of coupons must be a string"
        ),
        **_NO_CONDITIONS,
    },
    most_lines=12,
    most_tokens=200,
)
# Its answers are worded as the rules read them, since a typed condition gets a better guard.
CONDITIONS = ListPrompt(
    "Reading conditions",
    "List the conditions that the description places on the function's inputs. Write one simple "
    "condition a line, with the real parameter name. List every one that is stated, and nothing "
    "else. Leave out what the function returns or does. If there is no condition, write NONE.",
    {
        "fare(ages, coupon, seats)\nthe first input must be a non-empty list of whole numbers, the "
        "code has to be a string of 2 characters, and the seat count must be an integer no less "
        "than the number of ages.\nA call: fare([30, 8], 'A1', 4)": (
            "- ages must be a list\n- ages must not be empty\n"
            "- each item of ages must be an integer\n"
            "- coupon must be a string\n- the length of coupon must be 2\n"
            "- seats must be an integer\n- seats must be at least the length of ages"
        ),
        **_NO_CONDITIONS,
        "join(a, b, row)\nJoin two tables, ensuring that both are lists of tuples, that every cell of "
        "the first is either an int or a float above zero, that the second contains the first's last "
        "row, and that the position is an integer within the bounds of the first.": (
            "- a must be a list\n- b must be a list\n"
            "- each item of a must be a tuple\n- each item of b must be a tuple\n"
            "- each item of each item of a must be an integer or a float\n"
            "- each item of each item of a must be greater than 0\n"
            "- b must contain the last item of a\n- row must be an integer\n"
            "- row must not be negative\n- row must be less than the length of a"
        ),
    },
    most_lines=24,
    most_tokens=320,
)
PROMISES = ListPrompt(
    "Reading promises",
    "List what the description promises of every result of the function. Write one simple promise "
    "a line, beginning `the result`. Add nothing else. If there is none, write NONE.",
    {
        "top(scores, k)\nWhat comes back has no repeats, and never runs to more than k scores.": (
            "- the result contains no duplicates\n- the result must have at most k items"
        ),
        "count(words)\nReturn how many of the words have at least five letters.": "NONE",
    },
    most_lines=6,
    most_tokens=80,
)

_BULLET = re.compile(r"^\s*(?:[-*•]|\d+[.)])\s+")
_GLOSS = re.compile(r"\((?:i\.e\.|that is\b).*\)")
_NOTHING = re.compile(r"\W*(?:none(?! of)|no conditions?|there (?:is|are) no)\b", re.IGNORECASE)


def list_claims(
    model: Model, prompt: ListPrompt, question: str, followed_by: Request | None = None
) -> list[str] | None:
    """Return the distinct lines of the model's list, or None if it gave no answer."""
    messages = [Message("system", prompt.instruction)]
    for shown, answer in prompt.demonstrations.items():
        messages += [Message("user", shown), Message("assistant", answer)]
    request = Request(
        (*messages, Message("user", question)),
        prompt.most_tokens,
        prompt.stage,
        reused_messages=len(messages),
        followed_by=followed_by,
    )
    [reply] = model.complete(request)
    lines = reply.text.split("\n")[: -1 if reply.is_truncated else None]
    stated = (one_line(_GLOSS.sub("", _BULLET.sub("", line))).rstrip(".") for line in lines)
    claims = [
        line
        for line in dict.fromkeys(stated)
        if line and not (line.endswith(":") or line.startswith("```") or _NOTHING.match(line))
    ]
    return claims[: prompt.most_lines] if claims or _NOTHING.match(reply.text) else None
