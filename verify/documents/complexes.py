"""A formula with the imaginary unit, as its real and imaginary parts. All its variables are real.

Logarithms and powers take their principal values.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import reduce

from verify.errors import Undecided
from verify.syntax.lines import product_of, sum_of
from verify.syntax.tree import (
    Call,
    Name,
    Node,
    Number,
    call,
    children,
    has_head,
    number,
    quotient,
    walk,
)

UNIT = Call("imaginary unit")
PARTS = ("Re", "Im")

_ZERO, _ONE = number(0), number(1)
_LINEAR = ("sum", "integral", "limit", "diff", "at", "E")
"""Operators that act on each part of their first argument."""
_MOST_FACTORS = 4
"""A higher power is taken in polar form, since each factor doubles the size of the parts."""
_MOST_NODES = 1500


def _plus(*terms: Node) -> Node:
    return sum_of(terms)


def _minus(node: Node) -> Node:
    return (
        node
        if node == _ZERO
        else children(node)[0]
        if has_head(node, "negate")
        else call("negate", node)
    )


def _over(above: Node, below: Node) -> Node:
    return above if above == _ZERO or below == _ONE else quotient(above, below)


def _applied(head: str, node: Node) -> Node:
    """For exp, and the circular and hyperbolic functions."""
    return call(head, node) if node != _ZERO else _ZERO if head.startswith("sin") else _ONE


@dataclass(frozen=True)
class Complex:
    real: Node
    imaginary: Node = _ZERO

    def __post_init__(self) -> None:
        if sum(1 for _ in walk(self.imaginary)) > _MOST_NODES:
            raise Undecided("its real and imaginary parts are too large to write out")

    @property
    def is_real(self) -> bool:
        return self.imaginary == _ZERO

    def each(self, change: Callable[[Node], Node]) -> "Complex":
        return Complex(
            *(part if part == _ZERO else change(part) for part in (self.real, self.imaginary))
        )

    def __add__(self, other: "Complex") -> "Complex":
        return Complex(_plus(self.real, other.real), _plus(self.imaginary, other.imaginary))

    def __neg__(self) -> "Complex":
        return self.each(_minus)

    def __mul__(self, other: "Complex") -> "Complex":
        a, b, c, d = self.real, self.imaginary, other.real, other.imaginary
        return Complex(
            _plus(product_of(a, c), _minus(product_of(b, d))),
            _plus(product_of(a, d), product_of(b, c)),
        )

    def __truediv__(self, other: "Complex") -> "Complex":
        if other.is_real:
            return Complex(quotient(self.real, other.real), _over(self.imaginary, other.real))
        if other.real == _ZERO:
            return (self * -_I).each(lambda part: _over(part, other.imaginary))
        conjugate = Complex(other.real, _minus(other.imaginary))
        return (self * conjugate).each(lambda part: _over(part, other.norm))

    @property
    def norm(self) -> Node:
        """The square of its modulus."""
        squares = self.each(lambda part: call("power", part, 2))
        return _plus(squares.real, squares.imaginary)

    def exp(self) -> "Complex":
        turn = Complex(_applied("cos", self.imaginary), _applied("sin", self.imaginary))
        return Complex(_applied("exp", self.real)) * turn

    def log(self) -> "Complex":
        """It has no value on the negative axis."""
        if self.is_real:
            return Complex(call("log", self.real))
        half = call("atan", quotient(self.imaginary, _plus(call("sqrt", self.norm), self.real)))
        return Complex(quotient(call("log", self.norm), 2), call("multiply", 2, half))

    def sinh(self) -> "Complex":
        return self._hyperbolic("sinh", "cosh")

    def cosh(self) -> "Complex":
        return self._hyperbolic("cosh", "sinh")

    def _hyperbolic(self, own: str, other: str) -> "Complex":
        x, y = self.real, self.imaginary
        return Complex(
            product_of(_applied(own, x), _applied("cos", y)),
            product_of(_applied(other, x), _applied("sin", y)),
        )


_I, _UNITY = Complex(_ZERO, _ONE), Complex(_ONE)
_FUNCTIONS: dict[str, Callable[[Complex], Complex]] = {
    "negate": Complex.__neg__,
    "exp": Complex.exp,
    "log": Complex.log,
    "sqrt": lambda z: z.log().each(lambda part: quotient(part, 2)).exp(),
    "abs": lambda z: Complex(call("sqrt", z.norm)),
    "Re": lambda z: Complex(z.real),
    "Im": lambda z: Complex(z.imaginary),
    "sinh": Complex.sinh,
    "cosh": Complex.cosh,
    "tanh": lambda z: z.sinh() / z.cosh(),
    "coth": lambda z: z.cosh() / z.sinh(),
    "sin": lambda z: -_I * (_I * z).sinh(),
    "cos": lambda z: (_I * z).cosh(),
    "tan": lambda z: -_I * (_I * z).sinh() / (_I * z).cosh(),
    "cot": lambda z: _I * (_I * z).cosh() / (_I * z).sinh(),
}


def _power(base: Node, exponent: Node) -> Complex:
    if base == Name("e"):
        return parts(exponent).exp()
    if has_head(exponent, "negate"):
        return _UNITY / _power(base, children(exponent)[0])
    z, w = parts(base), parts(exponent)
    if z.is_real and w.is_real:
        return Complex(call("power", z.real, w.real))
    if isinstance(exponent, Number) and exponent.value in range(1, _MOST_FACTORS + 1):
        return reduce(Complex.__mul__, [z] * int(exponent.value))
    return (w * z.log()).exp()


def parts(node: Node) -> Complex:
    if node == UNIT:
        return _I
    if not any(part == UNIT or has_head(part, *PARTS) for part in walk(node)):
        return Complex(node)
    assert isinstance(node, Call)
    if node.head == "power":
        return _power(*node.args)
    first, *rest = args = list(map(parts, node.args))
    reals = tuple(arg.real for arg in args)
    if all(arg.is_real for arg in args):
        if node.head in PARTS:
            raise Undecided("it may be about complex numbers")
        return Complex(replace(node, args=reals))
    match node.head:
        case "add":
            return sum(rest, first)
        case "multiply":
            return reduce(Complex.__mul__, args)
        case "divide":
            return first / rest[0]
        case str(head) if head in _FUNCTIONS:
            return _FUNCTIONS[head](first)
        case head if head in _LINEAR and all(arg.is_real for arg in rest):
            return first.each(lambda part: replace(node, args=(part, *reals[1:])))
    raise Undecided("a function in it is known for real numbers only")
