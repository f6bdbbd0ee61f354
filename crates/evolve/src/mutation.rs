//! Point mutations. Each mutator has a rate of its own, and several can hit one child.

use foreknow_model::formats::btcpp::XmlNode;
use foreknow_model::rules::{Content, Errors, Table};

use crate::Rng;
use crate::experiment::library::{Source, Step};
use crate::experiment::{Population, Section};
use crate::genome::{Genome, Role, Site, hole, over, take_branches};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Change {
    Add(Role),
    Remove(Role),
    Replace(Role),
    Perturb(Role),
    AddBranch,
    RemoveBranch,
    MoveBranch,
}

/// Each mutator's key, and its usual rate.
const MUTATORS: [(&str, Change, f64); 18] = {
    use Change::*;
    use Role::*;
    [
        ("add_task", Add(Task), 0.15),
        ("remove_task", Remove(Task), 0.12),
        ("replace_task", Replace(Task), 0.15),
        ("perturb_task", Perturb(Task), 0.08),
        ("add_decorator", Add(Decorator), 0.08),
        ("remove_decorator", Remove(Decorator), 0.08),
        ("replace_decorator", Replace(Decorator), 0.05),
        ("perturb_decorator", Perturb(Decorator), 0.05),
        ("add_service", Add(Service), 0.03),
        ("remove_service", Remove(Service), 0.03),
        ("replace_service", Replace(Service), 0.02),
        ("perturb_service", Perturb(Service), 0.02),
        ("add_composite", Add(Composite), 0.03),
        ("remove_composite", Remove(Composite), 0.06),
        ("replace_composite", Replace(Composite), 0.04),
        ("add_branch", AddBranch, 0.2),
        ("remove_branch", RemoveBranch, 0.06),
        ("move_branch", MoveBranch, 0.08),
    ]
};
const SOURCES: [(&str, Source); 3] =
    [("fixed", Source::Fixed), ("template", Source::Template), ("either", Source::Either)];

#[derive(Clone, Debug)]
pub(crate) struct Mutation {
    /// Those whose rate is above 0.
    mutators: Vec<(Change, Source, f64)>,
    step: Step,
    /// Whether a child that came out as its parent is bred again.
    pub(crate) always: bool,
}

struct Mutator<'a> {
    tree: &'a mut Genome,
    population: &'a Population,
    source: Source,
    rng: &'a mut Rng,
}

impl Mutation {
    pub(crate) fn read(file: &Table, errors: &mut Errors) -> Self {
        let keys = [&MUTATORS.map(|(key, _, _)| key)[..], &["others", "step", "step_of", "always"]].concat();
        let mut section = Section::of(file, "mutation", &keys, errors);
        let others = section.share("others");
        let mut mutators = Vec::new();
        for (key, change, usual) in MUTATORS {
            let draws = matches!(change, Change::Add(_) | Change::Replace(_) | Change::AddBranch);
            match section.get(key).map(|item| &item.content) {
                Some(Content::Table(table)) if draws => {
                    table.allow(&SOURCES.map(|(key, _)| key), &format!("`{key}`"), section.errors);
                    let mut rates = Section::whole(table, section.errors);
                    mutators.extend(SOURCES.map(|(key, source)| (change, source, rates.share(key).unwrap_or(0.0))));
                }
                _ => mutators.push((change, Source::Either, section.share(key).or(others).unwrap_or(usual))),
            }
        }
        mutators.retain(|&(_, _, rate)| rate > 0.0);
        let of_value = section.choice("step_of", &[("range", false), ("value", true)]);
        let step = Step { share: section.share("step").unwrap_or(0.1), of_value };
        Self { mutators, step, always: section.flag("always", true) }
    }

    /// The same mutators, all at one rate if that is given.
    pub(crate) fn at_rate(&self, rate: Option<f64>) -> Self {
        let mutators = self.mutators.iter().map(|&(change, source, own)| (change, source, rate.unwrap_or(own)));
        Self { mutators: mutators.collect(), ..self.clone() }
    }

    pub(crate) fn apply(&self, tree: &mut Genome, population: &Population, rng: &mut Rng) {
        for &(change, source, rate) in &self.mutators {
            if rng.fraction() < rate {
                Mutator { tree, population, source, rng }.make(change, self.step);
            }
        }
    }
}

impl Mutator<'_> {
    /// One of the sites that suit.
    fn site(&mut self, suits: impl Fn(&Site, &XmlNode) -> bool) -> Option<Vec<usize>> {
        let sites = self.population.grammar.sites(self.tree);
        let suitable = sites.iter().filter(|site| suits(site, self.tree.at(&site.path)));
        self.rng.pick(suitable).map(|site| site.path.clone())
    }

    fn unlocked(&mut self, role: Role) -> Option<Vec<usize>> {
        self.site(|site, _| site.role == role && !site.is_locked)
    }

    fn draw(&mut self, role: Role) -> Option<XmlNode> {
        self.population.library.draw(role, self.source, self.rng)
    }

    /// Puts a branch in any place under any composite. A tree without one gets one as its root.
    fn insert_branch(&mut self, branch: XmlNode) -> Option<()> {
        let path = self.unlocked(Role::Composite).or_else(|| {
            let composite = self.population.library.draw(Role::Composite, Source::Either, self.rng)?;
            self.tree.change(&[], |root| over(composite, [root]));
            Some(Vec::new())
        })?;
        let place = self.rng.below(self.tree.at(&path).children.len() + 1);
        self.tree.insert(&path, place, branch);
        Some(())
    }

    /// `None` if the tree has no place for the change, or the library no node. The tree is then as it was.
    fn make(&mut self, change: Change, step: Step) -> Option<()> {
        let Population { grammar, library, .. } = self.population;
        match change {
            Change::Add(Role::Task) => self.draw(Role::Task).and_then(|task| self.insert_branch(task))?,
            Change::Add(Role::Composite) => self.add_composite()?,
            Change::Add(role) => {
                let gene = self.draw(role)?;
                let path = self.site(|_, _| true)?;
                self.tree.change(&path, |branch| over(gene, [branch]));
            }
            Change::Remove(Role::Task) => {
                let path = self.unlocked(Role::Task)?;
                self.tree.remove(&path, grammar);
            }
            Change::Remove(role) => {
                let path = self.unlocked(role)?;
                self.tree.dissolve(&path, grammar);
            }
            Change::Replace(role) => {
                let gene = self.draw(role)?;
                let path = self.unlocked(role)?;
                self.tree.change(&path, |mut old| over(gene, take_branches(&mut old)));
            }
            Change::Perturb(role) => {
                let path = self
                    .site(|site, node| site.role == role && !site.is_locked && library.template_of(node).is_some())?;
                let node = self.tree.at_mut(&path);
                library.template_of(node)?.perturb(node, step, self.rng);
            }
            Change::AddBranch => {
                let task = self.draw(Role::Task)?;
                let branch = match self.draw(Role::Decorator).filter(|_| self.rng.chance(60)) {
                    Some(decorator) => over(decorator, [task]),
                    None => over(self.draw(Role::Composite)?, [task, self.draw(Role::Task)?]),
                };
                // A tree whose root is a sequence could otherwise never gain a branch that interrupts it all.
                match self.draw(Role::Composite).filter(|_| self.rng.chance(30)) {
                    Some(root) => self.tree.change(&[], |old| over(root, [branch, old])),
                    None => self.insert_branch(branch)?,
                }
            }
            Change::RemoveBranch => {
                let path = self.site(|site, _| site.role != Role::Task && !site.holds_lock && !site.path.is_empty())?;
                self.tree.remove(&path, grammar);
            }
            Change::MoveBranch => {
                let sites = grammar.sites(self.tree);
                let is_movable = |site: &&Site| {
                    let above = site.path.split_last().map(|(_, above)| grammar.role(self.tree.at(above)));
                    above == Some(Role::Composite) && *self.tree.at(&site.path) != hole()
                };
                let path = &self.rng.pick(sites.iter().filter(is_movable))?.path;
                let branch = self.tree.at(path).clone();
                self.tree.remove(path, grammar);
                self.insert_branch(branch)?;
            }
        }
        Some(())
    }

    /// Over one node, or over a run of neighbours under a composite.
    fn add_composite(&mut self) -> Option<()> {
        let gene = self.draw(Role::Composite)?;
        let path = self.site(|_, _| true)?;
        match path.split_last() {
            Some((&first, above)) if self.population.grammar.role(self.tree.at(above)) == Role::Composite => {
                let children = &mut self.tree.at_mut(above).children;
                let last = first + self.rng.below(children.len() - first);
                let group = over(gene, children.drain(first..=last));
                children.insert(first, group);
            }
            _ => self.tree.change(&path, |branch| over(gene, [branch])),
        }
        Some(())
    }
}
