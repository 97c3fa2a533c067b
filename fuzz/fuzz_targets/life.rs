#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| teralife_fuzz::read(
    &["#Life 1.05\n", "#Life 1.05\n#P ", "#Life 1.06\n", "#R\n1 2\n"],
    data
));
