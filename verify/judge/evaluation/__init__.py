"""The value of a formula in which no symbol is left free, with its evidence."""
