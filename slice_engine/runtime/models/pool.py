"""Hand out the models that the settings ask for, loading each on first use and keeping it warm."""

import os
from collections.abc import Sequence
from importlib.util import find_spec
from typing import Self

from slice_engine.base.errors import SetupError
from slice_engine.base.progress import Progress, Update, silent
from slice_engine.base.settings import Settings
from slice_engine.base.worker import Worker
from slice_engine.runtime.models import store
from slice_engine.runtime.models.protocol import Embedder, Model, Reply, Request

INSTALL_LOCAL = "pip install 'slice-lsp[local]'"

# With glibc, huge pages and a heap that keeps its buffers make decoding faster by about a sixth.
_ALLOCATOR = ":".join(
    f"glibc.malloc.{setting}"
    for setting in ("hugetlb=1", f"mmap_threshold={32 << 20}", f"trim_threshold={512 << 20}")
)


def has_local_extra() -> bool:
    return all(map(find_spec, ["ctranslate2", "sentence_transformers", "torch"]))


class ModelPool:
    def __init__(self, progress: Progress = silent) -> None:
        self.progress = progress
        self._models: dict[tuple[str | None, ...], Model] = {}
        self._runtime = _worker("runtime:Runtime", "the embedded model", GLIBC_TUNABLES=_ALLOCATOR)
        self._embedder = _LocalEmbedder(progress)

    def model(self, settings: Settings) -> Model:
        key = (settings.base_url, settings.model, settings.api_key)
        if key not in self._models:
            self._models[key] = self._open(settings)
        return self._models[key]

    def embedder(self) -> Embedder | None:
        return self._embedder if has_local_extra() else None

    def close(self) -> None:
        self._runtime.close()
        self._embedder.worker.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _open(self, settings: Settings) -> Model:
        if settings.base_url:
            from slice_engine.runtime.models.server import ServerModel

            return ServerModel(settings.base_url, settings.model, settings.api_key, self.progress)
        if not has_local_extra():
            raise SetupError(
                f"the embedded model is not installed; run {INSTALL_LOCAL}, "
                "or name an OpenAI-compatible server with --base-url"
            )
        return _EmbeddedModel(settings.model, self._runtime, self.progress)


class _EmbeddedModel:
    def __init__(self, wanted: str | None, runtime: Worker, progress: Progress) -> None:
        self._wanted = wanted
        self._runtime = runtime
        self._progress = progress

    @property
    def name(self) -> str:
        return self._wanted or store.default_model()

    def complete(self, request: Request) -> list[Reply]:
        if not store.is_ready(self.name):
            self._prepare()
        folder = store.folder_of(self.name)
        replies: list[Reply] = self._runtime.call(
            "complete", folder, request, progress=self._progress
        )
        return replies

    def _prepare(self) -> None:
        # Conversion needs torch and several gigabytes, which end with this process.
        converter = _worker("conversion:Converter", "the model's conversion")
        try:
            converter.call("prepare", self.name, progress=self._progress)
        except store.RefusedError:
            if self._wanted or self.name == store.FALLBACK_MODEL:
                raise
            notice = f"the hub refused {self.name}, so {store.FALLBACK_MODEL} is used from now on"
            self._progress(Update(notice, is_notice=True))
            converter.call("prepare", store.FALLBACK_MODEL, progress=self._progress)
            store.keep_to_fallback()
        finally:
            converter.close()


class _LocalEmbedder:
    def __init__(self, progress: Progress) -> None:
        self.worker = _worker("embedder:SentenceEmbedder", "the embedder")
        self._progress = progress

    def cosines(self, rows: Sequence[str], columns: Sequence[str]) -> list[list[float]]:
        table: list[list[float]] = self.worker.call(
            "cosines", rows, columns, progress=self._progress
        )
        return table


def _worker(factory: str, description: str, **defaults: str) -> Worker:
    env = {k: v for k, v in os.environ.items() if k not in ("SLICE_API_KEY", "OPENAI_API_KEY")}
    return Worker(f"slice_engine.runtime.models.{factory}", description, defaults | env)
