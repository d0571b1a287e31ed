"""The differences on purpose that calls of functions can meet. `docs/compatibility.md` lists each."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass

from judge.model import Difference

LOW_CARDINALITY = re.compile(r"LowCardinality\((Nullable\(\w+(?:\([^()]*\))?\)|\w+(?:\([^()]*\))?)\)")
# Marks a value of a type that the function's signatures do not name.
ODD_TYPE = "/* odd */"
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


def never(_left: str, _right: str) -> bool:
    return False


def matching(expected: str, got: str) -> Callable[[str, str], bool]:
    return lambda left, right: bool(re.fullmatch(expected, left) and re.fullmatch(got, right))


def given(pattern: str, then: Test | None = None) -> Test:
    """The statement has the input that the difference is about."""
    allowed = then or values(lambda _left, _right: True)
    return lambda case: re.search(pattern, case.sql) is not None and allowed(case)


def but_for(pattern: str) -> Test:
    """The types and values are the same once the pattern is taken out."""

    def test(case: Case) -> bool:
        same_type = re.sub(pattern, "", case.expected.type) == re.sub(pattern, "", case.got.type)
        return same_type and case.rows_agree(
            lambda left, right: re.sub(pattern, "", left) == re.sub(pattern, "", right)
        )

    return test


def nullable(expected: str, got: str) -> Test:
    """The types differ only by `Nullable`, and the values as the patterns allow."""

    def test(case: Case) -> bool:
        names = {re.sub(r"Nullable\(|\)", "", result.type) for result in (case.expected, case.got)}
        return len(names) == 1 and case.expected.type != case.got.type and case.rows_agree(matching(expected, got))

    return test


def refused(message: str) -> Test:
    return lambda case: re.search(message, case.error) is not None


def within(tolerance: float) -> Test:
    return values(lambda left, right: is_close(left, right, tolerance))


def anything(_case: Case) -> bool:
    return True


def zero_for_nan(left: str, right: str) -> bool:
    return re.sub(ZERO, "nan", left) == re.sub(ZERO, "nan", right)


def keeps_zero_sums(expected: str, got: str) -> bool:
    """Both are `([keys],[sums])`."""
    theirs, ours = (row.rsplit("],[", 1)[-1].removesuffix("])").split(",") for row in (expected, got))
    return "0" in theirs and [total for total in theirs if total != "0"] == ours


def has_two_scales(case: Case) -> bool:
    operands = set(re.findall(r"Decimal\(\d+, \d+\)|U?Int\d+", case.sql))
    return "Decimal" in case.sql and len(operands) > 1 and not case.error


def lacks_zone(case: Case) -> bool:
    without_zone = re.sub(r"(, )?\\'[\w/]+\\'", "", case.got.type).replace("()", "")
    return case.got.type != case.expected.type == without_zone


def is_variant_of_integers(case: Case) -> bool:
    return "Variant(" in case.expected.type and "UInt64" in case.sql and case.rows_agree(never)


def has_only_nulls(case: Case) -> bool:
    return set(case.expected.values) == set(case.got.values) == {r"\N"}


def fails_beside_nulls(case: Case) -> bool:
    return set(case.expected.values) == {r"\N"} and bool(case.error) and "ILLEGAL_TYPE" not in case.error


ZERO = r"\b0\b(?!\.)"
HAS_NULL = r".*(\\N|NULL).*"
HAS_ZERO = r".*\b0\b.*"
NESTED = r"(Array|Tuple|Map).*(Array|Tuple|Map)"
WIDE = "Int(128|256)"
ODD = re.escape(ODD_TYPE)
# A reason, the functions that it is about, and how to know it.
RULES: list[tuple[str, str, Test]] = [
    ("LowCardinality in a type, or a float's last digits", ".*", values(never)),
    ("the sign of a zero", "theilsU|arrayProduct|sumMap.*|map(Add|Subtract)", but_for(f"-(?={ZERO})")),
    ("the sign of a zero", "covar.*|corr.*|regr_.*|skew.*", but_for(f"-(?={ZERO})")),
    ("an order that SQL leaves open: that of the two zeros", ".*Sort.*|array(Top|Bottom)K", but_for(f"-(?={ZERO})")),
    ("sumKahan of an infinity", "sumKahan", but_for("nan|-?inf")),
    ("exact distances on the Earth", "geoDistance|greatCircle.*", within(5e-3)),
    ("an estimate", "uniq", given(WIDE)),
    ("an estimate", "ngram(Search|Distance).*", within(0.1)),
    ("an estimate", "ngram.*CaseInsensitive.*", given("[^ -~]")),
    ("an estimate", "quantiles?DD", within(0.03)),
    ("an estimate", "quantiles?(TDigest|Timing|BFloat16|DD).*", given(ODD, anything)),
    ("an array from a NULL is empty", ".*", given("NULL", values(matching(r"[\[{].*", r"\[\]|\{\}")))),
    ("Nullable in a result", "uniqCombined(64)?", nullable(HAS_NULL, HAS_ZERO)),
    ("Nullable in a result", "intervalLengthSum|deltaSum.*|isIPAddressInRange", nullable(HAS_ZERO, HAS_NULL)),
    ("Nullable in a result", "multiply|divide|plus|minus|tuple.*|tumble|hop|L.*", nullable(r"\\N", r"\((NULL,?)+\)")),
    ("means and products do not wrap around", "arrayAvg|arrayProduct", given(r"\d{9}")),
    ("avgWeighted keeps fractions", "avgWeighted", given(r"Float\d.*Int\d|Int\d.*Float\d")),
    ("intDiv is the true quotient", "intDiv.*|.*[mM]odulo.*", given(r"(?=.*\d{3})(?=.*UInt).*\bInt")),
    ("gcd is the true divisor", "gcd", given(r"(?=.*\d{20})(?=.*UInt).*\bInt")),
    ("a sum that wraps to zero drops its key", "sumMap.*WithOverflow", values(keeps_zero_sums)),
    ("the remainder of decimals is the true one", "modulo.*", has_two_scales),
    ("an overflow is an error", "multiply|divide|plus|minus", given("9{20}", refused("DECIMAL_OVERFLOW"))),
    ("an overflow is an error", "lcm", given(r"\d{10}", refused("CANNOT_CONVERT_TYPE"))),
    ("groupBitmap counts in a UInt64", "groupBitmap.*", but_for(rf"Nullable\(|\)|(?<=UInt)\d+|\\N|NULL|{ZERO}")),
    ("a constant UInt64 counts as Int64", ".*", is_variant_of_integers),
    ("a quantile of no floats is NaN", "quantile.*", values(zero_for_nan)),
    ("groupArrayLast keeps the order", "groupArrayLast", values(lambda left, right: sorted(left) == sorted(right))),
    ("NULL and NaN inside a value", "groupArraySorted|min|max|arg(And)?M..", given(NESTED, given("NULL|nan"))),
    ("a time keeps its zone", "groupUniqArray|largestTriangle.*|topK.*|approx_top.*|groupArrayIntersect", lacks_zone),
    ("the default Date32 is 1970-01-01", "groupArrayInsertAt|arrayShift.*|defaultValueOf.*", but_for("1900|1970")),
    ("a cast keeps what fits", ".*OrDefault|accurateCast.*", given(f"(?=.*{WIDE}).*(1e20|Decimal)")),
    ("a date does not wrap around", r"toDate\w*OrDefault|accurateCast.*", given("'(19[0-6]|2[12])")),
    ("a date does not wrap around", ".*OrDefault|accurateCast.*", given(rf"{ODD}.* AS \S*(Date|Time|Enum|IPv4)")),
    ("weeks before 1970 begin on Monday too", "dateDiff", given(r"'week'.*'19[0-6]")),
    ("clocks that move by half an hour", "dateDiff|age|toStartOf.*|dateTrunc", given(r"(?i)(?=.*hour).*Lord_Howe")),
    ("age goes by the true order of a repeated hour", "age", given("17299", values(matching("-?1", "0")))),
    ("the first midnight of 1970 is on that day", "toDateTime64", values(matching("1970-01-02.*", "1970-01-01.*"))),
    ("reading times", r"(to|parse)DateTime(64)?(OrNull|OrZero)?|timestamp", given(r"2024-1-5|20240229|40\.123")),
    ("text with no digit", "toDecimal.*|toDateTime64.*|timestamp|.*(CAST|Cast).*", given("'-?'", anything)),
    ("leading zeros in an address are decimal", ".*IP.*", given("'01", anything)),
    ("an empty match splits no character", "replaceRegexpAll", given(r"(?=.*[^ -~]).*'(a\*)?'")),
    (
        "a FixedString that ClickHouse takes only if it is NULL",
        "basename|(upper|lower)UTF8",
        given("FixedString", has_only_nulls),
    ),
    ("a bad constant is an error beside NULL too", ".*", fails_beside_nulls),
    ("a date, enum or address is no number", ".*", given(ODD, refused("ILLEGAL_TYPE|NO_COMMON|cannot be converted"))),
]


def on_purpose(difference: Difference) -> str | None:
    sql, function = difference.statement.sql, difference.statement.subject
    expected, got = (Result.of(answer.output, "GROUP BY" in sql) for answer in (difference.expected, difference.got))
    case = Case(sql, expected, got, difference.got.error)
    return next((reason for reason, names, test in RULES if re.fullmatch(names, function) and test(case)), None)
