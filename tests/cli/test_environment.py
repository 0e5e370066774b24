"""`slice check` finds the project's packages, however they were installed, and says where it looked."""

import base64
import hashlib
import json
import os
import sys
from pathlib import Path

import pytest

from slice_engine.cli.main import main
from slice_engine.workspace.workspace import Workspace
from tests.project import bad_calls, write
from tests.support import function_with

PAD = function_with("width must be even.", "width", "assert width % 2 == 0", "pad")
SITE = "lib/python3.12/site-packages"
KIT = f"{SITE}/kit.py"
FOUND = (1, ["violating-call"])


def python(prefix):
    return {f"{prefix}/bin/python3": "exit 1", f"{prefix}/lib/python3.12/os.py": ""}


def venv(prefix):
    return {f"{prefix}/bin/python3": "exit 1", f"{prefix}/pyvenv.cfg": "", f"{prefix}/{SITE}/a": ""}


HOOK = venv("cache/py_env-python3")
UNDER_HOOK = {"PRE_COMMIT": "1", "VIRTUAL_ENV": "TOP/cache/py_env-python3"}
PYENV = (
    python("pyenv/versions/3.12.9")
    | python("pyenv/versions/3.12.10")
    | python("pyenv/versions/3.1.0")
)
PYENV |= {"pyenv/shims/python3": "exit 1", "pyenv/version": "3.12.9"}
EDITABLE = venv("app/.venv") | {f"app/.venv/{SITE}/kit.pth": "import finder; finder.install()"}
FINDER = f"app/.venv/{SITE}/finder.py"

# Files, variables, and the file that is to hold the package. TOP is the folder above the project.
SETUPS = {
    "pre-commit and .venv": (HOOK | venv("app/.venv"), UNDER_HOOK, f"app/.venv/{KIT}"),
    "pre-commit and an activated environment": (
        HOOK | venv("work") | python("conda"),
        UNDER_HOOK
        | {"PATH": "TOP/cache/py_env-python3/bin:TOP/work/bin", "CONDA_PREFIX": "TOP/conda"},
        f"work/{KIT}",
    ),
    "pre-commit with language: system": (
        venv("work"),
        {"PRE_COMMIT": "1", "VIRTUAL_ENV": "TOP/work", "PATH": "TOP/work/bin"},
        f"work/{KIT}",
    ),
    "setuptools' finder": (
        EDITABLE | {FINDER: "MAPPING: dict[str, str] = {'kit': 'TOP/kit-sources'}"},
        {},
        "kit-sources/__init__.py",
    ),
    "an older finder, for one module": (
        EDITABLE | {FINDER: "MAPPING = {'kit': 'TOP/x/kit'}"},
        {},
        "x/kit.py",
    ),
    "editables' finder": (
        EDITABLE | {FINDER: "F.install()\nF.map_module('kit', 'TOP/x/kit/__init__.py')"},
        {},
        "x/kit/__init__.py",
    ),
    "a folder that a .pth file's code adds": (
        venv("app/.venv")
        | {f"app/.venv/{SITE}/a.pth": "import os, site; site.addsitedir(os.fsdecode(b'TOP/x'))"},
        {},
        "x/kit.py",
    ),
    "PYTHONPATH": ({}, {"PYTHONPATH": "TOP/none:../x"}, "x/kit.py"),
    "the user site": (python("usr"), {"PATH": "TOP/usr/bin"}, f"home/.local/{KIT}"),
    "PYTHONUSERBASE": (
        python("usr"),
        {"PATH": "TOP/usr/bin", "PYTHONUSERBASE": "TOP/x"},
        f"x/{KIT}",
    ),
    "uv": (
        venv("app/env") | venv("app/.venv"),
        {"UV_PROJECT_ENVIRONMENT": "env"},
        f"app/env/{KIT}",
    ),
    "Poetry": (
        venv("envs/app-HASH-py3.9") | venv("envs/app-HASH-py3.12") | venv("envs/app-other-py3.13"),
        {"POETRY_VIRTUALENVS_PATH": "TOP/envs"},
        f"envs/app-HASH-py3.12/{KIT}",
    ),
    "poetry env use": (
        venv("x/virtualenvs/app-HASH-py3.9")
        | venv("x/virtualenvs/app-HASH-py3.12")
        | {
            "x/virtualenvs/envs.toml": "[app-HASH]\nminor = '3.9'",
            "app/poetry.toml": "cache-dir = 'TOP/x'",
        },
        {},
        f"x/virtualenvs/app-HASH-py3.9/{KIT}",
    ),
    "pyenv's global version": (PYENV, {"PATH": "TOP/pyenv/shims"}, f"pyenv/versions/3.12.9/{KIT}"),
    "pyenv's local version": (
        PYENV | {"app/.python-version": "# ours\r\n3.12\r\n"},
        {"PATH": "TOP/pyenv/shims"},
        f"pyenv/versions/3.12.10/{KIT}",
    ),
    "pyenv's system version, on Debian": (
        PYENV | python("usr"),
        {"PATH": "TOP/pyenv/shims:TOP/usr/bin", "PYENV_VERSION": "system"},
        "usr/lib/python3/dist-packages/kit.py",
    ),
    "pytest's pythonpath": (
        {"app/pytest.ini": "[pytest]\npythonpath = back"},
        {},
        "app/back/kit.py",
    ),
}


@pytest.fixture(autouse=True)
def install(tmp_path, monkeypatch):
    digest = hashlib.sha256(bytes(tmp_path / "app")).digest()
    poetry_hash = base64.urlsafe_b64encode(digest).decode()[:8]

    def filled(text):
        return text.replace("TOP", str(tmp_path)).replace("HASH", poetry_hash)

    def install(files, variables=()):
        write(tmp_path, {filled(name): filled(text) for name, text in files.items()})
        for program in tmp_path.rglob("python3"):
            program.chmod(0o755)
        for name, value in dict(variables).items():
            monkeypatch.setenv(name, filled(value))

    files = {"app/pyproject.toml": "", "app/m.py": "import kit\nkit.pad(1)"}
    install(files, {"HOME": "TOP/home", "PATH": "", "PYENV_VERSION": "", "PYTHONPATH": ""})
    monkeypatch.chdir(tmp_path / "app")
    return install


@pytest.mark.parametrize("name", SETUPS)
def test_a_package_is_found_though_the_cache_has_seen_it_missing(check, install, name):
    files, variables, place = SETUPS[name]
    assert check(".") == (0, []) and check.answer["missing_imports"] == ["kit"]
    editor = Workspace([Path()])
    assert not bad_calls(editor, Path("m.py").absolute())
    install(files | {place: PAD}, variables)
    assert check(".") == FOUND and check.answer["missing_imports"] == []
    assert editor.refresh() and bad_calls(editor, Path("m.py").absolute())


def test_a_folder_of_the_project_may_have_its_own_environment(check, install):
    install(
        venv("app/api/venv")
        | {f"app/api/venv/{KIT}": PAD, "app/api/m.py": "import kit\nkit.pad(1)"}
    )
    assert check("api") == FOUND


def test_an_editable_install_imports_from_the_projects_environment(check, install):
    install(EDITABLE | {FINDER: "MAPPING = {'kit': 'TOP/x/kit'}", f"app/.venv/{SITE}/core.py": PAD})
    install(venv("x/.venv") | {"x/kit/__init__.py": "from core import pad"})
    assert check(".") == check("m.py") == FOUND


def test_a_change_within_a_settings_file_is_seen(check, install):
    install({"app/back/kit.py": PAD})
    editor = Workspace([Path()])
    assert check(".") == (0, []) and not bad_calls(editor, Path("m.py").absolute())
    install({"app/pyproject.toml": "[tool.pytest.ini_options]\npythonpath = ['back']"})
    assert check(".") == FOUND
    assert editor.refresh() and bad_calls(editor, Path("m.py").absolute())
    assert not editor.refresh()


def test_an_editable_install_may_be_part_of_a_namespace(check, install):
    install(EDITABLE | {FINDER: "MAPPING = {'firm.kit': 'TOP/x'}", "x/__init__.py": PAD})
    install({"app/m.py": "import firm.kit, firm.other\nfirm.kit.pad(1)"})
    assert check(".") == FOUND and check.answer["missing_imports"] == ["firm.other"]


def test_a_virtual_environment_hides_the_user_site_and_the_python_on_path(check, install):
    files = python("usr") | venv("app/.venv") | {f"usr/{KIT}": PAD, f"home/.local/{KIT}": PAD}
    install(files, {"PATH": "TOP/usr/bin"})
    assert check(".") == (0, [])


def test_the_python_setting_may_name_a_pyenv_shim(check, install):
    install(PYENV | {f"pyenv/versions/3.12.9/{KIT}": PAD})
    assert check(".", "--python", "../pyenv/shims/python3") == FOUND


def test_slice_in_an_environment_of_its_own_prefers_the_python_on_path(
    check, install, monkeypatch, tmp_path
):
    install(
        python("usr") | venv("tool") | {"tool/pipx_metadata.json": ""},
        {"PATH": "TOP/tool/bin:TOP/usr/bin"},
    )
    monkeypatch.setattr(sys, "executable", str(tmp_path / "tool/bin/python3"))
    check(".")
    paths = [environment["path"] for environment in check.answer["environments"]]
    assert paths == [str(tmp_path / "usr/bin/python3"), sys.executable]


def test_every_run_ends_with_the_environment_and_what_was_not_found(check, install, tmp_path):
    source = """
        import os.path, fast, sibling, gone.inner, gone
        from . import anything
        try:
            import optional
        except ImportError:
            optional = None
        if sys.version_info < (3, 11):
            import tomli
        def later():
            from absent import name
    """
    compiled = f"app/.venv/{SITE}/fast.cpython-312-x86_64-linux-gnu.so"
    install(venv("app/.venv") | {"app/m.py": source, "app/sibling.py": "import gone", compiled: ""})
    interpreter = {"path": str(tmp_path / "app/.venv/bin/python3"), "reason": "the project's .venv"}
    for _ in ("cold", "warm"):
        check(".")
        assert check.answer["environments"] == [interpreter]
        assert check.answer["missing_imports"] == ["absent", "gone"]
        environment, missing = check.said.splitlines()[-2:]
        assert environment == "Environment: {path} ({reason}).".format(**interpreter)
        assert missing.startswith("2 imports not found: absent and gone.")


def test_doctor_names_the_environment_that_check_uses(check, install, capsys, tmp_path):
    install(
        HOOK | {"app/env/pyvenv.cfg": "", "app/env/bin/a": ""},
        UNDER_HOOK | {"UV_PROJECT_ENVIRONMENT": "env"},
    )
    os.symlink(os.path.realpath(sys.executable), tmp_path / "app/env/bin/python")
    check(".")
    main(["doctor", "--json"])
    [details] = json.loads(capsys.readouterr().out)["interpreter"]["details"]
    assert details == f"{tmp_path}/app/env/bin/python (UV_PROJECT_ENVIRONMENT)"
    assert details in check.said
