-- A view keeps the database that each of its names had.
CREATE DATABASE shop;
CREATE TABLE shop.wanted (id UInt64) ENGINE = Memory;
CREATE TABLE wanted (id UInt64) ENGINE = Memory;
INSERT INTO shop.wanted VALUES (1);
INSERT INTO wanted VALUES (2);
CREATE TABLE shop.names (id UInt64, name String) ENGINE = Join(ANY, LEFT, id);
CREATE TABLE names (id UInt64, name String) ENGINE = Join(ANY, LEFT, id);
INSERT INTO shop.names VALUES (1, 'of the shop');
INSERT INTO names VALUES (1, 'of default');
CREATE DICTIONARY shop.labels (id UInt64, label String DEFAULT 'shop label') PRIMARY KEY id SOURCE(NULL()) LAYOUT(FLAT()) LIFETIME(0);
CREATE DICTIONARY labels (id UInt64, label String DEFAULT 'default label') PRIMARY KEY id SOURCE(NULL()) LAYOUT(FLAT()) LIFETIME(0);
USE shop;
CREATE VIEW by_in AS SELECT number FROM numbers(4) WHERE number IN wanted;
CREATE VIEW by_not_in AS SELECT count() FROM numbers(2) WHERE number NOT IN wanted;
CREATE VIEW by_subquery AS SELECT (SELECT max(id) FROM wanted) AS id;
CREATE VIEW by_join AS SELECT number FROM numbers(4) AS n JOIN wanted ON number = id;
CREATE VIEW by_dictionary AS SELECT dictGet('labels', 'label', 1) AS label;
CREATE VIEW by_bare_dictionary AS SELECT dictGet(labels, 'label', 1) AS label;
CREATE VIEW by_merge AS SELECT id FROM merge('^wanted$');
CREATE VIEW by_current AS SELECT id FROM merge(currentDatabase(), '^wanted$');
CREATE VIEW by_window AS SELECT number, count() OVER w AS size FROM numbers(3) WINDOW w AS (PARTITION BY number IN (SELECT id FROM wanted));
CREATE VIEW by_alias AS WITH [3] AS wanted SELECT number FROM numbers(4) WHERE number IN wanted;
CREATE VIEW by_named_query AS WITH wanted AS (SELECT 0 AS id) SELECT number FROM numbers(4) WHERE number IN wanted;
CREATE TABLE labelled (id UInt64, label String DEFAULT dictGet('labels', 'label', id)) ENGINE = MergeTree ORDER BY id;
CREATE VIEW by_join_get AS SELECT joinGet('names', 'name', toUInt64(1)) AS name;
CREATE VIEW above AS SELECT id FROM wanted WHERE id >= {least:UInt8};
CREATE VIEW by_call AS SELECT id FROM above(least = 1);
USE default;
SELECT * FROM shop.by_in;
--> 1
SELECT * FROM shop.by_not_in;
--> 1
SELECT * FROM shop.by_subquery;
--> 1
SELECT * FROM shop.by_join;
--> 1
SELECT * FROM shop.by_dictionary;
--> shop label
SELECT * FROM shop.by_bare_dictionary;
--> shop label
SELECT * FROM shop.by_merge;
--> 1
SELECT * FROM shop.by_current;
--> 1
SELECT * FROM shop.by_window ORDER BY number;
--> 0	2
--> 1	1
--> 2	2
SELECT * FROM shop.by_alias;
--> 3
SELECT * FROM shop.by_named_query;
--> 0
INSERT INTO shop.labelled (id) VALUES (1);
SELECT label FROM shop.labelled;
--> shop label
SELECT * FROM shop.by_join_get;
--> of the shop

-- Unlike ClickHouse, also that of a view with parameters which it calls.
SELECT * FROM shop.by_call;
--> 1

-- A temporary table does not hide the one that a view reads.
CREATE VIEW lasting AS SELECT number FROM numbers(4) WHERE number IN wanted;
CREATE TEMPORARY TABLE wanted (id UInt64);
SELECT * FROM lasting;
--> 2
DROP TEMPORARY TABLE wanted;

-- A definition keeps the bodies of the functions that it calls.
CREATE FUNCTION twice AS (x) -> x * 2;
CREATE FUNCTION four_times AS (x) -> twice(twice(x));
CREATE TABLE numbers_in (x UInt8, y UInt32 DEFAULT twice(x), z UInt32 ALIAS four_times(x), CONSTRAINT small CHECK twice(x) < 100) ENGINE = MergeTree ORDER BY twice(x);
CREATE VIEW doubled AS SELECT twice(x) AS y, (SELECT four_times(1)) AS four FROM numbers_in WHERE twice(x) > 0;
CREATE MATERIALIZED VIEW stored ENGINE = MergeTree ORDER BY y AS SELECT four_times(x) AS y FROM numbers_in;
ALTER TABLE numbers_in ADD COLUMN added UInt32 DEFAULT twice(y);
CREATE VIEW mapped AS SELECT arrayMap(twice, [1, 2]) AS list;
DROP FUNCTION four_times;
CREATE OR REPLACE FUNCTION twice AS (x) -> 0;
INSERT INTO numbers_in (x) VALUES (3);
INSERT INTO numbers_in (x) VALUES (50);
--! VIOLATED_CONSTRAINT
SELECT x, y, z, added FROM numbers_in;
--> 3	6	12	12
SELECT * FROM doubled;
--> 6	4
SELECT * FROM stored;
--> 12

-- Unlike ClickHouse, also that of one which is named in the place of a lambda.
SELECT * FROM mapped;
--> [2,4]

-- And its time zone. 1704137400 is 19:30 on the first of January in UTC, and the second in Tokyo.
CREATE TABLE moments (t DateTime, day Date MATERIALIZED toDate(t), hour UInt8 ALIAS toHour(t), text String DEFAULT toString(t), version UInt8) ENGINE = ReplacingMergeTree PARTITION BY toDate(t) ORDER BY t;
CREATE VIEW days AS SELECT toDate(t) AS day FROM moments;
CREATE MATERIALIZED VIEW hours ENGINE = MergeTree ORDER BY hour AS SELECT toHour(t) AS hour FROM moments;
INSERT INTO moments (t, version) VALUES (1704137400, 1);
SET session_timezone = 'Asia/Tokyo';
INSERT INTO moments (t, version) VALUES (1704137400, 2);
OPTIMIZE TABLE moments FINAL;
SELECT t, day, hour, text, version, _partition_id FROM moments;
--> 2024-01-02 04:30:00	2024-01-01	19	2024-01-01 19:30:00	2	20240101
SELECT * FROM days;
--> 2024-01-01
SELECT * FROM hours;
--> 19
--> 19

-- Unlike ClickHouse, a query's own functions go by the session's zone, also where the table's key is spelled the same.
SELECT count() FROM moments WHERE toDate(t) = '2024-01-02';
--> 1
SELECT count() FROM moments WHERE toDate(t) = '2024-01-01';
--> 0
SELECT toHour(t), hour FROM moments;
--> 4	19
CREATE TABLE eastern (t DateTime, day Date DEFAULT toDate(t), start DateTime DEFAULT '2024-01-01 00:00:00') ENGINE = MergeTree PARTITION BY toDate(t) ORDER BY t;
CREATE VIEW midnight AS SELECT toUnixTimestamp(toDateTime(day)) AS start, toUnixTimestamp('2024-01-01 00:00:00') AS new_year FROM eastern;
CREATE TABLE eastern_twin AS eastern;
SET session_timezone = 'UTC';
INSERT INTO eastern (t) VALUES (1704137400);
SELECT t, day, start, _partition_id FROM eastern;
--> 2024-01-01 19:30:00	2024-01-02	2023-12-31 15:00:00	20240102
SELECT * FROM midnight;
--> 1704121200	1704034800
ALTER TABLE eastern ADD COLUMN hour UInt8 DEFAULT toHour(t);
SELECT hour FROM eastern;
--> 4
ALTER TABLE eastern DROP COLUMN hour;
CREATE TABLE western (t DateTime, day Date, start DateTime) ENGINE = MergeTree PARTITION BY toDate(t) ORDER BY t;
ALTER TABLE western ATTACH PARTITION '2024-01-02' FROM eastern;
--! BAD_ARGUMENTS
ALTER TABLE eastern_twin ATTACH PARTITION '2024-01-02' FROM eastern;
SELECT count() FROM eastern_twin;
--> 1
