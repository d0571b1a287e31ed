CREATE TABLE t (team String, day UInt8, score Int32) ENGINE = Memory;
INSERT INTO t VALUES ('a', 1, 5), ('a', 2, 5), ('a', 4, 1), ('a', 8, 9), ('b', 1, 7);

SELECT team, day, row_number() OVER (PARTITION BY team ORDER BY score, day), rank() OVER w, dense_rank() OVER w
FROM t WINDOW w AS (PARTITION BY team ORDER BY score) ORDER BY team, day;
--> a	1	2	2	2
--> a	2	3	2	2
--> a	4	1	1	1
--> a	8	4	4	3
--> b	1	1	1	1

-- The default frame takes in the peers of a row.
SELECT score, sum(score) OVER (ORDER BY score) FROM t ORDER BY score;
--> 1	1
--> 5	11
--> 5	11
--> 7	18
--> 9	27

-- ROWS counts rows, and RANGE measures the key.
SELECT day, groupArray(day) OVER (ORDER BY day ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING),
    min(score) OVER (ORDER BY day RANGE BETWEEN 2 PRECEDING AND CURRENT ROW),
    count() OVER (ORDER BY day DESC RANGE BETWEEN 1 FOLLOWING AND 3 FOLLOWING)
FROM t WHERE team = 'a' ORDER BY day;
--> 1	[1,2]	5	0
--> 2	[1,2,4]	5	1
--> 4	[2,4,8]	1	2
--> 8	[4,8]	9	0

SELECT day, lag(score) OVER w, lead(score, 2, -1) OVER w, first_value(score) OVER w, nth_value(score, 3) OVER w
FROM t WHERE team = 'a' WINDOW w AS (ORDER BY day) ORDER BY day;
--> 1	0	1	5	0
--> 2	5	9	5	0
--> 4	5	-1	5	1
--> 8	1	-1	5	1
SELECT team, sum(score), sum(sum(score)) OVER () FROM t GROUP BY team ORDER BY team;
--> a	20	27
--> b	7	27
SELECT team, day FROM t QUALIFY row_number() OVER (PARTITION BY team ORDER BY score DESC) = 1 ORDER BY team;
--> a	8
--> b	1
SELECT day FROM t WHERE rank() OVER (ORDER BY day) = 1;
--! ILLEGAL_AGGREGATION at `rank() OVER (ORDER BY day)`
SELECT sum(score) OVER (ORDER BY day ROWS BETWEEN 1 FOLLOWING AND 1 PRECEDING) FROM t;
--! BAD_ARGUMENTS at `sum(score) OVER (ORDER BY day ROWS BETWEEN 1 FOLLOWING AND 1…`
SELECT first_value_respect_nulls(x) IGNORE NULLS, any(x) RESPECT NULLS FROM (SELECT arrayJoin([NULL, 1]) AS x);
--> 1	\N

-- Windows see the rows before an `arrayJoin` that none of them reads.
SELECT arrayJoin([1, 2]) AS x, count() OVER () FROM numbers(1) ORDER BY x;
--> 1	1
--> 2	1
SELECT count() OVER (), sum(arrayJoin([1, 2])) OVER () FROM numbers(1);
--> 2	3
--> 2	3
