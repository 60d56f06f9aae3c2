"""Downloads one file from Hugging Face. Slow to import.

As a child process, it prints the bytes done so far, or why it failed.
"""

import hashlib
import re
import shutil
import sys
import time
from pathlib import Path
from typing import Any

import httpx2
from huggingface_hub import HfFileMetadata, get_hf_file_metadata, hf_hub_url, set_client_factory
from huggingface_hub.file_download import http_get
from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]
from huggingface_hub.utils.tqdm import tqdm

from mimoflow_desktop.core.network import proxy_for

REPORT_S = 0.1


class Progress(tqdm):
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options | {"disable": True})  # type: ignore[no-untyped-call]
        self._done, self._reported = options.get("initial", 0), 0.0

    def update(self, n: float | None = 1) -> None:
        self._done += n or 0
        if time.monotonic() - self._reported > REPORT_S:
            self._reported = time.monotonic()
            print(int(self._done), flush=True)


def metadata(url: str) -> HfFileMetadata:
    """The file's size and version. This and later requests to the hub go through the system's proxy."""
    transport = httpx2.HTTPTransport(proxy=proxy_for(url))
    set_client_factory(lambda: httpx2.Client(transport=transport, follow_redirects=True, timeout=None))
    return get_hf_file_metadata(url)


def fetch(url: str, scratch: Path) -> Path:
    """Downloads into `scratch`, carrying on from the part that an earlier try left there.

    `hf_hub_download` always starts afresh, so this calls the function beneath it.
    """
    about = metadata(url)
    # Named for the file's version, so that two versions are never joined.
    part = scratch / hashlib.sha256(f"{about.etag} {about.size}".encode()).hexdigest()
    if not part.exists():
        shutil.rmtree(scratch)
        scratch.mkdir()
    with part.open("ab") as file:
        headers, done = build_hf_headers(), file.tell()
        http_get(url, file, resume_size=done, headers=headers, expected_size=about.size, tqdm_class=Progress)
    if re.fullmatch("[0-9a-f]{64}", about.etag or ""):  # the hub tags a large file with its SHA-256
        with part.open("rb") as file:
            is_intact = hashlib.file_digest(file, "sha256").hexdigest() == about.etag
        if not is_intact:
            part.unlink()
            raise OSError("it does not match its checksum, and was removed")
    return part


def main(repository: str, file: str, scratch: str, target: str) -> None:
    try:
        fetched = fetch(hf_hub_url(repository, file), Path(scratch))
        Path(target).parent.mkdir(parents=True, exist_ok=True)
        fetched.replace(target)
    except Exception as error:
        print(" ".join(str(error.__cause__ or error).split())[:300].encode("ascii", "replace").decode())
        sys.exit(1)


if __name__ == "__main__":
    main(*sys.argv[1:])
