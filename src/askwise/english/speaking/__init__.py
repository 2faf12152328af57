"""Acts to text, for the agent and for the simulated user."""
