import errno
import os

from slice_engine.workspace.walk import python_files
from tests.project import write


def test_a_line_that_git_passes_over_costs_only_itself(tmp_path):
    write(
        tmp_path,
        {".gitignore": "!\nback\\\n[z-a]\nbuild/", "a.py": "", "build/b.py": "", "n.ipynb": ""},
    )
    assert [path.name for path in python_files(tmp_path)] == ["a.py", "n.ipynb"]


def test_an_unreadable_folder_is_reported_and_costs_only_itself(tmp_path, monkeypatch):
    def scandir(place, real=os.scandir):  # Modes do not stop root, as whom CI may run.
        if str(place).endswith("locked"):
            raise PermissionError(errno.EACCES, "Permission denied")
        return real(place)

    write(tmp_path, {"locked/a.py": "", "open/b.py": ""})
    monkeypatch.setattr(os, "scandir", scandir)
    warnings = []
    assert list(python_files(tmp_path, warnings.append)) == [tmp_path / "open/b.py"]
    assert warnings == [
        f"{tmp_path / 'locked'}: cannot read the folder (Permission denied), so it is left out"
    ]
