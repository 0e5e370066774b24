"""What the evidence makes of a parameter."""

import pytest

from slice_engine.contract.facts import gather_facts
from slice_engine.contract.kinds import Kind
from slice_engine.contract.type_names import read_type
from slice_engine.syntax.module import Module
from slice_engine.workspace.workspace import Workspace

ROOT = '\n\n\ndef f(x):\n    """x must be positive."""\n    {}\n'


def facts_of_x(above, body):
    function = Module(above + ROOT.format(body)).find("f")
    return gather_facts(function.signature_with_uses, {}, [])["x"]


@pytest.mark.parametrize(
    ("above", "body", "may_be_array"),
    [
        ("import numpy as np", "return np.sqrt(x)", True),
        ("import numpy as onp", "return onp.sqrt(x)", True),
        ("from numpy import sqrt as root", "return root(x)", True),
        ("from jax import numpy as maths", "return maths.sqrt(x)", True),
        ("", "import numpy as n; return n.sqrt(x)", True),
        ("from scipy.special import erf", "return erf(x)", True),
        ("from .compat import np", "return np.sqrt(x)", True),
        ("", "xp = array_namespace(x); return xp.sqrt(x)", True),
        ("import math as np", "return np.sqrt(x)", False),
        ("import tempfile as tf", "return tf.mkdtemp(), x + 1", False),
        ("from scipy import stats", "stats = []; stats.append(x)", False),
        ("import numpy\nfrom math import sqrt", "return numpy.pi * sqrt(x)", False),
    ],
)
def test_a_library_is_known_by_its_import_and_not_by_its_alias(above, body, may_be_array):
    assert facts_of_x(above, body).may_be_array is may_be_array


@pytest.mark.parametrize(
    ("above", "body", "may_be_path"),
    [
        ("import os.path as p", "return p.isdir(x)", True),
        ("from shutil import rmtree", "rmtree(x)", True),
        ("import pandas as pan", "return pan.read_csv(x)", True),
        ("import shlex as osp", "return osp.quote(x)", False),
    ],
)
def test_a_function_that_takes_paths_is_known_by_its_import(above, body, may_be_path):
    assert facts_of_x(above, body).may_be_path is may_be_path


def test_an_edit_to_an_import_reaches_the_functions_that_name_it(tmp_path):
    workspace, module, seen = Workspace(), None, []
    for library in ("math", "numpy"):
        text = f"import {library} as m" + ROOT.format("return m.sqrt(x)")
        module = Module(text, tmp_path / "m.py", module)
        [routine] = workspace.open(module).routines
        seen.append(routine.contract.facts["x"].may_be_array)
    assert seen == [False, True]


@pytest.mark.parametrize(
    ("text", "kinds", "items"),
    [
        ("list of int, optional", {Kind.COLLECTION}, {Kind.INTEGER}),
        ("dict[str, float] | None", {Kind.MAPPING, Kind.NONE}, {Kind.FLOAT}),
        ("{array-like, sparse matrix} of shape (n, m)", {Kind.ARRAY_LIKE, Kind.SPARSE}, set()),
        ("'auto' or float", {Kind.LITERAL, Kind.FLOAT}, set()),
    ],
)
def test_annotations_and_labels_name_the_same_kinds(text, kinds, items):
    assert read_type(text) == (kinds, items)
