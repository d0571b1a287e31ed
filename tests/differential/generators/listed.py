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
    if "TOTALS" in sql and "group_by_use_nulls" in sql and is_same_after(difference, without_totals):
        return "WITH TOTALS under group_by_use_nulls"
    return None


def is_same_after(difference: Difference, change: Callable[[str], str]) -> bool:
    expected, got = (replace(answer, output=change(answer.output)) for answer in (difference.expected, difference.got))
    return same_answer(expected, got, difference.statement.ordered)


def without_totals(output: str) -> str:
    return output[: output.removesuffix("\n").rfind("\n") + 1]
