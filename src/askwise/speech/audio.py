"""Audio files in, and out."""

import io

import numpy as np
import soundfile
import soxr

from askwise.speech import RATE, Samples
from askwise.util.errors import AskwiseError

MAX_SECONDS = 30
MAX_NUMBERS = 30_000_000  # samples in all channels, which is more than 30 seconds of any real format


def read_audio(content: bytes, place: str, max_seconds: float = MAX_SECONDS) -> Samples:
    """WAV, FLAC, Ogg, MP3, AIFF and the like, at any rate and with any number of channels."""
    if not content:
        raise AskwiseError(f"{place} is empty. Give a recording.")
    try:
        with soundfile.SoundFile(io.BytesIO(content)) as file:
            rate, most = file.samplerate, int(min(max_seconds * file.samplerate, MAX_NUMBERS / file.channels))
            channels = file.read(min(file.frames, most + 1), "float32", always_2d=True)
    except soundfile.SoundFileError:
        raise AskwiseError(f"{place} is not audio that can be read. Give WAV, FLAC, Ogg or MP3.") from None
    if len(channels) > most:
        raise AskwiseError(f"{place} is over the limit of {max_seconds:g} seconds. Give one answer at a time.")
    return resampled(np.clip(np.nan_to_num(channels), -1, 1).mean(axis=1), rate)


def resampled(samples: Samples, rate: float, to: float = RATE) -> Samples:
    return soxr.resample(samples, rate, to)


def wave_file(samples: Samples, rate: int = RATE, encoding: str = "PCM_16") -> bytes:
    soundfile.write(content := io.BytesIO(), np.clip(samples, -1, 1), rate, encoding, format="WAV")
    return content.getvalue()
