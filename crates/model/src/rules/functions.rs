//! The functions of conditions and weights, and `in`.

use foreknow_runtime::Operation;
use foreknow_source::did_you_mean;

use super::Expression;
use super::typing::{Kind, LARGEST, Typed, Typer, negated, sum};
use crate::syntax::{Builtin, Form, Term};

const FUNCTIONS: [(&str, &str); 7] = [
    ("overlaps", "overlaps(self.depth, other.depth)"),
    ("rising", "rising(hunger, 20, 80)"),
    ("falling", "falling(distance, 2, 10)"),
    ("triangle", "triangle(distance, 2, 5, 10)"),
    ("trapezoid", "trapezoid(distance, 2, 4, 6, 10)"),
    ("curve", "curve(distance, 0, 1, 5, 0.8, 20, 0)"),
    ("power", "power(rising(hunger, 20, 80), 2)"),
];
const MOST_POINTS: usize = 32;
const HIGHEST_POWER: f64 = 8.0;

impl Typer<'_> {
    pub(super) fn builtin(&mut self, term: Term, builtin: Builtin, arguments: &[Term]) -> Option<Typed> {
        match (builtin, arguments) {
            (Builtin::Min, &[a, b]) => self.arithmetic(Operation::Min, a, b),
            (Builtin::Max, &[a, b]) => self.arithmetic(Operation::Max, a, b),
            (Builtin::Abs, &[a]) => {
                let value = self.of_kind(a, &Kind::Integer)?;
                let mut absolute = Typed::apply(Operation::Max, vec![negated(value.clone()), value], Kind::Integer);
                absolute.bounds.0 = absolute.bounds.0.max(0.0);
                Some(absolute)
            }
            (Builtin::Count, _) if self.scope.agents("").is_some() => {
                let number = |number: f64| Typed::constant(number, Kind::Integer);
                let one_if =
                    |holds| Typed::apply(Operation::Choose, vec![holds, number(1.0), number(0.0)], Kind::Integer);
                Some(sum(self.of_each_agent(term, "count", arguments)?.into_iter().map(one_if).collect()))
            }
            (Builtin::Min | Builtin::Max | Builtin::Abs, _) => {
                self.error("arguments", term, "`min` and `max` take two numbers, and `abs` takes one".into(), None)
            }
            _ => self.unsupported(term),
        }
    }

    pub(super) fn call(&mut self, term: Term, function: &str, arguments: &[Term]) -> Option<Typed> {
        match (function, arguments) {
            ("overlaps", &[a, b]) => {
                let [low, high] = self.ends(a, None)?;
                let [other_low, other_high] = self.ends(b, None)?;
                self.both_ordered([low, other_high], [other_low, high])
            }
            ("rising", &[x, low, high]) => self.slope(Operation::Rising, x, low, high),
            ("falling", &[x, low, high]) => self.slope(Operation::Falling, x, low, high),
            ("triangle", &[x, a, b, d]) => self.hill(x, [a, b, b, d]),
            ("trapezoid", &[x, a, b, c, d]) => self.hill(x, [a, b, c, d]),
            ("curve", &[x, ref points @ ..]) if points.len() >= 4 && points.len() % 2 == 0 => self.curve(x, points),
            ("power", &[base, exponent]) => self.power(base, exponent),
            ("any" | "all", _) if self.scope.agents("").is_some() => {
                let operation = if function == "any" { Operation::Or } else { Operation::And };
                Some(Typed::apply(operation, self.of_each_agent(term, function, arguments)?, Kind::Boolean))
            }
            (_, &[node, condition]) if self.scope.sites(function, "").is_some() => {
                self.call_with_ports(function, node, condition)
            }
            _ => {
                if let Some((_, usage)) = FUNCTIONS.iter().find(|&&(known, _)| known == function) {
                    return self.error("arguments", term, format!("`{function}` is called as in `{usage}`"), None);
                }
                let argument = self.path(arguments[0]).filter(|_| arguments.len() == 1);
                match (self.scope.call(function, argument.as_deref().unwrap_or_default()), argument) {
                    (None, _) => {
                        let ours = || did_you_mean(function, FUNCTIONS.map(|(known, _)| known));
                        let hint = self.suggest(function).or_else(ours);
                        self.error("undeclared-name", term, format!("there is no function `{function}`"), hint)
                    }
                    (_, None) => self.error("arguments", term, format!("`{function}` takes one name"), None),
                    (Some(Ok(typed)), _) => Some(typed),
                    (Some(Err((message, hint))), _) => self.error("undeclared-name", arguments[0], message, hint),
                }
            }
        }
    }

    /// The condition of a call such as `any(guard, ammo = 0)`, for each of those agents.
    fn of_each_agent(&mut self, term: Term, function: &str, arguments: &[Term]) -> Option<Vec<Typed>> {
        let (&[group, condition], Some(name)) = (arguments, arguments.first().and_then(|&group| self.path(group)))
        else {
            return self.error(
                "arguments",
                term,
                format!("`{function}` is called as in `{function}(guard, ammo = 0)`"),
                None,
            );
        };
        let agents = match self.scope.agents(&name)? {
            Ok(agents) => agents,
            Err((message, hint)) => return self.error("undeclared-name", group, message, hint),
        };
        let mut conditions = Vec::new();
        let mut size = 0;
        for agent in agents {
            self.scope.enter_agent(agent);
            let holds = self.of_kind(condition, &Kind::Boolean);
            self.scope.leave_agent();
            size += holds.as_ref()?.size();
            if size > LARGEST {
                return self.error("too-large", term, format!("this is over {LARGEST} long, for all its agents"), None);
            }
            conditions.extend(holds);
        }
        Some(conditions)
    }

    /// A call such as `ticked(Shoot, target = player)`, which holds if it does of any one node.
    fn call_with_ports(&mut self, function: &str, node: Term, condition: Term) -> Option<Typed> {
        let Some(name) = self.path(node) else {
            return self.error("arguments", node, format!("`{function}` takes the name of a node first"), None);
        };
        let sites = match self.scope.sites(function, &name)? {
            Ok(sites) => sites,
            Err((message, hint)) => return self.error("undeclared-name", node, message, hint),
        };
        let mut alternatives = Vec::new();
        for &site in &sites {
            let earlier_errors = self.errors.len();
            self.scope.enter_site(site, &sites);
            let holds = self.of_kind(condition, &Kind::Boolean);
            match self.scope.leave_site(function, site, holds) {
                Some(Ok(typed)) => alternatives.push(typed),
                Some(Err(_)) if self.errors.len() > earlier_errors => return None,
                Some(Err(message)) => return self.error("misplaced-name", condition, message, None),
                None => self.errors.truncate(earlier_errors),
            }
        }
        if alternatives.is_empty() && !sites.is_empty() {
            return self.error("undeclared-name", condition, format!("no `{name}` has all of these ports"), None);
        }
        Some(Typed::apply(Operation::Or, alternatives, Kind::Boolean))
    }

    fn fixed(&mut self, term: Term) -> Option<f64> {
        match self.number(term)? {
            (_, Typed { expression: Expression::Constant(number), .. }) => Some(number),
            _ => self.error("not-constant", term, "a fixed number is needed here".into(), None),
        }
    }

    /// Straight lines through points, each given as its `x` and its `y`. It is level before the first and after the last.
    fn curve(&mut self, x: Term, coordinates: &[Term]) -> Option<Typed> {
        if let Some(&extra) = coordinates.get(2 * MOST_POINTS) {
            return self.error("too-large", extra, format!("a curve has at most {MOST_POINTS} points"), None);
        }
        let (_, x) = self.number(x)?;
        let mut points: Vec<(f64, f64)> = Vec::new();
        for pair in coordinates.chunks_exact(2) {
            let (at, height) = (self.fixed(pair[0])?, self.fixed(pair[1])?);
            if points.last().is_some_and(|&(before, _)| at <= before) {
                let hint = "give each point as its x and its y, from left to right".to_owned();
                return self.error("empty-range", pair[0], "this is not above the x before it".into(), Some(hint));
            } else if height < 0.0 {
                return self.error("type-mismatch", pair[1], "a weight or a degree cannot be below 0".into(), None);
            }
            points.push((at, height));
        }
        let fixed = |number: f64| Typed::constant(number, Kind::Degree);
        let mut rest = None;
        for pair in points.windows(2).rev() {
            let [(left, from), (right, to)] = [pair[0], pair[1]];
            let direction = if to > from { Operation::Rising } else { Operation::Falling };
            let slope = Typed::apply(direction, vec![x.clone(), fixed(left), fixed(right)], Kind::Degree);
            let rise = Typed::apply(Operation::Multiply, vec![fixed((to - from).abs()), slope], Kind::Degree);
            let line = Typed::apply(Operation::Add, vec![fixed(from.min(to)), rise], Kind::Degree);
            let is_here = Typed::apply(Operation::AtMost, vec![x.clone(), fixed(right)], Kind::Boolean);
            rest = Some(match rest {
                Some(rest) => Typed::apply(Operation::Choose, vec![is_here, line, rest], Kind::Degree),
                None => line,
            });
        }
        rest
    }

    fn power(&mut self, base: Term, exponent: Term) -> Option<Typed> {
        let degree = self.value(base).and_then(|typed| self.as_degree(base, typed))?;
        let times = self.fixed(exponent)?;
        if times.fract() != 0.0 || !(1.0..=HIGHEST_POWER).contains(&times) {
            let hint = "`curve` makes any other shape".to_owned();
            return self.error(
                "arguments",
                exponent,
                format!("a power is whole, from 1 to {HIGHEST_POWER}"),
                Some(hint),
            );
        }
        let factors = std::iter::repeat_n(degree, times as usize);
        factors.reduce(|product, factor| Typed::apply(Operation::Multiply, vec![product, factor], Kind::Degree))
    }

    /// `subject in {a, b}`, `subject in 2..4`, or `subject in self.depth`.
    pub(super) fn member(&mut self, subject: Term, set: Term) -> Option<Typed> {
        if let Form::Set(list) = self.tree.form(set) {
            let value = self.value(subject)?;
            let elements = self.tree.terms(list);
            let equal = |element| {
                let other = self.beside(element, &value)?;
                self.compare(Operation::Equal, (subject, value.clone()), (element, other))
            };
            let tests: Vec<_> = elements.into_iter().map(equal).collect();
            return Some(Typed::apply(Operation::Or, tests.into_iter().collect::<Option<_>>()?, Kind::Boolean));
        }
        // A grade such as `D2` is read in the light of the range that it is looked for in.
        let is_grade = self.path(subject).is_some_and(|name| !self.is_range(&name) && self.scope.name(&name).is_none());
        let (inner, outer) = if is_grade {
            let outer = self.ends(set, None)?;
            (self.ends(subject, Some(&outer[0].1))?, outer)
        } else {
            let inner = self.ends(subject, None)?;
            let outer = self.ends(set, Some(&inner[0].1))?;
            (inner, outer)
        };
        let [low, high] = inner;
        let [outer_low, outer_high] = outer;
        self.both_ordered([outer_low, low], [high, outer_high])
    }

    fn both_ordered(&mut self, [a, b]: [(Term, Typed); 2], [c, d]: [(Term, Typed); 2]) -> Option<Typed> {
        let tests = vec![self.compare(Operation::AtMost, a, b)?, self.compare(Operation::AtMost, c, d)?];
        Some(Typed::apply(Operation::And, tests, Kind::Boolean))
    }

    fn is_range(&mut self, name: &str) -> bool {
        matches!(self.scope.name(&format!("{name}.min")), Some(Ok(_)))
    }

    /// The two ends of a range, of a name that has `.min` and `.max`, or of a single number.
    fn ends(&mut self, term: Term, like: Option<&Typed>) -> Option<[(Term, Typed); 2]> {
        if let Some(name) = self.path(term).filter(|name| self.is_range(name)) {
            let mut end = |end| Some((term, self.scope.name(&format!("{name}.{end}"))?.ok()?));
            return Some([end("min")?, end("max")?]);
        }
        let (low, high) = if let Form::Range(low, high) = self.tree.form(term) { (low, high) } else { (term, term) };
        let mut end = |end| Some((end, if let Some(like) = like { self.beside(end, like) } else { self.value(end) }?));
        Some([end(low)?, end(high)?])
    }

    fn number(&mut self, term: Term) -> Option<(Term, Typed)> {
        let typed = self.value(term)?;
        match typed.kind {
            Kind::Integer | Kind::Float => Some((term, typed)),
            _ => self.mismatch(term, &typed.kind, "a number"),
        }
    }

    fn slope(&mut self, operation: Operation, x: Term, low: Term, high: Term) -> Option<Typed> {
        let x = self.number(x)?;
        let low = self.number(low)?;
        let high = self.number(high)?;
        for end in [&low, &high] {
            if end.1.is_free_float() {
                return self.mismatch(end.0, &end.1.kind, "a whole or fixed number");
            }
            self.can_cut(&x.1, end)?;
        }
        let (least, _) = low.1.bounds;
        let (_, most) = high.1.bounds;
        if least > most {
            let hint = "the numbers go from low to high, also in `falling`".to_owned();
            return self.error("empty-range", high.0, "this is below the number before it".into(), Some(hint));
        }
        Some(Typed::apply(operation, vec![x.1, low.1, high.1], Kind::Degree))
    }

    fn hill(&mut self, x: Term, [a, b, c, d]: [Term; 4]) -> Option<Typed> {
        let sides = vec![self.slope(Operation::Rising, x, a, b)?, self.slope(Operation::Falling, x, c, d)?];
        let sloped = Typed::apply(Operation::Min, sides, Kind::Degree);
        let [x, a, b, c, d] = [self.number(x)?, self.number(a)?, self.number(b)?, self.number(c)?, self.number(d)?];
        let may_be_vertical = |(_, low): &(Term, Typed), (_, high): &(Term, Typed)| low.bounds.1 >= high.bounds.0;
        if !may_be_vertical(&a, &b) && !may_be_vertical(&c, &d) {
            return Some(sloped);
        }
        // A slope without width is 0 at its one point, but the top of a hill takes in both its ends.
        let is_on_top = self.both_ordered([b, x.clone()], [x, c])?;
        Some(Typed::apply(Operation::Choose, vec![is_on_top, Typed::constant(1.0, Kind::Degree), sloped], Kind::Degree))
    }
}
