"""What the indexes offer for an installed distribution. A build records it, and a rebuild asks again."""

import hashlib
import html
import os
import re
import subprocess
import threading
from typing import Any, Dict, Iterator, List, NamedTuple, Set
from urllib.parse import unquote, urljoin, urlsplit

from pip._internal.models.index import PyPI
from pip._vendor.packaging.version import InvalidVersion, Version

PYPI = PyPI.simple_url

File = NamedTuple(
    "File",
    [
        ("name", str),
        ("url", str),
        ("sha256", str),
        ("python", str),  # the versions that it supports
        ("is_yanked", bool),
        ("uploaded", str),
        ("source", str),
    ],
)

_SECONDS = (10, 60)  # to connect, and of silence
_ACCEPT = "application/vnd.pypi.simple.v1+json, application/vnd.pypi.simple.v1+html;q=0.2, text/html;q=0.1"
_ANCHOR = re.compile(r"""<a\s((?:"[^"]*"|'[^']*'|[^'">])*)>""", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""([\w-]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+)))?""")
_FILE = re.compile(
    r"(.+?)-(\d[^-]*)(?:(?:-\d[^-]*)?-([^-]+-[^-]+-[^-]+)\.whl|\.tar\.gz|\.tar\.bz2|\.tgz|\.zip)$"
)


def normalised(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def is_web(place: str) -> bool:
    return place.lower().startswith(("http://", "https://"))


def tags_in(compressed: str) -> Set[str]:
    pythons, abis, platforms = (part.split(".") for part in compressed.split("-"))
    return {"-".join((python, abi, it)) for python in pythons for abi in abis for it in platforms}


class Web:
    """Asks for each page once. Its errors are OSError, as those of `requests` are."""

    def __init__(self, session: Any, verify: Any, trusted: List[str], urls: List[str]) -> None:
        self.saw_immutable = False  # said of a file, which is asked for only where no index gives its hash
        self._session, self._verify, self._trusted = session, verify, trusted
        # As for pip, the login of an index also holds for the other addresses of its host.
        self._logins = {
            it.netloc.rpartition("@")[2]: (unquote(it.username), unquote(it.password or ""))
            for it in map(urlsplit, urls)
            if it.username
        }
        self._pages = {}  # type: Dict[str, List[File]]
        self._locks = {}  # type: Dict[str, threading.Lock]
        self._silent = set()  # type: Set[str]

    def files(self, option: str, source: str, project: str) -> List[File]:
        """Like pip, it goes on without a source that cannot be read."""
        place = source if option == "--find-links" else "{}/{}/".format(source.rstrip("/"), project)
        with self._locks.setdefault(place, threading.Lock()):
            if place not in self._pages:
                try:
                    self._pages[place] = list((self._listed if is_web(place) else _in_folder)(place, source))
                except (OSError, ValueError, KeyError):
                    self._pages[place] = []
        return self._pages[place]

    def stamp(self, url: str) -> str:
        """Changes when the file's bytes do. It is downloaded only if the server gives no other sign."""
        if url.startswith("git+"):
            return _git_stamp(url)
        headers = {}  # type: Any
        if is_web(url):
            answer = self._ask("HEAD", url)
            headers = answer.headers if answer.ok else {}
        if "ETag" in headers or "Last-Modified" in headers:
            return " ".join(headers.get(name, "") for name in ("ETag", "Last-Modified", "Content-Length"))
        return self.sha256(url)

    def sha256(self, url: str) -> str:
        digest = hashlib.sha256()
        for chunk in self._chunks(url):
            digest.update(chunk)
        return digest.hexdigest()

    def _chunks(self, url: str) -> Iterator[bytes]:
        if is_web(url):
            answer = self._ask("GET", url, stream=True)
            answer.raise_for_status()
            yield from answer.iter_content(1 << 20)
        else:
            with open(url, "rb") as stream:
                yield from iter(lambda: stream.read(1 << 20), b"")

    def _ask(self, method: str, url: str, accept: str = "*/*", stream: bool = False) -> Any:
        parts = urlsplit(url)
        host = parts.netloc.rpartition("@")[2]
        if host in self._silent:
            raise OSError("no answer")
        try:
            answer = self._session.request(
                method,
                url,
                auth=None if parts.username else self._logins.get(host),
                headers={"Accept": accept, "Cache-Control": "max-age=0"},
                verify=False if {host, parts.hostname} & set(self._trusted) else self._verify,
                timeout=_SECONDS,
                stream=stream,
            )
        except OSError:
            self._silent.add(host)  # or each of forty pages would wait for it
            raise
        if accept != _ACCEPT and "immutable" in answer.headers.get("Cache-Control", "").lower():
            self.saw_immutable = True
        return answer

    def _listed(self, page: str, source: str) -> Iterator[File]:
        if _FILE.match(_name_in(page)):  # a link may be the file itself
            return iter([File(_name_in(page), page, "", "", False, "", source)])
        answer = self._ask("GET", page, _ACCEPT)
        answer.raise_for_status()
        is_json = "json" in answer.headers.get("Content-Type", "")
        entries = answer.json()["files"] if is_json else _anchors(answer.content.decode(errors="replace"))
        return (
            File(
                it["filename"],
                it["url"] if is_web(it["url"]) else urljoin(answer.url, it["url"]),
                it["hashes"].get("sha256", ""),
                it.get("requires-python") or "",
                bool(it.get("yanked")),
                it.get("upload-time") or "",
                source,
            )
            for it in entries
        )


def _anchors(text: str) -> Iterator[Dict[str, Any]]:
    """In the form of a JSON page. html.parser takes seconds for grpcio's ten thousand files."""
    for anchor in _ANCHOR.findall(text):
        found = {it[0].lower(): html.unescape("".join(it[1:])) for it in _ATTRIBUTE.findall(anchor)}
        url, _, fragment = found.get("href", "").partition("#")
        yield {
            "filename": _name_in(url),
            "url": url,
            "hashes": dict([fragment.partition("=")[::2]]),
            "requires-python": found.get("data-requires-python"),
            "yanked": "data-yanked" in found,
            "upload-time": found.get("data-upload-time"),
        }


def _name_in(url: str) -> str:
    return unquote(url.partition("?")[0].rpartition("/")[2])


def _in_folder(place: str, source: str) -> Iterator[File]:
    folder = unquote(urlsplit(place).path) if place.startswith("file:") else place
    return (File(name, os.path.join(folder, name), "", "", False, "", source) for name in os.listdir(folder))


def _git_stamp(url: str) -> str:
    """Empty for a commit, which cannot move."""
    parts = urlsplit(url[len("git+") :])
    path, _, revision = parts.path.partition("@")
    if re.fullmatch("[0-9a-f]{40}", revision):
        return ""
    command = ["git", "ls-remote", "--", parts._replace(path=path, fragment="").geturl(), revision or "HEAD"]
    env = dict(os.environ, GIT_TERMINAL_PROMPT="0")
    try:
        return subprocess.check_output(
            command, env=env, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL, timeout=_SECONDS[1]
        ).decode(errors="replace")
    except subprocess.SubprocessError:
        raise OSError("git cannot list the repository") from None


class Offers:
    """The files of the installed version and of the newer ones that a Python with these `tags` could take."""

    def __init__(self, web: Web, sources: List[List[str]], tags: Set[str], name: str, version: str) -> None:
        self._web = web
        self._own, self._newer = [], []  # type: List[Any], List[Any]
        installed = Version(version)
        for file in (file for option, source in sources for file in web.files(option, source, name)):
            parts = _FILE.match(file.name)
            wheel_tags = tags_in(parts.group(3)) if parts and parts.group(3) else set()
            if not parts or (wheel_tags and not wheel_tags & tags) or normalised(parts.group(1)) != name:
                continue
            try:
                offered = Version(parts.group(2))
            except InvalidVersion:
                continue
            if offered == installed:
                self._own.append((file, wheel_tags))
            elif offered > installed and not file.is_yanked:
                self._newer.append((file, (str(offered), file.python, bool(wheel_tags))))

    def origins(self, wheel_tags: Set[str]) -> List[File]:
        """The files that the installed distribution, which has these tags, can have come from."""
        return [file for file, tags in self._own if tags and tags == wheel_tags] or [
            it for it, _ in self._own
        ]

    def newer(self, before: str = "9") -> List[Any]:
        """Each release, the Pythons that it supports, and whether this is a wheel of it."""
        return sorted({release for file, release in self._newer if file.uploaded < before})

    def stamp(self) -> str:
        """Changes when the installed version's files do. Empty if no source has one."""
        files = [file for file, tags in self._own if tags] or [file for file, _ in self._own]
        # A folder is part of the image, so its files cannot change.
        stamps = {
            (it.name, it.is_yanked, it.sha256 or self._web.stamp(it.url)) for it in files if is_web(it.url)
        }
        return hashlib.sha256(repr(sorted(stamps)).encode()).hexdigest()[:16] if stamps else ""
