"""Cutting text into chunks of whole lines. Each comes with the bytes of input that it uses up, for progress."""

import codecs
import io
import re
import threading
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO, Any

from roccli.errors import Place, RoccliError

CHUNK_BYTES = 2 << 20
LONGEST_ROW = 16 << 20
# A line end is likely to be inside a quoted cell if the next lone quote ends a cell. A cut there costs a second parse.
_ROW_END = re.compile(rb'\n(?![^"]*+(?:""[^"]*+)*+"[,;|\t\r\n])')
LOOKAHEAD = 1 << 12

# A chunk is a call that returns its text, so that a file can be read by the thread that will parse it.
Chunk = Callable[[], bytes]


def from_stream(stream: Any, encoding: str, bytes_used: Callable[[], int], file: str) -> Iterator[tuple[Chunk, int]]:
    """For what can only be read from its start: a pipe, an archive, or another encoding."""
    # Bad bytes become U+FFFD, which is refused only where it is used.
    decoder = None if is_utf8(encoding) else io.TextIOWrapper(stream, encoding, errors="replace", newline="")
    carried, reported = b"", 0
    while data := stream.read(CHUNK_BYTES) if decoder is None else decoder.read(CHUNK_BYTES).encode():
        found = _ROW_END.search(data, len(data) - LOOKAHEAD) if len(data) >= CHUNK_BYTES else None
        # A CR in the last place may be half of a CRLF.
        end = found.end() if found else (data.rfind(b"\n") + 1) or (data.rfind(b"\r", 0, -1) + 1)
        if end:
            yield partial(b"".join, (carried, memoryview(data)[:end])), bytes_used() - reported
            reported = bytes_used()
        carried = data[end:] if end else carried + data
        if len(carried) > LONGEST_ROW:
            raise _too_long(file)
    if carried:
        yield partial(b"".join, (carried, b"" if carried.endswith(b"\n") else b"\n")), bytes_used() - reported


def from_file(opened: IO[bytes], start: int, stop: int, file: str) -> Iterator[tuple[Chunk, int]]:
    """For the lines of a UTF-8 file between two offsets."""
    turn = threading.Lock()

    def read(start: int, stop: int) -> bytes:
        with turn:
            opened.seek(start)
            text = opened.read(stop - start)
        if len(text) < stop - start:
            raise RoccliError("the file shrank while it was being read", "Wait until it is written.", Place(file))
        return text if text.endswith((b"\n", b"\r")) else text + b"\n"

    # A short first chunk sets the threads to work early. In a large file, long ones make them contend less.
    usual = CHUNK_BYTES * (2 if stop - start > 64 * CHUNK_BYTES else 1)
    size = usual if stop - start <= usual else usual // 16
    while start < stop:
        with turn:
            end = stop if start + size >= stop else min(stop, next_line_start(opened, start + size, file))
        yield partial(read, start, end), end - start
        start, size = end, usual


def next_line_start(opened: IO[bytes], offset: int, file: str) -> int:
    for size in (LOOKAHEAD, 1 << 18, LONGEST_ROW):
        opened.seek(offset)
        data = opened.read(size)
        found = _ROW_END.search(data, 0, LOOKAHEAD)
        if end := found.end() if found else (data.find(b"\n") + 1) or (data.find(b"\r", 0, -1) + 1):
            return offset + end
        if len(data) < size:
            return offset + len(data)
    raise _too_long(file)


def is_utf8(encoding: str) -> bool:
    return codecs.lookup(encoding).name in ("utf-8", "utf-8-sig")


def _too_long(file: str) -> RoccliError:
    problem = f"a line is longer than the limit of {LONGEST_ROW >> 20} MiB"
    return RoccliError(problem, "Check that this is a table, with a row on each line.", Place(file))
