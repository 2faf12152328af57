"""Reading within a size limit, and writing that never leaves half a file."""

import io
import os
import secrets
import sys
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from askwise.util.errors import AskwiseError

Arrays = dict[str, NDArray[Any]]
MAX_ARRAY_MEGABYTES = 2000


def open_to_read(path: Path) -> BinaryIO:
    if not path.is_file():
        raise AskwiseError(f"{path}: there is no such file. Check the path.")
    return path.open("rb")


def read_bytes(path: Path, max_megabytes: int) -> bytes:
    with open_to_read(path) as file:
        if path.stat().st_size > max_megabytes * 1_000_000:
            raise AskwiseError(f"{path}: the file is over the limit of {max_megabytes} MB. Make it smaller.")
        return file.read()


def is_sqlite_file(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"


def decode(content: bytes, path: Path) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise AskwiseError(f"{path}:{line}: this is not UTF-8 text. Save the file as UTF-8.") from None


@contextmanager
def replacing(path: Path, private: bool = False) -> Iterator[BinaryIO]:
    """Gives a file that takes the place of `path` only once it is whole. Only its owner can read a `private` one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft, mode = path.with_name(f".{path.name}.{secrets.token_hex(4)}"), 0o600 if private else 0o666
    nameless = _nameless_file(path.parent, mode)
    try:
        with nameless or open(draft, "xb", opener=partial(os.open, mode=mode)) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
            if nameless:  # any `src_dir_fd` makes Python follow the link
                os.link(f"/proc/self/fd/{file.fileno()}", draft, src_dir_fd=file.fileno())
        draft.replace(path)
        sync_folder(path.parent)
    finally:
        draft.unlink(missing_ok=True)


def _nameless_file(folder: Path, mode: int) -> BinaryIO | None:
    """Opens a file of which a killed process leaves nothing. Only Linux can, and not on every file system."""
    if sys.platform == "linux" and Path("/proc/self/fd").is_dir():
        with suppress(OSError):
            return open(os.open(folder, os.O_TMPFILE | os.O_WRONLY, mode), "wb")
    return None


def sync_folder(folder: Path) -> None:
    """Makes a folder's new names outlast a loss of power. Windows, and some file systems, have no such step."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)


@contextmanager
def creating(path: Path, private: bool = False) -> Iterator[BinaryIO]:
    """Works as `replacing` does, but refuses a file that the user has already."""
    if path.exists():
        raise AskwiseError(f"{path} exists already. Choose another name, or remove it.")
    with replacing(path, private) as file:
        yield file


def nest(parts: Mapping[str, Arrays]) -> Arrays:
    return {f"{part}.{name}": array for part, arrays in parts.items() for name, array in arrays.items()}


def unnest(arrays: Arrays, deep: bool = False) -> dict[str, Arrays]:
    """A part's name may hold dots or, if it is `deep`, the part may itself be nested."""
    parts: dict[str, Arrays] = {}
    for key, array in arrays.items():
        part, _, name = key.partition(".") if deep else key.rpartition(".")
        parts.setdefault(part, {})[name] = array
    return parts


def pack_arrays(arrays: Mapping[str, NDArray[Any]]) -> bytes:
    packed = io.BytesIO()
    np.savez_compressed(packed, **dict(sorted(arrays.items())))  # type: ignore[arg-type]
    return packed.getvalue()


def read_arrays(path: Path) -> Arrays:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_ARRAY_MEGABYTES * 1_000_000:
                raise ValueError(f"they unpack to more than {MAX_ARRAY_MEGABYTES} MB")
        with np.load(path, allow_pickle=False) as arrays:
            return dict(arrays)
    except (OSError, ValueError, EOFError, MemoryError, zipfile.BadZipFile, zlib.error) as error:
        raise AskwiseError(f"{path}: cannot read the arrays ({error}). Restore the file, or train again.") from None
