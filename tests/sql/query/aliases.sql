CREATE TABLE items (id UInt8, price Int32, tax Int32, tags Array(String)) ORDER BY id;
INSERT INTO items VALUES (1, 100, 7, ['new']), (2, 40, 3, []), (3, 70, 9, ['old', 'rare']);

-- An alias is visible in every clause, and before the place that defines it.
SELECT price + tax AS gross FROM items WHERE gross > 100;
--> 107
SELECT gross * 2, price + tax AS gross FROM items WHERE id = 2;
--> 86	43
SELECT gross FROM items WHERE (price + tax AS gross) < 50;
--> 43
SELECT parity, count() FROM items GROUP BY id % 2 AS parity ORDER BY parity;
--> 0	1
--> 1	2
SELECT total FROM items HAVING (sum(price) AS total) > 0;
--> 210
SELECT cost FROM items ORDER BY -price AS cost LIMIT 1;
--> -100
SELECT id % 2 AS parity, id FROM items ORDER BY id DESC LIMIT 1 BY parity;
--> 1	3
--> 0	2
SELECT 2 AS wanted, id FROM items ORDER BY id LIMIT wanted;
--> 2	1
--> 2	2
SELECT id, price - tax AS net FROM items PREWHERE net < 50;
--> 2	37
SELECT (price AS p) + p, (p + 1 AS q) * q FROM items WHERE id = 2;
--> 80	1681
SELECT id + 1 AS next, other.price FROM items JOIN items AS other ON next = other.id ORDER BY next;
--> 2	40
--> 3	70

-- An alias hides a column of its name everywhere but in its own definition.
SELECT price * 2 AS price FROM items WHERE price = 80;
--> 80
SELECT -id AS id FROM items ORDER BY id;
--> -3
--> -2
--> -1
SELECT price * 2 AS price, price + 1 FROM items WHERE id = 1;
--> 200	201
SELECT id % 2 AS id, count() FROM items GROUP BY id ORDER BY id;
--> 0	1
--> 1	2
SELECT sum(price) AS price FROM items HAVING price > 200;
--> 210
SELECT sum(price) AS price FROM items WHERE price > 50;
--! ILLEGAL_AGGREGATION at `sum(price)`
SELECT max(price) AS price, min(price) FROM items;
--! ILLEGAL_AGGREGATION at `max(price)`
SELECT price * 2 AS price, items.price FROM items WHERE items.price = 40;
--> 80	40
SELECT 0 AS price, * FROM items WHERE id = 2 FORMAT TSVWithNames;
--> price	id	items.price	tax	tags
--> 0	2	40	3	[]

-- A setting lets the column win.
SELECT price * 2 AS price FROM items WHERE price = 40 SETTINGS prefer_column_name_to_alias = 1;
--> 80
SELECT max(price) AS price, min(price) FROM items SETTINGS prefer_column_name_to_alias = 1;
--> 100	40
SELECT -id AS id FROM items ORDER BY id SETTINGS prefer_column_name_to_alias = 1;
--> -1
--> -2
--> -3
SELECT price * 2 AS twice FROM items WHERE twice = 80 SETTINGS prefer_column_name_to_alias = 1;
--> 80

-- Where aliases name each other, each is followed until it comes back to itself, which is then the column.
SELECT tax AS price, price AS tax FROM items WHERE id = 1;
--> 100	7
SELECT tax + 1 AS price, price + 10 AS tax FROM items WHERE id = 1;
--> 111	18
SELECT price + 1 AS dear, dear AS price FROM items WHERE id = 2;
--> 41	41
SELECT one + 1 AS two, two + 1 AS one;
--! CYCLIC_ALIASES at `two`
SELECT again + 1 AS again;
--! UNKNOWN_IDENTIFIER at `again`

-- One alias has one meaning.
SELECT id + 1 AS next, id + 1 AS next FROM items WHERE id = 1;
--> 2	2
SELECT id + 1 AS next, id + 2 AS next FROM items;
--! MULTIPLE_EXPRESSIONS_FOR_ALIAS at `next`
SELECT id AS key FROM items WHERE (price AS key) > 0;
--! MULTIPLE_EXPRESSIONS_FOR_ALIAS at `key`
SELECT uniqExact(same) FROM (SELECT rand() AS drawn, drawn = drawn + 0 AS same FROM numbers(100));
--> 1

-- WITH names an expression for the whole query, subqueries included, but a subquery's own column comes first.
WITH price + tax AS gross SELECT max(gross) FROM items;
--> 107
WITH 50 AS floor, floor + 25 AS ceiling SELECT id FROM items WHERE price BETWEEN floor AND ceiling;
--> 3
WITH 50 AS floor SELECT * FROM (SELECT id FROM items WHERE price < floor);
--> 2
WITH 50 AS price SELECT price FROM items WHERE id = 1;
--> 50
WITH 50 AS price SELECT * FROM (SELECT price FROM items WHERE id = 1);
--> 100
WITH 1 AS level SELECT level, (WITH 2 AS level SELECT level), (SELECT level);
--> 1	2	1
WITH sum(price) AS unused SELECT id FROM items ORDER BY id;
--> 1
--> 2
--> 3
WITH 2 AS size SELECT count() FROM numbers(size);
--> 2
SELECT size, number FROM numbers(1 AS size);
--> 1	0

-- An alias inside a subquery stays there, unless it names a column of the result.
SELECT inner_name FROM (SELECT (price AS inner_name) + 1 AS outer_name FROM items);
--! UNKNOWN_IDENTIFIER at `inner_name`
SELECT price FROM (SELECT price AS cost FROM items);
--! UNKNOWN_IDENTIFIER at `price`
SELECT `plus(price, 1)` FROM (SELECT price + 1 FROM items WHERE id = 2);
--> 41

-- A subquery that gives a column through * and as an alias means the alias by that name.
SELECT kind FROM (SELECT *, 'changed' AS kind FROM (SELECT 'first' AS kind));
--> changed
SELECT price FROM (SELECT *, price + 1 AS price FROM items WHERE id = 2);
--> 41
SELECT kind FROM (SELECT upper(kind) AS kind, * FROM (SELECT materialize('first') AS kind));
--> FIRST

-- Unlike ClickHouse, which then takes the first of them if the inner query has no name.
SELECT kind FROM (SELECT *, upper(kind) AS kind FROM (SELECT materialize('first') AS kind));
--> FIRST

-- The parameter of a lambda hides columns and aliases, and the inner of two hides the outer.
SELECT arrayMap(price -> price + 1, [1, 2]), price FROM items WHERE id = 2;
--> [2,3]	40
SELECT 5 AS step, arrayMap(step -> step * 2, [1]), arrayMap(n -> n * step, [1]);
--> 5	[2]	[5]
SELECT arrayMap(n -> arrayMap(n -> n + 1, [n * 10]), [1, 2]);
--> [[11],[21]]
SELECT arrayMap(n -> arrayMap(m -> n + m, [10, 20]), [1, 2]);
--> [[11,21],[12,22]]
SELECT price + 1 AS dear, arrayMap(price -> price + dear, [1000]) FROM items WHERE id = 2;
--> 41	[1041]
SELECT arrayMap(price -> price + items.price, [1000]) FROM items WHERE id = 2;
--> [1040]
SELECT arrayMap(n -> (n + 1 AS next) * next, [1, 2]);
--> [4,9]
SELECT arrayMap(n -> n, [1]), n;
--! UNKNOWN_IDENTIFIER at `n`
SELECT arrayMap(pair -> pair.2, [(1, 'a'), (2, 'b')]);
--> ['a','b']

-- A lambda may have a name, and a function's name may stand for one.
WITH n -> n * 2 AS twice SELECT twice(4), arrayMap(twice, [1, 2]);
--> 8	[2,4]
WITH n -> n + tax AS taxed SELECT taxed(price) FROM items WHERE id = 1;
--> 107
WITH (a, b) -> a - b AS gap SELECT gap(1);
--! BAD_ARGUMENTS at `gap(1)`
SELECT arrayMap(upper, tags) FROM items WHERE id = 3;
--> ['OLD','RARE']

-- Elsewhere the name of a function is no value, so a misspelled column is reported as one.
SELECT count() FROM (SELECT 2024 AS Year) WHERE year = 2024;
--! UNKNOWN_IDENTIFIER at `year`
SELECT concat(lower, 'x');
--! UNKNOWN_IDENTIFIER at `lower`
SELECT length + 1 FROM (SELECT 4 AS length);
--> 5

-- Some functions of standard SQL need no brackets, and a column of that name comes first.
SELECT CURRENT_DATE = today(), current_timestamp - now() < 5, toTypeName(CURRENT_DATE - INTERVAL 1 DAY);
--> 1	1	Date
SELECT current_database, current_schema, CURRENT_USER = currentUser();
--> default	default	1
SELECT today + 1 FROM (SELECT 5 AS today);
--> 6

-- Unlike ClickHouse, a name that was more likely meant as a column is not taken for such a function.
SELECT user FROM items;
--! UNKNOWN_IDENTIFIER at `user`
SELECT today FROM (SELECT 5 AS Today);
--! UNKNOWN_IDENTIFIER at `today`

-- A branch that a constant rules out may name a column that is not there.
SELECT if(hasColumnInTable(currentDatabase(), 'items', 'discount'), discount, 0) FROM items WHERE id = 1;
--> 0
SELECT if(hasColumnInTable(currentDatabase(), 'items', 'tax'), tax, missing) FROM items WHERE id = 1;
--> 7
SELECT multiIf(0, missing, 1, id, missing) FROM items ORDER BY id;
--> 1
--> 2
--> 3
SELECT CASE WHEN 0 THEN missing ELSE 3 END;
--> 3
SELECT if(id > 9, missing, 0) FROM items;
--! UNKNOWN_IDENTIFIER at `missing`
SELECT toTypeName(if(1, id, 1000)) FROM items LIMIT 1;
--> UInt16

-- A column is found by its table's name, alias or database too.
SELECT items.id, default.items.price FROM items WHERE id = 1 FORMAT TSVWithNames;
--> id	price
--> 1	100
SELECT i.id, items.price FROM items AS i WHERE i.id = 1;
--> 1	100
SELECT other.id FROM items;
--! UNKNOWN_IDENTIFIER at `other.id`
SELECT sub.cost FROM (SELECT price AS cost FROM items WHERE id = 1) AS sub;
--> 100
SELECT second FROM (SELECT 1, 2) AS pair (first, second);
--> 2
SELECT `unit price`, "order" FROM (SELECT 1 AS "unit price", 2 AS `order`);
--> 1	2
SELECT ID FROM items;
--! UNKNOWN_IDENTIFIER at `ID`
SELECT 1 AS $cost$net$ FORMAT TSVWithNames;
--> $cost$net$
--> 1
