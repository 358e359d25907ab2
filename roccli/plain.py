"""Making users' text inert, wherever it is shown."""

import re

# Terminal escapes, line breaks, text-direction overrides, and what XML or UTF-8 cannot hold.
_CONTROLS = "[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
# GitHub Actions reads `::error::` at the start of a line; it, Azure and TeamCity read `##[` forms anywhere.
LOG_COMMAND = r"(?:^\s*:|:(?=:(?:error|warning|notice|debug|(?:end)?group|echo|\w+-[\w-]+)(?: .*)?::))(?=:)|#(?=#\w*\[)"


def visible(text: str) -> str:
    """Control characters written out, as in \\x1b."""
    return re.sub(_CONTROLS, lambda found: found[0].encode("unicode_escape").decode(), text)


def plain(text: str) -> str:
    """Text that neither a terminal nor a CI runner will act on."""
    if text.isprintable() and "::" not in text and "##" not in text:
        return text
    return re.sub(LOG_COMMAND, r"\g<0>\\", visible(text))
