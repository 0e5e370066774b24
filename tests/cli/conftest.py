import json

import pytest

from slice_engine.cli.main import main


@pytest.fixture
def check(capsys):
    """Run `slice check`, and return its status and codes. Its JSON and its remarks are attributes."""

    def run(*words):
        capsys.readouterr()
        status = main(["check", *words, "--json"])
        out, run.said = capsys.readouterr()
        run.answer = json.loads(out)
        return status, [finding["code"] for finding in run.answer.get("findings", ())]

    return run
