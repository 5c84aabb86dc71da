import numpy as np
import pytest
from scipy import optimize, special

import verify


def lines(figure, panel=0):
    """The data of each line that has a label, once the figure is seen to be labelled."""
    assert figure.legends
    assert all(axes.get_xlabel() and axes.get_ylabel() for axes in figure.axes)
    return {line.get_label(): line.get_xydata() for line in figure.axes[panel].lines}


def test_landscape_matches_its_formula_and_only_global_minima_are_filled():
    def height(m):
        return (
            2.25 * m**2 / 2
            - np.log(np.cosh(2.25 * m + 1) * np.cosh(2.25 * m - 1) / np.cosh(1) ** 2) / 2
        )

    figure = verify.plot_landscape("two_point(1)", 2.25)
    m, drawn = lines(figure)[r"$\theta = 2.250$ (low)"].T
    np.testing.assert_allclose(drawn, height(m), atol=1e-12)
    best = optimize.minimize_scalar(height, bounds=(0.5, 1)).x
    marks = sorted(
        (*line.get_xdata(), line.get_markerfacecolor() != "white")
        for line in figure.axes[0].lines[1:4]
    )
    np.testing.assert_allclose(marks, [(-best, True), (0, False), (best, True)], atol=1e-4)


def test_two_point_fields_have_a_tricritical_point_and_a_first_order_line():
    drawn = lines(verify.plot_phase_diagram("two_point(a)", {"a": "0:1:0.25"}))
    np.testing.assert_allclose(
        drawn["tricritical point, $a$ = 0.6585"], [[np.arctanh(3**-0.5), 1.5]], atol=1e-4
    )
    np.testing.assert_allclose(drawn["first-order transition"][-1], [1, 2.10691687])


def test_a_first_order_line_can_cut_the_continuous_one_off():
    drawn = lines(verify.plot_phase_diagram("three_point(3, p)", {"p": [0.1, 0.3]}))
    assert any(name.startswith("critical end point") for name in drawn)


def test_convergence_goes_to_the_derived_limit_and_not_to_the_claimed_one():
    drawn = lines(verify.plot_convergence("rho = ω/2", noise="normal", snr=0.5))
    assert drawn["exact, at finite size"][-1, 1] == pytest.approx((0.5 + np.log(2)) / 4, abs=1e-4)
    assert {"derived limit: 0.298287", "claimed: 0.250000"} < set(drawn)


@pytest.mark.parametrize(
    ("name", "given"), [("V_tau", {"theta": 1}), ("V", {"theta": 1, "snr": 1})]
)
def test_convergence_refuses_a_parameter_that_it_would_not_use(name, given):
    with pytest.raises(verify.InputError, match="does not depend"):
        verify.plot_convergence(name, field="two_point(1/2)", **given)


@pytest.mark.parametrize(
    ("theta", "name"), [(1, "Gaussian"), ("critical", "critical (τ = 2)"), (1.4, "skew-normal")]
)
def test_histogram_follows_its_limit_law(theta, name):
    figure = verify.plot_histogram("two_point(1/2)", theta, 10**12, 40_000)
    points, density = lines(figure)[f"{name} limit"].T
    bars = figure.axes[0].patches
    middles = [bar.get_center()[0] for bar in bars]
    gaps = np.array([bar.get_height() for bar in bars]) - np.interp(middles, points, density)
    # Sampling alone leaves a total variation of about 0.012.
    assert np.abs(gaps).sum() * bars[0].get_width() / 2 < 0.025


def test_rates_turn_where_table_1_of_hlf_does():
    drawn = lines(verify.plot_rates([2]))
    np.testing.assert_allclose(drawn["high temperature"][1], [2 / 3, 2 / 3])
    np.testing.assert_allclose(drawn[r"critical, $\tau = 2$"][1:3], [[6 / 11, 2 / 11], [3 / 5, 0]])


def test_figures_of_cll_show_the_derived_limits():
    points, density = lines(verify.plot_ratios(snr=[0.3], n=8, samples=200))[
        r"limit $N(-\rho, 2\rho)$"
    ].T
    strength = 0.3 * np.pi**2 / 8
    assert points[density.argmax()] == pytest.approx(
        (np.log(1 - strength) - strength) / 4, abs=0.02
    )
    drawn = lines(verify.plot_errors(snr=[0.3], n=6, samples=20, draws=50))
    # The error is erfc(√ρ/2). For sech noise G is π⁴/32, and the paper prints π⁴/4.
    for label, g in (
        ("derived limit of the LR test, Rademacher prior", np.pi**4 / 32),
        ("printed limit (14)", np.pi**4 / 4),
    ):
        rho = (strength - np.log(1 - strength) - strength**2 / 2 + 0.3**2 * g / 4) / 4
        assert drawn[label][-1, 1] == pytest.approx(special.erfc(np.sqrt(rho) / 2))


@pytest.mark.parametrize(
    ("suffix", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")]
)
def test_each_format_is_written_and_repeats_exactly(spinverify, tmp_path, suffix, start):
    paths = [tmp_path / f"{name}.{suffix}" for name in "ab"]
    assert [spinverify("plot", "rates", "--output", path).status for path in paths] == [0, 0]
    assert paths[0].read_bytes().startswith(start)
    assert paths[0].read_bytes() == paths[1].read_bytes()
