"""Send JSON to a model server, trying again while it is busy."""

import contextlib
import ipaddress
import time
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import urlsplit

import httpx2

from slice_engine.base.errors import SetupError
from slice_engine.base.wording import one_line

TIMEOUT_SECONDS = 300.0
"""Generous, because some servers answer requests one after another."""

_PAUSES = (0.5, 1.0)
_LONGEST_PAUSE = 120.0
_PASSING_FAULTS = (408, 409, 429)


class Endpoint:
    def __init__(self, address: str, key: str | None, headers: dict[str, str]) -> None:
        self._parts = parts = urlsplit(address)
        self._key, self._headers = key, {"Authorization": f"Bearer {key or 'none'}", **headers}
        self.address = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
        """Without its password and its query, which may be secrets."""
        try:
            self._client = httpx2.Client(
                timeout=httpx2.Timeout(TIMEOUT_SECONDS, connect=5),
                follow_redirects=True,
                trust_env=not _is_loopback(parts.hostname or ""),
            )
        except (ImportError, OSError, ValueError, httpx2.InvalidURL) as error:
            raise SetupError(
                f"the proxy or certificate settings are unusable ({self.said(error)})"
            ) from None

    def send(self, path: str, body: dict[str, Any] | None = None) -> httpx2.Response:
        """Return the server's last answer, whatever its status."""
        url = self._parts._replace(path=f"{self._parts.path.rstrip('/')}/{path}").geturl()
        method = "POST" if body else "GET"
        for pause in (*_PAUSES, None):
            try:
                response = self._client.request(method, url, json=body, headers=self._headers)
            except httpx2.ReadTimeout:
                raise SetupError(
                    f"the server at {self.address} did not answer in time; check its load and its log"
                ) from None
            except (httpx2.RequestError, httpx2.InvalidURL) as error:
                cause = self.said(error)
            else:
                is_passing = response.status_code in _PASSING_FAULTS or response.is_server_error
                if pause is None or not is_passing:
                    return response
                if (wanted := _wanted_pause(response.headers)) > _LONGEST_PAUSE:
                    return response
                pause = wanted if wanted > 0 else pause
            time.sleep(pause or 0)
        raise SetupError(
            f"cannot reach the server at {self.address} ({cause}); start it, or check --base-url"
        )

    def said(self, words: object) -> str:
        """Return another's words as one line, without the key."""
        return one_line(str(words).replace(self._key, "***") if self._key else str(words), 160)


def _wanted_pause(headers: httpx2.Headers) -> float:
    with contextlib.suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with contextlib.suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with contextlib.suppress(KeyError, ValueError):
        return parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time()
    return 0


def _is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.rpartition(".")[2] == "localhost"
    return address.is_loopback or address.is_unspecified
