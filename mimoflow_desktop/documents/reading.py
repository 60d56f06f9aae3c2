"""Parses documents in a child process, so that a bad file can neither stall nor crash the app."""

import asyncio
from contextlib import suppress
from subprocess import PIPE
from typing import TypeVar

import msgspec

from mimoflow_desktop.core.clock import time_limit
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.processes import child_process, python_child
from mimoflow_desktop.core.slots import Slots
from mimoflow_desktop.documents import model
from mimoflow_desktop.documents.model import Document, Problem, Sheet

PARSER = "mimoflow_desktop.documents.parsers.child"
MOST_SECONDS = 60
MOST_MEMORY_MB = 2000
WATCH_SECONDS = 0.1
T = TypeVar("T")

_parsers = Slots(4)


async def read_document(content: bytes, name: str) -> Document:
    """The text of a PDF, Word, PowerPoint or Excel file. `name` is only for messages."""
    return await _parse(content, name, Document, "text")


async def render_pages(content: bytes, name: str, pages: list[int]) -> list[bytes]:
    """Those pages of a PDF, counted from 1, as JPEG images."""
    return await _parse(content, name, list[bytes], "images", *pages)


async def read_sheets(content: bytes, name: str) -> list[Sheet]:
    return await _parse(content, name, list[Sheet], "sheets")


def check_size(content: bytes, name: str) -> None:
    if len(content) > model.MOST_FILE_MB << 20:
        raise Refused(
            tr("{name} is over {n} MB, the most that can be read.", name=name, n=model.MOST_FILE_MB)
        )


def refusal(problem: Problem, name: str) -> Refused:
    messages = {
        "damaged": tr("{name} is damaged, and cannot be read."),
        "encrypted": tr("{name} is protected by a password. Save a copy without one."),
        "old-format": tr("{name} is in an older Office format. Save it as .docx, .pptx or PDF."),
        "not-a-document": tr("{name} is binary, and not a PDF, Word, PowerPoint or Excel file."),
        "unpacked-size": tr("{name} unpacks to over {size} MB, the most that can be read."),
        "pages": tr("{name} has over {pages} pages, the most that can be read."),
        "cells": tr("{name} has over {cells} cells, the most that can be read."),
    }
    limits = {"size": model.MOST_UNPACKED_MB, "pages": f"{model.MOST_PAGES:,}"}
    return Refused(messages[problem].format(name=name, cells=f"{model.MOST_CELLS:,}", **limits))


async def _parse(content: bytes, name: str, answer_type: type[T], *arguments: object) -> T:
    check_size(content, name)
    async with _parsers, child_process(python_child(PARSER, *arguments), stdin=PIPE, stdout=PIPE) as process:
        exchange = asyncio.ensure_future(process.communicate(content))
        try:
            async with time_limit(MOST_SECONDS):
                while not (await asyncio.wait([exchange], timeout=WATCH_SECONDS))[0]:
                    _check_memory(process.pid, name)
        except TimeoutError:
            raise Refused(tr("{name} took over {n} seconds to read.", name=name, n=MOST_SECONDS)) from None
        finally:
            exchange.cancel()
    if process.returncode:
        raise refusal("damaged", name)
    output, _ = exchange.result()
    answer: T | Problem = await asyncio.to_thread(msgspec.msgpack.decode, output, type=answer_type | Problem)
    if isinstance(answer, str):
        raise refusal(answer, name)  # type: ignore[arg-type]
    return answer


def _check_memory(pid: int, name: str) -> None:
    import psutil

    with suppress(psutil.Error):
        parser = psutil.Process(pid)
        # On Windows, a virtual environment's python.exe starts the real one as its child.
        family = [parser, *parser.children()] if psutil.WINDOWS else [parser]
        if sum(each.memory_info().rss for each in family) > MOST_MEMORY_MB << 20:
            raise Refused(tr("{name} needs over {n} MB of memory to read.", name=name, n=MOST_MEMORY_MB))
