CREATE TABLE l (k Nullable(Int16), a String) ENGINE = Memory;
INSERT INTO l VALUES (-1, 'minus'), (1, 'one'), (2, 'two'), (NULL, 'null');
CREATE TABLE r (k Nullable(UInt32), b String) ENGINE = Memory;
INSERT INTO r VALUES (2, 'II'), (3, 'III'), (65535, 'big'), (NULL, 'none');
CREATE TABLE m (k UInt8, c String) ENGINE = Memory;
INSERT INTO m VALUES (1, 'uno'), (3, 'tres');

-- Keys of different types match by value.
SELECT a, b FROM l JOIN r ON l.k = r.k;
--> two	II
SELECT a FROM l JOIN (SELECT 2.0 AS x UNION ALL SELECT 1.5) AS floats ON k = x;
--> two
SELECT a FROM l JOIN (SELECT toDecimal32(2, 2) AS x) AS decimals ON k = x;
--> two
SELECT count() FROM (SELECT toInt64(-1) AS x) AS signed JOIN (SELECT 18446744073709551615 AS y) AS unsigned ON x = y;
--> 0
SELECT c FROM m JOIN (SELECT toLowCardinality('uno') AS word) AS words ON c = word;
--> uno
SELECT count() FROM (SELECT toDate('2024-03-01') AS day) AS days JOIN (SELECT toDateTime('2024-03-01 00:00:00') AS time) AS times ON day = time;
--> 1
SELECT count() FROM (SELECT [1, 2] AS x) AS narrow JOIN (SELECT [1, 2]::Array(UInt64) AS x) AS wide USING (x);
--> 1
SELECT a FROM l JOIN m ON l.k = m.c;
--! NO_COMMON_TYPE at `l.k = m.c`

-- NULL matches NULL only where the condition says so, or inside a tuple that is a key.
SELECT a, b FROM l JOIN r ON l.k <=> r.k ORDER BY ALL;
--> null	none
--> two	II
SELECT a, b FROM l JOIN r ON l.k = r.k OR (l.k IS NULL AND r.k IS NULL) ORDER BY ALL;
--> null	none
--> two	II
SELECT a, b FROM l JOIN r ON tuple(l.k) = tuple(r.k) ORDER BY ALL;
--> null	none
--> two	II
SELECT a, b FROM l JOIN r ON (l.k, 1) = (r.k, 1) AND a != 'two';
--> null	none
SELECT a, b FROM l JOIN r ON (r.k, materialize(1)) = (l.k, 1) ORDER BY ALL;
--> null	none
--> two	II
SELECT a, b FROM l, r WHERE tuple(l.k) = tuple(r.k);
--> two	II
SELECT a, b FROM l FULL JOIN r ON l.k = r.k WHERE l.k IS NULL AND r.k IS NULL ORDER BY ALL;
--> 	none
--> null	
SELECT a FROM l LEFT ANTI JOIN r ON l.k = r.k ORDER BY ALL;
--> minus
--> null
--> one

-- ON takes any condition.
SELECT a, b FROM l JOIN r ON l.k + 1 = r.k ORDER BY ALL;
--> one	II
--> two	III
SELECT a, b FROM l JOIN r ON l.k = r.k OR l.k + 2 = r.k ORDER BY ALL;
--> one	III
--> two	II
SELECT a, b FROM l JOIN r ON l.k = r.k OR length(a) = length(b) AND l.k = 2 ORDER BY ALL;
--> two	II
--> two	III
--> two	big
SELECT a, c FROM l JOIN m ON l.k > m.k;
--> two	uno
SELECT a, c FROM l LEFT JOIN m ON l.k >= m.k AND l.k < m.k + 1 ORDER BY ALL;
--> minus	
--> null	
--> one	uno
--> two	
SELECT a, c FROM l FULL JOIN m ON l.k > m.k ORDER BY ALL;
--> 	tres
--> minus	
--> null	
--> one	
--> two	uno
SELECT a, c FROM l JOIN m ON position(c, left(a, 1)) = 1;
--> two	tres
SELECT a, c FROM l JOIN m ON l.k = m.k AND m.k IN (SELECT 1);
--> one	uno
SELECT a, c FROM l JOIN m ON l.k = m.k - (SELECT 1);
--> two	tres
SELECT a, c FROM l JOIN m ON arrayJoin([l.k, l.k + 1]) = m.k ORDER BY ALL;
--> one	uno
--> two	tres
SELECT a, same FROM l JOIN m ON (l.k = m.k + materialize(0) AS same);
--> one	1
SELECT count() FROM l JOIN m ON 1;
--> 8
SELECT count() FROM l JOIN m ON NULL;
--> 0
SELECT count() FROM l LEFT JOIN m ON 0;
--> 4
SELECT count() FROM l FULL JOIN m ON 1 = 2;
--> 6
SELECT a FROM l JOIN m ON sum(l.k) = m.k;
--! ILLEGAL_AGGREGATION at `sum(l.k)`

-- ON decides what matches, and WHERE what is kept.
SELECT a, c FROM l LEFT JOIN m ON l.k = m.k AND c = 'tres' WHERE l.k = 1;
--> one	
SELECT a, c FROM l LEFT JOIN m ON l.k = m.k WHERE c = 'tres';
SELECT a, c FROM l LEFT JOIN m ON l.k = m.k AND a = 'two' WHERE l.k > 0 ORDER BY ALL;
--> one	
--> two	
SELECT a, c FROM l RIGHT JOIN m ON l.k = m.k AND c = 'tres' ORDER BY ALL;
--> 	tres
--> 	uno
SELECT a FROM l LEFT JOIN m ON l.k = m.k WHERE c = '' ORDER BY ALL;
--> minus
--> null
--> two
SELECT a FROM l LEFT JOIN m ON l.k = m.k WHERE m.k < 1 ORDER BY ALL;
--> minus
--> null
--> two
SELECT a, c FROM l FULL JOIN m ON l.k = m.k WHERE a = 'two' OR c = 'tres' ORDER BY ALL;
--> 	tres
--> two	

-- The plain name of a USING column has the common type, and the value of whichever side is there.
SELECT k, toTypeName(k) FROM l JOIN r USING (k);
--> 2	Nullable(Int64)
SELECT k, toTypeName(k) FROM l JOIN (SELECT arrayJoin([1, 18446744073709551615]) AS k) AS large USING (k);
--> 1	Nullable(Int16)
SELECT k, l.k, m.k FROM l FULL JOIN m USING (k) ORDER BY ALL;
--> -1	-1	\N
--> 1	1	1
--> 2	2	\N
--> 3	\N	3
--> \N	\N	\N
SELECT k, l.k FROM l RIGHT JOIN m USING (k) ORDER BY ALL;
--> 1	1
--> 3	\N
SELECT k, m.k FROM l LEFT JOIN m USING (k) WHERE k = 2 SETTINGS join_use_nulls = 1;
--> 2	\N
SELECT k FROM l FULL JOIN m USING (k) WHERE k = 3;
--> 3
SELECT k, a, b, c FROM l FULL JOIN r USING (k) FULL JOIN m USING (k) WHERE k BETWEEN 1 AND 3 ORDER BY k;
--> 1	one		uno
--> 2	two	II	
--> 3		III	tres
SELECT * FROM m JOIN (SELECT 'uno' AS c, 1 AS k, 9 AS z) AS other USING (c, k) FORMAT TSVWithNames;
--> c	k	z
--> uno	1	9
SELECT c FROM m JOIN (SELECT 3 AS key) AS other USING (k AS key);
--> tres
SELECT * FROM l JOIN m USING (a);
--! UNKNOWN_IDENTIFIER at `a`

-- Of two tables the left one has a shared name, and a result's column has its table's name if it needs it.
SELECT k FROM l JOIN m ON l.k + 2 = m.k ORDER BY ALL;
--> -1
--> 1
SELECT * FROM l JOIN m ON l.k = m.k FORMAT TSVWithNames;
--> k	a	m.k	c
--> 1	one	1	uno
SELECT l.k, m.k, m.c, m.k + 1 FROM l JOIN m ON l.k = m.k FORMAT TSVWithNames;
--> k	m.k	c	plus(m.k, 1)
--> 1	1	uno	2
SELECT l.k, m.k FROM l LEFT JOIN m USING (k) LIMIT 0 FORMAT TSVWithNames;
--> k	m.k
SELECT l.k, m.k FROM l RIGHT JOIN m USING (k) LIMIT 0 FORMAT TSVWithNames;
--> l.k	m.k
SELECT m.k, other.k FROM l JOIN m AS other ON l.k = m.k FORMAT TSVWithNames;
--> m.k	other.k
--> 1	1
SELECT `m.k` FROM (SELECT * FROM l JOIN m ON l.k = m.k);
--> 1
SELECT k FROM l JOIN m ON l.k > m.k SETTINGS single_join_prefer_left_table = 0;
--! AMBIGUOUS_IDENTIFIER at `k`

-- Among three, a name must be in only one table, though that table may be there twice.
SELECT k FROM l, r, m;
--! AMBIGUOUS_IDENTIFIER at `k`
SELECT * FROM l, r, m LIMIT 0 FORMAT TSVWithNames;
--> l.k	a	r.k	b	m.k	c
SELECT l.* FROM l JOIN m USING (k), numbers(1) AS once FORMAT TSVWithNames;
--> l.k	a
--> 1	one
SELECT l.* FROM l, numbers(1) AS once JOIN m USING (k) FORMAT TSVWithNames;
--> l.k	a
--> 1	one
SELECT c FROM l JOIN m AS first ON l.k = first.k JOIN m AS second ON second.k = 3;
--> uno

-- Joins go from left to right, so a later one sees the defaults of an earlier.
SELECT a, c, b FROM l LEFT JOIN m ON l.k = m.k JOIN r ON r.k = m.k + 2 ORDER BY ALL;
--> minus		II
--> null		II
--> one	uno	III
--> two		II
SELECT a, c, b FROM l JOIN m ON l.k = m.k RIGHT JOIN r ON r.k = m.k + 1 WHERE r.k < 9 ORDER BY ALL;
--> 		III
--> one	uno	II
SELECT a FROM l JOIN m ON l.k = r.k JOIN r ON 1;
--! UNKNOWN_IDENTIFIER at `r.k`

-- The alias of one table may be read as another.
SELECT count() FROM m AS once, once AS twice;
--> 4
SELECT * FROM again AS copy, (SELECT 7) AS again;
--> 7	7

-- Unlike ClickHouse, which rounds the integer: keys that no type holds both of are hashed, and match only if they are equal.
SELECT count() FROM numbers(200000) AS l JOIN (SELECT toInt64(number) - 100000 AS key FROM numbers(200000)) AS r ON l.number = r.key;
--> 100000
SELECT l.key, r.key FROM (SELECT arrayJoin([0, 1, 9007199254740993, 9223372036854775807]::Array(Int64)) AS key) AS l
FULL JOIN (SELECT arrayJoin([-0., 1.5, nan, 9007199254740992., 9223372036854775808.]) AS key) AS r ON l.key = r.key
ORDER BY ALL SETTINGS join_use_nulls = 1;
--> 0	-0
--> 1	\N
--> 9007199254740993	\N
--> 9223372036854775807	\N
--> \N	1.5
--> \N	9007199254740992
--> \N	9223372036854776000
--> \N	nan
