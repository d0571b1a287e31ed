//! Settings of queries.

use super::{Compatibility, FormatSettings, Seconds, Threads, choices, settings};

choices! {
    /// How many matches a join gives each row, where the query does not say.
    pub enum JoinStrictness { All = "ALL", Any = "ANY" }
}

choices! {
    /// Whether a table with a deduplication window drops an INSERT that it has had before.
    pub enum DeduplicateInsert { Enable = "enable", Disable = "disable", ByOlderSetting = "backward_compatible_choice" }
}

choices! {
    /// The same for INSERT … SELECT, whose query is *stable* if it has ORDER BY ALL or the INSERT has a token.
    pub enum DeduplicateInsertSelect {
        Disable = "disable",
        EnableWhenPossible = "enable_when_possible",
        ForceEnable = "force_enable",
        EnableEvenForBadQueries = "enable_even_for_bad_queries",
    }
}

choices! {
    /// Which of its coordinates a position has first.
    pub enum CoordinateOrder { LatitudeFirst = "lat_lon", LongitudeFirst = "lon_lat" }
}

choices! {
    /// Whether a set operation keeps repeated rows, where the query does not say.
    pub enum SetMode { Unspecified = "", All = "ALL", Distinct = "DISTINCT" }
}

choices! {
    /// What becomes of a query that passes a limit: it fails, or gives the result of what it has read so far.
    pub enum OverflowMode { Throw = "throw", Break = "break" }
}

choices! {
    /// The same for an aggregation, which can also read on and take only the rows of the groups that it has.
    pub enum GroupByOverflowMode { Throw = "throw", Break = "break", Any = "any" }
}

choices! {
    /// Which rows WITH TOTALS counts. The last three differ only in the rows that `max_rows_to_group_by` has left out.
    pub enum TotalsMode {
        BeforeHaving = "before_having",
        AfterHavingExclusive = "after_having_exclusive",
        AfterHavingInclusive = "after_having_inclusive",
        AfterHavingAuto = "after_having_auto",
    }
}

choices! {
    /// What a conversion makes of a day or time that its new type cannot hold.
    pub enum DateTimeOverflow { Ignore = "ignore", Throw = "throw", Saturate = "saturate" }
}

settings! {
    /// What `SET`, a `SETTINGS` clause or a flag can change.
    pub struct Settings {
        /// The most threads that one query uses; 0 means one for each core.
        max_threads: Threads = Threads::default(),
        /// The most rows in a chunk that a source makes.
        max_block_size: u64 = 65536,
        /// A query that reads more rows than this fails; 0 means no limit.
        max_rows_to_read: u64 = 0,
        /// A query that reads more bytes than this fails; 0 means no limit.
        max_bytes_to_read: u64 = 0,
        /// A query that runs for more seconds than this fails; 0 means no limit.
        max_execution_time: Seconds = Seconds::default(),
        /// Whether passing `max_rows_to_read` or `max_bytes_to_read` is an error, or ends the reading.
        read_overflow_mode: OverflowMode = OverflowMode::Throw,
        /// Whether passing `max_execution_time` is an error, or ends the reading.
        timeout_overflow_mode: OverflowMode = OverflowMode::Throw,
        /// A query whose result has more rows than this fails; 0 means no limit.
        max_result_rows: u64 = 0,
        /// A query whose result takes more bytes than this fails; 0 means no limit.
        max_result_bytes: u64 = 0,
        /// Whether passing `max_result_rows` or `max_result_bytes` is an error, or ends the result with that chunk.
        result_overflow_mode: OverflowMode = OverflowMode::Throw,
        /// A GROUP BY with more groups than this fails; 0 means no limit.
        max_rows_to_group_by: u64 = 0,
        /// Whether passing `max_rows_to_group_by` is an error, ends the reading, or only admits no further group.
        group_by_overflow_mode: GroupByOverflowMode = GroupByOverflowMode::Throw,
        /// A DISTINCT that gives more rows than this fails; 0 means no limit.
        max_rows_in_distinct: u64 = 0,
        /// A DISTINCT that gives more bytes than this fails; 0 means no limit.
        max_bytes_in_distinct: u64 = 0,
        /// Whether passing `max_rows_in_distinct` or `max_bytes_in_distinct` is an error, or ends the reading.
        distinct_overflow_mode: OverflowMode = OverflowMode::Throw,
        /// An ORDER BY that keeps more rows than this fails; 0 means no limit.
        max_rows_to_sort: u64 = 0,
        /// An ORDER BY that keeps more bytes than this fails; 0 means no limit.
        max_bytes_to_sort: u64 = 0,
        /// Whether passing `max_rows_to_sort` or `max_bytes_to_sort` is an error, or ends the reading.
        sort_overflow_mode: OverflowMode = OverflowMode::Throw,
        /// A join whose right side has more rows than this fails; 0 means no limit.
        max_rows_in_join: u64 = 0,
        /// A join whose right side takes more bytes than this fails; 0 means no limit.
        max_bytes_in_join: u64 = 0,
        /// Whether passing `max_rows_in_join` or `max_bytes_in_join` is an error, or ends the reading of that side.
        join_overflow_mode: OverflowMode = OverflowMode::Throw,
        /// An IN whose subquery has more distinct rows than this fails; 0 means no limit.
        max_rows_in_set: u64 = 0,
        /// An IN whose subquery's distinct rows take more bytes than this fails; 0 means no limit.
        max_bytes_in_set: u64 = 0,
        /// Whether passing `max_rows_in_set` or `max_bytes_in_set` is an error, or ends the reading of the subquery.
        set_overflow_mode: OverflowMode = OverflowMode::Throw,
        /// A query that reads more columns of a table than this fails; 0 means no limit.
        max_columns_to_read: u64 = 0,
        /// A version of ClickHouse, such as '24.8', whose defaults hold for the settings that are not given a value.
        compatibility: Compatibility = Compatibility::default(),
        /// The bytes of memory that a statement may use; 0 means 80% of the machine's or the control group's.
        max_memory_usage: u64 = 0,
        /// Whether arithmetic and logic that run for long are compiled to machine code, where that proves quicker.
        compile_expressions: bool = true,
        /// How many chunks an expression computes before it may be compiled; 0 compiles at once, and always.
        min_count_to_compile_expression: u64 = 3,
        /// Above 0, statements that change tables are refused, and this setting cannot be turned off again.
        readonly: u64 = 0,
        /// Whether a statement is kept in `system.query_log`.
        log_queries: bool = true,
        /// Whether the server compresses an HTTP response, if the request accepts that.
        enable_http_compression: bool = false,
        /// The time zone of values whose type names none; empty means the machine's.
        session_timezone: String = String::new(),
        /// Whether the optimizer rewrites plans. The rows of a result are the same either way.
        query_plan_enable_optimizations: bool = true,
        /// Whether an outer join fills the columns of a missing row with NULL, not with defaults.
        join_use_nulls: bool = false,
        /// Whether an ANY join keeps one row for each key of its right side, whatever its kind.
        any_join_distinct_right_table_keys: bool = false,
        /// Whether an ANY join takes the last row of the right side that has a key, and not the first.
        join_any_take_last_row: bool = false,
        /// Whether a name that both sides of a single join have means the left one's column, or is an error.
        single_join_prefer_left_table: bool = true,
        /// Whether the arrays of one ARRAY JOIN may differ in length; the shorter ones then end in defaults.
        enable_unaligned_array_join: bool = false,
        /// Whether `grouping` has a 1 for a key that is left out, as in standard SQL, or for one that is kept.
        force_grouping_standard_compatibility: bool = true,
        /// The most rows of a query's result, on top of its own LIMIT; 0 means all.
        limit: u64 = 0,
        /// The rows of a query's result that are skipped, on top of its own OFFSET.
        offset: u64 = 0,
        /// Whether a result is followed by two rows with the least and the greatest value of each column.
        extremes: bool = false,
    /// The most pairs that `extractKeyValuePairs` may find in one string, or 0 for any number.
    extract_key_value_pairs_max_pairs_per_row: u64 = 1000,
        /// Whether a query reads on after its LIMIT is full, so that a format can tell how many rows there were in all.
        exact_rows_before_limit: bool = false,
        /// The strictness of a join that names none.
        join_default_strictness: JoinStrictness = JoinStrictness::All,
        /// What a bare UNION means; empty makes it an error.
        union_default_mode: SetMode = SetMode::Unspecified,
        /// What a bare INTERSECT means.
        intersect_default_mode: SetMode = SetMode::All,
        /// What a bare EXCEPT means.
        except_default_mode: SetMode = SetMode::All,
        /// Whether ROLLUP, CUBE and GROUPING SETS give NULL for a key that is left out.
        group_by_use_nulls: bool = false,
        /// Whether a number in GROUP BY, ORDER BY or LIMIT BY is the position of a selected column.
        enable_positional_arguments: bool = true,
        /// Whether a column hides an alias of the same name.
        prefer_column_name_to_alias: bool = false,
        /// Whether aggregates over no rows give NULL, as in standard SQL.
        aggregate_functions_null_for_empty: bool = false,
        /// Whether aggregates without GROUP BY give no row for no input.
        empty_result_for_aggregation_by_empty_set: bool = false,
        /// Whether a GROUP BY of only constants gives no row for no input.
        empty_result_for_aggregation_by_constant_keys_on_empty_set: bool = true,
        /// Whether WITH TOTALS counts the groups that HAVING drops.
        totals_mode: TotalsMode = TotalsMode::AfterHavingExclusive,
        /// Whether WITH FILL starts afresh for each value of the keys of ORDER BY that come before it.
        use_with_fill_by_sorting_prefix: bool = true,
        /// Whether `tuple(a, 1 AS b)` names its elements, if each argument has a plain name of its own.
        enable_named_columns_in_function_tuple: bool = false,
        /// Whether it is an error to compare an Enum with a string that names none of its members.
        validate_enum_literals_in_operators: bool = false,
        /// Whether a day or time that is converted to a Date or DateTime wraps around, fails or stops at the end of its range.
        date_time_overflow_behavior: DateTimeOverflow = DateTimeOverflow::Ignore,
        /// Whether text that is no address is converted to the zero of IPv4 or IPv6, and is no error.
        cast_ipv4_ipv6_default_on_conversion_error: bool = false,
        /// Whether CAST of a Nullable value keeps it Nullable.
        cast_keep_nullable: bool = false,
        /// Whether values that have no common type become a Variant in `if`, an array, a map or UNION.
        use_variant_as_common_type: bool = true,
        /// Whether a function that cannot take the type of a Dynamic value fails, or gives NULL.
        dynamic_throw_on_type_mismatch: bool = true,
        /// Whether a function that cannot take the type of a Variant value fails, or gives NULL.
        variant_throw_on_type_mismatch: bool = true,
        /// The order in which `geoToH3` takes its coordinates.
        geotoh3_argument_order: CoordinateOrder = CoordinateOrder::LatitudeFirst,
        /// Whether `h3ToGeo` gives the longitude first.
        h3togeo_lon_lat_result_order: bool = false,
        /// Whether `pointInPolygon` refuses a constant polygon that has too few points or whose outline crosses itself.
        validate_polygons: bool = true,
        /// Whether `uniq(toString(id))` and its kin count `id` itself, which is faster and gives another estimate.
        optimize_injective_functions_inside_uniq: bool = true,
        /// Whether ORDER BY takes a Variant or Dynamic, whose values it sorts by the names of their types first.
        allow_suspicious_types_in_order_by: bool = false,
        /// Whether `toTypeName` gives each element of a named tuple a line of its own.
        print_pretty_type_names: bool = true,
        /// Whether `%M` in the layout of a time is the month's name, and not the minute.
        formatdatetime_parsedatetime_m_is_month_name: bool = true,
        /// Whether `%e` in the layout of a time puts a space before a day of one digit.
        formatdatetime_e_with_space_padding: bool = false,
        /// Whether `%e` reads a day of one digit only after a space.
        parsedatetime_e_requires_space_padding: bool = false,
        /// Whether `%c`, `%k` and `%l` in the layout of a time are written without a leading zero.
        formatdatetime_format_without_leading_zeros: bool = false,
        /// Whether `%f` writes as many digits as a DateTime64 has places, and not six.
        formatdatetime_f_prints_scale_number_of_digits: bool = false,
        /// Whether it does so, and writes one zero for a time without places.
        formatdatetime_f_prints_single_zero: bool = false,
        /// Whether `toStartOfMonth` and its kin give a Date32 or DateTime64 for an argument of such a type.
        enable_extended_results_for_datetime_functions: bool = false,
        /// Whether `toStartOfInterval` gives the type of its argument, and not one that follows from the interval's unit.
        to_start_of_interval_preserves_argument_type: bool = true,
        /// With 1, the type of `dateTrunc` follows from the unit alone, even for a Date32 or DateTime64.
        function_date_trunc_return_type_behavior: bool = false,
        /// Whether `toTime` means `toTimeWithFixedDate`.
        use_legacy_to_time: bool = false,
        /// Whether `JSON_VALUE` gives NULL where it finds nothing, and not an empty string.
        function_json_value_return_type_allow_nullable: bool = false,
        /// Whether `JSON_VALUE` gives arrays and objects too.
        function_json_value_return_type_allow_complex: bool = false,
        /// With 0, `visibleWidth` counts characters, and not the columns that they take.
        function_visible_width_behavior: bool = true,
        /// Whether `least` and `greatest` give NULL if any argument is NULL.
        least_greatest_legacy_null_behavior: bool = false,
        /// Whether `countMatches` stops counting at an empty match.
        count_matches_stop_at_empty_match: bool = false,
        /// Whether `arrayCount` gives a UInt32.
        array_count_legacy_uint32_result: bool = false,
        /// Whether `locate` takes the needle first.
        function_locate_has_mysql_compatible_argument_order: bool = true,
        /// Whether IN takes NULL to be equal to NULL.
        transform_null_in: bool = false,
        /// The engine of a table that names none.
        default_table_engine: String = "MergeTree".into(),
        /// The engine of a temporary table that names none.
        default_temporary_table_engine: String = "Memory".into(),
        /// Whether a column that is declared without NULL or NOT NULL is Nullable.
        data_type_default_nullable: bool = false,
        /// Whether a Nested column is declared as one array for each of its fields.
        flatten_nested: bool = true,
        /// Whether a materialized view may select columns that its table lacks, which are then left out.
        allow_materialized_view_with_bad_select: bool = false,
        /// Whether an INSERT passes over a materialized view whose table is gone, or fails.
        ignore_materialized_views_with_dropped_target_table: bool = false,
        /// Whether `*` stands for ALIAS columns too.
        asterisk_include_alias_columns: bool = false,
        /// Whether `*` stands for MATERIALIZED columns too.
        asterisk_include_materialized_columns: bool = false,
        /// Whether an INSERT may give values to MATERIALIZED columns.
        insert_allow_materialized_columns: bool = false,
        /// Whether INSERT ... SELECT stores the default for a NULL that its column cannot hold.
        insert_null_as_default: bool = true,
        /// Whether an INSERT combines the rows of each block as a merge would.
        optimize_on_insert: bool = true,
        /// Whether every table that can be read with FINAL is.
        r#final: bool = false,
        /// Whether FINAL combines rows only within each partition.
        do_not_merge_across_partitions_select_final: bool = false,
        /// Whether CHECK TABLE gives one row for the table, and not one for each part.
        check_query_single_value_result: bool = false,
        /// Whether DESCRIBE gives only names and types.
        describe_compact_output: bool = false,
        /// Whether DESCRIBE also lists the parts of columns that have a name, such as `list.size0`.
        describe_include_subcolumns: bool = false,
        /// Whether ALTER TABLE ... MODIFY TTL applies the new rules at once.
        materialize_ttl_after_modify: bool = true,
        /// An INSERT fails if one block of its rows falls into more partitions than this; 0 means no limit.
        max_partitions_per_insert_block: u64 = 100,
        /// A table of more bytes than this is not dropped, truncated or replaced; 0 means no limit.
        max_table_size_to_drop: u64 = 50_000_000_000,
        /// A partition of more bytes than this is not dropped or replaced; 0 means no limit.
        max_partition_size_to_drop: u64 = 50_000_000_000,
        /// Whether REPLACE PARTITION may take a partition that has no rows, and so only drop.
        allow_replace_partition_from_empty_source: bool = false,
        /// Whether a TTL may be the same for all rows, or read the clock.
        allow_suspicious_ttl_expressions: bool = false,
        /// A table with so many parts in one partition takes no INSERT; 0 leaves it to the table's setting.
        parts_to_throw_insert: u64 = 0,
        /// Whether detached parts may be dropped.
        allow_drop_detached: bool = true,
        /// Whether a table is kept from being dropped or renamed while a dictionary or another table reads it.
        check_table_dependencies: bool = true,
        /// Whether OPTIMIZE fails if it finds nothing to merge.
        optimize_throw_if_noop: bool = false,
        /// Whether a query fails if it has no condition that a table's sorting key can serve.
        force_primary_key: bool = false,
        /// Whether a table with `non_replicated_deduplication_window` drops an INSERT that it has had before.
        insert_deduplicate: bool = true,
        /// With `disable`, no INSERT is dropped as a repeat.
        deduplicate_insert: DeduplicateInsert = DeduplicateInsert::Enable,
        /// Whether an INSERT … SELECT may be dropped as a repeat: never, if its query is stable, or always.
        deduplicate_insert_select: DeduplicateInsertSelect = DeduplicateInsertSelect::EnableWhenPossible,
        /// Whether the tables of materialized views drop a repeated INSERT by their own windows too.
        deduplicate_blocks_in_dependent_materialized_views: bool = true,
        /// If it is not empty, an INSERT is a repeat of an earlier one with the same token, whatever their rows are.
        insert_deduplication_token: String = String::new(),
        /// Whether a query may be answered from a projection of its table.
        optimize_use_projections: bool = true,
        /// Refuses a query that reads a table with projections, and uses none of them.
        force_optimize_projection: bool = false,
        /// Refuses a query that reads a table with projections, and does not use the one with this name.
        force_optimize_projection_name: String = String::new(),
        /// Whether a query fails if it has no condition that a table's partition key can serve.
        force_index_by_date: bool = false,
        /// The names of skip indexes, with commas between them. A query fails if it has no condition for one of them.
        force_data_skipping_indices: String = String::new(),
        /// A query that would read more partitions of a table than this fails; -1 leaves it to the table's setting.
        max_partitions_to_read: i64 = -1,
        /// The most rounds of a recursive query.
        max_recursive_cte_evaluation_depth: u64 = 1000,
    } with formats: FormatSettings
}
