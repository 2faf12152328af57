"""Reading call logs."""

import json
import re

import numpy as np
import openpyxl
import pytest
from call_logs import as_csv, make_rows, save, with_confidence, without
from hypothesis import given
from hypothesis import strategies as st

import askwise
from askwise import AskwiseError
from askwise.confirm.log import ASKED, NO_CODE, NOTHING, VERIFIED, YES_CODE
from askwise.logs.reading import read_logs

ROWS = make_rows(60)
CLEAN = as_csv(ROWS)


def policy_of(*logs, **options):
    """The name of a policy's parts is a hash of all that was fitted."""
    folder = logs[0].parent / "policy"
    assert askwise.fit(logs, folder, overwrite=True, **options)["skipped"] == []
    return json.loads((folder / "policy.json").read_text(encoding="utf-8"))["parts"]


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return policy_of(save(tmp_path_factory.mktemp("clean") / "log.csv", CLEAN))


@pytest.mark.parametrize(
    "text",
    [
        as_csv(with_confidence(ROWS, lambda number: str(number).replace(".", ",")), delimiter=";"),
        as_csv(ROWS, delimiter="\t"),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("call,", "Call ,")
        .replace("prompted_value", "PROMPTED VALUE")
        .replace("yes", "Yes")
        .replace("ask", "ASK"),
        CLEAN + "\n,,,,,,,\n\n",
        "Calls, week 12\n\n" + CLEAN,
        as_csv([row | {"said": row["said"].upper()} if n > 60 else row for n, row in enumerate(ROWS)]),
        as_csv(without(ROWS, "prompted_value")),
        as_csv(without(ROWS, "prompt", "prompted_value", "turn")),
    ],
    ids=[
        "semicolons",
        "tabs",
        "windows",
        "case",
        "blank rows",
        "title",
        "value case",
        "no verified value",
        "no prompt",
    ],
)
def test_log_as_people_save_it_gives_the_same_policy(clean, tmp_path, text):
    assert policy_of(save(tmp_path / "log.csv", text)) == clean


def test_excel_json_lines_and_other_column_names_give_the_same_policy(clean, tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Notes"])
    sheet = workbook.create_sheet()
    for row in [
        ["Week 12"],
        [],
        list(ROWS[0]),
        *([value if value != "" else None for value in row.values()] for row in ROWS),
    ]:
        sheet.append(row)
    workbook.save(tmp_path / "log.xlsx")
    assert policy_of(tmp_path / "log.xlsx") == clean
    assert policy_of(save(tmp_path / "log.jsonl", "\n".join(map(json.dumps, ROWS)))) == clean
    renamed = save(tmp_path / "log.csv", CLEAN.replace("call,", "Session ID,").replace(",heard", ",asr"))
    assert policy_of(renamed, columns={"call": "session_id", "heard": "asr"}) == clean


def test_a_calls_rows_may_be_out_of_order_and_in_several_files(tmp_path):
    header = "call,turn,concept,heard\n"
    files = save(tmp_path / "a.csv", header + "1,10,x,c\n1,2,x,a\n"), save(tmp_path / "b.csv", header + "1,9,x,b\n")
    log = read_logs(files, {}, {}).log
    assert (log.heard.tolist(), log.chain.tolist()) == ([0, 1, 2], [0, 0, 0])


def test_three_columns_are_enough_and_yes_answers_the_value_before_it(tmp_path):
    text = "call,concept,heard\n1,city,Boston\n1,city,no\n1,city,\n1,city,Austin\n1,city,yes\n2,pets,yes\n3,pets,no\n"
    log = read_logs([save(tmp_path / "log.csv", text)], {}, {}).log
    assert log.values == [["Austin", "Boston"], ["no", "yes"]]
    assert log.heard.tolist() == [1, NO_CODE, NOTHING, 0, YES_CODE, 1, 0]
    assert log.prompt.tolist() == [ASKED, VERIFIED, ASKED, ASKED, VERIFIED, ASKED, ASKED]
    assert log.verifying[[1, 4]].tolist() == [1, 0]


def test_yes_and_no_are_values_of_a_concept_that_has_few_others_and_null_is_empty(tmp_path):
    text = "call,concept,heard\n" + "".join(
        f"{n},pets,{v}\n" for n, v in enumerate([*["yes", "no"] * 9, "maybe", "NULL"])
    )
    log = read_logs([save(tmp_path / "log.csv", text)], {}, {}).log
    assert (log.values, (log.heard >= 0).sum()) == ([["maybe", "no", "yes"]], 19)


def test_true_values_on_only_some_rows_are_not_taken_for_silence(tmp_path):
    some = [row | {"said": ""} if n % 3 else row for n, row in enumerate(make_rows(600))]
    assert not askwise.fit(save(tmp_path / "log.csv", some), tmp_path)["labelled"]
    slot = askwise.Confirmer.load(tmp_path).start("city")
    slot.hear("Denver", 0.98)
    assert slot.decide().probability > 0.9


def test_mapped_column_must_be_in_json_lines_too(tmp_path):
    with pytest.raises(AskwiseError, match='has "score"'):
        askwise.fit(save(tmp_path / "log.jsonl", json.dumps(ROWS[0])), tmp_path, columns={"confidence": "score"})


def test_nbest_list_gives_the_first_result_and_the_runners_up(tmp_path):
    row = {"call": 1, "concept": "city", "nbest": [["Boston", 0.3], ["Austin", 0.6]]}
    log = read_logs([save(tmp_path / "log.jsonl", json.dumps(row))], {}, {}).log
    assert (log.heard[0], log.confidence[0], log.runners[0, 0], log.runner_confidence[0, 0]) == (0, 0.6, 1, 0.3)


def test_rows_that_cannot_be_used_are_reported_with_their_lines(clean, cli, tmp_path):
    bad = {
        ",1,city,ask,,Austin,Austin,0.5": "it has no call",
        "x,1,city,ask,,Austin,Austin,high": "the confidence 'high' is not a number",
        "x,1,city,ask,,Austin,Austin,95": "a confidence is above 1, unlike the rest",
        "x,1,city,ask,,Austin,Austin,-3.2": "the confidence '-3.2' is not a number from 0",
        "x,1,city,chat,,Austin,Austin,0.5": "the prompt 'chat' is not ask, verify or open",
        "x,one,city,ask,,Austin,Austin,0.5": "the turn 'one' is not a number",
        "x,1,city,ask,,Austin,Austin,0,5": "this row has 9 cell(s)",
        CLEAN.splitlines()[1]: "it repeats an earlier row",
    }
    save(tmp_path / "log.csv", CLEAN + "\n".join(bad))
    done = cli("fit", "log.csv", "--out", "policy", "--json")
    for line, (reason, skipped) in enumerate(
        zip(bad.values(), json.loads(done.stdout)["skipped"], strict=True), len(ROWS) + 2
    ):
        assert skipped.startswith(f"log.csv:{line}: {reason}")
        assert skipped in done.stderr
    assert json.loads((tmp_path / "policy/policy.json").read_text(encoding="utf-8"))["parts"] == clean


def test_many_skipped_rows_are_listed_in_a_file(cli, tmp_path):
    save(tmp_path / "log.csv", CLEAN + "x,1,city,ask,,Austin,Austin,high\n" * 30)
    assert "Skipped 30 rows in all" in cli("fit", "log.csv", "--out", "policy").stderr
    assert len((tmp_path / "policy/skipped-in-fit.txt").read_text().splitlines()) == 30


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("log.csv", CLEAN.replace("heard", "herd"), 'log.csv:1 has no column "heard". Did you mean "herd"?'),
        ("log.csv", CLEAN.splitlines()[0], "there are no rows"),
        ("log.csv", as_csv(with_confidence(ROWS, lambda number: -number)), "Most rows of this file cannot be used"),
        ("log.csv", "call,concept,heard\n1,city,\n", "No value was ever heard"),
        ("log.jsonl", json.dumps(ROWS, indent=1), "log.jsonl:1: it is not one whole JSON object"),
        ("log.xlsx", CLEAN, "log.xlsx: cannot read the workbook"),
    ],
    ids=lambda value: value[-20:],
)
def test_unusable_log_is_refused(tmp_path, name, text, message):
    with pytest.raises(AskwiseError, match=re.escape(message)):
        askwise.fit(save(tmp_path / name, text), tmp_path / "policy")
    assert not (tmp_path / "policy").exists()


def test_our_own_transcripts_are_logs(tmp_path):
    askwise.train("tourist", tmp_path, manager="rule", real_dialogues=300)
    result = askwise.fit(tmp_path / "transcripts.jsonl", tmp_path / "policy")
    assert (result["calls"], result["labelled"], result["skipped"]) == (300, True, [])
    rates = {concept: each["error_rate"] for concept, each in result["concepts"].items()}
    assert rates == pytest.approx(
        {"activity": 0.2, "day": 0.29, "location": 0.33, "month": 0.2, "stars": 0.2}, abs=0.06
    )


words = st.sampled_from(["", "a", "B", "yes", "no"])
rows = st.fixed_dictionaries(
    {
        "call": st.sampled_from("12"),
        "concept": st.sampled_from("xy"),
        "prompt": st.sampled_from(["", "ask", "verify", "open"]),
        "prompted_value": words,
        "said": words,
        "heard": words,
        "goal": words,
        "confidence": st.sampled_from(["", "0", "0.5", "1"]),
        "nbest": st.sampled_from(["", "[]", '[["a", 0.5], ["no", 0.2], ["c", 0.1]]']),
    }
)


@given(st.lists(rows, min_size=1, max_size=12), st.booleans())
def test_any_small_log_gives_a_policy_that_decides(tmp_path_factory, drawn, labelled):
    folder = tmp_path_factory.mktemp("any")
    drawn = [*drawn, drawn[0] | {"heard": "a"}]
    askwise.fit(save(folder / "log.csv", drawn if labelled else without(drawn, "said", "goal")), folder)
    confirmer = askwise.Confirmer.load(folder)
    for concept, policy in confirmer.policies.items():
        slot = confirmer.start(concept)
        for heard in "a", askwise.NO, None, "B":
            slot.hear(heard, 0.7)
            assert slot.decide().reason
        assert np.isfinite(policy.policy.controller.asking).all()
        assert policy.policy.model.belief(slot.evidence).sum() == pytest.approx(1)
