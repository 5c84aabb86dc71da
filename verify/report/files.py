"""Files that are written whole or not at all."""

import os
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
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
        if path and (
            path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK)
        ):
            raise InputError(f"{path} cannot be written")
        return path

    return checked


def _can_swap(target: Path) -> bool:
    """Whether a rename may replace it: a regular file with one link and its folder's owner."""
    if not target.exists():
        return True
    own, folder = target.stat(), target.parent.stat()
    is_plain = target.is_file() and own.st_nlink == 1 and os.access(target.parent, os.W_OK)
    return is_plain and (own.st_uid, own.st_gid) == (folder.st_uid, folder.st_gid)


def _own_stream(path: Path) -> int | None:
    """The descriptor of stdout or stderr, if the path leads there. Opening it again would empty it."""
    for descriptor in (1, 2):
        with suppress(OSError):
            if os.path.samestat(os.fstat(descriptor), path.stat()):
                return descriptor
    return None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft file, whose content reaches `path` only on success. Links and modes stay."""
    try:
        target = Path(os.path.realpath(path))
        stream = _own_stream(path)
        swaps = not stream and (target.exists() or not path.exists()) and _can_swap(target)
        with TemporaryDirectory(prefix=".draft", dir=target.parent if swaps else None) as folder:
            yield (draft := Path(folder, f"draft{path.suffix.lower()}"))
            if swaps:
                if target.exists():
                    shutil.copymode(target, draft)
                draft.replace(target)
            else:
                sys.stdout.flush()
                with (
                    draft.open("rb") as source,
                    open(stream or path, "wb", closefd=not stream) as destination,
                ):
                    shutil.copyfileobj(source, destination)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}") from None


def save_array(path: Path, array: "np.ndarray") -> None:
    """Save as .npy or CSV. In CSV, the matrices of a stack follow one another."""
    import numpy as np

    with replacing(path) as draft:
        if draft.suffix == ".npy":
            np.save(draft, array)
        else:
            rows = array.reshape(-1, array.shape[-1]) if array.ndim > 1 else array
            np.savetxt(draft, rows, fmt="%d" if array.dtype.kind == "i" else "%.17g", delimiter=",")
