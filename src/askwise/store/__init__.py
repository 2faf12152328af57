"""What the server keeps of conversations, and how they become transcripts and logs."""
