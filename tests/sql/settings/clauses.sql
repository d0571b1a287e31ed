-- Aggregations of no rows.
SELECT count() FROM numbers(5) WHERE number > 9 SETTINGS empty_result_for_aggregation_by_empty_set = 1;
SELECT count() FROM numbers(5) SETTINGS empty_result_for_aggregation_by_empty_set = 1;
--> 5

SELECT 7 AS key, count() FROM numbers(5) WHERE number > 9 GROUP BY key SETTINGS empty_result_for_aggregation_by_constant_keys_on_empty_set = 0;
--> 7	0

SELECT number % 3 AS key, count() FROM numbers(9) GROUP BY key WITH TOTALS HAVING key = 1 SETTINGS totals_mode = 'before_having';
--> 1	3
-->
--> 0	9

SELECT key, value FROM (SELECT arrayJoin([1, 2]) AS key) AS l ANY LEFT JOIN (SELECT number % 2 AS key, number AS value FROM numbers(10)) AS r USING key
ORDER BY key SETTINGS join_any_take_last_row = 1;
--> 1	9
--> 2	0
SELECT value FROM (SELECT 0 AS key) AS l ANY JOIN (SELECT number % 2 AS key, number AS value FROM numbers(10)) AS r USING key SETTINGS join_any_take_last_row = 1;
--> 8

SELECT * FROM values('a UInt8, b UInt8', (1, 1), (2, 3)) ORDER BY a, b WITH FILL SETTINGS use_with_fill_by_sorting_prefix = 0;
--> 1	1
--> 0	2
--> 2	3

DESCRIBE (SELECT [['a']] AS list, CAST((NULL, map('k', 1)), 'Tuple(n Nullable(UInt8), m Map(String, UInt8))') AS pair)
SETTINGS describe_include_subcolumns = 1, describe_compact_output = 1, print_pretty_type_names = 0;
--> list	Array(Array(String))	0
--> pair	Tuple(n Nullable(UInt8), m Map(String, UInt8))	0
--> list.size0	UInt64	1
--> list.size1	Array(UInt64)	1
--> list.size	Array(Array(UInt64))	1
--> pair.n	Nullable(UInt8)	1
--> pair.n.null	UInt8	1
--> pair.m	Map(String, UInt8)	1
--> pair.m.size0	UInt64	1
--> pair.m.keys	Array(String)	1
--> pair.m.keys.size	Array(UInt64)	1
--> pair.m.values	Array(UInt8)	1

CREATE TABLE source (n UInt8) ORDER BY n;
CREATE TABLE target (n UInt8) ORDER BY n;
CREATE MATERIALIZED VIEW feed TO target AS SELECT n FROM source;
DROP TABLE target;

INSERT INTO source SETTINGS ignore_materialized_views_with_dropped_target_table = 1 VALUES (1);
SELECT n FROM source;
--> 1
