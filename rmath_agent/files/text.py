"""Read text in whatever encoding and line ending it was saved with."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TextIO

from rmath_agent.errors import InputError
from rmath_agent.files.encoding import CONTROL, detect

MAX_TEXT_BYTES = 1 << 20
MAX_WHOLE_BYTES = 64 << 20
"""For what cannot be streamed: a pipe, or one JSON document."""

Source = str | os.PathLike[str] | bytes


def read_text(source: Source, encoding: str | None = None, *, max_bytes: int = MAX_TEXT_BYTES) -> str:
    """The text of a file, or of bytes, with "\\n" line ends and no byte order mark."""
    name = _name(source)
    with open_text(source, encoding, max_bytes=max_bytes) as stream:
        text = stream.read().replace("\ufeff", "").rstrip("\x1a")
    if CONTROL.search(text):
        raise InputError(f"{name} holds binary data, not text.")
    if not text.strip():
        raise InputError(f"{name} is empty.")
    return text


@contextmanager
def open_text(source: Source, encoding: str | None, *, max_bytes: int | None = None) -> Iterator[TextIO]:
    """A seekable text stream. Failures to open, read or decode it become InputError."""
    name = _name(source)
    try:
        with _open_bytes(source, max_bytes or MAX_WHOLE_BYTES) as raw:
            if max_bytes is not None and raw.seek(0, os.SEEK_END) > max_bytes:
                raise _too_large(name, max_bytes)
            raw.seek(0)
            encoding = encoding or detect(raw, name)
            raw.seek(0)
            try:
                stream = io.TextIOWrapper(raw, encoding)
            except LookupError:
                raise InputError(f"Unknown text encoding {encoding!r}.") from None
            with stream:
                yield stream
    except FileNotFoundError:
        raise InputError(f"{name} does not exist.") from None
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror or error}.") from None
    except UnicodeError as error:
        cause = getattr(error, "reason", error)
        raise InputError(
            f"{name} is not valid {encoding} ({cause}): it is damaged or mixes encodings. Save it as UTF-8."
        ) from None


def _open_bytes(source: Source, pipe_limit: int) -> BinaryIO:
    if isinstance(source, bytes):
        return io.BytesIO(source)
    path = Path(source)
    if path.is_dir():
        raise InputError(f"{path} is a directory, not a file.")
    if path.is_file():
        return path.open("rb")
    with path.open("rb") as pipe:
        data = pipe.read(pipe_limit + 1)
    if len(data) > pipe_limit:
        raise _too_large(str(path), pipe_limit)
    return io.BytesIO(data)


def _name(source: Source) -> str:
    return "The input" if isinstance(source, bytes) else os.fspath(source)


def _too_large(name: str, limit: int) -> InputError:
    return InputError(f"{name} is too large: the limit is {limit:,} bytes.")
