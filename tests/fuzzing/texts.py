"""Random formulas, claims and files of claims: well formed, or a few slips away from it."""

import dataclasses

from verify.judge.claim import Claim
from verify.syntax.names import FUNCTIONS
from verify.syntax.rules import CLAIM_FUNCTIONS

NUMBERS = [*map(str, (0, 1, 2, 3, -1, 10, 999, 10000)), "1/2", "0.1", "7/3", "pi", "e", "inf"]
NUMBERS += ["1e-9", "1e9", "1e300", "1e-300"]
SLIPS = [*"()[]{}|^*/+-!,:.=<>_ \t\n\"'#\\;%$&@`~", *"²⁻½√πθ−–×∞≤≈٣１é\u200b\u00a0\0"]
SLIPS += [
    "**",
    " on ",
    "E[",
    "1e",
    "lambda",
    "__import__",
    "9" * 40,
    "(" * 40,
    "^9^9",
    "nan",
    "atoms(",
    "x",
]
SLIPS += ["[[", "'", " as n -> ", "→", "≲", "O(", "P(", "+"]
PAIRED = ["normal", "uniform", "bimodal", "three_point", "cauchy"]
LAWS = [
    "normal",
    "two_point(1/2)",
    "sech",
    "three_point(1, 1/3)",
    "constant(0)",
    "uniform(-1, 1)",
    "cauchy",
]
VALUES = [
    "true",
    "1.5",
    "-1",
    "inf",
    "nan",
    "[]",
    "{}",
    '""',
    "[[1]]",
    "{ a = [] }",
    "1979-05-27",
    '"x"',
    '["a > 0"]',
]
VALUES += [
    '{ regime = "low" }',
    '[{ a = "1/0" }]',
    '{ a = "b", b = "a" }',
    '[{ law = "?" }]',
    '"any"',
    "{ a = 1 }",
]
KEYS = [field.name for field in dataclasses.fields(Claim)]


def formula(rng, names, depth=3):
    def inner():
        return formula(rng, names, depth - 1)

    if depth <= 0 or rng.random() < 0.15:
        return rng.choice(names if rng.random() < 0.55 else NUMBERS)
    if rng.random() < 0.4:
        name = rng.choice(sorted(FUNCTIONS))
        return f"{name}({', '.join(inner() for _ in range(FUNCTIONS[name][0]))})"
    form = rng.choice(
        (
            "{} + {}",
            "{} - {}",
            "({})*({})",
            "({})/({})",
            "({})^({})",
            "|{}|",
            "({})!",
            "exp(-({})^2)",
        )
    )
    return form.format(inner(), inner())


def law(rng):
    def number():
        return formula(rng, ["1", "a"], rng.choice((0, 0, 1)))

    return rng.choice(
        (
            lambda: formula(rng, ["x"]),
            lambda: f"({formula(rng, ['x'], 2)})*exp(-x^2)",
            lambda: f"{formula(rng, ['x'], 2)} on [{number()}, {number()}]",
            lambda: f"{rng.choice(PAIRED)}({number()}, {number()})",
            lambda: f"{rng.choice(('flat', 'student_t', 'two_point'))}({number()})",
            lambda: f"atoms({number()}: 1/2, {number()}: {rng.choice(('1/2', number()))})",
            lambda: f"mixture(1/3: {law(rng)}, 2/3: {rng.choice(LAWS)})",
        )
    )()


def statement(rng, names=("a", "n")):
    def side():
        body, end = formula(rng, [*names, "k"], 2), formula(rng, names, 0)
        operators = (
            "sum({}, k, 1, {})",
            "integral({}, k, 0, {})",
            "limit({}, k, {})",
            "diff({}, k, {})",
        )
        operators += ("product({}, k, 1, {})", "coefficient({}, k, {})", "at({}, k, {})", "E[{}]")
        return (
            rng.choice(operators).format(body, end)
            if rng.random() < 0.3
            else formula(rng, names, 2)
        )

    return f"{side()} {rng.choice(('=', '=', '<', '>=', '≠', '≈'))} {side()}"


def papers_words(rng):
    """A claim with the words that only claims have, and its definitions."""

    def plain(*names):
        return formula(rng, ["a", *names], rng.choice((0, 1, 2)))

    def special():
        name = rng.choice(sorted(CLAIM_FUNCTIONS))
        arguments = ", ".join(plain() for _ in range(CLAIM_FUNCTIONS[name][0]))
        return name + "'" * rng.choice((0, 0, 0, 1)) + f"({arguments})"

    def matrix():
        return f"[[{plain()}, {plain()}], [{plain()}, {plain()}]]"

    binder = rng.choice(("root", "minimum", "maximum", "argmin", "argmax"))
    order = f"{plain('n')} + {rng.choice('Oo')}({plain('n')})"
    relation = rng.choice((f"= {order}", f"<= {order}", f"{rng.choice('~≲≳≍')} {plain('n')}"))
    approach = f"as n -> {rng.choice(NUMBERS)}{rng.choice(('', '', '+', '-'))}"
    variable = f"z ~ {rng.choice(LAWS)}"
    claim, definition = rng.choice(
        (
            (f"{special()} = {special()}", None),
            (f"{special()} > {plain()}", None),
            (f"{binder}({plain('x', 'x')}, x, {plain()}, {plain()}) = {plain()}", None),
            (f"{plain('n', 'n')} {relation} {approach}", None),
            (f"{rng.choice(('det', 'tr'))}({matrix()} {matrix()}^{plain()}) = {plain()}", None),
            (f"f{chr(39) * rng.randrange(3)}({plain()}) = {plain()}", f"f(x) = {plain('x', 'x')}"),
            (f"{rng.choice(('E', 'Var'))}[z + {plain('z')}] >= {plain()}", variable),
            (f"P(z < {plain('z')}) = {plain()}", variable),
        )
    )
    return claim + (f"; {definition}" if definition else "")


def claims_file(rng):
    model, names = rng.choice(
        (
            ("", ("a", "n")),
            ("field", ("θ", "theta_c", "tau", "V")),
            ("noise", ("ω", "F", "G", "rho")),
        )
    )
    entries = {"statement": f'"{statement(rng, names)}"'} | (
        {model: f'"{rng.choice(LAWS)}"'} if model else {}
    )
    entries |= {rng.choice(KEYS): rng.choice(VALUES) for _ in range(rng.choice((0, 1, 1, 2)))}
    return "[[claim]]\n" + "".join(f"{key} = {value}\n" for key, value in entries.items())


def with_slips(rng, text):
    for _ in range(rng.choice((0, 0, 1, 2, 5))):
        start = rng.randrange(len(text) + 1)
        text = (
            text[:start]
            + rng.choice(("", rng.choice(SLIPS)))
            + text[start + rng.choice((0, 1, 1, 4)) :]
        )
    return text
