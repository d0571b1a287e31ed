"""Checks the answers that the golden files of `tests/sql` hold against ClickHouse."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from . import clickhouse
from .compare import same_answer
from .model import Answer, Statement, decode

FIXTURES = Path(__file__).resolve().parents[3] / "fixtures"
# A comment that begins so says that the statements up to the next empty line are not ClickHouse's to judge.
OWN_ANSWER = "-- Unlike ClickHouse"


@dataclass
class Case:
    sql: str = ""
    output: str = ""
    error: str = ""
    is_own: bool = False


def cases(path: Path) -> Iterator[Case]:
    case = Case()
    is_own = False
    for line in decode(path.read_bytes()).split("\n"):
        if line.startswith("-->"):
            case.output += line[4:] + "\n"
        elif line.startswith("--!"):
            case.error = line[4:]
        elif case.sql and not case.sql.rstrip().endswith(";"):
            case.sql += "\n" + line
        elif line.startswith("--") or not line:
            is_own = bool(line) and (is_own or line.startswith(OWN_ANSWER))
        else:
            if case.sql:
                yield case
            case = Case(sql=line, is_own=is_own)
    if case.sql:
        yield case


def check(path: Path) -> bool:
    """Prints each statement whose recorded answer is not ClickHouse's. Any error stands for any other."""
    recorded = list(cases(path))
    script = [Statement(re.sub(r"\s*;\s*\Z", "", case.sql)) for case in recorded]
    differing = 0
    for case, expected in zip(recorded, clickhouse.answers(script, FIXTURES)):
        # A golden file cannot show whether the last line has an end.
        if expected.output and not expected.output.endswith("\n"):
            expected = Answer(expected.output + "\n")
        got = Answer(case.output, case.error)
        if not case.is_own and not same_answer(expected, got, ordered="ORDER BY" in case.sql):
            differing += 1
            print(f"==== {path}\n{case.sql}\n---- ClickHouse\n{str(expected)[:600]}\n---- recorded\n{got}")
    own = sum(case.is_own for case in recorded)
    print(f"{path}: {len(recorded)} statements, {own} marked as granula's own, {differing} differ", flush=True)
    return not differing
