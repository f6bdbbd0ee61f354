//! Random trees as a game runs them: the bytecode against the interpreter, recordings, and saves.

use foreknow_runtime::LoadOutcome;
use foreknow_runtime::tree::inner::{Frame, Kind, Observation, read_recording};
use foreknow_runtime::tree::{Agents, Call, Leaves, Profiler, Recorder, Status, Tree};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use crate::generator::{Generator, model};
use crate::{peer, sense};

/// Leaves that keep no contract: any may be skipped, and any may write. They note all that they are told.
#[derive(Clone)]
pub(crate) struct Wild {
    rng: Pcg64,
    /// If so, the tick is interpreted.
    observes_nodes: bool,
    skips: bool,
    pub(crate) calls: Vec<String>,
    frames: Vec<Frame>,
}

impl Wild {
    pub(crate) fn new(seed: u64, observes_nodes: bool) -> Self {
        let rng = Pcg64::seed_from_u64(seed);
        Self { rng, observes_nodes, skips: seed.is_multiple_of(2), calls: Vec::new(), frames: Vec::new() }
    }

    fn answer(&mut self, call: &mut Call<'_>, verb: &str) -> Status {
        let allowed = call.allowed();
        self.calls.push(format!("{verb} {} {allowed}", call.node()));
        if self.rng.random_bool(0.1) {
            // This is `ammo`.
            let _ = call.set(foreknow_runtime::tree::Key::new(4), self.rng.random_range(0..3));
        }
        let is_skipped = self.skips && self.rng.random_bool(0.15);
        if is_skipped { Status::Skipped } else { Status::ALL[self.rng.random_range(0..3)] }
    }
}

impl Leaves for Wild {
    fn start(&mut self, call: &mut Call<'_>) -> Status {
        self.answer(call, "start")
    }

    fn tick(&mut self, call: &mut Call<'_>) -> Status {
        self.answer(call, "tick")
    }

    fn halt(&mut self, call: &mut Call<'_>) {
        self.answer(call, "halt");
    }

    fn observes_nodes(&self) -> bool {
        self.observes_nodes
    }

    fn observe(&mut self, agent: usize, words: &[u64], observation: Observation) {
        match observation {
            Observation::Begins { tick: is_tick, .. } => {
                let tick = self.frames.last().map_or(0, |frame| frame.tick) + u32::from(is_tick);
                self.frames.push(Frame { agent, tick, is_tick, memory: words.to_vec(), events: Vec::new() });
            }
            Observation::Event(node, event) => self.frames.last_mut().unwrap().events.push((node, Ok(event))),
            Observation::Fault(node, fault) => {
                self.calls.push(format!("{fault:?} in {node}"));
                self.frames.last_mut().unwrap().events.push((node, Err(fault)));
            }
            _ => {}
        }
    }
}

fn baked(files: &(String, String)) -> Tree {
    Tree::from_bytes(&model(files).bake().unwrap()).unwrap()
}

/// The files of a random tree. Every third has mostly the nodes that are flattened, and some have several words of nodes.
fn random_files(seed: u64) -> (String, String) {
    let mut files =
        Generator::new(seed, false).files(if seed.is_multiple_of(7) { 150 } else { 3 + seed as usize % 30 });
    if seed.is_multiple_of(3) {
        for (rare, common) in [
            ("AsyncSequence", "Sequence"),
            ("AsyncFallback", "ReactiveSequence"),
            ("ParallelAll", "Sequence"),
            ("RandomSelector", "Fallback"),
            ("WhileDoElse", "IfThenElse"),
            ("KeepRunningUntilFailure", "Inverter"),
        ] {
            files.0 = files.0.replace(rare, common);
        }
    }
    files
}

/// Ticks a copy of `agents` each way, and fails unless they make the same calls and keep the same memory.
fn compare_ticks(agents: &Agents, seed: u64, text: &str) -> Agents {
    let mut rng = Pcg64::seed_from_u64(seed);
    let mut sides = [false, true].map(|is_interpreted| (agents.clone(), Wild::new(seed, is_interpreted)));
    for tick in 0..40 {
        let halts = rng.random_bool(0.03);
        let sensing = Pcg64::from_rng(&mut rng);
        let [compiled, interpreted] = sides.each_mut().map(|(agents, leaves)| {
            sense(agents, &mut sensing.clone());
            let result = if halts { agents.halt(0, leaves).map(|()| None) } else { agents.tick(0, leaves).map(Some) };
            (result, std::mem::take(&mut leaves.calls), agents.snapshot())
        });
        assert_eq!(compiled, interpreted, "tick {tick} of {text}");
    }
    let [(agents, _), _] = sides;
    agents
}

#[test]
fn the_bytecode_does_what_the_interpreter_does() {
    for seed in peer::seeds(900) {
        let files = random_files(seed);
        compare_ticks(&Agents::new(&baked(&files), 1, seed), seed, &format!("seed {seed}\n{}\n{}", files.0, files.1));
    }
}

#[test]
fn a_recording_gives_back_the_latest_ticks_event_for_event() {
    let mut cut_short = 0;
    for seed in peer::seeds(200) {
        let tree = baked(&random_files(seed));
        let room = [1 << 20, 2000, 300, 20][seed as usize % 4];
        let play = |is_interpreted: bool| {
            let mut agents = Agents::new(&tree, 1, seed);
            let mut recorder = Recorder::new(&agents, room);
            let mut leaves = Wild::new(seed / 4, is_interpreted);
            let mut rng = Pcg64::seed_from_u64(seed);
            for _ in 0..60 {
                sense(&mut agents, &mut rng);
                let _ = agents.tick(0, &mut recorder.record(&mut leaves));
                if rng.random_bool(0.05) {
                    let _ = agents.halt(0, &mut recorder.record(&mut leaves));
                }
            }
            (recorder, leaves)
        };
        // A game records the bytecode, and only the interpreter tells what really happened to each node.
        let (recorder, _) = play(false);
        let (_, leaves) = play(true);
        let (_, frames) = read_recording(&recorder.to_bytes()).unwrap();
        // A tick that does not fit by itself is left out.
        assert!(frames.iter().all(|frame| leaves.frames.contains(frame)), "seed {seed}");
        assert!(room < 1 << 20 || frames == leaves.frames, "seed {seed}");
        cut_short += usize::from(frames.len() < leaves.frames.len() && frames.last() == leaves.frames.last());
    }
    assert!(cut_short > 30, "{cut_short}");
}

#[test]
fn a_profile_counts_each_call_and_shares_out_all_the_time() {
    for seed in peer::seeds(100) {
        let tree = baked(&random_files(seed));
        let mut agents = Agents::new(&tree, 1, seed);
        let mut profiler = Profiler::new(&tree);
        let mut leaves = Wild::new(seed, false);
        let mut clock = 0..;
        for _ in 0..20 {
            let _ = agents.tick(0, &mut profiler.profile(&mut leaves, || clock.next().unwrap()));
        }
        let nodes = profiler.nodes();
        assert_eq!(nodes.iter().map(|node| node.own_time).sum::<u64>(), nodes[0].time, "seed {seed}");
        for (index, plan) in tree.program().plan.nodes.iter().enumerate() {
            let count = |verb| leaves.calls.iter().filter(|call| call.starts_with(&format!("{verb} {index} "))).count();
            if plan.kind == Kind::Leaf && plan.hooks.iter().all(Option::is_none) {
                let counted = [nodes[index].calls, nodes[index].halts].map(|count| count as usize);
                assert_eq!(counted, [count("start") + count("tick"), count("halt")], "seed {seed}");
            }
        }
    }
}

/// Changes a few things that a patch might: a leaf, a kind of node, a timer, a count, or a declaration.
fn edit((xml, rules): &(String, String), rng: &mut Pcg64) -> (String, String) {
    let leaf = format!("<L{}/>", rng.random_range(0..6));
    let edits = [
        (&*leaf, "<New/>".to_owned()),
        (&leaf, "<AlwaysSuccess/>".to_owned()),
        (&leaf, format!("<Sequence><New/>{leaf}</Sequence>")),
        ("<Sequence>", "<Sequence><New/>".to_owned()),
        ("<Fallback>", "<Fallback><New/>".to_owned()),
        ("</ReactiveFallback>", "<New/></ReactiveFallback>".to_owned()),
        ("ReactiveSequence", "Sequence".to_owned()),
        ("ticks=\"9\"", "ticks=\"1\"".to_owned()),
        ("ticks=\"2\"", "ticks=\"30\"".to_owned()),
        ("num_attempts=\"9\"", "num_attempts=\"2\"".to_owned()),
        ("max = 30", "max = 30000".to_owned()),
        ("['calm', 'angry']", "['afraid', 'angry', 'calm']".to_owned()),
    ];
    // A rule could name a leaf that is gone.
    let mut files = (xml.clone(), rules.split("[[rule]]").next().unwrap().to_owned());
    for (old, new) in edits.iter().filter(|_| rng.random_bool(0.4)) {
        files = (files.0.replace(old, new), files.1.replace(old, new));
    }
    files
}

#[test]
fn a_save_loads_into_an_edited_tree_and_ends_in_a_state_that_it_allows() {
    let mut outcomes = std::collections::BTreeSet::new();
    for seed in peer::seeds(300) {
        let files = random_files(seed);
        let edited = edit(&files, &mut Pcg64::seed_from_u64(seed));
        let text = format!("seed {seed}\n{}\n{}\n{}", files.0, edited.0, edited.1);
        let old = baked(&files);
        // An odd seed skips no leaf.
        let saved = compare_ticks(&Agents::new(&old, 1, seed), seed | 1, &text);

        let mut same = Agents::new(&old, 0, 0);
        assert!(same.load(&saved.save(), &[]).unwrap().is_whole(), "{text}");
        assert_eq!(same.snapshot(), saved.snapshot(), "{text}");

        let new = baked(&edited);
        let mut loaded = Agents::new(&new, 0, 0);
        let report = loaded.load(&saved.save(), &[]).unwrap();
        outcomes.extend(report.items().iter().map(|item| item.outcome as u8));
        for name in ["health", "mood", "range"] {
            assert_eq!(loaded.get(0, new.key(name).unwrap()), saved.get(0, old.key(name).unwrap()), "{text}");
        }
        let running_leaves = |agents: &Agents| {
            let nodes = agents.tree().program().plan.nodes.iter().enumerate();
            let running = nodes.filter(|(index, node)| node.kind == Kind::Leaf && agents.is_running(0, *index));
            Vec::from_iter(running.map(|(_, node)| node.name.clone()))
        };
        let mut kept = running_leaves(&saved);
        kept.retain(|leaf| report.names(LoadOutcome::Halted).all(|halted| halted != leaf));
        assert_eq!(running_leaves(&loaded), kept, "{text}");

        let program = new.program();
        // As in BehaviorTree.CPP, a node that returns "skipped" can run under an idle parent. A load adds no such node.
        let orphans = |agents: &Agents| {
            let nodes = agents.tree().program().nodes.iter().enumerate();
            nodes
                .filter(|(index, node)| agents.is_running(0, *index) && !agents.is_running(0, node.parent as usize))
                .count()
        };
        assert!(orphans(&loaded) <= orphans(&saved), "{text}");
        let mut peek = Wild::new(0, true);
        let _ = loaded.clone().tick(0, &mut peek);
        let memory = &peek.frames[0].memory;
        for (index, node) in program.nodes.iter().enumerate() {
            if let Some(length) = program.fixed(index, 0).filter(|_| node.timer.exists()) {
                let deviation = i64::from(program.plan.nodes[index].timing.deviation);
                assert!(i64::from(node.timer.get(memory)) <= length + deviation + 1, "node {index} of {text}");
            }
            if matches!(node.kind, Kind::Sequence | Kind::Fallback) && node.state.get(memory) > 0 {
                let current = index + 1 + node.state.get(memory) as usize;
                let is_child = program.children(index).any(|child| child == current);
                assert!(is_child && loaded.is_running(0, index), "node {index} of {text}");
            }
        }
        compare_ticks(&loaded, seed, &text);
    }
    assert!(outcomes.contains(&(LoadOutcome::Halted as u8)) && outcomes.contains(&(LoadOutcome::Kept as u8)));
}
