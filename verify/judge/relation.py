"""Two formulas with a sign between them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction

from verify.algebra.facts import NEGATIVE, NONNEGATIVE, NONPOSITIVE, NONZERO, NULL, POSITIVE, Signs
from verify.syntax.tree import Name, Node, Number, call, difference, substituted

SIGNS = {"=": NULL, "<": NEGATIVE, ">": POSITIVE, "≤": NONPOSITIVE, "≥": NONNEGATIVE, "≠": NONZERO}


@dataclass(frozen=True)
class Relation:
    left: Node
    sign: str
    right: Node
    rounding: Fraction = Fraction(0)
    """For ≈, half a unit in the last digit typed."""
    labels: tuple[str, str] | None = None
    """What a witness calls its two values, if they are not simply the sides."""

    @property
    def compared(self) -> tuple[Node, Node, Signs]:
        """Two formulas, and the signs of their difference with which it holds."""
        if self.rounding:
            return (
                call("abs", difference(self.left, self.right)),
                Number(self.rounding),
                NONPOSITIVE,
            )
        return self.left, self.right, SIGNS[self.sign]

    @property
    def free(self) -> frozenset[Name]:
        return self.left.free | self.right.free

    def at(self, values: Mapping[Name, Node]) -> "Relation":
        return replace(
            self, left=substituted(self.left, values), right=substituted(self.right, values)
        )
