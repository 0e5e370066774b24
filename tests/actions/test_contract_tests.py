"""`slice tests`, and the action that writes its module to a file."""

import subprocess
import sys

import pytest

from slice_engine import guard
from slice_engine.actions.contract_tests.cases import suite_for
from slice_engine.actions.contract_tests.files import create_test_file
from slice_engine.base.settings import Settings
from slice_engine.emit.pytest_module import module_for
from slice_engine.syntax.module import Module
from tests.lsp_client import editor_session
from tests.project import write
from tests.support import code, function_with, run_slice

SHOP = code('''
    def ship(weight: float, count: int = 1):
        """weight must be positive. count must be between 1 and 20."""
        return weight * count

    async def fetch(request: str):
        """request must not be empty."""
        return request

    class Cart:
        def lines(self, width: int):
            """width must be at least 10."""
            yield " " * width
    ''')


def run_tests(folder):
    """`-P` keeps the current folder off the path, as bare `pytest` does."""
    command = [sys.executable, "-B", "-P", "-m", "pytest", "-q", "-p", "no:cacheprovider"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def write_tests(folder, source):
    (folder / "shop.py").write_text(source)
    result = run_slice("tests", folder / "shop.py")
    (folder / "test_shop.py").write_text(result.stdout)
    return result


def module_of(file):
    module = Module(file.read_text(), file)
    return module_for([suite_for(module, module.functions[0], Settings())], file)


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    folder, guarded = tmp_path_factory.mktemp("shop"), guard(SHOP).source
    return folder, guarded, write_tests(folder, guarded).stdout


def test_the_module_passes_and_needs_nothing_of_ours(shop):
    folder, guarded, tests = shop
    (folder / "shop.py").write_text(guarded)
    assert run_tests(folder).returncode == 0
    assert "slice" not in tests
    assert '@pytest.mark.parametrize("count", [0, 21])' in tests


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("weight > 0", "weight >= 0"),
        ("count <= 20", "count <= 19"),
        ("width >= 10", "width >= 9"),
        ("assert len(request) > 0", "assert True"),
    ],
)
def test_it_fails_once_a_guard_is_changed(shop, old, new):
    folder, guarded, _ = shop
    assert old in guarded
    (folder / "shop.py").write_text(guarded.replace(old, new))
    assert run_tests(folder).returncode == 1


def test_tests_for_a_missing_guard_fail_until_it_is_added(tmp_path):
    source = function_with("n must be positive.", "n: int", "return n")
    assert "fails until slice guard adds its guard" in write_tests(tmp_path, source).stderr
    assert run_tests(tmp_path).returncode == 1
    (tmp_path / "shop.py").write_text(guard(source).source)
    assert run_tests(tmp_path).returncode == 0


@pytest.mark.parametrize(
    ("tested", "others"),
    [
        ("shop.py", []),
        ("shop/orders.py", ["shop/__init__.py"]),
        ("src/shop/orders.py", ["src/shop/__init__.py", "tests/__init__.py"]),
        ("src/shop/orders.py", []),
    ],
)
def test_bare_pytest_finds_code_that_is_not_installed(tmp_path, tested, others):
    source = function_with("n must be positive.", "n: int", "assert n > 0")
    write(
        tmp_path, {tested: source, **dict.fromkeys(["pyproject.toml", "tests/data", *others], "")}
    )
    tests = module_of(tmp_path / tested)
    assert create_test_file(tests, tmp_path / tested, "f", []).parent == tmp_path / "tests"
    assert str(tmp_path) not in tests
    assert run_tests(tmp_path).returncode == 0


def test_the_path_is_left_alone_where_pytest_is_told_of_the_folder(tmp_path):
    source = function_with("n must be positive.", "n: int", "assert n > 0")
    write(tmp_path, {"shop.py": source, "pytest.ini": "[pytest]\npythonpath = ."})
    assert "sys.path" not in module_of(tmp_path / "shop.py")


def test_a_file_without_conditions_gives_no_module(tmp_path):
    result = write_tests(tmp_path, function_with("Say hello."))
    assert (result.returncode, result.stdout) == (1, "")
    assert "No conditions to test" in result.stderr


async def test_the_action_takes_a_name_that_is_free(tmp_path):
    file, guarded = tmp_path / "shop.py", guard(SHOP).source
    file.write_text(guarded)
    (tmp_path / "test_shop_ship.py").write_text("mine")
    async with editor_session() as editor:
        editor.open("unsaved", (tmp_path / "test_shop_ship_2.py").as_uri())
        editor.open(guarded, file.as_uri())
        answer = await editor.run("Write contract tests", "ship")
        editor.open(guarded)
        assert "Write contract tests" not in await editor.actions("ship")
    assert answer["uri"] == (tmp_path / "test_shop_ship_3.py").as_uri()
    assert "from shop import ship" in (tmp_path / "test_shop_ship_3.py").read_text()
    assert (tmp_path / "test_shop_ship.py").read_text() == "mine"


ORDERS = code('''
    from dataclasses import dataclass
    from datetime import date

    @dataclass
    class Item:
        """A line of an order.

        Attributes:
            count: Must be at least 5.
        """

        count: int
        due: date

        def __post_init__(self):
            assert self.count >= 5
    ''')
TYPED = code('''
    import sqlite3
    from datetime import date, datetime
    from decimal import Decimal
    from orders import Item

    def span(start: date, end: date):
        """start must be less than end."""
        return (end - start).days

    def total(items: list[Item], rate: Decimal):
        """items must not be empty. rate must be at most 1."""
        return [item.due.year * rate.normalize() for item in items]

    def book(at: datetime, seats: int):
        """at must be timezone-aware. seats must be positive."""
        return at.timestamp() * seats

    def save(connection: sqlite3.Connection, count: int):
        """count must be positive."""
        return connection.execute("")
    ''')


def test_inputs_have_the_annotated_type_or_a_note_says_that_they_cannot(tmp_path):
    (tmp_path / "orders.py").write_text(ORDERS)
    result = write_tests(tmp_path, guard(TYPED).source)
    assert "span(date(2024, 1, 4), date(2024, 1, 4))" in result.stdout
    assert "book(datetime(2024, 1, 1), 3)" in result.stdout
    assert "tzinfo=timezone.utc), 0)" in result.stdout
    assert "mark.xfail" not in result.stdout
    assert "no sqlite3.Connection can be made for connection" in result.stderr
    assert run_tests(tmp_path).returncode == 0
