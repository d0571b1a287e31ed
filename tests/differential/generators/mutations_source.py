"""Reads SQL files, and keeps the statements that are safe to run and have one right answer."""

import re
from collections.abc import Iterator
from pathlib import Path

from judge.golden import OWN_ANSWER
from judge.model import decode

TOKEN = re.compile(
    r"""--[^\n]*|/\*.*?\*/|\s+|'(?:[^'\\]|\\.|'')*'|"(?:[^"\\]|\\.)*"|`(?:[^`\\]|\\.)*`|\$\$.*?\$\$"""
    r"|\d+\.\d+(?:e[-+]?\d+)?|\w+|::|.",
    re.DOTALL,
)
# What is refused may be accepted by ClickHouse where a wrapper lets it skip the mistake.
REFUSED_QUERY = re.compile(r"^(?:SELECT|WITH).*;\n(?=--!)", re.MULTILINE)
KINDS = re.compile(
    r"[\s(]*(SELECT|WITH|SET|INSERT INTO|UPDATE|DELETE|OPTIMIZE|TRUNCATE|ALTER TABLE|RENAME TABLE|EXCHANGE"
    r"|(CREATE( OR REPLACE)?|DROP)( TEMPORARY| MATERIALIZED)? (TABLE|VIEW)|SYSTEM STOP MERGES)\b",
    re.IGNORECASE,
)
# Nothing that is run may reach a network or a file. Only these sources and engines are known not to.
TABLE_FUNCTION = re.compile(r"\b(?:FROM|JOIN|FUNCTION|TABLE \S+ AS)\s+(\w+)\s*\(", re.IGNORECASE)
HARMLESS_FUNCTIONS = {"numbers", "numbers_mt", "zeros", "values", "view", "generate_series", "null", "select"}
ENGINE = re.compile(r"\bENGINE\s*=?\s*(\w+)", re.IGNORECASE)
HARMLESS_ENGINE = re.compile(r"Memory|Null|Set|Join|\w*Log|(?!Replicated|Shared|Graphite)\w*MergeTree")
OUTSIDE = re.compile(
    r"://|(?:FROM|JOIN|,)\s*[\"`][^\"`]*[/.]|(?:FROM|JOIN)\s*'|\b(?:INFILE|OUTFILE|CLUSTER|FETCH PART\w*|FREEZE)\b"
    r"|\b(?:file|url|s3|gcs|oss|cosn|hdfs|azure|remote|cluster|mysql|postgresql|sqlite|mongodb|redis|odbc|jdbc"
    r"|executable|iceberg|deltaLake|hudi|paimon|hive|arrowFlight|ytsaurus|prometheus|bigquery|disk|eval|catboost)\w*\s*\("
    r"|\bai[A-Z]\w*\s*\(|schema|_path\b|format_template",
    re.IGNORECASE,
)
# Chance, the clock, the engine's own workings, or an order that SQL leaves open.
OPEN = re.compile(
    r"\b(?:rand\w*|generate(?!_series)\w*|now\w*|today|yesterday|current\w+|sleep\w*|version|uptime|hostName|system"
    r"|\w*State\w*|\w*Block\w*|block\w+|running\w+|neighbor|isConstant|toColumnTypeName|dumpColumnStructure|byteSize"
    r"|lowCardinality(?:Keys|Indices)|\w*Shuffle|\w*Sample|_part\w*|EXPLAIN|numbers_mt|groupUniq\w+|topK\w*"
    r"|uniq(?:Combined|HLL|Theta)\w*|quantiles?(?:TDigest|Timing|GK|DD|BFloat16)\w*|histogram|max_\w+|timeout\w*)\b|\$",
    re.IGNORECASE,
)
UNORDERED = re.compile(r"\b(?:GROUP BY|UNION|JOIN|INTERSECT|EXCEPT)\b", re.IGNORECASE)
PICKS_BY_ORDER = re.compile(
    r"\b(?:LIMIT|OFFSET|any\w*|groupArray\w*|groupConcat|first_value|last_value)\b", re.IGNORECASE
)


def statements(path: Path) -> list[str]:
    """A statement that changes a table and cannot be run ends the list, since the later ones may rely on it."""
    kept = []
    for sql, is_own in split(decode(path.read_bytes())):
        is_query = re.match(r"[\s(]*(SELECT|WITH|FROM|SHOW|DESC|DESCRIBE|EXPLAIN|EXISTS|CHECK)\b", sql, re.IGNORECASE)
        if KINDS.match(sql) and is_harmless(sql) and has_one_answer(sql) and not is_own:
            kept.append(sql)
        elif not is_query:
            break
    return kept


def split(text: str) -> Iterator[tuple[str, bool]]:
    """Each statement without comments, and whether a golden file marks its answer as granula's own."""
    tokens: list[str] = []
    is_own = False
    for token in TOKEN.findall(REFUSED_QUERY.sub("", text) + ";"):
        if token == ";":
            if sql := "".join(tokens).strip():
                yield sql, is_own
            tokens = []
        elif token.startswith(("--", "/*")):
            is_own = is_own or token.startswith(OWN_ANSWER)
        elif token.isspace():
            is_own = is_own and "\n\n" not in token
            tokens += [" "] * (tokens[-1:] != [" "])
        else:
            tokens.append(token)


def is_harmless(sql: str) -> bool:
    return (
        not OUTSIDE.search(sql)
        and all(name.lower() in HARMLESS_FUNCTIONS for name in TABLE_FUNCTION.findall(sql))
        and all(HARMLESS_ENGINE.fullmatch(name) for name in ENGINE.findall(sql))
    )


def has_one_answer(sql: str) -> bool:
    if sql.upper().startswith("SYSTEM"):
        return True
    has_inline_data = re.match(r"INSERT\b.*\bFORMAT\b", sql, re.IGNORECASE)
    picks_any = UNORDERED.search(sql) and PICKS_BY_ORDER.search(sql) and "ORDER BY" not in sql.upper()
    return not (OPEN.search(sql) or has_inline_data or picks_any)
