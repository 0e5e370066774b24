"""Which values each setting takes, and what is said of the others."""

from pathlib import Path

import pytest

from slice_engine.base.errors import SetupError
from slice_engine.base.settings import Code, Settings, Style, load_settings


def load(**chosen):
    return load_settings(None, chosen, pytest.fail)


@pytest.mark.parametrize(
    ("name", "given", "kept"),
    [
        ("python", Path("env"), "env"),
        ("style", "raise", Style.RAISE),
        ("example_timeout", 2, 2.0),
        ("api_key", " sk-1\n", "sk-1"),
        ("base_url", " http://localhost:1/v1 ", "http://localhost:1/v1"),
        ("select", [Code.DEAD_GUARD, "violating-call"], (Code.DEAD_GUARD, Code.VIOLATING_CALL)),
        ("per_file_ignores", {"tests/": ["dead-guard"]}, (("tests/", (Code.DEAD_GUARD,)),)),
        ("doctest_flags", ["NUMBER"], ("NUMBER",)),
    ],
)
def test_a_value_is_kept_in_a_hashable_form(name, given, kept):
    assert {load(**{name: given})} == {Settings(**{name: kept})}


@pytest.mark.parametrize(
    ("name", "given", "message"),
    [
        ("model", 3, "model must be text, not 3"),
        ("api_key", b"sk-1", "one line of ASCII text$"),
        ("stated_only", 1, "true or false, not 1"),
        ("probe_seconds", True, "a number from 0.1 to 3600, not True"),
        ("cosine_threshold", float("nan"), "a number from 0 to 1, not nan"),
        ("exclude", "vendor", "a list of text, not 'vendor'"),
        ("ignore", ["dead"], "a list of contract-only, "),
        ("per_file_ignores", [["a", []]], "a table that gives each pattern a list of "),
        ("doctest_flags", ["NUMBERS"], "a list of ELLIPSIS, "),
        ("api_key", "sk-1\nsk-2", "one line of ASCII text$"),
        ("base_url", "http://kim:hush@localhost:x", "an address such as http://localhost:8080/v1$"),
    ],
)
def test_a_bad_value_is_refused_with_what_was_expected(name, given, message):
    with pytest.raises(SetupError, match=message):
        load(**{name: given})


def test_no_setting_decides_what_code_is_trusted(tmp_path):
    (tmp_path / "pyproject.toml").write_text("[tool.slice]\ntrusts-code = false\n")
    warnings = []
    assert load_settings(tmp_path, {"trusts_code": False}, warnings.append).trusts_code
    assert ["trusts-code is unknown" in warning for warning in warnings] == [True, True]
