"""Tables of constants: the grid, the rows, and the formats."""
