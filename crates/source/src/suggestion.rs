//! "Did you mean": the known name nearest to a misspelt one.

/// The candidate that differs from `name` in case alone, or else by the fewest edits, if those are few.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if name.len() > 200 {
        return None;
    }
    let folded = name.to_lowercase();
    let allowed = name.len() / 3;
    candidates
        .into_iter()
        .filter(|candidate| *candidate != name && candidate.len().abs_diff(name.len()) <= allowed)
        .map(|candidate| (strsim::osa_distance(&folded, &candidate.to_lowercase()), candidate))
        .filter(|(edits, _)| *edits <= allowed)
        .min()
        .map(|(_, candidate)| candidate)
}

/// The question to put under a misspelt name, if there is a likely answer.
pub fn did_you_mean<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    nearest(name, candidates).map(|candidate| format!("did you mean `{candidate}`?"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_of_case_beats_an_edit() {
        assert_eq!(nearest("stable1", ["stable", "Stable1"]), Some("Stable1"));
    }

    #[test]
    fn a_far_name_is_not_offered() {
        assert_eq!(nearest("ammo", ["health", "x"]), None);
    }
}
