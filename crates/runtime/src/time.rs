//! Real time, which trees and machines count in whole milliseconds so that a run is the same on every platform.

use core::time::Duration;

const NANOS_PER_MILLISECOND: u32 = 1_000_000;

/// The name of the fact that holds the length of the tick, in milliseconds.
pub const DT_FACT: &str = "dt_msec";
/// The largest remainder that [`whole_milliseconds`] carries over, in nanoseconds.
pub const MOST_CARRIED: u32 = NANOS_PER_MILLISECOND - 1;
/// A new agent's remainder. With half a millisecond in hand, its time is rounded to the nearest and not down.
pub const FIRST_CARRIED: u32 = NANOS_PER_MILLISECOND / 2;

/// The milliseconds that pass in a tick of length `dt`. The rest is `carried` to the next tick, so time does not drift.
#[inline]
pub(crate) fn whole_milliseconds(dt: Duration, carried: &mut u32) -> u32 {
    let nanos = dt.subsec_nanos() + (*carried).min(MOST_CARRIED);
    *carried = nanos % NANOS_PER_MILLISECOND;
    let seconds = u32::try_from(dt.as_secs()).unwrap_or(u32::MAX);
    seconds.saturating_mul(1000).saturating_add(nanos / NANOS_PER_MILLISECOND)
}
