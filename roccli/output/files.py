"""Writing files whole or not at all, and never over an input or each other."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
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
            problem = "this is inside an input folder, and would be read as a shard next time"
            raise RoccliError(problem, "Write it elsewhere, or start its name with _.", Place(path))
        used[_identity(path)] = "is named as an output twice"


@contextmanager
def staged(contents: Mapping[str, Iterable[Any]]) -> Iterator[None]:
    """Draft every file beside its destination, run the body, and only then put the files in place.

    If anything goes wrong on the way, the drafts and the folders made for them are removed.
    """
    drafts: dict[str, Path] = {}
    new_folders: list[Path] = []
    try:
        for path, pieces in contents.items():
            with _writing(path):
                target = Path(os.path.realpath(path))
                if not _is_device(path):
                    new_folders += [folder for folder in reversed(target.parents) if not os.path.exists(folder)]
                    os.makedirs(target.parent, exist_ok=True)
                    drafts[path] = target.with_name(f".roccli-{os.urandom(6).hex()}.tmp")
                with open(drafts.get(path, path), "wb") as file:
                    if os.path.isfile(path):
                        os.chmod(drafts[path], os.stat(path).st_mode & 0o7777)
                    file.writelines(pieces)
        yield
        for path, draft in drafts.items():
            with _writing(path):
                os.replace(draft, os.path.realpath(path))
    except BaseException:
        for remove, leftovers in ((os.remove, list(drafts.values())), (os.rmdir, new_folders[::-1])):
            for leftover in leftovers:
                with suppress(OSError):
                    remove(leftover)
        raise


@contextmanager
def _writing(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        remedy = "Check the path, its permissions and the free space."
        raise RoccliError(f"the file cannot be written: {error.strerror}", remedy, Place(path)) from error


def _is_device(path: str) -> bool:
    """A pipe or /dev/null is written to, not replaced."""
    return os.path.exists(path) and not os.path.isfile(path)


def _identity(path: str | int) -> object:
    try:
        status = os.stat(0 if path == "-" else path)
    except OSError:
        return path if isinstance(path, int) else os.path.normcase(os.path.realpath(path))
    return status.st_dev, status.st_ino
