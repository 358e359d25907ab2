"""The words of figures and reports. Each language is one TOML file here."""

import os

FOLDER = os.path.dirname(__file__)
LANGUAGES = sorted((name.removesuffix(".toml") for name in os.listdir(FOLDER) if name.endswith(".toml")), key=str.lower)


def words_for(language: str) -> dict[str, str]:
    import tomllib

    from roccli.errors import RoccliError

    if language not in LANGUAGES:
        raise RoccliError(f"there is no language {language!r}", f"The languages are {', '.join(LANGUAGES)}.")
    with open(os.path.join(FOLDER, f"{language}.toml"), "rb") as file:
        return tomllib.load(file)
