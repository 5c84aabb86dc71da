"""The finished tasks of one run, kept on disk so that it can be resumed.

A journal is a file of JSON lines, named by a hash of all that determines the run. The first line
gives the format. Each later one is `[index, result]`, with an array written as `{"npy": base64}`.
"""

import base64
import hashlib
import io
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from verify.errors import InputError

FORMAT = 1


def _encoded(array: Any) -> dict[str, str]:
    import numpy as np

    np.save(buffer := io.BytesIO(), array, allow_pickle=False)
    return {"npy": base64.b64encode(buffer.getvalue()).decode()}


def _decoded(entry: dict[str, Any]) -> Any:
    if list(entry) != ["npy"]:
        return entry
    import numpy as np

    return np.load(io.BytesIO(base64.b64decode(entry["npy"])), allow_pickle=False)


class Journal:
    def __init__(self, folder: Path, identity: object) -> None:
        digest = hashlib.sha256(json.dumps([FORMAT, identity], default=str).encode()).hexdigest()
        self.path = folder / f"{digest[:32]}.jsonl"

    def finished(self) -> dict[int, Any]:
        results = {}
        with suppress(FileNotFoundError, NotADirectoryError), self.path.open("rb") as lines:
            next(lines, None)
            for line in lines:
                # A line that was cut short by a crash is a task to do again.
                with suppress(ValueError):
                    index, result = json.loads(line, object_hook=_decoded)
                    results[index] = result
        return results

    def add(self, index: int, result: object) -> None:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            with self.path.open("ab") as file:
                heading = "" if file.tell() else json.dumps({"format": FORMAT})
                file.write(f"{heading}\n{json.dumps([index, result], default=_encoded)}".encode())
        except OSError as error:
            raise InputError(
                f"finished work cannot be kept in {self.path.parent}: {error.strerror}. "
                "Name another folder with --resume-dir"
            ) from None
