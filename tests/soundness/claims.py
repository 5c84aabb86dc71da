"""Claims that are true, or nearly: a rule as it is usually quoted, without its side conditions.

Each formula is a text for the judge, and the code for its true value in `reference`.
"""

import re
from dataclasses import dataclass, field, replace

from hypothesis import strategies as st

SIGNS = {"=": {0}, "≠": {-1, 1}, "<": {-1}, "<=": {-1, 0}, ">": {1}, ">=": {0, 1}}
WHOLE = ("m", "n")


@dataclass(frozen=True)
class Formula:
    text: str
    code: str

    def of(self, **parts):
        """With formulas in the place of the capitals U, W and Z."""

        def filled(template, kind):
            return re.sub(r"\b[UWZ]\b", lambda m: f"({getattr(parts[m[0]], kind)})", template)

        return Formula(filled(self.text, "text"), filled(self.code, "code"))


def formula(entry):
    """From `text :: code`, or from a text that is its own code."""
    text, _, code = entry.partition(" :: ")
    return Formula(text, code or text)


@dataclass(frozen=True)
class Relation:
    left: Formula
    sign: str
    right: Formula

    def __str__(self):
        return f"{self.left.text} {self.sign} {self.right.text}"

    def _with(self, signs):
        return next(sign for sign, allowed in SIGNS.items() if allowed == signs)

    def negated(self):
        return replace(self, sign=self._with({-1, 0, 1} - SIGNS[self.sign]))

    def swapped(self):
        return Relation(self.right, self._with({-s for s in SIGNS[self.sign]}), self.left)


@dataclass(frozen=True)
class Generated:
    relation: Relation
    assumptions: tuple[Relation, ...] = ()
    laws: dict = field(default_factory=dict)

    @property
    def variables(self):
        texts = " ".join([*map(str, (self.relation, *self.assumptions)), *self.laws.values()])
        has_control = re.search(r"\b(V|magnetisation)\b", texts)
        return sorted(
            {*re.findall(r"\b(?:[abmn]|theta|omega)\b", texts), *["theta"] * bool(has_control)}
        )

    def options(self):
        integers = [name for name in self.variables if name in WHOLE]
        return {"assume": list(map(str, self.assumptions)), "integers": integers, **self.laws}

    def __repr__(self):
        return f"check({str(self.relation)!r}, **{self.options()})"


def _rules(*pairs):
    return [tuple(map(formula, pair)) for pair in pairs]


ALGEBRA = _rules(
    ("sqrt(U^2)", "U"),
    ("sqrt(U*W)", "sqrt(abs(U))*sqrt(abs(W))"),
    ("sqrt(U)*sqrt(W)", "sqrt(U*W)"),
    ("log(U^2)", "2*log(abs(U))"),
    ("log(U*W)", "log(U) + log(W)"),
    ("exp(log(U^2)/2)", "U"),
    ("(U^2)^W :: power(U^2, W)", "abs(U)^(2*W) :: power(abs(U), 2*W)"),
    ("(U^n)^(1/2) :: power(power(U, n), 1/2)", "U^(n/2) :: power(U, n/2)"),
    ("U^n*U^m :: power(U, n)*power(U, m)", "U^(n + m) :: power(U, n + m)"),
    ("(U*W)^n :: power(U*W, n)", "U^n*W^n :: power(U, n)*power(W, n)"),
    ("0^U :: power(0, U)", "0"),
    ("(-1)^(n*m) :: power(-1, n*m)", "(-1)^n :: power(-1, n)"),
    ("cos(pi*n)", "(-1)^n :: power(-1, n)"),
    ("abs(U + W)", "abs(U) + abs(W)"),
    ("U/abs(U) :: divide(U, abs(U))", "sign(U)"),
    ("sign(U)^2", "1"),
    ("max(U, W)*min(U, W)", "U*W"),
    ("max(U, W)^2", "max(U^2, W^2)"),
    ("atan(tan(U))", "U"),
    ("asin(sin(U))", "U"),
    ("acosh(cosh(U))", "U"),
    ("cos(asin(U))", "sqrt(1 - U^2)"),
    ("sqrt(1 - cos(U)^2)", "sin(U)"),
    ("atan(U) + atan(1/U) :: atan(U) + atan(divide(1, U))", "pi/2"),
    ("tanh(U + W)", "(tanh(U) + tanh(W))/(1 + tanh(U)*tanh(W))"),
    ("gamma(U + 1)", "U*gamma(U)"),
    ("binomial(n, m)", "binomial(n, n - m)"),
    ("binomial(U, n) + binomial(U, n + 1)", "binomial(U + 1, n + 1)"),
    ("U^2 + W^2", "2*U*W"),
    ("exp(U)", "1 + U"),
)
# Each pair touches somewhere, so that a slip or a wider range breaks the inequality between them.
BOUNDS = _rules(
    ("cosh(U)", "exp(U^2/2)"),
    ("log(1 + U)", "U/(1 + U) :: divide(U, 1 + U)"),
    ("log(1 + U)", "U - U^2/2"),
    ("tanh(U)", "U"),
    ("sin(U)", "U - U^3/6"),
    ("cos(U)", "1 - U^2/2"),
    ("atan(U)", "U/sqrt(1 + U^2)"),
    ("1 - erf(U)", "exp(-U^2)"),
    ("U*log(U)", "U - 1"),
    ("sqrt(U + W)", "sqrt(U) + sqrt(W)"),
    ("(U + W)/2", "sqrt(U*W)"),
    ("abs(atan(U) - atan(W))", "abs(U - W)"),
    ("U*W", "U*log(U) - U + exp(W)"),
    ("(1 + U)^W :: power(1 + U, W)", "1 + W*U"),
    ("exp(U) + exp(W)", "2*exp((U + W)/2)"),
    ("2^n :: power(2, n)", "n^2"),
)
ANALYSIS = _rules(
    ("limit(1/(1 + k*U^2), k, inf) :: 0 if sign(U) else 1", "0"),
    ("limit(atan(k*U), k, inf) :: sign(U)*pi/2", "pi/2"),
    ("limit((1 + U/k)^k, k, inf) :: exp(U)", "exp(U)"),
    ("limit(exp(-k*U), k, inf) :: 1 if not sign(U) else 0 if U > 0 else inf", "0"),
    ("limit(log(exp(k*U) + exp(k*W))/k, k, inf) :: max(U, W)", "U"),
    ("limit(sin(U*t)/t, t, 0) :: U", "U"),
    ("limit(abs(t - W)/(t - W), t, U) :: sign(U - W) or undefined()", "1"),
    ("limit(cos(t*U), t, inf) :: undefined() if sign(U) else 1", "1"),
    ("at(diff(abs(t - W), t), t, U) :: sign(U - W) or undefined()", "1"),
    ("at(diff(t*abs(t), t), t, U) :: 2*abs(U)", "2*U"),
    ("coefficient(exp(U*t)*cos(W*t), t, 2) :: (U^2 - W^2)/2", "(U^2 - W^2)/2"),
    ("coefficient(sqrt(U^2 + t^2), t, 1) :: 0 if sign(U) else undefined()", "0"),
    (
        "sum(U^k, k, 0, n) :: total(lambda k: power(U, k), 0, n)",
        "(1 - U^(n + 1))/(1 - U) :: divide(1 - power(U, n + 1), 1 - U)",
    ),
    ("sum(k*U, k, m, n) :: total(lambda k: k*U, m, n)", "U*(n + m)*(n - m + 1)/2"),
    (
        "sum(1/(k*(k + 1)), k, m, n) :: total(lambda k: divide(1, k*(k + 1)), m, n)",
        "1/m - 1/(n + 1) :: divide(1, m) - divide(1, n + 1)",
    ),
    ("sum(sum(U, j, 1, k), k, 1, n) :: total(lambda k: k*U, 1, n)", "U*n*(n + 1)/2"),
    (
        "sum(U^k, k, 0, inf) :: divide(1, 1 - U) if sign(1 - abs(U)) > 0 else inf if U > 0 else undefined()",
        "1/(1 - U) :: divide(1, 1 - U)",
    ),
    ("sum(U^k/k!, k, 0, inf) :: exp(U)", "exp(U)"),
    ("sum(1/k^U, k, 1, inf) :: zeta(U) if sign(U - 1) > 0 else inf", "zeta(U)"),
    (
        "sum((-1)^k/k^U, k, 1, inf) :: undefined() if sign(U) <= 0 "
        "else (2^(1 - U) - 1)*zeta(U) if sign(U - 1) else -log(2)",
        "(2^(1 - U) - 1)*zeta(U)",
    ),
    (
        "sum(sin(k*U)/k, k, 1, inf) :: 0 if is_whole(U/pi/2) else (pi - U)/2 + pi*floor(U/pi/2)",
        "(pi - U)/2",
    ),
    (
        "sum(1/(k^2 + U^2), k, -inf, inf) :: divide(pi, U*tanh(pi*U))",
        "pi/(U*tanh(pi*U)) :: divide(pi, U*tanh(pi*U))",
    ),
    (
        "product(1 + U^2/k^2, k, 1, inf) :: sinh(pi*U)/(pi*U) if sign(U) else 1",
        "sinh(pi*U)/(pi*U) :: divide(sinh(pi*U), pi*U)",
    ),
    (
        "integral(1/t^2, t, U, W) :: 0 if not sign(W - U) "
        "else 1/U - 1/W if sign(U*W) > 0 else sign(W - U)*inf",
        "1/U - 1/W :: divide(1, U) - divide(1, W)",
    ),
    ("integral(abs(t), t, U, W) :: (W*abs(W) - U*abs(U))/2", "(W^2 - U^2)/2"),
    (
        "integral(t^U, t, 0, 1) :: 1/(U + 1) if sign(U + 1) > 0 else inf",
        "1/(U + 1) :: divide(1, U + 1)",
    ),
    ("integral(exp(-U*t), t, 0, inf) :: 1/U if sign(U) > 0 else inf", "1/U :: divide(1, U)"),
    (
        "integral(exp(-U^2*t^2), t, -inf, inf) :: sqrt(pi)/abs(U) if sign(U) else inf",
        "sqrt(pi)/U :: divide(sqrt(pi), U)",
    ),
    ("integral(cos(n*t)*cos(m*t), t, 0, pi) :: pi/2*((n == m) + (n == -m))", "0"),
    ("integral(sin(U*t)/t, t, 0, inf) :: sign(U)*pi/2", "pi/2"),
    (
        "integral(1/(U^2 + t^2), t, 0, inf) :: pi/2/abs(U) if sign(U) else inf",
        "pi/(2*U) :: divide(pi, 2*U)",
    ),
)
_SECH = "(sech(theta*magnetisation(theta, 1/2) + 1/2)^2 + sech(theta*magnetisation(theta, 1/2) - 1/2)^2)/2"
MODELS = [
    *(
        (*rule, {"field": "atoms(-1: 1/4, 1/2: 3/4)"})
        for rule in _rules(
            ("E[(h + U)^2] :: (U - 1)^2/4 + 3*(U + 1/2)^2/4", "7/16 + U/4 + U^2"),
            ("E[abs(h - U)] :: abs(1 + U)/4 + 3*abs(U - 1/2)/4", "abs(U - 1/8)"),
            ("integral(E[(h + t)^2], t, 0, U) :: 7*U/16 + U^2/8 + U^3/3", "7*U/16 + U^3/3"),
        )
    ),
    *(
        (*rule, {"field": "normal(0, 1)"})
        for rule in _rules(
            ("E[exp(U*h)] :: exp(U^2/2)", "exp(U^2/2)"),
            (
                "E[exp(U*h^2)] :: 1/sqrt(1 - 2*U) if sign(1 - 2*U) > 0 else inf",
                "1/sqrt(abs(1 - 2*U)) :: divide(1, sqrt(abs(1 - 2*U)))",
            ),
            ("Var[U*h + W] :: U^2", "U^2"),
        )
    ),
    *(
        (*rule, {"field": "two_point(1/2)"})
        for rule in _rules(
            ("magnetisation :: magnetisation(theta, 1/2)", "0"),
            ("theta*E[sech^2(h)] :: theta*sech(1/2)^2", "theta/theta_c :: theta/cosh(1/2)^2"),
            (
                f"diff(magnetisation, theta) :: divide(magnetisation(theta, 1/2)*{_SECH}, 1 - theta*{_SECH})",
                "0",
            ),
        )
    ),
    *(
        (*rule, {"field": "two_point(a)"})
        for rule in _rules(
            ("theta_c :: cosh(a)^2", "1 + sinh(a)^2"),
            ("diff(theta_c, a) :: sinh(2*a)", "0"),
            ("diff(E[h^2], a) :: 2*a", "2*abs(a)"),
        )
    ),
    *(
        (*rule, {"noise": "normal(0, 1)"})
        for rule in _rules(
            (
                "rho + 0*omega :: (omega - log(1 - omega))/4 if sign(1 - omega) > 0 else inf",
                "(omega - log(abs(1 - omega)))/4",
            ),
            ("E[(P_1 + U)^2] :: 1 + U^2", "F + U^2 :: 1 + U^2"),
        )
    ),
]

_LEAVES = [*"aaabb", "n", "0", "1", "2", "-1", "1/2", "3/2", "pi"]
_OPERATIONS = (
    *("U + W", "U - W", "U*W", "-U", "U^2", "U/W :: divide(U, W)"),
    *(f"{name}(U)" for name in ("abs", "sqrt", "exp", "log", "tanh", "sin", "cos", "atan")),
)
# An entry is repeated to be drawn more often. A bare Z leaves the formula as it is.
_CONTEXTS = (
    *["Z"] * 8,
    *("Z + W", "Z*W", "Z^2", "-Z", "abs(Z)", "exp(Z)", "atan(Z)", "sign(Z)", "sqrt(Z)"),
    *("1/Z :: divide(1, Z)", "max(Z, W)"),
)
_SLIPS = (*["Z"] * 6, "Z + 1e-20", "Z*(1 + 1e-9)", "Z - 1", "-Z")


def _drawn(entries):
    return st.sampled_from(entries).map(formula)


arguments = st.recursive(
    _drawn(_LEAVES),
    lambda inner: st.builds(lambda f, u, w: f.of(U=u, W=w), _drawn(_OPERATIONS), inner, inner),
    max_leaves=3,
)


@st.composite
def claims(draw):
    rules = draw(st.sampled_from([ALGEBRA, BOUNDS, BOUNDS, ANALYSIS, ANALYSIS, MODELS]))
    left, right, *laws = draw(st.sampled_from(rules))
    parts = {"U": draw(arguments), "W": draw(arguments)}
    right = draw(_drawn(_SLIPS)).of(Z=right.of(**parts))
    context = draw(_drawn(_CONTEXTS))
    relation = Relation(
        context.of(Z=left.of(**parts), **parts),
        draw(st.sampled_from([*(("<=", ">=") * 2 if rules is BOUNDS else "==="), *SIGNS])),
        context.of(Z=right, **parts),
    )
    claim = Generated(relation, (), dict(*laws))
    subjects = [formula(name) for name in claim.variables]
    subjects += [part for name, part in parts.items() if name in left.text]
    bounds = _drawn(["0", "0", "1", "-1", "1/2", *claim.variables])
    conditions = st.builds(
        Relation, st.sampled_from(subjects), st.sampled_from([*SIGNS, ">", ">"]), bounds
    )
    assumptions = draw(st.lists(conditions, max_size=2)) if claim.variables else []
    return replace(claim, assumptions=tuple(a for a in assumptions if a.left != a.right))
