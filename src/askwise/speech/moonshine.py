"""Moonshine on ONNX Runtime, as a recogniser of grammars."""

import math
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np
import onnxruntime
from rapidfuzz import fuzz
from scipy.special import softmax
from tokenizers import Tokenizer

from askwise.english.grammar import Grammar
from askwise.english.numerals import spelled_out
from askwise.speech import RATE, Recognition, Samples
from askwise.speech.beam import END, START, Beam, Path
from askwise.speech.hub import model_files
from askwise.speech.noise import without_noise
from askwise.speech.spelling import Part, Tokens, letters
from askwise.util.arrays import Floats
from askwise.util.errors import AskwiseError

DEFAULT_MODEL = "onnx-community/moonshine-tiny-ONNX"
N_BEST, CANDIDATES = 5, 10
PEAK = 0.2  # the level that recordings are brought to
# From tools/tune_recogniser.py. A candidate's score is its features times these weights, and "none of them" scores
# OUTSIDE. Speech is rejected if that has more than this share of the softmax.
WEIGHTS, OUTSIDE, REJECT_ABOVE = np.array([0.31, -0.29, 4.55, -0.98]), -0.2, 0.28
LENIENTLY_ABOVE = 0.85
# In a dictation, "none of them" scores this much below the likeliest decoding, and all scores are scaled.
DICTATION_MARGIN, DICTATION_SHARPNESS = 1.0, 0.8


class Candidates(NamedTuple):
    texts: list[str]
    # For each: its log-probability; the same on mere noise, which is the model's liking for common, short words; how
    # much it looks like the free decoding; and the log of the number of texts that it was picked from.
    features: Floats
    words: str
    confidence: float


class Moonshine:
    def __init__(self, model: str = DEFAULT_MODEL) -> None:
        # The full-precision files: for a batch they are faster than the 8-bit ones, whose scores also vary with it.
        files = model_files(model, "onnx/encoder_model.onnx", "onnx/decoder_model_merged.onnx", "tokenizer.json")
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 3
        try:
            self._encoder, self._decoder = (onnxruntime.InferenceSession(each, options) for each in files[:2])
            self._tokenizer = Tokenizer.from_file(str(files[2])).compile()
            self._noise = self._encode(np.random.default_rng(0).uniform(-1, 1, RATE).astype(np.float32))
        except Exception as error:  # ONNX Runtime's have no base class of their own
            raise AskwiseError(f"{model}: this is not a Moonshine model ({error}). Give one, in ONNX.") from None
        self._tokens, self._likings = Tokens(self._tokenizer.get_vocab()), dict[str, float]()
        self._part = lru_cache(64)(lambda phrases: Part(dict(phrases), self._tokens))

    def recognise(self, samples: Samples, parts: Sequence[Grammar] = (), lenient: bool = False) -> Recognition:
        if not has_speech(samples):
            return Recognition([], "", 0)
        texts, features, words, confidence = self.candidates(samples, parts)
        *chances, outside = softmax([*features @ WEIGHTS, OUTSIDE]).round(4).tolist()
        ranked = sorted((each for each in zip(texts, chances, strict=True) if each[1]), key=lambda each: -each[1])
        if outside > (LENIENTLY_ABOVE if lenient else REJECT_ABOVE):
            return Recognition([], words, confidence, ranked[:N_BEST])
        return Recognition(ranked[:N_BEST], words, confidence)

    def dictate(self, samples: Samples, positions: Sequence[Grammar]) -> Recognition:
        if not has_speech(samples):
            return Recognition([], "", 0)
        parts = [self._part(tuple(each.items())) for each in positions]
        words, confidence, free = self._search(without_noise(samples), beam := Beam(parts, self._tokens.marks))
        scores: dict[str, float] = {}
        for texts, path in beam.sentences.items():
            characters = "".join(text for _, text in texts)
            scores[characters] = float(np.logaddexp(scores.get(characters, -np.inf), path.score))
        best = sorted(scores, key=scores.__getitem__, reverse=True)[:CANDIDATES]
        outside = max([free, *scores.values()]) - DICTATION_MARGIN
        chances = softmax(DICTATION_SHARPNESS * np.array([*map(scores.get, best), outside])).round(4).tolist()
        return Recognition([each for each in zip(best, chances, strict=False) if each[1]], words, confidence)

    def candidates(self, samples: Samples, grammars: Sequence[Grammar]) -> Candidates:
        parts = [self._part(tuple(each.items())) for each in grammars]
        words, confidence, _ = self._search(samples, beam := Beam(parts, self._tokens.marks))
        best = sorted(beam.sentences.items(), key=lambda each: -each[1].score)[:CANDIDATES]
        self._learn_likings([form for texts, _ in best for part, text in texts for form in parts[part].forms[text]])
        features = [
            (
                path.score,
                sum(np.logaddexp.reduce([self._likings[form] for form in parts[at].forms[text]]) for at, text in texts),
                max(fuzz.ratio(path.spelled, letters(each)) for each in (words, spelled_out(words))) / 100,
                sum(math.log(len(parts[at].forms)) for at, _ in texts),
            )
            for texts, path in best
        ]
        joined = [", ".join(text for _, text in texts) for texts, _ in best]
        return Candidates(joined, np.reshape(features, (-1, len(WEIGHTS))), words, confidence)

    def _search(self, samples: Samples, beam: Beam) -> tuple[str, float, float]:
        """Runs the beam, and beside it a free decoding. Returns that, its tokens' mean chance, and its score."""
        decoding, free, tokens = _Decoding(self._decoder, self._encode(samples)), Path(), list[int]()
        for step in range(8 + int(7 * len(samples) / RATE)):  # on noise, the model may never stop
            if not (paths := [*beam.paths.values(), *[free] * (free.token != END)][: None if step else 1]):
                break
            chances = decoding.step([each.row for each in paths], [[each.token] for each in paths])[:, 0]
            if free.token != END:
                tokens.append(token := int(chances[-1].argmax()))
                free = Path(free.score + float(chances[-1, token]), len(paths) - 1, token)
            beam.advance(chances)
        return self._tokenizer.decode(tokens).strip(), round(math.exp(free.score / len(tokens)), 4), free.score

    def _encode(self, samples: Samples) -> Any:
        padded = np.pad(PEAK * samples / np.abs(samples).max(), (0, max(RATE - len(samples), 0)))
        return self._encoder.run(None, {"input_values": padded[None]})[0]

    def _learn_likings(self, forms: list[str]) -> None:
        by_length: dict[int, dict[str, list[int]]] = {}
        for form in forms:
            if form not in self._likings:
                tokens = list(self._tokenizer.encode(form[0].upper() + form[1:], add_special_tokens=False).ids)
                by_length.setdefault(len(tokens), {})[form] = tokens
        for length, batch in by_length.items():
            decoding = _Decoding(self._decoder, self._noise)
            chances = decoding.step([0] * len(batch), [[START, *tokens] for tokens in batch.values()])
            for (form, tokens), each in zip(batch.items(), chances, strict=True):
                ending = np.logaddexp.reduce(each[length, [END, *self._tokens.marks]])
                self._likings[form] = round(float(each[range(length), tokens].sum() + ending), 2)


class _Decoding:
    """The decoder's memory, for a batch of texts about one recording."""

    def __init__(self, decoder: Any, sound: Any) -> None:
        self._decoder, self._sound, self._started = decoder, sound, False
        past = (each for each in decoder.get_inputs() if each.name.startswith("past"))
        self._past = {each.name: np.zeros((1, each.shape[1], 0, each.shape[3]), np.float32) for each in past}

    def step(self, rows: list[int], tokens: list[list[int]]) -> Floats:
        """Go on from these rows of the last step. Returns log-probabilities [rows, tokens, vocabulary]."""
        past = {name: each[rows] if ".decoder." in name else each for name, each in self._past.items()}
        given = {"input_ids": np.array(tokens), "use_cache_branch": np.array([self._started])}
        given["encoder_hidden_states"] = self._sound if self._started else self._sound[rows]
        logits, *present = self._decoder.run(None, given | past)
        for name, each in zip(past, present, strict=True):
            if ".decoder." in name or not self._started:  # what is kept of the sound serves the whole batch
                self._past[name] = each
        if not self._started:  # the model often takes a lone word on a noisy line for no speech at all
            logits[:, 0, END], self._started = -np.inf, True
        logits -= logits.max(axis=-1, keepdims=True)
        return logits - np.log(np.exp(logits).sum(axis=-1, keepdims=True))


def has_speech(samples: Samples) -> bool:
    """Speech swells and fades. Silence, hiss and hum do not."""
    frame = RATE // 20
    levels = samples[: len(samples) // frame * frame].reshape(-1, frame).std(axis=1)
    return len(levels) > 2 and bool(levels.max() > max(1.5 * np.quantile(levels, 0.2), 1e-4))


@cache
def load_recogniser(model: str | None = None) -> Moonshine:
    return Moonshine(model or DEFAULT_MODEL)
