"""Sums whose terms have a rational ratio, as hypergeometric functions, and rational products."""

from math import prod

from verify.algebra import functions, identities, special
from verify.algebra.calculus import substituted
from verify.algebra.closed import no_closed_form
from verify.algebra.facts import NONNEGATIVE, POSITIVE, Facts
from verify.algebra.forms import ONE, ZERO, Atom, Form, separated, total
from verify.errors import Undecided

_MOST_LEADING_TERMS = 3
"""How many starting points are tried, in search of one beyond the poles of the term ratio."""

# Closed forms of pFq(upper; lower; x). Each has a condition that also makes the series converge.
_SUMS: dict[tuple[str, str], dict[str, str]] = {
    ("", ""): {"": "exp(x)"},
    ("a", ""): {"whole(a), a <= 0": "(1 - x)^(-a)", "-1 < x < 1": "(1 - x)^(-a)"},
    ("", "c"): {
        "c = 1/2, x <= 0": "cos(2 either_root(-x))",
        "c = 1/2, x >= 0": "cosh(2 either_root(x))",
        "c = 3/2, x <= 0": "sinc(2 either_root(-x))",
        "c = 3/2, x > 0": "sinh(2 either_root(x))/(2 either_root(x))",
        "c = 1, x <= 0": "besselj(0, 2 either_root(-x))",
        "c = 1, x >= 0": "besseli(0, 2 either_root(x))",
        "x < 0": "gamma(c) sqrt(-x)^(1 - c) besselj(c - 1, 2 sqrt(-x))",
        "x > 0": "gamma(c) sqrt(x)^(1 - c) besseli(c - 1, 2 sqrt(x))",
    },
    ("a", "c"): {"": "hyp1f1(a, c, x)"},
    ("a b", "c"): dict.fromkeys(
        (
            "-1 < x < 1",
            "x = 1, c > a + b",
            "x = -1, c > a + b - 1",
            "whole(a), a <= 0",
            "whole(b), b <= 0",
        ),
        "hyp2f1(a, b, c, x)",
    ),
}


def _parameters(facts: Facts, ratio: Form, k: Atom) -> tuple[list[Form], list[Form], Form]:
    """Factor a term ratio as x·Π(k + a)/Π(k + c), and return the a, the c, and x."""
    if not ratio:
        raise no_closed_form()
    upper: list[Form] = []
    lower: list[Form] = []
    for factor, multiplicity in ratio.factors[1]:
        if k in factor.free:
            line = factor.powers_of(k)
            if (
                not line
                or max(line) != 1
                or any(k in c.free for c in line.values())
                or not facts.is_nonzero(line[1])
            ):
                raise no_closed_form()
            shift = line.get(0, ZERO) / line[1]
            (upper if multiplicity > 0 else lower).extend([shift] * abs(int(multiplicity)))
            ratio /= (k.to() + shift) ** int(multiplicity)
    if k in ratio.free or ratio.oscillates:
        raise no_closed_form()
    if not all(facts.is_nonzero(factor) for factor, exponent in ratio.factors[1] if exponent < 0):
        raise no_closed_form()
    return upper, lower, ratio


def _of_term(
    inner: Facts, facts: Facts, term: Form, k: Atom, start: Form, stop: Form | None
) -> Form:
    def at(place: Form) -> Form:
        return substituted(facts, term, {k: place})

    following = substituted(inner, term, {k: k.to() + 1})
    ratio = identities.generic(inner, following) / identities.generic(inner, term)
    upper, lower, x = _parameters(facts, ratio, k)
    if stop is not None and -stop not in upper:  # the terms must end by themselves
        raise no_closed_form()
    for skipped in range(_MOST_LEADING_TERMS if stop is None else 1):
        first = start + skipped
        if all(facts.signs(c + first) == POSITIVE for c in lower):
            above, below = [a + first for a in upper], [c + first for c in lower]
            below.remove(ONE) if ONE in below else above.append(ONE)
            head = total(at(start + j) for j in range(skipped))
            return head + at(first) * _series(facts, above, below, x)
    raise no_closed_form()


def _series(facts: Facts, upper: list[Form], lower: list[Form], x: Form) -> Form:
    for (above, below), cases in _SUMS.items():
        if (len(above.split()), len(below.split())) == (len(upper), len(lower)):
            values = dict(zip(f"{above} {below} x".split(), (*upper, *lower, x), strict=True))
            for condition, formula in cases.items():
                if special.holds(facts, condition, values):
                    return special.form_of(facts, formula, values)
    raise no_closed_form()


def infinite_product(facts: Facts, factor: Form, k: Atom, start: Form) -> Form:
    """Π over k ≥ start of a rational function that is 1 + O(1/k²), by Euler's product for Γ."""
    upper, lower, x = _parameters(facts, factor, k)
    is_balanced = x == 1 and len(upper) == len(lower) and not total(upper) - total(lower)
    if not (is_balanced and all(facts.signs(c + start) == POSITIVE for c in lower)):
        raise no_closed_form()
    above = prod((functions.gamma(facts, c + start) for c in lower), start=ONE)
    return prod((functions.reciprocal_gamma(facts, a + start) for a in upper), start=above)


def closed_sum(
    inner: Facts, facts: Facts, form: Form, k: Atom, start: Form, stop: Form | None
) -> Form:
    """Σ form for start ≤ k ≤ stop, where None is ∞. The `inner` facts also hold the range of k."""
    if not form or (stop is not None and not facts.signs(stop - start) <= NONNEGATIVE):
        raise no_closed_form()
    try:
        return _of_term(inner, facts, form, k, start, stop)
    except Undecided:
        if len(parts := separated(form, k)) == 1:
            raise
    return total(
        factor * _of_term(inner, facts, term, k, start, stop) for term, factor in parts.items()
    )
