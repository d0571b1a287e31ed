"""The differences on purpose that calls of functions can meet. `docs/compatibility.md` lists each."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass

from judge.model import Difference

LOW_CARDINALITY = re.compile(r"LowCardinality\((Nullable\(\w+(?:\([^()]*\))?\)|\w+(?:\([^()]*\))?)\)")
NUMBER = re.compile(r"(-?\d+(?:\.\d+)?(?:e-?\d+)?)")


@dataclass(frozen=True)
class Result:
    """The rows of `SELECT r, toTypeName(r)`."""

    values: list[str]
    type: str

    @staticmethod
    def of(output: str, is_grouped: bool) -> "Result":
        rows = [line.rsplit("\t", 1) for line in output.split("\n")[:-1]]
        values = [row[0] for row in rows]
        name = re.sub(r"(?<=\()\\n *|\\n *(?= )", "", rows[0][-1]) if rows else ""
        return Result(sorted(values) if is_grouped else values, LOW_CARDINALITY.sub(r"\1", name))


@dataclass(frozen=True)
class Case:
    sql: str
    expected: Result
    got: Result
    error: str

    def rows_agree(self, agree: Callable[[str, str], bool]) -> bool:
        """Whether each pair of values that differ beyond rounding passes `agree`, in some order of the groups."""
        expected, got = self.expected.values, self.got.values
        orders = [got, got[::-1]] if "GROUP BY" in self.sql else [got]
        tolerance = 1e-5 if "Float32" in self.sql + self.expected.type else 1e-8
        is_float = "Float" in self.expected.type
        return len(expected) == len(got) and any(
            all(
                left == right or (is_float and is_close(left, right, tolerance)) or agree(left, right)
                for left, right in zip(expected, order, strict=True)
            )
            for order in orders
        )


def is_close(expected: str, got: str, tolerance: float) -> bool:
    left, right = NUMBER.split(expected), NUMBER.split(got)
    # The sign of a zero is no matter of rounding.
    return left[::2] == right[::2] and all(
        {one, other} != {"0", "-0"} and math.isclose(float(one), float(other), rel_tol=tolerance, abs_tol=tolerance)
        for one, other in zip(left[1::2], right[1::2], strict=True)
    )


Test = Callable[[Case], bool]


def values(agree: Callable[[str, str], bool]) -> Test:
    """The types are the same, and the values as `agree` allows."""
    return lambda case: case.expected.type == case.got.type and case.rows_agree(agree)


def either(expected: str, got: str) -> Test:
    """Where the values differ, they match these patterns."""
    return values(lambda left, right: bool(re.fullmatch(expected, left) and re.fullmatch(got, right)))


def given(pattern: str, then: Test | None = None) -> Test:
    """The statement has the input that the difference is about."""
    allowed = then or values(lambda _left, _right: True)
    return lambda case: re.search(pattern, case.sql) is not None and allowed(case)


def but_for(pattern: str) -> Test:
    """The types and values are the same once the pattern is taken out."""

    def test(case: Case) -> bool:
        same_type = re.sub(pattern, "", case.expected.type) == re.sub(pattern, "", case.got.type)
        return same_type and case.rows_agree(lambda left, right: re.sub(pattern, "", left) == re.sub(pattern, "", right))

    return test


def nullable(expected: str = "", got: str = "") -> Test:
    """The types differ only by `Nullable`, and the values as the patterns allow."""

    def test(case: Case) -> bool:
        names = {re.sub(r"Nullable\(|\)", "", result.type) for result in (case.expected, case.got)}
        agree = lambda left, right: bool(re.fullmatch(expected, left) and re.fullmatch(got, right))  # noqa: E731
        return len(names) == 1 and case.expected.type != case.got.type and case.rows_agree(agree)

    return test


def refused(code: str) -> Test:
    return lambda case: code in case.error


def same_elements(left: str, right: str) -> bool:
    return sorted(left) == sorted(right)


HAS_NULL = r".*(\\N|NULL).*"
# A reason, the functions that it is about, and how to know it.
RULES: list[tuple[str, str, Test]] = [
    ("LowCardinality in a type, or a float's last digits", ".*", values(lambda _left, _right: False)),
    ("a float's last digits", "theilsU|sumMap.*|mapAdd|mapSubtract|covar.*|corr.*|regr_.*|skew.*", but_for(r"-(?=0\b(?!\.))")),
    ("exact distances on the Earth", "geoDistance|greatCircle.*", values(lambda left, right: is_close(left, right, 5e-3))),
    ("an array from a NULL is empty", ".*", given("NULL", either(r"[\[{].*", r"\[\]|\{\}"))),
    ("Nullable in a result", "uniqCombined", nullable(HAS_NULL, r".*\b0\b.*")),
    ("Nullable in a result", "intervalLengthSum|deltaSum.*|isIPAddressInRange", nullable(r".*\b0\b.*", HAS_NULL)),
    ("Nullable in a result", "multiply|divide|plus|minus|tuple.*|tumble|hop|L.*", nullable(r"\\N", r"\((NULL,?)+\)")),
    ("means and products do not wrap around", "arrayAvg|arrayProduct", given(r"\d{9}")),
    ("a multiple that overflows is an error", "lcm", given(r"\d{10}", refused("CANNOT_CONVERT_TYPE"))),
    ("the remainder of decimals is the true one", "modulo.*", given("Decimal")),
    ("an empty match splits no character", "replaceRegexpAll", given(r"[^\0-~].*'(a\*)?'|'(a\*)?'.*[^\0-~]")),
    ("a date that does not fit gives the default", r"toDate\w*OrDefault|accurateCast.*", given("'(19[0-6]|2[12])")),
    ("hours where clocks move by half of one", "dateDiff|age|toStartOf(Hour|Interval)|dateTrunc", given(r"(?i)(?=.*hour).*Lord_Howe")),
    ("avgWeighted keeps fractions", "avgWeighted", given(r"Float64.*Int\d|Int\d.*Float64")),
    ("intDiv is the true quotient", "intDiv.*|.*[mM]odulo.*", given(r"UInt.*\bInt|\bInt.*UInt")),
    ("a decimal that overflows is an error", "multiply|divide|plus|minus", given("9{20}", refused("DECIMAL_OVERFLOW"))),
    ("groupBitmap counts in a UInt64", "groupBitmap.*", but_for(r"Nullable\(|\)|(?<=UInt)\d+|\\N|NULL|\b0\b")),
    ("a quantile of no floats is NaN", "quantile.*", values(lambda left, right: re.sub(r"\b0\b(?!\.)", "nan", left) == re.sub(r"\b0\b(?!\.)", "nan", right))),
    ("an estimate", r"uniq|uniqCombined|ngram(Search|Distance).*|quantiles?DD", given(r"Int(128|256)|ngram|DD")),
    ("arrays keep their order", "groupArrayLast", values(same_elements)),
    ("NULL and NaN inside a value come last", "groupArraySorted|min|max|arg(And)?M..", given(r"(Array|Tuple|Map).*(Array|Tuple|Map)", given("NULL|nan"))),
    ("a Date32 that is left out is 1970-01-01", "groupArrayInsertAt|arrayShift.*|defaultValueOf.*", but_for("1900|1970")),
    ("sumKahan of an infinity", "sumKahan", but_for("nan|-?inf")),
    ("OrNull reads all that the conversion reads", r"(to|parse)DateTime(64)?(OrNull|OrZero)?|timestamp", given(r"2024-1-5|20240229|40\.123")),
    ("text with no digit is no number or time", r"toDecimal.*|toDateTime64.*|timestamp|.*(CAST|Cast).*", given("'-?'", lambda _: True)),
    ("leading zeros in an address are decimal", ".*IP.*", given("'01", lambda _: True)),
    ("a whole float fits a wide integer", "toU?Int(128|256)OrDefault|accurateCast.*", given(r"1e20.*Int(128|256)|Int(128|256).*1e20")),
    ("weeks before 1970 begin on Monday too", "dateDiff", given(r"'week'.*'19[0-6]")),
    ("a constant UInt64 counts as Int64", ".*", lambda case: "Variant(" in case.expected.type and "UInt64" in case.sql and case.rows_agree(lambda *_: False)),
    ("a bad constant is an error beside NULL too", ".*", lambda case: set(case.expected.values) == {r"\N"} and bool(case.error) and "ILLEGAL_TYPE" not in case.error),
]  # fmt: skip


def on_purpose(difference: Difference) -> str | None:
    sql, function = difference.statement.sql, difference.statement.subject
    expected, got = (Result.of(answer.output, "GROUP BY" in sql) for answer in (difference.expected, difference.got))
    case = Case(sql, expected, got, difference.got.error)
    return next((reason for reason, names, test in RULES if re.fullmatch(names, function) and test(case)), None)
