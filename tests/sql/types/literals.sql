-- A literal has the narrowest type that holds it.
SELECT toTypeName(255), toTypeName(256), toTypeName(65536), toTypeName(4294967296);
--> UInt8	UInt16	UInt32	UInt64
SELECT toTypeName(-128), toTypeName(-129), toTypeName(-32769), toTypeName(-2147483649);
--> Int8	Int16	Int32	Int64
SELECT toTypeName(18446744073709551616), toTypeName(-9223372036854775809), toTypeName(1.), toTypeName(1e2);
--> Float64	Float64	Float64	Float64
SELECT 0xFF, 0b101, 1_000_000, 1e3, .5, 0x1p-2, 007;
--> 255	5	1000000	1000	0.5	0.25	7
SELECT toTypeName(true), toTypeName(NULL), toTypeName(''), toTypeName(()), toTypeName((1, [NULL]));
--> Bool	Nullable(Nothing)	String	Tuple()	Tuple(UInt8, Array(Nullable(Nothing)))
SELECT inf, -inf, nan, -0., 1e308 * 10, 5e-324 / 2;
--> inf	-inf	nan	-0	inf	0

-- Escapes in a string.
SELECT hex('\a\b\f\n\r\t\v\0'), hex('\x41\\'), 'it''s', length('\%');
--> 07080C0A0D090B00	415C	it\'s	2
SELECT x'6869', b'01101000', $$a'b$$;
--> hi	h	a\'b

-- Each type has a default.
SELECT defaultValueOfTypeName('Int8'), defaultValueOfTypeName('Float32'), defaultValueOfTypeName('Decimal(9, 2)'), defaultValueOfTypeName('Bool');
--> 0	0	0	false
SELECT defaultValueOfTypeName('Date'), defaultValueOfTypeName('DateTime(\'Asia/Tokyo\')'), defaultValueOfTypeName('DateTime64(2)'), defaultValueOfTypeName('Time');
--> 1970-01-01	1970-01-01 09:00:00	1970-01-01 00:00:00.00	00:00:00
SELECT defaultValueOfTypeName('UUID'), defaultValueOfTypeName('IPv4'), defaultValueOfTypeName('IPv6'), hex(defaultValueOfTypeName('FixedString(2)'));
--> 00000000-0000-0000-0000-000000000000	0.0.0.0	::	0000
SELECT defaultValueOfTypeName('Enum8(\'z\' = 5, \'y\' = 2)'), defaultValueOfTypeName('Map(String, UInt8)'), defaultValueOfArgumentType([1]);
--> y	{}	[]

-- Other systems' names stand for ClickHouse's types.
SELECT toTypeName(1::TINYINT), toTypeName(1::SMALLINT), toTypeName(1::INTEGER), toTypeName(1::BIGINT), toTypeName(CAST(1 AS INT UNSIGNED));
--> Int8	Int16	Int32	Int64	UInt32
SELECT toTypeName(1::REAL), toTypeName(1::FLOAT), toTypeName(CAST(1 AS DOUBLE PRECISION)), toTypeName(1::BOOLEAN);
--> Float32	Float32	Float64	Bool
SELECT toTypeName('a'::TEXT), toTypeName('a'::VARCHAR(10)), toTypeName('a'::BLOB), toTypeName('a'::BINARY(2));
--> String	String	String	FixedString(2)
SELECT toTypeName(1::DECIMAL), toTypeName(1::NUMERIC(5)), toTypeName(1::Decimal64(3)), toTypeName(1::TIMESTAMP), toTypeName(1::DateTime64);
--> Decimal(10, 0)	Decimal(5, 0)	Decimal(18, 3)	DateTime	DateTime64(3)
SELECT 1::Integer8;
--! UNKNOWN_TYPE at `1::Integer8`
SELECT 1::Decimal(5, 6);
--! ARGUMENT_OUT_OF_BOUND at `1::Decimal(5, 6)`
SELECT 1::DateTime64(10);
--! ARGUMENT_OUT_OF_BOUND at `1::DateTime64(10)`
SELECT [1]::Nullable(Array(UInt8));
--! ILLEGAL_TYPE_OF_ARGUMENT at `[1]::Nullable(Array(UInt8))`
SELECT 'a'::Enum8('a' = 1, 'b' = 1);
--! BAD_ARGUMENTS at `'a'::Enum8('a' = 1, 'b' = 1)`
SELECT 'a'::Enum8('a' = 200);
--! ARGUMENT_OUT_OF_BOUND at `'a'::Enum8('a' = 200)`

-- Intervals.
SELECT INTERVAL 2 DAY AS i, toTypeName(i), INTERVAL '3' HOUR, INTERVAL '4 week', -INTERVAL 1 YEAR;
--> 2	IntervalDay	3	4	-1
SELECT INTERVAL 1 DAY + INTERVAL 2 DAY, INTERVAL 1 DAY + INTERVAL 2 HOUR, toIntervalHour(48) = toIntervalDay(2);
--> 3	(1,2)	1
SELECT CAST(INTERVAL 2 HOUR AS IntervalMinute), toInt64(INTERVAL 5 MONTH), toTypeName([INTERVAL 1 DAY, INTERVAL 1 HOUR]);
--> 120	5	Array(IntervalHour)
SELECT DATE '2031-05-06' AS d, toTypeName(d), TIMESTAMP '2031-05-06 07:08:09' AS t, toTypeName(t);
--> 2031-05-06	Date	2031-05-06 07:08:09	DateTime

-- Inside an array or tuple, strings and dates are quoted.
SELECT ['a\'b', 'c\\d', '\t'], [toDate('2031-05-06')], [toUUID('00000000-0000-0000-0000-000000000001')], [toIPv4('192.0.2.1')];
--> ['a\'b','c\\d','\t']	['2031-05-06']	['00000000-0000-0000-0000-000000000001']	['192.0.2.1']
SELECT (toDecimal32('1.50', 2), true, NULL, CAST('a' AS Enum('a')), toDateTime64(0, 1, 'UTC'));
--> (1.5,true,NULL,'a','1970-01-01 00:00:00.0')
SELECT map(toDate('2031-05-06'), [1.5]), tuple(1), tuple(), [[], [[]]];
--> {'2031-05-06':[1.5]}	(1)	()	[[],[[]]]

-- UUIDs sort by their second half first, and addresses as numbers.
SELECT arraySort([toUUID('00000000-0000-0000-0000-000000000002'), toUUID('ffffffff-0000-0000-0000-000000000001')]);
--> ['ffffffff-0000-0000-0000-000000000001','00000000-0000-0000-0000-000000000002']
SELECT arraySort([toIPv4('192.0.2.10'), toIPv4('192.0.2.9')]), arraySort([toIPv6('10::'), toIPv6('9::')]);
--> ['192.0.2.9','192.0.2.10']	['9::','10::']
SELECT CAST(arrayJoin(['a', 'b']) AS Enum8('a' = 2, 'b' = 1)) AS e ORDER BY e;
--> b
--> a
