"""Hand out the models that the settings ask for, loading each on first use and keeping it warm."""

import os
import time
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from importlib.util import find_spec
from typing import TYPE_CHECKING, Self

from slice_engine.base.errors import SetupError, SliceError
from slice_engine.base.progress import Progress, Update, silent
from slice_engine.base.settings import Settings
from slice_engine.base.worker import Worker
from slice_engine.runtime.models import store
from slice_engine.runtime.models.protocol import Embedder, Model, Reply, Request

if TYPE_CHECKING:
    from slice_engine.runtime.models.server import ServerModel

INSTALL_LOCAL = "pip install 'slice-lsp[local]'"

# With glibc, huge pages and a heap that keeps its buffers make decoding faster by about a sixth.
_ALLOCATOR = ":".join(
    f"glibc.malloc.{setting}"
    for setting in ("hugetlb=1", f"mmap_threshold={32 << 20}", f"trim_threshold={512 << 20}")
)
# Conversion must give each matrix back to the system as soon as it is freed.
_FRUGAL_ALLOCATOR = f"glibc.malloc.mmap_threshold={1 << 20}"

Consent = Callable[[store.Download], bool]


def has_local_extra() -> bool:
    return all(map(find_spec, ["ctranslate2", "sentence_transformers", "torch"]))


class ModelPool:
    def __init__(self, progress: Progress = silent, may_download: Consent = lambda _: True) -> None:
        self.progress = progress
        self._may_download = may_download
        self._servers: dict[tuple[str | None, ...], ServerModel] = {}
        self._runtime = _worker("runtime:Runtime", "the embedded model", GLIBC_TUNABLES=_ALLOCATOR)
        self._embedder = _LocalEmbedder(progress, may_download)

    def model(self, settings: Settings) -> Model:
        """Return a model that is ready to be asked, which may take a download.

        A busy server is waited for only within the time budget, which starts with this call.
        """
        if not settings.base_url:
            return _EmbeddedModel(self._prepared(settings.model), self._runtime, self.progress)
        key = (settings.base_url, settings.model, settings.api_key)
        if key not in self._servers:
            # Imported here, since `openai` takes about a second to load.
            from slice_engine.runtime.models.server import ServerModel

            self._servers[key] = ServerModel(*key, self.progress)
        self._servers[key].start_budget(settings.generate_seconds)
        return self._servers[key]

    def now(self) -> float:
        return time.monotonic()

    def embedder(self) -> Embedder | None:
        return self._embedder if has_local_extra() else None

    def close(self) -> None:
        self._runtime.close()
        self._embedder.worker.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _prepared(self, wanted: str | None) -> str:
        if not has_local_extra():
            raise SetupError(
                f"the embedded model is not installed; run {INSTALL_LOCAL}, "
                "or name an OpenAI-compatible server with --base-url"
            )
        name = wanted or store.default_model()
        if store.is_ready(name):
            return name
        for substitute in () if wanted else (store.SECOND_MODEL, store.FALLBACK_MODEL):
            with suppress(store.RefusedError):
                return self._converted(name)
            notice = f"the hub refused {name}, so {substitute} is used from now on"
            self.progress(Update(notice, is_notice=True))
            name = substitute
        return self._converted(name)

    def _converted(self, name: str) -> str:
        if not _is_available(name, self._may_download):
            raise SetupError(f"{name} was not downloaded; allow that, or choose another model")
        # Conversion needs torch and several gigabytes, which end with this process.
        converter = _worker(
            "conversion:Converter", "the model's conversion", GLIBC_TUNABLES=_FRUGAL_ALLOCATOR
        )
        with closing(converter):
            converter.call("prepare", name, progress=self.progress)
        return name


class _EmbeddedModel:
    def __init__(self, name: str, runtime: Worker, progress: Progress) -> None:
        self.name = name
        self._runtime = runtime
        self._progress = progress

    def complete(self, request: Request) -> list[Reply]:
        folder = store.folder_of(self.name)
        replies: list[Reply] = self._runtime.call(
            "complete", folder, request, progress=self._progress
        )
        return replies


class _LocalEmbedder:
    def __init__(self, progress: Progress, may_download: Consent) -> None:
        self.worker = _worker("embedder:SentenceEmbedder", "the embedder")
        self._progress, self._may_download = progress, may_download
        self._is_given_up = False

    def cosines(self, rows: Sequence[str], columns: Sequence[str]) -> list[list[float]] | None:
        try:
            if not self._is_given_up and _is_available(store.EMBEDDER, self._may_download):
                table: list[list[float]] = self.worker.call(
                    "cosines", rows, columns, progress=self._progress
                )
                return table
        except SliceError as error:
            cause = str(error).partition("; ")[0]  # Leave out the advice, which is about --model.
            self._progress(Update(f"going on without the embedder: {cause}", is_notice=True))
            self.worker.close()
        self._is_given_up = True
        return None


def _is_available(model: str, may_download: Consent) -> bool:
    from slice_engine.runtime.models import hub

    download = store.Download(model, store.DOWNLOAD_GIGABYTES.get(model), model == store.EMBEDDER)
    return bool(store.local_source(model) or hub.cached(model)) or may_download(download)


def _worker(factory: str, description: str, **defaults: str) -> Worker:
    env = {k: v for k, v in os.environ.items() if k not in ("SLICE_API_KEY", "OPENAI_API_KEY")}
    return Worker(f"slice_engine.runtime.models.{factory}", description, defaults | env)
