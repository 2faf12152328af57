"""The SC-LSTM: what it says, what it may not say, and the measures that it is scored by."""

import re
import shutil
from dataclasses import replace
from functools import cache
from pathlib import Path
from random import Random

import numpy as np
import pytest
import rnnlg
from hypothesis import given
from hypothesis import strategies as st

import askwise
from askwise.dialogue.agent_acts import AboutWishes, Check, Inform, Question
from askwise.domain.wishes import exactly
from askwise.nlg.signatures import Signature
from askwise.nlg.speaker import LearnedSpeaker
from askwise.nlg.writer import Writer

PAIRS = re.search(r"```csv\n(.*?)```", (Path(__file__).parent.parent / "docs" / "generation.md").read_text(), re.S)[1]
KEYS = "format: 2\ntable: table.csv\nask: [food, area, parking]\ntell: [name, phone]\n"
TABLE = """\
name,food,area,parking,phone
Casa Verde,Italian,north,yes,01223 4567
Thai Orchid,Thai,centre,no,01223 9876
Café Zoë,French,south,yes,01223 5555
Wok On,Chinese,north,no,01223 1111
Luigi's,Italian,centre,yes,01223 2222
"""
VALUES = {"food": ["Italian", "Thai", "French", "Chinese"], "area": ["north", "centre", "south"]}


def train(folder, pairs, **options):
    (folder / "pairs.csv").write_text(pairs)
    settings = {"generation": "learned", "pairs": folder / "pairs.csv"}
    return askwise.train(folder, manager="rule", settings=settings, **options)


@pytest.fixture(scope="module")
def agent(make_domain, tmp_path_factory):
    train(
        make_domain(KEYS, TABLE),
        PAIRS + 'user_bye,"Cheers, then."\n',
        out=(out := tmp_path_factory.mktemp("agent")),
    )
    return askwise.Agent.load(out)


def words_for(agent, act, turn=0):
    return agent.phrasing(askwise.DialogueState(turns=turn)).act(act)


def test_agent_speaks_in_the_pairs_words_with_other_values_and_reads_back_by_template(agent):
    chat, plain = (each.start(book=lambda *_: "A17") for each in (agent, replace(agent, writer=None)))
    said = ["Chinese food in the north", "what is the phone number?", "yes"]
    turns = [(chat.reply(text).text, plain.reply(text).text) for text in said]
    assert turns[0][0] == turns[0][1]
    assert "Shall I book it?" in turns[0][0]
    assert turns[1][0].startswith("You can reach them on 01223 1111.")
    assert turns[2] == ("That is booked. A17",) * 2
    assert agent.start().reply("Italian food").text.startswith("Italian, lovely.")


def test_it_varies_between_own_sentences_and_is_the_same_for_the_same_turn(agent):
    said = [words_for(agent, Question("request", "area"), turn) for turn in [*range(20)] * 2]
    assert {*said} == {"Which part of town suits you?", "Where would you like to eat?"}
    assert said[:20] == said[20:]


def test_flags_keep_their_templates(agent):
    act = AboutWishes("noted", {"food": exactly("Thai"), "parking": exactly("no")})
    assert words_for(agent, act) == "All right: Thai food, no parking."


def test_simulated_user_speaks_through_it(agent):
    in_text = askwise.Agent.load(agent.folder, {"simulation.text": True})
    askwise.evaluate(in_text, 40, transcripts=(path := agent.folder.parent / "in-text.jsonl"))
    assert any("Cheers, then." in (each.exchanges[-1].user.text or "") for each in askwise.read_transcripts(path))


@cache
def damaged(writer, noise):
    """With noise in its weights the network drops, repeats and mixes up words."""
    rng, weights = np.random.default_rng(0), writer.generator.weights
    noisy = {name: each + rng.normal(0, noise * each.std(), each.shape).astype("f") for name, each in weights.items()}
    return Writer(replace(writer.generator, weights=noisy), writer.ties)


NOISES = 0, 0.5, 1, 1.5, 2.5
ODD_VALUES = st.from_regex(r"Z[a-z{}$%\\.é]{2,6}( Z[0-9]{1,3})?", fullmatch=True)
WISHES = st.fixed_dictionaries({}, optional={slot: st.sampled_from(each) | ODD_VALUES for slot, each in VALUES.items()})


@given(WISHES.filter(bool), st.sampled_from(NOISES), st.integers(0, 50))
def test_no_spoken_sentence_drops_adds_or_changes_a_value(agent, values, noise, turn):
    agent = replace(agent, writer=damaged(agent.writer, noise))
    wishes, (slot, value) = {slot: exactly(value) for slot, value in values.items()}, next(iter(values.items()))
    spoken = [(words_for(agent, AboutWishes(type, wishes), turn), values) for type in ("noted", "no_match")]
    for act in Check("confirm_question", slot, wishes[slot]), Inform("inform", {slot: value}):
        spoken.append((words_for(agent, act, turn), {slot: value}))
    spoken.append(
        (LearnedSpeaker(agent.domain, agent.writer).say(askwise.Act("inform", values), slot, Random(turn)), values)
    )
    for text, meant in spoken:
        rest = text.lower()
        for each in sorted(meant.values(), key=len, reverse=True):
            assert each.lower() in rest
            rest = rest.replace(each.lower(), "", 1)
        assert not re.search("|".join([*VALUES["food"], *VALUES["area"], r"[\d{}z]"]), rest, re.IGNORECASE)


def test_the_damaged_networks_do_make_such_errors(agent):
    signature = Signature.of("no_match", ["area", "food"])
    best = [damaged(agent.writer, noise).generator.candidates(signature)[:1] for noise in NOISES]
    assert best[0][0].slot_errors == 0
    assert any(each and each[0].slot_errors for each in best)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("read_back(food=Thai),Thai it is?", "not among the acts that can be learned"),
        ("noted(fod=Thai),Thai then.", 'Did you mean "food"'),
        ("noted(food=Thai),Spicy then.", "must say each value once"),
        ("noted(food=Thai),Thai? Thai!", "must say each value once"),
        ("noted(food=Thai),Thai in the north.", 'says "north", which the act lacks'),
        ("inform(phone=123),Wok On has 123.", 'says "wok on", which the act lacks'),
        ("noted(food=Thai),Thai for 4.", 'says "4", which the act lacks'),
        ("request(food=Thai),Thai?", r"form of request\(food\)"),
        ("inform(parking=yes),Yes it has.", "keep their templates"),
        ("ask_more,", "give an act and a sentence"),
        ("noted(food=Thai,Thai.", "cannot read"),
    ],
)
def test_bad_pair_is_refused_with_its_line(make_domain, row, message):
    with pytest.raises(askwise.AskwiseError, match=f"pairs.csv:2: .*{message}"):
        train(make_domain(KEYS, TABLE), f"act,sentence\n{row}\n")


@pytest.mark.parametrize("labels", [np.array([print], object), np.array("[[], []]")], ids=["pickled", "misfit"])
def test_saved_generator_is_only_data(agent, tmp_path, labels):
    (path,) = shutil.copytree(agent.folder, tmp_path / "agent").glob("*/generator.npz")
    np.savez(path, **agent.writer.arrays() | {"labels": labels})
    with pytest.raises(askwise.AskwiseError, match=r"generator\.npz"):
        askwise.Agent.load(tmp_path / "agent")


def test_measures_on_a_corpus_worked_by_hand(tmp_path):
    rows = """[
        ["inform(name='a b';food=thai)", "a b serves good thai food .", "x"],
        ["inform(name=c;food=greek)", "c is a greek place", "x"],
        ["inform(name=d;kidsallowed=no)", "d allows no kids", "x"]]"""
    (tmp_path / "test.json").write_text("#\n" * 5 + rows)
    first, second, third = items = rnnlg.read_items(tmp_path / "test.json")
    assert rnnlg.bleu(items, [[second.human], [first.human], [third.human]]) == 1
    # "a b serves good thai place" has 6 of 6 words, 5 of 5 pairs, 3 of 4 triples and 2 of 3 fours in a reference.
    assert rnnlg.bleu(items[:2], [[(*first.human[:-1], "place")], []]) == pytest.approx((3 / 4 * 2 / 3) ** 0.25)
    assert rnnlg.slot_error(items, [[first.human[1:]], [second.human], [third.human[:-1]]]) == pytest.approx(100 / 3)
