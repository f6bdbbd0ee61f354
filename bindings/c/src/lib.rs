//! Foreknow for C. `include/foreknow.h` and the C# library's `Native.cs` are generated from this crate, and
//! `README.md` states the rules that hold for every function.
//!
//! All `unsafe` code is in `pointers`, but for the calls of a host's own callbacks in `worlds`. The pointers that a
//! host passes are wrapped there in types that say what it has promised of them.

#![allow(non_camel_case_types, reason = "the names are C's")]

mod agents;
mod changes;
mod domains;
#[cfg(feature = "tools")]
mod evolution;
mod files;
mod formulas;
mod handles;
mod machines;
mod names;
mod old_names;
mod parameters;
mod pointers;
mod profiles;
mod saves;
#[cfg(feature = "tools")]
mod smv;
mod solvers;
mod states;
mod status;
mod typed_names;
mod values;
mod vectors;
mod worlds;
