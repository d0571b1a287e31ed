-- Numbers of any two types compare by their exact values.
SELECT toInt8(-1) < toUInt64(0), toUInt64(18446744073709551615) = toInt64(-1), toUInt8(255) = toInt8(-1);
--> 1	0	0
SELECT materialize(9007199254740993) = materialize(9007199254740992.), materialize(9007199254740993) > materialize(9007199254740992.);
--> 0	1
SELECT toFloat32(0.1) = 0.1, toFloat32(0.5) = 0.5, toDecimal32('0.5', 1) = 0.5;
--> 0	1	1
SELECT number < 1.5, number = 1.5, number >= -1, number < 1e30 FROM numbers(3);
--> 1	0	1	1
--> 1	0	1	1
--> 0	0	1	1
SELECT toUInt8(number) < 300, toUInt8(number) = 256, toUInt8(number) > -5 FROM numbers(1);
--> 1	0	1
SELECT toDecimal32('1.10', 2) = toDecimal64('1.1', 1), toDecimal32('1.01', 2) > 1, toDecimal128('-0.001', 3) < 0;
--> 1	1	1

-- NaN is unequal to everything, and the two zeros are equal.
SELECT nan = nan, nan != nan, nan < 1, nan >= 1, 0. = -0., -0. < 0.;
--> 0	1	0	0	1	0
SELECT x = x, x < inf FROM (SELECT arrayJoin([nan, -inf, inf]) AS x);
--> 0	0
--> 1	1
--> 1	0

-- Two IN tests that differ only in the sign of a zero are not taken for one.
SELECT v IN (-0., 4.), v IN (0., 4.) FROM (SELECT arrayJoin([-0., 4., 0.]) AS v);
--> 1	0
--> 1	1
--> 0	1
SELECT (v, 1) IN ((0., 1)), (v, 1) IN ((-0., 1)) FROM (SELECT arrayJoin([-0., 0.]) AS v);
--> 0	1
--> 1	0
SELECT 1 / (v * 0.), 1 / (v * -0.) FROM (SELECT materialize(1) AS v);
--> inf	-inf

-- Strings compare by their bytes, and a FixedString as if the other side were padded too.
SELECT 'B' < 'a', 'a' < 'ab', '' < '\0', 'é' > 'z', '10' < '9';
--> 1	1	1	1	1
SELECT materialize('twelve bytes and a') < materialize('twelve bytes and b'), materialize('twelve bytes and a') = 'twelve bytes and a';
--> 1	1
SELECT toFixedString('a', 3) = 'a', toFixedString('a', 3) < 'a!', toFixedString('abc', 3) < 'abcd';
--> 1	1	1

-- A constant string is read as a value of the other side.
SELECT 5 = '5', 1.5 < '2', toDate('2031-05-06') = '2031-05-06', toDateTime('2031-05-06 00:00:00') = '2031-05-06';
--> 1	1	1	1
SELECT toIPv4('192.0.2.9') < '192.0.2.10', toUUID('00000000-0000-0000-0000-00000000000a') = '00000000-0000-0000-0000-00000000000A';
--> 1	1
SELECT 5 = 'five';
--! TYPE_MISMATCH at `5 = 'five'`
SELECT number = toString(number) FROM numbers(1);
--! NO_COMMON_TYPE at `number = toString(number)`

-- A date is the midnight of the time that it meets, but that a Date32 and a DateTime meet in the session's zone.
SELECT toDateTime('2031-05-06 00:00:00', 'Asia/Tokyo') AS t, t = toDate('2031-05-06'), t = materialize(toDate('2031-05-06'));
--> 2031-05-06 00:00:00	1	1
SELECT toDateTime('2031-05-06 00:00:00', 'Asia/Tokyo') AS t, t < toDate32('2031-05-06'), t < materialize(toDate32('2031-05-06'));
--> 2031-05-06 00:00:00	1	1
SELECT toDateTime64('2031-05-06 00:00:00.001', 3) > toDateTime('2031-05-06 00:00:00'), toDate32('1950-01-01') < toDate(0);
--> 1	1

-- Tuples compare field by field, so a NULL matters only where it could change the answer.
SELECT (1, 'b') < (1, 'c'), (2, 'a') < (1, 'z'), (1, 2.) = (1., 2);
--> 1	0	1
SELECT (1, NULL) = (2, NULL), (1, NULL) = (1, NULL), (1, NULL) < (2, NULL), (1, NULL) != (2, 3);
--> 0	\N	1	1
SELECT (nan, 1) = (nan, 1), (1, nan) < (2, nan);
--> 0	1
SELECT (1, 2) = (1, 2, 3);
--! ILLEGAL_TYPE_OF_ARGUMENT at `(1, 2) = (1, 2, 3)`

-- In an array, NULL and NaN equal themselves and come last.
SELECT [1, 2] < [1, 2, 0], [2] > [1, 9], [] < [0], [[1], []] > [[1]];
--> 1	1	1	1
SELECT [NULL] = [NULL], [1, NULL] > [1, 9], [nan] = [nan], [nan] > [inf];
--> 1	1	1	1
SELECT [number] = [-1], [number] > [-1], [[number]] > [[-1]] FROM numbers(1);
--> 0	1	1

-- Only the null-safe operators say yes or no of NULL.
SELECT NULL = NULL, 1 < NULL, NULL <=> NULL, 1 <=> NULL, 1 IS DISTINCT FROM NULL;
--> \N	\N	1	0	1
SELECT nullIf(number, 1) <=> nullIf(number % 2, 1) FROM numbers(3);
--> 1
--> 1
--> 0

-- AND and OR have three values, and any number but zero is true.
SELECT NULL AND 0, NULL AND 1, NULL OR 1, NULL OR 0, NOT NULL, xor(1, NULL);
--> 0	\N	1	\N	\N	\N
SELECT 256 AND -1, 0.1 OR 0, NOT 0.5, xor(2, 3), xor(1, 1, 1);
--> 1	1	0	0	1
SELECT true AND 1, 1 AND 1, NOT false;
--> true	1	true

-- A branch runs only on the rows that take it, and NULL takes the other way.
SELECT if(number = 0, -1, intDiv(10, number)) FROM numbers(3);
--> -1
--> 10
--> 5
SELECT number != 0 AND 10 % number = 0, number = 0 OR 10 % number = 1 FROM numbers(4);
--> 0	1
--> 1	0
--> 1	0
--> 0	1
SELECT multiIf(number = 0, 'none', intDiv(4, number) = 4, 'one', 'more') FROM numbers(3);
--> none
--> one
--> more
SELECT if(nullIf(number, 1) > 0, 'yes', 'no') FROM numbers(3);
--> no
--> no
--> yes
SELECT CASE number WHEN 0 THEN 'a' WHEN 1 THEN 'b' END FROM numbers(3);
--> a
--> b
--> \N
SELECT CASE WHEN number > 0 THEN 1.5 ELSE 2 END AS r, toTypeName(r) FROM numbers(2);
--> 2	Float64
--> 1.5	Float64
SELECT if(number = 0, [1], [NULL, 2.5]) AS r, toTypeName(r) FROM numbers(2);
--> [1]	Array(Nullable(Float64))
--> [NULL,2.5]	Array(Nullable(Float64))
SELECT if(number = 0, toDate('2031-05-06'), toDateTime('2031-05-06 07:08:09')) FROM numbers(2);
--> 2031-05-06 00:00:00
--> 2031-05-06 07:08:09

-- The first value that is there.
SELECT coalesce(nullIf(number, 0), nullIf(number + 1, 2), 9) AS r, toTypeName(r) FROM numbers(2);
--> 1	UInt64
--> 1	UInt64
SELECT coalesce(), coalesce(NULL, NULL), ifNull(NULL, NULL), ifNull(toNullable(1), -1);
--> \N	\N	\N	1
SELECT nullIf(1, 1.), nullIf('a', 'b'), nullIf(nan, nan), nullIf(1, NULL);
--> \N	a	nan	1
SELECT firstNonDefault('', NULL, 'x', 'y'), firstNonDefault(0, 0), firstNonDefault([], [0]);
--> x	0	[0]
SELECT isZeroOrNull(nullIf(number, 2)) FROM numbers(3);
--> 1
--> 0
--> 1

-- least and greatest pass over NULL and NaN, inside arrays and tuples too.
SELECT least(3, NULL, 2), greatest(NULL, NULL), least(nan, 1), greatest(1, nan), greatest(nan, nan);
--> 2	\N	1	1	nan
SELECT greatest((nan, 1), (1., 2)), least((nan, 1), (1., 2));
--> (1,2)	(1,2)
SELECT greatest([NULL], [number]), least([NULL], [number]) FROM numbers(1);
--> [0]	[0]
SELECT least(0., -0.), least(-0., 0.), greatest(0., -0.);
--> -0	0	-0
SELECT least(toDecimal32('2.5', 1), toInt64(2)) AS r, toTypeName(r);
--> 2	Decimal(9, 1)
SELECT greatest('pear', 'apple'), least(toDate('2031-05-06'), toDateTime('2031-05-05 23:00:00'));
--> pear	2031-05-05 23:00:00
SELECT clamp(number, 1, 2) FROM numbers(4);
--> 1
--> 1
--> 2
--> 2
SELECT clamp(1, 5, 2);
--! FUNCTION_THROW_IF_VALUE_IS_NON_ZERO at `clamp(1, 5, 2)`
SELECT least(true, false), max2(1, nan), max2(nan, 1), min2(1, 2);
--> 0	nan	1	1

SELECT clamp(number = 1 ? true : false, false, true) AS held, toTypeName(held) FROM numbers(2);
--> false	Bool
--> true	Bool
