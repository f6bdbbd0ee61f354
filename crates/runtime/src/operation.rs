//! The operations of guards, weights and conditions. Every value is an `f64`: a boolean is 0 or 1, a member of a
//! list is its position, and whole numbers are kept within 32 bits by the reader, so that they are exact.

/// No degree between the ends of a slope is smaller, so that products of degrees stay above zero.
const LEAST_DEGREE: f64 = 1e-6;
/// A curve in a score rises in so many steps. So a score has finitely many values, and the checker can try them all.
const STEPS: u32 = 100;

/// An operation and, by its number, its code in a baked file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs, reason = "hidden, and each is named for what it does")]
pub enum Operation {
    Not,
    /// Of any number of operands, as is `Or`.
    And,
    Or,
    Equal,
    Unequal,
    Less,
    AtMost,
    Add,
    Subtract,
    Multiply,
    /// Of whole numbers, rounding towards zero.
    Divide,
    Mod,
    Min,
    Max,
    /// The second operand if the first holds, and else the third.
    Choose,
    /// 0 up to the second operand, 1 from the third, and a straight line between.
    Rising,
    /// 0 from the third operand, 1 up to the second, and a straight line between.
    Falling,
    /// As `Rising` and `Falling`, rounded up to a hundredth.
    RisingSteps,
    FallingSteps,
}

/// The number above which a stepped slope has made more than `step` steps.
fn step_edge(low: f64, high: f64, step: u32) -> f64 {
    low + (high - low) * f64::from(step) / f64::from(STEPS)
}

fn stepped(x: f64, low: f64, high: f64) -> f64 {
    if x <= low || x >= high {
        return f64::from(u8::from(x > low));
    }
    // The estimate can be one off by rounding. Only comparisons with the edges decide, as the checker cuts at those.
    let mut steps = (((x - low) / (high - low) * f64::from(STEPS)) as u32).min(STEPS);
    while steps > 0 && x <= step_edge(low, high, steps - 1) {
        steps -= 1;
    }
    while steps < STEPS && x > step_edge(low, high, steps) {
        steps += 1;
    }
    f64::from(steps) / f64::from(STEPS)
}

impl Operation {
    pub(crate) fn of_code(code: u32) -> Option<Self> {
        use Operation::*;
        let logic = [Not, And, Or, Equal, Unequal, Less, AtMost, Choose];
        let arithmetic = [Add, Subtract, Multiply, Divide, Mod, Min, Max, Rising, Falling, RisingSteps, FallingSteps];
        logic.into_iter().chain(arithmetic).find(|&operation| operation as u32 == code)
    }

    /// Whether it is a slope that rises or falls in steps.
    pub fn is_stepped(self) -> bool {
        matches!(self, Self::RisingSteps | Self::FallingSteps)
    }

    /// The values of the first operand at which a stepped slope changes.
    pub fn step_edges(self, low: f64, high: f64) -> impl Iterator<Item = f64> {
        let falls = self == Self::FallingSteps;
        (0..=STEPS).map(move |step| match step {
            STEPS if falls => low,
            STEPS => high,
            _ if falls => -step_edge(-high, -low, step),
            _ => step_edge(low, high, step),
        })
    }

    /// Whether it can have this many operands.
    pub(crate) fn takes(self, count: u32) -> bool {
        match self {
            Self::And | Self::Or => true,
            Self::Not => count == 1,
            Self::Choose | Self::Rising | Self::Falling | Self::RisingSteps | Self::FallingSteps => count == 3,
            _ => count == 2,
        }
    }

    /// Works out the result. `next` gives each of the `count` operands' values in turn when told `true`, and passes
    /// over one when told `false`. Operands that cannot matter are not asked for.
    #[inline(always)]
    pub fn apply(self, count: usize, mut next: impl FnMut(bool) -> f64) -> f64 {
        let truth = |holds: bool| f64::from(u8::from(holds));
        match self {
            Self::Not => truth(next(true) == 0.0),
            Self::And => truth((0..count).all(|_| next(true) != 0.0)),
            Self::Or => truth((0..count).any(|_| next(true) != 0.0)),
            Self::Choose => {
                if next(true) == 0.0 {
                    next(false);
                }
                next(true)
            }
            Self::Rising | Self::Falling | Self::RisingSteps | Self::FallingSteps => {
                let x = next(true);
                let low = next(true);
                let high = next(true);
                let rises = matches!(self, Self::Rising | Self::RisingSteps);
                let (x, none, full) = if rises { (x, low, high) } else { (-x, -high, -low) };
                match x {
                    _ if self.is_stepped() => stepped(x, none, full),
                    _ if x <= none => 0.0,
                    _ if x >= full => 1.0,
                    _ => ((x - none) / (full - none)).max(LEAST_DEGREE),
                }
            }
            _ => {
                let a = next(true);
                let b = next(true);
                match self {
                    Self::Equal => truth(a == b),
                    Self::Unequal => truth(a != b),
                    Self::Less => truth(a < b),
                    Self::AtMost => truth(a <= b),
                    Self::Add => a + b,
                    Self::Subtract => a - b,
                    // A product is zero just when a factor is, however small or large the other.
                    Self::Multiply if a == 0.0 || b == 0.0 => 0.0,
                    Self::Multiply if a * b == 0.0 => f64::MIN_POSITIVE,
                    Self::Multiply => a * b,
                    Self::Divide => (a as i64).checked_div(b as i64).unwrap_or(0) as f64,
                    Self::Mod => (a as i64).checked_rem(b as i64).unwrap_or(0) as f64,
                    Self::Min => a.min(b),
                    _ => a.max(b),
                }
            }
        }
    }
}
