"""Times queries of files on a loopback web server that delays each request, and counts the bytes that they fetch."""

import argparse
import re
import sys
import tempfile
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import geometric_mean

from .engines import Engine

DELAY = 0.03
RUNS = 3
FILES = 200
ROWS_IN_FILE = 10_000
QUERIES = {
    "one column": "SELECT sum(AdvEngineID), count() FROM {hits}",
    "grouping": "SELECT RegionID, uniqExact(UserID) AS u FROM {hits} GROUP BY RegionID ORDER BY u DESC, RegionID LIMIT 10",
    "text search": "SELECT count() FROM {hits} WHERE URL LIKE '%google%'",
    "few row groups": "SELECT count(), sum(length(Title)) FROM {hits} WHERE CounterID = 62 AND IsRefresh = 0",
    "look-up": "SELECT count(), max(length(URL)), max(length(Title)) FROM {hits} WHERE UserID = 435090932899640449",
    "200 CSV files": "SELECT kind, count(), sum(amount) FROM {parts} GROUP BY kind ORDER BY kind",
}


class Site(ThreadingHTTPServer):
    request_queue_size = 256
    daemon_threads = True

    def __init__(self, folder: Path) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.folder = folder
        self.sent: list[int] = []  # the bytes of each answer
        threading.Thread(target=self.serve_forever, daemon=True).start()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Site

    def do_GET(self) -> None:
        time.sleep(DELAY)
        path = self.server.folder / Path(self.path).name
        size = path.stat().st_size
        start, end = 0, size
        if asked := re.fullmatch(r"bytes=(\d*)-(\d*)", self.headers.get("Range", "")):
            start = int(asked[1]) if asked[1] else max(0, size - int(asked[2]))
            end = min(size, int(asked[2]) + 1) if asked[1] and asked[2] else size
        self.send_response(206 if asked else 200)
        if asked:
            self.send_header("Content-Range", f"bytes {start}-{end - 1}/{size}")
        for name, value in (("Content-Length", end - start), ("Accept-Ranges", "bytes"), ("ETag", '"1"')):
            self.send_header(name, str(value))
        self.end_headers()
        with path.open("rb") as file:
            file.seek(start)
            with suppress(ConnectionError):
                if self.command == "GET" and start < end:
                    self.connection.sendfile(file, start, end - start)
            self.server.sent.append(file.tell() - start)

    do_HEAD = do_GET

    def log_message(self, format: str, *args: object) -> None:
        pass


def write_parts(folder: Path) -> None:
    for part in range(FILES):
        ids = range(part * ROWS_IN_FILE, (part + 1) * ROWS_IN_FILE)
        rows = (f"{row},kind {row % 7},{row * 7919 % 1000}\n" for row in ids)
        (folder / f"part{part}.csv").write_text("id,kind,amount\n" + "".join(rows))


def measure(site: Site, engine: Engine, sql: str) -> tuple[float, int, int, list[str]]:
    """The best time of a fresh process, with its requests, bytes and answer."""
    runs = []
    for _ in range(RUNS):
        site.sent.clear()
        process = engine.execute([sql], timeout=300)
        runs.append((process.seconds[0], len(site.sent), sum(site.sent), process.lines))
    return min(runs)


def main() -> int:
    parser = argparse.ArgumentParser(prog="run web", description=__doc__)
    parser.add_argument("--bin", type=Path, required=True, help="granula")
    parser.add_argument("--hits", type=Path, required=True, help="the Parquet file of the suite hits-parquet")
    args = parser.parse_args()
    ratios = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "hits.parquet").symlink_to(args.hits.resolve())
        write_parts(folder)
        site = Site(folder)
        address = f"http://127.0.0.1:{site.server_port}"
        sources = {"hits": f"url('{address}/hits.parquet')", "parts": f"url('{address}/part{{0..{FILES - 1}}}.csv')"}
        engines = [Engine("granula", folder, False, args.bin.resolve()), Engine("clickhouse", folder, False)]
        print(f"{'':16}{'granula: seconds, requests, MB':>32}{'clickhouse':>32}{'ratio':>8}")
        for title, sql in QUERIES.items():
            own, peer = (measure(site, engine, sql.format(**sources)) for engine in engines)
            if own[3] != peer[3]:
                sys.exit(f"{title}: granula gives {own[3][:3]}, and ClickHouse {peer[3][:3]}")
            ratios.append(own[0] / peer[0])
            cells = (f"{seconds:14.3f}{requests:8}{sent / 1e6:10.2f}" for seconds, requests, sent, _ in (own, peer))
            print(f"{title:16}{''.join(cells)}{ratios[-1]:8.2f}", flush=True)
    print(f"geometric mean {geometric_mean(ratios):.2f}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
