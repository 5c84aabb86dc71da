"""Ways to settle a claim. Each gives a proof, a witness, support, or nothing."""
