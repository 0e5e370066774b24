"""Fetch a model from its publisher on the hub, with progress."""

import contextlib
import io
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from huggingface_hub import constants, snapshot_download
from huggingface_hub.errors import HfHubHTTPError, HFValidationError
from tqdm.auto import tqdm

from slice_engine.base.errors import SetupError
from slice_engine.base.progress import Progress, Update
from slice_engine.base.wording import one_line
from slice_engine.runtime.models.store import RefusedError

# Only safetensors: the other formats can run code as they load.
_WANTED = ["*.json", "*.safetensors", "*.txt", "*.model", "*.jinja"]
_UNWANTED = ["onnx/*", "openvino/*", "runs/*", "original/*"]


def cached(model: str) -> Path | None:
    """Return the model's folder if all of it was downloaded before. The hub is not asked."""
    try:
        folder = Path(_snapshot(model, local_files_only=True))
        index = folder / "model.safetensors.index.json"
        shards = json.loads(index.read_bytes())["weight_map"].values() if index.exists() else None
    except (OSError, ValueError, KeyError):
        return None
    needed = {*(shards or ["model.safetensors"]), "config.json", "tokenizer_config.json"}
    return folder if all((folder / name).exists() for name in needed) else None


def sizes(model: str) -> tuple[Path, int, int]:
    """Return where a download would go, the bytes that it lacks, and those of the whole model."""
    with _explained(model):
        files = _snapshot(model, dry_run=True)
    lacking = sum(file.file_size for file in files if file.will_download)
    return Path(constants.HF_HUB_CACHE).absolute(), lacking, sum(file.file_size for file in files)


def download(model: str, progress: Progress) -> Path:
    """Return a folder with the model's files. The hub's own cache makes this safe to interrupt."""
    stage = f"Downloading {model}"
    is_over = False  # tqdm draws a bar once more when it is garbage collected.

    class Bar(tqdm):  # type: ignore[type-arg]
        def __init__(self, *arguments: Any, **options: Any) -> None:
            options.pop("name", None)
            super().__init__(*arguments, **{**options, "file": io.StringIO(), "disable": False})

        def display(self, *_: Any, **__: Any) -> None:
            if not is_over and self.unit == "B" and self.total and self.total >= 1e6:
                detail = f"{self.n / 1e6:,.0f} of {self.total / 1e6:,.0f} MB"
                progress(Update(stage, detail, min(self.n / self.total, 1)))

    progress(Update(stage))
    try:
        with _explained(model):
            return Path(_snapshot(model, tqdm_class=Bar))
    finally:
        is_over = True


def _snapshot(model: str, **options: Any) -> Any:
    return snapshot_download(model, allow_patterns=_WANTED, ignore_patterns=_UNWANTED, **options)


@contextlib.contextmanager
def _explained(model: str) -> Iterator[None]:
    try:
        yield
    except HFValidationError:
        raise SetupError(
            f"the model {model} is neither a folder nor a hub id; check --model"
        ) from None
    except Exception as error:
        if (status := _http_status(error)) in (401, 403, 404):
            raise RefusedError(
                f"the hub will not give the model {model} (HTTP {status}); check its name in "
                "--model, or set HF_TOKEN if it is gated"
            ) from None
        raise SetupError(
            f"cannot download {model} ({one_line(str(error), 120)}); check the network and the "
            "free disk space, or give --model a local folder"
        ) from None


def _http_status(error: BaseException | None) -> int | None:
    if isinstance(error, HfHubHTTPError):
        return error.response.status_code
    return _http_status(error.__cause__) if error else None
