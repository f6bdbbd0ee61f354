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

/// The path quantifiers of a claim that are outside every other temporal operator.
#[derive(Clone, Copy)]
struct Outermost {
    /// A path can show part of the claim.
    some_path: bool,
    all_paths: bool,
}

#[derive(Default)]
pub(crate) struct Claims {
    cores: Vec<Core>,
    known: FxHashMap<Core, Claim>,
    /// By claim.
    outermost: Vec<Outermost>,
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
        self.outermost[claim.index()].some_path
    }

    pub(crate) fn is_universal(&self, claim: Claim) -> bool {
        self.outermost[claim.index()].all_paths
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
        if let Some(&claim) = self.known.get(&core) {
            return claim;
        }
        // Each list by claim gets an entry for the core, and then one for its negation.
        let outermost = self.outermost_of(core);
        self.outermost
            .extend([outermost, Outermost { some_path: outermost.all_paths, all_paths: outermost.some_path }]);
        let both = |p: Claim, q: Claim| self.is_monotone(p) && self.is_monotone(q);
        let monotone = match core {
            Core::True | Core::Atom(_) => [true, true],
            Core::And(p, q) => [both(p, q), both(!p, !q)],
            Core::Next(p) => [self.is_monotone(p), false],
            Core::Until(_, p, q) | Core::Release(_, p, q) => [both(p, q), false],
        };
        self.monotone.extend(monotone);
        self.constants.push(self.constant_of(core));
        let claim = Claim(self.len() as u32);
        self.cores.push(core);
        self.known.insert(core, claim);
        claim
    }

    fn outermost_of(&self, core: Core) -> Outermost {
        match core {
            Core::True | Core::Atom(_) => Outermost { some_path: false, all_paths: false },
            Core::And(p, q) => Outermost {
                some_path: self.is_existential(p) || self.is_existential(q),
                all_paths: self.is_universal(p) || self.is_universal(q),
            },
            Core::Next(_) | Core::Until(..) | Core::Release(..) => Outermost { some_path: true, all_paths: false },
        }
    }

    fn constant_of(&self, core: Core) -> Option<bool> {
        let of = |claim: Claim| self.as_constant(claim);
        match core {
            Core::True => Some(true),
            Core::Atom(atom) => self.fixed_atoms.iter().find(|&&(fixed, _)| fixed == atom).map(|&(_, value)| value),
            Core::And(p, q) if of(p) == Some(false) || of(q) == Some(false) => Some(false),
            Core::And(p, q) => of(p).and(of(q)),
            // Every fair state has a fair path, along which a constant keeps its value.
            Core::Next(p) | Core::Until(None, _, p) | Core::Release(None, _, p) => of(p),
            Core::Until(Some(_), ..) | Core::Release(Some(_), ..) => None,
        }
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
                    let both = self.intern(Core::And(of(p), of(q)));
                    let neither = self.intern(Core::And(!of(p), !of(q)));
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
