"""Explicit matrices, worked out entry by entry as a claim is read, so the judge never sees one."""

from collections.abc import Sequence
from functools import reduce

from verify.errors import InputError
from verify.syntax.tree import Call, Node, Number, call, children, has_head, number, quotient, walk

Rows = Sequence[Sequence[Node]]

FUNCTIONS = dict.fromkeys(("det", "tr", "transpose"), (1,))
_LARGEST_DETERMINANT = 6
_HIGHEST_POWER = 8
_MOST_NODES = 50_000


def is_matrix(node: Node) -> bool:
    return has_head(node, "matrix")


def rows_of(node: Node) -> Rows:
    return list(map(children, children(node))) if is_matrix(node) else [[node]]


def shape(node: Node) -> tuple[int, int]:
    return len(rows := rows_of(node)), len(rows[0])


def matrix(rows: Rows) -> Node:
    """A matrix node. A 1 × 1 matrix is just its entry."""
    if len({len(row) for row in rows}) > 1:
        raise InputError("the rows of a matrix must be equally long")
    if any(is_matrix(entry) for row in rows for entry in row):
        raise InputError("the entries of a matrix must be numbers")
    found = Call("matrix", tuple(Call("row", tuple(row)) for row in rows))
    if any(count > _MOST_NODES for count, _ in enumerate(walk(found))):
        raise InputError("this matrix is too large to write out")
    return rows[0][0] if shape(found) == (1, 1) else found


def _transposed(rows: Rows) -> Rows:
    return list(zip(*rows, strict=True))


def _square(node: Node) -> Rows:
    if len({*shape(node)}) > 1:
        raise InputError("this needs a square matrix")
    return rows_of(node)


def _cofactor(rows: Rows, i: int, j: int) -> Node:
    minor = _determinant([[*row[:j], *row[j + 1 :]] for row in (*rows[:i], *rows[i + 1 :])])
    return call("negate", minor) if (i + j) % 2 else minor


def _determinant(rows: Rows) -> Node:
    if len(rows) > _LARGEST_DETERMINANT:
        raise InputError(f"a determinant or an inverse is limited to {_LARGEST_DETERMINANT} rows")
    if len(rows) == 1:
        return rows[0][0]
    return call("add", *(call("multiply", e, _cofactor(rows, 0, j)) for j, e in enumerate(rows[0])))


def _product(left: Node, right: Node) -> Node:
    if not (is_matrix(left) and is_matrix(right)):
        factor, whole = (left, right) if is_matrix(right) else (right, left)
        return matrix([[call("multiply", factor, e) for e in row] for row in rows_of(whole)])
    if shape(left)[1] != shape(right)[0]:
        raise InputError("the shapes of these matrices do not allow a product")

    def dot(row: Sequence[Node], column: Sequence[Node]) -> Node:
        return call("add", *(call("multiply", a, b) for a, b in zip(row, column, strict=True)))

    return matrix(
        [[dot(row, column) for column in _transposed(rows_of(right))] for row in rows_of(left)]
    )


def _power(base: Node, exponent: Node) -> Node:
    rows, is_inverse = _square(base), has_head(exponent, "negate")
    count = children(exponent)[0] if is_inverse else exponent
    if not (isinstance(count, Number) and count.value in range(_HIGHEST_POWER + 1)):
        raise InputError(
            f"the power of a matrix must be a whole number, of size at most {_HIGHEST_POWER}"
        )
    places = range(len(rows))
    if count.value == 0:
        return matrix([[number(int(i == j)) for j in places] for i in places])
    if is_inverse:
        below = _determinant(rows)
        base = matrix([[quotient(_cofactor(rows, j, i), below) for j in places] for i in places])
    return reduce(_product, [base] * int(count.value))


def applied(head: str, args: Sequence[Node]) -> Node:
    match head, args:
        case "det", [whole]:
            return _determinant(_square(whole))
        case "tr", [whole]:
            return call("add", *(row[k] for k, row in enumerate(_square(whole))))
        case "transpose", [whole]:
            return matrix(_transposed(rows_of(whole)))
        case "add" | "negate", terms:
            if len({*map(shape, terms)}) > 1:
                raise InputError(
                    "only matrices of one shape can be added. Write a multiple of the identity out"
                )
            each = zip(*map(rows_of, terms), strict=True)
            return matrix(
                [[call(head, *entries) for entries in _transposed(rows)] for rows in each]
            )
        case "multiply", [left, right]:
            return _product(left, right)
        case "divide", [above, below] if not is_matrix(below):
            return _product(above, quotient(1, below))
        case "power", [base, exponent]:
            return _power(base, exponent)
    raise InputError(
        "a matrix may only be added, multiplied, raised to a power, or given to det, tr or transpose"
    )
