"""Sums and integrals in closed form, through antidifferences and antiderivatives.

The facts hold the range of the variable, and each step checks its side conditions on all of it.
"""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from math import factorial

from verify.algebra import functions
from verify.algebra.calculus import derivative, singularities, substituted
from verify.algebra.facts import NEGATIVE, POSITIVE, Facts
from verify.algebra.forms import ONE, ZERO, Atom, Form, as_form, separated, symbol, total
from verify.algebra.functions import PI
from verify.errors import Undecided

_HIGHEST_DEGREE = 60


def no_closed_form() -> Undecided:
    return Undecided("no closed form was found")


def _by_kernel(form: Form, variable: Atom) -> dict[Form, Form]:
    """Write the form as Σ K·R, with R rational in the variable, and return {K: R}.

    A kernel K is a product of the other atoms that hold the variable, such as exp(−x²).
    """
    parts: dict[Form, Form] = {}
    for term, coefficient in separated(form, variable).items():
        if any(variable in a.free and a is not variable for a in Form(term.denominator).atoms):
            raise no_closed_form()
        (monomial,) = term.numerator
        kernel = Form({tuple(p for p in monomial if variable in p[0].free - {p[0]}): Fraction(1)})
        parts[kernel] = parts.get(kernel, ZERO) + coefficient * term / kernel
    return parts


def _checked_divisors(facts: Facts, form: Form) -> Form:
    """The form, unless a divisor in it may be zero, as happens where two poles may coincide."""
    if form and not all(
        facts.is_nonzero(factor) for factor, exponent in form.factors[1] if exponent < 0
    ):
        raise no_closed_form()
    return form


def _poles(
    facts: Facts, rational: Form, variable: Atom, *, skips_quadratics: bool = False
) -> Iterator[tuple[Form, Form, int]]:
    """The partial fractions c/(x − root)^order, as triples (c, x − root, order)."""
    roots = []
    for factor, multiplicity in rational.factors[1]:
        if multiplicity < 0 and variable in factor.free:
            linear = factor.powers_of(variable)
            if skips_quadratics and linear and max(linear) == 2:
                continue
            if not linear or max(linear) != 1 or not facts.is_nonzero(linear[1]):
                raise no_closed_form()
            roots.append((-linear.get(0, ZERO) / linear[1], -int(multiplicity)))
    for root, multiplicity in roots:
        distance = variable.to() - root
        regular = rational * distance**multiplicity
        for j in range(multiplicity):
            yield (
                _checked_divisors(facts, substituted(facts, regular, {variable: root})),
                distance,
                multiplicity - j,
            )
            regular = derivative(facts, regular, variable) / (j + 1)


def _polynomial_solution(
    operator: Callable[[Form], Form], raises: int, target: Form, variable: Atom
) -> tuple[Form, Form]:
    """Solve operator(P) = target for a polynomial P, from the leading term down.

    Return P and the remainder target − operator(P). The operator raises degrees by `raises`.
    """
    solution = ZERO
    while target:
        powers = target.powers_of(variable)
        if powers is None or (degree := max(powers)) > _HIGHEST_DEGREE:
            raise no_closed_form()
        if degree < raises:
            break
        image = operator(trial := variable.to(degree - raises))
        factor = powers[degree] / (image.powers_of(variable) or {})[degree]
        solution, target = solution + factor * trial, target - factor * image
    return solution, target


def antidifference(facts: Facts, form: Form, k: Atom) -> Form:
    """T with T(k + 1) − T(k) = form, for polynomials times geometric terms, and rational functions."""

    def next_of(term: Form) -> Form:
        return substituted(facts, term, {k: k.to() + 1})

    def step_with(ratio: Form, polynomial: Form) -> Form:
        return ratio * next_of(polynomial) - polynomial

    result = ZERO
    for kernel, rational in _by_kernel(form, k).items():
        if any(atom.kind not in ("exp", "cis", "pow") for atom in kernel.atoms):
            raise no_closed_form()
        ratio = next_of(kernel) / kernel
        if k in ratio.free or not (ratio == 1 or facts.is_nonzero(ratio - 1)):
            raise no_closed_form()
        for c, distance, order in _poles(facts, rational, k) if ratio in (1, -1) else ():
            if facts.signs(distance) != POSITIVE:
                raise no_closed_form()
            psi = partial(functions.polygamma, facts, as_form(order - 1))
            alternating = (
                (psi(distance / 2) - psi((distance + 1) / 2)) / 2**order if ratio != 1 else None
            )
            pole = kernel * (psi(distance) if alternating is None else alternating)
            result += c * pole * Fraction((-1) ** (order - 1), factorial(order - 1))
            rational -= c / distance**order
        polynomial, _ = _polynomial_solution(partial(step_with, ratio), -(ratio == 1), rational, k)
        result += polynomial * kernel
    return result


def _check_continuous(facts: Facts, form: Form, x: Atom) -> None:
    """Refuse a form that may be singular in the range: atan(1/x) jumps, unseen by its slope."""
    if not all(facts.signs(part) <= needed for part, needed in singularities(form, x)):
        raise no_closed_form()


def _of_power(facts: Facts, term: Form, x: Atom) -> Form:
    """The antiderivative of c·(x − a)^s, s ≠ −1, recognised by its log derivative s/(x − a)."""
    if not (slope := derivative(facts, term, x)):
        raise no_closed_form()
    run = term / slope
    if not (reciprocal := derivative(facts, run, x)) or x in reciprocal.free:
        raise no_closed_form()
    distance, exponent = _checked_divisors(facts, run / reciprocal), 1 / reciprocal
    if not (facts.is_nonzero(distance) and facts.is_nonzero(exponent + 1)):
        raise no_closed_form()
    return term * distance / (exponent + 1)


def _slope_with(facts: Facts, rate: Form, x: Atom, polynomial: Form) -> Form:
    """(P·K)′/K = P′ + rate·P, for the polynomial P and a kernel K with K′/K = rate."""
    return derivative(facts, polynomial, x) + rate * polynomial


def antiderivative(facts: Facts, form: Form, x: Atom) -> Form:
    """An antiderivative that is continuous on the open range.

    For rational functions with at most one pair of complex poles, powers, and polynomials times
    exp of a quadratic.
    """
    result = ZERO
    for kernel, rational in _by_kernel(form, x).items():
        _check_continuous(facts, kernel, x)
        rate = derivative(facts, kernel, x) / kernel
        powers = rate.powers_of(x)
        if powers is None:
            parts = separated(rational, x).items()
            result += total(c * _of_power(facts, kernel * term, x) for term, c in parts)
            continue
        degree = max(powers, default=-1)
        if degree > 1 or any(x in c.free for c in powers.values()):
            raise no_closed_form()
        if powers and not facts.is_nonzero(powers[degree]):
            raise no_closed_form()
        for c, distance, order in (
            _poles(facts, rational, x, skips_quadratics=True) if kernel == 1 else ()
        ):
            if facts.signs(distance) not in (POSITIVE, NEGATIVE):
                raise no_closed_form()
            is_log = order == 1
            result += c * (
                functions.log(facts, distance) if is_log else distance ** (1 - order) / (1 - order)
            )
            rational -= c / distance**order
        if kernel == 1 and x in Form(rational.denominator).free:
            angle = _over_quadratic(facts, rational, x)
            result, rational = result + angle, rational - derivative(facts, angle, x)
        polynomial, rest = _polynomial_solution(
            partial(_slope_with, facts, rate, x), degree, rational, x
        )
        result += polynomial * kernel
        if rest:
            result += rest * _gaussian(facts, kernel, -powers[1] / 2, powers.get(0, ZERO), x)
    return result


def _over_quadratic(facts: Facts, rational: Form, x: Atom) -> Form:
    """The logarithm and the arctangent in the antiderivative of a polynomial over x² + 2bx + c."""
    below = Form(rational.denominator).powers_of(x) or {}
    if max(below, default=0) != 2 or not facts.is_nonzero(below[2]):
        raise no_closed_form()
    quadratic, b = Form(rational.denominator) / below[2], below.get(1, ZERO) / below[2] / 2
    gap = quadratic - (x.to() + b) ** 2
    if facts.signs(gap) != POSITIVE:
        raise no_closed_form()
    rest = _polynomial_solution(quadratic.__mul__, 2, rational * quadratic, x)[1].powers_of(x) or {}
    slope, width = rest.get(1, ZERO), functions.sqrt(facts, gap)
    angle = functions.atan(facts, (x.to() + b) / width) * (rest.get(0, ZERO) - slope * b) / width
    return angle + slope * functions.log(facts, quadratic) / 2


def _gaussian(facts: Facts, kernel: Form, a: Form, b: Form, x: Atom) -> Form:
    """The antiderivative of a kernel that is a multiple of exp(−ax² + bx)."""
    if kernel.oscillates or facts.signs(a) != POSITIVE:
        raise no_closed_form()
    z = functions.sqrt(facts, a) * (x.to() - b / (2 * a))
    height = substituted(facts, kernel, {x: b / (2 * a)})
    return -height * functions.sqrt(facts, PI / a) * functions.erfc(facts, z) / 2


def euler_integral(facts: Facts, form: Form, x: Atom) -> Form:
    """The integral over x > 0 of terms c·x^(s − 1)·exp(−b·x^p)·logᵐ x, or c·x^(s − 1)·(1 + b·x^p)^−r."""
    result, log, order = ZERO, functions.log(facts, x.to()), symbol("exponent")
    for whole, coefficient in separated(form, x).items():
        m = max(whole.powers_of(Atom("log", x.to())) or [0])
        _check_continuous(facts, term := whole / log**m, x)
        if not m and (found := beta_integral(facts, term, x, None)) is not None:
            result += coefficient * found
            continue
        elasticity = separated(x.to() * derivative(facts, term, x) / term, x)
        s = elasticity.pop(ONE, ZERO) + 1
        if len(elasticity) != 1 or term.oscillates:
            raise no_closed_form()
        ((power, factor),) = elasticity.items()
        p = x.to() * derivative(facts, power, x) / power
        if x in p.free or facts.signs(p) != POSITIVE:
            raise no_closed_form()
        b = -factor * substituted(facts, power, {x: ONE}) / p
        if facts.signs(b) != POSITIVE or facts.signs(s) != POSITIVE:
            raise no_closed_form()
        c = coefficient * substituted(facts, term, {x: ONE}) * functions.exp(facts, b)
        moving = facts.assuming(order.to(), POSITIVE)
        moment = (
            functions.gamma(moving, order.to() / p)
            * functions.power(moving, b, -order.to() / p)
            / p
        )
        for _ in range(m):
            moment = derivative(moving, moment, order)
        result += c * substituted(facts, moment, {order: s})
    return result


def beta_integral(facts: Facts, term: Form, x: Atom, stop: Form | None) -> Form | None:
    """The integral of c·x^(s − 1)·(1 + b·x^p)^−r from 0, by the beta function, or None.

    It ends at ∞ if `stop` is None, and otherwise at `stop`, where 1 + b·x^p must vanish.
    """
    if term.oscillates:
        return None
    _check_continuous(facts, term, x)
    elasticity = x.to() * derivative(facts, term, x) / term  # s − 1 − r·p·u/(1 + u), for u = b·x^p
    below = separated(Form(elasticity.denominator), x)
    if len(below) != 2 or ONE not in below or not facts.is_nonzero(below[ONE]):
        return None
    ((power, factor),) = ((part, c) for part, c in below.items() if part != ONE)
    u, p = factor * power / below[ONE], x.to() * derivative(facts, power, x) / power
    above = separated(elasticity * (1 + u), x)
    if x in p.free or facts.signs(p) != POSITIVE or not above.keys() <= {ONE, power}:
        return None
    s = above.get(ONE, ZERO) + 1
    r = (s - 1 - above.get(power, ZERO) * power / u) / p
    other = r - s / p if stop is None else 1 - r
    ends_there = (
        facts.signs(u) == POSITIVE if stop is None else not 1 + substituted(facts, u, {x: stop})
    )
    if not (ends_there and facts.signs(s) == facts.signs(other) == POSITIVE):
        return None
    point = {x: ONE if stop is None else stop / 2}
    there, size = (substituted(facts, part, point) for part in (u, x.to() * term))
    scale = (
        size
        * functions.power(facts, 1 + there, r)
        * functions.power(facts, functions.absolute(facts, there), -s / p)
    )
    first, second, both = (functions.gamma(facts, a) for a in (s / p, other, s / p + other))
    return scale * first * second / both / p


def finite_beta_integral(facts: Facts, form: Form, x: Atom, stop: Form) -> Form:
    """The integral from 0 to `stop` of a sum of terms c·x^(s − 1)·(1 − (x/stop)^p)^r."""
    result = ZERO
    for term, coefficient in separated(form, x).items():
        if (found := beta_integral(facts, term, x, stop)) is None:
            raise no_closed_form()
        result += coefficient * found
    return result
