"""Speech synthesis, by flite or by Piper."""

import hashlib
import math
import re
import shutil
import subprocess
import tempfile
import unicodedata
from functools import cache
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from askwise.speech import Samples, Voice
from askwise.speech.audio import read_audio, resampled, wave_file
from askwise.speech.hub import model_files
from askwise.util.errors import AskwiseError, suggest
from askwise.util.files import write_bytes

FLITE_VOICES = "awb", "kal16", "rms", "slt"
DEFAULT_VOICE = "slt"
PIPER = "piper:"


@cache
def load_voice(name: str) -> Voice:
    """One of flite's, or `piper:` and then a voice's name or the path of its .onnx file."""
    if name.startswith(PIPER):
        return Piper(name)
    if name not in FLITE_VOICES:
        raise AskwiseError(f'There is no voice "{name}". {suggest(name, [*FLITE_VOICES, f"{PIPER}NAME"])}')
    return Flite(name)


class Flite:
    """It says a text the same way every time."""

    def __init__(self, name: str) -> None:
        if not (program := shutil.which("flite")):
            raise AskwiseError(
                "Speaking needs the program flite. Install it: apt install flite, or brew install flite."
            )
        self.name, self._program = name, program

    def speak(self, text: str) -> Samples:
        with tempfile.TemporaryDirectory() as folder:
            words, sound = Path(folder, "words.txt"), Path(folder, "sound.wav")
            plain = unicodedata.normalize("NFKD", text.replace("\u2019", "'"))  # it knows no accents
            words.write_bytes(f"{plain}\n".encode("ascii", "ignore"))  # so that it is never taken for an option
            command = self._program, "-voice", self.name, "-f", words, "-o", sound
            if subprocess.run(command, capture_output=True).returncode or not sound.exists():
                raise AskwiseError(f"flite could not speak with the voice {self.name}. Check its installation.")
            return read_audio(sound.read_bytes(), "flite's speech", math.inf)


class Piper:
    """More natural, and a little different each time."""

    def __init__(self, name: str) -> None:
        try:
            from piper import PiperVoice
        except ImportError:
            raise AskwiseError('This voice needs Piper, which is under the GPL. Run: pip install ".[piper]"') from None
        self.name, path = name, Path(own := name.removeprefix(PIPER)).expanduser()
        if listed := re.fullmatch(r"(([a-z]+)_[A-Z]+)-(\w+)-(\w+)", own):
            file = f"{listed[2]}/{listed[1]}/{listed[3]}/{listed[4]}/{own}.onnx"
            path, _ = model_files("rhasspy/piper-voices", file, f"{file}.json")
        if not (path.is_file() and Path(f"{path}.json").is_file()):
            raise AskwiseError(f"{name}: give a name like piper:en_US-john-medium, or an .onnx file with its .json.")
        try:
            self._voice = PiperVoice.load(path)
        except Exception as error:  # from JSON, or from ONNX Runtime, whose errors have no base class of their own
            raise AskwiseError(f"{path}: this is not a voice of Piper's ({error}). Give another.") from None

    def speak(self, text: str) -> Samples:
        sentences = [resampled(each.audio_float_array, each.sample_rate) for each in self._voice.synthesize(text)]
        return np.concatenate([np.zeros(0, np.float32), *sentences])


def cached_speech(voice: Voice, text: str) -> Samples:
    """For the domain's own words. What the server says to people may hold theirs, and is never kept."""
    folder = user_cache_path("askwise") / "speech"
    path = folder / f"{hashlib.sha256(f'{voice.name} {text}'.encode()).hexdigest()[:32]}.wav"
    if not path.exists():
        write_bytes(path, wave_file(voice.speak(text)))
    return read_audio(path.read_bytes(), str(path), math.inf)
