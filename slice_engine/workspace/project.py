"""The files that may use a file's definitions, and which of them mention a name."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable

from slice_engine.workspace.file import File
from slice_engine.workspace.searches import words_in


class Project:
    def __init__(self, files: Iterable[File]) -> None:
        self._unread = list(files)[::-1]
        self.files = set(self._unread)
        self.first = self._unread[-1] if self._unread else None
        self.folders = {file.path.parent for file in self._unread}
        paths = ascii([str(file.path) for file in self._unread])
        self.digest = hashlib.sha256(paths.encode()).hexdigest()[:16]
        self._mentioning: dict[str, list[File]] = defaultdict(list)

    def mentioning(self, name: str) -> list[File]:
        """Return the files that mention it as they are saved, and perhaps some more."""
        while self._unread:
            file = self._unread[-1]
            with file.budget.step():
                for word in words_in(file.saved):
                    self._mentioning[word].append(file)
            self._unread.pop()
        return self._mentioning.get(name, [])

    def reread(self, file: File) -> None:
        if file in self.files and file not in self._unread[-1:]:
            self._unread.append(file)
