//! ClickHouse's format of rows.

#![no_main]

const FORMATS: &[&str] = &["RowBinary", "RowBinaryWithNamesAndTypes"];

libfuzzer_sys::fuzz_target!(|input: &[u8]| drop(granula_fuzz::read_rows(FORMATS, input)));
