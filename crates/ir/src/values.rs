//! Sets of values, kept as sorted ranges that neither touch nor overlap.

use super::Bounds;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Values(Vec<(i64, i64)>);

impl Values {
    /// `low` to `high`, both included.
    pub fn range(low: i64, high: i64) -> Self {
        Self(if low <= high { vec![(low, high)] } else { Vec::new() })
    }

    pub fn from_ranges(mut ranges: Vec<(i64, i64)>) -> Self {
        ranges.sort_unstable();
        ranges.dedup_by(|later, earlier| {
            let joins = later.0 <= earlier.1.saturating_add(1);
            if joins {
                earlier.1 = earlier.1.max(later.1);
            }
            joins
        });
        ranges.shrink_to_fit();
        Self(ranges)
    }

    pub fn ranges(&self) -> &[(i64, i64)] {
        &self.0
    }

    pub fn iter(&self) -> impl Iterator<Item = i64> {
        self.0.iter().flat_map(|&(low, high)| low..=high)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn count(&self) -> u128 {
        self.0.iter().map(|&(low, high)| u128::from(high.abs_diff(low)) + 1).sum()
    }

    pub fn single(&self) -> Option<i64> {
        match self.0[..] {
            [(low, high)] if low == high => Some(low),
            _ => None,
        }
    }

    /// The least and the greatest value. The set must not be empty.
    pub fn bounds(&self) -> Bounds {
        Bounds { low: self.0[0].0, high: self.0[self.0.len() - 1].1 }
    }

    /// The first range that ends at or after `value`.
    pub fn range_from(&self, value: i64) -> Option<(i64, i64)> {
        self.0.get(self.0.partition_point(|range| range.1 < value)).copied()
    }

    pub fn contains(&self, value: i64) -> bool {
        self.range_from(value).is_some_and(|range| range.0 <= value)
    }

    /// Whether a value within `bounds` is in the set, as bounds on a boolean.
    pub fn test(&self, bounds: Bounds) -> Bounds {
        match self.range_from(bounds.low) {
            Some((low, high)) if low <= bounds.low && bounds.high <= high => Bounds::exactly(1),
            Some((low, _)) if low <= bounds.high => Bounds::BOOLEAN,
            _ => Bounds::exactly(0),
        }
    }

    /// The tightest bounds on the values within `bounds`, if there are any.
    pub fn within(&self, bounds: Bounds) -> Option<Bounds> {
        let low = self.range_from(bounds.low)?.0.max(bounds.low);
        let last = self.0.partition_point(|range| range.0 <= bounds.high).checked_sub(1)?;
        let high = self.0[last].1.min(bounds.high);
        (low <= high).then_some(Bounds { low, high })
    }

    pub fn intersection(&self, other: &Self) -> Self {
        let (few, many) = if self.0.len() <= other.0.len() { (self, other) } else { (other, self) };
        let overlaps = |&(low, high): &(i64, i64)| {
            let rest = &many.0[many.0.partition_point(|range| range.1 < low)..];
            rest.iter().take_while(move |range| range.0 <= high).map(move |range| (range.0.max(low), range.1.min(high)))
        };
        Self(few.0.iter().flat_map(overlaps).collect())
    }

    pub fn complement(&self) -> Self {
        let mut gaps = Vec::with_capacity(self.0.len() + 1);
        let mut start = Some(i64::MIN);
        for &(low, high) in &self.0 {
            gaps.extend(start.filter(|&start| start < low).map(|start| (start, low - 1)));
            start = high.checked_add(1);
        }
        gaps.extend(start.map(|start| (start, i64::MAX)));
        Self(gaps)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn set_operations_agree_with_bit_masks() {
        let set = |mask: u32| Values::from_ranges((0..6).filter(|v| mask >> v & 1 == 1).map(|v| (v, v)).collect());
        for (a, b) in (0..64).flat_map(|a| (0..64).map(move |b| (a, b))) {
            assert_eq!(set(a).intersection(&set(b)), set(a & b));
            assert_eq!(set(a).intersection(&set(b).complement()), set(a & !b));
            assert_eq!(set(a).count(), u128::from(a.count_ones()));
        }
    }

    #[test]
    fn the_set_of_everything_has_no_complement() {
        assert!(Values::range(i64::MIN, i64::MAX).complement().is_empty());
    }
}
