from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import made_up
import pytest

from skelnb import load_dataset
from skelnb.datasets import CATALOGUE, DatasetUnavailable, load_first

BODIES = {"/good": made_up.msr_zip(), "/other": made_up.msr_zip(seed=1), "/page": b"<html>Sign in</html>"}


@pytest.fixture
def serve(home, tmp_path, monkeypatch):
    """Point MSR-Action3D's downloads at paths on a loopback server; returns the paths requested."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            body = BODIES.get(self.path, BODIES["/good"])
            self.send_response(404 if self.path == "/gone" else 200)
            if self.path != "/good":  # GitHub's archives come without a length.
                self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[:999] if self.path == "/cut" else body)

        def log_message(self, *args):
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    (tmp_path / "good.zip").write_bytes(BODIES["/good"])
    entry = CATALOGUE["msr-action3d"]

    def point_at(*paths):
        urls = tuple(f"http://127.0.0.1:{server.server_port}{path}" for path in paths)
        fingerprint = entry.read(tmp_path / "good.zip").fingerprint()
        monkeypatch.setitem(CATALOGUE, "msr-action3d", replace(entry, downloads=urls, fingerprint=fingerprint))
        monkeypatch.delenv("SKELNB_OFFLINE")
        return requests

    yield point_at
    server.shutdown()
    server.server_close()


def test_a_download_names_its_source_and_happens_once(serve, capsys):
    requests = serve("/cut", "/good")
    assert len(load_dataset("msr-action3d")) == len(load_dataset("msr-action3d")) == 4
    assert requests == ["/cut", "/good"]
    assert "/good" in capsys.readouterr().err


@pytest.mark.parametrize("path", ["/cut", "/gone", "/other", "/page"])
def test_a_bad_download_leaves_nothing(serve, tmp_path, path):
    serve(path)
    with pytest.raises(DatasetUnavailable, match=f"{path} failed"):
        load_dataset("msr-action3d")
    assert not list((tmp_path / "cache").iterdir())


def test_offline_asks_nothing_and_a_named_set_is_not_replaced(serve, monkeypatch):
    requests = serve("/good")
    monkeypatch.setenv("SKELNB_OFFLINE", "1")
    with pytest.raises(DatasetUnavailable, match="SKELNB_OFFLINE"):
        load_first(["msr-action3d"], "msr-action3d")
    assert not requests
