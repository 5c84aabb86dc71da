"""Judge a claim. It knows models only through `verify.judge.model`."""
