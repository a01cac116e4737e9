"""Asking the indexes, from this machine, what has changed since an image was built."""

import io
import tarfile
import tempfile
import threading
import warnings
import weakref
from collections.abc import Container
from concurrent.futures import ThreadPoolExecutor, wait

import docker.errors
import msgspec
import requests
from urllib3.exceptions import InsecureRequestWarning

from jetmatrix.backends.base import Interrupted
from jetmatrix.backends.docker.build.host_layer import RECORD, certificates
from jetmatrix.backends.docker.build.resolution import Entry, Record, Resolution
from jetmatrix.backends.docker.build.stream import POLL_SECONDS
from jetmatrix.backends.docker.engine.connection import Engine, engine_errors
from jetmatrix.backends.pip_settings import PipSettings
from jetmatrix.credentials import public_url
from jetmatrix.images.recorder.offers import Offers, Web
from jetmatrix.images.render import LABEL
from jetmatrix.images.urls import sources_of
from jetmatrix.plan.cell import Stack

_WORKERS = 8
_INSTALLERS = ("pip", "uv")  # a new release of one changes nothing that a check loads


def record_in(engine: Engine, image: str) -> Record | None:
    """The container is never started."""
    with engine_errors("read what an image holds"):
        container = engine.api.create_container(image, entrypoint=["true"], labels={LABEL: "reader"})["Id"]
        try:
            content = b"".join(engine.api.get_archive(container, RECORD)[0])
        except docker.errors.NotFound:
            return None
        finally:
            engine.remove_container(container)
    with tarfile.open(fileobj=io.BytesIO(content)) as archive:
        stream = archive.extractfile(archive.getmembers()[0])
        try:
            return msgspec.json.decode(stream.read() if stream else b"", type=Record)
        except msgspec.MsgspecError:
            return None


class Releases:
    """One for each run, so that each page is fetched once."""

    def __init__(self, pip: PipSettings) -> None:
        warnings.simplefilter("ignore", InsecureRequestWarning)  # of a host that pip was told to trust
        self._pip = pip
        self._webs: dict[tuple[str, ...], Web] = {}
        self._bundle = tempfile.NamedTemporaryFile(buffering=0)  # noqa: SIM115
        weakref.finalize(self, self._bundle.close)
        if pip.ca_bundle:
            self._bundle.write(certificates(pip.ca_bundle))

    def changed(
        self, resolution: Resolution, stack: Stack, stop: threading.Event, only: Container[str] | None = None
    ) -> set[str]:
        """The names that could now resolve to other files. One that cannot be looked up counts too."""
        sources = sources_of(stack)
        urls = [*self._pip.sources, *sources.urls]
        web = self._web(urls, [*self._pip.trusted_hosts, *sources.trusted_hosts])
        whole = {public_url(url): url for url in urls}
        tags = set(resolution.record.tags.split())

        def has_changed(name: str, entry: Entry) -> bool:
            if entry.stamp is None or entry.url:
                return entry.stamp is None or web.stamp(whole.get(entry.url, entry.url)) != entry.stamp
            if not entry.sources:  # it came from a file, which the stage's digest covers
                return False
            places = [[option, whole.get(url, url)] for option, url in entry.sources]
            now = Offers(web, places, tags, name, entry.installed.version)
            then = resolution.candidates(name, entry.newer)
            return now.stamp() != entry.stamp or resolution.candidates(name, now.newer()) != then

        pool = ThreadPoolExecutor(_WORKERS)
        entries = ((name, it) for name, it in resolution.entries.items() if not _is_tool(name, it))
        asked = {
            name: pool.submit(has_changed, name, it) for name, it in entries if only is None or name in only
        }
        try:
            while wait(asked.values(), POLL_SECONDS).not_done:
                if stop.is_set():
                    raise Interrupted
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
        return {name for name, it in asked.items() if isinstance(it.exception(), OSError) or it.result()}

    def _web(self, urls: list[str], trusted: list[str]) -> Web:
        session = requests.Session()
        session.proxies = {name[:-6].lower(): url for name, url in self._pip.proxies.items()}
        verify = self._bundle.name if self._pip.ca_bundle else True
        return self._webs.setdefault((*urls, *trusted), Web(session, verify, trusted, urls))


def _is_tool(name: str, entry: Entry) -> bool:
    return name in _INSTALLERS and entry.installed.stage == "system"
