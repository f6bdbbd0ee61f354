//! Subtree crossover: a subtree of the child gives way to one of a second parent.

use foreknow_model::rules::{Errors, Table};

use crate::Rng;
use crate::experiment::Section;
use crate::genome::{Genome, Grammar};

/// The rate of each way to choose the two subtrees.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Crossover {
    /// Every node is as likely as any other.
    nodes: f64,
    /// Every depth is, which favours large subtrees.
    depths: f64,
}

impl Crossover {
    pub(crate) fn read(file: &Table, errors: &mut Errors) -> Self {
        let mut section = Section::of(file, "crossover", &["nodes", "depths"], errors);
        Self { nodes: section.share("nodes").unwrap_or(0.1), depths: section.share("depths").unwrap_or(0.1) }
    }

    /// The same ways, each at one rate if that is given.
    pub(crate) fn at_rate(self, rate: Option<f64>) -> Self {
        let [nodes, depths] = [self.nodes, self.depths].map(|own| rate.filter(|_| own > 0.0).unwrap_or(own));
        Self { nodes, depths }
    }

    pub(crate) fn apply(self, child: &mut Genome, mate: &Genome, grammar: &Grammar, rng: &mut Rng) {
        for (rate, by_depth) in [(self.nodes, false), (self.depths, true)] {
            if rng.fraction() < rate
                && let Some(to) = point(child, by_depth, grammar, rng)
                && let Some(from) = point(mate, by_depth, grammar, rng)
            {
                *child.at_mut(&to) = mate.at(&from).clone();
            }
        }
    }
}

/// A subtree with nothing locked in it.
fn point(tree: &Genome, by_depth: bool, grammar: &Grammar, rng: &mut Rng) -> Option<Vec<usize>> {
    let mut paths =
        Vec::from_iter(grammar.sites(tree).into_iter().filter(|site| !site.holds_lock).map(|site| site.path));
    if by_depth {
        let depths = std::collections::BTreeSet::from_iter(paths.iter().map(Vec::len));
        let depth = *rng.pick(depths.iter())?;
        paths.retain(|path| path.len() == depth);
    }
    rng.pick(paths.iter()).cloned()
}

#[cfg(test)]
mod tests {
    use super::*;
    use foreknow_model::formats::btcpp::XmlNode;

    #[test]
    fn the_root_is_one_node_in_five_and_one_depth_in_two() {
        let tree = Genome(XmlNode::parse("<Sequence><A/><B/><C/><D/></Sequence>").unwrap());
        let roots = |by_depth| {
            let is_root =
                |seed| point(&tree, by_depth, &Grammar::default(), &mut Rng::new(seed, 0)).unwrap().is_empty();
            (0..2000).filter(|&seed| is_root(seed)).count()
        };
        assert!((340..460).contains(&roots(false)) && (920..1080).contains(&roots(true)));
    }
}
