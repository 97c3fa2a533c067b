#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| teralife_fuzz::read(&["xq4_", "xs", "xp2_y"], data));
