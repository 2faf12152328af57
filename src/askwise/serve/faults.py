"""What the operator's log says of a fault."""

import logging
import traceback

from fastapi import HTTPException

from askwise.store.connections import StoreError

log = logging.getLogger("askwise")


def log_fault(error: Exception) -> None:
    """Most messages could hold what a caller said, so for those it has only the place."""
    if isinstance(error, StoreError | HTTPException):
        log.error("%s", error)
    else:
        log.error("%s\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
