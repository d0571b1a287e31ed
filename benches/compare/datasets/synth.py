"""Random values and word-like text as pure functions of (id, salt).

An entity (a user, a page) therefore has the same attributes wherever it turns up, and the data
depends neither on a library's random generator nor on the number of threads.
"""

import zlib
from collections.abc import Mapping
from functools import cache
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Vector: TypeAlias = NDArray[Any]

VOCABULARY = 60_000
ONSETS = (
    "н:n т:t с:s р:r в:v л:l к:k м:m д:d п:p г:g з:z б:b ст:st пр:pr ч:ch ж:zh ш:sh х:h тр:tr "
    "кр:kr ск:sk ф:f ц:ts гр:gr сл:sl пл:pl бр:br дв:dv зн:zn"
)
VOWELS = "о:o а:a е:e и:i у:u я:ya ы:y ю:yu"
ENDINGS = ": й:y м:m в:v т:t н:n ть:t ние:nie ный:nyj ка:ka ция:cia ский:skij р:r л:l сти:sti"


def bits(ids: Vector, salt: str) -> Vector:
    """63 random bits per id (SplitMix64)."""
    x = (ids.astype(np.uint64) + np.uint64(zlib.crc32(salt.encode()) << 31)) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        x ^= x >> np.uint64(shift)
        x *= np.uint64(factor)
    return ((x ^ (x >> np.uint64(31))) >> np.uint64(1)).view(np.int64)


def uniform(ids: Vector, salt: str) -> Vector:
    return (bits(ids, salt) >> 10) / 2.0**53


def chance(ids: Vector, salt: str, probability: float | Vector) -> Vector:
    return uniform(ids, salt) < probability


def below(ids: Vector, salt: str, limit: int | Vector) -> Vector:
    return bits(ids, salt) % limit


def zipf(ids: Vector, salt: str, size: int | Vector, power: float = 1.0, offset: float = 1.0) -> Vector:
    """Ranks in [0, size), rank r with a probability near (r + offset) ** -power."""
    u, e = uniform(ids, salt), 1 - power
    if power == 1:
        x = offset * ((size + offset) / offset) ** u
    else:
        x = (offset**e + u * ((size + offset) ** e - offset**e)) ** (1 / e)
    return np.clip((x - offset).astype(np.int64), 0, size - 1)


def pick(ids: Vector, salt: str, weights: Mapping[Any, float]) -> pa.Array:
    """One key of `weights` per id."""
    edges = np.cumsum(list(weights.values())) / sum(weights.values())
    slots = np.searchsorted(edges, (np.arange(8192) + 0.5) / 8192)
    return pa.array(list(weights)).take(slots[bits(ids, salt) & 8191])


def ranked(names: str) -> dict[str, float]:
    """Zipf weights for comma-separated names, the most common first."""
    return {name: 1 / rank**1.3 for rank, name in enumerate(names.split(","), 1)}


@cache
def vocabulary(cyrillic: bool) -> pa.Array:
    """Made-up Russian-sounding words or their transliteration; the common ones are short."""
    ranks = np.arange(VOCABULARY)

    def piece(pairs: str, salt: str) -> pa.Array:
        options = [pair.split(":")[0 if cyrillic else 1] for pair in pairs.split()]
        return pa.array(options).take(zipf(ranks, salt, len(options), offset=3))

    syllables = 1 + (np.log10(ranks + 1) * 0.35 + 1.6 * uniform(ranks, "syllables")).astype(int)
    parts = [only(syllables > i, concat(piece(ONSETS, f"onset{i}"), piece(VOWELS, f"vowel{i}"))) for i in range(4)]
    return concat(*parts, piece(ENDINGS, "ending"))


def words(ids: Vector, salt: str, least: int, most: int, separator: str = " ", cyrillic: bool = False) -> pa.Array:
    counts = least + below(ids, salt + "count", most - least + 1)
    offsets = np.concatenate([[0], np.cumsum(counts)])
    slots = np.repeat(bits(ids, salt) - offsets[:-1], counts) + np.arange(offsets[-1])
    chosen = vocabulary(cyrillic).take(zipf(slots, "word", VOCABULARY, offset=3))
    return pc.binary_join(pa.ListArray.from_arrays(offsets.astype(np.int32), chosen), separator)


def text(values: Vector | pa.Array) -> pa.Array:
    return pa.array(values).cast(pa.string())


def concat(*parts: pa.Array | str) -> pa.Array:
    return pc.binary_join_element_wise(*parts, "")


def only(mask: Vector, strings: pa.Array | str) -> pa.Array:
    """The strings where `mask` holds, '' elsewhere."""
    return pc.if_else(mask, strings, "")
