"""Discrete POMDPs: the model, its file formats, and the SARSOP solver."""
