"""The means of a kernel over a density. The density's cells are kept, so a new kernel costs little."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from operator import mul
from typing import NamedTuple, Protocol

import sympy as sp
from flint import arb

from verify.errors import Undecided
from verify.formulas.intervals import EVERYTHING, INF, ONE, ZERO, Interval
from verify.formulas.precision import working_precision
from verify.formulas.tape import ball
from verify.numerics import gauss
from verify.numerics.balls import give_or_take, log2_size, power_of_two
from verify.numerics.cells import SAMPLES, Branch, Cell, Ellipse, rough_size
from verify.numerics.quadrature import integrate

_MOST_FIXED_CELLS = 200


class Kernel(Protocol):
    """Several functions of h at once, which vary on the unit scale near h = −y."""

    @property
    def y(self) -> arb: ...

    @property
    def unit(self) -> arb:
        """The size against which their accuracy is measured. If it is 0, that is each mean's own."""

    def columns(self, fields: Sequence[arb], weights: Sequence[arb]) -> list[list[arb]]:
        """Each function at each field, times its weight."""

    def over(self, fields: Interval) -> list[Interval]:
        """The range of each function on a real interval, which may be unbounded."""

    def bounds(self, fields: Interval, height: arb) -> list[arb]:
        """Bound each |f(h)| for Re h in the interval and |Im h| ≤ height. ∞ unless analytic."""


class Component(NamedTuple):
    """A share of a density: the weight times a branch's one integrand, at h = anchor + step·u."""

    branch: Branch
    anchor: sp.Expr
    step: sp.Expr
    weight: sp.Expr


@dataclass(frozen=True)
class _Setting:
    """A kernel, with the map h = anchor + step·u and the weight of one component, as balls."""

    kernel: Kernel
    anchor: arb
    step: arb
    weight: arb
    spread: int
    """Extra bits, to resolve a unit step in h however far out it is, and to square h."""

    def fields(self, cell: Cell) -> Interval:
        near = self.anchor + self.step * cell.start
        if not cell.stop.is_finite():
            return Interval(near.lower(), INF) if self.step > 0 else Interval(-INF, near.upper())
        far = self.anchor + self.step * cell.stop
        return Interval(min(near.lower(), far.lower()), max(near.upper(), far.upper()))

    def columns(self, points: Sequence[arb], weights: Sequence[arb]) -> list[list[arb]]:
        return self.kernel.columns([self.anchor + self.step * u for u in points], weights)


def _rounded_up(bits: int) -> int:
    """The next multiple of 32, so that cached work is reused."""
    return -(-bits // 32) * 32


@lru_cache(maxsize=1024)
def mass_of(cell: Cell, bits: int) -> arb:
    return integrate([cell], bits).integrals[0]


@lru_cache(maxsize=256)
def _rule(cell: Cell, degree: int, bits: int) -> tuple[list[arb], list[arb]]:
    """The Gauss nodes of a cell in u, and their weights times the density."""
    with working_precision(bits):
        return cell.points(gauss.rule(degree, bits)[0]), cell.terms(degree, bits)[0]


@dataclass
class _Weighted:
    """A cell of a density, times the kernel."""

    cell: Cell
    setting: _Setting
    is_estimated = False

    def __post_init__(self) -> None:
        cell, setting = self.cell, self.setting
        self._precision = 64 + setting.spread + cell.start.bits()
        has_no_bound = cell.end and not cell.end.is_enclosed
        with working_precision(self._precision):
            most = mass_of(cell, 32) if has_no_bound else cell.bounds[0]
            self._most = Interval.around(most * setting.weight).high
            self._ranges = setting.kernel.over(setting.fields(cell))
            self.bounds = [Interval.around(r.magnitude() * self._most).high for r in self._ranges]
        self._ellipses: dict[float, Ellipse | None] = {}

    @property
    def halves(self) -> list["_Weighted"]:
        return [_Weighted(half, self.setting) for half in self.cell.halves]

    @cached_property
    def sizes(self) -> list[arb]:
        if self.setting.kernel.unit > 0:
            return [ZERO] * len(self.bounds)
        with working_precision(self._precision):
            columns = self.setting.columns(self.cell.points(SAMPLES), self.cell.samples[0])
            return [rough_size(column) * self.setting.weight for column in columns]

    def ellipse(self, rho: float) -> Ellipse | None:
        if rho not in self._ellipses:
            self._ellipses[rho] = (own := self.cell.ellipse(rho)) and self._with_kernel(own)
        return self._ellipses[rho]

    def _with_kernel(self, own: Ellipse) -> Ellipse | None:
        setting = self.setting
        with working_precision(self._precision):
            box = setting.anchor + setting.step * own.box
            heights = setting.kernel.bounds(Interval.around(box.real), box.imag.abs_upper())
            errors = [own.errors[0] * setting.weight * height for height in heights]
        return Ellipse(own.box, errors) if all(map(arb.is_finite, errors)) else None

    def sums(self, degree: int, bits: int) -> list[arb]:
        self._applied = degree, (bits := _rounded_up(bits + self.setting.spread))
        with working_precision(bits):
            columns = self.setting.columns(*_rule(self.cell, degree, bits))
            return [sum(column, ZERO) * self.setting.weight for column in columns]

    def nodes(self) -> list[tuple[arb, arb]]:
        """The fields and weights of the rule that `sums` last applied."""
        with working_precision(self._applied[1]):
            anchor, step, weight = self.setting.anchor, self.setting.step, self.setting.weight
            pairs = zip(*_rule(self.cell, *self._applied), strict=True)
            return [(anchor + step * u, weight * w) for u, w in pairs]

    def shortcut(
        self, allowed: Sequence[arb], bits: int
    ) -> tuple[list[arb], list["_Weighted"]] | None:
        """Where the kernel is nearly constant, as in the tails: its range times the mass."""

        def is_flat(ranges: list[Interval], slack: float = 0) -> bool:
            widths = (r.high - r.low - r.magnitude() * slack for r in ranges)
            return all(w * self._most <= limit for w, limit in zip(widths, allowed, strict=True))

        # The ranges so far have few bits, so they can only show that it is not flat.
        if not is_flat(self._ranges, 2**-40):
            return None
        with working_precision(self._precision + bits):
            if not is_flat(ranges := self.setting.kernel.over(self.setting.fields(self.cell))):
                return None
            mass = mass_of(self.cell, _rounded_up(bits)) * self.setting.weight
            return list(map(mul, map(Interval.ball, ranges), [mass] * len(ranges))), []


def _roots(components: Sequence[Component], kernel: Kernel, bits: int) -> list[_Weighted]:
    with working_precision(64):
        sizes = [ball(number) for c in components for number in (c.anchor, c.step, 1 / c.step)]
        spread = 2 * max(log2_size(abs(size) + ONE) for size in (*sizes, kernel.y))
    with working_precision(bits + 96 + 2 * spread):
        return [
            _Weighted(root, _Setting(kernel, ball(c.anchor), ball(c.step), ball(c.weight), spread))
            for c in components
            for root in c.branch.roots
        ]


def kernel_means(components: Sequence[Component], kernel: Kernel, bits: int) -> list[arb]:
    return integrate(_roots(components, kernel, bits), bits, kernel.unit).integrals


class _AnyInStrip:
    """It stands for every function that is analytic, and at most 1, where |Im h| ≤ 1."""

    y, unit = ZERO, ONE

    def columns(self, _fields: Sequence[arb], weights: Sequence[arb]) -> list[list[arb]]:
        return [list(weights)]

    def over(self, _fields: Interval) -> list[Interval]:
        return [Interval(-ONE, ONE)]

    def bounds(self, _fields: Interval, height: arb) -> list[arb]:
        return [ONE if height <= 1 else INF]


class FixedRule(NamedTuple):
    """One set of nodes for all kernels and shifts, which spares each mean the search for its cells."""

    fields: list[arb]
    weights: list[arb]
    error: arb
    """A bound on its error, for a function that is at most 1 where |Im h| ≤ 1."""

    @classmethod
    def of(cls, components: Sequence[Component], bits: int) -> "FixedRule | None":
        """None for a density that is too wide to be covered by cells of unit size."""
        roots = _roots(components, _AnyInStrip(), bits)
        try:
            (mass,), parts = integrate(roots, bits, ONE, _MOST_FIXED_CELLS)
        except Undecided:
            return None
        nodes = [node for part in parts for node in part.region.nodes()]  # type: ignore[attr-defined]
        return cls([h for h, _ in nodes], [w for _, w in nodes], mass.rad())

    def means(self, kernel: Kernel, bits: int) -> list[arb] | None:
        """None if the kernel is too large off the real line for the accuracy that is asked."""
        errors = [self.error * bound for bound in kernel.bounds(EVERYTHING, ONE)]
        if not all(error < kernel.unit * power_of_two(-bits) for error in errors):
            return None
        columns = kernel.columns(self.fields, self.weights)
        return [sum(c, give_or_take(error)) for c, error in zip(columns, errors, strict=True)]
