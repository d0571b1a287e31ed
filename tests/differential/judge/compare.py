"""When two answers count as the same."""

import math
import re

from .model import Answer

FLOAT = re.compile(r"(?<![\d.])(\d+\.\d+(?:e-?\d+)?)")
# A float that shows fewer digits has been rounded by the query, or is exact.
FULL_PRECISION = range(14, 18)
TOLERANCE = 1e-9


def same_answer(expected: Answer, got: Answer, ordered: bool) -> bool:
    if expected.error or got.error:
        return bool(expected.error and got.error)
    left, right = expected.output.split("\n"), got.output.split("\n")
    if not ordered:
        left, right = sorted(left), sorted(right)
    return len(left) == len(right) and all(map(same_line, left, right))


def same_line(expected: str, got: str) -> bool:
    """Equal, but for the last digits of a float, which depend on the order of a sum and on the maths library."""
    left, right = FLOAT.split(expected), FLOAT.split(got)
    return left[::2] == right[::2] and all(map(same_number, left[1::2], right[1::2]))


def same_number(expected: str, got: str) -> bool:
    is_inexact = has_full_precision(expected) or has_full_precision(got)
    return expected == got or (is_inexact and math.isclose(float(expected), float(got), rel_tol=TOLERANCE))


def has_full_precision(number: str) -> bool:
    return "." in number and len(number.split("e")[0].replace(".", "").lstrip("0")) in FULL_PRECISION
