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

/// Whether `name` is more likely a misspelling of `known` than a name of its own. This is stricter than [`nearest`], which
/// is for names that are wrong in any case.
pub fn is_likely_misspelling(name: &str, known: &str) -> bool {
    let fold = |name: &str| name.replace(['_', '-', ' '], "").to_lowercase();
    let folded = fold(name);
    let known_folded = fold(known);
    if folded == known_folded {
        return name != known;
    }
    let is_long_enough = folded.chars().count().max(known_folded.chars().count()) >= 4;
    let is_close_in_size = folded.len().abs_diff(known_folded.len()) <= 4 && folded.len() <= 200;
    is_long_enough
        && is_close_in_size
        && series(name) != series(known)
        && strsim::osa_distance(&folded, &known_folded) == 1
}

/// A name without the numbers and single letters that tell the members of a series apart, as in `goal2`, `posX` and `l_hand`.
fn series(name: &str) -> String {
    let mut spaced = String::new();
    for c in name.chars() {
        if c.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(if c.is_alphabetic() { c } else { ' ' });
    }
    spaced.split(' ').filter(|word| word.chars().count() > 1).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_of_case_beats_an_edit() {
        assert_eq!(nearest("stable1", ["stable", "Stable1"]), Some("Stable1"));
    }

    #[test]
    fn a_slip_is_told_from_a_name_of_its_own() {
        for (name, known) in [("helth", "health"), ("amo", "ammo"), ("seesPlayer", "sees_player"), ("HP", "hp")] {
            assert!(is_likely_misspelling(name, known), "{name}");
        }
        for (name, known) in [("way_10", "way_1"), ("posX", "posY"), ("l_hand", "r_hand"), ("door1_open", "door2_open")]
        {
            assert!(!is_likely_misspelling(name, known), "{name}");
        }
        let distinct = [("goal2", "goal"), ("pos_x", "pos_y"), ("min_range", "max_range"), ("mp", "hp"), ("hp", "hp")];
        for (name, known) in distinct {
            assert!(!is_likely_misspelling(name, known), "{name}");
        }
    }

    #[test]
    fn a_far_name_is_not_offered() {
        assert_eq!(nearest("ammo", ["health", "x"]), None);
    }
}
