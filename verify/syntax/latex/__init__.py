"""Read LaTeX: first lay it out as TeX would, then parse what a reader would see."""
