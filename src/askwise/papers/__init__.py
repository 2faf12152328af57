"""All that exists only to reproduce the two papers."""
