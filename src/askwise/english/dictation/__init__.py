"""Reads and words the values that callers dictate: names, numbers, addresses and codes."""
