"""Converting models, tried on a tiny Qwen and on the two best."""

import math
import os
import shutil
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, suppress
from pathlib import Path

import psutil
import pytest

from slice_engine.base.progress import silent
from slice_engine.base.settings import Settings, cache_folder
from slice_engine.base.worker import Worker
from slice_engine.runtime.models import hub, quantisation, store
from slice_engine.runtime.models.chat import Chat
from slice_engine.runtime.models.pool import ModelPool
from slice_engine.runtime.models.protocol import Message, Request
from tests.runtime.test_embedded_model import MESSAGES, complete
from tests.support import SMALLEST_MODEL

pytestmark = pytest.mark.usefixtures("converted_models")

# ChatML as Qwen2.5 uses it: a system turn is supplied if there is none, and `tools` is optional.
QWEN_STYLE_TEMPLATE = """\
{%- if tools %}{{- raise_exception('no tools are passed') }}{%- endif %}
{%- if messages[0].role != 'system' %}
    {{- '<|im_start|>system\\nYou are a helpful assistant.<|im_end|>\\n' }}
{%- endif %}
{%- for message in messages if not message.tool_calls %}
    {{- '<|im_start|>' + message.role + '\\n' + message.content + '<|im_end|>\\n' }}
{%- endfor %}
{%- if add_generation_prompt %}{{- '<|im_start|>assistant\\n' }}{%- endif %}"""


@pytest.fixture(scope="module")
def tiny_qwen(tmp_path_factory):
    import torch
    import transformers

    folder = tmp_path_factory.mktemp("qwen")
    tokenizer = transformers.AutoTokenizer.from_pretrained(hub.download(SMALLEST_MODEL, silent))
    tokenizer.chat_template = QWEN_STYLE_TEMPLATE
    tokenizer.save_pretrained(folder)
    torch.manual_seed(0)
    config = transformers.Qwen2Config(
        vocab_size=len(tokenizer) + 64,  # Qwen pads its vocabulary too.
        hidden_size=96,
        intermediate_size=128,
        num_hidden_layers=2,
        num_attention_heads=6,
        num_key_value_heads=2,
        tie_word_embeddings=True,
        initializer_range=0.1,
        eos_token_id=tokenizer.eos_token_id,
    )
    transformers.Qwen2ForCausalLM(config).save_pretrained(folder)
    return folder


def test_the_greedy_reply_is_the_same_beside_samples_as_alone():
    question = (Message("user", "Write a Python function that reverses a list."),)
    requests = [
        Request(question, 40, "Asking", temperatures) for temperatures in [(0, 0.7, 0.7, 0.7), (0,)]
    ]
    complete(SMALLEST_MODEL, Request(MESSAGES, 1, "Converting"))
    importing_tests = {**os.environ, "PYTHONPATH": str(Path(__file__).parents[3])}
    with closing(
        Worker("tests.acceptance.engine.exact_runtime:start", "the model", importing_tests)
    ) as worker:
        folder = store.folder_of(SMALLEST_MODEL)
        beside, alone = (worker.call("complete", folder, request) for request in requests)
    assert beside[0].text == alone[0].text
    assert len({reply.text for reply in beside}) > 1


def test_qwens_architecture_and_template_agree_with_transformers(tiny_qwen):
    import torch
    import transformers

    [reply] = complete(tiny_qwen, Request(MESSAGES, 1, "Asking"))
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny_qwen)
    turns = [message._asdict() for message in MESSAGES]
    text = tokenizer.apply_chat_template(turns, add_generation_prompt=True, tokenize=False)
    assert Chat(store.folder_of(str(tiny_qwen))).render(MESSAGES) == text
    model = transformers.AutoModelForCausalLM.from_pretrained(tiny_qwen)
    logits = model(**tokenizer(text, return_tensors="pt")).logits[0, -1]
    assert reply.text == tokenizer.decode(logits.argmax())
    best = torch.log_softmax(logits, -1).max().item()
    assert math.isclose(reply.tokens[-1].log_probability, best, abs_tol=0.15)
    assert reply.is_truncated


def test_an_interrupted_conversion_leaves_nothing_broken(tiny_qwen, tmp_path):
    source = shutil.copytree(tiny_qwen, tmp_path / "copy")

    def interrupt(update):
        if update.stage.startswith("Converting"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        complete(source, Request(MESSAGES, 2, "Asking"), interrupt)
    assert not store.is_ready(str(source))
    replies = complete(source, Request(MESSAGES, 2, "Asking", temperatures=(0, 0.7, 0.7)))
    assert [reply.token_count for reply in replies] == [2, 2, 2]


def test_two_processes_can_convert_one_model_at_once(tiny_qwen, tmp_path):
    source = shutil.copytree(tiny_qwen, tmp_path / "shared")
    with ThreadPoolExecutor() as pool:
        one, other = pool.map(complete, [source] * 2, [Request(MESSAGES, 2, "Asking")] * 2)
    assert one == other
    assert not list(cache_folder().rglob("*.partial"))


@pytest.mark.parametrize(
    ("verdicts", "largest"), [([True], 127), ([False, False, True], 56), ([False] * 4, 127)]
)
def test_weights_are_narrowed_only_as_far_as_makes_the_model_work(
    tiny_qwen, tmp_path, monkeypatch, verdicts, largest
):
    tried, saved = iter(verdicts), []
    monkeypatch.setattr(quantisation, "_works", lambda _: next(tried))
    monkeypatch.setattr(
        "ctranslate2.specs.TransformerDecoderModelSpec.save",
        lambda spec, _: saved.append(spec.variables()["decoder/layer_0/ffn/linear_0/weight"]),
    )
    quantisation.save_in_int8(tiny_qwen, tmp_path)
    assert abs(saved[-1].numpy()).max() == largest


def test_the_trial_tells_a_working_model_from_a_random_one(tiny_qwen):
    for model, works in ((SMALLEST_MODEL, True), (tiny_qwen, False)):
        complete(model, Request(MESSAGES, 1, "Asking"))
        assert quantisation._works(store.folder_of(str(model))) is works


def test_a_refused_default_falls_back_once_and_says_so(tiny_qwen, monkeypatch, tmp_path):
    real_call, asked, updates = Worker.call, [], []

    def refusing_hub(worker, method, *arguments, **options):
        if arguments[0] in (store.PREFERRED_MODEL, store.SECOND_MODEL):
            asked.append(arguments[0])
            raise store.RefusedError("403")
        return real_call(worker, method, *arguments, **options)

    monkeypatch.setattr(Worker, "call", refusing_hub)
    monkeypatch.setattr(store, "FALLBACK_MODEL", str(tiny_qwen))
    monkeypatch.setenv("SLICE_CACHE_DIR", str(tmp_path))
    for _ in range(2):
        complete(None, Request(MESSAGES, 1, "Asking"), updates.append)
    assert asked == [store.PREFERRED_MODEL, store.SECOND_MODEL]
    notices = [update.stage.partition(",")[0] for update in updates if update.is_notice]
    assert notices == [f"the hub refused {name}" for name in asked]


@pytest.mark.parametrize("name", [store.PREFERRED_MODEL, store.SECOND_MODEL])
def test_a_large_model_converts_within_4_gb_and_agrees_with_transformers(
    name, monkeypatch, tmp_path
):
    import torch
    import transformers

    monkeypatch.setenv("SLICE_CACHE_DIR", str(tmp_path))
    question, peak = (Message("user", "Count to five."),), 0
    with ThreadPoolExecutor() as pool:
        conversion = pool.submit(ModelPool().model, Settings(model=name))
        while wait([conversion], timeout=0.5).not_done:
            with suppress(psutil.Error):
                workers = psutil.Process().children(recursive=True)
                peak = max(peak, sum(worker.memory_info().rss for worker in workers))
    print(f"peak memory of converting {conversion.result().name}: {peak / 1e9:.1f} GB")
    assert peak < 4e9

    [reply] = complete(name, Request(question, 8, "Asking"))
    source = hub.cached(name)
    tokenizer = transformers.AutoTokenizer.from_pretrained(source)
    turns = [message._asdict() for message in question]
    text = tokenizer.apply_chat_template(
        turns, add_generation_prompt=True, tokenize=False, enable_thinking=False
    )
    assert Chat(store.folder_of(name)).render(question) == text
    written = tokenizer.encode(reply.text, add_special_tokens=False)
    ids = torch.tensor([tokenizer.encode(text, add_special_tokens=False) + written])
    model = transformers.AutoModelForCausalLM.from_pretrained(source, dtype=torch.float32)
    with torch.no_grad():
        theirs = model(ids).logits[0, -len(written) - 1 : -1].log_softmax(-1)
    expected = theirs[range(len(written)), written].tolist()
    ours = [token.log_probability for token in reply.tokens[1:]]
    print("log-probabilities:", *(f"{a:.2f}/{b:.2f}" for a, b in zip(ours, expected, strict=True)))
    # int8 shifts a token that is a close call. test_architectures.py compares exactly, in float32.
    errors = [abs(a - b) for a, b in zip(ours, expected, strict=True)]
    assert max(errors) < 1
    assert sum(errors) / len(errors) < 0.25
