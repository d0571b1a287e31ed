//! The layouts of JSON.

#![no_main]

const FORMATS: &[&str] = &["JSONEachRow", "JSON", "JSONCompactEachRow", "JSONColumns"];

libfuzzer_sys::fuzz_target!(|input: &[u8]| drop(granula_fuzz::read_rows(FORMATS, input)));
