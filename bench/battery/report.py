"""Prints a suite's rows as a Markdown table, and its means beside their targets."""

from collections.abc import Iterable, Sequence
from statistics import fmean

Cell = str | int | float | bool
Row = dict[str, Cell]

# The mean ARI on planted groups may be this far below the mean recovery limit.
MAX_LIMIT_DISTANCE = 0.01
# Suite -> column -> minimum mean.
MIN_MEANS = {
    "shapes": {"ari": 0.78, "given_k": 0.87},
    "measured": {"ari": 0.56, "given_k": 0.58},
    "networks": {"ari": 0.44, "given_k": 0.53, "other_seed": 0.93},
}
# Suite -> minimum number of passing rows, and the number of rows that it refers to.
MIN_PASS_COUNTS = {"planted": (26, 28), "noise": (6, 6), "irregular": (11, 11)}


def format_cell(cell: Cell) -> str:
    if isinstance(cell, bool):
        return "yes" if cell else "**no**"
    return f"{cell:.3f}" if isinstance(cell, float) else str(cell)


def format_verdict(is_met: bool) -> str:
    return "met" if is_met else "**missed**"


def print_row(cells: Iterable[Cell]) -> None:
    print("| " + " | ".join(map(format_cell, cells)) + " |", flush=True)


def print_header(columns: Sequence[str]) -> None:
    print()
    print_row(columns)
    print("|---" * len(columns) + "|")


def print_summary(suite: str, rows: Sequence[Row]) -> None:
    score_columns = [column for column, cell in rows[0].items() if isinstance(cell, float)]
    means = {column: fmean(float(row[column]) for row in rows) for column in score_columns}
    min_means = {"ari": means["limit"] - MAX_LIMIT_DISTANCE} if "limit" in means else MIN_MEANS.get(suite, {})
    print_header(["summary", "result", "target", "verdict"])
    for column, mean in means.items():
        target = min_means.get(column)
        comparison = ["-", "-"] if target is None else [f"{target:.3f}", format_verdict(mean >= target)]
        print_row([f"mean {column}", mean, *comparison])
    if suite in MIN_PASS_COUNTS:
        min_pass_count, row_count = MIN_PASS_COUNTS[suite]
        pass_count = sum(bool(row["passes"]) for row in rows)
        verdict = format_verdict(pass_count >= min_pass_count)
        if pass_count < min_pass_count <= pass_count + row_count - len(rows):
            verdict = "undecided: rows were left out"
        print_row(["rows that pass", f"{pass_count} of {len(rows)}", f"{min_pass_count} of {row_count}", verdict])


def print_suite(title: str, suite: str, rows: Iterable[Row]) -> None:
    """Print each row as soon as it is computed, and then the summary. Print nothing without rows."""
    printed_rows: list[Row] = []
    for row in rows:
        if not printed_rows:
            print(f"\n### {title}")
            print_header(list(row))
        print_row(row.values())
        printed_rows.append(row)
    if printed_rows:
        print_summary(suite, printed_rows)
