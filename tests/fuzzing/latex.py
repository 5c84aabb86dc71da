"""Random LaTeX: formulas, claims and whole documents."""

ATOMS = [
    "x",
    "a",
    "n",
    "k",
    "2",
    "10",
    "0.5",
    "0",
    r"\pi",
    r"\infty",
    r"\beta",
    "e",
    r"\bar x_1",
    "X_k",
]
# Each # is filled with a smaller formula.
FORMS = [
    *("# + #", "# - #", "# #", r"# \cdot #", "#/#", "{#}^{#}", "(#)_{#}", "f(#)", "f'(#)", "(#)'"),
    *(
        r"\frac{#}{#}",
        r"\sqrt[#]{#}",
        r"\left( # \right)^{#}",
        r"\left| # \right|",
        r"{# \choose #}",
    ),
    *(r"\ln #", r"\sin^2 #", r"\exp\left[ # \right]", r"\Gamma(#)", r"J_{#}(#)", "(#)!", r"\pm #"),
    *(
        r"\sum_{k=#}^{#} #",
        r"\prod_{k < #} #",
        r"\int_{#}^{#} # \,dx",
        r"\int \frac{dx}{#}",
        "O(#)",
    ),
    *(r"\lim_{x \to #} #", r"\frac{d}{dx} #", r"\left[ # \right]_{#}^{#}", r"\sup_{x > #} #"),
    *(r"\mathbb{E}[#]", r"\operatorname{Var}(#)", r"\Pr(# < #)", r"\left. # \right|_{x = #}"),
    *(
        r"\begin{cases} # & x > # \\ # & \text{else} \end{cases}",
        r"\begin{pmatrix} # & # \end{pmatrix}",
    ),
]
SIGNS = ["=", "=", "=", r"\le", r"\sim", r"\approx", ":=", r"\to", r"\in"]
BETWEEN = ["", "", "", r"\\ &", "&", r"\quad", ",", r"\text{ if }", r"\nonumber \\"]
SLIPS = [
    *"{}^_&$%#'|()[]",
    r"\\",
    r"\left",
    r"\right.",
    r"\begin{",
    r"\end{align}",
    r"\def\a",
    r"\fi",
]
SLIPS += [
    r"\frac",
    r"\int",
    "d",
    r"\text{",
    r"\input ",
    r"\newcommand",
    r"\over",
    "{" * 200,
    r"\mathrm",
]
DIRECTIVES = [
    "assume # > #",
    "let a = #",
    "let f(x) = #",
    "integer n",
    "skip",
    "noise sech",
    "let X ~ normal",
]


def _filled(form, rng, depth):
    first, *rest = form.split("#")
    return first + "".join(formula(rng, depth) + " " + part for part in rest)


def formula(rng, depth=3):
    is_leaf = depth <= 0 or rng.random() < 0.25
    return rng.choice(ATOMS) if is_leaf else _filled(rng.choice(FORMS), rng, depth - 1)


def spoiled(rng, text):
    for _ in range(rng.choice((0, 0, 0, 1, 3))):
        start = rng.randrange(len(text) + 1)
        text = text[:start] + rng.choice(["", *SLIPS]) + text[start + rng.choice((0, 1, 3)) :]
    return text


def claim(rng):
    return spoiled(rng, rf"\, {formula(rng, 2)} {rng.choice(SIGNS[:6])} {formula(rng, 2)}")


def document(rng):
    def chain():
        links = (f" {rng.choice(BETWEEN)} {rng.choice(SIGNS)} {formula(rng, 2)}" for _ in range(2))
        return formula(rng, 2) + "".join(links)

    parts = (
        rf"\begin{{align}} {chain()} \end{{align}}",
        f"Let ${rng.choice(('a', 'f(x)', 'X_k'))} = {formula(rng, 2)}$.",
        f"% spinverify: {_filled(rng.choice(DIRECTIVES), rng, 1)}",
        rf"\newcommand\a[1]{{{formula(rng, 1)} #1}} \[ \a{{{formula(rng, 1)}}} = {formula(rng, 1)} \]",
    )
    return spoiled(rng, "\n".join(rng.choices(parts, k=3)))
