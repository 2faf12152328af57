"""Finds a model's files, in a folder or by name on Hugging Face."""

from pathlib import Path

from huggingface_hub import hf_hub_download, try_to_load_from_cache

from askwise.util.errors import AskwiseError

# The models that askwise names, as they were when it was tuned and measured.
REVISIONS = {
    "onnx-community/moonshine-tiny-ONNX": "a6da1241cd305dcd64eab1edbd615f2bb9aabb95",
    "rhasspy/piper-voices": "787e2bde51f316fdd6727dbe37b765f37c766413",
}


def model_files(model: str, *names: str) -> list[Path]:
    """What has been downloaded once is used as it is, so that no later run needs the network."""
    if (folder := Path(model).expanduser()).is_dir():
        for name in names:
            if not (folder / name).is_file():
                raise AskwiseError(f"{folder / name} is missing. The folder needs {', '.join(names)}.")
        return [folder / name for name in names]
    revision = REVISIONS.get(model)
    try:
        cached = [try_to_load_from_cache(model, name, revision=revision) for name in names]
        return [
            Path(path if isinstance(path, str) else hf_hub_download(model, name, revision=revision))
            for name, path in zip(names, cached, strict=True)
        ]
    except Exception as error:  # the hub's client passes on those of its HTTP library, which it does not name
        raise AskwiseError(
            f'"{model}" is not a folder, and Hugging Face did not give {names[0]} for it ({type(error).__name__}). '
            "Check the name and the network, or give a folder."
        ) from None
