"""Where converted models are kept. Everything here is a cache, and can be made again."""

import hashlib
import re
import shutil
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from slice_engine.base.errors import SetupError
from slice_engine.base.settings import cache_folder

PREFERRED_MODEL = "HuggingFaceTB/SmolLM3-3B"
SECOND_MODEL = "ibm-granite/granite-3.3-2b-instruct"
FALLBACK_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
FORMER_DEFAULT = "Qwen/Qwen2.5-Coder-1.5B-Instruct"
EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
DOWNLOAD_GIGABYTES = {
    PREFERRED_MODEL: 6.2,
    SECOND_MODEL: 5.1,
    FALLBACK_MODEL: 3.4,
    FORMER_DEFAULT: 3.1,
    EMBEDDER: 0.5,
}

CHAT_FILE = "chat.json"
_LAYOUT = "models-v1"


class RefusedError(SetupError):
    """The hub answered, and will not give this model."""


class Download(NamedTuple):
    model: str
    gigabytes: float | None
    is_optional: bool
    """Whether the work can go on without it."""


def default_model() -> str:
    """A model that is on disk stays in use, until the user fetches the preferred one."""
    known = (PREFERRED_MODEL, SECOND_MODEL, FORMER_DEFAULT, FALLBACK_MODEL)
    return next(filter(is_ready, known), PREFERRED_MODEL)


def require_room(model: str, *needs: tuple[Path, float]) -> None:
    """Each need is a folder, which may not exist yet, and the bytes that will be written there."""
    totals = Counter[int]()
    for folder, size in needs:
        existing = next(parent for parent in (folder, *folder.parents) if parent.exists())
        disk, free = existing.stat().st_dev, shutil.disk_usage(existing).free
        totals[disk] += int(size)
        if totals[disk] > free:
            raise SetupError(
                f"{model} needs {totals[disk] / 1e9:.1f} GB on the disk of {folder}, which has "
                f"{free / 1e9:.1f} GB free; make room, or set HF_HOME and SLICE_CACHE_DIR to another"
            )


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
