//! Tables as CSV, and numbers as people read them.

/// A number with about four digits that matter, and no fewer than its whole part has.
pub(crate) fn rounded(number: f64) -> String {
    let decimals = [1000.0, 100.0, 10.0, 1.0].iter().position(|&least| number.abs() >= least).unwrap_or(4);
    let text = format!("{number:.decimals$}");
    let text = if decimals > 0 { text.trim_end_matches('0').trim_end_matches('.') } else { &text };
    if text == "-0" { "0" } else { text }.to_owned()
}

/// Control characters are escaped, and a cell that a spreadsheet would take for a formula gets an apostrophe in front.
fn as_text(cell: &str) -> String {
    let cell = foreknow_source::printable(cell);
    let is_formula = cell.trim_start().starts_with(['=', '+', '-', '@']) && cell.parse::<f64>().is_err();
    if is_formula { format!("'{cell}") } else { cell }
}

pub(crate) fn csv(rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
    for row in rows {
        // Writing to memory cannot fail.
        let _ = writer.write_record(row.iter().map(|cell| as_text(cell)));
    }
    String::from_utf8(writer.into_inner().unwrap_or_default()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_formula_stays_text_and_a_number_a_number() {
        assert_eq!(csv([vec!["=1+1".into(), "-2.5".into(), "a,b".into()]]), "'=1+1,-2.5,\"a,b\"\n");
    }

    #[test]
    fn numbers_keep_what_matters() {
        assert_eq!([-2430.4, 100.0, 12.345, 0.03, -0.00001].map(rounded), ["-2430", "100", "12.35", "0.03", "0"]);
    }
}
