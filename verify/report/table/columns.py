"""The user's own columns, each a name and a formula."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from verify.claims.values import read_side, value_of
from verify.curie_weiss.constants import FieldConstants
from verify.errors import InputError, NoValue, Undecided
from verify.formulas.escaping import latex_name
from verify.formulas.printer import to_text
from verify.formulas.values import Value, parameter_name, read_settings
from verify.numerics.quantity import Quantity
from verify.report.table.cells import Computed, number
from verify.spiked.constants import NoiseConstants
from verify.syntax.printer import to_latex


@dataclass(frozen=True)
class OwnColumns:
    model: str
    formulas: Mapping[str, str]
    labels: Mapping[str, str]
    """In LaTeX."""

    @classmethod
    def read(
        cls, model: str, given: Sequence[str], names: Collection[str], taken: Collection[str]
    ) -> "OwnColumns":
        """Each formula may use these names, and those of the columns before it."""
        formulas: dict[str, str] = {}
        labels = {}
        for typed in given:
            name, equals, formula = (part.strip() for part in typed.partition("="))
            name, formula = (parameter_name(name), formula) if equals else (name, name)
            if name in (*taken, *names, *formulas, "law", "notes"):
                raise InputError(f"the column {name} needs another name, since that one is taken")
            tree = read_side(formula, model, dict.fromkeys([*names, *formulas], ""))
            formulas[name], labels[name] = formula, latex_name(name) if equals else to_latex(tree)
        return cls(model, formulas, labels)

    def fill(
        self, row: Computed, results: FieldConstants | NoiseConstants, settings: Mapping[str, Value]
    ) -> None:
        law, diagonal = results.law, getattr(results, "diagonal", None)
        if law.parameters or (diagonal and diagonal.parameters):
            raise InputError("a column of your own needs a value for each parameter of the law")
        law = law.of_unit_variance() if getattr(results, "unit_variance", False) else law
        names = {name: to_text(value) for name, value in read_settings(settings).items()}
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
