"""The constants of spiked Wigner and IID matrices for one noise law."""

from collections.abc import Iterable
from functools import cached_property, lru_cache, partial
from typing import ClassVar

import sympy as sp
from flint import arb

from derivations import error, likelihood, lss
from derivations.by_parts import DEFINITIONS, F, G, K
from derivations.likelihood import F_d
from derivations.ratio import omega
from derivations.steps import Derivation
from verify.errors import InputError, Undecided
from verify.formulas.precision import working_precision
from verify.formulas.tape import ball
from verify.formulas.values import Settings, Value, symbols_in
from verify.laws.adapters import LawLike, as_law
from verify.laws.law import Law
from verify.laws.reading import read_positive
from verify.laws.standing import may_break, standing_mean
from verify.numerics.balls import sign_of
from verify.numerics.closed_forms import tidy
from verify.numerics.pieces import x
from verify.numerics.quantity import (
    DEFAULT_DIGITS,
    GUARD_BITS,
    Evidence,
    Quantity,
    from_exact,
    infinite,
    rising_precision,
)
from verify.numerics.results import Results
from verify.spiked.general import integrand
from verify.spiked.information import Information, weight
from verify.spiked.model import SpikedModel
from verify.spiked.regularity import failed_assumptions

_information = lru_cache(maxsize=64)(Information)
_FIRST_LOOK = 128
"""The bits with which a value that is wanted as a float is computed."""
_ALWAYS = ("F", "F_d", "G", "G_tilde", "failed_assumptions")
"""The results that need no SNR."""


def _is_smooth_enough(law: Law, mean: sp.Symbol) -> bool:
    """Whether the integral is the whole mean, with no term from a jump or a kink. F allows kinks."""
    parts, order = law.density.parts if law.density else (), 1 if weight(mean) == 2 else 2
    breaks = (sp.sign, sp.Abs)[:order]
    if law.atoms or any(
        (part.start, part.stop) != (-sp.oo, sp.oo)
        or any(b.has(x) for b in part.formula.atoms(*breaks))
        or may_break(part.formula, x, law.parameters)
        for part in parts
    ):
        return False
    # Other spellings, such as sqrt(x² + x⁴), show at trial values of the parameters.
    return all(_information(trial).has_no_delta(mean) for _, trial in law.trials[:2])


class NoiseConstants(Results):
    """The information constants of a noise; with an SNR ω, also the limits of three tests."""

    LABELS: ClassVar[dict[str, str]] = {
        "F": "F",
        "F_d": "F_d",
        "G": "G",
        "G_tilde": r"\tilde G",
        "rho": r"\rho",
        "rho_iid": r"\rho^*",
        "rho_lss": r"\tilde\rho",
        "error": r"\text{error}",
        "error_iid": r"\text{error}^*",
        "error_lss": r"\widetilde{\text{error}}",
        "failed_assumptions": r"\text{failed assumptions}",
    }

    def __init__(
        self,
        law: Law,
        diagonal: Law | None,
        snr: sp.Expr | None,
        unit_variance: bool,
        digits: int,
        symbols: tuple[sp.Symbol, ...] = (),
    ) -> None:
        super().__init__(digits, min(law.max_digits, (diagonal or law).max_digits))
        self.law, self.diagonal, self.snr, self.unit_variance = law, diagonal, snr, unit_variance
        self.name, self._own_symbols = law.name, symbols
        own = _information(law)
        self._sources = {
            F: (own, F),
            G: (own, G),
            K: (own, K),
            F_d: (_information(diagonal) if diagonal else own, F),
        }
        if unit_variance and not law.parameters:
            law.standard_deviation()  # refuses a law that cannot be rescaled

    @classmethod
    def usual_keys(cls, has_snr: bool) -> list[str]:
        return [key for key in cls.LABELS if has_snr or key in _ALWAYS]

    def keys(self) -> list[str]:
        return self.usual_keys(self.snr is not None)

    @cached_property
    def F(self) -> Quantity | None:
        """∫ p′²/p, the Fisher information."""
        return self._information("F", F)

    @cached_property
    def F_d(self) -> Quantity | None:
        """The Fisher information of the diagonal."""
        return self._information("F_d", F_d)

    @cached_property
    def G(self) -> Quantity | None:
        """∫ p″²/p."""
        return self._information("G", G)

    @cached_property
    def G_tilde(self) -> Quantity | None:
        """K²/Var(P₁²), the part of G that the spectrum of the matrix of scores can see."""
        if self._is_infinite(G):
            self._note("G_tilde", "It is defined only where G is finite.")
            return None
        return self._quantity("G_tilde", lss.derivation()["G_tilde"])

    @cached_property
    def rho(self) -> Quantity | None:
        """For the Wigner model, log L tends to N(−ρ, 2ρ) under the null."""
        return self._limit("rho", likelihood.wigner(), is_error=False)

    @cached_property
    def rho_iid(self) -> Quantity | None:
        return self._limit("rho_iid", likelihood.iid(), is_error=False)

    @cached_property
    def rho_lss(self) -> Quantity | None:
        return self._limit("rho_lss", lss.derivation(), is_error=False)

    @cached_property
    def error(self) -> Quantity | None:
        """The limit of the type I plus type II error of the likelihood ratio test."""
        return self._limit("error", likelihood.wigner(), is_error=True)

    @cached_property
    def error_iid(self) -> Quantity | None:
        return self._limit("error_iid", likelihood.iid(), is_error=True)

    @cached_property
    def error_lss(self) -> Quantity | None:
        return self._limit("error_lss", lss.derivation(), is_error=True)

    @cached_property
    def failed_assumptions(self) -> tuple[str, ...] | None:
        """The assumptions of the limit theorems that this noise does not meet."""
        if self.law.parameters or (self.diagonal and self.diagonal.parameters):
            self._needs_values("failed_assumptions")
            return None
        failed = failed_assumptions(self.law, needs_unit_variance=not self.unit_variance)
        if self.diagonal:
            failed += [
                f"diagonal: {f}"
                for f in failed_assumptions(self.diagonal, needs_unit_variance=False)
            ]
        return tuple(failed)

    def notes_on(self, keys: Iterable[str]) -> dict[str, str]:
        """The notes, where a limit always comes with the theorem's assumptions that fail."""
        keys = list(keys)
        limit = next((key for key in keys if key not in _ALWAYS), None)
        if (
            limit
            and isinstance(failed := self.entries([_ALWAYS[-1]])[_ALWAYS[-1]], tuple)
            and failed
        ):
            self._note(
                limit, f"The limit theorems assume what fails here: {', '.join(map(str, failed))}."
            )
        return super().notes_on(keys)

    def as_float(self, formula: sp.Expr) -> float:
        """A formula in F, F_d, G, K and ω. It is infinite if one of those that it holds is."""
        is_finite = not any(map(self._is_infinite, self._names(formula)))
        return float(self._ball(formula, _FIRST_LOOK)) if is_finite else float("inf")

    def _information(self, key: str, name: sp.Symbol) -> Quantity | None:
        if not self._is_infinite(name):
            return self._quantity(key, name)
        source, mean = self._sources[name]
        self._note(
            key,
            "The integral diverges."
            if source.law.density and not source.law.atoms
            else "The law has atoms.",
        )
        if source.closed(mean) is not None:
            return infinite("exact")
        return infinite("certified" if source.is_certain(mean) else "converged")

    def _limit(self, key: str, model: Derivation, *, is_error: bool) -> Quantity | None:
        if self.snr is None:
            raise InputError("this needs a value of snr")
        rho = model["rho"].subs(lss.G_tilde, lss.derivation()["G_tilde"])
        if self.snr == 0:
            value = sp.S.Zero
        elif self._is_infinite(F) or self._reaches_one(model["strength"]):
            threshold = omega / model["strength"]
            self._note(
                key, f"The SNR is at least {threshold}: the spike is detected without error."
            )
            value = sp.oo
        elif self._is_infinite(G) or (rho.has(F_d) and self._is_infinite(F_d)):
            self._note(key, f"The limit needs a finite {G if self._is_infinite(G) else F_d}.")
            return None
        else:
            value = rho
        if is_error:
            value = error.derivation()["error"].subs(error.rho, value)
        return from_exact(value, self.digits) if value.is_number else self._quantity(key, value)

    def _reaches_one(self, strength: sp.Expr) -> bool:
        """Whether the effective SNR is at least 1, the threshold of detection."""
        closed, _ = self._exact(strength)
        if closed is not None and closed.is_number:
            return sign_of(closed - 1) >= 0
        if not self._is_numeric(strength):
            self._note("parameters", "A formula for ρ holds below the threshold of detection.")
            return False
        for bits in rising_precision(self.bits, by_quadrature=True):
            value = self._ball(strength, bits)
            if value > 1 or value < 1:
                return value > 1
        raise Undecided("ω is at the threshold as far as quadrature can tell")

    def _is_infinite(self, name: sp.Symbol) -> bool:
        source, mean = self._sources[name]
        if (form := source.closed(mean)) is not None or source.law.parameters:
            return form is not None and bool(form.value.is_infinite)
        return not source.ball(mean, self.bits).is_finite()

    def _names(self, formula: sp.Expr) -> list[sp.Symbol]:
        return [name for name in self._sources if formula.has(name)]

    def _is_rescaled(self, name: sp.Symbol) -> bool:
        return self.unit_variance and (name != F_d or self.diagonal is None)

    def _is_numeric(self, formula: sp.Expr) -> bool:
        laws = (self._sources[name][0].law for name in self._names(formula))
        has_free_snr = formula.has(omega) and self.snr is not None and not self.snr.is_number
        return not (has_free_snr or any(law.parameters for law in laws))

    def _exact(self, formula: sp.Expr) -> tuple[sp.Expr | None, set[sp.Expr]]:
        """The closed form, and the conditions on its parameters."""
        values = {omega: self.snr}
        provided: set[sp.Expr] = set()
        for name in self._names(formula):
            source, mean = self._sources[name]
            form = source.closed(mean)
            if form is None:
                return None, provided
            values[name], provided = form.value, provided | form.provided
            if self._is_rescaled(name):
                if (spread := self.law.closed_variance) is None:
                    return None, provided
                values[name] *= spread.value ** (weight(mean) // 2)
                provided |= spread.provided
        return tidy(
            formula.xreplace({name: tidy(v) for name, v in values.items() if v is not None})
        ), provided

    def _standing(self, key: str, formula: sp.Expr) -> sp.Expr:
        """The formula for a family of laws, with each mean that has no closed form unevaluated."""
        self._note(key, "P_k is the k-th derivative of the density over the density.")
        values = {omega: self.snr} if formula.has(omega) else {}
        for name in self._names(formula):
            source, mean = self._sources[name]
            if (closed := self._exact(name)[0]) is not None:
                values[name] = closed
                continue
            if not _is_smooth_enough(source.law, mean):
                raise Undecided(
                    "the density may jump or have a kink, so give its parameters values"
                )
            shown = DEFINITIONS[mean] if source.law == self.law else sp.Symbol("P_1d") ** 2
            values[name] = standing_mean(source.law, shown, partial(integrand, mean))
            if self._is_rescaled(name):
                first, second = (standing_mean(self.law, x**k, (x**k).__mul__) for k in (1, 2))
                values[name] *= (
                    second - (first if self.law.centre is None else self.law.centre) ** 2
                ) ** (weight(mean) // 2)
        return formula.xreplace(values)

    def _ball(self, formula: sp.Expr, bits: int) -> arb:
        with working_precision(bits + GUARD_BITS):
            values = {omega: ball(self.snr)} if formula.has(omega) else {}
            for name in self._names(formula):
                source, mean = self._sources[name]
                form = source.closed(mean)
                values[name] = source.ball(mean, bits) if form is None else ball(form.value)
                if self._is_rescaled(name):
                    closed = self.law.closed_variance
                    spread = self.law.variance(bits) if closed is None else ball(closed.value)
                    values[name] *= spread ** (weight(mean) // 2)
            return ball(formula, values)

    def _quantity(self, key: str, formula: sp.Expr) -> Quantity | None:
        closed, provided = self._exact(formula)
        if closed is None and not self._is_numeric(formula):
            closed = self._standing(key, formula)
        enclose = (lambda bits: self._ball(formula, bits)) if self._is_numeric(formula) else None
        return self._result(
            key, closed, enclose, lambda: self._evidence(formula), provided, by_quadrature=True
        )

    def _evidence(self, formula: sp.Expr) -> Evidence:
        is_certain = all(
            source.is_certain(mean)
            and (
                not self._is_rescaled(name)
                or self.law.closed_variance
                or self.law.is_mean_proved(x**2)
            )
            for name, (source, mean) in self._sources.items()
            if formula.has(name)
        )
        return "certified" if is_certain else "converged"


def constants_of(model: SpikedModel, digits: int = DEFAULT_DIGITS) -> NoiseConstants:
    diagonal = None if model.diagonal is model.noise else model.diagonal.law
    return NoiseConstants(model.noise.law, diagonal, model.snr, model.noise.unit != 1, digits)


def noise_constants(
    law: LawLike,
    snr: Value | None = None,
    *,
    diagonal: LawLike | None = None,
    unit_variance: bool = False,
    digits: int = DEFAULT_DIGITS,
    set: Settings = None,
) -> NoiseConstants:
    """The constants of a noise law. Each is computed when it is first read.

    The diagonal has the same law unless one is given. `unit_variance` rescales the noise, but not a
    diagonal law that is given apart. `set` gives values to parameters.

    >>> constants = noise_constants("sech", snr="0.3", digits=6)
    >>> constants.F.exact, constants.G.exact, constants.error
    (pi**2/8, pi**4/32, <0.747034 (exact)>)
    """
    return NoiseConstants(
        as_law(law, set),
        None if diagonal is None else as_law(diagonal, set),
        None if snr is None else read_positive("snr", snr, set, or_zero=True),
        unit_variance,
        digits,
        symbols_in(law, snr, diagonal, *(set or {}).values()),
    )
