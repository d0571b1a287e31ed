CREATE TABLE sales (city String, year UInt16, amount Nullable(Int32), tags Array(String)) ENGINE = Memory;
INSERT INTO sales VALUES ('Oslo', 2024, 1, ['a', 'b']), ('Oslo', 2025, 2, []), ('Århus', 2024, 2, ['b']), ('Zug', 2025, NULL, ['c']);

SELECT city, tag FROM sales ARRAY JOIN tags AS tag ORDER BY ALL;
SELECT city, tag FROM sales LEFT ARRAY JOIN tags AS tag WHERE year = 2025 ORDER BY ALL;
SELECT arrayJoin(tags) AS tag, count() FROM sales GROUP BY ALL ORDER BY 1;

SELECT city, year, sum(amount), grouping(city, year) FROM sales WHERE city = 'Oslo' GROUP BY ROLLUP(city, year) ORDER BY ALL;
SELECT count() FROM (SELECT city, year FROM sales GROUP BY CUBE(city, year));
SELECT city, year, count() FROM sales GROUP BY GROUPING SETS (city, year) ORDER BY ALL;
SELECT year, sum(amount) FROM sales GROUP BY year WITH TOTALS ORDER BY year;
SELECT city, amount FROM sales GROUP BY city;

SELECT amount FROM sales ORDER BY amount DESC NULLS FIRST;
SELECT DISTINCT city FROM sales ORDER BY city COLLATE 'en';
SELECT DISTINCT city FROM sales ORDER BY city COLLATE 'da';
SELECT amount FROM sales ORDER BY amount LIMIT 2 WITH TIES;
SELECT year, city FROM sales ORDER BY year, city DESC LIMIT 1 BY year;
SELECT DISTINCT ON (year) year, city FROM sales ORDER BY year, city;
SELECT city FROM sales ORDER BY city OFFSET 2 ROWS FETCH FIRST 1 ROW ONLY;

-- Filled rows lie on the grid that FROM and STEP give, wherever the real ones are.
SELECT n, v FROM values('n UInt8, v UInt8', (1, 10), (5, 50)) ORDER BY n WITH FILL FROM 0 TO 8 STEP 2 INTERPOLATE (v AS v + 1);
SELECT day FROM values('day Date', '2024-01-31', '2024-02-03') ORDER BY day WITH FILL;

SELECT * EXCEPT (tags) REPLACE (upper(city) AS city) FROM sales ORDER BY ALL LIMIT 1;
SELECT COLUMNS('year|amount') APPLY max FROM sales;
FROM sales SELECT count() WHERE amount IS NULL;
SELECT year FROM sales WHERE city = 'Oslo' ORDER BY year SETTINGS extremes = 1;

-- A branch that is not taken raises no error.
SELECT if(number = 0, 0, intDiv(6, number)), number > 0 AND intDiv(6, number) = 3 FROM numbers(3);
