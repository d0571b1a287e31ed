//! Settings of readers and writers.

use super::{choices, settings};

choices! {
    /// How the pages of a Parquet file are compressed.
    pub enum ParquetCodec { None = "none", Snappy = "snappy", Lz4 = "lz4", Zstd = "zstd", Gzip = "gzip", Brotli = "brotli" }
}

settings! {
    /// The part of [`Settings`](super::Settings) that data formats see.
    pub struct FormatSettings {
        /// The character between CSV fields; `auto` reads it off the file, and writes a comma.
        format_csv_delimiter: Option<u8> = None,
        /// How NULL is spelled in CSV.
        format_csv_null_representation: String = r"\N".into(),
        /// How NULL is spelled in TSV.
        format_tsv_null_representation: String = r"\N".into(),
        /// Whether CSV rows end in CR LF.
        output_format_csv_crlf_end_of_line: bool = false,
        /// Whether TSV rows end in CR LF.
        output_format_tsv_crlf_end_of_line: bool = false,
        /// Whether JSON puts integers of 64 bits or more in quotes, so that JavaScript does not round them.
        output_format_json_quote_64bit_integers: bool = false,
        /// Whether JSON gives `"nan"` and `"inf"` in place of null.
        output_format_json_quote_denormals: bool = false,
        /// Whether JSON puts decimals in quotes.
        output_format_json_quote_decimals: bool = false,
        /// Whether JSON puts a backslash before each slash.
        output_format_json_escape_forward_slashes: bool = true,
        /// Whether JSON gives a named tuple as an object, not an array.
        output_format_json_named_tuples_as_objects: bool = true,
        /// Whether JSONEachRow puts all rows in one array.
        output_format_json_array_of_rows: bool = false,
        /// Whether a JSON document ends with the time taken and the amount read.
        output_format_write_statistics: bool = true,
        /// The most rows that a Pretty format shows, half from each end of the result; 0 means no limit.
        output_format_pretty_max_rows: u64 = 0,
        /// Whether a Pretty format numbers its rows.
        output_format_pretty_row_numbers: bool = true,
        /// Whether a Pretty format repeats the names below a long table.
        output_format_pretty_display_footer_column_names: bool = true,
        /// Whether a Pretty format gives way to Vertical for a few very wide rows.
        output_format_pretty_fallback_to_vertical: bool = true,
        /// A lone number above this is also spelled in words; 0 means never.
        output_format_pretty_single_large_number_tip_threshold: u64 = 1_000_000,
        /// The table that SQLInsert names.
        output_format_sql_insert_table_name: String = "table".into(),
        /// The rows in a Parquet row group, unless they take too much memory first.
        output_format_parquet_row_group_size: u64 = 1_000_000,
        /// The codec of Parquet pages.
        output_format_parquet_compression_method: ParquetCodec = ParquetCodec::Zstd,
    }
}
