import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from desktop_app.features import encoder


@pytest.fixture
def models(tmp_path, monkeypatch):
    """An empty model folder."""
    monkeypatch.setenv("SLIDEKIN_MODELS", str(tmp_path / "models"))
    encoder._load.cache_clear()
    return tmp_path / "models"


class Hub(ThreadingHTTPServer):
    """Serves a folder as every model on the hub, at whatever `revision` is."""

    revision = "a" * 40
    folder = None
    refusal = None
    # Applied to the weights on their way out.
    tamper = staticmethod(lambda content: content)

    def __init__(self):
        super().__init__(("127.0.0.1", 0), HubHandler)
        self.requests = []

    def downloads(self):
        return [path for verb, path in self.requests if verb == "GET" and "safetensors" in path]


class HubHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        hub.requests.append((self.command, self.path))
        *_, revision, name = self.path.split("/")
        if hub.refusal:
            return self.answer(hub.refusal[0], {"X-Error-Code": hub.refusal[1]})
        if revision not in ("main", hub.revision) or not (hub.folder / name).is_file():
            return self.answer(404, {"X-Error-Code": "EntryNotFound"})
        content = (hub.folder / name).read_bytes()
        headers = {"ETag": hashlib.sha256(content).hexdigest(), "X-Repo-Commit": hub.revision}
        self.answer(200, headers, len(content))
        if self.command == "GET":
            self.wfile.write(hub.tamper(content) if "safetensors" in name else content)
        return None

    do_HEAD = do_GET

    def answer(self, status, headers, length=0):
        self.send_response(status)
        for name, value in {**headers, "Content-Length": length}.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(models, tmp_path, monkeypatch):
    # Through Slidekin's module, which turns the client's telemetry off before it loads.
    import desktop_app.features.hub  # noqa: F401

    with Hub() as server:
        server.folder = tmp_path / "hub"
        url = f"http://127.0.0.1:{server.server_port}/{{repo_id}}/resolve/{{revision}}/{{filename}}"
        monkeypatch.setattr("huggingface_hub.constants.HUGGINGFACE_CO_URL_TEMPLATE", url)
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        yield server
        server.shutdown()
        thread.join()
