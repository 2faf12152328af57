"""A table of 100,000 rows whose names and streets hardly repeat, and turns that are hard for it."""

import csv
from datetime import date, timedelta
from random import Random

import askwise
from askwise.nlu.words import common_words

ROWS = 100_000
SYLLABLES = [start + end for start in "bcdfglmnprstvz" for end in ("a", "e", "i", "o", "u", "an", "er", "il")]
ITALIAN = (
    "Buongiorno, vorrei prenotare un tavolo per quattro persone domani sera verso le otto, possibilmente vicino alla "
    "stazione centrale, perché arriviamo tardi con il treno e abbiamo anche due bambini piccoli. Grazie mille! "
)


def invented(rng, syllables=3):
    return "".join(rng.choices(SYLLABLES, k=syllables))


def make_agent(folder, rows=ROWS):
    rng, nouns = Random(0), common_words(3000)[500:]
    towns = [invented(rng).title() for _ in range(rows // 20)]
    with (folder / "table.csv").open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["id", "name", "town", "street", "food", "date", "time", "price"])
        for number in range(rows):
            name = f"{rng.choice(['Hotel', 'Casa', 'The'])} {invented(rng).title()} {rng.choice(nouns).title()}"
            when = date(2027, 1, 1) + timedelta(rng.randrange(365)), f"{rng.randrange(8, 22):02}:{rng.choice('03')}0"
            place = rng.choice(towns), f"{invented(rng, 2).title()} {invented(rng, 1)}ton Road"
            table.writerow([number, name, *place, rng.choice(nouns[:40]), *when, f"${rng.randrange(10, 300)}"])
    asked, told = ["town", "street", "food", "date", "time"], ["name", "price"]
    askwise.init(folder / "table.csv", folder / "domain", ask=asked, tell=told)
    return askwise.train(folder / "domain", folder / "agent", manager="rule")


def hard_turns(domain, rng):
    """By kind. The long ones are at the limit of 2,000 characters."""
    towns, streets, names = domain.concepts["town"], domain.concepts["street"], domain.row_names["name"]

    def long(word):
        return " ".join(word() for _ in range(1000))[:2000]

    def slip(word):
        at = rng.randrange(1, len(word))
        return word[:at] + rng.choice("aeiou") + word[at + 1 :]

    return {
        "a town": f"something in {rng.choice(towns)} please",
        "a slip": f"something in {slip(rng.choice(towns))} please",
        "a range": f"after {rng.randrange(1, 8)} pm in {rng.choice(['March', 'May'])}, under ${rng.randrange(20, 300)}",
        "the cheapest": rng.choice(["the cheapest one", "anything later?", "what else is there?", "any"]),
        "a question": rng.choice(["which streets are there?", "what towns do you have?", "how much is it?"]),
        "a refusal": f"not in {rng.choice(towns)}",
        "a common word": rng.choice(["road", "the hotel on the road", "casa"]),
        "Italian": ITALIAN,
        "unknown words": long(lambda: invented(rng, rng.randrange(2, 5))),
        "slips": long(lambda: slip(rng.choice(towns))),
        "towns": long(lambda: f"{rng.choice(towns)} or"),
        "streets": long(lambda: rng.choice(streets)),
        "names": long(lambda: rng.choice(names)),
        "common words": long(lambda: rng.choice(["road", "hotel", "casa", "not", "the", ","])),
        "figures": long(lambda: rng.choice([str(rng.randrange(40)), "May", "pm", "7:30", "under", "1/2/27", "$"])),
        "letters": long(lambda: rng.choice("abcdefg.,")),
        "one word": "".join(invented(rng) for _ in range(400))[:2000],
        "n-best": [(long(lambda: invented(rng))[:200], 0.04) for _ in range(20)],
    }
