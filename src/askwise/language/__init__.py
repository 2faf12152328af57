"""Between acts and sentences."""
