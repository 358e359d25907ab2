"""Writing files whole or not at all, and never over an input or each other."""

import os
import shutil
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from roccli.errors import Place, RoccliError


def check_destinations(outputs: Sequence[str], inputs: Iterable[str], named: Iterable[str]) -> None:
    """`-` among the inputs is whatever standard input is redirected from. `named` may hold folders."""
    if not outputs:
        return
    used = {_identity(path): "is an input, and would be overwritten" for path in inputs}
    used[_identity(1)] = "is also where standard output goes"
    folders = [Path(path).resolve() for path in named if os.path.isdir(path)]
    for path in outputs:
        if os.path.isdir(path):
            raise RoccliError("this is a folder", "Give the name of a file.", Place(path))
        if _identity(path) in used and not _is_device(path):
            raise RoccliError(f"this file {used[_identity(path)]}", "Give the output another name.", Place(path))
        inside = (Path(path).resolve().relative_to(f) for f in folders if Path(path).resolve().is_relative_to(f))
        if any(not any(part.startswith(("_", ".")) for part in rest.parts) for rest in inside):
            remedy = "Write it elsewhere, or start its name with _."
            raise RoccliError(
                "this is inside an input folder, and would be read as a shard next time", remedy, Place(path)
            )
        used[_identity(path)] = "is named as an output twice"


def write_files(contents: Mapping[str, Iterable[Any]]) -> None:
    """Every file is complete, beside its destination, before any takes its place."""
    staged: dict[str, str] = {}
    new_folders: list[str] = []
    path = ""
    try:
        for path, pieces in contents.items():
            target = os.path.realpath(path)
            _make_folder(os.path.dirname(target), new_folders)
            draft = (
                path
                if _is_device(path)
                else os.path.join(os.path.dirname(target), f".roccli-{os.urandom(6).hex()}.tmp")
            )
            if draft != path:
                staged[draft] = target
            with open(draft, "wb") as file:
                if os.path.isfile(target) and draft != path:
                    shutil.copymode(target, draft)
                file.writelines(pieces)
        for draft, path in staged.items():
            os.replace(draft, path)
    except BaseException as error:
        for remove, leftovers in ((os.remove, list(staged)), (os.rmdir, new_folders[::-1])):
            for leftover in leftovers:
                with suppress(OSError):
                    remove(leftover)
        if isinstance(error, OSError):
            raise RoccliError(
                f"the file cannot be written: {error.strerror}",
                "Check the path, its permissions and the free space.",
                Place(path),
            ) from error
        raise


def _make_folder(folder: str, made: list[str]) -> None:
    if not os.path.exists(folder):
        _make_folder(os.path.dirname(folder), made)
        os.makedirs(folder, exist_ok=True)
        made.append(folder)


def _is_device(path: str) -> bool:
    """A pipe or /dev/null is written to, not replaced."""
    return os.path.exists(path) and not os.path.isfile(path)


def _identity(path: str | int) -> object:
    try:
        status = os.stat(0 if path == "-" else path)
    except OSError:
        return path if isinstance(path, int) else os.path.normcase(os.path.realpath(path))
    return status.st_dev, status.st_ino
