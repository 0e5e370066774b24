"""A file that is only consulted is read in part, and must seem the same as when read whole."""

import importlib
from pathlib import Path

import pytest

from slice_engine.syntax.sections import sections_of
from slice_engine.workspace.workspace import Workspace
from tests.support import code

TRICKY = code('''
    import os
    @decorate(
    x)
    def one(): pass
    def two(
    ):
        """
    def quoted(): pass
    """
    # def remark(): pass
    class Three: pass
    limit = 3
    @first
    @second
    async def four(): pass
    def five():
        global limit
        limit = 4
    def ﬁt(): pass
    def six(n):
        Three.size = n
''')


def test_only_a_definition_that_binds_just_its_name_can_wait():
    assert [it.name for it in sections_of(TRICKY) if it.name] == ["one", "two", "four", "six"]
    assert not any(it.name for it in sections_of("import pydantic\nclass A(B): pass"))


@pytest.mark.parametrize("name", ["tricky", "statistics", "textwrap", "pstats", "json.decoder"])
def test_a_sketch_answers_as_the_whole_file_does(name, tmp_path):
    (path := tmp_path / "m.py").write_text(TRICKY, encoding="utf-8")
    path = path if name == "tricky" else Path(importlib.import_module(name).__file__)
    indexed = Workspace()
    indexed.index([path])
    whole, sketch = indexed.file(path), Workspace().file(path)
    assert sketch.summary.bindings == whole.summary.bindings
    assert sketch.summary.rebound == whole.summary.rebound
    assert all(sketch.summary.stores(it) == whole.summary.stores(it) for it in whole.mentions)
    for name in (it.definition.qualified_name for it in whole.routines):
        found = [file.summary.routine(name) for file in (sketch, whole)]
        one, other = (it and (it.definition, it.part.origin, repr(it.contract)) for it in found)
        assert one == other
