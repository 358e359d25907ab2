"""A command's words as a line to paste: one line for every shell, or a line for each where they must differ."""

import re
import shlex
from collections.abc import Callable, Sequence
from subprocess import list2cmdline

# PowerShell splits a word such as -a.b at its dot, and reads a comma as a list.
_NEEDS_NO_QUOTES = re.compile(r"[\w./][\w./:=+-]*|--?[\w-]+|-[\d.]+(e[-+]\d+)?")
# What one of the shells acts on even between double quotes. PowerShell takes curly quotes for straight ones.
_LIVE_IN_QUOTES = re.compile(r'[$`\\"%!“”„]')


def spellings(words: Sequence[str], later: Sequence[str] = ()) -> dict[str, str]:
    """Each shell's line, or under "" the one line for all. `later` are words that may be added to it."""
    shells = filter(None, _QUOTERS) if any(map(_LIVE_IN_QUOTES.search, [*words, *later])) else [""]
    return {shell: " ".join(quote(word, shell) for word in words) for shell in shells}


def quote(word: str, shell: str) -> str:
    return word if _NEEDS_NO_QUOTES.fullmatch(word) else _QUOTERS[shell](word)


def _for_powershell(word: str) -> str:
    return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"


def _for_cmd(word: str) -> str:
    """Quoted for the program, and then escaped for cmd, which would expand %NAME% inside plain quotes."""
    return re.sub(r'[()%!^"<>&|]', r"^\g<0>", list2cmdline([word]))


_QUOTERS: dict[str, Callable[[str], str]] = {
    "": '"{}"'.format,
    "bash, zsh": shlex.quote,
    "PowerShell": _for_powershell,
    "cmd": _for_cmd,
}
