import sympy as sp

from verify.formulas.effort import attempt


def test_work_that_is_too_long_is_given_up():
    x = sp.Symbol("x")
    assert attempt(lambda: sp.factor(x**30 - 1), 100) is None
    assert attempt(lambda: sp.factor(x**2 - 1)) == (x - 1) * (x + 1)


def test_an_import_does_not_count_as_work(tmp_path, monkeypatch):
    (tmp_path / "busy.py").write_text(
        "import sympy as sp\nvalue = sp.factor(sp.Symbol('y') ** 60 - 1)"
    )
    monkeypatch.syspath_prepend(tmp_path)
    assert attempt(lambda: __import__("busy").value, 3000) is not None
