//! Random trees that aim at the abstractions: long timers and counts, wide, float and undeclared entries, entries as
//! counts, leaves that write, and every key of a contract.

use foreknow_runtime::tree::Status::{Failure, Running, Skipped, Success};
use rand::Rng;
use rand::seq::IndexedRandom;
use rand_pcg::Pcg64;

use crate::case::{Atom, Case, Condition, Contract, Effect, Formula, Leaf, Rule};

/// What one tree is about. Trees that keep to a few entries make those meet often.
struct Theme {
    conditions: &'static [Condition],
    tests: &'static [&'static str],
    scripts: &'static [&'static str],
    effects: &'static [Effect],
    writable: &'static [&'static str],
    /// What a count or a timer may be given in place of a number.
    amounts: &'static [&'static str],
}

const SEEN: Condition = Condition { text: "seen", holds: |entry| entry("seen") != 0.0 };
const UNSEEN: Condition = Condition { text: "!seen", holds: |entry| entry("seen") == 0.0 };
const LOADED: Condition = Condition { text: "ammo > 0", holds: |entry| entry("ammo") > 0.0 };
const SHOOT: Effect = Effect { text: "ammo -= 1", entry: "ammo", apply: |old| (old > 0.0).then_some(old - 1.0) };
const RELOAD: Effect = Effect { text: "ammo = 2", entry: "ammo", apply: |_| Some(2.0) };

const THEMES: [Theme; 6] = [
    // Contracts that cannot always be kept.
    Theme {
        conditions: &[
            SEEN,
            UNSEEN,
            LOADED,
            LOADED,
            Condition { text: "ammo = 0", holds: |entry| entry("ammo") == 0.0 },
            Condition { text: "ammo = 2 & seen", holds: |entry| entry("ammo") == 2.0 && entry("seen") != 0.0 },
        ],
        tests: &["seen", "!seen", "ammo > 0"],
        scripts: &["ammo = 0", "ammo += 1"],
        effects: &[SHOOT, SHOOT, RELOAD],
        writable: &["ammo"],
        amounts: &["{ammo}"],
    },
    // A wide variable.
    Theme {
        conditions: &[
            SEEN,
            Condition { text: "wide > 0", holds: |entry| entry("wide") > 0.0 },
            Condition { text: "wide >= 12", holds: |entry| entry("wide") >= 12.0 },
            Condition { text: "wide + level = 9", holds: |entry| entry("wide") + entry("level") == 9.0 },
        ],
        tests: &["wide > 0", "wide == 19", "wide &lt; 3 + level", "2 &lt; wide &lt; 17", "0 &lt; level &lt; 4", "seen"],
        scripts: &["wide += 1", "wide -= 1", "wide += level", "wide = wide / 2", "wide = 0", "wide = 3"],
        effects: &[
            Effect { text: "wide -= 1", entry: "wide", apply: |old| (old > 0.0).then_some(old - 1.0) },
            Effect { text: "wide += 3", entry: "wide", apply: |old| (old <= 17.0).then_some(old + 3.0) },
        ],
        writable: &["wide"],
        amounts: &["{wide}"],
    },
    // Entries as counts.
    Theme {
        conditions: &[SEEN, Condition { text: "rounds = 2", holds: |entry| entry("rounds") == 2.0 }],
        tests: &["rounds > 1", "seen"],
        scripts: &["rounds = 2", "rounds = 2", "rounds -= 1", "rounds = level - 1"],
        effects: &[Effect { text: "rounds = 3", entry: "rounds", apply: |_| Some(3.0) }],
        writable: &["rounds"],
        amounts: &["{rounds}", "{rounds}", "{rounds}", "{level}"],
    },
    // Floats.
    Theme {
        conditions: &[
            SEEN,
            Condition { text: "heat > 2", holds: |entry| entry("heat") > 2.0 },
            Condition { text: "dt <= 0.5", holds: |entry| entry("dt") <= 0.5 },
        ],
        tests: &["heat > 2.5", "heat == 1.5", "dt > 0.7", "heat + dt > 4"],
        scripts: &[
            "heat += 0.25",
            "heat += 0.5",
            "heat += dt",
            "heat = 0",
            "heat = heat > 3 ? 3 : heat",
            "heat = heat + 0.75 >= 2.5 ? 2.5 : heat + 0.75",
            "heat = 0.25 > heat - 0.5 ? heat - 0.5 : 1.5",
            "ammo = heat",
        ],
        effects: &[Effect { text: "heat += 0.5", entry: "heat", apply: |old| (old <= 5.5).then_some(old + 0.5) }],
        writable: &["heat"],
        amounts: &["{heat}"],
    },
    // Undeclared entries, which the tree makes, the game sets and leaves write.
    Theme {
        conditions: &[SEEN, LOADED],
        tests: &["count > 4", "count == 7", "alarm", "alarm &amp;&amp; count > 1", "count &amp; 1"],
        scripts: &[
            "count := 0",
            "count := 0.0",
            "count += 1",
            "count += 1",
            "count = count > 5 ? count / 2 : count + 1",
            "count = count > 6 ? 'many' : count + 1",
            "count += level / 2",
            "count := count * 1000",
        ],
        effects: &[SHOOT],
        writable: &["count"],
        amounts: &["{count}"],
    },
    // Nothing but time.
    Theme {
        conditions: &[SEEN, UNSEEN],
        tests: &["seen"],
        scripts: &["ammo = 2"],
        effects: &[],
        writable: &[],
        amounts: &[],
    },
];

struct Generator {
    rng: Pcg64,
    theme: &'static Theme,
    version: u8,
    case: Case,
}

pub(crate) fn case(seed: u64) -> Case {
    let theme = &THEMES[seed as usize % THEMES.len()];
    let mut generator =
        Generator { rng: rand::SeedableRng::seed_from_u64(seed), theme, version: 4, case: Case::default() };
    // In these two ways a loop goes round many times in one tick.
    match generator.rng.random_range(0..6) {
        0 => generator.version = 3,
        1 => generator.case.is_ticked_once = true,
        _ => {}
    }
    let size = generator.rng.random_range(3..=9);
    let mut root = generator.node(size);
    if generator.case.leaves.is_empty() {
        root = format!("<Sequence>{root}{}</Sequence>", generator.game_leaf());
    }
    if theme.writable == ["count"] {
        let first = generator.pick(&["0", "0", "0.0"]);
        // Sometimes it starts unset, and only a leaf may give it a value.
        let start = match generator.rng.random_bool(0.3) {
            true => {
                format!("<Precondition if=\"seen\" else=\"SUCCESS\"><Script code=\"count := {first}\"/></Precondition>")
            }
            false => format!("<Script code=\"count := {first}\"/>"),
        };
        root = format!("<Sequence><RunOnce>{start}</RunOnce>{root}</Sequence>");
    }
    let version = generator.version;
    generator.case.xml =
        format!("<root BTCPP_format=\"{version}\"><BehaviorTree ID=\"Main\">{root}</BehaviorTree></root>");
    for _ in 0..3 {
        let atom = generator.atom();
        generator.case.atoms.push(atom);
    }
    for _ in 0..8 {
        let rule = generator.rule();
        generator.case.rules.push(rule);
    }
    generator.case
}

impl Generator {
    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        *items.choose(&mut self.rng).unwrap()
    }

    fn maybe<T: Copy>(&mut self, chance: f64, items: &[T]) -> Option<T> {
        items.choose(&mut self.rng).copied().filter(|_| self.rng.random_bool(chance))
    }

    fn amount(&mut self) -> &'static str {
        let amounts = self.theme.amounts;
        self.maybe(0.4, amounts).unwrap_or_else(|| self.pick(&["1", "3", "4", "5", "9", "11"]))
    }

    fn contract(&mut self) -> Contract {
        let Theme { conditions, effects, writable, .. } = *self.theme;
        let results: [&[_]; 7] = [
            &[Success],
            &[Success],
            &[Success, Running],
            &[Success, Running],
            &[Success, Failure],
            &[Success, Skipped],
            &[Success, Running, Skipped],
        ];
        let mut contract = Contract {
            results: self.maybe(0.5, &results),
            finishes: self.maybe(0.4, &[true]),
            ensures: self.maybe(0.2, conditions),
            on_success: self.maybe(0.3, effects),
            on_failure: self.maybe(0.1, effects),
            writes: self.maybe(0.25, writable),
            once: self.rng.random_bool(0.1),
            ..Contract::default()
        };
        match self.rng.random_range(0..5) {
            0 => contract.succeeds_if = Some(self.pick(conditions)),
            1 => contract.succeeds_only_if = Some(self.pick(conditions)),
            _ => {}
        }
        if contract.results.is_none_or(|results| results.contains(&Failure)) {
            contract.fails_if = self.maybe(0.25, conditions);
        }
        contract
    }

    fn game_leaf(&mut self) -> String {
        let number = self.case.leaves.len();
        let earlier = self.case.leaves.choose(&mut self.rng).filter(|leaf| leaf.name == leaf.id);
        // A second leaf of one ID, with a name and a few keys of its own.
        if let Some(Leaf { id, contract: base, .. }) = earlier.filter(|_| self.rng.random_bool(0.25)) {
            let id = id.clone();
            let base = base.clone();
            let name = format!("N{number}");
            let ensures = self.maybe(0.3, self.theme.conditions);
            let own = Contract { finishes: self.maybe(0.7, &[true, false]), ensures, ..Contract::default() };
            self.case.leaves.push(Leaf { id: id.clone(), name: name.clone(), contract: own.over(&base) });
            self.case.tables.push((name.clone(), own));
            return format!("<{id} name=\"{name}\"/>");
        }
        let id = format!("L{number}");
        let contract = self.contract();
        self.case.tables.push((id.clone(), contract.clone()));
        self.case.leaves.push(Leaf { id: id.clone(), name: id.clone(), contract });
        format!("<{id}/>")
    }

    fn leaf(&mut self) -> String {
        let theme = self.theme;
        match self.rng.random_range(0..20) {
            0..=2 => format!("<ScriptCondition code=\"{}\"/>", self.pick(theme.tests)),
            3..=6 => format!("<Script code=\"{}\"/>", self.pick(theme.scripts)),
            7..=9 => format!("<Wait ticks=\"{}\"/>", self.amount()),
            10 => format!("<WasEntryUpdated entry=\"{}\"/>", self.maybe(0.5, theme.writable).unwrap_or("seen")),
            11 if !theme.amounts.is_empty() => {
                let value = self.pick(&["2", "2.5", "{level}", theme.amounts[0]]);
                format!("<SetBlackboard output_key=\"{}\" value=\"{value}\"/>", theme.writable[0])
            }
            _ => self.game_leaf(),
        }
    }

    fn node(&mut self, size: usize) -> String {
        if size <= 1 {
            return self.leaf();
        }
        let decorators = [
            "Repeat num_cycles='#'",
            "Repeat num_cycles='#'",
            "RetryUntilSuccessful num_attempts='#'",
            "Timeout ticks='#'",
            "Delay ticks='#'",
            "Cooldown ticks='#'",
            "Cooldown ticks='#' after_halt='true' after_failure='true'",
            "Guard if='@'",
            "ForceSuccess",
            "ForceSuccess _skipIf='@'",
            "KeepRunningUntilFailure _while='@'",
            "LoopInt queue='1;2;0;6' value='{%}'",
        ];
        let controls = [
            "Sequence",
            "Sequence",
            "Sequence",
            "Fallback",
            "Fallback",
            "ReactiveSequence",
            "ReactiveFallback",
            "Parallel",
            "Parallel",
            "Parallel success_count='#'",
            "WhileDoElse",
            "WhileDoElse",
            "IfThenElse",
            "RandomSelector",
            "Service ticks='#'",
            "Switch2 variable='#' case_1='1' case_2='3'",
        ];
        let is_decorator = size == 2 || self.rng.random_bool(0.35);
        let opening = if is_decorator { self.pick(&decorators) } else { self.pick(&controls) };
        let is_threshold = opening.starts_with("Parallel");
        let amount = if is_threshold { self.maybe(0.5, self.theme.amounts).unwrap_or("1") } else { self.amount() };
        let opening = opening.replace('\'', "\"").replace('#', amount).replace('@', self.pick(self.theme.tests));
        let mut opening = opening.replace('%', self.theme.writable.first().unwrap_or(&"wide"));
        if self.version == 3 {
            opening = opening.replace("success_count", "success_threshold");
        }
        let count = match is_decorator {
            true => 1,
            false if opening.starts_with("Switch2") || opening == "WhileDoElse" && self.version == 3 => 3,
            false => self.rng.random_range(2..=3),
        };
        let children = String::from_iter((0..count).map(|child| self.node((size - 1 + child) / count)));
        format!("<{opening}>{children}</{}>", opening.split(' ').next().unwrap())
    }

    fn atom(&mut self) -> Atom {
        if self.rng.random_bool(0.3) {
            return Atom::Entries(self.pick(self.theme.conditions));
        }
        let happening =
            self.pick(&["running", "running", "ticked", "ticked", "started", "succeeded", "failed", "halted"]);
        // The built-in nodes are named by their IDs.
        let built_in = ["Script", "ScriptCondition", "Wait", "Repeat", "Timeout", "Parallel", "Cooldown"];
        let present = Vec::from_iter(built_in.into_iter().filter(|id| self.case.xml.contains(&format!("<{id} "))));
        if let Some(id) = self.maybe(0.4, &present) {
            return Atom::Leaf(happening, id.to_owned());
        }
        let leaf = self.case.leaves.choose(&mut self.rng).unwrap();
        Atom::Leaf(happening, if self.rng.random() { leaf.id.clone() } else { leaf.name.clone() })
    }

    /// A condition on one tick, and its text.
    fn condition(&mut self) -> (Formula, String) {
        let mut literal = || {
            let number = self.rng.random_range(0..self.case.atoms.len());
            let text = match &self.case.atoms[number] {
                Atom::Leaf(happening, name) => format!("{happening}({name})"),
                Atom::Entries(condition) => format!("({})", condition.text),
            };
            let atom = Formula::Atom(number);
            if self.rng.random_bool(0.3) { (not(atom), format!("!{text}")) } else { (atom, text) }
        };
        let (first, first_text) = literal();
        let (second, second_text) = literal();
        if self.rng.random_bool(0.4) {
            (and(first, second), format!("({first_text} & {second_text})"))
        } else {
            (first, first_text)
        }
    }

    fn rule(&mut self) -> Rule {
        let (p, p_text) = self.condition();
        let (q, q_text) = self.condition();
        let bound = self.pick(&[2, 4, 5, 10, 12]);
        let whenever = |p, then| all_always(None, not(and(p, not(then))));
        let (line, formula) = match self.rng.random_range(0..15) {
            0 | 1 => ("ctl = 'AG !P'", all_always(None, not(p))),
            2 => ("ctl = 'EF P'", eventually(None, p)),
            3 | 4 => ("ctl = 'AG EF P'", all_always(None, eventually(None, p))),
            5 => ("ctl = 'AF P'", all_eventually(None, p)),
            6 => ("ctl = 'AG (P -> AF Q)'", whenever(p, all_eventually(None, q))),
            7 => ("ctl = 'AG (P -> ABF 0..# Q)'", whenever(p, all_eventually(Some(bound), q))),
            8 => ("ctl = 'AG (P -> EBF 0..# Q)'", whenever(p, eventually(Some(bound), q))),
            9 => ("ctl = 'ABG 0..# !P'", all_always(Some(bound), not(p))),
            10 => ("ctl = '!E [!Q U P]'", not(Formula::Until(not(q).into(), p.into()))),
            11 => ("ctl = 'EF EG P'", eventually(None, Formula::Always(None, p.into()))),
            12 => (
                "ctl = 'EF (P & AX AG Q)'",
                eventually(None, and(p, not(Formula::Next(eventually(None, not(q)).into())))),
            ),
            13 => (
                "ctl = 'AG (P -> EX EBG 0..# Q)'",
                whenever(p, Formula::Next(Formula::Always(Some(bound), q.into()).into())),
            ),
            _ => ("ltl = 'G (P -> F Q)'", whenever(p, all_eventually(None, q))),
        };
        let fill = |letter| match letter {
            'P' => p_text.clone(),
            'Q' => q_text.clone(),
            '#' => bound.to_string(),
            other => other.to_string(),
        };
        Rule { formula, line: line.chars().map(fill).collect() }
    }
}

fn not(p: Formula) -> Formula {
    Formula::Not(p.into())
}

fn and(p: Formula, q: Formula) -> Formula {
    Formula::And(p.into(), q.into())
}

fn eventually(bound: Option<usize>, p: Formula) -> Formula {
    Formula::Eventually(bound, p.into())
}

fn all_always(bound: Option<usize>, p: Formula) -> Formula {
    not(eventually(bound, not(p)))
}

fn all_eventually(bound: Option<usize>, p: Formula) -> Formula {
    not(Formula::Always(bound, not(p).into()))
}
