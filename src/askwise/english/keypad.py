"""Keys of a telephone, as words for a slot or a chat."""


def as_words(keys: str, wants_yes_or_no: bool) -> str:
    """A # only ends the keys."""
    keys = keys.removesuffix("#")
    return {"1": "yes", "2": "no"}.get(keys, keys) if wants_yes_or_no else keys
