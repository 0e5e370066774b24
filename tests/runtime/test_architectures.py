"""The architectures that we describe to CTranslate2, against transformers on tiny random models."""

import numpy
import pytest

from slice_engine.base.progress import silent
from slice_engine.runtime.models import hub
from tests.support import SMALLEST_MODEL

SIZES = {
    "hidden_size": 48,
    "intermediate_size": 64,
    "num_hidden_layers": 2,
    "num_attention_heads": 6,
    "num_key_value_heads": 2,
    "initializer_range": 0.3,
    "pad_token_id": 0,
}
GRANITE = {
    "embedding_multiplier": 12.0,
    "residual_multiplier": 0.22,
    "attention_multiplier": 0.05,
    "logits_scaling": 8.0,
    "rms_norm_eps": 0.5,  # Large enough for a wrong scaling of it to show.
}


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("granite", {**GRANITE, "tie_word_embeddings": True}),
        ("granite", {**GRANITE, "tie_word_embeddings": False}),
        ("smollm3", {"no_rope_layers": [1, 0]}),
    ],
)
def test_the_logits_are_those_of_transformers(kind, options, tmp_path):
    import ctranslate2
    import torch
    import transformers

    from slice_engine.runtime.models.architectures import spec_of

    source = hub.cached(SMALLEST_MODEL) or hub.download(SMALLEST_MODEL, silent)
    tokenizer = transformers.AutoTokenizer.from_pretrained(source, bos_token=None)  # As SmolLM3.
    tokenizer.save_pretrained(tmp_path / "source")
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(kind, vocab_size=len(tokenizer), **SIZES, **options)
    model = transformers.AutoModelForCausalLM.from_config(config)
    model.save_pretrained(tmp_path / "source")

    spec = spec_of(tmp_path / "source")
    spec.validate()
    spec.save(str(tmp_path))
    ids = tokenizer.encode("def add(a, b):\n    return a + b")
    ours = numpy.array(ctranslate2.Generator(str(tmp_path)).forward_batch([ids]))
    theirs = model(torch.tensor([ids])).logits.detach().numpy()
    numpy.testing.assert_allclose(ours, theirs, atol=1e-3)
