"""Usage: record.py BEGAN

Adds to installed.json what pip and uv have installed since the time BEGAN: where each file came from, its
hash, and what the indexes offered. JETMATRIX_RECORD holds what only the host knows. Meanwhile it compiles
their modules.
"""

import email.parser
import glob
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from typing import Any, Dict, Iterator, List, Tuple

RECORD = os.path.join(os.path.dirname(os.path.abspath(__file__)), "installed.json")
WORKERS = 8
MODULES_A_COMPILER = 30  # fewer are not worth another process


def read(*path: str) -> str:
    try:
        with open(os.path.join(*path), encoding="utf-8", errors="replace") as stream:
            return stream.read()
    except OSError:
        return ""


def distributions() -> Iterator[Tuple[str, str]]:
    """The name and folder of each, in the order in which imports find them."""
    for folder in sys.path:
        for path in sorted(glob.glob(os.path.join(glob.escape(folder), "*.*-info"))):
            name = os.path.splitext(os.path.basename(path))[0]
            yield re.sub(r"[-_.]+", "-", re.split(r"-(?=\d)", name)[0]).lower(), path


def is_new(path: str, began: float) -> bool:
    """apt's packages have neither file, or keep the time at which they were packed."""
    marks = (os.path.join(path, name) for name in ("INSTALLER", "installed-files.txt"))
    return any(began <= os.stat(mark).st_mtime <= time.time() for mark in marks if os.path.exists(mark))


def described(path: str, stage: str) -> Dict[str, Any]:
    metadata = email.parser.HeaderParser().parsestr(read(path, "METADATA") or read(path, "PKG-INFO"))
    return {
        "installed": {"version": metadata.get("Version", ""), "stage": stage},
        "path": path,
        "requires": sorted(
            metadata.get_all("Requires-Dist") or read(path, "requires.txt").split("[")[0].split()
        ),
    }


def modules_in(path: str) -> Iterator[str]:
    """Without its scripts, and without its own tests, which are over half of NumPy's source."""
    listed = [os.path.join("..", line.rsplit(",", 2)[0]) for line in read(path, "RECORD").splitlines()]
    for name in listed + read(path, "installed-files.txt").splitlines():
        if name.endswith(".py") and not name.startswith("../../") and "/tests/" not in name:
            yield os.path.normpath(os.path.join(path, name))


def start_compilers(modules: List[str]) -> "Iterator[subprocess.Popen[bytes]]":
    """Otherwise each container would compile them again. A module that does not compile is no fault."""
    count = min(len(os.sched_getaffinity(0)), -(-len(modules) // MODULES_A_COMPILER))
    for first in range(count):
        with tempfile.TemporaryFile() as names:
            names.write("\n".join(modules[first::count]).encode())
            names.seek(0)
            command = [sys.executable, "-I", "-m", "compileall", "-f", "-qq", "-i", "-"]
            yield subprocess.Popen(command, stdin=names, stderr=subprocess.DEVNULL)


def pips_settings() -> Dict[str, List[str]]:
    """From the variables and from the base's own files."""
    from pip._internal.configuration import Configuration
    from pip._internal.exceptions import ConfigurationError

    configuration = Configuration(isolated=False)
    configuration.load()
    settings = {}
    for name in ("index-url", "extra-index-url", "find-links", "no-index", "trusted-host"):
        for section in ("global", "install", ":env:"):
            try:
                settings["--" + name] = configuration.get_value(section + "." + name).split()
            except ConfigurationError:
                settings.setdefault("--" + name, [])
    return settings


class Tracer:
    """Finds where a distribution came from."""

    def __init__(self, given: Dict[str, Any], began: float) -> None:
        import warnings

        import offers  # type: ignore[import-not-found]
        from pip._vendor import requests
        from pip._vendor.packaging.markers import default_environment
        from pip._vendor.packaging.tags import sys_tags

        warnings.simplefilter("ignore")  # of a host that pip was told to trust
        self._offers, self._given = offers, given
        self._began = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(began))
        self.tags, self.environment = set(map(str, sys_tags())), default_environment()
        settings = pips_settings()
        for option, value in given["options"]:
            settings[option] = ([] if option == "--index-url" else settings[option]) + [value]
        indexes = (settings["--index-url"] or [offers.PYPI]) + settings["--extra-index-url"]
        has_indexes = settings["--no-index"] in ([], ["0"], ["false"], ["no"], ["off"])
        self._sources = [["--index-url", url] for url in indexes if has_indexes]
        self._sources += [["--find-links", url] for url in settings["--find-links"]]
        session = requests.Session()
        session.mount("https://", requests.adapters.HTTPAdapter(max_retries=2))
        urls = [url for _, url in self._sources]
        self.web = offers.Web(session, os.environ.get("PIP_CERT", True), settings["--trusted-host"], urls)

    def public(self, url: str) -> str:
        return str(self._given["public"].get(url) or re.sub(r"(https?://)[^/]*@", r"\1", url))

    def trace(self, name: str, entry: Dict[str, Any]) -> None:
        """An entry that gets no stamp counts as changed at the next rebuild."""
        # The file is removed where its URL has a secret, but it stays listed.
        is_direct = "/direct_url.json," in read(entry["path"], "RECORD")
        try:
            (self._from_url if is_direct else self._from_index)(name, entry)
        except Exception as error:  # the package is installed all the same
            print("Could not record where {} came from ({}).".format(name, type(error).__name__))

    def _from_index(self, name: str, entry: Dict[str, Any]) -> None:
        installed = entry["installed"]
        local = installed["version"].partition("+")[2]  # the page of an add-on's builds is named after it
        sources = [[option, url.replace("/LOCAL/", "/" + local + "/")] for option, url in self._sources]
        sources = [it for it in sources if local or it in self._sources]
        found = self._offers.Offers(self.web, sources, self.tags, name, installed["version"])
        tags = re.findall(r"^Tag: (\S+-\S+-\S+)", read(entry["path"], "WHEEL"), re.MULTILINE)
        files = found.origins({tag for it in tags for tag in self._offers.tags_in(it)})
        if not files:
            raise FileNotFoundError
        installed["sha256"] = sorted({file.sha256 or self.web.sha256(file.url) for file in files})
        if not self._offers.is_web(files[0].url):
            installed["url"] = "file:" + files[0].name
        elif files[0].source.rstrip("/") != self._offers.PYPI:
            installed["index"] = self.public(files[0].source)
        on_web = [it for it in sources if self._offers.is_web(it[1])]
        entry["sources"] = [[option, self.public(url)] for option, url in on_web]
        found = self._offers.Offers(self.web, on_web, self.tags, name, installed["version"])
        entry["newer"], entry["stamp"] = found.newer(self._began), found.stamp()

    def _from_url(self, name: str, entry: Dict[str, Any]) -> None:
        installed, pips = entry["installed"], json.loads(read(entry["path"], "direct_url.json") or "{}")
        commit = pips.get("vcs_info", {}).get("commit_id")
        revision = pips.get("vcs_info", {}).get("requested_revision", "HEAD")
        url, sha256 = self._given["direct"].get(name) or ("", "")
        url = url or ("git+{}@{}".format(pips["url"], revision) if commit else pips.get("url", ""))
        archive = pips.get("archive_info", {})
        sha256 = (
            sha256
            or archive.get("hashes", {}).get("sha256")
            or archive.get("hash", "").partition("sha256=")[2]
        )
        if url.startswith("file:"):
            is_built = "archive_info" not in pips or pips["url"].startswith(
                "file:///tmp/tmp"
            )  # by pip_project.py
            installed["url"] = "file:" + os.path.basename(url[len("file:") :].rstrip("/"))
            installed["sha256"] = [sha256] if sha256 and not is_built else []
            entry["stamp"] = ""
            return
        installed["url"] = entry["url"] = self.public(url)
        if commit:
            within = "#subdirectory=" + pips["subdirectory"] if "subdirectory" in pips else ""
            installed["url"] = "git+{}@{}{}".format(self.public(pips["url"]), commit, within)
        elif self._offers.is_web(url):
            installed["sha256"] = [sha256 or self.web.sha256(url)]
        entry["stamp"] = self.web.stamp(url)


def main(began: float, given: Dict[str, Any]) -> None:
    record = json.loads(read(RECORD))
    before, present = record.get("distributions", {}), dict(reversed(list(distributions())))
    new = {name: described(path, given["stage"]) for name, path in present.items() if is_new(path, began)}
    record["distributions"] = {name: it for name, it in before.items() if present.get(name) == it["path"]}
    record["distributions"].update(new)
    for name, entry in new.items():
        entry["replaces"] = name in record.get("present", ())
    record["present"] = sorted(present)
    compilers = list(start_compilers([it for entry in new.values() for it in modules_in(entry["path"])]))
    if new:
        from concurrent.futures import ThreadPoolExecutor

        try:
            tracer = Tracer(given, began)
        except Exception as error:  # the base's pip may be of any age, and its parts are no public interface
            print("Could not record where the packages came from ({}).".format(type(error).__name__))
        else:
            with ThreadPoolExecutor(WORKERS) as pool:
                list(pool.map(tracer.trace, new, new.values()))
            record.update(environment=tracer.environment, tags=" ".join(sorted(tracer.tags)))
            if tracer.web.saw_immutable and "JETMATRIX_DOWNLOADS" in os.environ:
                # With no hash to check, pip would not notice if the server broke its word.
                shutil.rmtree(os.path.join(os.environ["JETMATRIX_DOWNLOADS"], "kept"), ignore_errors=True)
    with open(RECORD, "w", encoding="utf-8") as stream:
        json.dump(record, stream, sort_keys=True)
    for compiler in compilers:
        compiler.wait()


if __name__ == "__main__":
    main(float(sys.argv[1]), json.loads(os.environ["JETMATRIX_RECORD"]))
