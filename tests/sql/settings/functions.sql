-- A tuple takes the names of its arguments only if each has a plain one of its own.
SET print_pretty_type_names = 0;
SELECT toTypeName((number, 'x' AS label)), toTypeName((number, 2)), toTypeName((number, number)), tuple(*).number FROM numbers(1) SETTINGS enable_named_columns_in_function_tuple = 1;
--> Tuple(number UInt64, label String)	Tuple(UInt64, UInt8)	Tuple(UInt64, UInt64)	0

SELECT toDate(toDate32('2200-01-01')), toDateTime(toDate32('1950-01-01'), 'UTC'), CAST(toDateTime64('1950-01-01', 3, 'UTC') AS Date) SETTINGS date_time_overflow_behavior = 'saturate';
--> 2149-06-06	1970-01-01 00:00:00	1970-01-01
SELECT toDate(materialize(toNullable(toDate32('2200-01-01')))) SETTINGS date_time_overflow_behavior = 'throw';
--! VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE at `toDate(materialize(toNullable(toDate32('2200-01-01'))))`
SELECT toDateTime('2200-01-01 00:00:00') SETTINGS date_time_overflow_behavior = 'throw';
--! VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE at `toDateTime('2200-01-01 00:00:00')`
SELECT toDate(-5) SETTINGS date_time_overflow_behavior = 'throw';
--! VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE at `toDate(-5)`
SELECT toDate(toDateTime64('2020-01-01 10:00:00.5', 1)), toDate(70000), toDateOrNull('?') SETTINGS date_time_overflow_behavior = 'throw';
--> 2020-01-01	1970-01-01	\N

SELECT toIPv4('?'), CAST('?' AS IPv6), IPv4StringToNum(''), toIPv4('192.0.2.1') SETTINGS cast_ipv4_ipv6_default_on_conversion_error = 1;
--> 0.0.0.0	::	0	192.0.2.1

SELECT CAST('a', 'Enum8(''a'' = 1)') = 'z' SETTINGS validate_enum_literals_in_operators = 1;
--! UNKNOWN_ELEMENT_OF_ENUM at `CAST('a', 'Enum8(''a'' = 1)') = 'z'`
SELECT CAST('a', 'Enum8(''a'' = 1)') IN ('a', 'z') SETTINGS validate_enum_literals_in_operators = 1;
--! UNKNOWN_ELEMENT_OF_ENUM at `CAST('a', 'Enum8(''a'' = 1)') IN ('a', 'z')`

-- Dates and times.
WITH toDateTime64('1920-02-04 10:23:23.5', 3, 'UTC') AS time
SELECT toStartOfYear(time), toStartOfWeek(time), toLastDayOfMonth(time), toStartOfISOYear(time), toStartOfHour(time), toTypeName(toMonday(today()))
SETTINGS enable_extended_results_for_datetime_functions = 1;
--> 1920-01-01	1920-02-01	1920-02-29	1919-12-29	1920-02-04 10:00:00.000	Date

SELECT toTypeName(toStartOfInterval(toDateTime(0, 'UTC'), INTERVAL 1 MONTH)), toTypeName(toStartOfInterval(toDate(0), INTERVAL 1 DAY)) SETTINGS to_start_of_interval_preserves_argument_type = 0;
--> Date	DateTime

SELECT toTypeName(dateTrunc('month', toDateTime64(0, 3))), toTypeName(dateTrunc('hour', toDateTime64(0, 3))) SETTINGS function_date_trunc_return_type_behavior = 1;
--> Date	DateTime

SELECT toTime(toDateTime('2024-03-09 13:47:05', 'UTC')) SETTINGS use_legacy_to_time = 1;
--> 1970-01-02 13:47:05

SELECT formatDateTime(toDateTime(3600, 'UTC'), '%c %m %k %l %h') SETTINGS formatdatetime_format_without_leading_zeros = 1;
--> 1 01 1 1 01

SELECT formatDateTime(toDateTime64(0.5, 2), '%f'), formatDateTime(toDateTime(0), '%f') SETTINGS formatdatetime_f_prints_scale_number_of_digits = 1;
--> 50	000000

SELECT formatDateTime(toDateTime64(0.5, 2), '%f'), formatDateTime(toDateTime(0), '%f') SETTINGS formatdatetime_f_prints_single_zero = 1;
--> 50	0

SELECT arrayMap(text -> parseDateTimeOrNull(text, '%e.%m.%Y', 'UTC') IS NULL, [' 3.04.2024', '13.04.2024', '3.04.2024']) SETTINGS parsedatetime_e_requires_space_padding = 1;
--> [0,0,1]

-- Other functions.
SELECT JSON_VALUE('{"a": null}', '$.a'), JSON_VALUE('{"a": 1}', '$.b') SETTINGS function_json_value_return_type_allow_nullable = 1;
--> null	\N

SELECT JSON_VALUE('{"a": [1, {"b": 2}]}', '$.a') SETTINGS function_json_value_return_type_allow_complex = 1;
--> [1,{"b":2}]

SELECT visibleWidth('日本') SETTINGS function_visible_width_behavior = 0;
--> 2

SELECT least(1, NULL), greatest(x, 2), least(0, x, 5) FROM (SELECT arrayJoin([NULL, 3]) AS x) SETTINGS least_greatest_legacy_null_behavior = 1;
--> \N	\N	\N
--> \N	3	0

SELECT countMatches('ab cd', '[a-z]*'), countMatches(' ab', '[a-z]*') SETTINGS count_matches_stop_at_empty_match = 1;
--> 1	0

SELECT toTypeName(arrayCount([1])) SETTINGS array_count_legacy_uint32_result = 1;
--> UInt32
