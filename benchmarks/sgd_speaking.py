"""The simulated user speaks in people's sentences from Schema-Guided Dialogue, with its own values swapped in.

python benchmarks/sgd_speaking.py --data DIR --split NAME [--out FOLDER]

A sentence is taken if it does just one thing, and has no word that fewer than four services' users say, such as
"flight". What SGD has no sentence for keeps the default wording. `--out` keeps the phrasings files, for `askwise
evaluate --phrasings`. Success is compared with that in acts, on a clean channel and on the domain's own.
"""

import argparse
import json
import re
import tempfile
from collections import defaultdict
from pathlib import Path

from measure import ONE_TASK, Targets
from sgd_data import read_split

import askwise

FEWEST_SERVICES, DIALOGUES = 4, 1000
# Kinds of SGD's slots, by their names, and the bundled domains' slots of each kind.
KINDS = {
    "city": ("(.*_)?city(_of_event)?|location|area", ["city", "location"]),
    "date": (".*date", ["date"]),
    "time": (".*time", ["starttime"]),
    "name": (".*_name|title|genre|category", ["moviename", "theater", "theater_chain", "video_format"]),
    "price": ("price|fare|rent|total_price|ride_fare", ["price"]),
}
ACTS = {"AFFIRM": "yes", "NEGATE": "no", "THANK_YOU": "thanks", "GOODBYE THANK_YOU": "bye", "REQUEST_ALTS": "another"}


def user_turns(data, split):
    for service, (_, dialogues) in read_split(data, split).items():
        for dialogue in dialogues:
            for system, turn in zip([None, *dialogue["turns"][1::2]], dialogue["turns"][::2], strict=False):
                yield service, system["frames"][0]["actions"] if system else [], turn


def words_of(text):
    return set(re.findall(r"[a-z']+", re.sub(r"\{value}", "", text).lower()))


def sentences(data, split):
    """By the part of a phrasings file, and then by kind."""
    turns, services, found = list(user_turns(data, split)), defaultdict(set), defaultdict(lambda: defaultdict(dict))
    for service, _, turn in turns:
        for word in words_of(turn["utterance"]):
            services[word].add(service)
    for _, system, turn in turns:
        if each := classified(system, turn):
            part, kind, text = each
            if all(len(services[word]) >= FEWEST_SERVICES for word in words_of(text)):
                found[part][kind][text] = None
    return found


def classified(system, turn):
    (frame,), text = turn["frames"], turn["utterance"]
    names, first = " ".join(sorted(each["act"] for each in frame["actions"])), frame["actions"][0]
    if names in ACTS:
        is_answer = any(each["act"] == "CONFIRM" for each in system)
        return ("acts", ACTS[names], text) if is_answer or names not in ("AFFIRM", "NEGATE") else None
    kind = next((kind for kind, (pattern, _) in KINDS.items() if re.fullmatch(pattern, first["slot"])), None)
    if names == "REQUEST" and kind == "price":
        return "asks", kind, text
    if names == "INFORM" and kind and len(frame["slots"]) == 1:
        span, is_asked = frame["slots"][0], any(each["slot"] == first["slot"] for each in system)
        return (
            "answers" if is_asked else "says",
            kind,
            f"{text[: span['start']]}{{value}}{text[span['exclusive_end'] :]}",
        )
    return None


def phrasings(found, domain):
    """A sentence that gives a value unasked will do as an answer too. Any role can be answered as a name is."""
    file = {"format": 1, "acts": {name: [*texts] for name, texts in found["acts"].items()}}
    for part, from_parts in ("says", ["says", "answers"]), ("answers", ["says", "answers"]), ("asks", ["asks"]):
        known = domain.answerable if part == "asks" else domain.roles
        file[part] = {
            slot: texts
            for kind, (_, slots) in KINDS.items()
            for slot in slots
            if slot in known and (texts := [text for each in from_parts for text in found[each][kind]])
        }
    file["answers"]["default"] = [*found["answers"]["name"]]
    return file


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", required=True)
    parser.add_argument("--split", required=True)
    parser.add_argument("--out")
    given, targets = parser.parse_args(), Targets()
    found = sentences(given.data, given.split)
    print({part: sum(map(len, kinds.values())) for part, kinds in found.items()})
    with tempfile.TemporaryDirectory() as scratch:
        for name in "movie", "tourist":
            (path := Path(given.out or scratch, f"{name}.yaml")).write_text(
                json.dumps(phrasings(found, askwise.load_domain(name)))
            )
            agent = askwise.train(name, Path(scratch, name), settings=ONE_TASK)
            channels = {"its own channel": agent}
            if agent.domain.spec.simulation.noisy:
                channels["a clean channel"] = askwise.Agent.load(agent.folder, {"simulation.channel.error_scale": 0})
            for channel, each in channels.items():
                acts, text = (askwise.evaluate(each, DIALOGUES, phrasings=own)["success"] for own in (None, path))
                print(f"        {name} on {channel}: {acts:.3f} in acts, {text:.3f} in people's sentences")
                targets.check(f"{name} on {channel}: loss", acts - text, at_most=0.05)
    targets.exit()


if __name__ == "__main__":
    main()
