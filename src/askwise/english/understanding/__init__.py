"""The default understander: English text to meanings."""
