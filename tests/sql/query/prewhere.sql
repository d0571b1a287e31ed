CREATE TABLE stock (item UInt8, units UInt8) ENGINE = ReplacingMergeTree ORDER BY item;
SYSTEM STOP MERGES stock;
INSERT INTO stock VALUES (1, 10), (2, 30);
INSERT INTO stock VALUES (1, 20);
CREATE TABLE sums (item UInt8, units UInt32, double UInt32 ALIAS units * 2) ENGINE = SummingMergeTree ORDER BY item;
SYSTEM STOP MERGES sums;
INSERT INTO sums VALUES (1, 1), (2, 5);
INSERT INTO sums VALUES (1, 4);
INSERT INTO sums VALUES (1, 8);

-- PREWHERE picks the rows that FINAL then combines. WHERE sees them combined.
SELECT * FROM stock FINAL PREWHERE units = 10;
--> 1	10
SELECT * FROM stock FINAL WHERE units = 10;
SELECT * FROM stock FINAL PREWHERE units < 99 WHERE item = 1;
--> 1	20
SELECT count() FROM stock FINAL PREWHERE units > 99;
--> 0
SELECT item FROM stock FINAL PREWHERE units IN (SELECT 10);
--> 1
SELECT * FROM stock FINAL PREWHERE item = 1;
--> 1	20
SELECT * FROM stock PREWHERE units = 10 SETTINGS final = 1;
--> 1	10
SELECT * FROM sums FINAL PREWHERE units > 1 ORDER BY item;
--> 1	12
--> 2	5
SELECT * FROM sums FINAL PREWHERE double < 10;
--> 1	5
SELECT * FROM sums FINAL PREWHERE units > 1 WHERE units > 5;
--> 1	12

-- It filters its own table before a join, whose other side keeps its rows.
SELECT stock.units, wanted.item FROM stock RIGHT JOIN (SELECT 1 AS item) AS wanted ON stock.item = wanted.item PREWHERE units = 30;
--> 0	1
SELECT stock.units, sums.units FROM stock LEFT JOIN sums ON stock.item = sums.item PREWHERE sums.units = 5 ORDER BY ALL;
--> 10	0
--> 20	0
--> 30	5

-- Otherwise it is a condition like WHERE.
SELECT units FROM stock PREWHERE item = 1 WHERE units > 10;
--> 20
SELECT units AS amount FROM stock PREWHERE amount = 30;
--> 30
SELECT count() FROM stock PREWHERE 0;
--> 0
SELECT count() FROM stock PREWHERE missing = 1;
--! UNKNOWN_IDENTIFIER at `missing`
SELECT count() FROM stock PREWHERE count() > 0;
--! ILLEGAL_AGGREGATION at `count()`
