"""Tilted laws of the field, under which the rare fields that carry an average become common.

What is averaged is a ratio of Hubbard–Stratonovich integrals. With y = a in the numerator and y = b in
the denominator it is a product over the spins, and its mean is an n-th power. The saddle points, largest
in a and least in b, are the wells that matter, and each one's factor is the tilt that reaches it. A well
that seldom wins shares the denominator with b, in proportions 1 − λ and λ, as in Chernoff's bound.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from verify.numerics.floats import Floats

_GRID = 25
"""The points in each of a and b at which the search for saddles starts."""
_MEAN_FIELD_STEPS = 200
_ZOOMS = 14
"""How often the grid about a saddle is then refined."""
_SWINGS = (-2, 2)
"""Extra proposals shift the field's sum by these standard deviations, for the higher moments."""


def log_cosh(v: Floats) -> Floats:
    """log(2 cosh v). The constant does not matter here."""
    return np.logaddexp(v, -v)


@dataclass(frozen=True)
class SpinBlock:
    """A block of spins whose fields enter the ratio in the same way."""

    size: int
    numerator: Callable[[Floats, Floats], Floats] = lambda a, h: log_cosh(a + h)
    """The logarithm of a spin's factor."""
    denominators: int = 1
    """How many partition functions hold these spins."""

    def tilt(self, a: Floats, b: Floats, share: Floats, h: Floats) -> Floats:
        """The logarithm of one spin's factor in the ratio, at the field h. `share` is λ."""
        below = share * log_cosh(b + h) + (1 - share) * log_cosh(a + h)
        return self.numerator(a, h) - self.denominators * below


@dataclass(frozen=True)
class Tilting:
    """The search for proposals, on a law that is discretised to these fields and chances."""

    fields: Floats
    chances: Floats
    theta: float

    def proposals(self, ratios: Sequence[Sequence[SpinBlock]], *, has_sign: bool = False) -> Floats:
        """Log likelihood ratios to the law itself, by proposal, part and field. The first are all 0."""
        sizes = np.array([float(part.size) for part in ratios[0]])
        kept: list[Floats] = []
        for tilt in self._candidates(ratios, sizes, has_sign):
            tilt = np.broadcast_to(tilt, (len(sizes), len(self.fields)))
            tilt = tilt - np.logaddexp.reduce(tilt + np.log(self.chances), axis=1, keepdims=True)
            weights = np.exp(tilt + np.log(self.chances))
            # The symmetric Kullback–Leibler divergence, between whole fields.
            distances = (
                sizes
                @ ((weights - np.exp(other + np.log(self.chances))) * (tilt - other)).sum(axis=1)
                for other in kept
            )
            if all(distance > 1 for distance in distances):
                kept.append(tilt)
        return np.array(kept)

    def _candidates(
        self, ratios: Sequence[Sequence[SpinBlock]], sizes: Floats, has_sign: bool
    ) -> Iterator[Floats]:
        yield np.zeros(1)
        n = sizes.sum()
        coarse = self._merged(200 if n < 10**4 else 2000)
        saddles = [[*coarse._saddles(parts, has_sign)] for parts in ratios]
        for parts, found in zip(ratios, saddles, strict=True):
            yield from (np.array([p.tilt(*saddle, self.fields) for p in parts]) for saddle in found)
        scores = [self._standardised(np.tanh(a + self.fields)) for a, _, _ in saddles[0]]
        # Where the spins are nearly pinned, the score is huge at fields too rare to matter.
        yield from (np.clip(swing * scores[0] / np.sqrt(n), -4, 4) for swing in _SWINGS)
        # About one spin in each field gets a value that is rare and yet carries the variance.
        yield np.log1p(np.sum(np.square(scores), axis=0) / n)
        wells = coarse._wells()
        yield from self._flipping(np.concatenate([wells, -wells]), sizes)
        if has_sign:
            # A positive sum may be rare. It then comes from a well that seldom wins, or from near 0.
            for saddle in (each for each in saddles[0] if each[0] > 0):
                tilt = ratios[0][0].tilt(*saddle, self.fields)
                tilted = replace(
                    self, chances=self.chances * np.exp(tilt - self._log_mean(tilt)) + 1e-300
                )
                yield from (tilt + more for more in tilted._flipping(np.array(saddle[:1]), sizes))
            shifts = np.geomspace(0.01, 100, 80)
            for y in wells:
                yield min((self._leaning(y, shift) for shift in (0, *shifts)), key=self._log_mean)

    def _wells(self) -> Floats:
        """The least and the greatest y with y = θ·E tanh(y + h)."""
        wells = np.array([-self.theta, self.theta])
        for _ in range(_MEAN_FIELD_STEPS):
            wells = self.theta * np.tanh(wells[:, None] + self.fields) @ self.chances
        return wells

    def _leaning(self, well: float, shift: float) -> Floats:
        """The tilt under which spins in a well behave as they would in a field of this shift."""
        return log_cosh(shift + self.fields) - log_cosh(well + self.fields)

    def _flipping(self, wells: Floats, sizes: Floats) -> Iterator[Floats]:
        """Tilts that turn a spin of each part against a well, if that is rare. It then carries 1 − m².

        The other spins must also lean towards that well, lest the opposite one win. Chernoff's bound
        gives the opposite one a share λ.
        """
        n, sizes = sizes.sum(), np.maximum(sizes, 1)  # a part may be empty
        wells = wells * (1 - 1 / n)
        flips = [-np.logaddexp(0, 2 * np.sign(y) * (y + self.fields)) for y in wells]
        if np.log(sizes.min()) + min(map(self._log_mean, flips)) > 0:
            return
        likely = np.mean([np.exp(flip - self._log_mean(flip)) for flip in flips], axis=0)
        yield from (np.log1p(count * likely / sizes[:, None]) for count in (2, 4))
        for y, flip in zip(wells, flips, strict=True) if n > 1 else ():
            lean = self._leaning(-y, y)
            shares = (0, *np.geomspace(1e-3, 1, 30))
            one, rest = min(
                (((1 - share) * flip - 2 * share * abs(y), share * lean) for share in shares),
                key=lambda pair: self._log_mean(pair[0]) + (n - 1) * self._log_mean(pair[1]),
            )
            yield np.logaddexp(
                one - self._log_mean(one), np.log(n - 1) + rest - self._log_mean(rest)
            )

    def _log_mean(self, logs: Floats) -> float:
        return float(np.logaddexp.reduce(logs + np.log(self.chances)))

    def _standardised(self, values: Floats) -> Floats:
        centred = values - self.chances @ values
        return centred / (np.sqrt(self.chances @ centred**2) + 1e-15)

    def _merged(self, most: int) -> "Tilting":
        """The law coarsened to at most this many atoms, each the mean of some neighbours."""
        order = np.argsort(self.fields)
        starts = np.arange(0, len(order), -(-len(order) // most))
        chances, moments = (
            np.add.reduceat(terms[order], starts)
            for terms in (self.chances, self.chances * self.fields)
        )
        return Tilting(moments / chances, chances, self.theta)

    def _rates(self, parts: Sequence[SpinBlock], axes: Sequence[Floats]) -> Floats:
        """The logarithm of the mean, on a grid of a, b and log λ."""
        a, b, log_share = np.ix_(*axes)
        share = np.exp(log_share)
        spins = float(sum(part.size * part.denominators for part in parts))
        rates = spins * share * (b * b - a * a) / (2 * self.theta)
        for part in parts:
            logs = part.tilt(a[..., None], b[..., None], share[..., None], self.fields)
            top = logs.max(axis=-1)
            rates = rates + float(part.size) * (
                top + np.log(np.exp(logs - top[..., None]) @ self.chances)
            )
        return rates

    def _saddles(
        self, parts: Sequence[SpinBlock], has_sign: bool
    ) -> Iterator[tuple[Floats, Floats, Floats]]:
        """The saddles (a, b, λ), highest first. A condition on the sign adds one at a = 0."""
        places = np.linspace(-self.theta, self.theta, _GRID)
        # At λ = 0 every b would tie, and the search could not find the well that wins.
        axes = places, places, np.linspace(-6, 0, 9)
        rates = self._rates(parts, axes)
        best = np.pad(rates.min(axis=(1, 2)), 1, constant_values=-np.inf)
        is_peak = (best[1:-1] >= best[:-2]) & (best[1:-1] > best[2:])
        starts = [
            (i, True)
            for i in sorted(np.flatnonzero(is_peak).tolist(), key=lambda i: -best[i + 1])[:4]
        ]
        for index, is_free in starts + [(_GRID // 2, False)] * has_sign:
            point, steps = (
                _least(axes, rates, index),
                np.array([is_free * 1.0, 1, 1]) * [a[1] - a[0] for a in axes],
            )
            for _ in range(_ZOOMS):
                a, b, share = (
                    p + s * np.linspace(-1, 1, 5) for p, s in zip(point, steps, strict=True)
                )
                near = a, b, np.minimum(share, 0)
                zoomed = self._rates(parts, near)
                point, steps = (
                    _least(near, zoomed, int(zoomed.min(axis=(1, 2)).argmax())),
                    steps * 0.55,
                )
            yield point[0], point[1], np.exp(point[2])


def _least(axes: Sequence[Floats], rates: Floats, index: int) -> tuple[Floats, Floats, Floats]:
    """The (a, b, log λ) with the least rate, among those with this index of a."""
    row, column = np.unravel_index(rates[index].argmin(), rates[index].shape)
    return axes[0][index], axes[1][row], axes[2][column]
