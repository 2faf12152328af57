"""A domain with several tasks gets its graph without anyone writing it."""

from datetime import datetime

import pytest
import yaml

import askwise
from askwise.english.synonyms import synonyms_of

HOTELS = """name,town,date,stars
Alpenrose,Trento,2027-03-12,3
Bellavista,Arco,2027-03-12,4
Castello,Arco,2027-03-13,3
"""
RESTAURANTS = """name,town,date,food
Da Pino,Trento,2027-03-12,pizza
Sakura,Arco,2027-03-13,sushi
Il Forno,Trento,2027-03-13,pizza
"""
ROLES = {"town": {}, "stars": {"optional": True}, "date": {"type": "date"}, "food": {"optional": True}}
HOTEL_MATCH = {"match": {"town": "town", "date": "date", "stars": "stars"}}
RESTAURANT_MATCH = {"match": {"town": "town", "date": "date", "food": "food"}}
COUNT = {"count": {"range": [1, 8]}}


@pytest.fixture
def load(tmp_path):
    def run(hotel=(), restaurant=(), roles=(), names=("hotel", "restaurant"), hotels=HOTELS, **keys):
        (tmp_path / "hotels.csv").write_text(hotels)
        (tmp_path / "restaurants.csv").write_text(RESTAURANTS)
        tasks = {
            names[0]: {"table": "hotels.csv", "tell": ["name"], "books": True, **dict(hotel)},
            names[1]: {"table": "restaurants.csv", "tell": ["name"], "books": True, **dict(restaurant)},
        }
        file = {"format": 2, "roles": ROLES | dict(roles), "tasks": tasks, **keys}
        (tmp_path / "domain.yaml").write_text(yaml.safe_dump(file, sort_keys=False))
        return askwise.load_domain(tmp_path)

    return run


def roles_of(domain, task):
    return " ".join(domain.graph.root.roles(task))


@pytest.mark.parametrize("matches", [((), ()), (HOTEL_MATCH, RESTAURANT_MATCH), (HOTEL_MATCH, ())])
def test_an_agent_without_a_graph_is_saved_and_books_each_task(load, tmp_path, matches):
    domain = load(*matches, concepts={"task": {"synonyms": {"restaurant": ["dinner"]}}})
    assert roles_of(domain, "hotel") == "task town date stars"
    assert roles_of(domain, "restaurant") == "task town date food"
    askwise.train(domain, manager="rule").save(tmp_path / "agent")
    agent = askwise.Agent.load(tmp_path / "agent")
    assert agent.domain.spec.chooser == "task"
    assert agent.domain.hash == domain.hash
    for task, name, turns in [
        ("hotel", "Bellavista", ["a hotel in Arco", "March 12", "yes"]),
        ("restaurant", "Sakura", ["dinner in Arco on March 13", "yes"]),
    ]:
        chat = agent.start(now=datetime(2027, 3, 1))
        for turn in turns:
            chat.reply(turn)
        assert (chat.result.task, chat.result.row["name"]) == (task, name)


@pytest.mark.parametrize(
    ("hotel", "restaurant", "hotel_roles", "restaurant_roles"),
    [
        ({}, {}, "task town date guests caller stars", "task town date guests caller food"),
        ({"books": False}, {}, "task town date stars", "task town date guests caller food"),
        ({"books": False}, {"books": False}, "task town date guests caller stars", "task town date guests caller food"),
        ({}, {"capacity": 9, "party": "guests"}, "task town date caller stars", "task town date guests caller food"),
        ({"complete": "{guests}, {caller}"}, {}, "task town date guests caller stars", "task town date caller food"),
        ({"roles": ["stars", "guests", "town"]}, {}, "task guests town stars", "task town date caller food"),
    ],
)
def test_roles_that_are_in_no_table_go_to_the_tasks_that_need_them(
    load, hotel, restaurant, hotel_roles, restaurant_roles
):
    domain = load(hotel, restaurant, {"guests": {"concept": "count"}, "caller": {"type": "name"}}, concepts=COUNT)
    assert roles_of(domain, "hotel") == hotel_roles
    assert roles_of(domain, "restaurant") == restaurant_roles


def test_the_file_words_the_choice(load):
    domain = load(
        names=("hotel_room", "table"),
        roles={"task": {"ask": "A room or a table?", "optional": True}},
        concepts={"task": {"synonyms": {"hotel_room": ["bed"]}}},
        script=["task", "town"],
    )
    assert domain.concepts["task"] == ["hotel room", "table"]
    assert synonyms_of(domain)["task"] == {"bed": "hotel room"}
    assert (domain.roles["task"].ask, domain.roles["task"].optional) == ("A room or a table?", False)


@pytest.mark.parametrize(
    "keys",
    [
        {"names": ("task", "restaurant")},
        {"roles": {"task": {"concept": "count"}}, "concepts": COUNT},
        {"roles": {"task": {}}, "hotels": HOTELS.replace("name", "task"), "hotel": {"tell": []}},
    ],
)
def test_the_choice_gets_another_name_if_task_is_taken(load, keys):
    assert load(**keys).spec.chooser == "task_"


def test_a_graph_that_is_written_has_no_chooser():
    assert askwise.load_domain("tourist").spec.chooser is None


@pytest.mark.parametrize(
    ("keys", "problem"),
    [
        ({"hotel": {"roles": ["twon"]}}, 'there is no role "twon". Did you mean "town"'),
        ({"hotel": {"roles": ["town"]}}, "no task has the role stars"),
        ({"hotel": {"roles": ["town"], **HOTEL_MATCH}}, "task hotel uses date, which is not among its roles"),
        ({"hotel": {"roles": ["town"]}, "graph": ["town"]}, "only among several tasks without a graph"),
        ({"roles": {"area": {}}}, 'has no column "area"'),
        ({"concepts": {"task": {"synonyms": {"hotle": ["bed"]}}}}, 'no value "hotle". Did you mean "hotel"'),
        ({"names": ("day_spa", "day spa")}, "are said alike"),
        ({"chooser": "town"}, "chooser is set by askwise"),
    ],
)
def test_a_faulty_choice_is_explained(load, keys, problem):
    with pytest.raises(askwise.AskwiseError, match=rf"domain.yaml:\d+: .*{problem}"):
        load(**keys)
