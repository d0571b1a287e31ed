"""A synthetic stand-in for ClickBench's `hits`: users pay visits to sites, and a visit is a run of rows.

The constants are fitted so that scale 1 has a tenth of the real table's distinct values.
"""

import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from . import hits_columns
from .synth import Vector, below, bits, chance, concat, only, pick, ranked, text, uniform, words, zipf

ROWS = 10_000_000
ROW_GROUP = 250_000
SITES = 6_500
JULY_FIRST = 15_887  # days since 1970
DAY = 86_400

# The constants that the queries look for. Site 0 is CounterID 62, and page 0 is its front page.
SITE_62_SHARE = 0.0074
WANTED_USER = 435090932899640449
WANTED_URL_HASH = 2868770270353813622
WANTED_REFERER_HASH = 3594120000172545465

TYPES = {"BIGINT": pa.int64(), "INTEGER": pa.int32(), "SMALLINT": pa.int16(), "Date": pa.date32(),
         "TIMESTAMP": pa.timestamp("s")}  # fmt: skip


@dataclass
class Visits:
    """All visits, in primary-key order."""

    id: Vector
    site: Vector
    user: Vector
    start: Vector
    first_row: Vector
    site_rows: Vector  # indexed by site


def schema(path: Path) -> pa.Schema:
    ddl = path.read_text()
    columns = re.findall(r"^ +(\w+) (\w+).* NOT NULL", ddl, re.MULTILINE)
    return pa.schema(pa.field(name, TYPES.get(kind, pa.string()), nullable=False) for name, kind in columns)


def counter_id(site: Vector) -> Vector:
    return np.where(site == 0, 62, 3 + site * 7919 % 262_139)


def user_id(user: Vector) -> Vector:
    return np.where(user == 1000, WANTED_USER, bits(user, "UserID") * np.where(chance(user, "sign", 0.2), -1, 1))


def plan_visits(rows: int) -> Visits:
    users = int(rows * 0.176)
    visit = np.arange(int(rows * 0.27))
    user = np.where(visit < users, visit, zipf(visit, "returning", users, power=0.7, offset=10))
    habit = np.where(chance(visit, "loyal", 0.85), user, visit + users)
    site = np.where(chance(habit, "62", SITE_62_SHARE), 0, 1 + zipf(habit, "site", SITES - 1, 1.35, 4.5))
    day = np.where(chance(visit, "same day", 0.5), below(user, "day", 31), below(visit, "any day", 31))
    day = np.where((site == 0) & chance(visit, "mid-July", 0.9), 13 + day % 2, day)
    busy_hours = (uniform(visit, "hour") + uniform(visit, "minute")) / 2
    second = np.where(chance(visit, "daytime", 0.7), busy_hours, uniform(visit, "any time")) * DAY
    start = (JULY_FIRST + day) * DAY + second.astype(np.int64)

    order = np.lexsort((start, user_id(user), day, counter_id(site)))
    extra = np.cumsum(zipf(order, "depth", 400, power=2.4, offset=4))
    ends = visit + 1 + extra * (rows - len(visit)) // extra[-1]
    first_row = np.concatenate([[0], ends[:-1]])
    site_rows = np.bincount(site[order], weights=ends - first_row, minlength=SITES).astype(np.int64)
    return Visits(order, site[order], user[order], start[order], first_row, site_rows)


def page_of(row: Vector, step: Vector, site: Vector, site_rows: Vector) -> Vector:
    """The page that a row shows, as site << 32 | rank. Some rows stay on the page before."""
    row = row - ((step > 0) & chance(row, "stay", 0.25))
    rank = zipf(row, "page", 2 + (site_rows[site] * 0.435).astype(np.int64))
    return site << 32 | np.where(chance(row, "front", np.where(site == 0, 0.2, 0.05)), 0, rank)


def host(site: Vector) -> pa.Array:
    zone = pick(site, "zone", ranked(".ru,.com,.ua,.net,.by,.org,.kz,.info"))
    return concat(only(chance(site, "www", 0.35), "www."), words(site, "host", 2, 2, ""), zone)


def url(page: Vector) -> pa.Array:
    site, rank = page >> 32, page & 0xFFFFFFFF
    query = concat(
        "?", words(site, "key", 1, 1), "=", text(below(page, "id", 10**8)), "&",
        words(page, "query", 1, 2, "="), pick(site, "tail", ranked("&page=1,&sort=price&dir=asc,&lang=ru,&view=list")),
    )  # fmt: skip
    tracking = concat("&state=", text(bits(page, "state")), "&back=%2F", words(page, "back", 4, 24, "%2F"))
    google = pick(page, "google", {"&from=google": 3, "&ref=www.google.ru": 1})
    has_query = chance(page, "has query", 0.15 + 0.8 * uniform(site, "dynamic"))
    path = concat(
        words(site << 32 | zipf(page, "section", 40), "section", 1, 3, "/"), "/", words(page, "slug", 2, 5, "-"),
        only(has_query, query), only(has_query & chance(page, "tracked", 0.13), tracking),
        only((rank > 300) & chance(page, "from google", 0.00045), google),
    )  # fmt: skip
    return concat(pick(site, "scheme", {"http://": 9, "https://": 1}), host(site), "/", only(rank > 0, path))


def title(topic: Vector) -> pa.Array:
    site, rank = topic >> 32, topic & 0xFFFFFFFF
    full = concat(
        pc.utf8_capitalize(words(topic, "title", 3, 9, cyrillic=True)),
        only(chance(topic, "model", 0.3), concat(" ", pc.utf8_title(words(topic, "brand", 1, 2)))),
        only((rank > 100) & chance(topic, "Google", 0.001), " Google"),
        " - ", pc.utf8_title(words(site, "site name", 1, 3, cyrillic=True)),
    )  # fmt: skip
    return only(~chance(topic, "untitled", 0.15), full)


def phrase(search: Vector) -> pa.Array:
    latin = only(chance(search, "latin", 0.2), concat(" ", words(search, "latin words", 1, 2)))
    return only(search > 0, concat(words(search, "phrase", 2, 6, cyrillic=True), latin))


def search_page(search: Vector) -> pa.Array:
    engine = ranked("yandex.ru/yandsearch?text=,www.google.ru/search?q=,go.mail.ru/search?q=,www.bing.com/search?q=")
    return concat("http://", pick(search, "engine", engine), words(search, "phrase", 2, 6, "%20"),
                  "&lr=", text(zipf(search, "lr", 9000)))  # fmt: skip


def per_key(build: Callable[[Vector], pa.Array], keys: Vector) -> pa.Array:
    """build(keys), computing each distinct key once."""
    distinct, index = np.unique(keys, return_inverse=True)
    return build(distinct).take(index)


def row_group(visits: Visits, row: Vector, total: int) -> dict[str, Any]:
    at = np.searchsorted(visits.first_row, row, side="right") - 1
    visit, site, user, start = visits.id[at], visits.site[at], visits.user[at], visits.start[at]
    step = row - visits.first_row[at]
    pace = 5 + below(visit, "pace", 120)
    time = start + step * pace + below(row, "jitter", pace)
    time = np.minimum(time, start // DAY * DAY + DAY - 1)
    network = zipf(user, "network", int(total * 0.162) + 1, power=0.45)
    page = page_of(row, step, site, visits.site_rows)

    searched = chance(visit, "searched", 0.35) & ((step == 0) | chance(row, "searched again", 0.135))
    query = np.where(chance(row, "refined", 0.25), row + total, visit)
    search = np.where(chance(query, "rare", 0.435), query + total, 1 + zipf(query, "search", total // 25 + 1, offset=5))
    search = np.where(searched, search, 0)
    advert = (step == 0) & chance(visit, "advert", 0.0233)

    # The referer is a search, the visit's previous page, a page of another site, or nothing.
    elsewhere = (1 + zipf(visit, "linking site", 3 * SITES, 1.2, 3)) << 32 | zipf(visit, "link", 60)
    previous = np.where(chance(row, "menu", 0.08), site << 32, page_of(row - 1, step - 1, site, visits.site_rows))
    source = np.where(step > 0, previous, elsewhere)
    direct = ~searched & chance(visit, "direct", 0.21)
    referer = pc.if_else(searched, per_key(search_page, search), only(~direct, per_key(url, source)))
    referer_hash = np.where(source == 0, WANTED_REFERER_HASH, bits(source, "hash"))
    referer_hash = np.select([searched, direct], [bits(search, "search hash"), 0], referer_hash)

    address = per_key(url, page)
    engine = pick(visit, "engine", {2: 70, 3: 20, 1: 3, **{i: 3 / i for i in range(4, 95)}}).to_numpy()
    seller = pick(visit, "seller", {2: 64, 27: 18, 13: 7, 45: 6, **{i: 0.35 for i in range(50, 64)}}).to_numpy()
    return hits_columns.attributes(row, visit, user, site, page, network, advert) | {
        "WatchID": bits(row - chance(row, "duplicate", 1e-6), "WatchID") | 1 << 62,
        "EventTime": time,
        "EventDate": (time // DAY).astype(np.int32),
        "ClientEventTime": time + below(user, "clock", 600) - 300 + zipf(user, "zone", 12, 2) * 3600,
        "LocalEventTime": time + zipf(user, "zone", 12, 2) * 3600,
        "CounterID": counter_id(site),
        "UserID": user_id(user),
        "URL": address,
        "URLHash": np.where(page == 0, WANTED_URL_HASH, bits(page, "hash")),
        "OriginalURL": only(chance(site, "rewrites", 0.25), address),
        "Title": per_key(title, site << 32 | ((page & 0xFFFFFFFF) * 0.375).astype(np.int64)),
        "Referer": referer,
        "RefererHash": referer_hash,
        "RefererCategoryID": np.where(direct, 0, zipf(source >> 32, "category", 120) * 131),
        "RefererRegionID": np.where(direct, 0, zipf(source >> 32, "region", 300) * 37),
        "SearchPhrase": per_key(phrase, search),
        "SearchEngineID": np.where(searched, engine, 0),
        "AdvEngineID": np.where(advert, seller, 0),
        "TraficSourceID": np.select([advert, searched, direct, step > 0], [3, 2, 0, -1], 1 + zipf(visit, "kind", 7)),
        "HistoryLength": np.where(chance(site, "history", 0.4), step + 1, -1),
    }


def write(folder: Path, scale: float, schema_file: Path) -> None:
    total, layout = int(ROWS * scale), schema(schema_file)
    visits = plan_visits(total)
    with pq.ParquetWriter(folder / "hits.parquet", layout, store_schema=False) as out, ThreadPoolExecutor(1) as writer:
        written = writer.submit(lambda: None)
        for first in range(0, total, ROW_GROUP):
            columns = row_group(visits, np.arange(first, min(first + ROW_GROUP, total)), total)
            table = pa.table([pa.array(columns[field.name]).cast(field.type) for field in layout], schema=layout)
            written.result()
            written = writer.submit(out.write_table, table)
        written.result()
