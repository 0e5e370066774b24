"""Fetch a model from its publisher on the hub, with progress."""

import io
from pathlib import Path
from typing import Any

import huggingface_hub
from huggingface_hub.errors import HfHubHTTPError, HFValidationError
from tqdm.auto import tqdm

from slice_engine.base.errors import SetupError
from slice_engine.base.progress import Progress, Update
from slice_engine.base.wording import one_line
from slice_engine.runtime.models.store import RefusedError

# Only safetensors: the other formats can run code as they load.
_WANTED = ["*.json", "*.safetensors", "*.txt", "*.model", "*.jinja"]
_UNWANTED = ["onnx/*", "openvino/*", "runs/*", "original/*"]


def download(model: str, progress: Progress) -> Path:
    """Return a folder with the model's files. The hub's own cache makes this safe to interrupt."""
    stage = f"Downloading {model}"
    is_over = False  # A bar shows itself once more when it is collected, in some later stage.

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
        return Path(
            huggingface_hub.snapshot_download(
                model, allow_patterns=_WANTED, ignore_patterns=_UNWANTED, tqdm_class=Bar
            )
        )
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
    finally:
        is_over = True


def _http_status(error: BaseException | None) -> int | None:
    if isinstance(error, HfHubHTTPError):
        return error.response.status_code
    return _http_status(error.__cause__) if error else None
