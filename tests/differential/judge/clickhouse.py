"""ClickHouse's answers. It runs in a child process, since a statement may crash it or never end."""

import hashlib
import multiprocessing
import os
import pickle
import tempfile
from collections.abc import Sequence
from multiprocessing.connection import Connection
from pathlib import Path

from .model import Answer, Statement, decode

SECONDS_FOR_A_STATEMENT = 10
# As in granula, a mutation is done when it returns.
SETTINGS = "SET mutations_sync = 1, max_threads = 1, max_memory_usage = 2000000000"
LOST = Answer(error="ClickHouse crashed or did not answer")
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "granula-differential", "answers")


def answers(script: Sequence[Statement], fixtures: Path | None = None) -> list[Answer]:
    """One answer for each statement. They are kept, so that a seed which is run again costs only granula's time."""
    texts = [statement.sql for statement in script]
    kept = CACHE / hashlib.sha256(repr((SETTINGS, texts)).encode()).hexdigest()
    if kept.exists():
        return pickle.loads(kept.read_bytes())
    found: list[Answer] = []
    while len(found) < len(script):
        # After a crash, the tables and settings are made again before the rest is asked.
        setup = [asked.sql for asked, answer in zip(script, found) if not asked.is_query and not answer.error]
        found += ask_child(setup + texts[len(found) :], fixtures)[len(setup) :] or [LOST]
    CACHE.mkdir(parents=True, exist_ok=True)
    kept.write_bytes(pickle.dumps(found))
    return found


def ask_child(texts: list[str], fixtures: Path | None) -> list[Answer]:
    """The answers up to and including the first that is lost."""
    found: list[Answer] = []
    with tempfile.TemporaryDirectory() as folder:
        if fixtures:
            Path(folder, "fixtures").symlink_to(fixtures)
        receiver, sender = multiprocessing.Pipe(duplex=False)
        child = multiprocessing.get_context("fork").Process(target=serve, args=(texts, folder, sender))
        child.start()
        sender.close()
        try:
            while len(found) < len(texts) and LOST not in found[-1:]:
                # The first answer also waits for the engine to load.
                has_answered = receiver.poll(SECONDS_FOR_A_STATEMENT * (1 if found else 10))
                found.append(receiver.recv() if has_answered else LOST)
        except EOFError:
            found.append(LOST)
        finally:
            child.kill()
            child.join()
    return found


def serve(texts: list[str], folder: str, sender: Connection) -> None:
    from chdb import session

    os.chdir(folder)
    engine = session.Session(f"{folder}/data")
    engine.query(SETTINGS)
    for sql in texts:
        try:
            sender.send(Answer(output=decode(engine.query(sql, "TSV").bytes())))
        except Exception as error:  # noqa: BLE001 (chDB raises several kinds, and each is a refusal)
            sender.send(Answer(error=str(error).split("\n")[0] or "failed"))
    os._exit(0)
