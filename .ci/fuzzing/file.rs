#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| bookmarks_lifecycle::fuzz::file(bytes));
