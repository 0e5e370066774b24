"""A re-implementation of SpecFix (arXiv:2505.07270) after its outline: repair the description."""

from dataclasses import replace

from slice_engine.actions.generate.candidate import Candidate
from slice_engine.actions.generate.prompt import TEMPERATURES, request_repair
from slice_engine.bench.single_prompt import MOST_BODIES, BodyWriter

_SAMPLES = (MOST_BODIES - 1) // 2  # For each of two descriptions. One body is left for a repair.
_REWRITE = (
    "Rewrite the description so that it fits the intended solution and no other. Keep its "
    "examples and its conditions on the inputs. Reply with the description alone."
)
_MOST_DESCRIPTION_TOKENS = 320


def specfix(writer: BodyWriter) -> Candidate:
    groups = _groups(writer, writer.description)
    if not groups:
        return writer.candidates[0]
    chosen, *rejected = (group[0] for group in groups)
    if not (rejected or chosen.failures):
        return chosen
    if chosen.failures:
        first = writer.request(writer.description)
        repair = request_repair(first, writer.function, chosen)
        [repaired] = writer.bodies(replace(repair, temperatures=repair.temperatures[:1]))
        if repaired.body and repaired.merit > chosen.merit:
            chosen, rejected = repaired, [chosen, *rejected]
    contrast = [f"This one is not intended:\n{writer.shown(other)}" for other in rejected[:2]]
    question = "\n\n".join([f"The intended solution:\n{writer.shown(chosen)}", *contrast, _REWRITE])
    rewritten = _groups(writer, writer.prose(question, _MOST_DESCRIPTION_TOKENS))
    # A description whose bodies fail more examples is no repair.
    return rewritten[0][0] if rewritten and rewritten[0][0].merit >= chosen.merit else chosen


def _groups(writer: BodyWriter, description: str) -> list[list[Candidate]]:
    """Sample bodies, and group those that behave alike. The best fit, then the largest, is first."""
    request = replace(writer.request(description), temperatures=TEMPERATURES[:_SAMPLES])
    groups: list[list[Candidate]] = []
    for candidate in (writer.runner.observed(body) for body in writer.bodies(request) if body.body):
        if home := next((group for group in groups if _are_alike(group[0], candidate)), None):
            home.append(candidate)
        else:
            groups.append([candidate])
    return sorted(groups, key=lambda group: (group[0].merit, len(group)), reverse=True)


def _are_alike(one: Candidate, other: Candidate) -> bool:
    pairs = zip(one.observations, other.observations, strict=True)
    return one.failures == other.failures and all(
        first.agrees_with(second) or (first.is_crash and second.is_crash) for first, second in pairs
    )
