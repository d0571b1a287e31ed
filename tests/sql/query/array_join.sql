CREATE TABLE posts (id UInt8, tags Array(String), votes Array(Int8), extra Map(String, UInt8)) ORDER BY id;
INSERT INTO posts VALUES (1, ['a', 'b'], [5, 6], {'k': 1}), (2, [], [], {}), (3, ['c'], [7], {'k': 2, 'l': 3});
CREATE TABLE visits (id UInt8, goal Nested(name String, worth UInt8)) ORDER BY id;
INSERT INTO visits VALUES (1, ['buy', 'call'], [9, 2]), (2, [], []);

-- Each element gets a row. An empty array gets none, or under LEFT one with the default.
SELECT id, tags FROM posts ARRAY JOIN tags ORDER BY ALL;
--> 1	a
--> 1	b
--> 3	c
SELECT id, tags FROM posts LEFT ARRAY JOIN tags ORDER BY ALL;
--> 1	a
--> 1	b
--> 2	
--> 3	c
SELECT count() FROM posts INNER ARRAY JOIN votes;
--> 3
SELECT id, vote FROM posts LEFT ARRAY JOIN arrayMap(v -> toNullable(v), votes) AS vote WHERE id = 2;
--> 2	\N
SELECT n FROM system.one ARRAY JOIN [1, NULL] AS n;
--> 1
--> \N
SELECT id, entry.1, entry.2 FROM posts ARRAY JOIN extra AS entry ORDER BY ALL;
--> 1	k	1
--> 3	k	2
--> 3	l	3
SELECT id FROM posts ARRAY JOIN id;
--! TYPE_MISMATCH

-- Without an alias the column becomes its element, in * too. With one, it stays an array.
SELECT * FROM posts ARRAY JOIN tags WHERE id = 3;
--> 3	c	[7]	{'k':2,'l':3}
SELECT posts.tags FROM posts ARRAY JOIN tags WHERE id = 3;
--> c
SELECT tags FROM posts ARRAY JOIN posts.tags WHERE id = 3;
--> c
SELECT *, tag FROM posts ARRAY JOIN tags AS tag WHERE id = 3;
--> 3	['c']	[7]	{'k':2,'l':3}	c
SELECT tags, * FROM posts ARRAY JOIN tags AS tags WHERE posts.id = 3 FORMAT TSVWithNames;
--> tags	id	posts.tags	votes	extra
--> c	3	['c']	[7]	{'k':2,'l':3}
SELECT id, posts.id AS own FROM posts ARRAY JOIN votes AS id ORDER BY ALL;
--> 5	1
--> 6	1
--> 7	3

-- An alias of a column stands for that column.
SELECT tags AS tag FROM posts ARRAY JOIN tag ORDER BY tag;
--> a
--> b
--> c
SELECT tags AS tag, tags FROM posts ARRAY JOIN tag WHERE tag = 'c';
--> c	c
WITH tags AS labels, labels AS label SELECT label FROM posts ARRAY JOIN label ORDER BY label;
--> a
--> b
--> c
SELECT tags AS labels, label FROM posts ARRAY JOIN labels AS label WHERE id = 3;
--> ['c']	c
SELECT [8, 9] AS pair, part FROM system.one ARRAY JOIN pair AS part;
--> [8,9]	8
--> [8,9]	9
SELECT vote + 1 AS vote FROM posts ARRAY JOIN votes AS vote ORDER BY vote;
--> 6
--> 7
--> 8
SELECT id * 10 AS id FROM posts ARRAY JOIN [id + 1] AS id ORDER BY 1;
--> 20
--> 30
--> 40
SELECT element AS id FROM posts ARRAY JOIN [id * 2] AS element ORDER BY 1;
--> 2
--> 4
--> 6

-- Arrays of one clause go side by side, and must be equally long. Those of two clauses give every pair.
SELECT tag, vote FROM posts ARRAY JOIN tags AS tag, votes AS vote ORDER BY ALL;
--> a	5
--> b	6
--> c	7
SELECT tag, position FROM posts ARRAY JOIN tags AS tag, arrayEnumerate(tags) AS position ORDER BY ALL;
--> a	1
--> b	2
--> c	1
SELECT tag, n FROM posts ARRAY JOIN tags AS tag, [1] AS n;
--! SIZES_OF_ARRAYS_DONT_MATCH
SELECT tag, n FROM posts ARRAY JOIN tags AS tag, [1] AS n ORDER BY ALL SETTINGS enable_unaligned_array_join = 1;
--> 	1
--> a	1
--> b	0
--> c	1
SELECT tag, vote FROM posts ARRAY JOIN tags AS tag ARRAY JOIN votes AS vote WHERE id = 1 ORDER BY ALL;
--> a	5
--> a	6
--> b	5
--> b	6
SELECT cell FROM system.one ARRAY JOIN [[1, 2], [], [3]] AS line ARRAY JOIN line AS cell;
--> 1
--> 2
--> 3
SELECT tags, votes FROM posts ARRAY JOIN COLUMNS('s$') ORDER BY ALL;
--> a	5
--> b	6
--> c	7

-- A Nested column stands for all of its arrays.
SELECT id, goal.name, goal.worth FROM visits ARRAY JOIN goal ORDER BY ALL;
--> 1	buy	9
--> 1	call	2
SELECT id, g.name, goal.worth FROM visits LEFT ARRAY JOIN goal AS g ORDER BY ALL;
--> 1	buy	[9,2]
--> 1	call	[9,2]
--> 2		[]
SELECT goal.name, goal.worth FROM visits ARRAY JOIN goal.name ORDER BY ALL;
--> buy	[9,2]
--> call	[9,2]
SELECT goal FROM visits ORDER BY id;
--> [('buy',9),('call',2)]
--> []
SELECT goal.* FROM visits WHERE id = 1;
--> ['buy','call']	[9,2]
SELECT box.sides, box.sides.values FROM (SELECT CAST(tuple(map('a', 1)) AS Tuple(sides Map(String, UInt8))) AS box) ARRAY JOIN box.sides;
--> ('a',1)	1
SELECT spot.x FROM (SELECT CAST([(1, 2)] AS Array(Tuple(x UInt8, y UInt8))) AS spots) ARRAY JOIN spots AS spot;
--> 1

-- It comes before WHERE and GROUP BY, and takes its turn among the joins.
SELECT id FROM posts ARRAY JOIN votes AS vote WHERE vote > 5 ORDER BY id;
--> 1
--> 3
SELECT id, sum(vote) FROM posts LEFT ARRAY JOIN votes AS vote GROUP BY id ORDER BY id;
--> 1	11
--> 2	0
--> 3	7
SELECT vote, word FROM posts ARRAY JOIN votes AS vote JOIN (SELECT 6 AS vote, 'six' AS word) AS words USING (vote);
--> 6	six
SELECT posts.id, goal.name FROM posts JOIN visits ON posts.id = visits.id ARRAY JOIN goal.name ORDER BY ALL;
--> 1	buy
--> 1	call
SELECT * FROM (SELECT [4] AS n) AS lists ARRAY JOIN n AS n JOIN (SELECT 4 AS n) AS numbers USING (n);
--> 4
SELECT tag FROM posts ARRAY JOIN tags AS tag PREWHERE id = 3;
--> c

-- The function does the same wherever it stands. Equal calls are one, and different ones give every pair.
SELECT id, arrayJoin(tags) FROM posts ORDER BY ALL;
--> 1	a
--> 1	b
--> 3	c
SELECT arrayJoin([1, 2]), arrayJoin([1, 2]) * 10;
--> 1	10
--> 2	20
SELECT arrayJoin([1, 2]), arrayJoin([3, 4]) ORDER BY ALL;
--> 1	3
--> 1	4
--> 2	3
--> 2	4
SELECT count() FROM (SELECT arrayJoin(range(wide)), arrayJoin(range(high)) FROM (SELECT 2 AS wide, toNullable(2) AS high));
--> 4
SELECT count() FROM (SELECT arrayJoin(pair), arrayJoin([1, 2]) FROM (SELECT [1, 2] AS pair));
--> 4
SELECT count() FROM (SELECT pair AS same, arrayJoin(pair), arrayJoin(same) FROM (SELECT [1, 2] AS pair));
--> 2
SELECT arrayJoin(arrayJoin([[1], [2, 3]]));
--> 1
--> 2
--> 3
SELECT id FROM posts WHERE arrayJoin(votes) > 0 ORDER BY id;
--> 1
--> 1
--> 3
SELECT arrayJoin(votes) AS vote FROM posts WHERE vote = 6;
--> 6
SELECT sum(arrayJoin(votes)), count() FROM posts;
--> 18	3
SELECT arrayJoin(votes) % 2 AS parity, count() FROM posts GROUP BY parity ORDER BY parity;
--> 0	1
--> 1	2
SELECT arrayJoin([min(id), max(id)]) FROM posts;
--> 1
--> 3
SELECT id FROM posts ORDER BY arrayJoin(votes) DESC;
--> 3
--> 1
--> 1
SELECT arrayJoin(votes) FROM posts ORDER BY 1 LIMIT 2;
--> 5
--> 6
SELECT DISTINCT arrayJoin([1, 1, 2]);
--> 1
--> 2
SELECT arrayJoin(map('a', 1));
--> ('a',1)

-- It multiplies the rows even where its value is not used, unless its branch is ruled out.
SELECT count() FROM (SELECT id, arrayJoin([1, 2]) FROM posts);
--> 6
SELECT toTypeName(arrayJoin([1, 2]));
--> UInt8
--> UInt8
SELECT arrayJoin([1, 2]) + NULL;
--> \N
--> \N
SELECT 1 OR arrayJoin([1, 2]);
--> 1
--> 1
SELECT if(1, 'once', arrayJoin(['a', 'b']));
--> once

-- Unlike ClickHouse, a condition that can fail is not tried on a row that has no elements.
SELECT id FROM posts ARRAY JOIN votes AS vote WHERE intDiv(6, id - 2) > 0;
--> 3

-- Once it is joined, the name of a Nested column is the tuple of its elements.
SELECT part, part.size FROM (SELECT ['a', 'b'] AS `parts.name`, [[1], [2, 3]] AS `parts.size`) ARRAY JOIN parts AS part;
--> ('a',[1])	[1]
--> ('b',[2,3])	[2,3]
SELECT parts FROM (SELECT ['a', 'b'] AS `parts.name`, [1, 2] AS `parts.size`) ARRAY JOIN parts;
--> ('a',1)
--> ('b',2)
