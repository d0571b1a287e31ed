-- A large constant counts as signed beside a negative number.
SELECT toTypeName([-1, 5000000000]), toTypeName(if(materialize(1), 5000000000, -1)), least(toUInt64(1), toInt64(-1));
--> Array(Int64)	Int64	-1
-- Times stop at the ends of their range.
SELECT toDateTime64(1e15, 3, 'UTC'), subtractMonths(toDate(0), 1), toRelativeDayNum(toDate32('1950-01-01')), toDate32OrZero('');
--> 9999-12-31 23:59:59.999	1970-01-01	0	1900-01-01
SELECT toUInt32(toDateTime64('1960-01-01', 3, 'UTC'));
--! CANNOT_CONVERT_TYPE at `toUInt32(toDateTime64('1960-01-01', 3, 'UTC'))`
SELECT toDate('2024-03-09') > '2024-03-09 10:00:00';
--! TYPE_MISMATCH at `toDate('2024-03-09') > '2024-03-09 10:00:00'`
-- A period of hours that begins in a skipped hour starts when the clocks resume.
SELECT toStartOfInterval(toDateTime('2024-03-31 03:30:00', 'Europe/Berlin'), INTERVAL 2 HOUR), toWeek('2024-02-29 10:11:12');
--> 2024-03-31 03:00:00	8
-- The bits of strings.
SELECT hex(bitShiftLeft('abc', 4)), hex(bitShiftRight('abc', 12)), hex(bitShiftRight(toFixedString('abc', 3), 12)), hex(bitNot('a'));
--> 06162630	0616	000616	9E
-- Hashes and curves, bit for bit.
SELECT cityHash64(toDecimal32(32, 2)), sipHash64((), 1), hilbertEncode(3, 4), mortonEncode((1, 2), 1024, 16), mortonDecode(tuple(2), 32768);
--> 7948708622144234705	5049034479224883533	31	1572864	(128)
SELECT [10, 20, 30][[3, 1, 7]], tupleElement([(1, 2)], 3, 'none');
--> [30,10,0]	none
SELECT range(CAST(NULL, 'Nullable(UInt8)'));
--! CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN at `range(CAST(NULL, 'Nullable(UInt8)'))`
SELECT materialize(toDate('2149-06-06')) > toDateTime('2024-11-01 00:00:00'), toDate(number, 'UTC'), least(1.5, toDecimal32(1, 2)) FROM numbers(9, 1);
--> 1	1970-01-10	1
SELECT parseDateTime('Aug 13, 2022', '%b %e, %G', 'UTC'), position(CAST('ab', 'Enum8(\'ab\')'), 'b');
--> 2022-08-13 00:00:00	2
SELECT bitTest(toUInt8(1), 8);
--! PARAMETER_OUT_OF_BOUND at `bitTest(toUInt8(1), 8)`
-- Regular expressions are read as RE2 reads them.
SELECT match('-', '[+--]'), match('-', '[a-z--]'), match('d', '[a-c-e]'), match('a-b', '^[\\w-.]+$'), match('b', '[]a-c]'), match(':', '[[:]'), match('&', '[a&&b]'), match('\x0b', '\\s');
--> 1	1	0	1	1	1	1	0
SELECT match('a.b', '^\\Qa.b\\E$'), match('axb', '^\\Qa.b'), match('a{1', '^a{1'), match('aa', '^a{1,}$'), match('A', '^\\101'), match('é', '\\p{^Greek}'), match('é', '^\\pL'), match('B', '[\\x41-\\x43]');
--> 1	0	1	1	1	1	1	1
SELECT match(s, 'a.*b'), match(s, '^a[^x]+$'), hex(extract(s, 'a([^x]+)')) FROM (SELECT arrayJoin(['a\xffb', 'aéb']) AS s);
--> 0	0	FF62
--> 1	1	C3A962
SELECT replaceRegexpAll(s, '^(?:id=)?([0-9]+);.*$', '\\1'), replaceRegexpOne(s, '^id=([0-9]+)', '\\1'), extractAll(s, 'd=([0-9]*);') FROM (SELECT arrayJoin(['id=42;id=x;id=7; and more', '5;', 'none', '']) AS s);
--> 42	42;id=x;id=7; and more	['42','7']
--> 5	5;	[]
--> none	none	[]
--> 		[]
-- A lambda does not copy the arrays that it reads for each of its elements.
SELECT arraySum(arrayMap(i -> a[i] + length(arraySlice(a, i, 2)) + arrayMax(a), arrayEnumerate(a))) FROM (SELECT range(number + 1000) AS a FROM numbers(2));
--> 1500499
--> 1503501
SELECT arrayMap(k -> m[k] + m['b'], mapKeys(m)), arrayFold((sum, i) -> sum + a[i], range(number + 1), toUInt64(0)) FROM (SELECT number, map('a', number, 'b', 10) AS m, [number, 5] AS a FROM numbers(3));
--> [10,20]	0
--> [11,20]	1
--> [12,20]	7
-- The key of a map is compared byte for byte.
SELECT m['a'], m['a\0'], m[toFixedString('a', 2)] FROM (SELECT materialize(map(toFixedString('a', 2), 1)) AS m);
--> 0	1	1
SELECT printf('%x %u %5s|%-3.1s|', -1, -2, 'é', 'éa');
--> ffffffffffffffff 18446744073709551614     é|é  |
SELECT formatReadableTimeDelta(1e20), formatReadableTimeDelta(-1e17, 'days'), formatReadableTimeDelta(inf);
--> 3170979198376 years	-1157407407407 days	inf
SELECT round(x, 1), round(x, number), floor(x), ceil(toFloat32(x), -1) FROM (SELECT number, number + 1.25 AS x FROM numbers(2));
--> 1.2	1	1	10
--> 2.2	2.2	2	10
SELECT round(255, -1), ceil(255, -1), roundBankers(251, -2), round(18446744073709551615, -1), round(toInt8(127), -1);
--> 250	250	200	18446744073709551610	-126
SELECT (1, (2, 3)) < (1, (2, materialize(4))), (1, NULL) >= (materialize(1), 2), (2, NULL) > (materialize(1), 2);
--> 1	\N	1
