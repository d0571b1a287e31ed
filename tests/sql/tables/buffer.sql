-- A Buffer shows the rows of its destination, and takes its columns if it names none.
CREATE TABLE visits (id UInt32, page String DEFAULT 'home', twice UInt64 MATERIALIZED 2 * id) ENGINE = MergeTree ORDER BY id;
CREATE MATERIALIZED VIEW pages ENGINE = Memory AS SELECT page FROM visits;
CREATE TABLE front ENGINE = Buffer(currentDatabase(), visits, 1, 100, 100, 1000, 1000, 1000000, 1000000);
INSERT INTO visits VALUES (1, 'shop');
INSERT INTO front VALUES (2, 'cart');
OPTIMIZE TABLE front;
SELECT id, page, twice FROM front ORDER BY id;
--> 1	shop	2
--> 2	cart	4

-- Unlike ClickHouse, it holds nothing back: the destination and its views have the rows at once, with their defaults.
CREATE TABLE narrow (id String) ENGINE = Buffer('', front, 1, 100, 100, 1000, 1000, 1000000, 1000000);
INSERT INTO narrow VALUES ('3');
SELECT id, page, twice FROM visits ORDER BY id;
--> 1	shop	2
--> 2	cart	4
--> 3	home	6
SELECT page FROM pages ORDER BY page;
--> cart
--> home
--> shop
DROP TABLE narrow;
SELECT count() FROM visits;
--> 3

-- Unlike ClickHouse, it refuses what would lose values: a column that the destination lacks, no destination, or a ring.
ALTER TABLE front ADD COLUMN note String;
INSERT INTO front VALUES (4, 'help', 'kept nowhere');
--! NO_SUCH_COLUMN_IN_TABLE
CREATE TABLE nowhere (id UInt32) ENGINE = Buffer('', '', 1, 1, 1, 1, 1, 1, 1);
--! BAD_ARGUMENTS
CREATE TABLE ring (id UInt32) ENGINE = Buffer('', ring, 1, 1, 1, 1, 1, 1, 1);
INSERT INTO ring VALUES (1);
--! TOO_DEEP_RECURSION
SELECT * FROM ring;
--! TOO_DEEP_RECURSION at `ring`
