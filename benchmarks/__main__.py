"""Print the table of speeds. Name some parts to run only those."""

import importlib
import sys

_PARTS = ("editing", "calls", "indexing", "checking", "examples", "generation")

print("| Work | slice | Peer | Its figure | Ratio |\n|---|---|---|---|---|")
for part in sys.argv[1:] or _PARTS:
    for row in importlib.import_module(f"benchmarks.{part}").rows():
        print(row, flush=True)
