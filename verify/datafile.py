"""Read spins or a matrix from a file, as people really save them. Nothing is dropped without a note."""

import csv
import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from numbers import Real
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from verify.errors import InputError

_Row = tuple[int, Sequence[str]]
"""A line's number, and its cells."""

_MISSING = {"", "na", "n/a", "nan", "null", "none"}
_FILLED = re.compile(r'[^\s,;"]')
_TRUTHS = {"true": 1.0, "false": 0.0}


@dataclass(frozen=True)
class Table:
    values: NDArray[np.float64]
    names: list[str] | None = None
    notes: list[str] = field(default_factory=list)
    lines: list[int] | None = None
    """The line of the file that each row is on."""

    def place(self, row: int, column: int) -> str:
        line = f"row {row + 1}" if self.lines is None else f"line {self.lines[row]}"
        return f"{line}, " + (
            f"data column {column + 1}" if self.names is None else f"column {self.names[column]!r}"
        )


def _number(cell: str) -> float | None:
    text = cell.lower().replace("−", "-").replace(",", ".")
    if text in _TRUTHS or text in _MISSING or "_" in text:
        return _TRUTHS.get(text)
    try:
        return float(text)
    except ValueError:
        return None


def _is_numbers(text: str) -> bool:
    """Whether it is a row of data, whatever its delimiter."""
    cells = re.findall(r"[^\s,;]+", text)
    return (
        len(cells) > 1
        and all(_number(cell) is not None for cell in cells)
        and not _counts_up(cells)
    )


def _rows(path: Path, notes: list[str]) -> list[_Row]:
    """The lines that hold anything, as cells, with their numbers."""
    try:
        lines = path.read_text(encoding="utf-8-sig").split("\n")
    except UnicodeDecodeError:
        raise InputError("it is not UTF-8 text; save it as CSV UTF-8, or as .npy") from None
    # NumPy writes its header behind a #, so such a line is read as a title or a header like any other.
    start = next((k for k, line in enumerate(lines) if line.strip() and line[0] != "#"), 0)
    for index, line in enumerate(lines[:start]):
        is_left_out = _is_numbers(line[1:])
        lines[index] = "" if is_left_out else line[1:]
        notes += [f"Line {index + 1} is commented out."] * is_left_out
    kept = [(n, line) for n, line in enumerate(lines, 1) if _FILLED.search(line)]
    empty = [
        n
        for n, line in enumerate(lines, 1)
        if re.search("[\t,;]", line) and not _FILLED.search(line)
    ]
    if empty:
        notes.append(
            f"{len(empty)} row(s) of empty cells were left out, the first on line {empty[0]}."
        )
    if not kept:
        raise InputError("it holds no data")
    # A semicolon outranks a comma, which may then be a decimal comma.
    middle = kept[len(kept) // 2][1].strip()
    delimiter = next((mark for mark in "\t;," if mark in middle), " ")
    texts = (line.strip() if delimiter == " " else line for _, line in kept)
    parsed = (
        next(csv.reader([text], delimiter=delimiter, skipinitialspace=True)) for text in texts
    )
    # Spins repeat, so sharing the strings saves most of the memory.
    rows = [
        (n, tuple(map(sys.intern, map(str.strip, cells))))
        for (n, _), cells in zip(kept, parsed, strict=True)
    ]
    # A delimiter that ends every line adds no column. An empty column that has a name stays one.
    width = len(rows[-1][1])
    used = max(
        (i + 1 for _, cells in rows if len(cells) == width for i, cell in enumerate(cells) if cell),
        default=width,
    )
    if used < width:
        notes.append(f"Every line ends in {width - used} empty cell(s), which were left out.")
    return [(n, cells[:used] if len(cells) == width else cells) for n, cells in rows]


def _is_text(cell: str) -> bool:
    return cell.lower() not in _MISSING and _number(cell) is None


def _counts_up(cells: Sequence[str]) -> bool:
    """Whether these are 0, 1, 2, ... or 1, 2, 3, ..., or other increasing whole numbers, as labels are."""
    numbers = (None if cell.lower() in _TRUTHS else _number(cell) for cell in cells)
    whole = list(
        takewhile(lambda value: value is not None and value >= 0 and value % 1 == 0, numbers)
    )
    return len(whole) == len(cells) > 2 and bool((np.diff(np.array(whole)) > 0).all())


def _is_header(cells: Sequence[str]) -> bool:
    """Whether the cells are names or increasing labels. The first may stand above row labels."""
    return len(cells) > 1 and (
        all(map(_is_text, cells[1:])) or _counts_up(cells[1:]) or _counts_up(cells)
    )


def _has_labels(rows: list[_Row]) -> bool:
    """Whether the first column could be row labels: all different, and none of them −1."""
    first = [cells[0] for _, cells in rows]
    return len(set(first)) == len(first) and "-1" not in first


def _is_title(rows: list[_Row]) -> bool:
    """Whether the first row starts with a word, and is neither labelled data nor the header."""
    cells, following, width = rows[0][1], rows[1][1], len(rows[-1][1])
    filled = [cell for cell in cells if cell]
    fits = width - len(cells) in (0, _has_labels(rows[1:])) and len(filled) > width // 2
    is_data = len(cells) > 2 and all(_number(cell) is not None for cell in cells[1:])
    is_data = is_data or _is_numbers(" ".join(cells))
    is_data = is_data or (len(cells) == width > 2 and _number(cells[1]) is not None)
    return _is_text(filled[0]) and not is_data and (not fits or _is_header(following))


def _read_text(path: Path) -> Table:
    notes: list[str] = []
    rows = _rows(path, notes)
    while len(rows) > 2 and _is_title(rows):
        notes.append(f"Line {rows.pop(0)[0]} was taken as a title.")
    header = list(rows.pop(0)[1]) if len(rows) > 1 and _is_header(rows[0][1]) else None
    widths = [len(cells) for _, cells in rows]
    width = max(set(widths), key=widths.count)
    for line, cells in rows:
        if len(cells) != width:
            raise InputError(f"line {line} has {len(cells)} cells, but the others have {width}")
    if header is not None and width - len(header) not in (0, _has_labels(rows)):
        raise InputError(f"the header has {len(header)} names, but the rows have {width} cells")
    first = [cells[0] for _, cells in rows]
    is_unnamed = header is not None and (len(header) < width or header[0] in ("", "Unnamed: 0"))
    if width > 1 and (
        (is_unnamed and _has_labels(rows))
        or _counts_up(first)
        or (len(first) > 1 and all(map(_is_text, first)))
    ):
        if len({*first}) <= 2 < len(first):
            raise InputError(
                "its first column has two readings: row labels, and spins coded as words. Remove or recode it"
            )
        notes.append("The first column was taken as row labels.")
        rows, header = (
            [(line, cells[1:]) for line, cells in rows],
            header and header[len(header) + 1 - width :],
        )
    if header is not None:
        if len(set(header)) < len(header):
            raise InputError(
                f"the name {next(n for n in header if header.count(n) > 1)!r} is in the header twice"
            )
        notes.append("The first row was taken as column names.")
    known = {cell: _number(cell) for cell in {cell for _, cells in rows for cell in cells}}
    table = Table(
        np.fromiter(
            ([known[c] for c in cells] for _, cells in rows), (float, len(rows[0][1])), len(rows)
        ).reshape(len(rows), -1),
        header,
        notes,
        [n for n, _ in rows],
    )
    for row, column in np.argwhere(np.isnan(table.values))[:1]:
        cell = rows[row][1][column]
        raise InputError(
            f"{table.place(row, column)}: "
            + (f"{cell!r} is not a number" if _is_text(cell) else "the value is missing")
        )
    if all(any(mark in cell for cell in known) for mark in ",."):
        raise InputError("it has both decimal commas and decimal points")
    return table


def _array(file: Path) -> ArrayLike:
    """The .npy file, memory-mapped so that a header that overstates its size costs no memory."""
    try:
        array = np.lib.format.open_memmap(file, mode="r")
    except (ValueError, TypeError, SyntaxError, OverflowError, TokenError):
        raise InputError(
            "it is not a whole .npy file of numbers. If it is text, rename it to .csv"
        ) from None
    if array.offset + array.nbytes < file.stat().st_size:
        raise InputError("it holds more than one array")
    return array


def _read(path: str | Path, finish: Callable[[Table], Table]) -> Table:
    file = Path(path)
    try:
        if file.suffix.lower() == ".npy":
            return finish(as_table(_array(file)))
        return finish(_read_text(file))
    except OSError as error:
        raise InputError(f"{file} cannot be read: {error.strerror}") from None
    except (ValueError, EOFError, csv.Error) as error:
        raise InputError(f"{file}: {error}") from None


def as_array(data: ArrayLike) -> NDArray[Any]:
    try:
        values = np.asarray(data)
    except ValueError:
        raise InputError("expected rows of numbers, all of one length") from None
    if values.dtype != object or not values.ndim:
        return values
    # As from a data frame whose columns differ in type, or may have missing values.
    for index, cell in np.ndenumerate(values):
        if not isinstance(cell, Real | np.bool_):
            place = ", ".join(
                f"{n} {k + 1}" for n, k in zip(("row", "column"), index, strict=False)
            )
            raise InputError(f"{place}: {cell!r} is not a number")
    return values.astype(float)


def as_table(data: ArrayLike) -> Table:
    """From an array, or from anything with `columns`, such as a data frame."""
    values = as_array(data)
    if values.ndim != 2 or values.dtype.kind not in "biuf" or not values.size:
        raise InputError(
            f"expected rows of numbers, not an array of shape {values.shape} and type {values.dtype}"
        )
    columns = getattr(data, "columns", None)
    table = Table(
        np.where(np.ma.getmask(data), np.nan, values.astype(float)),
        None if columns is None else list(map(str, columns)),
    )
    for row, column in np.argwhere(np.isnan(table.values))[:1]:
        raise InputError(f"{table.place(row, column)}: the value is missing")
    return table


def as_spins(table: Table) -> Table:
    """With the values ±1, whether they came as ±1, as 0 and 1, or as true and false."""
    values = table.values
    down = -1 if (values == -1).sum() > (values == 0).sum() else 0
    for row, column in np.argwhere((values != 1) & (values != down))[:1]:
        raise InputError(
            f"{table.place(row, column)}: {values[row, column]:g} is not a spin; the others are {down} and 1"
        )
    return Table(np.where(values == 1, 1.0, -1.0), table.names, table.notes, table.lines)


def _as_typed_spins(table: Table) -> Table:
    """Like `as_spins`, but refuse a first row or column "0, 1", which may be pandas' labels."""
    if table.lines and not table.names and table.values.min() >= 0:
        for kind, first in (("row", table.values[0]), ("column", table.values[:, 0])):
            if first.tolist() == [0, 1]:
                raise InputError(
                    f"its first {kind}, 0 and 1, has two readings: labels, and spins. Name the columns"
                )
    return as_spins(table)


def _as_square(table: Table) -> Table:
    rows, columns = table.values.shape
    if rows != columns:
        raise InputError(f"the matrix is not square: it has {rows} rows and {columns} columns")
    return table


def read_spins(path: str | Path) -> Table:
    """One observation in each row, from a .npy file or from text with commas, semicolons, tabs or spaces."""
    return _read(path, _as_typed_spins)


def read_matrix(path: str | Path) -> Table:
    """A matrix from a text or .npy file, for `detect_spike`."""
    return _read(path, _as_square)
