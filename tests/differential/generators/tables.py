"""Sequences of CREATE, INSERT, ALTER, mutations, TTL, partition commands and OPTIMIZE, over all engines.

Each episode has tables of its own, and reads them after every step. No merge runs unasked in either engine, so the
rows are known even where merges would combine them.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from random import Random

from judge.model import Difference, Statement

EPISODES_IN_A_SCRIPT = 10
STEPS_IN_AN_EPISODE = 12
NO_MERGES = "max_bytes_to_merge_at_max_space_in_pool = 0, max_number_of_merges_with_ttl_in_pool = 0"
DAYS = ["'2001-01-05'", "'2001-02-28'", "'2090-01-31'", "'2090-02-01'"]


@dataclass(frozen=True)
class Type:
    name: str
    values: list[str]
    # The types that all of the values can be turned into.
    becomes: list[str]
    # Expressions of this type, over the columns that every table has.
    formulas: list[str]


NUMBERS = ["k", "k + 1", "g * 2", "7"]
TYPES = {
    kind.name: kind
    for kind in [
        Type("UInt8", ["0", "1", "2", "9"], ["UInt32", "Int64", "String", "Float64", "Nullable(Int32)"], NUMBERS),
        Type("UInt32", ["0", "1", "70000"], ["Int64", "String", "Float64", "Decimal(12, 2)"], NUMBERS),
        Type("Int64", ["0", "-1", "1", "-5", "123456"], ["String", "Float64", "Nullable(Int32)"], NUMBERS),
        Type("Float64", ["0", "0.5", "-0.5", "8.25"], ["String", "Int64", "Decimal(12, 2)"], ["k / 4", "1.5"]),
        Type("Decimal(12, 2)", ["0", "19.99", "-19.99", "0.01"], ["String", "Int64"], ["k", "toDecimal32(g, 1)"]),
        Type("Nullable(Int32)", ["NULL", "0", "3", "-3"], ["Nullable(String)"], ["nullIf(k, 2)", "NULL", "g"]),
        Type(
            "String",
            ["''", "'a'", "'b'", "'é'"],
            ["LowCardinality(String)", "Nullable(String)"],
            ["toString(k)", "'z'"],
        ),
        Type("LowCardinality(String)", ["''", "'a'", "'b'"], ["String"], ["concat('g', toString(g))", "'z'"]),
        Type("Nullable(String)", ["NULL", "''", "'a'"], [], ["nullIf(toString(k), '1')", "'z'"]),
        Type("Date", DAYS, ["DateTime", "Date32", "String"], ["d + 1", "toStartOfMonth(d)"]),
        Type("Date32", ["'1950-01-01'", *DAYS], ["String"], ["d"]),
        Type("DateTime", ["'2001-01-05 10:00:00'", "'2090-01-31 23:59:59'"], ["Date", "String", "UInt32"], ["d"]),
        Type("Enum8('a' = 1, 'b' = 2)", ["'a'", "'b'"], ["String", "Enum8('a' = 1, 'b' = 2, 'c' = 3)"], ["'b'"]),
        Type("Enum8('a' = 1, 'b' = 2, 'c' = 3)", ["'a'", "'c'"], ["String"], ["'c'"]),
        Type("Array(UInt8)", ["[]", "[1]", "[2, 1]"], ["Array(String)", "String"], ["[k]", "range(g)"]),
        Type("Array(String)", ["[]", "['a']"], [], ["[toString(k)]"]),
        Type("Tuple(a UInt8, b String)", ["(0, '')", "(1, 'x')"], [], ["(k, 'y')"]),
        Type("Map(String, UInt8)", ["map()", "map('a', 1)"], [], ["map('k', k)"]),
        Type("Bool", ["true", "false"], ["UInt8", "String"], ["k > 2"]),
    ]
}
FOLDED = {
    kind.name: kind
    for kind in [
        Type("SimpleAggregateFunction(sum, Int64)", ["0", "1", "-1", "5"], [], ["k"]),
        Type("SimpleAggregateFunction(max, String)", ["''", "'a'", "'b'"], [], ["'z'"]),
        Type("SimpleAggregateFunction(min, Nullable(Int32))", ["NULL", "0", "3"], [], ["k"]),
        Type("SimpleAggregateFunction(anyLast, UInt8)", ["0", "1", "2"], [], ["k"]),
    ]
}
MERGE_TREES = [
    "MergeTree",
    "MergeTree",
    "MergeTree",
    "ReplacingMergeTree",
    "ReplacingMergeTree(ver)",
    "ReplacingMergeTree(ver, gone)",
    "SummingMergeTree",
    "AggregatingMergeTree",
    "CoalescingMergeTree",
    "CollapsingMergeTree(sign)",
    "VersionedCollapsingMergeTree(sign, ver)",
]
OTHER_ENGINES = ["Memory", "Memory", "Log", "TinyLog", "StripeLog", "Null", "Join(ANY, LEFT, k)", "Join(ALL, LEFT, k)"]
CONTROLS = {"ver": ("UInt8", ["1", "2", "3"]), "gone": ("UInt8", ["0", "0", "1"]), "sign": ("Int8", ["1", "1", "-1"])}
# Each key, with the values that name its partitions.
PARTITIONS = {
    "": ["tuple()"],
    "g": ["0", "1", "2", "'1'"],
    "toYYYYMM(d)": ["200101", "200102", "209001", "ID '209002'"],
    "d": DAYS,
    "(g, toYear(d))": ["(0, 2001)", "(1, 2090)", "(1, 2001)"],
    "toString(g)": ["'0'", "'1'"],
}
CONDITIONS = ["k = 1", "k > 2", "g = 1", "k % 2 = 0 AND g != 0", "d < '2050-01-01'", "k IN (1, 3)", "1", "0", "NULL"]
TTLS = [
    "d + INTERVAL 1 DAY",
    "d + INTERVAL 36500 DAY",
    "d + INTERVAL 200 YEAR",
    "d + toIntervalYear(k * 10)",
    "d + INTERVAL 1 MONTH WHERE g = 1",
    "d + 1 WHERE k = 1, d + INTERVAL 2 WEEK WHERE k > 3",
]


@dataclass
class Column:
    name: str
    type: Type
    # DEFAULT, MATERIALIZED, ALIAS or EPHEMERAL, if it has one.
    kind: str = ""
    has_ttl: bool = False


class Episode:
    def __init__(self, random: Random, name: str) -> None:
        self.random = random
        self.name = name
        self.twin = f"{name}_twin"
        self.engine = random.choice(MERGE_TREES if random.random() < 0.8 else OTHER_ENGINES)
        self.is_merge_tree = "MergeTree" in self.engine
        self.partition_key = random.choice(list(PARTITIONS))
        self.controls = [name for name in CONTROLS if re.search(rf"\b{name}\b", self.engine)]
        self.columns: list[Column] = []
        self.names_used = 0
        self.has_ttl = False
        self.others: list[str] = []

    def statements(self) -> Iterator[Statement]:
        steps: list[Callable[[], list[str]]] = [self.insert] * 4 + [self.change_table]
        if "Log" not in self.engine:
            steps += [self.update, self.delete, self.add_column, self.change_column, self.change_column]
        if self.is_merge_tree:
            steps += [self.insert, self.optimize, self.optimize, self.change_partition, self.change_partition]
            steps += [self.change_ttl, self.change_element]
        for step in [self.create, self.insert, *self.random.choices(steps, k=STEPS_IN_AN_EPISODE)]:
            changes = step()
            if self.has_ttl:
                # When a TTL is applied is left open, unless a merge is asked for.
                changes.append(f"OPTIMIZE TABLE {self.name} FINAL")
            for sql in changes + self.reads():
                yield Statement(sql, subject=f"{self.name}, {self.engine}", episode=self.name)

    def reads(self) -> list[str]:
        everything = "SETTINGS asterisk_include_materialized_columns = 1, asterisk_include_alias_columns = 1"
        queries = [f"SELECT * FROM {table} {everything}" for table in [self.name, *self.others]]
        source = self.name + (" FINAL" if self.engine != "MergeTree" and self.is_merge_tree else "")
        extras = [f"SELECT * FROM {source} WHERE {self.condition()}", f"SELECT count(), min(k), max(d) FROM {source}"]
        # Partitions come in the order of their ids, and the two engines hash a string to different ids.
        apart = " SETTINGS do_not_merge_across_partitions_select_final = 1" * ("toString" in self.partition_key)
        return [*queries, self.random.choice(extras) + apart]

    def condition(self) -> str:
        column = self.random.choice(self.columns) if self.columns else None
        if column is None or column.kind == "EPHEMERAL" or self.random.random() < 0.6:
            return self.random.choice(CONDITIONS)
        value = f"CAST({self.random.choice(column.type.values)} AS {column.type.name})"
        return f"{column.name} {self.random.choice(['=', '!=', '>='])} {value}"

    def new_column(self, kinds: list[str]) -> tuple[Column, str]:
        self.names_used += 1
        types = FOLDED if self.engine == "AggregatingMergeTree" else TYPES
        column = Column(f"c{self.names_used}", self.random.choice(list(types.values())), self.random.choice(kinds))
        formula = f" {column.kind} {self.random.choice(column.type.formulas)}" if column.kind else ""
        if column.kind and self.columns and self.random.random() < 0.3:
            column.type = TYPES["String"]
            formula = f" {column.kind} ifNull(toString({self.random.choice(self.columns).name}), 'none')"
        self.columns.append(column)
        return column, f"{column.name} {column.type.name}{formula}"

    def create(self) -> list[str]:
        columns = ["k UInt8", "g UInt8", "d Date", *(f"{name} {CONTROLS[name][0]}" for name in self.controls)]
        kinds = ["", "", "", "DEFAULT", "MATERIALIZED", "ALIAS", "EPHEMERAL"]
        columns += [self.new_column(kinds)[1] for _ in range(self.random.randint(1, 3))]
        keys = ""
        if self.is_merge_tree:
            order = self.random.choice(["k", "k", "(k, g)", "(g, d, k)", "(k % 2, k)"])
            partition = f" PARTITION BY {self.partition_key}" if self.partition_key else ""
            granularity = self.random.choice([1, 3, 8192])
            settings = f"{NO_MERGES}, index_granularity = {granularity}, allow_dimensions_outside_sorting_key = 1"
            keys = (
                f"{partition} ORDER BY {order} SETTINGS {settings}, allow_experimental_replacing_merge_with_cleanup = 1"
            )
        return [f"CREATE TABLE {self.name} ({', '.join(columns)}) ENGINE = {self.engine}{keys}"]

    def insert(self, table: str = "") -> list[str]:
        random = self.random
        given = [
            column for column in self.columns if column.kind not in ("MATERIALIZED", "ALIAS") and random.random() < 0.75
        ]
        choices = [["1", "2", "3", "4"], ["0", "1", "2"], DAYS]
        choices += [CONTROLS[name][1] for name in self.controls] + [column.type.values for column in given]
        names = ", ".join(["k", "g", "d", *self.controls, *(column.name for column in given)])
        rows = ", ".join(f"({', '.join(map(random.choice, choices))})" for _ in range(random.randint(1, 5)))
        settings = random.choice(["", "", " SETTINGS optimize_on_insert = 0"])
        return [f"INSERT INTO {table or self.name} ({names}){settings} VALUES {rows}"]

    def assignments(self) -> str:
        # ClickHouse does not apply a column's TTL again to a part where it has done so.
        plain = [column for column in self.columns if column.kind in ("", "DEFAULT") and not column.has_ttl]
        chosen = self.random.sample(plain, min(len(plain), self.random.randint(1, 2)))
        values = (
            f"{column.name} = {self.random.choice(column.type.values + column.type.formulas)}" for column in chosen
        )
        return ", ".join(values) or "g = 1"

    def in_partition(self) -> str:
        return f" IN PARTITION {self.partition()}" if self.is_merge_tree and self.random.random() < 0.25 else ""

    def partition(self) -> str:
        return self.random.choice(PARTITIONS[self.partition_key])

    def update(self) -> list[str]:
        action = f"UPDATE {self.assignments()}{self.in_partition()} WHERE {self.condition()}"
        second = self.random.choice(["", "", f", DELETE WHERE {self.condition()}"])
        return [f"ALTER TABLE {self.name} {action}{second}"]

    def delete(self) -> list[str]:
        condition = self.random.choice([self.condition()] * 3 + ["k NOT IN (SELECT number * 2 FROM numbers(2))"])
        return [f"ALTER TABLE {self.name} DELETE{self.in_partition()} WHERE {condition}"]

    def add_column(self) -> list[str]:
        # The rows that a Memory table of ClickHouse has already get zeros, and not the column's default.
        _, text = self.new_column(["", "", "DEFAULT", "MATERIALIZED", "ALIAS"] if self.is_merge_tree else ["", "ALIAS"])
        return [f"ALTER TABLE {self.name} ADD COLUMN {text}{self.random.choice(['', ' FIRST', ' AFTER g'])}"]

    def change_column(self) -> list[str]:
        if not self.columns:
            return self.add_column()
        random = self.random
        column = random.choice(self.columns)
        action = random.choice(["retype", "retype", "rename", "drop", "clear", "materialize", "default", "remove"])
        if action == "retype" and column.type.becomes and not column.kind:
            column.type = TYPES[random.choice(column.type.becomes)]
            # The old values may not suit a further change.
            column.type = Type(column.type.name, column.type.values, [], column.type.formulas)
            change = f"MODIFY COLUMN {column.name} {column.type.name}"
        elif action == "rename":
            change = f"RENAME COLUMN {column.name} TO {column.name}r"
            column.name += "r"
        elif action == "drop":
            change = f"DROP COLUMN {column.name}"
            self.columns.remove(column)
        elif action == "clear":
            # ClickHouse computes the default whenever it reads the column, until a merge stores it.
            store = [f"OPTIMIZE TABLE {self.name} FINAL"]
            return [f"ALTER TABLE {self.name} CLEAR COLUMN {column.name}{self.in_partition()}", *store]
        elif action == "materialize":
            change = f"MATERIALIZE COLUMN {column.name}"
        elif action == "remove" and column.kind in ("DEFAULT", "MATERIALIZED"):
            change = f"MODIFY COLUMN {column.name} REMOVE {column.kind}"
            column.kind = ""
        else:
            column.kind = column.kind or random.choice(["DEFAULT", "MATERIALIZED"])
            change = (
                f"MODIFY COLUMN {column.name} {column.type.name} {column.kind} {random.choice(column.type.formulas)}"
            )
        return [f"ALTER TABLE {self.name} {change}"]

    def change_element(self) -> list[str]:
        index = self.random.choice(["g TYPE minmax", "k + g TYPE set(2)", "toString(k) TYPE bloom_filter"])
        change = self.random.choice(
            [
                f"ADD INDEX IF NOT EXISTS i {index} GRANULARITY 1",
                "MATERIALIZE INDEX IF EXISTS i",
                "DROP INDEX IF EXISTS i",
                "ADD CONSTRAINT IF NOT EXISTS small CHECK k < 9",
                "MODIFY SETTING ttl_only_drop_parts = 1",
            ]
        )
        return [f"ALTER TABLE {self.name} {change}"]

    def change_ttl(self) -> list[str]:
        if self.has_ttl and self.random.random() < 0.3:
            return [f"ALTER TABLE {self.name} REMOVE TTL"]
        self.has_ttl = True
        if self.columns and self.random.random() < 0.3:
            column = self.random.choice(self.columns)
            column.has_ttl = True
            return [f"ALTER TABLE {self.name} MODIFY COLUMN {column.name} {column.type.name} TTL d + INTERVAL 1 DAY"]
        return [f"ALTER TABLE {self.name} MODIFY TTL {self.random.choice(TTLS)}"]

    def optimize(self) -> list[str]:
        partition = self.random.choice(["", "", f" PARTITION {self.partition()}"])
        extra = self.random.choice(["", "", " DEDUPLICATE", " CLEANUP" if "gone" in self.controls else ""])
        return [f"OPTIMIZE TABLE {self.name}{partition} FINAL{extra}"]

    def change_partition(self) -> list[str]:
        partition = self.partition()
        action = self.random.choice(["DROP", "DETACH", "DETACH", "ATTACH", "copy", "copy"])
        if action == "DETACH":
            steps: list[Callable[[], list[str]]] = [self.insert, self.add_column, self.update, list]
            between = self.random.choice(steps)()
            detach, attach = (f"ALTER TABLE {self.name} {verb} PARTITION {partition}" for verb in ("DETACH", "ATTACH"))
            return [detach, *between, attach]
        if action != "copy":
            return [f"ALTER TABLE {self.name} {action} PARTITION {partition}"]
        transfer = self.random.choice(
            [f"{verb} PARTITION {partition} FROM {self.twin}" for verb in ("REPLACE", "ATTACH")]
            + [f"MOVE PARTITION {partition} TO TABLE {self.twin}"]
        )
        create = f"CREATE OR REPLACE TABLE {self.twin} AS {self.name}"
        fill = [*self.insert(self.twin), f"OPTIMIZE TABLE {self.twin} FINAL"]
        rest = [f"OPTIMIZE TABLE {self.twin} FINAL", f"SELECT * FROM {self.twin}"]
        return [create, *fill, f"ALTER TABLE {self.name} {transfer}", *rest]

    def change_table(self) -> list[str]:
        name = self.name
        action = self.random.choice(["truncate", "rename", "copy", "view", "view", "clone", "reattach"])
        if action == "view" and not self.others:
            self.others.append(f"{name}_view")
            query = self.random.choice(["k, d", "g AS k, count() AS n", "k + 1 AS k, toString(d) AS day"])
            grouping = " GROUP BY g" if "count" in query else self.random.choice(["", " WHERE g > 0"])
            storage = f"ENGINE = MergeTree ORDER BY k{self.random.choice(['', ' POPULATE'])}"
            return [f"CREATE MATERIALIZED VIEW {name}_view {storage} AS SELECT {query} FROM {name}{grouping}"]
        if action == "rename" and not self.others:
            return [f"RENAME TABLE {name} TO {name}_away", f"RENAME TABLE {name}_away TO {name}"]
        if action == "clone" and self.is_merge_tree and not self.has_ttl:
            columns = "SETTINGS asterisk_include_materialized_columns = 1"
            return [f"CREATE OR REPLACE TABLE {self.twin} CLONE AS {name}", f"SELECT * FROM {self.twin} {columns}"]
        if action == "copy":
            create = (
                f"CREATE OR REPLACE TABLE {self.twin} ENGINE = Memory AS SELECT * FROM {name} WHERE {self.condition()}"
            )
            return [create, f"SELECT * FROM {self.twin}", f"DESCRIBE {self.twin}"]
        if action == "reattach" and not self.others:
            return [f"DETACH TABLE {name}", f"ATTACH TABLE {name}"]
        return [f"TRUNCATE TABLE {name}"]


def scripts(random: Random, arguments: list[str]) -> Iterator[list[Statement]]:
    number = 0
    while True:
        names = [f"t{number + offset}" for offset in range(EPISODES_IN_A_SCRIPT)]
        yield [statement for name in names for statement in Episode(Random(random.random()), name).statements()]
        number += EPISODES_IN_A_SCRIPT


def on_purpose(difference: Difference) -> str | None:
    expected, got = difference.expected.output.splitlines(), difference.got.output.splitlines()
    if "has no rows in this partition" in difference.got.error:
        return "REPLACE PARTITION from a partition whose parts are empty"
    if difference.got.error:
        return None
    if sorted(row.replace("1900-01-01", "1970-01-01") for row in expected) == sorted(got):
        return "the default of Date32"
    history = "\n".join(statement.sql for statement in difference.setup)
    if difference.statement.subject.endswith("Memory") and re.search("(RENAME|CLEAR|MATERIALIZE) COLUMN", history):
        return "the columns of a Memory table are renamed, cleared and materialized as any others"
    if re.search(r"CLEAR COLUMN (c\d+)[\s\S]*MODIFY COLUMN \1r* .*(DEFAULT|MATERIALIZED)", history):
        return "CLEAR COLUMN stores the default that the column has then"
    if re.search(r"MODIFY COLUMN (c\d+)r* .* TTL [\s\S]*MODIFY COLUMN \1r* (?!.* TTL )", history):
        return "an expired value is its column's default, also after the default has changed"
    if re.search(r"ADD COLUMN (c\d+) [\s\S]*MODIFY COLUMN \1r* .*(DEFAULT|MATERIALIZED)", history):
        return "left open: which statements write an added column into older rows"
    added_enums = re.findall(r"ADD COLUMN (\w+) (?:Enum8|Date\b)", history)
    if any(re.search(rf"ADD COLUMN .*toString\({name}r*\)", history) for name in added_enums):
        return "a default sees an added Enum or Date column as that type"
    theirs_alone, ours_alone = Counter(expected) - Counter(got), Counter(got) - Counter(expected)
    is_collapsing = ", CollapsingMergeTree" in difference.statement.subject
    if is_collapsing and not ours_alone and all("-1" in row.split("\t") for row in theirs_alone):
        return "a cancel row that leads a merged part of a CollapsingMergeTree"
    return None
