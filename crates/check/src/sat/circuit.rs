//! A transition system as latches and gates. It may stand for a larger one, whose long timers and wide numbers it abstracts.

use super::aig::{Aig, Gate, Lit, Valuation};

/// By latch.
pub(crate) type State = Vec<bool>;
/// A conjunction of literals of latches, sorted.
pub(super) type Cube = Vec<Lit>;

/// A state, and the inputs with which it is left.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Step {
    pub(crate) state: State,
    pub(crate) inputs: Vec<bool>,
}

#[derive(Clone, Copy)]
pub(super) struct Latch {
    pub(super) now: Lit,
    pub(super) next: Lit,
    /// Whether it has been sliced away. It then keeps the value false.
    pub(super) is_dropped: bool,
    /// One that is mostly set when this one is, as a node runs when its child does.
    pub(super) parent: Option<Lit>,
}

/// Who gives an input its value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Owner {
    /// Any value is one that the game can give: a fact, the result of a leaf, or a random choice.
    Game,
    /// It stands for what the abstraction has forgotten, so a real state allows only one of its values.
    Abstraction,
}

#[derive(Clone, Copy)]
pub(super) struct Input {
    pub(super) lit: Lit,
    pub(super) owner: Owner,
}

/// What a timer counts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Unit {
    Ticks,
    Milliseconds,
}

/// A timer of which a state holds only whether it runs.
#[derive(Clone, Copy)]
pub(crate) struct Timer {
    pub(crate) unit: Unit,
    /// The least and the most that it starts at.
    pub(crate) shortest: u32,
    pub(crate) longest: u32,
    pub(crate) runs: Lit,
    /// An input: if it runs, it runs out as this step begins.
    pub(crate) expires: Lit,
    /// At the end of the step it runs, and was or was not set anew in it.
    pub(crate) starts: Lit,
    pub(crate) goes_on: Lit,
}

#[derive(Clone)]
pub(crate) struct Circuit {
    pub(crate) aig: Aig,
    pub(super) latches: Vec<Latch>,
    pub(super) inputs: Vec<Input>,
    /// The steps in which the game keeps its contracts.
    pub(crate) is_allowed: Lit,
    /// The steps in which the abstraction's inputs do not contradict what the state knows.
    pub(super) is_consistent: Lit,
    /// The steps in which the game's inputs name values, and not sets of them.
    pub(crate) is_playable: Lit,
    /// These have been proved of every state that the game can reach.
    pub(crate) invariants: Vec<Lit>,
    pub(crate) timers: Vec<Timer>,
    /// Each holds of the steps that move some number one way, towards a bound. No real run has one in all its steps.
    pub(crate) progress: Vec<Lit>,
    /// Each holds of the steps that surely change some number.
    pub(crate) drift: Vec<Lit>,
    /// Each holds again and again on a fair run.
    pub(crate) justice: Vec<Lit>,
    /// The least and the most milliseconds of a step.
    pub(crate) step_lengths: (u32, u32),
}

impl Default for Circuit {
    fn default() -> Self {
        Self {
            aig: Aig::default(),
            latches: Vec::new(),
            inputs: Vec::new(),
            is_allowed: Lit::TRUE,
            is_consistent: Lit::TRUE,
            is_playable: Lit::TRUE,
            invariants: Vec::new(),
            timers: Vec::new(),
            progress: Vec::new(),
            drift: Vec::new(),
            justice: Vec::new(),
            step_lengths: (1, 1),
        }
    }
}

impl Circuit {
    /// It keeps its value until it is [assigned](Self::assign).
    pub(crate) fn add_latch(&mut self) -> Lit {
        let now = self.aig.push(Gate::Latch(self.latches.len() as u32));
        self.latches.push(Latch { now, next: now, is_dropped: false, parent: None });
        now
    }

    pub(crate) fn add_input(&mut self, owner: Owner) -> Lit {
        let lit = self.aig.push(Gate::Input(self.inputs.len() as u32));
        self.inputs.push(Input { lit, owner });
        lit
    }

    /// How many gates it has, which the cost of each query grows with.
    pub(crate) fn size(&self) -> u64 {
        self.aig.gates().len() as u64
    }

    /// The number of the latch or the input that `lit` is a literal of.
    pub(super) fn number_of(&self, lit: Lit) -> usize {
        match self.aig.gates()[lit.gate()] {
            Gate::Latch(number) | Gate::Input(number) => number as usize,
            Gate::False | Gate::And(..) => unreachable!("only a latch or an input has a number"),
        }
    }

    pub(crate) fn assign(&mut self, latch: Lit, next: Lit) {
        let number = self.number_of(latch);
        self.latches[number].next = next;
    }

    pub(crate) fn set_parent(&mut self, latch: Lit, parent: Lit) {
        let number = self.number_of(latch);
        self.latches[number].parent = Some(parent);
    }

    /// That a literal of a latch holds after the step.
    pub(super) fn next_of(&self, lit: Lit) -> Lit {
        self.latches[self.number_of(lit)].next.is(!lit.is_negated())
    }

    /// That a cube holds after the step.
    pub(super) fn enters(&mut self, cube: &[Lit]) -> Lit {
        let literals = Vec::from_iter(cube.iter().map(|&lit| self.next_of(lit)));
        self.aig.all(literals)
    }

    /// The steps that it has.
    pub(super) fn constraint(&mut self) -> Lit {
        self.aig.and(self.is_allowed, self.is_consistent)
    }

    pub(super) fn playable_constraint(&mut self) -> Lit {
        let constraint = self.constraint();
        self.aig.and(constraint, self.is_playable)
    }

    pub(super) fn elapsed(&self, unit: Unit) -> (u32, u32) {
        if unit == Unit::Ticks { (1, 1) } else { self.step_lengths }
    }

    pub(super) fn evaluate(&self, step: &Step) -> Valuation {
        self.aig.evaluate(&step.state, &step.inputs)
    }

    pub(super) fn state_after(&self, values: &Valuation) -> State {
        self.latches.iter().map(|latch| values.holds(latch.next)).collect()
    }

    /// The steps that these inputs make from `start`.
    pub(super) fn run(&self, start: &State, inputs: impl IntoIterator<Item = Vec<bool>>) -> Vec<Step> {
        let mut steps: Vec<Step> = Vec::new();
        for inputs in inputs {
            let state = steps.last().map_or_else(|| start.clone(), |last| self.state_after(&self.evaluate(last)));
            steps.push(Step { state, inputs });
        }
        steps
    }

    /// The cube of the first latches, with these values.
    pub(super) fn cube_of(&self, state: &[bool]) -> Cube {
        let kept = self.latches.iter().zip(state).filter(|(latch, _)| !latch.is_dropped);
        kept.map(|(latch, &value)| latch.now.is(value)).collect()
    }

    /// The literals that give the inputs of one owner these values.
    pub(super) fn literals_of(&self, inputs: &[bool], owner: Owner) -> Vec<Lit> {
        let owned = self.inputs.iter().zip(inputs).filter(|(input, _)| input.owner == owner);
        owned.map(|(input, &value)| input.lit.is(value)).collect()
    }

    pub(super) fn contains(&self, cube: &[Lit], state: &State) -> bool {
        cube.iter().all(|&lit| state[self.number_of(lit)] != lit.is_negated())
    }

    /// By gate, whether `roots` depend on it now or through any number of steps.
    fn cone(&self, roots: impl IntoIterator<Item = Lit>) -> Vec<bool> {
        let mut is_needed = vec![false; self.aig.gates().len()];
        let mut pending = Vec::from_iter(roots);
        while let Some(lit) = pending.pop() {
            if std::mem::replace(&mut is_needed[lit.gate()], true) {
                continue;
            }
            match self.aig.gates()[lit.gate()] {
                Gate::And(a, b) => pending.extend([a, b]),
                Gate::Latch(number) => pending.push(self.latches[number as usize].next),
                Gate::False | Gate::Input(_) => {}
            }
        }
        is_needed
    }

    /// Drops the latches that can affect neither `roots` nor which steps there are, and all that speaks of them.
    pub(super) fn slice(&mut self, roots: impl IntoIterator<Item = Lit>) {
        let is_needed = self.cone(roots.into_iter().chain([self.is_allowed, self.is_consistent]));
        for latch in self.latches.iter_mut().filter(|latch| !is_needed[latch.now.gate()]) {
            latch.next = Lit::FALSE;
            latch.is_dropped = true;
        }
        let mut reads_dropped: Vec<bool> = Vec::with_capacity(is_needed.len());
        for &gate in self.aig.gates() {
            reads_dropped.push(match gate {
                Gate::And(a, b) => reads_dropped[a.gate()] || reads_dropped[b.gate()],
                Gate::Latch(number) => self.latches[number as usize].is_dropped,
                Gate::False | Gate::Input(_) => false,
            });
        }
        for literals in [&mut self.invariants, &mut self.progress, &mut self.drift, &mut self.justice] {
            literals.retain(|lit| !reads_dropped[lit.gate()]);
        }
        // A timer keeps its number, as the runtime knows it by that.
        for timer in self.timers.iter_mut().filter(|timer| reads_dropped[timer.runs.gate()]) {
            *timer = Timer { runs: Lit::FALSE, starts: Lit::FALSE, goes_on: Lit::FALSE, ..*timer };
        }
    }
}
