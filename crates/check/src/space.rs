//! The state graph of a model of either kind, and the way back from its numbers to the model's names.

use std::cell::OnceCell;

use foreknow_ir::{ExprId, System};
use foreknow_model::findme::{Kripke, Transition};
use foreknow_model::{Diagnostic, Structure};
use foreknow_runtime::Atom;

use crate::bits::Bits;
use crate::compile::{Condition, Machine, Observed, Program, Run, Watch};
use crate::ctl::Path;
use crate::explore::{Exploration, explore};
use crate::graph::{Graph, Rows};
use crate::ltl::Holds;
use crate::meter::Meter;
use crate::replay::{self, Broken, Steps};
use crate::trace::Named;
use crate::{Action, Limit, State, Trace};

pub(crate) enum Space<'a> {
    Explored(Box<Explored<'a>>),
    Listed(Box<Listed<'a>>),
}

/// The reachable part of an SMV model.
pub(crate) struct Explored<'a> {
    pub(crate) system: &'a System,
    pub(crate) program: Program,
    pub(crate) observed: Observed,
    pub(crate) found: Exploration,
}

/// Every state of a FindMe model, with a loop at each dead end.
pub(crate) struct Listed<'a> {
    pub(crate) kripke: &'a Kripke,
    graph: Graph,
    /// The indices of each state's transitions.
    leaving: Rows,
    rows: OnceCell<Vec<Vec<Named>>>,
}

/// What must be found out about an SMV model.
#[derive(Default)]
pub(crate) struct Wanted {
    pub(crate) conditions: Vec<Condition>,
    /// Conditions that are needed at each step of a path, and not only where they first hold.
    pub(crate) along_paths: Vec<ExprId>,
    /// Once all of these have been seen, the search stops, unless the `whole` graph is wanted.
    pub(crate) violations: Vec<Condition>,
    pub(crate) whole: bool,
    pub(crate) every_input: bool,
}

/// Why a path did not become a trace.
pub(crate) enum Untraced {
    Limit(Limit),
    /// It is not a path of the model, which can only be a fault in Foreknow.
    Refuted,
}

impl From<Limit> for Untraced {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

impl<'a> Space<'a> {
    pub(crate) fn new(structure: Structure<'a>, wanted: &Wanted, meter: &Meter<'_>) -> Result<Self, Diagnostic> {
        Ok(match structure {
            Structure::Behaviour(behaviour) => {
                let message = format!("{} is run, and has no list of states", behaviour.noun());
                return Err(Diagnostic::error("unsupported", message).at(behaviour.place()));
            }
            Structure::Kripke(kripke) => Self::Listed(Box::new(Listed::new(kripke))),
            Structure::System(system) => {
                let mut observed = Observed {
                    marks: system.justice.iter().map(|&expr| Condition { expr, sense: true, on_steps: true }).collect(),
                    every_input: wanted.every_input,
                    ..Observed::default()
                };
                for &expr in &wanted.along_paths {
                    let condition = Condition { expr, sense: true, on_steps: system.exprs.reads_step(expr) };
                    if !condition.on_steps {
                        observed.labels.push(condition);
                    } else if !observed.marks[system.justice.len()..].contains(&condition) {
                        observed.marks.push(condition);
                        observed.distinct += 1;
                    }
                }
                for &condition in wanted.conditions.iter().chain(&wanted.violations) {
                    let list = if condition.on_steps { &mut observed.marks } else { &mut observed.labels };
                    list.push(condition);
                }
                observed.labels.sort_unstable();
                observed.labels.dedup();
                let watches: Vec<Watch> =
                    wanted.violations.iter().map(|&condition| observed.watch(condition)).collect();
                let enough = Some(&watches[..]).filter(|watches| !wanted.whole && !watches.is_empty());
                let program = Program::new(system, &observed);
                let found = explore(system, &program, &observed, enough, meter)?;
                Self::Explored(Box::new(Explored { system, program, observed, found }))
            }
        })
    }

    pub(crate) fn graph(&self) -> &Graph {
        match self {
            Self::Explored(explored) => &explored.found.graph,
            Self::Listed(listed) => &listed.graph,
        }
    }

    pub(crate) fn is_complete(&self) -> bool {
        !matches!(self, Self::Explored(explored) if !explored.found.complete)
    }

    pub(crate) fn limit(&self) -> Option<Limit> {
        if let Self::Explored(explored) = self { explored.found.limit } else { None }
    }

    /// The graph must be complete.
    pub(crate) fn initial(&self) -> Bits {
        let range = match self {
            Self::Explored(explored) => 0..explored.found.initial as u32,
            Self::Listed(listed) => listed.kripke.initial..listed.kripke.initial + 1,
        };
        let mut initial = Bits::empty(self.graph().len());
        for state in range {
            initial.insert(state);
        }
        initial
    }

    pub(crate) fn reachable(&self) -> Bits {
        if let Self::Explored(_) = self {
            return Bits::full(self.graph().len());
        }
        let mut reached = self.initial();
        let mut pending: Vec<u32> = reached.iter().collect();
        while let Some(state) = pending.pop() {
            pending.extend(self.graph().forward.of(state).iter().filter(|&&next| reached.insert(next)));
        }
        reached
    }

    /// The states known to have no transition in the model.
    pub(crate) fn dead_ends(&self) -> impl Iterator<Item = u32> {
        let rows = match self {
            Self::Explored(explored) => &explored.found.graph.forward,
            Self::Listed(listed) => &listed.leaving,
        };
        (0..self.graph().len() as u32 - u32::from(!self.is_complete())).filter(|&state| rows.of(state).is_empty())
    }

    pub(crate) fn atom(&self, atom: Atom) -> Bits {
        match self {
            Self::Explored(explored) => match explored.observed.watch(Condition::atom(atom)) {
                Watch::Label(index) | Watch::Mark(index) => explored.found.labels[index].clone(),
            },
            Self::Listed(listed) => listed.kripke.atoms[atom.index()].1.iter().copied().collect(),
        }
    }

    /// Where an atom of LTL or a side of a compassion constraint holds. It must be among those wanted along paths.
    pub(crate) fn along_paths(&self, atom: Atom) -> Holds {
        let on_edges = |explored: &Explored<'_>| {
            let mut distinct =
                explored.observed.marks[explored.system.justice.len()..].iter().zip(&explored.found.edge_labels);
            distinct.find(|(mark, _)| mark.expr.index() == atom.index()).map(|(_, edges)| edges.clone())
        };
        let edges = if let Self::Explored(explored) = self { on_edges(explored) } else { None };
        edges.map_or_else(|| Holds::InStates(self.atom(atom)), Holds::OnEdges)
    }

    pub(crate) fn state(&self, number: u32) -> State {
        match self {
            Self::Explored(explored) => explored.state(number),
            Self::Listed(listed) => {
                let values = listed.rows.get_or_init(|| listed.kripke.rows())[number as usize].clone();
                State { id: Some(listed.kripke.ids[number as usize]), values }
            }
        }
    }

    /// Names a path's states and actions, once it has been replayed. It must show what is `broken`.
    pub(crate) fn trace(&self, path: &Path, broken: Broken<'_>, meter: &Meter<'_>) -> Result<Trace, Untraced> {
        let targets = path.states.iter().skip(1).chain(path.loop_from.map(|start| &path.states[start]));
        let moves = path.states.iter().copied().zip(targets.copied());
        let actions = match self {
            Self::Explored(explored) => explored.actions(path, moves, broken, meter)?,
            Self::Listed(listed) if path.states.first() != Some(&listed.kripke.initial) => {
                return Err(Untraced::Refuted);
            }
            Self::Listed(listed) => {
                moves.map(|(from, to)| listed.action(from, to)).collect::<Option<_>>().ok_or(Untraced::Refuted)?
            }
        };
        Ok(Trace {
            states: path.states.iter().map(|&state| self.state(state)).collect(),
            actions,
            loop_from: path.loop_from,
        })
    }
}

impl<'a> Listed<'a> {
    fn new(kripke: &'a Kripke) -> Self {
        let count = kripke.ids.len();
        let leaving = Rows::new(count, kripke.transitions.iter().map(|transition| transition.from).zip(0..));
        let loops = (0..count as u32).filter(|&state| leaving.of(state).is_empty()).map(|state| (state, state));
        let edges = kripke.transitions.iter().map(|transition| (transition.from, transition.to)).chain(loops);
        Self { kripke, graph: Graph::new(Rows::new(count, edges), 0), leaving, rows: OnceCell::new() }
    }

    pub(crate) fn transitions(&self, from: u32) -> impl Iterator<Item = &Transition> {
        self.leaving.of(from).iter().map(|&index| &self.kripke.transitions[index as usize])
    }

    fn action(&self, from: u32, to: u32) -> Option<Action> {
        match self.transitions(from).find(|transition| (transition.from, transition.to) == (from, to)) {
            Some(transition) => Some(Action::named(&self.kripke.actions[transition.action as usize])),
            None => (from == to && self.transitions(from).next().is_none()).then(Action::default),
        }
    }
}

impl Explored<'_> {
    fn state(&self, number: u32) -> State {
        let named = self.program.layout.unpack(self.found.states.state(number)).map(|(id, value)| {
            let variable = self.system.exprs.variable(id);
            (variable.name.clone(), self.system.value(variable.sort, value))
        });
        State { id: None, values: named.collect() }
    }

    pub(crate) fn action(&self, slots: &[i64]) -> Action {
        let inputs = self.system.exprs.variables().filter(|(_, variable)| variable.input);
        let named = inputs
            .map(|(id, variable)| (variable.name.clone(), self.system.value(variable.sort, slots[id.now().index()])));
        Action::of_inputs(named.collect())
    }

    /// A shortest path to the first state, or across the first transition, that `watch` saw.
    pub(crate) fn path_to(&self, watch: Watch) -> Option<Path> {
        let (last, beyond) = match watch {
            Watch::Label(index) => (self.found.first_labelled[index]?, None),
            Watch::Mark(index) => self.found.first_marked[index].map(|(from, to)| (from, Some((to, index))))?,
        };
        // The search was breadth first, so the first state with an edge to another is one step nearer the start.
        let mut parents = vec![u32::MAX; last as usize + 1];
        for from in (0..last.min(self.found.graph.len() as u32)).rev() {
            for &to in self.found.graph.forward.of(from).iter().filter(|&&to| to <= last) {
                parents[to as usize] = from;
            }
        }
        let parent = |&state: &u32| (state as usize >= self.found.initial).then(|| parents[state as usize]);
        let mut states: Vec<u32> = std::iter::successors(Some(last), parent).collect();
        states.reverse();
        let duties = beyond.map(|(_, mark)| (states.len() - 1, mark)).into_iter().collect();
        states.extend(beyond.map(|(to, _)| to));
        Some(Path { states, duties, ..Path::default() })
    }

    /// Finds inputs for each move by listing the successors again, and replays the result.
    fn actions(
        &self,
        path: &Path,
        moves: impl Iterator<Item = (u32, u32)>,
        broken: Broken<'_>,
        meter: &Meter<'_>,
    ) -> Result<Vec<Action>, Untraced> {
        let bytes = path.states.len() * (self.system.exprs.slot_count() * 28 + 128);
        if bytes > 1 << 20 {
            meter.allow_memory(bytes)?;
        }
        let (mut machine, mut record) = (Machine::new(&self.program), Vec::new());
        let mut steps = Steps::new();
        for (step, (from, to)) in moves.enumerate() {
            let duty = path.duties.iter().find(|duty| duty.0 == step).map(|duty| duty.1);
            machine.load(self.found.states.state(from));
            machine.start(self.program.step);
            loop {
                record.clear();
                if machine.run(&mut record, 0) == Run::Finished {
                    return Err(Untraced::Refuted);
                }
                let Some((target, marks)) = record.split_at_checked(self.program.layout.words) else { continue };
                let has = |mark: usize| marks[mark / 64] >> (mark % 64) & 1 == 1;
                let mut labels = self.found.edge_labels.iter().zip(self.system.justice.len()..);
                if target == self.found.states.state(to)
                    && duty.is_none_or(has)
                    && path
                        .edges
                        .get(step)
                        .is_none_or(|&edge| labels.all(|(label, mark)| label.contains(edge) == has(mark)))
                {
                    break steps.push(machine.slots().to_vec());
                }
            }
        }
        let actions = steps.iter().map(|slots| self.action(slots)).collect();
        if let (None, Some(&last)) = (path.loop_from, path.states.last()) {
            machine.load(self.found.states.state(last));
            steps.push(machine.slots().to_vec());
        }
        if replay::is_path(self.system, &steps, path.loop_from, broken) { Ok(actions) } else { Err(Untraced::Refuted) }
    }
}
