"""Turn a publisher's safetensors into an int8 model for CTranslate2. Runs in a worker."""

import json
import shutil
from pathlib import Path

from filelock import FileLock

from slice_engine.base.errors import SetupError
from slice_engine.base.progress import Progress, Update
from slice_engine.base.settings import cache_folder
from slice_engine.base.wording import one_line
from slice_engine.runtime.models import hub, store
from slice_engine.runtime.models.quantisation import save_in_int8

_SHARE_IN_INT8 = 0.51  # Of 16-bit weights, with their scales.


class Converter:
    def __init__(self, progress: Progress) -> None:
        self._progress = progress

    def prepare(self, model: str) -> None:
        folder = store.folder_of(model)
        if not (source := store.local_source(model) or hub.cached(model)):
            downloads, lacking, whole = hub.sizes(model)
            store.require_room(model, (downloads, lacking), (folder, whole * _SHARE_IN_INT8))
            source = hub.download(model, self._progress)
        weights = sum(file.stat().st_size for file in source.glob("*.safetensors"))
        store.require_room(model, (folder, weights * _SHARE_IN_INT8))
        draft = folder.with_name(f"{folder.name}.partial")
        self._progress(Update(f"Converting {model}", "needed once; about a minute"))
        try:
            folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{folder}.lock"):
                if store.is_ready(model):
                    return  # Another process did it while we waited.
                try:
                    _convert(source, draft)
                    shutil.rmtree(folder, ignore_errors=True)
                    draft.rename(folder)  # Only a finished model ever has the real name.
                finally:
                    shutil.rmtree(draft, ignore_errors=True)
        except Exception as error:
            raise SetupError(
                f"cannot convert {model} ({one_line(str(error), 160)}); the embedded runtime needs "
                "an instruction-tuned model in safetensors, and room in " + str(cache_folder())
            ) from None


def _convert(source: Path, draft: Path) -> None:
    from transformers import AutoTokenizer

    if not any(source.glob("*.safetensors")):
        raise ValueError("it has no safetensors weights")
    tokenizer = AutoTokenizer.from_pretrained(source)
    if not tokenizer.chat_template:
        raise ValueError("it has no chat template")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()

    # With these two files the runtime needs neither transformers nor torch.
    tokenizer.backend_tokenizer.save(str(draft / "tokenizer.json"))
    configs = [source / "config.json", source / "generation_config.json"]
    config = {
        k: v for file in configs if file.exists() for k, v in json.loads(file.read_bytes()).items()
    }
    ends = config.get("eos_token_id")
    chat = {
        "template": tokenizer.get_chat_template(),
        "special_tokens": {
            k: v for k, v in tokenizer.special_tokens_map.items() if isinstance(v, str)
        },
        "end_ids": sorted(
            {tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])} - {None}
        ),
        "context_length": config.get("max_position_embeddings", 2048),
    }
    (draft / store.CHAT_FILE).write_text(json.dumps(chat), encoding="utf-8")
    save_in_int8(source, draft)
