"""Generate with CTranslate2. Runs in a worker, apart from torch."""

import ctypes
import math
import platform
import time
import weakref
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from statistics import fmean
from typing import Any

import ctranslate2

from slice_engine.base.cores import usable_cores
from slice_engine.base.errors import SetupError, SliceError
from slice_engine.base.progress import Progress, Update
from slice_engine.base.wording import one_line
from slice_engine.runtime.models.chat import Chat
from slice_engine.runtime.models.draft import DecodedToken, GrowingReply
from slice_engine.runtime.models.gpu import NoGpuError, generator_on_gpu
from slice_engine.runtime.models.protocol import Message, Reply, Request

_SEED = 20260101
_MOST_THREADS = 8  # Decoding waits for memory, so more threads only get in each other's way.
_REPORT_SECONDS = 0.25
# Room for the reader's instructions and about five requests. A token takes about half a megabyte.
_MOST_CACHED_TOKENS = 1536
_TOKENS_READ_IN_A_STEP = 20
_COPIED = "total = sum(price * count for price, count in basket if count > 0)"


class Runtime:
    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._loaded: tuple[Path, Any, Chat] | None = None
        self._cached_prompts: set[tuple[str, ...]] = set()
        self._may_use_gpu = True
        ctranslate2.set_random_seed(_SEED)

    def complete(self, folder: Path, request: Request) -> list[Reply]:
        deadline = time.monotonic() + (math.inf if request.seconds is None else request.seconds)
        # CTranslate2 never evicts a prompt, so only loading again empties its cache.
        if not request.first and sum(map(len, self._cached_prompts)) > _MOST_CACHED_TOKENS:
            self._loaded = None
        try:
            generator, chat = self._load(folder)
        except Exception as error:
            raise SetupError(
                f"cannot load the model ({one_line(str(error), 120)}); delete {folder} "
                "to have it converted again"
            ) from None
        return _Job(generator, chat, request, self._progress, deadline, self._cached_prompts).run()

    def surprise_at_copying(self, folder: Path) -> float:
        """Return the mean negative log-probability of a line that the model was just shown."""
        generator, chat = self._load(folder)
        messages = [Message("system", "Copy the user's code."), Message("user", _COPIED)]
        # With its first word given, any model that works expects the rest.
        begun, whole = (chat.prompt(messages, opening) for opening in (_COPIED.split()[0], _COPIED))
        [scored] = generator.score_batch([whole])
        return -fmean(scored.log_probs[len(begun) - 1 :])

    def _load(self, folder: Path) -> tuple[Any, Chat]:
        if self._loaded and self._loaded[0] == folder:
            return self._loaded[1:]
        self._loaded, self._cached_prompts = None, set()
        self._progress(Update("Loading the model"))
        chat = Chat(folder)
        self._loaded = folder, self._on_gpu(folder, chat) or _on_cpu(folder), chat
        return self._loaded[1:]

    def _on_gpu(self, folder: Path, chat: Chat) -> Any:
        try:
            if self._may_use_gpu:
                return generator_on_gpu(folder, chat.prompt([Message("user", _COPIED)], ""))
        except SliceError as error:
            self._may_use_gpu = False
            if not isinstance(error, NoGpuError):
                self._progress(Update(f"the GPU is not used: {error}", is_notice=True))
        return None


def _on_cpu(folder: Path) -> Any:
    threads = min(usable_cores(), _MOST_THREADS)
    generator = ctranslate2.Generator(str(folder), compute_type="int8", intra_threads=threads)
    # On Intel, loading repacks every matrix, and glibc's heap would keep the first copies.
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
    return generator


class _Job:
    """One request. A batch has one temperature, so the samples go first and the greedy reply last."""

    def __init__(
        self,
        generator: Any,
        chat: Chat,
        request: Request,
        progress: Progress,
        deadline: float,
        cached_prompts: set[tuple[str, ...]],
    ) -> None:
        request = replace(request, opening=chat.healed(request.opening, request.lead_in))
        self._deadline = deadline
        # A weak reference: the generator's thread may drop our callback last, and would then be
        # made to free the generator that it runs in.
        self._generator, self._chat = weakref.proxy(generator), chat
        self._request, self._progress = request, progress
        self._prompt = chat.prompt(request.messages, request.opening)
        if len(self._prompt) + request.most_tokens > chat.context_length:
            raise SliceError(
                f"the prompt of {len(self._prompt)} tokens is too long for this model; shorten the "
                "docstring, or use a model with a longer context"
            )
        self._banned = chat.tokens_holding(request.banned)
        self._drafts = [GrowingReply(request, chat, self._prompt) for _ in request.temperatures]
        self._reported = 0.0
        self._prefix, self._is_cached = self._prefix_to_share(cached_prompts)
        if self._is_cached:
            cached_prompts.add(self._prefix)

    def _prefix_to_share(self, cached: set[tuple[str, ...]]) -> tuple[tuple[str, ...], bool]:
        """Return the tokens that are read once for all the replies, and whether they are cached.

        CTranslate2 takes one such prefix, and reads what follows it again for each reply.
        """
        request, whole = self._request, tuple(self._prompt[:-1])
        if request.reused_messages == len(request.messages) or len(set(request.temperatures)) > 1:
            return whole, True
        if request.reused_messages:
            reused = [*request.messages[: request.reused_messages], Message("user", "")]
            same = map(str.__eq__, whole, self._chat.prompt(reused, ""))
            return whole[: len(list(takewhile(bool, same)))], True
        known = max((old for old in cached if whole[: len(old)] == old), key=len, default=())
        pays = len(self._drafts) * (len(whole) - len(known)) < len(whole)
        return (known, True) if pays else (whole, False)

    def run(self) -> list[Reply]:
        self._progress(Update(self._request.stage, f"reading {len(self._prompt)} tokens", 0))
        batches: dict[float, list[GrowingReply]] = {}
        for temperature, draft in zip(self._request.temperatures, self._drafts, strict=True):
            batches.setdefault(temperature, []).append(draft)
        greedy = batches.pop(0, [])
        for temperature, batch in batches.items():
            self._extend(batch, temperature)
        for draft in greedy:
            self._follow(draft, [sample for batch in batches.values() for sample in batch])
        return [draft.reply() for draft in self._drafts]

    def _follow(self, draft: GrowingReply, samples: Sequence[GrowingReply]) -> None:
        """Decode greedily, copying from the samples whatever they have already shown."""

        def can_skip() -> bool:
            cost = 2 + len(draft.steps) // _TOKENS_READ_IN_A_STEP
            return len(draft.certain_continuation(samples)) > cost

        while not (draft.is_over or self._is_late()):
            for step in draft.certain_continuation(samples):
                draft.add(step)
            if not draft.is_over:
                self._extend([draft], 0, pause=can_skip)

    def _extend(
        self,
        batch: list[GrowingReply],
        temperature: float,
        pause: Callable[[], bool] = lambda: False,
    ) -> None:
        def on_token(step: Any) -> bool:
            draft: GrowingReply = batch[step.batch_id]
            draft.add(DecodedToken(step.token_id, step.log_prob))
            self._report()
            return draft.is_over or self._is_late() or pause()

        token_of = self._chat.tokenizer.id_to_token
        self._generator.generate_batch(
            [[*self._prompt[len(self._prefix) :], *map(token_of, draft.ids)] for draft in batch],
            static_prompt=list(self._prefix),
            cache_static_prompt=self._is_cached,
            include_prompt_in_result=False,
            max_length=self._request.most_tokens,
            sampling_topk=0 if temperature else 1,
            sampling_temperature=temperature or 1,
            suppress_sequences=self._banned,
            end_token=self._chat.end_ids,
            return_scores=True,
            callback=on_token,
        )

    def _is_late(self) -> bool:
        return time.monotonic() > self._deadline

    def _report(self) -> None:
        if time.monotonic() - self._reported >= _REPORT_SECONDS:
            self._reported = time.monotonic()
            drafts = self._drafts
            done = sum(draft.is_over for draft in drafts)
            tokens = sum(len(draft.steps) for draft in drafts)
            detail = f"{done} of {len(drafts)} done, {tokens} tokens"
            self._progress(Update(self._request.stage, detail, done / len(drafts)))
