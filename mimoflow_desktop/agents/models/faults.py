"""What a provider's error means for us. Providers agree on little, so the words count too."""

import re
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz
from typing import Literal

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import Json, as_text, one_line, well_formed

Kind = Literal["bad-key", "quota", "rate-limit", "overflow", "passing", "rejected"]
SHORTEST_SECRET = 8

_QUOTA = re.compile(
    r"insufficient[_ ](quota|balance|credits)|credit balance|billing_error|PerDay|per-day|spend(ing)? limit"
    r"|usage limits?|quota[_ ]exhausted",
    re.I,
)
_BAD_KEY = re.compile(r"API[_ ]key[_ ](not valid|invalid|expired)|pass a valid API key", re.I)
_OVERFLOW = re.compile(
    r"context[_ ](length|size|window|limit)|prompt is too long|input token count|input is too long"
    r"|maximum model length",
    re.I,
)
_CONTEXT = re.compile(
    r"(?:\"n_ctx\": |tokens > |maximum context length is |maximum number of tokens allowed \()(\d+)"
)
# An error inside a stream has no status of its own.
_STATUS_OF_TYPE = {
    "invalid_request_error": 400,
    "invalid_prompt": 400,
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

    def __init__(self, kind: Kind, text: str, retry_after: float | None = None, context: int | None = None):
        super().__init__(text)
        self.kind: Kind = kind
        self.retry_after = retry_after
        self.context = context  # the model's window, where the error gave it away

    def told(self, key: str | None) -> str:
        """Its text, fit to be stored. A short key, such as `ollama`, is a placeholder."""
        text = str(self).replace(key, "[key]") if key and len(key) >= SHORTEST_SECRET else str(self)
        text = re.sub(r"\b(sk|tp)-[\w*-]{8,}|(?<=://)[^/\s]+(?=@)", "[key]", text)
        return one_line(well_formed(text), 500).rstrip(".")


def fault_from(body: Json, status: int | None = None, headers: Mapping[str, str] | None = None) -> Fault:
    """`body` is an error response or event; `status` is None inside a stream."""
    error = body[0] if isinstance(body, list) and body else body
    if isinstance(error, dict):
        error = error.get("error") or error
    fields = error if isinstance(error, dict) else {}
    message = as_text(fields.get("message") or error or tr("no reason given"))
    if isinstance(details := fields.get("metadata"), dict) and details.get("raw"):
        message += f": {as_text(details['raw'])}"
    code = str(fields.get("code"))
    named = _STATUS_OF_TYPE.get(code) or _STATUS_OF_TYPE.get(str(fields.get("type")), 500)
    meant = status or (int(code) if re.fullmatch(r"[45]\d\d", code) else named)
    whole, retry_after = as_text(error), _retry_after(headers or {})
    kind = _kind(meant, whole, retry_after is not None)
    context = _CONTEXT.search(whole) if kind == "overflow" else None
    text = f"{message} (HTTP {status})" if status else message
    return Fault(kind, text, retry_after, int(context[1]) if context else None)


def _kind(status: int, words: str, temporary: bool) -> Kind:
    if status == 402:
        return "rate-limit" if temporary else "quota"
    if _QUOTA.search(words) and not (temporary and "PerDay" not in words):
        return "quota"
    if status == 429:
        return "rate-limit"
    if status == 401 or _BAD_KEY.search(words) or (status == 403 and not re.search("moderat|flagged", words)):
        return "bad-key"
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
