import shutil
import ssl
import subprocess
import tempfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import made_up
import pytest

from skelnb import load_dataset
from skelnb.datasets import CATALOGUE, DatasetUnavailable, load_first, sources

BODIES = {"/good": made_up.msr_zip(), "/other": made_up.msr_zip(seed=1), "/page": b"<html>Sign in</html>"}


@pytest.fixture
def serve(home, tmp_path, monkeypatch):
    """Point MSR-Action3D's downloads at paths on a loopback server, and drop the rest; returns the paths requested."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status = 429 if self.path == "/busy" and not requests else 200
            requests.append(self.path)
            body = BODIES.get(self.path, BODIES["/good"])
            self.send_response(int(self.path[1:]) if self.path[1:].isdigit() else status)
            if self.path != "/good":  # GitHub's archives come without a length.
                self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[:999] if self.path == "/cut" else body)

        def log_message(self, *args):
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    (tmp_path / "good.zip").write_bytes(BODIES["/good"])
    (tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    monkeypatch.setattr(sources, "_RETRY", sources._RETRY.new(backoff_factor=0))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for name, entry in CATALOGUE.items():
        monkeypatch.setitem(CATALOGUE, name, replace(entry, downloads=()))
    entry = CATALOGUE["msr-action3d"]

    def point_at(*paths, tls=None):
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        urls = tuple(f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}{path}" for path in paths)
        fingerprint = entry.read(tmp_path / "good.zip").fingerprint()
        monkeypatch.setitem(CATALOGUE, "msr-action3d", replace(entry, downloads=urls, fingerprint=fingerprint))
        monkeypatch.delenv("SKELNB_OFFLINE")
        return requests

    yield point_at
    server.shutdown()
    server.server_close()


def test_a_download_names_its_source_and_size_and_happens_once(serve, capsys):
    requests = serve("/cut", "/good")
    assert len(load_dataset("msr-action3d")) == len(load_dataset("msr-action3d")) == 4
    assert requests == ["/cut", "/good"]
    assert f"MB) from {CATALOGUE['msr-action3d'].downloads[1]}" in capsys.readouterr().err


def test_sets_that_share_an_archive_fetch_it_once(serve, monkeypatch):
    requests = serve("/good")
    monkeypatch.setitem(CATALOGUE, "utkinect", CATALOGUE["msr-action3d"])
    assert len(load_dataset("msr-action3d")) == len(load_dataset("utkinect")) == 4 and requests == ["/good"]


def test_a_busy_server_is_asked_again(serve):
    requests = serve("/busy")
    assert len(load_dataset("msr-action3d")) == 4 and requests == ["/busy", "/busy"]


@pytest.mark.parametrize(
    "path, reason, tries",
    [
        ("/cut", "IncompleteRead", 1),
        ("/403", "403 Client Error: Forbidden", 1),
        ("/404", "404 Client Error: Not Found", 1),
        ("/503", "503 Server Error: Service Unavailable", 3),
        ("/other", "not the known data set", 1),
        ("/page", "not a zip file", 1),
    ],
)
def test_a_bad_download_says_why_and_leaves_nothing(serve, tmp_path, path, reason, tries):
    requests = serve(path)
    with pytest.raises(DatasetUnavailable, match=f"{path} failed: .*{reason}"):
        load_dataset("msr-action3d")
    assert len(requests) == tries and not [*tmp_path.glob("cache/*"), *tmp_path.glob("temporary/*")]


def test_a_notebook_is_told_why_it_gets_a_stand_in_and_fetches_no_other_set(serve, capsys, monkeypatch):
    requests = serve("/404")
    monkeypatch.setitem(CATALOGUE, "utd-mhad", CATALOGUE["msr-action3d"])
    assert load_first(["msr-action3d"]).name == "synthetic" and requests == ["/404"]
    assert "That failed: 404" in capsys.readouterr().err


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl, to make a certificate")
def test_tls_trusts_certifis_bundle_or_the_users_own_and_nothing_else(serve, tmp_path, monkeypatch):
    command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*command.split(), "-keyout", "key.pem", "-out", "cert.pem"], cwd=tmp_path, check=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "cert.pem", tmp_path / "key.pem")
    serve("/good", tls=tls)
    for variable in ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"):
        monkeypatch.delenv(variable, raising=False)
    with pytest.raises(DatasetUnavailable, match="certificate verify failed"):
        load_dataset("msr-action3d")
    with monkeypatch.context() as patch:  # As if certifi held it, and the system's store did not.
        patch.setattr("requests.adapters.DEFAULT_CA_BUNDLE_PATH", str(tmp_path / "cert.pem"))
        assert len(load_dataset("msr-action3d")) == 4
    shutil.rmtree(tmp_path / "cache")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "cert.pem"))
    assert len(load_dataset("msr-action3d")) == 4


def test_offline_asks_nothing_and_a_named_set_is_not_replaced(serve, monkeypatch):
    requests = serve("/good")
    monkeypatch.setenv("SKELNB_OFFLINE", "1")
    with pytest.raises(DatasetUnavailable, match="SKELNB_OFFLINE"):
        load_first(["msr-action3d"], "msr-action3d")
    assert not requests
