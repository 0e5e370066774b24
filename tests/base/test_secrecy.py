import datetime
import enum
from decimal import Decimal
from pathlib import PurePosixPath

import numpy as np
import pandas as pd
import pytest

from slice_engine.base.secrecy import may_show, shown


class Stage(enum.StrEnum):
    LIVE = "hunter2"


class Account:
    def __repr__(self):
        raise AssertionError("the project's code must not run")

    __len__ = __repr__


@pytest.mark.parametrize(
    "name",
    "password userPin PIN db_pass APIKey apiKey accesstoken self.client_secret new_password2 "
    "password_hash _KEYS VALID_TOKENS licenseKey card_number invite_code Authorization".split(),
)
def test_nothing_is_shown_under_the_name_of_a_secret(name):
    assert not may_show(4711, "n", name)
    assert not may_show("open", name, is_choice=True)


@pytest.mark.parametrize(
    "name",
    "n max_tokens tokenCount password_length key_size sort_key spin mapping keyword author "
    "passes status_code token.depth".split(),
)
def test_a_name_that_only_resembles_one_is_no_secret(name):
    assert may_show(4711, name)


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (-3, "-3"),
        (None, "None"),
        ("", "''"),
        (Decimal("0.5"), "Decimal('0.5')"),
        (datetime.timedelta(1), "datetime.timedelta(days=1)"),
        (np.array([1, 2]), "array([1, 2])"),
        (Stage.LIVE, "Stage.LIVE"),
        ("hunter2", "<str of length 7>"),
        (b"hunter2", "<bytes of length 7>"),
        ([1, ("hunter2",)], "[1, (<str of length 7>,)]"),
        ({"user": "hunter2"}, "{<str of length 4>: <str of length 7>}"),
        (np.array(["hunter2"]), "<ndarray of shape (1,)>"),
        (np.str_("hunter2"), "<str_>"),
        (pd.Series([1], index=["hunter2"]), "<Series of shape (1,)>"),
        (PurePosixPath("hunter2"), "<PurePosixPath>"),
        ([Account()], "[<Account>]"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_numbers_are_shown_and_text_is_described(value, text):
    assert shown(value, "x") == text


@pytest.mark.parametrize(
    ("value", "is_shown"),
    [
        ("top right", True),
        ("model-4o-2031-07-18", True),
        ("internationalisation", True),
        ("postgres://me:hunter2@db/shop", False),
        ("live_4eC39HqLyjWDarjtT1zdp7", False),
        ({"password": "hunter2"}, False),
    ],
)
def test_a_choice_is_shown_unless_it_looks_like_a_credential(value, is_shown):
    assert (shown(value, "mode", is_choice=True) == repr(value)) == is_shown
