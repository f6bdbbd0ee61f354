//! Questions about one diagram that make no nodes: its size, its variables, its solutions.

use num_bigint::BigUint;
use rustc_hash::FxHashMap;

use super::store::{Edge, FALSE, LEAF};
use super::{Bdd, Core, Manager, Var};

impl Core<'_> {
    /// Calls `visit` with the index and the level of each inner node under `root`.
    fn walk(&mut self, root: Edge, mut visit: impl FnMut(u32, u32)) {
        self.walks = self.walks.checked_add(1).unwrap_or_else(|| {
            self.seen.clear();
            1
        });
        self.seen.resize(self.seen.len().max(self.store.nodes.len()), 0);
        self.seen[0] = self.walks;
        let mut pending = vec![root >> 1];
        while let Some(mut index) = pending.pop() {
            while std::mem::replace(&mut self.seen[index as usize], self.walks) != self.walks {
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
        self.core.borrow_mut().walk(function.edge(), |_, _| size += 1);
        size
    }

    /// The variables that it depends on, from the top down.
    pub(crate) fn support(&self, function: &Bdd) -> Vec<Var> {
        let (core, mut levels) = (&mut *self.core.borrow_mut(), Vec::new());
        let mut found = vec![0_u64; core.bits.len().div_ceil(32)];
        core.walk(function.edge(), |_, level| {
            let (word, bit) = (&mut found[level as usize / 64], 1 << (level % 64));
            levels.extend((*word & bit == 0).then_some(level));
            *word |= bit;
        });
        levels.sort_unstable();
        levels.into_iter().map(|level| core.var(level)).collect()
    }

    /// The level of its first variable. A constant is below all.
    pub(crate) fn top(&self, function: &Bdd) -> u32 {
        self.core.borrow().store.level(function.edge())
    }

    /// Changes `values`, which has one for each variable, only where it must to satisfy a function that is not false.
    pub(crate) fn pick(&self, function: &Bdd, values: &mut [bool]) {
        let (core, mut edge) = (self.core.borrow(), function.edge());
        while edge > FALSE {
            let (level, low, high) = core.store.open(edge);
            let value = &mut values[core.var(level) as usize];
            *value = low == FALSE || (high != FALSE && *value);
            edge = if *value { high } else { low };
        }
    }

    /// Whether it holds where the variables have these `values`.
    pub(crate) fn holds(&self, function: &Bdd, values: &[bool]) -> bool {
        let (core, mut edge) = (self.core.borrow(), function.edge());
        while edge > FALSE {
            let (level, low, high) = core.store.open(edge);
            edge = if values[core.var(level) as usize] { high } else { low };
        }
        edge != FALSE
    }

    /// The number of its solutions over `vars`, which must include all that it depends on.
    pub(crate) fn count(&self, function: &Bdd, vars: &[Var]) -> BigUint {
        let (core, mut inner) = (&mut *self.core.borrow_mut(), Vec::new());
        core.walk(function.edge(), |index, _| inner.push(index));
        inner.sort_unstable();
        let mut levels: Vec<u32> = vars.iter().map(|&var| core.level(var)).collect();
        levels.sort_unstable();
        let from = |level: u32| if level == LEAF { 0 } else { levels.len() - levels.partition_point(|&at| at < level) };
        // For each node, its solutions over the variables from its own level down.
        let mut counts = FxHashMap::from_iter([(0, BigUint::from(1_u8))]);
        let over = |counts: &FxHashMap<u32, BigUint>, edge: Edge, width: usize| {
            let count = &counts[&(edge >> 1)] << (width - from(core.store.level(edge)));
            if edge & 1 == 0 { count } else { (BigUint::from(1_u8) << width) - count }
        };
        for index in inner {
            let node = core.store.nodes[index as usize];
            let below = from(node.level) - 1;
            counts.insert(index, over(&counts, node.low, below) + over(&counts, node.high, below));
        }
        over(&counts, function.edge(), vars.len())
    }
}
