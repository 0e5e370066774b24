"""Give a long answer in pages, since an agent pays for every word."""

from collections.abc import Awaitable, Callable, Hashable

from slice_engine.base.errors import SetupError
from slice_engine.base.wording import counted

_PAGE_SIZE = 8_000


class Pages:
    def __init__(self) -> None:
        self._last: tuple[Hashable, list[str]] = None, []

    async def of(
        self, question: Hashable, number: int, answer: Callable[[], Awaitable[str]]
    ) -> str:
        """Later pages come from the answer that gave the first, so that they fit together.

        Raises:
            SetupError: If number is less than 1, or beyond the last page.
        """
        asked, pages = self._last
        if number == 1 or asked != question:
            pages = _cut(await answer())
            self._last = question, pages
        if not 1 <= number <= len(pages):
            raise SetupError(
                f"there is no page {number}: the answer has {counted(len(pages), 'page')}"
            )
        more = f"[Page {number} of {len(pages)}. Call again with page={number + 1} for more.]"
        return pages[number - 1] + f"\n{more}" * (number < len(pages))


def _cut(text: str) -> list[str]:
    pages, start = [], 0
    while len(text) - start > _PAGE_SIZE:
        end = text.rfind("\n", start, start + _PAGE_SIZE) + 1 or start + _PAGE_SIZE
        pages.append(text[start:end])
        start = end
    return [*pages, text[start:]]
