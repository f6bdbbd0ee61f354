//! The verdicts that Foreknow and NuSMV print, as lists that can be compared spec by spec.
//!
//! Foreknow lists specs in the order of NuSMV's `-lp`. NuSMV checks them in another, so its answers are put in that order
//! by the text of their formulas.

use crate::Outcome;

/// Each verdict in the output of `foreknow check --json`, as NuSMV would spell it.
pub(crate) fn of_foreknow(json: &str) -> Outcome<Vec<String>> {
    let report: serde_json::Value = serde_json::from_str(json)?;
    let specs = report["specs"].as_array().ok_or("foreknow listed no specs")?;
    Ok(specs.iter().map(|spec| spec["verdict"].to_string().replace('"', "")).collect())
}

/// The verdict in the `output` of NuSMV on each formula of its `listing`. `None` if it left one out.
pub(crate) fn of_nusmv(listing: &str, output: &str) -> Option<Vec<String>> {
    let mut answers = Vec::from_iter(output.lines().filter_map(answer));
    let mut verdicts = Vec::new();
    for formula in listing.lines().filter_map(listed_formula) {
        // Specs of two kinds can have one text. Both orders go kind by kind, so the first that is left is the one.
        let at = answers.iter().position(|answer| answer.formula == formula)?;
        verdicts.push(answers.remove(at).verdict.to_owned());
    }
    Some(verdicts)
}

struct Answer<'a> {
    formula: &'a str,
    verdict: &'a str,
}

/// Reads a line such as `-- specification EF x  is true`.
fn answer(line: &str) -> Option<Answer<'_>> {
    let openings = ["-- specification ", "-- invariant ", "-- the result of "];
    let (formula, verdict) = openings.iter().find_map(|opening| line.strip_prefix(opening))?.rsplit_once(" is ")?;
    Some(Answer { formula: formula.trim(), verdict: verdict.trim() })
}

/// Reads a line such as `000 :EF x`.
fn listed_formula(line: &str) -> Option<&str> {
    let (number, formula) = line.split_once(" :")?;
    number.parse::<u32>().is_ok().then(|| formula.trim())
}

#[cfg(test)]
mod tests {
    use super::*;

    const LISTING: &str = "000 :EF x \n  [CTL  Unchecked]\n001 :x IN z\n002 :MIN [ x , !x ]  \n003 :x IN z\n";

    #[test]
    fn the_answers_of_nusmv_are_put_in_the_order_of_its_listing() {
        let output = "-- specification x IN z is false\n-- as demonstrated by the following execution sequence\n\
                      -- specification EF x  is true\n-- the result of MIN [ x , !x ]  is 1\n-- invariant x IN z is true\n";
        let ours = r#"{"specs": [{"verdict": true}, {"verdict": false}, {"verdict": 1}, {"verdict": true}]}"#;
        assert_eq!(of_nusmv(LISTING, output), Some(of_foreknow(ours).unwrap()));

        let swapped = r#"{"specs": [{"verdict": false}, {"verdict": true}, {"verdict": 1}, {"verdict": true}]}"#;
        assert_ne!(of_nusmv(LISTING, output), Some(of_foreknow(swapped).unwrap()), "the counts are the same");
    }

    #[test]
    fn a_run_that_leaves_a_spec_out_confirms_nothing() {
        assert_eq!(of_nusmv(LISTING, "-- specification EF x  is true\n"), None);
    }
}
