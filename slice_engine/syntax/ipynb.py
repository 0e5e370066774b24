"""Read the cells of an `.ipynb` file, and change some without touching another byte of it."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from slice_engine.base.errors import SliceError
from slice_engine.syntax.text import Edit, Span, apply_edits, skip

_SPACE = re.compile(r"[\s,:]*")
_SPELLED_LINE = re.compile(r"(?:[^\\]|\\[^n])*+(?:\\n)?")
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_ESCAPED_LETTER = re.compile(r"\\u(?!00[0-7])[0-9a-fA-F]{4}")


def read_ipynb(document: str) -> tuple[str, list[str]]:
    """Return the notebook's language and its cells, of which those that are not code are empty."""
    if not document.strip():  # Editors make an empty file first.
        return "python", []
    try:
        notebook = json.loads(document)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise SliceError(f"the notebook is not valid JSON ({place}: {error.msg})") from error
    except (ValueError, RecursionError) as error:
        raise SliceError(f"the notebook's JSON cannot be read ({error})") from error
    match notebook:
        case {"cells": list(cells)}:
            sources = [_source(cell, number) for number, cell in enumerate(cells, 1)]
            return _language(notebook.get("metadata")), sources
        case {"worksheets": _}:
            raise SliceError("the notebook's format is older than 4; open and save it in Jupyter")
    raise SliceError('the file is not a notebook: it has no list of "cells"')


def with_sources(document: str, sources: Mapping[int, str]) -> str:
    """Return the JSON text with those cells' sources replaced, spelled as the old ones were."""
    if not sources:
        return document
    is_ascii = document.isascii() and bool(_ESCAPED_LETTER.search(document))
    cells = list(_items(document, _member(document, Span(0, 0), "cells")))
    edits = []
    for index, source in sources.items():
        old = _member(document, cells[index], "source")
        edits.append(Edit(old, _spelled(source, old.of(document), is_ascii=is_ascii)))
    return apply_edits(document, edits)


def _language(metadata: Any) -> str:
    match metadata:
        case {"kernelspec": {"language": str(name)}} if name:
            pass
        case {"language_info": {"name": str(name)}} if name:
            pass
        case _:
            return "python"
    return "python" if "python" in name.lower() else name


def _source(cell: Any, number: int) -> str:
    match cell:
        case {"metadata": {"vscode": {"languageId": str(language)}}} if language != "python":
            return ""
        case {"cell_type": "code", "source": str(source)}:
            return source
        case {"cell_type": "code", "source": list(lines)} if all(
            type(line) is str for line in lines
        ):
            return "".join(lines)
        case {"cell_type": str(kind)} if kind != "code":
            return ""
    raise SliceError(f'cell {number} of the notebook has no "cell_type", or no text as "source"')


def _items(document: str, container: Span) -> Iterator[Span]:
    """Yield the items of a valid JSON array, or an object's keys and values in turn."""
    decoder = json.JSONDecoder()
    start = skip(_SPACE, document, skip(_SPACE, document, container.start) + 1)
    while document[start] not in "]}":
        _, end = decoder.raw_decode(document, start)
        yield Span(start, end)
        start = skip(_SPACE, document, end)


def _member(document: str, container: Span, key: str) -> Span:
    items = _items(document, container)
    return {json.loads(name.of(document)): next(items) for name in items}[key]


def _spelled(source: str, old: str, *, is_ascii: bool) -> str:
    strings = list(_items(old, Span(0, 0))) if old.startswith("[") else [Span(0, len(old))]
    known: dict[str, str] = {
        json.loads(f'"{line}"'): line
        for string in strings
        for line in _SPELLED_LINE.findall(string.of(old)[1:-1])
    }

    def spell(line: str) -> str:
        if line not in known and line.endswith("\n") and line[:-1] in known:
            return known[line[:-1]] + r"\n"
        return known.get(line) or json.dumps(line, ensure_ascii=is_ascii)[1:-1]

    lines = [spell(line) for line in _LINE.findall(source)]
    opening, closing = old[: strings[0].start], old[strings[-1].end :]
    if len(strings) > 1:
        between = f'"{old[strings[0].end : strings[1].start]}"'
    else:  # With its lines in one string, it stays so.
        is_one_line = len(_LINE.findall(json.loads(strings[0].of(old)))) == 1
        between = f'",{opening[1:]}"' if opening and is_one_line else ""
    return f'{opening}"{between.join(lines)}"{closing}'
