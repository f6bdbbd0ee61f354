//! And-inverter graphs with structural hashing. A gate comes after its operands.

use rustc_hash::FxHashMap;

/// A gate or its negation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Lit(u32);

impl Lit {
    pub(crate) const FALSE: Self = Self(0);
    pub(crate) const TRUE: Self = Self(1);

    pub(crate) fn constant(value: bool) -> Self {
        Self(value.into())
    }

    pub(super) fn gate(self) -> usize {
        (self.0 >> 1) as usize
    }

    pub(super) fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    /// The literal that holds where this one has `value`.
    pub(crate) fn is(self, value: bool) -> Self {
        if value { self } else { !self }
    }
}

impl std::ops::Not for Lit {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Gate {
    False,
    /// By its number in the circuit, as is an input.
    Latch(u32),
    Input(u32),
    And(Lit, Lit),
}

#[derive(Clone)]
pub(crate) struct Aig {
    gates: Vec<Gate>,
    /// By gate, how many others read it. The count stops at its greatest value.
    readers: Vec<u8>,
    /// By gate, whether it depends on a latch.
    reads_state: Vec<bool>,
    known: FxHashMap<(Lit, Lit), Lit>,
}

/// The value of every gate in one step.
pub(crate) struct Valuation(Vec<bool>);

impl Valuation {
    pub(crate) fn holds(&self, lit: Lit) -> bool {
        self.0[lit.gate()] != lit.is_negated()
    }

    /// The number that has these bits, least significant first.
    pub(crate) fn number(&self, bits: &[Lit]) -> usize {
        bits.iter().rev().fold(0, |number, &bit| number << 1 | usize::from(self.holds(bit)))
    }
}

impl Default for Aig {
    fn default() -> Self {
        Self { gates: vec![Gate::False], readers: vec![0], reads_state: vec![false], known: FxHashMap::default() }
    }
}

impl Aig {
    pub(super) fn gates(&self) -> &[Gate] {
        &self.gates
    }

    pub(super) fn has_one_reader(&self, lit: Lit) -> bool {
        self.readers[lit.gate()] == 1
    }

    pub(super) fn push(&mut self, gate: Gate) -> Lit {
        self.reads_state.push(match gate {
            Gate::Latch(_) => true,
            Gate::And(a, b) => self.reads_state[a.gate()] || self.reads_state[b.gate()],
            Gate::False | Gate::Input(_) => false,
        });
        self.gates.push(gate);
        self.readers.push(0);
        Lit(2 * (self.gates.len() as u32 - 1))
    }

    pub(crate) fn and(&mut self, a: Lit, b: Lit) -> Lit {
        let (a, b) = (a.min(b), a.max(b));
        if a == Lit::FALSE || a == !b {
            return Lit::FALSE;
        }
        if a == Lit::TRUE || a == b {
            return b;
        }
        if let Some(&known) = self.known.get(&(a, b)) {
            return known;
        }
        for operand in [a, b] {
            self.readers[operand.gate()] = self.readers[operand.gate()].saturating_add(1);
        }
        let lit = self.push(Gate::And(a, b));
        self.known.insert((a, b), lit);
        lit
    }

    pub(crate) fn or(&mut self, a: Lit, b: Lit) -> Lit {
        !self.and(!a, !b)
    }

    pub(crate) fn all(&mut self, lits: impl IntoIterator<Item = Lit>) -> Lit {
        lits.into_iter().fold(Lit::TRUE, |so_far, lit| self.and(so_far, lit))
    }

    pub(crate) fn any(&mut self, lits: impl IntoIterator<Item = Lit>) -> Lit {
        lits.into_iter().fold(Lit::FALSE, |so_far, lit| self.or(so_far, lit))
    }

    pub(crate) fn at_most_one(&mut self, lits: impl IntoIterator<Item = Lit>) -> Lit {
        let mut has_one = Lit::FALSE;
        let mut has_two = Lit::FALSE;
        for lit in lits {
            let is_second = self.and(has_one, lit);
            has_two = self.or(has_two, is_second);
            has_one = self.or(has_one, lit);
        }
        !has_two
    }

    pub(crate) fn ite(&mut self, test: Lit, then: Lit, otherwise: Lit) -> Lit {
        match (then, otherwise) {
            _ if then == otherwise => then,
            (Lit::TRUE, _) => self.or(test, otherwise),
            (_, Lit::TRUE) => self.or(!test, then),
            _ => {
                let taken = self.and(test, then);
                let not_taken = self.and(!test, otherwise);
                self.or(taken, not_taken)
            }
        }
    }

    pub(crate) fn xor(&mut self, a: Lit, b: Lit) -> Lit {
        self.ite(a, !b, b)
    }

    /// Adds the gates of `other`, with these literals for its latches and inputs. Returns what each literal becomes.
    pub(super) fn instantiate(&mut self, other: &Self, latches: &[Lit], inputs: &[Lit]) -> impl Fn(Lit) -> Lit + use<> {
        let mut copies: Vec<Lit> = Vec::with_capacity(other.gates.len());
        let copy_of = |copies: &[Lit], lit: Lit| copies[lit.gate()].is(!lit.is_negated());
        for &gate in &other.gates {
            copies.push(match gate {
                Gate::False => Lit::FALSE,
                Gate::Latch(number) => latches[number as usize],
                Gate::Input(number) => inputs[number as usize],
                Gate::And(a, b) => self.and(copy_of(&copies, a), copy_of(&copies, b)),
            });
        }
        move |lit| copy_of(&copies, lit)
    }

    /// A latch or an input that is given no value is false.
    pub(super) fn evaluate(&self, latches: &[bool], inputs: &[bool]) -> Valuation {
        let mut values = Valuation(Vec::with_capacity(self.gates.len()));
        for &gate in &self.gates {
            let value = match gate {
                Gate::False => false,
                Gate::Latch(number) => latches.get(number as usize) == Some(&true),
                Gate::Input(number) => inputs.get(number as usize) == Some(&true),
                Gate::And(a, b) => values.holds(a) & values.holds(b),
            };
            values.0.push(value);
        }
        values
    }

    /// Literals of latches that give `roots` the `values` that they have, with the same inputs. They are sorted.
    pub(super) fn justify(&self, values: &Valuation, roots: impl IntoIterator<Item = Lit>) -> Vec<Lit> {
        let mut is_needed = vec![false; self.gates.len()];
        for root in roots {
            is_needed[root.gate()] = true;
        }
        let mut cube = Vec::new();
        // From the outputs back, so that a gate's readers have all made their choice before it makes its own.
        for gate in (0..self.gates.len()).rev() {
            if !is_needed[gate] || !self.reads_state[gate] {
                continue;
            }
            match self.gates[gate] {
                Gate::And(a, b) if values.0[gate] => {
                    is_needed[a.gate()] = true;
                    is_needed[b.gate()] = true;
                }
                Gate::And(a, b) => {
                    let is_free = |lit: Lit| is_needed[lit.gate()] || !self.reads_state[lit.gate()];
                    let takes_b = values.holds(a) || !values.holds(b) && is_free(b) && !is_free(a);
                    is_needed[if takes_b { b } else { a }.gate()] = true;
                }
                _ => cube.push(Lit(2 * gate as u32).is(values.0[gate])),
            }
        }
        cube.reverse();
        cube
    }
}
