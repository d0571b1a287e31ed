-- A partition of 70,000 rows is computed in blocks. Its first 40,000 rows tie.
CREATE VIEW long AS SELECT number AS n, if(n < 40000, 0, intDiv(n, 10)) AS k FROM numbers(70000);

-- Ranks that need the size of the partition.
SELECT round(sum(r), 6), max(r) FROM (SELECT percent_rank() OVER (ORDER BY k) AS r FROM long);
--> 23569.622423	0.9998714267346677
SELECT round(sum(r), 6), min(r) FROM (SELECT cume_dist() OVER (ORDER BY k) AS r FROM long);
--> 46430.714286	0.5714285714285714
SELECT sum(r * n) FROM (SELECT n, ntile(9) OVER (ORDER BY n) AS r FROM long);
--> 15879164259
SELECT sum(r), max(d), max(c) FROM (SELECT rank() OVER w AS r, dense_rank() OVER w AS d, cume_dist() OVER w AS c FROM long WINDOW w AS (ORDER BY k));
--> 1649920000	3001	1

-- Frames that reach the end of the partition.
SELECT min(s), max(s) FROM (SELECT sum(n) OVER () AS s FROM long);
--> 2449965000	2449965000
SELECT min(u), max(u) FROM (SELECT uniqExact(k) OVER () AS u FROM long);
--> 3001	3001
SELECT sum(s) FROM (SELECT count() OVER (ORDER BY k RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING) AS s FROM long);
--> 3250150000
SELECT sum(s) FROM (SELECT max(n) OVER (ORDER BY n ROWS BETWEEN 3 FOLLOWING AND UNBOUNDED FOLLOWING) AS s FROM long);
--> 4899720003

-- Frames by value, whose edges lie in other blocks than their rows.
SELECT sum(s) FROM (SELECT sum(n) OVER (ORDER BY k RANGE BETWEEN 4000 PRECEDING AND 2 FOLLOWING) AS s FROM long);
--> 54548212672650
SELECT sum(s) FROM (SELECT count() OVER (ORDER BY k DESC RANGE BETWEEN 1 FOLLOWING AND 5000 FOLLOWING) AS s FROM long);
--> 850250000
SELECT sum(s) FROM (SELECT count() OVER (ORDER BY nullIf(k, 0) RANGE BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS s FROM long);
--> 3249850000

-- Values from rows that are far away.
SELECT sum(v), countIf(v = 0) FROM (SELECT lagInFrame(n, 50000) OVER (ORDER BY n ROWS UNBOUNDED PRECEDING) AS v FROM long);
--> 199990000	50001
SELECT sum(v) FROM (SELECT leadInFrame(n, n, 1::UInt64) OVER (ORDER BY n ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING) AS v FROM long);
--> 1225000000
SELECT sum(v) FROM (SELECT nth_value(n, 45000) OVER (ORDER BY n) AS v FROM long);
--> 1125019999

-- Short partitions beside a long one are not mixed up with it.
SELECT uniqExact(c), sum(c) FROM (SELECT count() OVER (PARTITION BY k) AS c FROM long);
--> 2	1600300000
