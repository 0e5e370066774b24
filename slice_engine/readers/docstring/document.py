"""A docstring with its function's signature, and what can be worked out from the two.

Most docstrings state no condition, so each part is made only when it is asked for.
"""

from collections.abc import Callable
from functools import cached_property

from slice_engine.base.limits import LONGEST_DOCSTRING
from slice_engine.contract.facts import Facts, gather_facts
from slice_engine.readers.docstring.examples import Example, find_examples
from slice_engine.readers.docstring.layout import DocstringLayout, lay_out
from slice_engine.readers.docstring.segments import Segment
from slice_engine.readers.docstring.sentences import split_segments
from slice_engine.syntax.signature import DocstringOwner, Signature


class DocstringDocument:
    def __init__(
        self, text: str, signature: Signature, with_uses: Callable[[], Signature] | None = None
    ) -> None:
        self.text = text
        self.signature = signature
        self._with_uses = with_uses

    @cached_property
    def signature_with_uses(self) -> Signature:
        return self._with_uses() if self._with_uses else self.signature

    @cached_property
    def layout(self) -> DocstringLayout:
        return lay_out(self.text if len(self.text) <= LONGEST_DOCSTRING else "", self.signature)

    @cached_property
    def labels(self) -> dict[str, str]:
        """Each parameter's type, as the docstring gives it."""
        labels = self.layout.labels
        return {name: label.text for label in labels for name in label.context.parameters}

    @cached_property
    def spellings(self) -> dict[str, str]:
        """The parameter or attribute that each word may stand for."""
        signature = self.signature
        names = {name.lower(): name for name in signature.names if len(name) > 1 or name.isupper()}
        if signature.source is DocstringOwner.GETTER:
            names[signature.name] = signature.names[0]
        return names | {name: name for name in (*signature.names, *signature.attributes)}

    @cached_property
    def segments(self) -> tuple[Segment, ...]:
        return tuple(split_segments(self.text, self.layout.passages, self.signature.names))

    @cached_property
    def examples(self) -> tuple[Example, ...]:
        return tuple(find_examples(self.text, self.layout.passages, self.signature))

    @cached_property
    def facts(self) -> Facts:
        working = (example for example in self.examples if not example.expects_exception)
        calls = [call for example in working for call in example.calls]
        return gather_facts(self.signature_with_uses, self.labels, calls, self.text)
