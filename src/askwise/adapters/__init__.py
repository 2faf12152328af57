"""Adapters for voice frameworks. Each needs the extra of its name."""
