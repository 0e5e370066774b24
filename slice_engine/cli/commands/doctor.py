"""`slice doctor`."""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

from slice_engine import __version__
from slice_engine.base.errors import SetupError, SliceError
from slice_engine.base.progress import silent
from slice_engine.base.settings import Settings, find_project_file
from slice_engine.base.wording import listed
from slice_engine.cli.console import Console
from slice_engine.cli.targets import settings_for
from slice_engine.runtime.models import store
from slice_engine.runtime.models.pool import INSTALL_LOCAL, has_local_extra
from slice_engine.runtime.sandbox.run import sandbox_capabilities
from slice_engine.workspace.workspace import Workspace

_PREVENTS = {
    "memory": "using over 4 GB of memory",
    "writes": "writing outside the scratch folder",
    "attributes": "changing a mode or owner or time outside it",
    "reads": "a model's or an agent's code reading outside the project",
    "network": "opening sockets",
    "signals": "signalling other processes",
    "detaching": "leaving a process behind",
}


def run(options: argparse.Namespace, console: Console) -> int:
    settings = settings_for(Path.cwd(), options, console)
    topics: dict[str, Callable[[Settings], list[str]]] = {
        "slice": _installation,
        "interpreter": _interpreter,
        "sandbox": _sandbox,
        "model": _server if settings.base_url else _embedded,
        "embedder": _embedder,
        **({"gpu": _gpu} if has_local_extra() and not settings.base_url else {}),
    }
    report = {}
    for topic, examine in topics.items():
        try:
            lines, is_well = examine(settings), True
        except SliceError as error:
            lines, is_well = [str(error)], False
        report[topic] = {"ok": is_well, "details": lines}
        mark = ("ok       ", "green") if is_well else ("problem  ", "red")
        console.out((f"{topic:<13}", "bold"), mark, ("\n" + " " * 22).join(lines))
    is_healthy = all(entry["ok"] for entry in report.values())
    console.document({"ok": is_healthy, **report})
    return 0 if is_healthy else 2


def _installation(settings: Settings) -> list[str]:
    project_file = find_project_file(Path.cwd())
    return [
        f"{__version__} on Python {sys.version.split()[0]}",
        f"project settings: {project_file or 'no pyproject.toml'}",
    ]


def _interpreter(settings: Settings) -> list[str]:
    first, *others = Workspace(python=settings.python).layout.environments.interpreters(Path.cwd())
    return [str(first), *(f"check also reads the packages of {other}" for other in others)]


def _sandbox(settings: Settings) -> list[str]:
    version, in_force = sandbox_capabilities(settings)
    stopped = [words for name, words in _PREVENTS.items() if name in in_force]
    possible = [words for words in _PREVENTS.values() if words not in stopped]
    return [
        f"Python {version}; {settings.example_timeout:g} s and 1 MB of output an example, no stdin, no secrets",
        *([f"prevented: {listed(stopped)}"] if stopped else []),
        f"not prevented: {listed([*possible, 'your own examples reading your files'])}",
    ]


def _server(settings: Settings) -> list[str]:
    from slice_engine.runtime.models.server import ServerModel

    server = ServerModel(settings.base_url or "", settings.model, settings.api_key, silent)
    served = server.served_models()
    lines = [
        f"{server.name} at {server.address}, {'with' if settings.api_key else 'without'} SLICE_API_KEY"
    ]
    if served and server.name not in served:  # Some servers answer to any name, so it may work.
        lines.append(f"the server does not list that model; it has {listed(served[:8])}")
    return lines


def _embedded(settings: Settings) -> list[str]:
    if not has_local_extra():
        raise SetupError(
            f"none, so generate cannot run: run {INSTALL_LOCAL}, or set SLICE_BASE_URL"
        )
    name = settings.model or store.default_model()
    pending = "converted" if store.local_source(name) else f"downloaded{_size(name)} and converted"
    state = (
        f"ready in {store.folder_of(name)}"
        if store.is_ready(name)
        else f"it will be {pending} on first use"
    )
    lines = [f"{name}, embedded (CTranslate2, int8)", state]
    if not settings.model and name != (best := store.PREFERRED_MODEL):
        verdict = "a measured model" if name == store.FORMER_DEFAULT else "a better model"
        lines.append(f"{verdict} exists: to switch, generate once with --model {best}{_size(best)}")
    return lines


def _size(model: str) -> str:
    return f" ({store.DOWNLOAD_GIGABYTES[model]} GB)" if model in store.DOWNLOAD_GIGABYTES else ""


def _gpu(settings: Settings) -> list[str]:
    from slice_engine.runtime.models.gpu import compute_type

    try:
        return [f"CUDA, in {compute_type()}; the CPU takes over if the model does not work there"]
    except SliceError as error:
        return [f"not used: {error}"]


def _embedder(settings: Settings) -> list[str]:
    if has_local_extra():
        return [f"{store.EMBEDDER}, loaded when a model-read condition needs grounding"]
    return [
        f"not installed, so grounding is lexical and --reader model is off; {INSTALL_LOCAL} adds it"
    ]
