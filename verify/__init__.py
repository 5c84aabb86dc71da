"""Symbolic-numeric verification of formulas for random-field spin models and spiked matrices."""

from importlib import import_module
from typing import TYPE_CHECKING

from verify.errors import InputError, Undecided
from verify.exclusion import LOCK, exclusive

if TYPE_CHECKING:
    from verify.claims.check import check, check_file
    from verify.curie_weiss.clique.detection import clique_errors, detect_clique
    from verify.curie_weiss.clique.rates import clique_rates
    from verify.curie_weiss.constants import field_constants
    from verify.curie_weiss.finite.averaged import finite_field
    from verify.curie_weiss.finite.overlap import finite_clique
    from verify.curie_weiss.finite.quenched import quenched_field
    from verify.curie_weiss.general import field_formulas
    from verify.curie_weiss.sampler import sample_magnetisation, sample_planted, sample_spins
    from verify.datafile import read_matrix, read_spins
    from verify.documents.review import review
    from verify.formulas.parser import parse
    from verify.laws.adapters import as_law
    from verify.laws.sampling import sample_law
    from verify.numerics.extrapolation import extrapolate
    from verify.numerics.laplace.reading import laplace_integral
    from verify.numerics.quantity import Quantity
    from verify.papers.ledger import audit
    from verify.report.figures.convergence import plot_convergence
    from verify.report.figures.landscape import plot_landscape
    from verify.report.figures.magnetisation import plot_histogram
    from verify.report.figures.phases import plot_phase_diagram
    from verify.report.figures.rates import plot_rates
    from verify.report.figures.spikes import plot_errors, plot_ratios
    from verify.report.table.constants import field_table, noise_table
    from verify.runs.workers import Workers
    from verify.spiked.constants import noise_constants
    from verify.spiked.detection import detect_spike, spike_errors
    from verify.spiked.finite import finite_noise
    from verify.spiked.general import noise_formulas
    from verify.spiked.likelihood import estimate_log_likelihood_ratio, log_likelihood_ratio
    from verify.spiked.sampler import sample_spiked

# Imported on first use, so that `spinverify --help` does not wait for SymPy.
_HOMES = {
    "Quantity": "verify.numerics.quantity",
    "Workers": "verify.runs.workers",
    "as_law": "verify.laws.adapters",
    "audit": "verify.papers.ledger",
    "check": "verify.claims.check",
    "check_file": "verify.claims.check",
    "clique_errors": "verify.curie_weiss.clique.detection",
    "clique_rates": "verify.curie_weiss.clique.rates",
    "detect_clique": "verify.curie_weiss.clique.detection",
    "detect_spike": "verify.spiked.detection",
    "estimate_log_likelihood_ratio": "verify.spiked.likelihood",
    "extrapolate": "verify.numerics.extrapolation",
    "field_constants": "verify.curie_weiss.constants",
    "field_formulas": "verify.curie_weiss.general",
    "field_table": "verify.report.table.constants",
    "finite_clique": "verify.curie_weiss.finite.overlap",
    "finite_field": "verify.curie_weiss.finite.averaged",
    "finite_noise": "verify.spiked.finite",
    "laplace_integral": "verify.numerics.laplace.reading",
    "log_likelihood_ratio": "verify.spiked.likelihood",
    "noise_constants": "verify.spiked.constants",
    "noise_formulas": "verify.spiked.general",
    "noise_table": "verify.report.table.constants",
    "parse": "verify.formulas.parser",
    "plot_convergence": "verify.report.figures.convergence",
    "plot_errors": "verify.report.figures.spikes",
    "plot_histogram": "verify.report.figures.magnetisation",
    "plot_landscape": "verify.report.figures.landscape",
    "plot_phase_diagram": "verify.report.figures.phases",
    "plot_rates": "verify.report.figures.rates",
    "plot_ratios": "verify.report.figures.spikes",
    "quenched_field": "verify.curie_weiss.finite.quenched",
    "read_matrix": "verify.datafile",
    "read_spins": "verify.datafile",
    "review": "verify.documents.review",
    "sample_law": "verify.laws.sampling",
    "sample_magnetisation": "verify.curie_weiss.sampler",
    "sample_planted": "verify.curie_weiss.sampler",
    "sample_spiked": "verify.spiked.sampler",
    "sample_spins": "verify.curie_weiss.sampler",
    "spike_errors": "verify.spiked.detection",
}

__all__ = [
    "InputError",
    "Quantity",
    "Undecided",
    "Workers",
    "as_law",
    "audit",
    "check",
    "check_file",
    "clique_errors",
    "clique_rates",
    "detect_clique",
    "detect_spike",
    "estimate_log_likelihood_ratio",
    "extrapolate",
    "field_constants",
    "field_formulas",
    "field_table",
    "finite_clique",
    "finite_field",
    "finite_noise",
    "laplace_integral",
    "log_likelihood_ratio",
    "noise_constants",
    "noise_formulas",
    "noise_table",
    "parse",
    "plot_convergence",
    "plot_errors",
    "plot_histogram",
    "plot_landscape",
    "plot_phase_diagram",
    "plot_rates",
    "plot_ratios",
    "quenched_field",
    "read_matrix",
    "read_spins",
    "review",
    "sample_law",
    "sample_magnetisation",
    "sample_planted",
    "sample_spiked",
    "sample_spins",
    "spike_errors",
]


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    with LOCK:
        if name not in globals():
            found = getattr(import_module(_HOMES[name]), name)
            if not isinstance(found, type):
                found = exclusive(found)
                found.__module__ = __name__  # where pickle will look for it
            globals()[name] = found
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
