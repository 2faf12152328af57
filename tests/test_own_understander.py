"""`--understander`, and the recent turns that any understander sees."""

import re
from pathlib import Path

import pytest

import askwise
from askwise.agent.own_understander import own_understander

EXAMPLE = re.findall(
    r"```python\n(.*?)```", (Path(__file__).parent.parent / "docs/language-model.md").read_text(), re.S
)[-1]


@pytest.fixture(scope="module")
def folder(saved, make_domain):
    return saved(make_domain(), "script")


def test_manuals_example_chats(folder, cli, tmp_path):
    (tmp_path / "mine.py").write_text(EXAMPLE)
    printed = cli("chat", folder, "--understander", "mine.py:Usual", "--explain", lines=["the usual"]).stdout
    assert "heard  inform(food=thai)" in printed


@pytest.mark.parametrize(
    ("code", "name", "message"),
    [
        ("", "", "FILE.py:NAME"),
        ("Keypad = 1", ":Keypd", "Keypad"),
        ("Keypad = 1", ":Keypad", "gives no understander"),
        ("class Keypad:\n    async def understand(self, text, state): ...", ":Keypad", "ordinary method"),
        ("\n1 / 0", ":Keypad", r"ZeroDivisionError at .*own.py:2"),
        ("", "x.py:Keypad", "there is no file"),
    ],
)
def test_faulty_code_is_told_with_its_place(folder, tmp_path, code, name, message):
    (tmp_path / "own.py").write_text(code)
    with pytest.raises(askwise.AskwiseError, match=f"^--understander .*{message}"):
        own_understander(f"{tmp_path}/own.py{name}", askwise.Agent.load(folder))


def test_understander_sees_the_last_turns_across_snapshots_and_the_state_keeps_none(folder):
    class Listener:
        def understand(self, text, state):
            seen.append(state.recent)
            return [askwise.Meaning("wait")]

    agent, seen, said = askwise.Agent.load(folder), [], []
    agent.understander = Listener()
    chat = agent.start()
    for text in "one", "two \ud800", "x" * 2000, "four", "five":
        said += [("user", text[:600].replace("\ud800", "?")), ("agent", chat.reply(text).text)]
        chat = agent.restore(chat.snapshot())
    assert (seen[0], seen[-1]) == ((("agent", chat.greeting),), tuple(said[2:8]))
    assert chat.state.recent == ()
