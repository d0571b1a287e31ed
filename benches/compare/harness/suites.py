"""The suites, and the format of a query file.

    -- Q7 a title      starts a query: one statement in ClickHouse SQL, for all engines by default
    -- text.trim       is another kind of name, whose first word is a family that --only can choose
    -- @duckdb           what follows is one peer's own spelling (likewise @datafusion)
    -- @verify         the query writes out.EXT; what follows reads it back and stands for its answer
    -- @answer         ClickHouse gets the query wrong; what follows gives the right answer there
    -- @tolerance      what follows is the relative error allowed to an approximate function

-- @before         what follows sets the stage anew for each run, and is not timed
    -- @check          the query prints nothing; what follows reads what it has made, and is not timed
    -- @digest         the result is too large to print; what follows are aggregates that sum it up

A query may keep its result in the table `ans`, which is dropped before the next run. `${1000}` stands for that number times the scale.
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
    queries: Path = HOME / "queries"  # the folder of DATASET.sql and, for tables, of its .schema.sql or .load.sql
    given_data: bool = False  # its files are not generated here, but taken from --data
    settings: tuple[str, ...] = ()  # of the engines that speak ClickHouse's SQL


AS_IN_THE_STANDARD = (
    *(f"{name} = 1" for name in ("cast_keep_nullable", "group_by_use_nulls", "join_use_nulls")),
    *(f"{operator}_default_mode = 'DISTINCT'" for operator in ("union", "intersect", "except")),
    "joined_subquery_requires_alias = 0",
)
BOTH = ("clickhouse", "duckdb")


SUITES = {
    suite.name: suite
    for suite in (
        Suite("hits", "hits", ("clickhouse", "duckdb"), tables=True),
        Suite("hits-parquet", "hits", ("clickhouse", "duckdb", "datafusion")),
        Suite("tpch", "tpch", ("clickhouse", "duckdb"), tables=True),
        Suite("files", "files", ("clickhouse", "duckdb"), one_shot=True),
        Suite("kernels", "kernels", ("clickhouse",), generated=False),
        Suite("breadth", "breadth", ("clickhouse",), tables=True, generated=False, given_data=True),
        Suite("h2o", "h2o", BOTH, tables=True, generated=False, given_data=True),
        Suite("json", "json", BOTH, tables=True, generated=False, given_data=True),
        Suite("tpcds", "tpcds", BOTH, tables=True, generated=False, given_data=True, settings=AS_IN_THE_STANDARD),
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

    @property
    def family(self) -> str:
        return self.name.split(".")[0]

    def preparation(self) -> list[str]:
        """What precedes each run."""
        before = statements_of(self.sections.get("before", ""))
        keeps_result = any(re.search(r"\bans\b", text) for text in (self.sql, *before))
        return ["DROP TABLE IF EXISTS ans"] * keeps_result + before


def statement(text: str) -> str:
    return re.sub(r"^--.*\n?", "", text, flags=re.MULTILINE).strip().removesuffix(";")


def statements_of(script: str) -> list[str]:
    return list(filter(None, map(str.strip, f"{script};\n".split(";\n"))))


def scaled(path: Path, scale: float) -> str:
    return re.sub(r"\$\{(\d+)\}", lambda number: str(max(1, int(int(number[1]) * scale))), path.read_text())


def sections_of(text: str) -> tuple[str, dict[str, str]]:
    main, *rest = re.split(r"^-- @(\w+)", text, flags=re.MULTILINE)
    return statement(main), dict(zip(rest[::2], map(statement, rest[1::2])))


def read_queries(suite: Suite, scale: float, path: Path | None) -> list[Query]:
    text = scaled(path or suite.queries / f"{suite.dataset}.sql", scale)
    blocks = re.split(r"^-- ([A-Z]\d+|[a-z]+\.\w+)\b *(.*)$", text, flags=re.MULTILINE)
    queries = []
    for name, title, body in zip(blocks[1::3], blocks[2::3], blocks[3::3]):
        query = Query(name, title, *sections_of(body))
        if "digest" in query.sections:
            check = f"SELECT {query.sections['digest']} FROM ({query.sql})"
            query = Query(name, title, f"{query.sql} FORMAT Null", query.sections | {"check": check})
        if suite.name == "hits-parquet":
            for peer in ("duckdb", "datafusion"):  # these two know the file as `hits`
                query.sections[peer] = query.text_for(peer)
            query.sql, query.sections["answer"] = (
                re.sub(r"\b(FROM|JOIN) hits\b", r"\1 file('hits.parquet')", sql)
                for sql in (query.sql, query.text_for("answer"))
            )
        queries.append(query)
    return queries


def load_statements(suite: Suite, engine: str, scale: float) -> list[str]:
    """Unless the suite has a script for it, creates the tables, fills them from Parquet, and leaves them fully merged."""
    if (path := suite.queries / f"{suite.dataset}.load.sql").is_file():
        usual, by_engine = sections_of(scaled(path, scale))
        return statements_of(by_engine.get(engine, usual))
    script = statement((suite.queries / f"{suite.dataset}.schema.sql").read_text())
    statements = []
    for create in map(str.strip, script.split(";")):
        table = create.split()[2]
        if engine == "duckdb":
            # A DuckDB primary key is a uniqueness index, not a sort order; the files are in key order already.
            create = re.sub(r",\s*PRIMARY KEY \(.*?\)|\s*ENGINE = .*", "", create)
            create = create.replace("LowCardinality(String)", "TEXT").replace("Date32", "DATE")
            statements += [create, f"INSERT INTO {table} SELECT * FROM '{table}.parquet'", "CHECKPOINT"]
        else:
            if engine == "clickhouse" and suite.name != "hits":
                # A server's default, which the embedded engine only applies when told; joins need it.
                create += " SETTINGS auto_statistics_types = 'basic, uniq_v2'"
            fill = f"INSERT INTO {table} SELECT * FROM file('{table}.parquet')"
            statements += [create, fill, f"OPTIMIZE TABLE {table} FINAL"]
    return statements
