"""The printed formulas of the two papers. They exist nowhere else in the project."""
