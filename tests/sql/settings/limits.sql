-- Reading more rows or bytes than allowed is an error.
SELECT sum(number) FROM numbers(100) SETTINGS max_rows_to_read = 100;
--> 4950
SELECT sum(number) FROM numbers(101) SETTINGS max_rows_to_read = 100;
--! TOO_MANY_ROWS
SELECT sum(number) FROM numbers(100) SETTINGS max_bytes_to_read = 800;
--> 4950
SELECT sum(number) FROM numbers(101) SETTINGS max_bytes_to_read = 800;
--! TOO_MANY_BYTES

-- All that a statement reads counts together.
SELECT sum(number) FROM (SELECT number FROM numbers(60) UNION ALL SELECT number FROM numbers(60)) SETTINGS max_rows_to_read = 100;
--! TOO_MANY_ROWS

-- With `break`, the reading ends and the query answers from what it has.
SELECT count() FROM numbers(1000) SETTINGS max_rows_to_read = 100, read_overflow_mode = 'break', max_block_size = 10;
--> 100
SELECT max(number) FROM numbers(1000) SETTINGS max_rows_to_read = 100, read_overflow_mode = 'break', max_block_size = 30;
--> 119
SELECT max(number) FROM numbers(1000) SETTINGS max_bytes_to_read = 160, read_overflow_mode = 'break', max_block_size = 10;
--> 19

-- A result may have just as many rows or bytes as allowed. Those of a subquery do not count.
SELECT number FROM numbers(2) SETTINGS max_result_rows = 2;
--> 0
--> 1
SELECT number FROM numbers(3) SETTINGS max_result_rows = 2;
--! TOO_MANY_ROWS_OR_BYTES
SELECT sum(number) FROM (SELECT number FROM numbers(10)) SETTINGS max_result_rows = 2;
--> 45
SELECT number FROM numbers(1000) SETTINGS max_result_bytes = 100;
--! TOO_MANY_ROWS_OR_BYTES

-- With `break`, the result ends with the chunk that reaches the limit.
SELECT number FROM numbers(10) SETTINGS max_result_rows = 3, result_overflow_mode = 'break', max_block_size = 2, max_threads = 1;
--> 0
--> 1
--> 2
--> 3

-- The end of the time is an error, or with `break` the end of the reading.
SELECT sum(sleep(0.05)) FROM numbers(4) SETTINGS max_execution_time = 0.01, max_block_size = 1;
--! TIMEOUT_EXCEEDED

-- Unlike ClickHouse, an aggregation still answers then.
SELECT count() < 8, sum(sleep(0.05)) FROM numbers(8)
SETTINGS max_execution_time = 0.01, timeout_overflow_mode = 'break', max_block_size = 1, max_threads = 1;
--> 1	0

-- What cannot spill fails at the limit of memory.
SELECT length(groupArray(number)) FROM numbers(3000000) SETTINGS max_memory_usage = 5000000;
--! MEMORY_LIMIT_EXCEEDED

-- A source makes chunks of the given size.
SELECT DISTINCT blockSize() FROM numbers(6) SETTINGS max_block_size = 3;
--> 3

-- A recursive query has so many rounds.
WITH RECURSIVE t AS (SELECT 1 AS n UNION ALL SELECT n + 1 FROM t WHERE n < 5) SELECT max(n) FROM t
SETTINGS max_recursive_cte_evaluation_depth = 10;
--> 5
WITH RECURSIVE t AS (SELECT 1 AS n UNION ALL SELECT n + 1 FROM t WHERE n < 5) SELECT max(n) FROM t
SETTINGS max_recursive_cte_evaluation_depth = 3;
--! TOO_DEEP_RECURSION

-- `limit` and `offset` apply on top of the query's own.
SELECT number FROM numbers(10) ORDER BY number SETTINGS limit = 2;
--> 0
--> 1
SELECT number FROM numbers(10) ORDER BY number SETTINGS offset = 8;
--> 8
--> 9
SELECT number FROM numbers(10) ORDER BY number LIMIT 4 OFFSET 1 SETTINGS limit = 5, offset = 2;
--> 3
--> 4

-- One block of an INSERT may fall into so many partitions.
CREATE TABLE spread (n UInt64) PARTITION BY n ORDER BY n;
INSERT INTO spread SELECT number FROM numbers(3) SETTINGS max_partitions_per_insert_block = 2;
--! TOO_MANY_PARTS
INSERT INTO spread SELECT number FROM numbers(2) SETTINGS max_partitions_per_insert_block = 2;
SELECT count() FROM spread;
--> 2

-- Unlike ClickHouse, EXPLAIN shows granula's own plan: its lanes, what it may compile, and its rewrites.
EXPLAIN PIPELINE SELECT sum(number) FROM numbers_mt(10000000) SETTINGS max_threads = 7;
--> (Aggregating)
--> ConvertingAggregatedToChunksTransform
-->   Resize 7 → 1
-->     AggregatingTransform × 7
-->       (ReadFromSystemNumbers)
-->       NumbersRange × 7 0 → 1
EXPLAIN actions = 1 SELECT sum(number * 2 + number * 3 + 1) FROM numbers(10) SETTINGS compile_expressions = 0;
--> Expression
--> │  Computes: plus(sum, multiply(1, count))
--> └──Aggregating
-->    │  Aggregates: sum(plus(multiply(number, 2), multiply(number, 3))), count()
-->    └──ReadFromSystemNumbers
-->          Output: number
EXPLAIN SELECT * FROM (SELECT number FROM numbers(10) ORDER BY number) WHERE number = 1 SETTINGS query_plan_enable_optimizations = 0;
--> Filter
--> └──Sorting
-->    └──ReadFromSystemNumbers

-- Under `readonly` nothing is changed, and there is no way back.
SET readonly = 1;
INSERT INTO spread VALUES (7);
--! READONLY
DROP TABLE spread;
--! READONLY
SET readonly = 0;
--! READONLY at `readonly`
SELECT count() FROM spread;
--> 2
