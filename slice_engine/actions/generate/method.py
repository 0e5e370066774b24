"""Which parts of the pipeline run. Users get them all; `slice bench` takes them away in turn."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Method:
    rules: bool = True
    """Without it, the model reads every condition, as it must where the rules miss a wording."""
    view: bool = True
    """Without it, the model that writes the body sees the whole docstring."""
    selection: bool = True
    """Without it, only the greedy candidate is written."""
    thrift: bool = True
    """Without it, samples are always written, and there is no time budget."""
    screening: bool = True
    witnesses: bool = True
    repair: bool = True
    precautions: bool = True
    """Dropping a model's invented conditions and needless checks; recursion behind the guards."""


DEFAULT = Method()
PUBLISHED = Method(thrift=False, witnesses=False, repair=False, precautions=False)
