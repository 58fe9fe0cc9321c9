"""The two wire formats: OpenAI's chat completions, which Ollama and llama.cpp also speak, and Anthropic's Messages."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Final, Literal, Protocol

from golem.core.mind.model import Question
from golem.reasoners.model_config import Provider

# For the chat template, and for what a service adds to a prompt to explain a schema.
OVERHEAD_TOKENS: Final = 512
REFUSED: Final = "the model refused to answer"
CUT_SHORT: Final = "the model's answer was cut off before its end"
_FORMAT_WORDS: Final = ("response_format", "output_config", "schema", "grammar", "json_object")
_LIMITS: Final = ("minimum", "maximum", "multipleOf", "minLength", "maxLength", "maxItems")


@dataclass(frozen=True, slots=True)
class Manner:
    """What a server has not yet turned down. The limit on tokens may be renamed, and is never left out."""

    limit_field: str = "max_tokens"
    temperature: bool = True
    format: Literal["schema", "json", "text"] = "schema"


@dataclass(frozen=True, slots=True)
class Content:
    text: object  # as the server gave it
    failure: str | None = None


class Dialect(Protocol):
    """`usage` and `content` raise LookupError, TypeError, AttributeError or ValueError at a misshapen envelope."""

    def path(self, base: str) -> str: ...
    def headers(self, api_key: str) -> dict[str, str]: ...
    def request(self, question: Question, model: str, manner: Manner) -> dict[str, object]: ...
    def plainer(self, manner: Manner, complaint: str) -> Manner: ...
    def usage(self, envelope: Any) -> tuple[int, int]: ...
    def content(self, envelope: Any) -> Content: ...


class ChatCompletions:
    def path(self, base: str) -> str:
        return f"{base or '/v1'}/chat/completions"

    def headers(self, api_key: str) -> dict[str, str]:
        return {"Authorization": f"Bearer {api_key}"} if api_key else {}

    def request(self, question: Question, model: str, manner: Manner) -> dict[str, object]:
        turns = [{"role": "system", "content": _system(question, manner)}, {"role": "user", "content": question.user}]
        body: dict[str, object] = {"model": model, "messages": turns, manner.limit_field: question.max_tokens}
        if manner.temperature:
            body["temperature"] = question.temperature
        if manner.format == "schema":
            named = {"name": "answer", "schema": dict(question.schema)}
            body["response_format"] = {"type": "json_schema", "json_schema": named}
        elif manner.format == "json":
            body["response_format"] = {"type": "json_object"}
        return body

    def plainer(self, manner: Manner, complaint: str) -> Manner:
        if "max_completion_tokens" in complaint and manner.limit_field == "max_tokens":
            return replace(manner, limit_field="max_completion_tokens")
        if "temperature" in complaint and manner.temperature:
            return replace(manner, temperature=False)
        if any(word in complaint for word in _FORMAT_WORDS):
            return replace(manner, format="json" if manner.format == "schema" else "text")
        return manner

    def usage(self, envelope: Any) -> tuple[int, int]:
        usage = envelope["usage"]
        tokens_in, tokens_out = _count(usage["prompt_tokens"]), _count(usage["completion_tokens"])
        # Some services bill reasoning that shows only in the total.
        return tokens_in, max(tokens_out, _count(usage.get("total_tokens") or 0) - tokens_in)

    def content(self, envelope: Any) -> Content:
        choice = envelope["choices"][0]
        text, ending = choice["message"].get("content"), choice.get("finish_reason")
        if choice["message"].get("refusal") or ending == "content_filter":
            return Content(text, REFUSED)
        return Content(text, CUT_SHORT if ending == "length" else None)


class Messages:
    def path(self, base: str) -> str:
        return f"{base.removesuffix('/v1')}/v1/messages"

    def headers(self, api_key: str) -> dict[str, str]:
        return {"anthropic-version": "2023-06-01"} | ({"x-api-key": api_key} if api_key else {})

    def request(self, question: Question, model: str, manner: Manner) -> dict[str, object]:
        """With no temperature, which Anthropic's own client does not offer either."""
        body: dict[str, object] = {
            "model": model,
            "max_tokens": question.max_tokens,
            "system": _system(question, manner),
            "messages": [{"role": "user", "content": question.user}],
        }
        if manner.format == "schema":
            body["output_config"] = {"format": {"type": "json_schema", "schema": _unbounded(question.schema)}}
        return body

    def plainer(self, manner: Manner, complaint: str) -> Manner:
        return replace(manner, format="text") if any(word in complaint for word in _FORMAT_WORDS) else manner

    def usage(self, envelope: Any) -> tuple[int, int]:
        usage = envelope["usage"]
        cached = sum(_count(usage.get(f"cache_{kind}_input_tokens") or 0) for kind in ("creation", "read"))
        return _count(usage["input_tokens"]) + cached, _count(usage["output_tokens"])

    def content(self, envelope: Any) -> Content:
        text = "".join(block["text"] for block in envelope["content"] if block["type"] == "text")
        ending = envelope.get("stop_reason")
        if ending == "refusal":
            return Content(text, REFUSED)
        return Content(text, CUT_SHORT if ending in ("max_tokens", "model_context_window_exceeded") else None)


DIALECTS: Final[dict[Provider, Dialect]] = {"openai": ChatCompletions(), "anthropic": Messages()}


def most_tokens_in(question: Question) -> int:
    """A token is at least a byte. The schema counts, since a service may put it in the prompt."""
    return len((_system(question, Manner(format="text")) + question.user).encode(errors="replace")) + OVERHEAD_TOKENS


def _system(question: Question, manner: Manner) -> str:
    if manner.format == "schema":
        return question.system
    schema = json.dumps(dict(question.schema), separators=(",", ":"))
    return f"{question.system}\n\nAnswer with one JSON value that fits this JSON Schema, and nothing else:\n{schema}"


def _unbounded(schema: Mapping[str, Any]) -> dict[str, Any]:
    """Anthropic answers 400 to a limit on a number or a length. Every answer is checked here in any case."""
    kept = {word: value for word, value in schema.items() if word not in _LIMITS}
    if "minItems" in kept:
        kept["minItems"] = min(1, kept["minItems"])
    if "items" in kept:
        kept["items"] = _unbounded(kept["items"])
    if "anyOf" in kept:
        kept["anyOf"] = [_unbounded(each) for each in kept["anyOf"]]
    if "properties" in kept:
        kept["properties"] = {name: _unbounded(each) for name, each in kept["properties"].items()}
    return kept


def _count(tokens: object) -> int:
    if isinstance(tokens, float) and tokens.is_integer():
        tokens = int(tokens)
    if type(tokens) is not int or tokens < 0:
        raise ValueError("not a count of tokens")
    return tokens
