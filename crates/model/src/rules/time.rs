//! Lengths of time in a file, and how long its ticks are.

use foreknow_runtime::tree::inner::covering;

use super::{Content, Errors, Item, Table};
use crate::Diagnostic;

/// The longest timer, in ticks or in milliseconds.
pub(crate) const LONGEST: u32 = 1 << 30;
/// The longest tick that a file can declare, in milliseconds.
const LONGEST_TICK: f64 = 60_000.0;

/// How a file's ticks stand to real time.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Pace {
    #[default]
    Unknown,
    /// So many ticks are taken to make a second. Timers count ticks.
    Rate(f64),
    /// The game says how long each tick is, from `least` to `most` milliseconds. Timers count those.
    Measured { least: u32, most: u32 },
}

/// A length of time, as it is written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Length {
    Ticks(u32),
    Milliseconds(f64),
}

/// The milliseconds in a text such as `1.5s` or `250 ms`.
fn milliseconds(text: &str) -> Option<f64> {
    let text = text.trim();
    let (number, unit) = match text.strip_suffix("ms") {
        Some(number) => (number, 1.0),
        None => (text.strip_suffix('s')?, 1000.0),
    };
    Some(number.trim().parse::<f64>().ok()? * unit).filter(|length| (0.0..=LONGEST.into()).contains(length))
}

/// How many whole `unit`s fit into `length`. A rounding error does not take one away.
fn fitting(length: f64, unit: f64) -> u32 {
    (length / unit + 1e-9) as u32
}

impl Pace {
    /// From `dt` or `ticks_per_second`.
    pub(crate) fn read(file: &Table, errors: &mut Errors) -> Self {
        let pace = match (file.get("dt"), file.get("ticks_per_second")) {
            (Some(_), Some(rate)) => {
                let error = Diagnostic::error("wrong-value", "`ticks_per_second` does not go with `dt`");
                let hint = "keep `dt` if the game gives the length of each tick".to_owned();
                errors.push(error.at(rate.key_place.clone()).with_hint(hint));
                None
            }
            (Some(dt), None) => Self::measured(dt, errors),
            (None, Some(rate)) => super::Domain::Float { min: 0.001, max: 1e6 }.read(rate, errors).map(Self::Rate),
            (None, None) => None,
        };
        pace.unwrap_or_default()
    }

    fn measured(dt: &Item, errors: &mut Errors) -> Option<Self> {
        let ends = match &dt.content {
            Content::Table(range) if range.allow(&["min", "max"], "`dt`", errors) => {
                [range.require("min", "`dt`", errors)?, range.require("max", "`dt`", errors)?]
            }
            Content::Table(_) => return None,
            _ => [dt, dt],
        };
        let mut end = |item: &Item| {
            let length = match item.content {
                Content::Text(ref text) => milliseconds(text),
                Content::Integer(seconds) => Some(1000.0 * seconds as f64),
                Content::Float(seconds) => Some(1000.0 * seconds),
                _ => None,
            };
            length.filter(|length| (1.0..=LONGEST_TICK).contains(length)).or_else(|| {
                let message = format!("`{}` must be from \"1ms\" to \"60s\", not {}", item.key, item.place.text());
                errors.push(Diagnostic::error("wrong-value", message).at(item.place.clone()));
                None
            })
        };
        let least = end(ends[0])?;
        let most = end(ends[1])?;
        if least > most {
            errors.push(Diagnostic::error("wrong-value", "`min` is above `max`").at(dt.place.clone()));
            return None;
        }
        // Ticks of 16.7 ms are counted as 16 or 17.
        Some(Self::Measured { least: fitting(least, 1.0), most: covering(most, 1.0) as u32 })
    }

    /// The least and the most milliseconds in a tick, if those differ.
    pub fn varying(self) -> Option<(u32, u32)> {
        match self {
            Self::Measured { least, most } if least < most => Some((least, most)),
            _ => None,
        }
    }

    /// The milliseconds in one unit of a timer that is given in seconds.
    pub(crate) fn timer_unit(self) -> Option<f64> {
        match self {
            Self::Unknown => None,
            Self::Rate(rate) => Some(1000.0 / rate),
            Self::Measured { .. } => Some(1.0),
        }
    }

    /// What a `within` comes to. A time becomes whole milliseconds if the ticks vary, and else ticks.
    pub(super) fn window(self, length: Length) -> Length {
        let Length::Milliseconds(length) = length else { return length };
        match self {
            Self::Measured { least, most } if least == most => Length::Ticks(fitting(length, least.into())),
            Self::Rate(rate) => Length::Ticks(fitting(length, 1000.0 / rate).min(i32::MAX as u32)),
            _ => Length::Milliseconds(fitting(length, 1.0).into()),
        }
    }
}

impl Length {
    /// A whole number of ticks from `least` up, or a text with a unit.
    pub(crate) fn read(item: &Item, least: i32, pace: Pace, errors: &mut Errors) -> Option<Self> {
        let mut refuse = |message: String, hint: &str| {
            errors.push(Diagnostic::error("wrong-value", message).at(item.place.clone()).with_hint(hint.to_owned()));
            None
        };
        let usage = "write ticks as a whole number, and time as \"1.5s\" or \"250ms\"";
        match &item.content {
            Content::Text(text) => match milliseconds(text).filter(|&length| length > 0.0 || least == 0) {
                None => refuse(format!("`{}` cannot be \"{text}\"", item.key), usage),
                Some(_) if pace == Pace::Unknown => refuse(
                    format!("`{}` is a time, and the file does not say how long a tick is", item.key),
                    "add `ticks_per_second = 30`, or `dt = { min = \"4ms\", max = \"100ms\" }` if the game gives that",
                ),
                Some(length) => Some(Self::Milliseconds(length)),
            },
            Content::Float(_) => refuse(format!("`{}` has a fraction, and no unit", item.key), usage),
            _ => item.integer(least, errors).map(|ticks| Self::Ticks(ticks as u32)),
        }
    }
}
