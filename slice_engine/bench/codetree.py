"""A re-implementation of CodeTree (arXiv:2411.04329) after its outline: a tree search for a body."""

import re

from slice_engine.actions.generate.candidate import Candidate
from slice_engine.actions.generate.prompt import continued
from slice_engine.bench.single_prompt import MOST_BODIES, BodyWriter

_MOST_STRATEGIES = 3
_STRATEGIES = (
    f"Propose {_MOST_STRATEGIES} different strategies for writing this function, as a numbered "
    "list with one sentence for each."
)
_JUDGEMENT = (
    "Judge this solution. Reply with a score from 0 to 10, and then one word: ACCEPT if it is "
    "right, REFINE if it can be mended, or ABANDON if its strategy is wrong."
)
_REFLECTION = "Say in two sentences what is wrong with this solution, and how to mend it."


def codetree(writer: BodyWriter) -> Candidate:
    listed = re.findall(r"^\s*(?:\d+[.)]|[-*])\s+(.+)", writer.prose(_STRATEGIES), re.MULTILINE)
    strategies = listed[:_MOST_STRATEGIES] or ["Any that is simple."]
    judged: dict[Candidate, int] = {}
    for index, strategy in enumerate(strategies):
        # What an abandoned branch leaves of the budget goes to the later ones.
        depth = (MOST_BODIES - len(writer.candidates)) // (len(strategies) - index)
        root = request = writer.request(f"{writer.description}\n\nStrategy: {strategy}")
        for remaining in reversed(range(depth)):
            [node] = writer.bodies(request)
            if not node.body:
                break
            judged[node], decision = _judge(writer, node)
            if decision == "ACCEPT" and not node.failures:
                return node
            if decision == "ABANDON" or not remaining:
                break
            reflection = writer.prose(f"{writer.shown(node)}\n\n{_REFLECTION}")
            question = f"{reflection}\n\nWrite the corrected function in one code block."
            request = continued(root, node.body.code, question)
    return max(judged, key=lambda node: (node.merit, judged[node]), default=writer.candidates[0])


def _judge(writer: BodyWriter, node: Candidate) -> tuple[int, str]:
    """Where the model's words decide nothing, the examples do."""
    words = writer.prose(f"{writer.shown(node)}\n\n{_JUDGEMENT}", most_tokens=24)
    score = re.search(r"\b(?:10|\d)\b", words)
    decision = re.search(r"ACCEPT|REFINE|ABANDON", words.upper())
    by_examples = "REFINE" if node.failures else "ACCEPT"
    return int(score[0]) if score else 0, decision[0] if decision else by_examples
