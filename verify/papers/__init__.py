"""The two papers' ledgers of claims, and the audit of them."""
