//! Settings of readers and writers.

use super::{choices, settings};

choices! {
    /// How the pages of a Parquet file are compressed.
    pub enum ParquetCodec { None = "none", Snappy = "snappy", Lz4 = "lz4", Zstd = "zstd", Gzip = "gzip", Brotli = "brotli" }
}

choices! {
    /// How the batches of an Arrow file are compressed.
    pub enum ArrowCodec { None = "none", Lz4 = "lz4_frame", Zstd = "zstd" }
}

choices! {
    /// Which spellings of a time are inferred to be one.
    pub enum DateTimeInput { Basic = "basic", BestEffort = "best_effort", MonthFirst = "best_effort_us" }
}

choices! {
    /// What stands before the fraction of a number, in a file whose values do not show it.
    pub enum DecimalMark { Auto = "auto", Point = ".", Comma = "," }
}

choices! {
    /// Which comes first in a date such as `03/04/2024`, in a file whose values do not show it.
    pub enum DateOrder { Auto = "auto", DayFirst = "dmy", MonthFirst = "mdy" }
}

choices! {
    /// Whether a name in the data must have its column's case. An exact match always comes first.
    pub enum NameMatching { MatchCase = "match_case", IgnoreCase = "ignore_case", Auto = "auto" }
}

choices! {
    /// How a time is written: `2024-03-09 10:00:00`, `2024-03-09T10:00:00Z` or `1709978400`.
    pub enum DateTimeOutput { Simple = "simple", Iso = "iso", Unix = "unix_timestamp" }
}

choices! {
    /// How the blocks of an Avro file are compressed.
    pub enum AvroCodec { None = "null", Deflate = "deflate", Snappy = "snappy", Zstd = "zstd", Bzip2 = "bzip2", Xz = "xz" }
}

choices! {
    /// How the streams of an ORC file are compressed.
    pub enum OrcCodec { None = "none", Zlib = "zlib", Snappy = "snappy", Lz4 = "lz4", Zstd = "zstd" }
}

choices! {
    /// How a field of Regexp, CustomSeparated or Template is spelled: as in TSV, Values, CSV, JSON or XML, or as it is.
    pub enum EscapingRule {
        Escaped = "Escaped", Quoted = "Quoted", Csv = "CSV", Json = "JSON", Xml = "XML", Raw = "Raw", None = "None",
    }
}

impl std::str::FromStr for EscapingRule {
    /// What was expected.
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        super::SettingValue::parse(text)
    }
}

choices! {
    /// How MsgPack holds a UUID.
    pub enum MsgPackUuid { Extension = "ext", Text = "str", Bytes = "bin" }
}

choices! {
    /// The characters that tables are drawn with.
    pub enum GridCharset { Unicode = "UTF-8", Ascii = "ASCII" }
}

settings! {
    /// The part of [`Settings`](super::Settings) that data formats see.
    pub struct FormatSettings {
        /// The width of a Chart; 0 means that of the terminal, or else 80.
        output_format_chart_width: u64 = 0,
        /// The character between CSV fields; `auto` reads it off the file, and writes a comma.
        format_csv_delimiter: Option<u8> = None,
        /// Whether double quotes enclose a field of CSV that is read, or are text like any other.
        format_csv_allow_double_quotes: bool = true,
        /// How NULL is spelled in CSV.
        format_csv_null_representation: String = r"\N".into(),
        /// How NULL is spelled in TSV.
        format_tsv_null_representation: String = r"\N".into(),
        /// The most rows that types are inferred from.
        input_format_max_rows_to_read_for_schema_inference: u64 = 25_000,
        /// The most bytes that types are inferred from.
        input_format_max_bytes_to_read_for_schema_inference: u64 = 32 << 20,
        /// Columns whose types are not to be inferred, written like a structure.
        schema_inference_hints: String = String::new(),
        /// Whether types that are inferred from text are Nullable: 0 for never, and `auto` for those that show a NULL.
        schema_inference_make_columns_nullable: Option<u64> = Some(3),
        /// The names of the columns of a file without a header, with commas between them.
        column_names_for_schema_inference: String = String::new(),
        /// `basic` leaves a time with an offset as text; `best_effort_us` reads `03/04/2024` as the 4th of March.
        date_time_input_format: DateTimeInput = DateTimeInput::BestEffort,
        /// Whether NULL stands for the default of a column that cannot hold it, and is not an error.
        input_format_null_as_default: bool = true,
        /// Whether a field that an INSERT's data leaves out gets its column's DEFAULT, and not its type's.
        input_format_defaults_for_omitted_fields: bool = true,
        /// The name, or the number from 1, of the sheet to read in a workbook; empty means the first.
        input_format_sheet: String = String::new(),
        /// The encoding of text in files and pipes that have no byte order mark, such as `windows-1252` or `shift_jis`.
        input_format_encoding: String = String::new(),
        /// Whether the titles, comments, units, totals and footers around a table of CSV, TSV or a sheet are left out.
        input_format_detect_layout: bool = true,
        /// `.` or `,`: how a file's `1.234` and `1,234` are read if the rest of their column does not show it.
        input_format_decimal_mark: DecimalMark = DecimalMark::Auto,
        /// `dmy` or `mdy`: how a file's `03/04/2024` is read if the rest of its column does not show it.
        input_format_date_order: DateOrder = DateOrder::Auto,
        /// Whether folders named `key=value` give their files a column.
        use_hive_partitioning: bool = true,
        /// Whether an INSERT into a file replaces it, and does not add to its end.
        engine_file_truncate_on_insert: bool = false,
        /// Whether an INSERT into S3 replaces an object that exists, and is not refused.
        s3_truncate_on_insert: bool = false,
        /// The most tries of one request to a web server or to S3.
        http_max_tries: u64 = 10,
        /// The most redirects that one request follows.
        max_http_get_redirects: u64 = 10,
        /// Whether the addresses of a pattern in `url` that do not exist are left out, with a note.
        http_skip_not_found_url_for_globs: bool = true,
        /// Whether INTO OUTFILE makes the folders of its path that are missing.
        into_outfile_create_parent_directories: bool = false,
        /// Whether a missing file with a declared structure has no rows, and is not an error.
        engine_file_empty_if_not_exists: bool = false,
        /// Whether `archive :: member` in a path names members of an archive.
        allow_archive_path_syntax: bool = true,
        /// The version of a Delta table to read, or -1 for the latest.
        delta_lake_snapshot_version: i64 = -1,
        /// The snapshot of an Iceberg table to read, or 0 for the current one.
        iceberg_snapshot_id: i64 = 0,
        /// Unless it is 0, an Iceberg table is read as it was at this Unix time in milliseconds.
        iceberg_timestamp_ms: i64 = 0,
        /// The metadata file of an Iceberg table, from the table's folder. If it is empty, the latest is read.
        iceberg_metadata_file_path: String = String::new(),
        /// Whether `version-hint.text` names the metadata file of an Iceberg table.
        iceberg_use_version_hint: bool = false,
        /// The table to read of an SQLite file. If it is empty, the first is read.
        input_format_sqlite_table_name: String = String::new(),
        /// Whether text can be inferred to be an integer, and not only a float.
        input_format_try_infer_integers: bool = true,
        /// Whether text can be inferred to be a date.
        input_format_try_infer_dates: bool = true,
        /// Whether text can be inferred to be a date and time.
        input_format_try_infer_datetimes: bool = true,
        /// Whether a time without a fraction is inferred to be a `DateTime64` too.
        input_format_try_infer_datetimes_only_datetime64: bool = false,
        /// Whether the JSON type keeps the first value of a path that an object has twice, or refuses the object.
        type_json_skip_duplicated_paths: bool = false,
        /// Whether `1e5` in CSV and TSV is inferred to be a number.
        input_format_try_infer_exponent_floats: bool = false,
        /// Whether CSV in quotes can be inferred to be a number.
        input_format_csv_try_infer_numbers_from_strings: bool = false,
        /// Whether a JSON string can be inferred to be a number.
        input_format_json_try_infer_numbers_from_strings: bool = false,
        /// Whether a JSON object is inferred to be a named tuple.
        input_format_json_try_infer_named_tuples_from_objects: bool = true,
        /// Whether a JSON object that is not inferred to be a tuple is a string, and not a map.
        input_format_json_read_objects_as_strings: bool = true,
        /// Whether a JSON array of unlike items holds `Dynamic` values, or is a tuple; `auto` means text in a file.
        input_format_json_infer_array_of_dynamic_from_array_of_different_types: Option<bool> = None,
        /// Whether a key that a named tuple lacks is skipped, and not an error.
        input_format_json_ignore_unknown_keys_in_named_tuple: bool = true,
        /// Whether an empty JSON string stands for its column's default.
        input_format_json_empty_as_default: bool = false,
        /// Whether half of a surrogate pair in JSON is an error, and not U+FFFD.
        input_format_json_throw_on_bad_escape_sequence: bool = true,
        /// Whether a JSON array may have too many items for a row, which are dropped, or too few, which get defaults.
        input_format_json_compact_allow_variable_number_of_columns: bool = false,
        /// Whether a CSV field that is no value of its declared type stands for the default, and is not an error.
        input_format_csv_use_default_on_bad_values: bool = false,
        /// Whether the names in CSV, TSV and JSON must have the case of the declared columns.
        input_format_column_name_matching_mode: NameMatching = NameMatching::Auto,
        /// Whether the names in Parquet may differ in case from the declared columns.
        input_format_parquet_case_insensitive_column_matching: bool = false,
        /// Whether the names in Arrow may differ in case from the declared columns.
        input_format_arrow_case_insensitive_column_matching: bool = false,
        /// Whether a declared column that a Parquet file lacks gets its default, and is not an error.
        input_format_parquet_allow_missing_columns: bool = true,
        /// Whether a declared column that an Arrow file lacks gets its default, and is not an error.
        input_format_arrow_allow_missing_columns: bool = true,
        /// Whether a declared column that an Avro file lacks gets its default, and is not an error.
        input_format_avro_allow_missing_fields: bool = true,
        /// Whether the columns of CSV can be inferred to be anything but text.
        input_format_csv_use_best_effort_in_schema_inference: bool = true,
        /// Whether the columns of TSV can be inferred to be anything but text.
        input_format_tsv_use_best_effort_in_schema_inference: bool = true,
        /// Whether a declared tuple takes a CSV field for each of its elements, and not one in all.
        input_format_csv_deserialize_separate_columns_into_tuple: bool = true,
        /// Whether an INSERT into a file that cannot be appended to makes another, as `a.1.parquet`.
        engine_file_allow_create_multiple_files: bool = false,
        /// Whether the first row of CSV can be taken for its header.
        input_format_csv_detect_header: bool = true,
        /// Whether the first row of TSV can be taken for its header.
        input_format_tsv_detect_header: bool = true,
        /// The lines to skip at the top of CSV.
        input_format_csv_skip_first_lines: u64 = 0,
        /// The lines to skip at the top of TSV.
        input_format_tsv_skip_first_lines: u64 = 0,
        /// Whether a CSV row may have too many fields, which are dropped, or too few, which get defaults.
        input_format_csv_allow_variable_number_of_columns: bool = false,
        /// Whether a TSV row may have too many fields, which are dropped, or too few, which get defaults.
        input_format_tsv_allow_variable_number_of_columns: bool = false,
        /// Whether empty lines at the end of CSV are dropped even where they could be rows, as with a single column.
        input_format_csv_skip_trailing_empty_lines: bool = false,
        /// Whether empty lines at the end of TSV are dropped even where they could be rows, as with a single column.
        input_format_tsv_skip_trailing_empty_lines: bool = false,
        /// Whether spaces around a CSV string that has no quotes are dropped.
        input_format_csv_trim_whitespaces: bool = true,
        /// Whether an empty CSV field stands for its column's default.
        input_format_csv_empty_as_default: bool = true,
        /// Whether an empty TSV field stands for its column's default.
        input_format_tsv_empty_as_default: bool = false,
        /// Whether a header's names say which column each field belongs to; otherwise their order does.
        input_format_with_names_use_header: bool = true,
        /// Whether the types in a header must be those of the declared columns.
        input_format_with_types_use_header: bool = false,
        /// Whether the types in the `meta` of a JSON document must be those of the declared columns.
        input_format_json_validate_types_from_metadata: bool = false,
        /// Whether the rows after VALUES may hold expressions, and not only literals.
        input_format_values_interpret_expressions: bool = true,
        /// Whether the rows after VALUES may hold expressions although `input_format_values_interpret_expressions` is off.
        input_format_values_deduce_templates_of_expressions: bool = true,
        /// Whether a named field that the structure lacks is skipped, and not an error.
        input_format_skip_unknown_fields: bool = true,
        /// How many broken rows of text may be skipped.
        input_format_allow_errors_num: u64 = 0,
        /// What share of the rows of text may be skipped for being broken.
        input_format_allow_errors_ratio: f64 = 0.0,
        /// A new file that gets the rows which were skipped for being broken, each with its reason.
        input_format_record_errors_file_path: String = String::new(),
        /// The format of the file of skipped rows.
        errors_output_format: String = "CSV".into(),
        /// The pattern that each line of the Regexp format must match, with a group for each column.
        format_regexp: String = String::new(),
        /// How the groups of Regexp are spelled: `Raw`, `Escaped`, `Quoted`, `CSV` or `JSON`.
        format_regexp_escaping_rule: EscapingRule = EscapingRule::Raw,
        /// Whether Regexp skips a line that does not match, which is otherwise an error.
        format_regexp_skip_unmatched: bool = false,
        /// The table to read from a MySQL dump; by default it is the first.
        input_format_mysql_dump_table_name: String = String::new(),
        /// Whether the columns of a MySQL dump are matched with declared ones by name, and not by position.
        input_format_mysql_dump_map_column_names: bool = true,
        /// Whether CustomSeparated drops extra fields, and gives missing ones their default.
        input_format_custom_allow_variable_number_of_columns: bool = false,
        /// Whether the first rows of CustomSeparated may be taken for names and types.
        input_format_custom_detect_header: bool = true,
        /// Whether empty lines at the end of CustomSeparated are dropped.
        input_format_custom_skip_trailing_empty_lines: bool = false,
        /// How the fields of CustomSeparated are spelled: `Escaped`, `Quoted`, `CSV`, `JSON`, `XML` or `Raw`.
        format_custom_escaping_rule: EscapingRule = EscapingRule::Escaped,
        /// The text between the fields of CustomSeparated.
        format_custom_field_delimiter: String = "\t".into(),
        /// The text before each row of CustomSeparated.
        format_custom_row_before_delimiter: String = String::new(),
        /// The text after each row of CustomSeparated.
        format_custom_row_after_delimiter: String = "\n".into(),
        /// The text between the rows of CustomSeparated.
        format_custom_row_between_delimiter: String = String::new(),
        /// The text before all rows of CustomSeparated.
        format_custom_result_before_delimiter: String = String::new(),
        /// The text after all rows of CustomSeparated.
        format_custom_result_after_delimiter: String = String::new(),
        /// The file with the template of a row, for the Template format.
        format_template_row: String = String::new(),
        /// The template of a row, such as `${name:Raw}: ${total:CSV}`.
        format_template_row_format: String = String::new(),
        /// The file with the template of a whole result, in which `${data}` stands for the rows.
        format_template_resultset: String = String::new(),
        /// The template of a whole result, in which `${data}` stands for the rows.
        format_template_resultset_format: String = String::new(),
        /// The text between the rows of the Template format.
        format_template_rows_between_delimiter: String = "\n".into(),
        /// How many values of MsgPack make a row, where no structure says so; 0 means that each row is a map.
        input_format_msgpack_number_of_columns: u64 = 0,
        /// How MsgPack is given a UUID: `ext`, `str` or `bin`.
        output_format_msgpack_uuid_representation: MsgPackUuid = MsgPackUuid::Extension,
        /// Whether inference leaves out a field of BSON that no type holds, which is otherwise an error.
        input_format_bson_skip_fields_with_unsupported_types_in_schema_inference: bool = false,
        /// Whether BSON marks strings as UTF-8 text, and not as bytes.
        output_format_bson_string_as_string: bool = false,
        /// How text formats write a time: `simple`, `iso` or `unix_timestamp`.
        date_time_output_format: DateTimeOutput = DateTimeOutput::Simple,
        /// Whether text formats write all the places of a decimal, as in `1.50`.
        output_format_decimal_trailing_zeros: bool = false,
        /// How true is spelled in CSV, TSV and tables.
        bool_true_representation: String = "true".into(),
        /// How false is spelled in CSV, TSV and tables.
        bool_false_representation: String = "false".into(),
        /// Whether CSV rows end in CR LF.
        output_format_csv_crlf_end_of_line: bool = false,
        /// Whether a tuple takes a CSV field for each of its elements, and not one in all.
        output_format_csv_serialize_tuple_into_separate_columns: bool = true,
        /// Whether the header of CSV names each element of a tuple that takes several fields.
        output_format_csv_header_serialize_tuple_into_separate_columns: bool = true,
        /// Whether Values doubles a quote and escapes nothing else, as standard SQL does.
        output_format_values_escape_quote_with_quote: bool = false,
        /// Whether TSV rows end in CR LF.
        output_format_tsv_crlf_end_of_line: bool = false,
        /// Whether JSON puts integers of 64 bits or more in quotes, so that JavaScript does not round them.
        output_format_json_quote_64bit_integers: bool = false,
        /// Whether JSON gives `"nan"` and `"inf"` in place of null.
        output_format_json_quote_denormals: bool = false,
        /// Whether JSON puts a `Float64` in quotes.
        output_format_json_quote_64bit_floats: bool = false,
        /// Whether JSON leaves out the elements of a named tuple that are NULL.
        output_format_json_skip_null_value_in_named_tuples: bool = false,
        /// Whether the JSON formats of one row a line replace bytes that are not UTF-8, as documents always do.
        output_format_json_validate_utf8: bool = false,
        /// Whether JSON puts decimals in quotes.
        output_format_json_quote_decimals: bool = false,
        /// Whether JSON puts a backslash before each slash.
        output_format_json_escape_forward_slashes: bool = true,
        /// Whether JSON gives a named tuple as an object, not an array.
        output_format_json_named_tuples_as_objects: bool = true,
        /// Whether the JSON format spreads tuples, maps and nested arrays over lines.
        output_format_json_pretty_print: bool = true,
        /// Whether JSONEachRow puts all rows in one array.
        output_format_json_array_of_rows: bool = false,
        /// Whether a JSON document ends with the time taken and the amount read.
        output_format_write_statistics: bool = true,
        /// The most rows that a Pretty format shows, half from each end of the result; 0 means no limit.
        output_format_pretty_max_rows: u64 = 0,
        /// Whether the Pretty formats and Vertical use bold and grey; `auto` means on a terminal.
        output_format_pretty_color: Option<bool> = None,
        /// `UTF-8` or `ASCII`, for the lines of a table.
        output_format_pretty_grid_charset: GridCharset = GridCharset::Unicode,
        /// The width to which a long name loses its middle; 0 means never.
        output_format_pretty_max_column_name_width_cut_to: u64 = 24,
        /// A name that is too long by no more than this stays whole.
        output_format_pretty_max_column_name_width_min_chars_to_cut: u64 = 4,
        /// A value that is wider than this does not widen its column further.
        output_format_pretty_max_column_pad_width: u64 = 250,
        /// A line of a value in a table is cut short at this width; 0 means never.
        output_format_pretty_max_value_width: u64 = 10_000,
        /// Whether `output_format_pretty_max_value_width` holds for a table of one value too.
        output_format_pretty_max_value_width_apply_for_single_value: bool = false,
        /// Whether a table gives each element of a named tuple a column of its own.
        output_format_pretty_named_tuples_as_subcolumns: bool = true,
        /// Whether a named tuple within one cell of a table is shown as JSON.
        output_format_pretty_named_tuples_as_json: bool = true,
        /// Whether colour underlines the thousands of long numbers.
        output_format_pretty_highlight_digit_groups: bool = true,
        /// Whether colour marks the blanks at the end of text.
        output_format_pretty_highlight_trailing_spaces: bool = true,
        /// With 0, a Pretty format draws a table for each chunk of rows.
        output_format_pretty_squash_consecutive_ms: u64 = 50,
        /// The milliseconds for which a Pretty format gathers rows into one table.
        output_format_pretty_squash_max_wait_ms: u64 = 1000,
        /// The rows from which a table repeats its names below.
        output_format_pretty_display_footer_column_names_min_rows: u64 = 50,
        /// Whether a Pretty format numbers its rows.
        output_format_pretty_row_numbers: bool = true,
        /// Whether a Pretty format repeats the names below a long table.
        output_format_pretty_display_footer_column_names: bool = true,
        /// Whether a Pretty format falls back to Vertical for a few very wide rows.
        output_format_pretty_fallback_to_vertical: bool = true,
        /// The most rows for which a Pretty format falls back to Vertical.
        output_format_pretty_fallback_to_vertical_max_rows_per_chunk: u64 = 10,
        /// The fewest columns for which a Pretty format falls back to Vertical.
        output_format_pretty_fallback_to_vertical_min_columns: u64 = 5,
        /// The least width of a table that falls back to Vertical, unless a value has several lines.
        output_format_pretty_fallback_to_vertical_min_table_width: u64 = 250,
        /// A lone number above this is also spelled in words; 0 means never.
        output_format_pretty_single_large_number_tip_threshold: u64 = 1_000_000,
        /// The table that SQLInsert names.
        output_format_sql_insert_table_name: String = "table".into(),
        /// The most rows in one statement of SQLInsert.
        output_format_sql_insert_max_batch_size: u64 = 65_409,
        /// Whether SQLInsert lists the columns.
        output_format_sql_insert_include_column_names: bool = true,
        /// Whether SQLInsert puts the names of columns in backquotes.
        output_format_sql_insert_quote_names: bool = true,
        /// Whether SQLInsert writes REPLACE for INSERT.
        output_format_sql_insert_use_replace: bool = false,
        /// Whether Markdown puts a backslash before all punctuation in text, and not only before bars.
        output_format_markdown_escape_special_characters: bool = false,
        /// The level of a compressed file whose statement names none, and of the codec of Parquet, Arrow, ORC or Avro.
        output_format_compression_level: Option<u64> = None,
        /// From 10 to 31, makes a `zstd` file look for repeats as far back as 2 to this power; 0 leaves it to the level.
        output_format_compression_zstd_window_log: u64 = 0,
        /// If not empty, Avro marks strings as UTF-8 text only in columns whose names match this, and else as bytes.
        output_format_avro_string_column_pattern: String = String::new(),
        /// The codec of ORC streams.
        output_format_orc_compression_method: OrcCodec = OrcCodec::Zstd,
        /// Whether ORC marks strings as UTF-8 text where they all are, and not as bytes.
        output_format_orc_string_as_string: bool = true,
        /// Whether the names in ORC may differ in case from the declared columns.
        input_format_orc_case_insensitive_column_matching: bool = false,
        /// Whether a declared column that an ORC file lacks gets its default, and is not an error.
        input_format_orc_allow_missing_columns: bool = true,
        /// Whether RowBinary has each value of the JSON type as a string of JSON text, when it is read.
        input_format_binary_read_json_as_string: bool = false,
        /// The same when it is written.
        output_format_binary_write_json_as_string: bool = false,
        /// Whether Native is written with each value of the JSON type as a string of JSON text. Either form is read.
        output_format_native_write_json_as_string: bool = false,
        /// The codec of Avro blocks.
        output_format_avro_codec: AvroCodec = AvroCodec::Snappy,
        /// The rows in a Parquet row group, unless they take too much memory first.
        output_format_parquet_row_group_size: u64 = 1_000_000,
        /// Whether Arrow marks strings as UTF-8 text, and not as bytes.
        output_format_arrow_string_as_string: bool = true,
        /// The codec of Arrow batches.
        output_format_arrow_compression_method: ArrowCodec = ArrowCodec::None,
        /// Whether Parquet marks strings as UTF-8 text where they all are, and not as bytes.
        output_format_parquet_string_as_string: bool = true,
        /// The codec of Parquet pages.
        output_format_parquet_compression_method: ParquetCodec = ParquetCodec::Zstd,
    }
}
