//! Settings of queries.

use super::{FormatSettings, Seconds, Threads, choices, settings};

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
        /// Whether ORDER BY takes a Variant or Dynamic, whose values it sorts by the names of their types first.
        allow_suspicious_types_in_order_by: bool = false,
        /// Whether `toTypeName` gives each element of a named tuple a line of its own.
        print_pretty_type_names: bool = true,
        /// Whether `%M` in the layout of a time is the month's name, and not the minute.
        formatdatetime_parsedatetime_m_is_month_name: bool = true,
        /// Whether `%e` in the layout of a time puts a space before a day of one digit.
        formatdatetime_e_with_space_padding: bool = false,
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

impl Settings {
    /// Fails if one of the limits is looser than in `ceiling`.
    pub fn expect_limits_within(&self, ceiling: &Self) -> crate::Result<()> {
        let limits = |settings: &Self| {
            let nanoseconds = settings.max_execution_time.0.map_or(0, |time| time.as_nanos() as u64);
            // A chosen limit may raise the cap of the process, so no limit counts as the cap.
            let memory = Some(settings.max_memory_usage).filter(|&bytes| bytes > 0);
            [
                ("max_threads", settings.max_threads.get() as u64),
                ("max_rows_to_read", settings.max_rows_to_read),
                ("max_bytes_to_read", settings.max_bytes_to_read),
                ("max_execution_time", nanoseconds),
                ("max_result_rows", settings.max_result_rows),
                ("max_result_bytes", settings.max_result_bytes),
                ("max_memory_usage", memory.unwrap_or_else(|| crate::memory::cap() as u64)),
            ]
        };
        // Under `break`, a limit is passed by as much as a block, whose size the user chooses.
        let breaks = |settings: &Self| {
            [settings.read_overflow_mode, settings.result_overflow_mode].map(|mode| mode == OverflowMode::Break)
        };
        let has_limits = ceiling
            .max_rows_to_read
            .max(ceiling.max_bytes_to_read)
            .max(ceiling.max_result_rows)
            .max(ceiling.max_result_bytes)
            > 0;
        let loosens = breaks(self)
            .into_iter()
            .zip(breaks(ceiling))
            .any(|(own, set)| own && (!set || self.max_block_size > ceiling.max_block_size));
        if has_limits && loosens {
            crate::bail!(Readonly, "a read-only user cannot change what happens at a limit");
        }
        let is_lifted = |own: u64, most: u64| most > 0 && !(1..=most).contains(&own);
        match limits(self).into_iter().zip(limits(ceiling)).find(|(own, most)| is_lifted(own.1, most.1)) {
            Some(((name, _), _)) => crate::bail!(Readonly, "a read-only user can lower `{name}`, but not raise it"),
            None => Ok(()),
        }
    }

    /// The same settings, except that passing a limit is always an error. A write must not act on truncated input.
    pub fn without_breaks(&self) -> Self {
        Self { read_overflow_mode: OverflowMode::Throw, timeout_overflow_mode: OverflowMode::Throw, ..self.clone() }
    }
}
