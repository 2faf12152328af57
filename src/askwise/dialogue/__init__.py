"""The step: meanings in, acts out. It does no I/O and knows no language. Start with `step.py`."""
