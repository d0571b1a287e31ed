//! The entries of the functions that the planner binds itself, since they need a step of the plan or the session.

use expr::About;

const fn entry(name: &'static str, doc: &'static str) -> About {
    About::new(name, doc).any_case()
}

#[rustfmt::skip]
pub const SPECIAL_FUNCTIONS: &[About] = &[
    entry("arrayJoin", "Repeats the row for each element of an array or map, and gives that element.
Example: `sum(arrayJoin([1, 2, 3]))` gives `6`.").aliases("unnest"),
    About::new("untuple", "Stands for the elements of a tuple, as columns or arguments of their own.
Example: `plus(untuple((1, 2)))` gives `3`."),
    entry("in", "The operator IN, whose right side is a list, an array, a subquery or a table.
Example: `2 IN (1, 2)` gives `1`.").aliases("globalIn"),
    entry("notIn", "The operator NOT IN.
Example: `notIn(2, (1, 2))` gives `0`.").aliases("globalNotIn"),
    entry("nullIn", "Like IN, but 0 where that is NULL.
Example: `nullIn(toNullable(2), (1, 2))` gives `1`."),
    entry("notNullIn", "Like NOT IN, but 1 where that is NULL.
Example: `notNullIn(toNullable(2), (1, 2))` gives `0`."),
    entry("exists", "Tells whether a subquery has any row.
Example: `exists(SELECT 1 WHERE 0)` gives `0`."),
    entry("grouping", "Has a bit for each of these keys, which is set if the row's subtotal leaves the key out.
Example: `grouping(number) AS bits FROM numbers(1) GROUP BY ROLLUP(number) ORDER BY bits DESC LIMIT 1` gives `1`."),
    entry("date_part", "A field of a date or time, as EXTRACT gives it: a unit, DOW, DOY, EPOCH, DECADE, CENTURY and so on.
Example: `date_part('doy', toDate('2024-02-01'))` gives `32`.").aliases("datePart"),
    entry("currentDatabase", "The name of the database in use.
Example: `currentDatabase()` gives `default`.").aliases("current_database current_schema database schema"),
    entry("queryID", "The id that the statement has in `system.processes` and `system.query_log`.
Example: `notEmpty(queryID())` gives `1`.").aliases("query_id initialQueryID initial_query_id currentQueryID"),
    entry("formatRow", "Takes the name of a format and some values, and gives each row as that format writes it.
Example: `trimRight(formatRow('CSV', 1, 'a'), '\\n')` gives `1,\"a\"`."),
    entry("formatRowNoNewline", "Like `formatRow`, without the line feed at the end.
Example: `formatRowNoNewline('JSONEachRow', 1 AS n)` gives `{\"n\":1}`."),
    entry("uptime", "The seconds since the process began.
Example: `toTypeName(uptime())` gives `UInt32`."),
    entry("hasColumnInTable", "Takes the names of a database, a table and a column, and tells whether that exists.
Example: `hasColumnInTable('system', 'one', 'dummy')` gives `1`."),
];

#[rustfmt::skip]
pub const WINDOW_FUNCTIONS: &[About] = &[
    entry("row_number", "The position of the row in its partition, from 1.
Example: `row_number() OVER (ORDER BY number) FROM numbers(3) QUALIFY number = 2` gives `3`."),
    entry("rank", "One more than the number of rows that sort before this one.
Example: `rank() OVER (ORDER BY number > 1) FROM numbers(3) QUALIFY number = 2` gives `3`."),
    entry("denseRank", "Like `rank`, but rows that are tied count as one.
Example: `denseRank() OVER (ORDER BY number > 1) FROM numbers(3) QUALIFY number = 2` gives `2`.").aliases("dense_rank"),
    entry("percentRank", "The rank, scaled to run from 0 to 1.
Example: `percentRank() OVER (ORDER BY number) FROM numbers(3) QUALIFY number = 1` gives `0.5`.").aliases("percent_rank"),
    entry("cume_dist", "The share of the partition's rows that do not sort after this one.
Example: `cume_dist() OVER (ORDER BY number) FROM numbers(4) QUALIFY number = 0` gives `0.25`."),
    entry("ntile", "Cuts the partition into so many buckets of nearly one size, and gives the number of the row's.
Example: `ntile(2) OVER (ORDER BY number) FROM numbers(4) QUALIFY number = 2` gives `2`."),
    entry("lag", "Takes a value, an offset and a default, and gives the value so many rows earlier in the partition.
Example: `lag(number) OVER (ORDER BY number) FROM numbers(3) QUALIFY number = 2` gives `1`."),
    entry("lead", "Like `lag`, but looks at a later row.
Example: `lead(number, 2) OVER (ORDER BY number) FROM numbers(3) QUALIFY number = 0` gives `2`."),
    entry("lagInFrame", "Like `lag`, but sees only the rows of the frame.
Example: `lagInFrame(number, 2, 9) OVER (ORDER BY number ROWS 1 PRECEDING) FROM numbers(3) QUALIFY number = 2` gives `9`."),
    entry("leadInFrame", "Like `lead`, but sees only the rows of the frame, which by default ends at the row's peers.
Example: `leadInFrame(number, 1, 9) OVER (ORDER BY number) FROM numbers(3) QUALIFY number = 0` gives `9`."),
    entry("nonNegativeDerivative", "The growth of a value since the row before, for each second or given interval of a time, or 0.
Example: `nonNegativeDerivative(number * 6, toDateTime(number * 2)) OVER (ORDER BY number) FROM numbers(2) QUALIFY number = 1` gives `3`."),
    entry("nth_value", "The value in the row of the frame with this position, from 1.
Example: `nth_value(number, 2) OVER (ORDER BY number) FROM numbers(3) QUALIFY number = 2` gives `1`."),
];
