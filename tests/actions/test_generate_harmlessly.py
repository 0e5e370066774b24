"""Generation leaves the rest of the file working, and loses no right reply."""

import json

import pytest

from slice_engine import SliceError, generate
from tests.scripted_server import failure
from tests.support import code, fenced, function_with, load, run_slice

DOUBLE = function_with("Double n.\n\nf(2) = 4", body="...")


def written(server, source, reply, **options):
    server.script(fenced(reply))
    return generate(source, **server.options, **options)


@pytest.mark.parametrize("statement", ["from math import twice", "from winreg import twice"])
def test_an_import_that_fails_stays_inside_and_is_a_failure(server, statement):
    stub = function_with("Double n.", body="...")
    outcome = written(server, stub, f"{statement}\ndef f(n):\n    return twice(n)")
    assert "f" in load(outcome.source)
    assert outcome.reports[0].failures[0].startswith(statement)


def test_a_body_that_breaks_the_modules_loading_is_passed_over(server):
    source = DOUBLE + "def table():\n    return [f(n) for n in range(3)]\nTABLE = table()\n"
    fragile = fenced("def f(n):\n    return 2 * n * n // n")
    server.script(fragile, fragile, fenced("def f(n):\n    return n + n"))
    assert load(generate(source, **server.options).source)["TABLE"] == [0, 2, 4]
    server.script(fragile)
    with pytest.raises(SliceError, match="would no longer load: ZeroDivisionError"):
        generate(source, **server.options)


def test_a_guard_that_breaks_the_modules_loading_is_dropped(server):
    stub = function_with("Double n. n must be positive. n must be even.", body="...")
    outcome = written(server, f"{stub}ZERO = f(len(''))\n", "def f(n):\n    return n * 2")
    assert load(outcome.source)["ZERO"] == 0
    assert outcome.reports[0].guards == ("n % 2 == 0",)


def test_a_script_that_does_not_reach_the_function_is_not_run(server, tmp_path):
    source = f"{DOUBLE}open({str(tmp_path / 'ran')!r}, 'w')\n"
    written(server, source, "def f(n):\n    return n * 2", confine_examples=False)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("own", "reply"),
    [
        ("BY = 3", "BY = 9\ndef f(n):\n    return n * BY"),
        ("BY = 3", "def f(n):\n    BY = 9\n    return n * BY"),
        ("BY = 3", "from your_module import BY\ndef f(n):\n    return n * BY"),
        ("def by(k=0): return 3", "def by(): return 9\ndef f(n):\n    return n * by()"),
        ("def by(): return 3", "def f(n):\n    def by(): return 9\n    return n * by()"),
        ("class By: k = 3", "class By: k = 9\ndef f(n):\n    return n * By.k"),
        ("total = 9", "def f(n):\n    total = 3\n    return n * total"),
        ("def by(a, b): return 9", "def by(): return 3\ndef f(n):\n    return n * by()"),
    ],
)
def test_the_users_definition_wins_over_a_copy_but_not_over_a_namesake(server, own, reply):
    source = f"{own}\n{function_with('Scale n.', body='...')}"
    assert load(written(server, source, reply).source)["f"](2) == 6


@pytest.mark.parametrize(
    ("own", "count"), [("from math import prod", 1), ("from operator import mul as prod", 2)]
)
def test_an_import_that_the_module_has_is_not_repeated_in_the_body(server, own, count):
    reply = "def f(n):\n    from math import prod\n    return prod([n, 3])"
    source = written(server, f"{own}\n{function_with('Scale n.', body='...')}", reply).source
    assert (source.count("import"), load(source)["f"](2)) == (count, 6)


FIBONACCI = "n if n < 2 else {0}(n - 1{1}) + {0}(n - 2{1})"


@pytest.mark.parametrize(
    "reply",
    [
        "def f(n, a=0, b=1):\n    return f(n - 1, b, a + b) if n else a",
        "def fib(k, *, a=0, b=1):\n    return fib(k - 1, a=b, b=a + b) if k else a",
        "def f(n, memo={}):\n    if n not in memo:\n        memo[n] = "
        + FIBONACCI.format("f", ", memo")
        + "\n    return memo[n]",
        "from functools import lru_cache\n@lru_cache(None)\ndef f(n):\n    return "
        + FIBONACCI.format("f", ""),
        "memo = {0: 0, 1: 1}\ndef f(n):\n    if n not in memo:\n"
        "        memo[n] = f(n - 1) + f(n - 2)\n    return memo[n]",
        "def f(n):\n    if n not in f.memo:\n        f.memo[n] = f(n - 1) + f(n - 2)\n"
        "    return f.memo[n]\nf.memo = {0: 0, 1: 1}",
    ],
)
def test_extra_defaults_and_memos_survive(server, reply):
    stub = function_with("Fibonacci. n must be positive.\n\nf(60) = 1548008755920", body="...")
    outcome = written(server, stub, reply)
    assert (outcome.reports[0].status, outcome.reports[0].guards) == ("verified", ("n > 0",))
    assert "def f(n):" in outcome.source


def test_a_method_keeps_an_extra_default_too(server):
    source = '''
        class Counter:
            base = 10

            def f(self, n):
                """Count digits. Counter().f(120) == 3"""
        '''
    reply = "def f(self, n, count=0):\n    return self.f(n // self.base, count + 1) if n else count"
    assert written(server, code(source), reply).reports[0].status == "verified"


def test_state_goes_above_the_function_and_its_comment_under_a_free_name(server):
    above = "def count():\n    return 'mine'\n\n\n"
    stub = "# Tickets.\n" + function_with("Return the next number.", "", "...")
    reply = "count = 0\ndef f():\n    global count\n    count += 1\n    return count"
    source = written(server, (above + stub).replace("\n", "\r\n"), reply).source
    assert source.startswith(f"{above}_count = 0\n\n\n# Tickets.".replace("\n", "\r\n"))
    names = load(source)
    assert [names["f"](), names["f"](), names["count"]()] == [1, 2, "mine"]


def test_the_body_is_formatted_as_the_project_would(server, tmp_path):
    (tmp_path / "ruff.toml").write_text("[format]\nquote-style = 'single'\n")
    stub, path = function_with("Repeat.", body="..."), tmp_path / "a.py"
    source = written(server, stub, 'def f(n):\n    x="ab"  \n    return x*n', path=path).source
    assert source.endswith("    x = 'ab'\n    return x * n\n")
    source = written(server, stub, 'def f(n):\n    return """a \nb"""*n', path=path).source
    assert load(source)["f"](1) == "a \nb"


def method(docstring, body, name="run", owner="Job", decorator=""):
    return f'class {owner}:\n    {decorator}\n    def {name}(self):\n        """{docstring}"""\n        {body}\n'


@pytest.mark.parametrize(
    ("source", "is_stub"),
    [
        (method("Start up. Does nothing by default.", "..."), False),
        (method("Subclasses must say how.", "raise NotImplementedError"), False),
        (method("Override this to clean up.", "pass"), False),
        (method("Tidy up.", "pass", name="after_run"), False),
        (method("Called at the end.", ""), False),
        (method("Run it.", "pass", owner="NullJob"), False),
        (method("Run it.", "raise NotImplementedError", owner="BaseJob"), False),
        (method("Run it.", "...") + "class Mine(Job):\n    run = print\n", False),
        (method("Tools.", "pass", decorator="@cli.group()"), False),
        (
            "from functools import singledispatchmethod as sd\n"
            + method("Run.", "...", decorator="@sd"),
            False,
        ),
        (method("Stop the job. Does nothing if it has ended.", "pass"), True),
        (method("Stop the job. If it has ended, do nothing.", "pass"), True),
        (method("Count the click.", "...", name="on_click"), True),
        (method("Run it.", "raise NotImplementedError") + "class Mine(Job): pass\n", True),
    ],
)
def test_a_body_that_is_empty_on_purpose_is_no_stub(server, source, is_stub):
    server.script(fenced("def run(self):\n    return 1"))
    assert bool(generate(source, **server.options).reports) is is_stub


def test_an_override_in_another_file_counts_and_naming_the_method_writes_it(server, tmp_path):
    server.script(fenced("def run(self):\n    return 1"))
    (tmp_path / "a.py").write_text(method("Run it.", "..."))
    (tmp_path / "b.py").write_text("import a\nclass Mine(a.Job):\n    def run(self): return 2\n")
    result = run_slice("generate", tmp_path / "a.py", *server.flags)
    assert (result.stdout, "as Mine overrides it" in result.stderr) == ("", True)
    assert "return 1" in run_slice("generate", f"{tmp_path}/a.py::Job.run", *server.flags).stdout


def test_the_bodies_before_a_failure_of_the_server_are_kept(server, tmp_path):
    right = fenced("def f(n):\n    return n * 2")
    server.respond = lambda request: failure(429, "quota") if "`g`" in str(request) else right
    file = tmp_path / "a.py"
    file.write_text(DOUBLE + DOUBLE.replace(" f(", " g("))
    result = run_slice("generate", file, "--write", "--json", *server.flags)
    assert (result.returncode, "HTTP 429" in json.loads(result.stdout)["error"]) == (2, True)
    assert [load(file.read_text())[name](4) for name in "fg"] == [8, None]


@pytest.mark.parametrize(
    ("reply", "cause"), [(failure(429, "quota"), "HTTP 429"), ("I cannot.", "^g: ")]
)
def test_an_error_of_the_api_carries_the_bodies_before_it(server, reply, cause):
    right = fenced("def f(n):\n    return n * 2")
    server.respond = lambda request: reply if "`g`" in str(request) else right
    source = DOUBLE + DOUBLE.replace(" f(", " g(")
    with pytest.raises(SliceError, match=cause) as raised:
        generate(source, **server.options)
    outcome = raised.value.outcome
    assert [report.name for report in outcome.reports] == ["f"]
    assert [load(outcome.source)[name](4) for name in "fg"] == [8, None]
    with pytest.raises(SliceError, match=cause) as raised:
        generate(source, "g", **server.options)
    assert raised.value.outcome is None


def test_the_model_is_shown_what_the_stub_mentions_of_the_project(server, tmp_path):
    long_body = "\n".join(f"step_{n} = {n}" for n in range(80))
    taxes = function_with(
        "Tax on an amount.\n\namount must be positive.", "amount", long_body, "tax"
    )
    (tmp_path / "taxes.py").write_text(taxes + "def unmentioned(): return 1\n")
    (tmp_path / "shop.py").write_text("class Item:\n    def price(self, vat=True): return 1\n")
    (tmp_path / "money.py").write_text("def to_cents(euros): return euros * 100\n")
    stub = function_with("Add taxes.tax, then apply to_cents.", "item: Item", "...")
    source = f"import taxes\nfrom shop import Item\n{stub}"
    written(server, source, "def f(item):\n    return 1", path=tmp_path / "a.py")
    prompt = server.prompts[0]
    for shown in (
        "tax(amount)",
        "amount must be positive",
        "price(self, vat=True)",
        "from money import to_cents",
    ):
        assert shown in prompt
    assert not any(hidden in prompt for hidden in ("unmentioned", "step_1"))
