-- An integer wraps around, and a fraction is cut off towards zero.
SELECT toUInt8(256 + number), toInt8(127 + number), toUInt16(-1 - number) FROM numbers(2);
--> 0	127	65535
--> 1	-128	65534
SELECT toInt32(2.9), toInt32(-2.9), toUInt8(0.999), toInt64(toDecimal32('-7.99', 2));
--> 2	-2	0	-7
SELECT toUInt64(-1), toInt64(18446744073709551615), toUInt128(-1), toInt8(toInt128(200));
--> 18446744073709551615	-1	340282366920938463463374607431768211455	-56
SELECT toFloat32(16777217), toFloat64(9007199254740993), toFloat32(1e39), toFloat64(toFloat32(0.1));
--> 16777216	9007199254740992	inf	0.10000000149011612
SELECT toInt32(nan);
--! CANNOT_CONVERT_TYPE at `toInt32(nan)`
SELECT toUInt8(materialize(inf));
--! CANNOT_CONVERT_TYPE at `toUInt8(materialize(inf))`

-- An accurate cast takes only what the type holds as it is.
SELECT accurateCastOrNull(arrayJoin([-1, 0, 255, 256]), 'UInt8');
--> \N
--> 0
--> 255
--> \N
SELECT accurateCastOrNull(arrayJoin([2., 2.5, nan, 1e10]), 'Int32');
--> 2
--> \N
--> \N
--> \N
SELECT accurateCastOrNull(16777217, 'Float32'), accurateCastOrNull(18446744073709551615, 'Int64'), accurateCastOrNull('abc', 'FixedString(2)');
--> \N	\N	\N
SELECT accurateCastOrDefault(-1, 'UInt8'), accurateCastOrDefault(-1, 'UInt8', toUInt8(9)), toUInt8OrDefault(300), toInt8OrDefault('x', toInt8(-1));
--> 0	9	0	-1
SELECT accurateCast(256, 'UInt8');
--! CANNOT_CONVERT_TYPE at `accurateCast(256, 'UInt8')`

-- But it may drop the places of a second.
SELECT toDateTime64('2031-05-06 07:08:09.987', 3) AS t, accurateCastOrNull(t, 'DateTime'), accurateCast(t, 'DateTime64(1)'), toDateTimeOrDefault(t);
--> 2031-05-06 07:08:09.987	2031-05-06 07:08:09	2031-05-06 07:08:09.9	2031-05-06 07:08:09

-- Text must be a number from its first byte to its last.
SELECT toInt32OrNull(arrayJoin(['7', '+7', '-7', '007', '', ' 7', '7 ', '7.0', '7e1', '0x7', '-']));
--> 7
--> 7
--> -7
--> 7
--> \N
--> \N
--> \N
--> \N
--> \N
--> \N
--> \N
SELECT toFloat64OrNull(arrayJoin(['1.5', '.5', '5.', '-1e-3', 'inf', '-Infinity', 'NaN', '1,5', '']));
--> 1.5
--> 0.5
--> 5
--> -0.001
--> inf
--> -inf
--> nan
--> \N
--> \N
SELECT toUInt8OrNull('255'), toUInt8OrNull('256'), toUInt8OrNull('-1'), toUInt8OrZero('x'), toInt64OrNull('-9223372036854775808');
--> 255	\N	\N	0	-9223372036854775808
SELECT toUInt8('256'), toUInt8(toNullable('256')), CAST('128' AS Nullable(Int8));
--> 0	\N	\N
SELECT toInt32('7 apples');
--! CANNOT_PARSE_TEXT at `toInt32('7 apples')`
SELECT CAST('x' AS Nullable(Int32)), CAST('x' AS Nullable(Date)), CAST('12' AS Nullable(Int32));
--> \N	\N	12
SELECT toBool(arrayJoin(['true', 'No', 'ON', '0', 't'])), toBool(2), toUInt8(true);
--> true	true	1
--> false	true	1
--> true	true	1
--> false	true	1
--> true	true	1
SELECT toBool('maybe');
--! CANNOT_PARSE_BOOL at `toBool('maybe')`

-- A float is shown with the fewest digits that read back the same.
SELECT toString(0.1 + 0.2), toString(1e21), toString(1e20), toString(1e-7), toString(0.000001), toString(-0.), toString(toFloat32(0.1));
--> 0.30000000000000004	1e21	100000000000000000000	1e-7	0.000001	-0	0.1
SELECT toString([1.5, NULL]), toString(('a\'b', toDate('2031-05-06'))), toString(map('k', [true])), toString(NULL);
--> [1.5,NULL]	(\'a\\\'b\',\'2031-05-06\')	{\'k\':[true]}	\N

-- NULL needs a type that can hold it. A conversion function keeps it, and CAST only if it is told to.
SELECT CAST(materialize(NULL) AS UInt8);
--! CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN at `CAST(materialize(NULL) AS UInt8)`
SELECT CAST(nullIf(number, 0) AS String) FROM numbers(1);
--! CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN at `CAST(nullIf(number, 0) AS String)`
SELECT toTypeName(toInt8(toNullable(1))), toTypeName(CAST(toNullable(1) AS Int8)), toInt8(nullIf(1, 1)), toInt8OrZero(CAST(NULL AS Nullable(String)));
--> Nullable(Int8)	Int8	\N	\N
SELECT toTypeName(CAST(toNullable(1) AS Int8)), toInt8OrDefault(CAST(NULL AS Nullable(String))) SETTINGS cast_keep_nullable = 1;
--> Nullable(Int8)	\N
SELECT assumeNotNull(nullIf(number + 1, 2)) FROM numbers(1);
--> 1

-- A FixedString is padded with zero bytes, which a cast to String drops and `if` keeps.
SELECT hex(toFixedString('a', 3)), hex(CAST(toFixedString('a', 3) AS String)), hex(CAST(toFixedString('a', 2) AS FixedString(3))), toStringCutToZero('a\0b');
--> 610000	61	610000	a
SELECT hex(if(number = 0, toFixedString('a', 2), 'b')) FROM numbers(2);
--> 6100
--> 62
SELECT toFixedString('abc', 2);
--! TOO_LARGE_STRING_SIZE at `toFixedString('abc', 2)`

-- An enum converts by name to and from text, and by number otherwise.
SELECT CAST('b' AS Enum8('a' = 1, 'b' = -2)) AS e, toInt8(e), toString(e), CAST(1 AS Enum8('a' = 1, 'b' = -2));
--> b	-2	b	a
SELECT CAST(CAST('a' AS Enum8('a' = 1)) AS Enum16('z' = 0, 'a' = 1)), toTypeName(CAST('y' AS Enum('x', 'y')));
--> a	Enum8(\'x\' = 1, \'y\' = 2)
SELECT CAST('c' AS Enum8('a' = 1));
--! UNKNOWN_ELEMENT_OF_ENUM at `CAST('c' AS Enum8('a' = 1))`
SELECT e = 'low', e < 'high', e = 2, e = 'other' FROM (SELECT CAST(arrayJoin(['low', 'high']) AS Enum8('low' = 1, 'high' = 2)) AS e);
--> 1	1	0	0
--> 0	0	1	0

-- Arrays, tuples and maps convert part by part, and from their text.
SELECT CAST([1.9, -1.9] AS Array(Int8)), CAST(['1', 'x'] AS Array(Nullable(UInt8))), CAST([[1], []] AS Array(Array(String)));
--> [1,-1]	[1,NULL]	[['1'],[]]
SELECT CAST('[1, 2,3]' AS Array(UInt8)), CAST('(1,\'a\')' AS Tuple(UInt8, String)), CAST(('x', '2') AS Tuple(Nullable(Int8), Int8));
--> [1,2,3]	(1,'a')	(NULL,2)
SELECT CAST((1, 2) AS Tuple(String, Float32)), CAST(CAST((1, 2) AS Tuple(a UInt8, b UInt8)) AS Tuple(b UInt8, a UInt8));
--> ('1',2)	(2,1)
SELECT CAST((['a', 'b'], [1, 2]) AS Map(String, UInt8)), CAST([('a', 1)] AS Map(String, String)), CAST(map('a', 1) AS Array(Tuple(String, UInt8)));
--> {'a':1,'b':2}	{'a':'1'}	[('a',1)]
SELECT CAST([1, NULL] AS Array(UInt8));
--! CANNOT_CONVERT_TYPE at `CAST([1, NULL] AS Array(UInt8))`
SELECT CAST((1, 2) AS Tuple(UInt8));
--! TYPE_MISMATCH at `CAST((1, 2) AS Tuple(UInt8))`
SELECT CAST('[1, 2' AS Array(UInt8));
--! CANNOT_PARSE_TEXT at `CAST('[1, 2' AS Array(UInt8))`

-- A small number counts days and a large one seconds.
SELECT toDate(1), toDate(65535), toDate(65536), toDate(1935817689), toDate32(-1), toDateTime(1), toDateTime64(1.5, 3);
--> 1970-01-02	2149-06-06	1970-01-01	2031-05-06	1969-12-31	1970-01-01 00:00:01	1970-01-01 00:00:01.500
SELECT toUInt16(toDate('1970-01-03')), toUInt32(toDateTime('1970-01-01 00:01:00')), toFloat64(toDateTime64(1.25, 2)), toInt32(toDate32('1969-12-31'));
--> 2	60	1.25	-1

-- A time loses what the new type has no place for.
SELECT toDateTime64('2031-05-06 23:59:59.999', 3) AS t, toDate(t), toDateTime(t), toDateTime64(t, 1), toDateTime64(t, 6), toTime(t);
--> 2031-05-06 23:59:59.999	2031-05-06	2031-05-06 23:59:59	2031-05-06 23:59:59.9	2031-05-06 23:59:59.999000	23:59:59
SELECT toDateTime(toDate('2031-05-06')), toDateTime64(toDate32('1950-01-01'), 1), toDate32(toDateTime64('1969-12-31 23:59:59.5', 1));
--> 2031-05-06 00:00:00	1950-01-01 00:00:00.0	1969-12-31
SELECT toDate('2031-5-6'), toDate('20310506'), toDate('2031-05-06 07:08:09'), toDateTime('2031-05-06T07:08:09'), toDateTime('2031-05-06'), toDateTime('1935817689');
--> 2031-05-06	2031-05-06	2031-05-06	2031-05-06 07:08:09	2031-05-06 00:00:00	2031-05-06 07:08:09
SELECT toDateOrNull(''), toDateOrNull('soon'), toDateTimeOrZero('soon'), toDateOrDefault('soon', toDate('2000-01-01'));
--> \N	\N	1970-01-01 00:00:00	2000-01-01
SELECT toDate('soon');
--! CANNOT_PARSE_DATE at `toDate('soon')`

-- Unlike ClickHouse, the forms that give NULL read a time in every form of ISO 8601.
SELECT toDateTimeOrNull('2031-05-06T07:08:09Z'), toDateTimeOrNull('20310506'), toDateTimeOrNull('2031-05-06 07:08:09.5');
--> 2031-05-06 07:08:09	2031-05-06 00:00:00	2031-05-06 07:08:09

-- Identifiers and addresses.
SELECT toUUID('0123456789ABCDEF0123456789abcdef'), toUUIDOrNull('0123'), toUUIDOrZero('');
--> 01234567-89ab-cdef-0123-456789abcdef	\N	00000000-0000-0000-0000-000000000000
SELECT toUInt32(toIPv4('0.0.1.2')), toIPv4(258), CAST(toIPv4('192.0.2.1') AS IPv6), toIPv4('192.0.2.1') + 1;
--> 258	0.0.1.2	::ffff:192.0.2.1	3221225986

-- The type that holds several.
SELECT toTypeName([toUInt8(1), toInt8(1)]), toTypeName([toUInt32(1), toInt8(1)]), toTypeName([toInt16(1), toFloat32(1)]), toTypeName([toInt32(1), toFloat32(1)]);
--> Array(Int16)	Array(Int64)	Array(Float32)	Array(Float64)
SELECT toTypeName([toDate(1), toDate32(1)]), toTypeName([toDate(1), toDateTime(1, 'Asia/Tokyo')]), toTypeName([toDate32(1), toDateTime(1, 'Asia/Tokyo')]);
--> Array(Date32)	Array(DateTime(\'Asia/Tokyo\'))	Array(DateTime64(0))
SELECT toTypeName([toTime(1), toDateTime(1)]), toTypeName([toTime64(1, 2), toDateTime(1)]), toTypeName([toIPv4('0.0.0.1'), toIPv6('::')]);
--> Array(DateTime64(0))	Array(DateTime64(2))	Array(Variant(IPv4, IPv6))
SELECT toTypeName([toFixedString('a', 1), 'b']), toTypeName([(1, NULL), (300, 'a')]), toTypeName([map('a', 1), map('b', -1)]);
--> Array(String)	Array(Tuple(UInt16, Nullable(String)))	Array(Map(String, Int16))

-- LowCardinality is kept through a function of one column.
SELECT toTypeName(upper(s)), toTypeName(length(s)), toTypeName(concat(s, materialize('x'))), toTypeName(toIntervalDay(s)) FROM (SELECT toLowCardinality(toString(number)) AS s FROM numbers(1));
--> LowCardinality(String)	LowCardinality(UInt64)	String	LowCardinality(IntervalDay)
SELECT toInt8OrNull(s), s = '1', isNull(s) FROM (SELECT toLowCardinality(nullIf(toString(number % 2), '0')) AS s FROM numbers(3));
--> \N	\N	1
--> 1	1	0
--> \N	\N	1

-- A string that is a number becomes one in a Dynamic only under a setting.
SELECT dynamicType(JSONExtract('"12"', 'Dynamic'));
--> String
SET input_format_json_try_infer_numbers_from_strings = 1;
SELECT JSONExtract(arrayJoin(['"12"', '"1.5"', '["1", "2"]', '["1", "a"]']), 'Dynamic') AS d, dynamicType(d);
--> 12	Int64
--> 1.5	Float64
--> [1,2]	Array(Nullable(Int64))
--> ['1','a']	Array(Nullable(String))

-- Under another, a JSON array of several types is a tuple.
SELECT JSONExtract('[1, "a", [2]]', 'Dynamic') AS d, dynamicType(d);
--> [1,'a',[2]]	Array(Dynamic)
SET input_format_json_infer_array_of_dynamic_from_array_of_different_types = 0;
SELECT JSONExtract('[1, "a", [2]]', 'Dynamic') AS d, dynamicType(d);
--> (1,'a',[2])	Tuple(Nullable(Int64), Nullable(String), Array(Nullable(Int64)))
