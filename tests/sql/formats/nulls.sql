INSERT INTO FUNCTION file('a.parquet') SELECT number + 4 AS qty, nullIf(toUInt8(number), 0) AS pack FROM numbers(2);
INSERT INTO FUNCTION file('a.arrow') SELECT * FROM file('a.parquet');
INSERT INTO FUNCTION file('a.native') SELECT * FROM file('a.parquet');
INSERT INTO FUNCTION file('a.avro') SELECT * FROM file('a.parquet');
INSERT INTO FUNCTION file('a.jsonl') SELECT * FROM file('a.parquet');
INSERT INTO FUNCTION file('a.tskv') SELECT * FROM file('a.parquet');
INSERT INTO FUNCTION file('a.values') SELECT * FROM file('a.parquet');
INSERT INTO FUNCTION file('a.tsv') SELECT * FROM file('a.parquet');

-- A NULL gets the DEFAULT of its declared column, in every format, and later defaults see that.
SELECT * FROM file('a.parquet', Parquet, 'qty UInt8, pack UInt8 DEFAULT 6, units UInt16 DEFAULT qty * pack') ORDER BY qty;
--> 4	6	24
--> 5	1	5
SELECT * FROM file('a.arrow', Arrow, 'qty UInt8, pack UInt8 DEFAULT 6, units UInt16 DEFAULT qty * pack') ORDER BY qty;
--> 4	6	24
--> 5	1	5
SELECT * FROM file('a.native', Native, 'qty UInt8, pack UInt8 DEFAULT 6, units UInt16 DEFAULT qty * pack') ORDER BY qty;
--> 4	6	24
--> 5	1	5
SELECT * FROM file('a.avro', Avro, 'qty UInt8, pack UInt8 DEFAULT 6') ORDER BY qty SETTINGS input_format_avro_null_as_default = 1;
--> 4	6
--> 5	1
SELECT * FROM file('a.jsonl', JSONEachRow, 'qty UInt8, pack UInt8 DEFAULT 6, units UInt16 DEFAULT qty * pack') ORDER BY qty;
--> 4	6	24
--> 5	1	5
SELECT * FROM file('a.tskv', TSKV, 'qty UInt8, pack UInt8 DEFAULT 6, units UInt16 DEFAULT qty * pack') ORDER BY qty;
--> 4	6	24
--> 5	1	5
SELECT * FROM file('a.values', Values, 'qty UInt8, pack UInt8 DEFAULT 6') ORDER BY qty;
--> 4	6
--> 5	1
SELECT * FROM file('a.tsv', TSV, 'qty UInt8, pack UInt8 DEFAULT 6') ORDER BY qty;
--> 4	6
--> 5	1

-- Unlike ClickHouse, which filters Parquet before it fills in defaults, a condition sees them too.
SELECT qty FROM file('a.parquet', Parquet, 'qty UInt8, pack UInt8 DEFAULT 6') WHERE pack = 6;
--> 4

-- A column that can hold NULL keeps it.
SELECT * FROM file('a.parquet', Parquet, 'qty UInt8, pack Nullable(UInt8) DEFAULT 6') ORDER BY qty;
--> 4	\N
--> 5	1

-- Without `input_format_null_as_default`, a NULL that has no place is an error.
SELECT * FROM file('a.parquet', Parquet, 'qty UInt8, pack UInt8') SETTINGS input_format_null_as_default = 0;
--! CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN
SELECT * FROM file('a.arrow', Arrow, 'qty UInt8, pack UInt8') SETTINGS input_format_null_as_default = 0;
--! CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN
SELECT * FROM file('a.native', Native, 'qty UInt8, pack UInt8') SETTINGS input_format_null_as_default = 0;
--! CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN
SELECT * FROM file('a.values', Values, 'qty UInt8, pack UInt8') SETTINGS input_format_null_as_default = 0;
--! CANNOT_PARSE_INPUT_ASSERTION_FAILED
SELECT * FROM file('a.tskv', TSKV, 'qty UInt8, pack UInt8') SETTINGS input_format_null_as_default = 0;
--! CANNOT_PARSE_INPUT_ASSERTION_FAILED

-- A NULL within an array, a map or a tuple gets the default of its type.
INSERT INTO FUNCTION file('b.parquet') SELECT [1, NULL] AS list, map('k', nullIf(1, 1)) AS map, CAST((NULL, 'x'), 'Tuple(a Nullable(UInt8), b String)') AS pair;
SELECT * FROM file('b.parquet', Parquet, 'list Array(UInt16), map Map(String, UInt8), pair Tuple(b String, a Int64)');
--> [1,0]	{'k':0}	('x',0)

-- A tuple that is NULL stays so, and does not become one of zeros.
INSERT INTO FUNCTION file('c.parquet') SELECT CAST(if(number = 0, NULL, (1, 'x')), 'Nullable(Tuple(a UInt8, b String))') AS pair FROM numbers(2);
SELECT pair, pair.a, pair IS NULL FROM file('c.parquet');
--> \N	\N	1
--> (1,'x')	1	0
SELECT * FROM file('c.parquet', Parquet, 'pair Nullable(Tuple(a UInt8, b String))');
--> \N
--> (1,'x')

-- Unlike ClickHouse, a value that its declared type cannot hold is an error, and does not wrap around.
INSERT INTO FUNCTION file('d.parquet') SELECT 300 AS n, [nullIf(300, 0)] AS list, toDate32('1950-01-01') AS day;
SELECT * FROM file('d.parquet', Parquet, 'n UInt8');
--! VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE
SELECT * FROM file('d.parquet', Parquet, 'list Array(UInt8)');
--! VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE
SELECT * FROM file('d.parquet', Parquet, 'day Date');
--! VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE
