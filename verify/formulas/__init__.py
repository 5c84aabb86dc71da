"""From text to a SymPy expression, safely, and from an expression to enclosures of its values."""
