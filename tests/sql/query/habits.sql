CREATE TABLE sales (shop String, season Nullable(String), amount UInt8) ENGINE = Memory;
INSERT INTO sales VALUES ('harbour', 'spring', 10), ('harbour', 'autumn', 4), ('mill', 'spring', 7), ('harbour', 'spring', 5), ('mill', NULL, 1);

-- A PIVOT finds its columns itself, and a cell without rows is NULL.
PIVOT sales ON season USING sum(amount) GROUP BY shop ORDER BY shop FORMAT TSVWithNames;

-- It groups by the other columns, and a count of no rows is zero.
PIVOT sales ON season USING max(amount) + 1 AS top, count(*) AS n ORDER BY shop FORMAT TSVWithNames;

-- Numbers are in their order, and a new column may have the name of an old one.
PIVOT (SELECT amount FROM sales WHERE amount > 4) ON amount FORMAT TSVWithNames;
PIVOT (SELECT 'x' AS k, 3 AS x) ON k USING sum(x) FORMAT TSVWithNames;

SELECT * FROM sales PIVOT (sum(amount) FOR season IN ('spring' AS early, 'winter', NULL)) AS p ORDER BY p.shop FORMAT TSVWithNames;

PIVOT sales ON season USING amount;

PIVOT numbers(1001) ON number;

CREATE VIEW wide AS PIVOT sales ON season IN ('spring', 'autumn') USING sum(amount);
SHOW CREATE wide FORMAT TSVRaw;

UNPIVOT wide ON spring, autumn INTO NAME season VALUE total ORDER BY ALL FORMAT TSVWithNames;
UNPIVOT wide ON * EXCEPT shop ORDER BY ALL LIMIT 1 FORMAT TSVWithNames;
SELECT * FROM wide UNPIVOT INCLUDE NULLS (total FOR season IN (autumn AS late)) ORDER BY shop;

-- The words are not reserved.
SELECT pivot + 1, (pivot NOT IN (1)), unpivot FROM (SELECT 1 AS pivot, 2 AS unpivot) pivot;

SELECT label, code * 2 FROM (VALUES (1, 'low'), (300, NULL)) AS levels(code, label);
SELECT * FROM (VALUES ('a UInt8'), ('b'));

SELECT date_part('year', d), datePart('DOW', d), date_part('doy', d) FROM (SELECT toDate('2024-08-09') AS d);
SELECT date_part('age', today());

-- A name in quotes is a file's, unless a table has it.
SELECT count() > 0 FROM `fixtures/orders.csv`;
CREATE TABLE `fixtures/orders.csv` ENGINE = Memory AS SELECT 1;
SELECT count() FROM "fixtures/orders.csv";
