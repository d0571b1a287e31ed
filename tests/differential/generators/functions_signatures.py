"""Reads `functions_signatures.txt`, and draws the arguments of one call from a line of it."""

import re
from dataclasses import dataclass
from pathlib import Path
from random import Random

from . import functions_values as values
from .functions_values import Type

HERE = Path(__file__).resolve().parent
REFERENCE = HERE.parents[2] / "docs" / "functions.md"
TOKEN = re.compile(r"`[^`]*`|\w+=?|\S")


@dataclass(frozen=True)
class Signature:
    function: str
    aliases: tuple[str, ...]
    is_aggregate: bool
    parameters: tuple[str, ...]
    arguments: tuple[str, ...]


def documented() -> dict[str, tuple[str, ...]]:
    """Each function of the reference with its aliases. An aggregate's name begins with `@`."""
    scalars, aggregates = REFERENCE.read_text().split("\n## Window functions\n")[0].split("\n## Aggregates\n")
    entry = re.compile(r"^- \*\*`(\w+)`\*\*(?: \(also (.*?)\))?", re.MULTILINE)
    return {
        mark + name: tuple(alias for alias in re.findall(r"\w+", aliases) if not alias.endswith("ByNumber"))
        for mark, text in (("", scalars), ("@", aggregates))
        for name, aliases in entry.findall(text)
    }


def signatures() -> dict[str, list[Signature]]:
    functions = documented()
    found: dict[str, list[Signature]] = {}
    for line in (HERE / "functions_signatures.txt").read_text().splitlines():
        if not line or line.startswith("#"):
            continue
        names, _, rest = line.partition(":")
        mark = "@" if names.startswith("@") else ""
        pattern = re.compile(f"{mark}({'|'.join(names.removeprefix(mark).split())})")
        parameters, _, arguments = rest.rpartition(" // ")
        for name in filter(pattern.fullmatch, functions):
            signature = Signature(name.lstrip("@"), functions[name], bool(mark), split(parameters), split(arguments))
            found.setdefault(name, []).append(signature)
    return found


def split(arguments: str) -> tuple[str, ...]:
    return tuple(argument.strip() for argument in arguments.split(";") if argument.strip())


def any_type(random: Random, depth: int = 0) -> Type:
    shape = random.random() + depth * 0.2
    if shape < 0.15:
        return values.array(any_type(random, depth + 1))
    if shape < 0.3:
        return values.tuple_of([any_type(random, depth + 1), any_type(random, depth + 1)])
    if shape < 0.35:
        return values.map_of(random.choice(values.KINDS["key"]), any_type(random, depth + 1))
    # What is nested is often a float or nullable, for NaN and NULL inside arrays and tuples.
    scalar = random.choice(values.FLOATS if depth and random.random() < 0.3 else values.SCALARS)
    return values.nullable(scalar) if random.random() < 0.3 else scalar


class Drawing:
    """Chooses the types of one call's arguments. Each is a `Type`, or SQL that stands as it is."""

    def __init__(self, random: Random) -> None:
        self.random = random
        self.variables: dict[str, Type | str] = {}
        self.length = random.choice([0, 1, 2, 3, 3, 4])
        self.tokens: list[str] = []

    def argument(self, pattern: str) -> Type | str:
        self.tokens = TOKEN.findall(pattern.strip("!?^"))
        return self.choice()

    def choice(self) -> Type | str:
        variable = self.tokens.pop(0)[:-1] if self.tokens[0].endswith("=") else ""
        options = [self.single()]
        while self.tokens[:1] == ["|"]:
            self.tokens.pop(0)
            options.append(self.single())
        chosen = self.random.choice(options)
        if variable:
            self.variables[variable] = chosen
        return chosen

    def single(self) -> Type | str:
        token = self.tokens.pop(0)
        if token.startswith("`"):
            return token.strip("`")
        if token in "[<":
            element = self.parts()[0]
            if self.random.random() < 0.15:
                element = values.nullable(element)
            return values.array(element, self.length if token == "<" else None)
        if token == "(":
            return values.tuple_of(self.parts())
        if token == "{":
            key, value = self.parts()
            return values.map_of(key, value)
        if token == "any":
            return any_type(self.random)
        if token in values.SPELLED:
            return values.SPELLED[token](self.random)
        return self.variables.get(token) or self.random.choice(values.KINDS[token])

    def parts(self) -> list[Type]:
        """The types up to a closing bracket."""
        parts = [self.choice()]
        while self.tokens.pop(0) == "&":
            parts.append(self.choice())
        return [part if isinstance(part, Type) else values.of("UInt8", [part]) for part in parts]
