//! A manifest that is damaged in a way that its checksums miss.

#![no_main]

use std::sync::LazyLock;

use granula_fuzz::Sample;

static SAMPLE: LazyLock<Sample> = LazyLock::new(|| Sample::new().unwrap());

libfuzzer_sys::fuzz_target!(|changes: &[u8]| SAMPLE.read_changed(&SAMPLE.manifest(), changes));
