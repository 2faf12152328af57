"""Confirms single values for an agent that is not askwise's own."""
