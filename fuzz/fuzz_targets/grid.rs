#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| teralife_fuzz::read(
    &["0,1\n", "[[", "g = {", "3 3\n", "01\n", "\tX\t\n"],
    data
));
