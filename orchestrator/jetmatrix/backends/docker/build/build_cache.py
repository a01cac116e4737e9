"""BuildKit keeps a layer after its image has gone, and before Docker 23 it never frees one by itself."""

import re
from typing import Any

from jetmatrix.backends.docker.build.host_layer import WRAPPER
from jetmatrix.backends.docker.build.step import DOWNLOADS_FOLDER
from jetmatrix.backends.docker.engine.connection import Engine, engine_errors

# The two copies of a context that came as an archive. No later build can use them.
_CONTEXT = re.compile(r"http url http://(build-context-|buildkit-session/)|copy /context /$|fileop target$")
_COMMAND = "mount / from exec "
_DOWNLOADS = f"cached mount {DOWNLOADS_FOLDER} "
_IDS_AT_ONCE = 100


def prune_build_cache(engine: Engine, *, with_downloads: bool = True) -> None:
    """Frees what jetmatrix's builds left there. BuildKit keeps whatever an image or a running build uses."""
    if engine.is_podman:
        return
    with engine_errors("free the build cache"):
        answer = engine.api.get(f"{engine.api.base_url}/system/df", params={"type": "build-cache"})
        answer.raise_for_status()
        records = answer.json().get("BuildCache") or []
        downloads = {it["ID"] for it in records if it["Description"].startswith(_DOWNLOADS)}
        ids = sorted(_ours(records) | (downloads if with_downloads else set()))
        for start in range(0, len(ids), _IDS_AT_ONCE):
            filters: Any = {"id": "|".join(ids[start : start + _IDS_AT_ONCE])}
            engine.api.prune_builds(filters=filters)


def _ours(records: list[dict[str, Any]]) -> set[str]:
    """A record has no label. Only those of our commands can be told, and the rest by their place."""
    descriptions = {record["ID"]: record["Description"] for record in records}
    parents = {record["ID"]: _parent(record) for record in records}
    # Docker 20.10 records each layer of a FROM image once more, and holds on to it when the image has gone.
    gone = {it["ID"] for it in records if it["Description"].startswith("from local") and not it["Shared"]}

    def lineage(id_: str) -> list[str]:
        return [id_, *lineage(parents[id_])] if id_ in parents else []

    def is_layer(id_: str) -> bool:
        commands = [descriptions[it] for it in lineage(id_) if descriptions[it].startswith(_COMMAND)]
        return WRAPPER in commands[0] if commands else not gone.isdisjoint(lineage(id_))

    layers = {layer for id_ in filter(is_layer, parents) for layer in lineage(id_)}
    return layers | {id_ for id_, text in descriptions.items() if not parents[id_] and _CONTEXT.match(text)}


def _parent(record: dict[str, Any]) -> str:
    """Some engines write a space before the newer key."""
    return str(record.get("Parent") or (record.get("Parents") or record.get(" Parents") or [""])[0])
