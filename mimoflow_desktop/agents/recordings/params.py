"""Fills a recording's `{{name}}` placeholders, so that a value stays text wherever it lands."""

import os
import re
from collections.abc import Callable
from urllib.parse import parse_qs, quote, unquote, urlsplit

from msgspec.structs import replace

from mimoflow_desktop.agents.recordings.reading import Param, RecordedStep, Recording
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import Json, as_text

PLACEHOLDER = re.compile(r"\{\{([^{}]+)\}\}")


class Params:
    """The values of a recording's parameters. Raises Refused for an unknown or missing one."""

    def __init__(self, recording: Recording, given: Json) -> None:
        if not isinstance(given := given or {}, dict):
            raise Refused(tr("A recording's parameters must be an object of names and values."))
        self._declared = {param.name: param for param in recording.params}
        if unknown := [name for name in given if name not in self._declared]:
            problem = tr("The recording has no parameter {name}. It has: {known}.")
            raise Refused(problem.format(name=repr(unknown[0]), known=", ".join(self._declared) or "—"))
        self._values = {name: "" if value is None else as_text(value) for name, value in given.items()}
        for name, param in self._declared.items():
            if fallback := (param.secret and os.environ.get(_variable(name))) or param.default:
                self._values.setdefault(name, fallback)

    def filled(self, step: RecordedStep) -> RecordedStep:
        verify = replace(step.verify, text=self._fill(step.verify.text), url=self._fill(step.verify.url))
        # A parameter that opens an address is that address, or its start.
        start = found.end() if (found := PLACEHOLDER.match(step.url)) else 0
        url = self._fill(step.url[:start]) + self._fill(step.url[start:], _in_url)
        js = self._fill(step.js, _in_javascript)
        return replace(step, url=url, js=js, value=self._fill(step.value), verify=verify)

    def is_same_page(self, recorded: str, url: str) -> bool:
        """Whether two addresses differ only as two replays' may: in ids, parameters and a query's values."""

        def alike(then: str, now: str) -> bool:
            are_ids = re.search(r"\d", then) and re.search(r"\d", now)
            return bool(then == now or are_ids or unquote(now) in self._values.values())

        old, new = urlsplit(recorded), urlsplit(url)
        before, after = (re.findall(r"[^/]+", f"{each.path}/{each.fragment}") for each in (old, new))
        same_path = len(before) == len(after) and all(map(alike, before, after))
        asked, got = (parse_qs(each.query, keep_blank_values=True).keys() for each in (old, new))
        return old.netloc == new.netloc and same_path and asked <= got

    def masked(self, text: str) -> str:
        for name, value in self._values.items():
            if value and self._declared[name].secret:
                text = re.sub("".join(map(_any_spelling, value)), "***", text)
        return text

    def _fill(self, template: str, escaped: Callable[[str], str] = str) -> str:
        def value(found: re.Match[str]) -> str:
            if not (param := self._declared.get(found[1])):
                raise Refused(tr("The recording uses {name}, which is not among its params.", name=found[0]))
            if param.name not in self._values:
                raise Refused(_missing(param))
            return escaped(self._values[param.name])

        return PLACEHOLDER.sub(value, template)


def _missing(param: Param) -> str:
    if param.secret:
        problem = tr("The recording needs the parameter {name}. Set {variable}.")
    else:
        problem = tr("The recording needs the parameter {name}.")
    return problem.format(name=repr(param.name), variable=_variable(param.name))


def _variable(name: str) -> str:
    return "OCTO_BROWSER_SECRET_" + re.sub("[^A-Z0-9]", "_", name.upper())


def _any_spelling(character: str) -> str:
    """A pattern for a character however it is escaped, since browsers and URL libraries differ."""
    escaped = "".join(f"%{byte:02x}" for byte in character.encode())
    spellings = {character, escaped, escaped.upper(), _in_javascript(character), character.replace(" ", "+")}
    return f"(?:{'|'.join(map(re.escape, sorted(spellings, key=len, reverse=True)))})"


def _in_url(value: str) -> str:
    return quote(value, safe="")


def _in_javascript(value: str) -> str:
    """A value escaped for quotes of any kind. Outside them, only a number or a bare word is valid."""
    if re.fullmatch(r"-?\d+(\.\d+)?", value):
        return value
    return re.sub("[^A-Za-z0-9]", lambda found: f"\\u{{{ord(found[0]):x}}}", value)
