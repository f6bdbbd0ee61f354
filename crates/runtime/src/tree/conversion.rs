//! How BehaviorTree.CPP turns texts into numbers and back, and when its `Switch` and its checks call two values equal.

use super::{Binary, EPSILON, Program, Status, Text, Value};

/// The whole number that a text starts with. As in C++, whatever follows it is ignored.
pub fn leading_integer(text: &str) -> Option<i64> {
    let text = text.trim_start();
    let sign = usize::from(text.starts_with(['-', '+']));
    text[..sign + digits(&text[sign..])].parse().ok()
}

/// The number that a text starts with.
pub fn leading_real(text: &str) -> Option<f64> {
    let text = text.trim_start();
    let mut end = usize::from(text.starts_with(['-', '+']));
    if ["inf", "infinity"].iter().any(|word| text[end..].eq_ignore_ascii_case(word)) {
        return text.parse().ok();
    }
    end += digits(&text[end..]);
    if text[end..].starts_with('.') {
        end += 1 + digits(&text[end + 1..]);
    }
    if text[end..].starts_with(['e', 'E']) {
        let exponent = end + 1 + usize::from(text[end + 1..].starts_with(['-', '+']));
        // An `e` without digits is not part of the number.
        if digits(&text[exponent..]) > 0 {
            end = exponent + digits(&text[exponent..]);
        }
    }
    text[..end].parse().ok().filter(|number: &f64| number.is_finite())
}

fn digits(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_digit).count()
}

/// The number that all of a text spells, with no space and no `+`.
pub fn exact_real(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| !text.starts_with('+') && !number.is_nan())
}

/// What a port of type `bool` reads. Of the whole numbers it takes only 0 and 1.
pub fn port_bool(value: &Value<'_>) -> Option<bool> {
    match value {
        Value::Text(text) => match &**text {
            "1" | "true" | "True" | "TRUE" => Some(true),
            "0" | "false" | "False" | "FALSE" => Some(false),
            _ => None,
        },
        Value::Int(..0 | 2..) => None,
        _ => value.to_bool(),
    }
}

/// What a port of type `int` reads.
fn port_integer(value: &Value<'_>) -> Option<i64> {
    value.as_str().map_or_else(|| value.to_i64(), leading_integer)
}

/// What a port of type `double` reads.
fn port_real(value: &Value<'_>) -> Option<f64> {
    value.as_str().map_or_else(|| value.to_f64(), leading_real)
}

/// What a port of type `std::string` reads. A real number has six decimals.
pub fn port_text<'a>(value: &Value<'a>) -> Option<Text<'a>> {
    let bytes = match *value {
        Value::Text(text) => return Some(text),
        Value::Bool(truth) => Text::joined(format_args!("{}", u8::from(truth))),
        Value::Int(number) => Text::joined(format_args!("{number}")),
        Value::Real(number) => Text::joined(format_args!("{number:.6}")),
        Value::Unset | Value::Unknown | Value::Vec3(_) => None,
    };
    bytes.map(Text::short)
}

/// What a port of type `NodeStatus` reads: a status's name, or its number in C++.
pub(super) fn port_status(value: &Value<'_>) -> Option<Status> {
    if let Some(name) = value.as_str() {
        return Status::ALL.into_iter().find(|status| status.name() == name);
    }
    match value.to_i64()? {
        1 => Some(Status::Running),
        2 => Some(Status::Success),
        3 => Some(Status::Failure),
        4 => Some(Status::Skipped),
        _ => None,
    }
}

/// A count or a time. Any value that spells a whole number will do, and failing that a text that starts with one.
pub(super) fn whole_number(value: &Value<'_>) -> Option<i64> {
    value.to_i64().or_else(|| leading_integer(value.as_str()?))
}

/// The same for any number.
pub(super) fn real_number(value: &Value<'_>) -> Option<f64> {
    value.to_f64().or_else(|| leading_real(value.as_str()?))
}

/// Whether [`Kind::Switch`](super::Kind::Switch) takes a case: the same text, or the same number however it is spelt.
pub fn matches_case(value: &Value<'_>, case: &Value<'_>) -> bool {
    value == case || are_near(value.to_f64(), case.to_f64())
}

fn are_near(left: Option<f64>, right: Option<f64>) -> bool {
    left.zip(right).is_some_and(|(left, right)| (left - right).abs() <= EPSILON)
}

/// Whether two ports hold the same, by one of the operators that [read ports](Binary::reads_ports).
/// A port that cannot be read equals nothing. `enums` gives the number of an enum's name.
pub fn ports_match(operator: Binary, left: &Value<'_>, right: &Value<'_>, enums: &dyn Fn(&str) -> Option<f64>) -> bool {
    let same_text = || port_text(left).is_some_and(|text| Some(text) == port_text(right));
    let case_number = |value: &Value<'_>| match port_text(value) {
        Some(text) => enums(&text).or_else(|| exact_real(&text)),
        // It is too large to spell here, so it has no decimals to lose.
        None => value.to_f64(),
    };
    // Version 3 takes any number for a truth.
    let truth = |value: &Value<'_>| if value.as_str().is_some() { port_bool(value) } else { value.to_bool() };
    match operator {
        Binary::SameCase => same_text() || are_near(case_number(left), case_number(right)),
        Binary::SameInt => port_integer(left).is_some_and(|number| Some(number) == port_integer(right)),
        Binary::SameReal => are_near(port_real(left), port_real(right)),
        Binary::SameBool => truth(left).is_some_and(|holds| Some(holds) == truth(right)),
        _ => same_text(),
    }
}

impl Program {
    /// The number of the enum with this name.
    pub(super) fn enum_number(&self, name: &str) -> Option<f64> {
        let found = self.plan.enums.iter().find(|known| known.name == name)?;
        Some(found.number as f64)
    }

    /// A value where a script needs a number. A text may be the name of an enum.
    #[inline]
    pub(super) fn script_number(&self, value: &Value<'_>) -> Option<f64> {
        match value {
            Value::Text(_) => self.script_number_of_text(value),
            _ => value.to_f64(),
        }
    }

    #[inline(never)]
    fn script_number_of_text(&self, value: &Value<'_>) -> Option<f64> {
        self.enum_number(value.as_str()?).or_else(|| real_number(value))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_read_up_to_the_first_character_that_cannot_be_part_of_it() {
        assert_eq!(["-12.5", "7up", "é", "-", ""].map(leading_integer), [Some(-12), Some(7), None, None, None]);
        assert_eq!(["2.5m", "1e2x", "3e", "4e+", ".5;1"].map(leading_real), [2.5, 100.0, 3.0, 4.0, 0.5].map(Some));
        assert_eq!([".", "e5", "info", "1e999", "-é"].map(leading_real), [None; 5]);
    }
}
