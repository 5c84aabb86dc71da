"""Claims as users give them, put before the judge with the model that they are about."""
