-- Replacing keeps the last of the rows with the greatest version, and FINAL shows that before any merge.
CREATE TABLE users (id UInt8, name String, version UInt8, gone UInt8) ENGINE = ReplacingMergeTree(version, gone) ORDER BY id;
INSERT INTO users VALUES (1, 'ann', 2, 0), (2, 'bob', 1, 0), (3, 'cy', 1, 0);
INSERT INTO users VALUES (1, 'stale', 1, 0), (2, 'rob', 1, 0), (3, 'cy', 2, 1);
SELECT id, name FROM users FINAL ORDER BY id;
--> 1	ann
--> 2	rob
-- A filter must not bring back a row that was replaced.
SELECT count() FROM users FINAL WHERE name = 'bob';
--> 0
-- A merge keeps the mark of a deleted row.
OPTIMIZE TABLE users FINAL;
SELECT id, name, gone FROM users ORDER BY id;
--> 1	ann	0
--> 2	rob	0
--> 3	cy	1

-- Summing drops a row whose sums are all zero, though not before a merge.
CREATE TABLE balances (key UInt8, amount Int32) ENGINE = SummingMergeTree ORDER BY key;
INSERT INTO balances VALUES (1, 5), (2, 7);
INSERT INTO balances VALUES (2, -7);
SELECT * FROM balances FINAL;
--> 1	5
--> 2	0
OPTIMIZE TABLE balances FINAL;
SELECT * FROM balances;
--> 1	5

-- It adds maps too, and a row that has one always stays.
CREATE TABLE sums (key UInt8, amount Int32, hitsMap Nested(page UInt8, count Int32)) ENGINE = SummingMergeTree ORDER BY key;
INSERT INTO sums VALUES (1, 5, [1, 2], [1, 1]), (2, 7, [], []);
INSERT INTO sums VALUES (1, 6, [2, 3], [1, 1]), (2, -7, [], []);
OPTIMIZE TABLE sums FINAL;
SELECT * FROM sums;
--> 1	11	[1,2,3]	[1,2,1]
--> 2	0	[]	[]

-- Aggregating merges states.
CREATE TABLE states (key UInt8, users AggregateFunction(uniqExact, UInt64), most SimpleAggregateFunction(max, UInt64))
ENGINE = AggregatingMergeTree ORDER BY key;
INSERT INTO states SELECT number % 2, uniqExactState(number), max(number) FROM numbers(10) GROUP BY 1;
INSERT INTO states SELECT number % 2, uniqExactState(number), max(number) FROM numbers(5, 10) GROUP BY 1;
SELECT key, finalizeAggregation(users), most FROM states FINAL ORDER BY key;
--> 0	8	14
--> 1	7	13
OPTIMIZE TABLE states FINAL;
SELECT count(), uniqExactMerge(users) FROM states;
--> 2	15

-- Collapsing cancels in the order of insertion, and VersionedCollapsing in any order.
CREATE TABLE visits (id UInt8, pages UInt8, sign Int8) ENGINE = CollapsingMergeTree(sign) ORDER BY id;
INSERT INTO visits VALUES (1, 1, 1), (2, 1, 1);
INSERT INTO visits VALUES (1, 1, -1), (1, 2, 1), (2, 1, -1);
SELECT * FROM visits FINAL;
--> 1	2	1
INSERT INTO visits VALUES (3, 1, 2);
--! INCORRECT_DATA
CREATE TABLE versions (id UInt8, sign Int8, version UInt8) ENGINE = VersionedCollapsingMergeTree(sign, version) ORDER BY id;
INSERT INTO versions VALUES (1, -1, 1), (1, 1, 2);
INSERT INTO versions VALUES (1, 1, 1);
INSERT INTO versions VALUES (1, 1, 2);
OPTIMIZE TABLE versions FINAL DEDUPLICATE;
SELECT * FROM versions;
--> 1	1	2

-- FINAL gives the same rows on several threads as a merge does.
CREATE TABLE many (key UInt32, value UInt64) ENGINE = ReplacingMergeTree ORDER BY key;
INSERT INTO many SELECT number, 1 FROM numbers(150000);
INSERT INTO many SELECT number * 3, 2 FROM numbers(100000);
SELECT count(), sum(value) FROM many FINAL;
--> 200000	300000
OPTIMIZE TABLE many;
SELECT count(), sum(value) FROM many;
--> 200000	300000

-- Columns that are computed, and a constraint.
CREATE TABLE shapes (
    side UInt8, label String DEFAULT concat('side ', toString(side)) CODEC(ZSTD(3)), area UInt16 MATERIALIZED side * side,
    round ALIAS side * 4, CONSTRAINT real CHECK side > 0
) ENGINE = MergeTree ORDER BY side;
INSERT INTO shapes (side) VALUES (3);
INSERT INTO shapes (side) VALUES (4), (0);
--! VIOLATED_CONSTRAINT
SELECT *, area, round FROM shapes PREWHERE side > 1;
--> 3	side 3	9	12
SELECT * FROM shapes FINAL;
--! ILLEGAL_FINAL at `shapes`

-- Rows and values go when their TTL has passed.
CREATE TABLE logs (day Date, detail String TTL day + INTERVAL 1 DAY, level UInt8) ENGINE = MergeTree ORDER BY day
TTL day + INTERVAL 1 MONTH WHERE level = 0;
INSERT INTO logs VALUES ('2001-01-01', 'a', 0), ('2001-01-02', 'b', 1), ('2100-01-01', 'c', 0);
OPTIMIZE TABLE logs FINAL;
SELECT * FROM logs ORDER BY day;
--> 2001-01-02		1
--> 2100-01-01	c	0

-- With GROUP BY, they are rolled up.
CREATE TABLE hourly (site UInt8, time DateTime, hits UInt32) ENGINE = MergeTree ORDER BY (site, toDate(time), time)
TTL time + INTERVAL 1 DAY GROUP BY site, toDate(time) SET hits = sum(hits), time = min(time);
INSERT INTO hourly VALUES (1, 7200, 1), (1, 3600, 2), (2, 3600, 4), (1, '2100-01-01 01:00:00', 8), (1, '2100-01-01 02:00:00', 16);
OPTIMIZE TABLE hourly FINAL;
SELECT * FROM hourly ORDER BY ALL;
--> 1	1970-01-01 01:00:00	3
--> 1	2100-01-01 01:00:00	8
--> 1	2100-01-01 02:00:00	16
--> 2	1970-01-01 01:00:00	4

-- A Memory table may keep just its latest rows.
CREATE TABLE latest (x UInt8) ENGINE = Memory SETTINGS max_rows_to_keep = 2;
INSERT INTO latest VALUES (1), (2);
INSERT INTO latest VALUES (3);
SELECT * FROM latest;
--> 3

-- Samples are shares of the key's range, and neighbours meet exactly.
CREATE TABLE sampled (id UInt8) ENGINE = MergeTree ORDER BY id SAMPLE BY id;
INSERT INTO sampled SELECT number FROM numbers(256);
SELECT min(id), max(id), sum(_sample_factor) FROM sampled SAMPLE 0.25;
--> 0	63	256
SELECT min(id), max(id) FROM sampled SAMPLE 1 / 3 OFFSET 1 / 3;
--> 85	169
SELECT min(id), max(id) FROM sampled SAMPLE 1 / 3 OFFSET 2 / 3;
--> 170	255
SELECT count() FROM shapes SAMPLE 0.5;
--! SAMPLING_NOT_SUPPORTED at `shapes`

-- Merge reads the tables whose names match.
CREATE TABLE year_2023 (id UInt8, note String) ENGINE = Log;
CREATE TABLE year_2024 (id UInt16) ENGINE = Memory;
INSERT INTO year_2023 VALUES (1, 'old');
INSERT INTO year_2024 VALUES (300);
CREATE TABLE years (id UInt32) ENGINE = Merge(currentDatabase(), '^year');
SELECT *, _table FROM years ORDER BY id;
--> 1	year_2023
--> 300	year_2024
SELECT * FROM merge('^year_') ORDER BY id;
--> 1	old
--> 300	
INSERT INTO years VALUES (5);
--! NOT_IMPLEMENTED

-- Set and Join(ANY, ...) keep the first row of each key.
CREATE TABLE allowed (id UInt8) ENGINE = Set;
INSERT INTO allowed VALUES (1), (3), (1);
SELECT number FROM numbers(5) WHERE number IN allowed;
--> 1
--> 3
CREATE TABLE names (id UInt64, name String) ENGINE = Join(ANY, LEFT, id);
INSERT INTO names VALUES (1, 'one'), (2, 'two');
INSERT INTO names VALUES (1, 'uno');
SELECT number, joinGet('names', 'name', number), joinGetOrNull(names, 'name', number) FROM numbers(3);
--> 0		\N
--> 1	one	one
--> 2	two	two
SELECT id, name FROM (SELECT number AS id FROM numbers(2)) AS ids ANY LEFT JOIN names USING id ORDER BY id;
--> 0	
--> 1	one
SELECT joinGet('years', 'id', 1);
--! ILLEGAL_TYPE_OF_ARGUMENT at `joinGet('years', 'id', 1)`

CREATE TABLE drafts (id UInt8, note String) ENGINE = ReplacingMergeTree ORDER BY id;
SYSTEM STOP MERGES drafts;
INSERT INTO drafts VALUES (1, 'old');
INSERT INTO drafts VALUES (1, 'new');
SELECT note FROM merge('^drafts$') FINAL;
--> new
INSERT INTO drafts SETTINGS input_format_null_as_default = 0 VALUES (NULL, '');
--! TYPE_MISMATCH at `NULL`

CREATE TABLE in_file (x UInt8) ENGINE = File(CSV, 'in_file.csv');
INSERT INTO in_file VALUES (1);
TRUNCATE in_file;
SELECT count() FROM in_file;
--> 0
CREATE VIEW of_file AS SELECT * FROM in_file;
TRUNCATE of_file;
--! NOT_IMPLEMENTED at `of_file`
CREATE TEMPORARY TABLE passing (x UInt8);
DETACH TABLE passing;
--! SYNTAX_ERROR at `passing`
