"""Made-up call logs, from a recogniser that mixes up Austin and Boston and whose confidence tells a lot."""

import csv
import io
from random import Random

CITIES = ["Austin", "Boston", "Chicago", "Denver", "Miami", "Zürich"]
COLUMNS = ["call", "turn", "concept", "prompt", "prompted_value", "said", "heard", "confidence"]


def confidence(right, rng):
    return round(rng.betavariate(6, 1.2) if right else rng.betavariate(2, 4), 3)


def make_rows(calls, seed=0):
    """An agent that verifies anything below 0.9, and asks again after a no."""
    rng, rows = Random(seed), []
    for number in range(calls):
        call, said, turn = f"c{seed}-{number}", rng.choice(CITIES), 0
        for _ in range(4):
            alike = {"Austin": "Boston", "Boston": "Austin"}.get(said) or rng.choice(CITIES)
            heard = alike if rng.random() < 0.2 else said
            sure = confidence(heard == said, rng)
            rows.append([call, turn := turn + 1, "city", "ask", "", said, heard, sure])
            if sure >= 0.9:
                break
            answer = heard == said
            understood = answer != (rng.random() < 0.04)
            words = ["yes" if each else "no" for each in (answer, understood)]
            rows.append(
                [call, turn := turn + 1, "city", "verify", heard, *words, confidence(answer == understood, rng)]
            )
            if understood:
                break
    return [dict(zip(COLUMNS, row, strict=True)) for row in rows]


def as_csv(rows, **options):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), lineterminator="\n", **options)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def save(path, rows):
    path.write_text(rows if isinstance(rows, str) else as_csv(rows), encoding="utf-8")
    return path


def without(rows, *columns):
    return [{key: value for key, value in row.items() if key not in columns} for row in rows]


def with_confidence(rows, change):
    return [row | {"confidence": change(row["confidence"])} for row in rows]
