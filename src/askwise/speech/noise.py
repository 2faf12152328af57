"""Takes steady noise out of speech, by spectral subtraction."""

import numpy as np
from scipy import signal

from askwise.speech import Samples

FRAME = 512  # samples
NOISE_QUANTILE, NOISE_FACTOR = 0.25, 5  # at each frequency, the noise is taken to be so many times this quantile
LEAST_GAIN = 0.1


def without_noise(samples: Samples) -> Samples:
    spectrum = signal.stft(samples, nperseg=FRAME)[2]
    power = np.abs(spectrum) ** 2
    noise = NOISE_FACTOR * np.quantile(power, NOISE_QUANTILE, axis=1, keepdims=True)
    smoothed = signal.convolve2d(power, np.full((3, 3), 1 / 9), "same")
    gain = np.maximum(1 - noise / (smoothed + 1e-12), LEAST_GAIN)
    return signal.istft(spectrum * gain, nperseg=FRAME)[1].astype(np.float32)
