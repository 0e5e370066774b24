"""A guard is judged as callers see the function: through decorators, overloads and frameworks."""

import pytest

from slice_engine import check, generate, guard
from tests.project import write
from tests.support import code, fenced, function_with

FEE = function_with("n must be at most 500.", body="return n", name="fee")
WRAPPER = code("""
    import functools
    def wrapped(function):
        @functools.wraps(function)
        def inner(n):
            return function({})
        return inner
""")
OVERLOADS = "from typing import *\n@overload\ndef fee(n: {}): ...\n@overload\ndef fee(n: {}): ...\n"
FASTAPI = "from fastapi import Depends, FastAPI\napp = FastAPI()\n"


def reason_in(source, **options):
    outcome = guard(source, **options)
    return "".join(outcome.reports[-1].dropped) if outcome.source == source else None


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (f"{WRAPPER.format('n * 100')}@wrapped\n{FEE}", "decorator wrapped may change"),
        (f"{WRAPPER.format('n * 100')}{FEE}fee = wrapped(fee)\n", "the module wraps it"),
        (f"from money import cached\n@cached\n{FEE}", "decorator cached may change"),
        (f"from money import retry\n@retry(3)\n{FEE}", "decorator retry may change"),
        (OVERLOADS.format("int", "str") + FEE, "an overload takes other values"),
        (OVERLOADS.format("int", "None") + FEE, "an overload takes other values"),
        (OVERLOADS.format("Literal[1]", "Literal[999]") + FEE, "an overload takes other values"),
        (f"{FASTAPI}@app.get('/fee')\n{FEE}", "fastapi calls it"),
        (f"{FASTAPI}{FEE}app.add_api_route('/fee', fee)\n", "fastapi calls it"),
        (f"{FASTAPI}{FEE}def page(n=Depends(fee)): pass\n", "fastapi calls it"),
        (f"import click\n@click.command()\n@click.argument('amount')\n{FEE}", "click calls it"),
        (f"import typer\n{FEE}typer.run(fee)\n", "typer calls it"),
        ("from django import http\n" + FEE.replace("(n)", "(request, n)"), "django calls it"),
    ],
)
def test_no_guard_stands_where_the_call_may_be_another(source, reason):
    assert reason in reason_in(source)


@pytest.mark.parametrize(
    "source",
    [
        f"{WRAPPER.format('n')}@wrapped\n{FEE}",
        f"from functools import lru_cache as memo\n@memo(9)\n{FEE}",
        f"import tenacity\n@tenacity.retry\n{FEE}",
        OVERLOADS.format("Literal[1]", "int") + FEE,
        OVERLOADS.format("int", "str") + FEE.replace("(n)", "(n: int | str)"),
        f"{FASTAPI}{FEE}",
        f"import functools\n{FASTAPI}@functools.lru_cache(9)\n{FEE}",
    ],
)
def test_a_guard_stands_where_the_call_arrives_as_it_was_made(source):
    assert reason_in(source) is None


def test_a_route_may_be_registered_in_another_file(tmp_path):
    urls = "from django.urls import path\nimport views\nURLS = [path('fee/<int:n>', views.fee)]"
    write(tmp_path, {"pyproject.toml": "", "views.py": FEE, "urls.py": urls})
    assert "django calls it" in reason_in(FEE, path=tmp_path / "views.py")


def test_a_changed_argument_is_not_reported_as_unchecked():
    findings = check(f"{WRAPPER.format('n * 100')}@wrapped\n{FEE}")
    assert "unenforced-condition" not in [finding.code for finding in findings]


def test_a_new_body_is_held_to_the_same(server):
    server.script(fenced("def fee(n):\n    return n"))
    stub = f"{FASTAPI}@app.get('/fee')\n{FEE.replace('return n', '...')}"
    outcome = generate(stub, **server.options)
    assert outcome.source == stub.replace("...", "return n")
    assert "fastapi calls it" in outcome.reports[0].dropped[0]
