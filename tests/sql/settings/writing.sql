-- The delimiter of CSV, and the spellings of NULL, true and false.
SELECT 1, 'a;b' SETTINGS format_csv_delimiter = ';' FORMAT CSV;
--> 1;"a;b"
SELECT NULL, [NULL] SETTINGS format_csv_null_representation = 'none' FORMAT CSV;
--> none,"[NULL]"
SELECT NULL, [NULL] SETTINGS format_tsv_null_representation = 'none';
--> none	[NULL]
SELECT true, false, [true] SETTINGS bool_true_representation = 'yes', bool_false_representation = 'no';
--> yes	no	[true]
SELECT true AS b SETTINGS bool_true_representation = 'yes' FORMAT JSONEachRow;
--> {"b":true}

-- A time is written plainly, as ISO or in seconds, and a decimal with or without its last zeros.
SELECT toDateTime('2024-03-09 10:00:00', 'Asia/Tokyo') AS t, [t], toDateTime64(t, 2) SETTINGS date_time_output_format = 'iso';
--> 2024-03-09T01:00:00Z	['2024-03-09T01:00:00Z']	2024-03-09T01:00:00.00Z
SELECT toDateTime('2024-03-09 10:00:00', 'Asia/Tokyo') AS t, toDateTime64(t, 2) SETTINGS date_time_output_format = 'unix_timestamp' FORMAT CSV;
--> "1709946000","1709946000.00"
SELECT toDecimal32(1.5, 3) AS d, [d] SETTINGS output_format_decimal_trailing_zeros = 1;
--> 1.500	[1.500]

-- Rows may end in CR LF.
INSERT INTO FUNCTION file('dos.csv') SELECT 1 SETTINGS output_format_csv_crlf_end_of_line = 1;
SELECT * FROM file('dos.csv', RawBLOB);
--> 1\r\n
INSERT INTO FUNCTION file('dos.tsv') SELECT 1 SETTINGS output_format_tsv_crlf_end_of_line = 1;
SELECT * FROM file('dos.tsv', RawBLOB);
--> 1\r\n

-- A tuple takes a field of CSV for each element, or one.
SELECT (1, 'a') AS t FORMAT CSVWithNames;
--> "t.1","t.2"
--> 1,"a"
SELECT (1, 'a') AS t SETTINGS output_format_csv_serialize_tuple_into_separate_columns = 0 FORMAT CSVWithNames;
--> "t"
--> "(1,'a')"
SELECT (1, 'a') AS t SETTINGS output_format_csv_header_serialize_tuple_into_separate_columns = 0 FORMAT CSVWithNames;
--> "t"
--> 1,"a"

-- Values can spell a quote as standard SQL does.
INSERT INTO FUNCTION file('standard', Values) SELECT 'a''b\\', ['c''d'], 1 SETTINGS output_format_values_escape_quote_with_quote = 1;
SELECT * FROM file('standard', RawBLOB) FORMAT TSVRaw;
--> ('a''b\',['c''d'],1)

-- Which numbers JSON puts in quotes.
SELECT toInt64(1) AS i, 0.5 AS f, toDecimal32(1.5, 1) AS d, nan AS n FORMAT JSONEachRow;
--> {"i":1,"f":0.5,"d":1.5,"n":null}
SELECT toInt64(1) AS i, toInt32(1) AS j, [toUInt128(1)] AS k SETTINGS output_format_json_quote_64bit_integers = 1 FORMAT JSONEachRow;
--> {"i":"1","j":1,"k":["1"]}
SELECT 0.5 AS f, toFloat32(0.5) AS g SETTINGS output_format_json_quote_64bit_floats = 1 FORMAT JSONEachRow;
--> {"f":"0.5","g":0.5}
SELECT toDecimal32(1.5, 1) AS d SETTINGS output_format_json_quote_decimals = 1 FORMAT JSONEachRow;
--> {"d":"1.5"}
SELECT nan AS n, -inf AS i SETTINGS output_format_json_quote_denormals = 1 FORMAT JSONEachRow;
--> {"n":"nan","i":"-inf"}

-- How JSON spells a slash, and bytes that are not UTF-8.
SELECT 'a/b' AS s FORMAT JSONEachRow;
--> {"s":"a\/b"}
SELECT 'a/b' AS s SETTINGS output_format_json_escape_forward_slashes = 0 FORMAT JSONEachRow;
--> {"s":"a/b"}
INSERT INTO FUNCTION file('mended.jsonl') SELECT unhex('61FF') AS s SETTINGS output_format_json_validate_utf8 = 1;
SELECT hex(s) FROM file('mended.jsonl');
--> 61EFBFBD

-- A named tuple is an object, perhaps without its NULLs, or an array.
CREATE VIEW named AS SELECT CAST((1, NULL), 'Tuple(a UInt8, b Nullable(UInt8))') AS t;
SELECT * FROM named FORMAT JSONEachRow;
--> {"t":{"a":1,"b":null}}
SELECT * FROM named SETTINGS output_format_json_skip_null_value_in_named_tuples = 1 FORMAT JSONEachRow;
--> {"t":{"a":1}}
SELECT * FROM named SETTINGS output_format_json_named_tuples_as_objects = 0 FORMAT JSONEachRow;
--> {"t":[1,null]}

-- The rows of JSONEachRow can stand in one array.
SELECT number FROM numbers(2) SETTINGS output_format_json_array_of_rows = 1 FORMAT JSONEachRow;
--> [
--> {"number":0},
--> {"number":1}
--> ]
SELECT number FROM numbers(0) SETTINGS output_format_json_array_of_rows = 1 FORMAT JSONEachRow;
--> [
-->
--> ]

-- A document can do without its statistics, and keep each value on one line.
SELECT (1, [[2]]) AS t SETTINGS output_format_write_statistics = 0, output_format_json_pretty_print = 0 FORMAT JSON;
--> {
--> 	"meta":
--> 	[
--> 		{
--> 			"name": "t",
--> 			"type": "Tuple(UInt8, Array(Array(UInt8)))"
--> 		}
--> 	],
-->
--> 	"data":
--> 	[
--> 		{
--> 			"t": [1,[[2]]]
--> 		}
--> 	],
-->
--> 	"rows": 1
--> }

-- The parts of the statements of SQLInsert.
SELECT number AS n FROM numbers(3) SETTINGS output_format_sql_insert_table_name = 'counts', output_format_sql_insert_max_batch_size = 2 FORMAT SQLInsert;
--> INSERT INTO counts (`n`) VALUES (0), (1);
--> INSERT INTO counts (`n`) VALUES (2);
SELECT 1 AS n SETTINGS output_format_sql_insert_include_column_names = 0 FORMAT SQLInsert;
--> INSERT INTO table VALUES (1);
SELECT 1 AS n SETTINGS output_format_sql_insert_quote_names = 0, output_format_sql_insert_use_replace = 1 FORMAT SQLInsert;
--> REPLACE INTO table (n) VALUES (1);

-- Markdown can escape all punctuation.
SELECT '*a*' AS s SETTINGS output_format_markdown_escape_special_characters = 1 FORMAT Markdown;
--> | s |
--> |:-|
--> | \*a\* |

-- Unlike ClickHouse, which has no charts.
SELECT 'a' AS name, 3 AS n SETTINGS output_format_chart_width = 20 FORMAT Chart;
--> name  n
-->    a │███████████████████████████████ 3
-->      └───────────────────────────────
-->      0                              3
