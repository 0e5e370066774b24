"""Helpers that many tests share."""

import inspect
import subprocess
import sys
import textwrap

from slice_engine.readers.docstring.specification import specify
from slice_engine.syntax.module import Module

SMALLEST_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def code(text):
    return textwrap.dedent(text).strip() + "\n"


def function_with(docstring, parameters="n", body="return None", name="f"):
    text = textwrap.indent(f'r"""{inspect.cleandoc(docstring)}\n"""\n{body}', "    ")
    return f"def {name}({parameters}):\n{text}\n"


def spec_of(docstring, parameters="n", body="return None", name="f"):
    return specify(Module(function_with(docstring, parameters, body, name)).functions[0])


def load(source):
    names = {"__name__": __name__}
    exec(source, names)
    return names


def fenced(text):
    return f"```python\n{code(text)}```"


def run_slice(*arguments, **options):
    command = [sys.executable, "-m", "slice_engine.cli", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, **{"text": True, **options})


# Easy enough for the smallest model.
ADD_STUB = function_with(
    "Return the sum of a and b. a must be positive.\n\n>>> add(1, 2)\n3", "a, b", "...", "add"
)
