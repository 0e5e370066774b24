"""Hook each way of loading a file, so that a watched one runs in its instrumented form."""

from __future__ import annotations

import marshal
import os
import sys
from importlib.machinery import SourceFileLoader
from types import CodeType, FrameType, ModuleType

from . import calls

TYPE_CHECKING = False  # Every Python of the test run loads this file, so `typing` is avoided.
if TYPE_CHECKING:
    import ast
    from collections.abc import Callable
    from typing import Any

_ARGUMENTS_BEFORE_ENV = 11

with open(os.path.join(calls.FOLDER, "index"), "rb") as _index:
    _WATCHED: dict[str, list[tuple[str, int]]] = marshal.load(_index)
"""For a file's base name, the real path and the number of each watched file that has it."""


def start() -> None:
    _watch_imports()
    for name, adapt in _ADAPTERS.items():
        if name in sys.modules:
            adapt(sys.modules[name])
    if os.path.basename(sys.argv[0]) in _WATCHED:
        sys.setprofile(_replace_script)
    _run_own_sitecustomize()


def _run_own_sitecustomize() -> None:
    """Take our folder off the search path, and run the user's `sitecustomize` that ours hid."""
    sys.path[:] = [entry for entry in sys.path if entry != calls.FOLDER]
    ours = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError as error:
        if error.name != "sitecustomize":
            raise
    finally:
        sys.modules.setdefault("sitecustomize", ours)


def _watch_imports() -> None:
    get_code, exec_module = SourceFileLoader.get_code, SourceFileLoader.exec_module

    def get_watched_code(loader: SourceFileLoader, name: str) -> CodeType | None:
        return _watched_code(loader.path) or get_code(loader, name)

    def exec_and_adapt(loader: SourceFileLoader, module: ModuleType) -> None:
        exec_module(loader, module)
        _ADAPTERS[module.__name__](module)

    class ExecModule:
        """Wraps only the modules that we adapt: a frame of ours would mislead `stacklevel`."""

        def __get__(self, loader: SourceFileLoader | None, owner: type) -> Any:
            is_adapted = getattr(loader, "name", None) in _ADAPTERS
            return (exec_and_adapt if is_adapted else exec_module).__get__(loader, owner)

    _replace(SourceFileLoader, get_code=get_watched_code, exec_module=ExecModule())


def _adapt_pytest(rewrite: Any) -> None:
    """pytest compiles tests, conftest files and plugins by itself, to rewrite their assertions."""
    exec_module = rewrite.AssertionRewritingHook.exec_module

    def exec_watched(hook: Any, module: Any) -> None:
        path = module.__spec__.origin

        def rewrite_asserts(tree: ast.Module, source: bytes) -> None:
            rewrite.rewrite_asserts(tree, source, path, hook.config)

        if code := _watched_code(path, rewrite_asserts):
            exec(code, vars(module))
        else:
            exec_module(hook, module)

    _replace(rewrite.AssertionRewritingHook, exec_module=exec_watched)


def _adapt_subprocess(subprocess: Any) -> None:
    """Put the watcher on every child's PYTHONPATH, and tell it which test started it."""
    import functools

    initialise = subprocess.Popen.__init__

    @functools.wraps(initialise)
    def initialise_watched(*arguments: Any, **options: Any) -> None:
        from .describe import PARENT_TEST, running_test

        if len(arguments) <= _ARGUMENTS_BEFORE_ENV:
            given = os.environ if options.get("env") is None else options["env"]
            environment = {os.fsdecode(name): value for name, value in given.items()}
            theirs = os.fsdecode(environment.get("PYTHONPATH", ""))
            if not theirs.startswith(calls.FOLDER):
                environment["PYTHONPATH"] = os.pathsep.join(filter(None, [calls.FOLDER, theirs]))
            options["env"] = {**environment, PARENT_TEST: running_test(sys._getframe())[0]}
        initialise(*arguments, **options)

    _replace(subprocess.Popen, __init__=initialise_watched)


_ADAPTERS = {"_pytest.assertion.rewrite": _adapt_pytest, "subprocess": _adapt_subprocess}


def _replace_script(frame: FrameType, event: str, _: object) -> None:
    """No loader sees `python file.py`, so step in as its first line is about to run."""
    if event == "call" and frame.f_globals.get("__name__") == "__main__":
        sys.setprofile(None)
        if code := _watched_code(frame.f_code.co_filename):
            exec(code, frame.f_globals)
            raise SystemExit


def _watched_code(
    path: str, rewrite: Callable[[ast.Module, bytes], None] | None = None
) -> CodeType | None:
    """Return a file's instrumented code, if it is watched or is an installed copy of one that is."""
    if not (namesakes := _WATCHED.get(os.path.basename(path))):
        return None
    from .instrument import code_for

    real = os.path.realpath(path)
    numbers = [number for known, number in namesakes if known == real]
    return code_for(path, numbers or [number for _, number in namesakes], rewrite)


def _replace(owner: type, **attributes: object) -> None:
    for name, value in attributes.items():
        setattr(owner, name, value)
