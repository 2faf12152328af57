"""Recognisers' own JSON, in the shapes that their references give."""

import pytest

from askwise.confirm.hypotheses import read_response


def google(text, **fields):
    return {"alternatives": [{"transcript": text, "confidence": 0.8}], **fields}


def flux(event, text):
    words = [{"word": word, "confidence": 0.9 - at / 10} for at, word in enumerate(text.split())]
    return {"type": "TurnInfo", "event": event, "transcript": text, "words": words, "end_of_turn_confidence": 0.3}


AZURE_FAST = {
    "combinedPhrases": [{"channel": 0, "text": "Thai."}, {"channel": 1, "text": "Which food?"}],
    "phrases": [{"channel": 0, "text": "Thai.", "confidence": 0.7}, {"channel": 1, "text": "Which food?"}],
}


@pytest.mark.parametrize(
    ("response", "heard"),
    [
        ({"results": [google("thai", channel_tag=1), google("which food", channel_tag=2)]}, [("thai", 0.8)]),
        ([flux("Update", "tie"), flux("EagerEndOfTurn", "thai"), flux("EndOfTurn", "thai food")], [("thai food", 0.8)]),
        (AZURE_FAST, [("Thai.", 0.7)]),
        ({"combinedPhrases": [{"text": ""}], "phrases": []}, []),
        ({"metadata": {"totalBilledDuration": "2s"}}, []),
        ({"metadata": {"colour": "red"}}, None),
    ],
)
def test_response_is_read(response, heard):
    assert read_response(response) == heard
