"""The statements of any SQL files, with types swapped, subqueries put around them and constants made columns."""

import re
from collections.abc import Iterator
from pathlib import Path
from random import Random

from judge.model import Difference, Statement

from .listed import listed_reason
from .mutations_source import TOKEN, statements

STATEMENTS_IN_A_SCRIPT = 600
MUTANTS_OF_A_QUERY = 3
# Each type gives way only to those that hold all of its values.
WIDER_TYPES = {
    "UInt8": ("UInt16", "Int16", "UInt32", "Int64"),
    "UInt16": ("UInt32", "Int32", "Int64"),
    "UInt32": ("UInt64", "Int64"),
    "Int8": ("Int16", "Int32", "Int64"),
    "Int16": ("Int32", "Int64"),
    "Int32": ("Int64", "Int128"),
    "Float32": ("Float64",),
    "Date": ("Date32",),
}
PLAIN_TYPES = {*WIDER_TYPES, "UInt64", "Int64", "Float64", "String", "DateTime", "UUID"}
WRAPPERS = (
    "SELECT * FROM ({})",
    "SELECT * FROM view({})",
    "WITH wrapped AS ({}) SELECT * FROM wrapped",
    "WITH wrapped AS ({}) SELECT * FROM wrapped UNION ALL SELECT * FROM wrapped",
    "SELECT count() FROM ({})",
    "SELECT DISTINCT * FROM ({})",
    "SELECT *, count() AS copies FROM ({}) GROUP BY ALL",
    "SELECT *, count() OVER () AS all_rows FROM ({})",
    "SELECT wrapped.* FROM numbers(2) AS twice, ({}) AS wrapped",
    "SELECT wrapped.* FROM ({}) AS wrapped ARRAY JOIN [1, 2] AS twice",
)
# In these a constant is no value: it is a position, a count or a setting.
COUNTING_CLAUSES = {"BY", "LIMIT", "OFFSET", "SETTINGS", "FORMAT", "ROWS", "RANGE", "GROUPS", "SAMPLE", "INTERVAL"}
VALUE_CLAUSES = {"SELECT", "WHERE", "PREWHERE", "HAVING", "QUALIFY", "ON", "WITH", "THEN", "ELSE"}


def scripts(random: Random, arguments: list[str]) -> Iterator[list[Statement]]:
    files = [(Path(name).stem, statements(Path(name))) for name in arguments]
    if not any(Statement(sql).is_query for _, written in files for sql in written):
        raise SystemExit("mutations needs SQL files with queries in them")
    script: list[Statement] = []
    while True:
        for subject, written in random.sample(files, len(files)):
            script += mutated_file(random, written, subject, f"file_{len(script)}")
            if len(script) >= STATEMENTS_IN_A_SCRIPT:
                yield script
                script = []


def mutated_file(random: Random, written: list[str], subject: str, database: str) -> list[Statement]:
    """It has a database of its own, and leaves the settings as they were."""
    texts, settings = [f"CREATE DATABASE {database}", f"USE {database}"], []
    swaps_types = random.random() < 0.5
    for sql in written:
        if Statement(sql).is_query:
            texts += dict.fromkeys(mutant for _ in range(MUTANTS_OF_A_QUERY) if (mutant := mutated(random, sql)) != sql)
        elif sql.upper().startswith("CREATE TABLE") and swaps_types and " SELECT " not in sql.upper():
            texts.append(swap_types(random, sql, share=0.4))
        else:
            texts.append(sql)
            settings += re.findall(r"(?:^SET|,) (\w+) ?=", sql, re.IGNORECASE) if sql.upper().startswith("SET ") else []
    texts += [f"SET {name} = DEFAULT" for name in dict.fromkeys(settings) if not name.startswith("param_")]
    return [Statement(sql, subject=subject) for sql in texts]


def mutated(random: Random, sql: str) -> str:
    for _ in range(random.choice((1, 1, 2))):
        changed = random.choice((wrap_query, wrap_table, change_constant, change_constant, swap_types))(random, sql)
        sql = wrap_query(random, sql) if changed == sql else changed
    return sql


def wrap_query(random: Random, sql: str) -> str:
    # A format belongs to the statement. In ClickHouse, the totals and interpolations of a subquery depend on the plan.
    if re.search(r"\b(FORMAT|TOTALS|INTERPOLATE)\b", sql, re.IGNORECASE) or may_repeat_a_name(sql):
        return sql
    query, settings = re.split(r"(?=(?: SETTINGS [^()]*)?\Z)", sql, maxsplit=1, flags=re.IGNORECASE)
    return random.choice(WRAPPERS).format(query) + settings


def may_repeat_a_name(sql: str) -> bool:
    """Of a subquery's columns that have one name, ClickHouse gives one several times."""
    items, depth, is_listed = [""], 0, False
    for token in TOKEN.findall(sql):
        depth += (token in ("(", "[")) - (token in (")", "]"))
        if not depth and token.upper() in ("SELECT", "FROM", "UNION", "WHERE", "SETTINGS"):
            if is_listed:
                break
            is_listed = token.upper() == "SELECT"
        elif is_listed:
            items[-1:] = [items[-1], ""] if token == "," and not depth else [items[-1] + token]
    names = [re.sub(r".* AS |^\w+\.| (RESPECT|IGNORE) NULLS", "", item.strip(), flags=re.IGNORECASE) for item in items]
    has_asterisk = any(name.startswith(("*", "COLUMNS")) for name in names)
    return len(set(names)) < len(names) or has_asterisk and len(names) > 1 or not is_listed


def wrap_table(random: Random, sql: str) -> str:
    tables = list(re.finditer(r"\b(FROM|(?<!ARRAY )JOIN) (\w+)\b(?![.(]| FINAL| SAMPLE)( AS \w+)?", sql))
    if not tables or "RECURSIVE" in sql or "PREWHERE" in sql:
        return sql
    table = random.choice(tables)
    keyword, name, alias = table.groups()
    return f"{sql[: table.start()]}{keyword} (SELECT * FROM {name}){alias or f' AS {name}'}{sql[table.end() :]}"


def change_constant(random: Random, sql: str) -> str:
    tokens = TOKEN.findall(sql)
    positions = list(value_positions(tokens))
    for position in random.sample(positions, min(len(positions), random.choice((1, 1, 3)))):
        forms = ["materialize({})"] * 4 + ["toNullable({})", "materialize(toNullable({}))", "(SELECT {})"]
        if tokens[position].isdigit() and len(tokens[position]) < 9:
            forms += ["toInt64({})", "materialize(toUInt32({}))"]
        elif tokens[position].startswith("'"):
            forms += ["toLowCardinality(materialize({}))"]
        tokens[position] = random.choice(forms).format(tokens[position])
    return "".join(tokens)


def value_positions(tokens: list[str]) -> Iterator[int]:
    """Where the numbers and strings are that stand for values."""
    is_value = [True]
    for position, token in enumerate(tokens):
        if token in ("(", "["):
            is_value.append(is_value[-1])
        elif token in (")", "]") and len(is_value) > 1:
            is_value.pop()
        elif token.upper() in COUNTING_CLAUSES | VALUE_CLAUSES | {"FROM", "JOIN"}:
            is_value[-1] = token.upper() in VALUE_CLAUSES
        elif is_value[-1] and re.fullmatch(r"\d+(\.\d+)?|'.*'", token) and tokens[position - 1] not in (".", "-"):
            yield position


def swap_types(random: Random, sql: str, share: float = 0.5) -> str:
    def swapped(token: str, before: str) -> str:
        if token.startswith("to") and token[2:] in WIDER_TYPES:
            return "to" + random.choice(WIDER_TYPES[token[2:]])
        if token not in PLAIN_TYPES:
            return token
        around = [f"Nullable({token})"] + ["LowCardinality(String)"] * (token == "String") if before == " " else []
        return random.choice((*WIDER_TYPES.get(token, (token,)), *around))

    tokens = TOKEN.findall(sql)
    pairs = zip(tokens, ["", *tokens])
    return "".join(swapped(token, before) if random.random() < share else token for token, before in pairs)


def on_purpose(difference: Difference) -> str | None:
    return listed_reason(difference)
