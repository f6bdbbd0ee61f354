//! Handles are numbers that are never used twice, so a stale one is always caught. Each names one locked object.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError, RwLock, TryLockError};

use foreknow_runtime::machine::Machine;
use foreknow_runtime::planning::Domain;
use foreknow_runtime::tree::Tree;

use crate::agents::TreeAgents;
use crate::domains::DomainAgents;
use crate::machines::MachineAgents;
use crate::pointers::Out;
use crate::solvers::{Planner, Table};
use crate::status::{Failure, Outcome, fk_status, guarded};

/// Names one object until it is given to fk_free(). 0 is null.
pub type fk_handle = usize;

pub(crate) enum Object {
    Tree(Tree),
    Agents(Box<TreeAgents>),
    Machine(Machine),
    MachineAgents(Box<MachineAgents>),
    Table(Box<Table>),
    Solver(Box<Planner>),
    Domain(Domain),
    DomainAgents(Box<DomainAgents>),
    #[cfg(feature = "tools")]
    Smv(Box<crate::smv::SmvModel>),
    #[cfg(feature = "tools")]
    Evolution(Box<crate::evolution::Session>),
}

/// What a handle names.
#[repr(i32)]
#[derive(Clone, Copy, Debug)]
#[allow(dead_code, reason = "the runtime-only library has no evolution")]
pub enum fk_kind {
    /// A behaviour tree.
    FK_TREE = 0,
    /// Agents that run a tree.
    FK_AGENTS = 1,
    /// A state machine.
    FK_MACHINE = 2,
    /// Agents that run a machine.
    FK_MACHINE_AGENTS = 3,
    /// Goals that were solved by `foreknow bake`.
    FK_TABLE = 4,
    /// A solver, over a model or over the game's own functions.
    FK_SOLVER = 5,
    /// A run of an experiment.
    FK_EVOLUTION = 6,
    /// An action file, or an SMV model that was baked as code.
    FK_DOMAIN = 7,
    /// Agents that plan in a domain.
    FK_DOMAIN_AGENTS = 8,
}

/// Another name for FK_MACHINE_AGENTS.
#[allow(dead_code, reason = "it is for the header")]
pub const FK_CROWD: fk_kind = fk_kind::FK_MACHINE_AGENTS;

#[derive(Clone)]
struct Entry {
    object: Arc<Mutex<Object>>,
    /// Whether threads may share it.
    is_shared: bool,
}

static OBJECTS: RwLock<BTreeMap<fk_handle, Entry>> = RwLock::new(BTreeMap::new());
static LAST: AtomicUsize = AtomicUsize::new(0);

impl Object {
    fn kind(&self) -> (fk_kind, &'static str) {
        match self {
            Self::Tree(_) => (fk_kind::FK_TREE, "a tree"),
            Self::Agents(_) => (fk_kind::FK_AGENTS, "a tree's agents"),
            Self::Machine(_) => (fk_kind::FK_MACHINE, "a machine"),
            Self::MachineAgents(_) => (fk_kind::FK_MACHINE_AGENTS, "a machine's agents"),
            Self::Table(_) => (fk_kind::FK_TABLE, "a baked table"),
            Self::Solver(_) => (fk_kind::FK_SOLVER, "a solver"),
            Self::Domain(_) => (fk_kind::FK_DOMAIN, "a domain"),
            Self::DomainAgents(_) => (fk_kind::FK_DOMAIN_AGENTS, "a domain's agents"),
            #[cfg(feature = "tools")]
            Self::Smv(_) => (fk_kind::FK_SOLVER, "a solver"),
            #[cfg(feature = "tools")]
            Self::Evolution(_) => (fk_kind::FK_EVOLUTION, "an evolution"),
        }
    }

    /// The solver of an SMV model, and any other object itself.
    pub(crate) fn listed(&mut self) -> Outcome<&mut Self> {
        match self {
            #[cfg(feature = "tools")]
            Self::Smv(model) => model.solver(),
            _ => Ok(self),
        }
    }

    pub(crate) fn is_not(&self, wanted: &str) -> Failure {
        Failure(fk_status::FK_BAD_HANDLE, format!("the handle is of {}, and {wanted} is needed", self.kind().1))
    }
}

/// Stores a handle to what `make` returns, or null if that fails.
pub(crate) fn create(out: Out<fk_handle>, make: impl FnOnce() -> Outcome<Object>) -> fk_status {
    guarded(|| {
        let store = out.ready("out")?;
        let made = make().and_then(|object| {
            let last = LAST.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |last| last.checked_add(1));
            let handle = last.map_err(|_| Failure(fk_status::FK_INTERNAL, "all handles have been used".into()))? + 1;
            let is_shared = matches!(object, Object::Tree(_) | Object::Machine(_) | Object::Domain(_));
            OBJECTS
                .write()
                .unwrap_or_else(PoisonError::into_inner)
                .insert(handle, Entry { object: Arc::new(Mutex::new(object)), is_shared });
            Ok(handle)
        });
        store(*made.as_ref().unwrap_or(&0));
        made.map(drop)
    })
}

fn stale(handle: fk_handle) -> Failure {
    Failure(
        fk_status::FK_BAD_HANDLE,
        if handle == 0 { "the handle is null" } else { "the handle has been freed, or was never made" }.into(),
    )
}

fn find(handle: fk_handle) -> Outcome<Entry> {
    OBJECTS.read().unwrap_or_else(PoisonError::into_inner).get(&handle).cloned().ok_or_else(|| stale(handle))
}

pub(crate) fn with<T>(handle: fk_handle, work: impl FnOnce(&mut Object) -> Outcome<T>) -> Outcome<T> {
    let Entry { object, is_shared } = find(handle)?;
    // A tree, a machine or a domain never changes and calls nothing back, so threads can share one by waiting briefly.
    let mut guard = if is_shared { object.lock().unwrap_or_else(PoisonError::into_inner) } else { lock(&object)? };
    work(&mut guard)
}

/// As [`with`], for work on numbered states. An SMV model is listed first, and `work` gets its solver.
pub(crate) fn with_listed<T>(handle: fk_handle, work: impl FnOnce(&mut Object) -> Outcome<T>) -> Outcome<T> {
    with(handle, |object| work(object.listed()?))
}

fn lock(object: &Mutex<Object>) -> Outcome<std::sync::MutexGuard<'_, Object>> {
    object.try_lock().map_err(|error| match error {
        TryLockError::WouldBlock => Failure(fk_status::FK_BUSY, "the handle is in use by another call".into()),
        TryLockError::Poisoned(_) => {
            Failure(fk_status::FK_INTERNAL, "this object is poisoned by an earlier panic".into())
        }
    })
}

/// Frees an object of any kind. Null is ignored. What was made from it stays good, so any order will do.
#[unsafe(no_mangle)]
pub extern "C" fn fk_free(handle: fk_handle) -> fk_status {
    guarded(|| {
        let object = OBJECTS.write().unwrap_or_else(PoisonError::into_inner).remove(&handle);
        if object.is_none() && handle != 0 { Err(stale(handle)) } else { Ok(()) }
    })
}

/// Says what a handle names.
#[unsafe(no_mangle)]
pub extern "C" fn fk_kind_of(handle: fk_handle, kind: Out<fk_kind>) -> fk_status {
    guarded(|| with(handle, |object| kind.put("kind", object.kind().0)))
}
