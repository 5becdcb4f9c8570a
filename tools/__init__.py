"""The verbs of ./dev. They need only the standard library."""
