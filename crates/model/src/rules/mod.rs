//! What machine files and a tree's rules file share: a [`Table`] with places, `[facts]`, conditions and `[[rule]]`s.
//!
//! A reader of such a file goes through these steps, gathering every error in one list for `conclude`:
//!
//! 1. [`Table::read`] parses the TOML and checks `format = 1`. [`Table::allow`] refuses unknown keys.
//! 2. [`declarations`] reads `[facts]`, or any table of typed names, into [`Declaration`]s.
//! 3. The reader implements [`Scope`], which says what each name and each call such as `running(Attack)` means:
//!    usually [`Typed::input`], with a number of the reader's choosing.
//! 4. [`condition`] reads a guard or a contract. [`Rulebook::read`] reads the `[[rule]]`s, and [`Rulebook::parse_spec`]
//!    a `--spec`. Atom `n` of their formulas is `Rulebook::atoms[n]`, an [`Expression`] over the reader's inputs.
//! 5. [`Thresholds`] gathers what each input is compared with, and gives the few values that stand for all of a
//!    float's or a wide integer's.

mod arithmetic;
mod assignment;
mod domain;
mod expression;
mod forms;
mod functions;
mod score;
mod stopwatch;
mod table;
#[cfg(test)]
mod tests;
mod thresholds;
mod time;
mod typing;
mod value_table;
mod warning_policy;
mod wording;

pub use arithmetic::Arithmetic;
pub(crate) use assignment::assigned_value;
pub use domain::{Declaration, Domain};
pub(crate) use domain::{check_name, declaration, declarations};
pub use expression::Expression;
pub use forms::Rulebook;
pub(crate) use forms::is_form;
pub(crate) use score::{score, weight};
pub use stopwatch::{LoweredTick, Reading, Restart, Stopwatch, Watched};
pub(crate) use table::unescaped;
pub use table::{Content, Errors, Item, Table};
pub use thresholds::Thresholds;
pub use time::Pace;
pub(crate) use time::{LONGEST, Length};
pub(crate) use typing::{Kind, Scope, Typed, Typer, Word, condition, sum};
pub use value_table::ValueTable;
pub use warning_policy::WarningPolicy;
