"""One file for each revision. Once released, it is never changed."""
