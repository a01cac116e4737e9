"""The host layer: a thin layer on the base with what is this host's own, so that no Dockerfile holds it."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from jetmatrix.backends.docker.build.bases import Base
from jetmatrix.backends.docker.build.context import digest, wheels_for
from jetmatrix.backends.docker.build.step import CARRIER, DOWNLOADS, SECRET
from jetmatrix.backends.pip_settings import SYSTEM_BUNDLE, PipSettings
from jetmatrix.backends.retry import SKIPPED_PAGE
from jetmatrix.credentials import public_url, secrets_in
from jetmatrix.errors import LabError
from jetmatrix.files import file_digest
from jetmatrix.images import recorder
from jetmatrix.images.render import LABEL, Stage
from jetmatrix.images.traits import Traits
from jetmatrix.images.urls import private_variables, sources_of, urls_of
from jetmatrix.plan.cell import Stack

_FOLDER = "/opt/jetmatrix"
WRAPPER = f"{_FOLDER}/run.sh"  # runs each RUN
RECORD = f"{_FOLDER}/installed.json"
_RECORDER = Path(recorder.__file__).parent
_BUNDLE = f"{_FOLDER}/ca.pem"
_APT_SETTINGS = "/etc/apt/apt.conf.d/90jetmatrix"
_CERTIFICATE = re.compile(rb"-----BEGIN CERTIFICATE-----.+?-----END CERTIFICATE-----", re.DOTALL)

# The recorder compiles in the installers' place: pip uses one core, and uv looks at every package each time.
# The URLs that a build needs may be secret, so this script sets them before each RUN. BuildKit mounts them.
# The classic builder keeps only its predefined proxy arguments out of the history and the cache key, so there
# one that no installer needs carries them.
_PIP_LOG = "JETMATRIX_PIP_LOG"
_GIVEN = "JETMATRIX_RECORD"  # for the recorder, which follows each RUN
_UNPACK = f"""\
case "${CARRIER}" in "export "*) eval "${CARRIER}"; unset {CARRIER};; esac
[ ! -s /run/secrets/{SECRET} ] || . /run/secrets/{SECRET}
[ -n "${_GIVEN}" ] || exec "$@"
began=$(date +%s.%N) given=${_GIVEN}
unset {_GIVEN}
[ -z "${_PIP_LOG}" ] || export PIP_LOG="${_PIP_LOG}"
[ -z "${DOWNLOADS}" ] || set -- sh {_FOLDER}/downloads.sh "${DOWNLOADS}" "$@"
PIP_COMPILE=0 UV_COMPILE_BYTECODE=0 "$@"
status=$?
if [ -n "${_PIP_LOG}" ]; then
    [ $status = 0 ] || grep -s '{SKIPPED_PAGE}' "${_PIP_LOG}"
    rm -f "${_PIP_LOG}"
fi
[ $status = 0 ] && command -v python3 > /dev/null || exit $status
{_GIVEN}=$given exec python3 -B {_FOLDER}/record.py "$began"
""".encode()


@dataclass(frozen=True)
class HostLayer:
    stage: Stage
    variables: Mapping[str, str] = field(repr=False)  # for each later stage; no image keeps them
    secrets: tuple[str, ...] = field(repr=False)


def host_layer_for(stack: Stack, base: Base, pip: PipSettings, wheels: Path | None) -> HostLayer:
    files: dict[str, Path | bytes] = {WRAPPER: _UNPACK, _APT_SETTINGS: _apt_settings(pip)}
    files |= {f"{_FOLDER}/{name}": _RECORDER / name for name in ("downloads.sh", "offers.py", "record.py")}
    files[RECORD] = b"{}"  # the base may be an image of ours
    variables: dict[str, str] = {}
    if wheels:
        files |= {f"{_FOLDER}/wheels/{path.name}": path for path in wheels_for(stack, wheels)}
        variables |= {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": f"{_FOLDER}/wheels"}
    else:
        if Traits(stack, offline=False).installs_packages:
            pip.require_index()
        # Another index may serve other packages, so it makes other images. Another password does not.
        files[f"{_FOLDER}/indexes.sha256"] = digest({}, *map(public_url, pip.sources)).encode()
    if pip.ca_bundle:
        files[_BUNDLE] = certificates(pip.ca_bundle)
        variables |= dict.fromkeys(("CURL_CA_BUNDLE", "PIP_CERT", "SSL_CERT_FILE"), _BUNDLE)
    carried = {
        **({} if wheels else pip.index_variables()),
        **pip.timeout_variables(),
        **private_variables(stack),
    }
    return HostLayer(
        Stage("site", _instructions(base, variables), {f"root{path}": file for path, file in files.items()}),
        {**pip.proxies, **carried},
        secrets_in([*pip.urls, *urls_of(stack)]),
    )


def for_recorder(stack: Stack, stage: str, pip: PipSettings) -> dict[str, str]:
    sources = sources_of(stack)
    checked = {wheel.url: wheel.sha256 for wheel in stack.wheels}
    given = {
        "stage": stage,
        "options": sources.options.get(stage, []),
        "public": {url: public_url(url) for url in (*pip.sources, *sources.urls)},
        "direct": {
            name: (f"file:{it.name}", file_digest(it))
            if isinstance(it, Path)
            else (it, checked.get(it) or "")
            for name, it in sources.direct.items()
        },
    }
    return {_GIVEN: json.dumps(given)}


def asking_for_pip_log(variables: Mapping[str, str]) -> dict[str, str]:
    return {**variables, _PIP_LOG: "/tmp/jetmatrix-pip.log"}


def _instructions(base: Base, variables: Mapping[str, str]) -> str:
    lines = [f"LABEL {LABEL}=image", "COPY root /"]
    if variables:
        lines.append(" ".join(["ENV", *(f"{name}={value}" for name, value in variables.items())]))
    lines.append(f"SHELL {json.dumps(['/bin/sh', WRAPPER, *base.shell])}")
    return "".join(f"{line}\n" for line in lines)


def _apt_settings(pip: PipSettings) -> bytes:
    authorities = f'Acquire::https::CaInfo "{_BUNDLE}";\n' if pip.ca_bundle else ""
    return f'Acquire::Retries "3";\n{authorities}'.encode()


def certificates(bundle: Path) -> bytes:
    """With the system's, since pip's may vouch for its index alone. A bundle's private key is left behind."""
    try:
        text = b"".join(path.read_bytes() for path in (bundle, SYSTEM_BUNDLE) if path.exists())
    except OSError as error:
        raise LabError(f"cannot read the CA bundle {error.filename}: {error.strerror}") from error
    return b"\n".join([*dict.fromkeys(_CERTIFICATE.findall(text)), b""])
