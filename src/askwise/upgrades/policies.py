"""A policy that was fitted at commit 420091b or before has hashes of its calls' ids that were made without a secret."""

from askwise.util.files import Arrays


def unkeyed_calls(fitting: Arrays) -> list[bytes] | None:
    return None if "secret_mark" in fitting else [each.tobytes() for each in fitting["calls"].astype("<u8")]
