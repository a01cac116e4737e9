"""Usage: pip_beside.py [--uv] [PIP OPTION]... REQUIREMENT...

Runs `pip install` beside the installed frameworks, which it never replaces. Their own requirements
hold where they can, and give way where they conflict with the request. Other packages that the request upsets
move to a release that fits, as they would have in one `pip install`. Runs on Python 3.5 and later.

With --uv, exact versions are put in place by uv, and pip runs only if that leaves something to resolve.

A Dockerfile holds no credentials. JETMATRIX_REQUIREMENTS, a JSON object, gives the whole of each requirement
whose URL has lost some.
"""

import email
import email.message
import functools
import glob
import json
import os
import re
import subprocess
import sys
import tempfile
from typing import TYPE_CHECKING, Iterator

from pip._vendor.packaging.requirements import InvalidRequirement, Requirement

if TYPE_CHECKING:
    from typing import Any, NoReturn  # noqa: F401

# jetmatrix fills these in for each image.
# By axis, the title of each of the cell's frameworks, and the distributions that own its folder.
KEPT = {}  # type: dict[str, tuple[str, tuple[str, ...]]]
# By axis, the distributions of the frameworks that the cell does not name.
FAMILIES = {}  # type: dict[str, tuple[str, ...]]
# By name, the packages that must be compiled against one of the cell's frameworks.
ADD_ONS = {}  # type: dict[str, dict[str, Any]]
# By name, the upper limits that the frameworks need and do not declare.
LIMITS = {}  # type: dict[str, str]
FRAMEWORKS = {name for _, names in KEPT.values() for name in names}
ASKED = os.path.abspath(__file__) + ".asked"  # what earlier calls asked for, a requirement a line
PRIVATE = json.loads(os.environ.pop("JETMATRIX_REQUIREMENTS", "{}"))


def normalised(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def installed() -> "dict[str, email.message.Message]":
    found = {}  # type: dict[str, email.message.Message]
    for folder in sys.path:
        for path in glob.glob(os.path.join(glob.escape(folder), "*.dist-info", "METADATA")):
            with open(path, encoding="utf-8", errors="replace") as stream:
                metadata = email.message_from_string(stream.read().partition("\n\n")[0])
            found.setdefault(normalised(metadata.get("Name", "")), metadata)
    return found


def declared(package: email.message.Message) -> Iterator[Requirement]:
    return filter(None, map(if_needed, package.get_all("Requires-Dist", [])))


@functools.lru_cache(maxsize=None)
def if_needed(line: str) -> "Requirement | None":
    """An older pip takes a millisecond to parse a line, and most lines are for extras."""
    if re.search(r";.*\bextra *== *.\w", line) and " or " not in line:
        return None
    try:
        requirement = Requirement(line)
    except InvalidRequirement:
        return None
    return requirement if not requirement.marker or requirement.marker.evaluate({"extra": ""}) else None


def requirements(name: str, packages: "dict[str, email.message.Message]") -> "Iterator[tuple[str, bool]]":
    """What `name` asks of the installed packages, and whether it has it."""
    for requirement in declared(packages[name]):
        package = packages.get(normalised(requirement.name))
        if package:
            is_met = requirement.specifier.contains(package["Version"], prereleases=True)
            yield requirement.name + str(requirement.specifier), is_met


def met_requirements(packages: "dict[str, email.message.Message]") -> "list[str]":
    """What the frameworks ask for and have. A requirement that was already overridden stays so."""
    frameworks = FRAMEWORKS & set(packages)
    limits = [
        line
        for name, line in sorted(LIMITS.items())
        if name in packages and Requirement(line).specifier.contains(packages[name]["Version"])
    ]
    return limits + [line for name in frameworks for line, is_met in requirements(name, packages) if is_met]


def upset(packages: "dict[str, email.message.Message]") -> "set[str]":
    return {name for name in packages if not all(is_met for _, is_met in requirements(name, packages))}


def name_in(requirement: str) -> str:
    return normalised(re.split(r"[^\w.-]", requirement)[0])


def kept_versions(packages: "dict[str, email.message.Message]") -> "dict[str, str]":
    """The version of each installed framework, under every name that could overwrite it."""
    return {
        name: packages[present]["Version"]
        for _, names in KEPT.values()
        for present in reversed(names)
        if present in packages
        for name in names
    }


def refuse(name: str, why: str) -> "NoReturn":
    sys.exit("{} cannot be installed in this cell. {}".format(name, why))


def build_of(package: email.message.Message) -> str:
    return str(package["Version"]).partition("+")[2]


def absent_add_ons(packages: "dict[str, email.message.Message]") -> "dict[str, str | None]":
    """Each with the page of the builds that fit its framework. That is empty for PyPI, and None for none."""
    pages = {}  # type: dict[str, str | None]
    for name, add_on in ADD_ONS.items():
        if name not in packages and add_on["framework"] in packages:
            local = build_of(packages[add_on["framework"]])
            if add_on["is_published"] and re.fullmatch(r"(cpu|cu\d+)?", local):
                pages[name] = local and add_on["links"].format(local=local)
            elif not add_on["is_asked"]:
                pages[name] = None
    return pages


def check_add_ons(pages: "dict[str, str | None]", named: "set[str]") -> None:
    """pip would install any build whose version fits, and its operators would then fail to load."""
    packages = installed()
    needed = named | {normalised(need.name) for it in packages.values() for need in declared(it)}
    for name, page in pages.items():
        add_on = ADD_ONS[name]
        is_other = (
            page and name in packages and build_of(packages[name]) != build_of(packages[add_on["framework"]])
        )
        if (page is None and name in needed) or (is_other and not add_on["is_asked"]):
            why = "PyPI's build does not fit the cell's {framework}. Add `{axis}: latest` to the block."
            refuse(name, why.format(**add_on))


def check_overwritten(before: "set[str]") -> None:
    """One of them may well be an empty shell that asks for another."""
    packages = installed()
    for axis, names in FAMILIES.items():
        present = [name for name in names if name in packages]
        inner = {normalised(need.name) for name in present for need in declared(packages[name])}
        rivals = [name for name in present if name not in inner]
        if len(rivals) > 1 and set(rivals) - before:
            why = "It and {} overwrite each other. Add `{}: latest` to the block, and one build serves both."
            refuse(rivals[0], why.format(rivals[1], axis))


def shadow(name: str, version: str, folder: str) -> None:
    """Shows pip this package as installed already, and as requiring nothing."""
    record = os.path.join(folder, "{}-{}.dist-info".format(name.replace("-", "_"), version))
    os.mkdir(record)
    with open(os.path.join(record, "METADATA"), "w") as stream:
        stream.write("Metadata-Version: 2.1\nName: {}\nVersion: {}\n".format(name, version))


def pip_install(arguments: "list[str]", constraints: "list[str]", folder: str) -> "tuple[int, bytes]":
    """Shows pip's progress, and returns its status and the errors, which are not yet shown."""
    path = os.path.join(folder, "constraints.txt")
    with open(path, "w") as stream:
        stream.write("\n".join(constraints))
    search_path = os.pathsep.join(filter(None, [folder, os.environ.get("PYTHONPATH")]))
    pip = subprocess.Popen(
        [sys.executable, "-m", "pip", "install", "--constraint", path]
        + [PRIVATE.get(word, word) for word in arguments],
        env=dict(os.environ, PYTHONPATH=search_path, PYTHONUNBUFFERED="1"),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    errors = []  # type: list[bytes]
    for line in pip.stdout or ():
        if errors or line.startswith(b"ERROR"):
            errors.append(line)
        else:
            show(line)
    return pip.wait(), b"".join(errors)


def show(output: bytes) -> None:
    sys.stdout.buffer.write(output)
    sys.stdout.buffer.flush()


def remember(lines: "list[str]") -> "dict[str, str]":
    """All that was asked for so far, by name. A later request takes the place of an earlier one."""
    with open(ASKED, "a+", encoding="utf-8") as stream:
        stream.writelines(line + "\n" for line in lines if not line.startswith("-"))
        stream.seek(0)
        return {name_in(line): line.strip() for line in stream}


def settle(
    arguments: "list[str]", upset_before: "set[str]", held: "list[str]", folder: str
) -> "tuple[int, bytes]":
    """Otherwise a stack would fail for the order in which its layers were built, and for nothing else."""
    asked, named = remember(arguments), set(map(name_in, arguments))
    for name in sorted(upset(installed()) - upset_before - named - FRAMEWORKS):
        packages = installed()
        if name not in upset(packages):  # it moved along with another
            continue
        show("Looking for a release of {} that fits.\n".format(name).encode())
        kept = [line for line in met_requirements(packages) if name_in(line) not in named] + held
        again = [*arguments, "--only-binary", name, asked.get(name, name)]
        status, errors = pip_install(again, kept, folder)
        if status and b"ResolutionImpossible" not in errors:
            return status, errors
        show(b"There is none, so it stays.\n" if status else errors)
    return 0, b""


def forget_private_urls() -> None:
    """pip records the URL that a package came from, with its query and its path."""
    private = set(map(name_in, PRIVATE))
    for folder in sys.path:
        for path in glob.glob(os.path.join(glob.escape(folder), "*.dist-info", "direct_url.json")):
            if normalised(os.path.basename(os.path.dirname(path)).split("-")[0]) in private:
                os.remove(path)


def swap_in(pins: "list[str]", upset_before: "set[str]") -> bool:
    """Whether that was all there is to do. If uv fails, pip will say why."""
    named = set(map(name_in, pins))
    if named & FRAMEWORKS or not all(re.fullmatch(r"[\w.-]+==[\w.]+", pin) for pin in pins):
        return False
    uv = [
        "uv",
        "pip",
        "install",
        "--quiet",
        "--python",
        sys.executable,
        "--no-deps",
        "--only-binary",
        ":all:",
    ]
    if subprocess.call(uv + pins, stderr=subprocess.DEVNULL):
        return False
    show("Installed {}\n".format(" ".join(pins)).encode())
    packages = installed()
    needs = [need for name in named for need in declared(packages[name])]
    lacks = any(need.extras or normalised(need.name) not in packages for need in needs)
    return not lacks and not upset(packages) - (upset_before - named) - FRAMEWORKS


def main(arguments: "list[str]") -> int:
    has_uv, arguments = "--uv" in arguments, [word for word in arguments if word != "--uv"]
    for word in arguments:
        if re.search(r"[#&]hidden-[0-9a-f]{12}\b", word) and word not in PRIVATE:
            sys.exit("This Dockerfile lacks the secret part of {}. Use `jetmatrix build`.".format(word))
    packages = installed()
    named, versions = set(map(name_in, arguments)), kept_versions(packages)
    for axis, (title, names) in KEPT.items():
        for name in (named & set(names) & set(versions)) - set(packages):
            refuse(name, "A second {} would overwrite the first. Choose one with `{}`.".format(title, axis))
    pages = absent_add_ons(packages)
    check_add_ons({name: page for name, page in pages.items() if name in named}, named)
    held = ["{}=={}".format(*pin) for pin in sorted(versions.items())]
    wanted = [line for line in met_requirements(packages) if name_in(line) not in named]
    if has_uv and swap_in(arguments, upset(packages)):
        remember(arguments)
        return 0
    arguments += ["--find-links=" + page for page in pages.values() if page]
    with tempfile.TemporaryDirectory() as folder:
        for name in set(versions) - named:
            shadow(name, versions[name], folder)
        for name in (name for name, page in pages.items() if page is None):
            shadow(name, "999", folder)  # or pip would try every release of it, and of what needs it
        status, errors = pip_install(arguments, held + wanted, folder)
        if status and wanted and b"ResolutionImpossible" in errors:
            show(b"Trying again, with the framework's own requirements set aside.\n")
            status, errors = pip_install(arguments, held, folder)
        if not status:
            show(errors)
            status, errors = settle(arguments, upset(packages), held, folder)
    forget_private_urls()
    show(errors)
    if not status:
        check_add_ons(pages, named)
        check_overwritten(set(packages))
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
