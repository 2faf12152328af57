"""Fits the seconds of dialogue/lengths.py to simulated exchanges, as flite's voices say them.

python tools/speaking_time.py

It fits on some dialogues of each bundled domain, and reports the error on others.
"""

from itertools import cycle

import numpy as np

import askwise
from askwise.dialogue.agent_acts import as_spoken
from askwise.dialogue.lengths import count_values
from askwise.english.speaking.phrasing import Phrasing
from askwise.english.speaking.speaker import Speaker
from askwise.simulate.evaluation import simulate_dialogues
from askwise.speech import RATE
from askwise.speech.voices import FLITE_VOICES, load_voice

DOMAINS, DIALOGUES = ("movie", "tourist", "clinic", "salon"), 25


def timed_exchanges(agents, seed):
    """A row for each: 1, its values, and its seconds."""
    voices, rows = cycle(map(load_voice, FLITE_VOICES)), []
    for agent in agents:
        phrasing, speaker = Phrasing(agent.domain), Speaker(agent.domain)
        for transcript in simulate_dialogues(agent, DIALOGUES, seed):
            for exchange in transcript.exchanges[:-1]:
                texts, voice = (phrasing.turn(exchange.acts), speaker.say(exchange.user.said)), next(voices)
                seconds = sum(len(voice.speak(text)) for text in texts) / RATE
                rows.append((1, count_values(as_spoken(exchange.acts), exchange.user.said), seconds))
    return np.array(rows)


if __name__ == "__main__":
    agents = [askwise.train(domain, manager="random") for domain in DOMAINS]
    fitted, other = timed_exchanges(agents, 100), timed_exchanges(agents, 101)
    each = np.linalg.lstsq(fitted[:, :-1], fitted[:, -1])[0]
    errors, seconds = other[:, :-1] @ each - other[:, -1], other[:, -1]
    print(
        f"BASE_SECONDS, VALUE_SECONDS = {', '.join(f'{number:.2f}' for number in each)}, from {len(fitted)} exchanges"
    )
    print(f"{len(other)} others take {seconds.mean():.1f} s on average, and the fit is off by {abs(errors).mean():.1f}")
    print(f"It explains {1 - errors.var() / seconds.var():.0%} of their variance")
