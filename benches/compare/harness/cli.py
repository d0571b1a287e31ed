"""The command line, and the order in which a suite is run."""

import argparse
import json
import os
import signal
import sys
from dataclasses import asdict, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from . import cache
from .check import Oracle
from .engines import Engine, duckdb_cli
from .measure import Timing, load, measure
from .report import Report
from .suites import SUITES, Query, Suite, read_queries

PACKAGES = {"clickhouse": "chdb-core", "duckdb": "duckdb", "datafusion": "datafusion"}
CORES = len(os.sched_getaffinity(0))


def parse_arguments() -> tuple[argparse.Namespace, dict[Suite, list[Query]]]:
    def names(text: str) -> list[str]:
        return text.split(",")

    parser = argparse.ArgumentParser(prog="run", description="Benchmark granula side by side with its peers.")
    add = parser.add_argument
    add("suites", nargs="+", choices=SUITES, metavar="SUITE", help=", ".join(SUITES))
    add("--bin", type=lambda path: Path(path).absolute(), help="granula; without it the peers run alone")
    add("--only", type=names, metavar="Q1,Q7", help="run just these queries, or families of them")
    add("--scale", type=float, default=1.0, help="size of the data (default 1)")
    add("--runs", type=int, default=3, help="runs per query; the best after the first counts (default 3)")
    add("--peers", type=names, default=list(PACKAGES), metavar="clickhouse,duckdb", help="default: all that apply")
    add("--reuse-peers", action="store_true", help="take the peers' tables and last timings from the cache")
    add("--keep-tables", action="store_true", help="do not reload tables that an engine has, granula included")
    add("--check-peers", action="store_true", help="check the peers' answers too, to vet a new query")
    add("--queries", type=Path, metavar="FILE", help="use these queries in place of the suite's")
    add("--outside", type=Path, metavar="DIR", help="the folder with the queries and schemas that are not ours")
    add("--data", type=Path, metavar="DIR", help="the folder with the files of breadth, h2o, json or tpcds")
    add("--timeout", type=float, default=60, metavar="SECONDS", help="per run of a query (default 60)")
    add("--json", type=Path, metavar="FILE", help="also write all measurements here")
    add("--require", type=float, metavar="RATIO", help="fail if a geomean against the best single peer is higher")
    args = parser.parse_args()

    if args.bin and not (args.bin.is_file() and os.access(args.bin, os.X_OK)):
        parser.error(f"{args.bin} is not an executable file")
    if args.require is not None and not args.bin:
        parser.error("--require needs --bin")
    if args.runs < 1 or args.scale < 0.001 or args.timeout <= 0:
        parser.error("--runs must be at least 1, --scale at least 0.001 and --timeout positive")
    if unknown := set(args.peers) - set(PACKAGES):
        parser.error(f"unknown peer {', '.join(unknown)}")
    if args.queries and not args.queries.is_file():
        parser.error(f"{args.queries} is not a file")
    plan = {}
    for suite in map(SUITES.__getitem__, args.suites):
        if not (suite.queries / f"{suite.dataset}.sql").is_file():
            if not (args.outside and (args.outside / f"{suite.dataset}.sql").is_file()):
                parser.error(f"{suite.name} needs --outside, a folder with {suite.dataset}.sql and its schema")
            suite = replace(suite, queries=args.outside.absolute())
        if suite.given_data and not (args.data and args.data.is_dir()):
            parser.error(f"{suite.name} needs --data, a folder with the files that its tables are loaded from")
        queries = read_queries(suite, args.scale, args.queries)
        if missing := set(args.only or []) - {name for query in queries for name in (query.name, query.family)}:
            parser.error(f"{suite.name} has no query {', '.join(sorted(missing))}")
        if not queries or not set(args.peers) & set(suite.peers):
            parser.error(f"{suite.name} needs at least one query, and one of the peers {', '.join(suite.peers)}")
        plan[suite] = [query for query in queries if not args.only or {query.name, query.family} & set(args.only)]
    return args, plan


def run_suite(suite: Suite, queries: list[Query], args: argparse.Namespace) -> Report:
    folder = cache.dataset(suite.dataset, args.scale, suite.generated, suite.queries)
    if suite.given_data:
        cache.link_files(args.data, folder)
    engines = [Engine("granula", folder, suite.tables, args.bin, suite.settings)] if args.bin else []
    for name in suite.peers:
        if name in args.peers:
            binary = duckdb_cli() if suite.one_shot and name == "duckdb" else None
            engines.append(Engine(name, folder, suite.tables, binary, suite.settings))
    oracle = Oracle(Engine("clickhouse", folder, suite.tables, settings=suite.settings))
    report = Report([engine.name for engine in engines], args.timeout)

    if suite.tables:
        for engine in engines:
            keep = args.keep_tables or (args.reuse_peers and engine.name != "granula")
            report.loads[engine.name] = load(suite, engine, args.scale, keep)
        if "clickhouse" not in report.loads:
            load(suite, oracle.clickhouse, args.scale, keep=True)

    def timing_of(engine: Engine, query: Query) -> Timing:
        if suite.tables and report.loads[engine.name].failure:
            return Timing(failure="error: the tables did not load")
        if engine.name == "granula":
            return measure(suite, engine, query, args.runs, args.timeout, oracle)
        key = (suite.name, engine.name, version(PACKAGES[engine.name]), query.text_for(engine.name), CORES)
        if args.reuse_peers and not args.check_peers and (known := cache.recall(folder, key)):
            return Timing(**known | {"reused": True})
        timing = measure(suite, engine, query, args.runs, args.timeout, oracle if args.check_peers else None)
        if not timing.failure and args.runs > 1:  # a lone run is a cold one
            cache.remember(folder, key, vars(timing))
        return timing

    peers = ", ".join(f"{name} {version(PACKAGES[name])}" for name in report.peers)
    report.start(f"{suite.name}: scale {args.scale:g}, {args.runs} runs, {CORES} cores; {peers}")
    for query in queries:
        report.add(query, {engine.name: timing_of(engine, query) for engine in engines})
    report.finish()
    return report


def main() -> int:
    args, plan = parse_arguments()
    for signum in (signal.SIGINT, signal.SIGTERM):  # unwind, so that the running engine is stopped too
        signal.signal(signum, lambda number, _: sys.exit(128 + number))
    results: dict[str, Any] = {}
    problems = []
    with cache.exclusive():
        for suite, queries in plan.items():
            report = run_suite(suite, queries, args)
            results[suite.name] = asdict(report) | {"geomeans": report.geomeans(), "suspects": report.suspects()}
            for engine in ["granula"] if args.bin else report.peers:
                if failures := report.failures(engine):
                    problems.append(f"{suite.name}: {engine} failed {', '.join(failures)}")
            if args.require is not None and (ratio := report.against_best_peer()) > args.require:
                problems.append(f"{suite.name}: geomean {ratio:.3f} against the best peer is above {args.require:g}")
    if args.json:
        summary = {"scale": args.scale, "runs": args.runs, "cores": CORES, "suites": results, "problems": problems}
        args.json.write_text(json.dumps(summary, indent=1) + "\n")
    for problem in problems:
        print(f"FAIL {problem}")
    return 1 if problems else 0
