"""What is nobody else's business stays out of proposals, agents, policies and decisions."""

import csv
import json
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from call_logs import CITIES, make_rows, save
from callers import Server
from hypothesis import given
from hypothesis import strategies as st

import askwise
from askwise import NO, YES

FILES = Path(__file__).parent / "data" / "cases" / "files"


def spoken_columns(domain):
    (task,) = domain.tasks.values()
    return {*task.spoken.values()}


def contents(folder):
    """Of every file, with arrays unpacked."""
    texts = [path.read_text() for path in folder.rglob("*") if path.is_file() and path.suffix != ".npz"]
    for path in folder.rglob("*.npz"):
        with np.load(path) as arrays:
            texts += [" ".join(arrays[name].ravel()) for name in arrays if arrays[name].dtype.kind == "U"]
    return "\n".join(texts)


def test_patients_are_neither_proposed_nor_copied_and_the_command_says_how_to_add_a_column(cli, tmp_path):
    told = cli("init", FILES / "patients.csv", "--out", "domain").stderr
    assert "patientname (may be private), dob (may be private), diagnosis (may be private). To use one, add" in told
    agent = askwise.train(tmp_path / "domain", tmp_path / "agent", manager="rule")
    assert spoken_columns(agent.domain) == {"doctor", "day", "time"}
    assert not any(word in contents(tmp_path / "agent") for word in ("Alderson", "1950", "condition 1", "diagnosis"))


def test_hidden_column_is_left_out_whatever_its_name(tmp_path):
    book = openpyxl.load_workbook(FILES / "hidden_col.xlsx")
    book.active["D1"] = "discount"
    book.save(tmp_path / "t.xlsx")
    assert spoken_columns(askwise.init(tmp_path / "t.xlsx", tmp_path / "d")) == {"name", "area", "food"}


def test_columns_under_an_owner_or_an_internal_heading_are_left_out(tmp_path):
    rows = "Property,,Owner,,Internal,\nStreet,Rent,Name,Phone,Location,Rating\n"
    (tmp_path / "t.csv").write_text(rows + "High St,900,Jo,555-0100,north,1\nLow St,800,Al,555-0101,south,2\n")
    assert spoken_columns(askwise.init(tmp_path / "t.csv", tmp_path / "d")) == {"street", "rent"}


CELLS = {
    "doctor": lambda n: f"Dr {'AB'[n % 2]}",
    "clinic": lambda n: ["North", "South"][n % 2],
    "day": lambda n: ["Monday", "Tuesday", "Friday"][n % 3],
    "time": lambda n: f"{9 + n // 3}:00",
    "food": lambda n: ["Thai", "Greek"][n % 2],
    "price": lambda n: f"${n % 3 + 10}",
    "cost": lambda n: f"${n % 3 + 4}",
    "phone of the clinic": lambda n: f"555-010{n % 2}",
    "ward": lambda n: ["oncology", "psychiatry"][n % 2],
    "hiv": lambda n: ["yes", "no"][n % 2],
}


@pytest.mark.parametrize(
    ("header", "spoken"),
    [
        ("doctor,day,time,name,phone,email,notes", "doctor,day,time"),
        ("day,time,Name,Address", "day,time"),
        ("doctor,day,ward,hiv,Pt,NHS No,reason", "doctor,day"),
        ("clinic,day,phone of the clinic,guest,guest name,home address", "clinic,day,phone of the clinic"),
        ("name,food,phone,owner,owner phone,door code,price,cost", "name,food,price"),
        ("name,food,phone,daily rate,cost,GP %", "name,food,phone,daily rate"),
        ("name,food,price,artist fee", "name,food,price"),
        ("name,food,birthday,email", "food"),
    ],
)
def test_only_what_is_recognisably_on_offer_is_proposed(tmp_path, header, spoken):
    names = header.split(",")
    rows = [[CELLS.get(name, lambda n: f"Word {'abcdefghijkl'[n]}")(n) for name in names] for n in range(12)]
    (tmp_path / "t.csv").write_text("\n".join(map(",".join, [names, *rows])))
    assert spoken_columns(askwise.init(tmp_path / "t.csv", tmp_path / "d")) == {*spoken.split(",")}


def test_agent_keeps_the_rows_on_offer_with_their_key_and_what_the_domain_names(make_domain, tmp_path):
    table = (
        "Slot ID,name,area,status,shelf,margin,patient id\n7,Alder,north,free,B2,41%,P1\n8,Birch,south,gone,C3,9%,P2\n"
    )
    keys = "format: 2\ntable: table.csv\nask: [area]\ntell: [name]\nkeep: [shelf]\nonly: {status: free}\n"
    trained = askwise.train(make_domain(keys, table), tmp_path, manager="rule")
    for agent in trained, askwise.Agent.load(tmp_path):
        row = agent.start().reply("north").result.row
        assert row == {"Slot ID": "7", "name": "Alder", "area": "north", "status": "free", "shelf": "B2"}
        assert agent.domain.hash == trained.domain.hash
    assert not any(word in contents(tmp_path) for word in ("41%", "margin", "P1", "Birch"))


@pytest.mark.parametrize("name", ["phones_labelled_log.csv", "phones_unlabelled_log.csv"])
@pytest.mark.thorough
def test_no_callers_number_is_kept_or_told_to_another(cli, tmp_path, name):
    rows = list(csv.DictReader((FILES / name).read_text().splitlines()))
    save(tmp_path / "later.csv", [row | {"call": f"later {row['call']}"} for row in rows])
    printed = cli("fit", FILES / name, "--out", "policy").stdout + cli("audit", "policy", "later.csv").stdout
    assert "415555" not in printed + contents(tmp_path / "policy")
    assert "drifted" not in printed
    with Server(tmp_path / "policy") as server:
        path = f"slots/{server.post('slots', concept='phone')['id']}/turns"
        heard = ("2025550100", 0.99), ("no", 0.99), ("2025550111", 0.99), ("yes", 0.99), ("yes", 0.99)
        answers = [server.post(path, heard=value, confidence=confidence) for value, confidence in heard]
    assert "415555" not in json.dumps(answers)
    assert (answers[-1]["action"], answers[-1]["value"]) == ("submit", "2025550111")


def test_rare_value_and_a_regular_callers_number_are_not_kept_beside_shared_values(tmp_path):
    rows = make_rows(200)
    rows.append(rows[0] | {"call": "once", "heard": "Little Snoring", "said": "Little Snoring"})
    rows += [
        rows[0] | {"call": f"regular {n}", "concept": "callback", "heard": f"202555010{n % 4}", "said": ""}
        for n in range(40)
    ]
    rows += [each | {"concept": "customerName", "heard": "Jo Snoring"} for each in rows[-40:]]
    rows += [each | {"concept": "destination", "heard": "12 Snoring Road"} for each in rows[-40:]]
    askwise.fit(save(tmp_path / "log.csv", rows), tmp_path / "policy")
    kept = contents(tmp_path / "policy")
    assert all(city in kept for city in CITIES)
    assert "Snoring" not in kept
    assert "202555" not in kept


def test_list_of_skipped_rows_quotes_no_cell(cli, tmp_path):
    rows = make_rows(60)
    save(tmp_path / "log.csv", rows + [each | {"confidence": "jo@example.com"} for each in rows[:25]])
    cli("fit", "log.csv", "--out", "policy")
    assert contents(tmp_path / "policy").count("the confidence") == 25
    assert "jo@" not in contents(tmp_path / "policy")


@pytest.fixture(scope="module")
def confirmer(tmp_path_factory):
    folder = tmp_path_factory.mktemp("policy")
    askwise.fit(save(folder / "log.csv", make_rows(600)), folder)
    return askwise.Confirmer.load(folder)


@given(st.lists(st.tuples(st.sampled_from([*CITIES[:3], "Oslo", YES, NO, None]), st.floats(0, 1)), max_size=12))
def test_decision_names_only_what_this_caller_said(confirmer, results):
    slot, said = confirmer.start("city"), {None}
    for value, confidence in results:
        slot.hear(value, confidence)
        said.add(value)
        decision = slot.decide()
        assert decision.value in said
        assert not any(city in decision.reason for city in {*CITIES} - said)
