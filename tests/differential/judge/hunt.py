"""Runs a generator's scripts on both engines until enough statements have been compared."""

import importlib
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

from . import clickhouse, granula
from .compare import same_answer
from .model import Answer, Difference, Statement

LONGEST_SHOWN = 1200


def hunt(name: str, arguments: list[str], binary: Path, seed: int, count: int, shown_per_subject: int) -> bool:
    """Tells whether `count` statements that both engines accept differed only on purpose."""
    generator = importlib.import_module(f"generators.{name}")
    compared = 0
    faults: Counter[str] = Counter()
    reasons: Counter[str] = Counter()
    for script in generator.scripts(Random(seed), arguments):
        for difference in differences(binary, script):
            if difference and "NOT_IMPLEMENTED" in difference.got.error:
                reasons["not implemented, and not counted"] += 1
                continue
            compared += 1
            if difference is None:
                continue
            if reason := generator.on_purpose(difference):
                reasons[reason] += 1
                continue
            subject = difference.statement.subject
            faults[subject] += 1
            if faults[subject] <= shown_per_subject:
                show(difference)
        if compared >= count:
            break
    for reason, times in reasons.most_common():
        print(f"{times:6} on purpose: {reason}")
    for subject, times in faults.most_common():
        print(f"{times:6} differ: {subject}")
    print(f"{name}, seed {seed}: {compared} accepted statements, {faults.total()} differ")
    return not faults


def differences(binary: Path, script: Sequence[Statement]) -> Iterator[Difference | None]:
    """One item for each statement that ClickHouse accepts: `None` if granula agrees."""
    pending = list(accepted(script))
    setup: list[Statement] = []
    # The episodes in which the engines hold different tables by now.
    diverged: set[str] = set()
    while pending:
        answers = granula.answers(binary, setup + [statement for statement, _ in pending])[len(setup) :]
        answers = answers or [granula.LOST]
        for (statement, expected), got in zip(pending, answers):
            if statement.episode in diverged:
                continue
            if same_answer(expected, got, statement.ordered):
                yield None
            else:
                own_setup = (earlier for earlier in setup if earlier.episode == statement.episode)
                yield Difference(statement, expected, got, tuple(own_setup))
                if statement.episode or not statement.is_query:
                    diverged.add(statement.episode)
            if not statement.is_query and not got.error:
                setup.append(statement)
        # A crash leaves some for another process.
        pending = pending[len(answers) :]


def accepted(script: Sequence[Statement]) -> Iterator[tuple[Statement, Answer]]:
    """A mutation that fails in ClickHouse is left half done and holds up later ones, which ends its episode."""
    broken: set[str] = set()
    for statement, answer in zip(script, clickhouse.answers(script)):
        if "Exception happened during execution of mutation" in answer.error:
            broken.add(statement.episode)
        if not answer.error and statement.episode not in broken:
            yield statement, answer


def show(difference: Difference) -> None:
    print(f"==== {difference.statement.subject}")
    for statement in (*difference.setup, difference.statement):
        print(f"{statement.sql};")
    print("---- ClickHouse", str(difference.expected)[:LONGEST_SHOWN], sep="\n")
    print("---- granula", str(difference.got)[:LONGEST_SHOWN], sep="\n", flush=True)
