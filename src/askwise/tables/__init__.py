"""Reads sheets and domain files into a domain, and proposes a domain for a table."""
