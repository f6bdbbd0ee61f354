//! The binary operations: their value, and bounds on it (interval arithmetic).

/// A baked file stores one by its position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Add,
    Subtract,
    Multiply,
    /// Rounds towards zero.
    Divide,
    /// Takes the sign of the dividend.
    Remainder,
    UnsignedDivide,
    UnsignedRemainder,
    Equal,
    Less,
    UnsignedLess,
    BitAnd,
    BitOr,
    BitXor,
    ShiftLeft,
    ShiftRight,
    UnsignedShiftRight,
}

/// The least and the greatest value that something can have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    pub low: i64,
    pub high: i64,
}

/// The low `width` bits of `value`, as a signed or an unsigned number.
#[inline]
pub fn wrap(value: i64, width: u8, signed: bool) -> i64 {
    let spare = 64 - u32::from(width);
    if signed { (value << spare) >> spare } else { ((value << spare) as u64 >> spare) as i64 }
}

impl Bounds {
    pub const BOOLEAN: Self = Self { low: 0, high: 1 };
    pub const ANYTHING: Self = Self { low: i64::MIN, high: i64::MAX };

    pub fn exactly(value: i64) -> Self {
        Self { low: value, high: value }
    }

    pub fn of_word(width: u8, signed: bool) -> Self {
        match (width, signed) {
            (64, _) => Self::ANYTHING,
            (_, true) => Self { low: -1 << (width - 1), high: !(-1 << (width - 1)) },
            (_, false) => Self { low: 0, high: !(-1 << width) },
        }
    }

    pub fn single(self) -> Option<i64> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn covers(self, other: Self) -> bool {
        self.low <= other.low && other.high <= self.high
    }

    pub fn hull(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub fn wrapped(self, width: u8, signed: bool) -> Self {
        let (low, high) = (wrap(self.low, width, signed), wrap(self.high, width, signed));
        if low <= high && high.abs_diff(low) == self.high.abs_diff(self.low) {
            Self { low, high }
        } else {
            Self::of_word(width, signed)
        }
    }

    /// Bounds on an operation whose extremes are at the corners.
    fn corners(self, other: Self, operation: fn(i64, i64) -> Option<i64>) -> Self {
        let corner = |a, b| operation(a, b).map_or(Self::ANYTHING, Self::exactly);
        let edge = |a| corner(a, other.low).hull(corner(a, other.high));
        edge(self.low).hull(edge(self.high))
    }

    fn magnitude(self) -> Option<i64> {
        Some(self.low.checked_abs()?.max(self.high.checked_abs()?))
    }
}

impl Op {
    pub(super) const ALL: [Self; 16] = [
        Self::Add,
        Self::Subtract,
        Self::Multiply,
        Self::Divide,
        Self::Remainder,
        Self::UnsignedDivide,
        Self::UnsignedRemainder,
        Self::Equal,
        Self::Less,
        Self::UnsignedLess,
        Self::BitAnd,
        Self::BitOr,
        Self::BitXor,
        Self::ShiftLeft,
        Self::ShiftRight,
        Self::UnsignedShiftRight,
    ];

    /// Division by zero gives 0, and a shift by a negative amount is one by 64.
    #[inline(always)]
    pub fn apply(self, a: i64, b: i64) -> i64 {
        let shift = (b as u64).min(64) as u32;
        match self {
            Self::Add => a.wrapping_add(b),
            Self::Subtract => a.wrapping_sub(b),
            Self::Multiply => a.wrapping_mul(b),
            Self::Divide if b == 0 => 0,
            Self::Divide => a.wrapping_div(b),
            Self::Remainder => a.checked_rem(b).unwrap_or(0),
            Self::UnsignedDivide => (a as u64).checked_div(b as u64).unwrap_or(0) as i64,
            Self::UnsignedRemainder => (a as u64).checked_rem(b as u64).unwrap_or(0) as i64,
            Self::Equal => i64::from(a == b),
            Self::Less => i64::from(a < b),
            Self::UnsignedLess => i64::from((a as u64) < b as u64),
            Self::BitAnd => a & b,
            Self::BitOr => a | b,
            Self::BitXor => a ^ b,
            Self::ShiftLeft => a.unbounded_shl(shift),
            Self::ShiftRight => a.unbounded_shr(shift),
            Self::UnsignedShiftRight => (a as u64).unbounded_shr(shift) as i64,
        }
    }

    /// Bounds on the result, exact when both operands are.
    pub fn bounds(self, a: Bounds, b: Bounds) -> Bounds {
        if let (Some(a), Some(b)) = (a.single(), b.single()) {
            return Bounds::exactly(self.apply(a, b));
        }
        let natural = a.low >= 0 && b.low >= 0;
        let short_shift = b.low >= 0 && b.high < 63;
        match self {
            Self::Add => a.corners(b, i64::checked_add),
            Self::Subtract => a.corners(b, i64::checked_sub),
            Self::Multiply => a.corners(b, i64::checked_mul),
            Self::Divide if b.low > 0 || b.high < 0 => a.corners(b, i64::checked_div),
            Self::Divide => a.magnitude().map_or(Bounds::ANYTHING, |most| Bounds { low: -most, high: most }),
            Self::Remainder => match b.single() {
                Some(b) if b > 0 && a.low >= 0 && a.low / b == a.high / b => {
                    Bounds { low: a.low % b, high: a.high % b }
                }
                _ => {
                    let most = b.magnitude().map_or(i64::MAX, |most| (most - 1).max(0));
                    Bounds { low: a.low.clamp(-most, 0), high: a.high.clamp(0, most) }
                }
            },
            Self::Equal if a.high < b.low || b.high < a.low => Bounds::exactly(0),
            Self::Less => Bounds { low: i64::from(a.high < b.low), high: i64::from(a.low < b.high) },
            Self::Equal | Self::UnsignedLess => Bounds::BOOLEAN,
            Self::BitAnd if natural => Bounds { low: 0, high: a.high.min(b.high) },
            Self::BitOr | Self::BitXor if natural => {
                Bounds { low: 0, high: (u64::MAX >> (a.high | b.high | 1).leading_zeros()) as i64 }
            }
            Self::ShiftLeft if short_shift => a.corners(b, |a, b| a.checked_mul(1 << b)),
            Self::ShiftRight if short_shift => a.corners(b, |a, b| Some(a >> b)),
            _ => Bounds::ANYTHING,
        }
    }
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    use super::*;

    fn intervals() -> Vec<Bounds> {
        let starts = [i64::MIN, -9, -3, -1, 0, 1, 2, 6, 61, i64::MAX - 4];
        starts.iter().flat_map(|&low| [0, 1, 4].map(|length| Bounds { low, high: low + length })).collect()
    }

    #[test]
    fn bounds_cover_every_result() {
        for op in Op::ALL {
            for (a, b) in intervals().into_iter().flat_map(|a| intervals().into_iter().map(move |b| (a, b))) {
                for (x, y) in (a.low..=a.high).flat_map(|x| (b.low..=b.high).map(move |y| (x, y))) {
                    assert!(op.bounds(a, b).covers(Bounds::exactly(op.apply(x, y))), "{op:?} {a:?} {b:?}");
                }
            }
        }
    }

    #[test]
    fn wrapped_bounds_cover_every_wrapped_value() {
        for (width, signed) in [1, 2, 3, 63, 64].into_iter().flat_map(|width| [(width, false), (width, true)]) {
            for a in intervals() {
                let covered = |x| a.wrapped(width, signed).covers(Bounds::exactly(wrap(x, width, signed)));
                assert!((a.low..=a.high).all(covered), "{a:?} {width} {signed}");
            }
        }
    }
}
