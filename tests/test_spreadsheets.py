"""A cell means what Excel shows, and a row is on offer only if the table says so."""

import io
import re
import zipfile
from datetime import date, datetime, time, timedelta
from pathlib import Path

import pytest
from call_logs import make_rows, save
from hypothesis import given
from hypothesis import strategies as st
from workbooks import workbook

import askwise
from askwise import AskwiseError
from askwise.tables.sheets.cell_formats import shown

FILES = Path(__file__).parent / "data" / "cases" / "files"
PLACES = [["name", "area", "food"], ["Alder", "north", "Thai"], ["Birch", "south", "Greek"], ["Cedar", "north", "Thai"]]


def rows_of(domain):
    (task,) = domain.tasks.values()
    return [task.whole_row(row) for row in range(len(task.table))]


@pytest.fixture
def init(tmp_path):
    def run(name, content=None, **options):
        if content is not None:
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return askwise.init((FILES if content is None else tmp_path) / name, tmp_path / "d", overwrite=True, **options)

    return run


@pytest.fixture
def load(tmp_path):
    def run(content, keys="ask: [area]\ntell: [name]"):
        (tmp_path / "t.xlsx").write_bytes(content)
        (tmp_path / "domain.yaml").write_text(f"format: 2\ntable: t.xlsx\n{keys}\n")
        return askwise.load_domain(tmp_path)

    return run


@pytest.mark.parametrize(
    ("name", "count", "number", "cells"),
    [
        ("merged_pairs.xlsx", 8, 1, {"doctor": "Dr Birch", "day": "Monday", "time": "14:00"}),
        ("merged_header.xlsx", 8, 0, {"name": "Alder", "city": "Rome", "area": "north", "price": "cheap"}),
        ("merged_header2.xlsx", 8, 0, {"name": "Alder", "Opening hours to": "18:00"}),
        ("phone.xlsx", 8, 0, {"phone": "020 7946 0100"}),
        ("formats.xlsx", 8, 1, {"price": "$24.19", "discount": "25%", "phone": "(202) 555-0101", "rating": "3.7"}),
        ("formats.xlsx", 8, 0, {"start": "7:30 AM", "month": "May 2027", "duration": "1:30"}),
        ("errors.xlsx", 8, 0, {"name": "Alder", "phone": None}),
        ("errors.xlsx", 8, 2, {"name": "Cedar", "area": None}),
        ("units_row.csv", 8, 0, {"name": "Dr Alder", "price": "12.50"}),
        ("sheets_hidden_old.xlsx", 8, 0, {"name": "Alder New"}),
        ("hidden_col.xlsx", 7, 0, {"name": "Birch"}),
        ("available01.csv", 4, 0, {"doctor": "Dr Elm"}),
        ("availableYN.csv", 4, 0, {"doctor": "Dr Elm"}),
    ],
)
def test_table_is_read_as_it_is_shown_and_stays_so_in_an_agent(init, tmp_path, name, count, number, cells):
    rows = rows_of(init(name))
    assert (len(rows), {column: rows[number][column] for column in cells}) == (count, cells)
    askwise.train(tmp_path / "d", tmp_path / "agent", manager="rule")
    assert rows_of(askwise.Agent.load(tmp_path / "agent").domain) == rows


@pytest.mark.parametrize("name", ["cp1252.csv", "utf16.txt"])
def test_excels_own_text_formats_are_read(init, name):
    clean = (FILES / name).read_bytes().decode("cp1252" if name.endswith("csv") else "utf-16")
    assert not clean.isascii()
    assert rows_of(init(name)) == rows_of(init("clean.csv", clean))


def test_half_past_seven_in_the_morning_is_not_offered_for_the_evening(init, tmp_path):
    init("formats.xlsx", ask=["start"], tell=["name"])
    turn = askwise.train(tmp_path / "d", manager="rule").start().reply("at 7:30 pm")
    assert {row["start"] for row in turn.rows} == {"7:30 PM"}


ACCOUNTING = '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)'
US_PHONE = "[<=9999999]###\\-####;\\(###\\)\\ ###\\-####"


@pytest.mark.parametrize(
    ("value", "cell_format", "text"),
    [
        (1234.5, ACCOUNTING, "$1,234.50"),
        (0, ACCOUNTING, "$0"),
        (1234.5, "#,##0.00\\ [$€-407]", "1,234.50 €"),
        (9, "[$£-809]#,##0.00", "£9.00"),
        (2025550100, US_PHONE, "(202) 555-0100"),
        (5550100, US_PHONE, "555-0100"),
        (12345678, "00000\\-0000", "01234-5678"),
        (612345678, '0#" "##" "##" "##" "##', "06 12 34 56 78"),
        (612345678, "00\\.00\\.00\\.00\\.00", "06.12.34.56.78"),
        (2.5, "0", "3"),
        (1.005, "0.00", "1.01"),
        (0.125, "0.0%", "12.5%"),
        (0.5, "#.##", ".5"),
        (-3, "0;[Red]-0", "-3"),
        (-3, "0.0", "-3.0"),
        (3, 'General" km"', "3 km"),
        (250000, '0,"k"', "250k"),
        (0, '"Yes";;"No"', "No"),
        (5, ";;;", ""),
        (1234.5, "0.00E+00", "1234.5"),
        (0.1 + 0.2, "General", "0.3"),
        (datetime(2027, 5, 3, 14), "mm-dd-yy", "2027-05-03"),
        (datetime(2027, 5, 3), "dddd", "Monday"),
        (datetime(2027, 5, 3), "mmm-yy", "May 2027"),
        (datetime(2027, 5, 3, 9), "m/d/yy h:mm", "2027-05-03 09:00"),
        (datetime(2027, 5, 3, 0, 30), "h:mm AM/PM", "12:30 AM"),
        (time(17, 30), "h:mm:ss", "17:30"),
        (timedelta(hours=26), "[h]:mm", "26:00"),
    ],
)
def test_cell_formats(value, cell_format, text):
    assert shown(value, cell_format) == text


@given(
    st.one_of(st.integers(), st.floats(), st.datetimes(), st.times()),
    st.lists(st.sampled_from([*'0#?.,%;"\\[]$_*@-e+/dmyhs ', "[>1]", "General", "AM/PM"]), max_size=12).map("".join),
)
def test_any_format_gives_text(value, cell_format):
    assert isinstance(shown(value, cell_format), str)


@given(st.integers(0, 10**12), st.integers(0, 4))
def test_formatted_amount_is_the_rounded_amount(thousandths, decimals):
    text = shown(thousandths / 1000, '"$"#,##0' + f".{'0' * decimals}" * bool(decimals))
    assert abs(float(text[1:].replace(",", "")) - thousandths / 1000) <= 0.5001 * 10**-decimals + 1e-6


@pytest.mark.parametrize(
    ("column", "cells", "free"),
    [
        ("Status", ["Booked", "Free", "OPEN", "pending"], [1, 2]),
        ("status", ["booked", "", "taken", ""], [1, 3]),
        ("status", ["booked", "", "#REF!", ""], [1, 3]),
        ("is_available", ["TRUE", "FALSE", "", "TRUE"], [0, 3]),
        ("Available?", ["1.0", "0.0", "0.0", "1.0"], [0, 3]),
        ("booked", ["Y", "N", "", "x"], [1, 2]),
        ("SoldOut", ["yes", "no", "no", "yes"], [1, 2]),
        ("seats left", ["0", "3", "12", "0"], [1, 2]),
        ("in stock", ["0", "3", "12", "0"], [1, 2]),
        ("Booked by", ["Jo", "", "", "Al"], [1, 2]),
        ("patient", ["Jo", "", "", "Al"], [1, 2]),
        ("Tickets left", ["20", "SOLD OUT", "3", "0"], [0, 2]),
        ("Spaces", ["Full", "3", "1", "Full"], [1, 2]),
        ("Avail.", ["\u2713", "\u2717", "\u2713", "\u2713"], [0, 2, 3]),
        ("Sold", ["", "2026-12-12", "", ""], [0, 2, 3]),
        ("Out?", ["Y", "N", "N", "Y"], [1, 2]),
        ("Client", ["FREE", "", "Jo", "Al"], [0, 1]),
        ("available from", ["9:00", "10:00", "9:00", "10:00"], [0, 1, 2, 3]),
        ("free parking", ["yes", "no", "no", "yes"], [0, 1, 2, 3]),
    ],
)
def test_only_free_rows_are_on_offer(init, column, cells, free):
    lines = [f"{number},{['north', 'south'][number % 2]},{cell}" for number, cell in enumerate(cells)]
    domain = init("t.csv", "\n".join([f"id,area,{column}", *lines]))
    assert [int(row["id"]) for row in rows_of(domain)] == free


def test_unknown_statuses_are_asked_about(init):
    table = "name,area,status\nAlder,north,green\nBirch,south,red\nCedar,south,green\n"
    with pytest.raises(AskwiseError, match='--only "status=VALUE"'):
        init("t.csv", table)
    assert [row["name"] for row in rows_of(init("t.csv", table, only={"Status": "green"}))] == ["Alder", "Cedar"]


def test_diary_offers_its_empty_slots_with_their_one_date_and_dotted_times(init):
    table = "date,time,stylist,who for\n2027-05-04,9.30,Amy,Jo\n2027-05-04,14.30,Ben,\n2027-05-04,15.00,Ben,\n"
    assert init("t.csv", table).types == {"date": "date", "time": "time"}
    assert [row["time"] for row in rows_of(init("t.csv", table.replace("who for", "dog"), only={"dog": ""}))] == [
        "14:30",
        "15:00",
    ]
    assert len(rows_of(init("t.csv", table, only={"who for": "*"}))) == 3


def with_zero_for_formulas(content):
    """As XlsxWriter saves them."""
    source, saved = zipfile.ZipFile(io.BytesIO(content)), io.BytesIO()
    with zipfile.ZipFile(saved, "w") as archive:
        for name in source.namelist():
            archive.writestr(name, re.sub(rb"</f><v ?(/>|></v>)", b"</f><v>0</v>", source.read(name)))
    return saved.getvalue()


def filtered(sheet):
    sheet.auto_filter.ref = "A1:C4"
    sheet.auto_filter.add_filter_column(1, ["north"])
    sheet.row_dimensions[3].hidden = True


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("allbooked.csv", None, '"status" does not show any row to be free'),
        ("formula_nocache.xlsx", None, ":2: D2 holds a formula without its value"),
        ("t.xlsx", with_zero_for_formulas(workbook(A=[*PLACES, ["Dahl", "east", "=C2"]])), "C5 holds a formula"),
        ("t.xlsx", workbook(filtered, A=PLACES), ":3: a filter hides this row"),
        (
            "t.xlsx",
            workbook(lambda s: s.merge_cells("A3:C3"), A=[*PLACES[:2], ["New"], *PLACES[2:]]),
            ":3: this is a head",
        ),
        ("t.csv", "name,area,phone\nAlder,north,2.07946E+09\nBirch,south,1\n", ":2: 2.07946E.09 is a number with"),
        ("t.csv", "doctor,date\nDr Alder,46510\nDr Birch,46511\n", "46510, which is how a spreadsheet counts days"),
        ("t.csv", "class,capacity,booked\nYoga,12,1\nSpin,10,3\nJudo,5,0\n", '"booked" does not show any row to be'),
        ("t.csv", "event,price,tickets left\nJazz,$9,few\nQuiz,$5,0\n", '"tickets left" does not show'),
        ("t.csv", "date,time,name\n03/05/2027,9.30,Jo\n04/05/2027,14.30,\n", '"name" is filled in only some rows'),
        ("t.csv", "time,Monday,Tuesday\n09:00,Jo,\n10:00,,Al\n11:00,Di,Ed\n", '"monday" is filled in only some'),
        ("t.csv", "date,time,stylist\n2027-05-04,09:00,Ben\n,14:00,Amy\n", '"date" is empty in row 2 of the table'),
    ],
    ids=range(12),
)
def test_what_cannot_be_known_is_asked(init, name, content, message):
    with pytest.raises(AskwiseError, match=message):
        init(name, content)


def test_exponent_that_has_lost_nothing_is_written_out_and_a_missing_number_is_no_value(init):
    domain = init("t.csv", "name,area,price\nAlder,north,1.250E+01\nBirch,south,NaN\nCedar,south,9\n")
    assert [row["price"] for row in rows_of(domain)] == ["12.50", None, "9"]


def test_period_after_a_word_in_a_log_changes_nothing(tmp_path):
    rows = make_rows(40)
    clean = askwise.fit(save(tmp_path / "a.csv", rows), tmp_path / "a")
    rows[0] |= {"concept": "city.", "heard": f"{rows[0]['heard']}."}
    assert askwise.fit(save(tmp_path / "b.csv", rows), tmp_path / "b") == clean


def test_two_row_header_in_text_and_a_merged_title(init):
    table = "name,area,Adult,,Child,\n,,price,seats,price,seats\nAlder,north,$9,4,$5,2\nBirch,south,$8,3,$4,1\n"
    row = rows_of(init("t.csv", table, tell=["name", "adult price", "child price"]))[0]
    assert (row["name"], row["Adult price"], row["Child price"]) == ("Alder", "$9", "$5")
    titled = workbook(lambda sheet: sheet.merge_cells("A1:C1"), A=[["Where to eat"], *PLACES])
    assert [row["name"] for row in rows_of(init("t.xlsx", titled))] == ["Alder", "Birch", "Cedar"]


def test_domain_takes_the_visible_sheet_or_asks_which(load):
    hidden = (FILES / "sheets_hidden_old.xlsx").read_bytes()
    assert load(hidden).concepts["area"] == ["east", "west"]
    assert load(hidden, "ask: [area]\nsheet: '2026'").concepts["area"] == ["north", "south"]
    both = workbook(Old=PLACES, New=[PLACES[0], ["Dahl", "east", "Thai"]])
    with pytest.raises(AskwiseError, match="several tables with these columns: Old, New"):
        load(both)
    assert load(both, "ask: [area]\nsheet: new").concepts["area"] == ["east"]


def test_formula_in_a_column_that_is_not_used_does_no_harm(load):
    assert len(rows_of(load(workbook(A=[[*PLACES[0], "sum"], *([*row, "=1+1"] for row in PLACES[1:])])))) == 3


def test_fit_reads_every_sheet_of_logs(tmp_path):
    rows = make_rows(40)
    header, cells = list(rows[0]), [list(row.values()) for row in rows]
    sheets = {"January": [header, *cells[:30]], "Notes": [["Exported", date(2027, 3, 1)]], "February": [header]}
    sheets["February"] += [*cells[30:], ["", *cells[0][1:]]]
    (tmp_path / "log.xlsx").write_bytes(workbook(**sheets))
    fitted = askwise.fit(tmp_path / "log.xlsx", tmp_path / "policy")
    assert fitted["calls"] == 40
    assert fitted["skipped"] == [f"{tmp_path / 'log.xlsx'}:{len(sheets['February'])} of February: it has no call."]
    sheets["February"][0] = [name.replace("heard", "result") for name in header]
    (tmp_path / "log.xlsx").write_bytes(workbook(**sheets))
    with pytest.raises(AskwiseError, match='1 of February has no column "heard"'):
        askwise.fit(tmp_path / "log.xlsx", tmp_path / "other")


def test_timetable_is_asked_by_its_times_and_a_sparse_column_is_told(init, tmp_path):
    days = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday"]
    lines = [",".join(["trainID", "destination", "leaveAt", "arriveBy", "platform", *days])]
    for n in range(60):
        times = [f"{hour + n // 6:02}:{n % 6}5" for hour in (6, 7)]
        flags = [str(n >> bit & 1) for bit in range(6)]
        lines.append(",".join([f"T{n}", ["Ely", "Diss"][n % 2], *times, f"{n % 4}a" * (n % 5 == 0), *flags]))
    domain = init("t.csv", "\n".join(lines))
    assert list(domain.roles)[:3] == ["destination", "leaveat", "arriveby"]
    assert "platform" in domain.tasks["booking"].spec.tell
    chat = askwise.train(tmp_path / "d", manager="rule").start()
    assert "departure time, arrival time" in chat.greeting
    assert "arrival time" in chat.reply("what arrival times are there?").text
