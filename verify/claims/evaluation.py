"""The value of a claim's side at a point: an exact constant, in which some parts may be Measured."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from typing import NoReturn

import sympy as sp
from flint import arb

from derivations.notation import E, stirling2
from derivations.ratio import P
from verify.claims.models import Model
from verify.claims.operators import BOUND, OPERATORS, Density, FiniteSize, linear
from verify.claims.sequences import confirmed, is_approached, symbolic_limit, symbolic_total
from verify.claims.substitution import (
    LARGEST_PLAIN,
    Measured,
    Undefined,
    guarded,
    measured,
    substituted,
)
from verify.curie_weiss.finite.averaged import finite_field
from verify.curie_weiss.finite.overlap import finite_clique
from verify.errors import InputError, Undecided
from verify.formulas.effort import attempt
from verify.formulas.precision import working_precision
from verify.formulas.printer import to_text
from verify.formulas.tape import Computed, ball
from verify.formulas.vocabulary import symbol
from verify.laws.law import Law
from verify.numerics.balls import sign_of
from verify.numerics.integral import integral
from verify.numerics.pieces import Piece, analytic_pieces, x
from verify.numerics.quantity import GUARD_BITS, Quantity, bits_for
from verify.numerics.results import Results
from verify.spiked.finite import finite_noise
from verify.spiked.information import product_mean

MAX_TERMS = 10_000
SEQUENCE_DIGITS = 13
LARGE_SIZES = [10**k for k in range(8, 17)]

cached_finite_field = lru_cache(maxsize=256)(finite_field)


def _whole(number: sp.Expr) -> int:
    with working_precision(256):
        whole = ball(number).unique_fmpz() if ball(number).is_exact() else None
    if whole is None:
        raise Undefined
    return int(whole)


def _of_quantity(entry: Quantity | int | None, digits: int) -> sp.Expr:
    if entry is None:
        raise Undefined
    if not isinstance(entry, Quantity):
        return sp.Integer(entry)
    if entry.evidence == "statistical":
        raise Undecided("a finite-size value is exact only for an atomic law")
    with working_precision(bits_for(digits) + GUARD_BITS):
        return measured(entry.ball()) if entry.exact is None else entry.exact


@dataclass(frozen=True)
class Point:
    model: Model | None
    law: Law | None
    values: Mapping[sp.Symbol, sp.Expr]
    family: str | None = None
    """The law as typed, before its parameters had values."""

    def described(self) -> dict[str, str]:
        law = {"law": self.law.name} if self.law else {}
        return law | {str(name): to_text(value) for name, value in self.values.items()}

    @property
    def _control(self) -> sp.Expr | None:
        return self.values.get(self.model.control) if self.model else None

    def constants(self, digits: int, *, controlled: bool = True) -> Results:
        assert self.model is not None
        assert self.law is not None
        return self.model.constants(self.law, self._control if controlled else None, digits)

    def number(self, expression: sp.Expr, digits: int) -> sp.Expr:
        values = {name: guarded(value) for name, value in self.values.items()}
        # Spare digits, since a constant may go into an integrand.
        finer = digits + 15
        names, controlled = (self.model.names, self.model.controlled) if self.model else ((), ())
        for name in names:
            if expression.has(symbol(name)):
                constants = self.constants(finer, controlled=name in controlled or name == "tau")
                values[symbol(name)] = _of_quantity(getattr(constants, name), finer)
        with working_precision(bits_for(digits) + GUARD_BITS):
            number = self._evaluated(substituted(_linear(expression), values), digits)
        if number.has(sp.zoo, sp.nan, sp.I):
            raise Undefined
        return number

    def _evaluated(self, node: sp.Expr, digits: int) -> sp.Expr:
        """From the outside in, so that an operator's variable has a value before its body is reached."""
        if not node.has(*OPERATORS):
            return node
        if isinstance(node, sp.Sum | sp.Product):
            return self._series(node, digits)
        if isinstance(node, sp.Limit):
            return self._limit(node, digits)
        if isinstance(node, sp.Subs):
            body = self._evaluated(node.expr, digits) if node.expr.has(sp.Derivative) else node.expr
            return self._evaluated(
                substituted(body, {node.variables[0]: guarded(node.point[0])}), digits
            )
        if isinstance(node, sp.Derivative):
            orders = [(variable, _whole(order)) for variable, order in node.variable_count]
            if (
                any(order < 0 for _, order in orders)
                or (found := attempt(lambda: node.expr.diff(*orders))) is None
            ):
                raise Undefined
            return self._evaluated(found, digits)
        if isinstance(node, sp.Integral | E):
            return self._integral(node, digits)
        node = node.func(*(self._evaluated(argument, digits) for argument in node.args))
        if isinstance(node, Density):
            return self._density().diff(x, node.args[0]).subs(x, node.args[1])
        return (
            self._finite(type(node).__name__, node.args, digits)
            if isinstance(node, FiniteSize)
            else node
        )

    def _density(self) -> sp.Expr:
        density = self.law and self.law.density
        if (
            not self.law
            or not density
            or self.law.atoms
            or [(p.start, p.stop) for p in density.pieces] != [(-sp.oo, sp.oo)]
        ):
            raise InputError(
                "p and its derivatives are for a density that is smooth on the whole line"
            )
        return density.scaled_to(sp.S.One).pieces[0].formula

    def _integral(self, node: sp.Expr, digits: int) -> sp.Expr:
        bits = bits_for(digits)
        if isinstance(node, E):
            assert self.law is not None
            ratios = node.args[0].xreplace({Density(s, BOUND): P[s] * Density(0, BOUND) for s in P})
            if node.has(Density) and ratios.free_symbols <= set(P.values()):
                self._density()
                return measured(product_mean(self.law, ratios, bits))
            return _mean(self.law, self._evaluated(node.args[0], digits).subs(BOUND, x), bits)
        ((variable, *ends),) = (
            node.limits if len(node.limits) == 1 else _refuse("an integral within an integral")
        )
        start, stop = (self._evaluated(end, digits) for end in ends)
        direction = 0 if start == stop else sign_of(stop - start)
        formula = self._evaluated(node.function, digits).subs(variable, x)
        if direction == 0:
            return sp.S.Zero
        return direction * _area(Piece(formula, *(start, stop)[::direction]), bits)

    def _series(self, node: sp.Expr, digits: int) -> sp.Expr:
        *inner, (index, start, stop) = node.limits
        body = node.func(node.function, *inner) if inner else node.function
        combine = sp.Add if isinstance(node, sp.Sum) else sp.Mul

        def term(k: int) -> sp.Expr:
            return self._evaluated(substituted(body, {index: guarded(sp.Integer(k))}), digits)

        def running(count: int) -> list[arb]:
            """Partial results in ball arithmetic, which is far faster than SymPy's for many terms."""
            is_plain = not body.has(*OPERATORS, stirling2)
            indices = range(_whole(start), _whole(start) + count)
            terms = (ball(body, {index: arb(k)}) if is_plain else ball(term(k)) for k in indices)
            return list(accumulate(terms, arb.__add__ if combine is sp.Add else arb.__mul__))

        if stop is sp.oo and start.is_finite:
            sizes, partial = [2**k for k in range(2, 11)], running(2**10)
            values = [partial[size - 1] for size in sizes]
            is_settled = values[-1].overlaps(values[-2])
            return confirmed(None if is_settled else symbolic_total(node), sizes, values)
        if (count := _whole(stop) - _whole(start) + 1) > MAX_TERMS:
            raise Undecided(f"a sum has more than {MAX_TERMS} terms")
        if count > LARGEST_PLAIN:
            return measured(running(count)[-1])
        return combine(*map(term, range(_whole(start), _whole(stop) + 1)))

    def _limit(self, node: sp.Limit, digits: int) -> sp.Expr:
        """By SymPy if the values far out bear that out, and else by extrapolation."""
        body, variable, point, _ = node.args
        body = body.xreplace(
            {
                mean: self._evaluated(mean, digits)
                for mean in body.atoms(E)
                if not mean.has(variable)
            }
        )

        # At whole numbers alone, sin(πx) would seem to have a limit.
        stretch = sp.Rational(1000003, 1000033) if body.has(sp.sin, sp.cos, sp.tan) else sp.S.One

        def value(size: int, side: int, shown: int) -> arb:
            far = stretch * size
            where = sp.sign(point) * far if point.is_infinite else point + side / far
            with working_precision(bits_for(shown) + 12 * size.bit_length()):
                return ball(self._evaluated(body.subs(variable, Measured(where, sp.S.Zero)), shown))

        found = []
        for side in (1,) if point.is_infinite else (1, -1):
            if not point.is_infinite and not value(10**9, side, 10).is_finite():
                continue  # the function lives on the other side only
            claimed = None if body.has(*OPERATORS) else symbolic_limit(body, variable, point, side)
            if claimed is not None and is_approached(
                claimed, *(value(2**k, side, digits) for k in (200, 400))
            ):
                found.append(claimed)
            else:
                found.append(
                    confirmed(
                        None, LARGE_SIZES, [value(n, side, SEQUENCE_DIGITS) for n in LARGE_SIZES]
                    )
                )
        if not found or (found[0] != found[-1] and not ball(found[0]).overlaps(ball(found[-1]))):
            raise Undefined
        return found[0]

    def _finite(self, name: str, arguments: tuple[sp.Expr, ...], digits: int) -> sp.Expr:
        law, control = self.law, self._control
        try:
            if name == "second_moment":
                return _of_quantity(
                    finite_noise(
                        law, control, _whole(arguments[0]), digits=digits
                    ).log_second_moment,
                    digits,
                )
            if name == "kernel":
                k, shared = map(_whole, arguments)
                return _of_quantity(
                    finite_clique(law, control, 2 * k, k, digits=digits).kernel(shared), digits
                )
            if name == "spin_mgf":
                found = finite_field(
                    law, control, _whole(arguments[1]), z=arguments[0], digits=digits
                )
                return sp.exp(_of_quantity(found.log_mgf, digits))
            order, n, *block = map(_whole, arguments)
            keys = {1: "mean", 2: "second_moment", 3: "third_moment", 4: "fourth_moment"}
            options = (
                {"sign": "per-field"}
                if name == "signed_moment"
                else {"block": block[0]}
                if block
                else {}
            )
            # A variance comes from raw moments by cancellation, which costs the digits of n.
            extra = len(str(n)) if name == "signed_moment" else 0
            moments = cached_finite_field(law, control, n, digits=digits + extra, **options)
            return _of_quantity(getattr(moments, keys[order]), digits + extra)
        except (InputError, KeyError):
            raise Undefined from None


_linear = lru_cache(maxsize=256)(linear)


def _refuse(what: str) -> NoReturn:
    raise InputError(f"{what} cannot be evaluated")


def _check_plain(formula: sp.Expr) -> None:
    if formula.free_symbols - {x}:
        _refuse("an integral or a mean within another, that depends on the outer variable,")
    if formula.has(sp.nan, sp.zoo, sp.I):
        raise Undefined


@lru_cache(maxsize=4096)
def _mean(law: Law, formula: sp.Expr, bits: int) -> sp.Expr:
    _check_plain(formula)
    if law.density is None and not any(atom.value.has(Computed) for atom in law.atoms):
        return sp.Add(*(atom.weight * formula.subs(x, atom.value) for atom in law.atoms))
    try:
        return measured(law.mean(formula, bits))
    except InputError:
        raise Undefined from None


@lru_cache(maxsize=4096)
def _area(piece: Piece, bits: int) -> sp.Expr:
    _check_plain(piece.formula)
    try:
        return measured(integral(tuple(analytic_pieces(piece)), bits))
    except InputError:
        raise Undefined from None
