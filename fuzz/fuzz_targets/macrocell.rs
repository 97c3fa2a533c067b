#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| teralife_fuzz::read(
    &["[M2]\n", "[M2]\n*$\n4 1 1 1 1\n", "[M2]\n#R LifeHistory\n1 "],
    data
));
