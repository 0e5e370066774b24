"""Small projects on disk, for tests of what one file knows of another."""

import re

from slice_engine.base.settings import Code
from slice_engine.checks.run import findings_of
from slice_engine.workspace.workspace import Workspace
from tests.support import code

SHOP = {
    "shop/__init__.py": "from .pricing import split\nfrom .limits import *",
    "shop/limits.py": """
        MOST = 24
        NONE = MOST - 24
        SIZES = (1, 24)
        class Settings:
            parts = 0
    """,
    "shop/pricing.py": '''
        def split(total, parts):
            """parts must be between 1 and 12."""
            return [total // parts] * parts

        def pick(items):
            """items must not be empty."""
            return items

        class Bucket:
            def __init__(self, rate):
                """rate must be positive."""
                self.rate = rate

            @classmethod
            def per_minute(cls, count):
                """count must be positive."""
                return cls(count / 60)

            @staticmethod
            def scale(factor):
                """factor must be positive."""
                return factor

            def take(self, n):
                """n must be positive."""
                return n

            def __call__(self, n):
                """n must be positive."""
                return n

            def __enter__(self):
                return self

            def __exit__(self, *error):
                pass
    ''',
}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(code(text), encoding="utf-8")


def bad_calls(workspace, path):
    found = findings_of(workspace, workspace.file(path))
    return [finding for finding in found if finding.code is Code.VIOLATING_CALL]


def check_marks(folder, files, **options):
    """Just the lines that end in `# !` have a violating call."""
    write(folder, files)
    workspace = Workspace([folder], **options)
    found, marked = [], []
    for name in (name for name in files if name.endswith(".py")):
        file = workspace.file(folder / name)
        lines = file.text.split("\n")
        found += [
            lines[file.place(finding.location.span.start).line - 1]
            for finding in bad_calls(workspace, file.path)
        ]
        marked += [line for line in lines if re.search(r"# !$", line)]
    assert found == marked, f"{found}\n{marked}"
