CREATE TABLE links (child UInt8, parent UInt8) ORDER BY child;
INSERT INTO links VALUES (2, 1), (3, 1), (4, 2), (5, 4);

-- WITH names a query, which may use the others and be used any number of times.
WITH roots AS (SELECT child FROM links WHERE parent = 1) SELECT sum(child) FROM roots;
--> 5
WITH one AS (SELECT 1 AS n), two AS (SELECT n + 1 AS n FROM one) SELECT n FROM two;
--> 2
WITH two AS (SELECT n + 1 AS n FROM one), one AS (SELECT 1 AS n) SELECT n FROM two;
--> 2
WITH pair AS (SELECT arrayJoin([1, 2]) AS n) SELECT a.n, b.n FROM pair AS a JOIN pair AS b ON a.n < b.n;
--> 1	2
WITH pair AS (SELECT arrayJoin([1, 2]) AS n) SELECT pair.n FROM pair WHERE n = (SELECT max(n) FROM pair);
--> 2
WITH pair AS (SELECT arrayJoin([1, 2]) AS n) SELECT * FROM (SELECT count() FROM (SELECT * FROM pair));
--> 2
WITH point (x, y) AS (SELECT 1, 2) SELECT y FROM point;
--> 2
WITH point (x) AS (SELECT 1, 2) SELECT x FROM point;
--! BAD_ARGUMENTS at `x`
WITH unused AS (SELECT missing FROM nowhere) SELECT 1;
--> 1
WITH twice AS (SELECT 1), twice AS (SELECT 2) SELECT * FROM twice;
--! MULTIPLE_EXPRESSIONS_FOR_ALIAS at `twice`

-- The name hides a table, but not in its own definition or with a database. The innermost definition wins.
WITH links AS (SELECT 9 AS child) SELECT child FROM links;
--> 9
WITH links AS (SELECT max(child) AS child FROM links) SELECT child FROM links;
--> 5
WITH links AS (SELECT 9 AS child) SELECT count() FROM default.links;
--> 4
WITH level AS (SELECT 1 AS n) SELECT * FROM (WITH level AS (SELECT 2 AS n) SELECT n FROM level);
--> 2
WITH level AS (SELECT 1 AS n) SELECT * FROM (WITH level AS (SELECT n + 10 AS n FROM level) SELECT n FROM level);
--> 11
SELECT * FROM (WITH hidden AS (SELECT 1) SELECT * FROM hidden) AS seen, hidden;
--! UNKNOWN_TABLE at `hidden`

-- It sees the aliases of the query that defines it, and then of the one that uses it.
WITH 3 AS least, late AS (SELECT child FROM links WHERE child > least) SELECT count() FROM late;
--> 2
WITH late AS (SELECT count() AS n FROM links WHERE child > least) SELECT * FROM (SELECT 4 AS least, n FROM late);
--> 4	1
WITH shifted AS (SELECT 1 + shift AS n) SELECT sum(n) FROM (SELECT 10 AS shift, n FROM shifted UNION ALL SELECT 100 AS shift, n FROM shifted);
--> 112

-- A recursive query goes on from the rows of the round before, until a round gives none.
WITH RECURSIVE counted AS (SELECT 1 AS n UNION ALL SELECT n + 1 FROM counted WHERE n < 4) SELECT groupArray(n) FROM counted;
--> [1,2,3,4]
WITH RECURSIVE counted AS (SELECT 250 AS n UNION ALL SELECT n + 5 FROM counted WHERE n < 260) SELECT max(n) FROM counted;
--> 260
WITH RECURSIVE pairs AS (SELECT toUInt64(0) AS a, toUInt64(1) AS b UNION ALL SELECT b, a + b FROM pairs WHERE b < 50) SELECT max(b) FROM pairs;
--> 55
WITH RECURSIVE below AS (SELECT 2 AS node, 0 AS depth UNION ALL SELECT child, depth + 1 FROM below JOIN links ON parent = node) SELECT * FROM below ORDER BY depth;
--> 2	0
--> 4	1
--> 5	2
WITH RECURSIVE path AS (SELECT 5 AS node, [5] AS seen UNION ALL SELECT parent, arrayPushBack(seen, parent) FROM path, links WHERE child = node) SELECT seen FROM path WHERE node = 1;
--> [5,4,2,1]
WITH RECURSIVE fork AS (SELECT 1 AS n UNION ALL SELECT n + 1 FROM fork WHERE n < 3 UNION ALL SELECT n + 1 FROM fork WHERE n < 3) SELECT count() FROM fork;
--> 7
WITH RECURSIVE nothing AS (SELECT 1 AS n WHERE 0 UNION ALL SELECT n FROM nothing) SELECT count() FROM nothing;
--> 0
WITH RECURSIVE plain AS (SELECT 1 AS n UNION ALL SELECT 2) SELECT sum(n) FROM plain;
--> 3
WITH RECURSIVE endless AS (SELECT 1 AS n UNION ALL SELECT n + 1 FROM endless) SELECT n FROM endless LIMIT 2;
--> 1
--> 2
WITH RECURSIVE endless AS (SELECT 1 AS n UNION ALL SELECT n + 1 FROM endless) SELECT count() FROM endless SETTINGS max_recursive_cte_evaluation_depth = 5;
--! TOO_DEEP_RECURSION

-- A view has names of its own, and sees none of the query that reads it.
CREATE VIEW leaves AS SELECT child AS node FROM links WHERE child NOT IN (SELECT parent FROM links);
SELECT leaves.node FROM leaves ORDER BY node;
--> 3
--> 5
WITH links AS (SELECT 1 AS child, 1 AS parent) SELECT count() FROM leaves;
--> 2
WITH 0 AS child SELECT min(node) FROM leaves;
--> 3
SELECT child FROM leaves;
--! UNKNOWN_IDENTIFIER at `child`
SELECT * FROM view(SELECT max(child) FROM links);
--> 5
CREATE VIEW typed (`toTypeName(*)` String) AS SELECT toTypeName(*) FROM numbers(1);
CREATE VIEW children AS SELECT child FROM links WHERE parent = {parent:UInt8};
SELECT sum(child) FROM children(parent = 1);
--> 5
SELECT a.child, b.child FROM children(parent = 2) AS a, children(parent = 2 + 2) AS b;
--> 4	5

-- A parameter is a value of its type, or a name.
SET param_least = 4, param_list = [2, 9], param_prices = {'tea': [1.5]}, param_nested = ((1, 'a')), param_column = 'parent';
SELECT count() FROM links WHERE child >= {least:UInt8};
--> 2
SELECT child FROM links WHERE child IN {list:Array(UInt8)};
--> 2
SELECT {prices:Map(String, Array(Float32))}['tea'];
--> [1.5]
SELECT {nested:Tuple(Tuple(UInt8, String))};
--> ((1,'a'))
SELECT max({column:Identifier}) FROM links;
--> 4
SELECT {unset:UInt8};
--! UNKNOWN_QUERY_PARAMETER at `{unset:UInt8}`

-- Unlike ClickHouse, a view still finds a column whose name was made from its expression in another spelling.
SELECT * FROM typed;
--> UInt64
