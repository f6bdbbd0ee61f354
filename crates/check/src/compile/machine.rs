//! The runtime's virtual machine, together with the program that it runs.

use foreknow_runtime::successor_code::{Address, Run, Vm};

use super::Program;

pub(crate) struct Machine<'a> {
    program: &'a Program,
    pub(super) vm: Vm,
}

impl<'a> Machine<'a> {
    pub(crate) fn new(program: &'a Program) -> Self {
        Self { program, vm: Vm::new(&program.code, program.record_words, program.label_words) }
    }

    /// Makes `state` the one whose labels and successors are worked out.
    #[inline]
    pub(crate) fn load(&mut self, state: &[u64]) {
        self.vm.load(self.program.layout.unpack(state).map(|(id, value)| (id.now().index(), value)));
    }

    #[inline]
    pub(crate) fn start(&mut self, entry: Address) {
        self.vm.start(entry);
    }

    #[inline]
    pub(crate) fn run(&mut self, out: &mut Vec<u64>, room: usize) -> Run {
        self.vm.run(&self.program.code, out, room)
    }

    pub(crate) fn slots(&self) -> &[i64] {
        self.vm.slots()
    }

    #[inline]
    pub(crate) fn labels(&self) -> &[u64] {
        self.vm.labels()
    }

    pub(crate) fn take_work(&mut self) -> u64 {
        self.vm.take_work()
    }
}
