"""The user's own columns, each a name and a formula."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from verify.claims.models import model_named
from verify.claims.values import read_side, value_of
from verify.curie_weiss.constants import FieldConstants
from verify.errors import InputError, NoValue, Undecided
from verify.formulas.escaping import latex_name
from verify.formulas.printer import to_text
from verify.formulas.values import Value, exact, parameter_name
from verify.judge.resolution import OPERATORS
from verify.laws.adapters import LawLike
from verify.laws.law import Law
from verify.numerics.quantity import Quantity
from verify.report.table.cells import Computed, number
from verify.spiked.constants import NoiseConstants
from verify.syntax.printer import to_latex
from verify.syntax.tree import children, has_head, walk


@dataclass(frozen=True)
class OwnColumns:
    model: str
    formulas: Mapping[str, str]
    labels: Mapping[str, str]
    """Each column's heading in LaTeX."""
    moved: frozenset[str]
    """The names that a formula differentiates by, integrates over or otherwise varies."""

    @classmethod
    def read(
        cls, model: str, given: Sequence[str], names: Collection[str], taken: Collection[str]
    ) -> "OwnColumns":
        """Parse each "NAME = FORMULA". A formula may use `names`, and the columns before it."""
        formulas: dict[str, str] = {}
        labels, moved = {}, set[str]()
        for typed in given:
            name, equals, formula = (part.strip() for part in typed.partition("="))
            name, formula = (parameter_name(name), formula) if equals else (name, name)
            if name in (*taken, *names, *formulas, "law", "notes"):
                raise InputError(f"the column {name} needs another name, since that one is taken")
            formula = re.sub(r"\bsnr\b", "omega", formula) if model == "noise" else formula
            tree = read_side(formula, model, dict.fromkeys([*names, *formulas], ""))
            binders = (node for node in walk(tree) if has_head(node, *OPERATORS))
            moved |= {
                name.name for node in binders for arg in children(node)[1:2] for name in arg.free
            }
            formulas[name], labels[name] = formula, latex_name(name) if equals else to_latex(tree)
        return cls(model, formulas, labels, frozenset(moved))

    def _laws(
        self,
        results: FieldConstants | NoiseConstants,
        given: Sequence[LawLike | None],
        names: Collection[str],
    ) -> Sequence[Law | str | None]:
        law, diagonal = results.law, getattr(results, "diagonal", None)
        if law.parameters or (diagonal and diagonal.parameters):
            raise InputError("a column of your own needs a value for each parameter of the law")
        is_rescaled = getattr(results, "unit_variance", False)
        moved, control = self.moved & {*names}, model_named(self.model).control
        if moved and not is_rescaled and all(isinstance(each, str | None) for each in given):
            return [each and str(each) for each in given]
        if moved - {control} or (moved and re.search(rf"\b({control}|snr)\b", str(given))):
            raise InputError(
                f"a column can vary {min(moved)} only for a law that is typed and not rescaled"
            )
        return law.of_unit_variance() if is_rescaled else law, diagonal

    def fill(
        self,
        row: Computed,
        results: FieldConstants | NoiseConstants,
        given: Sequence[LawLike | None],
        settings: Mapping[str, Value],
    ) -> None:
        """Add these columns to a row. `given` is the law and the diagonal as the user gave them."""
        names = {parameter_name(name): to_text(exact(value)) for name, value in settings.items()}
        names |= {"snr": "omega"} if self.model == "noise" and "snr" in names else {}
        law, diagonal = self._laws(results, given, names)
        assert law is not None
        for key, formula in self.formulas.items():
            try:
                found: Quantity = value_of(
                    formula, self.model, law, diagonal, names, results.digits
                )
                row["cells"][key] = number(found)
            except NoValue as failure:
                row["notes"][key] = f"It has no value: {failure}."
            except (InputError, Undecided) as failure:
                row["failed" if isinstance(failure, InputError) else "undecided"].append(key)
                row["notes"][key] = str(failure).partition("\n")[0]
            names |= {key: formula} if key.isidentifier() else {}
