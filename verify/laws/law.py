"""A probability law on the line: atoms, a density, or both."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from operator import add

import sympy as sp
from flint import arb, ctx

from verify.errors import InputError, Undecided
from verify.formulas.effort import is_identically_zero
from verify.formulas.limits import check_count
from verify.formulas.precision import working_precision
from verify.formulas.printer import to_text
from verify.formulas.tape import Computed, Tape, are_proved, ball
from verify.laws.density import Density
from verify.laws.means import Component, Kernel, kernel_means
from verify.laws.shapes import Placed
from verify.numerics.balls import sign_of, to_rational
from verify.numerics.closed_forms import ClosedForm, tidy, total
from verify.numerics.integral import Integrals, integrals, shared_precision
from verify.numerics.pieces import Piece, analytic_pieces, x
from verify.numerics.quantity import GUARD_BITS, MAX_DIGITS

MOST_ATOMS_WRITTEN_OUT = 24
"""With more atoms than this, no closed form of a mean is attempted."""
CONFIRMATION_BITS = 128
"""The accuracy of the quadrature against which a closed form is checked."""
_TRIAL_VALUES = tuple(map(sp.Rational, ("7/3", "3/7", "23/4", "1/5", "41/4")))
"""The values given to free parameters to check a law or a closed form."""


@dataclass(frozen=True)
class Atom:
    value: sp.Expr
    weight: sp.Expr


@dataclass(frozen=True)
class Law:
    """Formulas over a law are in the symbol `x`. The density has the weight that the atoms leave."""

    name: str
    atoms: tuple[Atom, ...] = ()
    density: Density | None = None
    max_digits: int = MAX_DIGITS
    """Less than the limit for a law that was given in double precision."""
    generator: tuple[str | sp.Expr, ...] = ()
    """The method of NumPy's Generator that draws from it, and its arguments, if there is one."""

    def __hash__(self) -> int:
        return hash(self.name)

    def __repr__(self) -> str:
        return f"Law({self.name!r})"

    @property
    def definition(self) -> str:
        """Text that tells it from any other law, as its name alone may not."""
        parts = self.density.parts if self.density else ()
        rows = [(a.value, a.weight) for a in self.atoms] + [
            (p.formula, p.start, p.stop) for p in parts
        ]
        return "; ".join([self.name, *(", ".join(map(to_text, row)) for row in rows)])

    @cached_property
    def parameters(self) -> frozenset[sp.Symbol]:
        """The symbols that have no value. They stand for positive numbers."""
        numbers = [number for atom in self.atoms for number in (atom.value, atom.weight)]
        for part in self.density.parts if self.density else ():
            numbers += [part.formula, part.start, part.stop]
        return frozenset(sp.Tuple(*numbers).free_symbols - {x})

    @cached_property
    def density_weight(self) -> sp.Expr:
        return 1 - sp.Add(*(atom.weight for atom in self.atoms)) if self.density else sp.S.Zero

    @property
    def shapes(self) -> tuple[Placed, ...]:
        return self.density.shapes if self.density else ()

    @cached_property
    def is_proved(self) -> bool:
        """Whether `means` gives enclosures. If not, a tail or a constant in the law is only estimated."""
        numbers = (number for atom in self.atoms for number in (atom.value, atom.weight))
        return are_proved(*numbers) and (self.density is None or self.density.is_proved)

    @cached_property
    def centre(self) -> sp.Expr | None:
        """The point about which the law is proved to be symmetric."""
        weights = {atom.value: atom.weight for atom in self.atoms}
        centre = self.density.centre if self.density else sp.Add(*weights) / len(weights)
        if centre is None:
            return None
        is_mirrored = all(weights.get(2 * centre - value) == w for value, w in weights.items())
        return centre if is_mirrored else None

    @property
    def is_symmetric(self) -> bool:
        return bool(self.centre == 0)

    @cached_property
    def is_symmetric_unimodal(self) -> bool:
        """Whether it is proved to be symmetric about its centre, and unimodal."""
        has_one_mode = len(self.atoms) <= 1 and (
            self.density is None or self.density.is_symmetric_unimodal
        )
        return self.centre is not None and has_one_mode

    @property
    def is_even_unimodal(self) -> bool:
        """Whether it is proved to be symmetric about 0, and unimodal."""
        return self.is_symmetric and self.is_symmetric_unimodal

    @property
    def has_two_atoms(self) -> bool:
        """Whether it consists of two atoms and nothing else."""
        return self.density is None and len(self.atoms) == 2

    def atom_balls(self) -> tuple[list[arb], list[arb]]:
        """The values and the weights of the atoms, at the working precision."""
        return self._atom_balls(ctx.prec)

    @lru_cache(maxsize=64)  # noqa: B019
    def _atom_balls(self, _bits: int) -> tuple[list[arb], list[arb]]:
        return [ball(a.value) for a in self.atoms], [ball(a.weight) for a in self.atoms]

    def mean(self, formula: sp.Expr, bits: int) -> arb:
        """E[formula], to 2^−bits of E|formula|. It is infinite or NaN if it does not exist."""
        with working_precision(bits + GUARD_BITS):
            values, weights = self.atom_balls()
            (terms,) = Tape([formula], x).columns(values)
            result = sum((w * term for w, term in zip(weights, terms, strict=True)), arb(0))
            if self.density:
                area = self._integrals(formula).ball(bits)
                if not area.is_finite():
                    return area
                result += ball(self.density_weight) * area / self.density.mass(bits)
            return result

    def _integrals(self, formula: sp.Expr) -> Integrals:
        pieces = self.density.pieces if self.density else ()
        weighted = (replace(p, formula=p.formula * formula) for p in pieces)
        return integrals(tuple(piece for p in weighted for piece in analytic_pieces(p)))

    def is_mean_proved(self, formula: sp.Expr) -> bool:
        return self.is_proved and all(self._integrals(f).is_proved() for f in (formula, sp.S.One))

    @cached_property
    def components(self) -> list[Component]:
        """The density's components, scaled to the weight that it has in this law."""
        components = self.density.components if self.density else []
        return [c._replace(weight=c.weight * self.density_weight) for c in components]

    def means(self, kernel: Kernel, bits: int) -> list[arb]:
        """The mean of each function of a kernel. Faster than `mean`, as it reuses the cells."""
        means = [sum(column, arb(0)) for column in kernel.columns(*self.atom_balls())]
        if self.density is None:
            return means
        return list(map(add, means, kernel_means(self.components, kernel, bits)))

    def variance(self, bits: int) -> arb:
        with working_precision(bits + GUARD_BITS):
            centre = self.mean(x, bits) if self.centre is None else ball(self.centre)
            if not centre.is_finite():
                return centre
            # About a point near the mean, so that a narrow law far from 0 loses no digits.
            near = to_rational(centre)
            return self.mean((x - near) ** 2, bits) - (centre - ball(near)) * (centre - ball(near))

    def standard_deviation(self) -> sp.Expr:
        """The standard deviation as an exact constant, for rescaling."""
        spread = self.variance(CONFIRMATION_BITS)
        if not (spread.is_finite() and spread > 0):
            raise InputError("this law cannot be rescaled: its variance is not a positive number")
        return sp.sqrt(self.closed_variance.value if self.closed_variance else _Variance(self))

    def of_unit_variance(self) -> "Law":
        unit = self.standard_deviation()
        atoms = tuple(Atom(atom.value / unit, atom.weight) for atom in self.atoms)
        density = self.density and Density(
            tuple(
                Piece(
                    unit * p.formula.xreplace({x: unit * x}),
                    *(e if e.is_infinite else e / unit for e in (p.start, p.stop)),
                )
                for p in self.density.parts
            ),
            self.density.known_mass,
            tuple(replace(p, centre=p.centre / unit, scale=p.scale / unit) for p in self.shapes),
        )
        return Law(f"{self.name}, of unit variance", atoms, density, self.max_digits)

    @cached_property
    def closed_variance(self) -> ClosedForm | None:
        if self.shapes and self.centre is not None and not self.atoms:
            terms = (
                p.weight * (p.scale**2 * p.shape.variance + (p.centre - self.centre) ** 2)
                for p in self.shapes
            )
            if (spread := sp.Add(*terms)).is_finite:
                return ClosedForm(spread)
        centre = self.closed_mean(x) if self.centre is None else ClosedForm(self.centre)
        return centre and self.closed_mean((x - centre.value) ** 2)

    def closed_mean(self, formula: sp.Expr) -> ClosedForm | None:
        """E[formula] in closed form, if one is found and quadrature confirms it."""
        if len(self.atoms) > MOST_ATOMS_WRITTEN_OUT:
            return None
        discrete = ClosedForm(sp.Add(*(a.weight * formula.subs(x, a.value) for a in self.atoms)))
        if discrete.value.has(Computed):
            return None
        if self.density is None:
            return replace(discrete, value=tidy(discrete.value))
        area = self.density.closed_integral(formula)
        found = total([discrete, self.per_unit_mass(area)])
        return self.confirmed(found, lambda law: law.mean(formula, CONFIRMATION_BITS))

    def per_unit_mass(self, area: ClosedForm | None) -> ClosedForm | None:
        """An integral over the density as typed, rescaled to the weight that it has in this law."""
        if area is None or self.density is None or (mass := self.density.closed_mass) is None:
            return None
        return ClosedForm(
            area.value * self.density_weight / mass.value, area.provided | mass.provided
        )

    def confirmed(
        self, form: ClosedForm | None, measure: Callable[["Law"], arb]
    ) -> ClosedForm | None:
        """The closed form, if it matches the measured value at every trial of the parameters."""
        if form is None or form.value.has(Computed):
            return None
        form = replace(form, value=tidy(form.value))
        matches = []
        with working_precision(CONFIRMATION_BITS + GUARD_BITS):
            for values, law in self.trials:
                if all(sign_of(condition.subs(values)) > 0 for condition in form.provided):
                    claimed, measured = ball(form.value.subs(values)), measure(law)
                    matches.append((claimed + measured).is_finite() and claimed.overlaps(measured))
        return form if matches and all(matches) else None

    @cached_property
    def trials(self) -> list[tuple[dict[sp.Symbol, sp.Expr], "Law"]]:
        """This law at a few values of its parameters."""
        if not self.parameters:
            return [({}, self)]
        trials = []
        for first in range(len(_TRIAL_VALUES)):
            rotated = (_TRIAL_VALUES[first:] + _TRIAL_VALUES[:first]) * len(self.parameters)
            values = dict(zip(sorted(self.parameters, key=str), rotated, strict=False))
            try:
                trials.append((values, self.at(values)))
            except (InputError, Undecided):
                continue
        return trials

    def at(self, values: Mapping[sp.Symbol, sp.Expr]) -> "Law":
        for part in self.density.parts if self.density else ():
            for call in part.formula.atoms(sp.gamma, sp.factorial):
                check_count(call.args[0].subs(values))
        atoms = [Atom(a.value.subs(values), a.weight.subs(values)) for a in self.atoms]
        density = self.density and self.density.replaced(lambda number: number.subs(values))
        if any(
            sign_of(number) <= 0
            for p in (density.shapes if density else ())
            for number in (p.scale, p.weight)
        ):
            raise InputError("not a law: a scale or a weight is not positive")
        return checked_law(self.name, atoms, density)


class _Variance(Computed):
    is_positive = True

    def enclosure(self) -> arb:
        return _variance(self.data[0], shared_precision())

    @property
    def is_proved(self) -> bool:
        return bool(self.data[0].is_mean_proved(x**2))

    def _hashable_content(self) -> tuple[str, int]:
        return self.data[0].name, id(self.data[0])


_variance = lru_cache(maxsize=64)(Law.variance)


def check_weights(weights: list[sp.Expr]) -> None:
    """Refuse weights that are not probabilities."""
    for weight in weights:
        if weight.is_infinite or (sign_of(weight) < 0 if weight.is_number else weight.is_negative):
            raise InputError(f"not a law: the weight {to_text(weight)} is not a probability")
    whole = sp.Add(*weights)
    if not (sign_of(whole - 1) == 0 if whole.is_number else is_identically_zero(whole - 1)):
        raise InputError(f"not a law: the weights sum to {to_text(whole)}, not 1")


def checked_law(name: str, atoms: list[Atom], density: Density | None = None) -> Law:
    """A law, with equal atoms merged, once all that has a value is seen to be valid."""
    weights = [atom.weight for atom in atoms]
    check_weights([*weights, 1 - sp.Add(*weights)] if density else weights)
    merged: dict[sp.Expr, sp.Expr] = {}
    for atom in atoms:
        if atom.value.is_infinite or atom.value.has(x):
            raise InputError(f"not a law: an atom cannot be at {to_text(atom.value)}")
        merged[atom.value] = merged.get(atom.value, sp.S.Zero) + atom.weight
    law = Law(name, tuple(Atom(*pair) for pair in merged.items() if pair[1] != 0), density)
    if density and not law.parameters:
        for part in density.parts:
            if part.start == part.stop or sign_of(part.stop - part.start) <= 0:
                raise InputError(f"the range [{part.start}, {part.stop}] is empty")
        density.check()
    return law


def mixture(name: str, components: list[tuple[sp.Expr, Law]]) -> Law:
    check_weights([weight for weight, _ in components])
    atoms: list[Atom] = []
    densities = []
    for weight, law in components:
        atoms += [Atom(atom.value, weight * atom.weight) for atom in law.atoms]
        if law.density and weight != 0:
            densities.append(law.density.scaled_to(weight * law.density_weight))
    parts = tuple(part for density in densities for part in density.parts)
    mass = sp.Add(*(density.known_mass for density in densities))
    shapes = (
        tuple(p for d in densities for p in d.shapes) if all(d.shapes for d in densities) else ()
    )
    return checked_law(name, atoms, Density(parts, mass, shapes) if parts else None)
