"""A telephone line."""

import math

import numpy as np
from scipy import signal

from askwise.speech import RATE, Samples
from askwise.speech.audio import read_audio, resampled, wave_file

LINE_RATE = 8000
PAUSE_SECONDS = 0.2  # before and after the speech
LEVEL = 0.1  # of the speech, as a root mean square
PACES = 0.92, 1.08  # nobody says a thing twice in the same way
_BAND = signal.butter(4, (300, 3400), "bandpass", fs=LINE_RATE, output="sos")


def telephone(samples: Samples, snr: float, rng: np.random.Generator) -> Samples:
    """8 kHz, 300 to 3,400 Hz and mu-law, with white noise `snr` decibels below the speech, both within the band."""
    narrow = resampled(samples, RATE * rng.uniform(*PACES), LINE_RATE)
    speech = signal.sosfilt(_BAND, np.pad(narrow, int(PAUSE_SECONDS * LINE_RATE)))
    noise = signal.sosfilt(_BAND, rng.standard_normal(len(speech)))
    audible = np.flatnonzero(np.abs(speech) > 0.02 * np.abs(speech).max())  # pauses do not count toward the level
    speech *= LEVEL / speech[audible[0] : audible[-1] + 1].std() if len(audible) > 1 else 0
    mixed = speech + noise * LEVEL / noise.std() * 10 ** (-snr / 20)
    return read_audio(wave_file(mixed, LINE_RATE, "ULAW"), "The line", math.inf)
