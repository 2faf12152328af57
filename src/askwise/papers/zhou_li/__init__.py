"""The parts of the Dyna loop as Zhou and Li describe them: `--preset paper`."""
