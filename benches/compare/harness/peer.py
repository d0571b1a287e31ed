"""Gives an in-process peer granula's command-line behaviour.

Usage: peer.py ENGINE DATABASE FORMAT < JSON list of statements. DATABASE is a folder, or empty for
none. Results go to stdout as TSV and each statement's seconds to stderr. A time covers fetching the
whole result, but not turning it into Python objects.
"""

import json
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from typing import Any

Execute = Callable[[str], Any]
CORES = len(os.sched_getaffinity(0))
ESCAPES = str.maketrans({"\\": "\\\\", "\t": "\\t", "\n": "\\n", "'": "\\'"})

CLICKHOUSE_SETTINGS = {
    # A repeated query must do its work again.
    "use_query_cache": 0,
    "use_query_condition_cache": 0,
    "use_cache_for_count_from_files": 0,
    "schema_inference_use_cache_for_file": 0,
    # Its best form: all cores, and compiled code from the first run rather than the fourth.
    "max_threads": CORES,
    "max_insert_threads": CORES,
    "allow_parallel_distinct": 1,
    "min_count_to_compile_expression": 0,
    "min_count_to_compile_aggregate_expression": 0,
    "min_count_to_compile_sort_description": 0,
    "max_query_size": 2**26,
}


@contextmanager
def clickhouse(database: str, output_format: str) -> Iterator[Execute]:
    from chdb.session import Session

    with Session(database or None) as connection:
        connection.query("SET " + ", ".join(f"{name} = {value}" for name, value in CLICKHOUSE_SETTINGS.items()))
        yield lambda sql: connection.query(sql, output_format).bytes()


@contextmanager
def duckdb(database: str, _: str) -> Iterator[Execute]:
    import pyarrow  # noqa: F401  (or its import would be timed)
    from duckdb import connect

    config: dict[str, Any] = {"autoinstall_known_extensions": False, "threads": CORES}
    with connect(f"{database}/tables.duckdb" if database else ":memory:", config=config) as connection:
        connection.execute("SET parquet_metadata_cache = true; SET enable_progress_bar = false")
        if not database:
            connection.execute("CREATE VIEW hits AS FROM 'hits.parquet'")
        yield lambda sql: connection.execute(sql).to_arrow_table()


@contextmanager
def datafusion(database: str, _: str) -> Iterator[Execute]:
    from datafusion import SessionConfig, SessionContext

    config = SessionConfig({"datafusion.sql_parser.enable_ident_normalization": "false"})
    context = SessionContext(config.with_target_partitions(CORES))
    context.sql("CREATE EXTERNAL TABLE hits STORED AS PARQUET LOCATION 'hits.parquet'")
    yield lambda sql: context.sql(sql).to_arrow_table()


def as_cell(value: object) -> str:
    if value is None:
        return "\\N"
    return f"{value.normalize():f}" if isinstance(value, Decimal) else str(value).translate(ESCAPES)


def as_tsv(table: Any) -> bytes:
    rows = zip(*(column.to_pylist() for column in table.columns))
    return "".join("\t".join(map(as_cell, row)) + "\n" for row in rows).encode()


def main(engine: str, database: str, output_format: str) -> None:
    connect = {"clickhouse": clickhouse, "duckdb": duckdb, "datafusion": datafusion}[engine]
    with connect(database, output_format) as execute:
        for sql in json.load(sys.stdin):
            start = time.perf_counter()
            result = execute(sql)
            print(f"{time.perf_counter() - start:.6f}", file=sys.stderr)
            sys.stdout.buffer.write(result if isinstance(result, bytes) else as_tsv(result))


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except Exception as error:  # noqa: BLE001  (each engine has errors of its own)
        sys.exit(f"{type(error).__name__}: {error}")
