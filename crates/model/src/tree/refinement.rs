//! Chooses between the plain and the exact form of each entry, switch, count and loop.
//!
//! The compiler first writes plain forms. They need less memory, the verifier sees further through them, and version 1
//! of the baked format holds them, so a tree that needs no more keeps its bytes and its saved games. Each is replaced
//! here if the [`Analysis`] finds a value for which it would not do what BehaviorTree.CPP does.

use foreknow_runtime::tree::inner::{
    Binary, Domain, EntryType, Enum, Expr, ExprId, Kind, State, leading_integer, matches_case, ports_match,
};
use foreknow_runtime::tree::{Key, Value};
use rustc_hash::FxHashSet;

use super::builder::{Builder, ScopeId};
use super::compiler::Compiler;
use super::syntax::Dialect;
use super::values::{ANY_TEXT, Analysis, BOOL, ENUM, FRACTION, GAME, INT, NUMBER, Values, WHOLE, loop_target};
use crate::Diagnostic;

/// What the blueprint does not say of the plain forms in it.
#[derive(Default)]
pub(super) struct PlainForms {
    pub(super) settings: Vec<Setting>,
    pub(super) switches: Vec<Switch>,
    pub(super) loops: Vec<Loop>,
    /// The ports of version 3 subtrees whose literal is a text that spells a number.
    pub(super) spelt_numbers: Vec<(Key, String)>,
}

/// The `Create` of a `SetBlackboard`.
pub(super) struct Setting {
    pub(super) expr: ExprId,
    pub(super) dialect: Dialect,
}

pub(super) struct Switch {
    pub(super) node: usize,
    pub(super) dialect: Dialect,
    /// Whether each port is there: the variable, and then the cases.
    pub(super) given: Vec<bool>,
}

pub(super) struct Loop {
    pub(super) node: usize,
    pub(super) scope: ScopeId,
    pub(super) item_type: EntryType,
    /// Whether its items go to an entry of an outer tree.
    pub(super) is_remapped: bool,
}

/// Whether an entry may hold values that the library stores in different ways.
fn is_mixed(values: &Values) -> bool {
    let classes = [values.has(INT | BOOL), values.has(WHOLE | FRACTION | ENUM), values.has_text()];
    classes.into_iter().filter(|&class| class).count() > 1
}

/// The entries that an `UnsetBlackboard` may remove.
fn removable(builder: &Builder) -> FxHashSet<Key> {
    builder.plan.exprs.iter().filter_map(|expr| if let Expr::Unset(key) = expr { Some(*key) } else { None }).collect()
}

/// Whether any `..` may be given a value of these sorts.
fn is_joined(builder: &Builder, analysis: &Analysis, sorts: u8) -> bool {
    builder.plan.exprs.iter().any(|&expr| {
        matches!(expr, Expr::Binary(Binary::Join, ..)) && expr.operands().any(|side| analysis.expr(side).has(sorts))
    })
}

impl Compiler<'_> {
    /// Finishes a blueprint that has all its nodes and no errors.
    pub(super) fn refine(&mut self) -> Result<(), Diagnostic> {
        self.restore_texts();
        self.resolve_indirect_ports()?;
        let mut analysis = Analysis::of(&self.builder);
        if self.needs_real_enums(&analysis) {
            for id in std::mem::take(&mut self.builder.enum_literals) {
                if let Expr::Int(number) = self.builder.plan.exprs[id as usize] {
                    self.builder.plan.exprs[id as usize] = Expr::Real(number as f64);
                }
            }
            analysis = Analysis::of(&self.builder);
        }
        // Up to here every expression has been analysed. What is added below is never asked about.
        let mut typed = self.entries_that_convert(&analysis);
        let mut needs_enums = self.compares_enum_names(&analysis, &typed);
        for switch in std::mem::take(&mut self.plain_forms.switches) {
            needs_enums |= self.refine_switch(&switch, &analysis) && switch.dialect == Dialect::Btcpp4;
        }
        let removable = removable(&self.builder);
        self.refine_counts(&analysis, &removable);
        for each in std::mem::take(&mut self.plain_forms.loops) {
            self.refine_loop(&each, &analysis, &removable, &mut typed);
        }
        self.add_entries_that_exist_empty(&removable, &mut typed);
        self.refine_settings(&analysis, &removable, &mut typed);
        for key in typed {
            let entry = &mut self.builder.plan.entries[key.index()];
            if entry.domain == Domain::Any {
                entry.first_type = Some(self.builder.notes[key.index()].first_type());
            }
        }
        if needs_enums {
            self.builder.plan.enums = self.builder.enums();
        }
        Ok(())
    }

    /// In version 3 a subtree's literal is always a text. A leaf reads the same from either, but a built-in node may not.
    fn restore_texts(&mut self) {
        if self.plain_forms.spelt_numbers.is_empty() {
            return;
        }
        let plan = &self.builder.plan;
        let leaf_ports = FxHashSet::from_iter(plan.nodes.iter().flat_map(|node| &node.ports).map(|&(_, value)| value));
        let others = (0..).zip(&plan.exprs).filter(|(id, _)| !leaf_ports.contains(id));
        let mut used = FxHashSet::from_iter(others.filter_map(|(_, expr)| expr.key()));
        used.extend(self.indirect_ports.iter().map(|port| port.holder));
        for (key, text) in std::mem::take(&mut self.plain_forms.spelt_numbers) {
            if let Some(initial) = self.builder.plan.entries[key.index()].initial.filter(|_| used.contains(&key)) {
                self.builder.plan.exprs[initial as usize] = Expr::Text(self.builder.intern(&text));
            }
        }
    }

    /// Whether it can be told that an enum is a double: it is spelt with decimals, and a fraction may follow it.
    fn needs_real_enums(&self, analysis: &Analysis) -> bool {
        let mut entries = (0..self.builder.plan.entries.len()).map(|index| analysis.entry(Key::new(index)));
        is_joined(&self.builder, analysis, ENUM) || entries.any(|values| values.has(ENUM) && values.has(FRACTION))
    }

    /// The entries in which a text may be turned into a number, or a `bool` be spelt.
    fn entries_that_convert(&self, analysis: &Analysis) -> FxHashSet<Key> {
        let joins_bools = is_joined(&self.builder, analysis, BOOL);
        let converts = |key: &Key| {
            let values = analysis.entry(*key);
            values.has_text() && values.has(NUMBER) || joins_bools && values.has(BOOL)
        };
        let mut typed = FxHashSet::from_iter((0..self.builder.plan.entries.len()).map(Key::new).filter(converts));
        // What the game gives may be a text too, unless a port says that it is a number.
        let may_be_text = |value: ExprId| {
            let is_number = |source: Key| self.builder.notes[source.index()].first_type().parses();
            analysis.expr(value).has(GAME) && !self.builder.plan.exprs[value as usize].key().is_some_and(is_number)
        };
        for (key, value) in self.builder.plan.exprs.iter().filter_map(|expr| expr.assignment()) {
            if may_be_text(value) && analysis.entry(key).has(NUMBER) {
                typed.insert(key);
            }
        }
        typed.retain(|key| self.builder.plan.entries[key.index()].domain == Domain::Any);
        typed
    }

    /// Whether a script may take the name of an enum, as a text, for a number.
    fn compares_enum_names(&self, analysis: &Analysis, typed: &FxHashSet<Key>) -> bool {
        let is_enum = |text: &str| matches!(self.builder.constant(text), Some(Expr::Int(_)));
        let names_enum = |values: &Values| values.has(ANY_TEXT | GAME) || values.texts.iter().any(|text| is_enum(text));
        let meets =
            |text: ExprId, number: ExprId| names_enum(analysis.expr(text)) && analysis.expr(number).has(NUMBER | GAME);
        let compares = |expr: &Expr| match *expr {
            Expr::Binary(operator, left, right) => operator.compares() && (meets(left, right) || meets(right, left)),
            Expr::Chain(..) => true,
            _ => false,
        };
        self.builder.plan.exprs.iter().any(compares) || typed.iter().any(|&key| names_enum(analysis.entry(key)))
    }

    /// Turns a switch into one on `true`, whose cases are the library's tests, unless it does the same as it is.
    /// Says whether it did so.
    fn refine_switch(&mut self, switch: &Switch, analysis: &Analysis) -> bool {
        let args = self.builder.plan.nodes[switch.node].args.clone();
        let operator = if switch.dialect == Dialect::Btcpp3 { Binary::SameText } else { Binary::SameCase };
        let enums = self.builder.enums();
        let variable = analysis.expr(args[0]);
        let cases = Vec::from_iter(args[1..].iter().map(|&case| analysis.expr(case)));
        self.warn_of_truth_cases(switch.node, variable, &cases);
        let agrees = |case: &&Values| matches_plainly(operator, variable, case, &enums);
        if !switch.given.contains(&false) && cases.iter().all(agrees) {
            return false;
        }
        let mut tests = vec![self.builder.add(Expr::Bool(true))];
        for (&case, &is_given) in args.iter().zip(&switch.given).skip(1) {
            let test =
                if switch.given[0] && is_given { Expr::Binary(operator, args[0], case) } else { Expr::Bool(false) };
            tests.push(self.builder.add(test));
        }
        self.builder.plan.nodes[switch.node].args = tests;
        true
    }

    fn warn_of_truth_cases(&mut self, node: usize, variable: &Values, cases: &[&Values]) {
        let is_number = variable.has(NUMBER) && !variable.has(GAME) && !variable.has_text();
        let is_truth = |text: &&std::rc::Rc<str>| ["true", "false"].iter().any(|word| text.eq_ignore_ascii_case(word));
        let mut literals = cases.iter().filter(|case| case.sorts == 0 && case.texts.len() == 1);
        if let Some(text) = literals.find_map(|case| case.texts.iter().find(is_truth)).filter(|_| is_number) {
            let name = &self.builder.plan.nodes[node].name;
            let message = format!("the case `{text}` of `{name}` never matches, as a truth is compared as a number");
            let warning = Diagnostic::warning("unmatched-case", message).at(self.origins[node].place.clone());
            self.errors.push(warning.with_hint("write `1` for true and `0` for false".to_owned()));
        }
    }

    /// Gives a ceiling to each count that needs one: that of version 3, and one that may change on the way.
    fn refine_counts(&mut self, analysis: &Analysis, removable: &FxHashSet<Key>) {
        for node in 0..self.builder.plan.nodes.len() {
            let kind = self.builder.plan.nodes[node].kind;
            if kind.traits().state != State::Rounds {
                continue;
            }
            let count = self.builder.plan.nodes[node].args[0];
            let (least, most) = count_range(analysis.expr(count));
            let may_turn_endless = least <= -1.0 && most >= -1.0 && least != most;
            let is_plain = match (kind, self.builder.plan.exprs[count as usize]) {
                // With `tickOnce` a count can rise far in one tick, and the verifier can abstract only one with a ceiling.
                _ if self.builder.plan.tick_once && most > 1.0 => false,
                (Kind::Repeat, Expr::Entry(key)) => !may_turn_endless && !self.builder.is_written_below(node, key),
                // A retry keeps its count if its child leaves the entry unreadable.
                (Kind::Retry, Expr::Entry(key)) if self.builder.is_written_below(node, key) => {
                    !may_turn_endless && !removable.contains(&key) && !analysis.entry(key).has_text()
                }
                (Kind::Repeat | Kind::Retry, _) => !may_turn_endless,
                _ => false,
            };
            if !is_plain {
                let ceiling = self.builder.add(Expr::Int(most.clamp(0.0, i32::MAX.into()) as i64));
                self.builder.plan.nodes[node].args.push(ceiling);
            }
        }
    }

    fn refine_loop(
        &mut self,
        each: &Loop,
        analysis: &Analysis,
        removable: &FxHashSet<Key>,
        typed: &mut FxHashSet<Key>,
    ) {
        let mut args = self.builder.plan.nodes[each.node].args.clone();
        if let Some(key) = loop_target(&self.builder.plan, &self.builder.plan.nodes[each.node]) {
            // An item is converted to what the entry holds only if that has the loop's own type, and is the loop's own.
            let has_item_type =
                self.builder.notes[key.index()].first_type() == each.item_type && !removable.contains(&key);
            if is_mixed(analysis.entry(key)) && (each.is_remapped || !has_item_type) {
                typed.insert(key);
            }
            if each.is_remapped && typed.contains(&key) {
                args[3] = self.builder.add(Expr::Overwrite(key, args[2]));
            }
        }
        if let Expr::Entry(queue) = self.builder.plan.exprs[args[0] as usize] {
            let lists = analysis.entry(queue);
            if lists.sorts != 0 || lists.texts.len() > 1 || removable.contains(&queue) {
                let label = self.builder.plan.nodes[each.node].name.clone();
                let copy = self.builder.list_copy(each.scope, &label, &self.origins[each.node].place);
                args.resize(4, args[2]);
                args.push(self.builder.add(Expr::Entry(copy)));
            }
        }
        self.builder.plan.nodes[each.node].args = args;
    }

    /// `=` needs an entry to exist, with or without a value. The runtime knows that of most ports by itself.
    fn add_entries_that_exist_empty(&self, removable: &FxHashSet<Key>, typed: &mut FxHashSet<Key>) {
        let plan = &self.builder.plan;
        // A `SetBlackboard` makes its target even if it has nothing to copy.
        let copies =
            self.plain_forms.settings.iter().filter_map(|setting| plan.exprs[setting.expr as usize].assignment());
        let copies = copies.filter(|&(_, value)| matches!(plan.exprs[value as usize], Expr::Entry(_)));
        let targets = FxHashSet::from_iter(copies.map(|(key, _)| key));
        for (index, is_port) in plan.port_entries().into_iter().enumerate() {
            let key = Key::new(index);
            let note = &self.builder.notes[index];
            let exists = note.first_type() != EntryType::Missing;
            let is_empty_at_first = exists && plan.entries[index].initial.is_none();
            let may_mislead =
                if is_port { removable.contains(&key) } else { is_empty_at_first || targets.contains(&key) };
            if note.is_assigned && may_mislead {
                typed.insert(key);
            }
        }
    }

    fn refine_settings(&mut self, analysis: &Analysis, removable: &FxHashSet<Key>, typed: &mut FxHashSet<Key>) {
        let plan = &mut self.builder.plan;
        let mut settings = Vec::new();
        for setting in &self.plain_forms.settings {
            let Some((key, value)) = plan.exprs[setting.expr as usize].assignment() else { continue };
            let source = plan.exprs[value as usize].key().filter(|key| plan.entries[key.index()].domain == Domain::Any);
            // What the game gives may be of any sort, and may have a type of its own.
            let is_games = analysis.expr(value).has(GAME);
            let held = analysis.entry(key);
            let gets_numbers = held.has(GAME) && self.builder.notes[key.index()].has_number_port;
            if is_mixed(held) || held.has_text() && gets_numbers || is_games && (held.has(NUMBER) || held.has_text()) {
                typed.insert(key);
            }
            typed.extend(source.filter(|source| removable.contains(source)));
            settings.push((setting, key, value, source));
        }
        // A target that does not exist yet takes the type of its source, so that must keep one too.
        let lacks_type = |typed: &FxHashSet<Key>, key: Key, source: Option<Key>| {
            source.filter(|source| typed.contains(&key) && !typed.contains(source))
        };
        while let Some(source) = settings.iter().find_map(|&(_, key, _, source)| lacks_type(typed, key, source)) {
            typed.insert(source);
        }
        for (setting, key, value, source) in settings {
            let may_be_empty =
                source.is_some_and(|source| plan.entries[source.index()].initial.is_none() || typed.contains(&source));
            let is_opaque = plan.entries[key.index()].domain.is_opaque();
            // A script copies "unset" into such an entry, as version 3 does. Version 4 fails instead.
            let may_fail =
                is_opaque && setting.dialect == Dialect::Btcpp4 && matches!(plan.exprs[value as usize], Expr::Entry(_));
            if may_fail || may_be_empty || typed.contains(&key) && plan.entries[key.index()].domain == Domain::Any {
                let exact = if setting.dialect == Dialect::Btcpp3 {
                    Expr::Overwrite(key, value)
                } else {
                    Expr::Put(key, value)
                };
                plan.exprs[setting.expr as usize] = exact;
            }
        }
    }
}

/// The least and the greatest count that a port may read from these values.
fn count_range(values: &Values) -> (f64, f64) {
    if values.has(GAME | ANY_TEXT) {
        return (f64::NEG_INFINITY, f64::INFINITY);
    }
    let spelt = |text: &str| Value::from(text).to_i64().or_else(|| leading_integer(text));
    let counts = values.texts.iter().filter_map(|text| spelt(text)).map(|count| count as f64);
    counts.fold((values.least, values.most), |(least, most), count| (least.min(count), most.max(count)))
}

/// Whether the plain test of a case gives what `operator` does, for all these values of the variable and of the case.
fn matches_plainly(operator: Binary, variable: &Values, case: &Values, enums: &[Enum]) -> bool {
    let enum_number = |name: &str| enums.iter().find(|each| each.name == name).map(|each| each.number as f64);
    let agrees = |left: &Value<'_>, right: &Value<'_>| {
        matches_case(left, right) == ports_match(operator, left, right, &enum_number)
    };
    // Values that cannot be listed are safe only against a text that is no number to either test.
    let is_unlisted = |side: &Values| side.has(FRACTION | ANY_TEXT | GAME);
    let against_texts = |side: &Values, texts: &Values| {
        texts.texts.iter().all(|text| {
            let text = Value::from(&**text);
            let numbers = [text.to_f64(), text.as_str().and_then(enum_number)];
            let agrees_near = |number: f64| {
                let as_int = !side.has(INT | BOOL | ENUM) || agrees(&Value::Int(number.round() as i64), &text);
                let as_real = !side.has(WHOLE) || agrees(&Value::Real(number.round()), &text);
                !is_unlisted(side) && as_int && as_real
            };
            numbers.into_iter().flatten().all(agrees_near)
                && side.texts.iter().all(|other| agrees(&Value::from(&**other), &text))
        })
    };
    // Version 3 compares numbers as they are spelt, and a double is spelt with decimals.
    let spells_apart = |side: &Values| is_unlisted(side) || operator == Binary::SameText && side.has(WHOLE);
    let numbers_agree = variable.sorts == 0 || case.sorts == 0 || !spells_apart(variable) && !spells_apart(case);
    numbers_agree && against_texts(variable, case) && against_texts(case, variable)
}
