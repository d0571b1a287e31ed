"""The differences of `docs/compatibility.md` that any query may show."""

import re
from collections.abc import Callable
from dataclasses import replace

from judge.compare import same_answer
from judge.model import Difference

LOW_CARDINALITY = re.compile(r"LowCardinality\((Nullable\(\w+\)|\w+(?:\([^()]*\))?)\)")
LAMBDA_WITH_SUBQUERY = re.compile(r"-> \w+ IN \(SELECT .*\), \[")
ELEMENT_NAMED_AS_PARAMETER = re.compile(r"ARRAY JOIN \w+\((\w+) -> .* AS \1\b")
SUBQUERY_AS_KEY = re.compile(r"\(SELECT max.*? AS q\) AS (\w+) .*GROUP BY .*(?<!\.)\b\1\b")
TUPLE_OF_FRACTIONS = re.compile(r"toDateTime64.*milliseconds \) IN \( ?SELECT")


def listed_reason(difference: Difference) -> str | None:
    sql = difference.statement.sql
    if "cannot be used in WHERE" in difference.got.error and re.search(r"WHERE \w+ \S+ \(SELECT max", sql):
        return "an aggregate or a window function in a WHERE that is always NULL"
    if difference.got.error:
        is_cyclic = "CYCLIC_ALIASES" in difference.got.error and ELEMENT_NAMED_AS_PARAMETER.search(sql)
        return "an alias does not see the parameter of a lambda" if is_cyclic else None
    if is_same_after(difference, lambda output: LOW_CARDINALITY.sub(r"\1", output)):
        return "LowCardinality in the type of a result"
    if is_same_after(difference, lambda output: re.sub(r"_subquery_\d+", "_subquery", output)):
        return "the number of a subquery in a column's name"
    if "(SELECT count(" in sql and is_same_after(difference, lambda output: output.replace("\\N", "0")):
        return "a correlated count() over no rows"
    if LAMBDA_WITH_SUBQUERY.search(sql) and "[]" in difference.expected.output:
        return "IN with a subquery, in a lambda over a constant array"
    if TUPLE_OF_FRACTIONS.search(sql) and "Nullable" in sql:
        return "a tuple with a Nullable DateTime64 on the left of IN"
    if "APPLY" in sql and is_same_after(difference, lambda output: re.sub(r"\(\w\.(?=[a-z]\))", "(", output)):
        return "the name of an ALIAS column under APPLY"
    if reads_default_date32(difference):
        return "the default of Date32"
    if SUBQUERY_AS_KEY.search(sql) and re.search("TOTALS|ROLLUP|CUBE|GROUPING SETS", sql):
        return "a scalar subquery as a key of subtotals"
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
