"""Simulated users, the channel, the only dialogue loop, and scoring."""
