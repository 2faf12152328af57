"""Comparisons between managers."""
