//! Settings of readers and writers.

use super::settings;

settings! {
    /// The part of [`Settings`](super::Settings) that data formats see.
    pub struct FormatSettings {
        /// The character between CSV fields; `auto` reads it off the file, and writes a comma.
        format_csv_delimiter: Option<u8> = None,
        /// How NULL is spelled in CSV.
        format_csv_null_representation: String = r"\N".into(),
        /// How NULL is spelled in TSV.
        format_tsv_null_representation: String = r"\N".into(),
    }
}
