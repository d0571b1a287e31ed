CREATE TABLE sales (day Date, id UInt8) ENGINE = MergeTree PARTITION BY toYYYYMM(day) ORDER BY id;
INSERT INTO sales VALUES ('2024-01-05', 1), ('2024-02-05', 2), ('2024-03-05', 3), ('2024-04-05', 4), ('2024-05-05', 5);

-- A partition is named by its value, as a number or text, or by its id.
ALTER TABLE sales DROP PARTITION 202401;
ALTER TABLE sales DROP PARTITION '202402';
ALTER TABLE sales DROP PARTITION ID '202403';
ALTER TABLE sales DROP PARTITION tuple(toYYYYMM(toDate('2024-04-30')));
ALTER TABLE sales DROP PARTITION 209912;
SELECT id, _partition_id FROM sales;
--> 5	202405

-- A value that the key cannot hold names no partition.
ALTER TABLE sales DROP PARTITION 202405.5;
--! INVALID_PARTITION_VALUE at `202405.5`
ALTER TABLE sales DROP PARTITION 4295169701;
--! CANNOT_CONVERT_TYPE at `4295169701`
ALTER TABLE sales DROP PARTITION '2024-05';
--! INVALID_PARTITION_VALUE at `'2024-05'`
ALTER TABLE sales DROP PARTITION (202405, 1);
--! INVALID_PARTITION_VALUE at `(202405, 1)`
ALTER TABLE sales DELETE IN PARTITION 202405.5 WHERE 1;
--! INVALID_PARTITION_VALUE at `202405.5`
SELECT count() FROM sales;
--> 1

CREATE TABLE fine (day Date, price Decimal(5, 1), moment DateTime64(1, 'UTC')) ENGINE = MergeTree PARTITION BY (day, price, moment) ORDER BY tuple();
INSERT INTO fine VALUES ('2024-01-05', 1.1, '2024-01-05 10:00:00.5');
-- Unlike ClickHouse, which cuts off what the key has no room for, and drops the partition that this leaves.
ALTER TABLE fine DROP PARTITION ('2024-01-05 10:00:00', 1.1, '2024-01-05 10:00:00.5');
--! INVALID_PARTITION_VALUE at `('2024-01-05 10:00:00', 1.1, '2024-01-05 10:00:00.5')`
ALTER TABLE fine DROP PARTITION ('2024-01-05', 1.15, '2024-01-05 10:00:00.5');
--! INVALID_PARTITION_VALUE at `('2024-01-05', 1.15, '2024-01-05 10:00:00.5')`
ALTER TABLE fine DROP PARTITION ('2024-01-05', '1.19', '2024-01-05 10:00:00.5');
--! INVALID_PARTITION_VALUE at `('2024-01-05', '1.19', '2024-01-05 10:00:00.5')`
ALTER TABLE fine DROP PARTITION ('2024-01-05', 1.1, '2024-01-05 10:00:00.55');
--! INVALID_PARTITION_VALUE at `('2024-01-05', 1.1, '2024-01-05 10:00:00.55')`
ALTER TABLE fine DROP PARTITION (toDateTime('2024-01-05 10:00:00'), 1.1, '2024-01-05 10:00:00.5');
--! INVALID_PARTITION_VALUE at `(toDateTime('2024-01-05 10:00:00'), 1.1, '2024-01-05 10:00:0…`
SELECT count() FROM fine;
--> 1

ALTER TABLE fine DROP PARTITION ('2024-01-05', 1.1, '2024-01-05 10:00:00.50');
SELECT count() FROM fine;
--> 0

CREATE TABLE epoch (day Date) ENGINE = MergeTree PARTITION BY day ORDER BY tuple();
INSERT INTO epoch VALUES ('1970-01-01');
-- Unlike ClickHouse, for which every earlier day is the first.
ALTER TABLE epoch DROP PARTITION '1950-05-05';
--! INVALID_PARTITION_VALUE at `'1950-05-05'`
SELECT count() FROM epoch;
--> 1

-- REPLACE takes the place of a partition, ATTACH FROM adds to it, and MOVE takes it away.
CREATE TABLE live (kind UInt8, id UInt8) ENGINE = MergeTree PARTITION BY kind ORDER BY id;
CREATE TABLE staged AS live;
INSERT INTO live VALUES (1, 10), (2, 20), (3, 30);
INSERT INTO staged VALUES (1, 11), (2, 21);
ALTER TABLE live REPLACE PARTITION 1 FROM staged;
ALTER TABLE live ATTACH PARTITION 2 FROM staged;
SELECT * FROM live ORDER BY id;
--> 1	11
--> 2	20
--> 2	21
--> 3	30
ALTER TABLE live MOVE PARTITION 2 TO TABLE staged;
SELECT * FROM live ORDER BY id;
--> 1	11
--> 3	30
SELECT * FROM staged ORDER BY id;
--> 1	11
--> 2	20
--> 2	21
--> 2	21

-- Replacing a partition with nothing is more likely a load that failed.
ALTER TABLE live REPLACE PARTITION 3 FROM staged;
--! BAD_ARGUMENTS
ALTER TABLE live ATTACH PARTITION 3 FROM staged;
SELECT count() FROM live WHERE kind = 3;
--> 1
ALTER TABLE live REPLACE PARTITION 3 FROM staged SETTINGS allow_replace_partition_from_empty_source = 1;
SELECT count() FROM live WHERE kind = 3;
--> 0

-- The two tables must be alike.
CREATE TABLE other_key (kind UInt8, id UInt8) ENGINE = MergeTree PARTITION BY id ORDER BY id;
CREATE TABLE other_type (kind UInt8, id UInt16) ENGINE = MergeTree PARTITION BY kind ORDER BY id;
CREATE TABLE other_order (kind UInt8, id UInt8) ENGINE = MergeTree PARTITION BY kind ORDER BY (kind, id);
ALTER TABLE live MOVE PARTITION 1 TO TABLE other_key;
--! BAD_ARGUMENTS at `other_key`
ALTER TABLE live MOVE PARTITION 1 TO TABLE other_type;
--! INCOMPATIBLE_COLUMNS at `other_type`
ALTER TABLE live MOVE PARTITION 1 TO TABLE other_order;
--! BAD_ARGUMENTS at `other_order`
SELECT * FROM live;
--> 1	11

-- A detached partition comes back under the columns that the table has by then.
CREATE TABLE away (kind UInt8, state Enum8('on' = 1), size String, spare UInt8, count UInt8) ENGINE = MergeTree PARTITION BY kind ORDER BY kind;
INSERT INTO away VALUES (1, 'on', '12', 5, 7), (2, 'on', '34', 6, 8);
ALTER TABLE away DETACH PARTITION 1;
SELECT * FROM away;
--> 2	on	34	6	8
ALTER TABLE away MODIFY COLUMN state Enum8('on' = 1, 'off' = 2);
ALTER TABLE away MODIFY COLUMN size UInt16;
ALTER TABLE away MODIFY COLUMN count Nullable(UInt32);
ALTER TABLE away DROP COLUMN spare;
ALTER TABLE away ADD COLUMN double UInt16 DEFAULT kind * 2;
ALTER TABLE away ATTACH PARTITION 1;
SELECT * FROM away ORDER BY kind;
--> 1	on	12	7	2
--> 2	on	34	8	4
OPTIMIZE TABLE away FINAL;
SELECT sum(size), sum(count) FROM away WHERE state = 'on';
--> 46	15

-- Unlike ClickHouse, which knows a column of a detached part by its name, and cannot extend its key.
ALTER TABLE away DETACH PARTITION 2;
ALTER TABLE away RENAME COLUMN size TO weight;
ALTER TABLE away ADD COLUMN level UInt8, MODIFY ORDER BY (kind, level);
ALTER TABLE away ATTACH PARTITION 2;
SELECT kind, weight, level FROM away WHERE kind = 2 AND level = 0;
--> 2	34	0

CREATE TABLE narrowed (kind UInt8, size UInt16) ENGINE = MergeTree PARTITION BY kind ORDER BY kind;
INSERT INTO narrowed VALUES (1, 300);
ALTER TABLE narrowed DETACH PARTITION 1;
ALTER TABLE narrowed MODIFY COLUMN size UInt8;
-- Unlike ClickHouse, which gives 44. The part stays detached until its values fit.
ALTER TABLE narrowed ATTACH PARTITION 1;
--! VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE
ALTER TABLE narrowed MODIFY COLUMN size UInt32;
ALTER TABLE narrowed ATTACH PARTITION 1;
SELECT * FROM narrowed;
--> 1	300

-- Detached parts outlast TRUNCATE, and go only by DROP DETACHED.
CREATE TABLE shelf (kind UInt8) ENGINE = MergeTree PARTITION BY kind ORDER BY kind;
INSERT INTO shelf VALUES (1), (2), (3);
ALTER TABLE shelf DETACH PARTITION 1;
ALTER TABLE shelf DETACH PARTITION 2;
TRUNCATE TABLE shelf;
ALTER TABLE shelf DROP DETACHED PARTITION 1 SETTINGS allow_drop_detached = 0;
--! SUPPORT_IS_DISABLED
ALTER TABLE shelf DROP DETACHED PARTITION 2 SETTINGS allow_drop_detached = 1;
ALTER TABLE shelf ATTACH PARTITION 1;
ALTER TABLE shelf ATTACH PARTITION 2;
SELECT * FROM shelf;
--> 1
ALTER TABLE shelf DROP PART 'no_such_1_1_0';
--! NO_SUCH_DATA_PART
ALTER TABLE shelf DROP PARTITION ALL;
SELECT count() FROM shelf;
--> 0

-- Mutations and OPTIMIZE can be kept to one partition.
CREATE TABLE scoped (kind String, id UInt8, value UInt8) ENGINE = ReplacingMergeTree PARTITION BY kind ORDER BY id SETTINGS max_bytes_to_merge_at_max_space_in_pool = 0;
INSERT INTO scoped VALUES ('a', 1, 1), ('b', 1, 1);
INSERT INTO scoped VALUES ('a', 1, 2), ('b', 1, 2);
OPTIMIZE TABLE scoped PARTITION 'a' FINAL;
SELECT * FROM scoped ORDER BY ALL;
--> a	1	2
--> b	1	1
--> b	1	2
ALTER TABLE scoped UPDATE value = value + 10 IN PARTITION 'b' WHERE 1;
SELECT * FROM scoped ORDER BY ALL;
--> a	1	2
--> b	1	11
--> b	1	12
ALTER TABLE scoped DELETE IN PARTITION 'a' WHERE id = 1;
SELECT * FROM scoped ORDER BY ALL;
--> b	1	11
--> b	1	12
ALTER TABLE scoped CLEAR COLUMN value IN PARTITION 'b';
SELECT * FROM scoped ORDER BY ALL;
--> b	1	0
--> b	1	0

-- One block of an INSERT may have only so many partitions.
INSERT INTO shelf SELECT number FROM numbers(3) SETTINGS max_partitions_per_insert_block = 2;
--! TOO_MANY_PARTS
INSERT INTO shelf SELECT number FROM numbers(2) SETTINGS max_partitions_per_insert_block = 2;
SELECT count() FROM shelf;
--> 2
