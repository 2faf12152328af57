"""The default parts of the Dyna loop, whose weights are shared across slots."""
