//! A statement that parses is printed as one that parses too.

#![no_main]

libfuzzer_sys::fuzz_target!(|script: &[u8]| {
    for statement in syntax::split(script) {
        if let Ok(command) = statement.sql().and_then(syntax::parse_statement) {
            let printed = command.to_string();
            assert!(syntax::parse_statement(&printed).is_ok(), "{printed}");
        }
    }
});
