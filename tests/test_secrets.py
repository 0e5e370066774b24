"""Nothing that we print or write gives away a value that may be a secret."""

import ast

import pytest

from slice_engine import check, guard
from slice_engine.cli.main import main
from slice_engine.syntax.masking import masked
from tests.project import write
from tests.support import code, function_with, load

SECRET = "hunter2"


@pytest.mark.parametrize(
    ("parameter", "test"),
    [
        ("api_key", "api_key not in KNOWN"),
        ("given", "given != ADMIN_PASSWORD"),
        ("given", "given not in (ADMIN_PASSWORD, 'guest')"),
        ("userPin", "userPin != 4711"),
        ("target", "target != 'ftp://me:hunter2@host'"),
    ],
)
def test_a_check_against_a_secret_is_not_put_into_words(tmp_path, capfd, parameter, test):
    above = f"KNOWN = {{'{SECRET}', 'other'}}\nADMIN_PASSWORD = '{SECRET}'\n"
    body = f"if {test}:\n    raise ValueError\nif size < 1:\n    raise ValueError"
    source = above + function_with("Enter.", f"{parameter}, size", body) + "f('x', 1)\n"
    write(tmp_path, {"m.py": source})
    main(["document", str(tmp_path / "m.py"), "--write"])
    docstring = load((tmp_path / "m.py").read_text().removesuffix("f('x', 1)\n"))["f"].__doc__
    assert "size is less than 1" in docstring
    words = [docstring, capfd.readouterr().err, *(finding.message for finding in check(source))]
    assert not any(SECRET in text or "4711" in text for text in words)


@pytest.mark.parametrize(
    ("sentence", "parameter", "value", "evidence"),
    [
        ("password must be at least 12 characters long.", "password", SECRET, "<str of length 7>"),
        ('url must start with "https".', "url", SECRET, "<str of length 7>"),
        ("pin must be at least 5000.", "pin", 4711, "<int>"),
        ('mode must be "r" or "w".', "mode", "rw", "'rw'"),
    ],
)
def test_a_report_on_a_call_shows_only_what_may_be_shown(sentence, parameter, value, evidence):
    source = function_with(sentence, parameter, f"return {parameter}") + f"f({value!r})\n"
    [finding] = (found for found in check(source) if found.code == "violating-call")
    assert finding.message.endswith(f"but {parameter} is {evidence}")
    [reason] = guard(source).reports[0].dropped
    assert f"a call in which {parameter} is {evidence} (" in reason


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("new_token", f"return '{SECRET}'"),
        ("address", f"return 'ftp://me:{SECRET}@host'"),
        ("address", f"return 'abc' if n != 1 else {{}}['ftp://me:{SECRET}@host']"),
    ],
)
def test_a_probe_does_not_print_a_secret_that_the_code_gives(tmp_path, capfd, name, body):
    docstring = "n must be positive. The result has length 3."
    write(tmp_path, {"m.py": function_with(docstring, "n: int", body, name)})
    assert main(["probe", str(tmp_path / "m.py"), "--json"]) == 1
    output = capfd.readouterr().out
    assert f"{name}(" in output and SECRET not in output


def test_a_check_with_a_back_door_is_reported_without_it():
    body = f"if token not in ('a', 'b', '{SECRET}'):\n    raise ValueError"
    findings = check(function_with('token must be "a" or "b".', "token", body))
    assert [finding.code for finding in findings if "lets it through" in finding.message]
    assert SECRET not in repr(findings)


@pytest.mark.parametrize("above", ["", "class C:\n  def __repr__(self): return 'hunter2'\n  "])
def test_icontract_is_not_left_to_show_the_other_arguments(above):
    parameters = "self, n" if above else "n, url"
    source = f"{above}def f({parameters}):\n    'n must be positive.'\n    return n\n"
    names = load(guard(source, style="icontract").source)
    with pytest.raises(AssertionError, match="n must be positive") as refusal:
        names["C"]().f(0) if above else names["f"](0, SECRET)
    assert SECRET not in str(refusal.value)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("API_KEY = 'a'", "API_KEY = ..."),
        ("token: str = os.getenv('T', 'a')", "token: str = os.getenv(..., ...)"),
        ("self.secret = f'a{b}'", "self.secret = f'...{b}'"),
        ("DB = {'user': 'me', 'password': 'a'}", "DB = {'user': 'me', 'password': ...}"),
        ("db = connect(port=1, passwd='a')", "db = connect(port=1, passwd=...)"),
        ("URL = 'ftp://me:a@host'", "URL = ..."),
        ("def f(n=1, *, pin=2): return pin == 3", "def f(n=1, *, pin=...): return pin == ..."),
        ("SEPARATOR = ', '", "SEPARATOR = ', '"),
    ],
)
def test_code_that_a_model_is_shown_has_its_secrets_masked(before, after):
    assert ast.unparse(masked(ast.parse(before))) == ast.unparse(ast.parse(code(after)))
