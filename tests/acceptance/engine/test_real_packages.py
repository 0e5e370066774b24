"""Guard copies of real packages, and run their own tests."""

import os
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from tests.acceptance.engine.corpora import guard_twice

PARTS = ["networkx/generators", "numpy/polynomial", "toolz"]


def copy_package(name, folder):
    installed = Path(find_spec(name).origin).parent
    for source in installed.parent.glob(f"{name}*"):
        shutil.copytree(source, folder / source.name)


def passing_tests(folder, part):
    command = [sys.executable, "-m", "pytest", "-q", "-rp", "-p", "no:cacheprovider", part]
    environment = {**os.environ, "PYTHONPATH": str(folder)}
    result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    return set(re.findall(r"^PASSED (.*)", result.stdout, re.MULTILINE))


def test_guarded_packages_pass_their_own_tests(tmp_path):
    added, newly_failing = 0, set()
    for part in PARTS:
        copy_package(part.partition("/")[0], tmp_path)
        before = passing_tests(tmp_path, part)
        assert len(before) > 100
        files = guard_twice(tmp_path / part)["files"]
        guards = sum(len(function["guards"]) for file in files for function in file["functions"])
        lost = before - passing_tests(tmp_path, part)
        print(f"{part}: {guards} guards; {len(lost)} of {len(before)} tests newly fail")
        added += guards
        newly_failing |= lost
    assert added > 0
    assert newly_failing == set()
