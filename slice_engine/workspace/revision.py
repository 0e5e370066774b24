"""Read the source files of a git revision. Only plumbing is run, which never writes the index."""

import contextlib
import io
import os
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path

from slice_engine.base.errors import SetupError, SliceError
from slice_engine.syntax.files import SourceFile, read_content
from slice_engine.workspace.walk import SUFFIXES, repository_root

_LINK, _SUBMODULE = b"120000", b"160000"
_SET_BY_HOOKS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
"""git sets these for its hooks, and they would hold for a submodule too."""


class Revision:
    def __init__(self, name: str, paths: Iterable[Path]) -> None:
        """Look the name up in the repository of each path."""
        roots = dict.fromkeys(map(_root_of, paths))
        self.commits = {root: _commit_of(root, name) for root in roots}

    def overlay(self, files: Iterable[Path]) -> dict[Path, str | None]:
        """Return the text that it has of each file that differs now, or None if it has no such file.

        git does not list the files that it ignores, so `files` names any that may be among them.
        """
        tracked: set[Path] = set()
        overlay: dict[Path, str | None] = {}
        others, pending = [*files], [*self.commits.items()]
        for root, commit in pending:  # It grows by the submodules.
            blobs: dict[Path, bytes] = {}
            for line in _git(root, "ls-tree", "-rz", commit).split(b"\0")[:-1]:
                details, _, name = line.partition(b"\t")
                mode, _, blob = details.split()
                if mode == _SUBMODULE and (root / os.fsdecode(name) / ".git").exists():
                    pending.append((root / os.fsdecode(name), blob.decode()))
                for path in _source_paths(root, name):
                    tracked.add(path)
                    blobs[path] = b"" if mode == _LINK else blob
            changed = _git(
                root, "diff-index", "-z", "--name-only", "--ignore-submodules", commit, "--"
            )
            untracked = _git(root, "ls-files", "-z", "--others", "--exclude-standard")
            others += _source_paths(root, changed + untracked)
            wanted = {path: blobs[path] for path in _source_paths(root, changed) if blobs.get(path)}
            overlay.update(_old_texts(root, wanted))
        return overlay | dict.fromkeys(path for path in others if path not in tracked)


def _root_of(path: Path) -> Path:
    if not (root := repository_root(path.resolve())):
        raise SetupError(f"--since needs a git repository, and {path} is in none")
    return root


def _commit_of(root: Path, name: str) -> str:
    verify = ("rev-parse", "--quiet", "--verify", "--end-of-options", f"{name}^{{commit}}")
    if commit := _git(root, *verify, may_be_empty=True):
        return commit.decode().strip()
    if name == "HEAD":  # There is no commit yet, so an empty tree stands for it.
        return _git(root, "hash-object", "-t", "tree", "--stdin").decode().strip()
    raise SetupError(f"{root} has no revision {name!r}; in a shallow clone, fetch it first")


def _source_paths(root: Path, names: bytes) -> list[Path]:
    return [root / name for name in os.fsdecode(names).split("\0") if name.endswith(SUFFIXES)]


def _old_texts(root: Path, blobs: dict[Path, bytes]) -> Iterator[tuple[Path, str]]:
    stream = io.BytesIO(_git(root, "cat-file", "--batch", given=b"\n".join(blobs.values())))
    for path in blobs:
        size = stream.readline().split()[-1]
        if not size.isdigit():
            raise SetupError(f"git has lost the revision's copy of {path}")
        content, text = stream.read(int(size) + 1)[:-1], ""
        with contextlib.suppress(SliceError):  # A file that cannot be read is taken for empty.
            text = SourceFile.decode(path, content).text
        with contextlib.suppress(SliceError):
            if content == read_content(path):  # git also lists a file that was only touched.
                continue
        yield path, text


def _git(root: Path, *words: str, given: bytes = b"", may_be_empty: bool = False) -> bytes:
    variables = {name: value for name, value in os.environ.items() if name not in _SET_BY_HOOKS}
    try:
        done = subprocess.run(
            ["git", "-C", root, *words], input=given, capture_output=True, env=variables
        )
    except OSError as error:
        raise SetupError(f"--since needs git, which cannot be run: {error.strerror}") from error
    if done.returncode and not (may_be_empty and done.returncode == 1):
        cause = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise SetupError(f"git cannot read {root}: {cause}")
    return done.stdout
