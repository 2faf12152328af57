"""Writes the showings of the bundled `movie` domain. Titles, cinemas and chains are invented."""

import csv
from pathlib import Path
from random import Random

TITLES = [
    "The Lantern Accountant", "Orbit of Moths", "Nine Wet Tuesdays", "Captain Marmalade", "The Quiet Glacier Heist",
    "Paper Wolves of Delmar", "Salt and Semaphore", "Return to Quillmoor", "The Understudy Robot", "Velvet Avalanche",
    "My Uncle the Lighthouse", "Gravel Sonata",
]  # fmt: skip
CINEMAS = [  # theater, chain, city, state, zip, part of town
    ("Brightreel Harbor 8", "Brightreel", "Seattle", "Washington", "98101", "downtown"),
    ("Moonquill Northgate", "Moonquill", "Seattle", "Washington", "98125", "on the north side"),
    ("The Copper Heron", "Copper Screens", "Seattle", "Washington", "98116", "by the water"),
    ("Brightreel Rosewalk 12", "Brightreel", "Portland", "Oregon", "97205", "downtown"),
    ("The Copper Finch", "Copper Screens", "Portland", "Oregon", "97217", "on the north side"),
    ("Moonquill Wharf", "Moonquill", "Boston", "Massachusetts", "02110", "by the water"),
    ("Brightreel Lamplight 6", "Brightreel", "Boston", "Massachusetts", "02108", "downtown"),
    ("Moonquill Pecan Yard", "Moonquill", "Austin", "Texas", "78701", "downtown"),
    ("The Copper Armadillo", "Copper Screens", "Austin", "Texas", "78758", "on the north side"),
]
DATES = ["today", "tomorrow", "Friday", "Saturday"]
TIMES = ["1:00 pm", "3:30 pm", "6:10 pm", "7:30 pm", "8:45 pm", "10:00 pm"]
PRICES = {"2D": (9, 12), "3D": (12, 15), "large format": (15, 18)}  # in the afternoon and in the evening
HEADER = "moviename,theater,theater_chain,city,state,zip,distanceconstraints,date,starttime,video_format,price"


def showings(rng):
    for cinema in CINEMAS:
        for title in rng.sample(TITLES, 6):
            for date in rng.sample(DATES, 3):
                for time in sorted(rng.sample(TIMES, rng.randint(2, 3)), key=TIMES.index):
                    video_format = rng.choices(list(PRICES), weights=(3, 2, 1))[0]
                    yield title, *cinema, date, time, video_format, f"${PRICES[video_format][TIMES.index(time) > 1]}"


if __name__ == "__main__":
    path = Path(__file__).parent.parent / "src/askwise/bundled/movie/showings.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows([HEADER.split(","), *showings(Random(1))])
