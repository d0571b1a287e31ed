-- A table that names no engine has the default one.
SET default_table_engine = 'Memory';
CREATE TABLE plain (n UInt8);
SELECT engine FROM system.tables WHERE name = 'plain';
--> Memory
SET default_table_engine = DEFAULT;

-- So has a temporary table.
SET default_temporary_table_engine = 'Log';
CREATE TEMPORARY TABLE sink (n UInt8);
SELECT engine FROM system.tables WHERE name = 'sink';
--> Log
SET default_temporary_table_engine = DEFAULT;

-- Columns can be Nullable unless they say otherwise.
SET data_type_default_nullable = 1;
CREATE TABLE loose (a UInt8, b UInt8 NOT NULL) ENGINE = Memory;
SELECT name, type FROM system.columns WHERE table = 'loose' ORDER BY name;
--> a	Nullable(UInt8)
--> b	UInt8
SET data_type_default_nullable = DEFAULT;

-- Nested is an array for each field, or one column.
CREATE TABLE flat (n Nested(a UInt8, b String)) ENGINE = Memory;
SELECT name FROM system.columns WHERE table = 'flat' ORDER BY name;
--> n.a
--> n.b
SET flatten_nested = 0;
CREATE TABLE whole (n Nested(a UInt8, b String)) ENGINE = Memory;
SELECT name FROM system.columns WHERE table = 'whole' ORDER BY name;
--> n
SET flatten_nested = DEFAULT;

-- A view may select a column that its table lacks only on request.
CREATE TABLE target (n UInt8) ENGINE = Memory;
CREATE MATERIALIZED VIEW strict TO target AS SELECT n, 1 AS extra FROM plain;
--! THERE_IS_NO_COLUMN at `target`
SET allow_materialized_view_with_bad_select = 1;
CREATE MATERIALIZED VIEW lenient TO target AS SELECT n, 1 AS extra FROM plain;
INSERT INTO plain VALUES (4);
SELECT * FROM target;
--> 4
SET allow_materialized_view_with_bad_select = DEFAULT;

-- `*` leaves out ALIAS and MATERIALIZED columns unless told otherwise.
CREATE TABLE computed (n UInt8, m UInt8 MATERIALIZED n + 1, a UInt8 ALIAS n + 2) ORDER BY n;
INSERT INTO computed VALUES (1);
SELECT * FROM computed;
--> 1
SELECT * FROM computed SETTINGS asterisk_include_alias_columns = 1;
--> 1	3
SELECT * FROM computed SETTINGS asterisk_include_materialized_columns = 1;
--> 1	2

-- An INSERT gives a MATERIALIZED column a value only on request.
INSERT INTO computed (n, m) VALUES (2, 50);
--! ILLEGAL_COLUMN
INSERT INTO computed (n, m) SETTINGS insert_allow_materialized_columns = 1 VALUES (3, 60);
SELECT n, m FROM computed ORDER BY n;
--> 1	2
--> 3	60

-- A selected NULL stands for the column's default, or is an error.
CREATE TABLE filled (id UInt8, n UInt8 DEFAULT 9) ORDER BY id;
INSERT INTO filled SELECT 1, nullIf(1, 1);
INSERT INTO filled SELECT 2, nullIf(1, 1) SETTINGS insert_null_as_default = 0;
--! CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN
SELECT * FROM filled;
--> 1	9

-- A field that the data leaves out gets its column's default, or its type's.
INSERT INTO filled FORMAT JSONEachRow {"id": 3};
INSERT INTO filled SETTINGS input_format_defaults_for_omitted_fields = 0 FORMAT JSONEachRow {"id": 4};
SELECT * FROM filled WHERE id > 2 ORDER BY id;
--> 3	9
--> 4	0

-- An INSERT combines its rows as a merge would, or leaves them.
CREATE TABLE sums (day UInt8, k UInt8, n UInt32) ENGINE = SummingMergeTree(n) PARTITION BY day ORDER BY k;
SYSTEM STOP MERGES sums;
INSERT INTO sums VALUES (1, 1, 1), (1, 1, 2);
INSERT INTO sums SETTINGS optimize_on_insert = 0 VALUES (2, 1, 10), (2, 1, 20);
SELECT day, n FROM sums ORDER BY n;
--> 1	3
--> 2	10
--> 2	20

-- `final` reads every table with FINAL, which may keep the partitions apart.
SELECT n FROM sums SETTINGS final = 1;
--> 33
SELECT count() FROM plain SETTINGS final = 1;
--> 1
SELECT n FROM sums FINAL ORDER BY n SETTINGS do_not_merge_across_partitions_select_final = 1;
--> 3
--> 30

-- CHECK TABLE can answer for the whole table, and DESCRIBE with names and types alone.
CHECK TABLE sums SETTINGS check_query_single_value_result = 1;
--> 1
DESCRIBE filled SETTINGS describe_compact_output = 1;
--> id	UInt8
--> n	UInt8

-- A new TTL applies at once, or waits.
CREATE TABLE aged (day Date) ORDER BY day;
INSERT INTO aged VALUES ('2001-01-01'), ('2100-01-01');
ALTER TABLE aged MODIFY TTL day + INTERVAL 1 DAY SETTINGS materialize_ttl_after_modify = 0;
SELECT count() FROM aged;
--> 2
ALTER TABLE aged MODIFY TTL day + INTERVAL 2 DAY SETTINGS mutations_sync = 1;
SELECT count() FROM aged;
--> 1

-- VALUES can be kept to literals, so that data never runs as SQL.
SET input_format_values_interpret_expressions = 0, input_format_values_deduce_templates_of_expressions = 0;
INSERT INTO target VALUES (1 + 1);
--! SUPPORT_IS_DISABLED at `1 + 1`
INSERT INTO target VALUES (5), (NULL);
SELECT n FROM target ORDER BY n;
--> 0
--> 4
--> 5
SET input_format_values_interpret_expressions = DEFAULT, input_format_values_deduce_templates_of_expressions = DEFAULT;

-- Unlike ClickHouse, whose local form keeps no log, a statement is in the log unless it asks not to be.
SELECT 'kept';
--> kept
SELECT 'not kept' SETTINGS log_queries = 0;
--> not kept
SELECT count() FROM system.query_log WHERE query LIKE '%kep' || 't''%';
--> 1
