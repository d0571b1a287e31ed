-- A column that is left out takes its default, which may read others in any order.
CREATE TABLE items (total UInt32 DEFAULT price * count, price UInt16 DEFAULT 3, count UInt8 DEFAULT 2, tax UInt32 MATERIALIZED intDiv(total, 5), gross UInt32 ALIAS total + tax) ENGINE = MergeTree ORDER BY tuple();
INSERT INTO items (price) VALUES (10);
INSERT INTO items (count) VALUES (5);
INSERT INTO items VALUES (100, DEFAULT, DEFAULT);
INSERT INTO items VALUES (NULL, 7, NULL);
SELECT *, tax, gross FROM items ORDER BY total;
--> 14	7	2	2	16
--> 15	3	5	3	18
--> 20	10	2	4	24
--> 100	3	2	20	120
INSERT INTO items (tax) VALUES (1);
--! ILLEGAL_COLUMN
INSERT INTO items (gross) VALUES (1);
--! NO_SUCH_COLUMN_IN_TABLE
INSERT INTO items (price, price) VALUES (1, 2);
--! DUPLICATE_COLUMN
INSERT INTO items (missing) VALUES (1);
--! NO_SUCH_COLUMN_IN_TABLE at `missing`
CREATE TABLE circle (a UInt8 DEFAULT b, b UInt8 DEFAULT a) ENGINE = Memory;
--! CYCLIC_ALIASES

-- An UPDATE reads the old values, and MATERIALIZED columns follow it, but not those with a DEFAULT.
ALTER TABLE items UPDATE price = count, count = price WHERE total = 20;
ALTER TABLE items UPDATE total = 50 WHERE total = 14;
SELECT *, tax, gross FROM items ORDER BY total;
--> 15	3	5	3	18
--> 20	2	10	4	24
--> 50	7	2	10	60
--> 100	3	2	20	120
ALTER TABLE items UPDATE tax = 0 WHERE 1;
--! CANNOT_UPDATE_COLUMN at `tax`
ALTER TABLE items UPDATE gross = 0 WHERE 1;
--! CANNOT_UPDATE_COLUMN
ALTER TABLE items DELETE WHERE gross = 120;
ALTER TABLE items DELETE WHERE NULL;
SELECT count() FROM items;
--> 3

-- DEFAULT NULL makes a column Nullable.
CREATE TABLE optional (a Int8 DEFAULT NULL, b LowCardinality(String) DEFAULT NULL, c Int8) ENGINE = Memory;
INSERT INTO optional (c) VALUES (1);
SELECT *, toTypeName(a), toTypeName(b) FROM optional;
--> \N	\N	1	Nullable(Int8)	LowCardinality(Nullable(String))

-- What was made from an EPHEMERAL column is not made again without it.
CREATE TABLE users (id UInt8, salt String, word String EPHEMERAL '', spelled String ALIAS salt, digest String MATERIALIZED concat(word, salt), size UInt64 MATERIALIZED length(salt)) ENGINE = MergeTree ORDER BY id;
INSERT INTO users (id, salt, word) VALUES (1, 's', 'kiln');
ALTER TABLE users UPDATE salt = 'pepper' WHERE 1;
SELECT *, digest, size FROM users;
--> 1	pepper	kilns	6
ALTER TABLE users CLEAR COLUMN word;
SELECT word FROM users;
--! UNKNOWN_IDENTIFIER at `word`
CREATE TABLE cloned CLONE AS users;
SELECT *, digest, size FROM cloned;
--> 1	pepper	kilns	6
ALTER TABLE users MATERIALIZE COLUMN digest;
--! BAD_ARGUMENTS at `digest`
SELECT digest FROM users;
--> kilns

-- A clone has the rows as they are, and not as a merge would leave them.
CREATE TABLE versions (id UInt8, value UInt8, stamp UUID MATERIALIZED generateUUIDv4()) ENGINE = ReplacingMergeTree ORDER BY id SETTINGS max_bytes_to_merge_at_max_space_in_pool = 0;
INSERT INTO versions VALUES (1, 1);
INSERT INTO versions VALUES (1, 2);
CREATE TABLE versions_too CLONE AS versions;
SELECT count() FROM versions_too JOIN versions USING stamp;
--> 2
SELECT * FROM versions_too FINAL;
--> 1	2

-- Old rows read a new column as its default.
CREATE TABLE grown (id UInt8) ENGINE = MergeTree ORDER BY id;
INSERT INTO grown VALUES (1);
ALTER TABLE grown ADD COLUMN next UInt8 DEFAULT id + 1, ADD COLUMN first String FIRST, ADD COLUMN list Array(UInt8) AFTER id;
ALTER TABLE grown ADD COLUMN IF NOT EXISTS next String;
ALTER TABLE grown ADD COLUMN next String;
--! DUPLICATE_COLUMN at `next`
SELECT * FROM grown;
--> 	1	[]	2
ALTER TABLE grown MATERIALIZE COLUMN next;
ALTER TABLE grown MODIFY COLUMN next DEFAULT 9;
INSERT INTO grown (id) VALUES (2);
SELECT id, next FROM grown ORDER BY id;
--> 1	2
--> 2	9

-- Also when the column changes its type, and when it was dropped and added again.
ALTER TABLE grown ADD COLUMN count Int64;
INSERT INTO grown (id, count) VALUES (3, 55);
ALTER TABLE grown MODIFY COLUMN count String;
SELECT id, count FROM grown ORDER BY id;
--> 1	
--> 2	
--> 3	55
ALTER TABLE grown DROP COLUMN count;
ALTER TABLE grown ADD COLUMN count UInt8;
SELECT sum(count) FROM grown;
--> 0

-- RENAME keeps the values, and the defaults that read them.
ALTER TABLE grown ADD COLUMN after UInt8 DEFAULT next + 1;
ALTER TABLE grown RENAME COLUMN next TO following;
INSERT INTO grown (id, following) VALUES (4, 40);
SELECT id, following, after FROM grown ORDER BY id;
--> 1	2	3
--> 2	9	10
--> 3	9	10
--> 4	40	41
ALTER TABLE grown DROP COLUMN following;
--! UNKNOWN_IDENTIFIER at `' FORMAT `
ALTER TABLE grown RENAME COLUMN following TO after;
--! DUPLICATE_COLUMN at `after`
ALTER TABLE grown RENAME COLUMN id TO key;
--! ALTER_OF_COLUMN_IS_FORBIDDEN at `id`
ALTER TABLE grown DROP COLUMN id;
--! ALTER_OF_COLUMN_IS_FORBIDDEN at `id`
ALTER TABLE grown UPDATE id = 0 WHERE 1;
--! CANNOT_UPDATE_COLUMN
ALTER TABLE grown MODIFY COLUMN id String;
--! ALTER_OF_COLUMN_IS_FORBIDDEN at `id`

-- A change of type converts each value.
CREATE TABLE typed (number String, moment DateTime('UTC'), ratio Float64, state Enum8('on' = 1, 'off' = 2), list Array(UInt8), maybe Nullable(UInt8), signed Int32) ENGINE = MergeTree ORDER BY tuple();
INSERT INTO typed VALUES ('12', '2024-03-05 10:00:00', 2.75, 'off', [1, 2], NULL, -1);
ALTER TABLE typed MODIFY COLUMN number UInt8;
ALTER TABLE typed MODIFY COLUMN moment Date;
ALTER TABLE typed MODIFY COLUMN ratio Int8;
ALTER TABLE typed MODIFY COLUMN state String;
ALTER TABLE typed MODIFY COLUMN list Array(String);
ALTER TABLE typed MODIFY COLUMN maybe UInt8 DEFAULT 7;
ALTER TABLE typed MODIFY COLUMN signed UInt32;
SELECT * FROM typed;
--> 12	2024-03-05	2	off	['1','2']	7	4294967295

CREATE TABLE large (id UInt16, text String, day Date32, moment DateTime64(3, 'UTC'), list Array(Int64), ratio Float64, pair Tuple(Float64, UInt16)) ENGINE = MergeTree ORDER BY tuple();
INSERT INTO large VALUES (300, '70000', '1950-05-01', '2200-01-01 00:00:00', [1, -40000], 1e10, (nan, 3));
ALTER TABLE large MODIFY COLUMN pair Tuple(Float32, UInt8);
-- Unlike ClickHouse, it fails where a value would wrap around or stop at the end of a range.
ALTER TABLE large MODIFY COLUMN id UInt8;
--! VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE
ALTER TABLE large MODIFY COLUMN text UInt16;
--! VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE
ALTER TABLE large MODIFY COLUMN day Date;
--! VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE
ALTER TABLE large MODIFY COLUMN day DateTime;
--! VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE
ALTER TABLE large MODIFY COLUMN moment DateTime;
--! VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE
ALTER TABLE large MODIFY COLUMN list Array(Int16);
--! VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE
ALTER TABLE large UPDATE text = 'many', ratio = 1e300 WHERE 1;
ALTER TABLE large MODIFY COLUMN text Nullable(UInt32);
--! CANNOT_CONVERT_TYPE
ALTER TABLE large MODIFY COLUMN ratio Float32;
--! CANNOT_CONVERT_TYPE
ALTER TABLE large UPDATE text = '', ratio = 1e10 WHERE 1;
ALTER TABLE large MODIFY COLUMN text Nullable(UInt32);
ALTER TABLE large MODIFY COLUMN ratio Int32;
--! VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE
SELECT * FROM large;
--> 300	\N	1950-05-01	2200-01-01 00:00:00.000	[1,-40000]	10000000000	(nan,3)

CREATE TABLE stored (id UInt8, own UInt8, derived UInt8 MATERIALIZED id + 1) ENGINE = MergeTree ORDER BY id;
INSERT INTO stored VALUES (1, 9);
ALTER TABLE stored MODIFY COLUMN derived UInt8 ALIAS id + 2;
SELECT *, derived FROM stored;
--> 1	9	3
-- Unlike ClickHouse, a column does not lose values of its own by becoming an ALIAS.
ALTER TABLE stored MODIFY COLUMN own UInt8 ALIAS id;
--! ALTER_OF_COLUMN_IS_FORBIDDEN at `own`
ALTER TABLE stored MODIFY COLUMN own UInt8 EPHEMERAL 1;
--! ALTER_OF_COLUMN_IS_FORBIDDEN at `own`
SELECT * FROM stored;
--> 1	9

-- The arrays of a Nested column stay equally long.
CREATE TABLE orders (id UInt8, lines Nested(product String, count UInt8)) ENGINE = MergeTree ORDER BY id;
INSERT INTO orders VALUES (1, ['tea', 'jam'], [1, 2]);
INSERT INTO orders VALUES (2, ['tea'], [1, 2]);
--! SIZES_OF_ARRAYS_DONT_MATCH
INSERT INTO orders (id, `lines.product`) VALUES (3, ['oil']);
ALTER TABLE orders ADD COLUMN `lines.price` Array(UInt16);
SELECT * FROM orders ORDER BY id;
--> 1	['tea','jam']	[1,2]	[0,0]
--> 3	['oil']	[0]	[0]
SELECT id, lines.product, lines.count FROM orders ARRAY JOIN lines ORDER BY id, lines.count;
--> 1	tea	1
--> 1	jam	2
--> 3	oil	0
ALTER TABLE orders UPDATE `lines.count` = [5, 6] WHERE id = 1;
SELECT `lines.count` FROM orders WHERE id = 1;
--> [5,6]
ALTER TABLE orders UPDATE `lines.count` = [5] WHERE id = 1;
--! SIZES_OF_ARRAYS_DONT_MATCH
SELECT `lines.count` FROM orders WHERE id = 1;
--> [5,6]

-- A constraint is checked on INSERT.
CREATE TABLE checked (id UInt8, CONSTRAINT positive CHECK id > 0) ENGINE = MergeTree ORDER BY id;
INSERT INTO checked VALUES (1), (0);
--! VIOLATED_CONSTRAINT
ALTER TABLE checked ADD CONSTRAINT small CHECK id < 10;
INSERT INTO checked VALUES (10);
--! VIOLATED_CONSTRAINT
ALTER TABLE checked DROP CONSTRAINT positive;
INSERT INTO checked VALUES (0), (9);
SELECT * FROM checked ORDER BY id;
--> 0
--> 9

-- An ALIAS of an EPHEMERAL column serves the defaults of an INSERT, and leaves the table readable.
CREATE TABLE shouted (id UInt8, word String EPHEMERAL '', loud String ALIAS upper(word), text String DEFAULT concat(loud, '!')) ENGINE = MergeTree ORDER BY id;
INSERT INTO shouted (id, word) VALUES (1, 'hey');
SELECT * FROM shouted;
--> 1	HEY!
SELECT loud FROM shouted;
--! UNKNOWN_IDENTIFIER at `loud`

-- A pattern passes over the columns that an INSERT or DEDUPLICATE BY cannot take.
CREATE TABLE sizes (size UInt8, size_twice UInt8 MATERIALIZED size * 2, size_next UInt8 ALIAS size + 1) ENGINE = MergeTree ORDER BY size;
INSERT INTO sizes (COLUMNS('size')) VALUES (1), (1);
OPTIMIZE TABLE sizes FINAL DEDUPLICATE BY COLUMNS('size');
SELECT COLUMNS('size') FROM sizes;
--> 1	2	2
