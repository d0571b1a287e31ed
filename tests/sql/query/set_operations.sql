CREATE VIEW left_bag AS SELECT arrayJoin([1, 1, 1, 2, 3, NULL, NULL]) AS n;
CREATE VIEW right_bag AS SELECT arrayJoin([1, 1, 3, 3, 4, NULL]) AS n;

-- ALL keeps as many copies as the operation leaves, DISTINCT one, and NULL equals NULL.
SELECT count() FROM (SELECT n FROM left_bag UNION ALL SELECT n FROM right_bag);
--> 13
SELECT * FROM (SELECT n FROM left_bag UNION DISTINCT SELECT n FROM right_bag) ORDER BY n;
--> 1
--> 2
--> 3
--> 4
--> \N
SELECT * FROM (SELECT n FROM left_bag INTERSECT ALL SELECT n FROM right_bag) ORDER BY n;
--> 1
--> 1
--> 3
--> \N
SELECT * FROM (SELECT n FROM left_bag INTERSECT DISTINCT SELECT n FROM right_bag) ORDER BY n;
--> 1
--> 3
--> \N
SELECT * FROM (SELECT n FROM left_bag EXCEPT ALL SELECT n FROM right_bag) ORDER BY n;
--> 1
--> 2
--> \N
SELECT * FROM (SELECT n FROM left_bag EXCEPT DISTINCT SELECT n FROM right_bag) ORDER BY n;
--> 2
SELECT * FROM (SELECT n FROM right_bag EXCEPT SELECT n FROM left_bag) ORDER BY n;
--> 3
--> 4
SELECT count() FROM (SELECT n FROM left_bag EXCEPT SELECT n FROM right_bag WHERE 0);
--> 7
SELECT count() FROM (SELECT n FROM left_bag INTERSECT SELECT n FROM right_bag WHERE 0);
--> 0

-- Without either word, a setting decides.
SELECT 1 UNION SELECT 1;
--! EXPECTED_ALL_OR_DISTINCT at `UNION`
SELECT 1 UNION SELECT 1 SETTINGS union_default_mode = 'DISTINCT';
--> 1
SELECT 1 UNION SELECT 1 SETTINGS union_default_mode = 'ALL';
--> 1
--> 1
SELECT n FROM left_bag INTERSECT SELECT arrayJoin([1, 1]) SETTINGS intersect_default_mode = 'DISTINCT';
--> 1
SELECT n FROM left_bag WHERE n = 1 EXCEPT SELECT 1 SETTINGS except_default_mode = 'DISTINCT';

-- INTERSECT binds tighter than the others, which go from left to right.
SELECT 1 UNION ALL SELECT 2 INTERSECT SELECT 3;
--> 1
(SELECT 1 UNION ALL SELECT 2) INTERSECT SELECT 2;
--> 2
SELECT 1 UNION ALL SELECT 2 EXCEPT SELECT 1;
--> 2
SELECT 1 EXCEPT SELECT 1 UNION ALL SELECT 1;
--> 1
SELECT 1 EXCEPT (SELECT 1 EXCEPT SELECT 1);
--> 1
SELECT arrayJoin([1, 2, 3]) EXCEPT SELECT 1 EXCEPT SELECT 2;
--> 3
SELECT 1 UNION ALL SELECT 1 UNION DISTINCT SELECT 1;
--> 1
SELECT 1 UNION DISTINCT SELECT 1 UNION ALL SELECT 1;
--> 1
--> 1

-- Columns go by position. They have the first operand's names, and types that hold those of all.
SELECT 1 AS a, 2 AS b UNION ALL SELECT 1 AS b, 2 AS a FORMAT TSVWithNames;
--> a	b
--> 1	2
--> 1	2
SELECT b FROM (SELECT 1 AS a UNION ALL SELECT 2 AS b);
--! UNKNOWN_IDENTIFIER at `b`
SELECT DISTINCT toTypeName(n) FROM (SELECT 1 AS n UNION ALL SELECT -1 UNION ALL SELECT NULL);
--> Nullable(Int16)
SELECT DISTINCT toTypeName(n) FROM (SELECT [] AS n UNION ALL SELECT [1.5]);
--> Array(Float64)
SELECT DISTINCT toTypeName(n) FROM (SELECT 1 AS n UNION ALL SELECT 'one');
--> Variant(String, UInt8)
SELECT 1 UNION ALL SELECT 'one' SETTINGS use_variant_as_common_type = 0;
--! NO_COMMON_TYPE at `UNION`
SELECT 1 UNION DISTINCT SELECT 1.0;
--> 1
SELECT 255 INTERSECT SELECT toInt8(-1);
SELECT [1], (1, NULL) INTERSECT SELECT [1], (1, NULL);
--> [1]	(1,NULL)
SELECT 1 EXCEPT SELECT 'one';
--> 1
SELECT nan INTERSECT SELECT nan;
--> nan
SELECT 1, 2 UNION ALL SELECT 1;
--! TYPE_MISMATCH at `UNION`

-- A name that stands twice in the first operand means its first column.
SELECT sum(a) FROM (SELECT 1 AS a, a UNION ALL SELECT 10, 100);
--> 11
SELECT a, b FROM (SELECT 1 AS a, a, 2 AS b UNION ALL SELECT 3, 4, 5) ORDER BY b;
--> 1	2
--> 3	5

-- Unlike ClickHouse, which gives the first of them twice, * keeps the values of both.
SELECT * FROM (SELECT 1 AS a, a UNION ALL SELECT 10, 100) ORDER BY 1;
--> 1	1
--> 10	100

-- Rows are compared whole, even if the outer query wants only a part of them.
SELECT count() FROM (SELECT 1 AS a, 1 AS b UNION DISTINCT SELECT 1, 2);
--> 2
SELECT a FROM (SELECT 1 AS a, 1 AS b EXCEPT SELECT 1, 2);
--> 1
SELECT a FROM (SELECT 1 AS a, 1 AS b INTERSECT SELECT 1, 2);
SELECT a FROM (SELECT 1 AS a, 'x' AS b UNION ALL SELECT 2, 'y') WHERE b = 'y';
--> 2
SELECT count() FROM (SELECT count(), 1 FROM left_bag UNION ALL SELECT 1, 1 FROM right_bag);
--> 7

-- ORDER BY and LIMIT belong to the operand that they follow.
SELECT count() FROM (SELECT n FROM left_bag UNION ALL SELECT n FROM right_bag LIMIT 1);
--> 8
SELECT sum(n) FROM ((SELECT n FROM left_bag ORDER BY n DESC LIMIT 1) UNION ALL (SELECT n FROM right_bag ORDER BY n LIMIT 1));
--> 4

-- The WITH of the first operand counts as written in all, and so hides their columns.
WITH 7 AS n SELECT n UNION ALL SELECT n FROM right_bag LIMIT 1;
--> 7
--> 7
WITH 1 AS n SELECT n EXCEPT SELECT n FROM (SELECT 2 AS n);
SELECT sum(n) FROM (WITH 7 AS n SELECT n UNION ALL (WITH 1 AS n SELECT n));
--> 8
WITH pair AS (SELECT arrayJoin([1, 2]) AS n) SELECT n FROM pair EXCEPT SELECT max(n) FROM pair;
--> 1
WITH right_bag AS (SELECT max(n) + 1 AS n FROM right_bag) SELECT n FROM right_bag UNION ALL SELECT 5;
--> 5
--> 5
SELECT 1 AS n UNION ALL SELECT n;
--! UNKNOWN_IDENTIFIER at `n`

-- An operation may stand wherever a query does.
SELECT 2 IN (SELECT 1 UNION ALL SELECT 2), (SELECT 1 UNION DISTINCT SELECT 1), EXISTS (SELECT 1 EXCEPT SELECT 1);
--> 1	1	0
SELECT count() FROM ((SELECT 1) UNION ALL ((SELECT 2) UNION ALL (SELECT 3)));
--> 3
