CREATE TABLE staff (id UInt8, boss UInt8, name String, pay UInt32) ENGINE = Memory;
INSERT INTO staff VALUES (1, 0, 'a', 900), (2, 1, 'b', 500), (3, 1, 'c', 700), (4, 2, 'd', 300), (5, 2, 'e', 600);

SELECT name FROM staff WHERE pay > (SELECT avg(pay) FROM staff) ORDER BY name;
--> a
--> c
SELECT name FROM staff WHERE (boss, pay) IN (SELECT boss, max(pay) FROM staff GROUP BY boss) ORDER BY name;
--> a
--> c
--> e
SELECT name FROM staff WHERE pay > ALL (SELECT pay FROM staff WHERE boss = 2) ORDER BY name;
--> a
--> c
SELECT (SELECT pay FROM staff WHERE id = 9);
--> \N
SELECT (SELECT pay FROM staff);
--! INCORRECT_RESULT_OF_SCALAR_SUBQUERY at `(SELECT pay FROM staff)`

-- A subquery that names outer columns becomes a join, whatever its condition.
SELECT name FROM staff AS s WHERE NOT EXISTS (SELECT 1 FROM staff WHERE boss = s.id) ORDER BY name;
--> c
--> d
--> e
SELECT name FROM staff AS s WHERE pay = (SELECT min(pay) FROM staff WHERE boss = s.boss) ORDER BY name;
--> a
--> b
--> d
SELECT name, (SELECT count() FROM staff WHERE pay > s.pay) FROM staff AS s ORDER BY name;
--> a	0
--> b	3
--> c	1
--> d	4
--> e	2

WITH 100 AS unit, rich AS (SELECT * FROM staff WHERE pay >= 7 * unit) SELECT name, pay / unit FROM rich ORDER BY name;
--> a	9
--> c	7
WITH RECURSIVE chain AS (
    SELECT id, name AS path FROM staff WHERE boss = 0
    UNION ALL SELECT staff.id, concat(path, '/', name) FROM staff JOIN chain ON boss = chain.id
) SELECT path FROM chain ORDER BY path;
--> a
--> a/b
--> a/b/d
--> a/b/e
--> a/c
WITH RECURSIVE up AS (SELECT toUInt64(1) AS n UNION ALL SELECT n + 1 FROM up) SELECT count() FROM up;
--! TOO_DEEP_RECURSION

SELECT * FROM (SELECT 1 AS n UNION DISTINCT SELECT -1 UNION DISTINCT SELECT 1) ORDER BY n;
--> -1
--> 1
SELECT * FROM (SELECT id FROM staff INTERSECT DISTINCT SELECT boss FROM staff) ORDER BY id;
--> 1
--> 2
SELECT * FROM (SELECT id FROM staff EXCEPT SELECT boss FROM staff) ORDER BY id;
--> 3
--> 4
--> 5
SELECT 1 UNION ALL SELECT 1, 2;
--! TYPE_MISMATCH at `UNION`

-- A parameter is a value, whatever it holds.
CREATE VIEW paid AS SELECT name FROM staff WHERE pay > {least:UInt32};
SELECT * FROM paid(least = 650) ORDER BY name;
--> a
--> c
SET param_name = 'a\' OR 1 = 1 --';
SELECT count(), {name:String} FROM staff WHERE name = {name:String};
--> 0	a\' OR 1 = 1 --
CREATE FUNCTION yearly AS (monthly) -> monthly * 12;
SELECT yearly(max(pay)) FROM staff;
--> 10800

-- A subquery that is written twice has one value, unless its names or settings differ.
SELECT (SELECT rand64()) = (SELECT x FROM (SELECT (SELECT rand64()) AS x));
--> 1
SELECT (WITH 1 AS x SELECT (SELECT x)), (WITH 2 AS x SELECT (SELECT x));
--> 1	2
SELECT (WITH c AS (SELECT 1 AS x) SELECT (SELECT x FROM c)), (WITH c AS (SELECT 2 AS x) SELECT (SELECT x FROM c));
--> 1	2
SELECT (SELECT (SELECT getSetting('max_block_size')) SETTINGS max_block_size = 5), (SELECT (SELECT getSetting('max_block_size')) SETTINGS max_block_size = 6);
--> 5	6

-- The outer rows are the same ones for the subquery, even if they were picked by chance.
SELECT sum(below = x) FROM (SELECT x, (SELECT count() FROM (SELECT number FROM numbers(1000) WHERE number < o.x)) AS below FROM (SELECT rand() % 1000 AS x FROM numbers(20)) AS o);
--> 20

-- IN gives NULL for NULL, whatever its right side.
SELECT x IN (y, 5), x IN [y], x IN (1, 5) FROM values('x Nullable(UInt8), y UInt8', (NULL, 1), (1, 1), (2, 1));
--> \N	\N	\N
--> 1	1	1
--> 0	0	0

-- A subquery over the round before runs in each round.
WITH RECURSIVE c AS (SELECT 1 AS n UNION ALL SELECT n + 1 FROM c WHERE (SELECT max(n) FROM c) < 3) SELECT groupArray(n) FROM c;
--> [1,2,3]
