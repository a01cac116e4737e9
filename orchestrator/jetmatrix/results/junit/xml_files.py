"""A report's bytes into XML elements, or an error that names the file and says what is wrong with it."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.parsers.expat import errors as expat

from jetmatrix.errors import InputError
from jetmatrix.files import file_digest

MAX_BYTES = 256 * 1024 * 1024
_CHUNK = 512 * 1024
ROOTS = ("testsuites", "testsuite")

# Which UTF a file is in is read from its bytes: a shell recodes it, and leaves this line as it was.
_DECLARED_ENCODING = re.compile(rb"""\s*<\?xml[^>]*?encoding\s*=\s*["'](?!(?i:utf))([\w.-]+)""")
_FIRST_TAG = re.compile(r"<!--.*?(?:-->|\Z)|<(?:[\w.-]+:)?([A-Za-z_][\w.-]*)[\s/>]", re.DOTALL)
_CUT_SHORT = {
    expat.codes[message]
    for message in (
        expat.XML_ERROR_NO_ELEMENTS,
        expat.XML_ERROR_UNCLOSED_TOKEN,
        expat.XML_ERROR_UNCLOSED_CDATA_SECTION,
        expat.XML_ERROR_PARTIAL_CHAR,
    )
}


class _DoctypeError(Exception):
    pass


class _Builder(ElementTree.TreeBuilder):
    """`iterparse` takes no builder that can refuse a DOCTYPE."""

    def __init__(self) -> None:
        super().__init__()
        self.events: list[tuple[bool, ElementTree.Element]] = []

    def doctype(self, *_: str | None) -> None:
        raise _DoctypeError

    def start(self, tag: Any, attributes: Any, /) -> ElementTree.Element:
        self.events.append((True, element := super().start(tag.rpartition("}")[2], attributes)))
        return element

    def end(self, tag: Any, /) -> ElementTree.Element:
        self.events.append((False, element := super().end(tag.rpartition("}")[2])))
        return element


def events(path: Path) -> Iterator[tuple[bool, ElementTree.Element]]:
    """Each element as it begins, with True, and as it ends. No tag has a namespace."""
    parser = ElementTree.XMLParser(target=(builder := _Builder()))
    try:
        for chunk in _chunks(path):
            parser.feed(chunk)
            yield from builder.events
            builder.events.clear()
        parser.close()
        yield from builder.events
    except _DoctypeError:
        raise InputError(f"{path} has a DOCTYPE", hint="JUnit needs none, so none is read.") from None
    except UnicodeEncodeError as error:  # half a surrogate pair, which some codecs can hold
        raise InputError(f"{path} is not well-formed XML: {error.reason}") from error
    except ElementTree.ParseError as error:
        if error.code in _CUT_SHORT:
            hint = "The tool that wrote it was stopped, or a copy did not finish."
            raise InputError(f"{path} is truncated: {error}", hint=hint) from error
        raise InputError(f"{path} is not well-formed XML: {error}") from error


def is_other_xml(path: Path) -> bool:
    """True only on evidence, so that a report cut off in its first bytes is not passed over."""
    head = _read(path, 64 * 1024)
    text = head.decode(json.detect_encoding(head), errors="replace")
    tags = (match[1] for match in _FIRST_TAG.finditer(text) if match[1])
    return next(tags, ROOTS[0]) not in ROOTS


def digest(path: Path) -> str:
    _head(path)
    return file_digest(path)[:12]


def _head(path: Path) -> bytes:
    """Raises InputError for a file that is too large or cannot be read."""
    if os.path.isfile(path) and path.stat().st_size > MAX_BYTES:
        hint = "Split the report, or keep the tests' output out of it."
        raise InputError(f"{path} is larger than {MAX_BYTES // 2**20} MiB", hint=hint)
    return _read(path, 1024)


def _read(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as stream:
            return stream.read(min(limit, path.stat().st_size))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error


def _chunks(path: Path) -> Iterator[str]:
    """The text, without the blanks before it."""
    head = _head(path)
    declared = _DECLARED_ENCODING.match(head)
    encoding = declared[1].decode() if declared else json.detect_encoding(head)
    try:
        with path.open(encoding=encoding, newline="") as stream:
            chunks = iter(lambda: stream.read(_CHUNK), "")
            if not (first := next(filter(None, map(str.lstrip, chunks)), "")):
                raise InputError(
                    f"{path} is empty", hint="The tool that was to write it may have been killed."
                )
            yield first
            yield from chunks
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except LookupError as error:
        raise InputError(f"{path} declares the unknown encoding '{encoding}'") from error
    except UnicodeError as error:
        hint = "It is truncated, or saved in an encoding that its first line does not declare."
        raise InputError(
            f"{path} is not valid {encoding}: {getattr(error, 'reason', error)}", hint=hint
        ) from error
