"""The files that may use a file's definitions, and which of them mention a name."""

from collections import defaultdict
from collections.abc import Iterable

from slice_engine.workspace.file import File
from slice_engine.workspace.searches import words_in

_SEARCHES_WITHOUT_AN_INDEX = 40
"""Building the index is slow, and a short run makes only a few searches."""


class Project:
    def __init__(self, files: Iterable[File]) -> None:
        self._unread = list(files)[::-1]
        self.files = set(self._unread)
        self.first = self._unread[-1] if self._unread else None
        self.folders = {file.path.parent for file in self._unread}
        self._mentioning: dict[str, list[File]] = defaultdict(list)
        self._searches = 0

    def mentioning(self, name: str) -> list[File]:
        """Return the files that mention a name as they are saved, and perhaps some more."""
        self._searches += 1
        if self._searches <= _SEARCHES_WITHOUT_AN_INDEX and all(
            file.is_read for file in self.files
        ):
            return [file for file in self.files if name in file.saved]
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
