//! Why a picture could not be made.

use std::fmt;

/// Why a diagram has no SVG picture. DOT output has no such limits.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DrawError {
    /// There are more states than the layout takes.
    #[non_exhaustive]
    TooManyStates {
        /// The diagram's states.
        count: usize,
        /// The most that can be drawn.
        limit: usize,
    },
    /// There are more arrows than the layout takes. Parallel transitions are one arrow.
    #[non_exhaustive]
    TooManyArrows {
        /// The diagram's arrows, without self-loops.
        count: usize,
        /// The most that can be drawn.
        limit: usize,
    },
    /// Too many arrows join states that are far apart.
    #[non_exhaustive]
    TooTangled {
        /// The rows of states that each arrow spans, summed over all arrows.
        span: usize,
        /// The most that can be drawn.
        limit: usize,
    },
}

impl fmt::Display for DrawError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the graph is too large to draw as SVG: ")?;
        match self {
            Self::TooManyStates { count, limit } => write!(f, "it has {count} states, and the limit is {limit}"),
            Self::TooManyArrows { count, limit } => write!(f, "it has {count} arrows, and the limit is {limit}"),
            Self::TooTangled { span, limit } => {
                write!(f, "its arrows span {span} rows of states in all, and the limit is {limit}")
            }
        }?;
        f.write_str("; write it as DOT and lay it out with Graphviz")
    }
}

impl std::error::Error for DrawError {}
