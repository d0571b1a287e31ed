"""What generators, engines and the comparison hand to each other."""

import re
from dataclasses import dataclass

QUERY = re.compile(r"[\s(]*(SELECT|WITH|FROM|SHOW|DESC|DESCRIBE|EXISTS|EXPLAIN|CHECK)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Statement:
    sql: str
    # Whether the statement fixes the order of its rows. If not, they are sorted before they are compared.
    ordered: bool = False
    # What to group its differences by in the report, such as the name of a function.
    subject: str = ""
    # Where a script has several runs of statements that share no table or setting, the name of its run.
    episode: str = ""

    @property
    def is_query(self) -> bool:
        return QUERY.match(self.sql) is not None


@dataclass(frozen=True)
class Answer:
    output: str = ""
    # The first line of the message, if the statement failed.
    error: str = ""

    def __str__(self) -> str:
        return self.error or self.output.removesuffix("\n")


@dataclass(frozen=True)
class Difference:
    statement: Statement
    expected: Answer
    got: Answer
    # The statements before it that changed tables or settings.
    setup: tuple[Statement, ...]


def decode(output: bytes) -> str:
    return output.decode("utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")
