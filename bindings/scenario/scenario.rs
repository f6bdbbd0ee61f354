//! The scenario of `README.md`, for the tests and the benchmark that are written in Rust.

/// Each model, and how many agents run it.
pub(crate) const MODELS: [(&str, u32); 2] = [("examples/guard.xml", 1000), ("examples/warden/warden.toml", 100)];
pub(crate) const TICKS: u32 = 1000;
pub(crate) const FACTS: [&str; 4] = ["sees_enemy", "heard_noise", "health", "distance"];

pub(crate) struct Hash(pub(crate) u64);

impl Hash {
    pub(crate) const START: Self = Self(0xcbf2_9ce4_8422_2325);

    pub(crate) fn add(&mut self, numbers: impl IntoIterator<Item = u64>) {
        self.0 = numbers.into_iter().fold(self.0, |hash, number| (hash ^ number).wrapping_mul(0x100_0000_01b3));
    }

    pub(crate) fn is_that_of(&self, model: usize) -> bool {
        include_str!("hash.txt").lines().nth(model) == Some(&format!("{:016x}", self.0))
    }
}

/// An agent's facts, the action that it reports, and whether that succeeded.
pub(crate) fn draw(agent: u32, tick: u32, actions: usize) -> ([f64; 4], usize, bool) {
    let x = (agent * 1_000_003 + tick / 8).wrapping_mul(2_654_435_761);
    let r = (x ^ x >> 15).wrapping_mul(2_246_822_519);
    let r = r ^ r >> 13;
    let facts = [
        r.is_multiple_of(4).into(),
        (r >> 2).is_multiple_of(4).into(),
        ((r >> 4) % 101).into(),
        ((r >> 12) % 4).into(),
    ];
    (facts, (r.wrapping_add(tick) % actions as u32) as usize, !(r >> 20).is_multiple_of(4))
}

pub(crate) fn dt(tick: u32) -> std::time::Duration {
    std::time::Duration::from_secs_f64(f64::from(tick % 7 + 1) / 60.0)
}
