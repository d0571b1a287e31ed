CREATE TABLE shapes (id UInt8, spot Tuple(x Int8, y Int8), sides Array(Nullable(UInt8)), grid Array(Array(UInt8)), labels Map(String, UInt8), note Nullable(String)) ORDER BY id;
INSERT INTO shapes VALUES (1, (3, 4), [5, NULL], [[1], [2, 3]], {'a': 1}, NULL);

-- A column without an alias is named by its expression, with operators as the functions that they are.
SELECT id + 1, -id, NOT id, id % 2 = 1 AND id > 0 FROM shapes FORMAT JSONEachRow;
--> {"plus(id, 1)":2,"negate(id)":-1,"not(id)":0,"and(equals(modulo(id, 2), 1), greater(id, 0))":1}
SELECT 1, -1.50, 'a', NULL, true, [1, 2], (1, 'a') FORMAT JSONEachRow;
--> {"1":1,"-1.5":-1.5,"'a'":"a","NULL":null,"true":true,"[1, 2]":[1,2],"(1, 'a')":[1,"a"]}
SELECT id BETWEEN 1 AND 2, note IS NULL, note LIKE 'a%', id IN (1, 2) FROM shapes FORMAT JSONEachRow;
--> {"and(greaterOrEquals(id, 1), lessOrEquals(id, 2))":1,"isNull(note)":1,"like(note, 'a%')":null,"in(id, (1, 2))":1}
SELECT id ? 2 : 3, CASE WHEN id THEN 1 END, CASE id WHEN 1 THEN 2 ELSE 3 END FROM shapes FORMAT JSONEachRow;
--> {"if(id, 2, 3)":2,"multiIf(id, 1, NULL)":1,"caseWithExpression(id, 1, 2, 3)":2}
SELECT CAST(id AS String), id::Int8, 'a' || 'b', INTERVAL 1 DAY FROM shapes FORMAT JSONEachRow;
--> {"CAST(id, 'String')":"1","CAST(id, 'Int8')":1,"concat('a', 'b')":"ab","toIntervalDay(1)":1}
SELECT sides[1], spot.1, spot.x, labels['a'] FROM shapes FORMAT JSONEachRow;
--> {"arrayElement(sides, 1)":5,"tupleElement(spot, 1)":3,"spot.x":3,"arrayElement(labels, 'a')":1}
SELECT count(*), COUNT(), sum(id), quantileExact(0.5)(id), count(DISTINCT id) FROM shapes FORMAT JSONEachRow;
--> {"count()":1,"COUNT()":1,"sum(id)":1,"quantileExact(0.5)(id)":1,"countDistinct(id)":1}
SELECT arrayMap(n -> n + id, [1]) FROM shapes FORMAT JSONEachRow;
--> {"arrayMap(lambda(tuple(n), plus(n, id)), [1])":[2]}
SELECT sum(id) OVER (PARTITION BY note ORDER BY id DESC ROWS 1 PRECEDING), rank() OVER w FROM shapes WINDOW w AS (ORDER BY id) FORMAT JSONEachRow;
--> {"sum(id) OVER (PARTITION BY note ORDER BY id DESC ROWS BETWEEN 1 PRECEDING AND CURRENT ROW)":1,"rank() OVER w":1}
SELECT toTypeName(*), plus(untuple((number, 1))), negate(COLUMNS('^n')) FROM numbers(1) FORMAT JSONEachRow;
--> {"toTypeName(number)":"UInt64","plus(tupleElement((number, 1), '1'), tupleElement((number, 1), '2'))":1,"negate(number)":0}
SELECT (SELECT 1), (SELECT 2), 1 IN (SELECT 3) FORMAT JSONEachRow;
--> {"_subquery_1":1,"_subquery_2":2,"in(1, _subquery_3)":0}
SELECT (id AS key) + 1, key * 2, shapes.id + 3 FROM shapes FORMAT JSONEachRow;
--> {"plus(key, 1)":2,"multiply(key, 2)":2,"plus(id, 3)":4}

-- A dot reaches into a value.
SELECT spot.x, spot.2, shapes.spot.y FROM shapes;
--> 3	4	4
SELECT sides.size0, sides.null, note.null FROM shapes;
--> 2	[0,1]	1
SELECT grid.size0, grid.size1 FROM shapes;
--> 2	[1,2]
SELECT labels.keys, labels.values FROM shapes;
--> ['a']	[1]
SELECT spot AS place, place.y FROM shapes;
--> (3,4)	4
SELECT spot.x FROM (SELECT * FROM shapes);
--> 3
SELECT [[(1, 'a')], [(2, 'b')]].1;
--> [[1],[2]]
SELECT spot.z FROM shapes;
--! UNKNOWN_IDENTIFIER at `z`
SELECT id.size0 FROM shapes;
--! UNKNOWN_IDENTIFIER at `size0`

-- A column with a dot in its name comes before a part of a value, and that before a table's column.
SELECT `a.b`, a.b FROM (SELECT 1 AS `a.b`);
--> 1	1
SELECT t.x FROM (SELECT 1 AS x, CAST(tuple(2) AS Tuple(x UInt8)) AS t) AS t;
--> 2

-- DESCRIBE gives the names and types of a result.
DESCRIBE (SELECT id + 1, spot.x AS x FROM shapes) SETTINGS describe_compact_output = 1;
--> plus(id, 1)	UInt16
--> x	Int8
DESCRIBE (SELECT spot FROM shapes) SETTINGS describe_compact_output = 1, print_pretty_type_names = 0;
--> spot	Tuple(x Int8, y Int8)
DESCRIBE null() SETTINGS describe_compact_output = 1;
--> dummy	UInt8

-- Operators bind as they do in ClickHouse.
SELECT 1 + 2 * 3, (1 + 2) * 3, 8 - 2 - 1, 8 / 2 / 2, -2 * -3, 7 % 4 * 2;
--> 7	9	5	2	6	6
SELECT NOT 1 = 2, NOT 0 AND 0, 1 OR 0 AND 0, 1 < 2 = 1;
--> 1	0	1	1
SELECT 2 BETWEEN 1 AND 3 AND 0, 1 + 1 NOT BETWEEN 3 AND 4, NULL + 1 IS NULL;
--> 0	1	1
SELECT 0 ? 1 : 2 + 1, 'a' || 'b' = 'ab', -[1, 2][2], 1 + 2::Int8;
--> 3	1	-2	3
SELECT NULL AND 0, NULL OR 1, NULL AND 1, NULL IS DISTINCT FROM 1;
--> 0	1	\N	1

-- FROM may come first, AS may be left out, and a list may end in a comma.
FROM shapes SELECT id;
--> 1
SELECT id, FROM shapes;
--> 1
SELECT s.id key FROM shapes s FORMAT JSONEachRow;
--> {"key":1}
