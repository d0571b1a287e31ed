-- WITH FILL never steps towards a NaN.
SELECT x FROM values('x Float64', nan, 1, 4) ORDER BY x WITH FILL;
--> 1
--> 2
--> 3
--> 4
--> nan
SELECT x FROM values('x Float64', nan, 1, 4) ORDER BY x DESC WITH FILL;
--> 4
--> 3
--> 2
--> 1
--> nan
SELECT count() < 3 FROM (SELECT x FROM values('x Float64', nan) ORDER BY x WITH FILL FROM 3);
--> 1

-- The totals cover all groups that pass HAVING, whatever LIMIT leaves of them.
SELECT number % 100000 AS k, count() AS n FROM numbers(250000) GROUP BY k WITH TOTALS HAVING n = 3 ORDER BY k LIMIT 1;
--> 0	3
-->
--> 0	150000
SELECT number AS k, sum(number) FROM numbers(0) GROUP BY k WITH TOTALS;
-->
--> 0	0

-- A limit that counts from the end, or takes a share, sees all chunks.
SELECT number FROM numbers(10) ORDER BY number LIMIT -2 SETTINGS max_block_size = 3;
--> 8
--> 9
SELECT number FROM numbers(10) ORDER BY number LIMIT -2 OFFSET -3 SETTINGS max_block_size = 3;
--> 5
--> 6
SELECT number FROM numbers(10) ORDER BY number LIMIT 0.2 OFFSET 0.5 SETTINGS max_block_size = 3;
--> 5
--> 6

-- An array that many rows share is unfolded a few rows at a time, and each row gets all of it.
SELECT count(), sum(number * x) FROM numbers(300) ARRAY JOIN range(2000) AS x;
--> 600000	89655150000
SELECT count(), sum(x) FROM numbers(3) LEFT ARRAY JOIN emptyArrayUInt8() AS x;
--> 3	0
SELECT sum(list[number + 1]), max(length(list)) FROM numbers(400) AS n, (SELECT groupArray(number) AS list FROM numbers(2000)) AS l;
--> 79800	2000

-- Conditions keep their meaning however many subqueries they pass.
WITH a AS (SELECT number + 1 AS x FROM numbers(10) WHERE number != 3), b AS (SELECT x * 2 AS y FROM a WHERE x != 5),
c AS (SELECT intDiv(100, y - 10) AS z FROM b WHERE y != 8) SELECT groupArray(z) FROM c WHERE z > 0;
--> [50,25,16,12,10]
