-- A read-only table refuses whatever would change its rows or columns.
CREATE TABLE sealed (kind UInt8, value UInt8) ENGINE = MergeTree PARTITION BY kind ORDER BY kind;
CREATE TABLE open AS sealed;
INSERT INTO sealed VALUES (1, 1);
INSERT INTO open VALUES (1, 2);
ALTER TABLE sealed MODIFY SETTING table_readonly = 1;
INSERT INTO sealed VALUES (2, 2);
--! TABLE_IS_PERMANENTLY_READ_ONLY
ALTER TABLE sealed UPDATE value = 0 WHERE 1;
--! TABLE_IS_PERMANENTLY_READ_ONLY
DELETE FROM sealed WHERE 1;
--! TABLE_IS_PERMANENTLY_READ_ONLY
TRUNCATE TABLE sealed;
--! TABLE_IS_PERMANENTLY_READ_ONLY at `sealed`
OPTIMIZE TABLE sealed FINAL;
--! TABLE_IS_PERMANENTLY_READ_ONLY
ALTER TABLE sealed DROP COLUMN value;
--! TABLE_IS_PERMANENTLY_READ_ONLY
ALTER TABLE sealed DROP PARTITION 1;
--! TABLE_IS_PERMANENTLY_READ_ONLY
ALTER TABLE sealed DETACH PARTITION 1;
--! TABLE_IS_PERMANENTLY_READ_ONLY
ALTER TABLE sealed REPLACE PARTITION 1 FROM open;
--! TABLE_IS_PERMANENTLY_READ_ONLY
ALTER TABLE sealed MOVE PARTITION 1 TO TABLE open;
--! TABLE_IS_PERMANENTLY_READ_ONLY
ALTER TABLE open MOVE PARTITION 1 TO TABLE sealed;
--! TABLE_IS_PERMANENTLY_READ_ONLY
ALTER TABLE open ATTACH PARTITION 1 FROM sealed;
SELECT * FROM sealed;
--> 1	1
SELECT * FROM open ORDER BY value;
--> 1	1
--> 1	2
ALTER TABLE sealed MODIFY SETTING table_readonly = 0;
INSERT INTO sealed VALUES (2, 2);
SELECT count() FROM sealed;
--> 2

-- What is larger than a limit is not dropped.
DROP TABLE sealed SETTINGS max_table_size_to_drop = 1;
--! TABLE_SIZE_EXCEEDS_MAX_DROP_SIZE_LIMIT at `sealed`
TRUNCATE TABLE sealed SETTINGS max_table_size_to_drop = 1;
--! TABLE_SIZE_EXCEEDS_MAX_DROP_SIZE_LIMIT at `sealed`
ALTER TABLE sealed DROP PARTITION 1 SETTINGS max_partition_size_to_drop = 1;
--! TABLE_SIZE_EXCEEDS_MAX_DROP_SIZE_LIMIT
SELECT count() FROM sealed;
--> 2
ALTER TABLE sealed DROP PARTITION 1 SETTINGS max_partition_size_to_drop = 0;
DROP TABLE sealed SETTINGS max_table_size_to_drop = 1000000;
CREATE DATABASE archive;
CREATE TABLE archive.rows ENGINE = MergeTree ORDER BY number AS SELECT number FROM numbers(10);
DROP DATABASE archive SETTINGS max_table_size_to_drop = 1;
--! TABLE_SIZE_EXCEEDS_MAX_DROP_SIZE_LIMIT
SELECT count() FROM archive.rows;
--> 10

-- Unlike ClickHouse, which does not ask when it replaces.
SET max_table_size_to_drop = 1, max_partition_size_to_drop = 1;
CREATE OR REPLACE TABLE archive.rows (number UInt8) ENGINE = Memory;
--! TABLE_SIZE_EXCEEDS_MAX_DROP_SIZE_LIMIT
ALTER TABLE open REPLACE PARTITION 1 FROM open;
--! TABLE_SIZE_EXCEEDS_MAX_DROP_SIZE_LIMIT
SET max_table_size_to_drop = DEFAULT, max_partition_size_to_drop = DEFAULT;
SELECT count() FROM archive.rows;
--> 10

-- A table that has passed a limit on its size takes no more.
CREATE TABLE small (id UInt8) ENGINE = MergeTree ORDER BY id SETTINGS max_table_size_rows = 3;
INSERT INTO small VALUES (1), (2);
INSERT INTO small VALUES (3), (4);
INSERT INTO small VALUES (5);
--! TABLE_SIZE_LIMIT_EXCEEDED
SELECT count() FROM small;
--> 4
CREATE TABLE tiny (id UInt8) ENGINE = MergeTree ORDER BY id SETTINGS max_table_size_bytes_compressed = 1;
INSERT INTO tiny VALUES (1);
INSERT INTO tiny VALUES (2);
--! TABLE_SIZE_LIMIT_EXCEEDED
CREATE TABLE plain (text String) ENGINE = MergeTree ORDER BY text SETTINGS max_table_size_bytes_uncompressed = 1000;
INSERT INTO plain SELECT repeat('a', 2000);
INSERT INTO plain VALUES ('b');
--! TABLE_SIZE_LIMIT_EXCEEDED
CREATE TABLE few (id UInt8) ENGINE = MergeTree ORDER BY id SETTINGS parts_to_throw_insert = 2, max_bytes_to_merge_at_max_space_in_pool = 0;
INSERT INTO few VALUES (1);
INSERT INTO few VALUES (2);
INSERT INTO few VALUES (3);
--! TOO_MANY_PARTS
INSERT INTO few SETTINGS parts_to_throw_insert = 3 VALUES (4);
SELECT count() FROM few;
--> 3
CREATE TABLE signed (id UInt8, sign Int8) ENGINE = CollapsingMergeTree(sign) ORDER BY id SETTINGS add_implicit_sign_column_constraint_for_collapsing_engine = 1;
INSERT INTO signed SETTINGS optimize_on_insert = 0 VALUES (1, 2);
--! VIOLATED_CONSTRAINT
INSERT INTO signed VALUES (1, -1);
SELECT * FROM signed;
--> 1	-1

-- A query can be made to use an index.
CREATE TABLE events (day Date, id UInt32, user UInt32, note String, INDEX by_user user TYPE minmax GRANULARITY 1) ENGINE = MergeTree PARTITION BY toYYYYMM(day) ORDER BY id;
INSERT INTO events VALUES ('2024-01-01', 1, 10, 'a'), ('2024-02-01', 2, 20, 'b'), ('2024-03-01', 3, 30, 'c');
SELECT note FROM events SETTINGS force_primary_key = 1;
--! INDEX_NOT_USED
SELECT note FROM events WHERE user = 10 SETTINGS force_primary_key = 1;
--! INDEX_NOT_USED
SELECT note FROM events WHERE id = 1 OR user = 10 SETTINGS force_primary_key = 1;
--! INDEX_NOT_USED
SELECT note FROM events WHERE id % 3 = 1 SETTINGS force_primary_key = 1;
--! INDEX_NOT_USED
SELECT note FROM events WHERE id = 1 AND user = 10 SETTINGS force_primary_key = 1;
--> a
SELECT note FROM events WHERE id IN (2, 9) SETTINGS force_primary_key = 1;
--> b
SELECT note FROM events WHERE id + 1 > 3 SETTINGS force_primary_key = 1;
--> c
SELECT note FROM events WHERE NOT (id < 3) SETTINGS force_primary_key = 1;
--> c
SELECT note FROM events WHERE id = 1 SETTINGS force_index_by_date = 1;
--! INDEX_NOT_USED
SELECT note FROM events WHERE day > '2024-02-15' SETTINGS force_index_by_date = 1;
--> c
SELECT note FROM events WHERE toYYYYMM(day) = 202401 SETTINGS force_index_by_date = 1;
--> a
SELECT note FROM events WHERE id = 1 SETTINGS force_data_skipping_indices = 'by_user';
--! INDEX_NOT_USED
SELECT note FROM events WHERE user = 20 SETTINGS force_data_skipping_indices = 'by_user';
--> b
SELECT note FROM events WHERE user = 20 SETTINGS force_data_skipping_indices = 'by_user, other';
--! INDEX_NOT_USED

-- And to read few partitions, by its own setting or the table's.
SELECT max(note) FROM events SETTINGS max_partitions_to_read = 2;
--! TOO_MANY_PARTITIONS
SELECT max(note) FROM events WHERE day < '2024-02-15' SETTINGS max_partitions_to_read = 2;
--> b
ALTER TABLE events MODIFY SETTING max_partitions_to_read = 1;
SELECT max(note) FROM events WHERE day < '2024-02-15';
--! TOO_MANY_PARTITIONS
SELECT max(note) FROM events SETTINGS max_partitions_to_read = 3;
--> c

-- OPTIMIZE can say that it found nothing to do.
OPTIMIZE TABLE events SETTINGS optimize_throw_if_noop = 1;
--! CANNOT_ASSIGN_OPTIMIZE
OPTIMIZE TABLE events FINAL SETTINGS optimize_throw_if_noop = 1;

-- What a dictionary or a default reads keeps its name.
CREATE TABLE names (id UInt64, name String) ENGINE = MergeTree ORDER BY id;
CREATE DICTIONARY by_id (id UInt64, name String) PRIMARY KEY id SOURCE(CLICKHOUSE(TABLE 'names')) LAYOUT(FLAT()) LIFETIME(0);
CREATE TABLE named (id UInt64, name String DEFAULT dictGet('by_id', 'name', id)) ENGINE = MergeTree ORDER BY id;
DROP TABLE names;
--! HAVE_DEPENDENT_OBJECTS
RENAME TABLE names TO titles;
--! HAVE_DEPENDENT_OBJECTS
DROP DICTIONARY by_id;
--! HAVE_DEPENDENT_OBJECTS
DROP TABLE named;
DROP TABLE names SETTINGS check_table_dependencies = 0;
DROP DICTIONARY by_id;

-- A dictionary does not take the place of a table.
CREATE OR REPLACE DICTIONARY open (id UInt64, name String) PRIMARY KEY id SOURCE(NULL()) LAYOUT(FLAT()) LIFETIME(0);
--! INCORRECT_QUERY
SELECT count() FROM open;
--> 2
DROP TABLE IF EMPTY open;
--! TABLE_NOT_EMPTY at `open`
CREATE TABLE blank (id UInt8) ENGINE = MergeTree ORDER BY id;
CREATE OR REPLACE VIEW blank AS SELECT 1;
SELECT * FROM blank;
--> 1

-- Unlike ClickHouse, nor does a view take that of a table with rows.
CREATE OR REPLACE VIEW open AS SELECT 1;
--! INCORRECT_QUERY
SELECT count() FROM open;
--> 2

-- A limit that breaks off a query does not break off what a write depends on.
CREATE TABLE many ENGINE = MergeTree ORDER BY number AS SELECT number FROM numbers(100000);
CREATE TABLE copy AS many;
INSERT INTO copy SELECT * FROM many;
SET max_rows_to_read = 1000, read_overflow_mode = 'break';
-- Unlike ClickHouse, these fail, where it would act on some of the rows or lift the limit.
ALTER TABLE many DELETE WHERE number NOT IN (SELECT number FROM copy);
--! TOO_MANY_ROWS
CREATE OR REPLACE TABLE copy ENGINE = MergeTree ORDER BY number AS SELECT * FROM many;
--! TOO_MANY_ROWS
CREATE TABLE cloned CLONE AS many;
--! TOO_MANY_ROWS
CREATE MATERIALIZED VIEW filled ENGINE = MergeTree ORDER BY number POPULATE AS SELECT * FROM many;
--! TOO_MANY_ROWS
INSERT INTO copy SELECT 99999 WHERE 99999 NOT IN (SELECT number FROM many);
--! TOO_MANY_ROWS
SET max_rows_to_read = 0, read_overflow_mode = 'throw';
SELECT (SELECT count() FROM many), (SELECT count() FROM copy);
--> 100000	100000

-- It may end a plain INSERT ... SELECT, whose views then get every row that the table does.
CREATE TABLE part (number UInt64) ENGINE = MergeTree ORDER BY number;
CREATE MATERIALIZED VIEW part_copy ENGINE = MergeTree ORDER BY number AS SELECT * FROM part;
INSERT INTO part SELECT number FROM numbers(1000000) SETTINGS max_rows_to_read = 1000, read_overflow_mode = 'break';
SELECT count() BETWEEN 1 AND 999999, count() = (SELECT count() FROM part_copy) FROM part;
--> 1	1

-- A table setting is checked, and one of a query is for the statement.
CREATE TABLE refused (id UInt8) ENGINE = MergeTree ORDER BY id SETTINGS table_readonyl = 1;
--! UNKNOWN_SETTING at `table_readonyl`
CREATE TABLE refused (id UInt8) ENGINE = MergeTree ORDER BY id SETTINGS table_readonly = 'maybe';
--! BAD_ARGUMENTS at `table_readonly`
CREATE TABLE refused (id UInt8) ENGINE = MergeTree ORDER BY id SETTINGS max_table_size_rows = 'many';
--! BAD_ARGUMENTS at `max_table_size_rows`
ALTER TABLE part MODIFY SETTING max_threads = 1;
--! UNKNOWN_SETTING at `max_threads`
CREATE TABLE lenient (id UInt8) ENGINE = MergeTree ORDER BY tuple() SETTINGS data_type_default_nullable = 1;
SELECT type FROM system.columns WHERE table = 'lenient';
--> Nullable(UInt8)

-- Unlike ClickHouse, what is not built is refused.
CREATE TABLE unbuilt (id UInt8) ENGINE = MergeTree ORDER BY id SETTINGS share_nested_offsets = 0;
--! NOT_IMPLEMENTED at `share_nested_offsets`
ALTER TABLE part MODIFY SETTING min_free_disk_bytes_to_perform_insert = 1;
--! NOT_IMPLEMENTED at `min_free_disk_bytes_to_perform_insert`
CREATE TABLE unbuilt_set (id UInt8) ENGINE = Set SETTINGS persistent = 0;
--! NOT_IMPLEMENTED at `persistent`
CREATE TABLE unbuilt_index (text String, INDEX words text TYPE text(tokenizer = splitByNonAlpha, preprocessor = lower(text))) ENGINE = MergeTree ORDER BY tuple();
SELECT count() FROM unbuilt_index WHERE hasAllTokens(text, 'A');
--! NOT_IMPLEMENTED at `hasAllTokens(text, 'A')`

-- A table may limit its parts, keep an indexed column in its type, and allow NULL in its key.
CREATE TABLE two_parts (id UInt8) ENGINE = MergeTree PARTITION BY id ORDER BY id SETTINGS max_parts_in_total = 2;
INSERT INTO two_parts VALUES (1), (2);
INSERT INTO two_parts VALUES (3);
--! TOO_MANY_PARTS
CREATE TABLE indexed (id UInt8, size UInt8, INDEX by_size size TYPE set(9) GRANULARITY 1) ENGINE = MergeTree ORDER BY id SETTINGS alter_column_secondary_index_mode = 'throw';
ALTER TABLE indexed MODIFY COLUMN size String;
--! ALTER_OF_COLUMN_IS_FORBIDDEN at `size`
CREATE TABLE null_key (id Nullable(UInt8)) ENGINE = MergeTree ORDER BY id;
--! ILLEGAL_COLUMN at `id`
CREATE TABLE null_key (id Nullable(UInt8)) ENGINE = MergeTree ORDER BY id SETTINGS allow_nullable_key = 1;

-- Unlike ClickHouse, a view does not take the place of a materialized view's rows, or of detached parts.
CREATE OR REPLACE VIEW part_copy AS SELECT 1;
--! INCORRECT_QUERY
ALTER TABLE two_parts DETACH PARTITION ALL;
CREATE OR REPLACE VIEW two_parts AS SELECT 1;
--! INCORRECT_QUERY
