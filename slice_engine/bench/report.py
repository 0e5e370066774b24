"""A run's results, as one JSON object and as a Markdown table."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from statistics import fmean, median
from typing import Any

from slice_engine.bench.figures import difference, share
from slice_engine.bench.methods import NamedMethod
from slice_engine.bench.run import TaskResult
from slice_engine.bench.tasks import Task

Json = dict[str, Any]

_FORMAT = 1
_METRICS = {"SSR": "ssr", "pass@1": "passed", "CSR": "csr", "over-rejection": "over_rejected"}


def results(
    done: Mapping[tuple[str, str], TaskResult],
    tasks: Sequence[Task],
    methods: Sequence[NamedMethod],
    model: str,
    *,
    has_guards: bool,
) -> Json:
    """`done` is keyed by method and task. Only the tasks that every method has done are counted."""
    metrics = _METRICS if has_guards else {"pass@1": "passed"}
    names = [method.name for method in methods]
    finished = [task.id for task in tasks if all((name, task.id) in done for name in names)]
    by_method = {name: [done[name, task] for task in finished] for name in names}

    def column(method: str, metric: str) -> list[bool]:
        return [getattr(attempt.score, metrics[metric]) for attempt in by_method[method]]

    def summary(method: str) -> Json:
        figures, leads = {}, {}
        for metric in metrics:
            successes = column(method, metric)
            figures[metric] = {"count": sum(successes), **share(successes)._asdict()}
            if method != reference:
                leads[metric] = difference(column(reference, metric), successes)._asdict()
        return {
            "figures": figures,
            "reference_lead": leads,
            "mean_tokens": round(fmean(attempt.tokens for attempt in by_method[method])),
            "median_seconds": round(median(attempt.seconds for attempt in by_method[method]), 1),
            "rows": list(map(_row, by_method[method])),
        }

    reference = "default" if "default" in by_method else next(iter(by_method))
    return {
        "format": _FORMAT,
        "model": model,
        "tasks": len(by_method[reference]),
        "reference": reference,
        "methods": {method: summary(method) for method in by_method},
    }


def table(report: Json) -> str:
    metrics = list(report["methods"][report["reference"]]["figures"])
    is_compared = len(report["methods"]) > 1
    lead = [f"{metrics[0]} lead of {report['reference']}"] * is_compared
    rows = [["Method", *metrics, *lead, "Tokens", "Seconds"]]
    for name, method in report["methods"].items():
        shares = (
            "{value:.1f} ({low:.0f} to {high:.0f}), {count}".format_map(figure)
            for figure in method["figures"].values()
        )
        gap = method["reference_lead"].get(metrics[0])
        lead = ["{value:+.1f} ({low:+.1f} to {high:+.1f})".format_map(gap) if gap else ""]
        costs = [str(method["mean_tokens"]), str(method["median_seconds"])]
        rows.append([name, *shares, *lead * is_compared, *costs])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    lines = ("| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in rows)
    legend = (
        f"{report['tasks']} tasks, {report['model']}. A cell has the percentage, its 95% interval "
        "and the number of tasks.\nTokens are the mean written for a task, and seconds the median."
    )
    return "\n".join([*lines, "", legend])


def _row(attempt: TaskResult) -> Json:
    return {
        "id": attempt.task.id,
        "ssr": attempt.score.ssr,
        **asdict(attempt.score),
        "tokens": attempt.tokens,
        "seconds": round(attempt.seconds, 2),
        "error": attempt.error,
    }
