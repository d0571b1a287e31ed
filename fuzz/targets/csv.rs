//! Delimited text.

#![no_main]

const FORMATS: &[&str] = &["CSV", "TSV", "CSV", "TSVWithNamesAndTypes", "Values", "TSKV"];

libfuzzer_sys::fuzz_target!(|input: &[u8]| drop(granula_fuzz::read_rows(FORMATS, input)));
