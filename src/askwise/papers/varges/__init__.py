"""The experiment of Varges et al., and its tables."""
