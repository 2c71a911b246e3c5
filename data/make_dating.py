"""Writes dating.tsv, a synthetic set that shows why features need a common scale. Run: python data/make_dating.py

Two features separate the classes, but flyer miles are thousands of times larger than gaming time, so an unscaled
distance sees only them. Ice cream is noise.
"""

import random
from pathlib import Path
from statistics import NormalDist

ROWS = 1000
SEED = 1
# verdict -> flyer miles a year, percent of time spent gaming
CLASSES = {
    "just friends": (NormalDist(11_000, 9_000), NormalDist(4.0, 2.6)),
    "good match": (NormalDist(34_000, 10_000), NormalDist(12.8, 2.5)),
    "no spark": (NormalDist(57_000, 12_000), NormalDist(5.0, 2.8)),
}


def generate() -> str:
    uniform = random.Random(SEED).random  # the one method whose sequence Python keeps from version to version

    def draw(distribution: NormalDist) -> float:
        while (value := distribution.inv_cdf(uniform())) < 0:
            pass
        return value

    lines = ["flyer miles\tgaming time\tice cream\tverdict"]
    for _ in range(ROWS):
        verdict, (miles, gaming) = list(CLASSES.items())[int(uniform() * len(CLASSES))]
        lines.append(f"{draw(miles):.0f}\t{draw(gaming):.2f}\t{1.7 * uniform():.2f}\t{verdict}")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    Path(__file__).with_name("dating.tsv").write_text(generate(), encoding="utf-8", newline="\n")
