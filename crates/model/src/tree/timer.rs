//! The ports of the nodes that have a timer.

use foreknow_runtime::tree::inner::{Binary, Expr, ExprId, covering};

use super::arguments::Ports;
use super::syntax::{Port, PortType};
use crate::Diagnostic;
use crate::rules::{LONGEST, Pace};

/// Unless the rules give `ticks_per_second` or `dt`.
const USUAL_RATE: f64 = 10.0;
/// The ports that give a length.
pub(super) const LENGTHS: [&str; 4] = ["ticks", "msec", "delay_msec", "seconds"];

impl Ports<'_, '_> {
    /// The length of a timer, from whichever of its ports is given. It also notes how that counts.
    pub(super) fn timer(&mut self) -> Result<ExprId, Diagnostic> {
        let node = self.node;
        let names = Vec::from_iter(LENGTHS.into_iter().filter(|name| self.builtin.ports.contains(name)));
        let mut given = names.iter().filter_map(|name| node.given(name));
        let port = given.next().ok_or_else(|| self.missing(&names.join("` or `")))?;
        if let Some(second) = given.next() {
            let message = format!("`{}` has both `{}` and `{}`", node.id, port.name, second.name);
            return Err(Diagnostic::error("wrong-value", message).at(second.place.clone()));
        }
        let (length, unit) = match &*port.name {
            "ticks" => (self.whole("ticks", None, 0..=LONGEST.into())?, 1.0),
            name => {
                let unit = self.unit(port) / if name == "seconds" { 1000.0 } else { 1.0 };
                (self.time(port, unit)?, unit)
            }
        };
        if let Some(deviation) = node.given("deviation") {
            self.timing.deviation = self.deviation(deviation, port, length, unit)?;
        }
        Ok(length)
    }

    /// The milliseconds that a timer counts at a time.
    fn unit(&mut self, port: &Port) -> f64 {
        let pace = self.compiler.rules.pace;
        self.timing.is_real_time = matches!(pace, Pace::Measured { .. });
        if pace == Pace::Unknown && !std::mem::replace(&mut self.compiler.has_assumed_rate, true) {
            let noun = if port.name == "seconds" { "seconds" } else { "milliseconds" };
            let message = format!("{noun} are turned into ticks at {USUAL_RATE} ticks a second");
            let hint = "give the game's own rate as `ticks_per_second` in the rules file, or its `dt`".to_owned();
            self.compiler.warn("assumed-rate", message, &port.place, Some(hint));
        }
        pace.timer_unit().unwrap_or(1000.0 / USUAL_RATE)
    }

    /// How many `unit`s it takes for the time of a port to pass.
    fn time(&mut self, port: &Port, unit: f64) -> Result<ExprId, Diagnostic> {
        let is_in_seconds = port.name == "seconds";
        // Baked files and their snapshots fix the form of what counts milliseconds as ticks.
        let may_fold = is_in_seconds || self.timing.is_real_time;
        let time = match self.fixed_number(port) {
            Some(time) if may_fold || port.entry.is_none() => time,
            _ if port.entry.is_some() => {
                let time = self.value(&port.name, if is_in_seconds { PortType::DOUBLE } else { PortType::UNSIGNED })?;
                let unit = self.add(Expr::Real(unit));
                return Ok(self.add(Expr::Binary(Binary::Covering, time, unit)));
            }
            _ => return Err(port.must_be("a number")),
        };
        let length = covering(time, unit);
        if time < 0.0 || length > LONGEST.into() {
            let noun = if is_in_seconds { "seconds" } else { "milliseconds" };
            return Err(port.must_be(&format!("from 0 to {} {noun}", (f64::from(LONGEST) * unit).floor())));
        }
        Ok(self.add(Expr::Int(length)))
    }

    /// The number that a port spells, or that the constant which it names has.
    pub(super) fn fixed_number(&self, port: &Port) -> Option<f64> {
        let number = match self.constant(port) {
            Some(Expr::Int(number)) => number as f64,
            Some(Expr::Real(number)) => number,
            _ => port.text.trim().parse().ok().filter(|_| port.entry.is_none())?,
        };
        number.is_finite().then_some(number)
    }

    /// It is in the unit of the port that gives the `length`.
    fn deviation(&self, port: &Port, of: &Port, length: ExprId, unit: f64) -> Result<u32, Diagnostic> {
        let written = self.fixed_number(of);
        let limit = written.unwrap_or(f64::from(LONGEST) * unit);
        let is_whole = |number: &f64| of.name != "ticks" || number.fract() == 0.0;
        let deviation = self.fixed_number(port).filter(|number| (0.0..=limit).contains(number)).filter(is_whole);
        let wanted = format!("a fixed number from 0 to {limit}, in the unit of `{}`", of.name);
        let deviation = deviation.ok_or_else(|| port.must_be(&wanted))?;
        let has_no_length = self.compiler.builder.plan.exprs[length as usize] == Expr::Int(0);
        Ok(if has_no_length { 0 } else { (deviation / unit).round() as u32 })
    }

    pub(super) fn cooldown(&mut self) -> Result<Vec<ExprId>, Diagnostic> {
        let arguments = vec![self.timer()?, self.fixed_flag("after_failure")?, self.fixed_flag("after_halt")?];
        let Some(port) = self.node.given("reset_on_leave") else { return Ok(arguments) };
        let nodes = &self.compiler.builder.plan.nodes;
        let name = port.text.trim();
        let named =
            self.compiler.ancestors.iter().rev().find(|&&node| nodes[node].name == name || nodes[node].id == name);
        let branch = match (named, port.truth()) {
            (Some(&branch), _) => Some(branch),
            (None, Ok(is_on)) => is_on.then_some(self.index),
            (None, Err(_)) => return Err(port.must_be("true, or the name of a node that it is under")),
        };
        self.timing.branch = branch.map(|branch| branch as u32);
        Ok(arguments)
    }
}
