"""Frozen dataclasses of arrays, stored as ``.npz`` with a JSON header and no pickle.

``model.npz`` and the files that pass between stages all take this form. See docs/models.md.
"""

import dataclasses
import json
import zipfile
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from pydantic import ConfigDict, TypeAdapter

from pcakit.arrays import Array
from pcakit.errors import InputError

T = TypeVar("T")

FORMAT = 1
_ARRAY = "$array"


def save(path: Path, content: object, *, app: str) -> None:
    """Store dataclasses, sequences, dictionaries, arrays and JSON's own values, nested freely."""
    arrays: dict[str, Any] = {}

    def plain(value: object, place: str) -> object:
        if isinstance(value, np.ndarray):
            key = place if place not in arrays else f"{place}#{len(arrays)}"
            arrays[key] = value
            return {_ARRAY: key}
        if dataclasses.is_dataclass(value):
            fields = (field.name for field in dataclasses.fields(value))
            return {name: plain(getattr(value, name), f"{place}.{name}") for name in fields}
        if isinstance(value, dict):
            return {key: plain(item, place) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [plain(item, place) for item in value]
        return value.item() if isinstance(value, np.generic) else value

    tree = plain(content, "content")
    header = {"format": FORMAT, "app": app, "pcakit": version("pcakit"), "content": tree}
    with path.open("wb") as file:
        np.savez(file, allow_pickle=False, header=np.array(json.dumps(header)), **arrays)


def load(path: Path, kind: type[T], *, app: str) -> T:
    """Read what `save` wrote for ``app``, checked against the annotations of ``kind``."""
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file) as stored:
            _refuse_compressed(stored.zip)
            text = str(stored["header"])
            _check_origin(path, json.loads(text), app)

            def with_arrays(node: dict[str, Any]) -> dict[str, Any] | Array:
                return stored[node[_ARRAY]] if node.keys() == {_ARRAY} else node

            tree = json.loads(text, object_hook=with_arrays)["content"]
        # Only a container accepts the configuration that lets arrays through.
        container: Any = list[kind]  # type: ignore[valid-type]
        checker = TypeAdapter[list[T]](container, config=ConfigDict(arbitrary_types_allowed=True))
        return checker.validate_python([tree])[0]
    except InputError:
        raise
    except (zipfile.BadZipFile, EOFError, KeyError, MemoryError, TypeError, ValueError) as error:
        raise InputError(
            f"{path} is damaged, or pcakit did not write it. Copy it again, or refit it with "
            f"`pcakit-{app} run`."
        ) from error


def _refuse_compressed(archive: zipfile.ZipFile | None) -> None:
    """We store members as they are, so that no file unpacks to more than its own size."""
    if archive is None or any(item.compress_type for item in archive.infolist()):
        raise ValueError("compressed member")


def _check_origin(path: Path, header: dict[str, Any], app: str) -> None:
    if header["format"] > FORMAT:
        raise InputError(
            f"{path} is in format {header['format']}, and this pcakit reads up to format "
            f"{FORMAT}. Upgrade pcakit."
        )
    if header["app"] != app:
        raise InputError(
            f"{path} belongs to the {header['app']} app, not to {app}. "
            f"Use it with `pcakit-{header['app']}`."
        )
