-- Over no rows an aggregate gives a default or NaN, and with keys there is no group.
SELECT count(), sum(number), avg(number), min(number), max(toString(number)), any(toDate(number)), groupArray(number), uniqExact(number) FROM numbers(0);
--> 0	0	nan	0		1970-01-01	[]	0
SELECT count() FROM numbers(0) GROUP BY number;
SELECT sum(x), avg(x), min(x), count(x), groupArray(x), uniq(x) FROM (SELECT nullIf(number, number) AS x FROM numbers(2));
--> \N	\N	\N	0	[]	0
SELECT sum(NULL), count(NULL), max(NULL), uniqExact(NULL);
--> \N	0	\N	0
SELECT count(), sum(number), max(number) FROM numbers(0) SETTINGS aggregate_functions_null_for_empty = 1;
--> 0	\N	\N

-- NULL is skipped, unless the function is told to respect it.
SELECT count(), count(x), sum(x), avg(x), any(x), anyLast(x), groupArray(x) FROM (SELECT arrayJoin([NULL, 1, 3, NULL]) AS x);
--> 4	2	4	2	1	3	[1,3]
SELECT any(x) RESPECT NULLS, anyLast(x) RESPECT NULLS, first_value(x) IGNORE NULLS FROM (SELECT arrayJoin([NULL, 1, NULL]) AS x);
--> \N	\N	1
SELECT count(DISTINCT x), count(DISTINCT x, y), uniqExact((x, y)) FROM values('x Nullable(UInt8), y UInt8', (1, 1), (1, 2), (NULL, 1), (1, 1));
--> 1	2	3

-- A sum has 64 bits, and wraps around beyond them.
SELECT sum(toUInt8(200)) AS s, toTypeName(s), sumWithOverflow(toUInt8(200)), toTypeName(sum(toInt8(1))), toTypeName(sum(toFloat32(1))) FROM numbers(2);
--> 400	UInt64	144	Int64	Float64
SELECT sum(9223372036854775808), sum(toInt64(9223372036854775807)), sum(toInt128(9223372036854775807)) FROM numbers(2);
--> 0	-2	18446744073709551614
SELECT sum(toDecimal32('0.1', 1)) AS s, toTypeName(s), avg(toDecimal32('0.1', 1)), sum(0.1) = 1, sumKahan(0.1) FROM numbers(10);
--> 1	Decimal(38, 1)	0.1	0	1
SELECT sumCount(number), sum(number > 1), avgWeighted(number, number + 1) FROM numbers(4);
--> (6,4)	2	2
SELECT sum(x), avg(x) FROM (SELECT arrayJoin([1, inf, -inf]) AS x);
--> nan	nan
SELECT sum('a');
--! ILLEGAL_TYPE_OF_ARGUMENT at `sum('a')`

-- The mean of dates or times is one too, and a half goes to the even one.
SELECT avg(toDate('2031-05-06') + number), avg(toDate('2031-05-07') + number), avg(toDateTime(number)), avg(toTime(number + 1)) FROM numbers(2);
--> 2031-05-07	2031-05-07	1970-01-01 00:00:00	00:00:02

-- Unlike ClickHouse, a mean does not wrap around, and does not drop fractions beside whole weights.
SELECT avg(9223372036854775808), avgWeighted(0.5, 3) FROM numbers(2);
--> 9223372036854776000	0.5

-- The least and greatest pass over NaN, and over NULL and NaN inside a value.
SELECT min(x), max(x) FROM (SELECT arrayJoin([nan, 2, -1, nan]) AS x);
--> -1	2
SELECT min(x), max(x) FROM (SELECT arrayJoin([nan, nan]) AS x);
--> nan	nan
SELECT min((x, 1)), max((x, 1)), min([x]), max([x]) FROM (SELECT arrayJoin([3, nan, 4]) AS x);
--> (3,1)	(4,1)	[3]	[4]
SELECT min((x, 1)), max((x, 1)), min([x]), max([x]) FROM (SELECT arrayJoin([3, NULL, 4]) AS x);
--> (3,1)	(4,1)	[3]	[4]
SELECT argMax(who, (score, who)), argMin(who, (score, who)) FROM values('who String, score Nullable(Float64)', ('a', 2), ('b', NULL), ('c', nan), ('d', 1));
--> a	d
SELECT max((1, x)), max(map('k', x)) FROM (SELECT arrayJoin([NULL, 5]) AS x);
--> (1,5)	{'k':5}
SELECT min(s), max(s), min(toFixedString(s, 2)) FROM (SELECT arrayJoin(['b', 'B', 'ab', '']) AS s);
--> 	b	\0\0
SELECT min(e), max(e) FROM (SELECT CAST(arrayJoin(['low', 'high']) AS Enum8('low' = 1, 'high' = 2)) AS e);
--> low	high

-- argMin and argMax skip a row in which either argument is NULL, unless it is in a tuple.
SELECT argMax(a, b), argMin(a, b), argMax(tuple(a), b).1 FROM values('a Nullable(String), b Nullable(UInt8)', ('x', 1), ('y', 2), (NULL, 3), ('z', NULL));
--> y	x	\N
SELECT number % 2 AS k, argMax(number, -number), argAndMax(toString(number), number) FROM numbers(5) GROUP BY k ORDER BY k;
--> 0	0	('4',4)
--> 1	1	('3',3)

-- Collecting.
SELECT groupArray(2)(number), arraySort(groupUniqArray(number % 2)), groupArraySorted(3)(-number), groupArrayLast(2)(number) FROM numbers(4);
--> [0,1]	[0,1]	[-3,-2,-1]	[2,3]
SELECT groupArrayInsertAt('-', 4)(toString(number), number * 2), groupArrayMovingSum(2)(number + 1), groupArrayMovingAvg(number + 1) FROM numbers(2);
--> ['0','-','1','-']	[1,3]	[0.5,1.5]
SELECT groupConcat(number), groupConcat(', ')(number), groupConcat('/', 2)(number) FROM numbers(3);
--> 012	0, 1, 2	0/1
SELECT arraySort(groupArrayIntersect([1, 2, number + 2])), singleValueOrNull(7), singleValueOrNull(number) FROM numbers(2);
--> [1,2]	7	\N
SELECT topK(2)(x), topKWeighted(1)(x, if(x = 'c', 10, 1)), anyHeavy(x) FROM (SELECT arrayJoin(['a', 'b', 'a', 'c', 'a', 'b', 'a']) AS x);
--> ['a','b']	['c']	a

-- Unlike ClickHouse, which gives the last values as they lie in a ring.
SELECT groupArrayLast(3)(number) FROM numbers(4);
--> [1,2,3]

-- Small counts of distinct values are exact.
SELECT uniq(number % 100), uniqExact(number % 100), uniqCombined(number % 10), uniqUpTo(3)(number), uniqUpTo(3)(number % 2) FROM numbers(1000);
--> 100	100	10	4	2
SELECT uniqExact(x), uniqExact([x]) FROM (SELECT arrayJoin(['', 'a', 'a\0']) AS x);
--> 3	3
SELECT groupBitAnd(x), groupBitOr(x), groupBitXor(x) FROM (SELECT arrayJoin([12, 10, 9]) AS x);
--> 8	15	15
SELECT groupBitAnd(toUInt8(number)), groupBitOr(toUInt8(number)) FROM numbers(0);
--> 255	0

-- By key, in the order of the keys with NULL first. Sums of zero are dropped from arrays but not from maps.
SELECT sumMap(k, v), minMap(k, v), maxMap(k, v) FROM values('k Array(String), v Array(Int8)', (['b', 'a'], [1, 2]), (['b', 'c'], [-1, 5]));
--> (['a','c'],[2,5])	(['a','b','c'],[2,-1,5])	(['a','b','c'],[2,1,5])
SELECT sumMap(m) FROM (SELECT arrayJoin([map('b', 1, 'a', 2), map('b', -1)]) AS m);
--> {'a':2,'b':0}
SELECT sumMap([1, NULL], [number, 5]), sumMapFiltered([2])([1, 2], [number, 5]) FROM numbers(3);
--> ([NULL,1],[15,3])	([2],[15])

-- Quantiles interpolate, but for the exact ones. NaN is left out.
SELECT median(number), quantile(0.1)(number), quantiles(0, 1)(number) FROM numbers(1, 4);
--> 2.5	1.3	[1,4]
SELECT quantileExact(number), quantileExactLow(number), quantileExactHigh(number), quantileExactInclusive(0.25)(number), quantileExactExclusive(0.25)(number) FROM numbers(1, 4);
--> 3	2	3	1.75	1.25
SELECT quantileExactWeighted(number, number * number), quantileTiming(0.9)(number), quantileTDigest(number) FROM numbers(1, 5);
--> 4	5	3
SELECT median(x), quantileExact(1)(x) FROM (SELECT arrayJoin([1, nan, 2]) AS x);
--> 1.5	2
SELECT median(toDate('2031-05-06') + number * 2), median(toDecimal32(number, 1)) FROM numbers(2);
--> 2031-05-07	0.5
SELECT quantile(0.75)(x) FROM (SELECT arrayJoin([toInt128('-170000000000000000000000000000000000000'), toInt128('170000000000000000000000000000000000000')]) AS x);
--> 8.500000000000001e37
SELECT median(number), quantileExact(number), quantiles(0.5)(number) FROM numbers(0);
--> nan	0	[nan]
SELECT quantile(1.5)(number) FROM numbers(1);
--! PARAMETER_OUT_OF_BOUND at `quantile(1.5)(number)`

-- Statistics of a population and of a sample, which needs two values.
SELECT varPop(number), varSamp(number), stddevPop(number * 2), skewPop(number), kurtPop(number) FROM numbers(3);
--> 0.6666666666666666	1	1.632993161855452	0	1.5
SELECT varPop(number), varSamp(number), corr(number, number), covarSamp(number, number) FROM numbers(1);
--> 0	nan	nan	nan
SELECT covarPop(number, -number), corr(number, 2 * number), rankCorr(number, exp(number)), simpleLinearRegression(number, 1 - 2 * number) FROM numbers(4);
--> -1.25	1	1	(-2,1)
SELECT entropy(number % 4), cramersV(number % 2, number % 2), cramersVBiasCorrected(number, number) FROM numbers(8);
--> 2	1	nan
SELECT round(studentTTest(number * number, number % 2).2, 4), round(welchTTest(number * number, number % 2).2, 4), mannWhitneyUTest(number, number % 2).1 FROM numbers(10);
--> 0.6435	0.6441	10
SELECT mannWhitneyUTest(nullIf(number, number), number % 2), kolmogorovSmirnovTest(nullIf(number, number), number % 2) FROM numbers(2);
--> \N	\N
SELECT deltaSum(x), boundingRatio(x, 2 * x) FROM (SELECT arrayJoin([1, 4, 2, 5]) AS x);
--> 6	2
SELECT intervalLengthSum(a, b), maxIntersections(a, b), maxIntersectionsPosition(a, b) FROM values('a UInt8, b UInt8', (1, 4), (3, 6), (6, 7), (9, 10));
--> 7	2	3
SELECT sparkbar(4)(number, number), sparkbar(4)(1, number + 1), sparkbar(4)(number, 0) FROM numbers(4);
-->  ▃▅█	█	

-- Events in the order of their times.
SELECT windowFunnel(10)(t, e = 'a', e = 'b', e = 'c'), windowFunnel(2)(t, e = 'a', e = 'b', e = 'c') FROM values('t UInt32, e String', (5, 'c'), (1, 'a'), (2, 'b'));
--> 3	2
SELECT windowFunnel(10, 'strict_order')(t, e = 'a', e = 'b') FROM values('t UInt32, e String', (1, 'a'), (2, 'x'), (3, 'b'));
--> 1
SELECT sequenceMatch('(?1)(?t>5)(?2)')(t, e = 'a', e = 'b'), sequenceCount('(?1).*(?2)')(t, e = 'a', e = 'b') FROM values('t UInt32, e String', (1, 'a'), (2, 'b'), (3, 'a'), (4, 'b'));
--> 0	2
SELECT retention(number = 0, number = 1, number = 9), retention(number = 9, number = 1) FROM numbers(3);
--> [1,1,0]	[0,0]
