"""What the server keeps of conversations, and how they become transcripts and logs."""

from pathlib import Path

from askwise.util.errors import AskwiseError

STORE_FILE = "conversations.sqlite"
POINTER_FILE = "conversations.path"  # in a served folder whose conversations go to a store elsewhere


def store_path(place: str | Path) -> Path:
    """Of a store that is named by its file, or by the folder of an agent or a policy that was served."""
    path = Path(place).expanduser()
    if (path / POINTER_FILE).is_file() and not (path / STORE_FILE).exists():
        if not (shared := path / (path / POINTER_FILE).read_text(encoding="utf-8").strip()).is_file():
            raise AskwiseError(
                f"{path / POINTER_FILE}: the conversations are in {shared.resolve()}, which is not there. Put it back, "
                "correct this file, or remove this file to do without them."
            )
        return shared
    return path / STORE_FILE if path.is_dir() else path


def is_store(place: Path) -> bool:
    if not (path := store_path(place)).is_file():
        return False
    with path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"
