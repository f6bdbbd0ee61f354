//! Loading.

use foreknow_runtime::machine::Machine;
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
    Ok(Object::Table(Table::new(Baked::from_bytes(bytes)?).into()))
}

#[cfg(feature = "tools")]
fn source(path: &str, text: Option<&str>) -> Outcome<Object> {
    use foreknow_model::Model;
    let model = text.map_or_else(|| Model::read(path), |text| Model::parse(path, text)).map_err(bad_input)?;
    match model.behaviour() {
        Some(_) => baked(&model.bake().map_err(bad_input)?).map_err(bad_input),
        None => crate::solvers::Planner::of_model(model).map(|planner| Object::Solver(planner.into())),
    }
}

#[cfg(not(feature = "tools"))]
fn source(_: &str, _: Option<&str>) -> Outcome<Object> {
    Err(crate::status::unsupported("read source files; bake them with `foreknow bake`"))
}

/// Loads what `foreknow bake` wrote: a tree, a machine or a table. The bytes are not kept.
#[unsafe(no_mangle)]
pub extern "C" fn fk_load(bytes: In<u8>, length: usize, out: Out<fk_handle>) -> fk_status {
    create(out, || baked(bytes.slice("bytes", length)?).map_err(bad_input))
}

/// Loads a baked file. The full library also reads trees with their rules files, and machines; of a FindMe or SMV model
/// it makes a solver.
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
