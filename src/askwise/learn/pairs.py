"""Acts with their sentences, for the SC-LSTM: a user's own, and ones made from the domain's templates."""

import re
from collections.abc import Iterator
from pathlib import Path
from random import Random

from askwise.dialogue.acts import Act
from askwise.dialogue.agent_acts import AboutWishes, AgentAct, Check, Inform, Listing, Question, Remark
from askwise.domain.domain import Domain
from askwise.domain.symbols import column_key, tidy
from askwise.domain.wishes import exactly
from askwise.english.speaking.speaker import Speaker
from askwise.english.understanding.spotting import Spotter
from askwise.nlg.generator import MAX_WORDS
from askwise.nlg.phrasing import REMARKS, TOTAL, Messages
from askwise.nlg.signatures import Pair, slot_of
from askwise.nlg.speaker import PLAIN_ACTS, parts_of
from askwise.nlg.writer import Message
from askwise.tables.sheets import CONTROL, read_rows
from askwise.tables.sheets.writing import unguarded
from askwise.util.errors import AskwiseError, suggest
from askwise.util.files import read_bytes

MAX_MEGABYTES, MAX_CHARACTERS = 5, 1000  # of the file, and of a cell
MOST_SLOTS = 4  # of an act that is made
# Each type of act that may be learned, with an example of what it takes.
_NOTHING, _A_SLOT, _A_VALUE, _VALUES = "", "food", "food=Thai", "food=Thai; area=north"
TYPES = {
    **dict.fromkeys([*REMARKS, *(f"user_{kind}" for kind in PLAIN_ACTS)], _NOTHING),
    **dict.fromkeys(["request", "user_request"], _A_SLOT),
    **dict.fromkeys(["confirm_question", "inform", "user_answer"], _A_VALUE),
    **dict.fromkeys(["noted", "no_match", "offer", "user_inform"], _VALUES),
}
_ACT = re.compile(r"(\w+) ?(?:\((.*)\))?")
_BETWEEN = re.compile(r"[;,](?=[^;,=]*=)")


def read_pairs(path: Path, domain: Domain) -> list[Pair]:
    """From a table with the columns `act` and `sentence`."""
    pairs, messages, spotter = [], Messages(domain), Spotter(domain)
    for place, cells in read_rows(read_bytes(path, MAX_MEGABYTES), path, {"act": "pairs", "sentence": "pairs"}, []):
        act, sentence = (tidy(unguarded(cells[name])) for name in ("act", "sentence"))
        try:
            if not (act and sentence) or max(len(act), len(sentence)) > MAX_CHARACTERS:
                raise AskwiseError(f"give an act and a sentence, each of at most {MAX_CHARACTERS} characters.")
            if CONTROL.search(sentence):
                raise AskwiseError("the sentence has a control character. Type it again.")
            pairs.append(_pair(*_read_act(act, domain), sentence, messages, spotter))
        except AskwiseError as error:
            raise AskwiseError(f"{place}: {error}") from None
    if not pairs:
        raise AskwiseError(f"{path}: there are no pairs. Add rows below the header.")
    return pairs


def _read_act(text: str, domain: Domain) -> tuple[str, dict[str, str]]:
    if not (found := _ACT.fullmatch(text)):
        raise AskwiseError(f'cannot read "{text[:60]}". Write it as in: noted({_VALUES})')
    if (type := found[1].lower()) not in TYPES:
        raise AskwiseError(f'"{type}" is not among the acts that can be learned. {suggest(type, TYPES)}')
    slots = {column_key(slot): slot for slot in (*domain.topics, domain.booking_slot, *[TOTAL] * (type == "offer"))}
    parts, values = [each.partition("=") for each in _BETWEEN.split(found[2] or "") if each.strip()], {}
    for name, _, value in parts:
        if column_key(name) not in slots:
            raise AskwiseError(f'there is no slot "{name.strip()}". {suggest(name, slots.values())}')
        values[slots[column_key(name)]] = value.strip()
    takes = TYPES[type]
    has_its_count = len(parts) == len(values) and (values if takes == _VALUES else len(values) == bool(takes))
    if not has_its_count or any(bool(value) != ("=" in takes) for value in values.values()):
        raise AskwiseError(f"{text[:60]} does not have the form of {type}({takes}). Correct it.")
    return type, values


def _pair(type: str, values: dict[str, str], sentence: str, messages: Messages, spotter: Spotter) -> Pair:
    as_written = {slot: {"value": value} for slot, value in values.items()}
    if TYPES[type] in (_NOTHING, _A_SLOT):
        pair = Message(type, marks=(*values,)).pair(sentence)
    elif type.startswith("user_"):
        pair = Message(type, as_written).pair(sentence)
    elif message := messages.of_values(type, values):
        pair = message.pair(sentence) or Message(type, as_written).pair(sentence)
    else:
        raise AskwiseError("a yes or no, and a name or number that is dictated, keep their templates. Remove this row.")
    if not pair:
        raise AskwiseError(f"the sentence must say each value once, as it is written: {', '.join(values.values())}.")
    if len(pair.words) >= MAX_WORDS:
        raise AskwiseError(f"the sentence has {MAX_WORDS} words and signs or more. Shorten it.")
    if pair.signature.slots and (surplus := _value_in(pair, spotter)):
        raise AskwiseError(f'the sentence says "{surplus}", which the act lacks. Add it to the act, or take it out.')
    return pair


def _value_in(pair: Pair, spotter: Spotter) -> str | None:
    """One among the words that stay, which would be said whatever the act's values are."""
    spotted = spotter.spot("".join(" ," if slot_of(word) else word for word in pair.words))
    for each in (*spotted.mentions, *spotted.others):
        is_sure = any(reading.is_clear(supported=False) and not reading.needs for reading in each.readings)
        if each.moment or (is_sure and not each.number):
            return spotted.text(each.start, each.end)
    return next((word for word in spotted.words if any(map(str.isdecimal, word))), None)


def made_pairs(domain: Domain, draws: int, rng: Random) -> Iterator[Pair]:
    """Each draw gives one act of most types."""
    messages, speaker = Messages(domain), Speaker(domain)
    pools = {slot: pool for slot in domain.topics if (pool := domain.values_of(slot))}
    roles = [role for role in domain.roles if role in pools]
    for _ in range(draws if roles else 0):
        values = {slot: rng.choice(pool) for slot, pool in pools.items()}
        wishes = {role: values[role] for role in rng.sample(roles, rng.randint(1, min(len(roles), MOST_SLOTS)))}
        worded = [*filter(None, map(messages.message, _agent_acts(domain, values, wishes, rng)))]
        role, slot = rng.choice(roles), rng.choice([*domain.answerable, domain.booking_slot])
        for act, asked in [
            (Act(rng.choice([*PLAIN_ACTS.values()]), {role: values[role]}, (slot,)), role),
            (Act("inform", dict([*wishes.items()][:3])), None),
        ]:
            worded += [(each, speaker.say(part, asked, rng)) for part, each in parts_of(domain, act, asked) if each]
        yield from filter(None, (message.pair(sentence) for message, sentence in worded))


def _agent_acts(domain: Domain, values: dict[str, str], wishes: dict[str, str], rng: Random) -> Iterator[AgentAct]:
    role, slot, today = rng.choice([*wishes]), rng.choice([*values]), domain.simulated_now.date()
    yield Remark(rng.choice(REMARKS))
    yield Question("request", rng.choice([*domain.roles]))
    yield Check("confirm_question", role, exactly(values[role]))
    yield Inform("inform", {slot: values[slot]})
    wished = {role: domain.resolved(role, exactly(value), today) for role, value in wishes.items()}
    yield AboutWishes("noted", wished)
    yield AboutWishes("no_match", wished)
    task = rng.choice([*domain.tasks.values()])
    if len(task.table):
        row = domain.inventories[task.name].catalogue(today).option(rng.randrange(len(task.table)))
        count, total = rng.choice([(1, 1), (1, rng.randint(13, 99)), (2, 2)])
        slots = tuple(slot for slot in domain.essentials(task) if rng.random() < 0.6)
        yield Listing("offer", task.name, (row,), slots, count=count, total=total)
