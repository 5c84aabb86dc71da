"""Files that are written whole or not at all."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from verify.errors import InputError

if TYPE_CHECKING:
    import numpy as np


def checking(*suffixes: str) -> Callable[[Path | None], Path | None]:
    """A check that refuses a destination before the work that would fill it is done."""

    def checked(path: Path | None) -> Path | None:
        if path and suffixes and path.suffix.lower() not in suffixes:
            raise InputError(f"{path} must end in {' or '.join(suffixes)}")
        if path and not path.parent.is_dir():
            raise InputError(f"there is no folder {path.parent}")
        if path and (path.is_dir() or not os.access(path.parent, os.W_OK)):
            raise InputError(f"{path} cannot be written")
        return path

    return checked


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft beside the path, which takes its place only if all goes well."""
    draft = path.with_name(f".{path.stem}.{os.getpid()}{path.suffix.lower()}")
    try:
        yield draft
        draft.replace(path)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}") from None
    finally:
        draft.unlink(missing_ok=True)


def save_array(path: Path, array: "np.ndarray") -> None:
    """In a CSV file, the matrices of a stack follow one another."""
    import numpy as np

    with replacing(path) as draft:
        if draft.suffix == ".npy":
            np.save(draft, array)
        else:
            rows = array.reshape(-1, array.shape[-1]) if array.ndim > 1 else array
            np.savetxt(draft, rows, fmt="%d" if array.dtype.kind == "i" else "%.17g", delimiter=",")
