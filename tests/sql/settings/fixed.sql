-- A setting of `fixed.txt` is accepted with one value, and refused with any other. Each statement below would answer
-- otherwise under another value, so it shows that the listed one is what the code does.
SELECT 7 / 2 SETTINGS sql_compatible_division_for_integers = false;
--> 3.5

-- Unlike ClickHouse, which has them all.
SELECT 7 / 2 SETTINGS sql_compatible_division_for_integers = 1;
--! NOT_IMPLEMENTED at `sql_compatible_division_for_integers`
SET apply_patch_parts = 0;
--! NOT_IMPLEMENTED at `apply_patch_parts`

-- Names, clauses and statements.
WITH a AS (SELECT 1), a AS (SELECT 2) SELECT * FROM a SETTINGS analyzer_compatibility_allow_cte_redefinition = 0;
--! MULTIPLE_EXPRESSIONS_FOR_ALIAS at `a`
SELECT b.id FROM (SELECT 1 AS id, CAST(tuple(2), 'Tuple(id UInt8)') AS b) AS b SETTINGS analyzer_compatibility_prefer_alias_over_subcolumn = 0;
--> 2
SELECT count() FROM numbers(4) GROUP BY number % 2 HAVING number > 1 SETTINGS analyzer_compatibility_allow_non_aggregate_in_having = 0;
--! NOT_AN_AGGREGATE at `number`
SELECT a + 1 AS b FROM (SELECT 1 AS a, 5 AS b) AS l JOIN (SELECT 2 AS b) AS r USING b SETTINGS analyzer_compatibility_join_using_top_level_identifier = 0;
SELECT * FROM (SELECT 1 AS a) AS l LEFT ANTI JOIN (SELECT 2 AS b, 'x' AS c) AS r ON a = b SETTINGS anti_join_include_columns_from_both_sides = 1;
--> 1	0	
SELECT * FROM (SELECT 1 AS a) AS l LEFT SEMI JOIN (SELECT 1 AS b, 'x' AS c) AS r ON a = b SETTINGS semi_join_include_columns_from_both_sides = 1;
--> 1	1	x
SELECT * FROM file('fixtures/orders.csv') LIMIT 0 FORMAT TSVWithNames SETTINGS asterisk_include_virtual_columns = 0;
--> id	date	city	product	quantity	price
SET compatibility_ignore_auto_increment_in_create_table = 0;
CREATE TABLE counted (id UInt8 AUTO_INCREMENT) ENGINE = Memory;
--! NOT_IMPLEMENTED at `AUTO_INCREMENT`
SELECT count(DISTINCT number) FROM numbers(100001) SETTINGS count_distinct_implementation = 'uniqExact';
--> 100001
DESCRIBE (SELECT [1] AS a) SETTINGS describe_include_subcolumns = 0;
--> a	Array(UInt8)					
WITH 5 AS five SELECT * FROM (SELECT five) SETTINGS enable_global_with_statement = 1;
--> 5
WITH a AS MATERIALIZED (SELECT 1) SELECT * FROM a SETTINGS enable_materialized_cte = 0;
--> 1
SELECT 2 - number FROM numbers(2) ORDER BY ALL SETTINGS enable_order_by_all = 1;
--> 1
--> 2
WITH 1 AS a SELECT (WITH 2 AS a SELECT a), a SETTINGS enable_scopes_for_with_statement = 1;
--> 2	1
SET implicit_select = 1;
1 + 2;
--> 3
SELECT uniqExact(r) FROM (SELECT arrayJoin([1, 2, 3]), rand64() AS r) SETTINGS legacy_array_join_function_nondeterministic_evaluation = 0;
--> 3
SELECT (1, 2) FORMAT TSVWithNames SETTINGS legacy_column_name_of_tuple_literal = 0;
--> (1, 2)
--> (1,2)
SELECT COUNT(), SUM(1) FORMAT TSVWithNames SETTINGS normalize_function_names = 1;
--> COUNT()	SUM(1)
--> 1	1
WITH RECURSIVE t AS (SELECT 250 AS n UNION ALL SELECT n + 5 FROM t WHERE n < 260) SELECT n, toTypeName(n) FROM t ORDER BY n LIMIT 5 SETTINGS recursive_cte_max_steps_in_type_inference = 10;
--> 250	UInt64
--> 255	UInt64
--> 260	UInt64
SELECT 1::Dynamic AS d, count() GROUP BY ALL SETTINGS validate_group_by_all_key_types = 1;
--> 1	1

-- Reading CSV and TSV.
SELECT * FROM format(CSV, 'a String', '''x''') SETTINGS format_csv_allow_single_quotes = 0;
--> \'x\'
SELECT * FROM format(CSV, 'a UInt8', '1\r2\r') SETTINGS input_format_csv_allow_cr_end_of_line = 0;
--! CANNOT_PARSE_INPUT_ASSERTION_FAILED
SELECT * FROM format(CSV, 'a UInt8, b String', '1 x') SETTINGS input_format_csv_allow_whitespace_or_tab_as_delimiter = 1, format_csv_delimiter = ' ';
--> 1	x
SELECT * FROM format(CSV, 'a Enum8(''2'' = 1, ''b'' = 2)', '2') SETTINGS input_format_csv_enum_as_number = 0;
--> 2
SELECT * FROM format(TSV, 'a Enum8(''2'' = 1, ''b'' = 2)', '2') SETTINGS input_format_tsv_enum_as_number = 0;
--> 2
SELECT * FROM format(CSV, 'a Nullable(String), b UInt8', ',1') SETTINGS input_format_csv_missing_nullable_as_empty_string = 0;
--> \N	1
SELECT toTypeName(c1) FROM format(CSV, '"(1,2)"') SETTINGS input_format_csv_try_infer_strings_from_quoted_tuples = 1;
--> Nullable(String)
SELECT * FROM format(CSV, 'a IPv4', 'nowhere') SETTINGS input_format_ipv4_default_on_conversion_error = 0;
--! CANNOT_PARSE_IPV4
SELECT hex(a) FROM format(TSV, 'a String', 'x\r\n') SETTINGS input_format_tsv_crlf_end_of_line = 1;
--> 78

-- Reading JSON, and the JSON type.
SELECT JSONExtract('"9 Mar 2024 10:00:00"', 'DateTime') SETTINGS json_extract_use_cast_string_to_date_time_mode = 1;
--> 2024-03-09 10:00:00
SELECT * FROM format(JSONEachRow, 'a UInt8, b UInt8', '{"a": 1}') SETTINGS input_format_force_null_for_omitted_fields = 0;
--> 1	0
SELECT * FROM format(JSONEachRow, '`n.a` Array(UInt8), b UInt8', '{"n": {"a": [1]}, "b": 2}') SETTINGS input_format_import_nested_json = 0;
--> []	2
SELECT * FROM format(JSONEachRow, 't Tuple(a UInt8, b UInt8)', '{"t": {"a": 1}}') SETTINGS input_format_json_defaults_for_missing_elements_in_named_tuple = 1;
--> (1,0)
SELECT toTypeName(a), toTypeName(b), toTypeName(c) FROM format(JSONEachRow, '{"a": null, "b": [], "c": {}}') SETTINGS input_format_json_infer_incomplete_types_as_strings = 1;
--> Nullable(String)	Array(Nullable(String))	Nullable(String)
SELECT * FROM format(JSONEachRow, 'm Map(String, UInt8)', '{"m": {"a": 1}}') SETTINGS input_format_json_map_as_array_of_tuples = 0;
--> {'a':1}
SELECT * FROM format(JSONEachRow, 't Tuple(a UInt8, b UInt8)', '{"t": {"b": 1, "a": 2}}') SETTINGS input_format_json_named_tuples_as_objects = 1;
--> (2,1)
SELECT * FROM format(JSONEachRow, 'a String', '{"a": [1, 2]}') SETTINGS input_format_json_read_arrays_as_strings = 1;
--> [1, 2]
SELECT * FROM format(JSONEachRow, '{"a": true} {"a": 5}') SETTINGS input_format_json_read_bools_as_numbers = 1;
--> 1
--> 5
SELECT * FROM format(JSONEachRow, '{"a": true} {"a": "x"}') SETTINGS input_format_json_read_bools_as_strings = 1;
--> true
--> x
SELECT * FROM format(JSONEachRow, '{"a": 1.50} {"a": "x"}') SETTINGS input_format_json_read_numbers_as_strings = 1;
--> 1.50
--> x
SELECT * FROM format(JSONEachRow, '{"o": {"a": 1}} {"o": {"a": {"b": 2}}}') SETTINGS input_format_json_use_string_type_for_ambiguous_paths_in_named_tuples_inference_from_objects = 1;
--> ('1')
--> ('{"b": 2}')
SELECT * FROM format(JSONEachRow, 'a DateTime64(3, ''UTC'')', '{"a": 1700000000}') SETTINGS input_format_read_datetime_number_as_raw_value = 0;
--> 2023-11-14 22:13:20.000
SELECT toTypeName(a) FROM format(JSONEachRow, '{"a": 1} {"a": "x"}') LIMIT 1 SETTINGS input_format_try_infer_variants = 0;
--> Nullable(String)
SELECT JSONExtract('[1, 2]', 'Tuple(a UInt8, b UInt8)') SETTINGS json_extract_named_tuples_as_objects = 0;
--> (1,2)
SELECT '{"a.b": 1}'::JSON SETTINGS json_type_escape_dots_in_keys = 0;
--> {"a":{"b":1}}
SELECT '{"a": 1, "a": {"b": 2}}'::JSON SETTINGS type_json_allow_duplicated_key_with_literal_and_nested_object = 1;
--> {"a":1,"a":{"b":2}}
SELECT '{"a": "x"}'::JSON(a UInt8) SETTINGS type_json_skip_invalid_typed_paths = 0;
--! INCORRECT_DATA at `'{"a": "x"}'::JSON(a UInt8)`
SELECT '{}'::JSON(a Nullable(UInt8)) SETTINGS type_json_skip_null_typed_paths = 0;
--> {"a":null}
SELECT '{"abc": 1, "d": 2}'::JSON(SKIP REGEXP 'b') SETTINGS type_json_use_partial_match_to_skip_paths_by_regexp = 1;
--> {"d":2}

-- Writing.
SELECT toDateTime64('2024-03-09 10:00:00.5', 6, 'UTC') SETTINGS date_time_64_output_format_cut_trailing_zeros_align_to_groups_of_thousands = 0;
--> 2024-03-09 10:00:00.500000
SELECT INTERVAL 2 DAY SETTINGS interval_output_format = 'numeric';
--> 2
SELECT 1.0, toDecimal32(1, 2) SETTINGS output_format_always_write_decimal_point_in_float_and_decimal = 0;
--> 1	1
SELECT 1 / 3 SETTINGS output_format_float_precision = 0;
--> 0.3333333333333333
SELECT map('a', 1) AS m FORMAT JSONEachRow SETTINGS output_format_json_map_as_array_of_tuples = 0;
--> {"m":{"a":1}}
SELECT 'a\rb\0' AS s FORMAT PrettyCompact SETTINGS output_format_pretty_display_control_characters = 1;
-->    ┌─s────┐
--> 1. │ a␍b␀ │
-->    └──────┘
SELECT 'a\nb' AS s, 1 AS n FORMAT PrettyCompact SETTINGS output_format_pretty_multiline_fields = 1;
-->    ┌─s─┬─n─┐
--> 1. │ a↴│ 1 │
-->    │↳b │   │
-->    └───┴───┘
SELECT toFixedString('a', 3) SETTINGS output_format_trim_fixed_string = 0;
--> a\0\0

-- Casts and types.
SELECT toTypeName([toDecimal32(1, 1), 0.5::Float64]), toTypeName(if(materialize(1), toInt64(1), 0.5)) SETTINGS allow_lossy_numeric_supertype = 0;
--> Array(Variant(Decimal(9, 1), Float64))	Variant(Float64, Int64)
SELECT v.`Tuple(UInt8, UInt8)` AS t, toTypeName(t) FROM (SELECT 'a'::Variant(String, Tuple(UInt8, UInt8)) AS v) SETTINGS allow_nullable_tuple_in_extracted_subcolumns = 0;
--> \N	Nullable(Tuple(UInt8, UInt8))
SELECT variantType(v) FROM format(CSV, 'v Variant(Bool, String)', 'on') SETTINGS allow_special_bool_values_inside_variant = 0;
--> String
SELECT CAST('9 Mar 2024 10:00:00' AS DateTime('UTC')), toDateTime('2024-03-09T10:00:00+02:00', 'UTC') SETTINGS cast_string_to_date_time_mode = 'best_effort';
--> 2024-03-09 10:00:00	2024-03-09 08:00:00
SELECT dynamicType('42'::String::Dynamic) SETTINGS cast_string_to_dynamic_use_inference = 0;
--> String
SELECT variantType('42'::String::Variant(String, UInt8)) SETTINGS cast_string_to_variant_use_inference = 1;
--> UInt8
SELECT toInt8(CAST(materialize(4) AS Enum8('a' = 1))) SETTINGS check_conversion_from_numbers_to_enum = 1;
--! UNKNOWN_ELEMENT_OF_ENUM at `CAST(materialize(4) AS Enum8('a' = 1))`
SELECT toDecimal32(4.2, 8) * materialize(6) SETTINGS decimal_check_overflow = 1;
--! DECIMAL_OVERFLOW at `toDecimal32(4.2, 8) * materialize(6)`
SELECT toFloat64('1.7091'), toFloat64('1.5008753E7') SETTINGS precise_float_parsing = 1;
--> 1.7091	15008753
SELECT 7 / 2 SETTINGS sql_compatible_division_for_integers = 0;
--> 3.5

-- Dates and times.
SELECT toTimeZone(toDateTime(0, 'UTC'), materialize('Asia/Tokyo')) SETTINGS allow_nonconst_timezone_arguments = 0;
--! ILLEGAL_COLUMN at `toTimeZone(toDateTime(0, 'UTC'), materialize('Asia/Tokyo'))`
SELECT parseDateTime('4/5 2024', '%c/%k %Y', 'UTC') SETTINGS parsedatetime_parse_without_leading_zeros = 1;
--> 2024-04-01 05:00:00

-- Other functions.
SELECT throwIf(0, 'a', toInt8(5)) SETTINGS allow_custom_error_code_in_throwif = 0;
--! NUMBER_OF_ARGUMENTS_DOESNT_MATCH at `throwIf(0, 'a', toInt8(5))`
SELECT length(base58Encode(repeat('a', 10001))) SETTINGS function_base58_max_input_size = 10000;
--! INCORRECT_DATA at `base58Encode(repeat('a', 10001))`
SELECT splitByChar(',', 'a,b,c', 2) SETTINGS splitby_max_substrings_includes_remaining_string = 0;
--> ['a','b']

-- Values that are not ClickHouse's defaults.
SELECT rank(number) OVER (ORDER BY number) FROM numbers(1) SETTINGS allow_rank_dense_rank_arguments = 1;
--> 1
SET compatibility_ignore_collation_in_create_table = 0, ignore_format_null_for_explain = 0, explain_syntax_single_record = 0;
CREATE TABLE collated (name String COLLATE utf8_bin) ENGINE = Memory;
--! NOT_IMPLEMENTED at `COLLATE`
EXPLAIN SYNTAX SELECT 1 FORMAT Null;
SELECT count() > 1 FROM (EXPLAIN SYNTAX SELECT 1 FROM numbers(1) WHERE 1);
--> 1

-- A column that ORC stores with a dictionary has the same type as any other.
SELECT DISTINCT toTypeName(word) FROM 'fixtures/foreign/types.orc' SETTINGS input_format_orc_dictionary_as_low_cardinality = 0;
--> Nullable(String)
