#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| teralife_fuzz::read(&["1k@!\n", "!\n12.O\n"], data));
