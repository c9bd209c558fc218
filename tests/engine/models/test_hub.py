import os
import select
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from socketserver import BaseRequestHandler, ThreadingTCPServer
from threading import Event, Thread

import pytest
from huggingface_hub import close_session, constants

from engine.errors import StetError
from engine.models.hub import HubFile, download, find_cached_model
from engine.progress import Cancelled
from tests.engine.cli.terminal import ROOT
from tests.engine.models.hub_server import MODEL, WEIGHTS, serving


@pytest.fixture
def server(monkeypatch, tmp_path):
    with serving(monkeypatch, tmp_path) as server:
        yield server


def test_a_model_is_downloaded_once_with_progress_and_then_needs_no_network(server):
    assert (find_cached_model(MODEL), MODEL.size_text, server.requests) == (None, "2 MB", 0)
    shares, server.stalls_at = [], len(WEIGHTS) // 2

    def report(share):
        shares.append(share)
        if share > 0.4:
            server.released.set()

    folder = download(MODEL, report)
    assert (folder / "model.safetensors").read_bytes() == WEIGHTS
    assert shares == sorted(shares) and (shares[0], shares[-1]) == (0, 1)
    assert server.paths == {f"/stet/test/resolve/{MODEL.revision}/model.safetensors"}
    server.requests = 0
    assert (find_cached_model(MODEL), download(MODEL), server.requests) == (folder, folder, 0)


def cancel_at_nine_tenths(server):
    def cancel(share):
        if share > 0.85:
            raise Cancelled

    server.stalls_at = len(WEIGHTS) * 9 // 10
    with pytest.raises(Cancelled):
        download(MODEL, cancel)
    server.stalls_at = None


@pytest.mark.parametrize("takes_ranges", [True, False])
def test_a_cancelled_download_goes_on_where_it_stopped_if_the_server_can(server, takes_ranges):
    cancel_at_nine_tenths(server)
    assert find_cached_model(MODEL) is None
    server.takes_ranges = takes_ranges
    folder = download(MODEL)
    server.released.set()
    assert [(path.name, path.read_bytes()) for path in folder.iterdir()] == [("model.safetensors", WEIGHTS)]
    assert (server.starts[-1] > 0.85 * len(WEIGHTS)) == takes_ranges


def test_a_damaged_part_is_not_gone_on_from_for_ever(server):
    server.content = WEIGHTS[::-1]
    cancel_at_nine_tenths(server)
    server.content = WEIGHTS
    with pytest.raises(StetError, match="arrived damaged"):
        download(MODEL)
    assert (download(MODEL) / "model.safetensors").read_bytes() == WEIGHTS


def test_a_file_with_no_checksum_is_never_pieced_together_from_two_answers(server):
    model = replace(MODEL, files=(HubFile("vocab.json", len(WEIGHTS)),))
    folder = download(MODEL)
    (folder / "vocab.json.incomplete").write_text("<html>Sign in to this network</html>")
    assert (download(model) / "vocab.json").read_bytes() == WEIGHTS


def test_a_second_download_of_a_model_waits_for_the_first(server):
    server.stalls_at, waiting = len(WEIGHTS) // 2, Event()
    with ThreadPoolExecutor() as pool:
        first = pool.submit(download, MODEL)
        assert server.stalled.wait(60)
        second = pool.submit(download, MODEL, lambda _: waiting.set())
        waiting.wait(60)
        server.released.set()
    assert (first.result(), server.starts) == (second.result(), [0])
    assert (first.result() / "model.safetensors").read_bytes() == WEIGHTS


IN_THE_TERMINAL = """
import signal
from engine.cli.main import main
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.argv[1:] = ["transcribe", "a.wav"]
from engine.audio.catalogue import RECOGNISERS
from tests.engine.audio.sounds import silence, wav
RECOGNISERS["parakeet"] = MODEL
wav(Path("a.wav"), silence(1))
main()
"""
IN_THE_WINDOW = """
from PySide6.QtCore import QSocketNotifier
from editor.shell import downloads
from editor import main
from editor.window import MainWindow
def start(window, *_):
    window.jobs.run(downloads.ModelFetch(MODEL).make_job(print))
    QSocketNotifier(0, QSocketNotifier.Type.Read, window).activated.connect(lambda: window.close())
MainWindow.start = start
main.main()
"""


@pytest.mark.skipif(sys.platform == "win32", reason="It sends a signal, and watches a pipe")
@pytest.mark.parametrize(
    ("script", "status"), [(IN_THE_TERMINAL, 130), (IN_THE_WINDOW, 0)], ids=["ctrl+c", "quit"]
)
def test_stet_ends_without_waiting_for_a_stalled_download(server, home, script, status):
    server.stalls_at = 1000
    start = "import sys; from pathlib import Path; from tests.engine.models.hub_server import MODEL"
    variables = {
        "PYTHONPATH": str(ROOT),
        "HF_ENDPOINT": constants.ENDPOINT,
        "HF_HUB_CACHE": constants.HF_HUB_CACHE,
        "HF_HUB_DOWNLOAD_TIMEOUT": "3600",
    }
    command = [sys.executable, "-c", start + script]
    process = subprocess.Popen(command, cwd=home, env=os.environ | variables, stdin=subprocess.PIPE)
    try:
        assert server.stalled.wait(60)
        process.send_signal(signal.SIGINT) if status else process.stdin.close()
        assert process.wait(60) == status
    finally:
        process.kill()


class Socks(BaseRequestHandler):
    """A SOCKS 5 proxy that leads only to the test's own server."""

    def handle(self):
        client = self.request
        for answer in (b"\5\0", b"\5\0\0\1" + bytes(6)):
            client.recv(1024)
            client.sendall(answer)
        self.server.used = True
        with socket.create_connection(self.server.target) as target:
            other = {client: target, target: client}
            while data := (ready := select.select(other, [], [])[0][0]).recv(1 << 16):
                other[ready].sendall(data)


@pytest.mark.parametrize("scheme", ["socks5", "socks5h", "socks"])
def test_a_download_goes_through_a_socks_proxy(server, monkeypatch, scheme):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with ThreadingTCPServer(("127.0.0.1", 0), Socks) as proxy:
        proxy.target, proxy.used, proxy.daemon_threads = server.server_address, False, True
        monkeypatch.setenv("ALL_PROXY", f"{scheme}://127.0.0.1:{proxy.server_address[1]}/")
        Thread(target=proxy.serve_forever, args=(0.02,)).start()
        # The client reads the variables when it is made.
        close_session()
        try:
            assert (download(MODEL) / "model.safetensors").read_bytes() == WEIGHTS
        finally:
            close_session()
            proxy.shutdown()
    assert proxy.used


@pytest.mark.parametrize(
    ("status", "content", "reason"),
    [(403, WEIGHTS, "the server answered 403 Forbidden"), (200, WEIGHTS[::-1], "arrived damaged")],
    ids=["refused", "damaged"],
)
def test_a_failed_download_says_why_and_can_be_retried(server, status, content, reason):
    server.status, server.content = status, content
    with pytest.raises(StetError, match=f"The test model could not be downloaded: .*{reason}"):
        download(MODEL)
    assert find_cached_model(MODEL) is None
    server.status, server.content = 200, WEIGHTS
    assert (download(MODEL) / "model.safetensors").read_bytes() == WEIGHTS


def test_with_no_connection_the_message_says_so(server):
    server.shutdown()
    server.server_close()
    with pytest.raises(StetError, match=r"the connection to .* failed"):
        download(MODEL)


def test_a_pickle_cannot_be_listed_for_download():
    with pytest.raises(ValueError, match="only safetensors"):
        HubFile("pytorch_model.bin", 1)
