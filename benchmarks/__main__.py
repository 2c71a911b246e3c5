"""`python -m benchmarks [--quick] [SUITE ...]` prints Markdown tables. Run it on an otherwise idle machine."""

import argparse
import statistics
import sys
from importlib import import_module

from benchmarks.harness import Result

SUITES = ("browser", "gestures", "regions", "curve", "predict", "reading", "commands", "scale", "site", "tour")


def _amount(value: float | None, unit: str) -> str:
    return "" if value is None else f"{value:,.{0 if value >= 20 else 1 if value >= 1 else 2}f} {unit}"


def _table(work: str, results: list[Result]) -> str:
    lines = [f"### {work}", "", "| Case | knnviz | Peer | Ratio |", "|---|--:|--:|--:|"]
    for result in results:
        ratio = _amount(result.ratio, "×").replace(" ", "")
        lines.append(
            f"| {result.case} | {_amount(result.ours, result.unit)} | {_amount(result.peer, result.unit)} | {ratio} |"
        )
    ratios = [result.ratio for result in results if result.ratio]
    if len(ratios) > 3:
        lines += ["", f"Geometric mean {statistics.geometric_mean(ratios):.1f}×; lowest {min(ratios):.1f}×."]
    return "\n".join(lines) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"any of {', '.join(SUITES)}; default: all")
    parser.add_argument("--quick", action="store_true", help="a few cases of each")
    options = parser.parse_args()
    for suite in options.suites or SUITES:
        by_work: dict[str, list[Result]] = {}
        for result in import_module(f"benchmarks.{suite}").run(options.quick):
            print(f"{result.work}, {result.case}: {_amount(result.ours, result.unit)}", file=sys.stderr)
            by_work.setdefault(result.work, []).append(result)
        for work, results in by_work.items():
            print(_table(work, results), flush=True)


if __name__ == "__main__":
    main()
