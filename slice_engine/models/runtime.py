"""Generate with CTranslate2. Runs in a worker, apart from torch."""

import os
import time
from itertools import groupby
from pathlib import Path
from typing import Any

import ctranslate2
from tokenizers.decoders import DecodeStream

from slice_engine.errors import SetupError, SliceError
from slice_engine.models.chat import Chat
from slice_engine.models.protocol import Reply, Request, Token
from slice_engine.progress import Progress, Update
from slice_engine.wording import one_line

_SEED = 20260101
_MOST_THREADS = 8  # Decoding waits for memory, so more threads only get in each other's way.
_REPORT_SECONDS = 0.25


class Runtime:
    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._loaded: tuple[Path, Any, Chat] | None = None
        self._reported = 0.0
        ctranslate2.set_random_seed(_SEED)

    def complete(self, folder: Path, request: Request) -> list[Reply]:
        generator, chat = self._load(folder)
        prompt = chat.prompt(request.messages, request.opening)
        if len(prompt) + request.most_tokens > chat.context_length:
            raise SliceError(
                f"the prompt of {len(prompt)} tokens is too long for this model; shorten the "
                "docstring, or use a model with a longer context"
            )
        self._progress(Update(request.stage, f"reading {len(prompt)} tokens", 0))
        drafts = [_Draft(request, chat, prompt) for _ in request.temperatures]
        banned = chat.tokens_holding(request.banned)
        pairs = zip(request.temperatures, drafts, strict=True)
        # A batch has one temperature, so the greedy reply goes first and the samples together.
        for temperature, group in groupby(pairs, key=lambda pair: pair[0]):
            batch = [draft for _, draft in group]

            def on_token(step: Any, batch: list[_Draft] = batch) -> bool:
                draft: _Draft = batch[step.batch_id]
                draft.add(step.token_id, step.log_prob)
                self._report(request, drafts)
                return draft.is_finished

            # A static prompt is read once for the whole batch. Its cache never evicts, so it is off.
            generator.generate_batch(
                [prompt[-1:]] * len(batch),
                static_prompt=prompt[:-1],
                cache_static_prompt=False,
                include_prompt_in_result=False,
                max_length=request.most_tokens,
                sampling_topk=0 if temperature else 1,
                sampling_temperature=temperature or 1,
                suppress_sequences=banned,
                end_token=chat.end_ids,
                return_scores=True,
                callback=on_token,
            )
        return [draft.reply() for draft in drafts]

    def _report(self, request: Request, drafts: list["_Draft"]) -> None:
        if time.monotonic() - self._reported >= _REPORT_SECONDS:
            self._reported = time.monotonic()
            done = sum(draft.is_finished for draft in drafts)
            detail = f"{done} of {len(drafts)} done, {sum(draft.count for draft in drafts)} tokens"
            self._progress(Update(request.stage, detail, done / len(drafts)))

    def _load(self, folder: Path) -> tuple[Any, Chat]:
        if not self._loaded or self._loaded[0] != folder:
            self._loaded = None
            self._progress(Update("Loading the model"))
            cores = (
                len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
            )
            try:
                generator = ctranslate2.Generator(
                    str(folder), compute_type="int8", intra_threads=min(cores or 1, _MOST_THREADS)
                )
                self._loaded = folder, generator, Chat(folder)
            except Exception as error:
                raise SetupError(
                    f"cannot load the model ({one_line(str(error), 120)}); delete {folder} "
                    "to have it converted again"
                ) from None
        return self._loaded[1:]


class _Draft:
    """One reply while it grows."""

    def __init__(self, request: Request, chat: Chat, prompt: list[str]) -> None:
        self._request = request
        self._chat = chat
        # Some tokenizers drop the space that opens a text, so decoding starts within the prompt.
        context = [chat.tokenizer.token_to_id(token) or 0 for token in prompt[-2:]]
        self._stream = DecodeStream(ids=context, skip_special_tokens=True)
        self._text = request.opening
        self._tokens = [Token(len(self._text), None)]
        self.count = 0
        self.is_finished = False

    def add(self, token_id: int, log_probability: float) -> None:
        self.count += 1
        if token_id in self._chat.end_ids:
            self.is_finished = True
            return
        self._text += self._stream.step(self._chat.tokenizer, token_id) or ""
        self._tokens.append(Token(len(self._text), log_probability))
        self.is_finished = bool(self._request.is_finished and self._request.is_finished(self._text))

    def reply(self) -> Reply:
        return Reply(self._text, tuple(self._tokens), not self.is_finished, self.count)
