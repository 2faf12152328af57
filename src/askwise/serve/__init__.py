"""The HTTP server: its channels, its web pages, and who may use them. docs/serving.md describes it for users."""
