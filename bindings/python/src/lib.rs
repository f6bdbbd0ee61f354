//! The native half of the Python package. Results cross as JSON in the shapes of `--json`, and `python/foreknow` gives
//! them their classes.

mod domains;
mod evolving;
mod models;
mod trees;
mod waiting;

use foreknow_check::json::Json;
use foreknow_model::Error;
use pyo3::prelude::*;

pyo3::import_exception!(foreknow._diagnostics, ForeknowError);

fn raised(error: impl Into<Error>) -> PyErr {
    let error = error.into();
    let diagnostics = serde_json::json!(Vec::from_iter(error.diagnostics().iter().map(Json))).to_string();
    ForeknowError::new_err((error.to_string().trim_end().to_owned(), diagnostics))
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_function(wrap_pyfunction!(models::check, module)?)?;
    module.add_function(wrap_pyfunction!(models::plan, module)?)?;
    module.add_function(wrap_pyfunction!(models::run, module)?)?;
    module.add_function(wrap_pyfunction!(models::draw_steps, module)?)?;
    module.add_class::<trees::Tree>()?;
    module.add_class::<trees::Agents>()?;
    module.add_class::<domains::Domain>()?;
    module.add_class::<domains::Agent>()?;
    module.add_class::<domains::Choice>()?;
    module.add_class::<domains::Planner>()?;
    module.add_class::<evolving::Experiment>()?;
    module.add_class::<evolving::Evolution>()?;
    module.add_class::<evolving::Game>()
}
