"""Brings what earlier releases stored up to date. No other folder knows an earlier format."""
