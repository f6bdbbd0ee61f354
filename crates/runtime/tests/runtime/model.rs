//! Small explicit systems and formulas, written out or drawn from a seed.

use foreknow_runtime::{
    Atom, Capacity, Formula, FormulaBuilder, Node, NodeId, Paths, Quantifier, Solver, Successors, System, Window,
};

const ATOMS: usize = 3;

/// SplitMix64.
pub(crate) struct Random(pub(crate) u64);

impl Random {
    pub(crate) fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % bound as u64) as usize
    }

    pub(crate) fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Transition {
    pub(crate) action: u8,
    pub(crate) to: usize,
    pub(crate) cost: u32,
}

#[derive(Clone, Debug)]
pub(crate) struct Model {
    pub(crate) transitions: Vec<Vec<Transition>>,
    pub(crate) labels: Vec<[bool; ATOMS]>,
    pub(crate) estimates: Vec<[u32; ATOMS]>,
    pub(crate) paths: Paths,
    /// The justice constraints that each action meets in each state.
    pub(crate) justice: Vec<[u64; 3]>,
    pub(crate) unloaded: Option<usize>,
}

impl Model {
    /// From `(from, action, to, cost)`, and the states where each atom holds.
    pub(crate) fn new(edges: &[(usize, u8, usize, u32)], atoms: &[&[usize]]) -> Self {
        let size = edges.iter().map(|&(from, _, to, _)| from.max(to) + 1).max().unwrap_or(1);
        let mut model = Self::blank(size, Paths::Looping);
        for &(from, action, to, cost) in edges {
            model.transitions[from].push(Transition { action, to, cost });
        }
        for (atom, states) in atoms.iter().enumerate() {
            for &state in *states {
                model.labels[state][atom] = true;
            }
        }
        model
    }

    fn blank(size: usize, paths: Paths) -> Self {
        Self {
            transitions: vec![Vec::new(); size],
            labels: vec![[false; ATOMS]; size],
            estimates: vec![[0; ATOMS]; size],
            paths,
            justice: vec![[0; 3]; size],
            unloaded: None,
        }
    }

    /// It has dead ends, repeated edges, and actions with several outcomes in no order. Atom 0 is rare and 1 common.
    pub(crate) fn random(random: &mut Random, paths: Paths) -> Self {
        let size = random.pick(&[1, 2, 3, 5, 8, 13, 21, 34, 90]);
        Self::random_of_size(random, paths, size)
    }

    pub(crate) fn random_of_size(random: &mut Random, paths: Paths, size: usize) -> Self {
        let dearest = random.pick(&[1, 1, 3, 20]);
        let spread = random.pick(&[4, size, size]);
        // With no steps back, cycles are long.
        let shift = random.pick(&[size - 1, size - 1, 1]);
        let degrees = random.pick(&[[0, 1, 1, 2, 2, 3], [1, 1, 1, 2, 2, 2], [0, 2, 3, 4, 5, 6]]);
        let mut model = Self::blank(size, paths);
        for state in 0..size {
            for _ in 0..random.pick(&degrees) {
                let action = random.below(3) as u8;
                let cost = 1 + random.below(dearest) as u32;
                let to = (state + shift + random.below(spread)) % size;
                model.transitions[state].push(Transition { action, to, cost });
            }
            model.labels[state] = [random.below(7) == 0, random.below(7) > 0, random.below(2) == 0];
            model.justice[state] = [(); 3].map(|()| (random.below(8) & random.below(8)) as u64);
        }
        model
    }

    pub(crate) fn random_of_any_kind(random: &mut Random) -> Self {
        let justice = random.pick(&[0, 0, 1, 2, 3]);
        let paths = random.pick(&[Paths::Looping, Paths::Infinite { justice }]);
        Self::random(random, paths)
    }

    pub(crate) fn size(&self) -> usize {
        self.transitions.len()
    }

    pub(crate) fn constraints(&self) -> u32 {
        if let Paths::Infinite { justice } = self.paths { justice } else { 0 }
    }

    /// The state's transitions, with the loop that a dead end may get.
    pub(crate) fn moves(&self, state: usize) -> Vec<Transition> {
        match &self.transitions[state][..] {
            [] if self.paths == Paths::Looping => vec![Transition { action: 0, to: state, cost: 1 }],
            transitions => transitions.to_vec(),
        }
    }

    /// Where `action` can lead. No action is the loop of a dead end.
    pub(crate) fn outcomes(&self, state: usize, action: Option<u8>) -> Vec<Transition> {
        assert_eq!(action.is_none(), self.transitions[state].is_empty(), "only a dead end has no action");
        let mut outcomes = self.moves(state);
        outcomes.retain(|step| step.action == action.unwrap_or(0));
        assert!(!outcomes.is_empty(), "state {state} has no action {action:?}");
        outcomes
    }

    /// A solver with not a state or transition to spare.
    pub(crate) fn solver(&self) -> Solver<Self> {
        let transitions = (0..self.size()).map(|state| self.moves(state).len()).sum();
        Solver::new(self.clone(), Capacity::states(self.size()).transitions(transitions)).unwrap()
    }

    /// Any operator that the model allows, nested up to `depth`.
    pub(crate) fn random_formula(&self, random: &mut Random, depth: usize) -> Formula {
        let mut builder = FormulaBuilder::new();
        let root = self.random_node(random, depth, &mut builder);
        builder.formula(root)
    }

    fn random_node(&self, random: &mut Random, depth: usize, builder: &mut FormulaBuilder) -> NodeId {
        if depth == 0 {
            return builder.add(match random.below(20) {
                0 => Node::Constant(random.below(2) == 0),
                _ => Node::Atom(Atom::new(random.below(ATOMS) as u32)),
            });
        }
        let [p, q] = [(); 2].map(|()| {
            let depth = random.pick(&[0, depth - 1, depth - 1]);
            self.random_node(random, depth, builder)
        });
        let quantifiers = [Quantifier::Exists, Quantifier::All, Quantifier::Force];
        let paths = random.pick(&quantifiers[..if self.constraints() > 0 { 2 } else { 3 }]);
        let first = random.below(3) as u32;
        let window = Window::new(first, first + random.below(3) as u32).filter(|_| random.below(5) == 0);
        builder.add(match random.below(12) {
            0 => Node::Not(p),
            1 => Node::And(p, q),
            2 => Node::Or(p, q),
            3 => Node::Implies(p, q),
            4 => Node::Iff(p, q),
            5 => Node::Next(paths, p),
            6 | 7 => Node::Eventually(paths, window, p),
            8 | 9 => Node::Always(paths, window, p),
            _ => Node::Until(paths, window, p, q),
        })
    }
}

impl System for Model {
    type State = usize;
    type Action = u8;

    fn successors(&mut self, &state: &usize, out: &mut Successors<'_, usize, u8>) {
        if self.unloaded == Some(state) {
            out.unloaded();
        }
        for step in &self.transitions[state] {
            out.add_with_cost(step.action, step.to, step.cost);
        }
    }

    fn holds(&mut self, &state: &usize, atom: Atom) -> bool {
        self.labels[state][atom.index()]
    }

    fn estimate(&mut self, &state: &usize, atom: Atom) -> u32 {
        self.estimates[state][atom.index()]
    }

    fn paths(&self) -> Paths {
        self.paths
    }

    fn justice(&mut self, &from: &usize, action: u8, _: &usize) -> u64 {
        self.justice[from][usize::from(action)]
    }
}

pub(crate) fn atom(index: u32) -> Formula {
    Formula::atom(Atom::new(index))
}
