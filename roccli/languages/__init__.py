"""The words of figures, tables and reports. Each language is a folder of TOML files here."""

import os

from roccli.options import Options, option

FOLDER = os.path.dirname(__file__)
LANGUAGES = sorted((name for name in os.listdir(FOLDER) if not name.startswith(("_", "."))), key=str.lower)


class Wording(Options):
    """What figures and the formats for people share."""

    section = "Output"

    lang: str = option(
        "The language of figures, and of tables for people.",
        choices=LANGUAGES,
        default="en",
        envvar="ROCCLI_LANG",
        common=True,
    )
    digits: int | None = option(
        "Decimal places in what people read. Text shows 6 by default.", "N", type=int, within=(0, 17)
    )

    def digits_or(self, usual: int) -> int:
        return usual if self.digits is None else self.digits


def words_for(language: str, topic: str) -> dict[str, str]:
    """The words in one of the language's files."""
    import tomllib

    with open(os.path.join(FOLDER, language, f"{topic}.toml"), "rb") as file:
        return tomllib.load(file)
