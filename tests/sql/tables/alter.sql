CREATE TABLE t (day Date, id UInt8, note String) ENGINE = MergeTree PARTITION BY toYYYYMM(day) ORDER BY id;
INSERT INTO t VALUES ('2024-01-01', 1, '10'), ('2024-01-02', 2, '20'), ('2024-02-01', 3, '30');

-- Adding, renaming and dropping a column rewrite no part.
ALTER TABLE t ADD COLUMN twice UInt16 DEFAULT id * 2 AFTER id, ADD COLUMN spare String;
ALTER TABLE t RENAME COLUMN note TO amount;
ALTER TABLE t DROP COLUMN spare, COMMENT COLUMN amount 'in cents';
SELECT *, _part FROM t ORDER BY id;
--> 2024-01-01	1	2	10	202401_1_1_0
--> 2024-01-02	2	4	20	202401_1_1_0
--> 2024-02-01	3	6	30	202402_2_2_0

-- A mutation rewrites only the parts that have rows to change.
ALTER TABLE t UPDATE amount = '25' WHERE id = 2;
SELECT id, amount, _part FROM t ORDER BY id;
--> 1	10	202401_1_1_0_3
--> 2	25	202401_1_1_0_3
--> 3	30	202402_2_2_0

-- A column that is dropped and added again has lost its values.
ALTER TABLE t DROP COLUMN twice;
ALTER TABLE t ADD COLUMN twice UInt16;
ALTER TABLE t MODIFY COLUMN amount UInt32;
SELECT sum(twice), sum(amount) FROM t;
--> 0	65

-- A change that fails in one part changes none.
ALTER TABLE t UPDATE amount = intDiv(1, id - 3) WHERE 1;
--! ILLEGAL_DIVISION at `intDiv(1, id - 3)`
SELECT sum(amount) FROM t;
--> 65

-- Keys do not change.
ALTER TABLE t UPDATE id = 0 WHERE 1;
--! CANNOT_UPDATE_COLUMN
ALTER TABLE t DROP COLUMN day;
--! ALTER_OF_COLUMN_IS_FORBIDDEN at `day`

DELETE FROM t WHERE id IN (SELECT 1);
SELECT id FROM t ORDER BY id;
--> 2
--> 3

-- Partitions can be put aside, copied and dropped.
ALTER TABLE t DETACH PARTITION 202401;
SELECT id, _partition_id FROM t;
--> 3	202402
ALTER TABLE t ATTACH PARTITION 202401;
CREATE TABLE copy AS t;
ALTER TABLE copy REPLACE PARTITION 202401 FROM t;
ALTER TABLE t DROP PARTITION 202401;
SELECT (SELECT groupArray(id) FROM t), (SELECT groupArray(id) FROM copy);
--> [3]	[2]

-- So can tables.
EXCHANGE TABLES t AND copy;
RENAME TABLE copy TO old;
DETACH TABLE old;
SELECT id FROM old;
--! UNKNOWN_TABLE at `old`
SELECT * FROM system.detached_tables FORMAT Values;
--> ('default','old',1)
ATTACH TABLE old;
SELECT id FROM old;
--> 3
TRUNCATE TABLE old;
SELECT count() FROM old;
--> 0

-- A table that fails to be replaced stays.
CREATE OR REPLACE TABLE t ENGINE = MergeTree ORDER BY x AS SELECT intDiv(1, number) AS x FROM numbers(2);
--! ILLEGAL_DIVISION at `intDiv(1, number)`
SELECT id FROM t;
--> 2
CREATE OR REPLACE TABLE t ENGINE = MergeTree ORDER BY x AS SELECT id + 1 AS x FROM t;
SELECT * FROM t;
--> 3

-- A definition keeps the body of a function, and the arguments of a codec that were left out.
CREATE FUNCTION scaled AS (list, factor) -> arrayMap(x -> x * factor, list);
CREATE TABLE computed (x UInt32 CODEC(delta, zstd), multiples Array(UInt64) DEFAULT scaled([1, 2], x)) ENGINE = MergeTree ORDER BY x;
DROP FUNCTION scaled;
INSERT INTO computed (x) VALUES (5);
SELECT * FROM computed;
--> 5	[5,10]
SELECT compression_codec FROM system.columns WHERE table = 'computed' AND name = 'x';
--> CODEC(Delta(4), ZSTD(1))
ALTER TABLE computed MODIFY COLUMN x CODEC(ZSTD(23));
--! ILLEGAL_CODEC_PARAMETER at `ZSTD`

CREATE VIEW one_row AS SELECT 1 AS x;
ALTER TABLE one_row MODIFY COMMENT 'kept';
ALTER TABLE one_row ADD COLUMN y UInt8;
--! NOT_IMPLEMENTED at `one_row`
CREATE TABLE optional (a Nullable(UInt8), b UInt8) ORDER BY ();
SET data_type_default_nullable = 1;
ALTER TABLE optional MODIFY COLUMN a DEFAULT 1, MODIFY COLUMN b DEFAULT 2;
SELECT type FROM system.columns WHERE table = 'optional';
--> Nullable(UInt8)
--> UInt8

-- Statistics belong to the definition, and change no row.
SET data_type_default_nullable = 0;
CREATE TABLE measured (a UInt8 STATISTICS(uniq), b UInt8, c UInt8) ORDER BY a;
ALTER TABLE measured ADD STATISTICS b, c TYPE tdigest, uniq;
ALTER TABLE measured DROP STATISTICS a;
ALTER TABLE measured MATERIALIZE STATISTICS ALL;
SELECT extractAll(create_table_query, '`(\\w)` UInt8 STATISTICS') FROM system.tables WHERE name = 'measured';
--> ['b','c']
ALTER TABLE measured ADD STATISTICS IF NOT EXISTS b TYPE uniq;
