-- A NULL argument gives NULL, and makes the type of the result nullable.
SELECT x + 1 AS r, toTypeName(r) FROM (SELECT nullIf(number, 1) AS x FROM numbers(2));
--> 1	Nullable(UInt64)
--> \N	Nullable(UInt64)
SELECT NULL + 1 AS r, toTypeName(r);
--> \N	Nullable(Nothing)
SELECT upper(nullIf(toString(number), '0')) FROM numbers(2);
--> \N
--> 1
SELECT substring('abc', nullIf(number, 0)) FROM numbers(3);
--> \N
--> abc
--> bc
SELECT toYear(nullIf(toDate(number), toDate(0))) FROM numbers(2);
--> \N
--> 1970
SELECT addDays(toDate('2031-05-06'), nullIf(number, 0)) FROM numbers(2);
--> \N
--> 2031-05-07
SELECT round(1.25, nullIf(number, 0)) FROM numbers(2);
--> \N
--> 1.2
SELECT 'abc' LIKE nullIf(concat('%', char(97 + number)), '%a') FROM numbers(3);
--> \N
--> 0
--> 1
SELECT JSONExtractInt(nullIf(toString(number), '0')) FROM numbers(2);
--> \N
--> 1
SELECT [7, 8][nullIf(number, 0)] FROM numbers(3);
--> \N
--> 7
--> 8
SELECT map(1, 'a')[nullIf(number, 0)] FROM numbers(3);
--> \N
--> a
-->
SELECT bitmapContains(bitmapBuild([1]), toNullable(1)) AS r, toTypeName(r);
--> 1	Nullable(UInt8)
SELECT mapContainsValueLike(map(1, 'ab'), nullIf(concat(char(97 + number), '%'), 'b%')) FROM numbers(3);
--> 1
--> \N
--> 0
SELECT hasPhrase(nullIf(concat('a ', toString(number)), 'a 0'), 'a 1') FROM numbers(3);
--> \N
--> 1
--> 0

-- Unlike ClickHouse, which fails in some of these, what lies under a NULL never makes a function fail.
SELECT intDiv(1, nullIf(number, number)) FROM numbers(1);
--> \N
SELECT toInt8(nullIf(arrayJoin(['1', 'bad']), 'bad'));
--> 1
--> \N
SELECT toDate(nullIf(arrayJoin(['2031-05-06', '']), ''));
--> 2031-05-06
--> \N
SELECT toUInt8(nullIf(arrayJoin([1, inf]), inf));
--> 1
--> \N
SELECT toDecimal32(1, 0) / nullIf(toDecimal32(number, 0), 0) FROM numbers(2);
--> \N
--> 1
SELECT base64Decode(nullIf(arrayJoin(['YQ==', '!']), '!'));
--> a
--> \N
SELECT factorial(nullIf(toUInt8(number * 99), 99)) FROM numbers(2);
--> 1
--> \N
SELECT CAST(nullIf(arrayJoin(['a', 'z']), 'z') AS Nullable(Enum8('a' = 1)));
--> a
--> \N

-- The functions that look at NULL itself.
SELECT isNull(x), isNotNull(x), isNullable(x), x IS NULL FROM (SELECT nullIf(number, 0) AS x FROM numbers(2));
--> 1	0	1	1
--> 0	1	1	0
SELECT isNull([NULL]), isNull((NULL, NULL)), isNull(nan), isNull('');
--> 0	0	0	0
SELECT toTypeName(ifNull(toNullable(1), 2)), toTypeName(ifNull(toNullable(1), toNullable(2))), toTypeName(coalesce(1, NULL));
--> UInt8	Nullable(UInt8)	UInt8
SELECT toTypeName(if(materialize(1), 1, NULL)), toTypeName(nullIf(1, 2)), toTypeName(toNullable(NULL));
--> Nullable(UInt8)	Nullable(UInt8)	Nullable(Nothing)
SELECT defaultValueOfTypeName('Nullable(Int8)'), defaultValueOfTypeName('Array(Nullable(Int8))'), defaultValueOfTypeName('Tuple(Nullable(Int8), String)');
--> \N	[]	(NULL,'')
SELECT x.null FROM (SELECT nullIf(number, 0) AS x FROM numbers(2));
--> 1
--> 0

-- A Bool that may be NULL does not make AND and OR give a Bool.
SELECT flag AND 1, flag OR 0, NOT flag, flag AND true FROM (SELECT CAST(arrayJoin([true, false, NULL]) AS Nullable(Bool)) AS flag);
--> 1	1	false	true
--> 0	0	true	false
--> \N	\N	\N	\N

-- IN gives NULL for a NULL on its left, and ignores one on its right.
SELECT nullIf(number, 0) IN (1, NULL), nullIf(number, 0) NOT IN (1, NULL) FROM numbers(3);
--> \N	\N
--> 1	0
--> 0	1
SELECT nullIf(number, 0) IN (1, NULL), nullIf(number, 0) NOT IN (1, NULL) FROM numbers(3) SETTINGS transform_null_in = 1;
--> 1	0
--> 1	0
--> 0	1
SELECT number IN (1.5, 2., -1, 256) FROM numbers(3);
--> 0
--> 0
--> 1

-- NULLs are one group, and sort last unless they are asked first. NaN stands next to them.
SELECT x, count() FROM (SELECT arrayJoin([NULL, 1, NULL, nan]) AS x) GROUP BY x ORDER BY x;
--> 1	1
--> nan	1
--> \N	2
SELECT arrayJoin([NULL, 1, nan, 2]) AS x ORDER BY x DESC;
--> 2
--> 1
--> nan
--> \N
SELECT arrayJoin([NULL, 1, nan, 2]) AS x ORDER BY x NULLS FIRST;
--> \N
--> nan
--> 1
--> 2
SELECT DISTINCT arrayJoin([(1, NULL), (1, 2), (1, NULL)]) AS x ORDER BY x;
--> (1,2)
--> (1,NULL)

-- A function of a dictionary's entries gives what it gives of plain values.
SELECT length(s), s || '!', s LIKE 'a%', s IN ('b') FROM (SELECT toLowCardinality(arrayJoin(['ab', 'b', 'ab'])) AS s);
--> 2	ab!	1	0
--> 1	b!	0	1
--> 2	ab!	1	0
SELECT toUInt8(s) FROM (SELECT toLowCardinality(arrayJoin(['1', 'bad', '2'])) AS s) WHERE s != 'bad';
--> 1
--> 2
SELECT if(s = 'bad', 0, toUInt8(s)) FROM (SELECT toLowCardinality(arrayJoin(['1', 'bad'])) AS s);
--> 1
--> 0
SELECT min(s), max(s), uniqExact(s), count(s) FROM (SELECT toLowCardinality(arrayJoin(['b', NULL, 'a', 'b'])) AS s);
--> a	b	2	3
SELECT toTypeName([toLowCardinality('a'), 'b']), toTypeName(toLowCardinality(toNullable('a'))), toTypeName(CAST('a' AS LowCardinality(String)));
--> Array(String)	LowCardinality(Nullable(String))	LowCardinality(String)

-- nullIn never gives NULL, and its list holds a NULL only under transform_null_in.
SELECT nullIn(x, (1, NULL)), notNullIn(x, (1, NULL)) FROM (SELECT arrayJoin([1, NULL]) AS x) SETTINGS transform_null_in = 0;
--> 1	0
--> 0	1
SELECT nullIn(NULL, (1, NULL)) SETTINGS transform_null_in = 1;
--> 1
