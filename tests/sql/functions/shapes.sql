-- A function gives the same whichever of its arguments are constant. Each line has one call in several shapes.
SELECT 7 - 10, materialize(7) - 10, 7 - materialize(10), materialize(7) - materialize(10);
--> -3	-3	-3	-3
SELECT intDiv(-100, 7), intDiv(materialize(-100), 7), intDiv(-100, materialize(7));
--> -14	-14	-14
SELECT -100 % 8, materialize(-100) % 8, -100 % materialize(8);
--> -4	-4	-4
SELECT intDiv(materialize(4294967295), 3), materialize(4294967295) % 65536, intDiv(materialize(toInt32(-2147483648)), 2);
--> 1431655765	65535	-1073741824
SELECT positiveModulo(materialize(-100), 8), positiveModulo(-100, materialize(8));
--> 4	4
SELECT 2.5 > 2, materialize(2.5) > 2, 2.5 > materialize(2), materialize(2.5) > materialize(2);
--> 1	1	1	1
SELECT materialize(toUInt8(255)) < 255.5, materialize(toInt8(-128)) > -128.5, materialize(toUInt8(0)) = -0., materialize(1) < nan;
--> 1	1	1	0
SELECT materialize(toDecimal32('0.1', 1)) < 0.15, materialize(toDecimal32('0.1', 1)) >= 0.1, 1 > materialize(toDecimal32('0.9', 1));
--> 1	1	1
SELECT round(materialize(2.675), 2), round(2.675, materialize(2)), round(materialize(155), -1);
--> 2.68	2.68	160
SELECT pow(materialize(2), 10), pow(2, materialize(10)), pow(materialize(-2), 3);
--> 1024	1024	-8
SELECT bitShiftLeft(materialize(3), 2), bitShiftLeft(3, materialize(2)), bitTest(materialize(4), 2);
--> 12	12	1
SELECT substring(materialize('a string of twenty-six ...'), 3, 6), substring('a string of twenty-six ...', materialize(3), materialize(14));
--> string	string of twen
SELECT substring(materialize('abc'), -2), substring('abc', materialize(-2)), substring(materialize('abc'), 2, materialize(-1));
--> bc	bc	b
SELECT left(materialize('abc'), -1), left('abc', materialize(-1)), right(materialize('abc'), 5), right('abc', materialize(2));
--> ab	ab	abc	bc
SELECT concat(materialize('twelve bytes'), '', '!'), concat('', materialize('')), concat(materialize('a'), materialize(1));
--> twelve bytes!		a1
SELECT position(materialize('abcabc'), 'ca'), position('abcabc', materialize('ca')), position(materialize('abcabc'), materialize('c'), materialize(4));
--> 3	3	6
SELECT materialize('abc') LIKE 'a%', 'abc' LIKE materialize('a%'), materialize('abc') LIKE '%c', materialize('abc') LIKE '%b%', materialize('abc') LIKE 'a%b%c';
--> 1	1	1	1	1
SELECT materialize('ab') LIKE 'ab%b', materialize('aba') LIKE 'ab%ba', materialize('abab') LIKE '%ab%ab%';
--> 0	0	1
SELECT match(materialize('abc'), 'b.$'), match('abc', materialize('b.$')), match(materialize('abc'), '^abc$'), match(materialize('abc'), 'B');
--> 1	1	1	0
SELECT startsWith(materialize('abcdefghijklmnop'), 'abcdefghijklm'), endsWith(materialize('abcdefghijklmnop'), 'defghijklmnop'), startsWith('ab', materialize('abc'));
--> 1	1	0
SELECT replaceAll(materialize('aXbX'), 'X', '--'), replaceAll('aXbX', materialize('X'), '--'), replaceAll('aXbX', 'X', materialize(''));
--> a--b--	a--b--	ab
SELECT replaceRegexpOne(materialize('http://h/p'), '^https?://([^/]+)/.*$', '\\1'), replaceRegexpOne('http://h/p', materialize('^https?://([^/]+)/.*$'), '\\1');
--> h	h
SELECT multiSearchAny(materialize('abc'), ['x', 'bc']), multiSearchAny(materialize('abc'), materialize(['x', 'bc'])), multiSearchAny(materialize('abc'), emptyArrayString());
--> 1	1	0
SELECT leftPad(materialize('a'), 3, '*'), leftPad('a', materialize(3), '*'), repeat(materialize('a'), 2), repeat('a', materialize(2));
--> **a	**a	aa	aa
SELECT toString(materialize(0)), toString(materialize(999999999999)), toString(materialize(1000000000000)), toString(materialize(-1));
--> 0	999999999999	1000000000000	-1
SELECT has([1, 2], materialize(2)), has(materialize([1, 2]), 2), has(materialize([1, 2]), materialize(3));
--> 1	1	0
SELECT indexOf(['a', NULL], materialize(CAST(NULL AS Nullable(String)))), indexOf(materialize(['a', NULL]), NULL);
--> 2	2
SELECT [5, 6][materialize(2)], materialize([5, 6])[2], materialize([5, 6])[-2], materialize([5, 6])[materialize(3)];
--> 6	6	5	0
SELECT arrayConcat([1], materialize([2])), arrayPushBack(materialize([1]), 2), arrayPushBack([1], materialize(2)), arraySlice([1, 2], materialize(2));
--> [1,2]	[1,2]	[1,2]	[2]
SELECT hasAll([1, 2], materialize([2])), hasAll(materialize([1, 2]), [2, 3]), hasAny([1], materialize([1]));
--> 1	0	1
SELECT materialize(map('a', 1))['a'], map('a', 1)[materialize('a')], materialize(map('a', 1))[materialize('b')];
--> 1	1	0
SELECT if(1, materialize('a'), 'b'), if(materialize(0), 'a', 'b'), if(materialize(1), NULL, 1), if(NULL, materialize(1), 2);
--> a	b	\N	2
SELECT materialize(3) IN (1, 2, 3), materialize(3) IN (1, 2, 4, 5, 6, 7, 8, 9, 10, 3), materialize('c') IN ('a', 'b'), materialize((1, 'a')) IN ((1, 'a'));
--> 1	1	0	1
SELECT addMonths(materialize(toDate('2031-01-31')), 1), addMonths(toDate('2031-01-31'), materialize(1));
--> 2031-02-28	2031-02-28
SELECT dateDiff('day', materialize(toDate('2031-01-31')), toDate('2031-03-01')), dateDiff('month', toDate('2031-01-31'), materialize(toDate('2031-03-01')));
--> 29	2
SELECT JSONExtractInt(materialize('{"a":1}'), 'a'), JSONExtractInt('{"a":1}', materialize('a')), JSONExtractInt('[4]', materialize(1));
--> 1	1	4
SELECT cityHash64(materialize('a'), 1) = cityHash64('a', 1), sipHash64('a', materialize([1])) = sipHash64('a', [1]);
--> 1	1
SELECT greatest(materialize(1), 2.5, -1), least(1, materialize(NULL), 0), coalesce(materialize(NULL), materialize(2));
--> 2.5	0	2

-- Many rows take other paths than a few: tables by day, compiled arithmetic, and several chunks.
SELECT sum(toYYYYMM(toDate(number))), sum(toUInt16(toStartOfMonth(toDate(number)))), sum(toDayOfWeek(toDate(number))) FROM numbers(60000);
--> 12310213148	1799086355	240003
SELECT sum(toUInt16(addMonths(toDate(number), 13))), sum(toISOWeek(toDate(number))) FROM numbers(60000);
--> 1823710563	1593792
SELECT sum(toHour(t)), sum(toDayOfMonth(t)), sum(toUInt32(toStartOfDay(t))) FROM (SELECT toDateTime(number * 50021, 'America/Chicago') AS t FROM numbers(2, 70000));
--> 808942	1101000	122553663908400
SELECT sum((number * 3 + 1) % 7 + intDiv(number, 5) - bitAnd(number, 9)) FROM numbers(300000);
--> 8999399998
SELECT sum(toInt8(number) * toInt8(number + 1)), sum(intDiv(toInt16(number), 7)), sum(toInt16(number) % 7) FROM numbers(200000);
--> 1066545984	806095	10167
SELECT sum(length(toString(number * number * 977))), max(toString(number * 977)) FROM numbers(70000);
--> 863204	9999595
SELECT countIf(toString(number) LIKE '%1_3%'), countIf(match(toString(number), '^(12)+$')) FROM numbers(70000);
--> 2383	2
SELECT uniqExact(number % 70001), uniqExact(toString(number % 1009)), quantileExact(0.3)(number * 7 % 1013) FROM numbers(140000);
--> 70001	1009	303
SELECT argMax(number, (number * 7919) % 100003), argMin(toString(number), ((number + 1) * 7919) % 100003) FROM numbers(100000);
--> 52685	47317
SELECT sum(toDecimal64(number, 2) / 8), sum(round(toDecimal64(number, 2) / 8, 1)) FROM numbers(70000);
--> 306245450	306246500
