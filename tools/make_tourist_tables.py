"""Writes the tables of the bundled `tourist` domain. The towns are in Trentino; hotels and events are invented."""

import calendar
import csv
from pathlib import Path
from random import Random

TOWNS = [
    "Trento", "Rovereto", "Riva del Garda", "Arco", "Pergine", "Levico", "Cavalese", "Canazei", "Moena", "Predazzo",
    "Andalo", "Molveno", "Pinzolo", "Cles", "Mori", "Ala", "Lavis", "Folgaria", "Tesero", "Torbole",
]  # fmt: skip
CREATURES = ["Marmot", "Ibex", "Owl", "Trout", "Lynx", "Badger", "Hare", "Heron", "Fox", "Cricket"]
MOODS = ["Yawning", "Whistling", "Patient", "Velvet", "Dappled", "Punctual", "Humming", "Modest"]
THEMES = ["Cowbell", "Lantern", "Polenta", "Accordion", "Snowshoe", "Chestnut", "Kite", "Puppet", "Glacier", "Cider"]
OCCASIONS = ["Parade", "Derby", "Serenade", "Gala", "Jamboree", "Picnic", "Pageant", "Marathon", "Revue", "Ball"]


def hotels(rng):
    names = rng.sample([f"The {mood} {creature}" for mood in MOODS for creature in CREATURES], 80)
    prices = Random(2)
    yield "name", "town", "stars", "price_per_night"
    for town in TOWNS:
        for stars in sorted(rng.sample(range(1, 6), rng.randint(3, 4))):
            yield names.pop(), town, stars, f"€{30 * stars + 5 * prices.randint(2, 7)}"


def events(rng):
    titles = rng.sample([f"The Upside-Down {theme} {occasion}" for theme in THEMES for occasion in OCCASIONS], 100)
    days = Random(2)
    yield "title", "town", "month", "event_day"
    for town in TOWNS:
        for month in sorted(rng.sample(range(1, 13), rng.randint(4, 5))):
            yield titles.pop(), town, calendar.month_name[month], days.randint(8, 28)


if __name__ == "__main__":
    for rows in hotels, events:
        path = Path(__file__).parent.parent / f"src/askwise/bundled/tourist/{rows.__name__}.csv"
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file, lineterminator="\n").writerows(rows(Random(1)))
