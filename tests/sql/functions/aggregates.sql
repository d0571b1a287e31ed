-- Statistics are the same on any split of the rows: states of parts merge into the result of the whole.
SELECT round(varSampMerge(a), 6), round(corrStableMerge(b), 6), quantilesExactMerge(0.1, 0.9)(c), entropyMerge(d), topKMerge(1)(e)
FROM (SELECT varSampState(number) a, corrStableState(number, number * number) b, quantilesExactState(0.1, 0.9)(number) c,
    entropyState(number % 4) d, topKState(1)(least(number, 5)) e FROM numbers(100) GROUP BY number % 7);
--> 841.666667	0.967644	[10,90]	2	[5]
-- Quantiles leave NaN out, order negative floats, and keep the type of dates and decimals.
SELECT quantilesExact(0, 0.5, 1)(x), quantile(x), quantileExactWeighted(x, 2) FROM values('x Float64', -2.5, nan, -1, 3, -0.5);
--> [-2.5,-0.5,3]	-0.75	-1
SELECT median(toDate('2024-03-01') + number), median(toDecimal32(number, 2)), medianExact(18446744073709551615 - number::UInt64) > 0 FROM numbers(4);
--> 2024-03-02	1.5	0
SELECT quantile(number), quantileExact(number), quantiles(0.5)(number), quantileTiming(number) FROM numbers(0);
--> nan	0	[nan]	nan
-- Sketches stay close on many rows.
SELECT abs(quantile(0.9)(number) - 180000) < 4000, abs(quantileTDigest(0.9)(number) - 180000) < 1500 FROM numbers(200000);
--> 1	1
SELECT topK(2)(multiIf(number % 3 = 0, 7, number % 10 = 1, 8, number)) FROM numbers(100000);
--> [7,8]
SELECT quantile(1.5)(1);
--! PARAMETER_OUT_OF_BOUND at `quantile(1.5)(1)`
-- Sums by key drop zeros, and take several arrays of values.
SELECT sumMap(k, v), minMap(k, v), sumMap(k, v, w) FROM values('k Array(String), v Array(Int8), w Array(UInt8)', (['b', 'a'], [1, 2], [0, 1]), (['b'], [-1], [0]));
--> (['a'],[2])	(['a','b'],[2,-1])	(['a'],[2],[1])
SELECT sumMap([1, 2], [1]);
--! SIZES_OF_ARRAYS_DONT_MATCH
-- A funnel begins anew at a later first step, and its modes stop it early.
SELECT windowFunnel(5)(t, e = 1, e = 2, e = 3), windowFunnel(5, 'strict_order')(t, e = 1, e = 2, e = 3),
    windowFunnel(5, 'strict_deduplication')(t, e = 1, e = 2, e = 3), windowFunnel(2)(t, e = 1, e = 2, e = 3)
FROM values('t UInt32, e UInt8', (0, 1), (10, 1), (11, 2), (12, 9), (13, 2), (14, 3));
--> 3	2	2	2
SELECT sequenceMatch('(?1)(?2)')(t, e = 1, e = 2, e = 3), sequenceMatch('(?1).*(?2)')(t, e = 1, e = 2, e = 3),
    sequenceMatch('(?1)(?t>5)(?2)')(t, e = 1, e = 2), sequenceCount('(?1)(?t<=2)(?2)')(t, e = 1, e = 2)
FROM values('t UInt32, e UInt8', (0, 1), (1, 3), (2, 2), (3, 1), (4, 3), (5, 2));
--> 0	1	0	2
-- Combinators that choose rows or make arrays.
SELECT sumArgMax(number, number % 3), countArgMin(number % 3), sumResample(0, 10, 3)(number, number) FROM numbers(10);
--> 15	4	[3,12,21,9]
-- States add and multiply.
SELECT finalizeAggregation(s + s), finalizeAggregation(s * 3) FROM (SELECT sumState(number) AS s FROM numbers(4));
--> 12	18
-- The state of each aggregate of bitmaps is a bitmap.
SELECT arraySort(bitmapToArray(groupBitmapAndState(b))), arraySort(bitmapToArray(groupBitmapXorState(b))), bitmapCardinality(groupBitmapOrState(b))
FROM (SELECT bitmapBuild([number, number + 1, 1]) AS b FROM numbers(2));
--> [1]	[0,2]	3
SELECT arraySort(bitmapToArray(CAST(groupBitmapOrState(b), 'AggregateFunction(groupBitmap, UInt64)'))) FROM (SELECT bitmapBuild([number, 5]) AS b FROM numbers(2));
--> [0,1,5]
-- A state of an unknown version is refused.
SELECT finalizeAggregation(CAST(unhex('090000000000000000'), 'AggregateFunction(sum, UInt8)'));
--! UNKNOWN_FORMAT_VERSION at `finalizeAggregation(CAST(unhex('090000000000000000'), 'Aggre…`
-- Exact quantiles of many rows, at both ends too, and with few distinct values.
SELECT quantilesExact(0, 0.001, 0.5, 1)(number * 7919 % 300007), quantileExactInclusive(0.5)(number % 2) FROM numbers(300000);
--> [0,300,150000,300006]	0.5
SELECT number % 2 AS k, quantilesExact(0, 0.25, 0.5, 1)(number * 7919 % 1200007), quantileExactInclusive(0.3)(number) FROM numbers_mt(1200000) GROUP BY k ORDER BY k;
--> 0	[0,300001,600001,1200006]	359999.39999999997
--> 1	[1,299977,599979,1199982]	360000.39999999997
SELECT quantilesExactMerge(0.1, 0.9)(state) FROM (SELECT quantilesExactState(0.1, 0.9)(number * 7919 % 700001) AS state FROM numbers(700000) GROUP BY number < 10);
--> [70000,630000]
-- Integers that a float cannot tell apart.
SELECT deltaSum(x), deltaSumTimestamp(x, x), intervalLengthSum(x, x + 1), maxIntersections(x, x + 2), maxIntersectionsPosition(x, x + 2) FROM (SELECT 1700000000000000001 + number AS x FROM numbers(3));
--> 2	2	3	2	1700000000000000002
SELECT deltaSum(x), intervalLengthSum(x + 0.5, x), maxIntersectionsPosition(x, x + 2) FROM (SELECT number * 1.5 AS x FROM numbers(3));
--> 3	1.5	1.5
SELECT median(toDateTime64('2024-01-01 00:00:00.000000001', 9) + toIntervalNanosecond(2 * number)) FROM numbers(4);
--> 2024-01-01 00:00:00.000000004
SELECT arraySlice(groupArrayInsertAt(number, toUInt32(99999 - number)), 1, 2) FROM numbers(100000);
--> [99999,99998]
-- A state is taken only for one of the same form.
SELECT CAST(minState(5), 'AggregateFunction(max, UInt8)');
--! CANNOT_CONVERT_TYPE at `CAST(minState(5), 'AggregateFunction(max, UInt8)')`
SELECT CAST([sumState(5::UInt64)], 'Array(AggregateFunction(sum, Float64))');
--! CANNOT_CONVERT_TYPE at `CAST([sumState(5::UInt64)], 'Array(AggregateFunction(sum, Fl…`
SELECT CAST(maxState(toNullable(5)), 'AggregateFunction(max, UInt8)');
--! CANNOT_CONVERT_TYPE at `CAST(maxState(toNullable(5)), 'AggregateFunction(max, UInt8)…`
SELECT CAST(topKState(2)(1), 'AggregateFunction(topK(3), UInt8)');
--! CANNOT_CONVERT_TYPE at `CAST(topKState(2)(1), 'AggregateFunction(topK(3), UInt8)')`

-- Unlike ClickHouse, a state is not taken for one of another accuracy.
SELECT CAST(quantileDDState(0.1, 0.5)(1), 'AggregateFunction(quantileDD(0.2, 0.5), UInt8)');
--! CANNOT_CONVERT_TYPE at `CAST(quantileDDState(0.1, 0.5)(1), 'AggregateFunction(quanti…`

SELECT finalizeAggregation(CAST(sumArrayIfState([5, 6], 1), 'AggregateFunction(SUM, UInt8)')), finalizeAggregation(CAST(countState(5), 'AggregateFunction(count)')), finalizeAggregation(CAST(quantilesState(0.1, 1.)(5), 'AggregateFunction(median, UInt8)')), finalizeAggregation(CAST(maxState(toDateTime(1, 'Asia/Tokyo')), 'AggregateFunction(max, DateTime(\'UTC\'))'));
--> 11	1	5	1970-01-01 00:00:01
SELECT finalizeAggregation(CAST(sumState(toDecimal256(1.5, 10)), 'AggregateFunction(sum, Decimal(50, 10))'));
--> 1.5
CREATE TABLE totals (total AggregateFunction(sum, Float64), middle AggregateFunction(median, UInt8)) ENGINE = Memory;
INSERT INTO totals SELECT sumState(5::UInt64), medianState(3);
--! CANNOT_CONVERT_TYPE
INSERT INTO totals SELECT sumState(5.), medianState(3);
SELECT sumMerge(total), medianMerge(middle), toTypeName(quantilesState(0., 1)(1)) FROM totals;
--> 5	3	AggregateFunction(quantiles(0., 1), UInt8)
