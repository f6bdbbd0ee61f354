//! The named numbers that a benchmark reports, in the order given.

#[derive(Default)]
pub(crate) struct Figures(Vec<(String, f64)>);

impl Figures {
    /// Adds a figure, rounded to three decimals. Its name ends in its unit, if it has one.
    pub(crate) fn add(&mut self, name: impl Into<String>, value: f64) {
        self.0.push((name.into(), (value * 1000.0).round() / 1000.0));
    }

    pub(crate) fn table(&self) -> String {
        let width = self.0.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
        self.0.iter().map(|(name, value)| format!("{name:width$}  {value}")).collect::<Vec<_>>().join("\n")
    }

    pub(crate) fn json(&self) -> String {
        // JSON has no infinity.
        let member = |(name, value): &(String, f64)| {
            if value.is_finite() { format!("{name:?}: {value}") } else { format!("{name:?}: null") }
        };
        format!("{{{}}}", self.0.iter().map(member).collect::<Vec<_>>().join(", "))
    }
}
