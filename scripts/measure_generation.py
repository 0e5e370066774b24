"""Run `slice generate` on the first stubs of a task file. Linux only.

    python scripts/measure_generation.py TASKS.jsonl COUNT FOLDER

It prints the time and the memory, and leaves FOLDER/tasks.jsonl and the modules for scoring.
"""

import contextlib
import json
import statistics
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path


def resident_bytes(pid: int) -> int:
    """Return the memory of a process and all its descendants."""
    with contextlib.suppress(OSError):
        own = int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * 4096
        lists = Path(f"/proc/{pid}/task").glob("*/children")
        return own + sum(resident_bytes(int(n)) for it in lists for n in it.read_text().split())
    return 0


def main(tasks: Path, count: int, folder: Path) -> None:
    lines = tasks.read_text(encoding="utf-8").splitlines()[:count]
    folder.mkdir(parents=True)
    (folder / "tasks.jsonl").write_text("\n".join(lines), encoding="utf-8")
    for task in map(json.loads, lines):
        (folder / f"{task['id'].replace('/', '_')}.py").write_text(task["stub"], encoding="utf-8")
    command = [sys.executable, "-m", "slice_engine.cli", "generate", str(folder)]
    report, peak = folder / "report.json", 0
    with report.open("w") as output:
        process = subprocess.Popen([*command, "--write", "--force", "--json"], stdout=output)
        while process.poll() is None:
            peak = max(peak, resident_bytes(process.pid))
            time.sleep(0.1)
    functions = [it for file in json.loads(report.read_text())["files"] for it in file["functions"]]
    seconds = [function["seconds"] for function in functions]
    print(dict(Counter(function["status"] for function in functions)))
    print(f"median {statistics.median(seconds):.1f} s, longest {max(seconds):.1f} s")
    print(f"peak memory of all processes {peak / 1e9:.2f} GB")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), Path(sys.argv[3]))
