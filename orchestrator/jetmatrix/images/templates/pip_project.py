"""Usage: pip_project.py requirements|project [OPTION OF pip_beside.py]...

Installs the user's project from the files beside this script. The step `requirements` installs the lines of
requirements.json. The step `project` installs the local packages of project.json, and writes down
for the probe which lines the cell does not meet. Runs on Python 3.5 and later.

A line gives way to the installed framework, to what that framework needs, and to the matrix.
"""

import email
import glob
import json
import os
import pathlib
import re
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from typing import Any, Iterator, NoReturn

from pip._vendor.packaging.markers import Marker
from pip._vendor.packaging.requirements import Requirement
from pip._vendor.packaging.specifiers import SpecifierSet
from pip_beside import PRIVATE, declared, installed, normalised, remember, show  # type: ignore[import-not-found]

HERE = os.path.dirname(os.path.abspath(__file__))
SOURCES = os.path.join(HERE, "project")
PIP = [sys.executable, "-m", "pip"]
# These tools ask git for the version, and git's folder is not copied.
VERSIONS = (
    "PBR_VERSION",
    "PDM_BUILD_SCM_VERSION",
    "POETRY_DYNAMIC_VERSIONING_BYPASS",
    "SETUPTOOLS_SCM_PRETEND_VERSION",
)
# These say something about the stack, so they are left to the diagnosis.
INCOMPATIBLE = r"requires a different Python|\.(c|cc|cpp|cu|h|pyx):\d+:\d+: error"


class Line:
    def __init__(self, entry: "dict[str, Any]") -> None:
        self.place, self.name = entry["place"], entry.get("name", "")
        self.extras, self.specifier = entry.get("extras", []), entry.get("specifier", "")
        self.marker, self.hashes = entry.get("marker"), entry.get("hashes", [])
        self.from_url, self.path = entry.get("from_url", ""), entry.get("path", "")
        self.is_editable, self.is_constraint = entry.get("editable"), entry.get("constraint")

    def __str__(self) -> str:
        return str(self.path or self.argument())

    def with_extras(self) -> str:
        return str(self.name + ("[{}]".format(",".join(self.extras)) if self.extras else ""))

    def argument(self) -> str:
        if not self.path:
            return str(self.from_url or self.with_extras() + self.specifier)
        path = os.path.normpath(os.path.join(SOURCES, self.path))
        return (
            self.with_extras() + (" @ " + pathlib.Path(path).as_uri())
            if self.name
            else path + self.with_extras()
        )


class Cell:
    """What is installed now, and which of it no line may change."""

    def __init__(self, manifest: "dict[str, Any]") -> None:
        self.versions = {name: package["Version"] for name, package in installed().items()}
        self.axes = manifest["axes"]
        self.frameworks = {}  # type: dict[str, str]
        for names in manifest["frameworks"]:
            # One that a line or the matrix's `pip` brought is a package like any other.
            for present in set(names) & set(self.versions) - set(remember([])):
                self.frameworks.update(dict.fromkeys(names, present))
        self.held = self.met(manifest["pip"], "`pip` names it")
        self.held += self.met(manifest["catalog"], "the catalog pins it for this build")
        self.needed = []  # type: list[tuple[Requirement, str]]
        for name in sorted(set(self.frameworks.values())):
            needs = [str(need) for need in declared(installed()[name])]
            self.needed += self.met(needs, "{} {} needs it".format(name, self.versions[name]))

    def met(self, requirements: "list[str]", reason: str) -> "list[tuple[Requirement, str]]":
        parsed = (
            it for it in map(Requirement, requirements) if not it.marker or it.marker.evaluate({"extra": ""})
        )
        return [(it, reason) for it in parsed if self.has(normalised(it.name), str(it.specifier))]

    def has(self, name: str, specifier: str) -> bool:
        return name in self.versions and allows(specifier, self.versions[name])

    def overrides(self, line: Line) -> str:
        """Why the line gives way, if it does."""
        if line.name in self.frameworks:
            return "a cell keeps its own build"
        if line.name in self.axes:
            return "`packages` names it"
        for firm, reason in self.held + self.needed:
            if normalised(firm.name) == line.name and (
                firm.url or not overlap(str(firm.specifier), line.specifier)
            ):
                return reason
        return ""

    def note(self, line: Line) -> str:
        name, reason = self.frameworks.get(line.name, line.name), self.overrides(line)
        is_replaced = reason and (line.from_url or line.path or (line.extras and name in self.frameworks))
        is_met = name.startswith(line.name) and self.has(name, line.specifier)  # as by a "-cpu" build
        if name not in self.versions or (is_met and not is_replaced):
            return ""
        return "{}: {} was overridden by {} {}, because {}".format(
            line.place, line, name, self.versions[name], reason or "another package needs that"
        )


def allows(specifier: str, version: str) -> bool:
    try:
        return SpecifierSet(specifier).contains(version, prereleases=True)
    except ValueError:  # Debian has versions that follow no standard
        return not specifier


def overlap(first: str, second: str) -> bool:
    """If any version fits both, then so does one that they name, or one just above that."""
    both = ",".join(filter(None, [first, second]))
    named = ["0"] + [it.version.rstrip(".*") for it in SpecifierSet(both)]
    above = [re.sub(r"[^\d.].*", "", version).rstrip(".") + ".0.0.0.1" for version in named]
    return any(allows(both, version) for version in named + above)


def run(command: "list[str]", is_shown: bool = True, **variables: str) -> "tuple[int, str]":
    env = dict(os.environ, PYTHONUNBUFFERED="1", GIT_TERMINAL_PROMPT="0", **variables)
    if "PIP_CERT" in env:
        env.setdefault("GIT_SSL_CAINFO", env["PIP_CERT"])
    process = subprocess.Popen(
        command, cwd=SOURCES, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    output = []
    for text in process.stdout or ():
        output.append(text)
        if is_shown:
            show(text)
    return process.wait(), b"".join(output).decode(errors="replace")


def refuse(line: Line, why: str) -> NoReturn:
    show("{}: {} cannot be installed in this cell. {}\n".format(line.place, line, why).encode())
    sys.exit(1)


def fail(output: str, lines: "list[Line]") -> NoReturn:
    """Names the line that pip stopped at. A conflict has no single one."""
    output = output.rpartition("Trying again, with ")[2]
    if " cannot be installed in this cell. " in output:  # pip_beside.py has said why
        sys.exit(1)
    patterns = (
        (
            r"satisfies the requirement (.+?)(?: \(from versions.*)?$",
            "No index has {} for this Python and CPU.",
        ),
        (r"ERROR: (\S+) is not a supported wheel", "It is made for another Python or CPU."),
        (r"Failed building wheel for (\S+)", "Building {} from source failed."),
        (r"^(?:Collecting|Processing) (.+)$", "pip could not fetch or build {}."),
    )
    for pattern, why in () if "ResolutionImpossible" in output else patterns:
        for found in reversed(re.findall(pattern, output, re.MULTILINE)):
            subject, _, chain = found.strip().partition(" (from ")
            chain = re.sub(r"(->)?-r .*|\)$", "", chain)
            line = culprit(chain.split("->")[-1] or subject, lines)
            if line:
                remedy = " Change the line, remove it, or give it a marker that leaves this cell out."
                refuse(line, why.format(subject) + (offered(output) if "No index" in why else "") + remedy)
    sys.exit(1)


def offered(output: str) -> str:
    versions = "".join(re.findall(r"\(from versions: (\d.*)\)", output)[-1:]).split(", ")
    span = versions[0] if len(versions) == 1 else "{} to {}".format(versions[0], versions[-1])
    return span and " For Python {}.{} there is {}.".format(sys.version_info[0], sys.version_info[1], span)


def culprit(subject: str, lines: "list[Line]") -> "Line | None":
    """`subject` is a requirement, a URL or a file, as pip prints it."""
    file = os.path.basename(subject.partition("#")[0])
    by_name = [it for it in lines if it.name == normalised(re.split(r"[^\w.-]", subject)[0])]
    return next(iter(by_name + [it for it in lines if file and file in it.from_url + it.path]), None)


def written(lines: "list[str]", folder: str) -> str:
    descriptor, path = tempfile.mkstemp(".txt", dir=folder)
    with open(descriptor, "w", encoding="utf-8") as stream:
        stream.write("\n".join(lines))
    return path


def whole(words: "list[str]") -> "list[str]":
    return [PRIVATE.get(word, word) for word in words]


def install_hashed(lines: "list[Line]", options: "list[str]", folder: str) -> None:
    """Alone, since pip would also demand a hash of each package that took the place of a line."""
    hashed = [" --hash=".join(whole([line.argument()]) + line.hashes) for line in lines]
    command = PIP + ["install", "--no-deps", "-r", written(hashed, folder)] + whole(options)
    status, output = run(command, False)
    got = re.findall(r"Got +(\w+)", output)
    # The same wrong bytes twice are no broken download.
    if got and got == re.findall(r"Got +(\w+)", run(command + ["--no-cache-dir"], False)[1]):
        line = next((it for it in lines if it.hashes[0].partition(":")[2] in output), lines[0])
        refuse(line, "The file for this Python and CPU has the hash {}, which the line lacks.".format(got[0]))
    show(output.encode())
    if status:
        fail(output, lines)


def install(lines: "list[Line]", held: "list[str]", cell: Cell, options: "list[str]", folder: str) -> None:
    kept = [line for line in lines if not cell.overrides(line)]
    # A constraint also holds for what came with the framework.
    wanted = [line for line in kept if not line.is_constraint or line.name in cell.versions]
    hashed = [line for line in wanted if line.hashes]
    if hashed:
        install_hashed(hashed, [it for it in options if it != "--uv"], folder)
    extras = [
        it.with_extras() for it in lines if it.extras and it not in kept and it.name not in cell.frameworks
    ]
    arguments = [it.with_extras() if it.hashes and it.name else it.argument() for it in wanted] + extras
    constraints = held + [firm.name + str(firm.specifier) for firm, _ in cell.held]
    constraints += [it.name + it.specifier for it in kept if it.name and (it.is_constraint or it.hashes)]
    if arguments:
        beside = [sys.executable, os.path.join(HERE, "pip_beside.py")]
        beside += options + ["--constraint=" + written(constraints, folder)] + arguments
        status, output = run(beside, JETMATRIX_REQUIREMENTS=json.dumps(PRIVATE))
        if status:
            fail(output, wanted)


def wheel_of(line: Line, options: "list[str]", folder: str) -> str:
    source = os.path.normpath(os.path.join(SOURCES, line.path))
    if source.endswith(".whl"):
        return source
    target = tempfile.mkdtemp(dir=folder)
    uv = ["uv", "build", "--wheel", "--no-config", "--no-sources", "--python", sys.executable, "-o", target]
    # uv is several times faster, but takes none of pip's options. If it fails, pip will say why.
    if options != ["--uv"] or run(uv + [source], False, **dict.fromkeys(VERSIONS, "0.0.0"))[0]:
        pip_locally(line, ["wheel", "--no-deps", "--wheel-dir", target, source], options)
    return glob.glob(os.path.join(glob.escape(target), "*.whl"))[0]


def pip_locally(line: Line, arguments: "list[str]", options: "list[str]") -> None:
    """The user's package brings its own build tools, so it is always built in isolation."""
    own = [it for it in options if it not in ("--uv", "--no-build-isolation")]
    status, output = run(PIP + arguments + whole(own), True, **dict.fromkeys(VERSIONS, "0.0.0"))
    if status and re.search(INCOMPATIBLE, output):
        sys.exit(status)
    if status:
        errors = re.findall(r"^\s*((?:[\w.]*Error|error|ERROR): (?!subprocess-).+)$", output, re.MULTILINE)
        missing = (
            " Files that git or .dockerignore ignores are not copied." if "No such file" in output else ""
        )
        remedy = missing or " Correct its build, or remove it and name its source in the `files` of a check."
        refuse(line, (errors[0].strip().rstrip(".") if errors else "Its build failed") + "." + remedy)


def metadata_of(wheel: str) -> Any:
    with zipfile.ZipFile(wheel) as archive:
        name = next(it for it in archive.namelist() if re.fullmatch(r"[^/]+\.dist-info/METADATA", it))
        return email.message_from_string(archive.read(name).decode(errors="replace"))


def needs_of(name: str, extras: "list[str]", local: "dict[str, Any]", seen: "set[Any]") -> Iterator[Line]:
    """What a local package needs from elsewhere."""
    for extra in [""] + extras:
        if (name, extra) in seen:
            continue
        seen.add((name, extra))
        for need in map(Requirement, local[name].get_all("Requires-Dist", [])):
            if not (need.marker.evaluate({"extra": extra}) if need.marker else not extra):
                continue
            entry = {"name": normalised(need.name), "extras": sorted(need.extras)}  # type: dict[str, Any]
            if entry["name"] in local:
                yield from needs_of(entry["name"], entry["extras"], local, seen)
            else:
                line = Line(dict(entry, place="the package " + name, specifier=str(need.specifier)))
                line.from_url = "{} @ {}".format(line.with_extras(), need.url) if need.url else ""
                if need.url in PRIVATE:
                    PRIVATE[line.from_url] = "{} @ {}".format(line.with_extras(), PRIVATE[need.url])
                yield line


def install_packages(packages: "list[Line]", cell: Cell, options: "list[str]", folder: str) -> "list[Line]":
    """Returns what they need. That is not installed yet, since it may have to give way."""
    local = {}
    for line in packages:
        wheel = wheel_of(line, options, folder)
        try:
            metadata = metadata_of(wheel)
        except (zipfile.BadZipFile, StopIteration):
            refuse(line, "It is not a wheel.")
        line.name, line.specifier = normalised(metadata["Name"]), "==" + metadata["Version"]
        if line.name in cell.frameworks:
            refuse(line, "It would replace the cell's own build. Name it as `wheel`.")
        if line.name in cell.axes:
            refuse(line, "The matrix also names it under `packages`.")
        local[line.name] = metadata
        source = ["--editable", os.path.join(SOURCES, line.path)] if line.is_editable else [wheel]
        pip_locally(line, ["install", "--no-deps", "--force-reinstall"] + source, options)
    seen = set()  # type: set[Any]
    return [need for line in packages for need in needs_of(line.name, line.extras, local, seen)]


def forget_private_urls() -> None:
    """pip records where a package came from, with the query and the path of its URL."""
    secret = [url for shown, url in PRIVATE.items() if "hidden-" in shown]
    for folder in sys.path:
        for path in glob.glob(os.path.join(glob.escape(folder), "*.dist-info", "direct_url.json")):
            with open(path, encoding="utf-8") as stream:
                source = json.load(stream)["url"].partition("://")[2]
            if any(source in url for url in secret):
                os.remove(path)


def load(step: str) -> Any:
    with open(os.path.join(HERE, step + ".json"), encoding="utf-8") as stream:
        return json.load(stream)


def unpack(step: str) -> None:
    os.makedirs(SOURCES, exist_ok=True)
    path = os.path.join(HERE, step + ".tar")
    if os.path.exists(path):
        with tarfile.open(path) as archive:
            archive.extraction_filter = getattr(tarfile, "data_filter", None)
            archive.extractall(SOURCES)
        os.remove(path)


def applying(entries: "list[dict[str, Any]]") -> "list[Line]":
    return [it for it in map(Line, entries) if not it.marker or Marker(it.marker).evaluate({"extra": ""})]


def finish(manifest: "dict[str, Any]", options: "list[str]", folder: str) -> None:
    lines, cell = applying(manifest["lines"]), Cell(manifest)
    packages = applying(load("project")["packages"])
    needs = install_packages(packages, cell, options, folder)
    held = ["{}=={}".format(name, cell.versions[name]) for name in cell.axes if name in cell.versions]
    own = {line.name for line in packages}
    kept = (it for it in lines if it.name and it.name not in own and not cell.overrides(it))
    held += [it.name + it.specifier for it in kept if it.is_constraint or cell.has(it.name, it.specifier)]
    # What the first step fetched from a URL need not be fetched again.
    fetched = {it.name for it in lines + applying(manifest["foreseen"]) if it.from_url or it.path}
    install([it for it in needs if not (it.from_url and it.name in fetched)], held, cell, options, folder)
    notes = filter(None, map(Cell(manifest).note, lines + needs))
    with open(os.path.join(sys.prefix, "jetmatrix-overridden.txt"), "w", encoding="utf-8") as stream:
        stream.writelines(note + "\n" for note in notes)


def main(step: str, *given: str) -> None:
    manifest = load("requirements")
    options = list(given) + manifest["options"]
    unpack(step)
    with tempfile.TemporaryDirectory() as folder:
        if step == "requirements":
            install(applying(manifest["lines"] + manifest["foreseen"]), [], Cell(manifest), options, folder)
        else:
            finish(manifest, options, folder)
    forget_private_urls()


if __name__ == "__main__":
    main(*sys.argv[1:])
