CREATE TABLE sales (city String, year UInt16, amount Nullable(Int32), tags Array(String)) ENGINE = Memory;
INSERT INTO sales VALUES ('Oslo', 2024, 1, ['a', 'b']), ('Oslo', 2025, 2, []), ('Århus', 2024, 2, ['b']), ('Zug', 2025, NULL, ['c']);

SELECT city, tag FROM sales ARRAY JOIN tags AS tag ORDER BY ALL;
--> Oslo	a
--> Oslo	b
--> Zug	c
--> Århus	b
SELECT city, tag FROM sales LEFT ARRAY JOIN tags AS tag WHERE year = 2025 ORDER BY ALL;
--> Oslo	
--> Zug	c
SELECT arrayJoin(tags) AS tag, count() FROM sales GROUP BY ALL ORDER BY 1;
--> a	1
--> b	2
--> c	1

SELECT city, year, sum(amount), grouping(city, year) FROM sales WHERE city = 'Oslo' GROUP BY ROLLUP(city, year) ORDER BY ALL;
--> 	0	3	3
--> Oslo	0	3	1
--> Oslo	2024	1	0
--> Oslo	2025	2	0
SELECT count() FROM (SELECT city, year FROM sales GROUP BY CUBE(city, year));
--> 10
SELECT city, year, count() FROM sales GROUP BY GROUPING SETS (city, year) ORDER BY ALL;
--> 	2024	2
--> 	2025	2
--> Oslo	0	2
--> Zug	0	1
--> Århus	0	1
SELECT number, count(), avg(number) FROM numbers(0) GROUP BY GROUPING SETS (number, (), ());
--> 0	0	nan
--> 0	0	nan
SELECT number, count(), grouping(number) FROM numbers(0) GROUP BY GROUPING SETS (number, ()) SETTINGS group_by_use_nulls = 1;
--> \N	0	1
SELECT number, count(), grouping(number) FROM numbers(2) GROUP BY GROUPING SETS ((), number) ORDER BY ALL;
--> 0	1	0
--> 0	2	1
--> 1	1	0
SELECT count() FROM (SELECT number FROM numbers(0) GROUP BY ROLLUP(number));
--> 0
SELECT year, sum(amount) FROM sales GROUP BY year WITH TOTALS ORDER BY year;
--> 2024	3
--> 2025	2
-->
--> 0	5
SELECT city, amount FROM sales GROUP BY city;
--! NOT_AN_AGGREGATE at `amount`

SELECT amount FROM sales ORDER BY amount DESC NULLS FIRST;
--> \N
--> 2
--> 2
--> 1
SELECT DISTINCT city FROM sales ORDER BY city COLLATE 'en';
--> Århus
--> Oslo
--> Zug
SELECT DISTINCT city FROM sales ORDER BY city COLLATE 'da';
--> Oslo
--> Zug
--> Århus
SELECT amount FROM sales ORDER BY amount LIMIT 2 WITH TIES;
--> 1
--> 2
--> 2
SELECT year, city FROM sales ORDER BY year, city DESC LIMIT 1 BY year;
--> 2024	Århus
--> 2025	Zug
SELECT DISTINCT ON (year) year, city FROM sales ORDER BY year, city;
--> 2024	Oslo
--> 2025	Oslo
SELECT city FROM sales ORDER BY city OFFSET 2 ROWS FETCH FIRST 1 ROW ONLY;
--> Zug

-- Filled rows lie on the grid that FROM and STEP give, wherever the real ones are.
SELECT n, v FROM values('n UInt8, v UInt8', (1, 10), (5, 50)) ORDER BY n WITH FILL FROM 0 TO 8 STEP 2 INTERPOLATE (v AS v + 1);
--> 0	1
--> 1	10
--> 2	11
--> 4	12
--> 5	50
--> 6	51
SELECT day FROM values('day Date', '2024-01-31', '2024-02-03') ORDER BY day WITH FILL;
--> 2024-01-31
--> 2024-02-01
--> 2024-02-02
--> 2024-02-03

SELECT * EXCEPT (tags) REPLACE (upper(city) AS city) FROM sales ORDER BY ALL LIMIT 1;
--> OSLO	2024	1
SELECT COLUMNS('year|amount') APPLY max FROM sales;
--> 2025	2
FROM sales SELECT count() WHERE amount IS NULL;
--> 1
SELECT year FROM sales WHERE city = 'Oslo' ORDER BY year SETTINGS extremes = 1;
--> 2024
--> 2025
-->
--> 2024
--> 2025

-- A branch that is not taken raises no error.
SELECT if(number = 0, 0, intDiv(6, number)), number > 0 AND intDiv(6, number) = 3 FROM numbers(3);
--> 0	0
--> 6	0
--> 3	1

-- The settings `limit` and `offset` cut the query that has them, and none inside it.
SELECT count() FROM (SELECT number FROM numbers(10) SETTINGS limit = 3);
--> 3
SELECT count() FROM (SELECT number FROM numbers(10)) SETTINGS limit = 3;
--> 10
SELECT number FROM numbers(10) WHERE number > (SELECT count() - 4 FROM (SELECT * FROM numbers(10))) SETTINGS limit = 1, offset = 1;
--> 8

SELECT *, a FROM (SELECT [1, 2] AS a) ARRAY JOIN a;
--> 1	1
--> 2	2
SELECT *, a FROM (SELECT [1, 2] AS a, [3, 4] AS b) ARRAY JOIN b AS a;
--> [1,2]	[3,4]	3
--> [1,2]	[3,4]	4
SELECT * FROM (SELECT 1) FINAL;
--! ILLEGAL_FINAL at `(SELECT 1)`
SELECT * FROM numbers(1) FINAL;
--! ILLEGAL_FINAL at `numbers(1)`
SELECT abs(1) RESPECT NULLS;
--! SYNTAX_ERROR at `abs(1) RESPECT NULLS`
SELECT number, 1 AS x FROM numbers(2) ORDER BY number INTERPOLATE (x);
--! SYNTAX_ERROR at `SELECT number, 1 AS x FROM numbers(2) ORDER BY number INTERP…`

-- Two columns are two, though they hold the same values. A key that is written twice is one.
SELECT a, b, grouping(a, b) FROM (SELECT number AS a, number AS b FROM numbers(1, 1)) GROUP BY CUBE(a, b) ORDER BY ALL;
--> 0	0	3
--> 0	1	2
--> 1	0	1
--> 1	1	0
SELECT l.a, r.a FROM (SELECT 1 AS a) AS l, (SELECT 1 AS a) AS r GROUP BY ROLLUP(l.a, r.a) ORDER BY ALL;
--> 0	0
--> 1	0
--> 1	1
SELECT a, l.a, count() FROM (SELECT 1 AS a) AS l JOIN (SELECT 1 AS a) AS r USING (a) GROUP BY ROLLUP(a) ORDER BY ALL;
--> 0	0	1
--> 1	1	1
SELECT number AS a, count() FROM numbers(1, 1) GROUP BY CUBE(a, a) ORDER BY ALL;
--> 0	1
--> 1	1
SELECT a, b FROM (SELECT number + 1 AS a, number + 1 AS b FROM numbers(2)) ORDER BY a WITH FILL TO 4 INTERPOLATE (b AS b * 10);
--> 1	1
--> 2	2
--> 3	20
SELECT a, b FROM (SELECT count() AS a, count() AS b FROM numbers(1) GROUP BY number WITH TOTALS) ORDER BY a WITH FILL TO 3;
--> 1	1
--> 2	0
-->
--> 1	1
SELECT arrayJoin(range(width)), arrayJoin(range(height)) FROM (SELECT 2 AS width, 2 AS height) ORDER BY ALL;
--> 0	0
--> 0	1
--> 1	0
--> 1	1
SELECT arrayJoin(a), arrayJoin(a), arrayJoin(b) FROM (SELECT [number, 5] AS a, a AS b FROM numbers(1)) ORDER BY ALL;
--> 0	0	0
--> 0	0	5
--> 5	5	0
--> 5	5	5
