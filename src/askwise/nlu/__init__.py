"""Text to meanings."""
