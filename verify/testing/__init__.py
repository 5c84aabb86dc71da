"""For your own test suite: Hypothesis strategies, and statistical assertions with known error rates."""

from verify.testing.assertions import assert_distribution, assert_mean
from verify.testing.chains import assert_invariant
from verify.testing.constants import assert_constant
from verify.testing.formulas import assert_formula
from verify.testing.looks import TooLittlePower
from verify.testing.strategies import field_laws, noise_laws, subcritical_snrs, temperatures

__all__ = [
    "TooLittlePower",
    "assert_constant",
    "assert_distribution",
    "assert_formula",
    "assert_invariant",
    "assert_mean",
    "field_laws",
    "noise_laws",
    "subcritical_snrs",
    "temperatures",
]
