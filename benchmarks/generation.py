"""Five candidates from one model and prompt, beside transformers and llama.cpp.

Each runtime is warm, has not seen the prompt, and stops a reply where its code ends. The replies
still differ in length, so their tokens are counted too.
"""

import contextlib
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from json import dumps, load
from pathlib import Path

import numpy

from benchmarks.common import ROOT, Row, milliseconds
from slice_engine.actions.generate.prompt import request_candidates
from slice_engine.base.settings import Settings
from slice_engine.readers.docstring.specification import specify
from slice_engine.runtime.models import store
from slice_engine.runtime.models.chat import Chat
from slice_engine.runtime.models.pool import ModelPool
from slice_engine.runtime.models.protocol import Request
from slice_engine.syntax.module import Module
from slice_engine.workspace.workspace import Workspace

_MODEL = store.FALLBACK_MODEL
Runtime = Callable[[Request], int]
"""Writes the replies, and returns how many tokens they have."""


def rows() -> Iterator[Row]:
    module = Module((ROOT / "examples/stubs.py").read_text(encoding="utf-8"))
    requests = [
        request_candidates(module, function, specify(function).view, Workspace())
        for function in module.documented
    ]
    times = {}
    for name, start in {"slice": _ours, "transformers": _transformers, "llama.cpp": _llama}.items():
        with start() as runtime:
            warm_up = replace(requests[0], messages=requests[0].messages[:1], most_tokens=2)
            runtime(warm_up)
            started = time.perf_counter()
            tokens = sum(map(runtime, requests))
            times[name] = (time.perf_counter() - started) / len(requests)
        rate = tokens / len(requests) / times[name]
        print(f"{name}: {tokens} tokens, {rate:.1f} a second, prompts included", file=sys.stderr)
    _print_limit()
    for name in ("transformers", "llama.cpp"):
        yield Row("Five candidates", times["slice"], name, times[name], "s")


def _print_limit() -> None:
    """Each step of decoding reads all the weights once, and gives a token to each reply."""
    weights = (store.folder_of(_MODEL) / "model.bin").stat().st_size
    halves = [numpy.ones(weights // 16) for _ in range(2)]
    with ThreadPoolExecutor() as pool:
        step = min(milliseconds(lambda: list(pool.map(numpy.max, halves))) for _ in range(5))
    limit = f"{weights / step / 1e6:.0f} GB/s allows {1000 / step:.1f} steps a second"
    print(f"Reading memory at {limit}", file=sys.stderr)


@contextlib.contextmanager
def _ours() -> Iterator[Runtime]:
    with ModelPool() as models:
        model = models.model(Settings(model=_MODEL))
        yield lambda request: sum(reply.token_count for reply in model.complete(request))


def _prompt_ids(request: Request) -> list[int]:
    chat = Chat(store.folder_of(_MODEL))
    return list(map(chat.tokenizer.token_to_id, chat.prompt(request.messages, request.opening)))


@contextlib.contextmanager
def _transformers() -> Iterator[Runtime]:
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(_MODEL)
    # Without the instructions for it, bfloat16 is emulated, which would be unfair to the peer.
    dtype = torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32
    model = AutoModelForCausalLM.from_pretrained(_MODEL, dtype=dtype)
    torch.manual_seed(0)

    def complete(request: Request) -> int:
        prompt = torch.tensor([_prompt_ids(request)])
        banned = Chat(store.folder_of(_MODEL)).tokens_holding(request.banned)

        def has_ended(ids: torch.Tensor, _: object) -> torch.Tensor:
            assert request.is_finished
            texts = tokenizer.batch_decode(ids[:, prompt.shape[1] :])
            return torch.tensor([request.is_finished(request.opening + text) for text in texts])

        def favour_the_likeliest_in_the_first(_: object, scores: torch.Tensor) -> torch.Tensor:
            scores[0, scores[0] < scores[0].max()] = -torch.inf  # So all five share one batch.
            return scores

        written = model.generate(
            prompt,
            do_sample=True,
            temperature=request.temperatures[-1],
            num_return_sequences=len(request.temperatures),
            max_new_tokens=request.most_tokens,
            suppress_tokens=[tokenizer.convert_tokens_to_ids(token) for [token] in banned],
            logits_processor=[favour_the_likeliest_in_the_first],
            stopping_criteria=[has_ended],
        )
        return int((written[:, prompt.shape[1] :] != tokenizer.pad_token_id).sum())

    yield complete


@contextlib.contextmanager
def _llama() -> Iterator[Runtime]:
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "model.gguf")
        convert = [sys.executable, ROOT.parent / "shared/to_gguf.py", _MODEL, model]
        subprocess.run(convert, check=True, stdout=subprocess.DEVNULL)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        command = [ROOT / ".tools/llama/bin/llama-server", "-m", model, "--host", "127.0.0.1"]
        command += ["--port", str(port), "-np", "5", "-c", "8192", "--log-disable"]
        with subprocess.Popen(command) as server:
            try:
                _wait_for(f"http://127.0.0.1:{port}/health")
                yield lambda request: _ask_llama(f"http://127.0.0.1:{port}/completion", request)
            finally:
                server.kill()


def _ask_llama(address: str, request: Request) -> int:
    banned = Chat(store.folder_of(_MODEL)).tokens_holding(request.banned)
    token_id = Chat(store.folder_of(_MODEL)).tokenizer.token_to_id
    # Its best case: it reads the prompt once, and samples all five in one batch.
    body = {
        "prompt": _prompt_ids(request),
        "n_cmpl": len(request.temperatures),
        "temperature": request.temperatures[-1],
        "n_predict": request.most_tokens,
        "seed": 0,
        "logit_bias": [[token_id(token), False] for [token] in banned],
        "stop": ["```", "\nprint", "\nassert", "\nif __name__", "\n# Test", "\n# Example"],
    }
    with urllib.request.urlopen(address, dumps(body).encode()) as response:
        return sum(reply["tokens_predicted"] for reply in load(response))


def _wait_for(address: str) -> None:
    for _ in range(300):
        with contextlib.suppress(OSError):
            urllib.request.urlopen(address, timeout=5).close()
            return
        time.sleep(0.2)
    raise TimeoutError(f"{address} did not come up")
