"""The `knnviz` command. It imports only what the chosen command needs, so that `--help` is instant."""

import argparse
import atexit
import gc
import os
import re
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

from knnviz.errors import InputError

_COMMANDS = {
    "serve": "open the app (the default)",
    "site": "write the whole explorer as a static site, which needs no Python server",
    "inspect": "say how a file was read",
    "evaluate": "cross-validate or test, at k and at every k up to 50",
    "predict": "predict the rows of a second table, as CSV on standard output",
}
_OF_THE_SERVER = ("command", "port", "host", "no_browser")
_DATA = "a path, or a built-in: iris, toy, dating, wine, penguins, car, adult, mpg or digits"
_METRICS = "euclidean (default), manhattan, chebyshev, minkowski, cosine, dot, hamming or mahalanobis"


class _Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self._negative_number_matcher = re.compile(r"-\.?\d")  # so that --missing -999,-1 is a value

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See {self.prog} --help.")


def _folds(text: str) -> int | str:
    return int(text) if text.isdecimal() else text


def _add_shared_options(parser: argparse.ArgumentParser) -> None:
    model = parser.add_argument_group("the model")
    model.add_argument("-k", type=int, help="how many neighbours vote (default 5; less on a tiny table)")
    model.add_argument("--metric", help=_METRICS)
    model.add_argument("-p", type=float, help="Minkowski's power, from 0.25 up (default 2)")
    model.add_argument("--weights", help="uniform (default), distance or inverse-square")
    model.add_argument("--ties", help="for a tied vote: nearest (default), smaller-k, first or abstain")
    model.add_argument("--scaling", help="minmax (default), zscore or none")
    model.add_argument("--aggregate", help="for regression: mean (default) or median")
    table = parser.add_argument_group("the table; whatever is not given is guessed")
    table.add_argument("--target", metavar="COLUMN", help="the column to predict")
    table.add_argument("--task", help="classification or regression")
    table.add_argument("--features", metavar="A,B", help="exactly these columns")
    table.add_argument("--kind", action="append", metavar="COLUMN=KIND", help="number, category, feature or ignore")
    table.add_argument("--order", action="append", metavar="COLUMN=A,B,C", help="categories, from low to high")
    table.add_argument("--keep-lines", metavar="N,N", help="bring back the rows on these lines")
    table.add_argument("--drop-lines", metavar="N,N", help="leave out the rows on these lines")
    table.add_argument("--drop-copies", action="store_true", default=None, help="leave out rows that repeat others")
    table.add_argument("--images", action=argparse.BooleanOptionalAction, help="whether rows are square images")
    _add_reading_options(table, "--")


def _add_reading_options(table: "argparse._ArgumentGroup", prefix: str) -> None:
    table.add_argument(
        f"{prefix}header", action=argparse.BooleanOptionalAction, help="whether the first row holds names"
    )
    table.add_argument(f"{prefix}skip", type=int, metavar="N", help="lines above the table")
    table.add_argument(f"{prefix}delimiter", metavar="C", help="one character, tab or whitespace")
    table.add_argument(f"{prefix}decimal", metavar="C", help="a point or a comma")
    table.add_argument(f"{prefix}encoding", help="such as utf-8, cp1252 or gbk")
    table.add_argument(f"{prefix}sheet", help="a workbook's sheet")
    table.add_argument(f"{prefix}missing", metavar="A,B", help="more codes for a missing value, such as -999")
    table.add_argument(f"{prefix}not-missing", metavar="A,B", help="values that only look missing, such as NA")


def parser() -> argparse.ArgumentParser:
    top = _Parser(prog="knnviz", description="k-nearest neighbours made visible. With no command, it opens the app.")
    choices = top.add_subparsers(dest="command", metavar="COMMAND")
    serve, site, inspect, evaluate, predict = (
        choices.add_parser(n, help=text, description=text) for n, text in _COMMANDS.items()
    )
    site.add_argument("folder", metavar="FOLDER", help="where to write it: a new folder, or one that it wrote before")
    for command in (serve, site):
        command.add_argument("data", nargs="?", metavar="DATA", help=_DATA)
        command.add_argument("--lessons", metavar="FOLDER", help="check and add the lesson files in this folder")
    serve.add_argument("--port", type=int, metavar="N", help="default: the first free one from 8501")
    serve.add_argument("--host", metavar="H", help="default 127.0.0.1; 0.0.0.0 lets the network in")
    serve.add_argument("--no-browser", action="store_true", help="do not open a browser")
    for command in (inspect, evaluate, predict):
        command.add_argument("data", metavar="DATA", help=_DATA)
    for command in (inspect, evaluate):
        command.add_argument("--json", action="store_true", help="print JSON")
    evaluate.add_argument("--folds", type=_folds, default="auto", metavar="N|loo", help="default 10; loo up to 30 rows")
    evaluate.add_argument("--no-shuffle", action="store_true", help="use contiguous blocks of rows")
    evaluate.add_argument("--holdout", type=float, metavar="SHARE", help="test on one split instead, such as 0.33")
    evaluate.add_argument("--holdout-from", metavar="WHERE", help="random (default), first or last rows")
    evaluate.add_argument("--test", metavar="FILE", help="test on a second, labelled table instead")
    evaluate.add_argument("--test-rows", metavar="COLUMN=A,B", help="test on the rows with these values instead")
    evaluate.add_argument(
        "--study", choices=["folds", "luck", "optimism"], action="append",
        help="also report each fold's score, 100 random splits, or k chosen on validation rows",
    )  # fmt: skip
    evaluate.add_argument("--seed", type=int, default=0, metavar="N", help="of the shuffle (default 0)")
    predict.add_argument(
        "queries", nargs="?", metavar="QUERIES", help="a table with the same features; default: DATA's unlabelled rows"
    )
    for command in (serve, site, inspect, evaluate, predict):
        _add_shared_options(command)
    for command, title, prefix in ((predict, "QUERIES", "--queries-"), (evaluate, "the --test table", "--test-")):
        second = command.add_argument_group(f"{title}; whatever is not given follows DATA, or is guessed")
        _add_reading_options(second, prefix)
        second.add_argument(
            f"{prefix}percent", action=argparse.BooleanOptionalAction, help="whether 0.5 stands for 50%%"
        )
    return top


def _start_quickly() -> None:
    """Imports are most of a short command, and of the server's start. This must come before NumPy loads."""
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")  # idle BLAS threads sleep, where they would spin
    gc.set_threshold(50_000)  # imports make many objects, and little garbage to search them for
    atexit.register(gc.freeze)  # and they need no last search at exit


def _serve(options: argparse.Namespace) -> None:
    """With nothing to check first, the server starts before NumPy loads."""
    from knnviz.hosts.streamlit.launch import launch

    course = None
    if any(value is not None for name, value in vars(options).items() if name not in _OF_THE_SERVER):
        from knnviz.commands import course_of
        from knnviz.hosts.streamlit import setup

        setup.use(course := course_of(options))
    launch(options.port, options.host, not options.no_browser, has_file=bool(course and course.file))


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if not words or words[0] not in (*_COMMANDS, "-h", "--help"):
        words.insert(0, "serve")
    try:
        options, rest = (top := parser()).parse_known_args(words)
        if rest and options.command == "predict" and options.queries is None and not rest[0].startswith("-"):
            options.queries = rest.pop(0)  # argparse gives up on an optional name once an option comes before it
        if rest:
            top.error(f"unrecognized arguments: {' '.join(rest)}")
        if argv is None:  # the process is ours
            _start_quickly()
        if options.command == "serve":
            _serve(options)
        else:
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
