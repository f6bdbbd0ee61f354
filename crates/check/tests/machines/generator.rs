//! Random machine files that use every feature.

use rand::Rng;
use rand::seq::IndexedRandom;
use rand_pcg::Pcg64;

pub(crate) struct Generator {
    pub(crate) rng: Pcg64,
    states: Vec<String>,
    has_attributes: bool,
    /// Whether to use regions, history, real time and scores.
    is_statechart: bool,
    /// Whether to leave out the attributes, and what only chance decides.
    pub(crate) is_determined: bool,
    parents: Vec<Option<usize>>,
    is_parallel: Vec<bool>,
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
        Self {
            rng: rand::SeedableRng::seed_from_u64(seed),
            states: Vec::new(),
            has_attributes: false,
            is_statechart: seed % 2 == 1,
            is_determined: false,
            parents: Vec::new(),
            is_parallel: Vec::new(),
        }
    }

    fn lineage(&self, state: usize) -> Vec<usize> {
        std::iter::successors(Some(state), |&state| self.parents[state]).collect()
    }

    /// A state that is not in another region than `source`.
    fn target(&mut self, source: Option<usize>) -> String {
        let Some(source) = source.filter(|_| self.is_statechart) else { return self.state() };
        let can_reach = |&target: &usize| {
            let shared = self.lineage(source).into_iter().find(|outer| self.lineage(target).contains(outer));
            shared.is_none_or(|shared| !self.is_parallel[shared] || shared == source || shared == target)
        };
        let targets = Vec::from_iter((0..self.states.len()).filter(can_reach));
        self.states[*targets.choose(&mut self.rng).unwrap()].clone()
    }

    /// The keys of a statechart's transition.
    fn timing_and_score(&mut self) -> Vec<(u32, String)> {
        let timings = [
            "after = '7ms'",
            "after = 2",
            "on = 'call'",
            "on = 'bang', delay = 2",
            "on = ['bang', 'call'], delay = '6ms'",
            "after = '8ms', deviation = '3ms'",
            "on = 'call', delay = 2, deviation = 1",
        ];
        let degrees = [
            "score = 'falling(range, 0, 3)'",
            "score = 'rising(health, 0, 8) * count'",
            "score = 'seen ? 0.5 : level'",
            "score = 0.5",
            "weight = 'level'",
        ];
        let chance = usize::from(self.is_determined);
        vec![
            (45, self.pick(&timings[..timings.len() - 2 * chance])),
            (40, self.pick(&degrees[..degrees.len() - chance])),
        ]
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

    fn transitions(&mut self, source: Option<usize>, most: u32) -> String {
        let mut lines = String::new();
        for _ in 0..self.rng.random_range(0..=most) {
            let first = if self.rng.random_ratio(5, 6) {
                format!("to = \"{}\"", self.target(source))
            } else {
                "do = \"wave\"".into()
            };
            let weights = [
                "1",
                "0",
                "level",
                "falling(range, 1, 4)",
                "triangle(health, 5, 10, 20) * count",
                "seen ? 0.5 : 0",
                "range",
            ];
            let mut optional = vec![
                (60, format!("when = \"{}\"", self.condition(1, false))),
                (20, format!("on = {}", self.pick(&["\"bang\"", "[\"bang\", \"call\"]"]))),
                (20, format!("after = {}", self.rng.random_range(1..4))),
                (20, format!("priority = {}", self.rng.random_range(-1..2))),
                (35, format!("weight = \"{}\"", self.pick(&weights))),
                (30, self.assignment()),
            ];
            if self.is_statechart {
                optional.retain(|(_, key)| !["on ", "after", "weight"].iter().any(|start| key.starts_with(start)));
                optional.extend(self.timing_and_score());
            }
            let kept = optional.into_iter().filter(|key| self.rng.random_ratio(key.0, 100)).map(|key| key.1);
            lines += &format!("  {{ {} }},\n", Vec::from_iter([first].into_iter().chain(kept)).join(", "));
        }
        let has_hysteresis = lines.contains("score") && self.rng.random_bool(0.5);
        format!("{}transitions = [\n{lines}]\n", if has_hysteresis { "hysteresis = 0.25\n" } else { "" })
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
        let timed_forms = [
            "whenever = P; then = Q; within = \"11ms\"",
            "whenever = P; always = Q; within = \"6ms\"",
            "whenever = P; possible = Q; within = \"7ms\"",
            "possible = P; within = \"5ms\"",
            "always_possible = P; within = \"9ms\"",
        ];
        let is_timed = self.is_statechart && self.rng.random_bool(0.15);
        let mut rule = self.pick(if is_timed { &timed_forms } else { &forms });
        let [open, close] = if rule.contains('\'') { ["(", ")"] } else { ["\"", "\""] };
        let parts = [0, 1, 2].map(|_| format!("{open}{}{close}", self.condition(1, true)));
        rule = rule.chars().map(|c| "PQR".find(c).map_or(c.into(), |at| parts[at].clone())).collect();
        format!("[[rule]]\n{}\n", rule.replace("; ", "\n"))
    }

    pub(crate) fn machine(&mut self) -> String {
        let mut paths: Vec<String> = Vec::new();
        for number in 0..self.rng.random_range(if self.is_statechart { 4..9 } else { 1..7 }) {
            let parent = paths
                .choose(&mut self.rng)
                .filter(|_| self.rng.random_bool(if self.is_statechart { 0.7 } else { 0.4 }));
            self.parents.push(paths.iter().position(|path| Some(path) == parent));
            paths.push(format!("{}states.S{number}", parent.map_or(String::new(), |path| format!("{path}."))));
            self.states.push(format!("S{number}"));
        }
        let has_children = Vec::from_iter((0..paths.len()).map(|state| self.parents.contains(&Some(state))));
        self.is_parallel =
            has_children.iter().map(|&has| has && self.is_statechart && self.rng.random_bool(0.4)).collect();
        self.has_attributes = self.rng.random_bool(if self.is_statechart { 0.2 } else { 0.5 }) && !self.is_determined;
        let mut text = "format = 1\n".to_owned();
        if !self.is_determined {
            text += &format!("keeps_other = {}\n", self.rng.random_bool(0.3));
        }
        if self.is_statechart {
            text += &format!("dt = {{ min = '3ms', max = '5ms' }}\nexclusive = {}\n", self.rng.random_bool(0.5));
        }
        text += &(self.transitions(None, 1) + DECLARATIONS);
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
            let shape = match (self.is_parallel[number], has_children[number] && self.is_statechart) {
                (true, _) => self.pick(&["parallel = true", "parallel = true\nhistory = 'deep'"]),
                (_, true) => self.pick(&["", "history = true", "history = 'deep'"]),
                _ => String::new(),
            };
            let most = if self.is_statechart { 2 } else { 3 };
            text += &format!("[{path}]\n{shape}\n{set}\n{command}\n{}", self.transitions(Some(number), most));
        }
        (0..5).fold(text, |text, _| text + &self.rule())
    }
}
