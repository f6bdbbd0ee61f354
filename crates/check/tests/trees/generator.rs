//! Random trees, with their rules files.

use rand::Rng;
use rand::seq::IndexedRandom;
use rand_pcg::Pcg64;

pub(crate) struct Generator {
    pub(crate) rng: Pcg64,
    /// Whether to keep to what has an SMV form.
    is_plain: bool,
    pub(crate) leaves: Vec<String>,
    contracts: String,
}

const DECLARATIONS: &str = "format = 1
[facts]
seen = 'bool'
health = { min = 0, max = 30 }
range = 'float'
mood = ['calm', 'angry']
[variables]
ammo = { min = 0, max = 2, initial = 1 }
";

impl Generator {
    pub(crate) fn new(seed: u64, is_plain: bool) -> Self {
        Self { rng: rand::SeedableRng::seed_from_u64(seed), is_plain, leaves: Vec::new(), contracts: String::new() }
    }

    fn pick(&mut self, items: &[&str]) -> String {
        items.choose(&mut self.rng).unwrap().to_string()
    }

    fn test(&mut self) -> String {
        self.pick(&[
            "seen",
            "!seen",
            "health > 10",
            "range <= 2.5 && seen",
            "mood == 'angry'",
            "ammo > 0",
            "health + ammo > 29",
        ])
    }

    fn leaf(&mut self, hook: &str) -> String {
        let name = format!("L{}", self.leaves.len());
        match self.rng.random_range(0..12) {
            0 => return format!("<ScriptCondition code=\"{}\"{hook}/>", self.test()),
            1 => {
                return format!(
                    "<Script code=\"{}\"{hook}/>",
                    self.pick(&["ammo -= 1", "ammo = 2", "ammo = seen ? 0 : 1"])
                );
            }
            2 => return format!("<Wait ticks=\"{}\"{hook}/>", self.pick(&["0", "2", "9"])),
            _ => self.leaves.push(name.clone()),
        }
        let contracts = [
            "",
            "",
            "",
            "finishes = true",
            "results = ['success', 'failure']",
            "succeeds_if = 'seen'",
            "succeeds_if = 'health < 10 | range > 1'",
            "fails_if = 'ammo = 0'\non_success = 'ammo -= 1'",
            "succeeds_only_if = 'mood = calm'",
            "writes = ['ammo']",
            "ensures = '!seen'",
        ];
        let contract = self.pick(&contracts[..contracts.len() - if self.is_plain { 2 } else { 0 }]);
        self.contracts += &format!("[leaves.{name}]\n{contract}\n");
        format!("<{name}{hook}/>")
    }

    pub(crate) fn node(&mut self, size: usize) -> String {
        let hook = match self.rng.random_range(0..30) {
            0 => " _onSuccess=\"ammo = 0\"".into(),
            1 if !self.is_plain => " _onHalted=\"ammo = seen ? 2 : 0\"".into(),
            2 | 3 if !self.is_plain => {
                format!(" {}=\"{}\"", self.pick(&["_skipIf", "_while", "_failureIf"]), self.test())
            }
            _ => String::new(),
        };
        if size <= 1 {
            return self.leaf(&hook);
        }
        let decorators = [
            "Inverter",
            "ForceSuccess",
            "KeepRunningUntilFailure",
            "Repeat num_cycles='2'",
            "Repeat num_cycles='-1'",
            "RetryUntilSuccessful num_attempts='9'",
            "Timeout ticks='2'",
            "Delay ticks='1'",
            "Cooldown ticks='9' after_halt='true'",
            "Cooldown ticks='1' after_failure='true'",
            "Precondition if='#' else='FAILURE'",
            "Guard if='#'",
            "Guard if='#' aborts='lower'",
            "Guard if='#' aborts='self'",
            "RunOnce",
        ];
        let controls = [
            "Sequence",
            "Sequence",
            "Fallback",
            "Fallback",
            "Fallback",
            "ReactiveSequence",
            "ReactiveFallback",
            "ReactiveFallback",
            "SequenceWithMemory",
            "AsyncFallback",
            "Parallel",
            "Parallel success_count='1' failure_count='2'",
            "ParallelAll",
            "IfThenElse",
            "WhileDoElse",
            "Guard",
            "RandomSelector",
            "Service ticks='2'",
            "TryCatch catch_on_halt='true'",
        ];
        let (kinds, unplain) =
            if size == 2 || self.rng.random_bool(0.3) { (&decorators[..], 1) } else { (&controls[..], 3) };
        let opening = self
            .pick(&kinds[..kinds.len() - if self.is_plain { unplain } else { 0 }])
            .replace('\'', "\"")
            .replace('#', &self.test());
        let count = match &*opening {
            _ if unplain == 1 => 1,
            "Guard" => 2,
            _ => self.rng.random_range(2..=3),
        };
        let children = String::from_iter((0..count).map(|child| self.node((size - 1 + child) / count)));
        format!("<{opening}{hook}>{children}</{}>", opening.split(' ').next().unwrap())
    }

    fn condition(&mut self) -> String {
        let atom = |this: &mut Self| match this.leaves.choose(&mut this.rng).cloned() {
            Some(leaf) if this.rng.random_bool(0.75) => {
                format!("{}({leaf})", this.pick(&["running", "ticked", "started", "succeeded", "failed", "halted"]))
            }
            _ => this.pick(&["seen", "health < 5", "ammo = 1", "range > 2"]),
        };
        let (a, b) = (atom(self), atom(self));
        self.pick(&[&a, &format!("!({a})"), &format!("{a} & {b}"), &format!("{a} | {b}")])
    }

    fn rule(&mut self) -> String {
        let forms = [
            "never = '#'",
            "possible = '#'",
            "always_possible = '#'",
            "eventually = '#'",
            "whenever = '#'\nthen = '@'",
            "whenever = '#'\nnext = '@'",
            "whenever = '#'\nthen = '@'\nwithin = 10",
            "allow = '#'\nonly_after = '@'",
            "ctl = 'EF EG (#)'",
            "ltl = 'F G (#) | G F (@)'",
        ];
        format!("[[rule]]\n{}\n", self.pick(&forms).replace('#', &self.condition()).replace('@', &self.condition()))
    }

    /// The tree and its rules.
    pub(crate) fn files(&mut self, size: usize) -> (String, String) {
        let tree =
            format!("<root BTCPP_format=\"4\"><BehaviorTree ID=\"Main\">{}</BehaviorTree></root>", self.node(size));
        let rules = String::from_iter((0..6).map(|_| self.rule()));
        (tree, format!("{DECLARATIONS}{}{rules}", self.contracts))
    }
}
