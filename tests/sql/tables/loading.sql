-- Unlike ClickHouse, a value from a file that its column cannot hold is an error, and no row of the file is stored.
CREATE TABLE people (born Date, seen DateTime('UTC'), age UInt8) ENGINE = MergeTree ORDER BY born;
INSERT INTO FUNCTION file('early.csv') SELECT '1950-05-01' AS born, '2024-01-01 00:00:00' AS seen, 1 AS age;
INSERT INTO FUNCTION file('late.tsv') SELECT '2024-01-01' AS born, '2200-01-01 00:00:00' AS seen, 1 AS age;
INSERT INTO FUNCTION file('early.jsonl') SELECT '2024-01-01' AS born, '1969-12-31 23:59:59' AS seen, 1 AS age;
INSERT INTO FUNCTION file('early.parquet') SELECT toDate32('1950-05-01') AS born;
INSERT INTO FUNCTION file('late.arrow') SELECT toDateTime64('2200-01-01 00:00:00', 3, 'UTC') AS seen;
INSERT INTO FUNCTION file('old.native') SELECT 300 AS age;
INSERT INTO people FROM INFILE 'early.csv';
--! CANNOT_PARSE_DATE
INSERT INTO people FROM INFILE 'late.tsv';
--! CANNOT_PARSE_DATETIME
INSERT INTO people FROM INFILE 'early.jsonl';
--! CANNOT_PARSE_DATETIME
INSERT INTO people FROM INFILE 'early.parquet';
--! VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE
INSERT INTO people FROM INFILE 'late.arrow';
--! VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE
INSERT INTO people FROM INFILE 'old.native';
--! VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE
INSERT INTO people SELECT * FROM file('early.csv');
--! CANNOT_PARSE_DATE
SELECT * FROM format(TSV, 'days Array(Date)', '[\'2200-01-01\']');
--! CANNOT_PARSE_INPUT_ASSERTION_FAILED
SELECT count() FROM people;
--> 0

-- The ends of the ranges fit.
SELECT * FROM format(CSV, 'day Date, moment DateTime(\'UTC\')', '1970-01-01,1970-01-01 00:00:00\n2149-06-06,2106-02-07 06:28:15');
--> 1970-01-01	1970-01-01 00:00:00
--> 2149-06-06	2106-02-07 06:28:15

-- So does the first midnight in a zone east of UTC, which is how other programs write "no time".
SELECT toUnixTimestamp(moment) FROM format(CSV, 'moment DateTime(\'Asia/Tokyo\')', '1970-01-01 00:00:00');
--> 0

-- Unlike ClickHouse, so is such a day or time that a query gives.
INSERT INTO people (born) SELECT c1 FROM file('early.csv');
--! VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE
INSERT INTO people (seen) SELECT toDateTime64('2150-01-01 00:00:00', 0, 'UTC');
--! VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE
INSERT INTO people (born, seen) SELECT if(number = 0, NULL, toDate32('2001-02-03')), toDateTime64('2001-02-03 04:05:06.7', 1, 'UTC') FROM numbers(2);
SELECT born, seen FROM people ORDER BY born;
--> 1970-01-01	2001-02-03 04:05:06
--> 2001-02-03	2001-02-03 04:05:06

-- Unlike ClickHouse, a limit does not cut short a file that is rewritten from itself.
INSERT INTO FUNCTION file('long.tsv') SELECT * FROM numbers(200000);
INSERT INTO FUNCTION file('long.tsv') SELECT * FROM file('long.tsv') SETTINGS max_rows_to_read = 10, read_overflow_mode = 'break', engine_file_truncate_on_insert = 1;
--! TOO_MANY_ROWS
SELECT count() FROM file('long.tsv');
--> 200000
