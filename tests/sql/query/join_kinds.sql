CREATE TABLE cities (id UInt8, city String, land UInt8) ORDER BY id;
INSERT INTO cities VALUES (1, 'Oslo', 10), (2, 'Rome', 20), (3, 'Bari', 20), (4, 'Lima', 30);
CREATE TABLE tongues (land UInt8, tongue String) ORDER BY (land, tongue);
INSERT INTO tongues VALUES (10, 'nb'), (10, 'nn'), (20, 'it'), (40, 'fi');
CREATE TABLE nobody (land UInt8, tongue String) ENGINE = Memory;

-- ALL joins give every pair that matches, and the outer ones add the other rows of their sides.
SELECT city, tongue FROM cities INNER JOIN tongues USING (land) ORDER BY ALL;
--> Bari	it
--> Oslo	nb
--> Oslo	nn
--> Rome	it
SELECT city, tongue FROM cities LEFT OUTER JOIN tongues USING (land) ORDER BY ALL;
--> Bari	it
--> Lima	
--> Oslo	nb
--> Oslo	nn
--> Rome	it
SELECT city, tongue FROM cities ALL RIGHT JOIN tongues USING (land) ORDER BY ALL;
--> 	fi
--> Bari	it
--> Oslo	nb
--> Oslo	nn
--> Rome	it
SELECT city, tongue FROM cities FULL ALL JOIN tongues USING (land) ORDER BY ALL;
--> 	fi
--> Bari	it
--> Lima	
--> Oslo	nb
--> Oslo	nn
--> Rome	it
SELECT count() FROM cities GLOBAL JOIN tongues USING (land);
--> 4
SELECT count() FROM cities CROSS JOIN tongues;
--> 16
SELECT count() FROM cities, tongues, numbers(3) AS thrice;
--> 48
SELECT city, tongue FROM cities, tongues WHERE cities.land = tongues.land AND id = 2;
--> Rome	it
SELECT city, tongue FROM cities NATURAL JOIN tongues WHERE id > 1 ORDER BY ALL;
--> Bari	it
--> Rome	it

-- ANY takes one match for each row of its side, and an inner one takes one pair for each key.
SELECT city, tongue FROM cities ANY LEFT JOIN tongues USING (land) ORDER BY ALL;
--> Bari	it
--> Lima	
--> Oslo	nb
--> Rome	it
SELECT city, tongue FROM cities ANY RIGHT JOIN tongues USING (land) ORDER BY ALL;
--> 	fi
--> Oslo	nb
--> Oslo	nn
--> Rome	it
SELECT land FROM cities ANY INNER JOIN tongues USING (land) ORDER BY ALL;
--> 10
--> 20
SELECT count() FROM cities LEFT JOIN tongues USING (land) SETTINGS join_default_strictness = 'ANY';
--> 4
SELECT count() FROM cities ALL LEFT JOIN tongues USING (land) SETTINGS join_default_strictness = 'ANY';
--> 5
SELECT city FROM cities ANY INNER JOIN tongues USING (land) ORDER BY ALL SETTINGS any_join_distinct_right_table_keys = 1;
--> Bari
--> Oslo
--> Rome
SELECT city, tongue FROM cities ANY LEFT JOIN tongues ON cities.land = tongues.land AND tongue != 'nb' WHERE id = 1;
--> Oslo	nn
SELECT city FROM cities ANY FULL JOIN tongues USING (land);
--! NOT_IMPLEMENTED at `ANY FULL JOIN`

-- A condition on the right side of an ANY join sees the match that was taken, and cannot choose another.
SELECT count() FROM cities ANY LEFT JOIN tongues USING (land) WHERE tongue = 'nn';
--> 0

-- SEMI keeps each row that has a match once, and ANTI those that have none.
SELECT city FROM cities LEFT SEMI JOIN tongues USING (land) ORDER BY ALL;
--> Bari
--> Oslo
--> Rome
SELECT tongue FROM cities RIGHT SEMI JOIN tongues USING (land) ORDER BY ALL;
--> it
--> nb
--> nn
SELECT city, tongue FROM cities LEFT ANTI JOIN tongues USING (land);
--> Lima	
SELECT city, tongue FROM cities RIGHT ANTI JOIN tongues USING (land);
--> 	fi
SELECT city FROM cities SEMI JOIN tongues ON cities.land = tongues.land AND tongue = 'nn';
--> Oslo
SELECT city FROM cities ANTI JOIN tongues ON cities.land = tongues.land AND tongue = 'nn' ORDER BY ALL;
--> Bari
--> Lima
--> Rome
SELECT city, tongue FROM cities LEFT SEMI JOIN tongues USING (land) WHERE id = 2;
--> Rome	it
SELECT city FROM cities FULL SEMI JOIN tongues USING (land);
--! SYNTAX_ERROR at `FULL SEMI JOIN`

-- Under join_use_nulls the columns of a side that may be missing are Nullable, and no others.
SELECT city, tongue FROM cities LEFT JOIN tongues USING (land) WHERE id = 4 SETTINGS join_use_nulls = 1;
--> Lima	\N
SELECT city, tongue FROM cities RIGHT JOIN tongues USING (land) WHERE land = 40 SETTINGS join_use_nulls = 1;
--> \N	fi
SELECT city, tongue FROM cities LEFT ANTI JOIN tongues USING (land) SETTINGS join_use_nulls = 1;
--> Lima	\N
SELECT city, tongue FROM cities RIGHT ANTI JOIN tongues USING (land) SETTINGS join_use_nulls = 1;
--> \N	fi
SELECT DISTINCT toTypeName(city), toTypeName(tongue) FROM cities JOIN tongues USING (land) SETTINGS join_use_nulls = 1;
--> String	String
SELECT DISTINCT toTypeName(city), toTypeName(tongue) FROM cities LEFT JOIN tongues USING (land) SETTINGS join_use_nulls = 1;
--> String	Nullable(String)
SELECT DISTINCT toTypeName(city), toTypeName(tongue) FROM cities FULL JOIN tongues USING (land) SETTINGS join_use_nulls = 1;
--> Nullable(String)	Nullable(String)
SELECT DISTINCT toTypeName(city), toTypeName(tongue) FROM cities LEFT SEMI JOIN tongues USING (land) SETTINGS join_use_nulls = 1;
--> String	Nullable(String)
SELECT count(), count(tongue) FROM cities LEFT JOIN tongues USING (land) SETTINGS join_use_nulls = 1;
--> 5	4
SELECT city FROM cities LEFT JOIN tongues USING (land) WHERE tongue IS NULL SETTINGS join_use_nulls = 1;
--> Lima
SELECT list FROM cities LEFT JOIN (SELECT 10 AS land, [1] AS list) AS lists USING (land) WHERE id = 4 SETTINGS join_use_nulls = 1;
--> []

-- A constant or computed column of a missing row is a default too.
SELECT city, mark FROM cities LEFT JOIN (SELECT 10 AS land, 'x' AS mark) AS marks USING (land) WHERE id < 3 ORDER BY ALL;
--> Oslo	x
--> Rome	
SELECT next FROM cities LEFT JOIN (SELECT land, land + 1 AS next FROM tongues) AS other USING (land) WHERE id = 4;
--> 0
SELECT day, kind FROM cities LEFT JOIN (SELECT 9 AS land, today() AS day, 'b'::Enum('a' = 3, 'b' = 4) AS kind) AS other USING (land) LIMIT 1;
--> 1970-01-01	a

-- A side with no rows.
SELECT count() FROM cities JOIN nobody USING (land);
--> 0
SELECT count() FROM cities LEFT JOIN nobody USING (land);
--> 4
SELECT count() FROM cities RIGHT JOIN nobody USING (land);
--> 0
SELECT count() FROM nobody FULL JOIN cities USING (land);
--> 4
SELECT count() FROM nobody RIGHT ANTI JOIN cities USING (land);
--> 4
SELECT count() FROM cities LEFT SEMI JOIN nobody USING (land);
--> 0
SELECT count() FROM cities CROSS JOIN nobody;
--> 0

-- PASTE pairs rows by position, for as long as both sides have some.
SELECT * FROM (SELECT city FROM cities ORDER BY city) AS names PASTE JOIN (SELECT number FROM numbers(4)) AS counted;
--> Bari	0
--> Lima	1
--> Oslo	2
--> Rome	3
SELECT * FROM (SELECT number AS up FROM numbers(5)) AS long PASTE JOIN (SELECT 9 - number AS down FROM numbers(2)) AS short;
--> 0	9
--> 1	8

-- ASOF takes the nearest match on the side that its inequality names.
CREATE TABLE trades (stock String, at UInt32) ORDER BY at;
INSERT INTO trades VALUES ('a', 5), ('a', 20), ('a', 27), ('b', 20);
CREATE TABLE quotes (stock String, at UInt32, bid UInt8) ORDER BY at;
INSERT INTO quotes VALUES ('a', 10, 1), ('a', 20, 2), ('a', 30, 3);
SELECT t.at, bid FROM trades AS t ASOF JOIN quotes AS q ON t.stock = q.stock AND t.at >= q.at ORDER BY ALL;
--> 20	2
--> 27	2
SELECT t.at, bid FROM trades AS t ASOF JOIN quotes AS q ON t.stock = q.stock AND t.at > q.at ORDER BY ALL;
--> 20	1
--> 27	2
SELECT t.at, bid FROM trades AS t ASOF JOIN quotes AS q ON t.stock = q.stock AND t.at <= q.at ORDER BY ALL;
--> 5	1
--> 20	2
--> 27	3
SELECT t.at, bid FROM trades AS t ASOF JOIN quotes AS q ON t.stock = q.stock AND t.at < q.at ORDER BY ALL;
--> 5	1
--> 20	3
--> 27	3
SELECT t.at, bid FROM trades AS t ASOF JOIN quotes AS q ON q.at <= t.at AND q.stock = t.stock ORDER BY ALL;
--> 20	2
--> 27	2
SELECT stock, at, quotes.at, bid FROM trades ASOF LEFT JOIN quotes USING (stock, at) ORDER BY ALL;
--> a	5	0	0
--> a	20	20	2
--> a	27	20	2
--> b	20	0	0
SELECT bid FROM trades ASOF LEFT JOIN quotes USING (stock, at) WHERE stock = 'b' SETTINGS join_use_nulls = 1;
--> \N
SELECT at FROM trades ASOF JOIN quotes USING (stock, at) WHERE bid = 1;
SELECT t.at, bid FROM trades AS t ASOF JOIN quotes AS q ON t.stock = q.stock AND t.at / 2 >= q.at / 1 ORDER BY ALL;
--> 20	1
--> 27	1
SELECT bid FROM trades AS t ASOF JOIN quotes AS q ON t.stock = q.stock;
--! INVALID_JOIN_ON_EXPRESSION at `ASOF JOIN`
SELECT bid FROM trades AS t ASOF JOIN quotes AS q ON t.stock = q.stock AND t.at > q.at AND t.at < q.bid;
--! INVALID_JOIN_ON_EXPRESSION at `ASOF JOIN`
SELECT bid FROM trades ASOF RIGHT JOIN quotes USING (stock, at);
--! NOT_IMPLEMENTED at `ASOF RIGHT JOIN`

-- Keys of 256 bits have an order, and a semi join needs no type that holds both of its keys.
SELECT r.at FROM (SELECT 1 AS key, toInt256(5) AS at) AS l ASOF JOIN (SELECT 1 AS key, toInt256(arrayJoin([-7, 4, 6])) AS at) AS r ON l.key = r.key AND l.at >= r.at;
--> 4
SELECT count() FROM (SELECT toInt64(arrayJoin([-1, 1])) AS number) AS l SEMI LEFT JOIN numbers(3) AS r USING number;
--> 1
