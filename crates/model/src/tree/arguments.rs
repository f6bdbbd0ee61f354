//! The ports of the built-in nodes, as the arguments that the runtime takes.

use foreknow_runtime::tree::inner::{
    Binary, Domain, EntryType, Expr, ExprId, Kind, NodePlan, Timing, leading_integer, leading_real, port_bool,
};
use foreknow_runtime::tree::{Key, Status};
use foreknow_source::did_you_mean;

use super::catalogue::{Builtin, RENAMED_PORTS};
use super::compiler::{Compiler, Context};
use super::indirect::{IndirectPort, Purpose};
use super::refinement::{Loop, Setting, Switch};
use super::script;
use super::syntax::{Dialect, Node, Port, PortType};
use crate::Diagnostic;

/// The script or the name that a port gives.
enum PortText {
    Known(String),
    /// It is known only as the tree runs.
    HeldBy(Key),
}

type Argument = Result<ExprId, Diagnostic>;

/// The ports of one built-in node. Each method reads some of them in one way.
pub(super) struct Ports<'a, 'c> {
    pub(super) compiler: &'a mut Compiler<'c>,
    pub(super) builtin: &'a Builtin,
    pub(super) node: &'a Node,
    pub(super) children: usize,
    pub(super) context: Context,
    /// The place of the node in the blueprint.
    pub(super) index: usize,
    /// What the ports have said of its timer.
    pub(super) timing: Timing,
}

impl Compiler<'_> {
    pub(super) fn builtin(
        &mut self,
        builtin: &Builtin,
        node: &Node,
        context: Context,
        plan: &mut NodePlan,
    ) -> Result<(), Diagnostic> {
        plan.kind = builtin.kind;
        let children = plan.children as usize;
        let wanted = match builtin.kind {
            Kind::Guard if node.given("if").is_some() => 1..=1,
            Kind::Guard => 2..=2,
            _ => builtin.children.clone(),
        };
        let hint = (builtin.kind == Kind::Guard).then(|| "give it `if` or a condition, and one branch".to_owned());
        check_children(node, children, &wanted, hint)?;
        for port in &node.ports {
            let renamed =
                RENAMED_PORTS.iter().find(|renamed| renamed.in_3 == port.name && builtin.kind == Kind::Parallel);
            let hint = match renamed {
                _ if builtin.ports.contains(&&*port.name) => continue,
                Some(_) if context.dialect == Dialect::Btcpp3 => continue,
                Some(renamed) => Some(format!("in format 4 it is `{}`", renamed.in_4)),
                None => did_you_mean(&port.name, builtin.ports.iter().copied()),
            };
            let message = format!("`{}` has no port `{}`", node.id, port.name);
            match hint {
                Some(_) => {
                    return Err(Diagnostic::error("unknown-port", message).at(port.place.clone()).with_hint(hint));
                }
                None => self.errors.push(Diagnostic::warning("unknown-port", message).at(port.place.clone())),
            }
        }
        let mut ports = Ports::new(self, builtin, node, children, context);
        plan.args = (builtin.arguments)(&mut ports)?;
        plan.timing = ports.timing;
        plan.kind = self.kind_in_dialect(plan, context.dialect);
        Ok(())
    }

    /// Version 3 has kinds of its own. They are used only where version 4's would do something else.
    fn kind_in_dialect(&self, plan: &NodePlan, dialect: Dialect) -> Kind {
        let whole = |arg: usize| match self.builder.plan.exprs[plan.args[arg] as usize] {
            Expr::Int(number) => Some(number),
            _ => None,
        };
        match (plan.kind, dialect) {
            (Kind::SequenceStar, _) if dialect == Dialect::Btcpp4 || plan.children == 1 => Kind::SequenceWithMemory,
            (Kind::Repeat, Dialect::Btcpp3) if !whole(0).is_some_and(loops_agree) => Kind::RepeatAtOnce,
            (Kind::Retry, Dialect::Btcpp3) if !whole(0).is_some_and(loops_agree) => Kind::RetryAtOnce,
            (Kind::Parallel, Dialect::Btcpp3) => match (whole(0), whole(1)) {
                (Some(successes), Some(failures)) if parallels_agree(plan.children.into(), successes, failures) => {
                    Kind::Parallel
                }
                _ => Kind::OrderedParallel,
            },
            (kind, _) => kind,
        }
    }
}

pub(super) fn check_children(
    node: &Node,
    children: usize,
    wanted: &std::ops::RangeInclusive<usize>,
    hint: Option<String>,
) -> Result<(), Diagnostic> {
    if wanted.contains(&children) {
        return Ok(());
    }
    let count = match (*wanted.start(), *wanted.end()) {
        (least, usize::MAX) => format!("at least {least}"),
        (least, most) if least == most => least.to_string(),
        (least, most) => format!("{least} to {most}"),
    };
    let noun = if count.ends_with(" 1") || count == "1" { "child" } else { "children" };
    let message = format!("`{}` takes {count} {noun}, and has {children}", node.id);
    let error = Diagnostic::error("wrong-children", message).with_child_count(children);
    Err(error.at(node.place.clone()).with_hint(hint))
}

impl<'a, 'c> Ports<'a, 'c> {
    /// Those of the node that is to be added next.
    pub(super) fn new(
        compiler: &'a mut Compiler<'c>,
        builtin: &'a Builtin,
        node: &'a Node,
        children: usize,
        context: Context,
    ) -> Self {
        let index = compiler.builder.plan.nodes.len();
        Self { compiler, builtin, node, children, context, index, timing: Timing::default() }
    }

    pub(super) fn add(&mut self, expr: Expr) -> ExprId {
        self.compiler.builder.add(expr)
    }

    pub(super) fn missing(&self, name: &str) -> Diagnostic {
        Diagnostic::error("missing-port", format!("`{}` needs `{name}`", self.node.id)).at(self.node.place.clone())
    }

    /// A port that may be blank.
    pub(super) fn present(&self, name: &str) -> Result<&'a Port, Diagnostic> {
        self.node.port(name).ok_or_else(|| self.missing(name))
    }

    /// A port that is not blank, under its name in either version.
    fn given(&self, name: &str) -> Option<&'a Port> {
        let older = RENAMED_PORTS.iter().filter(|renamed| renamed.in_4 == name).map(|renamed| renamed.in_3);
        std::iter::once(name).chain(older).find_map(|name| self.node.given(name))
    }

    /// The constant that a port names, with or without braces.
    pub(super) fn constant(&self, port: &Port) -> Option<Expr> {
        match port.entry.as_deref() {
            Some(name) => self.compiler.builder.constant_in(self.context.scope, name),
            None => self.compiler.builder.constant(port.text.trim()),
        }
    }

    pub(super) fn value(&mut self, name: &str, port_type: PortType) -> Argument {
        self.compiler.value(self.present(name)?, self.context, Some(port_type))
    }

    /// As [`value`](Self::value), of a port that the library does not take `=` in.
    fn braced_value(&mut self, name: &str) -> Argument {
        if self.present(name)?.text == "=" {
            Ok(self.compiler.builder.text("="))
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
        literal: impl FnOnce(&Port) -> Result<Expr, Diagnostic>,
    ) -> Argument {
        let expr = match self.given(name) {
            Some(port) if port.entry.is_some() => {
                return self.compiler.value(port, self.context, Some(port_type));
            }
            Some(port) => self.compiler.builder.constant(port.text.trim()).map_or_else(|| literal(port), Ok)?,
            None => default.ok_or_else(|| self.missing(name))?,
        };
        Ok(self.add(expr))
    }

    pub(super) fn whole(&mut self, name: &str, default: Option<i64>, range: std::ops::RangeInclusive<i64>) -> Argument {
        let least = if *range.start() < -1 { "up".into() } else { format!("from {}", range.start()) };
        let wanted = format!("a whole number {least} to {}", range.end());
        if let Some(port) = self.given(name)
            && let Some(constant) = self.constant(port)
        {
            let number = match constant {
                Expr::Int(number) => Some(number),
                Expr::Real(number) if number.fract() == 0.0 => Some(number as i64),
                Expr::Text(text) => self.compiler.builder.plan.texts[text as usize].trim().parse().ok(),
                _ => None,
            };
            let number = number.filter(|number| range.contains(number)).ok_or_else(|| port.must_be(&wanted))?;
            return Ok(self.add(Expr::Int(number)));
        }
        let mut rounded = None;
        let argument = self.typed(name, PortType::INT, default.map(Expr::Int), |port| {
            let number = leading_integer(&port.text).filter(|number| range.contains(number));
            let number = number.ok_or_else(|| port.must_be(&wanted))?;
            let is_whole = port.text.trim().parse() == Ok(number as f64);
            if !is_whole {
                // Only the library's own ports take what a text starts with.
                if name == "ticks" {
                    return Err(port.must_be("a whole number"));
                }
                rounded = Some((format!("`{}` is read as {number}", port.text), port.place.clone()));
            }
            Ok(Expr::Int(number))
        });
        if let Some((message, at)) = rounded {
            self.compiler.warn("wrong-value", message, &at, Some("write a whole number".to_owned()));
        }
        argument
    }

    /// A number of children. One below zero counts from the last.
    pub(super) fn threshold(&mut self, name: &str, default: i64) -> Argument {
        self.whole(name, Some(default), i32::MIN.into()..=self.children as i64)
    }

    pub(super) fn thresholds(&mut self) -> Result<Vec<ExprId>, Diagnostic> {
        // The order of reading decides the order of a baked file's expressions, and so the hash in its snapshots.
        let failures = self.threshold("failure_count", 1)?;
        let successes = self.threshold("success_count", -1)?;
        Ok(vec![successes, failures])
    }

    /// The entry that a node waits for, and its status while that has not been written.
    pub(super) fn watched_entry(&mut self, otherwise: Status) -> Result<Vec<ExprId>, Diagnostic> {
        let key = self.entry("entry", PortType::NONE)?;
        Ok(vec![self.add(Expr::Entry(key)), self.compiler.builder.text(otherwise.name())])
    }

    pub(super) fn flag(&mut self, name: &str, default: bool) -> Argument {
        self.typed(name, PortType::BOOL, Some(Expr::Bool(default)), |port| port.truth().map(Expr::Bool))
    }

    /// A flag that no entry can give.
    pub(super) fn fixed_flag(&mut self, name: &str) -> Argument {
        let on = self.node.given(name).map_or(Ok(false), Port::truth)?;
        Ok(self.add(Expr::Bool(on)))
    }

    pub(super) fn status(&mut self, name: &str, default: Status) -> Argument {
        let spelt = Status::ALL.map(|status| Expr::Text(self.compiler.builder.intern(status.name())));
        self.typed(name, PortType::STATUS, Some(spelt[default as usize]), |port| {
            let status = Status::ALL.into_iter().find(|status| status.name() == port.text.trim());
            status
                .map(|status| spelt[status as usize])
                .ok_or_else(|| port.must_be("SUCCESS, FAILURE, RUNNING or SKIPPED"))
        })
    }

    pub(super) fn script(&mut self, name: &str, port_type: PortType) -> Argument {
        let port = self.node.given(name).ok_or_else(|| self.missing(name))?;
        match self.port_text(port, port_type)? {
            PortText::Known(text) => script::parse(&text, &port.place, &mut self.compiler.builder, self.context.scope),
            PortText::HeldBy(holder) => Ok(self.defer(port, holder, Purpose::Script)),
        }
    }

    fn port_text(&mut self, port: &Port, port_type: PortType) -> Result<PortText, Diagnostic> {
        let Some(name) = port.entry.as_deref() else { return Ok(PortText::Known(port.text.clone())) };
        let builder = &mut self.compiler.builder;
        match builder.constant_in(self.context.scope, name) {
            Some(Expr::Text(text)) => Ok(PortText::Known(builder.plan.texts[text as usize].clone())),
            Some(_) => Err(port.must_be("a text")),
            None => {
                let holder = builder.key(self.context.scope, name, &port.place)?;
                builder.declare_port(
                    holder,
                    port_type.in_dialect(self.context.dialect),
                    self.context.scope,
                    &port.place,
                );
                Ok(PortText::HeldBy(holder))
            }
        }
    }

    /// A placeholder, until it is known what `holder` may hold.
    fn defer(&mut self, port: &Port, holder: Key, purpose: Purpose) -> ExprId {
        self.compiler.indirect_ports.push(IndirectPort {
            node: self.index,
            port: port.clone(),
            scope: self.context.scope,
            holder,
            purpose,
            branches: Default::default(),
        });
        self.add(Expr::Unforeseen(holder))
    }

    pub(super) fn cases(&mut self) -> Result<Vec<ExprId>, Diagnostic> {
        let builtin = self.builtin;
        let mut arguments = Vec::new();
        for &name in builtin.ports {
            let Some(port) = self.node.port(name) else {
                let effect =
                    if name == "variable" { "it always takes its last child" } else { "that case never matches" };
                let message = format!("`{}` has no `{name}`, so {effect}", self.node.label());
                self.compiler.warn("missing-port", message, &self.node.place, None);
                arguments.push(self.add(Expr::Bool(false)));
                continue;
            };
            arguments.push(match self.compiler.builder.constant(&port.text) {
                Some(constant) if self.context.dialect == Dialect::Btcpp4 => self.add(constant),
                Some(_) => {
                    let message = format!("version 3 has no enums, so this case is the text `{}`", port.text);
                    let hint = format!("write `{{{}}}` for the constant", port.text);
                    self.compiler.warn("other-version", message, &port.place, Some(hint));
                    self.value(name, PortType::TEXT)?
                }
                None => self.value(name, PortType::TEXT)?,
            });
        }
        let given = builtin.ports.iter().map(|name| self.node.port(name).is_some()).collect();
        self.compiler.plain_forms.switches.push(Switch { node: self.index, dialect: self.context.dialect, given });
        Ok(arguments)
    }

    /// A version 3 check. A side that is missing, has no value or is not of the check's type is a mismatch.
    pub(super) fn check(&mut self, operator: Binary) -> Result<Vec<ExprId>, Diagnostic> {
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
        let Some(port) = self.node.port(name) else {
            let message = format!("`{}` has no `{name}`, so it never matches", self.node.label());
            self.compiler.warn("missing-port", message, &self.node.place, None);
            return Ok(None);
        };
        if port.entry.is_some() || operator == Binary::SameText {
            return self.value(name, PortType::NONE).map(Some);
        }
        let literal = match operator {
            Binary::SameInt => leading_integer(&port.text).map(|number| Expr::Real(number as f64)),
            Binary::SameReal => leading_real(&port.text).map(Expr::Real),
            _ => port_bool(&port.text.as_str().into()).map(Expr::Bool),
        };
        let literal = self.compiler.builder.constant(port.text.trim()).or(literal);
        if literal.is_none() {
            let message = format!("`{}` cannot read `{}`, so it never matches", self.node.label(), port.text);
            self.compiler.warn("wrong-value", message, &port.place, None);
        }
        Ok(literal.map(|literal| self.add(literal)))
    }

    /// Whether a side of a check always has a value of the check's type, so that a script's `==` does the same.
    fn is_sure(&self, side: ExprId, operator: Binary) -> bool {
        let plan = &self.compiler.builder.plan;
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
    fn spelt_name<'t>(&mut self, port: &Port, text: &'t str) -> &'t str {
        if text.trim().is_empty() {
            let message = format!("`{}` is blank, so it names no useful entry", port.name);
            self.compiler.warn("missing-port", message, &port.place, None);
        }
        text
    }

    /// The entry that a port names, with or without braces.
    fn entry(&mut self, name: &str, port_type: PortType) -> Result<Key, Diagnostic> {
        let port = self.present(name)?;
        let pointer = port.entry.as_deref();
        let name = self.spelt_name(port, pointer.unwrap_or(port.text.trim()));
        let key = self.compiler.builder.key(self.context.scope, name, &port.place)?;
        if pointer.is_some() {
            self.compiler.builder.declare_port(key, port_type, self.context.scope, &port.place);
        }
        Ok(key)
    }

    pub(super) fn set(&mut self) -> Argument {
        let port = self.present("output_key")?;
        let dialect = self.context.dialect;
        let text = match self.port_text(port, PortType::NONE)? {
            PortText::Known(text) => text,
            PortText::HeldBy(holder) => {
                let value = self.braced_value("value")?;
                return Ok(self.defer(port, holder, Purpose::Set { value, dialect }));
            }
        };
        let name = self.spelt_name(port, &text);
        let key = self.compiler.builder.key(self.context.scope, name, &port.place)?;
        self.compiler.builder.writable(key, &port.place)?;
        let value = self.braced_value("value")?;
        let expr = self.add(Expr::Create(key, value));
        self.compiler.plain_forms.settings.push(Setting { expr, dialect });
        Ok(expr)
    }

    pub(super) fn unset(&mut self) -> Argument {
        let port = self.present("key")?;
        let text = match self.port_text(port, PortType::TEXT)? {
            PortText::Known(text) => text,
            PortText::HeldBy(holder) => return Ok(self.defer(port, holder, Purpose::Unset)),
        };
        let name = self.spelt_name(port, &text);
        let Some(key) = self.compiler.builder.removal(self.context.scope, name, &port.place)? else {
            let message = format!("this does nothing, as `{name}` is reached through another tree's blackboard");
            let hint = "remove it, by its plain name, in the tree that it belongs to".to_owned();
            self.compiler.warn("not-removed", message, &port.place, Some(hint));
            return Ok(self.add(Expr::Bool(true)));
        };
        if self.compiler.builder.hides_outer_entry(self.context.scope, name) {
            let message =
                format!("once `{name}` is removed BehaviorTree.CPP uses the outer tree's, and Foreknow does not");
            let hint = "give the subtree's port another name, or leave out `_autoremap`".to_owned();
            self.compiler.warn("not-removed", message, &port.place, Some(hint));
        }
        Ok(self.add(Expr::Unset(key)))
    }

    pub(super) fn guard(&mut self) -> Result<Vec<ExprId>, Diagnostic> {
        let aborts = match self.node.given("aborts").map(|port| (port.text.trim(), port)) {
            None | Some(("both", _)) => [true, true],
            Some(("self", _)) => [true, false],
            Some(("lower", _)) => [false, true],
            Some(("none", _)) => [false, false],
            Some((_, port)) => return Err(port.must_be("both, self, lower or none")),
        };
        let mut arguments = aborts.map(|aborts| self.add(Expr::Bool(aborts))).to_vec();
        if let Some(port) = self.node.given("if") {
            arguments.push(script::parse(&port.text, &port.place, &mut self.compiler.builder, self.context.scope)?);
        }
        Ok(arguments)
    }

    pub(super) fn loop_over(&mut self, item_type: PortType) -> Result<Vec<ExprId>, Diagnostic> {
        let sample = match item_type.entry_type {
            EntryType::Int => Expr::Int(0),
            EntryType::Bool => Expr::Bool(false),
            EntryType::Double => Expr::Real(0.0),
            _ => Expr::Text(self.compiler.builder.intern("")),
        };
        let mut arguments =
            vec![self.braced_value("queue")?, self.status("if_empty", Status::Success)?, self.add(sample)];
        let mut is_remapped = false;
        match self.node.given("value") {
            // The other loops are refused by the library without braces, so nothing is lost by taking the name.
            Some(port) if item_type == PortType::TEXT && port.entry.is_none() => {
                let message = format!("`{}` stores its items nowhere, as `value` is not in braces", self.node.label());
                self.compiler.warn("wrong-value", message, &port.place, Some(format!("write `{{{}}}`", port.text)));
            }
            Some(port) => {
                let key = self.entry("value", item_type)?;
                self.compiler.builder.writable(key, &port.place)?;
                let is_global = port.entry.as_ref().is_some_and(|name| name.starts_with('@'));
                is_remapped = self.compiler.builder.notes[key.index()].scope != self.context.scope && !is_global;
                arguments.push(self.add(Expr::Entry(key)));
            }
            None => {}
        }
        let noted = Loop { node: self.index, scope: self.context.scope, item_type: item_type.entry_type, is_remapped };
        self.compiler.plain_forms.loops.push(noted);
        Ok(arguments)
    }
}

/// Whether the two versions of `Parallel` tick the same children and end alike, with these thresholds.
pub(crate) fn parallels_agree(children: i64, successes: i64, failures: i64) -> bool {
    let [needed, fatal] = [successes, failures].map(|given| if given < 0 { children + given + 1 } else { given });
    // Version 3 goes on to later children only after some have ended, and before the last of them has.
    needed > 0 && fatal > 0 && (needed == children || needed == 1 && (fatal == 1 || fatal == children))
}

/// Whether the two versions of a loop do the same with this count.
pub(crate) fn loops_agree(count: i64) -> bool {
    count != -1 && count < 2
}
