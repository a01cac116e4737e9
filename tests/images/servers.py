"""A package index and an image registry, both on the loopback interface."""

import base64
import gzip
import hashlib
import io
import json
import re
import tarfile
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

from packaging.utils import canonicalize_name


class CutOff(bytes):
    """The first half of a body. The connection ends after it."""


@contextmanager
def serving(site, tls=None):
    """`site.answer(path, headers)` gives a status, a content type and a body."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            site.requests.append(self.path)
            status, kind, body = site.answer(self.path, self.headers)
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(body) * (2 if isinstance(body, CutOff) else 1)))
            for name, value in getattr(site, "headers", {}).items():
                self.send_header(name, value)
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(body)

        do_HEAD = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        site.address = f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield site
        finally:
            server.shutdown()


class Index:
    """Serves a folder of wheels under /simple/ and /files/."""

    def __init__(self, folder, login=None, *, has_hashes=False):
        self.folder = folder
        self.has_hashes = has_hashes
        self.login = login
        self.requests = []

    def answer(self, path, headers):
        if (
            self.login
            and headers["Authorization"] != f"Basic {base64.b64encode(self.login.encode()).decode()}"
        ):
            return 401, "text/plain", b"who are you?"
        area, name = unquote(urlsplit(path).path).strip("/").split("/")
        if area == "files" and (self.folder / name).is_file():
            return 200, "application/octet-stream", (self.folder / name).read_bytes()
        files = [
            file.name for file in self.folder.iterdir() if canonicalize_name(file.name.split("-")[0]) == name
        ]
        links = "".join(f'<a href="/files/{file}{self._fragment(file)}">{file}</a>' for file in files)
        return (
            200 if files else 404,
            "text/html",
            f"<!DOCTYPE html><html><body>{links}</body></html>".encode(),
        )

    def _fragment(self, name):
        return f"#{_digest((self.folder / name).read_bytes()).replace(':', '=')}" if self.has_hashes else ""


class Registry:
    """A stand-in for a registry, as far as a pull needs one. Its one image is called `repository`."""

    def __init__(self, repository, architecture, labels, outages=0):
        self.repository = repository
        self.outages = outages
        self.requests = []
        self.blobs = {}
        layer = io.BytesIO()
        with tarfile.open(fileobj=layer, mode="w") as archive:
            archive.addfile(tarfile.TarInfo("pulled"))
        rootfs = {"type": "layers", "diff_ids": [_digest(layer.getvalue())]}
        config = {"architecture": architecture, "os": "linux", "config": {"Labels": labels}, "rootfs": rootfs}
        self.manifest = {
            "schemaVersion": 2,
            "mediaType": "application/vnd.docker.distribution.manifest.v2+json",
            "config": self._blob("container.image.v1+json", json.dumps(config).encode()),
            "layers": [self._blob("image.rootfs.diff.tar.gzip", gzip.compress(layer.getvalue()))],
        }

    def _blob(self, kind, content):
        self.blobs[_digest(content)] = content
        return {
            "mediaType": f"application/vnd.docker.{kind}",
            "size": len(content),
            "digest": _digest(content),
        }

    @property
    def attempts(self):
        return self.requests.count("/v2/")

    def answer(self, path, _headers):
        if path == "/v2/":
            return 200, "application/json", b"{}"
        if self.attempts <= self.outages:
            return 503, "text/plain", b"come back later"
        found = re.fullmatch(rf"/v2/{self.repository}/(manifests|blobs)/(.+)", path)
        if not found:
            return (
                404,
                "application/json",
                b'{"errors": [{"code": "MANIFEST_UNKNOWN", "message": "unknown"}]}',
            )
        if found[1] == "manifests":
            return 200, self.manifest["mediaType"], json.dumps(self.manifest).encode()
        return 200, "application/octet-stream", self.blobs[found[2]]


def _digest(content):
    return f"sha256:{hashlib.sha256(content).hexdigest()}"
