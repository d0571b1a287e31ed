"""Types and their edge values, from which the generator of function calls draws its arguments."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random


@dataclass(frozen=True)
class Type:
    """A SQL type, and a way to draw a literal that can be cast to it."""

    name: str
    draw: Callable[[Random], str]

    def cast(self, literal: str) -> str:
        return f"CAST({literal} AS {self.name})"

    @property
    def is_scalar(self) -> bool:
        return not self.name.startswith(("Array", "Map", "Tuple", "Nullable", "LowCardinality"))


def of(name: str, literals: Sequence[object]) -> Type:
    return Type(name, lambda random: str(random.choice(literals)))


def texts(name: str, values: Sequence[str]) -> Type:
    return of(name, [f"'{value}'" for value in values])


def strings(*values: str) -> list[Type]:
    return [texts("String", values)]


def nullable(inner: Type) -> Type:
    if not inner.is_scalar:
        return inner
    return Type(f"Nullable({inner.name})", lambda random: "NULL" if random.random() < 0.3 else inner.draw(random))


def array(element: Type, length: int | None = None) -> Type:
    def draw(random: Random) -> str:
        count = random.choice([0, 1, 2, 3, 3, 4, 5]) if length is None else length
        return f"[{', '.join(element.draw(random) for _ in range(count))}]"

    return Type(f"Array({element.name})", draw)


def tuple_of(fields: Sequence[Type]) -> Type:
    name = f"Tuple({', '.join(field.name for field in fields)})"
    return Type(name, lambda random: f"tuple({', '.join(field.draw(random) for field in fields)})")


def map_of(key: Type, value: Type) -> Type:
    def draw(random: Random) -> str:
        keys = dict.fromkeys(key.draw(random) for _ in range(random.randrange(4)))
        return f"map({', '.join(f'{drawn}, {value.draw(random)}' for drawn in keys)})"

    return Type(f"Map({key.name}, {value.name})", draw)


def integer(bits: int, is_signed: bool) -> Type:
    least, greatest = (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1) if is_signed else (0, 2**bits - 1)
    usual = [0, 1, 2, 3, 7, 10, 64, 100, 255, 1000, 65536, 123456789, 2**53 + 1, -1, -2, -7, -15, -100, -12345]
    values = [least, greatest, greatest - 1, *(value for value in usual if least <= value <= greatest)]
    name = f"{'' if is_signed else 'U'}Int{bits}"
    # No literal holds a wide integer, and no array literal both a UInt64 and a negative number.
    return texts(name, [str(value) for value in values]) if bits > 64 else of(name, values)


def integers(values: Sequence[int]) -> list[Type]:
    """The values in each native integer type, as far as it holds them."""
    types = []
    for bits in (8, 16, 32, 64):
        types.append(of(f"Int{bits}", [value for value in values if abs(value) < 2 ** (bits - 1)]))
        types.append(of(f"UInt{bits}", [value for value in values if 0 <= value < 2**bits]))
    return types


def decimal(precision: int, scale: int) -> Type:
    values = ["0", "1", "-1", "2.5", "-2.5", "3.5", "0.05", "19.99", "-0.29", "100", "1234.5678", "7"]
    widest = "9" * (precision - scale) + "." + "9" * scale
    return texts(f"Decimal({precision}, {scale})", [*values, widest.rstrip(".")])


UNSIGNED = [integer(bits, False) for bits in (8, 16, 32, 64)]
SIGNED = [integer(bits, True) for bits in (8, 16, 32, 64)]
WIDE = [integer(bits, is_signed) for bits in (128, 256) for is_signed in (False, True)]
FINITE = ["0.", "-0.", "1.", "-1.", "0.5", "1.5", "2.5", "-2.5", "0.1", "3.", "19.99", "-123.456", "1e-7", "1000000."]
FLOATS = [of(name, [*FINITE, "nan", "inf", "-inf", "1e20"]) for name in ("Float32", "Float64", "Float64")]
FINITE_FLOATS = [of(name, FINITE) for name in ("Float32", "Float64", "Float64")]
DECIMALS = [decimal(9, 2), decimal(9, 4), decimal(18, 0), decimal(18, 6), decimal(38, 10), decimal(76, 20)]
BOOL = of("Bool", ["true", "false"])

STRING = texts(
    "String",
    ["", " ", "a", "b", "ab", "abc", "ABC", "aaa", "abcabc", "Hello, World!", "  two words ", "a,b,,c", "a.b.c", "12"]
    + ["-1.5", "é", "Ünïcödé", "привет Мир", "日本語", "😀x", r"a\tb\nc", r"it\'s", r"back\\slash", "%_", r"a\0b"]
    + ["a string that is longer than twelve bytes"],
)
BYTES = texts(
    "String", ["", "a", r"\xff", r"a\xc3", r"\xe2\x82z", r"\0", r"\x80\x81abc", r"ab\0\0", "é", "0123456789abcdef0"]
)
FIXED = [
    texts("FixedString(3)", ["", "a", "ab", "abc", "ABC", "é", "12"]),
    texts("FixedString(16)", ["", "abc", "0123456789abcdef"]),
]
ENUMS = [
    texts("Enum8('b' = -1, 'a' = 1, 'abc' = 5)", ["a", "b", "abc"]),
    texts("Enum16('zero' = 0, 'big' = 1000)", ["zero", "big"]),
]
UUID = texts(
    "UUID",
    ["00000000-0000-0000-0000-000000000000", "018f05af-f4a8-778f-beee-1bedbc95c93b"]
    + ["61f0c404-5cb3-11e7-907b-a6006ad3dba0", "ffffffff-0000-4000-8000-000000000001"],
)
IPV4_TEXTS = ["0.0.0.0", "127.0.0.1", "192.0.2.77", "255.255.255.255"]
IPV6_TEXTS = ["::", "::1", "2001:db8::ff00:42:8329", "::ffff:192.0.2.77", "fe80:0:0:1:0:0:0:1", "1:2:3:4:5:6:7:8"]
IPV4, IPV6 = texts("IPv4", IPV4_TEXTS), texts("IPv6", IPV6_TEXTS)

DAYS = ["2000-02-29", "2020-12-31", "2021-01-03", "2023-01-01", "2024-01-31", "2024-03-31", "2024-10-27", "2024-12-30"]
DAYS += ["2018-11-04", "1999-12-31", "2038-01-19"]
# The instant of each clock change: an hour forward and back, at midnight, by half an hour, and none.
CLOCK_CHANGES = {
    "Europe/Paris": [1711846800, 1729990800],
    "America/New_York": [1710054000, 1730613600],
    "America/Sao_Paulo": [1541300400, 1550368800],
    "Australia/Lord_Howe": [1712415600, 1728142200],
    "Asia/Kolkata": [1709231400],
    "UTC": [1709164800],
}
AROUND = [-86400, -3600, -1800, -1, 0, 1, 1800, 3599, 3600, 86400 - 1800, 86400 + 1800]
INSTANTS = [951782400, 1609459199, 1609459200, 1706702706, 1735603200, 2147483648]


def instants(zone: str) -> list[int]:
    return INSTANTS + [change + offset for change in CLOCK_CHANGES[zone] for offset in AROUND]


def precise_time(scale: int, zone: str) -> Type:
    def draw(random: Random) -> str:
        if random.random() < 0.1:
            return random.choice(["'1969-12-31 23:59:59.5'", "'1955-06-15 12:30:45.25'", "'2200-02-28 01:02:03'"])
        return f"'{random.choice(instants(zone))}.{random.choice(['0', '5', '001', '123456789', '999999999'])}'"

    return Type(f"DateTime64({scale}, '{zone}')", draw)


DATE = texts("Date", DAYS)
DATE32 = texts("Date32", [*DAYS, "1925-06-15", "1969-12-31", "2200-02-28"])
TIMES = [of(f"DateTime('{zone}')", instants(zone)) for zone in CLOCK_CHANGES] + [of("DateTime", instants("UTC"))]
TIMES64 = [precise_time(scale, zone) for scale, zone in zip((3, 6, 0, 9, 1, 3), CLOCK_CHANGES, strict=True)]
RANGE_ENDS = [
    texts("Date", ["1970-01-01", "1970-01-02", "2149-06-06"]),
    texts("Date32", ["1900-01-01", "2299-12-30"]),
    of("DateTime('UTC')", [0, 1, 4294967295]),
]
CLOCKS = [texts(name, ["00:00:00", "13:47:05", "-01:30:00", "999:59:59"]) for name in ("Time", "Time64(3)")]
DATE_TEXTS = [
    "2024-02-29",
    "2024-03-31 02:30:00",
    "2024-10-27 02:30:00",
    "2024-01-05T07:08:09",
    "2001-09-09 01:46:40.123",
]
DATE_TEXTS += ["1709164800", "20240229", "2024/02/29", "2024-1-5", "", "soon"]
NUMBER_TEXTS = [
    "0",
    "1",
    "-1",
    "+7",
    "127",
    "128",
    "255",
    "256",
    "-129",
    "65536",
    "007",
    "4294967296",
    "1.5",
    "-0.5",
    ".5",
]
NUMBER_TEXTS += ["5.", "1e3", "1e-2", "", " 1", "1 ", "1x", "-", "nan", "inf", "0x1F", "19.999", "9223372036854775807"]
URLS = [
    "https://user:pw@www.example.com:8443/a/b.html?x=1&y=%20z&x=2#top",
    "http://news.example.co.uk/",
    "//example.org/path",
    "example.com",
    "www.example.com/a?b",
    "ftp://192.0.2.1:21/file",
    "/only/a/path?q=1",
    "https://example.com?x=&y#f?g=1",
    "http://[2001:db8::1]:80/x",
    "mailto:someone@example.com",
    "http://localhost",
    "a+b%2Fc%zz",
    "",
]
DOCUMENTS = [
    '{"a":1,"b":"x","c":[1,2.5,null],"d":{"a":true,"e":[]}}',
    '{"a": -1.5e2, "b": null, "c": ["7", "y"]}',
    r'{"a":"\\u00e9\\n","A":2,"b":18446744073709551615}',
    '{"a":"12","b":false,"c":{"a":300}}',
    '[1,"two",[3],{"a":4}]',
    "{}",
    "[]",
    '"text"',
    "42",
    "null",
    "not JSON",
    "",
]

NATIVE = UNSIGNED + SIGNED
NUMBERS = NATIVE + NATIVE + FLOATS + FLOATS + DECIMALS + WIDE
MOMENTS = [DATE, DATE, DATE32, DATE32, *TIMES, *TIMES64]
SCALARS = NATIVE + FLOATS + DECIMALS[::2] + WIDE[:2] + [STRING] * 4 + FIXED[:1] + ENUMS[:1] + MOMENTS[1:6]
SCALARS += [TIMES64[0], BOOL, UUID, IPV4, IPV6]

ODD = [BOOL, ENUMS[0], texts("FixedString(2)", ["ab", "12"]), DATE, DATE32, TIMES[0], TIMES64[0], CLOCKS[0], UUID, IPV4]
ODD += [of("Float32", ["1.", "2.5"]), texts("Decimal(9, 2)", ["1", "2.5"]), of("Int128", [1, 3]), of("UInt8", [1, 3])]

# The kinds of argument that `functions_signatures.txt` names.
KINDS: dict[str, list[Type]] = {
    "scalar": SCALARS,
    "key": [*NATIVE, STRING, STRING, STRING, STRING, DATE, UUID],
    "number": NUMBERS,
    "native": NATIVE + FLOATS,
    "finite": NATIVE + FINITE_FLOATS + FINITE_FLOATS,
    "modest": integers([0, 1, 2, 3, 5, 8, 13, 100, -1, -4, -20])
    + [of("Float64", ["0.5", "1.25", "-2.75", "3.", "10.5"])] * 4,
    "int": NATIVE,
    "integer": NATIVE + NATIVE + WIDE,
    "unsigned": UNSIGNED,
    "float": FLOATS,
    "decimal": DECIMALS,
    "money": [texts(kind.name, ["0", "1", "-2.5", "19.99", "0.05", "1234.5"]) for kind in DECIMALS],
    "small": integers([0, 1, 1, 2, 2, 3, 4, 5, 12, 40, -1, -2, -3, -12, -40]),
    "count": [kind for kind in integers([0, 1, 1, 2, 2, 3, 4, 7, 20]) if kind.name.startswith("U")],
    "positive": [kind for kind in integers([1, 1, 2, 2, 3, 4, 7]) if kind.name.startswith("U")],
    # No two values are likely to be the same, so there is no tie to break.
    "serial": [Type("Int32", lambda random: str(random.randrange(-(10**9), 10**9)))],
    "flag": [of("UInt8", [0, 1]), of("UInt8", [0, 1]), BOOL],
    "level": [of("Float64", ["0.01", "0.1", "0.25", "0.5", "0.75", "0.9"])],
    "degrees": [of("Float64", ["0.", "1.5", "-33.87", "48.85", "60.", "-0.12", "89."])],
    "string": [STRING],
    "text": [STRING, STRING, STRING, STRING, FIXED[0]],
    "bytes": [STRING, STRING, BYTES, *FIXED],
    "ascii": strings("", "a", "b", "ab", "abc", "ABC", "Robert", "a b", "a.b", ",", "bca"),
    "word": strings("a", "b", "ab", "abc", "World", "two", "é", "мир"),
    "fixed16": FIXED[1:],
    "enum": ENUMS,
    "uuid": [UUID],
    "ipv4": [IPV4],
    "ipv6": [IPV6],
    "date": [DATE, DATE32],
    "time": TIMES + TIMES64,
    "time32": TIMES,
    "hourly_time": [kind for kind in TIMES if "Lord_Howe" not in kind.name],
    "utc_time": TIMES[-2:],
    "time64": TIMES64,
    "moment": MOMENTS,
    "range_end": RANGE_ENDS,
    "clock": CLOCKS,
    "unix": [of(name, INSTANTS[:-1] + CLOCK_CHANGES["Europe/Paris"]) for name in ("UInt32", "Int64", "UInt64")],
    "zone": strings(*CLOCK_CHANGES),
    "unit": strings("second", "minute", "hour", "day", "week", "month", "quarter", "year", "millisecond"),
    "date_text": strings(*DATE_TEXTS),
    "loose_date_text": strings(
        *DATE_TEXTS,
        "5 Jan 2024",
        "Fri, 05 Jan 2024 07:08:09 GMT",
        "01/02/2024",
        "2024-01-05 07:08:09+05:30",
        "2024-01-05T07:08:09Z",
        "Jan 5 2024 7:08 PM",
        "20240105070809",
        "2024-02-30",
        "13.01.2024 10:00",
        "2024-01",
    ),
    "number_text": strings(*NUMBER_TEXTS),
    "address": strings(*IPV4_TEXTS, *IPV6_TEXTS, "", "1.2.3", "256.1.1.1", "01.2.3.4", ":::", "1::2::3"),
    "url": strings(*URLS),
    "plain_url": strings(*(url for url in URLS if not re.search(r"[@\[]|com\?|%zz|^/o", url))),
    "json": strings(*DOCUMENTS),
    "step": [*strings("a", "b", "c", "d", "A", ""), of("Int8", [0, 1, 2, 3, -1, -2, 9])],
    "path": strings("$", "$.a", "$.c[0]", "$.c[*]", "$.d.a", "$[1]", "$.missing", "$.c[0 to 2]"),
    "markup": strings(
        "", "a &amp; b", "&lt;p&gt;&#65;&#x42;&bad;", "<p>one <b>two</b></p> <!-- c -->x", '<a href="x">é</a>', "&"
    ),
    "like": strings("", "%", "_", "a%", "%b%", "%C", "a_c", "___", r"\\%\\_", "%é%", "_x", "a.b%", "%,%,%", "ab"),
    "regexp": strings(
        "a",
        "b+",
        "a*",
        "^a",
        "c$",
        "(a)(b)?",
        "[a-c]+",
        r"\\w+",
        r"\\s",
        ".",
        "(.)(.)",
        "a|b",
        "(?i)abc",
        r"(\\d+)",
        "",
        ",",
    ),
    "encoded": strings(
        "", "YQ==", "YWJj", "YQ", "MFRGG===", "ME======", "2g", "ZiCa", "616263", "abc", "0110", "!", "=C3=A9"
    ),
}


def one_of(*options: str) -> Callable[[Random], str]:
    return lambda random: random.choice(options)


def quoted(*options: str) -> Callable[[Random], str]:
    return one_of(*(f"'{option}'" for option in options))


def intervals(*counts: int) -> Callable[[Random], str]:
    units = ["SECOND", "MINUTE", "HOUR", "DAY", "WEEK", "MONTH", "QUARTER", "YEAR"]
    return one_of(*(f"INTERVAL {count} {unit}" for count in counts for unit in units))


def formats(fields: Sequence[str]) -> Callable[[Random], str]:
    return lambda random: f"'{' '.join(random.sample(fields, 4))}'"


def bitmap(random: Random) -> str:
    numbers = array(of("UInt16", [0, 1, 2, 3, 4, 7, 20, 65535]))
    return f"bitmapBuild({numbers.cast(numbers.draw(random))})"


def dynamic(random: Random) -> str:
    held = random.choice(SCALARS)
    return f"CAST({held.cast(held.draw(random))} AS Dynamic)"


VARIANTS = ["NULL", "'a'", "'12'", "toInt64(-3)", "[1, 2]"]
# The kinds of argument that are written out as SQL.
SPELLED: dict[str, Callable[[Random], str]] = {
    "row": one_of("toUInt32(number)"),
    "interval": intervals(0, 1, -1, 13),
    "period": intervals(1, 1, 2, 5, 7),
    "number_type": quoted(
        "UInt8", "Int8", "Int32", "UInt64", "Int64", "Int128", "Float32", "Float64", "Decimal(9, 2)", "Nullable(Int16)"
    ),
    "moment_type": quoted(
        "Date", "Date32", "DateTime", "DateTime64(3)", r"DateTime(\'Europe/Paris\')", "Nullable(Date)"
    ),
    "json_type": quoted(
        "Int8",
        "UInt64",
        "Float64",
        "String",
        "Bool",
        "Nullable(Int64)",
        "Nullable(String)",
        "Array(String)",
        "Array(Nullable(Float64))",
        "Tuple(a Int64, b String)",
        "Map(String, String)",
        "Decimal(9, 2)",
    ),
    "time_format": formats([f"%{field}" for field in "abcCdDefFgGhHiIjklmMnpQrRsStTuVwWyYz%"]),
    "joda_format": formats(
        [
            "G",
            "C",
            "yyyy",
            "yy",
            "YYYY",
            "x",
            "w",
            "ww",
            "e",
            "E",
            "EEEE",
            "D",
            "M",
            "MM",
            "MMM",
            "MMMM",
            "d",
            "dd",
            "a",
            "K",
            "h",
            "H",
            "k",
            "m",
            "ss",
            "S",
            "SSS",
        ]
    ),
    "bitmap": bitmap,
    "dynamic": dynamic,
    "variant": one_of(*(f"CAST({held} AS Variant(String, Int64, Array(UInt8)))" for held in VARIANTS)),
    "object": one_of(*(f"CAST('{document}' AS JSON)" for document in DOCUMENTS if document.startswith("{"))),
}
