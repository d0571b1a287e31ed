EXPLAIN AST SELECT a + 1 FROM t WHERE b;
EXPLAIN SYNTAX oneline = 1 select a+1 from t where b between 1 and 2;

-- A join has a source on each side, and LIMIT and DISTINCT have a first step on each lane.
EXPLAIN PIPELINE SELECT DISTINCT a.number FROM numbers_mt(1000000) AS a JOIN numbers_mt(500000) AS b USING number LIMIT 5;

SUMMARIZE 'fixtures/orders.csv';
SELECT city, count() FROM 'fixtures/orders.csv' GROUP BY city ORDER BY 2 DESC, 1 LIMIT 3
SETTINGS output_format_chart_width = 40 FORMAT Chart;
SELECT number, number * number FROM numbers(20) SETTINGS output_format_chart_width = 40 FORMAT Chart;
