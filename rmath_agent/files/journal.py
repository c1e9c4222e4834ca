"""An append-only JSON Lines file of results, from which a run resumes."""

import hashlib
import json
import os
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, Self

from rmath_agent.errors import InputError
from rmath_agent.files.atomic import replacing, write_error

_VERSION = 1


class Journal:
    """One row for each id, in the order they finished. Use it in a `with` block.

    A row is the result plus `id` and `text_hash`, and `retryable` where it is to be redone. The settings
    that made the rows are kept beside the file, in NAME.settings.json.
    """

    def __init__(self, path: str | os.PathLike[str], settings: Mapping[str, object]) -> None:
        from filelock import FileLock, Timeout

        self.path = Path(path)
        self._index: dict[str, tuple[str, int]] = {}  # id -> text hash, offset
        self._guard = threading.Lock()
        if self.path.exists() and not self.path.is_file():
            raise InputError(f"Cannot write {self.path}: it is not an ordinary file.")
        with ExitStack() as stack:
            try:
                self.path.parent.mkdir(parents=True, exist_ok=True)
                stack.enter_context(FileLock(f"{self.path.resolve()}.lock", timeout=0, thread_local=False))
                self._settle(json.loads(json.dumps(dict(settings), default=str)))
                self.path.touch()
                self._recover()
                self._file = stack.enter_context(self.path.open("ab", buffering=0))
            except Timeout:
                raise InputError(
                    f"Another run is writing {self.path}. Wait, or choose another file."
                ) from None
            except OSError as error:
                raise write_error(self.path, error) from None
            self._resources = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._guard:
            with suppress(OSError):
                os.fsync(self._file.fileno())
            self._resources.close()

    def __len__(self) -> int:
        return len(self._index)

    def done(self, id: str, text: str) -> bool:
        """Whether the id has its row. Refuses a text that is not the one the row was made from."""
        if id in self._index and self._index[id][0] != _hash(text):
            raise InputError(
                f"The text of id {id!r} has changed since {self.path} was written. "
                "Remove that row from it, or choose another output."
            )
        return id in self._index

    def add(self, id: str, text: str, result: Mapping[str, object], *, retryable: bool = False) -> None:
        """Append the row, whole or not at all. A retryable row is dropped when the run next resumes."""
        row: dict[str, object] = {"id": id, **result, "text_hash": _hash(text)}
        row["id"] = id
        if retryable:
            row["retryable"] = True
        # Lone surrogates, which JSON input can hold, are written as the escapes they came from.
        line = (json.dumps(row, ensure_ascii=False) + "\n").encode("utf-8", "backslashreplace")
        with self._guard:
            if id in self._index:
                raise InputError(f"Duplicate id {id!r}: {self.path} already has its row.")
            offset = self._file.seek(0, os.SEEK_END)
            try:
                while line:
                    line = line[self._file.write(line) :]
            except OSError as error:
                with suppress(OSError):
                    self._file.truncate(offset)
                raise write_error(self.path, error) from None
            self._index[id] = (_hash(text), offset)

    def rows(self, ids: Iterable[str] | None = None) -> Iterator[dict[str, Any]]:
        """Every row, or the rows of those ids that have one, in the order given."""
        with self.path.open("rb") as stream:
            for id in list(self._index) if ids is None else ids:
                if id in self._index:
                    stream.seek(self._index[id][1])
                    yield json.loads(stream.readline())

    def _settle(self, settings: dict[str, Any]) -> None:
        """Record the settings of a new run, or hold a resumed one to them."""
        record = Path(f"{self.path.resolve()}.settings.json")
        if not self.path.exists() or self.path.stat().st_size == 0:
            with replacing(record) as stream:
                stream.write(json.dumps({"version": _VERSION, "settings": settings}, indent=1).encode())
            return
        try:
            stored = json.loads(record.read_bytes())
            version, before = stored["version"], dict(stored["settings"])
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            raise InputError(
                f"{self.path} exists, and cannot be resumed without a readable {record.name} beside it. "
                "Remove it, or choose another output."
            ) from None
        if version != _VERSION:
            raise InputError(f"{self.path} is in format {version}, and this release resumes only {_VERSION}.")
        changes = [
            f"{name} was {before.get(name)!r} and is now {settings.get(name)!r}"
            for name in sorted(before.keys() | settings.keys())
            if before.get(name) != settings.get(name)
        ]
        if not changes:
            return
        if any(not row.get("retryable") for _, row in self._scan()):
            raise InputError(f"Cannot resume {self.path}: {'; '.join(changes)}. Choose another output.")
        self.path.write_bytes(b"")  # It holds only failures, which the new settings may well be the cure for.
        self._settle(settings)

    def _recover(self) -> None:
        """Index the finished rows, and rewrite the file if it holds anything else."""
        size, whole = 0, True
        for line, row in self._scan():
            if row.get("retryable"):
                continue
            if row["id"] in self._index:
                raise InputError(f"{self.path} has two rows with id {row['id']!r}. Remove one.")
            self._index[row["id"]] = (row["text_hash"], size)
            whole = line.endswith(b"\n")
            size += len(line) + (not whole)
        if whole and size == self.path.stat().st_size:
            return
        with replacing(self.path) as stream:
            stream.writelines(
                line.removesuffix(b"\n") + b"\n" for line, row in self._scan() if not row.get("retryable")
            )

    def _scan(self) -> Iterator[tuple[bytes, dict[str, Any]]]:
        """Each line with its row, leaving out blank lines and a torn last one."""
        with self.path.open("rb") as stream:
            for number, line in enumerate(stream, 1):
                if (row := _parse(line)) is not None:
                    yield line, row
                elif line.strip() and line.endswith(b"\n"):
                    raise InputError(f"Line {number} of {self.path} is not a result row. Remove that line.")


def _parse(line: bytes) -> dict[str, Any] | None:
    with suppress(ValueError, RecursionError):
        row = json.loads(line)
        if isinstance(row, dict) and isinstance(row.get("id"), str) and "text_hash" in row:
            return row
    return None


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:16]
