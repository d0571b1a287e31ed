CREATE TABLE l (k UInt8, a String) ENGINE = Memory;
CREATE TABLE r (k UInt8, b String) ENGINE = Memory;
INSERT INTO l VALUES (1, 'p'), (1, 'q'), (2, 'r');
INSERT INTO r VALUES (1, 'x'), (1, 'y'), (3, 'z');

-- A missing row of an outer join has defaults, or NULLs.
SELECT a, b, r.k FROM l LEFT JOIN r ON l.k = r.k WHERE l.k = 2;
--> r		0
SELECT a, b, r.k, toTypeName(b) FROM l LEFT JOIN r ON l.k = r.k WHERE l.k = 2 SETTINGS join_use_nulls = 1;
--> r	\N	\N	Nullable(String)

-- An inner ANY join gives one row for each key, or one for each left row.
SELECT count() FROM l ANY INNER JOIN r USING k;
--> 1
SELECT count() FROM l ANY INNER JOIN r USING k SETTINGS any_join_distinct_right_table_keys = 1;
--> 2

-- A join that names no strictness has the default one.
SELECT count() FROM l LEFT JOIN r USING k;
--> 5
SELECT count() FROM l LEFT JOIN r USING k SETTINGS join_default_strictness = 'ANY';
--> 3
SELECT count() FROM l ALL LEFT JOIN r USING k SETTINGS join_default_strictness = 'ANY';
--> 5

-- A name that both sides have is the left one's, or is ambiguous.
SELECT k FROM l JOIN r ON a = 'r' AND b = 'z' AND l.k + 1 = r.k;
--> 2
SELECT k FROM l JOIN r ON a = 'r' AND b = 'z' AND l.k + 1 = r.k SETTINGS single_join_prefer_left_table = 0;
--! AMBIGUOUS_IDENTIFIER at `k`

-- Arrays of different lengths are refused, or filled up with defaults.
SELECT x, y FROM system.one ARRAY JOIN [1, 2] AS x, ['a'] AS y;
--! SIZES_OF_ARRAYS_DONT_MATCH
SELECT x, y FROM system.one ARRAY JOIN [1, 2] AS x, ['a'] AS y SETTINGS enable_unaligned_array_join = 1;
--> 1	a
--> 2	

-- `grouping` marks the keys that are left out, or those that are kept.
SELECT k, grouping(k) AS g FROM l GROUP BY ROLLUP(k) ORDER BY k;
--> 0	1
--> 1	0
--> 2	0
SELECT k, grouping(k) AS g FROM l GROUP BY ROLLUP(k) ORDER BY k SETTINGS force_grouping_standard_compatibility = 0;
--> 0	0
--> 1	1
--> 2	1

-- A key that is left out has its default, or NULL.
SELECT k, count() FROM l GROUP BY ROLLUP(k) ORDER BY k SETTINGS group_by_use_nulls = 1;
--> 1	2
--> 2	1
--> \N	3
SELECT k, a, count() FROM l WHERE k = 2 GROUP BY GROUPING SETS ((k), (a)) ORDER BY k SETTINGS group_by_use_nulls = 1;
--> 2	\N	1
--> \N	r	1

-- The extremes follow the result.
SELECT k, a FROM l ORDER BY a SETTINGS extremes = 1;
--> 1	p
--> 1	q
--> 2	r
-->
--> 1	p
--> 2	r

-- A bare UNION, INTERSECT or EXCEPT keeps or drops repeats.
SELECT count() FROM (SELECT 1 UNION SELECT 1);
--! EXPECTED_ALL_OR_DISTINCT at `UNION`
SELECT count() FROM (SELECT 1 UNION SELECT 1) SETTINGS union_default_mode = 'DISTINCT';
--> 1
SELECT count() FROM (SELECT 1 UNION SELECT 1) SETTINGS union_default_mode = 'ALL';
--> 2
SELECT count() FROM (SELECT k FROM l INTERSECT SELECT k FROM r);
--> 2
SELECT count() FROM (SELECT k FROM l INTERSECT SELECT k FROM r) SETTINGS intersect_default_mode = 'DISTINCT';
--> 1
SELECT count() FROM (SELECT k FROM l EXCEPT SELECT 2);
--> 2
SELECT count() FROM (SELECT k FROM l EXCEPT SELECT 2) SETTINGS except_default_mode = 'DISTINCT';
--> 1

-- A number in GROUP BY is a position, or just a constant.
SELECT k, count() FROM l GROUP BY 1 ORDER BY k;
--> 1	2
--> 2	1
SELECT k, count() FROM l GROUP BY 1 ORDER BY k SETTINGS enable_positional_arguments = 0;
--! NOT_AN_AGGREGATE at `k`
SELECT count() FROM l GROUP BY 7 SETTINGS enable_positional_arguments = 0;
--> 3

-- An alias hides a column of its name, or the other way round.
SELECT k + 10 AS k FROM l WHERE k = 2;
SELECT k + 10 AS k FROM l WHERE k = 2 SETTINGS prefer_column_name_to_alias = 1;
--> 12

-- Over no rows an aggregate gives its default, or NULL. A count stays 0.
SELECT sum(k), max(a), count() FROM l WHERE 0;
--> 0		0
SELECT sum(k), max(a), count() FROM l WHERE 0 SETTINGS aggregate_functions_null_for_empty = 1;
--> \N	\N	0

-- CAST drops Nullable, or keeps it.
SELECT toTypeName(CAST(toNullable(1) AS Int32));
--> Int32
SELECT toTypeName(CAST(toNullable(1) AS Int32)), CAST(nullIf(1, 1) AS Int32) SETTINGS cast_keep_nullable = 1;
--> Nullable(Int32)	\N

-- Values with no common type make a Variant, or an error.
SELECT toTypeName([1, 'a']);
--> Array(Variant(String, UInt8))
SELECT toTypeName([1, 'a']) SETTINGS use_variant_as_common_type = 0;
--! NO_COMMON_TYPE at `[1, 'a']`

-- A function that cannot take the type of one value fails, or gives NULL.
SELECT d + 1 FROM values('d Dynamic', 1, 'a') FORMAT Null;
--! ILLEGAL_TYPE_OF_ARGUMENT at `d + 1`
SELECT d + 1 FROM values('d Dynamic', 1, 'a') SETTINGS dynamic_throw_on_type_mismatch = 0;
--> 2
--> \N
SELECT v + 1 FROM values('v Variant(UInt8, String)', 1, 'a') FORMAT Null;
--! ILLEGAL_TYPE_OF_ARGUMENT at `v + 1`
SELECT v + 1 FROM values('v Variant(UInt8, String)', 1, 'a') SETTINGS variant_throw_on_type_mismatch = 0;
--> 2
--> \N

-- A Variant is sorted only on request, and then by the names of its types.
SELECT v FROM values('v Variant(UInt8, String)', 1, 'a') ORDER BY v;
--! ILLEGAL_COLUMN at `v`
SELECT v FROM values('v Variant(UInt8, String)', 1, 'a') ORDER BY v SETTINGS allow_suspicious_types_in_order_by = 1;
--> a
--> 1

-- The name of a named tuple takes several lines, or one.
SELECT toTypeName(CAST((1, 2), 'Tuple(a UInt8, b UInt8)'));
--> Tuple(\n    a UInt8,\n    b UInt8)
SELECT toTypeName(CAST((1, 2), 'Tuple(a UInt8, b UInt8)')) SETTINGS print_pretty_type_names = 0;
--> Tuple(a UInt8, b UInt8)

-- `%M` is the month or the minute, and `%e` has a space before one digit or none.
SELECT formatDateTime(toDateTime('2024-03-09 10:07:00'), '%M|%e');
--> March|9
SELECT formatDateTime(toDateTime('2024-03-09 10:07:00'), '%M') SETTINGS formatdatetime_parsedatetime_m_is_month_name = 0;
--> 07
SELECT parseDateTime('2024 07', '%Y %M') SETTINGS formatdatetime_parsedatetime_m_is_month_name = 0;
--> 2024-01-01 00:07:00
SELECT formatDateTime(toDateTime('2024-03-09 10:07:00'), '|%e') SETTINGS formatdatetime_e_with_space_padding = 1;
--> | 9

-- `locate` takes the needle first, or second.
SELECT locate('b', 'abc');
--> 2
SELECT locate('b', 'abc'), locate('abc', 'b') SETTINGS function_locate_has_mysql_compatible_argument_order = 0;
--> 0	2

-- To IN, NULL is unknown, or a value like any other.
SELECT x IN (NULL, 1), x NOT IN (1) FROM values('x Nullable(UInt8)', NULL);
--> \N	\N
SELECT x IN (NULL, 1), x NOT IN (1) FROM values('x Nullable(UInt8)', NULL) SETTINGS transform_null_in = 1;
--> 1	1

-- A time whose type names no zone is in the session's.
SELECT toDateTime(0), toUnixTimestamp(toDateTime('1970-01-02 00:00:00')), timezone() SETTINGS session_timezone = 'Asia/Tokyo';
--> 1970-01-01 09:00:00	54000	Asia/Tokyo
SELECT toDateTime(0, 'UTC') SETTINGS session_timezone = 'Asia/Tokyo';
--> 1970-01-01 00:00:00

-- A subquery's settings are its own, and a statement's end with it.
SELECT (SELECT sum(k) FROM l WHERE 0 SETTINGS aggregate_functions_null_for_empty = 1), (SELECT sum(k) + 0 FROM l WHERE 0);
--> \N	0
SELECT getSetting('join_use_nulls');
--> false

-- SET lasts until DEFAULT takes it back.
SET join_use_nulls = 1;
SELECT b FROM l LEFT JOIN r USING k WHERE k = 2;
--> \N
SET join_use_nulls = DEFAULT;
SELECT b FROM l LEFT JOIN r USING k WHERE k = 2;
-->

-- An unknown name or an unfit value is refused.
SET join_use_null = 1;
--! UNKNOWN_SETTING at `join_use_null`
SET max_block_size = 'many';
--! BAD_ARGUMENTS at `max_block_size`
SET union_default_mode = 'SOME';
--! BAD_ARGUMENTS at `union_default_mode`

-- A setting that only tunes ClickHouse is accepted.
SELECT count() FROM l JOIN r USING k SETTINGS join_algorithm = 'grace_hash', optimize_move_to_prewhere = 0;
--> 4
