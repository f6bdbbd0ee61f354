//! Flattens control nodes to jumps.

use alloc::vec::Vec;

use super::{Address, Branch, Compiler, Jump, Op, Patch, Sequel};
use crate::tree::{Binary, Domain, Expr, ExprId, Field, Kind, Status};

/// A larger subtree is interpreted at its root, as the patches of its jumps would span too many words.
const MOST_FLATTENED: usize = 512;

/// What a flattened node does when a child has returned.
enum Reaction {
    Ticks(usize),
    Returns(Status),
}

/// What the nodes that return one after another do to the memory.
#[derive(Default)]
struct Exits {
    patches: Vec<Patch>,
    /// The last node that may be halted, and the patch that does it.
    last_halt: Option<(usize, usize)>,
}

impl Exits {
    /// The last patch of a word, which is added if there is none from `earliest` on.
    fn patch_of(&mut self, word: u32, earliest: usize) -> usize {
        let found = self.patches.iter().rposition(|patch| patch.word == word).filter(|&found| found >= earliest);
        found.unwrap_or_else(|| {
            self.patches.push(Patch { word, ..Patch::default() });
            self.patches.len() - 1
        })
    }

    /// No halt looks at the bits of a node that returns, so this may be done at any time.
    fn set(&mut self, field: Field, value: u32) {
        if field.exists() {
            let at = self.patch_of(field.word(), 0);
            self.patches[at].mask |= field.in_place(u32::MAX);
            self.patches[at].bits |= field.in_place(value);
        }
    }

    /// The game's leaves can tell in which order they are halted, so that is kept.
    fn halt(&mut self, node: usize) {
        let earliest = self.last_halt.map_or(0, |(last, patch)| if last < node { patch } else { patch + 1 });
        let running = Field::running(node);
        let at = self.patch_of(running.word(), earliest);
        self.patches[at].halts |= running.in_place(1);
        self.last_halt = Some((node, at));
    }
}

impl Compiler<'_> {
    pub(super) fn compile_regions(&mut self) {
        let program = self.program;
        for node in (0..program.nodes.len()).rev() {
            let is_flattened = self.can_flatten(node);
            let is_script = matches!(program.nodes[node].kind, Kind::Script | Kind::Test);
            let has_running_child = program.children(node).any(|child| self.code.can_run[child]);
            self.code.is_flattened[node] = is_flattened;
            self.code.can_run[node] =
                !is_flattened || !is_script && (has_running_child || program.nodes[node].kind == Kind::Leaf);
        }
        // In this order, whatever a node jumps to has been compiled: its children, and the later children of its ancestors.
        for node in (0..program.nodes.len()).rev() {
            let is_in_region = self.parent_in_region(node).is_some();
            if self.code.is_flattened[node] {
                self.entries[node] = self.flattened(node);
                // The interpreter calls a lone leaf sooner than it could come here.
                if !is_in_region && program.nodes[node].kind != Kind::Leaf {
                    self.code.regions[node] = self.entries[node];
                }
            } else if is_in_region {
                let jumps = self.jumps(node);
                self.entries[node] = self.emit(Op::Visit { node: node as u32, jumps });
            }
        }
    }

    fn can_flatten(&self, index: usize) -> bool {
        let node = &self.program.nodes[index];
        let fits = match node.kind {
            // Its other numbers are no larger than its index.
            Kind::Leaf => u16::try_from(index).is_ok(),
            Kind::Test | Kind::ReactiveSequence | Kind::ReactiveFallback | Kind::IfThenElse => true,
            Kind::SubTree | Kind::Inverter | Kind::ForceSuccess | Kind::ForceFailure => true,
            // One with a flag expects its children to be skipped.
            Kind::Sequence | Kind::Fallback => !node.watchful && !node.flag.exists(),
            Kind::Script => self.always_has_value(self.program.plan.nodes[index].args[0]),
            _ => false,
        };
        fits && node.plain && node.end as usize - index <= MOST_FLATTENED
    }

    /// A `Script` fails if its code gives no value, as a `SetBlackboard` may.
    fn always_has_value(&self, script: ExprId) -> bool {
        let plan = &self.program.plan;
        match plan.exprs[script as usize] {
            Expr::Binary(Binary::Then, _, last) => self.always_has_value(last),
            Expr::Create(key, value) | Expr::Assign(key, value) => {
                plan.entries[key.index()].domain != Domain::Any || self.always_has_value(value)
            }
            Expr::Put(..) | Expr::Choice(..) => self.is_typed[script as usize],
            _ => true,
        }
    }

    fn parent_in_region(&self, node: usize) -> Option<usize> {
        let parent = self.program.nodes[node].parent as usize;
        (node > 0 && self.code.is_flattened[parent]).then_some(parent)
    }

    /// Where a flattened node is entered.
    fn flattened(&mut self, node: usize) -> Address {
        let program = self.program;
        match program.nodes[node].kind {
            Kind::Leaf => {
                let jumps = self.jumps(node);
                let [leaf, action] = [program.nodes[node].leaf, program.nodes[node].action].map(|number| number as u16);
                self.emit(Op::Leaf { node: node as u16, leaf, action, jumps })
            }
            Kind::Test => {
                let branch = Branch { yes: self.jump(node, Status::Success), no: self.jump(node, Status::Failure) };
                self.condition_of(node, program.plan.nodes[node].args[0], branch)
            }
            Kind::Script => {
                let [next, on_fault] = [Status::Success, Status::Failure].map(|status| {
                    let jump = self.jump(node, status);
                    self.jumping(jump)
                });
                self.script(program.plan.nodes[node].args[0], Sequel { next, node: node as u32, on_fault })
            }
            _ => self.resuming(node),
        }
    }

    /// Where a control node is entered: at the child that its `state` points to, if that can be any but the first.
    fn resuming(&mut self, node: usize) -> Address {
        let program = self.program;
        let first = self.entries[node + 1];
        if !self.keeps_place(node) {
            return first;
        }
        let table = self.code.children.len();
        for child in program.children(node) {
            // A `state` is a distance from the first child, so the table has gaps. No tick leaves one that points there.
            self.code.children.resize(table + child - node - 1, first);
            self.code.children.push(self.entries[child]);
        }
        let length = (self.code.children.len() - table) as u32;
        self.emit(Op::Resume { state: program.nodes[node].state, first, table: table as u32, length })
    }

    fn keeps_place(&self, node: usize) -> bool {
        self.program.nodes[node].state.exists()
            && self.program.children(node).skip(1).any(|child| self.code.can_run[child])
    }

    fn jumps(&mut self, node: usize) -> [Jump; 3] {
        [Status::Success, Status::Failure, Status::Running].map(|status| self.jump(node, status))
    }

    /// All that happens from where `node` returns `status` until another node is ticked, or the region returns.
    fn jump(&mut self, mut node: usize, mut status: Status) -> Jump {
        let mut exits = Exits::default();
        let next = loop {
            // The interpreter has done this for a node that it ticks.
            if self.code.is_flattened[node] && self.code.can_run[node] {
                exits.set(Field::running(node), (status == Status::Running).into());
            }
            let Some(parent) = self.parent_in_region(node) else { break Self::returning(status) };
            match self.reaction(parent, node, status, &mut exits) {
                Reaction::Ticks(child) => break self.entries[child],
                Reaction::Returns(returned) => status = returned,
            }
            node = parent;
        };
        match exits.patches.split_first() {
            Some((&patch, rest)) => Jump { to: self.patching(rest, next), patch },
            None => Jump::to(next),
        }
    }

    /// This follows the interpreter, for a child that was not skipped.
    fn reaction(&self, parent: usize, child: usize, status: Status, exits: &mut Exits) -> Reaction {
        use Status::{Failure, Running, Success};
        let program = self.program;
        let node = &program.nodes[parent];
        let is_first = child == parent + 1;
        let next = Some(program.nodes[child].end as usize).filter(|&next| next < node.end as usize);
        let onward = Status::of(matches!(node.kind, Kind::Sequence | Kind::ReactiveSequence));
        let others = program.children(parent).filter(|&other| other != child && self.code.can_run[other]);
        match (node.kind, status, next) {
            (Kind::Inverter | Kind::ForceFailure, Success, _) => return Reaction::Returns(Failure),
            (Kind::Inverter | Kind::ForceSuccess, Failure, _) => return Reaction::Returns(Success),
            (Kind::SubTree | Kind::Inverter | Kind::ForceSuccess | Kind::ForceFailure, ..) => {}
            (Kind::IfThenElse, ..) if is_first => {
                let branch = program.children(parent).nth(if status == Success { 1 } else { 2 });
                if let Some(branch) = branch.filter(|_| status != Running) {
                    return Reaction::Ticks(branch);
                }
            }
            (kind, _, Some(next)) if status == onward && kind != Kind::IfThenElse => return Reaction::Ticks(next),
            (Kind::ReactiveSequence | Kind::ReactiveFallback, ..) => {
                for later in others.filter(|&other| other > child) {
                    exits.halt(later);
                }
            }
            // What is left keeps its place. At its first child that is 0 already.
            (_, Running, _) if is_first => {}
            (_, Running, _) => exits.set(node.state, (child - parent - 1) as u32),
            _ => {
                if !is_first && self.keeps_place(parent) {
                    exits.set(node.state, 0);
                }
                // A child that was skipped may still count as running.
                for other in others {
                    exits.halt(other);
                }
            }
        }
        Reaction::Returns(status)
    }
}
