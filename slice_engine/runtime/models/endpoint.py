"""Reach a model server through the `openai` package, sending it only what is meant for it."""

import ipaddress
import os
import re
import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

import httpx2
import openai

from slice_engine.base.errors import SetupError
from slice_engine.base.wording import one_line

TIMEOUT_SECONDS = 300.0
"""Generous, because some servers answer requests one after another."""

_OPENAI = "https://api.openai.com"
_ACCOUNT_HEADERS = {"OPENAI_ORG_ID": "OpenAI-Organization", "OPENAI_PROJECT_ID": "OpenAI-Project"}
_AZURE_KEY_HEADER = "api-key"
_LOADING_POLL_SECONDS = 0.5
_DEFAULT_PATIENCE_SECONDS = 10.0


class _Client(openai.OpenAI):
    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        """Leave out the headers that the package takes from the environment for any address."""
        return {
            "Accept": "application/json",
            "Content-Type": "application/json",
            "User-Agent": f"OpenAI/Python {openai.__version__}",
            **self.platform_headers(),
        }


class Endpoint:
    def __init__(self, address: str, key: str | None) -> None:
        parts = urlsplit(address)
        query = dict(parse_qsl(parts.query, keep_blank_values=True))
        self.address = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
        """Without its password and its query, which may be secrets."""
        self.deadline = time.monotonic() + _DEFAULT_PATIENCE_SECONDS
        """The time after which a busy or loading server is no longer waited for."""
        self.waiting_for = ""
        """Why a request is being held back, if one is."""
        self._headers: dict[str, str] = {}
        # With OPENAI_BASE_URL set to another server, the other variables belong to that one.
        if _is_openai(address) and _is_openai(os.environ.get("OPENAI_BASE_URL") or _OPENAI):
            key = key or os.environ.get("OPENAI_API_KEY", "").strip()
            for variable, header in _ACCOUNT_HEADERS.items():
                if value := os.environ.get(variable):
                    self._headers[header] = value
        if key and "api-version" in query:
            self._headers[_AZURE_KEY_HEADER] = key
        self.has_key = bool(key)
        tokens = (value for name, value in query.items() if name != "api-version")
        self._secrets = list(filter(None, [key, unquote(parts.password or ""), *tokens]))
        self._latest = threading.local()  # Each thread's last response, for when it stops waiting.
        self._client = _Client(
            base_url=parts._replace(query="", fragment="").geturl(),
            default_query=query,
            # The package fills a key that is None from the environment, and refuses an empty one.
            api_key=key or "none",
            admin_api_key="",
            timeout=httpx2.Timeout(TIMEOUT_SECONDS, connect=5),
            on_retry=self._before_retry,
            http_client=self._http_client(parts.scheme, parts.hostname or ""),
        )

    def list_models(self) -> httpx2.Response:
        return self._send(self._client.models.with_raw_response.list)

    def chat(self, body: dict[str, Any]) -> httpx2.Response:
        return self._send(self._client.chat.completions.with_raw_response.create, **body)

    def redacted(self, words: object) -> str:
        """Return a server's or a library's message as one line, with our secrets masked."""
        line = one_line(str(words), 10_000)
        for secret in self._secrets:
            line = re.sub(_quotation_of(secret), "***", line)
        return one_line(line, 300)

    def _http_client(self, scheme: str, host: str) -> httpx2.Client:
        is_remote = not _is_loopback(host)
        try:
            return openai.DefaultHttpxClient(
                trust_env=is_remote,  # No proxy can reach a server on this machine.
                verify=httpx2.create_ssl_context(trust_env=is_remote or scheme == "https"),
                event_hooks={"request": [self._before_request], "response": [self._keep]},
            )
        except (ImportError, OSError, ValueError, httpx2.InvalidURL) as error:
            raise SetupError(
                f"the proxy or certificate settings are unusable ({self.redacted(error)})"
            ) from None

    def _send(self, method: Callable[..., Any], **body: Any) -> httpx2.Response:
        """Return the server's last answer, whatever its status."""
        try:
            while True:
                with suppress(openai.APIStatusError):
                    method(**body, extra_headers=self._headers)
                if not is_loading(self._latest.response):
                    break
                self._allow_wait(_LOADING_POLL_SECONDS)
                time.sleep(_LOADING_POLL_SECONDS)
        except CancelledError:
            pass
        except (openai.APIConnectionError, httpx2.InvalidURL) as error:
            if not isinstance(cause := error.__cause__ or error, httpx2.ReadTimeout):
                raise SetupError(
                    f"cannot reach the server at {self.address} ({self.redacted(cause)}); "
                    "start it, or check --base-url"
                ) from None
        finally:
            self.waiting_for = ""
        response: httpx2.Response | None = self._latest.response
        if response is None:
            raise SetupError(
                f"the server at {self.address} did not answer in time; check its load and its log"
            )
        return response

    def _before_request(self, request: httpx2.Request) -> None:
        self._latest.response = None
        # On a redirect to another origin, httpx drops Authorization and keeps the other headers.
        if "Authorization" not in request.headers:
            for name in self._headers:
                request.headers.pop(name, None)

    def _keep(self, response: httpx2.Response) -> None:
        response.read()
        self._latest.response = response

    def _before_retry(self, retry: openai.RetryEvent) -> None:
        # A failed connection is tried again within two seconds, and only then gives its cause.
        if retry.reason != "connection":
            self._allow_wait(retry.planned_delay)

    def _allow_wait(self, seconds: float) -> None:
        if time.monotonic() + seconds > self.deadline:
            raise CancelledError  # The package swallows any other exception from `on_retry`.
        is_loading_model = self._latest.response and is_loading(self._latest.response)
        self.waiting_for = f"the server is {'loading its model' if is_loading_model else 'busy'}"


def is_loading(response: httpx2.Response) -> bool:
    """llama-server answers 503 until its model is in memory, which can take minutes."""
    return response.status_code == 503 and bool(re.search(r"(?i)\bloading\b", response.text))


def _quotation_of(secret: str) -> str:
    """Return a pattern for the secret: whole, cut short, or by its ends, as in sk-proj-****1234."""
    whole = re.escape(secret)
    if len(secret) < 8:
        return rf"(?<!\w){whole}(?!\w)"
    start, end = re.escape(secret[:8]), re.escape(secret[-4:])
    return rf"{whole}|{start}[\w*.…%+/\\=-]*|[\w-]{{0,16}}[*.…]{{1,200}}{end}\b"


def _is_openai(address: str) -> bool:
    return f"{address}/".lower().startswith((f"{_OPENAI}/", f"{_OPENAI}:443/"))


def _is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.rpartition(".")[2] == "localhost"
    return address.is_loopback or address.is_unspecified
