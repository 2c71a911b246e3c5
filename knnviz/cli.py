"""The `knnviz` command. It imports only what the chosen command needs, so that `--help` is instant."""

import argparse
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from knnviz.errors import InputError

_COMMANDS = {
    "serve": "open the app (the default)",
    "inspect": "say how a file was read",
    "evaluate": "cross-validate, at k and at every k up to 50",
    "predict": "predict the rows of a second table, as CSV on standard output",
}
_DATA = "a path, or a built-in: iris, toy, dating, wine, penguins, car, adult or mpg"
_METRICS = "euclidean (default), manhattan, chebyshev, minkowski, cosine, dot, hamming or mahalanobis"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See {self.prog} --help.")


def _folds(text: str) -> int | str:
    return int(text) if text.isdecimal() else text


def _add_shared_options(parser: argparse.ArgumentParser) -> None:
    model = parser.add_argument_group("the model")
    model.add_argument("-k", type=int, help="how many neighbours vote (default 5)")
    model.add_argument("--metric", help=_METRICS)
    model.add_argument("-p", type=float, help="Minkowski's power, from 0.25 up (default 2)")
    model.add_argument("--weights", help="uniform (default) or distance")
    model.add_argument("--scaling", help="minmax (default), zscore or none")
    model.add_argument("--aggregate", help="for regression: mean (default) or median")
    table = parser.add_argument_group("the table; whatever is not given is guessed")
    table.add_argument("--target", metavar="COLUMN", help="the column to predict")
    table.add_argument("--task", help="classification or regression")
    table.add_argument("--features", metavar="A,B", help="exactly these columns")
    table.add_argument("--kind", action="append", metavar="COLUMN=KIND", help="number, category or ignore")
    table.add_argument("--order", action="append", metavar="COLUMN=A,B,C", help="categories, from low to high")
    table.add_argument("--header", action=argparse.BooleanOptionalAction, help="whether the first row holds names")
    table.add_argument("--skip", type=int, metavar="N", help="lines above the table")
    table.add_argument("--delimiter", metavar="C", help="one character, tab or whitespace")
    table.add_argument("--decimal", metavar="C", help="a point or a comma")
    table.add_argument("--encoding", help="such as utf-8, cp1252 or gbk")
    table.add_argument("--sheet", help="a workbook's sheet")
    table.add_argument("--missing", metavar="A,B", help="the texts that mean a missing value")


def parser() -> argparse.ArgumentParser:
    top = _Parser(prog="knnviz", description="k-nearest neighbours made visible. With no command, it opens the app.")
    choices = top.add_subparsers(dest="command", metavar="COMMAND")
    serve, inspect, evaluate, predict = (
        choices.add_parser(n, help=text, description=text) for n, text in _COMMANDS.items()
    )
    serve.add_argument("data", nargs="?", metavar="DATA", help=_DATA)
    serve.add_argument("--port", type=int, metavar="N", help="default: the first free one from 8501")
    serve.add_argument("--host", metavar="H", help="default 127.0.0.1; 0.0.0.0 lets the network in")
    serve.add_argument("--no-browser", action="store_true", help="do not open a browser")
    serve.add_argument("--lessons", metavar="FOLDER", help="check and add the lesson files in this folder")
    for command in (inspect, evaluate, predict):
        command.add_argument("data", metavar="DATA", help=_DATA)
    for command in (inspect, evaluate):
        command.add_argument("--json", action="store_true", help="print JSON")
    evaluate.add_argument("--folds", type=_folds, default="auto", metavar="N|loo", help="default 10; loo up to 30 rows")
    evaluate.add_argument("--no-shuffle", action="store_true", help="use contiguous blocks of rows")
    evaluate.add_argument("--holdout", type=float, metavar="SHARE", help="test on one split instead, such as 0.33")
    evaluate.add_argument("--seed", type=int, default=0, metavar="N", help="of the shuffle (default 0)")
    predict.add_argument("queries", metavar="QUERIES", help="a table with the same features, in any order")
    for command in (serve, inspect, evaluate, predict):
        _add_shared_options(command)
    return top


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if not words or words[0] not in (*_COMMANDS, "-h", "--help"):
        words.insert(0, "serve")
    try:
        options = parser().parse_args(words)
        from knnviz import commands

        getattr(commands, options.command)(options)
        sys.stdout.flush()
    except InputError as error:
        print("knnviz:", *str(error).splitlines(), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0
