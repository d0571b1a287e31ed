CREATE TABLE codes (n Nullable(Int16), word String) ENGINE = Memory;
INSERT INTO codes VALUES (1, 'one'), (2, 'two'), (NULL, 'none');
CREATE TABLE wanted (n UInt8) ENGINE = Memory;
INSERT INTO wanted VALUES (2), (2), (9);

-- The right side is a list, an array, one value, an alias, a subquery or a table.
SELECT word FROM codes WHERE n IN (2, 3);
--> two
SELECT word FROM codes WHERE n IN [2, 3];
--> two
SELECT word FROM codes WHERE n IN 2;
--> two
SELECT word FROM codes WHERE n IN (1 + 1, length('abc'));
--> two
WITH (2, 3) AS list SELECT word FROM codes WHERE n IN list;
--> two
WITH range(2) AS list SELECT word FROM codes WHERE n IN list;
--> one
SELECT word FROM codes WHERE n IN (SELECT n FROM wanted);
--> two
SELECT word FROM codes WHERE n IN wanted;
--> two
SELECT word FROM codes WHERE n GLOBAL NOT IN default.wanted;
--> one
WITH picked AS (SELECT 1) SELECT word FROM codes WHERE n IN picked;
--> one
SELECT 1 IN (), 1 NOT IN [], 1 IN (SELECT 1 WHERE 0);
--> 0	1	0
SELECT 1 IN missing;
--! UNKNOWN_TABLE at `missing`

-- NULL on the left gives NULL, and on the right is passed over, so NOT IN still gives rows.
SELECT n IN (1, NULL), n NOT IN (1, NULL) FROM codes;
--> 1	0
--> 0	1
--> \N	\N
SELECT n FROM wanted WHERE n NOT IN (SELECT n FROM codes);
--> 9
SELECT NULL IN (1), NULL IN (NULL), NULL IN (SELECT NULL);
--> \N	\N	\N
SELECT word FROM codes WHERE NOT (n IN (1));
--> two

-- Under transform_null_in, NULL is a value like any other.
SELECT n IN (1, NULL), n NOT IN (1) FROM codes SETTINGS transform_null_in = 1;
--> 1	0
--> 0	1
--> 1	1
SELECT word FROM codes WHERE n IN (SELECT NULL) SETTINGS transform_null_in = 1;
--> none
SELECT NULL IN (1, 2), NULL IN (1, NULL) SETTINGS transform_null_in = 1;
--> 0	1
SELECT (n, 1) IN ((NULL, 1), (5, 5)) FROM codes SETTINGS transform_null_in = 1;
--> 0
--> 0
--> 1

-- A member that the left type cannot hold matches nothing.
SELECT count() FROM wanted WHERE n IN (258, -254);
--> 0
SELECT count() FROM wanted WHERE n IN (2.5, 9.0);
--> 1
SELECT count() FROM wanted WHERE n IN (SELECT 258);
--> 0
SELECT toDate('2024-05-01') IN ('2024-05-01', '2024-05-02');
--> 1
SELECT 'b'::Enum('a' = 1, 'b' = 2) AS letter, letter IN ('b'), letter IN (2), letter IN ('a');
--> b	1	1	0
SELECT toDecimal32(1.5, 1) IN (1.5, 2), toFixedString('a', 2) IN ('a');
--> 1	1
SELECT count() FROM wanted WHERE n IN ('two');
--! TYPE_MISMATCH at `n IN ('two')`

-- Tuples match element by element, against tuples or against the columns of a subquery.
SELECT word FROM codes WHERE (n, word) IN ((1, 'two'), (2, 'two'));
--> two
SELECT word FROM codes WHERE (n, word) IN (1, 'one');
--> one
SELECT word FROM codes WHERE (n, word) IN (SELECT n, 'two' FROM wanted);
--> two
SELECT word FROM codes WHERE (n, word) IN (SELECT (toNullable(n), 'two') FROM wanted);
--> two
SELECT (n, word) IN (SELECT n, word FROM codes) FROM codes;
--> 1
--> 1
--> 0
SELECT (n, word) IN (SELECT (n, word) FROM codes) FROM codes;
--> 1
--> 1
--> 1
SELECT (1, NULL) IN ((1, NULL), (2, 3));
--> 0
SELECT [1, 2] IN ([1], [1, 2]), [3] IN ([1], []);
--> 1	0
SELECT (1, 2) IN (SELECT 1);
--! NUMBER_OF_COLUMNS_DOESNT_MATCH at `(1, 2) IN (SELECT 1)`
SELECT (1, 2) IN ((1, 2, 3), (4, 5, 6));
--! INCORRECT_ELEMENT_OF_SET at `(1, 2) IN ((1, 2, 3), (4, 5, 6))`

-- Members may be columns.
SELECT 2 IN (n, 5), n IN (length(word) - 2, 7) FROM codes;
--> 0	1
--> 1	0
--> 0	\N
SELECT toDate('2024-05-01') IN (materialize('2024-05-01'), 'x' || word), 'one' IN (n, word) FROM codes;
--> 1	1
--> 1	0
--> 1	0
SELECT 1 IN [number, number + 1] FROM numbers(3);
--> 1
--> 1
--> 0
SELECT number IN range(number * 2) FROM numbers(2);
--> 0
--> 1

-- IN is a value in any clause.
SELECT countIf(n IN wanted), sum(n IN (SELECT 1)) FROM codes;
--> 1	1
SELECT word FROM codes ORDER BY n IN wanted DESC LIMIT 1;
--> two
SELECT arrayFilter(code -> code IN (SELECT n FROM wanted), [1, 2, 9]);
--> [2,9]
SELECT word FROM codes WHERE n IN (SELECT n - 1 FROM wanted WHERE n IN (SELECT n FROM codes));
--> one

-- ANY and ALL compare with every row of a subquery.
SELECT 2 = ANY (SELECT n FROM wanted), 2 != ALL (SELECT n FROM wanted);
--> 1	0
SELECT 2 = ALL (SELECT n FROM wanted), 2 = ALL (SELECT n FROM wanted WHERE n < 9), 2 != ANY (SELECT n FROM wanted);
--> 0	1	1
SELECT 5 > ANY (SELECT n FROM wanted), 5 > ALL (SELECT n FROM wanted), 9 >= ALL (SELECT n FROM wanted);
--> 1	0	1
SELECT 5 < ANY (SELECT n FROM wanted), 2 < ALL (SELECT n FROM wanted), 2 <= ALL (SELECT n FROM wanted);
--> 1	0	1

-- Integers have one zero, which both zeros of a float find.
SELECT -0. IN (SELECT 0), 0. IN (SELECT 0), -0. IN (SELECT 1), -0. IN (SELECT 0.);
--> 1	1	0	0
