//! A fuzzer. What it does is in the library beside it.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| foreknow_fuzz::baked::domain(bytes));
