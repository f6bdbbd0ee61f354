//! The ports of the built-in nodes, as the arguments that the runtime takes.

use foreknow_runtime::tree::inner::{
    Binary, Domain, Expr, ExprId, Kind, NodePlan, covering, leading_integer, leading_real, port_bool,
};
use foreknow_runtime::tree::{Key, Status};
use foreknow_source::did_you_mean;

use super::catalogue::{Builtin, RENAMED_PORTS};
use super::compiler::{Compiler, Context};
use super::indirect::{IndirectPort, Purpose};
use super::ports::{PortType, braced, pointer, truth, wrong};
use super::refinement::{Loop, Setting, Switch};
use super::script;
use super::version::{loops_agree, parallels_agree};
use super::xml::{Attribute, Element};
use crate::Diagnostic;

/// Unless the rules give `ticks_per_second`.
const USUAL_RATE: f64 = 10.0;
const LONGEST: i64 = 1 << 30;

type Argument = Result<ExprId, Diagnostic>;

struct Ports<'a, 'c> {
    compiler: &'a mut Compiler<'c>,
    element: &'a Element,
    context: Context,
    /// The place of the node in the blueprint.
    node: usize,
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
        let node = self.board.plan.nodes.len();
        plan.args = Ports { compiler: self, element, context, node }.arguments(builtin, children as i64)?;
        plan.kind = self.kind_in_version(plan, context.version);
        Ok(())
    }

    /// Version 3 has kinds of its own. They are used only where version 4's would do something else.
    fn kind_in_version(&self, plan: &NodePlan, version: u8) -> Kind {
        let whole = |arg: usize| match self.board.plan.exprs[plan.args[arg] as usize] {
            Expr::Int(number) => Some(number),
            _ => None,
        };
        match (plan.kind, version) {
            (Kind::SequenceStar, _) if version == 4 || plan.children == 1 => Kind::SequenceWithMemory,
            (Kind::Repeat, 3) if !whole(0).is_some_and(loops_agree) => Kind::RepeatAtOnce,
            (Kind::Retry, 3) if !whole(0).is_some_and(loops_agree) => Kind::RetryAtOnce,
            (Kind::Parallel, 3) => match (whole(0), whole(1)) {
                (Some(successes), Some(failures)) if parallels_agree(plan.children.into(), successes, failures) => {
                    Kind::Parallel
                }
                _ => Kind::OrderedParallel,
            },
            (kind, _) => kind,
        }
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
            (Kind::Repeat | Kind::Retry, _) => {
                vec![self.whole(builtin.ports[0], None, i32::MIN.into()..=i32::MAX.into())?]
            }
            (Kind::TryCatch, _) => vec![self.flag("catch_on_halt", false)?],
            (Kind::RunOnce, _) => vec![self.flag("then_skip", true)?],
            (Kind::Switch, _) => self.cases(builtin)?,
            (Kind::Random, _) => self.weights(builtin, children as usize)?,
            (Kind::Timeout | Kind::Delay | Kind::Wait | Kind::Service, _) => vec![self.ticks(builtin.ports[0])?],
            (Kind::Cooldown, _) => {
                vec![self.ticks("ticks")?, self.fixed_flag("after_failure")?, self.fixed_flag("after_halt")?]
            }
            (Kind::Guard, _) => self.guard()?,
            (Kind::Precondition, _) => vec![self.script("if", PortType::TEXT)?, self.status("else", Status::Failure)?],
            (Kind::Check, id) => self.check(id)?,
            (Kind::Loop, id) => self.for_each(id)?,
            (Kind::Updated, id) => {
                let key = self.entry("entry", PortType::NONE)?;
                let otherwise = match id {
                    "SkipUnlessUpdated" => Status::Skipped,
                    "WaitValueUpdate" => Status::Running,
                    _ => Status::Failure,
                };
                vec![self.add(Expr::Entry(key)), self.compiler.board.text(otherwise.name())]
            }
            (_, id @ ("AlwaysSuccess" | "AlwaysFailure")) => vec![self.add(Expr::Bool(id == "AlwaysSuccess"))],
            (_, "SetBlackboard") => vec![self.set()?],
            (_, "UnsetBlackboard") => vec![self.unset()?],
            (Kind::Script, _) => vec![self.script("code", PortType::TEXT)?],
            (Kind::Test, _) => vec![self.script("code", PortType::NONE)?],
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

    /// A port that is not blank, under its name in either version.
    fn given(&self, name: &str) -> Option<&'a Attribute> {
        let older = RENAMED_PORTS.iter().filter(|names| names.1 == name).map(|names| names.0);
        std::iter::once(name).chain(older).find_map(|name| self.element.given(name))
    }

    fn pointer<'p>(&self, port: &'p Attribute) -> Option<&'p str> {
        pointer(port, self.context.version)
    }

    /// The constant that a port names, with or without braces.
    fn constant(&self, port: &Attribute) -> Option<Expr> {
        match self.pointer(port) {
            Some(name) => self.compiler.board.constant_in(self.context.scope, name),
            None => self.compiler.board.constant(port.value.trim()),
        }
    }

    fn value(&mut self, name: &str, port_type: PortType) -> Argument {
        self.compiler.value(self.present(name)?, self.context, Some(port_type))
    }

    /// As [`value`](Self::value), of a port that the library does not take `=` in.
    fn braced_value(&mut self, name: &str) -> Argument {
        if self.present(name)?.value == "=" {
            Ok(self.compiler.board.text("="))
        } else {
            self.value(name, PortType::NONE)
        }
    }

    /// An entry, or else what `literal` makes of the port, or else `default`.
    fn typed(
        &mut self,
        name: &str,
        port_type: PortType,
        default: Option<Expr>,
        literal: impl FnOnce(&Attribute) -> Result<Expr, Diagnostic>,
    ) -> Argument {
        let expr = match self.given(name) {
            Some(port) if self.pointer(port).is_some() => {
                return self.compiler.value(port, self.context, Some(port_type));
            }
            Some(port) => self.compiler.board.constant(port.value.trim()).map_or_else(|| literal(port), Ok)?,
            None => default.ok_or_else(|| self.missing(name))?,
        };
        Ok(self.add(expr))
    }

    fn whole(&mut self, name: &str, default: Option<i64>, range: std::ops::RangeInclusive<i64>) -> Argument {
        let least = if *range.start() < -1 { "up".into() } else { format!("from {}", range.start()) };
        let wanted = format!("a whole number {least} to {}", range.end());
        if let Some(port) = self.given(name)
            && let Some(constant) = self.constant(port)
        {
            let number = match constant {
                Expr::Int(number) => Some(number),
                Expr::Real(number) if number.fract() == 0.0 => Some(number as i64),
                Expr::Text(text) => self.compiler.board.plan.texts[text as usize].trim().parse().ok(),
                _ => None,
            };
            let number = number.filter(|number| range.contains(number)).ok_or_else(|| wrong(port, &wanted))?;
            return Ok(self.add(Expr::Int(number)));
        }
        let mut rounded = None;
        let argument = self.typed(name, PortType::INT, default.map(Expr::Int), |port| {
            let number = leading_integer(&port.value).filter(|number| range.contains(number));
            let number = number.ok_or_else(|| wrong(port, &wanted))?;
            let is_whole = port.value.trim().parse() == Ok(number as f64);
            if !is_whole {
                // Only the library's own ports take what a text starts with.
                if name == "ticks" {
                    return Err(wrong(port, "a whole number"));
                }
                rounded = Some((format!("`{}` is read as {number}", port.value), port.place.clone()));
            }
            Ok(Expr::Int(number))
        });
        if let Some((message, at)) = rounded {
            self.compiler.warn("wrong-value", message, &at, Some("write a whole number".to_owned()));
        }
        argument
    }

    fn flag(&mut self, name: &str, default: bool) -> Argument {
        self.typed(name, PortType::BOOL, Some(Expr::Bool(default)), |port| truth(port).map(Expr::Bool))
    }

    /// A flag that no entry can give.
    fn fixed_flag(&mut self, name: &str) -> Argument {
        let on = self.element.given(name).map_or(Ok(false), truth)?;
        Ok(self.add(Expr::Bool(on)))
    }

    fn status(&mut self, name: &str, default: Status) -> Argument {
        let spelt = Status::ALL.map(|status| Expr::Text(self.compiler.board.spell(status.name())));
        self.typed(name, PortType::STATUS, Some(spelt[default as usize]), |port| {
            let status = Status::ALL.into_iter().find(|status| status.name() == port.value.trim());
            status
                .map(|status| spelt[status as usize])
                .ok_or_else(|| wrong(port, "SUCCESS, FAILURE, RUNNING or SKIPPED"))
        })
    }

    fn script(&mut self, name: &str, port_type: PortType) -> Argument {
        let port = self.element.given(name).ok_or_else(|| self.missing(name))?;
        match self.spelt_or_indirect(port, port_type)? {
            Ok(text) => script::parse(&text, &port.place, &mut self.compiler.board, self.context.scope),
            Err(holder) => Ok(self.defer(port, holder, Purpose::Script)),
        }
    }

    /// The text of a port that gives a script or a name, or else the entry that holds that.
    fn spelt_or_indirect(&mut self, port: &Attribute, port_type: PortType) -> Result<Result<String, Key>, Diagnostic> {
        let Some(name) = self.pointer(port) else { return Ok(Ok(port.value.clone())) };
        let board = &mut self.compiler.board;
        match board.constant_in(self.context.scope, name) {
            Some(Expr::Text(text)) => Ok(Ok(board.plan.texts[text as usize].clone())),
            Some(_) => Err(wrong(port, "a text")),
            None => {
                let holder = board.key(self.context.scope, name, &port.place)?;
                board.declare_port(holder, port_type.in_version(self.context.version), self.context.scope, &port.place);
                Ok(Err(holder))
            }
        }
    }

    /// A placeholder, until it is known what `holder` may hold.
    fn defer(&mut self, port: &Attribute, holder: Key, purpose: Purpose) -> ExprId {
        let Self { node, context: Context { scope, .. }, .. } = *self;
        let branches = Default::default();
        self.compiler.indirect_ports.push(IndirectPort { node, port: port.clone(), scope, holder, purpose, branches });
        self.add(Expr::Unforeseen(holder))
    }

    fn cases(&mut self, builtin: &Builtin) -> Result<Vec<ExprId>, Diagnostic> {
        let mut arguments = Vec::new();
        for &name in builtin.ports {
            let Some(port) = self.element.attribute(name) else {
                let effect =
                    if name == "variable" { "it always takes its last child" } else { "that case never matches" };
                let message = format!("`{}` has no `{name}`, so {effect}", self.element.label());
                self.compiler.warn("missing-port", message, &self.element.place, None);
                arguments.push(self.add(Expr::Bool(false)));
                continue;
            };
            arguments.push(match self.compiler.board.constant(&port.value) {
                Some(constant) if self.context.version == 4 => self.add(constant),
                Some(_) => {
                    let message = format!("version 3 has no enums, so this case is the text `{}`", port.value);
                    let hint = format!("write `{{{}}}` for the constant", port.value);
                    self.compiler.warn("other-version", message, &port.place, Some(hint));
                    self.value(name, PortType::TEXT)?
                }
                None => self.value(name, PortType::TEXT)?,
            });
        }
        let given = builtin.ports.iter().map(|name| self.element.attribute(name).is_some()).collect();
        self.compiler.undecided.switches.push(Switch { node: self.node, version: self.context.version, given });
        Ok(arguments)
    }

    /// A version 3 check. A side that is missing, has no value or is not of the check's type is a mismatch.
    fn check(&mut self, id: &str) -> Result<Vec<ExprId>, Diagnostic> {
        let operator = match id {
            "BlackboardCheckInt" => Binary::SameInt,
            "BlackboardCheckDouble" => Binary::SameReal,
            "BlackboardCheckBool" => Binary::SameBool,
            _ => Binary::SameText,
        };
        let test = match (self.compared("value_A", operator)?, self.compared("value_B", operator)?) {
            (Some(a), Some(b)) if self.is_sure(a, operator) && self.is_sure(b, operator) => {
                Expr::Binary(Binary::Equal, a, b)
            }
            (Some(a), Some(b)) => Expr::Binary(operator, a, b),
            _ => Expr::Bool(false),
        };
        Ok(vec![self.add(test), self.status("return_on_mismatch", Status::Failure)?])
    }

    /// One side of a check, unless it can never be read.
    fn compared(&mut self, name: &str, operator: Binary) -> Result<Option<ExprId>, Diagnostic> {
        let Some(port) = self.element.attribute(name) else {
            let message = format!("`{}` has no `{name}`, so it never matches", self.element.label());
            self.compiler.warn("missing-port", message, &self.element.place, None);
            return Ok(None);
        };
        if self.pointer(port).is_some() || operator == Binary::SameText {
            return self.value(name, PortType::NONE).map(Some);
        }
        let literal = match operator {
            Binary::SameInt => leading_integer(&port.value).map(|number| Expr::Real(number as f64)),
            Binary::SameReal => leading_real(&port.value).map(Expr::Real),
            _ => port_bool(&port.value.as_str().into()).map(Expr::Bool),
        };
        let literal = self.compiler.board.constant(port.value.trim()).or(literal);
        if literal.is_none() {
            let message = format!("`{}` cannot read `{}`, so it never matches", self.element.label(), port.value);
            self.compiler.warn("wrong-value", message, &port.place, None);
        }
        Ok(literal.map(|literal| self.add(literal)))
    }

    /// Whether a side of a check always has a value of the check's type, so that a script's `==` does the same.
    fn is_sure(&self, side: ExprId, operator: Binary) -> bool {
        let plan = &self.compiler.board.plan;
        match (plan.exprs[side as usize], operator) {
            (Expr::Entry(key), _) => matches!(
                (&plan.entries[key.index()].domain, operator),
                (Domain::Bool, Binary::SameBool | Binary::SameInt | Binary::SameReal)
                    | (Domain::Int(..), Binary::SameInt | Binary::SameReal)
                    | (Domain::Real(..), Binary::SameReal)
                    | (Domain::Symbols(_), Binary::SameText)
            ),
            (literal, _) => matches!(literal, Expr::Text(_)) == (operator == Binary::SameText),
        }
    }

    /// The name of an entry, as a port spells it out. A blank one is a name too.
    fn spelt_name<'t>(&mut self, port: &Attribute, text: &'t str) -> &'t str {
        if text.trim().is_empty() {
            let message = format!("`{}` is blank, so it names no useful entry", port.name);
            self.compiler.warn("missing-port", message, &port.place, None);
        }
        text
    }

    /// The entry that a port names, with or without braces.
    fn entry(&mut self, name: &str, port_type: PortType) -> Result<Key, Diagnostic> {
        let port = self.present(name)?;
        let pointer = self.pointer(port);
        let name = self.spelt_name(port, pointer.unwrap_or(port.value.trim()));
        let key = self.compiler.board.key(self.context.scope, name, &port.place)?;
        if pointer.is_some() {
            self.compiler.board.declare_port(key, port_type, self.context.scope, &port.place);
        }
        Ok(key)
    }

    fn set(&mut self) -> Argument {
        let port = self.present("output_key")?;
        let version = self.context.version;
        let text = match self.spelt_or_indirect(port, PortType::NONE)? {
            Ok(text) => text,
            Err(holder) => {
                let value = self.braced_value("value")?;
                return Ok(self.defer(port, holder, Purpose::Set { value, version }));
            }
        };
        let name = self.spelt_name(port, &text);
        let key = self.compiler.board.key(self.context.scope, name, &port.place)?;
        self.compiler.board.writable(key, &port.place)?;
        let value = self.braced_value("value")?;
        let expr = self.add(Expr::Create(key, value));
        self.compiler.undecided.settings.push(Setting { expr, version });
        Ok(expr)
    }

    fn unset(&mut self) -> Argument {
        let port = self.present("key")?;
        let text = match self.spelt_or_indirect(port, PortType::TEXT)? {
            Ok(text) => text,
            Err(holder) => return Ok(self.defer(port, holder, Purpose::Unset)),
        };
        let name = self.spelt_name(port, &text);
        let Some(key) = self.compiler.board.removal(self.context.scope, name, &port.place)? else {
            let message = format!("this does nothing, as `{name}` is reached through another tree's blackboard");
            let hint = "remove it, by its plain name, in the tree that it belongs to".to_owned();
            self.compiler.warn("not-removed", message, &port.place, Some(hint));
            return Ok(self.add(Expr::Bool(true)));
        };
        if self.compiler.board.hides_outer_entry(self.context.scope, name) {
            let message =
                format!("once `{name}` is removed BehaviorTree.CPP uses the outer tree's, and Foreknow does not");
            let hint = "give the subtree's port another name, or leave out `_autoremap`".to_owned();
            self.compiler.warn("not-removed", message, &port.place, Some(hint));
        }
        Ok(self.add(Expr::Unset(key)))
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
        if self.pointer(port).is_some() {
            let (time, tick) = (self.value(other, PortType::UNSIGNED)?, self.add(Expr::Real(tick)));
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
        if let Some(port) = self.element.given("if") {
            arguments.push(script::parse(&port.value, &port.place, &mut self.compiler.board, self.context.scope)?);
        }
        Ok(arguments)
    }

    fn for_each(&mut self, id: &str) -> Result<Vec<ExprId>, Diagnostic> {
        let (sample, item_type) = match id {
            "LoopInt" => (Expr::Int(0), PortType::INT),
            "LoopBool" => (Expr::Bool(false), PortType::BOOL),
            "LoopDouble" => (Expr::Real(0.0), PortType::DOUBLE),
            _ => (Expr::Text(self.compiler.board.spell("")), PortType::TEXT),
        };
        let mut arguments =
            vec![self.braced_value("queue")?, self.status("if_empty", Status::Success)?, self.add(sample)];
        let mut is_remapped = false;
        match self.element.given("value") {
            // The other loops are refused by the library without braces, so nothing is lost by taking the name.
            Some(port) if item_type == PortType::TEXT && self.pointer(port).is_none() => {
                let message =
                    format!("`{}` stores its items nowhere, as `value` is not in braces", self.element.label());
                self.compiler.warn("wrong-value", message, &port.place, Some(format!("write `{{{}}}`", port.value)));
            }
            Some(port) => {
                let key = self.entry("value", item_type)?;
                self.compiler.board.writable(key, &port.place)?;
                let is_global = braced(port, self.context.version).is_some_and(|name| name.starts_with('@'));
                is_remapped = self.compiler.board.notes[key.index()].scope != self.context.scope && !is_global;
                arguments.push(self.add(Expr::Entry(key)));
            }
            None => {}
        }
        let noted = Loop { node: self.node, scope: self.context.scope, item_type: item_type.entry_type, is_remapped };
        self.compiler.undecided.loops.push(noted);
        Ok(arguments)
    }
}

fn number(port: &Attribute) -> Result<f64, Diagnostic> {
    port.value.trim().parse().ok().filter(|number: &f64| number.is_finite()).ok_or_else(|| wrong(port, "a number"))
}
