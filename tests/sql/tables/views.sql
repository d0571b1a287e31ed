CREATE TABLE sales (shop String, amount UInt32) ENGINE = MergeTree ORDER BY shop;
INSERT INTO sales VALUES ('a', 1);

-- POPULATE takes the rows that are there, and TO writes to a table that has views of its own.
CREATE MATERIALIZED VIEW by_shop ENGINE = SummingMergeTree ORDER BY shop POPULATE
AS SELECT shop, sum(amount) AS total FROM sales GROUP BY shop;
CREATE TABLE large (shop String, amount UInt32, kind String DEFAULT 'large', CONSTRAINT sane CHECK amount < 1000) ENGINE = MergeTree ORDER BY shop;
CREATE MATERIALIZED VIEW to_large TO large AS SELECT amount, shop FROM sales WHERE amount >= 10;
CREATE MATERIALIZED VIEW large_count ENGINE = Log AS SELECT count() AS rows FROM large;
INSERT INTO sales VALUES ('a', 10), ('b', 20), ('b', 2);
SELECT * FROM by_shop FINAL ORDER BY shop;
--> a	11
--> b	22
SELECT * FROM large ORDER BY shop;
--> a	10	large
--> b	20	large
SELECT * FROM large_count;
--> 2

-- A view that fails takes the whole INSERT with it.
INSERT INTO sales VALUES ('c', 5000);
--! VIOLATED_CONSTRAINT
SELECT (SELECT count() FROM sales), (SELECT sum(total) FROM by_shop);
--> 4	33

-- A column that a view reads cannot be dropped.
ALTER TABLE sales DROP COLUMN amount;
--! ALTER_OF_COLUMN_IS_FORBIDDEN

-- A Null table keeps nothing, and still feeds its views.
CREATE TABLE feed (line String) ENGINE = Null;
CREATE MATERIALIZED VIEW from_feed TO sales AS SELECT line AS shop, toUInt32(length(line)) AS amount FROM feed;
INSERT INTO feed VALUES ('ddd');
SELECT * FROM by_shop WHERE shop = 'ddd';
--> ddd	3
DROP VIEW from_feed;
INSERT INTO feed VALUES ('eee');
SELECT count() FROM sales;
--> 5

-- A view may have parameters, and means the same after USE.
CREATE VIEW at_least AS SELECT shop FROM sales WHERE amount >= {least:UInt32};
CREATE DATABASE elsewhere;
USE elsewhere;
SELECT * FROM default.at_least(least = 20);
--> b
