"""From a table as people save it to a domain, and what `check` says about one."""

import csv
import datetime
import io
import json
import sqlite3
import subprocess
import sys
from pathlib import Path
from random import Random

import jsonschema
import openpyxl
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from workbooks import workbook

import askwise

HEADER = ["id", "name", "food", "area", "phone"]
FOODS, AREAS = ["Thai", "crêpes", "Italian", "fish, chips"], ["north", "south", "centre"]
ROWS = [[str(n), f"Café Zoë {chr(65 + n)}", FOODS[n % 4], AREAS[n % 3], f"0122 {n:04}"] for n in range(20)]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


def as_csv(rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()


def database(**tables):
    connection = sqlite3.connect(":memory:")
    for name, (header, *rows) in tables.items():
        connection.execute(f"CREATE TABLE {name} ({', '.join(header)})")
        connection.executemany(f"INSERT INTO {name} VALUES ({', '.join('?' * len(header))})", rows)
    return connection.serialize()


@pytest.fixture
def init(tmp_path):
    def run(name, content, **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return askwise.init(tmp_path / name, tmp_path / "domain", overwrite=True, **options)

    return run


def essence(domain):
    (task,) = domain.tasks.values()
    return domain.concepts, task.spec.tell, task.table.columns()


SAVED = {
    "semicolons.csv": as_csv([HEADER, *ROWS], ";"),
    "tabs.tsv": as_csv([HEADER, *ROWS], "\t"),
    "mark.csv": "\ufeff" + as_csv([HEADER, *ROWS]),
    "blank rows.csv": as_csv([[], HEADER, [""] * 5, *ROWS[:5], [], *ROWS[5:], [""] * 5]),
    "title.csv": as_csv([["Places to eat", "", "", "", ""], ["Exported", "2027-01-01"], [], HEADER, *ROWS]),
    "spaces.csv": as_csv([[f" {cell}  " for cell in row] for row in [HEADER, *ROWS]]),
    "case.CSV": as_csv([[name.upper() for name in HEADER], *ROWS]),
    "accents.csv": as_csv([HEADER, *ROWS]).replace("ê", "e\u0302"),
    "index.csv": as_csv([["", *HEADER], *([n, *row] for n, row in enumerate(ROWS))]),
    "book.xlsx": workbook(Notes=[["Read me"]], Places=[["Places to eat"], [], HEADER, *ROWS]),
    "list.json": json.dumps(RECORDS),
    "wrapped.json": json.dumps({"version": 2, "places": RECORDS}),
    "keyed.json": json.dumps({row["name"]: row for row in RECORDS}),
    "frame.json": json.dumps({name: dict(enumerate(row[name] for row in RECORDS)) for name in HEADER}),
    "lines.jsonl": "\n".join(map(json.dumps, RECORDS)),
    "places.db": database(places=[HEADER, *ROWS]),
}


@pytest.mark.parametrize("name", SAVED)
def test_table_as_people_save_it_gives_the_same_domain(init, name):
    clean = essence(init("clean.csv", as_csv([HEADER, *ROWS])))
    assert clean[:2] == ({"food": FOODS, "area": AREAS}, ["name", "phone"])
    assert essence(init(name, SAVED[name])) == clean


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "", "there is no table here"),
        ("t.csv", as_csv([HEADER]), "there is no table here"),
        ("t.csv", as_csv(ROWS), "t.csv:1: this row holds values, so the header is missing"),
        ("t.csv", b"\x89PNG\x00,\x01\n1,2\n", "t.csv:1: this is not text"),
        ("t.csv", as_csv([HEADER, *ROWS, ["9", "short"]]), "t.csv:22: this row has 2 cell"),
        ("t.csv", as_csv([[*HEADER, "Food"], *([*row, "x"] for row in ROWS)]), 'two columns are called "food"'),
        ("t.json", '[{"a": 1},\n oops]', "t.json:2: this is not valid JSON"),
        ("t.json", "[1, 2]", "there is no table here"),
        ("t.json", "[" * 100_000, "nested too deeply"),
        ("t.xls", b"\xd0\xcf", "Save it as .xlsx"),
        ("t.xlsx", workbook(A=[HEADER, *ROWS], B=[HEADER, *ROWS]), "several tables: A, B. Choose one with --sheet"),
        ("t.db", b"SQLite format 3\0 and then nothing", "cannot read the database"),
    ],
    ids=lambda each: str(each)[:30],
)
def test_bad_table_is_refused_with_its_cause_and_nothing_is_written(init, tmp_path, name, content, message):
    with pytest.raises(askwise.AskwiseError, match=message):
        init(name, content)
    assert not (tmp_path / "domain").exists()


def test_only_the_chosen_table_of_a_database_is_copied(init, tmp_path):
    content = database(places=[HEADER, *ROWS], staff=[["login", "password"], ["ann", "hunter2"]])
    assert init("shop.db", content, sheet="Places").concepts["food"] == FOODS
    assert not any(b"hunter2" in path.read_bytes() for path in (tmp_path / "domain").iterdir())


def test_excel_cells_read_as_they_are_shown(init):
    book = openpyxl.Workbook()
    book.active.append(["room", "day", "time", "zip"])
    for n in range(4):
        book.active.append(
            [f"Room {n}", datetime.date(2027, 5, 3 + n % 2), datetime.time(17, 30 * (n % 2)), 1234 + n % 2]
        )
        book.active.cell(n + 2, 4).number_format = "00000"
    book.save(saved := io.BytesIO())
    assert init("t.xlsx", saved.getvalue(), ask="day, time, zip").concepts == {
        "day": ["2027-05-03", "2027-05-04"],
        "time": ["17:00", "17:30"],
        "zip": ["01234", "01235"],
    }


def test_taken_rows_are_not_on_offer_and_private_columns_are_not_told(init, tmp_path):
    rows = [
        [n, f"Dr {'AB'[n % 2]}", f"{9 + n // 2}:00", "Free" if n > 2 else "booked", "Jo" * (n <= 2)] for n in range(6)
    ]
    init("t.csv", as_csv([["slot id", "doctor", "time", "status", "patient name"], *rows]))
    chat = askwise.train(tmp_path / "domain", manager="rule").start()
    assert "with Dr A at 11 am" in chat.reply("Dr A").text
    assert chat.reply("yes").result.row["slot id"] == "4"


@pytest.mark.parametrize(
    ("header", "cell", "capacity"),
    [("doctor", "Dr {}", "1"), ("places left", "{}", "places left"), ("destination", "Town {}", None)],
)
def test_capacity_is_proposed_for_slots_and_not_for_a_timetable(init, header, cell, capacity):
    rows = [[f"2027-05-0{1 + n % 2}", f"{9 + n // 2}:00", cell.format(n % 3)] for n in range(6)]
    (task,) = init("t.csv", as_csv([["date", "time", header], *rows])).tasks.values()
    assert task.spec.capacity == capacity


def test_one_date_in_several_spellings_is_one_value(init):
    rows = [["name", "day"], ["A", "2027-05-13"], ["B", "13 May 2027"], ["C", "13/05/2027"], ["D", "04/05/2027"]]
    domain = init("t.csv", as_csv([*rows, ["E", "May 4, 2027"]]))
    assert domain.concepts == {"day": ["2027-05-13", "2027-05-04"]}


def test_chosen_columns_ignore_case_and_spaces_and_a_domain_is_not_overwritten(cli, tmp_path):
    (tmp_path / "t.csv").write_text(as_csv([HEADER, *ROWS]), encoding="utf-8")
    made = json.loads(cli("init", "t.csv", "--ask", " AREA ", "--tell", "Name, food", "--out", "d", "--json").stdout)
    assert (made["rows"], made["concepts"], made["tell"]) == (20, {"area": AREAS}, {"booking": ["name", "food"]})
    assert "exists already" in cli("init", "t.csv", "--out", "d", status=1).stderr
    assert 'Did you mean "food"' in cli("init", "t.csv", "--ask", "fod", "--out", "e", status=1).stderr


NAMES = st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=8).map(lambda name: f"c {name}")


@given(NAMES, st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=12))
def test_any_column_name_and_value_survive_the_domain_file(tmp_path_factory, column, value):
    folder = tmp_path_factory.mktemp("init")
    (folder / "t.json").write_text(json.dumps([{"name": "A", column: f"v{value}"}, {"name": "B", column: "w"}]))
    (values,) = askwise.init(folder / "t.json", folder, ask=[column]).concepts.values()
    assert values == [askwise.tables.sheets.tidy(f"v{value}"), "w"]


@pytest.mark.parametrize("manager", ["script", "rule", "pomdp", "ddq", "hybrid"])
@pytest.mark.thorough
def test_twenty_rows_give_goals_a_user_and_an_evaluation_for_every_manager(init, tmp_path, manager):
    init("t.csv", as_csv([HEADER, *ROWS]))
    agent = askwise.train(tmp_path / "domain", manager=manager, real_dialogues=10)
    assert askwise.evaluate(agent, 200)["success"] > (0.5 if manager == "script" else 0.9)


@pytest.mark.parametrize(
    ("table", "said", "found"),
    [
        ("dstc2/CamRestDB.json", "cheap italian food in the north", "da vinci pizzeria"),
        (
            "multiwoz/hotel_db.json",
            "a cheap four star guest house in the south with parking",
            "rosa's bed and breakfast",
        ),
        ("multiwoz/attraction_db.json", "a swimming pool in the east", "abbey pool and astroturf pitch"),
    ],
)
@pytest.mark.thorough
def test_public_table_goes_from_init_to_a_chat(cli, data, table, said, found):
    cli("init", data / table, "--out", "domain")
    cli("train", "domain", "--real-dialogues", 10, "--out", "agent")
    result = json.loads(cli("chat", "agent", "--json", lines=[said, *["any"] * 6]).stdout)["result"]
    assert result["row"]["name"] == found


@pytest.mark.thorough
def test_large_table_with_thousands_of_values_chats(init, tmp_path):
    rng = Random(0)
    towns = list(
        {"".join(rng.choices(["ba", "ko", "lu", "mi", "ra", "te", "zo"], k=5)).title(): 0 for _ in range(7000)}
    )
    rows = [[f"Place {n}", towns[n % 5000], ["small", "large", "huge"][n % 3]] for n in range(100_000)]
    assert len(init("t.csv", as_csv([["name", "town", "size"], *rows])).concepts["town"]) == 5000
    turn = askwise.train(tmp_path / "domain", manager="rule").start().reply(f"a large one in {towns[4321]}")
    assert turn.rows[0] == {"name": "Place 4321", "town": towns[4321], "size": "large"}


def test_check_reports_what_to_know_before_training(cli, make_domain):
    keys = """
format: 1
concepts: {food: {values: [thai, italian, italain, sushi]}}
roles: {food: {ask: "What?"}, area: {}, spice: {concept: food}}
graph:
  - food
  - area
  - {when: {food: thai}, all: [{role: spice, when: {food: sushi}}]}
tasks: {table: {table: table.csv, match: {food: food, area: area}}}
"""
    table = "name,food,area\nA,thai,Café Row\nB,italian,cafe row\nC,italain,north\nD,thai,\n"
    found = json.loads(cli("check", make_domain(keys, table), "--json").stdout)
    assert found["near_duplicates"] == {"food": [["italian", "italain"]], "area": [["Café Row", "cafe row"]]}
    assert (found["missing_prompts"], found["unreachable_roles"]) == (["area", "spice"], ["spice"])
    assert "No row has the food sushi" in str(found["notes"])
    assert "1 row(s) of table.csv have no usable area, so they can never be booked." in found["notes"]


def test_check_gives_the_ceiling_of_the_benchmark(cli, data):
    found = json.loads(cli("check", "miulab-movie", "--json").stdout)
    assert (found["ceiling"], len(found["impossible_goals"])) == (118 / 128, 10)


def test_published_schema_is_current_and_judges_domain_files(cli, init, tmp_path):
    root, schema = Path(__file__).parent.parent, json.loads(cli("schema").stdout)
    assert schema == json.loads((root / "docs" / "domain.schema.json").read_text())
    init("t.csv", as_csv([HEADER, *ROWS]))
    for path in [*root.glob("src/askwise/bundled/*/domain.yaml"), tmp_path / "domain" / "domain.yaml"]:
        jsonschema.validate(keys := yaml.safe_load(path.read_text(encoding="utf-8")), schema)
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate(keys | {"tel": "phone"}, schema)


def test_code_page_is_named_and_can_be_given(tmp_path):
    (path := tmp_path / "t.csv").write_bytes("name,food\nWałęsa,polish\nWok On,chinese\n".encode("cp1250"))
    askwise.init(path, tmp_path / "assumed", log=(notes := []).append)
    assert any("windows-1252 is assumed" in each for each in notes)
    keys = tmp_path / "assumed" / "domain.yaml"
    keys.write_text(keys.read_text().replace("encoding: windows-1252", "encoding: windows-1250"))
    for domain in askwise.load_domain(keys), askwise.init(path, tmp_path / "given", encoding="cp1250"):
        assert "Wałęsa" in domain.values_of("name")
    with pytest.raises(askwise.AskwiseError, match=r'--encoding: .*no encoding "polish"'):
        askwise.init(path, tmp_path / "wrong", encoding="polish")


def test_bundled_domain_is_copied_and_takes_additions_at_its_end(tmp_path):
    askwise.init("salon", tmp_path)
    with open(tmp_path / "domain.yaml", "a") as file:
        for word in "chop", "snip":
            file.write(f"\n---\nconcepts: {{service: {{synonyms: {{haircut: [{word}]}}}}}}\n")
    assert {"chop", "snip"} <= {*askwise.load_domain(tmp_path).spec.concepts["service"].synonyms["haircut"]}
    with pytest.raises(askwise.AskwiseError, match="exists already"):
        askwise.init("salon", tmp_path)


def test_oversized_cell_is_named(tmp_path):
    (path := tmp_path / "t.csv").write_text(f"name,food\n{'a' * 200_000},thai\nWok On,chinese\n")
    with pytest.raises(askwise.AskwiseError, match=r"t.csv:2: a cell is over the limit"):
        askwise.init(path, tmp_path / "out")


@pytest.mark.thorough
def test_init_does_not_hang_on_a_very_wide_table(tmp_path):
    """Work that grows with the square of the columns would take minutes."""
    extra = range(50_000)
    rows = [["name", "food", *(f"column {n}" for n in extra)]]
    rows += [[name, food, *("x" for _ in extra)] for name, food in (("Lotus", "thai"), ("Wok On", "chinese"))]
    (path := tmp_path / "t.csv").write_text("\n".join(map(",".join, rows)))
    command = sys.executable, "-m", "askwise", "init", path, "--out", tmp_path / "out"
    subprocess.run(command, check=True, capture_output=True, timeout=60)
    assert "thai" in askwise.load_domain(tmp_path / "out").values_of("food")
