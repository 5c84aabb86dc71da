"""Long jobs: spread over workers, reported on, and resumed."""
