CREATE TABLE a (k Nullable(UInt8), x String) ENGINE = Memory;
CREATE TABLE b (k Nullable(UInt8), y Int32) ENGINE = Memory;
INSERT INTO a VALUES (1, 'one'), (2, 'two'), (2, 'deux'), (3, 'three'), (NULL, 'none');
INSERT INTO b VALUES (2, 20), (2, 21), (3, 30), (4, 40), (NULL, 0);

-- NULL matches nothing, unless the condition says so.
SELECT x, y FROM a JOIN b ON a.k = b.k ORDER BY ALL;
--> deux	20
--> deux	21
--> three	30
--> two	20
--> two	21
SELECT x, y FROM a JOIN b ON a.k IS NOT DISTINCT FROM b.k WHERE a.k IS NULL;
--> none	0

-- A missing row has the defaults of its types, or NULLs on request.
SELECT x, y FROM a LEFT JOIN b USING k WHERE x IN ('one', 'three') ORDER BY ALL;
--> one	0
--> three	30
SELECT k, x, y FROM a FULL JOIN b USING k WHERE k IN (1, 4) ORDER BY ALL SETTINGS join_use_nulls = 1;
--> 1	one	\N
--> 4	\N	40
SELECT x, y FROM a RIGHT JOIN b USING k WHERE y >= 30 ORDER BY ALL;
--> 	40
--> three	30

-- A condition in ON decides what matches, and drops no row of the outer side.
SELECT x, y FROM a LEFT JOIN b ON a.k = b.k AND y > 20 AND x != 'two' ORDER BY ALL;
--> deux	21
--> none	0
--> one	0
--> three	30
--> two	0
SELECT x, y FROM a JOIN b ON a.k = b.k OR length(x) * 10 = y ORDER BY ALL;
--> deux	20
--> deux	21
--> deux	40
--> none	40
--> one	30
--> three	30
--> two	20
--> two	21
--> two	30
SELECT count() FROM a JOIN b ON a.k < b.k;
--> 9

SELECT x, y FROM a LEFT ANY JOIN b USING k ORDER BY ALL;
--> deux	20
--> none	0
--> one	0
--> three	30
--> two	20
SELECT x FROM a LEFT SEMI JOIN b USING k ORDER BY ALL;
--> deux
--> three
--> two
SELECT x FROM a LEFT ANTI JOIN b USING k ORDER BY ALL;
--> none
--> one
SELECT y FROM a RIGHT ANTI JOIN b USING k ORDER BY ALL;
--> 0
--> 40
SELECT count() FROM a, b, numbers(3) AS n WHERE a.k = b.k AND n.number = b.k;
--> 4
SELECT count() FROM a CROSS JOIN b;
--> 25
SELECT * FROM (SELECT number AS l FROM numbers(3)) AS s PASTE JOIN (SELECT number * 10 AS r FROM numbers(2)) AS t;
--> 0	0
--> 1	10

-- ASOF takes the nearest row on the side that the inequality names.
SELECT t.time, price FROM values('id UInt8, time UInt32', (1, 5), (1, 10), (1, 25)) AS t
ASOF LEFT JOIN values('id UInt8, time UInt32, price UInt8', (1, 10, 100), (1, 20, 200)) AS p
ON t.id = p.id AND t.time >= p.time ORDER BY ALL;
--> 5	0
--> 10	100
--> 25	200

-- Keys of different types are compared by value.
SELECT l, r FROM values('l Int8', -1, 1) AS s JOIN values('r UInt8', 255, 1) AS t ON l = r;
--> 1	1
SELECT * FROM a JOIN b USING x;
--! UNKNOWN_IDENTIFIER at `x`
