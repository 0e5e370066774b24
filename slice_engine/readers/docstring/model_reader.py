"""The published reader: ask the model to list the conditions that a text states."""

import re

from slice_engine.base.wording import one_line
from slice_engine.runtime.models.protocol import Message, Model, Request
from slice_engine.syntax.signature import Signature

MOST_CONDITIONS = 12

_INSTRUCTION = (
    "List the conditions that the description places on the function's inputs. Write one "
    "condition a line, with the real parameter name. Leave out what the function returns or does. "
    "Add nothing that the description does not say. If there is no condition, write NONE."
)
# Without worked examples a small model repeats itself.
_DEMONSTRATIONS = {
    "ticket_price(age, coupons)\nWork out the fare. The age has to be a whole number and cannot be "
    "negative; each coupon must be a string.": (
        "- age must be an integer\n- age must not be negative\n"
        "- each item of coupons must be a string"
    ),
    "shout(text)\nReturn the text in capitals. An empty text gives an empty result.": "NONE",
}
_BULLET = re.compile(r"^\s*(?:[-*•]|\d+[.)])\s+")
_GLOSS = re.compile(r"\((?:i\.e\.|that is\b).*\)")
_NOTHING = re.compile(r"\W*(?:none|no conditions?|there (?:is|are) no)\b", re.IGNORECASE)


def list_conditions(model: Model, signature: Signature, description: str) -> list[str] | None:
    """Return the distinct lines of the model's list, or None if it gave no answer."""
    messages = [Message("system", _INSTRUCTION)]
    for question, answer in _DEMONSTRATIONS.items():
        messages += [Message("user", question), Message("assistant", answer)]
    header = f"{signature.name}({', '.join(signature.names)})"
    messages.append(Message("user", f"{header}\n{description}"))
    [reply] = model.complete(Request(tuple(messages), most_tokens=200, stage="Reading conditions"))
    lines = reply.text.split("\n")[: -1 if reply.is_truncated else None]
    stated = (one_line(_GLOSS.sub("", _BULLET.sub("", line))).rstrip(".") for line in lines)
    wanted = (s for s in stated if s and not s.endswith(":") and not s.startswith("```"))
    listed = list(dict.fromkeys(s for s in wanted if not _NOTHING.match(s)))
    return listed[:MOST_CONDITIONS] if listed or _NOTHING.match(reply.text) else None
