"""The host's package indexes, certificates and proxies, for installers that run where its files are not."""

import math
import netrc
import os
import ssl
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from urllib.parse import quote, urlsplit

from pip._internal.configuration import Configuration
from pip._internal.exceptions import ConfigurationError

from jetmatrix.errors import LabError

SYSTEM_BUNDLE = Path("/etc/ssl/certs/ca-certificates.crt")

_PROXIES = ("http_proxy", "https_proxy", "no_proxy", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")
_BUNDLE_VARIABLES = ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE")
_LOCAL_AUTHORITIES = Path("/usr/local/share/ca-certificates")  # what update-ca-certificates adds
_SOURCES = ("index-url", "extra-index-url", "find-links", "no-index")
_OPTIONS = (*_SOURCES, "trusted-host", "cert", "proxy", "default-timeout", "timeout")


@dataclass(frozen=True)
class PipSettings:
    """URLs keep their credentials. Indexes and links that are folders of the host are left out."""

    index: str | None = field(default=None, repr=False)
    extra_indexes: tuple[str, ...] = field(default=(), repr=False)
    find_links: tuple[str, ...] = field(default=(), repr=False)
    trusted_hosts: tuple[str, ...] = ()
    timeout: str | None = None
    ca_bundle: Path | None = None
    proxies: Mapping[str, str] = field(default_factory=dict, repr=False)
    is_offline: bool = False  # pip here asks no index, or has a folder in place of the public one

    @property
    def sources(self) -> tuple[str, ...]:
        return (*filter(None, [self.index]), *self.extra_indexes, *self.find_links)

    @property
    def urls(self) -> tuple[str, ...]:
        proxies = (url for name, url in self.proxies.items() if name.lower() != "no_proxy")
        return (*self.sources, *proxies)

    def require_index(self) -> None:
        """Otherwise a build would ask the public index, where a private name may be a stranger's package."""
        if self.is_offline:
            hint = "Put the wheels in one folder and name it in `build: {wheels: FOLDER}`."
            raise LabError("pip is set to `no-index` or to a local folder, which no build can use", hint=hint)

    def timeout_variables(self) -> dict[str, str]:
        return dict.fromkeys(("PIP_DEFAULT_TIMEOUT", "UV_HTTP_TIMEOUT"), self.timeout) if self.timeout else {}

    def index_variables(self) -> dict[str, str]:
        """Points pip and uv at the same indexes."""
        variables = {
            "PIP_INDEX_URL": self.index,
            "PIP_EXTRA_INDEX_URL": " ".join(self.extra_indexes),
            "PIP_FIND_LINKS": " ".join(self.find_links),
            "PIP_TRUSTED_HOST": " ".join(self.trusted_hosts),
            "UV_DEFAULT_INDEX": self.index,
            "UV_INDEX": " ".join(self.extra_indexes),
            "UV_INDEX_STRATEGY": "unsafe-best-match" if self.extra_indexes else None,  # as pip pools them
            "UV_FIND_LINKS": ",".join(self.find_links),
            "UV_INSECURE_HOST": " ".join(self.trusted_hosts),
        }
        return {name: value for name, value in variables.items() if value}


def host_pip_settings() -> PipSettings:
    """What `pip install` would use here, from its files and the environment."""
    options = _pip_options()
    proxies = {name: os.environ[name] for name in _PROXIES if os.environ.get(name)}
    if proxy := options.get("proxy"):
        proxies = {"http_proxy": proxy, "https_proxy": proxy, **proxies}
    index = next(iter(_remote_urls(options.get("index-url", ""))), None)
    has_no_index = options.get("no-index", "").lower() in ("1", "y", "yes", "t", "true", "on")
    return PipSettings(
        index=index,
        extra_indexes=_remote_urls(options.get("extra-index-url", "")),
        find_links=_remote_urls(options.get("find-links", "")),
        trusted_hosts=tuple(options.get("trusted-host", "").split()),
        timeout=_whole_seconds(options.get("timeout")),
        ca_bundle=_ca_bundle(options),
        proxies=proxies,
        is_offline=has_no_index or ("index-url" in options and not index),
    )


def _pip_options() -> dict[str, str]:
    configuration, options = Configuration(isolated=False), {}
    try:
        configuration.load()
    except ConfigurationError:  # its own message may quote a line with a password
        hint = "Run `pip config list` to see what is wrong."
        raise LabError("pip cannot read its settings", hint=hint) from None
    for section, name in product(("global", "install", ":env:"), _OPTIONS):  # the later one wins
        with suppress(ConfigurationError):
            if value := configuration.get_value(f"{section}.{name}"):
                options[name.removeprefix("default-")] = value
    return options


def _whole_seconds(timeout: str | None) -> str | None:
    """pip takes 60.0 and 0.5, and uv does not."""
    try:
        return str(math.ceil(float(timeout))) if timeout else None
    except (ValueError, OverflowError):
        raise LabError(f"pip's timeout is {timeout!r}, which is not a number of seconds") from None


def _remote_urls(value: str) -> tuple[str, ...]:
    return tuple(
        _with_netrc_login(url) for url in value.split() if url.lower().startswith(("http://", "https://"))
    )


def _with_netrc_login(url: str) -> str:
    try:
        parts = urlsplit(url)
        login = netrc.netrc(os.environ.get("NETRC")).hosts.get(parts.hostname or "")
    except (OSError, ValueError, netrc.NetrcParseError):  # pip, too, goes on without it
        return url
    if login is None or "@" in parts.netloc:
        return url
    user, password = quote(login[0], safe=""), quote(login[2] or "", safe="")
    return parts._replace(netloc=f"{user}:{password}@{parts.netloc}").geturl()


def _ca_bundle(options: Mapping[str, str]) -> Path | None:
    """None where the host trusts only the public authorities."""
    named = [options.get("cert"), *map(os.environ.get, _BUNDLE_VARIABLES)]
    if any(_LOCAL_AUTHORITIES.rglob("*.crt")):
        named += [str(SYSTEM_BUNDLE), ssl.get_default_verify_paths().cafile]
    paths = (Path(name).expanduser() for name in named if name)
    return next((path for path in paths if path.is_file()), None)
