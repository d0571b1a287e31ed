EXPLAIN AST SELECT a + 1 FROM t WHERE b;
--> SelectWithUnionQuery (children 1)
-->  ExpressionList (children 1)
-->   SelectQuery (children 3)
-->    ExpressionList (children 1)
-->     Function plus (children 1)
-->      ExpressionList (children 2)
-->       Identifier a
-->       Literal UInt64_1
-->    TablesInSelectQuery (children 1)
-->     TablesInSelectQueryElement (children 1)
-->      TableExpression (children 1)
-->       TableIdentifier t
-->    Identifier b
EXPLAIN SYNTAX oneline = 1 select a+1 from t where b between 1 and 2;
--> SELECT a + 1 FROM t WHERE (b >= 1) AND (b <= 2)

-- A join has a source on each side, and LIMIT and DISTINCT have a first step on each lane.
EXPLAIN PIPELINE SELECT DISTINCT a.number FROM numbers_mt(1000000) AS a JOIN numbers_mt(500000) AS b USING number LIMIT 5;
--> (Limit)
--> Limit
-->   (Distinct)
-->   DistinctTransform
-->     Resize 3 → 1
-->       (Distinct)
-->       DistinctTransform × 3
-->         (Join)
-->         JoiningTransform × 3 2 → 1
-->           Resize 3 → 3
-->             BuildingJoinTable × 3
-->               Resize 3 → 3
-->                 FillingRightJoinSide × 3
-->                   (ReadFromSystemNumbers)
-->                   NumbersRange × 3 0 → 1
-->                   (ReadFromSystemNumbers)
-->                   NumbersRange × 3 0 → 1

SUMMARIZE 'fixtures/orders.csv';
--> id	Int64	0	400	1001	1101	1201	1301	1400	██████████
--> date	Date	0	220	2025-01-09	2025-07-01	2025-09-09	2025-10-29	2025-12-29	▂▂▃▄▄▆▇██▆
--> city	String	0	8	Berlin	\N	\N	\N	Toronto	█▇▅▅▅▅▃▃
--> product	String	0	12	Decaf blend	\N	\N	\N	Stoneware mug	█▆▄▃▃▃▂▂▂▂
--> quantity	Int64	0	6	1	1	2	3	10	█▆▃▂ ▂   ▁
--> price	Float64	0	21	2.88	6.4	9.8	14.5	68.9	▆█  ▁  ▁ ▁
SELECT city, count() FROM 'fixtures/orders.csv' GROUP BY city ORDER BY 2 DESC, 1 LIMIT 3
SETTINGS output_format_chart_width = 40 FORMAT Chart;
-->    city  count()
-->  Berlin │███████████████████████████ 86
--> Toronto │███████████████████████▌ 75
-->  Lisbon │████████████████▍ 52
-->         └───────────────────────────
-->         0                         86
SELECT number, number * number FROM numbers(20) SETTINGS output_format_chart_width = 40 FORMAT Chart;
--> multiply(number, number)
--> 400 ┤
-->     │                                 ⡀
-->     │                               ⡰⠉
--> 300 ┤                             ⢠⠜
-->     │                           ⢀⠔⠁
-->     │                          ⡰⠁
--> 200 ┤                       ⢀⠤⠊
-->     │                     ⢀⠤⠊
-->     │                   ⣀⠔⠁
--> 100 ┤                ⢀⡰⠊
-->     │             ⣀⠔⠊⠁
-->     │        ⣀⡠⠤⠒⠉
-->   0 ┤⠤⠤⠤⠤⠒⠒⠉⠉⠁
-->     └┬───────┬────────┬────────┬───────┬
-->      0       5       10       15      20
-->                    number
