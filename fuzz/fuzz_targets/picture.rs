#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| teralife_fuzz::read(&["", "!Name: a\n.O\n", ".#\n", " *\n"], data));
