CREATE TABLE sales (shop String, season Nullable(String), amount UInt8) ENGINE = Memory;
INSERT INTO sales VALUES ('harbour', 'spring', 10), ('harbour', 'autumn', 4), ('mill', 'spring', 7), ('harbour', 'spring', 5), ('mill', NULL, 1);

-- A PIVOT finds its columns itself, and a cell without rows is NULL.
PIVOT sales ON season USING sum(amount) GROUP BY shop ORDER BY shop FORMAT TSVWithNames;
--> shop	autumn	spring
--> harbour	4	15
--> mill	\N	7

-- It groups by the other columns, and a count of no rows is zero.
PIVOT sales ON season USING max(amount) + 1 AS top, count(*) AS n ORDER BY shop FORMAT TSVWithNames;
--> shop	autumn_top	autumn_n	spring_top	spring_n
--> harbour	5	1	11	2
--> mill	\N	0	8	1

-- Numbers are in their order, and a new column may have the name of an old one.
PIVOT (SELECT amount FROM sales WHERE amount > 4) ON amount FORMAT TSVWithNames;
--> 5	7	10
--> 1	1	1
PIVOT (SELECT 'x' AS k, 3 AS x) ON k USING sum(x) FORMAT TSVWithNames;
--> x
--> 3

SELECT * FROM sales PIVOT (sum(amount) FOR season IN ('spring' AS early, 'winter', NULL)) AS p ORDER BY p.shop FORMAT TSVWithNames;
--> shop	early	winter	NULL
--> harbour	15	\N	\N
--> mill	7	\N	1

PIVOT sales ON season USING amount;
--! BAD_ARGUMENTS at `amount`

PIVOT numbers(1001) ON number;
--! TOO_MANY_COLUMNS at `number`

SELECT * FROM (PIVOT sales ON season IN (spring, autumn AS late) USING sum(amount)) ORDER BY shop FORMAT TSVWithNames;
--> shop	spring	late
--> harbour	15	4
--> mill	7	\N
WITH 'spring' AS early SELECT * FROM sales PIVOT (sum(amount) FOR season IN (early)) ORDER BY shop;
--> harbour	15
--> mill	7
CREATE VIEW wide AS PIVOT sales ON season IN ('spring', 'autumn') USING sum(amount);
SHOW CREATE wide FORMAT TSVRaw;
--> CREATE VIEW default.wide
--> (
-->     `shop` String,
-->     `spring` Nullable(UInt64),
-->     `autumn` Nullable(UInt64)
--> )
--> AS SELECT *
--> FROM
--> (
-->     PIVOT default.sales ON season IN ('spring', 'autumn')
-->     USING sum(amount)
--> )

UNPIVOT wide ON spring, autumn INTO NAME season VALUE total ORDER BY ALL FORMAT TSVWithNames;
--> shop	season	total
--> harbour	autumn	4
--> harbour	spring	15
--> mill	spring	7
UNPIVOT wide ON * EXCEPT shop ORDER BY ALL LIMIT 1 FORMAT TSVWithNames;
--> shop	name	value
--> harbour	autumn	4
SELECT * FROM wide UNPIVOT INCLUDE NULLS (total FOR season IN (autumn AS late)) ORDER BY shop;
--> harbour	15	late	4
--> mill	7	late	\N

-- The words are not reserved.
SELECT pivot + 1, (pivot NOT IN (1)), unpivot FROM (SELECT 1 AS pivot, 2 AS unpivot) pivot;
--> 2	0	2

SELECT label, code * 2 FROM (VALUES (1, 'low'), (300, NULL)) AS levels(code, label);
--> low	2
--> \N	600
VALUES (1, 'low'), (2, 'high') ORDER BY 2;
--> 2	high
--> 1	low
WITH levels(code, label) AS (VALUES (1, 'low')) SELECT label FROM levels;
--> low
SELECT * FROM (VALUES ('a UInt8'), ('b'));
--> a UInt8
--> b

SELECT date_part('year', d), datePart('DOW', d), date_part('doy', d) FROM (SELECT toDate('2024-08-09') AS d);
--> 2024	5	222
SELECT date_part('age', today());
--! SYNTAX_ERROR at `'age'`

-- A name in quotes is a file's, unless a table has it.
SELECT count() > 0 FROM `fixtures/orders.csv`;
--> 1
CREATE TABLE `fixtures/orders.csv` ENGINE = Memory AS SELECT 1;
SELECT count() FROM "fixtures/orders.csv";
--> 1

-- A new column that is named like another gets a number.
PIVOT (SELECT 'a' AS shop, arrayJoin(['shop', 'shop_1']) AS season, 1 AS amount) ON season USING sum(amount) FORMAT CSVWithNames;
--> "shop","shop_2","shop_1"
--> "a",1,1

SELECT [date_part('century', day), EXTRACT(DECADE FROM day), EXTRACT(MILLENNIUM FROM day)]
FROM (SELECT arrayJoin([toDate('2000-12-31'), toDate('2001-01-01')]) AS day);
--> [20,200,2]
--> [21,200,3]
