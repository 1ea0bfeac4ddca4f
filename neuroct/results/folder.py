"""Puts a result's files in their folder all together, or not at all.

Files are written to a hidden draft. A new folder is that draft renamed. In an existing folder the files that the
old `result.json` lists go first and the new `result.json` comes last, so old and new are never there together, and
a folder with a `result.json` is complete. A swap that was cut short is finished by the next run.
"""

import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from neuroct.errors import InputError
from neuroct.files.paths import writing

RESULT = "result.json"
DRAFT, READY, RETIRED = ".neuroct-draft", ".neuroct-ready", ".neuroct-retired.json"


def check_folder(folder: Path, inputs: Iterable[Path | None] = ()) -> None:
    """Refuse, before any work is done, a place where a result would do harm."""
    with writing(folder):
        if folder.exists() and not folder.is_dir():
            raise InputError(f"{folder.name} is a file. Give a folder for the results.")
        earlier = {(folder / name).resolve() for name in _listed_in(folder / RESULT)}
        for path in filter(None, inputs):
            if path.resolve() in earlier:
                raise InputError(f"The new result would replace its own input, {path.name}. Choose another folder.")


@contextmanager
def replacing_result(folder: Path) -> Iterator[Path]:
    """Gives the draft folder. The `result.json` written there must list every file under "files"."""
    check_folder(folder)
    with writing(folder):
        folder = folder.resolve()
        is_new = not folder.exists()
        draft = folder.with_name(f"{DRAFT}-{folder.name}") if is_new else folder / DRAFT
        _finish_swap(folder)
        shutil.rmtree(draft, ignore_errors=True)
        try:
            draft.mkdir(parents=True)
            yield draft
            _check_nothing_foreign_is_replaced(folder, draft)
            draft.rename(folder if is_new else folder / READY)
            _finish_swap(folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def _listed_in(result: Path) -> set[str]:
    """The names of a result's files; none if the file is not ours."""
    try:
        record = json.loads(result.read_bytes())
        return {Path(name).name for name in record["files"]} if "neuroct_version" in record else set()
    except (FileNotFoundError, LookupError, TypeError, ValueError):
        return set()


def _check_nothing_foreign_is_replaced(folder: Path, draft: Path) -> None:
    for name in sorted(_listed_in(draft / RESULT) - _listed_in(folder / RESULT)):
        if (folder / name).exists():
            raise InputError(f"{folder.name} holds a {name} that is not NeuroCT's. Move it, or choose another folder.")


def _finish_swap(folder: Path) -> None:
    """Every step can be done again."""
    ready = folder / READY
    if (ready / RESULT).exists():
        if (folder / RESULT).exists():
            (folder / RESULT).replace(folder / RETIRED)
        for name in _listed_in(folder / RETIRED):
            (folder / name).unlink(missing_ok=True)
        (folder / RETIRED).unlink(missing_ok=True)
        for path in sorted(ready.iterdir(), key=lambda path: path.name == RESULT):
            path.replace(folder / path.name)
    if ready.exists():
        ready.rmdir()
