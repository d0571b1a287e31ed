CREATE TABLE source (id UInt8, amount Int32) ENGINE = MergeTree ORDER BY id;
CREATE TABLE target (id UInt8, total Int64, doubled Int64 MATERIALIZED total * 2, shown Int64 ALIAS total, note String DEFAULT 'none') ENGINE = MergeTree ORDER BY id;

-- Columns go by name, so one that has no place is refused.
CREATE MATERIALIZED VIEW refused (id UInt8, total Int64) ENGINE = MergeTree ORDER BY id AS SELECT id, amount * 2 AS twice FROM source;
--! THERE_IS_NO_COLUMN at `refused`
CREATE MATERIALIZED VIEW refused TO target AS SELECT id, amount FROM source;
--! THERE_IS_NO_COLUMN at `target`
CREATE MATERIALIZED VIEW refused TO target AS SELECT id, amount AS doubled FROM source;
--! THERE_IS_NO_COLUMN at `target`
CREATE MATERIALIZED VIEW refused TO target AS SELECT id, amount AS shown FROM source;
--! THERE_IS_NO_COLUMN at `target`
CREATE MATERIALIZED VIEW refused TO nowhere AS SELECT id FROM source;
--! UNKNOWN_TABLE at `nowhere`
CREATE MATERIALIZED VIEW refused ENGINE = MergeTree ORDER BY number AS SELECT number FROM numbers(3);
--! QUERY_IS_NOT_SUPPORTED_IN_MATERIALIZED_VIEW at `SELECT number FROM numbers(3)`

-- Their order does not matter, they are cast, and those that are left out take their defaults.
CREATE MATERIALIZED VIEW feed TO target AS SELECT toString(amount) AS total, id FROM source;
INSERT INTO source VALUES (1, 5), (2, -7);
SELECT *, doubled FROM target ORDER BY id;
--> 1	5	none	10
--> 2	-7	none	-14
SELECT * FROM feed ORDER BY id;
--> 5	1
--> -7	2
SET allow_materialized_view_with_bad_select = 1;
CREATE MATERIALIZED VIEW lossy (id UInt8) ENGINE = MergeTree ORDER BY id AS SELECT id, amount FROM source;
SET allow_materialized_view_with_bad_select = 0;
INSERT INTO source VALUES (3, 1);
SELECT * FROM lossy;
--> 3
DROP VIEW lossy;

-- A view sees only inserts.
ALTER TABLE source UPDATE amount = 0 WHERE 1;
ALTER TABLE source DELETE WHERE id = 1;
TRUNCATE TABLE source;
SELECT id, total FROM target ORDER BY id;
--> 1	5
--> 2	-7
--> 3	1

-- MODIFY QUERY holds from then on, and a view that is dropped leaves its table.
ALTER TABLE feed MODIFY QUERY SELECT id, amount * 100 AS total, 'new' AS note FROM source;
INSERT INTO source VALUES (4, 1);
DROP VIEW feed;
INSERT INTO source VALUES (5, 1);
SELECT * FROM target WHERE id > 2 ORDER BY id;
--> 3	1	none
--> 4	100	new

-- It aggregates each INSERT alone, and its engine does the rest.
CREATE MATERIALIZED VIEW sums ENGINE = SummingMergeTree ORDER BY id AS SELECT id, sum(amount) AS amount, count() AS rows FROM source GROUP BY id;
CREATE MATERIALIZED VIEW states ENGINE = AggregatingMergeTree ORDER BY id AS SELECT id, avgState(amount) AS mean, uniqExactState(amount) AS kinds FROM source GROUP BY id;
INSERT INTO source VALUES (1, 2), (1, 4), (2, 9);
INSERT INTO source VALUES (1, 4), (1, 10);
SELECT * FROM sums FINAL ORDER BY id;
--> 1	20	4
--> 2	9	1
SELECT id, avgMerge(mean), uniqExactMerge(kinds) FROM states GROUP BY id ORDER BY id;
--> 1	5	3
--> 2	9	1

-- Only the leftmost table of a join sets it off, and the other is read whole.
CREATE TABLE names (id UInt8, name String) ENGINE = MergeTree ORDER BY id;
CREATE MATERIALIZED VIEW joined ENGINE = MergeTree ORDER BY id AS SELECT id, name FROM source JOIN names USING id;
INSERT INTO names VALUES (1, 'one'), (7, 'seven');
SELECT count() FROM joined;
--> 0
INSERT INTO source VALUES (7, 0), (8, 0);
SELECT * FROM joined;
--> 7	seven

-- A Null table keeps nothing, and still feeds its views, which see its defaults and feed their own.
CREATE TABLE raw (line String, size UInt64 MATERIALIZED length(line), upper String ALIAS upper(line)) ENGINE = Null;
CREATE TABLE parsed (size UInt64, upper String) ENGINE = MergeTree ORDER BY size;
CREATE MATERIALIZED VIEW parse TO parsed AS SELECT size, upper FROM raw WHERE line != '';
CREATE MATERIALIZED VIEW longest ENGINE = Memory AS SELECT max(size) AS size FROM parsed;
INSERT INTO raw VALUES ('ab'), (''), ('cde');
SELECT count() FROM raw;
--> 0
SELECT * FROM parsed ORDER BY size;
--> 2	AB
--> 3	CDE
SELECT * FROM longest;
--> 3

-- Its source may stand in a subquery or a WITH.
CREATE MATERIALIZED VIEW nested ENGINE = Memory AS SELECT size + 1 AS size FROM (SELECT size FROM raw);
CREATE MATERIALIZED VIEW named ENGINE = Memory AS WITH short AS (SELECT size FROM raw WHERE size < 3) SELECT size FROM short;
INSERT INTO raw VALUES ('x'), ('long');
SELECT * FROM nested ORDER BY size;
--> 2
--> 5
SELECT * FROM named;
--> 1

-- A detached view misses what is inserted meanwhile.
DETACH TABLE parse;
INSERT INTO raw VALUES ('missed');
ATTACH TABLE parse;
INSERT INTO raw VALUES ('seen again');
SELECT upper FROM parsed WHERE size > 5;
--> SEEN AGAIN

-- A column that a view reads cannot be dropped.
ALTER TABLE source DROP COLUMN amount;
--! ALTER_OF_COLUMN_IS_FORBIDDEN

-- The second table of a UNION is not stored again with each INSERT into the first.
CREATE TABLE north (id UInt8) ENGINE = MergeTree ORDER BY id;
CREATE TABLE south (code UInt8) ENGINE = MergeTree ORDER BY code;
INSERT INTO north VALUES (1);
INSERT INTO south VALUES (2);
CREATE MATERIALIZED VIEW both ENGINE = MergeTree ORDER BY id POPULATE AS SELECT id FROM north UNION ALL SELECT code FROM south;
INSERT INTO north VALUES (3);
INSERT INTO north VALUES (4);
SELECT * FROM both ORDER BY id;
--> 1
--> 2
--> 3
--> 4

-- Unlike ClickHouse, which runs only the first branch, each takes the new rows of its own table.
INSERT INTO south VALUES (5);
SELECT * FROM both ORDER BY id;
--> 1
--> 2
--> 3
--> 4
--> 5
CREATE MATERIALIZED VIEW twice ENGINE = MergeTree ORDER BY id AS SELECT id FROM north UNION ALL SELECT id + 100 FROM north;
INSERT INTO north VALUES (6);
SELECT * FROM twice ORDER BY id;
--> 6
--> 106

-- Unlike ClickHouse, the views of a database follow it to a new name, and leave alone one that takes the old.
CREATE DATABASE live;
CREATE TABLE live.events (id UInt8) ENGINE = MergeTree ORDER BY id;
CREATE TABLE live.copy AS live.events;
CREATE MATERIALIZED VIEW live.feed TO live.copy AS SELECT id FROM live.events;
CREATE VIEW live.total AS SELECT sum(id) FROM merge('live', '^events$') WHERE id IN live.copy;
RENAME DATABASE live TO old;
CREATE DATABASE live;
CREATE TABLE live.events AS old.events;
CREATE TABLE live.copy AS old.events;
INSERT INTO old.events VALUES (1);
INSERT INTO live.events VALUES (2);
SELECT (SELECT groupArray(id) FROM old.copy), (SELECT count() FROM live.copy), (SELECT * FROM old.total);
--> [1]	0	1
