//! Goals, and the terms that they are made of.
//!
//! Negation is a bit on a reference. Equal sub-formulas become one term, also between goals, which is how goals share
//! a cache.

mod lowering;

use alloc::vec::Vec;
use core::ops::Not;

use crate::cache::Demand;
use crate::hash::hash;
use crate::{Atom, Paths};

/// A term with no temporal operator and at most this many nodes is evaluated on the spot, and not cached.
pub(crate) const LARGEST_INLINE: u32 = 64;

/// A formula that a [`Solver`](crate::Solver) is ready to answer, or a part of one that is still to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Goal {
    pub(crate) literal: Literal,
    /// Which justice constraint a fair lasso is heading for.
    pub(crate) lap: u32,
    /// A hash of the formula, to catch a goal that is given to the wrong solver.
    checksum: u32,
    pub(crate) parameter: u64,
}

impl Goal {
    /// The same goal for another parameter, such as a place. It costs nothing, so it can be done in any frame.
    ///
    /// Only a goal from [`Solver::goal_with_parameter`](crate::Solver::goal_with_parameter) heeds it.
    #[must_use]
    pub const fn with(self, parameter: u64) -> Self {
        Self { parameter, ..self }
    }

    /// What was given to [`with`](Self::with), or 0. [`Decision::then`](crate::Decision::then) keeps it.
    pub const fn parameter(self) -> u64 {
        self.parameter
    }
}

/// A term or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Literal(u32);

impl Literal {
    pub(crate) const TRUE: Self = Self(0);

    pub(crate) fn of(term: usize) -> Self {
        Self(2 * term as u32)
    }

    #[inline]
    pub(crate) fn term(self) -> usize {
        self.0 as usize / 2
    }

    #[inline]
    pub(crate) fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

impl Not for Literal {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Operator {
    True,
    Atom(Atom),
    /// An atom that takes the goal's parameter.
    AtomWith(Atom),
    And(Literal, Literal),
    /// `EX then` or `<<npc>> X then`.
    Next {
        then: Literal,
        forced: bool,
    },
    /// `E [hold U target]` or `<<npc>> [hold U target]`.
    Until {
        hold: Literal,
        target: Literal,
        forced: bool,
    },
    /// `EG hold`. A silent one only shows that a path can go on, and is no part of a plan.
    Lasso {
        hold: Literal,
        silent: bool,
    },
    /// `<<npc>> G hold`.
    Safety {
        hold: Literal,
    },
}

impl Operator {
    /// Its operands, made up to two with `TRUE`.
    pub(crate) fn operands(self) -> [Literal; 2] {
        match self {
            Self::True | Self::Atom(_) | Self::AtomWith(_) => [Literal::TRUE; 2],
            Self::And(p, q) | Self::Until { hold: p, target: q, .. } => [p, q],
            Self::Next { then: p, .. } | Self::Lasso { hold: p, .. } | Self::Safety { hold: p } => [p, Literal::TRUE],
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Term {
    pub(crate) operator: Operator,
    /// How deeply searches nest in it, itself included. Searches of one depth never run at the same time.
    pub(crate) depth: u32,
    /// Its size as a tree, or `u32::MAX` if it has a temporal operator.
    size: u32,
    /// Whether the term, and its negation, can call for an action.
    acts: [bool; 2],
    takes_parameter: bool,
    /// See [`Terms::flag_mentions`].
    pub(crate) is_mentioned: bool,
    checksum: u32,
}

impl Term {
    #[inline]
    pub(crate) fn is_inline(&self) -> bool {
        self.size <= LARGEST_INLINE
    }
}

#[derive(Clone, Copy, Default)]
struct Demands {
    /// For the term and all that is in it.
    with_operands: Demand,
    /// For the term and all before it, with one parameter.
    so_far: Demand,
    has_parameters_so_far: bool,
}

/// The terms of all of a solver's goals, operands first.
pub(crate) struct Terms {
    terms: Vec<Term>,
    /// What each term needs of the cache.
    demands: Vec<Demands>,
    /// A digital search tree over the terms, by the hashes of their operators. Term 0 is its root, and 0 is no child.
    children: Vec<[u32; 2]>,
    paths: Paths,
}

impl Terms {
    pub(crate) fn new(paths: Paths) -> Self {
        let mut terms = Self { terms: Vec::new(), demands: Vec::new(), children: Vec::new(), paths };
        terms.add(Operator::True);
        terms
    }

    #[inline]
    pub(crate) fn all(&self) -> &[Term] {
        &self.terms
    }

    #[inline]
    pub(crate) fn operator(&self, literal: Literal) -> Operator {
        self.terms[literal.term()].operator
    }

    #[inline]
    pub(crate) fn term(&self, literal: Literal) -> &Term {
        &self.terms[literal.term()]
    }

    /// What `term` takes of a goal's `parameter`. One that takes none has the same results for all.
    #[inline]
    pub(crate) fn parameter_of(&self, term: usize, parameter: u64) -> u64 {
        if self.terms[term].takes_parameter { parameter } else { 0 }
    }

    /// The operands of `term` that have tables.
    pub(crate) fn searched_operands(&self, term: usize) -> impl Iterator<Item = usize> {
        let operands = self.terms[term].operator.operands().into_iter();
        operands.filter(|&operand| !self.term(operand).is_inline()).map(Literal::term)
    }

    /// Sets [`Term::is_mentioned`] in the terms that have one of `atoms` in them, and in no others.
    pub(crate) fn flag_mentions(&mut self, atoms: &[Atom]) {
        for term in 1..self.terms.len() {
            self.terms[term].is_mentioned = match self.terms[term].operator {
                Operator::Atom(atom) | Operator::AtomWith(atom) => atoms.contains(&atom),
                operator => operator.operands().iter().any(|&operand| self.term(operand).is_mentioned),
            };
        }
    }

    /// What a goal needs of the cache at most, for one parameter.
    pub(crate) fn demand(&self, goal: Literal) -> Demand {
        self.demands[goal.term()].with_operands
    }

    /// What all terms need together, or `None` if parameters leave that open.
    pub(crate) fn total_demand(&self) -> Option<Demand> {
        self.demands.last().filter(|last| !last.has_parameters_so_far).map(|last| last.so_far)
    }

    /// Whether a plan for `hold U target` does best to stop at the first state where `target` holds.
    ///
    /// That is so if what follows is an until that could itself take any way that this one would go on by.
    pub(crate) fn stops_at_first_target(&self, hold: Literal, mut target: Literal, forced: bool) -> bool {
        while !target.is_negated() {
            match self.operator(target) {
                Operator::And(p, q) if self.acts(p) != self.acts(q) => target = if self.acts(p) { p } else { q },
                Operator::Until { hold: next_hold, forced: next_forced, .. } => {
                    return (next_hold == Literal::TRUE || next_hold == hold) && (forced || !next_forced);
                }
                _ => break,
            }
        }
        false
    }

    #[inline]
    pub(crate) fn acts(&self, literal: Literal) -> bool {
        self.terms[literal.term()].acts[usize::from(literal.is_negated())]
    }

    #[inline]
    pub(crate) fn goal(&self, literal: Literal, lap: u32) -> Goal {
        Goal { literal, lap, checksum: self.terms[literal.term()].checksum, parameter: 0 }
    }

    #[inline]
    pub(crate) fn owns(&self, goal: Goal) -> bool {
        self.terms.get(goal.literal.term()).is_some_and(|term| term.checksum == goal.checksum)
    }

    /// The order in which a conjunction is evaluated: as written, except that plain facts go before searches.
    pub(crate) fn cheaper_first(&self, left: Literal, right: Literal) -> (Literal, Literal) {
        let is_plain = |literal: Literal| self.terms[literal.term()].size != u32::MAX;
        if is_plain(right) && !is_plain(left) { (right, left) } else { (left, right) }
    }

    pub(crate) fn truncate(&mut self, count: usize) {
        self.terms.truncate(count);
        self.children.truncate(count);
        for child in self.children.as_flattened_mut().iter_mut().filter(|child| **child as usize >= count) {
            *child = 0;
        }
        self.demands.truncate(count);
    }

    fn add(&mut self, operator: Operator) -> Literal {
        let mut path = hash(&operator);
        let mut node = 0;
        while node < self.terms.len() {
            if self.terms[node].operator == operator {
                return Literal::of(node);
            }
            let child = &mut self.children[node][path as usize % 2];
            if *child == 0 {
                *child = self.terms.len() as u32;
            }
            node = *child as usize;
            path = path.rotate_right(1);
        }
        let term = |literal: Literal| self.terms[literal.term()];
        let search = |p, q, acts| (term(p).depth.max(term(q).depth) + 1, u32::MAX, [acts, false]);
        let (depth, size, acts) = match operator {
            Operator::True | Operator::Atom(_) | Operator::AtomWith(_) => (0, 1, [false; 2]),
            Operator::And(p, q) => {
                let size = match (term(p).size, term(q).size) {
                    (u32::MAX, _) | (_, u32::MAX) => u32::MAX,
                    (left, right) => (left + right + 1).min(LARGEST_INLINE + 1),
                };
                let acts = [self.acts(p) || self.acts(q), self.acts(!p) || self.acts(!q)];
                (term(p).depth.max(term(q).depth), size, acts)
            }
            Operator::Next { then, .. } => (term(then).depth, u32::MAX, [true, false]),
            Operator::Until { hold, target, .. } => search(hold, target, true),
            Operator::Lasso { hold, silent } => search(hold, hold, !silent),
            Operator::Safety { hold } => search(hold, hold, true),
        };
        // Chaining covers the operands, as they all come earlier.
        let checksum = hash(&(self.terms.last().map(|term| term.checksum), operator, self.paths)) as u32;
        let literal = Literal::of(self.terms.len());
        let inherits = |operand: &Literal| self.terms.get(operand.term()).is_some_and(|term| term.takes_parameter);
        let takes_parameter = matches!(operator, Operator::AtomWith(_)) || operator.operands().iter().any(inherits);
        let term = Term { operator, depth, size, acts, takes_parameter, is_mentioned: false, checksum };
        self.demands.push(self.demands_of(term));
        self.terms.push(term);
        self.children.push([0; 2]);
        literal
    }

    fn demands_of(&self, term: Term) -> Demands {
        // All have marks and all but a conjunction a footprint. An until adds two words of cost and its repairs.
        let arrays = match (term.operator, self.paths) {
            _ if term.is_inline() => 0,
            (Operator::Until { .. }, _) => 5,
            // Marks for each lap make one array, whose tree is taller by a few pages.
            (Operator::Lasso { .. }, Paths::Infinite { justice: laps @ 2.. }) => laps as usize + 7,
            (Operator::And(..), _) => 1,
            _ => 2,
        };
        let own = Demand { tables: usize::from(arrays > 0), arrays };
        let before = self.demands.last().copied().unwrap_or_default();
        let so_far = before.so_far.plus(own);
        let operands = term.operator.operands().into_iter().filter_map(|operand| self.demands.get(operand.term()));
        // The sum counts a shared operand twice, but no term needs more than all terms together.
        let with_operands =
            operands.fold(own, |sum, operand| sum.plus(operand.with_operands)).combine(so_far, usize::min);
        Demands { with_operands, so_far, has_parameters_so_far: before.has_parameters_so_far || term.takes_parameter }
    }
}
