"""We find the settings that pytest itself finds."""

import pytest
from _pytest.config.findpaths import determine_setup

from slice_engine.runtime.sandbox.pytest_setup import pytest_python_path, pytest_setup
from tests.project import write

TOX = {"tox.ini": "[pytest]\npythonpath = lib"}


@pytest.mark.parametrize(
    ("files", "folders"),
    [
        ({"setup.cfg": "[tool:pytest]\npythonpath = a 'b c'\n[x]\nK = 1\nk = 2"}, ["a", "b c"]),
        ({"tox.ini": "[pytest]\nPythonPath = a"}, []),
        ({"tox.ini": "[DEFAULT]\npythonpath = a\n[pytest] ; why\n"}, []),
        ({"tox.ini": "[pytest]\r\npythonpath =\r\n  a\r\n  # no\r\n  sub/../b\r\n"}, ["a", "b"]),
        ({"pyproject.toml": "[tool.pytest]", **TOX}, ["lib"]),
        ({"pyproject.toml": "[pytest]\npythonpath = ['a']", **TOX}, ["lib"]),
        ({"pyproject.toml": "[tool.pytest.ini_options]", **TOX}, []),
        ({"pyproject.toml": "[tool.pytest]\npythonpath = ['a']\nini_options = {}", **TOX}, ["a"]),
        ({"pyproject.toml": "[tool.pytest.ini_options]\npythonpath = 'a b'"}, ["a", "b"]),
        ({"pytest.toml": "[pytest]\npythonpath = ['a']\n[tool.other]", **TOX}, ["a"]),
        ({".pytest.ini": "", **TOX}, []),
        ({"sub/.git": "", "sub/pyproject.toml": "", "sub/tox.ini": "[tox]", **TOX}, ["lib"]),
        ({"sub/setup.py": "", "pyproject.toml": ""}, []),
        ({"sub/.git": "", "setup.py": ""}, []),
    ],
)
def test_the_root_and_the_python_path_are_pytests_own(tmp_path, files, folders):
    write(tmp_path, {**files, "sub/m.py": ""})
    file = tmp_path / "sub/m.py"
    root, _, options, _ = determine_setup(
        inifile=None,
        override_ini=None,
        args=[str(file)],
        rootdir_cmd_arg=None,
        invocation_dir=tmp_path,
    )
    assert (pytest_setup(file).root, bool(folders)) == (root, "pythonpath" in options)
    for target in (file, tmp_path):
        assert pytest_python_path(target) == [tmp_path / folder for folder in folders]


def test_a_broken_file_ends_the_search_as_it_ends_pytest(tmp_path):
    write(tmp_path, {"sub/pytest.ini": "no section", **TOX})
    assert pytest_setup(tmp_path / "sub/m.py").file == tmp_path / "sub/pytest.ini"
