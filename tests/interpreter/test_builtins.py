"""Each model of a compiled function agrees with the real one, on random arguments."""

import random

import pytest

from slice_engine.interpreter.builtins import numerical, python, standard
from slice_engine.interpreter.values import Builtin
from slice_engine.workspace.workspace import Workspace
from tests.interpreter.support import UNKNOWN, executed, interpreted

HEADER = """\
import collections, copy, datetime, decimal, fractions, functools, inspect, io, math, operator, re, typing
import numpy as np
from numpy.lib.array_utils import normalize_axis_index
from pandas._libs import lib
def f(a, /, b=2, *rest, c, **more): return a, b, rest, c, more
"""
POOLS = {
    "n": "-7 -1 0 1 2 3 4 6 12 13 31 2024".split(),
    "s": "-2 -1 0 1 2 3 4 6".split(),
    "x": ["-1.5", "0", "0.5", "2", "math.inf", "math.nan", "True"],
    "t": ["''", "'a'", "'12'", "'1.5'", "' 7 '", "'ab'"],
    "p": ["'a+'", "'('", "'[a'", "'*'", r"'\\d'", "'(?P<x>b)|a'"],
    "m": [repr(mode) for mode in "r rb rw rx z rr bt + t rt+".split()],
    "l": ["[]", "[3, 1, 2]", "(0, 1)", "range(3)", "[0.5, -1]", "[[1, 2], [3, 4]]", "[True]"],
    "v": ["None", "1", "1.5", "True", "'a'", "[1]", "(1,)", "{1: 2}", "{1}", "range(2)", "len"],
    "k": [
        "int",
        "str",
        "(list, tuple)",
        "float",
        "collections.abc.Iterable",
        "collections.abc.Sized",
    ],
}
SAMPLES = {
    "builtins": """
        int({t}) | float({t}) | complex({t}) | list(range({s}, {n}, {s})) | slice({s}) | bytes({s})
        | str({v}) | bool({v}) | dict(a={l}) | type({v}) | list(map(abs, {l})) | list({l}) | tuple({l})
        | len(set({t})) | len(frozenset({t})) | list(zip({l}, {t})) | list(enumerate({l}))
        | list(reversed({l})) | isinstance({v}, {k}) | issubclass(bool, {k}) | getattr({x}, 'real', 0)
        | hasattr({v}, '__len__') | callable({v}) | len({l}) | any({l}) | all({l})
        | next(iter({l}), 9) | format({x}, '.1f') | repr({v}) | round({x}, {s}) | chr({n})
        | sorted({l}) | abs({x}) | divmod({n}, {s}) | ord({t}) | min({l}) | max({n}, {x}) | sum({l})
        | dict.fromkeys({t}, {v}) | open(EMPTY, {m}).close() | io.open(EMPTY, {m}, encoding='ascii').close()
    """,
    "standard": """
        datetime.date({n}, {n}, {n}) | datetime.time({n}, {n}) | datetime.datetime(2024, {n}, {n})
        | datetime.timedelta({n}) | decimal.Decimal({n}) | fractions.Fraction({n}, 3)
        | math.ceil({x}) | math.floor({x}) | math.trunc({x}) | math.fabs({x}) | math.sqrt({x})
        | math.exp({x}) | math.log({x}) | math.log2({x}) | math.log10({x}) | math.isnan({x})
        | math.isinf({x}) | math.isfinite({x}) | math.isclose({x}, {x}) | math.gcd({n}, {n})
        | operator.lt({x}, {x}) | operator.le({x}, {x}) | operator.gt({x}, {x}) | operator.ge({x}, {x})
        | operator.eq({v}, {v}) | operator.ne({v}, {v}) | operator.neg({x}) | operator.not_({v})
        | operator.index({n}) | operator.truth({v}) | re.compile({p}) | re.match({p}, {t})
        | re.search({p}, {t}) | re.fullmatch({p}, {t}) | re.findall({p}, {t}) | re.split({p}, {t})
        | re.sub({p}, 'z', {t}) | copy.copy({l}) | copy.deepcopy({v}) | typing.cast(int, {v})
        | dict(collections.OrderedDict(a={v})) | inspect.isclass({k}) | inspect.isfunction({v})
        | dict(inspect.signature(f).bind({v}, c={v}).arguments) | functools.partial(f, {v}, c=1)({v})
        | [p.kind == p.VAR_KEYWORD for p in inspect.signature(f).parameters.values()]
        | functools.wraps(f)(lambda: 0).__name__ | functools.lru_cache({n})(f)({n}, c=0)
    """,
    "arrays": """
        np.array({l}) | np.asarray({l}, dtype=float) | np.asanyarray({l}).ndim | np.array({l}, ndmin=2)
        | np.zeros(({s}, {s})) | np.empty({s}).shape | np.arange({s}, {n}) | np.zeros({n}).reshape({s}, {s})
        | np.zeros((2, 3)).reshape({s}) | np.zeros((2, 3)).T | np.zeros((2, 3))[{s}:, None]
        | np.array({l}).ravel() | float(np.array({l}).min()) | bool((np.array({l}) > {x}).any())
        | bool(np.isnan({x})) | bool(np.isinf({x})) | bool(np.isfinite({l}).all()) | float(np.abs({x}))
        | float(np.absolute({x})) | float(np.true_divide({n}, 4)) | normalize_axis_index({s}, 2)
        | float(np.minimum.reduce({l}, None)) | float(np.maximum.reduce({l}, None))
        | bool(np.logical_or.reduce({l}, None)) | bool(np.logical_and.reduce({l}, None))
        | float(np.add.reduce({l}, None)) | np.random.default_rng().random({s}).shape
        | np.random.default_rng().normal(0, 1, ({s}, 2)) | np.random.rand({s}, 2)
        | np.random.default_rng().choice({l}, {n} % 5, replace=False) is None
        | np.arange({s}, dtype=float) | bool(np.logical_and({x}, {x})) | bool(np.logical_or({x}, {x}))
        | np.sin(np.array({l})).shape | np.cos(np.zeros({s})).shape | np.exp(np.array({l})).shape
        | np.log(np.array({l})).shape | np.sqrt(np.array({l})).shape
        | np.random.randn({s}).shape | np.random.uniform(0, 1, {s}).shape | math.prod(({n}, {x}))
        | lib.is_integer({v}) | lib.is_float({v}) | lib.is_bool({v}) | lib.is_scalar({v})
        | lib.is_list_like({v}) | lib.is_iterator({v}) | lib.infer_dtype({l})
    """,
}
TEMPLATES = [text.strip() for table in SAMPLES.values() for text in table.split("|")]
# The random programs and the tests of calls cover these, which are about control and not values.
STRUCTURAL = set(
    """
    setattr exit print id hash __new__ __init__ __init_subclass__ __setattr__ overload final override
    no_type_check runtime_checkable deprecated abstractmethod register warn catch_warnings getLogger
    getenv get namedtuple Parameter update_wrapper cached_property cache total_ordering contextmanager
    suppress local Lock RLock dataclass field replace s attrs define frozen mutable add_docstring
    import_module _ArrayFunctionDispatcher ConfigDict SettingsConfigDict debug info warning error exception critical
    """.split()
)


@pytest.fixture(scope="module")
def workspace():
    return Workspace()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("template", TEMPLATES)
def test_a_model_agrees_with_the_real_function(template, workspace, tmp_path):
    (empty := tmp_path / "empty").touch()
    choose, decided = random.Random(template).choice, 0

    class Holes(dict):
        def __missing__(self, name):
            return choose(POOLS[name])

    for call in {template.format_map(Holes()) for _ in range(24)}:
        source = f"{HEADER}def main():\n    return {call.replace('EMPTY', repr(str(empty)))}\n"
        ours, real = interpreted(source, workspace=workspace), executed(source)
        assert ours.kind in (real.kind, "may return"), call
        if ours.kind == "raises":
            (name, text), (real_name, real_text) = ours.detail, real.detail
            assert name.rpartition(".")[2] == real_name or real_name == "AxisError", call
            assert text == real_text or "..." in text, call
        elif real.kind == "returns" and ours.detail is not UNKNOWN:
            assert ours.detail == real.detail, call
        decided += ours.detail is not UNKNOWN
    assert decided


def test_every_model_is_tried():
    tables = python.TABLE | standard.TABLE | numerical.TABLE
    names = {name.rpartition(".")[2] for name, value in tables.items() if type(value) is Builtin}
    text = " ".join(TEMPLATES)
    assert {
        name for name in names - STRUCTURAL if f"{name}(" not in text and f"{name}." not in text
    } == set()
