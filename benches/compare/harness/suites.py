"""The suites, and the format of a query file.

    -- Q7 a title      starts a query: one statement in ClickHouse SQL, for all engines by default
    -- @duckdb         what follows is one peer's own spelling (likewise @datafusion)
    -- @verify         the query writes out.EXT; what follows reads it back and stands for its answer
    -- @answer         ClickHouse gets the query wrong; what follows gives the right answer there
    -- @tolerance      what follows is the relative error allowed to an approximate function

`${1000}` stands for that number times the scale.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path

from .cache import HOME


@dataclass(frozen=True)
class Suite:
    name: str
    dataset: str
    peers: tuple[str, ...]
    tables: bool = False  # each engine first loads the data set's Parquet files into tables of its own
    one_shot: bool = False  # each run is a fresh process
    generated: bool = True
    queries: Path = HOME / "queries"  # the folder of DATASET.sql and, for tables, DATASET.schema.sql


SUITES = {
    suite.name: suite
    for suite in (
        Suite("hits", "hits", ("clickhouse", "duckdb"), tables=True),
        Suite("hits-parquet", "hits", ("clickhouse", "duckdb", "datafusion")),
        Suite("tpch", "tpch", ("clickhouse", "duckdb"), tables=True),
        Suite("files", "files", ("clickhouse", "duckdb"), one_shot=True),
        Suite("kernels", "kernels", ("clickhouse",), generated=False),
    )
}


@dataclass
class Query:
    name: str
    title: str
    sql: str
    sections: dict[str, str] = field(default_factory=dict)

    def text_for(self, engine: str) -> str:
        return self.sections.get(engine, self.sql)

    @property
    def verify(self) -> str | None:
        return self.sections.get("verify")


def statement(text: str) -> str:
    return re.sub(r"^--.*\n?", "", text, flags=re.MULTILINE).strip().removesuffix(";")


def read_queries(suite: Suite, scale: float, path: Path | None) -> list[Query]:
    text = (path or suite.queries / f"{suite.dataset}.sql").read_text()
    text = re.sub(r"\$\{(\d+)\}", lambda number: str(max(1, int(int(number[1]) * scale))), text)
    blocks = re.split(r"^-- ([A-Z]\d+)\b *(.*)$", text, flags=re.MULTILINE)
    queries = []
    for name, title, body in zip(blocks[1::3], blocks[2::3], blocks[3::3]):
        main, *rest = re.split(r"^-- @(\w+)", body, flags=re.MULTILINE)
        query = Query(name, title, statement(main), dict(zip(rest[::2], map(statement, rest[1::2]))))
        if suite.name == "hits-parquet":
            for peer in ("duckdb", "datafusion"):  # these two know the file as `hits`
                query.sections[peer] = query.text_for(peer)
            query.sql, query.sections["answer"] = (
                re.sub(r"\b(FROM|JOIN) hits\b", r"\1 file('hits.parquet')", sql)
                for sql in (query.sql, query.text_for("answer"))
            )
        queries.append(query)
    return queries


def load_statements(suite: Suite, engine: str) -> list[str]:
    """Creates the tables, fills them from Parquet, and leaves them fully merged."""
    script = statement((suite.queries / f"{suite.dataset}.schema.sql").read_text())
    statements = []
    for create in map(str.strip, script.split(";")):
        table = create.split()[2]
        if engine == "duckdb":
            # A DuckDB primary key is a uniqueness index, not a sort order; the files are in key order already.
            create = re.sub(r",\s*PRIMARY KEY \(.*?\)|\s*ENGINE = .*", "", create)
            create = create.replace("LowCardinality(String)", "TEXT")
            statements += [create, f"INSERT INTO {table} SELECT * FROM '{table}.parquet'", "CHECKPOINT"]
        else:
            if engine == "clickhouse" and suite.name == "tpch":
                # A server's default, which the embedded engine only applies when told; joins need it.
                create += " SETTINGS auto_statistics_types = 'basic, uniq_v2'"
            fill = f"INSERT INTO {table} SELECT * FROM file('{table}.parquet')"
            statements += [create, fill, f"OPTIMIZE TABLE {table} FINAL"]
    return statements
