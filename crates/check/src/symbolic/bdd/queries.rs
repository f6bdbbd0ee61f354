//! Questions about one diagram that make no nodes: its size, its variables, its solutions.

use num_bigint::BigUint;
use rustc_hash::FxHashMap;

use super::store::{Edge, FALSE};
use super::{Bdd, Manager, ManagerState, Var};

impl ManagerState<'_> {
    /// Calls `visit` with the index and the level of each inner node under `root`.
    fn walk(&mut self, root: Edge, mut visit: impl FnMut(u32, u32)) {
        // Numbering the walks saves clearing the marks, until the numbers run out.
        if self.walks == u32::MAX {
            self.seen.clear();
            self.walks = 0;
        }
        self.walks += 1;
        self.seen.resize(self.seen.len().max(self.store.nodes.len()), 0);
        self.seen[0] = self.walks;
        let mut pending = vec![root >> 1];
        while let Some(mut index) = pending.pop() {
            while self.seen[index as usize] != self.walks {
                self.seen[index as usize] = self.walks;
                let node = self.store.nodes[index as usize];
                visit(index, node.level);
                pending.push(node.high >> 1);
                index = node.low >> 1;
            }
        }
    }
}

impl Manager<'_> {
    /// The number of its inner nodes.
    pub(crate) fn size(&self, function: &Bdd) -> usize {
        let mut size = 0;
        self.state.borrow_mut().walk(function.edge(), |_, _| size += 1);
        size
    }

    /// The variables that it depends on, from the top down.
    pub(crate) fn support(&self, function: &Bdd) -> Vec<Var> {
        let state = &mut *self.state.borrow_mut();
        let mut levels = Vec::new();
        let mut found = vec![0_u64; state.bits.len().div_ceil(32)];
        state.walk(function.edge(), |_, level| {
            let word = &mut found[level as usize / 64];
            let bit = 1 << (level % 64);
            if *word & bit == 0 {
                *word |= bit;
                levels.push(level);
            }
        });
        levels.sort_unstable();
        levels.into_iter().map(|level| state.var(level)).collect()
    }

    /// The level of its first variable. A constant is below all.
    pub(crate) fn top(&self, function: &Bdd) -> u32 {
        self.state.borrow().store.level(function.edge())
    }

    /// Changes `values`, which has one for each variable, only where it must to satisfy a function that is not false.
    pub(crate) fn pick(&self, function: &Bdd, values: &mut [bool]) {
        let state = self.state.borrow();
        let mut edge = function.edge();
        while edge > FALSE {
            let (level, low, high) = state.store.open(edge);
            let value = &mut values[state.var(level) as usize];
            // In a reduced diagram every edge but `FALSE` leads to a solution.
            *value = low == FALSE || (high != FALSE && *value);
            edge = if *value { high } else { low };
        }
    }

    /// Whether it holds where the variables have these `values`.
    pub(crate) fn holds(&self, function: &Bdd, values: &[bool]) -> bool {
        let state = self.state.borrow();
        let mut edge = function.edge();
        while edge > FALSE {
            let (level, low, high) = state.store.open(edge);
            edge = if values[state.var(level) as usize] { high } else { low };
        }
        edge != FALSE
    }

    /// The number of its solutions over `vars`, which must include all that it depends on.
    pub(crate) fn count(&self, function: &Bdd, vars: &[Var]) -> BigUint {
        let state = &mut *self.state.borrow_mut();
        let mut inner = Vec::new();
        state.walk(function.edge(), |index, _| inner.push(index));
        // By index, children come before their parents.
        inner.sort_unstable();
        let mut levels: Vec<u32> = vars.iter().map(|&var| state.level(var)).collect();
        levels.sort_unstable();
        let vars_from = |level: u32| levels.len() - levels.partition_point(|&other| other < level);
        // For each node, its solutions over the variables from its own level down.
        let mut counts = FxHashMap::from_iter([(0, BigUint::from(1_u8))]);
        // The solutions of `edge` over the lowest `width` variables. Each that it skips doubles them.
        let solutions = |counts: &FxHashMap<u32, BigUint>, edge: Edge, width: usize| {
            let count = &counts[&(edge >> 1)] << (width - vars_from(state.store.level(edge)));
            if edge & 1 == 0 { count } else { (BigUint::from(1_u8) << width) - count }
        };
        for index in inner {
            let node = state.store.nodes[index as usize];
            let below = vars_from(node.level) - 1;
            counts.insert(index, solutions(&counts, node.low, below) + solutions(&counts, node.high, below));
        }
        solutions(&counts, function.edge(), vars.len())
    }
}
