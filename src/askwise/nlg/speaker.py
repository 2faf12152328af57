"""The simulated user's turn in the SC-LSTM's sentences."""

from collections.abc import Iterator
from random import Random

from askwise.dialogue.acts import Act
from askwise.dialogue.meanings import kinds_of
from askwise.domain.domain import Domain
from askwise.domain.symbols import SPECIAL_VALUES
from askwise.english.speaking.speaker import NOTHING, Phrasings, Speaker, as_one_turn
from askwise.nlg.writer import Message, Writer

PLAIN_ACTS = {"yes": "confirm_answer", "no": "deny", "thanks": "thanks", "bye": "closing"}  # each kind's act type


class LearnedSpeaker(Speaker):
    def __init__(self, domain: Domain, writer: Writer) -> None:
        super().__init__(domain)
        self._writer = writer

    def say(self, act: Act, asked: str | None = None, rng: Random | None = None) -> str:
        sentences = []
        for part, message in parts_of(self._domain, act, asked):
            learned = self._writer.write(message, rng or Random(0), has_capitals=False) if message else None
            sentences.append(learned or super().say(part, asked, rng))
        return as_one_turn([each for each in sentences if each != NOTHING])


def speaker_for(domain: Domain, own: Phrasings | None, writer: Writer | None) -> Speaker:
    return LearnedSpeaker(domain, writer) if writer and not own else Speaker(domain, own)


def parts_of(domain: Domain, act: Act, asked: str | None) -> Iterator[tuple[Act, Message | None]]:
    """Only placeholders can be counted, so whatever has none gets a sentence to itself. Plain values share one."""
    kinds = [kind for kind in kinds_of(act) if kind not in ("consent", "ok")]
    is_plain = len(kinds) == 1 and kinds[0] in PLAIN_ACTS
    yield Act(act.type, others=act.others), Message(f"user_{kinds[0]}") if is_plain else None
    plain = {
        role: value
        for role, value in act.inform.items()
        if value not in SPECIAL_VALUES and role not in domain.open_types and not act.wish(role).bounds
    }
    if plain:
        forms = {role: {"value": value} for role, value in plain.items()}
        yield Act("inform", plain), Message("user_answer" if [*plain] == [asked] else "user_inform", forms)
    if rest := {role: value for role, value in act.inform.items() if role not in plain}:
        yield Act("inform", rest, wishes=act.wishes), None
    for slot in act.request:
        yield Act("request", {}, (slot,)), Message("user_request", marks=(slot,))
