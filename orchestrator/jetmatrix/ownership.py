"""Whether a file is jetmatrix's to replace or delete: it wrote the file, and nobody has edited it since.

A file says so itself, in a comment that holds its checksum, so that this survives git and CI artifacts.
A format without comments has its checksum in a hidden file beside it.
"""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from jetmatrix.errors import InputError
from jetmatrix.files import shortest, write_atomically, write_in_pieces
from jetmatrix.text import first_few

_SEAL = "jetmatrix replaces this file unless you edit it. Checksum: "
_SEAL_LINE = re.compile(rb"^(?:# |<!-- )%b(\w+)(?: -->)?\n" % re.escape(_SEAL.encode()), re.MULTILINE)
_MARKUP = (".html", ".md", ".svg")
_WITHOUT_COMMENTS = (".csv", ".json")
_LARGEST = 1 << 28

# How each kind of file began in the first release, which wrote no checksums.
_UNSEALED = re.compile(
    rb"# Written by `jetmatrix render`\. To change it, edit the matrix\.\n"
    rb"|# A wheel here is a link to your own, so that the folder can be built by hand\.\n"
    rb"\*\.whl\n\.gitignore\Z"
    rb"|<!doctype html>\n.{0,500}<title>\w+ compatibility \xc2\xb7 jetmatrix</title>"
    rb"|# Compatibility\n\n(?:From [\d,]+ runs?, up to \d{4}-|No cell has been recorded yet\.)"
    rb'|<svg [^\n]*role="img" aria-label=[^\n]*\n<title>[^\n]*\n<clipPath id="round">'
    rb"|id,hardware,backend,platform,device,state,label,outcome,stale,"
    rb'|\{\n "format": 1,\n "drawn": ',
    re.DOTALL,
)


def is_ours(path: Path) -> bool:
    """Also true where there is no file yet."""
    if not os.path.lexists(path):
        return True
    if not _is_plain(path):
        return False
    if checksums := _checksums(path):
        return _checksum(_lines(path)) in checksums
    return bool(_UNSEALED.match(b"".join(_lines(path)).strip()))


def is_sealed(path: Path) -> bool:
    """Whether `path` is a page or a badge that jetmatrix drew, unedited."""
    return path.suffix in _MARKUP and _checksum(_lines(path)) in _checksums(path)


def has_checksum(path: Path) -> bool:
    return bool(_checksums(path))


def refuse_to_replace(paths: Iterable[Path], option: str) -> None:
    """Raises InputError if there are any `paths`. `option` sends the output somewhere else."""
    if names := [shortest(path) for path in paths]:
        it, was = ("them", "they were") if names[1:] else ("it", "it was")
        raise InputError(
            f"{first_few(names, 5)} would be replaced, but jetmatrix did not write {it}, "
            f"or {was} edited since",
            hint=f"Nothing was changed. Move or delete {it}, or choose another folder with {option}.",
        )


def sealed(name: str, content: str) -> str:
    """`content`, with its checksum in a last line if its format allows one."""
    return b"".join(_sealed_lines(name, [content])).decode()


def write_ours(path: Path, content: str | Iterable[str]) -> None:
    """The caller has asked `is_ours`. A whole text that is already in the file does not touch it."""
    if not isinstance(content, str):
        write_in_pieces(path, _sealed_lines(path.name, content))
        return
    lines = list(_sealed_lines(path.name, [content]))
    if path.suffix in _WITHOUT_COMMENTS:  # both count, in case of a crash between the two writes
        write_atomically(_beside(path), f"{_checksum(lines)}\n{_checksum(_lines(path))}\n")
    if list(_lines(path)) != lines:
        write_in_pieces(path, lines)


def _sealed_lines(name: str, pieces: Iterable[str]) -> Iterator[bytes]:
    digest, suffix = hashlib.sha256(), os.path.splitext(name)[1]
    for line in _in_lines(pieces):
        digest.update(_as_counted(line))
        yield line
    if suffix not in _WITHOUT_COMMENTS:
        seal = _SEAL + digest.hexdigest()[:16]
        yield (f"<!-- {seal} -->\n" if suffix in _MARKUP else f"# {seal}\n").encode()


def _in_lines(pieces: Iterable[str]) -> Iterator[bytes]:
    """The last one gets a line end too."""
    begun: list[str] = []
    for piece in pieces:
        *ends, rest = str(piece).split("\n")
        for end in ends:
            yield "".join((*begun, end, "\n")).encode()
            begun.clear()
        begun.append(rest)
    if last := "".join(begun):
        yield f"{last}\n".encode()


def _lines(path: Path) -> Iterator[bytes]:
    """None of a file that cannot be read. Git may have changed the line ends, which is no edit."""
    with suppress(OSError):
        if _is_plain(path):
            with path.open("rb") as stream:
                yield from (line.replace(b"\r\n", b"\n") for line in stream)


def _is_plain(path: Path) -> bool:
    return os.path.isfile(path) and os.access(path, os.R_OK) and os.path.getsize(path) < _LARGEST


def _checksums(path: Path) -> list[str]:
    if path.suffix in _WITHOUT_COMMENTS:
        return b"".join(_lines(_beside(path))).decode(errors="replace").split()
    return [found[1].decode() for line in _lines(path) if (found := _SEAL_LINE.match(line))]


def _checksum(lines: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    for line in lines:
        digest.update(_as_counted(line))
    return digest.hexdigest()[:16]


def _as_counted(line: bytes) -> bytes:
    line = line.replace(b"\r\n", b"\n")
    return b"" if _SEAL_LINE.match(line) else line


def _beside(path: Path) -> Path:
    return path.with_name(f".{path.name}.checksum")
