#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    teralife::decode_link(bytes);
});
