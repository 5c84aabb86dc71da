"""A tail that oscillates and falls only as a power, such as that of sin²x/x², integrated by parts.

The formula is split into a steady part and waves a(u)·cos φ(u), with φ′ = ω. After m steps by parts,

    ∫ a·exp(iφ) from U on = exp(iφ(U))·Σ (i/ω)^(k+1)·a⁽ᵏ⁾(U) + R,   with k < m and |R| ≤ ∫ |a⁽ᵐ⁾|/|ω|ᵐ.

Cauchy's estimate on discs of radius u/2 bounds a⁽ᵐ⁾, given that a = u^α·g with g bounded far out.
"""

from collections import defaultdict
from dataclasses import dataclass
from functools import reduce

import sympy as sp
from flint import acb, arb
from sympy.simplify.fu import TR8

from verify.errors import Undecided
from verify.formulas.effort import attempt
from verify.formulas.primitives import HeldExp
from verify.formulas.tape import Tape, ball
from verify.numerics.balls import give_or_take, sign_of
from verify.numerics.dominance import Dominance, s
from verify.numerics.pieces import Ray, u, x
from verify.numerics.zeros import degree

_LONGEST = 12
"""The highest total power of sines and cosines that is multiplied out."""


class Wave:
    """One term a(u)·cos φ(u) of a tail, where φ is linear and a falls as a power."""

    def __init__(self, ray: Ray, amplitude: sp.Expr, phase: sp.Expr, search_octaves: int) -> None:
        self._amplitude, self._phase = ray.tape([amplitude]), ray.tape([phase])
        far = Dominance(u, 1, ray.in_u([amplitude]), search_octaves).of(amplitude)
        self._power = far.exponent.get(s, sp.S.Zero)
        decays = {e: -e.args[0] / s for e in far.rest.atoms(HeldExp)}
        self._rates = {
            sp.Dummy(): (e, rate)
            for e, rate in decays.items()
            if rate.is_positive and rate.is_number
        }
        rest = far.rest.xreplace({e: w for w, (e, _) in self._rates.items()})
        if set(far.exponent) != {s} or rest.has(s) or sign_of(self._power) >= 0:
            raise Undecided("an oscillation does not fall as a power")
        self._rest = Tape([rest], *self._rates)

    def beyond(self, start: arb, steps: int) -> arb:
        """The integral over u ≥ start, by parts. Not finite unless a(u) is analytic there."""
        radii = (give_or_take((start / 2) ** -ball(rate)) for _, rate in self._rates.values())
        bounds = self._rest.over_boxes(*(acb(radius, radius) for radius in radii))
        phase, frequency = self._phase.taylor(start, 2)
        steps = max(2, int(min(float(abs(frequency) * start / 2), steps)))
        if not bounds:
            return arb.nan()
        power = ball(self._power)
        remainder = bounds[0].abs_upper() * arb(steps).fac() * (2 / abs(frequency * start)) ** steps
        remainder *= (start / 2) ** power * start / (steps - power - 1)
        terms = (
            (acb(0, 1) / frequency) ** (k + 1) * c * arb(k).fac()
            for k, c in enumerate(self._amplitude.taylor(start, steps))
        )
        return (acb(0, phase).exp() * sum(terms, acb(0))).real + give_or_take(remainder)


@dataclass(frozen=True)
class Split:
    """A formula as a non-oscillating part plus waves."""

    steady: sp.Expr
    waves: tuple[Wave, ...] = ()


def _times(waves: sp.Expr, wave: sp.Expr) -> sp.Expr:
    """The product, as a sum of sines and cosines."""
    return sp.expand_mul(TR8(sp.expand_mul(waves * wave)))


def _harmonics(formula: sp.Expr, calls: list[sp.Expr]) -> dict[sp.Expr, sp.Expr] | None:
    """The amplitude of each sine or cosine, and of 1."""
    hidden = {call: sp.Dummy() for call in calls}
    polynomial = sp.expand_mul(formula.xreplace(hidden)).as_poly(*hidden.values())
    if polynomial is None or polynomial.total_degree() > _LONGEST:
        return None
    amplitudes: dict[sp.Expr, sp.Expr] = defaultdict(lambda: sp.S.Zero)
    for powers, amplitude in polynomial.terms():
        factors = (call for call, power in zip(calls, powers, strict=True) for _ in range(power))
        for term in sp.Add.make_args(reduce(_times, factors, sp.S.One)):
            factor, wave = term.as_independent(x, as_Add=False)
            amplitudes[wave] += factor * amplitude
    return amplitudes


def split(ray: Ray, formula: sp.Expr, search_octaves: int) -> Split:
    """Separate the formula's waves. If they cannot be integrated by parts, all counts as steady."""
    calls = sorted((c for c in formula.atoms(sp.sin, sp.cos) if degree(c.args[0], x) == 1), key=str)
    if not calls or not (amplitudes := attempt(lambda: _harmonics(formula, calls))):
        return Split(formula)
    steady = amplitudes.pop(sp.S.One, sp.S.Zero)
    if not all(isinstance(wave, sp.sin | sp.cos) for wave in amplitudes):
        return Split(formula)
    try:
        waves = (
            Wave(
                ray,
                amplitude,
                wave.args[0] - sp.pi / 2 * int(isinstance(wave, sp.sin)),
                search_octaves,
            )
            for wave, amplitude in amplitudes.items()
            if amplitude != 0
        )
        return Split(steady, tuple(waves))
    except Undecided:
        return Split(formula)
