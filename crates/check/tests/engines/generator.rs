//! Random SMV models as text: with words, enums, processes, dead ends, fairness and every kind of spec.

use rand::Rng;
use rand::seq::IndexedRandom;
use rand_pcg::Pcg64;

pub(crate) struct Generator {
    rng: Pcg64,
    /// Whether an expression may read the inputs.
    on_steps: bool,
    has_derived: bool,
}

const DECLARATIONS: &str =
    "VAR a : boolean; b : boolean; n : -1..2; e : {red, green, blue}; w : unsigned word[2]; d : 0..2;
IVAR i : boolean; j : 0..2;
";

impl Generator {
    /// The model of `seed`, and the number of its specs.
    pub(crate) fn text(seed: u64) -> (String, usize) {
        let (body, specs) = Self::new(seed).model();
        (format!("-- seed {seed}\n{body}{}\n", specs.join("\n")), specs.len())
    }

    fn new(seed: u64) -> Self {
        Self { rng: rand::SeedableRng::seed_from_u64(seed), on_steps: false, has_derived: false }
    }

    fn pick(&mut self, items: &[&str]) -> String {
        items.choose(&mut self.rng).unwrap().to_string()
    }

    fn number(&mut self, depth: u32) -> String {
        match self.rng.random_range(0..if depth == 0 { 4 } else { 8 }) {
            0 if self.on_steps => "j".into(),
            1 if self.has_derived => "d".into(),
            0..4 => self.pick(&["n", "n", "n", "0", "1", "2", "toint(a)", "toint(w)"]),
            4 => format!("({} ? {} : {})", self.condition(0), self.number(depth - 1), self.number(depth - 1)),
            5 => format!(
                "({} {} {})",
                self.number(depth - 1),
                self.pick(&["/", "mod"]),
                self.pick(&["2", "(-3)", "(n + 2)"])
            ),
            _ => format!("({} {} {})", self.number(depth - 1), self.pick(&["+", "-", "*"]), self.number(depth - 1)),
        }
    }

    fn word(&mut self) -> String {
        let words = [
            "w",
            "0ub2_01",
            "(w + 0ub2_01)",
            "(w * w)",
            "(!w)",
            "(w << 1)",
            "(w xor (word1(a) :: word1(b)))",
            "unsigned(signed(w) >> 1)",
            "(0ub2_11 / (w | 0ub2_01))",
        ];
        self.pick(&words)
    }

    fn condition(&mut self, depth: u32) -> String {
        let compare = self.pick(&["=", "!=", "<", ">="]);
        match self.rng.random_range(0..if depth == 0 { 6 } else { 10 }) {
            0 if self.on_steps => "i".into(),
            0..3 => self.pick(&["a", "b", "!a", "!b", "(e = red)", "(e in {green, blue})"]),
            3 => format!("(w {compare} {})", self.word()),
            4 | 5 => format!("({} {compare} {})", self.number(depth), self.number(0)),
            _ => format!(
                "({} {} {})",
                self.condition(depth - 1),
                self.pick(&["&", "|", "|", "->", "xor"]),
                self.condition(depth - 1)
            ),
        }
    }

    fn value(&mut self, variable: &str, depth: u32) -> String {
        match (self.rng.random_range(0..if depth == 0 { 1 } else { 4 }), variable) {
            (1, "a" | "b" | "n" | "e") => format!("({} union {})", self.value(variable, 0), self.value(variable, 0)),
            (2, _) => {
                format!("case {} : {}; TRUE : {variable}; esac", self.condition(1), self.value(variable, depth - 1))
            }
            (_, "a" | "b") => self.condition(1),
            (_, "n") => format!("(abs({}) mod 4 - 1)", self.number(1)),
            (_, "e") => self.pick(&["red", "blue", "(e = red ? green : red)"]),
            _ => self.word(),
        }
    }

    fn temporal(&mut self, depth: u32, unary: &[&str], binary: &[&str]) -> String {
        if depth == 0 {
            return self.condition(0);
        }
        let p = self.temporal(depth - 1, unary, binary);
        let q = self.temporal(depth / 2, unary, binary);
        match self.rng.random_range(0..8) {
            0 | 1 => format!("({p} {} {q})", self.pick(&["&", "|", "->", "<->"])),
            2 | 3 => self.pick(binary).replace('#', &p).replace('@', &q),
            _ => format!("({} {p})", self.pick(unary)),
        }
    }

    fn ctl(&mut self, depth: u32) -> String {
        let unary = ["!", "AG", "AG", "AF", "AX", "EG", "EF", "EX", "ABF 1..2", "EBG 0..2"];
        self.temporal(depth, &unary, &["A [# U @]", "E [# U @]"])
    }

    fn ltl(&mut self, depth: u32) -> String {
        let unary = ["!", "G", "G", "F", "F", "X", "Y", "Z", "O", "H", "G F", "F [1,2]", "H [0,2]"];
        self.temporal(depth, &unary, &["(# U @)", "(# V @)", "(# S @)", "(# T @)"])
    }

    fn assignments(&mut self, chance: f64) -> String {
        let assigned = Vec::from_iter(["a", "b", "n", "e", "w"].into_iter().filter(|_| self.rng.random_bool(chance)));
        assigned
            .into_iter()
            .map(|variable| format!("ASSIGN next({variable}) := {};\n", self.value(variable, 2)))
            .collect()
    }

    fn some(&mut self, counts: &[u32], line: impl Fn(&mut Self) -> String) -> String {
        (0..*counts.choose(&mut self.rng).unwrap()).map(|_| line(self) + "\n").collect()
    }

    /// The model, and its specs in the order in which they are checked.
    fn model(&mut self) -> (String, Vec<String>) {
        let mut text = format!("MODULE main\n{DECLARATIONS}");
        text += &format!("ASSIGN d := abs({}) mod 3{};\n", self.number(1), self.pick(&["", "", " union 1"]));
        self.has_derived = true;
        for first in [
            "ASSIGN init(a) := TRUE;",
            "ASSIGN init(b) := !a;",
            "ASSIGN init(n) := {0, 2};",
            "INIT e = blue",
            "ASSIGN init(w) := 0ub2_01;",
        ] {
            if self.rng.random_bool(0.8) {
                text += &format!("{first}\n");
            }
        }
        text += &self.some(&[0, 0, 0, 1], |it| format!("INVAR {} | {}", it.condition(1), it.condition(0)));
        text += &self.some(&[0, 0, 0, 1], |it| format!("INIT {} | {}", it.condition(0), it.condition(0)));
        let compassion =
            self.some(&[0, 0, 1, 2], |it| format!("COMPASSION ({}, {})", it.condition(0), it.condition(0)));
        let mut specs = Vec::from_iter((1..4).map(|depth| format!("SPEC {}", self.ctl(depth))));
        specs.push(format!("COMPUTE {} [{}, {}]", self.pick(&["MIN", "MAX"]), self.condition(0), self.ctl(1)));
        self.on_steps = true;
        specs.extend((1..4).map(|depth| format!("LTLSPEC {}", self.ltl(depth))));
        specs.push(format!("INVARSPEC {} | {}", self.condition(1), self.condition(1)));
        text += &self.some(&[0, 0, 1, 2], |it| format!("JUSTICE {}", it.condition(0)));
        text += &self.some(&[0, 0, 1], |it| {
            format!("TRANS {} | next({})", it.condition(1), it.pick(&["a", "n > 0", "d = 1", "FALSE"]))
        });
        text += &compassion;
        match self.rng.random_range(0..4) {
            0 => {
                text += "VAR p : process one(a, b, n, e, w, d, i, j); q : process two(a, b, n, e, w, d, i, j);\n";
                let module = |it: &mut Self, name| {
                    format!(
                        "MODULE {name}(a, b, n, e, w, d, i, j)\n{}{}\n",
                        it.assignments(0.5),
                        it.pick(&["", "FAIRNESS running"])
                    )
                };
                text = module(self, "one") + &module(self, "two") + &text;
            }
            1 => {
                let moves = [
                    ("n", "a & next(b) = b & next(e) = e & next(w) = w"),
                    ("w", "a & next(b) = b & next(e) = e & next(n) = n"),
                    ("e", "b & next(b) = a & next(n) = n & next(w) = w"),
                ];
                let moves = moves.map(|(name, rest)| {
                    format!("({} & next({name}) = {} & next(a) = {rest})", self.condition(0), self.value(name, 0))
                });
                text += &format!("TRANS {}\n", moves.join("\n | "));
            }
            _ => text += &self.assignments(0.85),
        }
        (if self.rng.random_bool(0.4) { text.replace("IVAR", "VAR") } else { text }, specs)
    }
}
