//! What each entry and expression of a blueprint may hold, in any run. It errs on the side of more.
//!
//! The game is taken to write only what is declared, what a leaf may write, and what nothing in the tree creates.

use std::collections::BTreeSet;
use std::rc::Rc;

use foreknow_runtime::tree::Key;
use foreknow_runtime::tree::inner::{Binary, Blueprint, Domain, EntryType, Expr, ExprId, NodePlan, Unary};

use super::builder::Builder;

/// A set of sorts of value, as bits.
pub(super) type Sorts = u8;

/// A C++ integer.
pub(super) const INT: Sorts = 1;
/// A C++ `bool`.
pub(super) const BOOL: Sorts = 2;
/// A double with a whole value. A script's `true` is one.
pub(super) const WHOLE: Sorts = 4;
/// Any double.
pub(super) const FRACTION: Sorts = 8;
/// A whole constant of the rules file in a script, which the library holds as a double.
pub(super) const ENUM: Sorts = 16;
/// A text that is not among [`Values::texts`].
pub(super) const ANY_TEXT: Sorts = 32;
/// Whatever the game writes to an undeclared entry.
pub(super) const GAME: Sorts = 64;
pub(super) const NUMBER: Sorts = INT | BOOL | WHOLE | FRACTION | ENUM;

/// More texts than this count as any text.
pub(super) const MOST_TEXTS: usize = 128;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Values {
    pub(super) sorts: Sorts,
    pub(super) texts: BTreeSet<Rc<str>>,
    /// The range of its numbers, which is empty if the tree gives it none.
    pub(super) least: f64,
    pub(super) most: f64,
}

impl Values {
    const NONE: Self = Self { sorts: 0, texts: BTreeSet::new(), least: f64::INFINITY, most: f64::NEG_INFINITY };

    fn between(sorts: Sorts, least: f64, most: f64) -> Self {
        Self { sorts, least, most, texts: BTreeSet::new() }
    }

    fn any(sorts: Sorts) -> Self {
        Self::between(sorts, f64::NEG_INFINITY, f64::INFINITY)
    }

    fn of_texts<'a>(texts: impl Iterator<Item = &'a str>) -> Self {
        Self { texts: texts.map(Rc::from).collect(), ..Self::NONE }
    }

    pub(super) fn has(&self, sorts: Sorts) -> bool {
        self.sorts & sorts != 0
    }

    /// Whether the tree itself may make it a text.
    pub(super) fn has_text(&self) -> bool {
        self.has(ANY_TEXT) || !self.texts.is_empty()
    }

    /// Says whether that added anything.
    fn add(&mut self, more: &Self) -> bool {
        let before = (self.sorts, self.texts.len(), self.least, self.most);
        self.sorts |= more.sorts;
        self.least = self.least.min(more.least);
        self.most = self.most.max(more.most);
        for text in &more.texts {
            if self.texts.len() < MOST_TEXTS {
                self.texts.insert(text.clone());
            } else if !self.texts.contains(text) {
                self.sorts |= ANY_TEXT;
            }
        }
        before != (self.sorts, self.texts.len(), self.least, self.most)
    }
}

pub(super) struct Analysis {
    entries: Vec<Values>,
    exprs: Vec<Values>,
}

impl Analysis {
    pub(super) fn of(builder: &Builder) -> Self {
        let plan = &builder.plan;
        let is_own = builder.own_entries();
        let entries = (0..plan.entries.len()).map(|index| at_first(builder, Key::new(index), is_own[index])).collect();
        let mut analysis = Self { entries, exprs: Vec::new() };
        for key in plan.nodes.iter().flat_map(|node| &node.contract.writes) {
            analysis.give(plan, *key, &Values::between(GAME, f64::INFINITY, f64::NEG_INFINITY));
        }
        while analysis.pass(builder) {}
        analysis
    }

    pub(super) fn entry(&self, key: Key) -> &Values {
        &self.entries[key.index()]
    }

    pub(super) fn expr(&self, expr: ExprId) -> &Values {
        &self.exprs[expr as usize]
    }

    /// Follows every write once. Says whether any entry gained a value.
    fn pass(&mut self, builder: &Builder) -> bool {
        let plan = &builder.plan;
        let mut has_grown = false;
        self.exprs.clear();
        for (id, &expr) in (0..).zip(&plan.exprs) {
            if let Some((key, value)) = expr.assignment() {
                has_grown |= self.give(plan, key, &self.expr(value).clone());
            }
            let mut values = self.evaluate(plan, expr);
            if builder.enum_literals.binary_search(&id).is_ok() {
                values.sorts = ENUM;
            }
            self.exprs.push(values);
        }
        for (key, entry) in (0..).map(Key::new).zip(&plan.entries) {
            if let Some(initial) = entry.initial {
                has_grown |= self.give(plan, key, &self.expr(initial).clone());
            }
        }
        for node in &plan.nodes {
            if let Some(key) = loop_target(plan, node) {
                has_grown |= self.give(plan, key, &self.items(plan, node));
            }
        }
        has_grown
    }

    fn give(&mut self, plan: &Blueprint, key: Key, given: &Values) -> bool {
        if plan.entries[key.index()].domain != Domain::Any {
            return false;
        }
        let held = &mut self.entries[key.index()];
        let mut has_grown = held.add(given);
        // A text that meets a number, or a number's type, is parsed.
        if held.has_text() && held.has(NUMBER) {
            has_grown |= held.add(&Values::any(FRACTION));
        }
        has_grown
    }

    /// What a loop hands out.
    pub(super) fn items(&self, plan: &Blueprint, node: &NodePlan) -> Values {
        let list = self.expr(node.args[0]);
        let is_open = list.has(ANY_TEXT | GAME);
        let items = list.texts.iter().flat_map(|text| text.split_terminator(';'));
        let sort = match plan.exprs[node.args[2] as usize] {
            Expr::Bool(_) => return Values::between(BOOL, 0.0, 1.0),
            Expr::Int(_) => INT,
            Expr::Real(_) => FRACTION,
            _ => return Values { sorts: if is_open { ANY_TEXT } else { 0 }, ..Values::of_texts(items) },
        };
        let mut values = Values { sorts: sort, ..Values::NONE };
        for item in items {
            match item.parse::<i32>() {
                Ok(number) if !is_open => values.add(&Values::between(sort, number.into(), number.into())),
                _ => return Values::any(sort),
            };
        }
        if is_open { Values::any(sort) } else { values }
    }

    fn evaluate(&self, plan: &Blueprint, expr: Expr) -> Values {
        let truth = Values::between(WHOLE, 0.0, 1.0);
        match expr {
            Expr::Bool(holds) => Values::between(WHOLE, holds.into(), holds.into()),
            Expr::Int(number) => Values::between(INT, number as f64, number as f64),
            Expr::Real(number) => Values::between(if number.fract() == 0.0 { WHOLE } else { FRACTION }, number, number),
            Expr::Text(text) => Values::of_texts([&*plan.texts[text as usize]].into_iter()),
            Expr::Entry(key) | Expr::Create(key, _) | Expr::Assign(key, _) => self.entry(key).clone(),
            Expr::Unary(Unary::Negate, operand) => Values::any(sort_of_sum(self.expr(operand), &truth)),
            Expr::Unary(Unary::Complement, _) => Values::any(WHOLE),
            Expr::Binary(operator, left, right) | Expr::RightFirst(operator, left, right) => {
                combine(operator, self.expr(left), self.expr(right))
            }
            Expr::Choice(_, then, otherwise) => {
                let mut values = self.expr(then).clone();
                values.add(self.expr(otherwise));
                values
            }
            Expr::Unary(Unary::Not, _) | Expr::Unset(_) | Expr::Put(..) | Expr::Overwrite(..) | Expr::Chain(..) => {
                truth
            }
            Expr::IsSet(_) => truth,
            Expr::Apply(..) => Values::any(FRACTION),
            Expr::Unforeseen(_) => Values::NONE,
        }
    }
}

/// The entry in which a loop stores its items.
pub(super) fn loop_target(plan: &Blueprint, node: &NodePlan) -> Option<Key> {
    let target = node.args.get(3).filter(|_| node.kind.traits().stores_items)?;
    plan.exprs[*target as usize].key()
}

/// What an entry may hold before the tree writes it.
fn at_first(builder: &Builder, key: Key, is_own: bool) -> Values {
    match &builder.plan.entries[key.index()].domain {
        Domain::Bool => Values::between(BOOL, 0.0, 1.0),
        &Domain::Int(min, max) => Values::between(INT, min as f64, max as f64),
        &Domain::Real(min, max) => Values::between(FRACTION, min, max),
        Domain::Symbols(symbols) => Values::of_texts(symbols.iter().map(|&text| &*builder.plan.texts[text as usize])),
        // These meet no value of another type.
        Domain::Text(_) | Domain::Vec3 | Domain::Entity => Values::NONE,
        Domain::Any => {
            let typed = match builder.notes[key.index()].first_type() {
                EntryType::Int => INT,
                EntryType::Double | EntryType::Float => FRACTION,
                EntryType::Bool => BOOL,
                _ => 0,
            };
            Values { sorts: typed | if is_own { 0 } else { GAME }, ..Values::NONE }
        }
    }
}

fn sort_of_sum(left: &Values, right: &Values) -> Sorts {
    if left.has(FRACTION | GAME) || right.has(FRACTION | GAME) { FRACTION } else { WHOLE }
}

/// Each end of a range is an operand's, 0 or infinite, so that the analysis comes to an end.
fn combine(operator: Binary, left: &Values, right: &Values) -> Values {
    let is_positive = |side: &Values| side.least >= 0.0 && !side.has(GAME);
    let are_numbers = left.has(NUMBER | GAME) && right.has(NUMBER | GAME);
    let mut sum = if are_numbers { Values::any(sort_of_sum(left, right)) } else { Values::NONE };
    match operator {
        Binary::Then => right.clone(),
        Binary::Join => Values { sorts: ANY_TEXT, ..Values::NONE },
        Binary::Add | Binary::Multiply => {
            if is_positive(left) && is_positive(right) {
                sum.least = sum.least.max(0.0);
            }
            let may_be_text = |side: &Values| side.has_text() || side.has(GAME);
            // Where the game gives both sides, they are taken for numbers.
            if operator == Binary::Add
                && may_be_text(left)
                && may_be_text(right)
                && (left.has_text() || right.has_text())
            {
                sum.sorts |= ANY_TEXT;
            }
            sum
        }
        Binary::Subtract if is_positive(right) && !left.has(GAME) => Values { most: sum.most.min(left.most), ..sum },
        Binary::Subtract => sum,
        Binary::Divide => Values::any(FRACTION),
        Binary::BitAnd | Binary::BitOr | Binary::BitXor => Values::any(WHOLE),
        Binary::Quotient | Binary::Remainder | Binary::Covering => Values::any(INT),
        _ => Values::between(WHOLE, 0.0, 1.0),
    }
}
