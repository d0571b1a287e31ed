"""Expressions over a few names that are used again and again, so that they keep hiding each other.

A name tells the kind of its value, wherever it is defined. Whichever definition wins, the query is then well typed.
"""

import re
from dataclasses import dataclass, replace
from random import Random

NAMES = {"int": ("a", "b", "c", "x", "y", "z"), "text": ("s", "w"), "array": ("xs", "ys"), "tuple": ("p",)}
PLAIN_NAME = re.compile(r"(?<![.\w])\w+")
KINDS = {name: kind for kind, names in NAMES.items() for name in names}


@dataclass(frozen=True)
class Term:
    sql: str
    kind: str


@dataclass(frozen=True)
class Expressions:
    random: Random
    # What an expression may be made of: names, or after GROUP BY its keys and aggregates.
    terms: tuple[Term, ...]

    def seeing(self, *terms: Term) -> "Expressions":
        return replace(self, terms=self.terms + terms)

    def without(self, names: list[str]) -> "Expressions":
        kept = (term for term in self.terms if not {*PLAIN_NAME.findall(term.sql)} & {*names})
        return replace(self, terms=tuple(kept))

    def qualified(self) -> "Expressions":
        return self.without(list(KINDS))

    def term(self, kind: str) -> str:
        terms = [term.sql for term in self.terms if term.kind == kind]
        if terms and self.random.random() < 0.9:
            return self.random.choice(terms)
        literals = {
            "int": ("toInt8(-1)", "(1 - 1)", "(2 + 0)", "toInt8(3)"),
            "text": ("'red'", "''", "'blue'"),
            "array": ("[1, 2]", "[3]", "emptyArrayInt32()"),
            "tuple": ("CAST((1, 'red') AS Tuple(a Int32, s String))",),
        }
        return self.random.choice(literals[kind])

    def any(self, depth: int = 2) -> Term:
        kind = self.random.choices(("int", "text", "array"), (7, 2, 1))[0]
        return Term(self.of(kind, depth), kind)

    def of(self, kind: str, depth: int = 2) -> str:
        if depth == 0 or kind == "tuple" or self.random.random() < 0.5:
            return self.term(kind)
        return {"int": self.integer, "text": self.text, "array": self.array}[kind](depth - 1)

    def integer(self, depth: int) -> str:
        left, right = self.of("int", depth), self.of("int", depth)
        match self.random.randrange(12):
            case 0 | 1 | 2:
                return f"({left} {self.random.choice('+-*')} {right})"
            case 3:
                return f"({left} + {self.random.randint(1, 20)})"
            case 4:
                return f"({left} % {self.random.randint(2, 3)})"
            case 5:
                return f"if({self.condition(depth)}, {left}, {right})"
            case 6:
                return f"coalesce({left}, {right})"
            case 7:
                return f"nullIf({left}, {right})"
            case 8:
                return f"toInt32(length({self.of(self.random.choice(('text', 'array')), depth)}))"
            case 9:
                return f"({self.of('array', depth)})[1]"
            case 10 if any(term.kind == "tuple" for term in self.terms):
                return f"{self.term('tuple')}.{self.random.choice(('a', '1'))}"
            case _:
                return f"CASE WHEN {self.condition(depth)} THEN {left} END"

    def text(self, depth: int) -> str:
        match self.random.randrange(4):
            case 0:
                return f"concat({self.of('text', depth)}, {self.of('text', depth)})"
            case 1:
                return f"toString({self.of('int', depth)})"
            case 2 if any(term.kind == "tuple" for term in self.terms):
                return f"{self.term('tuple')}.s"
            case _:
                return f"upper({self.of('text', depth)})"

    def array(self, depth: int) -> str:
        parameter = self.random.choice(NAMES["int"])
        inside = self.seeing(*[Term(parameter, "int")] * 3)
        match self.random.randrange(4):
            case 0:
                return f"[{self.of('int', depth)}, {self.of('int', depth)}]"
            case 1:
                return f"arrayFilter({parameter} -> {inside.condition(depth)}, {self.of('array', depth)})"
            case _:
                return f"arrayMap({parameter} -> {inside.of('int', depth + 1)}, {self.of('array', depth)})"

    def condition(self, depth: int = 1) -> str:
        value = self.of("int", depth)
        match self.random.randrange(10 if depth else 8):
            case 0 | 1 | 2:
                return f"{value} {self.comparison()} {self.random.randint(0, 4)}"
            case 3 | 4:
                return f"{value} {self.comparison()} {self.of('int', depth)}"
            case 5:
                return f"{value} IS {self.random.choice(('', 'NOT '))}NULL"
            case 6:
                return f"{value} {self.random.choice(('', 'NOT '))}IN (1, 2, {self.random.choice(('5', 'NULL'))})"
            case 7:
                return f"{self.of('text', depth)} {self.comparison()} 'red'"
            case _:
                joint = self.random.choice(("AND", "OR", "AND NOT"))
                return f"({self.condition(depth - 1)} {joint} {self.condition(depth - 1)})"

    def comparison(self) -> str:
        return self.random.choice(("=", "!=", "<", ">", ">=", "<=", "!=", ">="))

    def aggregate(self) -> Term:
        """One whose result does not depend on the order of the rows."""
        value = self.of("int", 1)
        return self.random.choice(
            (
                Term("toInt64(count())", "int"),
                Term(f"toInt64(count({value}))", "int"),
                Term(f"toInt64(sum(toInt64({value})))", "int"),
                Term(f"toInt64(uniqExact({value}))", "int"),
                Term(f"{self.random.choice(('min', 'max'))}({self.term('int')})", "int"),
                Term(f"maxIf({value}, {self.condition(0)})", "int"),
                Term(f"max({self.term('text')})", "text"),
                Term(f"arraySort(groupArray({value}))", "array"),
            )
        )

    def window(self) -> Term:
        """A call that gives equal rows equal values, so that the order among them makes no difference."""
        partition = f"PARTITION BY {self.of('int', 1)} " if self.random.random() < 0.6 else ""
        order = f"ORDER BY {self.term('int')}{self.random.choice(('', ' DESC', ' NULLS FIRST'))}"
        frames = (
            "",
            " RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING",
            " RANGE BETWEEN 1 PRECEDING AND 1 FOLLOWING",
            " ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING",
        )
        function = self.random.choice(("rank()", "dense_rank()", "count()", f"sum({self.of('int', 1)})"))
        frame = "" if "rank" in function else self.random.choice(frames)
        return Term(f"toInt64({function} OVER ({partition}{order}{frame}))", "int")
