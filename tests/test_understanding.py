"""Text to acts, read through `Chat.reply(...).heard`."""

import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import OSA

import askwise
from askwise import ANY
from askwise.english.understanding.slips import Speller

PLACES = """\
name,food,area,price range,parking,phone,address
Casa Verde,Italian,north,cheap,yes,1,1 Mill Road
Thai Orchid,Thai,centre,moderate,no,2,2 Mill Road
Café Zoë,crêpes,south,expensive,yes,3,3 Mill Road
Tandoor,North Indian,north,moderate,no,4,4 Mill Road
Ask,Modern European,centre,cheap,no,5,5 Mill Road
Bistro Ten,Modern American,south,cheap,no,6,6 Mill Road
"""
KEYS = "format: 1\ntable: table.csv\nask: [food, area, price range, parking]\ntell: [name, phone, address]\n"
LODGING = {"activity": "lodging", "stars": "3", "location": "Trento"}
DATES = {"checkin_month": "May", "checkin_day": "3", "checkout_month": "May", "checkout_day": "7"}


@pytest.fixture(scope="module")
def agents(make_domain):
    clean = {"simulation.channel.error_scale": 0}
    domains = {"places": make_domain(KEYS, PLACES), "movie": "movie", "tourist": "tourist"}
    return {name: askwise.train(domain, manager="rule", settings=clean) for name, domain in domains.items()}


def heard(agent, *lines):
    chat = agent.start()
    return [chat.reply(line) for line in lines][-1].heard


@pytest.mark.parametrize(
    ("domain", "text", "values"),
    [
        (
            "places",
            "cheap ITALIAN food in the city center",
            {"price range": "cheap", "food": "Italian", "area": "centre"},
        ),
        ("places", "itallian, moderately priced", {"food": "Italian", "price range": "moderate"}),
        ("places", "crepes without parking", {"food": "crêpes", "parking": "no"}),
        ("places", "somewhere inexpensive with parking", {"price range": "cheap", "parking": "yes"}),
        ("places", "north indian", {"food": "North Indian"}),
        ("places", "not Thai, Italian", {"food": "Italian"}),
        ("places", "thai, no wait, italian", {"food": "Italian"}),
        ("places", "any area, and I don't care about the price", {"area": ANY, "price range": ANY}),
        ("places", "is there any thai place?", {"food": "Thai"}),
        ("places", "I don't need parking but it must be cheap", {"parking": ANY, "price range": "cheap"}),
        ("places", "parking is not allowed", {"parking": "no"}),
        ("places", "why not thai", {"food": "Thai"}),
        ("places", "can I ask for cafe zoe", {"name": "Café Zoë"}),
        ("movie", "two tickets for tomorrow", {"numberofpeople": "2", "date": "tomorrow"}),
        (
            "movie",
            "nine wet tuesdays for four at half past seven",
            {"moviename": "Nine Wet Tuesdays", "numberofpeople": "4", "starttime": "7:30 pm"},
        ),
        (
            "movie",
            "quarter to nine on Sat, twelve dollars",
            {"starttime": "8:45 pm", "date": "Saturday", "price": "$12"},
        ),
        (
            "movie",
            "Harbor 8, 19:30, 3-D, near 02110",
            {"theater": "Brightreel Harbor 8", "starttime": "7:30 pm", "video_format": "3D", "zip": "02110"},
        ),
        ("movie", "Seattle or thereabouts, one that starts at 1pm", {"city": "Seattle", "starttime": "1:00 pm"}),
        ("tourist", "a three star hotel in Trento from May 3rd to May 7th", LODGING | DATES),
        ("tourist", "leaving on the seventh of May, arriving 3 May", DATES),
        ("tourist", "May 3-7", DATES),
        ("tourist", "from the 3rd to the 7th of May", DATES),
        ("tourist", "arriving on the 3rd. Make it May.", {"checkin_day": "3", "checkin_month": "May"}),
        ("tourist", "arriving 5/13", {"checkin_month": "May", "checkin_day": "13"}),
        ("tourist", "2027-05-03 until 2027-05-07", DATES),
        ("tourist", "may I book a concert in june", {"activity": "event", "event_month": "June"}),
        ("tourist", "a room for 3 nights", {"activity": "lodging"}),
    ],
)
def test_opening_gives_its_values(agents, domain, text, values):
    assert heard(agents[domain], text).inform == values


@pytest.mark.parametrize(
    ("lines", "act"),
    [
        (["hello", "whatever"], "inform(food=<any>)"),
        (["casa verde", "what's the address and phone number?"], "request(phone, address)"),
        (["casa verde", "how much is it"], "request(price range)"),
        (["casa verde", "does it have parking?"], "request(parking)"),
        (["casa verde", "is it in the south?"], "request(check(area=south))"),
        (["casa verde", "no thai"], "inform(food!=Thai)"),
        (["casa verde", "that's wrong"], "not_sure(wrong())"),
        (["casa verde", "great, thanks"], "thanks()"),
        (["thai", "anything but north"], "inform(area=<any>, area!=north)"),
        (["thai", "nothing too expensive"], "inform(price range!=expensive)"),
        (["thai", "not expensive, moderate"], "inform(price range=moderate, price range!=expensive)"),
        (["thai", "outside the centre"], "inform(area!=centre)"),
        (["thai", "any area but north"], "inform(area=<any>, area!=north)"),
        (["north", "non-Italian"], "inform(food!=Italian)"),
        (["north", "I'm allergic to Thai food"], "inform(food!=Thai)"),
        (["north or south"], "inform(area=north|south)"),
        (["thai, italian or crepes"], "inform(food=Thai|Italian|crêpes)"),
        (["thai", "let's start over"], "restart()"),
        (["thai", "thank you, goodbye"], "closing()"),
    ],
)
def test_reply_is_read_in_its_context(agents, lines, act):
    assert str(heard(agents["places"], *lines)) == act


@pytest.mark.parametrize(
    ("lines", "wish"),
    [
        (["modern food", "the second one"], "food=Modern European"),
        (["modern food", "either"], "food=Modern American|Modern European"),
        (["I'm not in the mood for thai", "no"], "food!=Thai"),
        (["thai or italian", "italian"], "food=Italian"),
    ],
)
def test_answer_to_a_guess_settles_the_wish(agents, lines, wish):
    chat = agents["places"].start()
    for line in lines:
        chat.reply(line)
    assert chat.state.roles["food"].wish.describe("food") == wish


@pytest.mark.parametrize(
    ("text", "wish"),
    [
        ("before 7:30 pm", "starttime<7:30 pm"),
        ("after 8", "starttime>8 pm"),
        ("not before 6 pm", "starttime>=6 pm"),
        ("no later than 9pm", "starttime<=9 pm"),
        ("7:30 or later", "starttime>=7:30 pm"),
        ("between 6 and 9", "starttime>=6 pm, starttime<=9 pm"),
        ("in the afternoon", "starttime>=12 pm, starttime<6 pm"),
        ("at 9pm", "starttime=9 pm"),
        ("under $20", "price<$20"),
        ("no more than 12 dollars", "price<=$12"),
        ("nothing over $15", "price<=$15"),
        ("$10 to $15", "price>=$10, price<=$15"),
        ("Friday or Saturday", "date=Friday|Saturday"),
        ("after Friday", "date>Friday"),
    ],
)
def test_range_or_alternatives_are_one_wish(agents, text, wish):
    assert str(heard(agents["movie"], text)) == f"inform({wish})"


@pytest.mark.parametrize("domain", ["places", "movie", "tourist"])
@pytest.mark.parametrize(
    "text",
    [
        "what is the weather like today?",
        "tell me a joke",
        "asdf qwer",
        "I may be late",
        "I have 3 kids",
        "one more thing",
        "or maybe not",
        "who won the cup in May",
        "",
        "?!",
        "{row.name} <ok> \x1b[2J",
        "one more ticket",
        "tickets for my 8 year old",
        "à la carte",
    ],
)
def test_out_of_scope_text_gets_a_question_and_never_a_value(agents, domain, text):
    chat = agents[domain].start()
    turn = chat.reply(text)
    assert ({*turn.heard.inform} - {*turn.heard.doubted}, chat.state.known) == (set(), {})
    assert "?" in turn.text or turn.text == "Take your time."


@pytest.mark.parametrize(
    ("domain", "text", "reply"),
    [
        ("places", "martian food in the north", "Sorry, martian is not possible for the food."),
        ("places", "Japanese food", "Japanese is not possible"),
        ("places", "Thai isn't what I want", "All right: not Thai"),
        ("places", "Italian, I had Thai yesterday", "I found Casa Verde"),
        ("places", "thai for 20 people", 'I cannot take "for 20 people" into account.'),
        ("movie", "tomorrow doesn't work", "All right: not on "),
        ("movie", "at least 4 tickets", "I need to know the exact number of tickets"),
        ("movie", "for 4 or 5", "do you mean 4 or 5?"),
        ("movie", "in Paris", "Paris is not possible for the city"),
        ("tourist", "a hotel in Trenton", "For the town, do you mean Trento?"),
        ("tourist", "a hotel from February 30th", "is not possible for the day of arrival"),
    ],
)
def test_what_is_no_clear_value_is_put_to_the_user(agents, domain, text, reply):
    assert reply in agents[domain].start().reply(text).text


def test_dates_and_times_find_a_slot_however_it_is_written(make_domain):
    tomorrow = datetime.date.today() + datetime.timedelta(1)
    table = f"doctor,slot\nA,{tomorrow} 09:30\nB,{tomorrow} 14:00\nC,2099-02-13 09:30\n"
    agent = askwise.train(make_domain("format: 1\ntable: table.csv\nask: slot\ntell: doctor\n", table), manager="rule")
    for lines, doctor in (["tomorrow at 2pm"], "B"), (["tomorrow", "nine thirty"], "A"), (["Feb 13, 2099"], "C"):
        chat = agent.start()
        assert [chat.reply(line) for line in lines][-1].result.row["doctor"] == doctor


def test_first_place_is_the_origin_unless_a_cue_says_otherwise(make_domain):
    keys = "format: 1\ntable: table.csv\nask: origin, destination\ntell: train\n"
    agent = askwise.train(make_domain(keys, "train,origin,destination\nA,Bath,York\nB,York,Bath\n"), manager="rule")
    for text in "York to Bath", "York-Bath", "to Bath from York":
        assert agent.start().reply(text).result.row["train"] == "B"


def test_simple_understanding_ignores_cues_and_advanced_uses_them():
    for context, role in (False, "checkin_month"), (True, "checkout_month"):
        agent = askwise.train(
            "tourist", manager="rule", settings={"context": context, "simulation.channel.error_scale": 0}
        )
        chat = agent.start()
        chat.reply("a three star hotel in Trento, leaving in June")
        assert [name for name, each in chat.roles().items() if "June" in each.beliefs] == [role]


def test_recogniser_hypotheses_pool_into_an_n_best_list(agents):
    act = agents["movie"].start().reply([("in Boston", 0.3), ("Austin", 0.45), ("to Boston in 3D", 0.1)]).heard
    assert (act.inform, act.confidence) == ({"city": "Austin"}, {"city": pytest.approx(0.45, abs=0.03)})
    assert act.runners == {"city": (("Boston", pytest.approx(0.4, abs=0.03)),)}


WORDS = """no not any but 3 may 7th 7:30 to from the or and , . ? - $ stars what parking trento thai tickets at half
past pm 99/99/99 0 25:61 in first north else start over"""


@given(st.lists(st.text(max_size=40) | st.lists(st.sampled_from(WORDS.split()), max_size=9).map(" ".join), max_size=6))
def test_any_text_gets_a_reply_and_only_real_values_are_committed(agents, lines):
    for agent in agents.values():
        chat = agent.start()
        for line in lines:
            assert chat.done or chat.reply(line).text
        for role, view in chat.roles().items():
            is_point = role in agent.domain.scales and role in agent.domain.searched  # any date can be looked for
            assert is_point or view.value in (None, ANY, *agent.domain.values_of(role))


def test_understander_can_be_replaced(agents, tmp_path):
    class Codes:
        def understand(self, text, state):
            return [askwise.Meaning("inform", "food", {"#1": "Thai"}[text], 0.5)]

    agent = askwise.Agent(
        agents["places"].domain,
        agents["places"].manager,
        confirmation=agents["places"].confirmation,
        understander=Codes(),
    )
    assert agent.start().reply("#1").text == "The food is Thai, is that right?"
    with pytest.raises(askwise.AskwiseError, match="Set it after loading"):
        agent.save(tmp_path)


@pytest.mark.thorough
def test_learned_understander_uses_templates_and_examples_and_is_saved(make_domain, tmp_path):
    lines = ["text;meaning;prompt", "give them a bell;request(phone);", "how do I give them a bell;request(Phone);",
             'pasta please;inform(food=italian);', 'meh;"inform(=any); thanks";request(area)']  # fmt: skip
    (tmp_path / "examples.csv").write_text("\n".join(lines))
    settings = {"understanding": "learned", "examples": tmp_path / "examples.csv"}
    askwise.train(make_domain(KEYS, PLACES), tmp_path / "agent", manager="rule", settings=settings)
    agent = askwise.Agent.load(tmp_path / "agent", {"simulation.text": True})
    assert heard(agent, "I want cheap thai food").inform == {"price range": "cheap", "food": "Thai"}
    assert heard(agent, "pasta please").inform == {"food": "Italian"}
    assert heard(agent, "I want casa verde", "can I give them a bell").request == ("phone",)
    assert str(heard(agent, "north", "anything but thai")) == "inform(food=<any>, food!=Thai)"
    assert heard(agent, "tell me a joke").inform == {}
    assert askwise.evaluate(agent, 100)["success"] > 0.95


@pytest.mark.parametrize(
    ("meaning", "message"),
    [
        ("inform(fod=thai)", 'Did you mean "food"'),
        ("inform(food=sushi)", 'no value "sushi"'),
        ("inform(food)", "takes a value"),
    ],
)
def test_bad_example_is_refused_with_its_line(make_domain, tmp_path, meaning, message):
    (tmp_path / "e.csv").write_text(f"text,meaning\nhello,{meaning}\n")
    with pytest.raises(askwise.AskwiseError, match=f"e.csv:2: .*{message}"):
        askwise.train(
            make_domain(), manager="rule", settings={"understanding": "learned", "examples": tmp_path / "e.csv"}
        )


@pytest.mark.parametrize("domain", ["movie", "tourist"])
@pytest.mark.thorough
def test_training_and_scoring_through_text_match_acts(domain, tmp_path):
    askwise.train(domain, tmp_path, manager="pomdp", real_dialogues=150, settings={"simulation.text": True})
    assert all(each.opening.text for each in askwise.read_transcripts(tmp_path / "transcripts.jsonl"))
    # A text has one confidence and an act has one for each value, so only a clean channel compares like with like.
    agents = [
        askwise.Agent.load(tmp_path, {"simulation.text": text, "simulation.channel.error_scale": 0})
        for text in (True, False)
    ]
    through_text, through_acts = (askwise.evaluate(agent, 500)["success"] for agent in agents)
    assert through_text == pytest.approx(through_acts, abs=0.04 if domain == "tourist" else 0.01)


def test_own_phrasings_are_what_the_simulated_user_says(agents, tmp_path):
    (path := tmp_path / "p.yaml").write_text('format: 1\nsays: {default: ["blah"]}\n')
    with pytest.raises(askwise.AskwiseError, match=r"p.yaml:2: this sentence has the wrong placeholders"):
        askwise.evaluate(agents["movie"], 5, phrasings=path)
    path.write_text('format: 1\nsays: {default: ["not {value}"]}\nanswers: {default: ["not {value}"]}\n')
    assert askwise.evaluate(agents["movie"], 20, phrasings=path)["success"] == 0


_WORD = st.text("abcde", min_size=3, max_size=10)


@given(st.lists(_WORD, max_size=40, unique=True), _WORD, st.data())
def test_speller_finds_what_comparing_every_word_finds(vocabulary, word, data):
    for _ in range(5):
        at, letters = data.draw(st.integers(0, len(word))), data.draw(st.text("abf", max_size=2))
        vocabulary.append(word[:at] + letters + word[at + data.draw(st.integers(0, 2)) :])
    distances = {other: OSA.distance(word, other) for other in vocabulary}
    least = min(*distances.values(), 1 + (len(word) >= 8))
    nearest = [other for other, distance in distances.items() if distance == least][:10]
    expected = [other for other in nearest if len(other) > 3 and (len(word) > 4 or other[0] == word[0])]
    assert Speller(distances).nearest(word) == expected
