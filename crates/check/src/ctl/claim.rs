//! Formulas in existential normal form, with equal parts shared.

use foreknow_runtime::{Atom, Formula, Node, NodeId, Quantifier, Window};
use rustc_hash::FxHashMap;

/// A [`Core`] formula or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Claim(u32);

impl Claim {
    pub(super) fn index(self) -> usize {
        self.0 as usize
    }

    pub(crate) fn is_negated(self) -> bool {
        self.0 % 2 == 1
    }
}

impl std::ops::Not for Claim {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// Each temporal operator speaks of some path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Core {
    True,
    Atom(Atom),
    And(Claim, Claim),
    Next(Claim),
    Until(Option<Window>, Claim, Claim),
    /// The path does not satisfy `!p U !q`: `q` holds up to and at the first `p`, or for ever.
    Release(Option<Window>, Claim, Claim),
}

#[derive(Default)]
pub(crate) struct Claims {
    cores: Vec<Core>,
    known: FxHashMap<Core, Claim>,
    /// By claim: whether a path can show part of it, and whether it speaks of all paths, outside other operators.
    outermost: Vec<(bool, bool)>,
    /// By claim: whether no part of it speaks of all paths.
    monotone: Vec<bool>,
    /// By core: its value, if that is the same in every fair state of every model.
    constants: Vec<Option<bool>>,
    /// Atoms that are known to have one value.
    pub(crate) fixed_atoms: Vec<(Atom, bool)>,
}

impl std::ops::Index<Claim> for Claims {
    type Output = Core;

    fn index(&self, claim: Claim) -> &Core {
        &self.cores[claim.index() / 2]
    }
}

impl Claims {
    pub(super) fn len(&self) -> usize {
        self.cores.len() * 2
    }

    pub(crate) fn is_existential(&self, claim: Claim) -> bool {
        self.outermost[claim.index()].0
    }

    pub(crate) fn is_universal(&self, claim: Claim) -> bool {
        self.outermost[claim.index()].1
    }

    pub(crate) fn as_constant(&self, claim: Claim) -> Option<bool> {
        self.constants[claim.index() / 2].map(|value| value != claim.is_negated())
    }

    /// Whether a claim that holds in a part of a model holds in the whole.
    pub(crate) fn is_monotone(&self, claim: Claim) -> bool {
        self.monotone[claim.index()]
    }

    /// Whether one path shows all of a claim, given that what it says of all paths is known to be so.
    pub(crate) fn is_linear(&self, claim: Claim) -> bool {
        let needs_no_path = |part: Claim| self.is_monotone(!part);
        foreknow_source::deeper(|| match self[claim] {
            _ if needs_no_path(claim) => true,
            Core::And(p, q) if claim.is_negated() => self.is_linear(!p) && self.is_linear(!q),
            _ if claim.is_negated() => false,
            Core::And(p, q) => needs_no_path(p) && self.is_linear(q) || needs_no_path(q) && self.is_linear(p),
            Core::Next(p) => self.is_linear(p),
            Core::Until(_, p, q) => needs_no_path(p) && self.is_linear(q),
            Core::Release(_, p, q) => needs_no_path(p) && needs_no_path(q),
            Core::True | Core::Atom(_) => true,
        })
    }

    pub(super) fn intern(&mut self, core: Core) -> Claim {
        *self.known.entry(core).or_insert_with(|| {
            let (some, all) = match core {
                Core::True | Core::Atom(_) => (false, false),
                Core::And(p, q) => {
                    let (p, q) = (self.outermost[p.index()], self.outermost[q.index()]);
                    (p.0 || q.0, p.1 || q.1)
                }
                _ => (true, false),
            };
            self.outermost.extend([(some, all), (all, some)]);
            let both = |p: Claim, q: Claim| self.monotone[p.index()] && self.monotone[q.index()];
            let monotone = match core {
                Core::True | Core::Atom(_) => [true, true],
                Core::And(p, q) => [both(p, q), both(!p, !q)],
                Core::Next(p) => [both(p, p), false],
                Core::Until(_, p, q) | Core::Release(_, p, q) => [both(p, q), false],
            };
            self.monotone.extend(monotone);
            let of = |claim: Claim| self.constants[claim.index() / 2].map(|value| value != claim.is_negated());
            let constant = match core {
                Core::True => Some(true),
                Core::Atom(atom) => self.fixed_atoms.iter().find(|fixed| fixed.0 == atom).map(|fixed| fixed.1),
                Core::And(p, q) if of(p) == Some(false) || of(q) == Some(false) => Some(false),
                Core::And(p, q) => of(p).and(of(q)),
                Core::Next(p) | Core::Until(None, _, p) | Core::Release(None, _, p) => of(p),
                _ => None,
            };
            self.constants.push(constant);
            self.cores.push(core);
            Claim(self.cores.len() as u32 * 2 - 2)
        })
    }

    /// The claim of each node of `formula`, or `None` if it has an operator that labelling does not know.
    pub(crate) fn add(&mut self, formula: &Formula) -> Option<Vec<Claim>> {
        use Quantifier::{All, Exists};
        let truth = self.intern(Core::True);
        let mut claims: Vec<Claim> = Vec::with_capacity(formula.nodes().len());
        for &node in formula.nodes() {
            let of = |operand: NodeId| claims[operand.index()];
            let claim = match node {
                Node::Constant(true) => truth,
                Node::Constant(false) => !truth,
                Node::Atom(atom) => self.intern(Core::Atom(atom)),
                Node::Not(p) => !of(p),
                Node::And(p, q) => self.intern(Core::And(of(p), of(q))),
                Node::Or(p, q) => !self.intern(Core::And(!of(p), !of(q))),
                Node::Implies(p, q) => !self.intern(Core::And(of(p), !of(q))),
                Node::Iff(p, q) => {
                    let (both, neither) =
                        (self.intern(Core::And(of(p), of(q))), self.intern(Core::And(!of(p), !of(q))));
                    !self.intern(Core::And(!both, !neither))
                }
                Node::Next(Exists, p) => self.intern(Core::Next(of(p))),
                Node::Next(All, p) => !self.intern(Core::Next(!of(p))),
                Node::Eventually(Exists, window, p) => self.intern(Core::Until(window, truth, of(p))),
                Node::Always(All, window, p) => !self.intern(Core::Until(window, truth, !of(p))),
                Node::Until(Exists, window, p, q) => self.intern(Core::Until(window, of(p), of(q))),
                Node::Always(Exists, window, p) => self.intern(Core::Release(window, !truth, of(p))),
                Node::Eventually(All, window, p) => !self.intern(Core::Release(window, !truth, !of(p))),
                Node::Until(All, window, p, q) => !self.intern(Core::Release(window, !of(p), !of(q))),
                _ => return None,
            };
            claims.push(claim);
        }
        Some(claims)
    }
}
