"""Calls of every function and aggregate, over every type that it takes and with edge values.

The arguments after `functions` are patterns for the names to call. Functions whose result is random, or tells of the
machine, the moment or a file, have no line in `functions_signatures.txt` and are never called.
"""

import re
from collections.abc import Iterator
from random import Random

from judge.model import Statement

from . import functions_values as values
from .functions_differences import ODD_TYPE, on_purpose
from .functions_signatures import Drawing, Signature, signatures
from .functions_values import Type

__all__ = ["on_purpose", "scripts"]

STATEMENTS_IN_A_SCRIPT = 1000
SHARE_OF_ODD_TYPES = 0.02
# Their rows come in an order that SQL leaves open.
UNORDERED = re.compile(
    r"groupUniqArray|groupArrayIntersect|topK.*|approx_top.*|array(Intersect|Union|SymmetricDifference)"
)


def scripts(random: Random, arguments: list[str]) -> Iterator[list[Statement]]:
    wanted = re.compile("|".join(arguments) or ".*")
    by_function = [found for found in signatures().values() if wanted.fullmatch(found[0].function)]
    # A function that can be called in more ways is called more often, and so is an aggregate, for its combinators.
    choices = [signature for found in by_function for signature in found * (2 if found[0].is_aggregate else 1)]
    while True:
        # With a seed for each statement, a change to one signature leaves the other statements as they are.
        seeds = [random.getrandbits(64) for _ in range(STATEMENTS_IN_A_SCRIPT)]
        yield [statement(Random(seed), choices[seed % len(choices)]) for seed in seeds]


def statement(random: Random, signature: Signature) -> Statement:
    make = aggregate if signature.is_aggregate else scalar
    return Statement(make(random, signature), subject=signature.function)


def given(random: Random, patterns: tuple[str, ...]) -> Iterator[str]:
    for pattern in patterns:
        if pattern.endswith("?") and random.random() < 0.5:
            return
        yield pattern


def constant(random: Random, drawn: Type | str) -> str:
    if isinstance(drawn, str):
        return drawn
    literal = drawn.draw(random)
    return literal if drawn.name == "String" else drawn.cast(literal)


def column(random: Random, drawn: Type, rows: int) -> str:
    """A value for each row of `numbers(rows)`."""
    literals = ", ".join(drawn.draw(random) for _ in range(rows))
    picked = f"{values.array(drawn).cast(f'[{literals}]')}[number + 1]"
    is_low = "String" in drawn.name and drawn.is_scalar and random.random() < 0.15
    return f"toLowCardinality({picked})" if is_low else picked


def perhaps_nullable(random: Random, drawn: Type) -> Type:
    return values.nullable(drawn) if random.random() < 0.12 else drawn


def perhaps_odd(random: Random, drawn: Type) -> Type:
    """Now and then a type that no signature names, in case the function takes it."""
    if random.random() >= SHARE_OF_ODD_TYPES:
        return drawn
    odd = random.choice(values.ODD)
    return Type(odd.name, lambda random: f"{odd.draw(random)} {ODD_TYPE}")


def spelling(random: Random, signature: Signature) -> str:
    return random.choice(signature.aliases) if signature.aliases and random.random() < 0.1 else signature.function


def shown(function: str, call: str) -> str:
    """The columns that show a call's result and its type."""
    if UNORDERED.fullmatch(function):
        is_nested = re.search(r"(ForEach|Resample)\(", call)
        call = f"arrayMap(part -> arraySort(part), {call})" if is_nested else f"arraySort({call})"
    if re.fullmatch(r"bitmap(And|Andnot|Or|Xor|Build|Subset\w+|Transform)|subBitmap|bitmapToArray", function):
        call = f"arraySort({call if function == 'bitmapToArray' else f'bitmapToArray({call})'})"
    return f"{call} AS r, toTypeName(r)"


def scalar(random: Random, signature: Signature) -> str:
    drawing = Drawing(random)
    share_of_columns = random.choice([0, 0.5, 1])
    rows = 3
    arguments = []
    for pattern in given(random, signature.arguments):
        drawn = drawing.argument(pattern)
        if isinstance(drawn, str) or pattern.startswith("!"):
            arguments.append(constant(random, drawn))
            continue
        if not pattern.startswith("^"):
            drawn = perhaps_nullable(random, perhaps_odd(random, drawn))
        is_column = random.random() < share_of_columns
        arguments.append(column(random, drawn, rows) if is_column else constant(random, drawn))
    call = f"{spelling(random, signature)}({', '.join(arguments)})"
    source = f" FROM numbers({rows})" if "[number + 1]" in call else ""
    return f"SELECT {shown(signature.function, call)}{source}"


def aggregate(random: Random, signature: Signature) -> str:
    drawing = Drawing(random)
    rows = random.choice([1, 2, 4, 6, 6])
    parameters = [constant(random, drawing.argument(pattern)) for pattern in given(random, signature.parameters)]
    drawn = [(drawing.argument(pattern), pattern[0] == "^") for pattern in given(random, signature.arguments)]
    suffix = random.choice([""] * 8 + ["If", "If", "OrNull", "OrDefault", "Distinct", "Array", "ForEach", "State"])
    suffix = random.choice(["Map", "Resample", "ArgMax", "ArgMin", "OrNullIf"]) if random.random() < 0.1 else suffix
    if (signature.function, suffix) == ("studentTTestOneSample", "State"):
        suffix = ""  # ClickHouse forgets the expected mean when it merges states.
    arguments = []
    for kind, is_plain in drawn:
        if isinstance(kind, str):
            arguments.append(kind)
            continue
        if not is_plain:
            kind = perhaps_nullable(random, perhaps_odd(random, kind))
        if suffix in ("Array", "ForEach"):
            kind = values.array(kind, drawing.length)
        if suffix == "Map":
            kind = values.map_of(values.of("UInt8", [1, 2, 3]), kind)
        arguments.append(column(random, kind, rows) if is_plain or random.random() < 0.9 else constant(random, kind))
    if suffix.endswith("If"):
        arguments.append(random.choice(["number % 2 = 0", "number > 9", "nullIf(number, 1) < 4"]))
    if suffix in ("Resample", "ArgMax", "ArgMin"):
        arguments.append("number % 3")
    if suffix == "Resample":
        parameters += ["0", "4", "2"]
    name = signature.function
    listed = f"({', '.join(parameters)})" if parameters else ""
    call = f"{name}{suffix}{listed}({', '.join(arguments)})"
    source = f"numbers({rows})" + random.choice(["", "", "", "", "", "", " WHERE number > 9"])
    if suffix == "State":
        states = f"SELECT {call} AS state FROM {source} GROUP BY number % 1"
        return f"SELECT {shown(name, f'{name}Merge{listed}(state)')} FROM ({states})"
    return f"SELECT {shown(name, call)} FROM {source}{random.choice(['', '', ' GROUP BY number % 2'])}"
