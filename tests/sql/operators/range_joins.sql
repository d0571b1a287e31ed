-- The built side has enough rows of each key to be searched, and not just tried.
CREATE TABLE spans (id UInt32, k UInt8, low Int32, high Nullable(Int32)) ENGINE = Memory;
INSERT INTO spans SELECT number + 1, number % 2, number * 37 % 300, if(number % 50 = 0, NULL, number * 37 % 300 + number % 7) FROM numbers(300);
CREATE TABLE points (k UInt8, at Nullable(Int32)) ENGINE = Memory;
INSERT INTO points VALUES (0, -5), (1, 0), (0, 17), (1, 150), (0, 299), (1, 400), (0, NULL);

-- A point finds the spans that hold it. Whether their ends count follows the comparison.
SELECT at, arraySort(groupArray(id)) FROM points JOIN spans ON at BETWEEN low AND high GROUP BY at ORDER BY at;
--> 17	[42,123,196,269]
--> 150	[5,159]
--> 299	[82,228,236]
SELECT at, arraySort(groupArray(id)) FROM points JOIN spans ON at > low AND at < high GROUP BY at ORDER BY at;
--> 17	[196,269]
--> 150	[5]
--> 299	[82]
SELECT at, arraySort(groupArray(id)) FROM points JOIN spans ON high > at AND low <= at GROUP BY at ORDER BY at;
--> 17	[42,196,269]
--> 150	[5]
--> 299	[82,228]

-- A span finds the points in it, where both bounds are on one column of the built side.
SELECT at, arraySort(groupArray(low)) FROM points JOIN spans ON low BETWEEN at - 1 AND at + 1 GROUP BY at ORDER BY at;
--> 0	[0,1]
--> 17	[16,17,18]
--> 150	[149,150,151]
--> 299	[298,299]

-- One inequality, in each direction.
SELECT at, count() FROM points JOIN spans ON at < low GROUP BY at ORDER BY at;
--> -5	300
--> 0	299
--> 17	282
--> 150	149
SELECT at, count() FROM points JOIN spans ON at <= low GROUP BY at ORDER BY at;
--> -5	300
--> 0	300
--> 17	283
--> 150	150
--> 299	1
SELECT at, count() FROM points JOIN spans ON at > high GROUP BY at ORDER BY at;
--> 17	13
--> 150	145
--> 299	291
--> 400	294
SELECT at, count() FROM points JOIN spans ON at >= high GROUP BY at ORDER BY at;
--> 17	14
--> 150	146
--> 299	292
--> 400	294

-- Equalities and other conditions hold beside the inequalities.
SELECT at, arraySort(groupArray(id)) FROM points JOIN spans ON points.k = spans.k AND at BETWEEN low AND high GROUP BY at ORDER BY at;
--> 17	[123,269]
SELECT at, count() FROM points JOIN spans ON at > low AND (at + id) % 10 = 0 GROUP BY at ORDER BY at;
--> 17	2
--> 150	15
--> 299	30
--> 400	30
SELECT at, count() FROM points JOIN spans ON at > low AND at < high + 100 AND at > id GROUP BY at ORDER BY at;
--> 150	50
--> 299	99
--> 400	2

-- Rows without a match are kept, or are all that is given, as the kind of join says. NULL matches nothing.
SELECT count(), countIf(id = 0) FROM points LEFT JOIN spans ON at BETWEEN low AND high;
--> 13	4
SELECT count(), countIf(at IS NULL) FROM points RIGHT JOIN spans ON at BETWEEN low AND high;
--> 300	291
SELECT count(), countIf(id = 0), countIf(at IS NULL) FROM points FULL JOIN spans ON at BETWEEN low AND high;
--> 304	4	292
SELECT at FROM points LEFT SEMI JOIN spans ON points.k = spans.k AND at BETWEEN low AND high ORDER BY at;
--> 17
SELECT at FROM points LEFT ANTI JOIN spans ON points.k = spans.k AND at BETWEEN low AND high ORDER BY at;
--> -5
--> 0
--> 150
--> 299
--> 400
--> \N
SELECT count(), sum(id) FROM points RIGHT SEMI JOIN spans ON points.k = spans.k AND at < low AND at > 0;
--> 216	32385
SELECT count(), sum(id) FROM points RIGHT ANTI JOIN spans ON points.k = spans.k AND at > high;
--> 6	756
SELECT count(), countIf(id > 0) FROM points LEFT ANY JOIN spans ON points.k = spans.k AND at < low;
--> 7	4

-- Values of different types compare exactly, and NaN with nothing.
SELECT count() FROM numbers(5) AS n JOIN spans ON number > low - 2;
--> 20
SELECT count() FROM (SELECT arrayJoin([1.5, nan, -inf]) AS x) AS n JOIN spans ON x < low;
--> 598
SELECT count() FROM points JOIN (SELECT if(id % 3 = 0, nan, low / 2) AS half FROM spans) AS s ON at <= half;
--> 577
SELECT count() FROM (SELECT toUInt64(9007199254740993) AS x FROM numbers(1)) AS n JOIN (SELECT toInt64(9007199254740900 + number) AS y FROM numbers(100)) AS s ON x > y;
--> 93
SELECT count() FROM (SELECT '15' AS x FROM numbers(1)) AS n JOIN spans ON x > toString(low);
--> 57
SELECT count() FROM (SELECT toDateTime('1970-01-11 12:00:00') + number AS x FROM numbers(1)) AS n JOIN spans ON x >= toDate(low);
--> 11

-- EXISTS needs one match, wherever among the candidates that is.
SELECT count() FROM spans AS a WHERE EXISTS (SELECT 1 FROM spans AS b WHERE b.k = a.k AND b.id != a.id);
--> 300
SELECT count() FROM spans AS a WHERE EXISTS (SELECT 1 FROM spans AS b WHERE b.k = a.k AND b.id + a.id = 598);
--> 3
SELECT id FROM spans AS a WHERE NOT EXISTS (SELECT 1 FROM spans AS b WHERE b.k = a.k AND b.low > a.low) ORDER BY id;
--> 155
--> 228
