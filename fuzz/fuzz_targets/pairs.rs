#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| teralife_fuzz::read(&["1 2\n", "x,y\n", "[(", "5\n", "9 9\n5\n"], data));
