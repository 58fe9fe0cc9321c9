"""A model's server: putting a question to it, and reading whatever comes back. It knows nothing of money."""

import base64
import json
import re
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Final

import httpx

from golem.core.mind.model import Question
from golem.core.text import blank_controls, is_storable
from golem.reasoners.dialects import DIALECTS, Manner
from golem.reasoners.model_config import ModelConfig
from golem.reasoners.respite import Respite
from golem.reasoners.transport import REPLY_BYTES, Response, Silence, post

ANSWER_CHARS: Final = 32_000
QUOTED_CHARS: Final = 160
SECRET_CHARS: Final = 8  # a shorter key is a placeholder, such as "ollama", that an answer may hold by chance
_MISSHAPEN: Final = (LookupError, TypeError, AttributeError, ValueError, RecursionError)
_JSON_ESCAPE: Final = re.compile(r'\\u([0-9a-fA-F]{4})|\\([/"\\])')


@dataclass(frozen=True, slots=True)
class Outcome:
    text: str | None = None
    failure: str | None = None
    usage: tuple[int, int] | None = None  # tokens in and out, if the server gave counts
    billable: bool = True  # False if the request never arrived, or was turned away
    written_bytes: int | None = 0  # of the model's own words; None if there were too many to read
    ailing: bool = False  # the fault is the server's, so the next question would fare no better


class Service:
    """Shared by the Golems of a process, so that what one call learns of the server serves them all."""

    def __init__(self, config: ModelConfig, clock: Callable[[], float] = time.monotonic) -> None:
        self.config, self._dialect = config, DIALECTS[config.provider]
        base = httpx.URL(config.url)
        self.url = base.copy_with(userinfo=b"", path=self._dialect.path(base.path.rstrip("/")))
        self._headers = self._dialect.headers(config.api_key)
        login = base64.b64encode(f"{base.username}:{base.password}".encode()).decode() if base.userinfo else ""
        if login:
            self._headers["Authorization"] = f"Basic {login}"
        secrets = {config.api_key, login, base.userinfo.decode(), base.password or base.username, *base.params.values()}
        self._secrets = sorted(secrets - {""}, key=len, reverse=True)
        self._manners: dict[str, Manner] = {}
        self.respites = {tariff.model: Respite(clock) for tariff in config.tariffs}

    def put(self, question: Question, model: str, deadline: float, keep_waiting: Callable[[], bool]) -> Outcome:
        result = self._negotiate(question, model, deadline, keep_waiting)
        if isinstance(result, Silence):
            if not result.given_up:
                self.respites[model].failed(result.cause)
            return Outcome(failure=result.cause, billable=result.delivered)
        outcome = self._answer(result) if httpx.codes.is_success(result.status) else self._error(result)
        if outcome.ailing and outcome.failure:
            self.respites[model].failed(outcome.failure, result.retry_after_s)
        else:
            self.respites[model].answered()
        return outcome

    def _negotiate(
        self, question: Question, model: str, deadline: float, keep_waiting: Callable[[], bool]
    ) -> Response | Silence:
        """A request turned down for its form is not billed, so it goes again in a plainer one: four times at most."""
        manner = self._manners.get(model, Manner())
        while True:
            body = json.dumps(self._dialect.request(question, model, manner), ensure_ascii=False)
            result = post(self.url, self._headers, body.encode(errors="replace"), deadline, keep_waiting)
            if isinstance(result, Silence):
                return result
            if result.status not in (400, 422):
                self._manners[model] = manner
                return result
            plainer = self._dialect.plainer(manner, (result.body or b"").decode(errors="replace").lower())
            if plainer == manner or self._usage(_parsed(result)) or time.monotonic() >= deadline:
                return result
            manner = plainer

    def _answer(self, response: Response) -> Outcome:
        if response.body is None:
            return Outcome(failure=f"the model sent more than {REPLY_BYTES >> 20} MiB", written_bytes=None, ailing=True)
        if response.compressed:
            return Outcome(failure="the model's server compressed its reply, though asked not to", ailing=True)
        envelope = _parsed(response)
        usage = self._usage(envelope)
        try:
            content = self._dialect.content(envelope)
        except _MISSHAPEN:
            failure = f"the model's server sent something other than {self.config.provider}'s JSON"
            return Outcome(failure=failure, usage=usage, written_bytes=len(response.body), ailing=True)
        text = content.text if isinstance(content.text, str) else ""
        flaw = content.failure or self._flaw(text)
        return Outcome(None if flaw else text, flaw, usage, written_bytes=len(text.encode(errors="replace")))

    def _flaw(self, text: str) -> str | None:
        if not text.strip():
            return "the model's answer was empty"
        if len(text) > ANSWER_CHARS:
            return f"the model's answer was longer than {ANSWER_CHARS:,} characters"
        if not is_storable(text):
            return "the model's answer held characters that are not text"
        decoded = _JSON_ESCAPE.sub(lambda found: found[2] or chr(int(found[1], 16)), text)
        if any(secret in text or secret in decoded for secret in self._secrets if len(secret) >= SECRET_CHARS):
            return "the model's answer held the key or password of its server"
        return None

    def _error(self, response: Response) -> Outcome:
        status, envelope = response.status, _parsed(response)
        if httpx.codes.is_redirect(status):
            failure = f"the model's server redirects (HTTP {status}); set GOLEM_LLM_URL to the final address"
        elif status in (401, 403):  # their bodies tend to quote part of the key
            failure = f"the model's server denied access (HTTP {status}); check GOLEM_LLM_API_KEY"
        else:
            what = "is limiting requests" if status == 429 else "failed" if status >= 500 else "rejected the request"
            failure = f"the model's server {what} (HTTP {status}){self._quote(envelope)}"
        usage = self._usage(envelope)
        # A gateway's 5xx may come after the model has done the work.
        return Outcome(failure=failure, usage=usage, billable=status >= 500 or usage is not None, ailing=True)

    def _quote(self, envelope: Any) -> str:
        with suppress(*_MISSHAPEN):
            error = envelope["error"]
            words: str = error if isinstance(error, str) else error["message"]
            for secret in self._secrets:
                words = words.replace(secret, "***")
            return ": " + blank_controls(words[:QUOTED_CHARS]).rstrip(". ")
        return ""

    def _usage(self, envelope: Any) -> tuple[int, int] | None:
        with suppress(*_MISSHAPEN):
            usage = self._dialect.usage(envelope)
            return usage if any(usage) else None  # servers that do not count report zeros
        return None


def _parsed(response: Response) -> Any:
    with suppress(*_MISSHAPEN):
        return json.loads(response.body or b"")
    return None
