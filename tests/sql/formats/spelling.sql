-- Integers of every width, and floats that have no digits.
CREATE VIEW numbers_of_all_kinds AS SELECT toInt8(-5) AS a, toUInt64(18446744073709551615) AS b, toInt256(-7) AS c, [nan, -inf, -0., 1e100] AS d, toDecimal64(-1.5, 3) AS e;
SELECT * FROM numbers_of_all_kinds FORMAT TSVWithNamesAndTypes;
--> a	b	c	d	e
--> Int8	UInt64	Int256	Array(Float64)	Decimal(18, 3)
--> -5	18446744073709551615	-7	[nan,-inf,-0,1e100]	-1.5
SELECT * FROM numbers_of_all_kinds FORMAT TSVRaw;
--> -5	18446744073709551615	-7	[nan,-inf,-0,1e100]	-1.5
SELECT * FROM numbers_of_all_kinds FORMAT CSVWithNames;
--> "a","b","c","d","e"
--> -5,18446744073709551615,-7,"[nan,-inf,-0,1e100]",-1.5
SELECT * FROM numbers_of_all_kinds FORMAT JSONEachRow;
--> {"a":-5,"b":18446744073709551615,"c":-7,"d":[null,null,-0,1e100],"e":-1.5}
SELECT * FROM numbers_of_all_kinds FORMAT PrettyJSONEachRow;
--> {
-->     "a": -5,
-->     "b": 18446744073709551615,
-->     "c": -7,
-->     "d": [null,null,-0,1e100],
-->     "e": -1.5
--> }
SELECT * FROM numbers_of_all_kinds FORMAT JSONStringsEachRow;
--> {"a":"-5","b":"18446744073709551615","c":"-7","d":"[nan,-inf,-0,1e100]","e":"-1.5"}
SELECT * FROM numbers_of_all_kinds FORMAT JSONCompactEachRow;
--> [-5, 18446744073709551615, -7, [null,null,-0,1e100], -1.5]
SELECT * FROM numbers_of_all_kinds FORMAT JSONColumns;
--> {
--> 	"a": [-5],
--> 	"b": [18446744073709551615],
--> 	"c": [-7],
--> 	"d": [[null,null,-0,1e100]],
--> 	"e": [-1.5]
--> }
SELECT * FROM numbers_of_all_kinds FORMAT JSONObjectEachRow;
--> {
--> 	"row_1": {"a":-5,"b":18446744073709551615,"c":-7,"d":[null,null,-0,1e100],"e":-1.5}
--> }
SELECT * FROM numbers_of_all_kinds FORMAT TSKV;
--> a=-5	b=18446744073709551615	c=-7	d=[nan,-inf,-0,1e100]	e=-1.5
SELECT * FROM numbers_of_all_kinds FORMAT Markdown;
--> | a | b | c | d | e |
--> |-:|-:|-:|:-|-:|
--> | -5 | 18446744073709551615 | -7 | [nan,-inf,-0,1e100] | -1.5 |
SELECT * FROM numbers_of_all_kinds FORMAT SQLInsert;
--> INSERT INTO table (`a`, `b`, `c`, `d`, `e`) VALUES (-5, 18446744073709551615, -7, [nan,-inf,-0,1e100], -1.5);

-- Strings with every kind of special character, in and outside of arrays.
CREATE VIEW strings AS SELECT 'a\'b"c\\d/e\tf' AS a, [a] AS b, toFixedString('x', 1) AS c, '' AS d, CAST('o\'k', 'Enum8(\'o\\\'k\' = 1)') AS e;
SELECT * FROM strings FORMAT TSVWithNamesAndTypes;
--> a	b	c	d	e
--> String	Array(String)	FixedString(1)	String	Enum8(\'o\\\'k\' = 1)
--> a\'b"c\\d/e\tf	['a\'b"c\\d/e\tf']	x		o\'k
SELECT * FROM strings FORMAT TSVRaw;
--> a'b"c\d/e	f	['a\'b"c\\d/e\tf']	x		o'k
SELECT * FROM strings FORMAT CSVWithNames;
--> "a","b","c","d","e"
--> "a'b""c\d/e	f","['a\'b""c\\d/e\tf']","x","","o'k"
SELECT * FROM strings FORMAT JSONEachRow;
--> {"a":"a'b\"c\\d\/e\tf","b":["a'b\"c\\d\/e\tf"],"c":"x","d":"","e":"o'k"}
SELECT * FROM strings FORMAT PrettyJSONEachRow;
--> {
-->     "a": "a'b\"c\\d\/e\tf",
-->     "b": ["a'b\"c\\d\/e\tf"],
-->     "c": "x",
-->     "d": "",
-->     "e": "o'k"
--> }
SELECT * FROM strings FORMAT JSONStringsEachRow;
--> {"a":"a'b\"c\\d\/e\tf","b":"['a\\'b\"c\\\\d\/e\\tf']","c":"x","d":"","e":"o'k"}
SELECT * FROM strings FORMAT JSONCompactEachRow;
--> ["a'b\"c\\d\/e\tf", ["a'b\"c\\d\/e\tf"], "x", "", "o'k"]
SELECT * FROM strings FORMAT JSONColumns;
--> {
--> 	"a": ["a'b\"c\\d\/e\tf"],
--> 	"b": [["a'b\"c\\d\/e\tf"]],
--> 	"c": ["x"],
--> 	"d": [""],
--> 	"e": ["o'k"]
--> }
SELECT * FROM strings FORMAT JSONObjectEachRow;
--> {
--> 	"row_1": {"a":"a'b\"c\\d\/e\tf","b":["a'b\"c\\d\/e\tf"],"c":"x","d":"","e":"o'k"}
--> }
SELECT * FROM strings FORMAT TSKV;
--> a=a\'b"c\\d/e\tf	b=['a\'b"c\\d/e\tf']	c=x	d=	e=o\'k
SELECT * FROM strings FORMAT Markdown;
--> | a | b | c | d | e |
--> |:-|:-|:-|:-|:-|
--> | a\'b"c\\d/e\tf | ['a\'b"c\\d/e\tf'] | x |  | o\'k |
SELECT * FROM strings FORMAT SQLInsert;
--> INSERT INTO table (`a`, `b`, `c`, `d`, `e`) VALUES ('a\'b"c\\d/e\tf', ['a\'b"c\\d/e\tf'], 'x', '', 'o\'k');

-- Times, addresses and identifiers.
CREATE VIEW times AS SELECT toDate32('1910-01-02') AS a, toDateTime64('2024-03-09 10:00:00.12', 4, 'Asia/Tokyo') AS b, toIPv6('::ffff:1.2.3.4') AS c, toUUID('00000000-0000-0000-0000-000000000001') AS d;
SELECT * FROM times FORMAT TSVWithNamesAndTypes;
--> a	b	c	d
--> Date32	DateTime64(4, \'Asia/Tokyo\')	IPv6	UUID
--> 1910-01-02	2024-03-09 10:00:00.1200	::ffff:1.2.3.4	00000000-0000-0000-0000-000000000001
SELECT * FROM times FORMAT TSVRaw;
--> 1910-01-02	2024-03-09 10:00:00.1200	::ffff:1.2.3.4	00000000-0000-0000-0000-000000000001
SELECT * FROM times FORMAT CSVWithNames;
--> "a","b","c","d"
--> "1910-01-02","2024-03-09 10:00:00.1200","::ffff:1.2.3.4","00000000-0000-0000-0000-000000000001"
SELECT * FROM times FORMAT JSONEachRow;
--> {"a":"1910-01-02","b":"2024-03-09 10:00:00.1200","c":"::ffff:1.2.3.4","d":"00000000-0000-0000-0000-000000000001"}
SELECT * FROM times FORMAT PrettyJSONEachRow;
--> {
-->     "a": "1910-01-02",
-->     "b": "2024-03-09 10:00:00.1200",
-->     "c": "::ffff:1.2.3.4",
-->     "d": "00000000-0000-0000-0000-000000000001"
--> }
SELECT * FROM times FORMAT JSONStringsEachRow;
--> {"a":"1910-01-02","b":"2024-03-09 10:00:00.1200","c":"::ffff:1.2.3.4","d":"00000000-0000-0000-0000-000000000001"}
SELECT * FROM times FORMAT JSONCompactEachRow;
--> ["1910-01-02", "2024-03-09 10:00:00.1200", "::ffff:1.2.3.4", "00000000-0000-0000-0000-000000000001"]
SELECT * FROM times FORMAT JSONColumns;
--> {
--> 	"a": ["1910-01-02"],
--> 	"b": ["2024-03-09 10:00:00.1200"],
--> 	"c": ["::ffff:1.2.3.4"],
--> 	"d": ["00000000-0000-0000-0000-000000000001"]
--> }
SELECT * FROM times FORMAT JSONObjectEachRow;
--> {
--> 	"row_1": {"a":"1910-01-02","b":"2024-03-09 10:00:00.1200","c":"::ffff:1.2.3.4","d":"00000000-0000-0000-0000-000000000001"}
--> }
SELECT * FROM times FORMAT TSKV;
--> a=1910-01-02	b=2024-03-09 10:00:00.1200	c=::ffff:1.2.3.4	d=00000000-0000-0000-0000-000000000001
SELECT * FROM times FORMAT Markdown;
--> | a | b | c | d |
--> |-:|-:|:-|:-|
--> | 1910-01-02 | 2024-03-09 10:00:00.1200 | ::ffff:1.2.3.4 | 00000000-0000-0000-0000-000000000001 |
SELECT * FROM times FORMAT SQLInsert;
--> INSERT INTO table (`a`, `b`, `c`, `d`) VALUES ('1910-01-02', '2024-03-09 10:00:00.1200', '::ffff:1.2.3.4', '00000000-0000-0000-0000-000000000001');

-- NULL and truth, alone and nested.
CREATE VIEW nulls AS SELECT NULL AS a, [NULL, 'n'] AS b, true AS c, toLowCardinality(toNullable('x')) AS d, map('k', NULL) AS e;
SELECT * FROM nulls FORMAT TSVWithNamesAndTypes;
--> a	b	c	d	e
--> Nullable(Nothing)	Array(Nullable(String))	Bool	LowCardinality(Nullable(String))	Map(String, Nullable(Nothing))
--> \N	[NULL,'n']	true	x	{'k':NULL}
SELECT * FROM nulls FORMAT TSVRaw;
--> \N	[NULL,'n']	true	x	{'k':NULL}
SELECT * FROM nulls FORMAT CSVWithNames;
--> "a","b","c","d","e"
--> \N,"[NULL,'n']",true,"x","{'k':NULL}"
SELECT * FROM nulls FORMAT JSONEachRow;
--> {"a":null,"b":[null,"n"],"c":true,"d":"x","e":{"k":null}}
SELECT * FROM nulls FORMAT PrettyJSONEachRow;
--> {
-->     "a": null,
-->     "b": [null,"n"],
-->     "c": true,
-->     "d": "x",
-->     "e": {
-->         "k": null
-->     }
--> }
SELECT * FROM nulls FORMAT JSONStringsEachRow;
--> {"a":"ᴺᵁᴸᴸ","b":"[NULL,'n']","c":"true","d":"x","e":"{'k':NULL}"}
SELECT * FROM nulls FORMAT JSONCompactEachRow;
--> [null, [null,"n"], true, "x", {"k":null}]
SELECT * FROM nulls FORMAT JSONColumns;
--> {
--> 	"a": [null],
--> 	"b": [[null,"n"]],
--> 	"c": [true],
--> 	"d": ["x"],
--> 	"e": [{"k":null}]
--> }
SELECT * FROM nulls FORMAT JSONObjectEachRow;
--> {
--> 	"row_1": {"a":null,"b":[null,"n"],"c":true,"d":"x","e":{"k":null}}
--> }
SELECT * FROM nulls FORMAT TSKV;
--> a=\N	b=[NULL,'n']	c=true	d=x	e={'k':NULL}
SELECT * FROM nulls FORMAT Markdown;
--> | a | b | c | d | e |
--> |:-|:-|:-|:-|:-|
--> | \N | [NULL,'n'] | true | x | {'k':NULL} |
SELECT * FROM nulls FORMAT SQLInsert;
--> INSERT INTO table (`a`, `b`, `c`, `d`, `e`) VALUES (NULL, [NULL,'n'], true, 'x', {'k':NULL});

-- Nested values.
CREATE VIEW nested AS SELECT [[1], []] AS a, (1, 'p,q') AS b, map(1, [toDate(0)]) AS c, [CAST((1, 'x'), 'Tuple(i UInt8, s String)')] AS d;
SELECT * FROM nested FORMAT TSVWithNamesAndTypes;
--> a	b	c	d
--> Array(Array(UInt8))	Tuple(UInt8, String)	Map(UInt8, Array(Date))	Array(Tuple(i UInt8, s String))
--> [[1],[]]	(1,'p,q')	{1:['1970-01-01']}	[(1,'x')]
SELECT * FROM nested FORMAT TSVRaw;
--> [[1],[]]	(1,'p,q')	{1:['1970-01-01']}	[(1,'x')]
SELECT * FROM nested FORMAT CSVWithNames;
--> "a","b.1","b.2","c","d"
--> "[[1],[]]",1,"p,q","{1:['1970-01-01']}","[(1,'x')]"
SELECT * FROM nested FORMAT JSONEachRow;
--> {"a":[[1],[]],"b":[1,"p,q"],"c":{"1":["1970-01-01"]},"d":[{"i":1,"s":"x"}]}
SELECT * FROM nested FORMAT PrettyJSONEachRow;
--> {
-->     "a": [
-->         [1],
-->         []
-->     ],
-->     "b": [
-->         1,
-->         "p,q"
-->     ],
-->     "c": {
-->         "1": ["1970-01-01"]
-->     },
-->     "d": [
-->         {
-->             "i": 1,
-->             "s": "x"
-->         }
-->     ]
--> }
SELECT * FROM nested FORMAT JSONStringsEachRow;
--> {"a":"[[1],[]]","b":"(1,'p,q')","c":"{1:['1970-01-01']}","d":"[(1,'x')]"}
SELECT * FROM nested FORMAT JSONCompactEachRow;
--> [[[1],[]], [1,"p,q"], {"1":["1970-01-01"]}, [{"i":1,"s":"x"}]]
SELECT * FROM nested FORMAT JSONColumns;
--> {
--> 	"a": [[[1],[]]],
--> 	"b": [[1,"p,q"]],
--> 	"c": [{"1":["1970-01-01"]}],
--> 	"d": [[{"i":1,"s":"x"}]]
--> }
SELECT * FROM nested FORMAT JSONObjectEachRow;
--> {
--> 	"row_1": {"a":[[1],[]],"b":[1,"p,q"],"c":{"1":["1970-01-01"]},"d":[{"i":1,"s":"x"}]}
--> }
SELECT * FROM nested FORMAT TSKV;
--> a=[[1],[]]	b=(1,'p,q')	c={1:['1970-01-01']}	d=[(1,'x')]
SELECT * FROM nested FORMAT Markdown;
--> | a | b | c | d |
--> |:-|:-|:-|:-|
--> | [[1],[]] | (1,'p,q') | {1:['1970-01-01']} | [(1,'x')] |
SELECT * FROM nested FORMAT SQLInsert;
--> INSERT INTO table (`a`, `b`, `c`, `d`) VALUES ([[1],[]], (1,'p,q'), {1:['1970-01-01']}, [(1,'x')]);

-- A name in TSKV escapes `=`, and not a quote.
SELECT 'a', 1 AS `b=c\td` FORMAT TSKV;
--> 'a'=a	b\=c\td=1
