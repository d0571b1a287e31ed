"""Queries that turn on what a name means: aliases, joins, `*`, UNION, ARRAY JOIN, grouping sets, views and WITH."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from random import Random

from judge.model import Difference, Statement

from .listed import listed_reason
from .scopes_expressions import KINDS, NAMES, Expressions, Term

COLUMN_FIRST = re.compile(r"(\(|toString\(|upper\()?[a-z](\.\w)?s?\b")
QUERIES_IN_A_SCRIPT = 500
TABLES = {
    "t": "(a Int32, b Int16, c Nullable(Int32), s String, xs Array(Int32)) ORDER BY a",
    "u": "(a Int64, c Nullable(Int16), x Int32, w LowCardinality(String), ys Array(Int16)) ENGINE = Memory",
    "v": "(b Int32, y Nullable(Int8), s Nullable(String), p Tuple(a Int32, s String), "
    "x Int32 MATERIALIZED b * 2, a Int64 ALIAS b + 1) ORDER BY b",
}
COLUMNS = {"t": ["a", "b", "c", "s", "xs"], "u": ["a", "c", "x", "w", "ys"], "v": ["b", "y", "s", "p"]}
# A view costs as much as a subquery, and is the same one each time.
WEIGHTS = {"first_view": 1, "second_view": 1}
SETTINGS = ("join_use_nulls", "group_by_use_nulls", "prefer_column_name_to_alias", "transform_null_in")
JOINS = ("JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN", "LEFT ANTI JOIN", "RIGHT ANTI JOIN", "CROSS JOIN")


@dataclass
class Source:
    """A query or a FROM clause."""

    sql: str
    # The plain names that it gives.
    names: list[str]
    # Those and the qualified ones.
    terms: list[Term] = field(default_factory=list)
    qualifiers: list[str] = field(default_factory=list)


def scripts(random: Random, arguments: list[str]) -> Iterator[list[Statement]]:
    while True:
        queries = Queries(random, dict(COLUMNS))
        script = [Statement(f"CREATE TABLE {name} {definition}") for name, definition in TABLES.items()]
        script += [Statement(f"INSERT INTO {name} VALUES {rows(random, name)}") for name in TABLES]
        for view in ("first_view", "second_view"):
            query = queries.named_query(0)
            script.append(Statement(f"CREATE VIEW {view} AS {query.sql}", subject="view"))
            queries.tables[view] = query.names
        yield script + [queries.statement() for _ in range(QUERIES_IN_A_SCRIPT)]


def rows(random: Random, table: str) -> str:
    def value(name: str) -> str:
        number, text = random.randint(0, 4), random.choice(("'red'", "'blue'", "''"))
        if name in ("c", "y") and random.random() < 0.3:
            return "NULL"
        elements = [random.randint(0, 4) for _ in range(random.randint(0, 3))]
        return {"int": str(number), "text": text, "array": str(elements), "tuple": f"({number}, {text})"}[KINDS[name]]

    return ", ".join(f"({', '.join(map(value, COLUMNS[table]))})" for _ in range(random.randint(3, 5)))


@dataclass
class Queries:
    random: Random
    tables: dict[str, list[str]]
    nesting: int = -1

    def chance(self, share: float) -> bool:
        """The deeper a query is nested, the fewer clauses it gets."""
        return self.random.random() < share * 0.6 ** max(self.nesting, 0)

    def statement(self) -> Statement:
        depth = self.random.choices(range(3), (70, 28, 2))[0]
        query = self.set_operation(depth) if self.chance(0.1) else self.select(depth, is_result=True)
        settings = [f"{name} = 1" for name in SETTINGS if self.chance(0.08)]
        sql = query.sql + (f" SETTINGS {', '.join(settings)}" if settings else "")
        return Statement(sql + (" FORMAT TSVWithNamesAndTypes" if self.chance(0.3) else ""))

    def named_query(self, depth: int) -> Source:
        return self.set_operation(depth) if self.chance(0.2) else self.select(depth)

    def set_operation(self, depth: int) -> Source:
        names = self.random.sample(NAMES["int"] + NAMES["text"], self.random.randint(1, 3))
        sql = self.select(depth, names).sql
        for _ in range(self.random.choice((1, 1, 2))):
            operators = ("UNION ALL", "UNION ALL", "UNION DISTINCT", "INTERSECT", "EXCEPT", "EXCEPT DISTINCT")
            others = [self.random.choice(NAMES[KINDS[name]]) for name in names]
            operand = self.select(depth, others if len(set(others)) == len(names) else names)
            sql = f"{sql} {self.random.choice(operators)} ({operand.sql})"
        return Source(sql, names)

    def table(self, depth: int, alias: str) -> Source:
        if depth and self.chance(0.6):
            query = self.named_query(depth - 1)
            sql, names = f"({query.sql}) AS {alias}", query.names
        else:
            name = self.random.choices(list(self.tables), [WEIGHTS.get(name, 6) for name in self.tables])[0]
            sql, names = f"{name} AS {alias}", self.tables[name] + (["x", "a"] if name == "v" else [])
        terms = [Term(f"{prefix}{name}", KINDS[name]) for name in names for prefix in ("", "", f"{alias}.")]
        return Source(sql, list(names), terms, [alias])

    def from_clause(self, depth: int, aliases: str) -> Source:
        source = self.table(depth, aliases[0])
        for alias, share in zip(aliases[1:], (0.35, 0.06)):
            if self.chance(share):
                source = self.join(source, self.table(0, alias))
        if len(source.qualifiers) > 2:
            source.terms = [term for term in source.terms if source.names.count(term.sql) < 2]
        arrays = [name for name in source.names if KINDS[name] == "array"]
        if self.chance(0.25 if arrays else 0.05):
            element = self.random.choice(NAMES["int"])
            array = Expressions(self.random, tuple(source.terms)).of("array", 1)
            source.sql += f" {self.random.choice(('', 'LEFT '))}ARRAY JOIN {array} AS {element}"
            source.terms += [Term(element, "int")] * 4
        return source

    def join(self, left: Source, right: Source) -> Source:
        kind = self.random.choice(JOINS)
        shared = [name for name in right.names if left.names.count(name) == 1 and KINDS[name] in ("int", "text")]
        both = Expressions(self.random, (*left.terms, *right.terms)).qualified()
        if kind == "CROSS JOIN":
            constraint = ""
        elif shared and self.chance(0.5):
            constraint = (
                f" USING ({', '.join(self.random.sample(shared, min(len(shared), self.random.choice((1, 1, 2)))))})"
            )
        else:
            sides = [Expressions(self.random, tuple(side.terms)).qualified() for side in (left, right)]
            constraint = f" ON {sides[0].of('int', 1)} = {sides[1].of('int', 1)}"
            if self.chance(0.3):
                constraint += f" {self.random.choice(('AND', 'AND', 'OR'))} {both.condition(0)}"
        sql = f"{left.sql} {kind} {right.sql}{constraint}"
        return Source(sql, left.names + right.names, left.terms + right.terms, left.qualifiers + right.qualifiers)

    def select(self, depth: int, names: list[str] | None = None, is_result: bool = False) -> Source:
        """With `names`, it has just those columns."""
        self.nesting += 1
        outer_tables, with_items = self.tables, []
        if depth and self.chance(0.2):
            # The later operands of a UNION would see the name too.
            name, query = self.random.choice(("named", "named" if names else "t")), self.named_query(depth - 1)
            with_items.append(f"{name} AS ({query.sql})")
            self.tables = {**self.tables, name: query.names}
        source = self.from_clause(depth, ("lmn", "efg", "hij")[depth])
        columns = Expressions(self.random, tuple(source.terms))
        if self.chance(0.15):
            name = self.random.choice(NAMES["int"])
            with_items.append(
                f"{self.scalar(depth) if self.chance(0.3) else columns.qualified().of('int', 1)} AS {name}"
            )
            columns = columns.seeing(Term(name, "int"))
        grouping, later = self.grouping(columns, is_result) if self.chance(0.3) else ("", columns)
        items, given = self.select_list(later, source, names, later is columns, is_result)
        later = later.seeing(*(Term(name, KINDS[name]) for name in given))
        sql = f"WITH {', '.join(with_items)} " if with_items else ""
        sql += f"SELECT {'DISTINCT ' if self.chance(0.1) else ''}{', '.join(items)} FROM {source.sql}"
        if self.chance(0.4):
            sql += f" WHERE {self.filter(columns.without(given) if grouping else later, depth)}"
        sql += grouping
        if grouping and "TOTALS" not in grouping and self.chance(0.3):
            sql += f" HAVING {later.condition()}"
        if self.chance(0.05):
            sql += f" QUALIFY {later.window().sql} > 1"
        if len(given) == len(items) and "TOTALS" not in grouping and self.chance(0.2):
            sql += self.limit(later, len(items))
        self.tables = outer_tables
        self.nesting -= 1
        return Source(sql, given)

    def select_list(
        self, values: Expressions, source: Source, names: list[str] | None, may_have_asterisk: bool, is_result: bool
    ) -> tuple[list[str], list[str]]:
        """The items, and the names that they give."""
        is_free = names is None
        if names is None:
            names = self.random.sample(NAMES["int"] + NAMES["text"] + NAMES["array"], self.random.randint(1, 3))
        items = []
        # An alias that hides a column would hide it from GROUP BY too, which is seldom a valid query.
        if is_free and not may_have_asterisk and self.chance(0.8):
            names = [name for name in names if name not in source.names] or ["z"]
        visible = values
        for position, name in enumerate(names):
            # What aliases that name each other mean in a later clause depends on the caches of ClickHouse.
            values = visible.without(names[position + 1 :])
            kind = KINDS[name]
            if Term(name, kind) in values.terms and self.chance(0.35):
                items.append(name)
            elif kind == "int" and self.chance(0.1):
                items.append(f"{values.window().sql} AS {name}")
            elif kind == "int" and may_have_asterisk and self.chance(0.05):
                items.append(f"arrayJoin({values.term('array')}) AS {name}")
            else:
                items.append(f"{values.of(kind)} AS {name}")
                if may_have_asterisk or name not in source.names:
                    visible = visible.seeing(Term(name, kind))
        # The columns of a join may have one name twice, which only a result keeps apart in ClickHouse.
        if is_free and may_have_asterisk and (is_result or len(source.qualifiers) == 1) and self.chance(0.3):
            asterisk, matched = self.asterisk(values, source)
            kept = [item for item, name in zip(items, names) if name not in source.names]
            # After a REPLACE, ClickHouse loses the alias of a replaced name.
            kept.insert(len(kept) if "REPLACE" in asterisk else self.random.randint(0, len(kept)), asterisk)
            given = [name for name in names if name not in source.names] + matched
            # More names than items tell the caller that it cannot count the columns.
            return kept, given + given[:1] * (len(given) == len(kept))
        if is_free and self.chance(0.4):
            return items[::-1], names[::-1]
        return items, names

    def asterisk(self, values: Expressions, source: Source) -> tuple[str, list[str]]:
        name = self.random.choice(source.names)
        matcher = self.random.choice(
            ("*", "*", "*", f"{source.qualifiers[0]}.*", "COLUMNS('^[a-s]$')", "COLUMNS('.')", "* LIKE '_'")
        )
        names = source.names if matcher == "*" else [other for other in source.names if other in "abc"] or [name]
        match self.random.randrange(6):
            case 0:
                return f"{matcher} EXCEPT ({name})", [other for other in names if other != name] or names
            case 1:
                return f"{matcher} REPLACE ({values.of(KINDS[name], 1)} AS {name})", names
            case 2 if len(source.qualifiers) == 1:
                return f"{matcher} APPLY toString EXCEPT ({name}), {name}", [name]
            case _:
                return matcher, names

    def grouping(self, columns: Expressions, is_result: bool) -> tuple[str, Expressions]:
        """The clause, and what the later ones may use."""
        aggregates = tuple(columns.aggregate() for _ in range(2))
        if self.chance(0.15):
            return " ", Expressions(self.random, aggregates)
        keys = list(dict.fromkeys(columns.any(self.random.choice((0, 0, 1))) for _ in range(self.random.randint(1, 3))))
        written = ", ".join(key.sql for key in keys)
        if not all(COLUMN_FIRST.match(key.sql) for key in keys):
            # What ClickHouse makes of a constant key in a subtotal depends on its plan.
            return f" GROUP BY {written}", Expressions(self.random, (*keys, *keys, *aggregates))
        sets = ", ".join(f"({key.sql})" for key in keys) + self.random.choice(("", ", ()", f", ({written})"))
        forms = [written] * 4 + [f"ROLLUP({written})", f"CUBE({written})", f"GROUPING SETS ({sets})"]
        form = self.random.choice(forms + [f"{written} WITH TOTALS"] * is_result)
        marks = (Term(f"toInt64(grouping({keys[0].sql}))", "int"),) if form not in (written,) else ()
        return f" GROUP BY {form}", Expressions(self.random, (*keys, *keys, *aggregates, *marks))

    def filter(self, values: Expressions, depth: int) -> str:
        if not depth or self.chance(0.6):
            return values.condition()
        value, negation = values.of("int", 1), self.random.choice(("", "NOT "))
        match self.random.randrange(3):
            case 0:
                return f"{value} {negation}IN ({self.select(depth - 1, [self.random.choice(NAMES['int'])]).sql})"
            case 1:
                return f"{value} {values.comparison()} {self.scalar(depth)}"
            case _:
                inner = self.table(0, "q")
                own = Expressions(self.random, tuple(inner.terms))
                condition = f"{own.term('int')} {own.comparison()} {values.qualified().term('int')}"
                return f"{negation}EXISTS (SELECT 1 FROM {inner.sql} WHERE {condition})"

    def scalar(self, depth: int) -> str:
        inner = self.table(max(depth - 1, 0), "q")
        return f"(SELECT max({Expressions(self.random, tuple(inner.terms)).term('int')}) FROM {inner.sql})"

    def limit(self, values: Expressions, width: int) -> str:
        """The order ends in all columns, so that it decides which rows are kept."""
        positions = ", ".join(str(position + 1) for position in range(width))
        order = f" ORDER BY {self.random.randint(1, width)}{self.random.choice(('', ' DESC'))}, {positions}"
        if self.chance(0.3):
            return f"{order} LIMIT 1 BY {self.random.randint(1, width)}"
        return f"{order} LIMIT {self.random.randint(1, 3)}{self.random.choice(('', ' OFFSET 1'))}"


def on_purpose(difference: Difference) -> str | None:
    return listed_reason(difference)
