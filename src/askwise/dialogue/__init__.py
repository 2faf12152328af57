"""Acts, the state of a dialogue, the tracker that updates it, and transcripts."""
