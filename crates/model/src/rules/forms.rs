//! The forms of a `[[rule]]`, and the CTL that each stands for.
//!
//! A rule is put together as syntax and then read as any formula is, so its premises are found the same way.

use std::sync::Arc;

use foreknow_ir::Question;
use foreknow_runtime::{Atom, Quantifier};
use foreknow_source::{Place, Source, Sources, Span, conclude};

use super::typing::{Kind, Scope, Typer};
use super::wording::{consequence, sentence};
use super::{Errors, Expression, Item, Length, Reading, Restart, Stopwatch, Table, WarningPolicy};
use crate::formula::{self, Vocabulary};
use crate::spec::Wording;
use crate::syntax::{Form, Operator, Section, Tense, Term, Tree};
use crate::{Diagnostic, Error, Spec, SpecKind};

/// Each form's key, and the other keys that go with it besides those of [`ANY_FORM`].
const FORMS: [(&str, &[&str]); 10] = [
    ("never", &["whenever", "within", "until"]),
    ("always", &["whenever", "within", "until"]),
    ("possible", &["whenever", "within"]),
    ("always_possible", &["whenever", "within"]),
    ("eventually", &["whenever", "within"]),
    ("then", &["whenever", "within"]),
    ("next", &["whenever"]),
    ("only_after", &["allow", "since"]),
    ("ctl", &[]),
    ("ltl", &[]),
];
const ANY_FORM: [&str; 3] = ["name", "expect", "given"];
const QUALIFIERS: [&str; 5] = ["whenever", "within", "until", "allow", "since"];

/// Whether a key of a `[[rule]]` is one that gives it its form.
pub(crate) fn is_form(key: &str) -> bool {
    FORMS.iter().any(|&(form, _)| form == key)
}

/// The conditions of all the rules and specs of one model.
#[derive(Clone, Debug, Default)]
pub struct Rulebook {
    /// By the number of the [`Atom`]: its condition, and its text where it was first met.
    pub atoms: Vec<(Expression, String)>,
    /// The condition of `--from`, and where it is written.
    pub start: Option<(Atom, Place)>,
    pub warnings: WarningPolicy,
    pub stopwatches: Vec<Stopwatch>,
    /// The inputs that are readings of those.
    readings: Vec<u32>,
}

/// A part of a formula, and how it is written.
#[derive(Clone)]
struct Part(Term, String);

struct RuleBuilder<'a> {
    typer: Typer<'a>,
    book: &'a mut Rulebook,
    /// Where the operators that are added are said to be.
    span: Span,
}

impl Rulebook {
    /// Reads the `[[rule]]`s and the `[[warning]]`s of `file`. `model` is the source that the [`Model`](crate::Model) was read from.
    pub(crate) fn read(
        &mut self,
        file: &Table,
        model: &Arc<Source>,
        scope: &mut dyn Scope,
        errors: &mut Errors,
    ) -> Vec<Spec> {
        self.warnings.add(file, errors);
        file.each("rule").iter().filter_map(|item| self.read_rule(item.table(errors)?, model, scope, errors)).collect()
    }

    pub(crate) fn read_rule(
        &mut self,
        rule: &Table,
        model: &Arc<Source>,
        scope: &mut dyn Scope,
        errors: &mut Errors,
    ) -> Option<Spec> {
        let form = form_of(rule, errors)?;
        RuleBuilder { typer: Typer::new(scope, errors), book: self, span: Span::default() }.rule(rule, form, model)
    }

    /// Whether a rule's `within` is measured by a stopwatch.
    pub fn is_timed(&self, spec: &Spec) -> bool {
        let mut is_timed = false;
        for atom in spec.question().atoms() {
            self.atoms[atom.index()].0.inputs(&mut |input| is_timed |= self.readings.contains(&input));
        }
        is_timed
    }

    /// Reads the condition that picks the states to start from.
    pub(crate) fn start_from(&mut self, text: &Place, scope: &mut dyn Scope) -> Result<(), Error> {
        let mut errors = Vec::new();
        let mut builder = RuleBuilder { typer: Typer::new(scope, &mut errors), book: self, span: Span::default() };
        let atom = builder.typer.parse(text).and_then(|term| builder.atom(term, false));
        self.start = atom.map(|atom| (atom, text.clone()));
        conclude(errors).map(drop)
    }

    /// Reads a formula from the command line.
    pub(crate) fn parse_spec(
        &mut self,
        text: &Place,
        model: &Arc<Source>,
        scope: &mut dyn Scope,
    ) -> Result<Spec, Error> {
        let mut errors = Vec::new();
        let place = text.clone();
        let mut builder = RuleBuilder { typer: Typer::new(scope, &mut errors), book: self, span: Span::default() };
        let mut kind = SpecKind::Ctl;
        let mut question = Question::Unanswerable;
        let mut text = String::new();
        if let Some((section, term)) = builder.typer.parse_led(&place) {
            let mut part = builder.part(term);
            match section {
                Some(Section::LtlSpec) => kind = SpecKind::Ltl,
                Some(Section::InvarSpec) => part = builder.temporal(Quantifier::All, Tense::Always, None, part),
                _ => {}
            }
            question = builder.question(kind, part.0);
            text = part.1;
        }
        conclude(errors)?;
        Ok(Spec { kind, name: None, text, place, question, model: model.clone(), wording: None })
    }
}

/// The key that gives a rule its form, if its keys go together.
fn form_of<'a>(rule: &'a Table, errors: &mut Errors) -> Option<&'a Item> {
    let keys = [&ANY_FORM[..], &FORMS.map(|(form, _)| form), &QUALIFIERS].concat();
    if !rule.allow(&keys, "a rule", errors) {
        return None;
    }
    let mut refuse = |place: &Place, message: String, hint: &str| {
        errors.push(Diagnostic::error("bad-rule", message).at(place.clone()).with_hint(hint.to_owned()));
        None
    };
    let mut found = rule
        .items
        .iter()
        .filter_map(|item| FORMS.iter().find(|&&(form, _)| form == item.key).map(|&(_, partners)| (item, partners)));
    let Some((form, partners)) = found.next() else {
        let hint = match (rule.get("whenever"), rule.get("allow")) {
            (Some(_), _) => "add `then`, `next`, `possible`, `never` or `always`",
            (_, Some(_)) => "add `only_after`",
            _ => "add `never`, `always`, `possible`, `always_possible`, `eventually`, `whenever` with `then`, or `ctl`",
        };
        return refuse(&rule.place, "this rule does not say what must hold".into(), hint);
    };
    if let Some((second, _)) = found.next() {
        let message = format!("this rule has both `{}` and `{}`", form.key, second.key);
        return refuse(&second.key_place, message, "make it two rules");
    }
    let stray = |item: &&Item| QUALIFIERS.contains(&&*item.key) && !partners.contains(&&*item.key);
    if let Some(item) = rule.items.iter().find(stray) {
        return refuse(&item.key_place, format!("`{}` does not go with `{}`", item.key, form.key), "leave it out");
    }
    match (&*form.key, rule.get("within").and(rule.get("until"))) {
        (_, Some(until)) => refuse(&until.key_place, "`until` does not go with `within`".into(), "keep one of them"),
        ("then" | "next", _) if rule.get("whenever").is_none() => {
            refuse(&form.key_place, format!("`{}` needs `whenever`", form.key), "say what sets it off")
        }
        ("only_after", _) if rule.get("allow").is_none() => {
            refuse(&form.key_place, "`only_after` needs `allow`".into(), "say what must wait: `allow = \"...\"`")
        }
        _ => Some(form),
    }
}

impl RuleBuilder<'_> {
    fn rule(&mut self, rule: &Table, form: &Item, model: &Arc<Source>) -> Option<Spec> {
        use Quantifier::{All, Exists};
        let before = self.typer.errors.len();
        let name = rule.get("name").and_then(|name| name.text(self.typer.errors));
        let name = name.filter(|name| !name.trim().is_empty()).map(str::to_owned);
        let expected = rule.get("expect").and_then(|expect| expect.boolean(self.typer.errors)).unwrap_or(true);
        let pace = self.typer.scope.pace();
        let length = rule.get("within").and_then(|within| Length::read(within, 0, pace, self.typer.errors));
        let (within, limit) = match length.map(|length| pace.window(length)) {
            Some(Length::Ticks(ticks)) => (Some(ticks as i32), None),
            Some(Length::Milliseconds(limit)) => (None, Some(limit as u32)),
            None => (None, None),
        };
        let [given, whenever, until, allow, since, main] = ["given", "whenever", "until", "allow", "since", &form.key]
            .map(|key| {
                let place = rule.get(key)?.formula(self.typer.errors)?;
                self.typer.parse(&place).map(|term| self.part(term))
            });
        let main = main.filter(|_| self.typer.errors.len() == before)?;
        self.span = self.typer.tree.span(main.0);
        // Before the first tick nothing has read the facts, so nothing can have reacted to them.
        let is_invariant = matches!(&*form.key, "never" | "always") && length.is_none() && until.is_none();
        let trigger = whenever.as_ref().or(is_invariant.then_some(&main));
        let awaits_tick = trigger.is_some_and(|part| self.reads_fact(part.0));
        let timed = match limit {
            Some(limit) => {
                let trigger = whenever.as_ref().map(|part| part.0);
                Some(self.within_time(&form.key, limit, trigger, awaits_tick, main.clone())?)
            }
            None => None,
        };
        let mut whole = match (&*form.key, until, allow) {
            _ if timed.is_some() => timed?,
            ("never", Some(until), _) => self.not_before(main, until),
            ("always", Some(until), _) => {
                let broken = self.not(main);
                self.not_before(broken, until)
            }
            ("never", ..) => {
                let kept = self.not(main);
                self.temporal(All, Tense::Always, within, kept)
            }
            ("always", ..) => self.temporal(All, Tense::Always, within, main),
            ("possible", ..) => self.temporal(Exists, Tense::Eventually, within, main),
            ("always_possible", ..) => {
                let possible = self.temporal(Exists, Tense::Eventually, within, main);
                self.temporal(All, Tense::Always, None, possible)
            }
            ("eventually" | "then", ..) => self.temporal(All, Tense::Eventually, within, main),
            ("next", ..) => self.temporal(All, Tense::Next, None, main),
            (.., Some(allow)) => {
                let waits = self.not_before(allow, main);
                match since {
                    Some(since) => {
                        let again = self.whenever(since, waits.clone());
                        self.and(waits, again)
                    }
                    None => waits,
                }
            }
            _ => main,
        };
        if let Some(whenever) = whenever {
            whole = self.whenever(whenever, whole);
        }
        if awaits_tick {
            whole = self.temporal(All, Tense::Next, None, whole);
        }
        if let Some(given) = given {
            whole = self.implies(given, whole);
        }
        let kind = if form.key == "ltl" { SpecKind::Ltl } else { SpecKind::Ctl };
        let question = self.question(kind, whole.0);
        let wording = Some(Arc::new(Wording {
            expected,
            sentence: sentence(rule, &form.key),
            consequence: consequence(rule, &form.key),
        }));
        Some(Spec { kind, name, text: whole.1, place: form.place.clone(), question, model: model.clone(), wording })
    }

    /// The part of a rule that follows its `whenever`, for a `within` of `limit` milliseconds.
    ///
    /// It is not what the rule says of one trigger, but all the triggers together keep it just if they keep the rule.
    fn within_time(
        &mut self,
        form: &str,
        limit: u32,
        trigger: Option<Term>,
        awaits_tick: bool,
        p: Part,
    ) -> Option<Part> {
        use Quantifier::{All, Exists};
        let mut condition = |term: Term| Some(self.typer.of_kind(term, &Kind::Boolean)?.expression);
        let mut trigger = match trigger {
            Some(term) => Some(condition(term)?),
            None => None,
        };
        let restart = match form {
            "eventually" | "then" => Restart::Earliest(condition(p.0)?),
            "possible" if trigger.is_some() => Restart::Any,
            "always_possible" => {
                trigger = Some(Expression::Constant(1.0));
                Restart::Any
            }
            _ => Restart::Latest,
        };
        let may_restart = restart == Restart::Any;
        self.book.stopwatches.push(Stopwatch { limit, trigger, awaits_tick, restart });
        let bounded = |operator: &str, operand: &str| format!("{operator} 0..{limit}ms {operand}");
        let shown = self.operand(&p);
        let (Part(term, _), text) = match form {
            "eventually" | "then" => {
                let late = self.reading(Reading::RanOut);
                let in_time = self.not(late);
                (self.temporal(All, Tense::Always, None, in_time), bounded("ABF", &shown))
            }
            "never" | "always" => {
                let broken = if form == "never" { p } else { self.not(p) };
                let is_running = self.reading(Reading::IsRunning);
                let too_soon = self.and(is_running, broken);
                let kept = self.not(too_soon);
                let shown = if form == "never" { format!("!{shown}") } else { shown };
                (self.temporal(All, Tense::Always, None, kept), bounded("ABG", &shown))
            }
            _ if may_restart => {
                let possible = self.possible_in_time(p);
                match form {
                    "possible" => (possible, bounded("EBF", &shown)),
                    _ => (self.temporal(All, Tense::Always, None, possible), bounded("AG EBF", &shown)),
                }
            }
            _ => {
                let is_running = self.reading(Reading::IsRunning);
                let in_time = self.and(is_running, p);
                (self.temporal(Exists, Tense::Eventually, None, in_time), bounded("EBF", &shown))
            }
        };
        Some(Part(term, text))
    }

    /// If the latest stopwatch has just started, `p` holds now or on some run in which that goes on undisturbed.
    fn possible_in_time(&mut self, p: Part) -> Part {
        let started = self.reading(Reading::Started);
        let is_running = self.reading(Reading::IsRunning);
        let not_started = self.not(started);
        let goes_on = self.and(not_started.clone(), is_running);
        let arrives = self.and(goes_on.clone(), p.clone());
        let list = self.typer.tree.add_list(&[goes_on.0, arrives.0]);
        let until = self.add(Form::Ctl(Quantifier::Exists, Tense::Until, list), String::new());
        let later = self.temporal(Quantifier::Exists, Tense::Next, None, Part(until.0, "it".into()));
        let list = self.typer.tree.add_list(&[not_started.0, p.0, later.0]);
        self.add(Form::Or(list), p.1)
    }

    /// A reading of the latest stopwatch.
    fn reading(&mut self, reading: Reading) -> Part {
        let typed = self.typer.scope.stopwatch(self.book.stopwatches.len() - 1, reading);
        typed.expression.inputs(&mut |input| self.book.readings.push(input));
        // Any term that is not a name or a truth will do, as it is never looked at.
        let part = self.add(Form::Integer(0), "time".into());
        self.typer.added.push((part.0, typed));
        part
    }

    fn question(&mut self, kind: SpecKind, term: Term) -> Question {
        if kind == SpecKind::Ctl { formula::ctl(self, term) } else { crate::ltl::read(self, term) }
    }

    fn reads_fact(&mut self, term: Term) -> bool {
        let errors = self.typer.errors.len();
        let mut reads = false;
        if let Some(typed) = self.typer.of_kind(term, &Kind::Boolean) {
            typed.expression.inputs(&mut |input| reads |= self.typer.scope.is_fact(input));
        }
        // They are told when the whole rule is read.
        self.typer.errors.truncate(errors);
        reads
    }

    fn part(&self, term: Term) -> Part {
        Part(term, self.typer.text(term).split_whitespace().collect::<Vec<_>>().join(" "))
    }

    fn add(&mut self, form: Form, text: String) -> Part {
        Part(self.typer.tree.add(form, self.span), text)
    }

    /// The text of an operand, in brackets unless it needs none.
    fn operand(&self, Part(term, text): &Part) -> String {
        let mut depths = text.chars().scan(0, |depth, c| {
            *depth += i32::from(c == '(') - i32::from(c == ')');
            Some(*depth)
        });
        match self.typer.tree.form(*term) {
            _ if depths.position(|depth| depth == 0) == Some(text.chars().count() - 1) => text.clone(),
            Form::And(_) | Form::Or(_) | Form::Binary(..) | Form::Choice { .. } | Form::Ltl { .. } => {
                format!("({text})")
            }
            _ if text.starts_with("not ") => format!("({text})"),
            _ => text.clone(),
        }
    }

    fn not(&mut self, p: Part) -> Part {
        self.add(Form::Not(p.0), format!("!{}", self.operand(&p)))
    }

    fn and(&mut self, p: Part, q: Part) -> Part {
        let list = self.typer.tree.add_list(&[p.0, q.0]);
        self.add(Form::And(list), format!("{} & {}", self.operand(&p), self.operand(&q)))
    }

    fn implies(&mut self, p: Part, q: Part) -> Part {
        self.add(Form::Binary(Operator::Implies, p.0, q.0), format!("{} -> {}", self.operand(&p), self.operand(&q)))
    }

    fn whenever(&mut self, premise: Part, conclusion: Part) -> Part {
        let implication = self.implies(premise, conclusion);
        self.temporal(Quantifier::All, Tense::Always, None, implication)
    }

    /// No run comes to `early` while `first` has not yet held.
    fn not_before(&mut self, early: Part, first: Part) -> Part {
        let waiting = self.not(first);
        let broken = self.and(early, waiting.clone());
        let list = self.typer.tree.add_list(&[waiting.0, broken.0]);
        let text = format!("E [{} U {}]", waiting.1, self.operand(&broken));
        let run = self.add(Form::Ctl(Quantifier::Exists, Tense::Until, list), text);
        self.not(run)
    }

    fn temporal(&mut self, paths: Quantifier, tense: Tense, within: Option<i32>, p: Part) -> Part {
        let ends = within.into_iter().flat_map(|last| [0, last]);
        let mut terms = vec![p.0];
        terms.extend(ends.map(|end| self.typer.tree.add(Form::Integer(end.into()), self.span)));
        let who = if paths == Quantifier::All { 'A' } else { 'E' };
        let when = match tense {
            Tense::Next => 'X',
            Tense::Always => 'G',
            _ => 'F',
        };
        let operator = within.map_or(format!("{who}{when}"), |last| format!("{who}B{when} 0..{last}"));
        let list = self.typer.tree.add_list(&terms);
        self.add(Form::Ctl(paths, tense, list), format!("{operator} {}", self.operand(&p)))
    }
}

impl Vocabulary for RuleBuilder<'_> {
    fn syntax(&self) -> (&Tree, &Sources) {
        (&self.typer.tree, &self.typer.sources)
    }

    fn atom(&mut self, term: Term, _checked: bool) -> Option<Atom> {
        let condition = self.typer.of_kind(term, &Kind::Boolean)?.expression;
        let known = self.book.atoms.iter().position(|(known, _)| *known == condition);
        let number = known.unwrap_or_else(|| {
            self.book.atoms.push((condition, self.typer.text(term).to_owned()));
            self.book.atoms.len() - 1
        });
        Some(Atom::new(number as u32))
    }

    fn step_count(&mut self, term: Term) -> Option<i64> {
        match self.typer.tree.form(term) {
            Form::Integer(steps) => Some(steps),
            _ => self.typer.error("not-constant", term, "a number of ticks is needed here".into(), None),
        }
    }

    fn wants_premises(&self) -> bool {
        true
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        self.typer.errors.push(diagnostic);
    }
}
