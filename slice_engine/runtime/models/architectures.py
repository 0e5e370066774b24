"""Describe a publisher's model to CTranslate2, without reading its weights into memory."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy
import torch
from ctranslate2.converters.transformers import LlamaLoader, TransformersConverter, register_loader
from ctranslate2.specs.model_spec import OPTIONAL

_DTYPES = {"BF16": torch.bfloat16, "F16": torch.float16, "F32": torch.float32}
_HEADER_LENGTH_BYTES = 8


def spec_of(source: Path) -> Any:
    # `convert` would round and save in one step, and we may need to narrow the weights between.
    spec = _MappingConverter(str(source))._load()
    spec.config.bos_token = spec.config.bos_token or ""  # CTranslate2 cannot load a null.
    return spec


class _MappingConverter(TransformersConverter):  # type: ignore[misc]
    def load_model(self, model_class: Any, source: str, **options: Any) -> Any:
        with torch.device("meta"):
            model = model_class(options["config"])
        files = Path(source).glob("*.safetensors")
        weights = dict(pair for file in files for pair in _mapped(file))
        model.load_state_dict(weights, strict=False, assign=True)
        model.tie_weights()
        if any(weight.is_meta for weight in model.parameters()):
            # Only transformers knows the names that older checkpoints use.
            return super().load_model(model_class, source, **options)
        return model


def _mapped(file: Path) -> Iterator[tuple[str, torch.Tensor]]:
    """Give each tensor a mapping of its own, so that its pages go as soon as it is rounded."""
    with file.open("rb") as stream:
        length = int.from_bytes(stream.read(_HEADER_LENGTH_BYTES), "little")
        header = json.loads(stream.read(length))
    for name, entry in header.items():
        if dtype := _DTYPES.get(entry.get("dtype")):
            start, end = entry["data_offsets"]
            offset = _HEADER_LENGTH_BYTES + length + start
            content = numpy.memmap(file, numpy.uint8, "c", offset, end - start)
            yield name, torch.from_numpy(content).view(dtype).reshape(entry["shape"])


@register_loader("GraniteConfig")
class _GraniteLoader(LlamaLoader):  # type: ignore[misc]
    """A Llama with four multipliers.

    Dividing the whole residual stream by the branches' multiplier leaves every matrix as it is.
    Each norm takes that factor out again, if its epsilon is scaled to match.
    """

    architecture_name = "GraniteForCausalLM"

    def get_model_spec(self, model: Any) -> Any:
        spec, config = super().get_model_spec(model), model.config
        decoder = spec.decoder
        decoder.scale_embeddings = config.embedding_multiplier / config.residual_multiplier
        decoder.layer_norm.gamma = decoder.layer_norm.gamma.float() / config.logits_scaling
        for layer in decoder.layer:
            layer.self_attention.queries_scale = float(config.attention_multiplier)
        return spec

    def set_config(self, config: Any, model: Any, tokenizer: Any) -> None:
        super().set_config(config, model, tokenizer)
        config.layer_norm_epsilon /= model.config.residual_multiplier**2


@register_loader("SmolLM3Config")
class _SmolLM3Loader(LlamaLoader):  # type: ignore[misc]
    """A Llama in which some layers have no rotary positions."""

    architecture_name = "SmolLM3ForCausalLM"

    def get_model_spec(self, model: Any) -> Any:
        spec = super().get_model_spec(model)
        for layer, is_rotary in zip(spec.decoder.layer, model.config.no_rope_layers, strict=True):
            if not is_rotary:
                layer.self_attention.rotary_dim = OPTIONAL
        return spec
