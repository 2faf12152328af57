import csv
import io
import re
from collections import Counter

import pytest
from conftest import RESTAURANTS
from hypothesis import given
from hypothesis import strategies as st

import askwise
from askwise import AskwiseError
from askwise.domain.table import Table


def cells(folder):
    task = askwise.load_domain(folder).tasks["booking"]
    return [[task.value(row, slot) for slot in ("name", "food", "area", "phone")] for row in range(len(task.table))]


@pytest.mark.parametrize(
    "table",
    [
        RESTAURANTS.replace(",", ";"),
        RESTAURANTS.replace(",", "\t"),
        RESTAURANTS.replace(",", " , "),
        RESTAURANTS.replace("\n", "\r\n"),
        RESTAURANTS.replace("\n", "\r"),
        RESTAURANTS.replace("\n", ",\n"),
        RESTAURANTS.replace("\n", "\n\n,,,\n"),
        RESTAURANTS.replace("name,food", " NAME ,Food"),
        RESTAURANTS.replace("é", "e\u0301"),
        "\ufeff" + RESTAURANTS,
        "Where to eat, by area\n\n" + RESTAURANTS,
        "sep=;\n" + RESTAURANTS.replace(",", ";"),
        RESTAURANTS + "Name ,FOOD,area,phone\n",
        '"Best" restaurants\n' + RESTAURANTS,
        RESTAURANTS.replace("Wok On", '"Wok On" '),
        RESTAURANTS.replace("phone\n", "phone\n,,,(UK)\n"),
        RESTAURANTS.replace("chinese,north", "chinese,north."),
        RESTAURANTS.replace("1111", "\uff11" * 4),
        RESTAURANTS.encode("cp1252"),
        RESTAURANTS.encode("utf-16"),
    ],
)
def test_table_as_people_save_it_reads_like_the_clean_one(make_domain, table):
    assert cells(make_domain(table=table)) == cells(make_domain())
    assert cells(make_domain())[2] == ["Café Zoë", "french", "south", None]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("", "table.csv:1: the table is empty"),
        ("name,food,area,phone\n", "has no values"),
        (RESTAURANTS + "Fish, chips,british,east,1\n", "table.csv:7: this row has 5 cell(s) and the header has 4"),
        (RESTAURANTS + "Cut off,brit", "table.csv:7: this row has 2 cell(s)"),
        (RESTAURANTS.replace("Wok On", '"Wok On'), "table.csv:5: this row has 1 cell(s)"),
        (RESTAURANTS.replace("Thai O", '"Thai O').replace("Wok On", 'Wok 12"'), "table.csv:3: a quote here takes in"),
        (RESTAURANTS.replace("Wok", "Subtotal,3,3,3\nWok"), "table.csv:5: this looks like a total"),
        (RESTAURANTS.replace("phone", "phone,Food"), 'table.csv:1: two columns are called "food"'),
        (RESTAURANTS.replace("thai", "<any>"), 'table.csv:3: "<any>" has a meaning of its own'),
        (RESTAURANTS.replace("thai", "\x1b[2Jthai"), "holds a control character"),
        (RESTAURANTS + "Total,5,,\n", "table.csv:7: this looks like a total"),
        (
            RESTAURANTS.replace("phone\n", "phone\n,,,UK only\n"),
            "table.csv:2: this looks like a total, a note or a row",
        ),
    ],
)
def test_doubtful_table_is_refused_with_its_line(make_domain, table, message):
    with pytest.raises(AskwiseError, match=re.escape(message)):
        askwise.load_domain(make_domain(table=table))


text = st.text("ab北é,;|\"'{}=0", min_size=1, max_size=6)


@given(st.lists(st.lists(text, min_size=4, max_size=4), min_size=1, max_size=6), st.sampled_from(",;\t|"))
def test_whatever_a_spreadsheet_writes_reads_back(make_domain, rows, separator):
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows([["name", "food", "area", "phone"], *rows])
    assert cells(make_domain(table=file.getvalue())) == rows


cell = st.sampled_from(["a", "A", "b", "c", "", None])


@given(
    st.lists(st.fixed_dictionaries(dict.fromkeys("xyz", cell)), min_size=1, max_size=25),
    st.lists(st.lists(st.tuples(st.sampled_from("xyz"), st.sampled_from(["a", "B", "", "d"])), max_size=3), max_size=6),
)
def test_look_ups_agree_with_reading_every_row(rows, queries):
    table = Table({column: [row[column] for row in rows] for column in "xyz"})
    for query in map(tuple, queries):
        matching = [
            number
            for number, row in enumerate(rows)
            if all(row[column] is not None and row[column].lower() == value.lower() for column, value in query)
        ]
        assert table.find(query).tolist() == matching
        counts = Counter(rows[number]["z"] for number in matching if rows[number]["z"] is not None)
        assert table.commonest(query, "z") == max(counts, key=counts.get, default=None)
