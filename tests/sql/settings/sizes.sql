-- Limits on what an aggregation, a DISTINCT, a sort, a join and a set hold. Just as much as the limit is allowed.
SET max_block_size = 10, max_threads = 1;
SELECT count() FROM (SELECT number % 20 AS key FROM numbers(100) GROUP BY key) SETTINGS max_rows_to_group_by = 20;
--> 20
SELECT number AS key, count() FROM system.numbers GROUP BY key SETTINGS max_rows_to_group_by = 15, max_rows_to_read = 1000;
--! TOO_MANY_ROWS

-- The chunk that passes the limit is kept whole. Under `any`, the groups so far get all their rows.
SELECT count(), sum(n) FROM (SELECT count() AS n FROM numbers(100) GROUP BY number % 50) SETTINGS max_rows_to_group_by = 15, group_by_overflow_mode = 'break';
--> 20	20
SELECT count(), sum(n) FROM (SELECT count() AS n FROM numbers(100) GROUP BY number % 50) SETTINGS max_rows_to_group_by = 15, group_by_overflow_mode = 'any';
--> 20	40

-- A limit may hold for a subquery alone.
SELECT count() FROM (SELECT number FROM numbers(100) GROUP BY number SETTINGS max_rows_to_group_by = 5);
--! TOO_MANY_ROWS
SELECT count() FROM numbers(100) GROUP BY number % 1 SETTINGS max_rows_to_group_by = 1;
--> 100

SELECT count() FROM (SELECT DISTINCT number % 15 FROM numbers(100)) SETTINGS max_rows_in_distinct = 15;
--> 15
SELECT count() FROM (SELECT DISTINCT number FROM numbers(100)) SETTINGS max_rows_in_distinct = 15;
--! SET_SIZE_LIMIT_EXCEEDED
SELECT count() FROM (SELECT DISTINCT number FROM numbers(10000)) SETTINGS max_bytes_in_distinct = 5000;
--! SET_SIZE_LIMIT_EXCEEDED
SELECT count() FROM (SELECT DISTINCT number FROM numbers(100)) SETTINGS max_rows_in_distinct = 15, distinct_overflow_mode = 'break';
--> 20

SELECT number FROM numbers(100) ORDER BY -number SETTINGS max_rows_to_sort = 15;
--! TOO_MANY_ROWS_OR_BYTES
SELECT number FROM numbers(100) ORDER BY -number SETTINGS max_bytes_to_sort = 100;
--! TOO_MANY_ROWS_OR_BYTES
SELECT groupArray(number)[1] FROM (SELECT number FROM numbers(100) ORDER BY -number) SETTINGS max_rows_to_sort = 15, sort_overflow_mode = 'break';
--> 19

-- Unlike ClickHouse, which counts the best rows of each chunk: a top-N holds only its result.
SELECT number FROM numbers(1000) ORDER BY -number LIMIT 1 SETTINGS max_rows_to_sort = 15;
--> 999

-- The right side of a join counts, after the filters on it.
SELECT count() FROM numbers(1000) AS a JOIN numbers(100) AS b USING number SETTINGS max_rows_in_join = 15;
--! SET_SIZE_LIMIT_EXCEEDED
SELECT count() FROM numbers(1000) AS a JOIN numbers(100) AS b USING number SETTINGS max_bytes_in_join = 100;
--! SET_SIZE_LIMIT_EXCEEDED
SELECT count() FROM numbers(1000) AS a JOIN numbers(100) AS b ON a.number = b.number WHERE b.number < 15 SETTINGS max_rows_in_join = 15;
--> 15
SELECT count() FROM numbers(1000) AS a JOIN numbers(100) AS b USING number SETTINGS max_rows_in_join = 15, join_overflow_mode = 'break';
--> 20

-- Repeats do not count in a set.
SELECT count() FROM numbers(100) WHERE number IN (SELECT number % 15 FROM numbers(100)) SETTINGS max_rows_in_set = 15;
--> 15
SELECT count() FROM numbers(100) WHERE number IN (SELECT number FROM numbers(100)) SETTINGS max_rows_in_set = 15;
--! SET_SIZE_LIMIT_EXCEEDED
SELECT count() FROM numbers(100) WHERE number IN (1, 2, 2) SETTINGS max_rows_in_set = 2;
--> 2
SELECT count() FROM numbers(100) WHERE number IN (1, 2, 3) SETTINGS max_rows_in_set = 2;
--! SET_SIZE_LIMIT_EXCEEDED at `number IN (1, 2, 3)`
SELECT count() FROM numbers(100) WHERE number IN (SELECT number FROM numbers(10000)) SETTINGS max_bytes_in_set = 5000;
--! SET_SIZE_LIMIT_EXCEEDED
SELECT count() FROM numbers(100) WHERE number IN (SELECT number FROM numbers(100)) SETTINGS max_rows_in_set = 15, set_overflow_mode = 'break';
--> 20

CREATE TABLE wide (a UInt8, b UInt8, c UInt8) ORDER BY a AS SELECT number, 1, 2 FROM numbers(100);
SELECT sum(a + b) FROM wide SETTINGS max_columns_to_read = 2;
--> 5050
SELECT sum(a + b) FROM wide WHERE c = 2 SETTINGS max_columns_to_read = 2;
--! TOO_MANY_COLUMNS

-- A join counts the keys of its right side, and set operations and windows have the limits of what they do.
SELECT count() FROM (SELECT number AS k FROM numbers(2)) AS a JOIN (SELECT number % 2 AS k FROM numbers(100)) AS b USING k
SETTINGS max_rows_in_join = 10, query_plan_join_swap_table = 'false';
--> 100
SELECT count() FROM (SELECT a FROM wide UNION DISTINCT SELECT 1) SETTINGS max_rows_in_distinct = 10;
--! SET_SIZE_LIMIT_EXCEEDED
SELECT sum(n) FROM (SELECT row_number() OVER (ORDER BY c, a) AS n FROM wide) SETTINGS max_rows_to_sort = 10;
--! TOO_MANY_ROWS_OR_BYTES
SELECT v FROM (SELECT 1 AS k) AS l LEFT SEMI JOIN (SELECT 1 AS k, arrayJoin([5, 6]) AS v) AS r USING k
SETTINGS join_any_take_last_row = 1;
--> 6

-- Unlike ClickHouse, which would delete rows that the whole set protects.
SET max_rows_in_set = 15, set_overflow_mode = 'break';
DELETE FROM wide WHERE a NOT IN (SELECT number FROM numbers(100));
--! SET_SIZE_LIMIT_EXCEEDED
SELECT count() FROM wide;
--> 100
