"""The MiuLab movie benchmark: its frozen user, and the quirks that an agent needs in order to talk to it."""
