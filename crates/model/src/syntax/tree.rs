//! The syntax tree. Expressions live in one arena, so neither depth nor size costs stack to drop.

use std::hash::BuildHasher;

use foreknow_runtime::Quantifier;
use foreknow_source::Span;
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

/// An interned name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Name(u32);

impl Name {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// All names, end to end in one string.
#[derive(Debug, Default)]
pub(crate) struct Names {
    text: String,
    ends: Vec<u32>,
    table: HashTable<Name>,
}

impl Names {
    pub(crate) fn intern(&mut self, text: &str) -> Name {
        self.find(text).unwrap_or_else(|| {
            let name = Name(self.ends.len() as u32);
            self.text.push_str(text);
            self.ends.push(self.text.len() as u32);
            let rehash = |&name: &Name| FxBuildHasher.hash_one(spelling(&self.text, &self.ends, name));
            self.table.insert_unique(FxBuildHasher.hash_one(text), name, rehash);
            name
        })
    }

    pub(crate) fn find(&self, text: &str) -> Option<Name> {
        self.table.find(FxBuildHasher.hash_one(text), |&name| self.text(name) == text).copied()
    }

    pub(crate) fn text(&self, name: Name) -> &str {
        spelling(&self.text, &self.ends, name)
    }
}

fn spelling<'a>(text: &'a str, ends: &[u32], name: Name) -> &'a str {
    let start = name.index().checked_sub(1).map_or(0, |before| ends[before]);
    &text[start as usize..ends[name.index()] as usize]
}

/// An expression as written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Term(u32);

/// A run of terms.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct List {
    start: u32,
    end: u32,
}

/// What a [`Term`] is, with its operands.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Form {
    /// Stands for text that did not parse, which has been reported.
    Broken,
    Boolean(bool),
    Integer(i64),
    Real(f64),
    Word {
        signed: bool,
        width: u8,
        bits: u64,
    },
    Name(Name),
    /// `"text"`: a name with its quotes in an SMV file, and a name or a string in a goal.
    Quoted(Name),
    This,
    Field(Term, Name),
    Index(Term, Term),
    Bits {
        word: Term,
        high: Term,
        low: Term,
    },
    Not(Term),
    Negate(Term),
    And(List),
    Or(List),
    Binary(Operator, Term, Term),
    Range(Term, Term),
    Set(List),
    Array(List),
    /// Guards and values in turn, and where the `esac` ends.
    Case {
        branches: List,
        esac: u32,
    },
    Choice {
        guard: Term,
        then: Term,
        otherwise: Term,
    },
    Call(Builtin, List),
    /// A call of a function that the model defines, such as `running(Attack)`.
    Apply(Name, List),
    Next(Term),
    /// The operands, then the two ends of the window if there is one.
    Ctl(Quantifier, Tense, List),
    /// The operands; then `window` says whether two ends follow.
    Ltl {
        letter: u8,
        window: bool,
        operands: List,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tense {
    Next,
    Eventually,
    Always,
    Until,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    Implies,
    Iff,
    Xor,
    Xnor,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    In,
    Union,
    ShiftLeft,
    ShiftRight,
    Add,
    Subtract,
    Multiply,
    Divide,
    Mod,
    Concat,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Builtin {
    Abs,
    Max,
    Min,
    Count,
    ToInt,
    Bool,
    Word1,
    Signed,
    Unsigned,
    Extend,
    Resize,
    SizeOf,
    UnsignedConstant,
    SignedConstant,
}

impl Builtin {
    pub(super) fn named(word: &str) -> Option<Self> {
        Some(match word {
            "abs" => Self::Abs,
            "max" => Self::Max,
            "min" => Self::Min,
            "count" => Self::Count,
            "toint" => Self::ToInt,
            "bool" => Self::Bool,
            "word1" => Self::Word1,
            "signed" => Self::Signed,
            "unsigned" => Self::Unsigned,
            "extend" => Self::Extend,
            "resize" => Self::Resize,
            "sizeof" => Self::SizeOf,
            "uwconst" => Self::UnsignedConstant,
            "swconst" => Self::SignedConstant,
            _ => return None,
        })
    }
}

/// A word that opens a part of a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Section {
    Module,
    Var,
    InputVar,
    FrozenVar,
    Define,
    Constants,
    Assign,
    Init,
    Invar,
    Trans,
    Justice,
    Compassion,
    CtlSpec,
    LtlSpec,
    InvarSpec,
    Compute,
    Isa,
    Unsupported,
}

impl Section {
    pub(super) const SPELLINGS: [(&str, Self); 25] = [
        ("MODULE", Self::Module),
        ("VAR", Self::Var),
        ("IVAR", Self::InputVar),
        ("FROZENVAR", Self::FrozenVar),
        ("DEFINE", Self::Define),
        ("MDEFINE", Self::Define),
        ("CONSTANTS", Self::Constants),
        ("ASSIGN", Self::Assign),
        ("INIT", Self::Init),
        ("INVAR", Self::Invar),
        ("TRANS", Self::Trans),
        ("FAIRNESS", Self::Justice),
        ("JUSTICE", Self::Justice),
        ("COMPASSION", Self::Compassion),
        ("SPEC", Self::CtlSpec),
        ("CTLSPEC", Self::CtlSpec),
        ("LTLSPEC", Self::LtlSpec),
        ("INVARSPEC", Self::InvarSpec),
        ("COMPUTE", Self::Compute),
        ("ISA", Self::Isa),
        ("PSLSPEC", Self::Unsupported),
        ("PRED", Self::Unsupported),
        ("PREDICATES", Self::Unsupported),
        ("MIRROR", Self::Unsupported),
        ("CONSTRAINT", Self::Unsupported),
    ];

    pub(super) fn named(word: &str) -> Option<Self> {
        if !word.bytes().all(|byte| byte.is_ascii_uppercase()) {
            return None;
        }
        Self::SPELLINGS.iter().find(|(spelling, _)| *spelling == word).map(|&(_, section)| section)
    }
}

#[derive(Clone, Copy, Debug)]
struct TermData {
    form: Form,
    span: Span,
    /// Whether a temporal operator is here or under the boolean connectives here.
    temporal: bool,
}

/// Every expression and name of a model and of the goals asked of it.
#[derive(Debug, Default)]
pub(crate) struct Tree {
    nodes: Vec<TermData>,
    lists: Vec<Term>,
    pub(crate) names: Names,
}

impl Tree {
    pub(crate) fn add(&mut self, form: Form, span: Span) -> Term {
        let temporal = match form {
            Form::Ctl(..) | Form::Ltl { .. } => true,
            Form::Not(p) => self.is_temporal(p),
            Form::And(list) | Form::Or(list) => self.list(list).iter().any(|&p| self.is_temporal(p)),
            Form::Binary(Operator::Implies | Operator::Iff | Operator::Xor | Operator::Xnor, p, q) => {
                self.is_temporal(p) || self.is_temporal(q)
            }
            _ => false,
        };
        self.nodes.push(TermData { form, span, temporal });
        Term(self.nodes.len() as u32 - 1)
    }

    pub(crate) fn add_list(&mut self, terms: &[Term]) -> List {
        let start = self.lists.len() as u32;
        self.lists.extend_from_slice(terms);
        List { start, end: self.lists.len() as u32 }
    }

    /// Widens a term's span to take in its brackets.
    pub(super) fn widen(&mut self, term: Term, span: Span) {
        self.nodes[term.0 as usize].span = span;
    }

    pub(crate) fn form(&self, term: Term) -> Form {
        self.nodes[term.0 as usize].form
    }

    pub(crate) fn span(&self, term: Term) -> Span {
        self.nodes[term.0 as usize].span
    }

    pub(crate) fn is_temporal(&self, term: Term) -> bool {
        self.nodes[term.0 as usize].temporal
    }

    pub(crate) fn terms(&self, list: List) -> Vec<Term> {
        self.list(list).to_vec()
    }

    pub(crate) fn list(&self, list: List) -> &[Term] {
        &self.lists[list.start as usize..list.end as usize]
    }
}

/// A type as written.
#[derive(Clone, Debug)]
pub(crate) enum TypeSyntax {
    Broken,
    Boolean,
    Word {
        signed: bool,
        width: Term,
    },
    Enumeration(List),
    Range(Term, Term),
    /// The bounds of each dimension, outermost first, and the type of the elements.
    Array(Vec<(Term, Term)>, Box<TypeSyntax>),
    Instance {
        module: Name,
        span: Span,
        arguments: List,
        process: bool,
    },
}

/// `init(x) := e`, `next(x) := e` or `x := e`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AssignmentKind {
    Init,
    Next,
    Always,
}

/// One declaration, assignment, constraint or spec.
#[derive(Debug)]
pub(crate) enum Item {
    Variable { section: Section, name: Term, declared: TypeSyntax },
    Define { name: Term, body: Term },
    Constant(Term),
    Assignment { kind: AssignmentKind, target: Term, value: Term },
    Constraint(Section, Term),
    Compassion(Term, Term),
    Spec(SpecSyntax),
    Isa(Name, Span),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct SpecSyntax {
    pub(crate) section: Section,
    pub(crate) name: Option<Term>,
    pub(crate) body: Term,
    /// The second formula of a `COMPUTE`.
    pub(crate) second: Option<Term>,
    /// Whether it is `COMPUTE MAX`.
    pub(crate) most: bool,
    /// The instance after `IN`.
    pub(crate) context: Option<Term>,
    pub(crate) span: Span,
}

#[derive(Debug)]
pub(crate) struct Module {
    pub(crate) name: Name,
    pub(crate) span: Span,
    pub(crate) parameters: Vec<(Name, Span)>,
    pub(crate) items: Vec<Item>,
}
