"""The exact expansion of ∫ g(x)·exp(−N·f(x)) dx as N → ∞, by Watson's lemma on each side of the minimum."""

from collections.abc import Iterator
from fractions import Fraction
from math import factorial
from typing import TYPE_CHECKING

from verify.algebra import calculus, functions, series
from verify.algebra.facts import POSITIVE
from verify.algebra.forms import ZERO, Atom, Form, as_form, separated, symbol, total
from verify.algebra.series import Expansion, Series
from verify.errors import NoValue, Undecided
from verify.judge.recognition import simple_numbers
from verify.judge.writing import name_of, written
from verify.numerics.balls import to_rational
from verify.syntax.tree import INFINITY, MINUS_INFINITY, Binder, Node, call, number

if TYPE_CHECKING:
    from verify.judge.exact import Exact

_MOST_TERMS = 16
_LARGE_ENOUGH = 8
"""An N at which the integral is checked to converge absolutely."""


def _no_expansion() -> Undecided:
    return Undecided("no expansion is known for an integral")


def _split(expansion: Expansion, body: Form, x: Atom) -> tuple[Form, Form, dict[Form, Form]]:
    """Write the body as g·exp(−N·f). Return N, f, and g as {term in x: factor free of x}."""
    far, monomial = expansion.variable, next(iter(body.numerator))
    exponent = total(a.args[0] * e for a, e in monomial if a.kind == "exp" and {x, far} <= a.free)
    if not exponent:
        raise _no_expansion()
    scale = next(iter(separated(exponent, x).values()))
    scale *= expansion.sign(expansion.of(scale))
    phase, terms = -exponent / scale, separated(body / functions.exp(expansion.facts, exponent), x)
    if (
        any(part.free - {x} for part in (phase, *terms))
        or not expansion.parts(expansion.of(scale))[0]
    ):
        raise _no_expansion()
    return scale, phase, terms


def _end(form: Form) -> Node:
    if form.free:
        raise _no_expansion()
    is_infinite = any(atom.kind == "inf" for atom in form.atoms)
    return (INFINITY if form.leading > 0 else MINUS_INFINITY) if is_infinite else written(form)


def _minima(
    exact: "Exact", phase: Form, x: Atom, ends: tuple[Node, Node]
) -> Iterator[tuple[Form, int]]:
    """Pairs (minimum of the phase, side of it within the range).

    A range that spans 0 is cut there, and each half has its own minimum.
    """
    evaluator, facts = exact.evaluator, exact.top.facts
    signs = [evaluator.signed(end).sign for end in ends]
    for start, stop in (
        ((ends[0], number(0)), (number(0), ends[1])) if signs == [-1, 1] else (ends,)
    ):
        where = exact.consulted(
            evaluator(Binder("argmin", name_of(x), written(phase), (start, stop)))
        )
        low, high = (
            Fraction(str(to_rational(e))) for e in (where.ball.lower(), where.ball.upper())
        )
        slack = Fraction(1, 10**12)
        edges = [
            exact.form(end) if end not in (INFINITY, MINUS_INFINITY) else None
            for end in (start, stop)
        ]
        guesses = (
            *(e for e in edges if e is not None),
            *map(exact.form, simple_numbers(low - slack, high + slack)),
        )
        point = next((p for p in guesses if exact.value(p).ball.overlaps(where.ball)), None)
        if point is None:
            raise _no_expansion()
        slope = calculus.derivative(facts, phase, x)
        if point not in edges and not exact.is_zero(calculus.substituted(facts, slope, {x: point})):
            raise _no_expansion()
        yield from (
            (point, side) for side, edge in zip((-1, 1), edges, strict=True) if point != edge
        )


def _taylor(exact: "Exact", form: Form, x: Atom, point: Form, side: int, order: int) -> list[Form]:
    """The Taylor coefficients in t of the form at x = point + side·t."""
    far, facts = symbol("far"), exact.top.facts
    moved = calculus.substituted(series.for_large(facts, far), form, {x: point + side * far.to(-1)})
    return series.taylor(facts, moved, far, order)


def _watson(exact: "Exact", rise: list[Form], amplitude: list[Form], m: int) -> list[Form]:
    """The coefficients of N^(−(k + 1)/m) in ∫ g·exp(−N·f) dt from 0, by Watson's lemma.

    Here f = tᵐ·Σ riseₖ·tᵏ and g = Σ amplitudeₖ·tᵏ.
    """
    facts, found, row = exact.top.facts, [ZERO] * len(amplitude), amplitude
    for r in range(len(amplitude)):
        for k in (k for k, c in enumerate(row) if c):
            s = as_form(Fraction(k + 1, m) + r)
            moment = functions.gamma(facts, s) * functions.power(facts, rise[0], -s) / m
            found[k] += row[k] * moment * Fraction((-1) ** r, factorial(r))
        row = [total(row[k - j] * rise[j] for j in range(1, k + 1)) for k in range(len(row))]
    return found


def _check_converges(
    exact: "Exact", phase: Form, terms: list[Form], x: Atom, ends: tuple[Node, Node]
) -> None:
    """Check absolute convergence at one N, using |g| ≤ 1 + |g|².

    The part away from the minima is then exponentially small as N grows.
    """
    size = 1 + total(term * term.conjugate() for term in terms)
    body = call("multiply", written(size), call("exp", written(-_LARGE_ENOUGH * phase)))
    area = exact.consulted(
        exact.evaluator.with_bits(32)(Binder("integral", name_of(x), body, ends))
    )
    if area.infinity or area.sign != 1:
        raise _no_expansion()


def expanded(exact: "Exact", expansion: Expansion, atom: Atom) -> Series:
    try:
        return _expanded(exact, expansion, atom)
    except NoValue:
        raise _no_expansion() from None


def _expanded(exact: "Exact", expansion: Expansion, atom: Atom) -> Series:
    assert atom.bound is not None
    x, facts, (body, start, stop) = atom.bound, expansion.facts, atom.args
    if not body:
        raise _no_expansion()
    (scale, phase, terms), ends = _split(expansion, body, x), (_end(start), _end(stop))
    _check_converges(exact, phase, list(terms), x, ends)
    parts = []
    for point, side in _minima(exact, phase, x, ends):
        height, *slopes = _taylor(exact, phase, x, point, side, 8)
        m = next((k for k, c in enumerate(slopes, 1) if not exact.is_zero(c)), 0)
        if not m or exact.top.facts.signs(slopes[m - 1]) != POSITIVE:
            raise _no_expansion()
        count = min(m * expansion.length, _MOST_TERMS)
        rise = _taylor(exact, phase, x, point, side, m + count)[m:]
        powers = [
            functions.power(facts, scale, as_form(Fraction(-k - 1, m))) for k in range(count + 1)
        ]
        error = Series((), expansion.leading(expansion.of(powers[-1])).terms[0][0])
        for term, factor in terms.items():
            coefficients = _watson(exact, rise, _taylor(exact, term, x, point, side, count - 1), m)
            known = expansion.of(
                total(c * power for c, power in zip(coefficients, powers, strict=False))
            )
            weight = expansion.of(factor * functions.exp(facts, -scale * height))
            parts.append(expansion.times(weight, expansion.plus(known, error)))
    return expansion.plus(*parts)
