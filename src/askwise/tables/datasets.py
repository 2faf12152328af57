"""Public data that is not shipped: where it comes from, where it is kept, and its checksums."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path

from askwise.util.errors import AskwiseError, suggest
from askwise.util.files import read_bytes


@dataclass(frozen=True)
class Dataset:
    name: str
    folder: str
    url: str
    sha256: dict[str, str]

    @property
    def cache(self) -> Path:
        return user_cache_path("askwise") / self.folder

    def locate(self) -> Path | None:
        """The folder that has every file: under ASKWISE_DATA, or else in the download cache."""
        root = os.environ.get("ASKWISE_DATA")
        folders = [Path(root).expanduser() / self.folder, self.cache] if root else [self.cache]
        return next((folder for folder in folders if all((folder / name).is_file() for name in self.sha256)), None)

    def read(self) -> dict[str, bytes]:
        folder = self.locate()
        if folder is None:
            root = os.environ.get("ASKWISE_DATA")
            places = f"{Path(root) / self.folder} or {self.cache}" if root else self.cache
            raise AskwiseError(
                f"The data of {self.name} is not in {places}. "
                f"Run `askwise data fetch {self.name}`, or set ASKWISE_DATA to a folder that holds {self.folder}/."
            )
        contents = {name: read_bytes(folder / name, max_megabytes=100) for name in self.sha256}
        for name, content in contents.items():
            if hashlib.sha256(content).hexdigest() != self.sha256[name]:
                raise AskwiseError(
                    f"{folder / name}: the SHA-256 is not that of the published file. "
                    f"Remove it and run `askwise data fetch {self.name}`."
                )
        return contents

    def fetch(self, url: str | None = None) -> Path:
        """Download into the cache whatever is missing or damaged there."""
        if (folder := self.locate()) and folder != self.cache:  # under ASKWISE_DATA
            return folder
        import pooch  # slow to import, and only needed here

        for name, digest in self.sha256.items():
            address = f"{(url or self.url).rstrip('/')}/{name}"
            try:
                pooch.retrieve(address, f"sha256:{digest}", name, self.cache, downloader=pooch.HTTPDownloader())
            except OSError as error:
                raise AskwiseError(
                    f"Cannot download {address}: {error}\nCheck the connection, give a mirror with --url, "
                    f"or set ASKWISE_DATA to a folder that holds {self.folder}/."
                ) from None
            except ValueError:
                raise AskwiseError(
                    f"{address}: the SHA-256 is not that of the published file, so the download was discarded. "
                    "Try again, or give another mirror with --url."
                ) from None
        return self.cache


MIULAB = Dataset(
    name="miulab-movie",
    folder="miulab",
    url="https://raw.githubusercontent.com/MiuLab/DDQ/f65611c2358581bb72be61b5b389b1e3c046b73d/src/deep_dialog/data",
    sha256={
        "movie_kb.1k.p": "349f2d826b18a8bb5a48d9ce885028410fa44b132e2a341560b725bbb0c73255",
        "user_goals_first_turn_template.part.movie.v1.p": (
            "90638787d68a41fa82c5fb8037ea18f9d77c785608f7595c73e92c252959bf76"
        ),
        "dicts.v3.p": "ebea987bcff7428ccf0e825a38c848dd4120f6e5460e93c628163f529b548cc4",
    },
)
DATASETS = {MIULAB.name: MIULAB}


def find_dataset(name: str) -> Dataset:
    if name not in DATASETS:
        raise AskwiseError(f'There is no dataset "{name}". {suggest(name, DATASETS)}')
    return DATASETS[name]
