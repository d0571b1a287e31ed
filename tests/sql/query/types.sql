-- A literal has the narrowest type that holds it, and arithmetic widens.
SELECT toTypeName(255), toTypeName(-129), toTypeName(255 + 1), toTypeName(1 - 2), toTypeName(1 / 1), toTypeName(NULL);
--> UInt8	Int16	UInt16	Int16	Float64	Nullable(Nothing)
SELECT toTypeName([1, -1]), toTypeName([1, NULL]), toTypeName([1, 0.5]), toTypeName([toDate(0), toDateTime(0)]);
--> Array(Int16)	Array(Nullable(UInt8))	Array(Float64)	Array(DateTime)
SELECT [1, 'a'];
--> [1,'a']
SELECT toUInt64(18446744073709551615) + 1, toInt128('170141183460469231731687303715884105727'), -1 < toUInt64(1);
--> 0	170141183460469231731687303715884105727	1
SELECT 1.10::Decimal(9, 2) * 1.5::Decimal(9, 1) AS product, toTypeName(product), 1::Decimal(9, 2) / 3;
--> 1.65	Decimal(9, 3)	0.33

SELECT map('a', 1, 'b', 2) AS m, m['b'], m['c'], mapKeys(m);
--> {'a':1,'b':2}	2	0	['a','b']
SELECT CAST('b', 'Enum(\'a\' = 1, \'b\' = 5)') AS e, toInt8(e), e > 'a';
--> b	5	1
SELECT toUUID('61f0c404-5cb3-11e7-907b-a6006ad3dba0'), toIPv4('10.0.0.1'), toIPv6('::FFFF:10.0.0.1'), toFixedString('a', 2);
--> 61f0c404-5cb3-11e7-907b-a6006ad3dba0	10.0.0.1	::ffff:10.0.0.1	a\0
SELECT toDate32('1900-01-01') + INTERVAL 1 MONTH, toDateTime('2024-03-31 00:30:00', 'Europe/Berlin') + INTERVAL 2 HOUR;
--> 1900-02-01	2024-03-31 03:30:00
SELECT toDateTime64('2024-01-01 00:00:00.129', 2), toTimeZone(toDateTime(0, 'UTC'), 'Asia/Kolkata');
--> 2024-01-01 00:00:00.12	1970-01-01 05:30:00

CREATE TABLE t (point Tuple(x Int8, y Int8), items Nested(id UInt8, name String), note Nullable(String)) ENGINE = Memory;
INSERT INTO t VALUES ((1, 2), [7, 8], ['a', 'b'], NULL);
SELECT point.y, items.name, items.id.size0, note.null FROM t;
--> 2	['a','b']	2	1
SELECT items.id, items.name FROM t ARRAY JOIN items;
--> 7	a
--> 8	b
