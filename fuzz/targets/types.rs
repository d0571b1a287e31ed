//! The name of a type stands for that type.

#![no_main]

use column::DataType;

libfuzzer_sys::fuzz_target!(|name: &str| {
    if let Ok(data_type) = DataType::parse(name) {
        assert_eq!(DataType::parse(&data_type.to_string()).ok(), Some(data_type));
    }
});
