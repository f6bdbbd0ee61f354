//! The ports of the built-in nodes, as the arguments that the runtime takes.

use foreknow_runtime::tree::inner::{Binary, Expr, ExprId, Kind, NodePlan, covering};
use foreknow_runtime::tree::{Key, Status};

use super::board::ScopeId;
use super::catalogue::{Builtin, RENAMED_PORTS};
use super::compiler::{Compiler, Context, pointer, truth, wrong};
use super::script;
use super::xml::{Attribute, Element};
use crate::Diagnostic;
use crate::suggestion::did_you_mean;

/// Unless the rules give `ticks_per_second`.
const USUAL_RATE: f64 = 10.0;
const LONGEST: i64 = 1 << 30;

type Argument = Result<ExprId, Diagnostic>;

struct Ports<'a, 'c> {
    compiler: &'a mut Compiler<'c>,
    element: &'a Element,
    scope: ScopeId,
}

impl Compiler<'_> {
    pub(super) fn builtin(
        &mut self,
        builtin: &Builtin,
        element: &Element,
        context: Context,
        plan: &mut NodePlan,
    ) -> Result<(), Diagnostic> {
        plan.kind = builtin.kind;
        let children = plan.children as usize;
        let wanted = match builtin.kind {
            Kind::Guard if element.given("if").is_some() => 1..=1,
            Kind::Guard => 2..=2,
            _ => builtin.children.clone(),
        };
        if !wanted.contains(&children) {
            let count = match (*wanted.start(), *wanted.end()) {
                (least, usize::MAX) => format!("at least {least}"),
                (least, most) if least == most => least.to_string(),
                (least, most) => format!("{least} to {most}"),
            };
            let noun = if count.ends_with(" 1") || count == "1" { "child" } else { "children" };
            let hint = (builtin.kind == Kind::Guard).then(|| "give it `if` or a condition, and one branch".to_owned());
            let message = format!("`{}` takes {count} {noun}, and has {children}", element.id());
            let error = Diagnostic::error("wrong-children", message).with_child_count(children);
            return Err(error.at(element.place.clone()).with_hint(hint));
        }
        for port in element.attributes.iter().filter(|port| element.is_port(&port.name)) {
            let renamed = RENAMED_PORTS.iter().find(|names| names.0 == port.name && builtin.kind == Kind::Parallel);
            let hint = match renamed {
                _ if builtin.ports.contains(&&*port.name) => continue,
                Some(_) if context.version == 3 => continue,
                Some((_, new)) => Some(format!("in format 4 it is `{new}`")),
                None => did_you_mean(&port.name, builtin.ports.iter().copied()),
            };
            let message = format!("`{}` has no port `{}`", element.id(), port.name);
            match hint {
                Some(_) => {
                    return Err(Diagnostic::error("unknown-port", message).at(port.place.clone()).with_hint(hint));
                }
                None => self.errors.push(Diagnostic::warning("unknown-port", message).at(port.place.clone())),
            }
        }
        plan.args = Ports { compiler: self, element, scope: context.scope }.arguments(builtin, children as i64)?;
        Ok(())
    }
}

impl<'a> Ports<'a, '_> {
    fn arguments(&mut self, builtin: &Builtin, children: i64) -> Result<Vec<ExprId>, Diagnostic> {
        let counts = i64::from(i32::MIN)..=children;
        Ok(match (builtin.kind, builtin.id) {
            (Kind::Parallel, _) => {
                let failures = self.whole("failure_count", Some(1), counts.clone())?;
                vec![self.whole("success_count", Some(-1), counts)?, failures]
            }
            (Kind::ParallelAll, _) => vec![self.whole("max_failures", Some(1), counts)?],
            (Kind::Repeat | Kind::Retry, _) => vec![self.whole(builtin.ports[0], None, -1..=LONGEST)?],
            (Kind::TryCatch, _) => vec![self.flag("catch_on_halt", false)?],
            (Kind::RunOnce, _) => vec![self.flag("then_skip", true)?],
            (Kind::Switch, _) => builtin.ports.iter().map(|name| self.case(name)).collect::<Result<_, _>>()?,
            (Kind::Random, _) => self.weights(builtin, children as usize)?,
            (Kind::Timeout | Kind::Delay | Kind::Wait | Kind::Service, _) => vec![self.ticks(builtin.ports[0])?],
            (Kind::Cooldown, _) => {
                vec![self.ticks("ticks")?, self.switch("after_failure")?, self.switch("after_halt")?]
            }
            (Kind::Guard, _) => self.guard()?,
            (Kind::Precondition, _) => vec![self.script("if")?, self.status("else", Status::Failure)?],
            (Kind::Check, _) => {
                let (a, b) = (self.compared("value_A", builtin.id)?, self.compared("value_B", builtin.id)?);
                vec![self.add(Expr::Binary(Binary::Equal, a, b)), self.status("return_on_mismatch", Status::Failure)?]
            }
            (Kind::Loop, id) => self.for_each(id)?,
            (Kind::Updated, id) => {
                let key = self.entry("entry")?;
                let otherwise = match id {
                    "SkipUnlessUpdated" => Status::Skipped,
                    "WaitValueUpdate" => Status::Running,
                    _ => Status::Failure,
                };
                vec![self.add(Expr::Entry(key)), self.compiler.board.text(otherwise.name())]
            }
            (_, id @ ("AlwaysSuccess" | "AlwaysFailure")) => vec![self.add(Expr::Bool(id == "AlwaysSuccess"))],
            (_, "SetBlackboard") => {
                let (key, value) = (self.target("output_key")?, self.value("value")?);
                vec![self.add(Expr::Create(key, value))]
            }
            (_, "UnsetBlackboard") => {
                let key = self.target("key")?;
                vec![self.add(Expr::Unset(key))]
            }
            (Kind::Script | Kind::Test, _) => vec![self.script("code")?],
            _ => Vec::new(),
        })
    }

    fn add(&mut self, expr: Expr) -> ExprId {
        self.compiler.board.add(expr)
    }

    fn missing(&self, name: &str) -> Diagnostic {
        Diagnostic::error("missing-port", format!("`{}` needs `{name}`", self.element.id()))
            .at(self.element.place.clone())
    }

    /// A port that may be blank.
    fn present(&self, name: &str) -> Result<&'a Attribute, Diagnostic> {
        self.element.attribute(name).ok_or_else(|| self.missing(name))
    }

    fn value(&mut self, name: &str) -> Argument {
        self.compiler.value(self.present(name)?, self.scope)
    }

    /// An entry, or else what `literal` makes of the port, or else `default`.
    fn typed(
        &mut self,
        name: &str,
        default: Option<Expr>,
        literal: impl FnOnce(&Attribute) -> Result<Expr, Diagnostic>,
    ) -> Argument {
        let older = RENAMED_PORTS.iter().filter(|names| names.1 == name).map(|names| names.0);
        let expr = match std::iter::once(name).chain(older).find_map(|name| self.element.given(name)) {
            Some(port) if pointer(port).is_some() => return self.compiler.value(port, self.scope),
            Some(port) => self.compiler.board.constant(port.value.trim()).map_or_else(|| literal(port), Ok)?,
            None => default.ok_or_else(|| self.missing(name))?,
        };
        Ok(self.add(expr))
    }

    fn whole(&mut self, name: &str, default: Option<i64>, range: std::ops::RangeInclusive<i64>) -> Argument {
        self.typed(name, default.map(Expr::Int), |port| {
            let least = if *range.start() < -1 { "up".into() } else { format!("from {}", range.start()) };
            let number = port.value.trim().parse().ok().filter(|number| range.contains(number));
            number.map(Expr::Int).ok_or_else(|| wrong(port, &format!("a whole number {least} to {}", range.end())))
        })
    }

    fn flag(&mut self, name: &str, default: bool) -> Argument {
        self.typed(name, Some(Expr::Bool(default)), |port| truth(port).map(Expr::Bool))
    }

    /// A flag that no entry can give.
    fn switch(&mut self, name: &str) -> Argument {
        let on = self.element.given(name).map_or(Ok(false), truth)?;
        Ok(self.add(Expr::Bool(on)))
    }

    fn status(&mut self, name: &str, default: Status) -> Argument {
        let spelt = Status::ALL.map(|status| Expr::Text(self.compiler.board.spell(status.name())));
        self.typed(name, Some(spelt[default as usize]), |port| {
            let status = Status::ALL.into_iter().find(|status| status.name() == port.value.trim());
            status
                .map(|status| spelt[status as usize])
                .ok_or_else(|| wrong(port, "SUCCESS, FAILURE, RUNNING or SKIPPED"))
        })
    }

    fn script(&mut self, name: &str) -> Argument {
        let port = self.element.given(name).ok_or_else(|| self.missing(name))?;
        script::parse(&port.value, &port.place, &mut self.compiler.board, self.scope)
    }

    fn case(&mut self, name: &str) -> Argument {
        match self.compiler.board.constant(&self.present(name)?.value) {
            Some(constant) => Ok(self.add(constant)),
            None => self.value(name),
        }
    }

    /// One side of a version 3 check, as that check's type.
    fn compared(&mut self, name: &str, id: &str) -> Argument {
        match id {
            "BlackboardCheckString" => self.value(name),
            "BlackboardCheckBool" => self.typed(name, None, |port| truth(port).map(Expr::Bool)),
            _ => self.typed(name, None, |port| number(port).map(Expr::Real)),
        }
    }

    /// The entry that a port names, with or without braces.
    fn entry(&mut self, name: &str) -> Result<Key, Diagnostic> {
        let port = self.present(name)?;
        if port.value.trim().is_empty() {
            let warning =
                Diagnostic::warning("missing-port", format!("`{name}` is blank, so it names no useful entry"));
            self.compiler.errors.push(warning.at(port.place.clone()));
        }
        self.compiler.board.key(self.scope, pointer(port).unwrap_or(port.value.trim()), &port.place)
    }

    fn target(&mut self, name: &str) -> Result<Key, Diagnostic> {
        let key = self.entry(name)?;
        self.compiler.board.writable(key, &self.present(name)?.place).map(|()| key)
    }

    /// A time, from `ticks` or else from the port `other`, which is in milliseconds.
    fn ticks(&mut self, other: &str) -> Argument {
        let Some(port) = self.element.given(other).filter(|_| other != "ticks") else {
            let missing = || self.missing(&if other == "ticks" { other.into() } else { format!("ticks` or `{other}") });
            self.element.given("ticks").ok_or_else(missing)?;
            return self.whole("ticks", None, 0..=LONGEST);
        };
        if self.element.given("ticks").is_some() {
            let message = format!("`{}` has both `ticks` and `{other}`", self.element.id());
            return Err(Diagnostic::error("wrong-value", message).at(port.place.clone()));
        }
        let rate = self.compiler.terms.rate;
        if rate.is_none() && !std::mem::replace(&mut self.compiler.assumed, true) {
            let message = format!("milliseconds are turned into ticks at {USUAL_RATE} ticks a second");
            let hint = "give the game's own rate as `ticks_per_second` in the rules file".to_owned();
            self.compiler
                .errors
                .push(Diagnostic::warning("assumed-rate", message).at(port.place.clone()).with_hint(hint));
        }
        let tick = 1000.0 / rate.unwrap_or(USUAL_RATE);
        if pointer(port).is_some() {
            let (time, tick) = (self.value(other)?, self.add(Expr::Real(tick)));
            return Ok(self.add(Expr::Binary(Binary::Covering, time, tick)));
        }
        match number(port).map(|time| (time, covering(time, tick)))? {
            (0.0.., ticks @ ..=LONGEST) => Ok(self.add(Expr::Int(ticks))),
            _ => Err(wrong(port, &format!("from 0 to {} milliseconds", (LONGEST as f64 * tick).floor()))),
        }
    }

    fn weights(&mut self, builtin: &Builtin, children: usize) -> Result<Vec<ExprId>, Diagnostic> {
        let mut weights = vec![1.0; children];
        if !builtin.ports.is_empty() {
            let port = self.present("weights")?;
            let parsed = port.value.trim().split_terminator(';').map(|weight| weight.trim().parse::<f64>().ok());
            let sound = |weights: &Vec<f64>| {
                let in_range = weights.iter().all(|weight| (0.0..=1e9).contains(weight));
                in_range && weights.len() == children && weights.iter().any(|&weight| weight > 0.0)
            };
            let wanted = format!("{children} numbers from 0 up with `;` between, one for each child");
            weights = parsed.collect::<Option<_>>().filter(sound).ok_or_else(|| wrong(port, &wanted))?;
        }
        // Rounding up keeps every weight that is above zero so.
        let largest = weights.iter().copied().fold(0.0, f64::max);
        Ok(weights.iter().map(|weight| self.add(Expr::Int((weight / largest * 1e9).ceil() as i64))).collect())
    }

    fn guard(&mut self) -> Result<Vec<ExprId>, Diagnostic> {
        let aborts = match self.element.given("aborts").map(|port| (port.value.trim(), port)) {
            None | Some(("both", _)) => [true, true],
            Some(("self", _)) => [true, false],
            Some(("lower", _)) => [false, true],
            Some(("none", _)) => [false, false],
            Some((_, port)) => return Err(wrong(port, "both, self, lower or none")),
        };
        let mut arguments = aborts.map(|aborts| self.add(Expr::Bool(aborts))).to_vec();
        arguments.extend(self.element.given("if").map(|_| self.script("if")).transpose()?);
        Ok(arguments)
    }

    fn for_each(&mut self, id: &str) -> Result<Vec<ExprId>, Diagnostic> {
        let sample = match id {
            "LoopInt" => Expr::Int(0),
            "LoopBool" => Expr::Bool(false),
            "LoopDouble" => Expr::Real(0.0),
            _ => Expr::Text(self.compiler.board.spell("")),
        };
        let mut arguments = vec![self.value("queue")?, self.status("if_empty", Status::Success)?, self.add(sample)];
        if self.element.given("value").is_some() {
            let key = self.target("value")?;
            arguments.push(self.add(Expr::Entry(key)));
        }
        Ok(arguments)
    }
}

fn number(port: &Attribute) -> Result<f64, Diagnostic> {
    port.value.trim().parse().ok().filter(|number: &f64| number.is_finite()).ok_or_else(|| wrong(port, "a number"))
}
