//! 10,000 guards on a small tree, beside nested `if`s and the `bonsai-bt` crate.

use bonsai_bt::{BT, Behavior, Event, UpdateArgs};
use foreknow_model::Model;
use foreknow_runtime::tree::{Agents, Call, Status, Tree};

use crate::Outcome;
use crate::figures::Figures;
use crate::timing::race;

const AGENTS: usize = 10_000;
const TICKS: u32 = 10;
const ROUNDS: usize = 15;
/// Each leaf's chance of success, out of 256.
const LIMITS: [u32; 16] = [13, 128, 128, 64, 51, 128, 128, 64, 38, 64, 128, 243, 64, 256, 32, 128];
/// The leaves that fail, where the others keep running.
const CONDITIONS: u32 = 1 | 1 << 1 | 1 << 4 | 1 << 5 | 1 << 8 | 1 << 11;

/// A tree from which each contender's own form is made.
enum Shape {
    Leaf(u32),
    Not(Box<Shape>),
    All { is_reactive: bool, children: Vec<Shape> },
    Any { is_reactive: bool, children: Vec<Shape> },
}

/// A guard that survives, fights, investigates, rests or patrols, in that order: 28 nodes.
fn guard() -> Shape {
    use Shape::{Leaf, Not};
    let all = |is_reactive, children| Shape::All { is_reactive, children };
    let any = |is_reactive, children| Shape::Any { is_reactive, children };
    let survive = all(true, vec![Leaf(0), any(false, vec![all(false, vec![Leaf(1), Leaf(2)]), Leaf(3)])]);
    let fight = all(true, vec![Leaf(4), any(true, vec![all(false, vec![Leaf(5), Leaf(6)]), Leaf(7)])]);
    let investigate = all(true, vec![Leaf(8), all(false, vec![Leaf(9), Leaf(10)])]);
    let rest = all(true, vec![Not(Box::new(Leaf(11))), Leaf(12)]);
    any(true, vec![survive, fight, investigate, rest, all(false, vec![Leaf(13), Leaf(14), Leaf(15)])])
}

impl Shape {
    fn xml(&self) -> String {
        let control = |id: &str, is_reactive: bool, children: &[Self]| {
            let kind = if is_reactive { "Reactive" } else { "" };
            format!("<{kind}{id}>{}</{kind}{id}>", String::from_iter(children.iter().map(Self::xml)))
        };
        match self {
            Self::Leaf(leaf) => format!("<Leaf{leaf}/>"),
            Self::Not(child) => format!("<Inverter>{}</Inverter>", child.xml()),
            Self::All { is_reactive, children } => control("Sequence", *is_reactive, children),
            Self::Any { is_reactive, children } => control("Fallback", *is_reactive, children),
        }
    }

    fn bonsai(&self) -> Behavior<u32> {
        let each = |children: &[Self]| children.iter().map(Self::bonsai).collect();
        match self {
            Self::Leaf(leaf) => Behavior::Action(*leaf),
            Self::Not(child) => Behavior::Invert(Box::new(child.bonsai())),
            Self::All { is_reactive, children } => Behavior::Sequence(each(children)).memory(!is_reactive),
            Self::Any { is_reactive, children } => Behavior::Select(each(children)).memory(!is_reactive),
        }
    }
}

/// One of `[success, failure, running]`, by a hash of who asks and when.
#[inline]
fn answer<T: Copy>(agent: usize, tick: u32, leaf: u32, statuses: [T; 3]) -> T {
    let terms = [(agent as u32, 0x27D4_EB2F), (tick, 0x1656_67B1), (leaf, 0x9E37_79B9_u32)];
    let sum = terms.into_iter().fold(0_u32, |sum, (term, factor)| sum.wrapping_add(term.wrapping_mul(factor)));
    let succeeds = (sum ^ sum >> 15).wrapping_mul(0x85EB_CA6B) >> 24 < LIMITS[leaf as usize % 16];
    statuses[if succeeds { 0 } else { 2 - (CONDITIONS >> leaf & 1) as usize }]
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Counts {
    leaf_calls: u64,
    root_successes: u64,
}

fn tick_ours(agents: &mut Agents) -> Counts {
    let mut calls = 0;
    let mut successes = 0;
    for tick in 0..TICKS {
        let mut leaves = |call: &mut Call<'_>| {
            calls += 1;
            answer(call.agent(), tick, call.leaf() as u32, [Status::Success, Status::Failure, Status::Running])
        };
        agents.tick_all(&mut leaves, |_, status| successes += u64::from(status == Ok(Status::Success)));
    }
    Counts { leaf_calls: calls, root_successes: successes }
}

/// What a guard that is written by hand remembers: the leaf at which a sequence or a fallback goes on.
#[derive(Clone, Copy, Default)]
struct Resume(u32);

/// The guard as nested `if`s. It calls the same leaves as the tree.
#[inline(always)]
fn tick_by_hand(resume: &mut Resume, mut leaf: impl FnMut(u32) -> Status) -> Status {
    use Status::{Failure, Running, Success};
    let Resume(at) = *resume;
    let mut act = |number: u32| (leaf(number), number);
    let (status, last) = 'chosen: {
        if act(0).0 == Success {
            let drinks = at == 2 || at != 3 && act(1).0 == Success;
            break 'chosen act(if drinks { 2 } else { 3 });
        }
        if act(4).0 == Success {
            let strikes = at == 6 || act(5).0 == Success;
            break 'chosen act(if strikes { 6 } else { 7 });
        }
        if act(8).0 == Success {
            break 'chosen if at == 10 || act(9).0 == Success { act(10) } else { (Running, 9) };
        }
        if act(11).0 == Failure {
            break 'chosen act(12);
        }
        if at < 14 && act(13).0 == Running {
            break 'chosen (Running, 13);
        }
        if at == 15 || act(14).0 == Success { act(15) } else { (Running, 14) }
    };
    *resume = Resume(if status == Running { last } else { 0 });
    status
}

fn tick_all_by_hand(agents: &mut [Resume]) -> Counts {
    let mut counts = Counts::default();
    for tick in 0..TICKS {
        for (agent, resume) in agents.iter_mut().enumerate() {
            let status = tick_by_hand(resume, |leaf| {
                counts.leaf_calls += 1;
                answer(agent, tick, leaf, [Status::Success, Status::Failure, Status::Running])
            });
            counts.root_successes += u64::from(status == Status::Success);
        }
    }
    counts
}

fn tick_bonsai(agents: &mut [BT<u32, ()>]) -> Counts {
    use bonsai_bt::{Failure, Running, Success};
    let event = Event::from(UpdateArgs { dt: 0.0 });
    let mut calls = 0;
    let mut successes = 0;
    for tick in 0..TICKS {
        for (agent, tree) in agents.iter_mut().enumerate() {
            let status = tree.tick(&event, &mut |call, ()| {
                calls += 1;
                (answer(agent, tick, *call.action, [Success, Failure, Running]), 0.0)
            });
            successes += u64::from(matches!(status, Some((Success, _))));
            if tree.is_finished() {
                tree.reset_bt();
            }
        }
    }
    Counts { leaf_calls: calls, root_successes: successes }
}

/// What `make` returns, and the heap that it holds for each agent.
fn with_heap_size<T>(make: impl FnOnce() -> T) -> Outcome<(T, f64)> {
    let mut made = None;
    let counted = allocation_counter::measure(|| made = Some(make()));
    Ok((made.ok_or("nothing was made")?, counted.bytes_current as f64 / AGENTS as f64))
}

pub(super) fn run(figures: &mut Figures) -> Outcome {
    let shape = guard();
    let xml = format!(r#"<root BTCPP_format="4"><BehaviorTree ID="Guard">{}</BehaviorTree></root>"#, shape.xml());
    let tree = Tree::from_bytes(&Model::parse("guard.xml", xml)?.bake()?)?;
    let bonsais = || Vec::from_iter((0..AGENTS).map(|_| BT::new(shape.bonsai(), ())));
    let (mut ours, our_bytes) = with_heap_size(|| Agents::new(&tree, AGENTS, 0))?;
    let (mut theirs, their_bytes) = with_heap_size(bonsais)?;

    let mut counts = Counts::default();
    let counted = allocation_counter::measure(|| counts = tick_ours(&mut ours));
    let their_counts = tick_bonsai(&mut theirs);
    figures.add("leaf_calls", counts.leaf_calls as f64);
    figures.add("root_successes", counts.root_successes as f64);
    figures.add("bonsai_leaf_calls", their_counts.leaf_calls as f64);
    figures.add("bonsai_root_successes", their_counts.root_successes as f64);

    // Each round has fresh agents, as the peer slows down once its heap is scattered.
    let (mut ours, mut theirs): (Vec<_>, Vec<_>) =
        (0..=crate::or_briefly(ROUNDS, 0)).map(|_| (Agents::new(&tree, AGENTS, 0), bonsais())).unzip();
    let mut ours = ours.iter_mut();
    let mut theirs = theirs.iter_mut();
    let mut our_round = || ours.next().is_some_and(|agents| tick_ours(agents) == counts);
    let mut their_round = || theirs.next().is_some_and(|agents| tick_bonsai(agents) == their_counts);
    let mut round_by_hand = || tick_all_by_hand(&mut vec![Resume::default(); AGENTS]) == counts;
    let times = race(ROUNDS, [&mut our_round, &mut round_by_hand, &mut their_round])?;
    let [our_time, time_by_hand, their_time] = times.map(|seconds| seconds * 1e9 / (AGENTS as f64 * f64::from(TICKS)));
    figures.add("tick_ns", our_time);
    figures.add("by_hand_tick_ns", time_by_hand);
    figures.add("times_by_hand", our_time / time_by_hand);
    figures.add("bonsai_tick_ns", their_time);
    figures.add("speedup_over_bonsai", their_time / our_time);
    figures.add("bytes_per_agent", our_bytes);
    figures.add("bonsai_bytes_per_agent", their_bytes);
    figures.add("allocations_in_ticks", counted.count_total as f64);
    Ok(())
}
