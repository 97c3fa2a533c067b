#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| teralife_fuzz::read(
    &["{\"cells\":", "{\"width\":3,\"a\":[", "[{\"x\":1,\"y\":", "[\"01"],
    data
));
