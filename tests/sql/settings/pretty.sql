-- A long result shows its two ends.
SELECT number AS n FROM numbers(9) SETTINGS output_format_pretty_max_rows = 4 FORMAT PrettyCompact;
-->    ┌─n─┐
--> 1. │ 0 │
--> 2. │ 1 │
-->    ─ ─ ─
--> 8. │ 7 │
--> 9. │ 8 │
-->    └───┘
--> Showed 4 out of 9 rows.
SELECT number AS n FROM numbers(9) SETTINGS output_format_pretty_max_rows = 1 FORMAT Vertical;
--> Row 1:
--> ──────
--> n: 0
-->
--> Showed first 1.
SELECT number AS n FROM numbers(10)
SETTINGS output_format_pretty_max_rows = 6, output_format_pretty_squash_consecutive_ms = 0, max_block_size = 5 FORMAT PrettyCompact;
-->    ┌─n─┐
--> 1. │ 0 │
--> 2. │ 1 │
--> 3. │ 2 │
--> 4. │ 3 │
--> 5. │ 4 │
-->    └───┘
-->     ┌─n─┐
-->  6. │ 5 │
-->     └───┘
--> Showed 6 out of 10 rows.

-- A table can do without its numbers, and be drawn in ASCII.
SELECT 1 AS n SETTINGS output_format_pretty_row_numbers = 0 FORMAT PrettyCompact;
--> ┌─n─┐
--> │ 1 │
--> └───┘
SELECT NULL AS n SETTINGS output_format_pretty_grid_charset = 'ASCII' FORMAT Vertical;
--> Row 1:
--> ──────
--> n: NULL
SELECT 1 AS n, NULL AS s SETTINGS output_format_pretty_grid_charset = 'ASCII' FORMAT Pretty;
-->    +---+------+
-->    | n | s    |
-->    +---+------+
--> 1. | 1 | NULL |
-->    +---+------+

-- Colour marks names, thousands and blanks at the end.
SELECT 123456 AS n, 'a ' AS s SETTINGS output_format_pretty_color = 1 FORMAT PrettyCompact;
-->    ┌──────[1mn[0m─┬─[1ms[0m──┐
--> [90m1. [0m│ 12[4m3[0m456 │ a[31m[4m [0m │
-->    └────────┴────┘
SELECT 123456 AS n SETTINGS output_format_pretty_color = 1, output_format_pretty_highlight_digit_groups = 0 FORMAT PrettyCompact;
-->    ┌──────[1mn[0m─┐
--> [90m1. [0m│ 123456 │
-->    └────────┘
SELECT 'a ' AS s SETTINGS output_format_pretty_color = 1, output_format_pretty_highlight_trailing_spaces = 0 FORMAT PrettyCompact;
-->    ┌─[1ms[0m──┐
--> [90m1. [0m│ a  │
-->    └────┘
SELECT 123456 AS n SETTINGS output_format_pretty_color = 1 FORMAT PrettyCompactNoEscapes;
-->    ┌──────n─┐
--> 1. │ 123456 │
-->    └────────┘

-- A long name loses its middle, unless it is only a little too long.
SELECT 1 + 2 + 3 + 4 SETTINGS output_format_pretty_max_column_name_width_cut_to = 10 FORMAT PrettyCompact;
-->    ┌─plus(⋯, 4)─┐
--> 1. │         10 │
-->    └────────────┘
SELECT 1 + 2 + 3 + 4
SETTINGS output_format_pretty_max_column_name_width_cut_to = 10, output_format_pretty_max_column_name_width_min_chars_to_cut = 30 FORMAT PrettyCompact;
-->    ┌─plus(plus(plus(1, 2), 3), 4)─┐
--> 1. │                           10 │
-->    └──────────────────────────────┘

-- A wide value does not widen its column beyond a limit, and is cut short beyond another, unless it stands alone.
SELECT arrayJoin(['abcdefgh', 'a']) AS s SETTINGS output_format_pretty_max_column_pad_width = 4 FORMAT PrettyCompact;
-->    ┌─s────┐
--> 1. │ abcdefgh │
--> 2. │ a    │
-->    └──────┘
SELECT 'abcdefgh' AS s, 1234567 AS n, 'ab\ncdefghi' AS t SETTINGS output_format_pretty_max_value_width = 4 FORMAT PrettyCompact;
-->    ┌─s────┬────n─┬─t────┐
--> 1. │ abcd⋯│ 1234⋯│ ab  ↴│
-->    │      │      │↳cdef⋯│
-->    └──────┴──────┴──────┘
SELECT 'abcdefgh' AS s SETTINGS output_format_pretty_max_value_width = 4 FORMAT PrettyCompact;
-->    ┌─s────────┐
--> 1. │ abcdefgh │
-->    └──────────┘
SELECT 'abcdefgh' AS s
SETTINGS output_format_pretty_max_value_width = 4, output_format_pretty_max_value_width_apply_for_single_value = 1 FORMAT PrettyCompact;
-->    ┌─s────┐
--> 1. │ abcd⋯│
-->    └──────┘
SELECT 'abcdefgh' AS s, 1 AS n SETTINGS output_format_pretty_max_value_width = 4, output_format_pretty_grid_charset = 'ASCII' FORMAT PrettyCompact;
-->    +-s----+-n-+
--> 1. | abcd~| 1 |
-->    +------+---+

-- Chunks make one table, unless they may not wait for each other.
SELECT number AS n FROM numbers(2) SETTINGS max_block_size = 1 FORMAT PrettyCompact;
-->    ┌─n─┐
--> 1. │ 0 │
--> 2. │ 1 │
-->    └───┘
SELECT number AS n FROM numbers(2) SETTINGS max_block_size = 1, output_format_pretty_squash_consecutive_ms = 0 FORMAT PrettyCompact;
-->    ┌─n─┐
--> 1. │ 0 │
-->    └───┘
-->    ┌─n─┐
--> 2. │ 1 │
-->    └───┘

-- Unlike ClickHouse, where a thread of its own decides, no wait at all gives a table for each chunk.
SELECT number AS n FROM numbers(2) SETTINGS max_block_size = 1, output_format_pretty_squash_max_wait_ms = 0 FORMAT PrettyCompact;
-->    ┌─n─┐
--> 1. │ 0 │
-->    └───┘
-->    ┌─n─┐
--> 2. │ 1 │
-->    └───┘

-- A long table repeats its names below.
SELECT number AS n FROM numbers(2) SETTINGS output_format_pretty_display_footer_column_names_min_rows = 2 FORMAT PrettyCompact;
-->    ┌─n─┐
--> 1. │ 0 │
--> 2. │ 1 │
-->    └─n─┘
SELECT number AS n FROM numbers(2)
SETTINGS output_format_pretty_display_footer_column_names_min_rows = 2, output_format_pretty_display_footer_column_names = 0 FORMAT PrettyCompact;
-->    ┌─n─┐
--> 1. │ 0 │
--> 2. │ 1 │
-->    └───┘

-- A few rows of many wide columns are shown as by Vertical.
SELECT 1 AS a, 2 AS b, 3 AS c, 4 AS d, 'x\ny' AS e FORMAT PrettyCompact;
--> Row 1:
--> ──────
--> a: 1
--> b: 2
--> c: 3
--> d: 4
--> e: x
--> y
SELECT 1 AS a, 2 AS b, 3 AS c, 4 AS d, 'x\ny' AS e SETTINGS output_format_pretty_fallback_to_vertical = 0 FORMAT PrettyCompact;
-->    ┌─a─┬─b─┬─c─┬─d─┬─e─┐
--> 1. │ 1 │ 2 │ 3 │ 4 │ x↴│
-->    │   │   │   │   │↳y │
-->    └───┴───┴───┴───┴───┘
SELECT 1 AS a, 2 AS b, 3 AS c, 4 AS d, 'x\ny' AS e FROM numbers(2) SETTINGS output_format_pretty_fallback_to_vertical_max_rows_per_chunk = 1 FORMAT PrettyCompact;
-->    ┌─a─┬─b─┬─c─┬─d─┬─e─┐
--> 1. │ 1 │ 2 │ 3 │ 4 │ x↴│
-->    │   │   │   │   │↳y │
--> 2. │ 1 │ 2 │ 3 │ 4 │ x↴│
-->    │   │   │   │   │↳y │
-->    └───┴───┴───┴───┴───┘
SELECT 1 AS a, 'wide' AS b
SETTINGS output_format_pretty_fallback_to_vertical_min_columns = 2, output_format_pretty_fallback_to_vertical_min_table_width = 5 FORMAT PrettyCompact;
--> Row 1:
--> ──────
--> a: 1
--> b: wide

-- A large number in the last column is spelled in words.
SELECT 2500000 AS n FORMAT PrettyCompact;
-->    ┌───────n─┐
--> 1. │ 2500000 │ -- 2.50 million
-->    └─────────┘
SELECT 2500 AS n SETTINGS output_format_pretty_single_large_number_tip_threshold = 1000 FORMAT PrettyCompact;
-->    ┌────n─┐
--> 1. │ 2500 │ -- 2.50 thousand
-->    └──────┘
SELECT 2500000 AS n SETTINGS output_format_pretty_single_large_number_tip_threshold = 0 FORMAT PrettyCompact;
-->    ┌───────n─┐
--> 1. │ 2500000 │
-->    └─────────┘

-- A named tuple takes a column for each element, or is JSON, or is spelled as anywhere else.
CREATE VIEW named AS SELECT CAST((1, 'x'), 'Tuple(a UInt8, b String)') AS t;
SELECT * FROM named FORMAT PrettyCompact;
-->    ┌─t─────┐
-->    ├─a─┬─b─┤
--> 1. │ 1 │ x │
-->    └───┴───┘
SELECT * FROM named SETTINGS output_format_pretty_named_tuples_as_subcolumns = 0 FORMAT PrettyCompact;
-->    ┌─t──────────┐
--> 1. │ {         ↴│
-->    │↳  "a": 1, ↴│
-->    │↳  "b": "x"↴│
-->    │↳}          │
-->    └────────────┘
SELECT * FROM named SETTINGS output_format_pretty_named_tuples_as_subcolumns = 0, output_format_pretty_named_tuples_as_json = 0 FORMAT PrettyCompact;
-->    ┌─t───────┐
--> 1. │ (1,'x') │
-->    └─────────┘
