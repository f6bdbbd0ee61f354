//! Random trees, with their rules files.

use foreknow_model::Model;
use rand::Rng;
use rand::seq::IndexedRandom;
use rand_pcg::Pcg64;

pub(crate) struct Generator {
    pub(crate) rng: Pcg64,
    /// Whether to keep to trees whose values can all be listed, and whose ticks make few rounds.
    is_plain: bool,
    /// Of BehaviorTree.CPP.
    version: u8,
    tick_once: bool,
    /// Whether to use undeclared entries, whose values change their type, and the ports that read entries.
    uses_blackboard: bool,
    /// Whether to use real time, scores and the nodes that tables define.
    is_timed: bool,
    pub(crate) leaves: Vec<String>,
    contracts: String,
    /// The trees that the main one calls.
    subtrees: Vec<String>,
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

/// The leaves that use the undeclared entries: `n`, `s`, the list `q`, and `k`, which names one of the first two.
const BLACKBOARD_LEAVES: [&str; 21] = [
    r#"SetBlackboard output_key="n" value="2""#,
    r#"SetBlackboard output_key="n" value="{ammo}""#,
    r#"SetBlackboard output_key="n" value="{health}""#,
    r#"SetBlackboard output_key="n" value="{range}""#,
    r#"SetBlackboard output_key="s" value="{n}""#,
    r#"SetBlackboard output_key="s" value="{mood}""#,
    r#"SetBlackboard output_key="n" value="{s}""#,
    r#"SetBlackboard output_key="ammo" value="{n}""#,
    r#"SetBlackboard output_key="{k}" value="1""#,
    r#"UnsetBlackboard key="n""#,
    r#"UnsetBlackboard key="{k}""#,
    r#"WasEntryUpdated entry="n""#,
    r#"Script code="n = '1'""#,
    r#"Script code="n = seen ? -1 : 3""#,
    r#"Script code="n := health""#,
    r#"Script code="s := 'angry'; k := 's'""#,
    r#"Script code="q := seen ? '2' : '0;1;2'""#,
    r#"Script code="ammo = n > 1 ? 2 : 0""#,
    r#"ScriptCondition code="s == 1""#,
    r#"ScriptCondition code="0 < n < health""#,
    r#"ScriptCondition code="1 <= ammo + 1 < health""#,
];

/// The nodes with children that take a port from an entry, and how many children each has.
const BLACKBOARD_PARENTS: [(&str, usize); 19] = [
    (r#"Repeat num_cycles="{n}""#, 1),
    (r#"Repeat num_cycles="{ammo}""#, 1),
    (r#"RetryUntilSuccessful num_attempts="{ammo}""#, 1),
    (r#"RetryUntilSuccessful num_attempts="{n}""#, 1),
    (r#"LoopInt queue="{q}" value="{n}""#, 1),
    (r#"LoopString queue="{q}" value="{n}""#, 1),
    (r#"LoopDouble queue="1;2.5" value="{s}" if_empty="FAILURE""#, 1),
    (r#"SkipUnlessUpdated entry="n""#, 1),
    (r#"WaitValueUpdate entry="ammo""#, 1),
    (r#"Cooldown ticks="{n}" after_halt="true""#, 1),
    (r#"BlackboardCheckInt value_A="{n}" value_B="{ammo}" return_on_mismatch="FAILURE""#, 1),
    (r#"BlackboardCheckDouble value_A="{range}" value_B="{n}" return_on_mismatch="RUNNING""#, 1),
    (r#"BlackboardCheckString value_A="{s}" value_B="{mood}" return_on_mismatch="SUCCESS""#, 1),
    (r#"BlackboardCheckBool value_A="{seen}" value_B="{n}" return_on_mismatch="FAILURE""#, 1),
    (r#"Switch2 variable="{n}" case_1="1" case_2="2.0""#, 3),
    (r#"Switch2 variable="{s}" case_1="{mood}" case_2="{n}""#, 3),
    (r#"Switch2 variable="{health}" case_1="7" case_2="020""#, 3),
    (r#"Switch2 variable="{range}" case_2="{ammo}""#, 3),
    (r#"Parallel @success="{n}" @failure="{ammo}""#, 2),
];

const TIMED_DECLARATIONS: &str = "[nodes.Twice]
children = 1
variables = ['round']
timer = { msec = 6 }
start = [{ when = 'timer_runs', return = 'failure', keep = ['timer'] }, { start_timer = true, tick = 0 }]
success = [{ when = 'round = 0', set = { round = 1 }, halt = 'child', tick = 0 }, { return = 'success', keep = ['timer'] }]
";

const TIMED_PARENTS: [(&str, usize); 20] = [
    (r#"Timeout msec="11""#, 1),
    (r#"Timeout msec="{ammo}" deviation="1""#, 1),
    (r#"Delay seconds="0.006" deviation="0.002""#, 1),
    (r#"Delay ticks="2" deviation="1""#, 1),
    (r#"Cooldown msec="9" reset_on_leave="true""#, 1),
    (r#"Cooldown msec="8" deviation="1" after_halt="true""#, 1),
    (r#"Cooldown ticks="3" reset_on_leave="true""#, 1),
    (r#"Service msec="7""#, 2),
    (r#"UtilitySelector scores="falling(range, 0, 3); 0.5" hysteresis="0.2""#, 2),
    (r#"UtilitySelector scores="ammo; rising(health, 4, 12) * 2; seen ? 1 : 0""#, 3),
    (r#"UtilitySelector scores="mood = angry ? rising(range, 2, 2) : 0.3; min(ammo, 0.3)" hysteresis="1""#, 2),
    (r#"WeightedSelector weights="ammo; seen ? 2 : 0; rising(range, 1, 2) * health""#, 3),
    ("PipelineSequence", 3),
    ("NonblockingSequence", 2),
    (r#"RecoveryNode number_of_retries="2""#, 2),
    (r#"RoundRobin wrap_around="true""#, 3),
    (r#"RateController hz="125""#, 1),
    ("GoalUpdatedController", 1),
    ("SingleTrigger", 1),
    ("Twice", 1),
];

pub(crate) fn model((tree, rules): &(String, String)) -> Model {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("t.xml"), tree).unwrap();
    std::fs::write(folder.path().join("t.rules.toml"), rules).unwrap();
    Model::read(folder.path().join("t.xml")).unwrap_or_else(|error| panic!("{tree}\n{rules}\n{error}"))
}

impl Generator {
    pub(crate) fn new(seed: u64, is_plain: bool) -> Self {
        let mut rng: Pcg64 = rand::SeedableRng::seed_from_u64(seed);
        let version = if rng.random_bool(0.3) { 3 } else { 4 };
        let tick_once = !is_plain && version == 4 && rng.random_bool(0.3);
        let uses_blackboard = !is_plain && rng.random_bool(0.4);
        Self {
            rng,
            is_plain,
            version,
            tick_once,
            uses_blackboard,
            is_timed: seed % 5 >= 3,
            leaves: Vec::new(),
            contracts: String::new(),
            subtrees: Vec::new(),
        }
    }

    /// An opening tag in the words of the tree's version.
    fn in_version(&self, tag: &str) -> String {
        let (word, sequence) =
            if self.version == 3 { ("threshold", "SequenceStar") } else { ("count", "SequenceWithMemory") };
        tag.replace("@success", &format!("success_{word}"))
            .replace("@failure", &format!("failure_{word}"))
            .replace("SequenceWithMemory", sequence)
    }

    fn parent(&mut self, opening: &str, hook: &str, count: usize, size: usize) -> String {
        let opening = self.in_version(opening);
        let children = String::from_iter((0..count).map(|child| self.node((size - 1 + child) / count)));
        format!("<{opening}{hook}>{children}</{}>", opening.split(' ').next().unwrap())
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
        if self.uses_blackboard && self.rng.random_bool(0.4) {
            return format!("<{}{hook}/>", self.pick(&BLACKBOARD_LEAVES));
        }
        if self.is_timed && self.rng.random_bool(0.15) {
            let leaves = ["Wait msec='8'", "Wait msec='7' deviation='1'", "ScriptCondition code='dt > 0.003'"];
            return format!("<{}{hook}/>", self.pick(&leaves));
        }
        let name = format!("L{}", self.leaves.len());
        match self.rng.random_range(0..12) {
            0 => return format!("<ScriptCondition code=\"{}\"{hook}/>", self.test()),
            1 => {
                return format!(
                    "<Script code=\"{}\"{hook}/>",
                    self.pick(&["ammo -= 1", "ammo = 2", "ammo = seen ? 0 : 1"])
                );
            }
            2 => return format!("<Wait ticks=\"{}\"{hook}/>", self.pick(&["0", "2", "9", "{ammo}"])),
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
            "ensures = 'seen | ammo = 2'",
            "writes = ['ammo']\nensures = 'ammo > 0'",
            "finishes = true\nresults = ['success', 'running']\nsucceeds_if = 'seen & ammo > 0'",
            "succeeds_if = 'seen'\nfails_if = 'ammo = 0'",
            "finishes = true\nresults = ['failure', 'running', 'skipped']",
        ];
        let contract = self.pick(&contracts);
        self.contracts += &format!("[leaves.{name}]\n{contract}\n");
        format!("<{name}{hook}/>")
    }

    pub(crate) fn node(&mut self, size: usize) -> String {
        let hook = match self.rng.random_range(0..30) {
            0 => " _onSuccess=\"ammo = 0\"".into(),
            1 => " _onHalted=\"ammo = seen ? 2 : 0\"".into(),
            2 | 3 => {
                format!(" {}=\"{}\"", self.pick(&["_skipIf", "_while", "_failureIf", "_successIf"]), self.test())
            }
            _ => String::new(),
        };
        if size <= 1 {
            return self.leaf(&hook);
        }
        if self.uses_blackboard && self.rng.random_bool(0.4) {
            let &(opening, count) = BLACKBOARD_PARENTS.choose(&mut self.rng).unwrap();
            return self.parent(opening, &hook, count, size);
        }
        if self.is_timed && self.rng.random_bool(0.5) {
            let &(opening, count) = TIMED_PARENTS.choose(&mut self.rng).unwrap();
            return self.parent(opening, &hook, count, size);
        }
        if self.rng.random_bool(0.04) {
            let body = self.node(size - 1);
            let id = format!("Sub{}", self.subtrees.len());
            self.subtrees.push(format!("<BehaviorTree ID=\"{id}\">{body}</BehaviorTree>"));
            let shares = if self.version == 3 { "__shared_blackboard" } else { "_autoremap" };
            return format!("<SubTree ID=\"{id}\" {shares}=\"true\"{hook}/>");
        }
        let decorators = [
            "ForceFailure",
            "Precondition if='#' else='SKIPPED'",
            "Precondition if='#' else='RUNNING'",
            "RunOnce then_skip='false'",
            "LoopInt queue='0;2' value='{ammo}'",
            "SkipUnlessUpdated entry='seen'",
            "Timeout ticks='{ammo}'",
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
            "AsyncSequence",
            "Switch2 variable='{mood}' case_1='calm' case_2='{ammo}'",
            "Parallel",
            "Parallel @success='1' @failure='2'",
            "ParallelAll",
            "IfThenElse",
            "WhileDoElse",
            "Guard",
            "RandomSelector",
            "Service ticks='2'",
            "TryCatch catch_on_halt='true'",
        ];
        let is_decorator = size == 2 || self.rng.random_bool(0.3);
        let opening = self.pick(if is_decorator { &decorators } else { &controls });
        let opening = opening.replace('\'', "\"").replace('#', &self.test());
        // Version 3 goes round within a tick, and only so many such rounds are lowered.
        let opening =
            if self.is_plain && self.version == 3 { opening.replace("-1", "3").replace('9', "2") } else { opening };
        let count = match &*opening {
            _ if is_decorator => 1,
            _ if opening.starts_with("Switch2") => 3,
            "Guard" => 2,
            _ => self.rng.random_range(2..=3),
        };
        self.parent(&opening, &hook, count, size)
    }

    fn condition(&mut self) -> String {
        let atom = |this: &mut Self| match this.leaves.choose(&mut this.rng).cloned() {
            Some(leaf) if this.rng.random_bool(0.75) => {
                let has_condition = this.is_timed && this.rng.random_bool(0.2);
                let condition =
                    if has_condition { this.pick(&[", ammo = 1", ", seen & health > 3"]) } else { String::new() };
                format!(
                    "{}({leaf}{condition})",
                    this.pick(&["running", "ticked", "started", "succeeded", "failed", "halted"])
                )
            }
            _ => this.pick(&["seen", "health < 5", "ammo = 1", "range > 2"]),
        };
        let a = atom(self);
        let b = atom(self);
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
        let timed_forms = [
            "whenever = '#'\nthen = '@'\nwithin = '11ms'",
            "whenever = '#'\nnever = '@'\nwithin = '7ms'",
            "whenever = '#'\npossible = '@'\nwithin = '6ms'",
            "always = '#'\nwithin = '9ms'",
            "eventually = '#'\nwithin = '12ms'",
            "possible = '#'\nwithin = '8ms'",
            "always_possible = '#'\nwithin = '10ms'",
        ];
        let forms = if self.is_timed && self.rng.random_bool(0.3) { &timed_forms[..] } else { &forms };
        format!("[[rule]]\n{}\n", self.pick(forms).replace('#', &self.condition()).replace('@', &self.condition()))
    }

    /// The tree and its rules.
    pub(crate) fn files(&mut self, size: usize) -> (String, String) {
        // Each timer of real time multiplies the states that the exact engines go through.
        let size = if self.is_timed { size.div_ceil(2) } else { size };
        // Each pass of a tick multiplies the work of a check.
        let mut body = self.node(if self.tick_once { size.div_ceil(2) } else { size });
        if self.uses_blackboard {
            let start = r#"<RunOnce><Script code="n := 1; s := '1'; q := '1;0'; k := 'n'"/></RunOnce>"#;
            body = format!("<Sequence>{start}{body}</Sequence>");
        }
        let version = self.version;
        let trees = format!("<BehaviorTree ID=\"Main\">{body}</BehaviorTree>{}", self.subtrees.concat());
        let tree = format!("<root BTCPP_format=\"{version}\" main_tree_to_execute=\"Main\">{trees}</root>");
        let mode = if self.tick_once { "tick_mode = 'tickOnce'\n" } else { "" };
        let rules = String::from_iter((0..6).map(|_| self.rule()));
        let (dt, nodes) = match self.is_timed {
            true if self.rng.random_bool(0.8) => ("dt = { min = '2ms', max = '5ms' }\n", TIMED_DECLARATIONS),
            true => ("dt = '3ms'\n", TIMED_DECLARATIONS),
            false => ("", ""),
        };
        (tree, format!("{mode}{dt}{DECLARATIONS}{nodes}{}{rules}", self.contracts))
    }
}
