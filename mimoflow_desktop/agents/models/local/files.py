"""The GGUF file behind a `local/...` name: finding it, and downloading it once the user has agreed.

A name is one of the offers below, a file (absolute, or inside `models.local_folder`),
or `owner/repository/file.gguf` on Hugging Face.
"""

import asyncio
import re
import shutil
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock, Timeout
from msgspec import Struct

from mimoflow_desktop.agents.models.providers import split_name
from mimoflow_desktop.agents.models.wires.history import digest
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.paths import home
from mimoflow_desktop.core.processes import child_process, python_child
from mimoflow_desktop.core.settings import load_settings
from mimoflow_desktop.core.values import one_line

GIB = 2**30
_ON_THE_HUB = re.compile(r"\w[\w.-]*(/\w[\w.+-]*){2,}\.gguf", re.I | re.A)
# Helpers for a model, and the later parts of a split one.
_NOT_A_MODEL = re.compile(r"mmproj|-(?!00001)\d{5}-of-\d{5}\.gguf$", re.I)


class Offer(Struct, frozen=True):
    name: str
    title: str
    size: int  # bytes
    source: str = ""  # owner/repository/file on Hugging Face


# Each with the memory it needs, beside a desktop and a 32,000-token conversation.
OFFERS = {
    Offer(
        "local/qwen3.6-35b-a3b",
        "Qwen3.6 35B-A3B",
        22_134_528_992,
        "unsloth/Qwen3.6-35B-A3B-GGUF/Qwen3.6-35B-A3B-UD-Q4_K_M.gguf",
    ): 34 * GIB,
    Offer(
        "local/qwen3.5-9b", "Qwen3.5 9B", 5_680_522_464, "unsloth/Qwen3.5-9B-GGUF/Qwen3.5-9B-Q4_K_M.gguf"
    ): 14 * GIB,
    Offer(
        "local/qwen3.5-4b", "Qwen3.5 4B", 2_740_937_888, "unsloth/Qwen3.5-4B-GGUF/Qwen3.5-4B-Q4_K_M.gguf"
    ): 0,
}


def recommended() -> Offer:
    """The best model that this machine's memory holds."""
    import psutil

    memory = psutil.virtual_memory().total
    return next(offer for offer, needed in OFFERS.items() if memory >= needed)


def missing(name: str) -> Offer | None:
    """What must be downloaded before `name` can run. Raises Refused for a local name that means nothing.

    Blocks: the size of a file that is not one of our offers is asked of Hugging Face.
    """
    if split_name(name)[0] != "local":
        return None
    path, source = _locate(name, load_settings().models.local_folder)
    if path.is_file():
        return None
    known = next((offer for offer in OFFERS if offer.source == source), None)
    return known or Offer(f"local/{source}", path.stem, _size_on_hub(source), source)


def require(name: str, folder: str | None) -> Path:
    """The model's file. Blocks; raises Refused."""
    path, source = _locate(name, folder)
    try:
        with path.open("rb") as file:
            if file.read(4) != b"GGUF":
                raise Refused(tr("{path} is not a GGUF model file.", path=path))
    except FileNotFoundError:
        raise Refused(
            tr(
                "{name} is not downloaded yet. Choose it in the window, which offers the download, or "
                "save {source} from Hugging Face as {path}.",
                name=name,
                source=source,
                path=path,
            )
        ) from None
    except OSError as error:
        raise Refused(tr("{path} cannot be read: {reason}.", path=path, reason=error.strerror)) from None
    return path


def found_in(folder: Path | str) -> list[str]:
    """The names of the models in a folder and below it. Blocks."""
    return [f"local/{path.as_posix()}" for path in _models_in(Path(folder).expanduser().absolute())]


def at_hand(folder: str | None) -> list[str]:
    """The names of the downloaded models, and of those in the user's folder. Blocks."""
    names = {offer.source: offer.name for offer in OFFERS}
    sources = [path.relative_to(_downloads()).as_posix() for path in _models_in(_downloads())]
    downloaded = [names.get(source, f"local/{source}") for source in sources if _ON_THE_HUB.fullmatch(source)]
    return downloaded + (found_in(folder) if folder else [])


async def download(offer: Offer, progress: Callable[[int, int], None]) -> None:
    """Calls `progress(bytes done, bytes in all)` on the loop. Raises Refused.

    A download that fails, is cancelled or is killed keeps its part, and the next one carries on from there.
    """
    scratch = unfinished_folder() / digest(offer.source)
    try:
        await asyncio.to_thread(_make_room, offer, scratch)
        with FileLock(f"{scratch}.lock", blocking=False):
            await _fetch(offer, scratch, progress)
            await asyncio.to_thread(shutil.rmtree, scratch, ignore_errors=True)
    except Timeout:
        raise Refused(tr("{title} is already being downloaded.", title=offer.title)) from None
    except OSError as error:
        raise Refused(
            tr(
                "{title} cannot be saved in {folder}: {reason}.",
                title=offer.title,
                folder=_downloads(),
                reason=error.strerror,
            )
        ) from None
    progress(offer.size, offer.size)


async def _fetch(offer: Offer, scratch: Path, progress: Callable[[int, int], None]) -> None:
    # In a process of its own, because the hub's library cannot be interrupted.
    argv = python_child(f"{__package__}.fetch", *_split(offer.source), scratch, _downloads() / offer.source)
    reason = tr("the download stopped")
    async with child_process(argv, stdout=asyncio.subprocess.PIPE) as process:
        assert process.stdout
        async for line in process.stdout:
            if line.strip().isdigit():
                progress(min(int(line), offer.size), offer.size)
            else:
                reason = line.decode(errors="replace").strip()
        if await process.wait():
            raise Refused(tr("{title} could not be downloaded: {reason}", title=offer.title, reason=reason))


def unfinished_folder() -> Path:
    """Where the parts of unfinished downloads are kept."""
    return _downloads() / ".unfinished"


def _make_room(offer: Offer, scratch: Path) -> None:
    scratch.mkdir(parents=True, exist_ok=True)
    kept = sum(part.stat().st_size for part in scratch.iterdir())
    needed, free = (offer.size - kept) / 1e9, shutil.disk_usage(_downloads()).free / 1e9
    if free < needed:
        raise Refused(
            tr(
                "{title} needs {needed:.1f} GB, and {folder} has {free:.1f} GB free.",
                title=offer.title,
                needed=needed,
                folder=_downloads(),
                free=free,
            )
        )


def _downloads() -> Path:
    return home() / "models"


def _locate(name: str, folder: str | None) -> tuple[Path, str]:
    """Where the file is or would be, and its source on the hub, if it has one."""
    model = split_name(name)[1]
    for offer in OFFERS:
        if offer.name == f"local/{model.lower()}":
            return _downloads() / offer.source, offer.source
    base = Path(folder).expanduser() if folder else _downloads()
    for path in (base / Path(model).expanduser(), base / f"{model}.gguf"):
        if path.is_file():
            return path, ""
    if _ON_THE_HUB.fullmatch(model):
        return _downloads() / model, model
    offers = ", ".join(split_name(offer.name)[1] for offer in OFFERS)
    raise Refused(
        tr(
            "There is no model file for {name}. After local/, write the full path of a GGUF file, "
            "owner/repository/file.gguf on Hugging Face, or one of {offers}.",
            name=name,
            offers=offers,
        )
    )


def _models_in(folder: Path) -> list[Path]:
    found = folder.rglob("*.[gG][gG][uU][fF]")
    return sorted(path for path in found if path.is_file() and not _NOT_A_MODEL.search(path.name))


def _split(source: str) -> tuple[str, str]:
    owner, repository, file = source.split("/", 2)
    return f"{owner}/{repository}", file


def _size_on_hub(source: str) -> int:
    import httpx2
    from huggingface_hub import hf_hub_url

    from mimoflow_desktop.agents.models.local.fetch import metadata

    if re.search(r"-\d{5}-of-\d{5}\.", source):
        raise Refused(
            tr(
                "{source} is one part of a split model. Download all its parts, and name the first.",
                source=source,
            )
        )
    try:
        return metadata(hf_hub_url(*_split(source))).size or 0
    except (httpx2.HTTPError, OSError, ValueError) as error:
        raise Refused(
            tr("Hugging Face did not give {source}: {error}", source=source, error=one_line(str(error), 300))
        ) from None
