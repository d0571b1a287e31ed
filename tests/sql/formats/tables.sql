CREATE VIEW nested AS SELECT number AS k, CAST((number, ('x', number * 1000)), 'Tuple(a UInt8, b Tuple(c String, d UInt64))') AS t, 'z' AS z FROM numbers(2);

-- The elements of named tuples have names of their own, at every depth and in every grid.
SELECT * FROM nested FORMAT Pretty;
-->    ┏━━━┳━━━━━━━━━━━━━━┳━━━┓
-->    ┃ k ┃ t            ┃ z ┃
-->    ┃   ┣━━━┳━━━━━━━━━━┫   ┃
-->    ┃   ┃ a ┃ b        ┃   ┃
-->    ┃   ┃   ┣━━━┳━━━━━━┫   ┃
-->    ┃   ┃   ┃ c ┃    d ┃   ┃
-->    ┡━━━╇━━━╇━━━╇━━━━━━╇━━━┩
--> 1. │ 0 │ 0 │ x │    0 │ z │
-->    ├───┼───┼───┼──────┼───┤
--> 2. │ 1 │ 1 │ x │ 1000 │ z │
-->    └───┴───┴───┴──────┴───┘
SELECT * FROM nested FORMAT PrettyCompact;
-->    ┌─k─┬─t────────────┬─z─┐
-->    ├───┼─a─┬─b────────┼───┤
-->    ├───┼───┼─c─┬────d─┼───┤
--> 1. │ 0 │ 0 │ x │    0 │ z │
--> 2. │ 1 │ 1 │ x │ 1000 │ z │
-->    └───┴───┴───┴──────┴───┘
SELECT * FROM nested FORMAT PrettySpace;
-->     k   t              z
-->         a   b           
-->             c      d    
-->
--> 1.  0   0   x      0   z 
--> 2.  1   1   x   1000   z 
SELECT t, t AS u FROM nested LIMIT 1 FORMAT Pretty;
-->    ┏━━━━━━━━━━━┳━━━━━━━━━━━┓
-->    ┃ t         ┃ u         ┃
-->    ┣━━━┳━━━━━━━╋━━━┳━━━━━━━┫
-->    ┃ a ┃ b     ┃ a ┃ b     ┃
-->    ┃   ┣━━━┳━━━┫   ┣━━━┳━━━┫
-->    ┃   ┃ c ┃ d ┃   ┃ c ┃ d ┃
-->    ┡━━━╇━━━╇━━━╇━━━╇━━━╇━━━┩
--> 1. │ 0 │ x │ 0 │ 0 │ x │ 0 │
-->    └───┴───┴───┴───┴───┴───┘
SELECT * FROM nested SETTINGS output_format_pretty_grid_charset = 'ASCII' FORMAT Pretty;
-->    +---+--------------+---+
-->    | k | t            | z |
-->    |   +---+----------+   |
-->    |   | a | b        |   |
-->    |   |   +---+------+   |
-->    |   |   | c |    d |   |
-->    +---+---+---+------+---+
--> 1. | 0 | 0 | x |    0 | z |
-->    +---+---+---+------+---+
--> 2. | 1 | 1 | x | 1000 | z |
-->    +---+---+---+------+---+

-- The names below a table mirror those above.
SET output_format_pretty_display_footer_column_names_min_rows = 1;
SELECT * FROM nested FORMAT Pretty;
-->    ┏━━━┳━━━━━━━━━━━━━━┳━━━┓
-->    ┃ k ┃ t            ┃ z ┃
-->    ┃   ┣━━━┳━━━━━━━━━━┫   ┃
-->    ┃   ┃ a ┃ b        ┃   ┃
-->    ┃   ┃   ┣━━━┳━━━━━━┫   ┃
-->    ┃   ┃   ┃ c ┃    d ┃   ┃
-->    ┡━━━╇━━━╇━━━╇━━━━━━╇━━━┩
--> 1. │ 0 │ 0 │ x │    0 │ z │
-->    ├───┼───┼───┼──────┼───┤
--> 2. │ 1 │ 1 │ x │ 1000 │ z │
-->    ┢━━━╈━━━╈━━━╈━━━━━━╈━━━┪
-->    ┃   ┃   ┃ c ┃    d ┃   ┃
-->    ┃   ┃   ┣━━━┻━━━━━━┫   ┃
-->    ┃   ┃ a ┃ b        ┃   ┃
-->    ┃   ┣━━━┻━━━━━━━━━━┫   ┃
-->    ┃ k ┃ t            ┃ z ┃
-->    ┗━━━┻━━━━━━━━━━━━━━┻━━━┛
SELECT * FROM nested FORMAT PrettyCompact;
-->    ┌─k─┬─t────────────┬─z─┐
-->    ├───┼─a─┬─b────────┼───┤
-->    ├───┼───┼─c─┬────d─┼───┤
--> 1. │ 0 │ 0 │ x │    0 │ z │
--> 2. │ 1 │ 1 │ x │ 1000 │ z │
-->    ├───┼───┼─c─┴────d─┼───┤
-->    ├───┼─a─┴─b────────┼───┤
-->    └─k─┴─t────────────┴─z─┘
SELECT * FROM nested FORMAT PrettySpace;
-->     k   t              z
-->         a   b           
-->             c      d    
-->
--> 1.  0   0   x      0   z 
--> 2.  1   1   x   1000   z 
-->
-->             c      d    
-->         a   b           
-->     k   t              z
-->
SET output_format_pretty_display_footer_column_names_min_rows = DEFAULT;

-- A long name of a tuple widens its elements evenly.
SELECT t AS a_long_name_above_three_narrow_columns FROM nested FORMAT PrettyCompact;
-->    ┌─a_long_name_above_three_narrow_columns─┐
-->    ├──────────a─┬─b─────────────────────────┤
-->    ├────────────┼─c──────────┬────────────d─┤
--> 1. │          0 │ x          │            0 │
--> 2. │          1 │ x          │         1000 │
-->    └────────────┴────────────┴──────────────┘

-- A named tuple inside another value is JSON.
SELECT [t.b] AS list, map('m', t.b) AS map, (1, t.b) AS pair FROM nested LIMIT 1 FORMAT PrettyCompact;
-->    ┌─list────────┬─map─────────┬─pair────────┐
--> 1. │ [{         ↴│ {'m':{     ↴│ (1,{       ↴│
-->    │↳  "c": "x",↴│↳  "c": "x",↴│↳  "c": "x",↴│
-->    │↳  "d": 0   ↴│↳  "d": 0   ↴│↳  "d": 0   ↴│
-->    │↳}]          │↳}}          │↳})          │
-->    └─────────────┴─────────────┴─────────────┘
SELECT [t] AS list FROM nested LIMIT 1 FORMAT PrettyCompact;
-->    ┌─list─────────┐
--> 1. │ [{          ↴│
-->    │↳  "a": 0,   ↴│
-->    │↳  "b": {    ↴│
-->    │↳   "c": "x",↴│
-->    │↳   "d": 0   ↴│
-->    │↳  }         ↴│
-->    │↳}]           │
-->    └──────────────┘
SELECT CAST(t.b, 'Nullable(Tuple(c String, d UInt64))') AS maybe FROM nested LIMIT 1 FORMAT PrettyCompact;
-->    ┌─maybe───────┐
--> 1. │ {          ↴│
-->    │↳  "c": "x",↴│
-->    │↳  "d": 0   ↴│
-->    │↳}           │
-->    └─────────────┘

-- So is one in a row that is too wide for a table. Vertical itself spreads only the JSON type.
SELECT *, 'p\nq' AS lines FROM nested LIMIT 1 FORMAT PrettyCompact;
--> Row 1:
--> ──────
--> k:     0
--> t:     {
-->   "a": 0,
-->   "b": {
-->    "c": "x",
-->    "d": 0
-->   }
--> }
--> z:     z
--> lines: p
--> q
SELECT t, '{"a": {"b": [1, 2]}}'::JSON AS j FROM nested LIMIT 1 FORMAT Vertical;
--> Row 1:
--> ──────
--> t: (0,('x',0))
--> j: {
-->     "a": {
-->         "b": [1,2]
-->     }
--> }

-- Totals and extremes have tables of their own.
SELECT k, any(t.b) AS b FROM nested WHERE k = 1 GROUP BY k WITH TOTALS FORMAT PrettyCompact;
-->    ┌─k─┬─b────────┐
-->    ├───┼─c─┬────d─┤
--> 1. │ 1 │ x │ 1000 │
-->    └───┴───┴──────┘
-->
--> Totals:
-->    ┌─k─┬─b────────┐
-->    ├───┼─c─┬────d─┤
--> 1. │ 0 │ x │ 1000 │
-->    └───┴───┴──────┘
SELECT k FROM nested ORDER BY k SETTINGS extremes = 1 FORMAT PrettyCompact;
-->    ┌─k─┐
--> 1. │ 0 │
--> 2. │ 1 │
-->    └───┘
-->
--> Extremes:
-->    ┌─k─┐
--> 1. │ 0 │
--> 2. │ 1 │
-->    └───┘
SELECT k, count() AS n FROM nested GROUP BY k WITH TOTALS ORDER BY k FORMAT Vertical;
--> Row 1:
--> ──────
--> k: 0
--> n: 1
-->
--> Row 2:
--> ──────
--> k: 1
--> n: 1
-->
-->
--> Totals:
--> ───────
--> k: 0
--> n: 2

-- Numbers and times stand to the right, and all else to the left.
SELECT 1 AS number, 'a' AS text, toDate('2024-03-09') AS the_day_of_it, true AS truth, [1] AS array, NULL AS nothing FORMAT PrettyCompact;
-->    ┌─number─┬─text─┬─the_day_of_it─┬─truth─┬─array─┬─nothing─┐
--> 1. │      1 │ a    │    2024-03-09 │ true  │ [1]   │ ᴺᵁᴸᴸ    │
-->    └────────┴──────┴───────────────┴───────┴───────┴─────────┘

-- Wide letters take two columns, a tab reaches its stop, and control characters are pictured.
SELECT arrayJoin(['日本', 'é', 'a\tb', 'c\rd\0']) AS s, 1 AS n FORMAT PrettyCompact;
-->    ┌─s────┬─n─┐
--> 1. │ 日本 │ 1 │
--> 2. │ é    │ 1 │
--> 3. │ a	b │ 1 │
--> 4. │ c␍d␀ │ 1 │
-->    └──────┴───┘

-- The words for large numbers go beyond 128 bits.
SELECT toInt128('170141183460469231731687303715884105727') AS n, -1.5e9 AS m, 2e63 AS o FORMAT Vertical;
--> Row 1:
--> ──────
--> n: 170141183460469231731687303715884105727 -- 170.14 undecillion
--> m: -1500000000 -- -1.50 billion
--> o: 2e63 -- 2.00 vigintillion

-- No rows draw no table.
SELECT 1 WHERE 0 FORMAT Pretty;
SELECT 1 WHERE 0 FORMAT Vertical;
