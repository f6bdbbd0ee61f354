//! Loading.

use foreknow_runtime::machine::Machine;
use foreknow_runtime::planning::Domain;
use foreknow_runtime::tree::Tree;
use foreknow_runtime::{Baked, LoadError};

use crate::handles::{Object, create, fk_handle};
use crate::pointers::{In, Out, Text};
use crate::solvers::Table;
use crate::status::{Outcome, bad_input, fk_status};

/// Tries each kind of baked file in turn.
fn baked(bytes: &[u8]) -> Result<Object, LoadError> {
    match Tree::from_bytes(bytes) {
        Err(LoadError::OtherKind) => {}
        loaded => return loaded.map(Object::Tree),
    }
    match Machine::from_bytes(bytes) {
        Err(LoadError::OtherKind) => {}
        loaded => return loaded.map(Object::Machine),
    }
    match Domain::from_bytes(bytes) {
        Err(LoadError::OtherKind) => {}
        loaded => return loaded.map(Object::Domain),
    }
    Ok(Object::Table(Table::new(Baked::from_bytes(bytes)?).into()))
}

#[cfg(feature = "tools")]
fn source(path: &str, text: Option<&str>) -> Outcome<Object> {
    use foreknow_model::{Model, Structure};
    let model = text.map_or_else(|| Model::read(path), |text| Model::parse(path, text)).map_err(bad_input)?;
    match model.structure() {
        Structure::Behaviour(_) => baked(&model.bake().map_err(bad_input)?).map_err(bad_input),
        Structure::System(_) => crate::smv::SmvModel::new(model).map(|model| Object::Smv(model.into())),
        Structure::Kripke(_) => crate::solvers::Planner::of_model(model).map(|planner| Object::Solver(planner.into())),
    }
}

#[cfg(not(feature = "tools"))]
fn source(_: &str, _: Option<&str>) -> Outcome<Object> {
    Err(crate::status::unsupported("read source files; bake them with `foreknow bake`"))
}

/// Loads what `foreknow bake` wrote: a tree, a machine, a domain or a table. The bytes are not kept.
#[unsafe(no_mangle)]
pub extern "C" fn fk_load(bytes: In<u8>, length: usize, out: Out<fk_handle>) -> fk_status {
    create(out, || baked(bytes.slice("bytes", length)?).map_err(bad_input))
}

/// Loads a baked file. The full library also reads trees with their rules files, machines, and action files, which are
/// domains. Of a FindMe or SMV model it makes a solver.
///
/// An SMV model is compiled to code for fk_domain_of() and fk_domain_agents_new(), which list no states. The first call
/// that takes it as a solver lists them all, or gives FK_BAD_INPUT if that cannot be done: one of the fk_state and
/// fk_solver functions, fk_decide(), fk_plan(), or a use of its FK_ACTIONS, FK_GOALS or FK_PROPERTIES. Only a model that
/// cannot be compiled is listed at once.
#[unsafe(no_mangle)]
pub extern "C" fn fk_open(path: Text, out: Out<fk_handle>) -> fk_status {
    create(out, || {
        let path = path.get("path")?;
        let unreadable = |error| bad_input(format!("cannot read `{path}`: {error}"));
        if !std::fs::metadata(path).map_err(unreadable)?.is_file() {
            return Err(bad_input(format!("`{path}` is not a file")));
        }
        match baked(&std::fs::read(path).map_err(unreadable)?) {
            Err(LoadError::NotBaked) => source(path, None),
            loaded => loaded.map_err(|error| bad_input(format!("`{path}`: {error}"))),
        }
    })
}

/// As fk_open(), of `text` as if it were the file `name`. It needs the full library.
#[unsafe(no_mangle)]
pub extern "C" fn fk_parse(name: Text, text: Text, out: Out<fk_handle>) -> fk_status {
    create(out, || source(name.get("name")?, Some(text.get("text")?)))
}
