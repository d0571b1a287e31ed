CREATE TABLE runs (id UInt8, team String, lap Int16, score Nullable(Int32)) ORDER BY id;
INSERT INTO runs VALUES (1, 'a', 1, 1), (2, 'a', 2, 2), (3, 'a', 2, NULL), (4, 'a', 5, 8), (5, 'b', 1, 16), (6, 'b', 9, 32);

-- Without an order the frame is the partition. With one it ends at the last row that ties with this one.
SELECT sum(id) OVER () FROM runs LIMIT 1;
--> 21
SELECT DISTINCT team, count() OVER (PARTITION BY team) FROM runs ORDER BY team;
--> a	4
--> b	2
SELECT id, sum(id) OVER (ORDER BY lap) FROM runs ORDER BY id;
--> 1	6
--> 2	11
--> 3	11
--> 4	15
--> 5	6
--> 6	21
SELECT id, sum(id) OVER (PARTITION BY team ORDER BY lap DESC) FROM runs ORDER BY id;
--> 1	10
--> 2	9
--> 3	9
--> 4	4
--> 5	11
--> 6	6
SELECT id, count() OVER (PARTITION BY score IS NULL, team) FROM runs ORDER BY id;
--> 1	3
--> 2	3
--> 3	1
--> 4	3
--> 5	2
--> 6	2

-- ROWS counts rows, and the frame is cut at the ends of the partition.
SELECT groupArray(id) OVER (ORDER BY id ROWS UNBOUNDED PRECEDING) FROM runs WHERE id < 4 ORDER BY id;
--> [1]
--> [1,2]
--> [1,2,3]
SELECT groupArray(id) OVER (ORDER BY id ROWS 1 PRECEDING) FROM runs WHERE id < 4 ORDER BY id;
--> [1]
--> [1,2]
--> [2,3]
SELECT groupArray(id) OVER (ORDER BY id ROWS CURRENT ROW) FROM runs WHERE id < 3 ORDER BY id;
--> [1]
--> [2]
SELECT groupArray(id) OVER (PARTITION BY team ORDER BY id ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING) FROM runs ORDER BY id;
--> [1,2]
--> [1,2,3]
--> [2,3,4]
--> [3,4]
--> [5,6]
--> [5,6]
SELECT groupArray(id) OVER (ORDER BY id ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING) FROM runs WHERE id < 4 ORDER BY id;
--> [1,2,3]
--> [2,3]
--> [3]
SELECT groupArray(id) OVER (ORDER BY id ROWS BETWEEN 3 PRECEDING AND 2 PRECEDING) FROM runs WHERE id < 5 ORDER BY id;
--> []
--> []
--> [1]
--> [1,2]
SELECT groupArray(id) OVER (ORDER BY id ROWS BETWEEN 2 FOLLOWING AND 3 FOLLOWING) FROM runs WHERE id < 5 ORDER BY id;
--> [3,4]
--> [4]
--> []
--> []
SELECT groupArray(id) OVER (ORDER BY id ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) FROM runs WHERE id < 4 ORDER BY id;
--> []
--> [1]
--> [1,2]
SELECT groupArray(id) OVER (ORDER BY id DESC ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING) FROM runs WHERE id < 4 ORDER BY id;
--> []
--> [1]
--> [2,1]
SELECT DISTINCT count() OVER (ORDER BY id ROWS BETWEEN 1000 PRECEDING AND 1000 FOLLOWING) FROM runs;
--> 6
SELECT DISTINCT count() OVER (ORDER BY id ROWS BETWEEN 0 PRECEDING AND 0 FOLLOWING) FROM runs;
--> 1
WITH 1 AS reach SELECT sum(id) OVER (ORDER BY id ROWS reach + 1 PRECEDING) FROM runs ORDER BY id;
--> 1
--> 3
--> 6
--> 9
--> 12
--> 15

-- RANGE measures in the values of the one key, along its direction.
SELECT lap, count() OVER (ORDER BY lap RANGE CURRENT ROW) FROM runs ORDER BY id;
--> 1	2
--> 2	2
--> 2	2
--> 5	1
--> 1	2
--> 9	1
SELECT lap, count() OVER (ORDER BY lap RANGE 3 PRECEDING) FROM runs ORDER BY id;
--> 1	2
--> 2	4
--> 2	4
--> 5	3
--> 1	2
--> 9	1
SELECT lap, count() OVER (ORDER BY lap DESC RANGE 3 PRECEDING) FROM runs ORDER BY id;
--> 1	4
--> 2	3
--> 2	3
--> 5	1
--> 1	4
--> 9	1
SELECT lap, sum(lap) OVER (ORDER BY lap RANGE BETWEEN 1 FOLLOWING AND 4 FOLLOWING) FROM runs ORDER BY id;
--> 1	9
--> 2	5
--> 2	5
--> 5	9
--> 1	9
--> 9	0
SELECT lap, sum(lap) OVER (ORDER BY lap RANGE BETWEEN 4 PRECEDING AND 1 PRECEDING) FROM runs ORDER BY id;
--> 1	0
--> 2	2
--> 2	2
--> 5	6
--> 1	0
--> 9	5
SELECT lap, count() OVER (ORDER BY lap RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING) FROM runs ORDER BY id;
--> 1	6
--> 2	4
--> 2	4
--> 5	2
--> 1	6
--> 9	1
SELECT score, count() OVER (ORDER BY score RANGE BETWEEN 1 PRECEDING AND 1 FOLLOWING) FROM runs ORDER BY id;
--> 1	2
--> 2	2
--> \N	1
--> 8	1
--> 16	1
--> 32	1
SELECT score, count() OVER (ORDER BY score NULLS FIRST RANGE BETWEEN UNBOUNDED PRECEDING AND 1 FOLLOWING) FROM runs ORDER BY id;
--> 1	3
--> 2	3
--> \N	1
--> 8	4
--> 16	5
--> 32	6
SELECT count() OVER (ORDER BY toDate('2024-02-27') + lap RANGE 1 PRECEDING) FROM runs ORDER BY id;
--> 2
--> 4
--> 4
--> 1
--> 2
--> 1
SELECT count() OVER (ORDER BY lap / 2 RANGE 2 PRECEDING) FROM runs ORDER BY id;
--> 2
--> 4
--> 4
--> 5
--> 2
--> 2
SELECT count() OVER (ORDER BY toUInt8(lap + 246) RANGE BETWEEN CURRENT ROW AND 200 FOLLOWING) FROM runs ORDER BY id;
--> 6
--> 4
--> 4
--> 2
--> 6
--> 1
SELECT count() OVER (ORDER BY team, lap RANGE CURRENT ROW) FROM runs ORDER BY id;
--> 1
--> 2
--> 2
--> 1
--> 1
--> 1

-- GROUPS counts runs of rows that tie.
SELECT lap, count() OVER (ORDER BY lap GROUPS 1 PRECEDING) FROM runs ORDER BY id;
--> 1	2
--> 2	4
--> 2	4
--> 5	3
--> 1	2
--> 9	2
SELECT lap, sum(lap) OVER (ORDER BY lap GROUPS BETWEEN 1 FOLLOWING AND 2 FOLLOWING) FROM runs ORDER BY id;
--> 1	9
--> 2	14
--> 2	14
--> 5	9
--> 1	9
--> 9	0

-- An empty frame gives what the aggregate gives for no rows, and NULLs are skipped as usual.
SELECT sum(id) OVER w, max(team) OVER w, avg(id) OVER w, sum(score) OVER w, count() OVER w FROM runs WHERE id = 1 WINDOW w AS (ROWS BETWEEN 2 PRECEDING AND 1 PRECEDING);
--> 0		nan	\N	0
SELECT sum(score) OVER w, count(score) OVER w FROM runs WINDOW w AS (ORDER BY id ROWS 1 PRECEDING) ORDER BY id;
--> 1	1
--> 3	2
--> 2	1
--> 8	1
--> 24	2
--> 48	2
SELECT min(lap) OVER w, max(lap) OVER w FROM runs WINDOW w AS (ORDER BY id ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING) ORDER BY id;
--> 1	2
--> 1	2
--> 2	5
--> 1	5
--> 1	9
--> 1	9
SELECT uniqExact(lap) OVER (ORDER BY id ROWS 2 PRECEDING) FROM runs ORDER BY id;
--> 1
--> 2
--> 2
--> 2
--> 3
--> 3
SELECT sumIf(id, team = 'b') OVER (ORDER BY id) FROM runs WHERE id > 3 ORDER BY id;
--> 0
--> 5
--> 11
SELECT quantileExact(0.5)(lap) OVER (PARTITION BY team) FROM runs ORDER BY id LIMIT 1;
--> 2
SELECT argMax(id, lap) OVER (ORDER BY id ROWS 1 PRECEDING) FROM runs WHERE id > 3 ORDER BY id;
--> 4
--> 4
--> 6

-- A frame must run forwards, by constant distances that its order can measure.
SELECT count() OVER (ORDER BY id ROWS BETWEEN 1 FOLLOWING AND 1 PRECEDING) FROM runs;
--! BAD_ARGUMENTS at `count() OVER (ORDER BY id ROWS BETWEEN 1 FOLLOWING AND 1 PRE…`
SELECT count() OVER (ORDER BY id ROWS BETWEEN 1 PRECEDING AND 2 PRECEDING) FROM runs;
--! BAD_ARGUMENTS at `count() OVER (ORDER BY id ROWS BETWEEN 1 PRECEDING AND 2 PRE…`
SELECT count() OVER (ORDER BY id ROWS BETWEEN UNBOUNDED FOLLOWING AND UNBOUNDED FOLLOWING) FROM runs;
--! BAD_ARGUMENTS at `count() OVER (ORDER BY id ROWS BETWEEN UNBOUNDED FOLLOWING A…`
SELECT count() OVER (ORDER BY id ROWS -1 PRECEDING) FROM runs;
--! BAD_ARGUMENTS at `-1`
SELECT count() OVER (ORDER BY id ROWS lap PRECEDING) FROM runs;
--! BAD_ARGUMENTS at `lap`
SELECT count() OVER (ORDER BY id ROWS 1.5 PRECEDING) FROM runs;
--! BAD_ARGUMENTS at `1.5`
SELECT count() OVER (ORDER BY team RANGE 1 PRECEDING) FROM runs;
--! NOT_IMPLEMENTED at `count() OVER (ORDER BY team RANGE 1 PRECEDING)`
SELECT count() OVER (ORDER BY id, lap RANGE 1 PRECEDING) FROM runs;
--! BAD_ARGUMENTS at `count() OVER (ORDER BY id, lap RANGE 1 PRECEDING)`
SELECT count() OVER (RANGE 1 PRECEDING) FROM runs;
--! BAD_ARGUMENTS at `count() OVER (RANGE 1 PRECEDING)`

-- Ranks go by the order, and rows that tie share one.
SELECT lap, rank() OVER w, dense_rank() OVER w FROM runs WINDOW w AS (ORDER BY lap) ORDER BY id;
--> 1	1	1
--> 2	3	2
--> 2	3	2
--> 5	5	3
--> 1	1	1
--> 9	6	4
SELECT percent_rank() OVER w, round(cume_dist() OVER w, 2) FROM runs WINDOW w AS (ORDER BY lap) ORDER BY id;
--> 0	0.33
--> 0.4	0.67
--> 0.4	0.67
--> 0.8	0.83
--> 0	0.33
--> 1	1
SELECT id, row_number() OVER (PARTITION BY team ORDER BY id DESC) FROM runs ORDER BY id;
--> 1	4
--> 2	3
--> 3	2
--> 4	1
--> 5	2
--> 6	1
SELECT DISTINCT rank() OVER (), dense_rank() OVER () FROM runs;
--> 1	1
SELECT rank() OVER (ORDER BY score DESC), rank() OVER (ORDER BY score DESC NULLS FIRST) FROM runs WHERE id IN (3, 6) ORDER BY id;
--> 2	1
--> 1	2
SELECT ntile(4) OVER (ORDER BY id) FROM runs ORDER BY id;
--> 1
--> 1
--> 2
--> 2
--> 3
--> 4
SELECT ntile(9) OVER (PARTITION BY team ORDER BY id) FROM runs WHERE id > 3 ORDER BY id;
--> 1
--> 1
--> 2
SELECT ntile(0) OVER (ORDER BY id) FROM runs;
--! BAD_ARGUMENTS at `ntile(0) OVER (ORDER BY id)`

-- lag and lead see the whole partition, and their InFrame forms only the frame.
SELECT lag(id) OVER w, lead(id) OVER w FROM runs WINDOW w AS (PARTITION BY team ORDER BY id) ORDER BY id;
--> 0	2
--> 1	3
--> 2	4
--> 3	0
--> 0	6
--> 5	0
SELECT lag(id, 2, -1) OVER w, lead(team, 2, 'end') OVER w FROM runs WHERE id < 4 WINDOW w AS (ORDER BY id) ORDER BY id;
--> -1	a
--> -1	end
--> 1	end
SELECT lag(score) OVER (ORDER BY id) FROM runs WHERE id < 5 ORDER BY id;
--> \N
--> 1
--> 2
--> \N
SELECT lag(id, 0) OVER (ORDER BY id) FROM runs WHERE id = 2;
--> 2
SELECT lag(id, lap) OVER (ORDER BY id) FROM runs ORDER BY id;
--> 0
--> 0
--> 1
--> 0
--> 4
--> 0
SELECT lead(id, 1, id) OVER (ORDER BY id) FROM runs WHERE id > 4 ORDER BY id;
--> 6
--> 6
SELECT lagInFrame(id) OVER w, leadInFrame(id) OVER w FROM runs WHERE id < 3 WINDOW w AS (ORDER BY id) ORDER BY id;
--> 0	0
--> 1	0
SELECT leadInFrame(id) OVER (ORDER BY id ROWS BETWEEN CURRENT ROW AND 1 FOLLOWING) FROM runs WHERE id < 3 ORDER BY id;
--> 2
--> 0
SELECT lag(id, 'x') OVER (ORDER BY id) FROM runs;
--! BAD_ARGUMENTS at `lag(id, 'x') OVER (ORDER BY id)`

-- The first, last and nth value are those of the frame. The first two skip NULLs unless told not to.
SELECT first_value(id) OVER w, last_value(id) OVER w, nth_value(id, 2) OVER w FROM runs WHERE id < 4 WINDOW w AS (ORDER BY id) ORDER BY id;
--> 1	1	0
--> 1	2	2
--> 1	3	2
SELECT last_value(score) OVER w, last_value(score) RESPECT NULLS OVER w FROM runs WHERE id < 5 WINDOW w AS (ORDER BY id) ORDER BY id;
--> 1	1
--> 2	2
--> 2	\N
--> 8	8
SELECT first_value(score) IGNORE NULLS OVER (ORDER BY id ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING) FROM runs WHERE id IN (3, 4) ORDER BY id;
--> 8
--> 8
SELECT anyIf(score, id > 2) RESPECT NULLS, anyIf(score, id > 2) FROM runs;
--> \N	8
SELECT sum(score) RESPECT NULLS FROM runs;
--! UNKNOWN_FUNCTION at `sum(score) RESPECT NULLS`

-- A named window may be extended by an order and a frame.
SELECT sum(id) OVER (teams ORDER BY id) FROM runs WHERE id > 3 WINDOW teams AS (PARTITION BY team) ORDER BY id;
--> 4
--> 5
--> 11
SELECT sum(id) OVER pairs FROM runs WHERE id < 4 WINDOW sorted AS (ORDER BY id), pairs AS (sorted ROWS 1 PRECEDING) ORDER BY id;
--> 1
--> 3
--> 5
SELECT sum(id) OVER (sorted ORDER BY lap) FROM runs WINDOW sorted AS (ORDER BY id);
--! BAD_ARGUMENTS at `sorted`
SELECT sum(id) OVER (sorted PARTITION BY lap) FROM runs WINDOW sorted AS (ORDER BY id);
--! BAD_ARGUMENTS at `sorted`
SELECT sum(id) OVER missing FROM runs;
--! BAD_ARGUMENTS at `missing`

-- Windows see the rows after WHERE and GROUP BY, and before QUALIFY, DISTINCT and LIMIT.
SELECT count() OVER () FROM runs WHERE team = 'b';
--> 2
--> 2
SELECT team, sum(count()) OVER (ORDER BY team) FROM runs GROUP BY team ORDER BY team;
--> a	4
--> b	6
SELECT team, rank() OVER (ORDER BY sum(score) DESC) FROM runs GROUP BY team ORDER BY team;
--> a	2
--> b	1
SELECT team, count() OVER () FROM runs GROUP BY team HAVING count() > 2;
--> a	1
SELECT id, count() OVER () FROM runs ORDER BY id LIMIT 1;
--> 1	6
SELECT id FROM runs QUALIFY row_number() OVER (PARTITION BY team ORDER BY lap DESC) = 1 ORDER BY id;
--> 4
--> 6
SELECT id, count() OVER () AS all_rows FROM runs QUALIFY id = all_rows;
--> 6	6
SELECT id FROM runs ORDER BY count() OVER (PARTITION BY team), id LIMIT 1;
--> 5
SELECT * FROM (SELECT id, count() OVER (PARTITION BY team) FROM runs) WHERE id = 1;
--> 1	4
SELECT lap * 2 AS double, rank() OVER (ORDER BY double DESC) FROM runs ORDER BY id LIMIT 1;
--> 2	5
SELECT arrayJoin([1, 2]), count() OVER () FROM runs WHERE id = 1;
--> 1	1
--> 2	1
SELECT count() OVER () FROM runs WHERE 0;
SELECT id FROM runs WHERE rank() OVER (ORDER BY id) = 1;
--! ILLEGAL_AGGREGATION at `rank() OVER (ORDER BY id)`
SELECT count() FROM runs GROUP BY rank() OVER (ORDER BY id);
--! ILLEGAL_AGGREGATION at `rank() OVER (ORDER BY id)`
SELECT sum(rank() OVER (ORDER BY id)) FROM runs;
--! ILLEGAL_AGGREGATION at `rank() OVER (ORDER BY id)`
SELECT sum(rank() OVER (ORDER BY id)) OVER () FROM runs;
--! ILLEGAL_AGGREGATION at `rank() OVER (ORDER BY id)`
SELECT row_number() FROM runs;
--! BAD_ARGUMENTS at `row_number()`
SELECT abs(id) OVER () FROM runs;
--! UNKNOWN_FUNCTION at `abs(id) OVER ()`

-- Frames carry over from one chunk to the next.
SELECT sum(near) FROM (SELECT count() OVER (ORDER BY number ROWS BETWEEN 4 PRECEDING AND 4 FOLLOWING) AS near FROM numbers(50)) SETTINGS max_block_size = 3;
--> 430
SELECT sum(place) FROM (SELECT rank() OVER (PARTITION BY number % 2 ORDER BY intDiv(number, 7)) AS place FROM numbers(50)) SETTINGS max_block_size = 3;
--> 587
