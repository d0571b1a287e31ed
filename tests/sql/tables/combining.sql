-- ReplacingMergeTree keeps the last row of a key, or that of the highest version.
CREATE TABLE last (id UInt8, value String) ENGINE = ReplacingMergeTree ORDER BY id;
INSERT INTO last VALUES (1, 'a'), (1, 'b'), (2, 'c');
INSERT INTO last VALUES (2, 'd');
SELECT * FROM last FINAL ORDER BY id;
--> 1	b
--> 2	d
SELECT count() FROM last FINAL WHERE value = 'c';
--> 0
CREATE TABLE highest (id UInt8, version DateTime('UTC'), value String) ENGINE = ReplacingMergeTree(version) ORDER BY id;
INSERT INTO highest VALUES (1, 20, 'newer'), (2, 10, 'first');
INSERT INTO highest VALUES (1, 10, 'older'), (2, 10, 'second');
SELECT id, value FROM highest FINAL ORDER BY id;
--> 1	newer
--> 2	second
OPTIMIZE TABLE highest FINAL;
SELECT id, value FROM highest ORDER BY id;
--> 1	newer
--> 2	second

-- A row that is marked deleted hides its key, and stays until CLEANUP.
CREATE TABLE marked (id UInt8, version UInt8, gone UInt8) ENGINE = ReplacingMergeTree(version, gone) ORDER BY id SETTINGS allow_experimental_replacing_merge_with_cleanup = 1;
INSERT INTO marked VALUES (1, 1, 0), (2, 1, 0), (3, 2, 0);
INSERT INTO marked VALUES (1, 2, 1), (3, 1, 1);
SELECT * FROM marked FINAL ORDER BY id;
--> 2	1	0
--> 3	2	0
OPTIMIZE TABLE marked FINAL;
SELECT * FROM marked ORDER BY id;
--> 1	2	1
--> 2	1	0
--> 3	2	0
OPTIMIZE TABLE marked FINAL CLEANUP;
SELECT * FROM marked ORDER BY id;
--> 2	1	0
--> 3	2	0
INSERT INTO marked VALUES (4, 1, 2);
--! INCORRECT_DATA

-- Merges stay within a partition. FINAL does not, unless it is told to.
CREATE TABLE split (month UInt8, id UInt8) ENGINE = ReplacingMergeTree PARTITION BY month ORDER BY id;
INSERT INTO split VALUES (1, 7), (2, 7);
OPTIMIZE TABLE split FINAL;
SELECT count() FROM split;
--> 2
SELECT * FROM split FINAL;
--> 2	7
SELECT count() FROM split FINAL SETTINGS do_not_merge_across_partitions_select_final = 1;
--> 2
SELECT count() FROM split SETTINGS final = 1;
--> 1

-- SummingMergeTree adds numbers in their own types, keeps the first of anything else, and drops a row of zeros.
CREATE TABLE sums (id UInt8, small UInt8, price Decimal(9, 2), ratio Float64, note String) ENGINE = SummingMergeTree ORDER BY id;
INSERT INTO sums VALUES (1, 200, 1.25, 0.5, 'first'), (2, 0, 3, 1, 'cancelled');
INSERT INTO sums VALUES (1, 100, 2.5, 0.25, 'second'), (2, 0, -3, -1, 'too');
OPTIMIZE TABLE sums FINAL;
SELECT * FROM sums;
--> 1	44	3.75	0.75	first
CREATE TABLE some (id UInt8, added UInt8, kept UInt8) ENGINE = SummingMergeTree(added) ORDER BY id;
INSERT INTO some VALUES (1, 1, 10);
INSERT INTO some VALUES (1, 2, 20);
SELECT * FROM some FINAL;
--> 1	3	10
CREATE TABLE refused (id UInt8, value UInt8) ENGINE = SummingMergeTree(id) ORDER BY id;
--! BAD_ARGUMENTS at `id`

-- A Nested column whose name ends in Map is summed by its key, which may have several parts.
CREATE TABLE maps (id UInt8, hitMap Nested(page UInt8, count Int32), pairMap Nested(page UInt8, userID UInt8, linkType String, count Int32)) ENGINE = SummingMergeTree ORDER BY id;
INSERT INTO maps VALUES (1, [1, 2], [10, 20], [1, 1], [5, 6], ['a', 'a'], [1, 2]);
INSERT INTO maps VALUES (1, [3, 1], [30, 5], [1, 1], [5, 5], ['a', 'b'], [10, 20]);
SELECT * FROM maps FINAL;
--> 1	[1,2,3]	[15,20,30]	[1,1,1]	[5,5,6]	['a','b','a']	[11,20,2]
INSERT INTO maps VALUES (1, [2], [-20], [1], [6], ['a'], [-2]);
OPTIMIZE TABLE maps FINAL;
SELECT * FROM maps;
--> 1	[1,3]	[15,30]	[1,1]	[5,5]	['a','b']	[11,20]

-- The elements of tuples are combined only if the table says so.
CREATE TABLE whole_tuples (id UInt8, count UInt8, pair Tuple(a UInt32, b UInt32)) ENGINE = SummingMergeTree ORDER BY id;
INSERT INTO whole_tuples VALUES (1, 1, (1, 2));
INSERT INTO whole_tuples VALUES (1, 1, (10, 20));
SELECT * FROM whole_tuples FINAL;
--> 1	2	(1,2)
CREATE TABLE elements (id UInt8, pair Tuple(count UInt32, note String, inner Tuple(low Int8, high Int8))) ENGINE = SummingMergeTree ORDER BY id SETTINGS allow_tuple_element_aggregation = 1;
INSERT INTO elements VALUES (1, (1, 'first', (1, 2))), (2, (0, 'zeros', (1, 0))), (3, (3, 'alone', (0, 0)));
INSERT INTO elements VALUES (1, (10, 'second', (3, 4))), (2, (0, 'zeros', (-1, 0)));
OPTIMIZE TABLE elements FINAL;
SELECT * FROM elements ORDER BY id;
--> 1	(11,'first',(4,6))
--> 3	(3,'alone',(0,0))
CREATE TABLE filled (id UInt8, pair Tuple(a Nullable(UInt8), b Nullable(UInt8))) ENGINE = CoalescingMergeTree ORDER BY id SETTINGS allow_tuple_element_aggregation = 1;
INSERT INTO filled VALUES (1, (1, NULL));
INSERT INTO filled VALUES (1, (NULL, 2));
SELECT * FROM filled FINAL;
--> 1	(1,2)

-- AggregatingMergeTree merges states, and folds simple ones with their function.
CREATE TABLE states (id UInt8, mean AggregateFunction(avg, UInt64), most SimpleAggregateFunction(max, String), bits SimpleAggregateFunction(groupBitOr, UInt8), list SimpleAggregateFunction(groupArrayArray, Array(UInt8))) ENGINE = AggregatingMergeTree ORDER BY id;
INSERT INTO states SELECT 1, avgState(number), 'b', 1, [1] FROM numbers(3);
INSERT INTO states SELECT 1, avgState(number + 10), 'a', 4, [2, 3] FROM numbers(1);
SELECT id, finalizeAggregation(mean), most, bits, list FROM states FINAL;
--> 1	3.25	b	5	[1,2,3]
OPTIMIZE TABLE states FINAL;
SELECT count(), avgMerge(mean) FROM states;
--> 1	3.25

-- A column that is neither a key nor aggregated would keep one value of several.
CREATE TABLE refused (id UInt8, city String, total SimpleAggregateFunction(sum, UInt64)) ENGINE = AggregatingMergeTree ORDER BY id;
--! BAD_ARGUMENTS at `city`
CREATE TABLE allowed (id UInt8, city String, total SimpleAggregateFunction(sum, UInt64)) ENGINE = AggregatingMergeTree ORDER BY id SETTINGS allow_dimensions_outside_sorting_key = 1;
CREATE TABLE in_partition (id UInt8, day Date, total SimpleAggregateFunction(sum, UInt64)) ENGINE = AggregatingMergeTree PARTITION BY toYYYYMM(day) ORDER BY id;
CREATE TABLE derived (id UInt8, next UInt8 MATERIALIZED id + 1, total SimpleAggregateFunction(sum, UInt64)) ENGINE = AggregatingMergeTree ORDER BY id;
CREATE TABLE no_states (id UInt8, city String) ENGINE = AggregatingMergeTree ORDER BY id;

-- CoalescingMergeTree keeps the last value that is not NULL.
CREATE TABLE sensors (id UInt8, heat Nullable(Int8), place Nullable(String), count UInt8) ENGINE = CoalescingMergeTree ORDER BY id;
INSERT INTO sensors VALUES (1, 20, NULL, 5);
INSERT INTO sensors VALUES (1, NULL, 'roof', 0);
INSERT INTO sensors VALUES (2, NULL, NULL, 1);
SELECT * FROM sensors FINAL ORDER BY id;
--> 1	20	roof	0
--> 2	\N	\N	1

-- In CollapsingMergeTree, a row with -1 cancels the one before it.
CREATE TABLE collapsing (id UInt8, value UInt8, sign Int8) ENGINE = CollapsingMergeTree(sign) ORDER BY id;
INSERT INTO collapsing VALUES (1, 10, 1), (2, 20, 1), (3, 30, -1), (4, 40, -1);
INSERT INTO collapsing VALUES (1, 10, -1), (1, 11, 1), (2, 20, -1), (4, 41, 1);
SELECT * FROM collapsing FINAL ORDER BY id;
--> 1	11	1
--> 4	41	1
OPTIMIZE TABLE collapsing FINAL;
SELECT * FROM collapsing ORDER BY id, sign;
--> 1	11	1
--> 3	30	-1
--> 4	40	-1
--> 4	41	1
INSERT INTO collapsing VALUES (5, 0, 0);
--! INCORRECT_DATA
CREATE TABLE refused (id UInt8, sign UInt8) ENGINE = CollapsingMergeTree(sign) ORDER BY id;
--! BAD_TYPE_OF_FIELD at `sign`

-- With versions, it cancels that of its version, in whatever order they came.
CREATE TABLE versioned (id UInt8, value UInt8, sign Int8, version UInt8) ENGINE = VersionedCollapsingMergeTree(sign, version) ORDER BY id;
INSERT INTO versioned VALUES (1, 10, -1, 1), (1, 11, 1, 2);
INSERT INTO versioned VALUES (1, 10, 1, 1), (2, 20, 1, 1);
SELECT * FROM versioned FINAL ORDER BY id;
--> 1	11	1	2
--> 2	20	1	1
OPTIMIZE TABLE versioned FINAL;
SELECT * FROM versioned ORDER BY id;
--> 1	11	1	2
--> 2	20	1	1

-- An INSERT combines its own rows, unless it is told not to.
CREATE TABLE fresh (id UInt8, count UInt8) ENGINE = SummingMergeTree ORDER BY id SETTINGS max_bytes_to_merge_at_max_space_in_pool = 0;
INSERT INTO fresh VALUES (1, 1), (1, 2);
INSERT INTO fresh SETTINGS optimize_on_insert = 0 VALUES (2, 1), (2, 2);
SELECT * FROM fresh ORDER BY ALL;
--> 1	3
--> 2	1
--> 2	2

-- DEDUPLICATE keeps one of the rows that are equal in all columns, or in those that it names.
CREATE TABLE repeated (id UInt8, kind String, note Nullable(String)) ENGINE = MergeTree ORDER BY id;
INSERT INTO repeated VALUES (1, 'a', NULL), (1, 'a', NULL), (1, 'a', 'x'), (1, 'b', 'y'), (2, 'a', NULL);
OPTIMIZE TABLE repeated FINAL DEDUPLICATE;
SELECT * FROM repeated ORDER BY ALL;
--> 1	a	x
--> 1	a	\N
--> 1	b	y
--> 2	a	\N
OPTIMIZE TABLE repeated FINAL DEDUPLICATE BY kind;
--! THERE_IS_NO_COLUMN
OPTIMIZE TABLE repeated FINAL DEDUPLICATE BY * EXCEPT note;
SELECT id, kind FROM repeated ORDER BY ALL;
--> 1	a
--> 1	b
--> 2	a
SELECT * FROM repeated FINAL;
--! ILLEGAL_FINAL at `repeated`

-- A Join table with ANY keeps the first row of a key, or the last if it says so. A Set keeps each row once.
CREATE TABLE first_name (id UInt8, name String) ENGINE = Join(ANY, LEFT, id);
CREATE TABLE last_name (id UInt8, name String) ENGINE = Join(ANY, LEFT, id) SETTINGS join_any_take_last_row = 1;
INSERT INTO first_name VALUES (1, 'a'), (1, 'b');
INSERT INTO last_name VALUES (1, 'a'), (1, 'b');
SELECT joinGet('first_name', 'name', toUInt8(1)), joinGet('last_name', 'name', toUInt8(1)), joinGet('last_name', 'name', toUInt8(2));
--> a	b	
CREATE TABLE members (id UInt64) ENGINE = Set;
INSERT INTO members VALUES (1), (1), (3);
SELECT groupArray(number) FROM numbers(5) WHERE number IN members;
--> [1,3]

-- A Memory table may keep only its newest rows, by whole inserts.
CREATE TABLE ring (id UInt8) ENGINE = Memory SETTINGS min_rows_to_keep = 2, max_rows_to_keep = 3;
INSERT INTO ring VALUES (1), (2);
INSERT INTO ring VALUES (3);
INSERT INTO ring VALUES (4), (5);
SELECT * FROM ring ORDER BY id;
--> 3
--> 4
--> 5

-- A Bool is added up too.
CREATE TABLE flags (id UInt8, count UInt8, is_new Bool) ENGINE = SummingMergeTree ORDER BY id;
INSERT INTO flags VALUES (1, 1, false);
INSERT INTO flags VALUES (1, 1, true);
SELECT * FROM flags FINAL;
--> 1	2	true

-- A row that lost to another of its key does not come back when that one is deleted.
CREATE TABLE first_names (id UInt8, name String) ENGINE = Join(ANY, LEFT, id);
INSERT INTO first_names SETTINGS optimize_on_insert = 0 VALUES (1, 'first'), (1, 'second'), (2, 'kept');
ALTER TABLE first_names DELETE WHERE name = 'first';
INSERT INTO first_names VALUES (3, 'first');
INSERT INTO first_names VALUES (3, 'second');
ALTER TABLE first_names DELETE WHERE name = 'first';
SELECT * FROM first_names;
--> 2	kept
