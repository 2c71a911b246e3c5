"""The datasets that ship in data/."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from knnviz.errors import InputError
from knnviz.paths import HOME
from knnviz.tables.dataset import Dataset
from knnviz.tables.formats import read_table
from knnviz.tables.formats.table import Declared
from knnviz.tables.infer.assemble import assemble
from knnviz.tables.overrides import GUESS, Overrides, Task
from knnviz.tables.spelling import find_name
from knnviz.text.phrases import listed, quoted


class Builtin(NamedTuple):
    title: str
    noun: str  # what its rows are, in the plural
    description: str
    credit: str
    file: str
    declared: Declared
    task: Task = "classification"
    units: Mapping[str, str] = {}  # by column


_PRICES = ("low", "med", "high", "vhigh")
_CAR_ORDERS = {
    "buying": _PRICES,
    "maintenance": _PRICES,
    "doors": ("2", "3", "4", "5more"),
    "persons": ("2", "4", "more"),
    "boot": ("small", "med", "big"),
    "safety": ("low", "med", "high"),
}

BUILTINS = {
    "iris": Builtin(
        "Iris",
        "flowers",
        "Three species of iris, told apart by the size of their petals and sepals.",
        "Measured by Edgar Anderson, published by R. A. Fisher (1936).",
        "iris.csv",
        Declared("species"),
        units=dict.fromkeys(["sepal length", "sepal width", "petal length", "petal width"], "cm"),
    ),
    "toy": Builtin(
        "Toy set",
        "points",
        "Eight points in two classes, few enough to check by hand.",
        "Made up for teaching.",
        "toy.csv",
        Declared("class"),
    ),
    "dating": Builtin(
        "Dating (synthetic)",
        "dates",
        "Made-up dating profiles in which flyer miles drown out the other features until you normalize.",
        "Synthetic, after an example in Peter Harrington's Machine Learning in Action.",
        "dating.tsv",
        Declared("verdict"),
    ),
    "wine": Builtin(
        "Wine",
        "wines",
        "Three Italian cultivars, with thirteen chemical measurements on very different scales.",
        "M. Forina and others, through the UCI Machine Learning Repository.",
        "wine.csv",
        Declared("cultivar"),
    ),
    "penguins": Builtin(
        "Palmer Penguins",
        "penguins",
        "Three Antarctic species, with measurements, categories and a few gaps.",
        "Kristen Gorman and Palmer Station LTER; packaged by Horst, Hill and Gorman (2020). CC0.",
        "penguins.csv",
        Declared("species", ignored={"year": "it says when the bird was measured, not what it is like"}),
        units=dict.fromkeys(["bill length", "bill depth", "flipper length"], "mm") | {"body mass": "g"},
    ),
    "car": Builtin(
        "Car Evaluation",
        "cars",
        "Every combination of six ordered ratings, so equal distances are everywhere.",
        "Marko Bohanec and Blaž Zupan, through the UCI Machine Learning Repository.",
        "car.csv",
        Declared("acceptability", orders=_CAR_ORDERS),
    ),
    "adult": Builtin(
        "Adult",
        "people",
        "48,842 records of the 1994 US census: who earns more than $50,000 a year?",
        "Barry Becker and Ronny Kohavi, through the UCI Machine Learning Repository.",
        "adult.csv.gz",
        Declared("income", ignored={"fnlwgt": "it is the census's sampling weight, not a trait of the person"}),
    ),
    "mpg": Builtin(
        "Auto MPG",
        "cars",
        "The fuel economy of cars from 1970 to 1982: a number to predict, not a class.",
        "StatLib and Ross Quinlan (1993), through the UCI Machine Learning Repository.",
        "mpg.csv",
        Declared("mpg"),
        "regression",
        {"weight": "lb", "displacement": "in³", "acceleration": "s to 60 mph"},
    ),
    "digits": Builtin(
        "Handwritten digits",
        "digits",
        "Images of 8 × 8 pixels, each from 0 (paper) to 16 (ink), so every digit is a point in 64 dimensions.",
        "E. Alpaydin (1998), through the UCI Machine Learning Repository and scikit-learn.",
        "digits.csv.gz",
        Declared("digit"),
    ),
}


def load_builtin(key: str, overrides: Overrides = GUESS) -> Dataset:
    """A built-in dataset. The settings that say how to read a file do not apply to it."""
    if key not in BUILTINS:
        raise InputError(f"There is no built-in dataset {quoted(key)}. Choose from {listed(list(BUILTINS), 20)}.")
    builtin = BUILTINS[key]
    layout = Overrides(header=True, skip=0, delimiter="\t" if builtin.file.endswith(".tsv") else ",", encoding="utf-8")
    table = read_table((HOME / "data" / builtin.file).read_bytes(), layout, every_row=True)
    table = replace(table, reading=replace(table.reading, format="built-in"), declared=builtin.declared)
    has_own_target = overrides.target is None or find_name(overrides.target, [*table.columns]) == table.declared.target
    task = overrides.task or (builtin.task if has_own_target else None)
    return assemble(key, table, replace(overrides, task=task, decimal=".", missing=None))
