"""A stand-in for Hugging Face on this computer, with a cache of its own."""

import hashlib
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from huggingface_hub import constants

from engine.models.hub import HubFile, HubModel

WEIGHTS = bytes(range(256)) * 8000
MODEL = HubModel(
    "The test model",
    "stet/test",
    "a" * 40,
    (HubFile("model.safetensors", len(WEIGHTS), hashlib.sha256(WEIGHTS).hexdigest()),),
)


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        server = self.server
        server.requests += 1
        server.paths.add(self.path)
        asked = server.takes_ranges and re.fullmatch(r"bytes=(\d+)-", self.headers.get("Range", ""))
        self.start = int(asked[1]) if asked else 0
        self.send_response(206 if asked and server.status == 200 else server.status)
        self.send_header("X-Repo-Commit", MODEL.revision)
        self.send_header("ETag", f'"{MODEL.files[0].sha256}"')
        self.send_header("Content-Length", str(len(WEIGHTS) - self.start))
        if asked:
            self.send_header("Content-Range", f"bytes {self.start}-{len(WEIGHTS) - 1}/{len(WEIGHTS)}")
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        stall = self.server.stalls_at
        self.server.starts.append(self.start)
        self.wfile.write(self.server.content[self.start : stall])
        if stall is not None:
            self.server.stalled.set()
            self.server.released.wait()
            self.wfile.write(self.server.content[stall:])

    def log_message(self, *_):
        pass


@contextmanager
def serving(monkeypatch, cache):
    """If the server's `stalls_at` is set, it sends that many bytes and no more until it is `released`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.status, server.content, server.requests = 200, WEIGHTS, 0
        server.takes_ranges, server.starts, server.paths = True, [], set()
        server.stalls_at, server.stalled, server.released = None, threading.Event(), threading.Event()
        server.handle_error = lambda *_: None
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(constants, "ENDPOINT", address)
        template = address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(cache))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        try:
            yield server
        finally:
            server.released.set()
            server.shutdown()
