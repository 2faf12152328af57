"""Deep Dyna-Q, and the training run around it."""
