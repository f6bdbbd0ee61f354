//! Random machine files that use every feature.

use rand::Rng;
use rand::seq::IndexedRandom;
use rand_pcg::Pcg64;

pub(crate) struct Generator {
    pub(crate) rng: Pcg64,
    states: Vec<String>,
    has_attributes: bool,
}

const DECLARATIONS: &str = r#"
events = ["bang", "call"]
[facts]
seen = "bool"
health = { min = 0, max = 40 }
level = { min = -1, max = 2 }
range = "float"
weather = ["sun", "rain", "snow"]
[variables]
count = { min = 0, max = 2 }
angry = { type = "bool", initial = true }
last = ["sun", "rain", "snow"]
"#;

const ATTRIBUTES: &str = r#"
[attributes]
size = { min = 1, max = 3 }
band = { min = 1, max = 3, range = true }
kind = ["cat", "dog"]
[relations]
fears = "other.size > self.size & overlaps(self.band, other.band)"
"#;

impl Generator {
    pub(crate) fn new(seed: u64) -> Self {
        Self { rng: rand::SeedableRng::seed_from_u64(seed), states: Vec::new(), has_attributes: false }
    }

    fn pick(&mut self, items: &[&str]) -> String {
        items.choose(&mut self.rng).unwrap().to_string()
    }

    fn state(&mut self) -> String {
        self.states.choose(&mut self.rng).unwrap().clone()
    }

    fn condition(&mut self, depth: u32, is_rule: bool) -> String {
        let compare = self.pick(&["<", "<=", "=", "!=", ">", ">="]);
        match self.rng.random_range(0..if depth == 0 { 8 } else { 12 }) {
            0 => self.pick(&["seen", "angry", "bang", "weather = rain", "last = weather", "last in {sun, snow}"]),
            1 => format!("health {compare} {}", self.pick(&["0", "10", "10.5", "40"])),
            2 => format!("range {compare} {}", self.pick(&["-1", "2.5", "count"])),
            3 => format!(
                "count {compare} {}",
                self.pick(&["1", "level", "level * level - 1", "abs(level) mod 2", "level / 2"])
            ),
            4 if self.has_attributes => self.pick(&[
                "fears",
                "other.fears",
                "self.kind = other.kind",
                "other.kind = dog",
                "self.size > count",
                "2 in self.band",
            ]),
            5 if is_rule => format!("{}({})", self.pick(&["entered", "exited"]), self.state()),
            6 if is_rule => self.pick(&["did(wave)", "call"]),
            4..8 => self.state(),
            8 => format!("!({})", self.condition(depth - 1, is_rule)),
            _ => {
                let [a, b] = [0, 1].map(|_| self.condition(depth - 1, is_rule));
                format!("({a}) {} ({b})", self.pick(&["&", "&", "|", "->", "xor"]))
            }
        }
    }

    fn assignment(&mut self) -> String {
        let sets = [
            "count = \"count + 1\"",
            "count = \"level\"",
            "angry = \"!angry\"",
            "last = \"weather\"",
            "count = 0, angry = \"count > 0\"",
        ];
        format!("set = {{ {} }}", self.pick(&sets))
    }

    fn transitions(&mut self, most: u32) -> String {
        let mut lines = String::new();
        for _ in 0..self.rng.random_range(0..=most) {
            let first =
                if self.rng.random_ratio(5, 6) { format!("to = \"{}\"", self.state()) } else { "do = \"wave\"".into() };
            let weights = [
                "1",
                "0",
                "level",
                "falling(range, 1, 4)",
                "triangle(health, 5, 10, 20) * count",
                "seen ? 0.5 : 0",
                "range",
            ];
            let optional = [
                (60, format!("when = \"{}\"", self.condition(1, false))),
                (20, format!("on = {}", self.pick(&["\"bang\"", "[\"bang\", \"call\"]"]))),
                (20, format!("after = {}", self.rng.random_range(1..4))),
                (20, format!("priority = {}", self.rng.random_range(-1..2))),
                (35, format!("weight = \"{}\"", self.pick(&weights))),
                (30, self.assignment()),
            ];
            let kept = optional.into_iter().filter(|key| self.rng.random_ratio(key.0, 100)).map(|key| key.1);
            lines += &format!("  {{ {} }},\n", Vec::from_iter([first].into_iter().chain(kept)).join(", "));
        }
        format!("transitions = [\n{lines}]\n")
    }

    fn rule(&mut self) -> String {
        let forms = [
            "never = P",
            "always = P",
            "possible = P",
            "always_possible = P",
            "eventually = P",
            "eventually = P; within = 2",
            "whenever = P; then = Q",
            "whenever = P; then = Q; within = 1",
            "whenever = P; next = Q",
            "whenever = P; possible = Q",
            "whenever = P; never = Q; until = R",
            "allow = P; only_after = Q",
            "allow = P; only_after = Q; since = R",
            "given = P; possible = Q",
            "ctl = 'EG P | A [Q U R]'",
            "ltl = 'G F P -> F G Q'",
            "ltl = 'G (P -> Y Q | (Q S R))'",
        ];
        let mut rule = self.pick(&forms);
        let [open, close] = if rule.contains('\'') { ["(", ")"] } else { ["\"", "\""] };
        let parts = [0, 1, 2].map(|_| format!("{open}{}{close}", self.condition(1, true)));
        rule = rule.chars().map(|c| "PQR".find(c).map_or(c.into(), |at| parts[at].clone())).collect();
        format!("[[rule]]\n{}\n", rule.replace("; ", "\n"))
    }

    pub(crate) fn machine(&mut self) -> String {
        let mut paths: Vec<String> = Vec::new();
        for number in 0..self.rng.random_range(1..7) {
            let parent = paths
                .choose(&mut self.rng)
                .filter(|_| self.rng.random_bool(0.4))
                .map_or(String::new(), |path| format!("{path}."));
            paths.push(format!("{parent}states.S{number}"));
            self.states.push(format!("S{number}"));
        }
        self.has_attributes = self.rng.random_bool(0.5);
        let mut text =
            format!("format = 1\nkeeps_other = {}\n{}{DECLARATIONS}", self.rng.random_bool(0.3), self.transitions(1));
        if self.has_attributes {
            text += ATTRIBUTES;
            for npc in 0..self.rng.random_range(0..5) {
                let size = self.rng.random_range(1..4);
                let band = self.pick(&["1", "1~2", "3", "2~3"]);
                let kind = self.pick(&["cat", "dog"]);
                text += &format!("[npcs.npc{npc}]\nsize = {size}\nband = \"{band}\"\nkind = \"{kind}\"\n");
            }
        }
        for (number, path) in paths.iter().enumerate() {
            let set = if self.rng.random_bool(0.3) { self.assignment() } else { String::new() };
            let command = if number == 0 { self.pick(&["enter = \"wave\"", "exit = \"wave\""]) } else { String::new() };
            text += &format!("[{path}]\n{set}\n{command}\n{}", self.transitions(3));
        }
        (0..5).fold(text, |text, _| text + &self.rule())
    }
}
