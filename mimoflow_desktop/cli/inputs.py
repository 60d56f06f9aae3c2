"""Turns what was typed into a run's arguments and options."""

import asyncio
import sys
from collections.abc import Sequence
from typing import Any

import click
import msgspec
from msgspec import UNSET

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.events import RunOptions
from mimoflow_desktop.core.values import Json, parse_json, well_formed
from mimoflow_desktop.runtime import Service
from mimoflow_desktop.runtime.workflows import Script, coerce_arg

LIMIT_FLAGS = ("concurrency", "agents", "spend_usd", "agent_seconds")


def script_args(script: Script, args_json: str | None, pairs: Sequence[str]) -> Json:

    try:
        args = UNSET if args_json is None else parse_json(args_json.removeprefix("\ufeff"))
    except ValueError as error:
        raise Refused(
            f"--args is not JSON: {error}. A bare string needs its quotes: '\"like this\"'."
        ) from None
    if not pairs:
        return args
    if args is not UNSET and not isinstance(args, dict):
        raise Refused("--arg adds to an object, and --args is not one.")
    given = {key: coerce_arg(script, key, text) for key, text in _pairs("--arg", pairs).items()}
    return (args or {}) | given


def limit_changes(pairs: Sequence[str]) -> dict[str, float]:
    """What the `--limit` options say."""
    limits = {}
    for name, text in _pairs("--limit", pairs).items():
        try:
            limits[name.removeprefix("limits.")] = float(text)
        except ValueError:
            raise Refused(f"--limit {name} must be a number, not {text!r}.") from None
    return limits


def with_changes(options: RunOptions, given: dict[str, Any]) -> RunOptions:
    limits = {name: given[name] for name in LIMIT_FLAGS if given[name] is not None}
    limits |= limit_changes(given["limit"])
    return msgspec.structs.replace(
        options,
        model=well_formed(given["model"] or options.model),
        model_chosen=bool(given["model"]) or options.model_chosen,
        phase_models=options.phase_models | _pairs("--phase-model", given["phase_model"]),
        allow=list(dict.fromkeys([*options.allow, *map(well_formed, given["allow"])])),
        limits=options.limits | limits,
        budget_tokens=given["budget_tokens"] or options.budget_tokens,
        setup=options.setup if given["setup"] is None else well_formed(given["setup"]),
    )


async def ensure_downloaded(service: Service, model: str | None) -> None:
    """On a terminal, offers to download a local model that is not here yet."""
    name = service.models.resolve(model) or ""
    if not name.startswith("local/") or not (sys.stdin.isatty() and sys.stderr.isatty()):
        return
    from rich.console import Console
    from rich.progress import BarColumn, DownloadColumn, Progress, TimeRemainingColumn

    from mimoflow_desktop.runtime.setup import download_model, missing_model

    if not (offer := await asyncio.to_thread(missing_model, name)):
        return
    if not click.confirm(f"Download {offer.title} ({offer.size / 1e9:.1f} GB) from Hugging Face?", err=True):
        raise Refused("Nothing was downloaded.")
    with Progress(BarColumn(), DownloadColumn(), TimeRemainingColumn(), console=Console(stderr=True)) as bar:
        task = bar.add_task("", total=offer.size)
        await download_model(offer, lambda done, total: bar.update(task, completed=done, total=total))


def _pairs(flag: str, pairs: Sequence[str]) -> dict[str, str]:
    if wrong := [pair for pair in pairs if "=" not in pair]:
        raise Refused(f"{flag} takes NAME=VALUE, not {wrong[0]!r}.")
    return {key.strip(): text for key, text in (well_formed(pair).split("=", 1) for pair in pairs)}
