"""The finished tasks of one run, kept on disk so that it can be resumed.

A journal is named by a hash of all that determines the run. Each line is a checksum and the JSON of
`[index, result]`, with an array written as `{"npy": base64}`. The checksum also covers the run, the source
code and the libraries' versions, so a line counts only if it is intact and this very code wrote it.
"""

import base64
import hashlib
import io
import json
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from verify.errors import InputError

_LIBRARIES = ("mpmath", "numpy", "python-flint", "scipy", "sympy")


def _in_full(value: object) -> str:
    """A value as text with its exact form, since two different numbers may print alike."""
    return f"{value} {getattr(value, '_mpf_', '')} {getattr(value, 'exact', '')}"


def _digest(*parts: object, as_text: Callable[[object], str] = _in_full) -> str:
    return hashlib.sha256(json.dumps(parts, default=as_text).encode()).hexdigest()[:32]


@cache
def source_digest() -> str:
    root = Path(__file__).parents[2]
    files = (
        f for package in ("verify", "derivations") for f in sorted((root / package).rglob("*.*"))
    )
    return _digest(
        *(f.read_text(encoding="utf-8") for f in files if f.suffix in (".py", ".lark", ".toml"))
    )


def _encoded(array: Any) -> dict[str, str]:
    import numpy as np

    np.save(buffer := io.BytesIO(), array, allow_pickle=False)
    return {"npy": base64.b64encode(buffer.getvalue()).decode()}


def _decoded(entry: dict[str, Any]) -> Any:
    if list(entry) != ["npy"] or not isinstance(entry["npy"], str):
        return entry
    import numpy as np

    return np.load(io.BytesIO(base64.b64decode(entry["npy"])), allow_pickle=False)


class Journal:
    def __init__(self, folder: Path, identity: object) -> None:
        self.path = folder / f"{_digest(1, identity, as_text=str)}.jsonl"
        self._seal = _digest(identity, source_digest(), *map(metadata.version, _LIBRARIES))

    def finished(self) -> dict[int, Any]:
        results = {}
        with suppress(OSError), self.path.open(encoding="ascii", errors="replace") as lines:
            for line in lines:
                checksum, _, entry = line.strip().partition(" ")
                if checksum == _digest(self._seal, entry):
                    index, results[index] = json.loads(entry, object_hook=_decoded)
        return results

    def add(self, index: int, result: object) -> None:
        entry = json.dumps([index, result], default=_encoded)
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            with self.path.open("ab") as file:
                # The line break comes first, so that a line cut short by a crash spoils no other.
                file.write(f"\n{_digest(self._seal, entry)} {entry}".encode())
        except OSError as error:
            raise InputError(
                f"finished work cannot be kept in {self.path.parent}: {error.strerror}. "
                "Name another folder with --resume-dir"
            ) from None
