//! A model with its states listed, as a world that a game's own solver can be given.

use foreknow_model::findme::Kripke;
use foreknow_model::{Diagnostic, Error, Model, Structure, Value};
use foreknow_runtime as runtime;
use foreknow_runtime::{Atom, Facts, Formula, Successors, System};

use crate::{Options, conversion, lazy};

/// A FindMe model as a [`System`], for budgeted queries inside a game. States are numbered in the order of the file.
///
/// ```
/// use foreknow_check::ExplicitSystem;
/// use foreknow_model::Model;
/// use foreknow_runtime::{Budget, Capacity, Solver, Value};
///
/// # let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/vault.json");
/// let mut vault = ExplicitSystem::new(Model::read(path)?)?;
/// let escape = vault.formula("<<npc>> F exit")?;
/// let hall = vault.facts().find(&[("room", Value::Text("hall"))])?;
/// let mut solver = Solver::new(vault, Capacity::states(100))?;
/// let escape = solver.goal(&escape)?;
/// let action = solver.decide(escape, &hall, &mut Budget::new(1000)).action().unwrap();
/// assert_eq!(solver.system().actions()[action], "sneak to the kitchen");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct ExplicitSystem {
    model: Model,
    /// For each state: each action, the state that it leads to, and its cost.
    leaving: Vec<Vec<(usize, usize, u32)>>,
    actions: Vec<String>,
    facts: Facts,
}

fn kripke(model: &Model) -> Option<&Kripke> {
    if let Structure::Kripke(kripke) = model.structure() { Some(kripke) } else { None }
}

impl ExplicitSystem {
    /// An SMV model is first converted as `foreknow convert` would, so its variables become properties.
    ///
    /// # Errors
    /// If it is a machine or a tree, or an SMV model that is too large or would mean something else once converted.
    pub fn new(model: Model) -> Result<Self, Error> {
        let refusal = |message: String| Diagnostic::error("unsupported", message).at(model.place());
        let Some(kripke) = kripke(&model) else {
            if let Some(behaviour) = model.behaviour() {
                return Err(refusal(format!("{} is run, and not planned in", behaviour.noun())).into());
            }
            let unfolded = conversion::unfold(&model, model.specs(), &Options::new())?;
            if let Some(warning) = unfolded.changes_of_meaning.first() {
                return Err(refusal(warning.message()).with_hint("bake its goals instead".to_owned()).into());
            }
            return Self::new(model.listed_as(unfolded.kripke, &|atom| unfolded.atom_names[&atom].to_string()));
        };
        let scale = lazy::scale(kripke);
        let mut leaving = vec![Vec::new(); kripke.ids.len()];
        for step in &kripke.transitions {
            let cost = (step.cost.unwrap_or(1.0) * scale).round() as u32;
            leaving[step.from as usize].push((step.action as usize, step.to as usize, cost));
        }
        let mut names = Vec::from_iter(kripke.properties.iter().map(|property| &*property.name));
        if !names.contains(&"id") {
            names.push("id");
        }
        let rows = kripke.ids.iter().zip(0..).map(|(&id, state)| {
            let values = kripke.properties.iter().map(move |property| {
                match property.values.binary_search_by_key(&state, |each| each.0).map(|at| &property.values[at].1) {
                    Ok(&Value::Bool(truth)) => runtime::Value::Bool(truth),
                    Ok(&Value::Int(number)) => runtime::Value::Int(number),
                    Ok(&Value::Real(number)) => runtime::Value::Real(number),
                    Ok(Value::Symbol(text)) => runtime::Value::Text(text),
                    _ => runtime::Value::Absent,
                }
            });
            values.chain([runtime::Value::Int(id)]).take(names.len())
        });
        let facts = Facts::new(&names, rows).map_err(|error| refusal(error.to_string()))?;
        let actions = kripke.actions.iter().map(|names| names.join(", ")).collect();
        Ok(Self { model, leaving, actions, facts })
    }

    /// Reads a goal over the model's properties.
    ///
    /// # Errors
    /// If it is not a CTL or forcing formula of this model.
    pub fn formula(&mut self, goal: &str) -> Result<Formula, Error> {
        Ok(lazy::formula_of(&self.model.parse_spec("goal", goal)?)?.clone())
    }

    /// The model, which lists the formulas that were stored in it.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The states' properties, and their `id`s.
    pub fn facts(&self) -> &Facts {
        &self.facts
    }

    /// The names of the actions.
    pub fn actions(&self) -> &[String] {
        &self.actions
    }

    /// How many states there are.
    pub fn state_count(&self) -> usize {
        self.leaving.len()
    }

    /// Each transition out of a state: its action, the next state, and its cost as the solver counts it.
    pub fn transitions(&self, state: usize) -> &[(usize, usize, u32)] {
        self.leaving.get(state).map_or(&[], Vec::as_slice)
    }

    /// The states that can be reached from one, itself first and then the nearest.
    pub fn reachable(&self, state: usize) -> Vec<usize> {
        let mut is_found = vec![false; self.leaving.len()];
        let Some(first) = is_found.get_mut(state) else { return Vec::new() };
        *first = true;
        let mut found = vec![state];
        let mut next = 0;
        while let Some(&from) = found.get(next) {
            for &(_, to, _) in &self.leaving[from] {
                if !std::mem::replace(&mut is_found[to], true) {
                    found.push(to);
                }
            }
            next += 1;
        }
        found
    }
}

impl System for ExplicitSystem {
    type State = usize;
    type Action = usize;

    /// A state that it lacks is [unloaded](Successors::unloaded).
    fn successors(&mut self, &state: &usize, out: &mut Successors<'_, usize, usize>) {
        let Some(steps) = self.leaving.get(state) else { return out.unloaded() };
        for &(action, next, cost) in steps {
            out.add_with_cost(action, next, cost);
        }
    }

    fn holds(&mut self, &state: &usize, atom: Atom) -> bool {
        kripke(&self.model).and_then(|kripke| kripke.atoms.get(atom.index())?.1.get(state)) == Some(&true)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_smv_model_is_refused_only_if_it_would_mean_something_else() {
        let system =
            |rest: &str| ExplicitSystem::new(Model::parse("m.smv", format!("MODULE main VAR x : boolean; {rest}"))?);
        for rest in ["FAIRNESS x", "TRANS x"] {
            assert_eq!(system(rest).unwrap_err().diagnostics()[0].code(), "unsupported", "{rest}");
        }
        assert_eq!(system("LTLSPEC G x").unwrap().state_count(), 2);
    }
}
