"""Text that is shown on one line."""


def printable(text: str) -> str:
    """Puts a space in place of each line break or control character."""
    return "".join(letter if letter.isprintable() else " " for letter in text)
