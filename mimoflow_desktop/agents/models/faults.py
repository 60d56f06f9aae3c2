"""What a provider's error means for us. Providers agree on little, so the words count too."""

import re
import time
from collections.abc import Iterable, Mapping
from email.utils import mktime_tz, parsedate_tz
from typing import Literal

from mimoflow_desktop.core.keys import redacted
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import Json, as_text, one_line, well_formed

FaultKind = Literal[
    "bad-key", "forbidden", "quota", "rate-limit", "overflow", "passing", "blocked", "rejected"
]

_QUOTA = re.compile(
    r"insufficient[_ ](quota|balance|credits)|credit balance|billing_error|PerDay|per-day|spend(ing)? limit"
    r"|usage limits?|quota[_ ]exhausted|exceeded_current_quota|Arrearage"
    r"|balance (is )?(exhausted|insufficient)|余额不足|欠费|(any|available) credits",
    re.I,
)
# Qwen says `insufficient_quota` of its limit on tokens a minute, and links to that limit's page.
_ONLY_THROTTLED = re.compile(r"#token-limit|Allocated quota exceeded|Throttling\.")
_BAD_KEY = re.compile(r"API[_ ]key[_ ](not valid|invalid|expired)|(pass a valid|incorrect) API key", re.I)
_ABOUT_THE_KEY = re.compile(r"key|token|credential|authenticat", re.I)
_POLICY = re.compile(
    r"(cyber|bio|content|usage)[_ ]polic|policy_violation|content_filter|content management"
    r"|requires moderation|moderation_blocked|data_?inspection_?failed|inappropriate content"
    r"|(was|been) flagged|content exists risk|new_sensitive",
    re.I,
)
_OVERFLOW = re.compile(
    r"context[_ ](length|size|window|limit)|(prompt|input)( \(\d+ tokens\)| token length)? (is )?too long"
    r"|input token count|maximum (model|prompt) length|model token limit|prompt exceeds max"
    r"|range of input length|reduce the length of the messages|prompt token count",
    re.I,
)
_CONTEXT = re.compile(
    r"(?:\"n_ctx\": |tokens > |maximum (?:context|prompt|model) length (?:is|of) |token limit ?: "
    r"|maximum number of tokens allowed \(|exceeds (?:the )?limit of |length should be \[1, "
    r"|too large for model with )(\d+)"
)
# GLM's and MiniMax's own numbers, whose messages may be in Chinese.
_KIND_OF_CODE: dict[str, FaultKind] = {
    **dict.fromkeys(("1008", "1113", "1304", "1308", "1309", "1310", "2056"), "quota"),
    **dict.fromkeys(("1026", "1027", "1300", "1301"), "blocked"),
    "1261": "overflow",
}
_MINIMAX_STATUS = {1002: 429, 1004: 401, 2013: 400, 2049: 401}
# An error inside a stream has no status of its own.
_STATUS_OF_TYPE = {
    "invalid_request_error": 400,
    "invalid_prompt": 400,
    "data_residency_mismatch": 403,
    "context_length_exceeded": 400,
    "authentication_error": 401,
    "permission_error": 403,
    "not_found_error": 404,
    "request_too_large": 413,
    "rate_limit_error": 429,
    "rate_limit_exceeded": 429,
}


class Fault(Exception):
    """One request went wrong. Its text may quote a key, so it is scrubbed before anyone sees it."""

    def __init__(
        self,
        kind: FaultKind,
        text: str,
        retry_after: float | None = None,
        context: int | None = None,
        status: int | None = None,
    ):
        super().__init__(text)
        self.kind: FaultKind = kind
        self.retry_after, self.status = retry_after, status
        self.context = context  # the model's window, where the error gave it away

    def message(self, secrets: Iterable[str]) -> str:
        """Its text without any key, fit to be stored."""
        return one_line(well_formed(redacted(str(self), secrets)), 500).rstrip(".")


def fault_from(body: Json, status: int | None = None, headers: Mapping[str, str] | None = None) -> Fault:
    """The fault that an error response or event describes. `status` is None inside a stream."""
    error = _error_in(body)
    fields = error if isinstance(error, dict) else {}
    code = str(fields.get("code"))
    named = _STATUS_OF_TYPE.get(code) or _STATUS_OF_TYPE.get(str(fields.get("type")), 500)
    named = 400 if "image" in code else fields.get("meant_status") or named
    meant = status or (int(code) if re.fullmatch(r"[45]\d\d", code) else named)
    whole, retry_after = as_text(error), _retry_after(headers or {})
    kind = _KIND_OF_CODE.get(code) or _kind(meant, whole, retry_after is not None)
    context = _CONTEXT.search(whole) if kind == "overflow" else None
    text = _message(error) + (f" (HTTP {status})" if status else "")
    return Fault(kind, text, retry_after, int(context[1]) if context else None, status)


def _error_in(body: Json) -> Json:
    """The error itself, out of the provider's wrapping."""
    error = body[0] if isinstance(body, list) and body else body
    if not isinstance(error, dict):
        return error
    if isinstance(minimax := error.get("base_resp"), dict) and isinstance(minimax.get("status_code"), int):
        code = minimax["status_code"]  # it comes with the status 200
        return {"code": code, "message": minimax.get("status_msg"), "meant_status": _MINIMAX_STATUS.get(code)}
    return error.get("error") or error


def _message(error: Json) -> str:
    """Its message, with the reason that MiMo keeps in `param` and OpenRouter in `metadata`."""
    if not isinstance(error, dict):
        return as_text(error or tr("no reason given"))
    message = as_text(error.get("message") or error or tr("no reason given"))
    metadata = error.get("metadata")
    for detail in error.get("param"), isinstance(metadata, dict) and metadata.get("raw"):
        if detail and as_text(detail) not in message:
            message = f"{message.rstrip('.')}: {as_text(detail)}"
    return message


def _kind(status: int, words: str, temporary: bool) -> FaultKind:
    if status == 429 and _ONLY_THROTTLED.search(words) and "Free" not in words:
        return "rate-limit"
    if status == 402:
        return "rate-limit" if temporary else "quota"
    if _QUOTA.search(words) and not (temporary and "PerDay" not in words):
        return "quota"
    if status == 429:
        return "rate-limit"
    if status == 401 or _BAD_KEY.search(words):
        return "bad-key"
    if _POLICY.search(words):
        return "blocked"
    if status in (403, 451) or "location is not supported" in words:
        is_page = "<html" in words.lower()  # a firewall's, whose scripts may hold any word
        return "bad-key" if _ABOUT_THE_KEY.search(words) and not is_page else "forbidden"
    if status == 413 or _OVERFLOW.search(words):
        return "overflow"
    if "image input is not supported" in words:  # llama.cpp gives this the status 500
        return "rejected"
    return "passing" if status >= 500 or status in (408, 409) else "rejected"


def _retry_after(headers: Mapping[str, str]) -> float | None:
    value = headers.get("retry-after", "").strip()
    if re.fullmatch(r"\d{1,9}(\.\d+)?", value):
        return float(value)
    date = parsedate_tz(value)
    return max(0.0, mktime_tz(date) - time.time()) if date else None
