"""Review a paper from its source: find its steps, and put each before the judge."""
