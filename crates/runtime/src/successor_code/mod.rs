//! The code that lists the successors of a state of an SMV model, and the virtual machine that runs it.
//!
//! The checker compiles it and runs it, and a game runs the same code from a baked file.

mod field;
mod file;
mod instruction;
mod operation;
mod vm;

pub use field::Field;
pub use instruction::{Address, Code, FAIL, Instruction, Register};
pub use operation::{Bounds, Op, wrap};
pub(crate) use vm::contains;
pub use vm::{Run, Vm};
