import re

import pytest
import yaml
from conftest import SHORT_FORM
from hypothesis import given
from hypothesis import strategies as st

import askwise
from askwise import AskwiseError

LONG_FORM = """\
format: 1
concepts:
  party: {range: [1, 4]}
  cuisine: {column: food}
roles:
  food: {concept: cuisine, ask: "What food?"}
  guests: {concept: party}
  area: {optional: yes}
tasks:
  table:
    table: table.csv
    tell: [name]
    complete: "{row.name} for {guests}."
"""


def test_bundled_movie_domain_has_the_papers_slots_and_a_few_hundred_showings():
    domain = askwise.load_domain("movie")
    assert len(domain.slots) == 16
    assert len(domain.tasks["ticket"].table) == 406


def test_short_form_makes_an_optional_role_of_each_asked_column(make_domain):
    domain = askwise.load_domain(make_domain())
    assert domain.concepts == {"food": ["italian", "thai", "french", "chinese"], "area": ["north", "centre", "south"]}
    assert all(role.optional for role in domain.roles.values())
    assert domain.answerable == ["food", "area", "name", "phone"]


def test_long_form_matches_the_roles_that_have_a_column(make_domain):
    domain = askwise.load_domain(make_domain(LONG_FORM))
    assert domain.tasks["table"].match == {"food": "food", "area": "area"}
    assert domain.concepts["party"] == ["1", "2", "3", "4"]
    assert domain.graph.plan({}).roles == ("food", "guests", "area")


def test_role_with_listed_values_still_matches_the_column_of_its_name(make_domain):
    keys = LONG_FORM.replace("roles:", "  area: {values: [north, centre, east]}\nroles:")
    agent = askwise.train(make_domain(keys), manager="rule")
    booking = agent.turn(
        askwise.DialogueState(), askwise.Act("inform", {"food": "italian", "guests": "2", "area": "centre"})
    )
    assert booking.row.cells["name"] == "Luigi's"
    assert askwise.evaluate(agent, 200)["success"] == 1


def test_wide_table_gets_enough_exchanges_and_may_have_a_column_called_booking(make_domain):
    columns = ",".join(["booking", *(f"c{n}" for n in range(24))])
    folder = make_domain(f"format: 1\ntable: table.csv\nask: [{columns}]", f"{columns}\n{','.join('v' * 25)}\n")
    assert askwise.evaluate(askwise.train(folder, manager="rule"), 100)["success"] == 1


def test_values_stay_as_typed_in_yaml_and_in_tables(make_domain, tmp_path):
    typed = ["no", "01234", "7:30", "NA", "None", "1e3", "~"]
    keys = LONG_FORM.replace("{range: [1, 4]}", f"{{values: [{', '.join(typed)}]}}")
    folder = make_domain(keys, "name,food,area\n" + "".join(f"x,{value},y\n" for value in typed))
    askwise.train(folder, tmp_path, manager="rule")
    for domain in askwise.load_domain(folder), askwise.Agent.load(tmp_path).domain:
        assert domain.concepts["party"] == domain.concepts["cuisine"] == typed


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("concept: party", "concept: prty", 'domain.yaml:7: role guests uses concept "prty". Did you mean "party"?'),
        ("optional: yes", "optionl: yes", 'domain.yaml:8: unknown key "optionl". Did you mean "optional"?'),
        ("optional: yes", "optional: maybe", "domain.yaml:8: roles.area.optional should be a valid boolean"),
        ("format: 1", "format: 3", "domain.yaml:1: format 3 is newer than this askwise reads (2). Upgrade"),
        ("format: 1\n", "", 'domain.yaml:1: "format" is missing'),
        ("[1, 4]", "[4, 1]", "domain.yaml:3: write a range as [lowest, highest]"),
        ("[1, 4]", "[1, 99999999999]", "domain.yaml:3: write a range as [lowest, highest], with at most 100,000"),
        ("{column: food}", "{column: food, range: [1, 2]}", "domain.yaml:4: a concept takes its values from exactly"),
        ("{column: food}", "{column: fod}", 'table.csv:1 has no column "fod". Did you mean "food"?'),
        ("  area:", "  guests:", 'domain.yaml:8: "guests" is given twice'),
        ("tell: [name]", "tell: [name", "domain.yaml:12: this is not valid YAML"),
        ("  area:", "\tarea:", "domain.yaml:8: this is not valid YAML"),
        ("table.csv", "tabel.csv", 'Did you mean "table.csv"?'),
        ("{guests}.", "{gests}.", 'domain.yaml:13: complete uses "gests", which is no role. Did you mean "guests"?'),
        ("{guests}.", "{guests.__class__}", 'domain.yaml:13: complete uses "guests.__class__"'),
        ("What food?", "What {value}?", "domain.yaml:6: ask cannot use {value}"),
        ("tell: [name]", "match: {fod: food}", 'domain.yaml:12: there is no role "fod"'),
        ("tell: [name]", "match: {food: food}", "domain.yaml:8: role area has no values"),
        ("  table:\n", "  food:\n", 'domain.yaml:10: "food" names both a task and another slot'),
        ("tasks:", "script: [food, gusts]\ntasks:", 'domain.yaml:9: there is no role "gusts"'),
        ("tell: [name]", "tell: [area]\n    match: {food: food}", "domain.yaml:12: area is a role and a column"),
        ("tasks:", "slots: [food]\ntasks:", "domain.yaml:9: slots leaves out guests"),
    ],
)
def test_mistake_is_reported_with_its_line_and_fix(make_domain, old, new, message):
    with pytest.raises(AskwiseError, match=re.escape(message)):
        askwise.load_domain(make_domain(LONG_FORM.replace(old, new)))


def test_mistake_in_the_short_form_points_at_the_line_as_written(make_domain):
    with pytest.raises(AskwiseError, match=r'domain.yaml:5: .*has no column "aera"'):
        askwise.load_domain(make_domain(SHORT_FORM.replace("[food, area]", "\n  - food\n  - aera")))


@pytest.mark.parametrize(
    "keys",
    [
        "a: " + "[" * 5000,
        "a: &a [*a]",
        "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(30)),
        "#" * 2_000_001,
    ],
    ids=["deep", "circular", "doubling", "large"],
)
def test_absurd_file_is_refused(make_domain, keys):
    with pytest.raises(AskwiseError, match="over the limit"):
        askwise.load_domain(make_domain(keys))


def test_yaml_tags_run_nothing(make_domain, tmp_path):
    keys = SHORT_FORM + f"name: !!python/object/apply:os.mkdir ['{tmp_path}/made']\n"
    with pytest.raises(AskwiseError, match="name should be a valid string"):
        askwise.load_domain(make_domain(keys))
    assert not (tmp_path / "made").exists()


def test_overrides_change_keys_and_are_blamed_for_their_mistakes():
    domain = askwise.load_domain("movie", {"simulation.rewards.success": "10", "script": "city, date"})
    assert (domain.spec.simulation.rewards.success, domain.spec.script) == (10, ["city", "date"])
    with pytest.raises(AskwiseError, match=r"--set simulation.channel.error_rate: .* less than or equal to 1"):
        askwise.load_domain("movie", {"simulation.channel.error_rate": "20"})


def test_unknown_domain_gets_a_suggestion():
    with pytest.raises(AskwiseError, match='Did you mean "movie"'):
        askwise.load_domain("movies")


def paths(data, keys=()):
    yield keys
    for key, value in data.items() if isinstance(data, dict) else ():
        yield from paths(value, (*keys, key))


words = st.sampled_from(["", "1", "-1", "food", "name", "table.csv", "roles", "taskcomplete", "{x}", "\0"])
junk = st.recursive(words, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=3))


@pytest.mark.parametrize("form", [LONG_FORM, SHORT_FORM], ids=["long", "short"])
@given(st.data())
def test_any_damaged_file_either_runs_or_gets_a_message(make_domain, form, draws):
    keys = yaml.load(form, yaml.BaseLoader)
    *parents, last = draws.draw(st.sampled_from(list(paths(keys))[1:]))
    node = keys
    for parent in parents:
        node = node[parent]
    node[last] = draws.draw(junk)
    folder, problem = make_domain(yaml.safe_dump(keys)), None
    try:
        agent = askwise.train(folder, manager="rule")
    except AskwiseError as error:
        problem = str(error)
    assert str(folder) in problem if problem else askwise.evaluate(agent, 5)["dialogues"] == 5
