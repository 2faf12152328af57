"""What an agent talks about: the domain file, its table and its goals."""
