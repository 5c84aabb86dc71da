import numpy as np
import pytest

from verify import InputError, detect_clique, read_matrix, read_spins, sample_planted
from verify.datafile import as_table

SPINS = [[1, -1, 1], [-1, -1, 1], [1, 1, -1], [1, -1, -1]]
CLEAN = "1,-1,1\n-1,-1,1\n1,1,-1\n1,-1,-1\n"
NAMES = ["a", "b c", "d"]


def saved(tmp_path, text):
    path = tmp_path / "data.csv"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def labelled(header, labels):
    return (
        header
        + "\n"
        + "".join(f"{a},{line}\n" for a, line in zip(labels, CLEAN.split(), strict=True))
    )


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (CLEAN, None),
        ("\ufeff" + CLEAN.replace("\n", "\r\n\r\n"), None),
        (CLEAN.replace(",", "\t").replace("-", "−"), None),
        (CLEAN.replace(",", "   ").replace("\n", " \n "), None),
        (CLEAN.replace(",", ";").replace("1", "1,0"), None),
        (CLEAN.replace("-1", "0"), None),
        (CLEAN.replace("-1", "FALSE").replace("1", "True"), None),
        (CLEAN.replace("\n", ",\n"), None),
        ("Votes, by member\n" + CLEAN, None),
        ("a,b c,d\n" + CLEAN, NAMES),
        ("# a,b c,d\n" + CLEAN, NAMES),
        ("# 1,-1,1\n" + CLEAN, None),
        ("Votes in 2026,,\n,,\na,b c,d\n" + CLEAN, NAMES),
        (labelled(",a,b c,d", range(4)), NAMES),
        (labelled('"","a","b c","d"', ['"1"', '"2"', '"3"', '"4"']), NAMES),
        (labelled("a,b c,d", range(1, 5)), NAMES),
        (labelled("id,a,b c,d", "wxyz"), NAMES),
        (labelled(",0,1,2", range(4)), ["0", "1", "2"]),
        ("0,1,2\n" + CLEAN.replace("-1", "0"), ["0", "1", "2"]),
    ],
)
def test_file_as_people_save_it_gives_the_clean_result(tmp_path, text, names):
    table = read_spins(saved(tmp_path, text))
    assert (table.values.tolist(), table.names) == (SPINS, names)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "1,,1\n", "line 5, data column 2: the value is missing"),
        ("a,b,c\n1,NA,1\n" + CLEAN, "line 2, column 'b': the value is missing"),
        (CLEAN + "1,1\n", "line 5 has 2 cells"),
        ("1,1\n" + CLEAN, "line 1 has 2 cells"),
        (CLEAN + "1,2,1\n", "2 is not a spin"),
        (CLEAN + "1,0,1\n", "0 is not a spin"),
        ("1,yes,1\n" + CLEAN, "'yes' is not a number"),
        ("x,1,1\n" + CLEAN, "'x' is not a number"),
        ("1 -1 1\n" + CLEAN, "line 1 has 1 cells"),
        ("a,a,b\n" + CLEAN, "twice"),
        ("a,b,c,d\n" + CLEAN.replace("\n", ",\n"), "column 'd': the value is missing"),
        (CLEAN + "###,###,###\n", "'###' is not a number"),
        (CLEAN + "#1,1,1\n", "'#1' is not a number"),
        ("\xa0\n\n", "no data"),
        ("a,b,c\n", "not a number"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
    ],
)
def test_fault_in_a_file_is_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_spins(saved(tmp_path, text))


def test_matrix_with_decimal_commas_and_labels(tmp_path):
    table = read_matrix(saved(tmp_path, ";V1;V2\n1;0,5;-1,25e-1\n2;-0,125;2\n"))
    assert table.values.tolist() == [[0.5, -0.125], [-0.125, 2]]
    with pytest.raises(InputError, match="not square"):
        read_matrix(saved(tmp_path, "0.5,1\n"))


CLIQUE_OPTIONS = ["--k", 3, "--field", "normal", "--theta", 3, "--format", "json"]


def test_command_names_the_clique_by_the_header(spinverify, tmp_path):
    spins, clique = sample_planted("normal", 3, 12, 3, 200, rng=0)
    np.savetxt(tmp_path / "s.csv", spins, "%d", ",", header=",".join("abcdefghijkl"), comments="")
    answer = spinverify("detect", "clique", tmp_path / "s.csv", *CLIQUE_OPTIONS).json
    assert (answer["reject"], answer["clique"]) == (True, clique.tolist())
    assert answer["clique_names"] == ["abcdefghijkl"[column] for column in clique]


def test_a_missing_file_exits_2(spinverify, tmp_path):
    assert spinverify("detect", "clique", tmp_path / "none.csv", *CLIQUE_OPTIONS).status == 2


def test_detect_reads_what_simulate_saves(spinverify, tmp_path):
    path = tmp_path / "m.npy"
    spinverify("simulate", "spike", "sech", "--snr", 9, "--n", 12, "--samples", 1, "--output", path)
    ran = spinverify("detect", "spike", path, "--noise", "sech", "--snr", 9, "--format", "json")
    assert ran.json["reject"]


@pytest.mark.parametrize("text", [CLEAN.replace("\n", ",\n"), CLEAN.replace("\n", "\n,,\n", 1)])
def test_empty_cells_are_not_left_out_in_silence(tmp_path, text):
    table = read_spins(saved(tmp_path, text))
    assert table.values.tolist() == SPINS
    assert "empty cell" in " ".join(table.notes)


@pytest.mark.parametrize(
    "damage",
    [
        lambda whole: whole[:-5],
        lambda whole: whole[:20],
        lambda whole: whole.replace(b"(4, 3), }        ", b"(40000000000, 3)}"),
        lambda whole: whole.replace(b"(4, 3)", b"(4, 3("),
        lambda whole: b"PK\x03\x04" + whole,
        lambda whole: CLEAN.encode(),
        lambda whole: b"",
    ],
)
def test_damaged_array_file_is_named(tmp_path, damage):
    np.save(path := tmp_path / "spins.npy", SPINS)
    assert read_spins(path).values.tolist() == SPINS
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(InputError, match=r"not a whole \.npy file"):
        read_spins(path)


def test_masked_spin_is_missing():
    with pytest.raises(InputError, match="missing"):
        detect_clique(np.ma.masked_equal(SPINS, -1), 2, "normal", 1)


def test_labels_that_look_like_spins_are_not_taken_for_data(tmp_path):
    with pytest.raises(InputError, match="two readings"):
        read_spins(saved(tmp_path, "0,1\n1,1\n0,0\n"))


def test_labels_that_numpy_wrote_as_floats_are_labels(tmp_path):
    table = np.zeros((5, 5))
    table[0] = table[:, 0] = range(5)
    table[1:, 1:] = np.eye(4) / 3
    np.savetxt(path := tmp_path / "matrix.csv", table, delimiter=",")
    assert read_matrix(path).values == pytest.approx(np.eye(4) / 3)


def test_columns_of_mixed_types_are_read_and_a_missing_cell_is_placed():
    mixed = np.array(SPINS, dtype=object)
    mixed[0, 0] = float(mixed[0, 0])
    assert as_table(mixed).values.tolist() == SPINS
    mixed[2, 1] = None
    with pytest.raises(InputError, match="row 3, column 2: None is not a number"):
        as_table(mixed)
