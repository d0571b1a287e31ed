CREATE TABLE marks (id UInt8, name String, mark Nullable(Float64)) ORDER BY id;
INSERT INTO marks VALUES (1, 'eva', 2), (2, 'Bo', NULL), (3, 'al', nan), (4, 'Åke', 2), (5, 'cy', -inf);

-- NULL sorts last and NaN just before it, whichever the direction, unless they are asked for first.
SELECT mark FROM marks ORDER BY mark;
--> -inf
--> 2
--> 2
--> nan
--> \N
SELECT mark FROM marks ORDER BY mark DESC;
--> 2
--> 2
--> -inf
--> nan
--> \N
SELECT mark FROM marks ORDER BY mark NULLS FIRST;
--> \N
--> nan
--> -inf
--> 2
--> 2
SELECT mark FROM marks ORDER BY mark DESCENDING NULLS FIRST;
--> \N
--> nan
--> 2
--> 2
--> -inf
SELECT id FROM marks ORDER BY mark ASC NULLS LAST, id DESC;
--> 5
--> 4
--> 1
--> 3
--> 2

-- Strings go by their bytes or by a collation, enums by their numbers, and arrays and tuples element by element.
SELECT name FROM marks ORDER BY name;
--> Bo
--> al
--> cy
--> eva
--> Åke
SELECT name FROM marks ORDER BY name COLLATE 'en';
--> Åke
--> al
--> Bo
--> cy
--> eva
SELECT name FROM marks ORDER BY name DESC COLLATE 'sv' LIMIT 1;
--> Åke
SELECT arrayJoin(['a', 'z']::Array(Enum('z' = 1, 'a' = 2))) AS letter ORDER BY letter;
--> z
--> a
SELECT arrayJoin([[2], [1, 9], [], [1]]) AS list ORDER BY list;
--> []
--> [1]
--> [1,9]
--> [2]
SELECT arrayJoin([(1, 'b'), (0, 'z'), (1, 'a')]) AS pair ORDER BY pair DESC;
--> (1,'b')
--> (1,'a')
--> (0,'z')
SELECT id FROM marks ORDER BY id COLLATE 'en';
--! ILLEGAL_TYPE_OF_ARGUMENT at `id`

-- A key is any expression, selected or not, a position, or ALL. A constant orders nothing.
SELECT name FROM marks ORDER BY -id LIMIT 1;
--> cy
SELECT id, name FROM marks ORDER BY 2 LIMIT 1;
--> 2	Bo
SELECT id, name FROM marks ORDER BY -1 DESC LIMIT 1;
--> 4	Åke
SELECT * FROM marks ORDER BY 3 DESC, 1 LIMIT 1;
--> 1	eva	2
SELECT id % 2, id FROM marks ORDER BY ALL DESC LIMIT 2;
--> 1	5
--> 1	3
SELECT id FROM marks ORDER BY 'constant', 1 + 1, id DESC LIMIT 1;
--> 5
SELECT id, name FROM marks ORDER BY 2, id LIMIT 1 SETTINGS enable_positional_arguments = 0;
--> 1	eva
SELECT id FROM marks ORDER BY id DESC, id LIMIT 1;
--> 5
SELECT id FROM marks ORDER BY 2;
--! BAD_ARGUMENTS at `2`
SELECT name, id AS all FROM marks ORDER BY all;
--! BAD_ARGUMENTS at `all`
SELECT id FROM marks ORDER BY 0;
--! BAD_ARGUMENTS at `0`

-- LIMIT in its spellings.
SELECT id FROM marks ORDER BY id LIMIT 2 OFFSET 1;
--> 2
--> 3
SELECT id FROM marks ORDER BY id LIMIT 3, 1;
--> 4
SELECT id FROM marks ORDER BY id OFFSET 4;
--> 5
SELECT id FROM marks ORDER BY id OFFSET 1 ROW FETCH NEXT 2 ROWS ONLY;
--> 2
--> 3
SELECT TOP 1 id FROM marks ORDER BY id DESC;
--> 5
SELECT id FROM marks ORDER BY id LIMIT 0;
SELECT id FROM marks ORDER BY id LIMIT 1 OFFSET 99;
SELECT id FROM marks ORDER BY id LIMIT 18446744073709551615 OFFSET 4;
--> 5
SELECT id FROM marks ORDER BY id LIMIT (SELECT 3) - 2;
--> 1
SELECT id FROM marks LIMIT id;
--! INVALID_LIMIT_EXPRESSION at `id`
SELECT id FROM marks LIMIT 'one';
--! INVALID_LIMIT_EXPRESSION at `'one'`
SELECT id FROM marks LIMIT NULL;
--! INVALID_LIMIT_EXPRESSION at `NULL`

-- A negative number counts from the end, and a fraction is a share of the rows.
SELECT id FROM marks ORDER BY id LIMIT -2;
--> 4
--> 5
SELECT id FROM marks ORDER BY id LIMIT -1 OFFSET -1;
--> 4
SELECT id FROM marks ORDER BY id LIMIT 9 OFFSET -3;
--> 1
--> 2
SELECT id FROM marks ORDER BY id LIMIT -9 OFFSET 4;
--> 5
SELECT id FROM marks ORDER BY id LIMIT 0.3;
--> 1
--> 2
SELECT id FROM marks ORDER BY id LIMIT 1 OFFSET 0.5;
--> 4

-- WITH TIES goes on for as long as the keys are those of the last row.
SELECT mark FROM marks ORDER BY mark LIMIT 2 WITH TIES;
--> -inf
--> 2
--> 2
SELECT mark FROM marks ORDER BY mark LIMIT 1 WITH TIES;
--> -inf
SELECT id % 2 AS parity FROM marks ORDER BY parity LIMIT 1, 2 WITH TIES;
--> 0
--> 1
--> 1
--> 1
SELECT mark FROM marks ORDER BY mark DESC OFFSET 0 ROWS FETCH FIRST 1 ROW WITH TIES;
--> 2
--> 2
SELECT mark FROM marks LIMIT 1 WITH TIES;
--! BAD_ARGUMENTS

-- LIMIT BY counts within each key, in the order of the result, and before LIMIT.
SELECT id FROM marks ORDER BY id DESC LIMIT 1 BY id % 2;
--> 5
--> 4
SELECT id FROM marks ORDER BY id LIMIT 1 OFFSET 1 BY id % 2;
--> 3
--> 4
SELECT id FROM marks ORDER BY id LIMIT 2, 5 BY id % 2;
--> 5
SELECT id FROM marks ORDER BY id LIMIT 1 BY id > 2 LIMIT 1 OFFSET 1;
--> 3
SELECT id FROM marks ORDER BY id LIMIT 1 BY mark;
--> 1
--> 2
--> 3
--> 5
SELECT id % 2, id > 1 FROM marks ORDER BY id LIMIT 1 BY ALL;
--> 1	0
--> 0	1
--> 1	1
SELECT id % 2, id FROM marks ORDER BY id LIMIT 1 BY 1;
--> 1	1
--> 0	2
SELECT id FROM marks ORDER BY id LIMIT 0 BY name;
SELECT id FROM marks ORDER BY id LIMIT -1 BY id % 2;
--> 4
--> 5
SELECT id FROM marks ORDER BY id LIMIT -1 OFFSET -1 BY id % 2;
--> 2
--> 3
SELECT id FROM marks ORDER BY id LIMIT -1 OFFSET 2 BY id % 2;
--> 5
SELECT id FROM marks ORDER BY id LIMIT 1 OFFSET -2 BY id % 2;
--> 1

-- A filter outside a subquery sees only the rows that its limit let through.
SELECT * FROM (SELECT id FROM marks ORDER BY id LIMIT 2) WHERE id > 1;
--> 2
SELECT * FROM (SELECT id FROM marks ORDER BY id LIMIT 1 BY id % 2) WHERE id > 1;
--> 2
SELECT * FROM (SELECT id FROM marks ORDER BY id DESC LIMIT 3) ORDER BY id LIMIT 1;
--> 3
SELECT id FROM marks ORDER BY id LIMIT 3 SETTINGS limit = 5, offset = 2;
--> 3

-- Values of several types have no extremes.
SELECT arrayJoin([materialize(1.5), toInt64(2)]) SETTINGS extremes = 1;
--> 1.5
--> 2
-->
--> \N
--> \N

-- Row numbers follow the order of the result, or of a sorted subquery, on any number of threads.
SELECT rowNumberInAllBlocks() AS place, id FROM marks ORDER BY id DESC LIMIT 2;
--> 0	5
--> 1	4
SELECT rowNumberInAllBlocks() + 1, id % 2 AS parity, count() FROM marks GROUP BY parity ORDER BY parity DESC;
--> 1	1	3
--> 2	0	2
SELECT rowNumberInAllBlocks(), id FROM marks WHERE id > 3 ORDER BY id;
--> 0	4
--> 1	5
SELECT name FROM (SELECT name, rowNumberInAllBlocks() AS place FROM (SELECT name FROM marks ORDER BY id DESC)) WHERE place = 1;
--> Åke
SELECT countIf(place + n != 199999) FROM (SELECT n, rowNumberInAllBlocks() AS place FROM (SELECT number AS n FROM numbers_mt(200000) ORDER BY n DESC));
--> 0
