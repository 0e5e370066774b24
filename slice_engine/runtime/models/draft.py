"""One reply of the embedded model while it grows."""

import math
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from tokenizers.decoders import DecodeStream

from slice_engine.runtime.models.chat import Chat
from slice_engine.runtime.models.protocol import Reply, ReplyToken, Request
from slice_engine.runtime.models.text import is_looping

_MAJORITY = math.log(0.5)


class DecodedToken(NamedTuple):
    token_id: int
    log_probability: float


class GrowingReply:
    def __init__(self, request: Request, chat: Chat, prompt: list[str]) -> None:
        self._request = request
        self._chat = chat
        # Some tokenizers drop the space that opens a text, so decoding starts within the prompt.
        context = [chat.tokenizer.token_to_id(token) or 0 for token in prompt[-2:]]
        self._stream = DecodeStream(ids=context, skip_special_tokens=True)
        self._text = request.opening
        self._tokens = [ReplyToken(len(self._text), None)]
        self._is_complete = False
        self.steps: list[DecodedToken] = []
        self.is_over = False

    @property
    def ids(self) -> list[int]:
        return [step.token_id for step in self.steps]

    def add(self, step: DecodedToken) -> None:
        self.steps.append(step)
        if step.token_id in self._chat.end_ids:
            self._is_complete = True
        else:
            self._text += self._stream.step(self._chat.tokenizer, step.token_id) or ""
            self._tokens.append(ReplyToken(len(self._text), step.log_probability))
            is_finished = self._request.is_finished
            self._is_complete = bool(is_finished and is_finished(self._text))
        is_full = len(self.steps) >= self._request.most_tokens
        self.is_over = self._is_complete or is_full or is_looping(self._text)

    def certain_continuation(self, samples: Sequence["GrowingReply"]) -> list[DecodedToken]:
        """Return the steps that greedy decoding must take next, as far as the samples show them.

        A token with more than half of the probability is the greedy choice, however it was drawn.
        """
        own = self.ids
        ahead = (sample.steps[len(own) :] for sample in samples if sample.ids[: len(own)] == own)
        runs = (
            list(takewhile(lambda step: step.log_probability > _MAJORITY, run)) for run in ahead
        )
        return max(runs, key=len, default=[])

    def reply(self) -> Reply:
        return Reply(self._text, tuple(self._tokens), not self._is_complete, len(self.steps))
