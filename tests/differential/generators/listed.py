"""The differences of `docs/compatibility.md` that any query may show."""

import re
from collections.abc import Callable
from dataclasses import replace

from judge.compare import same_answer
from judge.model import Difference

LOW_CARDINALITY = re.compile(r"LowCardinality\((Nullable\(\w+\)|\w+(?:\([^()]*\))?)\)")


def listed_reason(difference: Difference) -> str | None:
    sql = difference.statement.sql
    if difference.got.error:
        return None
    if is_same_after(difference, lambda output: LOW_CARDINALITY.sub(r"\1", output)):
        return "LowCardinality in the type of a result"
    if is_same_after(difference, lambda output: re.sub(r"_subquery_\d+", "_subquery", output)):
        return "the number of a subquery in a column's name"
    if reads_default_date32(difference):
        return "the default of Date32"
    if "TOTALS" in sql and "group_by_use_nulls" in sql and is_same_after(difference, without_totals):
        return "WITH TOTALS under group_by_use_nulls"
    return None


def reads_default_date32(difference: Difference) -> bool:
    """Whether the query reads a table that an INSERT gave no value for a Date32."""
    dates: dict[str, list[str]] = {}
    defaulted = set()
    for statement in difference.setup:
        if created := re.match(r"CREATE TABLE (\w+)", statement.sql, re.IGNORECASE):
            dates[created[1]] = re.findall(r"(\w+) Date32\b", statement.sql)
            defaulted.discard(created[1])
        elif inserted := re.match(r"INSERT INTO (\w+) ?\(([^)]*)\)", statement.sql, re.IGNORECASE):
            left_out = {*dates.get(inserted[1], [])} - {*re.findall(r"\w+", inserted[2])}
            defaulted |= {inserted[1]} if left_out else set()
    return not defaulted.isdisjoint(re.findall(r"\w+", difference.statement.sql))


def is_same_after(difference: Difference, change: Callable[[str], str]) -> bool:
    expected, got = (replace(answer, output=change(answer.output)) for answer in (difference.expected, difference.got))
    return same_answer(expected, got, difference.statement.ordered)


def without_totals(output: str) -> str:
    return output[: output.removesuffix("\n").rfind("\n") + 1]
