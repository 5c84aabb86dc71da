"""Hand polynomials with fractional and negative exponents to FLINT, for gcds and factors."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from math import gcd, lcm
from typing import Any

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

_Monomial = tuple[tuple[Any, int | Fraction], ...]
_Polynomial = Mapping[_Monomial, Fraction]

# FLINT cannot be interrupted, so it gets only what it will finish. The rest stays as it is.
_HIGHEST_DEGREE = 400
_MOST_TERMS = 1500


class Ring:
    """A polynomial ring for FLINT, in which each variable is a power of one atom.

    That power is the gcd of the atom's exponents if any is a fraction, and otherwise 1.
    """

    def __init__(
        self,
        polynomials: Sequence[_Polynomial],
        monomial_of: Callable[[Iterable[tuple[Any, int | Fraction]]], _Monomial],
    ) -> None:
        exponents: dict[Any, set[int | Fraction]] = {}
        for polynomial in polynomials:
            for monomial in polynomial:
                for atom, exponent in monomial:
                    exponents.setdefault(atom, {0}).add(exponent)
        self._monomial_of = monomial_of
        self._atoms = sorted(exponents, key=lambda atom: atom.order)
        self._steps: list[int | Fraction] = []
        for atom in self._atoms:
            above = gcd(*(e.numerator for e in exponents[atom]))
            below = lcm(*(e.denominator for e in exponents[atom]))
            self._steps.append(Fraction(above, below) if below > 1 else 1)
        self._least = [min(exponents[atom]) for atom in self._atoms]
        self._is_small = sum(map(len, polynomials)) <= _MOST_TERMS and all(
            max(exponents[atom]) - least <= _HIGHEST_DEGREE * step
            for atom, least, step in zip(self._atoms, self._least, self._steps, strict=True)
        )

    def _degrees(self, monomial: _Monomial) -> tuple[int, ...]:
        powers = dict(monomial)
        rows = zip(self._atoms, self._least, self._steps, strict=True)
        return tuple((powers.get(atom, 0) - least) // step for atom, least, step in rows)

    def _to_flint(self, polynomial: _Polynomial) -> fmpq_mpoly:
        context = fmpq_mpoly_ctx.get(("a", len(self._atoms)), "lex")
        return context.from_dict(
            {self._degrees(m): fmpq(c.numerator, c.denominator) for m, c in polynomial.items()}
        )

    def _from_flint(self, polynomial: fmpq_mpoly) -> _Polynomial:
        return {
            self._monomial_of(
                (atom, int(degree) * step)
                for atom, degree, step in zip(self._atoms, degrees, self._steps, strict=True)
            ): Fraction(int(c.p), int(c.q))
            for degrees, c in polynomial.terms()
        }

    def greatest(self, polynomial: _Polynomial) -> _Monomial:
        """The leading monomial in lexicographic order, which products respect."""
        return max(polynomial, key=self._degrees)

    def cancelled(self, first: _Polynomial, second: _Polynomial) -> tuple[_Polynomial, _Polynomial]:
        """Two polynomials with the same quotient and no common factor."""
        if self._is_small:
            a, b = self._to_flint(first), self._to_flint(second)
            if len(common := a.gcd(b)) > 1:
                return self._from_flint(a / common), self._from_flint(b / common)
        return first, second

    def factors(self, polynomial: _Polynomial) -> list[tuple[_Polynomial, int]]:
        """The factors and their multiplicities, up to a constant. No monomial may divide it."""
        if not self._is_small:
            return [(polynomial, 1)]
        return [(self._from_flint(f), int(k)) for f, k in self._to_flint(polynomial).factor()[1]]

    def floor_quotient(self, first: _Polynomial, second: _Polynomial) -> _Polynomial:
        if not self._is_small or any(self._least):
            return {}
        return self._from_flint(self._to_flint(first) // self._to_flint(second))
