CREATE TABLE sales (shop String, year UInt16, kind Nullable(String), units Int32) ORDER BY (shop, year);
INSERT INTO sales VALUES ('east', 2023, 'tea', 1), ('east', 2024, 'tea', 2), ('east', 2024, NULL, 4), ('west', 2024, 'jam', 8);

-- A key is a column, an expression, an alias or a position, and the result may compute from it.
SELECT shop, sum(units) FROM sales GROUP BY shop ORDER BY shop;
--> east	7
--> west	8
SELECT year % 100 + 1, count() FROM sales GROUP BY year % 100 ORDER BY 1;
--> 24	1
--> 25	3
SELECT upper(shop) AS loud, count() FROM sales GROUP BY loud ORDER BY loud;
--> EAST	3
--> WEST	1
SELECT count(), shop FROM sales GROUP BY 2 ORDER BY 2;
--> 3	east
--> 1	west
SELECT count(), shop FROM sales GROUP BY -1 ORDER BY 2;
--> 3	east
--> 1	west
SELECT count() FROM sales GROUP BY 7 SETTINGS enable_positional_arguments = 0;
--> 4
SELECT shop, year FROM sales GROUP BY (shop, year) ORDER BY ALL;
--> east	2023
--> east	2024
--> west	2024
SELECT shop FROM sales GROUP BY shop, shop ORDER BY shop;
--> east
--> west
SELECT count() FROM sales GROUP BY shop ORDER BY 1;
--> 1
--> 3
SELECT kind, sum(units) FROM sales GROUP BY kind ORDER BY kind;
--> jam	8
--> tea	3
--> \N	4
SELECT [year], count() FROM sales GROUP BY [year] ORDER BY 2;
--> [2023]	1
--> [2024]	3
SELECT arrayMap(n -> n + year, [1]) FROM sales GROUP BY year ORDER BY 1;
--> [2024]
--> [2025]
SELECT year IN (2023), count() FROM sales GROUP BY year IN (2023) ORDER BY 1;
--> 0	3
--> 1	1

-- Anything else must be inside one aggregate.
SELECT shop, units FROM sales GROUP BY shop;
--! NOT_AN_AGGREGATE at `units`
SELECT year FROM sales GROUP BY year % 100;
--! NOT_AN_AGGREGATE at `year`
SELECT shop, count() FROM sales;
--! NOT_AN_AGGREGATE at `shop`
SELECT shop FROM sales GROUP BY shop ORDER BY units;
--! NOT_AN_AGGREGATE at `units`
SELECT shop FROM sales GROUP BY shop HAVING units > 1;
--! NOT_AN_AGGREGATE at `units`
SELECT sum(max(units)) FROM sales;
--! ILLEGAL_AGGREGATION at `max(units)`
SELECT count() FROM sales GROUP BY 1;
--! ILLEGAL_AGGREGATION at `count()`
SELECT shop FROM sales GROUP BY 2;
--! BAD_ARGUMENTS at `2`
SELECT shop FROM sales WHERE count() > 1 GROUP BY shop;
--! ILLEGAL_AGGREGATION at `count()`

-- GROUP BY ALL takes the largest parts of the result that hold no aggregate.
SELECT shop, year, count() FROM sales GROUP BY ALL ORDER BY ALL;
--> east	2023	1
--> east	2024	2
--> west	2024	1
SELECT concat(left(shop, 1), toString(sum(units))) FROM sales GROUP BY ALL ORDER BY ALL;
--> e7
--> w8
SELECT count() FROM sales GROUP BY ALL;
--> 4

-- Without keys there is one row even for no input, and with keys there is none.
SELECT count(), sum(units), max(shop), max(kind), avg(units) FROM sales WHERE 0;
--> 0	0		\N	nan
SELECT count() FROM sales WHERE units > 99 GROUP BY shop;
SELECT count() FROM sales WHERE units > 99 GROUP BY 'constant';
SELECT count() FROM sales WHERE units > 99 GROUP BY ();
SELECT count() FROM sales WHERE units > 99 GROUP BY ROLLUP(shop);
SELECT count() FROM sales WHERE units > 99 GROUP BY GROUPING SETS ((shop), ());
--> 0
SELECT count() FROM (SELECT max(units) FROM sales WHERE 0);
--> 1

-- Unlike ClickHouse, which loses that row if another set has a constant key.
SELECT count() FROM sales WHERE units > 99 GROUP BY GROUPING SETS (('constant'), ());
--> 0

-- An aggregate makes the query aggregate wherever it stands, even under a call that needs only its type.
SELECT toTypeName(sum(units)) FROM sales;
--> Int64
SELECT if(1, 1, count()) FROM sales;
--> 1
SELECT sum(units) + NULL FROM sales;
--> \N
SELECT 1 OR count() FROM sales;
--> 1
SELECT 'one row' FROM sales ORDER BY count();
--> one row
SELECT 'one row' FROM sales HAVING toTypeName(count()) = 'UInt64';
--> one row
SELECT 1 FROM sales WHERE toTypeName(count()) = 'UInt64';
--! ILLEGAL_AGGREGATION at `count()`
SELECT toTypeName(units), count() FROM sales;
--> Int32	4

-- HAVING filters groups, by keys or by aggregates that need not be selected.
SELECT shop FROM sales GROUP BY shop HAVING count() > 1;
--> east
SELECT shop, sum(units) AS total FROM sales GROUP BY shop HAVING total > 7 AND shop != 'east';
--> west	8
SELECT count() FROM sales HAVING count() > 9;
SELECT units FROM sales HAVING units > 4;
--> 8
SELECT shop FROM sales GROUP BY shop HAVING max(kind) < 'k';
--> west
SELECT shop FROM sales GROUP BY shop HAVING sum(units) = (SELECT max(units) FROM sales);
--> west
SELECT count(DISTINCT year), sum(units) FILTER (WHERE year = 2024), count(*) FILTER (WHERE kind IS NULL) FROM sales;
--> 2	14	1

-- ROLLUP drops keys from the right, CUBE takes every subset, and a key that is left out has its default.
SELECT shop, year, sum(units) FROM sales GROUP BY ROLLUP(shop, year) ORDER BY ALL;
--> 	0	15
--> east	0	7
--> east	2023	1
--> east	2024	6
--> west	0	8
--> west	2024	8
SELECT shop, sum(units) FROM sales GROUP BY shop WITH ROLLUP ORDER BY ALL;
--> 	15
--> east	7
--> west	8
SELECT shop, year, sum(units) FROM sales GROUP BY CUBE(shop, year) ORDER BY ALL;
--> 	0	15
--> 	2023	1
--> 	2024	14
--> east	0	7
--> east	2023	1
--> east	2024	6
--> west	0	8
--> west	2024	8
SELECT count() FROM (SELECT 1 FROM sales WHERE units = 1 GROUP BY shop, year, kind WITH CUBE);
--> 8
SELECT shop, year, sum(units) FROM sales GROUP BY GROUPING SETS ((shop), (year)) ORDER BY ALL;
--> 	2023	1
--> 	2024	14
--> east	0	7
--> west	0	8
SELECT shop, count() FROM sales GROUP BY GROUPING SETS ((shop), (shop), ()) ORDER BY ALL;
--> 	4
--> east	3
--> east	3
--> west	1
--> west	1
SELECT year + 1, count() FROM sales GROUP BY ROLLUP(year) ORDER BY ALL;
--> 1	4
--> 2024	1
--> 2025	3
SELECT year + 1, count() FROM sales GROUP BY ROLLUP(year + 1) ORDER BY ALL;
--> 0	4
--> 2024	1
--> 2025	3
SELECT year, max(year) FROM sales GROUP BY ROLLUP(year) ORDER BY ALL;
--> 0	2024
--> 2023	2023
--> 2024	2024
SELECT shop, count() FROM sales GROUP BY ROLLUP(shop) HAVING shop = '';
--> 	4
SELECT * FROM (SELECT shop, count() FROM sales GROUP BY ROLLUP(shop)) WHERE shop != 'east' ORDER BY ALL;
--> 	4
--> west	1
SELECT year + toUInt16(year) FROM sales WHERE units = 1 GROUP BY ROLLUP(year, toUInt16(year)) ORDER BY ALL;
--> 0
--> 2023
--> 4046
SELECT a, b FROM (SELECT year AS a, year AS b FROM sales WHERE units = 1) GROUP BY ROLLUP(a, b) ORDER BY ALL;
--> 0	0
--> 2023	0
--> 2023	2023

-- grouping has a bit for each key that the row leaves out, which tells a subtotal from a NULL.
SELECT kind, grouping(kind), sum(units) FROM sales GROUP BY ROLLUP(kind) ORDER BY ALL;
--> jam	0	8
--> tea	0	3
--> \N	0	4
--> \N	1	15
SELECT DISTINCT grouping(shop, year), grouping(year, shop) FROM sales GROUP BY CUBE(shop, year) ORDER BY ALL;
--> 0	0
--> 1	2
--> 2	1
--> 3	3
SELECT DISTINCT grouping(shop, year) FROM sales GROUP BY ROLLUP(shop, year) ORDER BY ALL SETTINGS force_grouping_standard_compatibility = 0;
--> 0
--> 2
--> 3
SELECT year FROM sales GROUP BY GROUPING SETS ((shop), (year)) HAVING grouping(year) = 0 ORDER BY year;
--> 2023
--> 2024
SELECT DISTINCT grouping(shop) FROM sales GROUP BY shop;
--> 0
SELECT grouping(year) FROM sales GROUP BY ROLLUP(shop);
--! BAD_ARGUMENTS at `grouping(year)`

-- Under group_by_use_nulls such a key is NULL, in all that is computed from it but not in aggregates.
SET group_by_use_nulls = 1;
SELECT shop, toTypeName(shop), count() FROM sales GROUP BY ROLLUP(shop) ORDER BY ALL;
--> east	Nullable(String)	3
--> west	Nullable(String)	1
--> \N	Nullable(String)	4
SELECT year + 1, max(year), toTypeName(max(year)) FROM sales GROUP BY ROLLUP(year) ORDER BY ALL;
--> 2024	2023	UInt16
--> 2025	2024	UInt16
--> \N	2024	UInt16
SELECT coalesce(shop, 'all') AS place, count() FROM sales GROUP BY ROLLUP(shop) ORDER BY place;
--> all	4
--> east	3
--> west	1
SELECT ifNull(year, 0), year IS NULL FROM sales GROUP BY CUBE(year) ORDER BY ALL;
--> 0	1
--> 2023	0
--> 2024	0
SELECT coalesce(shop, 'all') AS place FROM sales GROUP BY ROLLUP(place) ORDER BY place;
--> east
--> west
--> \N
SELECT count() FROM sales GROUP BY GROUPING SETS ((shop), ()) HAVING shop IS NULL;
--> 4
SELECT DISTINCT toTypeName(shop) FROM sales GROUP BY shop;
--> String
SELECT materialize(year) AS copy, count() FROM sales GROUP BY ROLLUP(copy) ORDER BY copy;
--> 2023	1
--> 2024	3
--> \N	4
SELECT [year] AS years FROM sales GROUP BY ROLLUP(years) ORDER BY years;
--> []
--> [2023]
--> [2024]

-- A constant key keeps its value in every set. A column that a subquery made of a constant does not.
SELECT 'x' AS mark, toTypeName(mark), count() FROM sales GROUP BY ROLLUP(mark);
--> x	Nullable(String)	4
--> x	Nullable(String)	4
SELECT 3 + 4, shop FROM sales GROUP BY GROUPING SETS ((3 + 4), (shop)) ORDER BY shop;
--> 7	east
--> 7	west
--> 7	\N
SET group_by_use_nulls = 0;
SELECT 'x' AS mark, count() FROM sales GROUP BY ROLLUP(mark);
--> x	4
--> x	4
SELECT mark, count() FROM (SELECT 'x' AS mark FROM sales) GROUP BY ROLLUP(mark) ORDER BY mark;
--> 	4
--> x	4

-- WITH TOTALS adds a row after the result, over the groups that HAVING kept and whatever LIMIT cuts.
SELECT shop, sum(units) FROM sales GROUP BY shop WITH TOTALS ORDER BY shop;
--> east	7
--> west	8
-->
--> 	15
SELECT shop, sum(units) FROM sales GROUP BY shop WITH TOTALS HAVING count() = 1;
--> west	8
-->
--> 	8
SELECT shop, uniqExact(year) FROM sales GROUP BY shop WITH TOTALS ORDER BY shop LIMIT 1;
--> east	2
-->
--> 	2
SELECT concat(shop, '!'), 'x', avg(units) * 4 FROM sales GROUP BY shop WITH TOTALS ORDER BY shop LIMIT 1;
--> east!	x	9.333333333333334
-->
--> !	x	15
SELECT count() FROM sales WITH TOTALS;
--> 4
-->
--> 4
SELECT shop, count() FROM sales WHERE units > 99 GROUP BY shop WITH TOTALS;
-->
--> 	0
SELECT shop, count() FROM sales GROUP BY ROLLUP(shop) WITH TOTALS ORDER BY shop;
--> 	4
--> east	3
--> west	1
-->
--> 	4
SELECT total * 2 FROM (SELECT sum(units) AS total FROM sales GROUP BY shop WITH TOTALS) ORDER BY 1;
--> 14
--> 16
-->
--> 30
SELECT count() FROM (SELECT shop FROM sales GROUP BY shop WITH TOTALS);
--> 2
SELECT shop FROM sales WITH TOTALS;
--! NOT_IMPLEMENTED

-- For a window function, the row of totals is a partition of its own.
SELECT shop, sum(units) / sum(sum(units)) OVER () = 1, rank() OVER (ORDER BY shop DESC) FROM sales GROUP BY shop WITH TOTALS ORDER BY shop;
--> east	0	2
--> west	0	1
-->
--> 	1	1
SELECT count() OVER (), lag(count(), 1, 9) OVER (ORDER BY shop) FROM sales GROUP BY shop WITH TOTALS ORDER BY shop;
--> 2	9
--> 2	3
-->
--> 1	9

-- Unlike ClickHouse, whose optimizer may move it, a filter outside a subquery does not change that one's totals.
SELECT * FROM (SELECT shop, count() FROM sales GROUP BY shop WITH TOTALS) WHERE shop = 'west';
--> west	1
-->
--> 	4

-- DISTINCT compares whole rows of the result, in which NULL equals NULL. DISTINCT ON keeps the first row of each key.
SELECT DISTINCT kind FROM sales ORDER BY kind;
--> jam
--> tea
--> \N
SELECT DISTINCT shop, year FROM sales ORDER BY ALL;
--> east	2023
--> east	2024
--> west	2024
SELECT DISTINCT count() > 0 FROM sales GROUP BY shop;
--> 1
SELECT DISTINCT shop FROM sales ORDER BY shop DESC LIMIT 1 OFFSET 1;
--> east
SELECT count() FROM (SELECT DISTINCT shop, year FROM sales);
--> 3
SELECT DISTINCT ON (shop) shop, units FROM sales ORDER BY units DESC;
--> west	8
--> east	4
SELECT ALL year FROM sales WHERE shop = 'east' ORDER BY year;
--> 2023
--> 2024
--> 2024
