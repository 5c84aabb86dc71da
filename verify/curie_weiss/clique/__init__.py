"""Testing for a hidden clique, and recovering it."""
