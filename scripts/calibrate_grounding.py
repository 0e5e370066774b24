"""Measure the embedder's cosines on a ContractEval task file, to choose the threshold.

    python scripts/calibrate_grounding.py TASKS.jsonl

The rule reader gives the labels. A condition, in the product's own words, should be joined to
the segment that it was read from, and not to a segment that states no condition.
"""

import json
import sys
from pathlib import Path

from slice_engine.base.settings import Settings
from slice_engine.contract.words import to_words
from slice_engine.readers.docstring.graph import ground
from slice_engine.readers.docstring.segments import Form
from slice_engine.readers.docstring.specification import specify
from slice_engine.runtime.models.pool import ModelPool
from slice_engine.syntax.module import Module


def main(tasks: Path) -> None:
    own, unrelated = [], []
    with ModelPool() as models:
        for line in tasks.read_text(encoding="utf-8").splitlines():
            task = json.loads(line)
            spec = specify(Module(task["stub"]).find(task["entry_point"]))
            homes = {to_words(condition): condition.span for condition in spec.conditions}
            prose = [segment for segment in spec.segments if segment.form is Form.PROSE]
            links = ground(list(homes), prose, spec.signature, models.embedder(), Settings())
            for segment in prose:
                best = max(
                    (link for link in links if link.segment == segment),
                    key=lambda link: link.cosine or 0,
                    default=None,
                )
                if best and segment in spec.contract_only:
                    own.append(best)
                elif best and not any(map(segment.span.overlaps, [*homes.values(), *spec.unread])):
                    unrelated.append(best)
    print(f"{len(own)} contract-only segments, {len(unrelated)} with no condition")
    print("threshold  contract-only: cosine, both tests  no condition: cosine, both tests")
    for threshold in (0.4, 0.45, 0.5, 0.55, 0.6, 0.65, 0.7, 0.75):
        counts = [
            sum((link.cosine or 0) >= threshold and link.overlap >= overlap for link in group)
            for group in (own, unrelated)
            for overlap in (0, Settings().overlap_threshold)
        ]
        print(f"{threshold:<9}", *(f"{count:>14}" for count in counts))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
