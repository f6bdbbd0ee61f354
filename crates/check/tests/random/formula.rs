//! Random CTL formulas.

use std::fmt;

use rand::Rng;
use rand::seq::IndexedRandom;
use rand_pcg::Pcg32;

use crate::model::{Expr, Sketch};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Tense {
    Next,
    Eventually,
    Always,
    Until,
}

#[derive(Clone, Debug)]
pub(crate) enum Ctl {
    Atom(Expr),
    Not(Box<Ctl>),
    Join(&'static str, Box<[Ctl; 2]>),
    Temporal { all: bool, tense: Tense, window: Option<(usize, usize)>, operands: Vec<Ctl> },
}

impl Ctl {
    pub(crate) fn random(rng: &mut Pcg32, sketch: &Sketch, depth: u32) -> Self {
        let operand = |rng: &mut Pcg32| Self::random(rng, sketch, depth - 1);
        match if depth == 0 { 0 } else { rng.random_range(0..12) } {
            0 => Self::Atom(sketch.condition(rng)),
            1 => Self::Not(Box::new(operand(rng))),
            2..5 => {
                Self::Join(["&", "|", "->", "<->", "xor"].choose(rng).unwrap(), Box::new([operand(rng), operand(rng)]))
            }
            _ => {
                let tense = *[Tense::Next, Tense::Eventually, Tense::Always, Tense::Until].choose(rng).unwrap();
                let first = *[0, 0, 1, 2, 13].choose(rng).unwrap();
                let window =
                    (tense != Tense::Next && rng.random_bool(0.3)).then(|| (first, first + rng.random_range(0..4)));
                let operands = (0..if tense == Tense::Until { 2 } else { 1 }).map(|_| operand(rng)).collect();
                Self::Temporal { all: rng.random(), tense, window, operands }
            }
        }
    }
}

impl fmt::Display for Ctl {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Atom(expr) => write!(f, "{expr}"),
            Self::Not(operand) => write!(f, "!{operand}"),
            Self::Join(operator, sides) => write!(f, "({} {operator} {})", sides[0], sides[1]),
            Self::Temporal { all, tense, window, operands } => {
                let paths = if *all { "A" } else { "E" };
                let (b, steps) = window.map_or(("", String::new()), |(first, last)| ("B", format!(" {first}..{last}")));
                match tense {
                    Tense::Next => write!(f, "({paths}X {})", operands[0]),
                    Tense::Eventually => write!(f, "({paths}{b}F{steps} {})", operands[0]),
                    Tense::Always => write!(f, "({paths}{b}G{steps} {})", operands[0]),
                    Tense::Until => write!(f, "{paths} [{} {b}U{steps} {}]", operands[0], operands[1]),
                }
            }
        }
    }
}
