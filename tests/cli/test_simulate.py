import numpy as np
import pytest


@pytest.mark.parametrize(
    "arguments",
    [
        ["field", "two_point(1/2)", "--theta", "critical", "--n", "1e6"],
        ["clique", "atoms(0: 1/2, 1: 1/2)", "--theta", 1, "--n", 30, "--k", 8],
        ["spike", "sech", "--snr", 0.2, "--n", 8],
    ],
    ids=lambda arguments: arguments[0],
)
def test_estimates_are_near_the_exact_values_and_fixed_by_the_seed(spinverify, arguments):
    first, again, other = (
        spinverify(
            "simulate", *arguments, "--samples", 2000, "--seed", seed, "--format", "json"
        ).json
        for seed in (1, 1, 2)
    )
    assert first == again != other
    compared = [row for row in first["estimates"] if row["exact"]]
    assert len(compared) >= 2
    for row in compared:
        assert (
            abs(float(row["estimate"]["value"]) - float(row["exact"]["value"]))
            < 5 * row["estimate"]["error"]
        )


@pytest.mark.parametrize(
    "arguments",
    [["field", "normal", "--theta", 1, "--n", 6], ["spike", "normal", "--snr", 0.2, "--n", 6]],
)
def test_both_file_formats_hold_the_same_samples(spinverify, tmp_path, arguments):
    for name in ("a.csv", "a.npy"):
        assert (
            spinverify("simulate", *arguments, "--samples", 3, "--output", tmp_path / name).status
            == 0
        )
    assert np.array_equal(
        np.loadtxt(tmp_path / "a.csv", delimiter=","), np.load(tmp_path / "a.npy").reshape(-1, 6)
    )
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize("name", ["a.xlsx", "missing/a.csv"])
def test_unusable_destination_is_refused(spinverify, tmp_path, name):
    assert (
        spinverify(
            "simulate", "field", "normal", "--theta", 1, "--n", 6, "--output", tmp_path / name
        ).status
        == 2
    )
