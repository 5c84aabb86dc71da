"""The steps of a derivation."""

from textwrap import fill, indent

from derivations import Derivation
from verify.formulas.escaping import latex_text
from verify.formulas.printer import to_text
from verify.report.results import WIDTH


def as_text(derivation: Derivation) -> str:
    blocks = [derivation.title]
    for number, step in enumerate(derivation.steps, 1):
        reason = fill(
            f"{number}. {step.name} [{step.mark}]: {step.reason}", WIDTH, subsequent_indent="   "
        )
        blocks.append(
            f"{reason}\n{indent(f'{to_text(step.left)} = {to_text(step.right)}', '     ')}"
        )
    return "\n\n".join(blocks)


def as_latex(derivation: Derivation) -> str:
    items = (
        f"\\item {latex_text(step.reason)} \\emph{{({latex_text(step.mark)})}}\n  \\[ {step.latex()} \\]"
        for step in derivation.steps
    )
    return "\n".join(
        [
            f"\\paragraph{{{latex_text(derivation.title)}}}",
            r"\begin{enumerate}",
            *items,
            r"\end{enumerate}",
        ]
    )


def as_json(derivation: Derivation) -> dict[str, object]:
    steps = [
        {
            "name": step.name,
            "reason": step.reason,
            "kind": step.kind,
            "source": step.source or None,
            "left": to_text(step.left),
            "right": to_text(step.right),
            "latex": step.latex(),
        }
        for step in derivation.steps
    ]
    return {"title": derivation.title, "steps": steps}
