//! Random SMV models over small integer variables, as trees that can be printed and evaluated.

use std::fmt;

use rand::Rng;
use rand::seq::IndexedRandom;
use rand_pcg::Pcg32;

#[derive(Clone, Debug)]
pub(crate) enum Expr {
    Number(i64),
    Truth,
    Now(usize),
    Next(usize),
    Input(usize),
    Define(usize),
    Not(Box<Expr>),
    /// Two or more operands with one operator between them.
    Chain(&'static str, Vec<Expr>),
    /// The last guard is `Truth`.
    Case(Vec<(Expr, Expr)>),
    /// `(e mod n + n) mod n`
    Modulo(Box<Expr>, i64),
    Set(Vec<Expr>),
}

/// The values of a state, the inputs and the next state.
#[derive(Clone, Copy)]
pub(crate) struct Step<'a>(pub(crate) &'a [i64], pub(crate) &'a [i64], pub(crate) &'a [i64]);

#[derive(Default)]
pub(crate) struct Sketch {
    /// Each variable and each input runs from 0 to below its size.
    pub(crate) sizes: Vec<i64>,
    pub(crate) inputs: Vec<i64>,
    defines: Vec<Expr>,
    pub(crate) inits: Vec<(usize, Expr)>,
    pub(crate) nexts: Vec<(usize, Expr)>,
    pub(crate) invars: Vec<Expr>,
    pub(crate) transitions: Vec<Expr>,
    pub(crate) justice: Vec<Expr>,
}

/// What an expression may read besides the state: inputs, and the next value of this many variables.
#[derive(Clone, Copy)]
struct Reach(bool, usize);

const STATE: Reach = Reach(false, 0);

impl Sketch {
    pub(crate) fn random(rng: &mut Pcg32) -> Self {
        let shapes: [&[i64]; 6] = [&[11], &[2, 2, 2], &[3, 4], &[2, 10], &[2, 3, 3], &[1, 5, 2]];
        let inputs = (0..rng.random_range(0..3)).map(|_| rng.random_range(2..4)).collect();
        let mut sketch = Self { sizes: shapes.choose(rng).unwrap().to_vec(), inputs, ..Self::default() };
        for _ in 0..rng.random_range(0..3) {
            sketch.defines.push(sketch.number(rng, 3, STATE));
        }
        for (variable, size) in sketch.sizes.clone().into_iter().enumerate() {
            if rng.random_bool(0.85) {
                sketch.inits.push((variable, Expr::Number(rng.random_range(0..size))));
            }
            if rng.random_bool(0.7) {
                sketch.nexts.push((variable, sketch.assigned(rng, variable)));
            }
        }
        let anything = Reach(true, sketch.sizes.len());
        for _ in 0..*[0, 0, 1, 1, 2].choose(rng).unwrap() {
            let alternatives = (0..rng.random_range(2..4)).map(|_| sketch.boolean(rng, 2, anything)).collect();
            sketch.transitions.push(if rng.random_bool(0.4) {
                sketch.table(rng, anything)
            } else {
                Expr::Chain("|", alternatives)
            });
        }
        if rng.random_bool(0.2) {
            sketch.invars.push(sketch.invariant(rng, false));
        }
        for _ in 0..*[0, 0, 0, 1, 2, 9].choose(rng).unwrap() {
            sketch.justice.push(sketch.boolean(rng, 0, Reach(true, 0)));
        }
        sketch
    }

    pub(crate) fn condition(&self, rng: &mut Pcg32) -> Expr {
        self.boolean(rng, 1, STATE)
    }

    /// A condition that mostly holds.
    pub(crate) fn invariant(&self, rng: &mut Pcg32, on_steps: bool) -> Expr {
        let reach = if on_steps { Reach(true, self.sizes.len()) } else { STATE };
        Expr::Chain("|", vec![self.boolean(rng, 1, reach), self.boolean(rng, 1, reach)])
    }

    fn assigned(&self, rng: &mut Pcg32, variable: usize) -> Expr {
        let reach = Reach(true, variable);
        let one = |rng: &mut Pcg32| {
            let sum = Expr::Chain("+", vec![Expr::Now(variable), self.number(rng, 1, reach)]);
            Expr::Modulo(Box::new(sum), self.sizes[variable])
        };
        let value = |rng: &mut Pcg32| {
            if rng.random_bool(0.3) { Expr::Set(vec![one(rng), one(rng), one(rng)]) } else { one(rng) }
        };
        if rng.random_bool(0.3) { value(rng) } else { self.case(rng, reach, &value) }
    }

    fn case(&self, rng: &mut Pcg32, reach: Reach, value: &dyn Fn(&mut Pcg32) -> Expr) -> Expr {
        let count = *[1, 2, 7].choose(rng).unwrap();
        let subject = self.variable(rng, reach);
        let guard = |rng: &mut Pcg32| match rng.random_range(0..8) {
            0 => self.boolean(rng, 0, reach),
            1 | 2 => Expr::Chain("&", vec![key(rng, &subject), self.boolean(rng, 0, reach)]),
            _ => key(rng, &subject),
        };
        Expr::Case(
            (0..=count).map(|index| (if index < count { guard(rng) } else { Expr::Truth }, value(rng))).collect(),
        )
    }

    /// A long disjunction, or conjunction of implications, keyed on one variable.
    fn table(&self, rng: &mut Pcg32, reach: Reach) -> Expr {
        let subject = self.variable(rng, reach);
        let (outer, inner) = *[("|", "&"), ("&", "->")].choose(rng).unwrap();
        let rows = (0..rng.random_range(8..14))
            .map(|_| Expr::Chain(inner, vec![key(rng, &subject), self.boolean(rng, 1, reach)]));
        Expr::Chain(outer, rows.collect())
    }

    fn variable(&self, rng: &mut Pcg32, Reach(inputs, nexts): Reach) -> Expr {
        match rng.random_range(0..5) {
            0 if inputs && !self.inputs.is_empty() => Expr::Input(rng.random_range(0..self.inputs.len())),
            1 | 2 if nexts > 0 => Expr::Next(rng.random_range(0..nexts)),
            _ => Expr::Now(rng.random_range(0..self.sizes.len())),
        }
    }

    fn number(&self, rng: &mut Pcg32, depth: u32, reach: Reach) -> Expr {
        match rng.random_range(0..if depth == 0 { 5 } else { 9 }) {
            0 => Expr::Number(rng.random_range(-1..4)),
            1 if !self.defines.is_empty() => Expr::Define(rng.random_range(0..self.defines.len())),
            1..5 => self.variable(rng, reach),
            5 => self.case(rng, reach, &|rng| self.number(rng, depth - 1, reach)),
            _ => Expr::Chain(
                ["+", "-"].choose(rng).unwrap(),
                (0..2).map(|_| self.number(rng, depth - 1, reach)).collect(),
            ),
        }
    }

    fn boolean(&self, rng: &mut Pcg32, depth: u32, reach: Reach) -> Expr {
        match rng.random_range(0..if depth == 0 { 3 } else { 9 }) {
            0..3 => {
                let sides = vec![self.variable(rng, reach), self.number(rng, depth.min(1), reach)];
                Expr::Chain(["=", "=", "!=", "<", ">="].choose(rng).unwrap(), sides)
            }
            3 => Expr::Chain(
                ["=", "<"].choose(rng).unwrap(),
                vec![self.number(rng, 1, reach), self.number(rng, 0, reach)],
            ),
            4 => Expr::Not(Box::new(self.boolean(rng, depth - 1, reach))),
            5 if depth > 1 => self.case(rng, reach, &|rng| self.boolean(rng, depth - 1, reach)),
            _ => {
                let operator = ["&", "&", "|", "->", "<->", "xor"].choose(rng).unwrap();
                Expr::Chain(operator, (0..2).map(|_| self.boolean(rng, depth - 1, reach)).collect())
            }
        }
    }

    /// Whether `value` is one of those that `expr` allows.
    pub(crate) fn allows(&self, expr: &Expr, value: i64, step: Step) -> bool {
        match expr {
            Expr::Set(members) => members.iter().any(|member| self.allows(member, value, step)),
            Expr::Case(branches) => self.allows(self.taken(branches, step), value, step),
            _ => self.value(expr, step) == value,
        }
    }

    fn taken<'a>(&self, branches: &'a [(Expr, Expr)], step: Step) -> &'a Expr {
        &branches.iter().find(|(guard, _)| self.value(guard, step) == 1).unwrap().1
    }

    pub(crate) fn value(&self, expr: &Expr, step: Step) -> i64 {
        match expr {
            Expr::Number(value) => *value,
            Expr::Truth => 1,
            Expr::Now(index) => step.0[*index],
            Expr::Input(index) => step.1[*index],
            Expr::Next(index) => step.2[*index],
            Expr::Define(index) => self.value(&self.defines[*index], step),
            Expr::Not(operand) => 1 - self.value(operand, step),
            Expr::Case(branches) => self.value(self.taken(branches, step), step),
            Expr::Modulo(operand, size) => self.value(operand, step).rem_euclid(*size),
            Expr::Chain(operator, operands) => {
                operands.iter().map(|operand| self.value(operand, step)).reduce(|a, b| apply(operator, a, b)).unwrap()
            }
            Expr::Set(_) => unreachable!("a set has no one value"),
        }
    }
}

fn key(rng: &mut Pcg32, subject: &Expr) -> Expr {
    Expr::Chain(
        ["=", "=", "=", "=", "<", "!="].choose(rng).unwrap(),
        vec![subject.clone(), Expr::Number(rng.random_range(0..6))],
    )
}

pub(crate) fn apply(operator: &str, a: i64, b: i64) -> i64 {
    match operator {
        "+" => a + b,
        "-" => a - b,
        "&" => a & b,
        "|" => a | b,
        "=" | "<->" => i64::from(a == b),
        "!=" | "xor" => i64::from(a != b),
        "<" => i64::from(a < b),
        ">=" => i64::from(a >= b),
        "->" => i64::from(a <= b),
        _ => unreachable!("no operator {operator}"),
    }
}

impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let joined =
            |operands: &[Expr], between: &str| operands.iter().map(Expr::to_string).collect::<Vec<_>>().join(between);
        match self {
            Self::Number(value) => write!(f, "({value})"),
            Self::Truth => write!(f, "TRUE"),
            Self::Now(index) => write!(f, "v{index}"),
            Self::Next(index) => write!(f, "next(v{index})"),
            Self::Input(index) => write!(f, "i{index}"),
            Self::Define(index) => write!(f, "d{index}"),
            Self::Not(operand) => write!(f, "!{operand}"),
            Self::Chain(operator, operands) => write!(f, "({})", joined(operands, &format!(" {operator} "))),
            Self::Modulo(operand, size) => write!(f, "(({operand} mod {size} + {size}) mod {size})"),
            Self::Set(members) => write!(f, "{{{}}}", joined(members, ", ")),
            Self::Case(branches) => {
                write!(f, "case ")?;
                branches.iter().try_for_each(|(guard, value)| write!(f, "{guard} : {value}; "))?;
                write!(f, "esac")
            }
        }
    }
}

impl fmt::Display for Sketch {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "MODULE main")?;
        self.sizes.iter().enumerate().try_for_each(|(index, size)| writeln!(f, "VAR v{index} : 0..{};", size - 1))?;
        self.inputs.iter().enumerate().try_for_each(|(index, size)| writeln!(f, "IVAR i{index} : 0..{};", size - 1))?;
        self.defines.iter().enumerate().try_for_each(|(index, body)| writeln!(f, "DEFINE d{index} := {body};"))?;
        self.inits.iter().try_for_each(|(index, value)| writeln!(f, "ASSIGN init(v{index}) := {value};"))?;
        self.nexts.iter().try_for_each(|(index, value)| writeln!(f, "ASSIGN next(v{index}) := {value};"))?;
        let sections = [("INVAR", &self.invars), ("TRANS", &self.transitions), ("FAIRNESS", &self.justice)];
        sections
            .iter()
            .try_for_each(|(section, list)| list.iter().try_for_each(|holds| writeln!(f, "{section} {holds}")))
    }
}
