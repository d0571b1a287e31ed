-- The delimiter of CSV, and the spellings of NULL.
SELECT * FROM format(CSV, 'a String, b UInt8', 'x,y;2') SETTINGS format_csv_delimiter = ';';
--> x,y	2
SELECT * FROM format(CSV, 'a Nullable(String), b Nullable(String)', 'none,"none"') SETTINGS format_csv_null_representation = 'none';
--> \N	none
SELECT a IS NULL, b FROM format(TSV, 'a Nullable(String), b Nullable(UInt8)', 'none\t1') SETTINGS format_tsv_null_representation = 'none';
--> 1	1

-- Hints and names stand in for what would be inferred.
SELECT toTypeName(a), toTypeName(b) FROM format(JSONEachRow, '{"a": 1, "b": 2}') SETTINGS schema_inference_hints = 'a UInt8';
--> UInt8	Nullable(Int64)
SELECT y, x FROM format(CSV, '1,2') SETTINGS column_names_for_schema_inference = 'x,y';
--> 2	1

-- Inferred types are Nullable always, never, or where a NULL was seen.
SELECT toTypeName(a), toTypeName(b) FROM format(JSONEachRow, '{"a": 1, "b": 1} {"a": 1, "b": null}') LIMIT 1;
--> Nullable(Int64)	Nullable(Int64)
SELECT toTypeName(a), b FROM format(JSONEachRow, '{"a": 1, "b": 1} {"a": 1, "b": null}') SETTINGS schema_inference_make_columns_nullable = 0;
--> Int64	1
--> Int64	0
SELECT toTypeName(a), toTypeName(b) FROM format(JSONEachRow, '{"a": 1, "b": 1} {"a": 1, "b": null}') LIMIT 1
SETTINGS schema_inference_make_columns_nullable = 'auto';
--> Int64	Nullable(Int64)

-- Types come from so many rows, or bytes.
DESCRIBE format(JSONEachRow, '{"a": 1} {"a": 1, "late": 2}') SETTINGS input_format_max_rows_to_read_for_schema_inference = 1, describe_compact_output = 1;
--> a	Nullable(Int64)
DESCRIBE format(JSONEachRow, concat(repeat('{"a": 1, "text": "a row of about fifty bytes"}\n', 24000), '{"late": 2}'))
SETTINGS input_format_max_bytes_to_read_for_schema_inference = 100, describe_compact_output = 1;
--> a	Nullable(Int64)
--> text	Nullable(String)

-- Each kind of guess can be turned off.
SELECT toTypeName(c1) FROM format(CSV, '1') SETTINGS input_format_try_infer_integers = 0;
--> Nullable(Float64)
SELECT toTypeName(c1) FROM format(CSV, '"2024-03-09"');
--> Nullable(Date)
SELECT toTypeName(c1) FROM format(CSV, '"2024-03-09"') SETTINGS input_format_try_infer_dates = 0, input_format_try_infer_datetimes = 0;
--> Nullable(String)
SELECT toTypeName(c1) FROM format(CSV, '"2024-03-09 10:00:00"');
--> Nullable(DateTime)
SELECT toTypeName(c1) FROM format(CSV, '"2024-03-09 10:00:00"') SETTINGS input_format_try_infer_datetimes = 0;
--> Nullable(String)
SELECT toTypeName(c1) FROM format(CSV, '"2024-03-09 10:00:00"') SETTINGS input_format_try_infer_datetimes_only_datetime64 = 1;
--> Nullable(DateTime64(9))
SELECT *, toTypeName(c2) FROM format(CSV, 'a,b\n1,"[2]"') SETTINGS input_format_csv_use_best_effort_in_schema_inference = 0;
--> a	b	Nullable(String)
--> 1	[2]	Nullable(String)
SELECT *, toTypeName(c1) FROM format(TSV, '1.50') SETTINGS input_format_tsv_use_best_effort_in_schema_inference = 0;
--> 1.50	Nullable(String)

-- Others can be turned on.
SELECT toTypeName(c1) FROM format(TSV, '1e5');
--> Nullable(String)
SELECT c1, toTypeName(c1) FROM format(TSV, '1e5') SETTINGS input_format_try_infer_exponent_floats = 1;
--> 100000	Nullable(Float64)
SELECT toTypeName(c1) FROM format(CSV, '"12"');
--> Nullable(String)
SELECT toTypeName(c1) FROM format(CSV, '"12"') SETTINGS input_format_csv_try_infer_numbers_from_strings = 1;
--> Nullable(Int64)
SELECT toTypeName(a) FROM format(JSONEachRow, '{"a": "12"}');
--> Nullable(String)
SELECT toTypeName(a) FROM format(JSONEachRow, '{"a": "12"}') SETTINGS input_format_json_try_infer_numbers_from_strings = 1;
--> Nullable(Int64)

-- A time is inferred in any spelling, or only in the plain one. The day comes first, or the month.
SELECT * FROM format(CSV, '"2024-03-09T10:00:00+02:00"');
--> 2024-03-09 08:00:00
SELECT * FROM format(CSV, '"2024-03-09T10:00:00+02:00"') SETTINGS date_time_input_format = 'basic';
--> 2024-03-09T10:00:00+02:00
SELECT * FROM format(CSV, 't DateTime', '"03/04/2024 10:00:00"');
--> 2024-04-03 10:00:00
SELECT * FROM format(CSV, 't DateTime', '"03/04/2024 10:00:00"') SETTINGS date_time_input_format = 'best_effort_us';
--> 2024-03-04 10:00:00

-- An object of JSON is a tuple, text or a map.
SELECT o FROM format(JSONEachRow, '{"o": {"a": 1}}');
--> (1)
SELECT o FROM format(JSONEachRow, '{"o": {"a": 1}}') SETTINGS input_format_json_try_infer_named_tuples_from_objects = 0;
--> {"a": 1}
SELECT o FROM format(JSONEachRow, '{"o": {"a": 1}}')
SETTINGS input_format_json_try_infer_named_tuples_from_objects = 0, input_format_json_read_objects_as_strings = 0;
--> {'a':1}

-- An array of unlike items holds Dynamic values, or else is text or a tuple.
SELECT a, toTypeName(a), b, toTypeName(b) FROM format(JSONEachRow, '{"a": [1, "x"], "b": [1, [2], null]}');
--> [1,'x']	Array(Dynamic)	[1,[2],NULL]	Array(Dynamic)
SELECT a, toTypeName(a), b, toTypeName(b) FROM format(JSONEachRow, '{"a": [1, "x"], "b": [1, [2]]} {"a": [], "b": [null, []]}')
SETTINGS input_format_json_infer_array_of_dynamic_from_array_of_different_types = 0;
--> ['1','x']	Array(Nullable(String))	(1,[2])	Nullable(Tuple(Nullable(Int64), Array(Nullable(Int64))))
--> []	Array(Nullable(String))	(NULL,[])	Nullable(Tuple(Nullable(Int64), Array(Nullable(Int64))))

-- NULL in a column that cannot hold it is the default, or an error.
SELECT * FROM format(CSV, 'a UInt8, b String', '\\N,\\N');
--> 0	
SELECT * FROM format(CSV, 'a UInt8', '\\N') SETTINGS input_format_null_as_default = 0;
--! CANNOT_PARSE_INPUT_ASSERTION_FAILED
SELECT * FROM format(JSONEachRow, 'a UInt8', '{"a": null}') SETTINGS input_format_null_as_default = 0;
--! CANNOT_PARSE_INPUT_ASSERTION_FAILED

-- An empty field is the default, or itself.
SELECT * FROM format(CSV, 'a Nullable(String), b UInt8', ',1');
--> \N	1
SELECT * FROM format(CSV, 'a Nullable(String), b UInt8', ',1') SETTINGS input_format_csv_empty_as_default = 0;
--> 	1
SELECT * FROM format(TSV, 'a Nullable(String), b UInt8', '\t1');
--> 	1
SELECT * FROM format(TSV, 'a Nullable(String), b UInt8', '\t1') SETTINGS input_format_tsv_empty_as_default = 1;
--> \N	1
SELECT * FROM format(JSONEachRow, 'a Array(UInt8)', '{"a": ""}') SETTINGS input_format_json_empty_as_default = 1;
--> []

-- A row with too few or too many fields is an error, unless allowed.
SELECT * FROM format(CSV, 'a UInt8, b UInt8', '1\n2,3,4');
--! CANNOT_PARSE_INPUT_ASSERTION_FAILED
SELECT * FROM format(CSV, 'a UInt8, b UInt8', '1\n2,3,4') SETTINGS input_format_csv_allow_variable_number_of_columns = 1;
--> 1	0
--> 2	3
SELECT * FROM format(TSV, 'a UInt8, b UInt8', '1\n2\t3\t4') SETTINGS input_format_tsv_allow_variable_number_of_columns = 1;
--> 1	0
--> 2	3
SELECT * FROM format(JSONCompactEachRow, 'a UInt8, b UInt8', '[1]\n[2, 3, 4]')
SETTINGS input_format_json_compact_allow_variable_number_of_columns = 1;
--> 1	0
--> 2	3

-- A bad value can stand for the default, or so many broken rows be skipped.
SELECT * FROM format(CSV, 'a UInt8, b UInt8', 'x,1') SETTINGS input_format_csv_use_default_on_bad_values = 1;
--> 0	1
SELECT * FROM format(CSV, 'a UInt8', '1\nx\ny\n2') SETTINGS input_format_allow_errors_num = 1;
--! CANNOT_PARSE_INPUT_ASSERTION_FAILED

-- Unlike ClickHouse, a note says how many were.
SELECT * FROM format(CSV, 'a UInt8', '1\nx\n2') SETTINGS input_format_allow_errors_num = 1;
--> 1
--> 2
--> Skipped 1 broken row of the inline data.
SELECT * FROM format(CSV, 'a UInt8', '1\n2\n3\nx') SETTINGS input_format_allow_errors_ratio = 0.5;
--> 1
--> 2
--> 3
--> Skipped 1 broken row of the inline data.

-- A first row of names is found, or is data.
SELECT * FROM format(CSV, 'name,n\nx,1');
--> x	1
SELECT * FROM format(CSV, 'name,n\nx,1') SETTINGS input_format_csv_detect_header = 0;
--> name	n
--> x	1
SELECT * FROM format(TSV, 'name\tn\nx\t1') SETTINGS input_format_tsv_detect_header = 0;
--> name	n
--> x	1

-- Lines at the top can be passed over.
SELECT * FROM format(CSV, 'a String', 'title\nx') SETTINGS input_format_csv_skip_first_lines = 1;
--> x
SELECT * FROM format(TSV, 'a String', 'title\nnote\nx') SETTINGS input_format_tsv_skip_first_lines = 2;
--> x

-- Spaces around a string without quotes are dropped, or kept.
SELECT [a] FROM format(CSV, 'a String, b UInt8', ' x ,1');
--> ['x']
SELECT [a] FROM format(CSV, 'a String, b UInt8', ' x ,1') SETTINGS input_format_csv_trim_whitespaces = 0;
--> [' x ']

-- A tuple takes a field for each element, or one.
SELECT * FROM format(CSV, 't Tuple(UInt8, UInt8)', '1,2');
--> (1,2)
SELECT * FROM format(CSV, 't Tuple(UInt8, UInt8), n UInt8', '"(1,2)",3') SETTINGS input_format_csv_deserialize_separate_columns_into_tuple = 0;
--> (1,2)	3

-- A header's names place the fields, or their order does.
SELECT * FROM format(CSVWithNames, 'a UInt8, b UInt8', 'b,a\n1,2');
--> 2	1
SELECT * FROM format(CSVWithNames, 'a UInt8, b UInt8', 'b,a\n1,2') SETTINGS input_format_with_names_use_header = 0;
--> 1	2

-- Names match in any case, or only in their own.
SELECT * FROM format(JSONEachRow, 'a UInt8, b UInt8', '{"A": 1, "b": 2}');
--> 1	2
SELECT * FROM format(JSONEachRow, 'a UInt8, b UInt8', '{"A": 1, "b": 2}') SETTINGS input_format_column_name_matching_mode = 'match_case';
--> 0	2

-- An unknown name is passed over, or is an error.
SELECT * FROM format(JSONEachRow, 'a UInt8', '{"a": 1, "z": 2}');
--> 1
SELECT * FROM format(JSONEachRow, 'a UInt8', '{"a": 1, "z": 2}') SETTINGS input_format_skip_unknown_fields = 0;
--! INCORRECT_DATA
SELECT * FROM format(CSVWithNames, 'a UInt8', 'a,z\n1,2') SETTINGS input_format_skip_unknown_fields = 0;
--! INCORRECT_DATA at `format(CSVWithNames, 'a UInt8', 'a,z\n1,2')`
SELECT * FROM format(JSONEachRow, 't Tuple(a UInt8)', '{"t": {"a": 1, "z": 2}}');
--> (1)
SELECT * FROM format(JSONEachRow, 't Tuple(a UInt8)', '{"t": {"a": 1, "z": 2}}') SETTINGS input_format_json_ignore_unknown_keys_in_named_tuple = 0;
--! INCORRECT_DATA

-- Half of a surrogate pair is an error, unless allowed.
SELECT count() FROM format(JSONEachRow, 'a String', '{"a": "\\ud800x"}') WHERE a != '';
--! CANNOT_PARSE_ESCAPE_SEQUENCE
SELECT count() FROM format(JSONEachRow, 'a String', '{"a": "\\ud800x"}') WHERE a != '' SETTINGS input_format_json_throw_on_bad_escape_sequence = 0;
--> 1

-- A path that an object has twice is an error, or keeps its first value.
SELECT * FROM format(JSONAsObject, '{"a": {"b": 1}, "a.b": 2}');
--! INCORRECT_DATA
SELECT * FROM format(JSONAsObject, '{"a": {"b": 1}, "a.b": 2}') SETTINGS type_json_skip_duplicated_paths = 1;
--> {"a":{"b":1}}

-- The types that a header states can be held against the declared ones.
SELECT * FROM format(CSVWithNamesAndTypes, 'a String', 'a\nUInt8\n1') SETTINGS input_format_with_types_use_header = 0;
--> 1
SELECT * FROM format(CSVWithNamesAndTypes, 'a String', 'a\nUInt8\n1') SETTINGS input_format_with_types_use_header = 1;
--! INCORRECT_DATA at `format(CSVWithNamesAndTypes, 'a String', 'a\nUInt8\n1')`
SELECT * FROM format(TSVWithNamesAndTypes, 'a UInt8', 'a\nUInt8\n1') SETTINGS input_format_with_types_use_header = 1;
--> 1
SELECT * FROM format(JSONCompactEachRowWithNamesAndTypes, 'a String', '["a"]\n["UInt8"]\n[1]') SETTINGS input_format_with_types_use_header = 1;
--! INCORRECT_DATA at `format(JSONCompactEachRowWithNamesAndTypes, 'a String', '["a…`
SELECT * FROM format(JSON, 'a String', '{"meta": [{"name": "a", "type": "UInt8"}], "data": [{"a": 1}]}')
SETTINGS input_format_json_validate_types_from_metadata = 1;
--! INCORRECT_DATA at `format(JSON, 'a String', '{"meta": [{"name": "a", "type": "U…`

-- Empty lines at the end are rows of a single column, unless they are to be skipped. Those before a row always are.
SELECT groupArray(a) FROM format(CSV, 'a UInt8', '1\n\n3\n\n');
--> [1,0,3,0]
SELECT groupArray(a) FROM format(CSV, 'a UInt8', '1\n\n3\n\n\r\n') SETTINGS input_format_csv_skip_trailing_empty_lines = 1;
--> [1,0,3]
SELECT groupArray(a) FROM format(TSV, 'a String', 'x\n\ny\n\n\n') SETTINGS input_format_tsv_skip_trailing_empty_lines = 1;
--> ['x','','y']

-- Unlike ClickHouse, which also drops those at the end of each block, that holds in a long input too.
SELECT count() FROM format(TSV, 'a String', concat(repeat('x\n\n\n', 300000), repeat('\n', 600000))) SETTINGS input_format_tsv_skip_trailing_empty_lines = 1;
--> 899998

-- Double quotes can be plain text, for a file that never closes them.
SELECT * FROM format(CSV, 'a String, b String', '"x,y"\n5" disk,\\N') SETTINGS format_csv_allow_double_quotes = 0;
--> "x	y"
--> 5" disk	
