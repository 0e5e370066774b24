"""Where converted models are kept. Everything here is a cache, and can be made again."""

import hashlib
import re
from pathlib import Path

from slice_engine.base.errors import SetupError
from slice_engine.base.settings import cache_folder

PREFERRED_MODEL = "Qwen/Qwen2.5-Coder-1.5B-Instruct"
FALLBACK_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
DOWNLOAD_GIGABYTES = {PREFERRED_MODEL: 3.1, FALLBACK_MODEL: 3.4}

CHAT_FILE = "chat.json"
_LAYOUT = "models-v1"


class RefusedError(SetupError):
    """The hub answered, and will not give this model."""


def fallback_marker() -> Path:
    return cache_folder() / "use-fallback-model"


def keep_to_fallback() -> None:
    fallback_marker().write_text(f"The hub refused {PREFERRED_MODEL}. Delete this to try again.\n")


def default_model() -> str:
    return FALLBACK_MODEL if fallback_marker().exists() else PREFERRED_MODEL


def local_source(model: str) -> Path | None:
    folder = Path(model).expanduser()
    return folder.resolve() if folder.is_dir() else None


def folder_of(model: str) -> Path:
    """Return where a model's converted form belongs. A local model that changes gets a new one."""
    identity = model
    if source := local_source(model):
        files = sorted((f.name, f.stat().st_mtime_ns) for f in source.iterdir() if f.is_file())
        model, identity = source.name, repr((source, files))
    digest = hashlib.sha256(identity.encode(errors="replace")).hexdigest()[:10]
    readable = re.sub(r"[^\w.-]+", "--", model)[-80:]
    return cache_folder() / _LAYOUT / f"{readable}-{digest}"


def is_ready(model: str) -> bool:
    return (folder_of(model) / CHAT_FILE).is_file()
