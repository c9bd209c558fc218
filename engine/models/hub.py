"""Downloads models from Hugging Face, at pinned revisions, for use offline afterwards.

The files go in Hugging Face's usual cache, so a model that another program fetched is not fetched again.
`HF_HOME`, `HF_ENDPOINT` and `HF_HUB_OFFLINE` work as usual.
"""

import errno
import hashlib
import logging
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Thread
from typing import BinaryIO

from engine.errors import StetError
from engine.models.fallback import first_line_of_error
from engine.progress import Cancelled, Report, ignore

_WEIGHTS_ENDINGS = (".safetensors", ".onnx")
_SAFE_ENDINGS = (*_WEIGHTS_ENDINGS, ".json", ".txt")
_TIMEOUT = 20
"""Seconds to wait for the server's first answer."""
_POLL_SECONDS = 0.1
"""Seconds between progress reports while waiting, which is also the longest that cancelling takes."""


@dataclass(frozen=True)
class HubFile:
    name: str
    size: int
    sha256: str | None = None

    def __post_init__(self) -> None:
        if not self.name.endswith(_SAFE_ENDINGS):
            raise ValueError(f"{self.name}: only safetensors, ONNX and text files are ever downloaded")

    @property
    def is_weights(self) -> bool:
        return self.name.endswith(_WEIGHTS_ENDINGS)


@dataclass(frozen=True)
class HubModel:
    name: str
    """The model's name in messages to the user."""
    repository: str
    revision: str
    """The full hash of a commit in the repository, so that the files can never change."""
    files: tuple[HubFile, ...]

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files)

    @property
    def size_text(self) -> str:
        return size_text(self.size)

    @property
    def title(self) -> str:
        """The name for use in mid-sentence: "The voice model" becomes "the voice model"."""
        return self.name.replace("The ", "the ")

    @property
    def folder_name(self) -> str:
        return self.repository.rpartition("/")[2]


def size_text(size: int) -> str:
    """Formats a number of bytes as rounded gigabytes or megabytes, such as "1.6 GB"."""
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{max(1, round(size / 1e6))} MB"


class NotDownloaded(StetError):
    def __init__(self, model: HubModel) -> None:
        super().__init__(f"{model.name} has not been downloaded yet")
        self.model = model


def find_cached_model(model: HubModel) -> Path | None:
    """Returns the model's cache folder if all its files are there, or else None. Never uses the network."""
    folder = cache_folder(model)
    return folder if all(_has_complete_file(folder, file) for file in model.files) else None


def model_folder(model: HubModel, picked: Path | None = None) -> Path:
    """Returns the folder that the user picked, after checking its files, or else the cached folder."""
    if picked is None:
        if folder := find_cached_model(model):
            return folder
        raise NotDownloaded(model)
    for file in model.files:
        if not _has_complete_file(picked, file):
            fault = "is not that of" if (picked / file.name).exists() else "is missing; it comes with"
            raise StetError(f"{picked}: {file.name} {fault} {model.repository}")
    return picked


def download(model: HubModel, report: Report = ignore) -> Path:
    """Downloads any missing files and returns the model's folder. An interrupted download is resumed."""
    folder = cache_folder(model)

    def report_progress() -> None:
        report(sum(_bytes_received(folder, file) for file in model.files) / model.size)

    try:
        if not find_cached_model(model):
            _configure_hub_client()
            with cache_lock(model, report_progress):
                for file in model.files:
                    if not _has_complete_file(folder, file):
                        _download_file(model, file, report_progress)
    except Cancelled:
        raise
    # Catch everything: the HTTP client's errors share no base class, and the client varies by release.
    except Exception as error:
        raise StetError(f"{model.name} could not be downloaded: {_failure_reason(error)}") from error
    report(1.0)
    return folder


def download_links(models: Iterable[HubModel]) -> list[str]:
    """Returns a URL for each of the models' files, in the form that makes a browser save the file."""
    from huggingface_hub import hf_hub_url

    return [
        f"{hf_hub_url(model.repository, file.name, revision=model.revision)}?download=true"
        for model in models
        for file in model.files
    ]


def cache_folder(model: HubModel) -> Path:
    from huggingface_hub import constants

    repository = f"models--{model.repository.replace('/', '--')}"
    return Path(constants.HF_HUB_CACHE, repository, "snapshots", model.revision)


def _has_complete_file(folder: Path, file: HubFile) -> bool:
    path = folder / file.name
    try:
        return path.is_file() and path.stat().st_size == file.size
    except OSError:  # It may be deleted between the two calls.
        return False


def partial_download_path(folder: Path, file: HubFile) -> Path:
    return folder / f"{file.name}.incomplete"


def _bytes_received(folder: Path, file: HubFile) -> int:
    try:
        return min(partial_download_path(folder, file).stat().st_size, file.size)
    except FileNotFoundError:
        return file.size if _has_complete_file(folder, file) else 0


def _configure_hub_client() -> None:
    from huggingface_hub import constants
    from huggingface_hub.utils.tqdm import disable_progress_bars

    constants.HF_HUB_DISABLE_TELEMETRY = True
    constants.DOWNLOAD_CHUNK_SIZE = 1 << 16
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    disable_progress_bars("huggingface_hub.http_get")
    # GNOME sets proxies as "socks://…", which the HTTP client rejects. It accepts "socks5h://…".
    for name, value in os.environ.items():
        if name.lower().endswith("_proxy") and value.startswith("socks://"):
            os.environ[name] = value.replace("socks", "socks5h", 1)


@contextmanager
def cache_lock(model: HubModel, poll: Callable[[], None]) -> Iterator[None]:
    """Holds a file lock while the model's files change, so that two processes don't write the same one."""
    from filelock import FileLock, Timeout
    from huggingface_hub import constants

    lock = FileLock(Path(constants.HF_HUB_CACHE, ".locks", f"stet-{model.revision}.lock"))
    while True:
        with suppress(Timeout):
            lock.acquire(timeout=_POLL_SECONDS)
            break
        poll()
    try:
        yield
    finally:
        lock.release()


def _download_file(model: HubModel, file: HubFile, poll: Callable[[], None]) -> None:
    """Downloads one file, resuming a partial download, which `hf_hub_download` would discard."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url
    from huggingface_hub.file_download import http_get
    from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

    folder = cache_folder(model)
    url, partial = (
        hf_hub_url(model.repository, file.name, revision=model.revision),
        partial_download_path(folder, file),
    )

    def download_remaining_bytes(output: BinaryIO) -> bool:
        if output.tell() < file.size:
            # This request has no retries, unlike `http_get`, so it fails quickly when there is no network.
            get_hf_file_metadata(url, token=False, timeout=_TIMEOUT)
            headers = build_hf_headers(token=False)
            http_get(url, output, resume_size=output.tell(), headers=headers, expected_size=file.size)
            output.flush()
        return output.tell() == file.size and file.sha256 in (None, sha256_of_file(partial))

    partial.parent.mkdir(parents=True, exist_ok=True)
    # Resume only weights. The other files are small, and a partial one might be a Wi-Fi sign-in page.
    with partial.open("ab" if file.is_weights and file.sha256 else "wb") as output:
        # If the user cancels, leaving this block closes the file, and the thread fails at its next write.
        is_intact = _run_in_thread_and_poll(lambda: download_remaining_bytes(output), poll)
    if not is_intact:
        partial.unlink()
        raise StetError(f"{file.name} arrived damaged")
    partial.replace(folder / file.name)


def _run_in_thread_and_poll(work: Callable[[], bool], poll: Callable[[], None]) -> bool:
    """Runs `work` in a thread and calls `poll` until it is done.

    If `poll` raises, the work is abandoned. A read from a stalled connection can't be interrupted. So this
    uses a daemon thread, which, unlike an executor's thread, doesn't keep the process from exiting.
    """
    outcome: Future[bool] = Future()

    def run_and_store_outcome() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)

    poll()
    Thread(target=run_and_store_outcome, name="download", daemon=True).start()
    while not wait([outcome], _POLL_SECONDS).done:
        poll()
    return outcome.result()


def _failure_reason(error: Exception) -> str:
    from huggingface_hub import constants
    from huggingface_hub.errors import HfHubHTTPError, OfflineModeIsEnabled

    if isinstance(error, StetError):
        return str(error)
    if isinstance(error, HfHubHTTPError):
        return f"the server answered {error.response.status_code} {error.response.reason_phrase}".strip()
    if isinstance(error, OfflineModeIsEnabled):
        return "HF_HUB_OFFLINE is set"
    if isinstance(error, OSError) and error.errno == errno.ENOSPC:
        return f"the disk that holds {constants.HF_HUB_CACHE} is full"
    if isinstance(error, OSError) and error.filename:
        return f"{constants.HF_HUB_CACHE} can't be written ({error.strerror})"
    return f"the connection to {constants.ENDPOINT} failed ({first_line_of_error(error)})"


def sha256_of_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
