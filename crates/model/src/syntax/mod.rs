//! From SMV text to a syntax tree. Nothing here knows what a name means.

mod declaration;
mod expression;
mod literal;
mod parser;
#[cfg(test)]
pub(crate) mod tests;
mod token;
mod tree;

pub(crate) use literal::WIDEST_WORD;
pub(crate) use parser::{parse_formula, parse_modules};
pub(crate) use token::{is_in_word, is_plain_name, starts_with_module, without_comments};
pub(crate) use tree::*;
