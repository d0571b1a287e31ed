CREATE TABLE bills (id UInt8, net Int32, fee Int32, note String, tax Int32 MATERIALIZED intDiv(net, 10), gross Int32 ALIAS net + tax) ORDER BY id;
INSERT INTO bills VALUES (1, 100, 5, 'a'), (2, 20, 50, 'bc');
CREATE TABLE payers (id UInt8, name String, initial String MATERIALIZED left(name, 1)) ENGINE = Memory;
INSERT INTO payers VALUES (1, 'Ida');

-- An asterisk leaves out computed and virtual columns, unless a setting asks for the computed ones.
SELECT * FROM bills WHERE id = 1 FORMAT TSVWithNames;
--> id	net	fee	note
--> 1	100	5	a
SELECT *, tax, gross FROM bills WHERE id = 1;
--> 1	100	5	a	10	110
SELECT * FROM bills WHERE id = 1 SETTINGS asterisk_include_materialized_columns = 1;
--> 1	100	5	a	10
SELECT * FROM bills WHERE id = 1 SETTINGS asterisk_include_alias_columns = 1;
--> 1	100	5	a	110
SELECT * FROM payers;
--> 1	Ida
SELECT tax FROM (SELECT * FROM bills);
--! UNKNOWN_IDENTIFIER at `tax`
SELECT *;
--> 0
SELECT *, * FROM payers;
--> 1	Ida	1	Ida

-- A pattern takes computed columns too, but no virtual ones.
SELECT COLUMNS('t') FROM bills WHERE id = 1 FORMAT TSVWithNames;
--> net	note	tax
--> 100	a	10
SELECT COLUMNS('^(tax|gross)$') FROM bills WHERE id = 1;
--> 10	110
SELECT COLUMNS('^i') FROM payers FORMAT TSVWithNames;
--> id	initial
--> 1	I
SELECT id, COLUMNS('^_') FROM bills WHERE id = 1;
--> 1
SELECT COLUMNS('nothing') FROM bills;
--! EMPTY_LIST_OF_COLUMNS_QUERIED
SELECT COLUMNS('(') FROM bills;
--! CANNOT_COMPILE_REGEXP at `COLUMNS('(')`
SELECT COLUMNS('ss$') FROM merge('^bills$') WHERE id = 1;
--> 110
SELECT COLUMNS(fee, id) FROM bills WHERE id = 1;
--> 5	1
SELECT COLUMNS(fee, missing) FROM bills;
--! UNKNOWN_IDENTIFIER at `missing`

-- LIKE after an asterisk picks columns by name.
SELECT * LIKE 'n%' FROM bills WHERE id = 1 FORMAT TSVWithNames;
--> net	note
--> 100	a
SELECT * LIKE '_e_' FROM bills WHERE id = 1 FORMAT TSVWithNames;
--> net	fee
--> 100	5
SELECT * ILIKE 'NAME' FROM payers;
--> Ida
SELECT * LIKE 'a.b' FROM (SELECT 1 AS `a.b`, 2 AS axb);
--> 1
SELECT * LIKE 'a\\_b' FROM (SELECT 1 AS a_b, 2 AS axb);
--> 1

-- With a table's name, they take only that table's columns.
SELECT payers.* FROM bills JOIN payers ON bills.id = payers.id FORMAT TSVWithNames;
--> payers.id	name
--> 1	Ida
SELECT b.*, p.name FROM bills AS b JOIN payers AS p USING (id);
--> 1	100	5	a	Ida
SELECT p.COLUMNS('^n') FROM bills AS b JOIN payers AS p USING (id);
--> Ida
SELECT p.COLUMNS(id) FROM bills AS b, payers AS p WHERE b.id = 2;
--> 1
SELECT missing.* FROM bills;
--! UNKNOWN_IDENTIFIER at `missing.*`

-- As arguments and keys, they stand for several.
SELECT tuple(*) FROM payers;
--> (1,'Ida')
SELECT arraySum([COLUMNS('^(net|fee|tax)$')]) FROM bills ORDER BY id;
--> 115
--> 72
SELECT plus(COLUMNS('e[te]')) FROM bills ORDER BY id;
--> 105
--> 70
SELECT count(*), uniqExact(*) FROM bills;
--> 2	2
SELECT *, count() FROM payers GROUP BY *;
--> 1	Ida	1
SELECT arrayMap(n -> *, [1, 2]) FROM (SELECT 7);
--> [7,7]

-- EXCEPT drops columns by name or by pattern, and with STRICT they must be there.
SELECT * EXCEPT note FROM bills WHERE id = 1;
--> 1	100	5
SELECT * EXCEPT (id, note) FROM bills WHERE id = 1;
--> 100	5
SELECT * EXCEPT ('^n') FROM bills WHERE id = 1;
--> 1	5
SELECT * EXCEPT (missing) FROM payers;
--> 1	Ida
SELECT * EXCEPT STRICT (missing) FROM payers;
--! BAD_ARGUMENTS at `missing`
SELECT * EXCEPT (id, name) FROM payers;
--! EMPTY_LIST_OF_COLUMNS_QUERIED
SELECT * EXCEPT (id) FROM bills JOIN payers ON bills.id = payers.id;
--> 100	5	a	Ida
SELECT * EXCEPT (id) FROM bills WHERE id = 2;
--> 20	50	bc

-- REPLACE gives a column another value in its place, computed from the columns as they were.
SELECT * REPLACE (upper(note) AS note) FROM bills WHERE id = 2 FORMAT TSVWithNames;
--> id	net	fee	note
--> 2	20	50	BC
SELECT * REPLACE (fee AS net, net AS fee) FROM bills WHERE id = 1;
--> 1	5	100	a
SELECT * REPLACE (1 AS missing) FROM payers;
--> 1	Ida
SELECT * REPLACE STRICT (1 AS missing) FROM payers;
--! BAD_ARGUMENTS at `missing`
SELECT * REPLACE (0 AS id) REPLACE (9 AS id) FROM payers;
--> 0	Ida

-- The name has the new value in the other clauses too, but not with its table's name, in a lambda or in ON.
SELECT * REPLACE (fee AS net) FROM bills WHERE net = 50;
--> 2	50	50	bc
SELECT * REPLACE (net * 2 AS net) FROM bills PREWHERE net = 40;
--> 2	40	50	bc
SELECT * REPLACE (-id AS id) FROM bills ORDER BY id;
--> -2	20	50	bc
--> -1	100	5	a
SELECT COLUMNS(id) REPLACE (id * 0 AS id), count() FROM bills GROUP BY id HAVING id = 0;
--> 0	2
SELECT COLUMNS(id) REPLACE (id * 10 AS id), sum(id) OVER () FROM bills ORDER BY 1;
--> 10	30
--> 20	30
SELECT COLUMNS(id) REPLACE (id * 0 AS id), count() OVER same FROM bills WINDOW same AS (PARTITION BY id);
--> 0	2
--> 0	2
SELECT id + 1, COLUMNS(id) REPLACE (id * 10 AS id), id + 2 FROM payers;
--> 2	10	12
SELECT * REPLACE (fee AS net) FROM bills WHERE bills.net = 20;
--> 2	50	50	bc
SELECT * REPLACE (id * 0 AS id) FROM payers WHERE arrayExists(n -> n = id, [1]);
--> 0	Ida
SELECT * EXCEPT (id) REPLACE (0 AS id) FROM payers WHERE id = 1;
--> Ida
SELECT * REPLACE (id * 0 AS id) FROM payers JOIN (SELECT 1 AS key) AS wanted ON id = key;
--> 0	Ida	1

-- APPLY calls a function or a lambda on each, and names the columns after the call.
SELECT COLUMNS('e[te]') APPLY sum FROM bills FORMAT TSVWithNames;
--> sum(net)	sum(fee)
--> 120	55
SELECT * APPLY toString APPLY length FROM payers FORMAT TSVWithNames;
--> length(toString(id))	length(toString(name))
--> 1	3
SELECT COLUMNS('e[te]') APPLY n -> n + id FROM bills WHERE id = 2 FORMAT TSVWithNames;
--> plus(net, id)	plus(fee, id)
--> 22	52
SELECT COLUMNS('e[te]') APPLY quantileExact(0) FROM bills;
--> 20	5
SELECT COLUMNS('e[te]') APPLY (max, 'most_') FROM bills FORMAT TSVWithNames;
--> most_net	most_fee
--> 100	50
SELECT * REPLACE (id + 1 AS id) APPLY toString FROM payers FORMAT TSVWithNames;
--> toString(plus(id, 1))	toString(name)
--> 2	Ida

-- A column that has been given another value is no longer picked by its name.
SELECT * EXCEPT (name) APPLY toString FROM payers;
--> 1
SELECT * APPLY toString EXCEPT (name) FROM payers;
--> 1	Ida
SELECT * APPLY toString EXCEPT ('a') FROM payers;
--> 1	Ida
SELECT * APPLY toString REPLACE ('x' AS name) FROM payers;
--> 1	Ida
SELECT * REPLACE ('x' AS name) EXCEPT (name) FROM payers;
--> 1	x
SELECT * APPLY toString EXCEPT STRICT (name) FROM payers;
--! BAD_ARGUMENTS at `name`

-- A tuple is taken apart by an asterisk or by untuple.
SELECT spot.* FROM (SELECT CAST((1, 2) AS Tuple(x UInt8, y UInt8)) AS spot) FORMAT TSVWithNames;
--> spot.x	spot.y
--> 1	2
SELECT spot.* EXCEPT (x) FROM (SELECT CAST((1, 2) AS Tuple(x UInt8, y UInt8)) AS spot);
--> 2
SELECT spot.COLUMNS(y) FROM (SELECT CAST((1, 2) AS Tuple(x UInt8, y UInt8)) AS spot);
--> 2
SELECT untuple((id, name)) AS part FROM payers FORMAT TSVWithNames;
--> part.1	part.2
--> 1	Ida
SELECT plus(untuple((3, 4)));
--> 7
SELECT untuple(id) FROM payers;
--! ILLEGAL_TYPE_OF_ARGUMENT at `untuple(id)`
SELECT number FROM numbers(untuple((5, 2)));
--> 5
--> 6

-- Unlike ClickHouse, which refuses it, a pattern may give several keys of ORDER BY.
SELECT id FROM bills ORDER BY COLUMNS('^(net|note)$');
--> 2
--> 1
