"""`askwise.listen`: hears every value of a domain, and writes what it heard as a log."""

import json
import math
import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from askwise.dialogue.acts import Act
from askwise.dialogue.agent_acts import Check, Question
from askwise.dialogue.confirmation import ANSWERS
from askwise.dialogue.meanings import to_act
from askwise.dialogue.state import DialogueState
from askwise.domain.domain import Domain
from askwise.domain.symbols import NO, YES, bare
from askwise.domain.wishes import exactly
from askwise.english.grammar import Grammars
from askwise.english.naming import SYMBOL_WORDS
from askwise.english.numerals import spelled_out
from askwise.english.understanding.lexical import Lexical
from askwise.nlu.hypotheses import understand
from askwise.speech import Samples, Voice, require_speech
from askwise.tables.load import load_domain
from askwise.tables.sheets.writing import csv_lines
from askwise.util.errors import AskwiseError, suggest
from askwise.util.files import creating, read_bytes
from askwise.util.streams import array_stream

SNRS = 20, 10, 5
COLUMNS = (
    "call",
    "concept",
    "prompt",
    "prompted_value",
    "said",
    "heard",
    "confidence",
    "nbest",
    "synthetic",
    "hypotheses",
)


class _Trial(NamedTuple):
    call: str
    concept: str
    said: str
    sound: Callable[[], Samples]
    verifying: str = ""


class _Heard(NamedTuple):
    value: str  # empty if there was none
    n_best: list[tuple[str, float]]
    hypotheses: Sequence[tuple[str, float]] = ()  # the recogniser's own words


def listen(
    domain: str | Path,
    out: str | Path,
    *,
    voices: Sequence[str] | None = None,
    snrs: Sequence[float] | None = None,
    concepts: Sequence[str] | None = None,
    recordings: str | Path | None = None,
    recogniser: str | None = None,
    watch: Callable[[int, int], None] = lambda done, total: None,
) -> dict[str, Any]:
    """Returns, for each concept, how often it was misheard or missed, and which values were taken for which."""
    require_speech()
    from askwise.speech.moonshine import load_recogniser
    from askwise.speech.turns import TurnRecogniser

    loaded = load_domain(domain)
    for name in concepts or ():
        if name not in loaded.concepts:
            raise AskwiseError(f'--concept: there is no concept "{name}". {suggest(name, loaded.concepts)}')
    if recordings and (voices or snrs):
        raise AskwiseError("Recordings are heard as they are. Leave out --voice and --snr.")
    path, folder = Path(out).expanduser(), Path(recordings).expanduser() if recordings else None
    if path.suffix.lower() != ".csv" or (folder and path.resolve().parent == folder.resolve()):
        raise AskwiseError("--out: give a .csv file, and not one among the recordings.")
    trials = _recorded(loaded, folder) if folder else _spoken(loaded, voices, snrs or SNRS)
    chosen = [each for each in trials if not concepts or each.concept in concepts]
    if not chosen:
        raise AskwiseError(
            "There is nothing to hear for these concepts. Check --concept, and the recordings or values."
        )
    with creating(path) as file:
        understander, results = Lexical(loaded), list[_Heard]()
        hearing = TurnRecogniser(loaded, load_recogniser(recogniser), understander)

        def hear(trial: _Trial) -> _Heard:
            role = max(loaded.roles_of[trial.concept], key=lambda each: loaded.roles[each].optional)
            asking = (
                Check("confirm_question", role, exactly(trial.verifying))
                if trial.verifying
                else Question("request", role)
            )
            state = DialogueState(agent_act=asking, turns=2)
            hypotheses = hearing.hear(trial.sound(), state)
            act = to_act(understand(loaded, understander, hypotheses, state), role)
            return _result(loaded, role, act, bool(trial.verifying))._replace(hypotheses=hypotheses)

        pool = ThreadPoolExecutor(min(os.cpu_count() or 1, 8))
        try:
            for heard in pool.map(hear, chosen):
                results.append(heard)
                watch(len(results), len(chosen))
        finally:
            pool.shutdown(cancel_futures=True)
        file.writelines(csv_lines([COLUMNS, *map(partial(_row, not recordings), chosen, results)]))
    left_out = (
        []
        if folder
        else [
            value for each in concepts or loaded.concepts for value, words in _words(loaded, each).items() if not words
        ]
    )
    return {
        "synthetic": not folder,
        "rows": len(chosen),
        "concepts": _confusions(chosen, results),
        "left_out": left_out,
    }


def _words(domain: Domain, concept: str) -> dict[str, str]:
    """What a voice says for each value: itself or, if it is not in Latin letters or figures, a synonym that is."""
    sayable = {text: phrase for phrase, text in Grammars(domain)[concept].items() if _is_sayable(phrase)}
    return {
        value: SYMBOL_WORDS.get(value) or (own if _is_sayable(own := spelled_out(value)) else sayable.get(value, ""))
        for value in (*domain.vocabulary(concept), YES, NO)
    }


def _is_sayable(words: str) -> bool:
    return any(each.isascii() and each.isalnum() for each in bare(words))


def _spoken(domain: Domain, voices: Sequence[str] | None, snrs: Sequence[float]) -> Iterator[_Trial]:
    from askwise.speech.line import telephone
    from askwise.speech.voices import FLITE_VOICES, cached_speech, load_voice

    def sound(voice: Voice, snr: float, call: str, words: str) -> Samples:
        return telephone(cached_speech(voice, words), snr, array_stream("line", call))

    if not all(math.isfinite(snr) and -20 <= snr <= 100 for snr in snrs):
        raise AskwiseError("--snr: give decibels from -20 to 100.")
    for voice, snr in product(map(load_voice, dict.fromkeys(voices or FLITE_VOICES)), dict.fromkeys(snrs)):
        for concept, values in domain.concepts.items():
            for number, (said, words) in enumerate(_words(domain, concept).items(), 1):
                call, verifying = f"{voice.name}, {snr:g} dB, {concept} {number}", values[0] * (said in (YES, NO))
                if words:
                    yield _Trial(call, concept, said, partial(sound, voice, snr, call, words), verifying)


def _recorded(domain: Domain, folder: Path) -> Iterator[_Trial]:
    from askwise.speech.audio import read_audio
    from askwise.speech.recordings import read_recordings

    def sound(path: Path) -> Samples:
        return read_audio(read_bytes(path, 200), str(path))

    for path, concept, value in read_recordings(folder, domain):
        sound(path)  # so that a bad file is told before the slow part
        yield _Trial(os.path.relpath(path, folder)[-200:], concept, value, partial(sound, path))


def _result(domain: Domain, role: str, act: Act, verifying: bool) -> _Heard:
    if verifying and act.type in ANSWERS:
        return _Heard(ANSWERS[act.type], [(ANSWERS[act.type], act.type_confidence)])
    if (value := act.inform.get(role, "")) not in domain.heard_values(role):
        return _Heard("", [])
    return _Heard(value, [(value, (act.confidence or {}).get(role, 1)), *(act.runners or {}).get(role, ())])


def _row(synthetic: bool, trial: _Trial, heard: _Heard) -> tuple[Any, ...]:
    n_best = [(value, round(confidence, 4)) for value, confidence in heard.n_best]
    prompt = ("verify", trial.verifying) if trial.verifying else ("ask", "")
    result = heard.value, n_best[0][1] if n_best else "", json.dumps(n_best, ensure_ascii=False) if n_best[1:] else ""
    return (
        trial.call,
        trial.concept,
        *prompt,
        trial.said,
        *result,
        "yes" if synthetic else "no",
        json.dumps(heard.hypotheses),
    )


def _confusions(trials: list[_Trial], results: list[_Heard]) -> dict[str, Any]:
    pairs: dict[str, Counter[tuple[str, str]]] = {}
    for trial, heard in zip(trials, results, strict=True):
        pairs.setdefault("yes and no" if trial.verifying else trial.concept, Counter())[trial.said, heard.value] += 1
    report = {}
    for concept, counts in pairs.items():
        tries = Counter(said for said, _ in counts.elements())
        errors = [(said, heard, count) for (said, heard), count in counts.most_common() if heard != said]
        report[concept] = {
            "results": counts.total(),
            "misheard": sum(count for _, heard, count in errors if heard) / counts.total(),
            "missed": sum(count for _, heard, count in errors if not heard) / counts.total(),
            "confusions": [
                {"said": said, "heard": heard or None, "count": count, "of": tries[said]}
                for said, heard, count in errors
            ],
        }
    return report
