"""The lines of a text, found without decoding it."""

import numpy as np

LF, CR = b"\n\r"


def count_lines(text: bytes) -> int:
    return int(np.count_nonzero(_is_line_end(text)))


def line_ends(text: bytes) -> np.ndarray:
    """The offset just past each line."""
    # Searching the packed bits first passes over long lines eight bytes at a time.
    octets = np.packbits(_is_line_end(text))
    filled = (octets != 0).nonzero()[0]
    bits = np.unpackbits(octets.take(filled)).view(bool).nonzero()[0]
    return (filled.take(bits >> 3) << 3) + (bits & 7) + 1


def last_line(text: bytes) -> bytes:
    """The last that is not empty, and any empty ones below it."""
    end = len(text)
    while end and text[end - 1] in (LF, CR):
        end -= 1
    start = text.rfind(b"\n", 0, end) + 1
    return text[max(start, text.rfind(b"\r", start, end) + 1) :]


class Occurrences:
    """Where something is in a text, kept as a bit per byte, in which counting is cheap."""

    def __init__(self, marks: np.ndarray) -> None:
        self.words = packed(marks)
        self._before = np.zeros(len(self.words) + 1, np.int64)
        np.cumsum(np.bitwise_count(self.words), out=self._before[1:])

    def count_before(self, offsets: np.ndarray) -> np.ndarray:
        one = np.uint64(1)
        partial_words = self.words[offsets >> 6] & (one << (offsets & 63).astype(np.uint64)) - one
        return self._before[offsets >> 6] + np.bitwise_count(partial_words)

    def odd_ones(self) -> np.ndarray:
        """The first, the third and so on, as packed bits."""
        parity = self.words.copy()
        for shift in (1, 2, 4, 8, 16, 32):
            parity ^= parity << np.uint64(shift)
        return self.words & (parity ^ (-(self._before[:-1] & 1)).view(np.uint64))

    def offsets_of(self, ordinals: np.ndarray) -> np.ndarray:
        """Find each one's word, then halve the word until its bit is left."""
        index = self._before.searchsorted(ordinals, "right") - 1
        word, remaining, offsets = self.words[index], ordinals - self._before[index], index << 6
        for half in (32, 16, 8, 4, 2, 1):
            below = np.bitwise_count(word & np.uint64((1 << half) - 1))
            is_above = remaining >= below
            remaining -= below * is_above
            shift = is_above * half
            word >>= shift.view(np.uint64)
            offsets += shift
        return offsets


def marks_of(text: bytes, byte: int) -> np.ndarray:
    return np.frombuffer(text, np.uint8) == byte


def packed(marks: np.ndarray) -> np.ndarray:
    """A bit for each, in 64-bit words, with at least one to spare."""
    bits = np.packbits(marks, bitorder="little")
    return np.append(bits, np.zeros(16 - len(bits) % 8, np.uint8)).view("<u8")


def _is_line_end(text: bytes) -> np.ndarray:
    data = np.frombuffer(text, np.uint8)
    ends = data == LF
    if CR in text:
        lone = data == CR
        lone[:-1] &= ~ends[1:]
        ends |= lone
    return ends
