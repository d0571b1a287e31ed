CREATE TABLE teams (id UInt8, name String, budget Int32) ORDER BY id;
INSERT INTO teams VALUES (1, 'red', 50), (2, 'blue', 5), (3, 'grey', 0);
CREATE TABLE staff (team Nullable(UInt8), person String, pay Int32) ORDER BY person;
INSERT INTO staff VALUES (1, 'Ann', 10), (1, 'Bob', 30), (2, 'Cat', 20), (NULL, 'Dan', 40);

-- A subquery of one row is a value, which is Nullable, and a tuple if it has several columns.
SELECT (SELECT max(pay) FROM staff) AS most, toTypeName(most);
--> 40	Nullable(Int32)
SELECT (SELECT min(pay), max(pay) FROM staff);
--> (10,40)
SELECT (SELECT min(pay) AS least, max(pay) AS most FROM staff).most;
--> 40
SELECT (SELECT pay FROM staff WHERE 0);
--> \N
SELECT (SELECT groupArray(id) FROM teams)[2];
--> 2
SELECT (SELECT (SELECT (SELECT 1) + 1) + 1);
--> 3
SELECT (SELECT pay FROM staff);
--! INCORRECT_RESULT_OF_SCALAR_SUBQUERY at `(SELECT pay FROM staff)`
SELECT (SELECT [pay] FROM staff WHERE 0);
--! INCORRECT_RESULT_OF_SCALAR_SUBQUERY at `(SELECT [pay] FROM staff WHERE 0)`

-- It is a constant, so it may stand where one is needed.
SELECT count() FROM numbers(assumeNotNull((SELECT count() FROM teams)));
--> 3
SELECT person FROM staff WHERE pay > (SELECT avg(pay) FROM staff) ORDER BY person;
--> Bob
--> Dan
SELECT pay > (SELECT 15) AS high, count() FROM staff GROUP BY high ORDER BY high;
--> 0	1
--> 1	3
SELECT arrayMap(n -> n + (SELECT count() FROM teams), [1]);
--> [4]
WITH (SELECT sum(pay) FROM staff) AS total SELECT pay / total FROM staff WHERE person = 'Ann';
--> 0.1
SELECT (SELECT rand64()) = (SELECT rand64());
--> 1

-- EXISTS tells whether there is a row, whatever it holds.
SELECT EXISTS (SELECT NULL), EXISTS (SELECT 1 FROM staff WHERE pay > 99), NOT EXISTS (SELECT 1 LIMIT 0);
--> 1	0	1
SELECT EXISTS (SELECT count() FROM staff WHERE 0);
--> 1
SELECT EXISTS (SELECT 1 FROM system.numbers);
--> 1

-- A subquery may name the columns of the query around it.
SELECT name FROM teams WHERE EXISTS (SELECT 1 FROM staff WHERE team = id) ORDER BY name;
--> blue
--> red
SELECT name FROM teams WHERE NOT EXISTS (SELECT 1 FROM staff WHERE staff.team = teams.id);
--> grey
SELECT name FROM teams WHERE EXISTS (SELECT 1 FROM staff WHERE team = id AND pay > budget);
--> blue
SELECT name FROM teams WHERE EXISTS (SELECT 1 FROM staff WHERE pay < budget);
--> red
SELECT name FROM teams WHERE budget = 0 OR EXISTS (SELECT 1 FROM staff WHERE team = id AND pay = 20) ORDER BY name;
--> blue
--> grey
SELECT name, EXISTS (SELECT 1 FROM staff WHERE team = id) FROM teams ORDER BY id;
--> red	1
--> blue	1
--> grey	0
SELECT person FROM staff WHERE NOT EXISTS (SELECT 1 FROM teams WHERE id = team);
--> Dan
SELECT name FROM teams WHERE EXISTS (SELECT 1 FROM staff WHERE team = id GROUP BY team HAVING count() > 1);
--> red
SELECT name, (SELECT sum(pay) FROM staff WHERE team = id) FROM teams ORDER BY id;
--> red	40
--> blue	20
--> grey	\N
SELECT name, (SELECT max(pay) FROM staff WHERE pay < budget) FROM teams ORDER BY id;
--> red	40
--> blue	\N
--> grey	\N
SELECT person FROM staff AS own WHERE pay = (SELECT max(pay) FROM staff AS peer WHERE peer.team = own.team) ORDER BY person;
--> Bob
--> Cat
SELECT person, (SELECT name FROM teams WHERE id = team) FROM staff ORDER BY person;
--> Ann	red
--> Bob	red
--> Cat	blue
--> Dan	\N
SELECT (SELECT budget + 1) FROM teams ORDER BY id;
--> 51
--> 6
--> 1
SELECT (SELECT min(pay) FROM staff WHERE team = id) + (SELECT max(pay) FROM staff WHERE team = id) FROM teams ORDER BY id;
--> 40
--> 40
--> \N

-- Its own columns come first, and a table's name reaches past them.
SELECT count() FROM teams WHERE EXISTS (SELECT 1 FROM teams AS other WHERE id = 1 AND budget = 50);
--> 3
SELECT name FROM teams AS own WHERE EXISTS (SELECT 1 FROM teams AS other WHERE other.budget > own.budget) ORDER BY name;
--> blue
--> grey
SELECT name FROM teams WHERE EXISTS (SELECT 1 FROM staff WHERE team = missing);
--! UNKNOWN_IDENTIFIER at `missing`

-- A subquery in FROM does not see the tables beside it.
SELECT * FROM teams, (SELECT pay FROM staff WHERE team = teams.id) AS own;
--! UNKNOWN_IDENTIFIER at `teams.id`

-- Unlike ClickHouse, a count over no rows is 0 and not NULL.
SELECT name, (SELECT count() FROM staff WHERE team = id) FROM teams ORDER BY id;
--> red	2
--> blue	1
--> grey	0

-- Unlike ClickHouse, which refuses it, such a subquery may be a UNION.
SELECT name FROM teams WHERE EXISTS (SELECT 1 FROM staff WHERE team = id AND pay = 20 UNION ALL SELECT 1 WHERE id = 3) ORDER BY name;
--> blue
--> grey

-- Unlike ClickHouse, which takes any of them, several rows where one value is needed are an error here too.
SELECT (SELECT person FROM staff WHERE team = id) FROM teams;
--! INCORRECT_RESULT_OF_SCALAR_SUBQUERY
