//! Every operation against truth tables, and images and saturation against a search of the listed transitions.

use num_bigint::BigUint;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use super::*;

const BITS: u32 = 5;
const VARS: u32 = 2 * BITS;
/// A row of a truth table has the value of variable `n` in its bit `n`.
const ROWS: usize = 1 << VARS;
const PRESENT_VARS: [Var; 5] = [0, 2, 4, 6, 8];

type Table = Vec<bool>;

fn table(holds: impl Fn(usize) -> bool) -> Table {
    (0..ROWS).map(holds).collect()
}

fn values(row: usize) -> Vec<bool> {
    (0..VARS).map(|var| row >> var & 1 == 1).collect()
}

fn mask(vars: &[Var]) -> usize {
    vars.iter().map(|var| 1 << var).sum()
}

fn exists(mut function: Table, vars: &[Var]) -> Table {
    for var in vars {
        function = table(|row| function[row] || function[row ^ 1 << var]);
    }
    function
}

fn is_subset(part: &Table, whole: &Table) -> bool {
    (0..ROWS).all(|row| !part[row] || whole[row])
}

fn unlimited(_steps: u64, _bytes: usize) -> Result<(), Stop> {
    Ok(())
}

/// A diagram and its twin.
#[derive(Clone)]
struct Function {
    bdd: Bdd,
    table: Table,
}

/// One event: as two images, and as its transitions between rows of present-state variables.
struct RandomEvent {
    forward: Image,
    backward: Image,
    transitions: Vec<(usize, usize)>,
}

/// A manager with a random order, and a source of random functions.
struct Fixture {
    bdds: Manager<'static>,
    rng: Pcg64,
}

impl Fixture {
    fn new(seed: u64) -> Self {
        let mut rng = Pcg64::seed_from_u64(seed);
        let mut order = Vec::from_iter(0..BITS);
        order.shuffle(&mut rng);
        Self { bdds: Manager::new(order, &unlimited), rng }
    }

    fn subset(&mut self, vars: impl IntoIterator<Item = Var>, chance: f64) -> Vec<Var> {
        vars.into_iter().filter(|_| self.rng.random_bool(chance)).collect()
    }

    /// A function of at most these variables, as a sum of minterms.
    fn function_of(&mut self, vars: &[Var], density: f64) -> Function {
        let read = mask(vars);
        let mut minterms = vec![false; ROWS];
        let mut bdd = self.bdds.constant(false);
        for row in (0..ROWS).filter(|row| row & !read == 0) {
            minterms[row] = self.rng.random_bool(density);
            if minterms[row] {
                let cube = self.bdds.cube(vars.iter().map(|&var| (var, row >> var & 1 == 1)));
                bdd = self.bdds.or(&bdd, &cube).unwrap();
            }
        }
        Function { bdd, table: table(|row| minterms[row & read]) }
    }

    fn function(&mut self) -> Function {
        let chance = *[0.1, 0.4, 0.7].choose(&mut self.rng).unwrap();
        let density = *[0.1, 0.5, 0.9].choose(&mut self.rng).unwrap();
        let vars = self.subset(0..VARS, chance);
        self.function_of(&vars, density)
    }

    /// Operands that meet every terminal case: constants, and random functions with their negations.
    fn operands(&mut self) -> Vec<Function> {
        let mut operands = vec![self.function_of(&[], 1.0), self.function(), self.function(), self.function()];
        for Function { bdd, table: truth } in operands.clone() {
            operands.push(Function { bdd: bdd.not(), table: table(|row| !truth[row]) });
        }
        operands
    }

    /// An event in two stages, which writes some bits and keeps the others.
    fn event(&mut self) -> RandomEvent {
        let written = self.subset(PRESENT_VARS, 0.35);
        let next = Vec::from_iter(written.iter().map(|var| var + 1));
        let early = self.subset(PRESENT_VARS, 0.3);
        let late = self.subset(PRESENT_VARS, 0.3);
        let first = self.function_of(&[&early[..], &next].concat(), 0.6);
        let second = self.function_of(&[&late[..], &next].concat(), 0.6);
        let touched = [&written[..], &early, &late].concat();
        let stage = |part: &Function, vars: Vec<Var>, unprimed: Vec<Var>| Stage {
            part: part.bdd.clone(),
            quantified: self.bdds.var_set(vars, unprimed),
        };
        let (still_read, done): (Vec<Var>, Vec<Var>) = written.iter().partition(|var| late.contains(var));
        let forward = Image {
            primed: None,
            stages: vec![stage(&first, done, vec![]), stage(&second, still_read, next.clone())],
            touched: touched.clone(),
        };
        let backward = Image {
            primed: Some(self.bdds.var_set(written.clone(), vec![])),
            stages: vec![stage(&first, vec![], vec![]), stage(&second, next.clone(), vec![])],
            touched,
        };
        let mut transitions = Vec::new();
        for row in (0..ROWS).filter(|&row| first.table[row] && second.table[row]) {
            let from = row & mask(&PRESENT_VARS);
            transitions.push((from, from & !mask(&written) | (row & mask(&next)) >> 1));
        }
        RandomEvent { forward, backward, transitions }
    }

    fn table_of(&self, bdd: &Bdd) -> Table {
        table(|row| self.bdds.holds(bdd, &values(row)))
    }

    fn node_count(&self) -> usize {
        self.bdds.state.borrow().store.nodes.len()
    }

    fn collect_garbage(&self) {
        self.bdds.state.borrow_mut().collect_garbage();
    }

    fn sift(&self) {
        sift(&self.bdds);
    }

    /// The nodes are ordered, reduced and unique, children come first, and no high edge is complemented.
    fn assert_canonical(&self) {
        let store = &self.bdds.state.borrow().store;
        let mut seen = std::collections::BTreeSet::new();
        for (index, node) in store.nodes.iter().enumerate().skip(1) {
            assert!(node.low != node.high && node.high & 1 == 0);
            assert!(seen.insert((node.level, node.low, node.high)), "a node is there twice");
            for child in [node.low, node.high] {
                assert!(((child >> 1) as usize) < index && store.level(child) > node.level);
            }
        }
    }
}

/// Sifts every bit, whether or not that is due.
fn sift(bdds: &Manager<'_>) {
    let mut state = bdds.state.borrow_mut();
    state.collect_garbage();
    state.store.steps += 1 << 24;
    state.sift(&unlimited);
}

/// Where one transition leads from `set`.
fn successors(set: &Table, transitions: &[(usize, usize)]) -> Table {
    let mut reached = vec![false; ROWS];
    for &(from, to) in transitions {
        reached[to] |= set[from];
    }
    table(|row| reached[row & mask(&PRESENT_VARS)])
}

fn closure(start: &Table, within: &Table, transitions: &[(usize, usize)]) -> Table {
    let next = successors(start, transitions);
    let grown = table(|row| start[row] || (next[row] && within[row]));
    if grown == *start { grown } else { closure(&grown, within, transitions) }
}

/// All the events, forwards or backwards.
fn directed(events: &[RandomEvent], forwards: bool) -> (Vec<&Image>, Vec<(usize, usize)>) {
    let images = events.iter().map(|event| if forwards { &event.forward } else { &event.backward });
    let transitions = events.iter().flat_map(|event| &event.transitions);
    (images.collect(), transitions.map(|&(from, to)| if forwards { (from, to) } else { (to, from) }).collect())
}

/// That bit `n` equals bit `pairs + n`, for each `n`. It is exponential in the order of the numbers, and linear in the best.
fn equal_halves(bdds: &Manager<'_>, pairs: u32) -> BddResult {
    let mut all = bdds.constant(true);
    for bit in 0..pairs {
        let differ = bdds.xor(&bdds.cube([(2 * bit, true)]), &bdds.cube([(2 * (pairs + bit), true)]))?;
        all = bdds.and_not(&all, &differ)?;
    }
    Ok(all)
}

#[test]
fn binary_operations_agree_with_truth_tables() {
    for seed in 0..12 {
        let mut fixture = Fixture::new(seed);
        let operands = fixture.operands();
        let bdds = &fixture.bdds;
        for a in &operands {
            assert_eq!(fixture.table_of(&a.bdd), a.table);
            for b in &operands {
                let check = |result: BddResult, twin: fn(bool, bool) -> bool| {
                    let expected = table(|row| twin(a.table[row], b.table[row]));
                    assert_eq!(fixture.table_of(&result.unwrap()), expected, "seed {seed}");
                };
                check(bdds.and(&a.bdd, &b.bdd), |a, b| a && b);
                check(bdds.or(&a.bdd, &b.bdd), |a, b| a || b);
                check(bdds.and_not(&a.bdd, &b.bdd), |a, b| a && !b);
                check(bdds.xor(&a.bdd, &b.bdd), |a, b| a != b);
                let overlap = (0..ROWS).any(|row| a.table[row] && b.table[row]);
                assert_eq!(bdds.intersects(&a.bdd, &b.bdd), Ok(overlap), "seed {seed}");
                assert_eq!(a.bdd == b.bdd, a.table == b.table, "seed {seed}");
            }
        }
        fixture.assert_canonical();
    }
}

#[test]
fn if_then_else_agrees_with_truth_tables() {
    for seed in 0..6 {
        let mut fixture = Fixture::new(seed);
        let operands = fixture.operands();
        for test in &operands {
            for then in &operands {
                for otherwise in &operands {
                    let result = fixture.bdds.ite(&test.bdd, &then.bdd, &otherwise.bdd).unwrap();
                    let expected = table(|row| if test.table[row] { then.table[row] } else { otherwise.table[row] });
                    assert_eq!(fixture.table_of(&result), expected, "seed {seed}");
                }
            }
        }
        fixture.assert_canonical();
    }
}

#[test]
fn the_relational_product_quantifies_each_set_by_itself() {
    for seed in 0..8 {
        let mut fixture = Fixture::new(seed);
        let operands = fixture.operands();
        // The same operands under several sets would meet each other's results if those shared a cache key.
        for chance in [0.0, 0.3, 0.3, 1.0] {
            let vars = fixture.subset(0..VARS, chance);
            let set = fixture.bdds.var_set(vars.clone(), vec![]);
            for a in &operands {
                for b in &operands {
                    let result = fixture.bdds.and_exists(&a.bdd, &b.bdd, &set).unwrap();
                    let expected = exists(table(|row| a.table[row] && b.table[row]), &vars);
                    assert_eq!(fixture.table_of(&result), expected, "seed {seed}");
                }
            }
        }
    }
}

#[test]
fn a_simplified_function_is_no_larger_and_the_same_where_it_matters() {
    let mut smaller = 0;
    for seed in 0..20 {
        let mut fixture = Fixture::new(seed);
        let operands = fixture.operands();
        for function in &operands {
            for care in &operands {
                let simpler = fixture.bdds.simplify(&function.bdd, &care.bdd).unwrap();
                let result = fixture.table_of(&simpler);
                assert!((0..ROWS).all(|row| !care.table[row] || result[row] == function.table[row]), "seed {seed}");
                assert!(fixture.bdds.size(&simpler) <= fixture.bdds.size(&function.bdd));
                smaller += usize::from(!simpler.is_true() && !simpler.is_false() && simpler != function.bdd);
            }
        }
    }
    assert!(smaller > 20, "too tame: {smaller}");
}

#[test]
fn support_count_and_pick_agree_with_truth_tables() {
    for seed in 0..40 {
        let mut fixture = Fixture::new(seed);
        for Function { bdd, table } in fixture.operands() {
            let bdds = &fixture.bdds;
            let mut read =
                Vec::from_iter((0..VARS).filter(|var| (0..ROWS).any(|row| table[row] != table[row ^ 1 << var])));
            read.sort_by_key(|&var| bdds.level(var));
            assert_eq!(bdds.support(&bdd), read, "seed {seed}");
            assert_eq!(bdds.top(&bdd), read.first().map_or(u32::MAX, |&var| bdds.level(var)));

            let solutions = table.iter().filter(|&&holds| holds).count();
            assert_eq!(bdds.count(&bdd, &Vec::from_iter(0..VARS)), BigUint::from(solutions));
            assert_eq!(bdds.count(&bdd, &read), BigUint::from(solutions >> (VARS as usize - read.len())));

            for row in (0..ROWS).step_by(37).filter(|_| solutions > 0) {
                let mut picked = values(row);
                bdds.pick(&bdd, &mut picked);
                assert!(bdds.holds(&bdd, &picked), "seed {seed}");
                assert_eq!(picked == values(row), table[row], "only what is no solution is changed");
            }
        }
    }
}

#[test]
fn a_count_can_be_far_beyond_64_bits() {
    let bdds = Manager::new((0..200).collect(), &unlimited);
    let vars = Vec::from_iter((0..200).map(|bit| 2 * bit));
    let one_state = bdds.cube(vars.iter().map(|&var| (var, var % 3 == 0)));
    assert_eq!(bdds.count(&one_state.not(), &vars), (BigUint::from(1_u8) << 200) - 1_u8);
}

#[test]
fn a_function_shares_its_nodes_with_its_negation() {
    let bdds = Manager::new((0..BITS).collect(), &unlimited);
    let mut parity = bdds.constant(false);
    for var in 0..VARS {
        parity = bdds.xor(&parity, &bdds.cube([(var, true)])).unwrap();
    }
    assert_eq!(bdds.size(&parity), VARS as usize);
}

#[test]
fn a_collection_frees_what_was_dropped_and_keeps_what_is_held() {
    for seed in 0..20 {
        let mut fixture = Fixture::new(seed);
        let kept = fixture.function_of(&Vec::from_iter(0..VARS), 0.5);
        drop(fixture.operands());
        fixture.collect_garbage();
        assert_eq!(fixture.node_count(), 1 + fixture.bdds.size(&kept.bdd));
        assert_eq!(fixture.table_of(&kept.bdd), kept.table);
        drop(kept);
        fixture.collect_garbage();
        assert_eq!(fixture.node_count(), 1);
    }
}

#[test]
fn operations_stay_right_between_collections_and_siftings() {
    let mut reordered = 0;
    for seed in 0..30 {
        let mut fixture = Fixture::new(seed);
        let mut pool = Vec::from_iter((0..5).map(|_| fixture.function()));
        let vars = fixture.subset(0..VARS, 0.2);
        let set = fixture.bdds.var_set(vars.clone(), vec![]);
        for _ in 0..60 {
            let [a, b, c] = [(); 3].map(|()| pool.choose(&mut fixture.rng).unwrap().clone());
            let bdds = &fixture.bdds;
            let (bdd, table) = match fixture.rng.random_range(0..3) {
                0 => (bdds.xor(&a.bdd, &b.bdd), table(|row| a.table[row] != b.table[row])),
                1 => (bdds.ite(&a.bdd, &b.bdd, &c.bdd), table(|row| if a.table[row] { &b } else { &c }.table[row])),
                _ => (bdds.and_exists(&a.bdd, &b.bdd, &set), exists(table(|row| a.table[row] && b.table[row]), &vars)),
            };
            let result = Function { bdd: bdd.unwrap(), table };
            assert_eq!(fixture.table_of(&result.bdd), result.table, "seed {seed}");
            let replaced = fixture.rng.random_range(0..pool.len());
            let order = fixture.bdds.state.borrow().bits.clone();
            match fixture.rng.random_range(0..6) {
                0 => fixture.sift(),
                1 | 2 => fixture.collect_garbage(),
                3 => pool[replaced] = fixture.function(),
                _ => pool[replaced] = result,
            }
            reordered += usize::from(fixture.bdds.state.borrow().bits != order);
            fixture.assert_canonical();
        }
        for function in &pool {
            assert_eq!(fixture.table_of(&function.bdd), function.table, "seed {seed}");
        }
    }
    assert!(reordered > 60, "too tame: {reordered}");
}

#[test]
fn sifting_never_makes_the_diagrams_larger_and_leaves_no_garbage() {
    for seed in 0..40 {
        let mut fixture = Fixture::new(seed);
        let _held = fixture.operands();
        fixture.collect_garbage();
        let before = fixture.node_count();
        fixture.sift();
        let after = fixture.node_count();
        fixture.collect_garbage();
        assert!(after <= before && fixture.node_count() == after, "seed {seed}");
    }
}

#[test]
fn sifting_brings_bits_that_are_compared_together() {
    let bdds = Manager::new((0..16).collect(), &unlimited);
    let equal = equal_halves(&bdds, 8).unwrap();
    assert!(bdds.size(&equal) > 1 << 9);
    sift(&bdds);
    // Three nodes for each pair, but the last two are each other's negation.
    assert_eq!(bdds.size(&equal), 3 * 8 - 1);
}

#[test]
fn a_long_run_collects_and_sifts_by_itself() {
    let bdds = Manager::new((0..20).collect(), &unlimited);
    let equal = equal_halves(&bdds, 10).unwrap();
    assert!(bdds.size(&equal) > LEAST_SIFTED);
    let vars = Vec::from_iter((0..20).map(|bit| 2 * bit));
    for number in 0..1000 {
        // One of the 1,024 states with this lower half has equal halves.
        let lower_half = bdds.cube((0..10).map(|bit| (20 + 2 * bit, number >> bit & 1 == 1)));
        let either = bdds.xor(&equal, &lower_half).unwrap();
        assert_eq!(bdds.count(&either, &vars), BigUint::from(2 * 1023_u32));
    }
    assert!(bdds.size(&equal) < 100);
    assert!(bdds.state.borrow().store.nodes.len() < 3 * FIRST_COLLECTION);
}

#[test]
fn an_operation_that_outgrows_its_room_is_begun_again() {
    let bdds = Manager::new((0..40).collect(), &unlimited);
    // Each half is small in this order, and their conjunction is made in one operation.
    let half = |bits: std::ops::Range<u32>| {
        let differ = |bit: u32| bdds.xor(&bdds.cube([(2 * bit, true)]), &bdds.cube([(2 * bit + 40, true)])).unwrap();
        bits.fold(bdds.constant(true), |all, bit| bdds.and(&all, &differ(bit)).unwrap())
    };
    let first = half(0..8);
    let second = half(8..16);
    let mut attempts = 0;
    let both = bdds.make(|state| {
        attempts += 1;
        state.store.and(first.edge(), second.edge())
    });
    assert!(attempts > 1);
    assert_eq!(bdds.count(&both.unwrap(), &Vec::from_iter((0..40).map(|bit| 2 * bit))), BigUint::from(1_u32 << 24));
}

#[test]
fn images_agree_with_the_listed_transitions() {
    for seed in 0..60 {
        let mut fixture = Fixture::new(seed);
        let events = Vec::from_iter((0..seed % 5).map(|_| fixture.event()));
        let set = fixture.function_of(&PRESENT_VARS, 0.2);
        let guard = fixture.function_of(&PRESENT_VARS, 0.7);
        for forwards in [true, false] {
            let (images, transitions) = directed(&events, forwards);
            let any = fixture.bdds.image_of_any(&set.bdd, &images).unwrap();
            assert_eq!(fixture.table_of(&any), successors(&set.table, &transitions), "seed {seed}");
            fixture.sift();
        }
        for event in &events {
            let mut allowed = event.transitions.clone();
            allowed.retain(|&(from, _)| guard.table[from]);
            let after = fixture.bdds.image(&set.bdd, &event.forward, &guard.bdd).unwrap();
            assert_eq!(fixture.table_of(&after), successors(&set.table, &allowed), "seed {seed}");
            let reversed = Vec::from_iter(allowed.iter().map(|&(from, to)| (to, from)));
            let before = fixture.bdds.image(&set.bdd, &event.backward, &guard.bdd).unwrap();
            assert_eq!(fixture.table_of(&before), successors(&set.table, &reversed), "seed {seed}");
        }
    }
}

#[test]
fn saturation_finds_what_a_search_finds_and_keeps_its_gains_when_it_is_stopped() {
    let mut stopped_with_gains = 0;
    for seed in 0..120 {
        let mut fixture = Fixture::new(seed);
        let events = Vec::from_iter((0..1 + seed % 6).map(|_| fixture.event()));
        let (images, transitions) = directed(&events, seed % 4 < 2);
        let start = fixture.function_of(&PRESENT_VARS, 0.06);
        let allowed = fixture.function_of(&PRESENT_VARS, if seed % 5 == 0 { 1.0 } else { 0.8 });
        let bdds = &fixture.bdds;
        let within = bdds.or(&allowed.bdd, &start.bdd).unwrap();
        let expected = closure(&start.table, &fixture.table_of(&within), &transitions);

        let mut set = start.bdd.clone();
        let mut budget = 1;
        while bdds.within(budget, || bdds.saturate(&mut set, &within, &images)).unwrap().is_none() {
            let found = fixture.table_of(&set);
            assert!(is_subset(&start.table, &found) && is_subset(&found, &expected), "seed {seed}");
            stopped_with_gains += usize::from(found != start.table);
            budget += 7;
        }
        assert_eq!(fixture.table_of(&set), expected, "seed {seed}");

        let mut at_once = start.bdd.clone();
        bdds.saturate(&mut at_once, &within, &images).unwrap();
        assert!(at_once == set, "seed {seed}");
    }
    assert!(stopped_with_gains > 100, "too tame: {stopped_with_gains}");
}

#[test]
fn an_operation_can_be_stopped_at_any_step_and_leaves_nothing_wrong_behind() {
    for budget in 0.. {
        let mut fixture = Fixture::new(1);
        let [a, b, c] = [[0, 1, 2, 5, 8], [1, 3, 4, 5, 9], [0, 3, 6, 7, 8]].map(|vars| fixture.function_of(&vars, 0.5));
        let bdds = &fixture.bdds;
        let set = bdds.var_set(vec![1, 8], vec![]);
        let work = || {
            let mixed = bdds.ite(&a.bdd, &b.bdd, &bdds.xor(&b.bdd, &c.bdd)?)?;
            bdds.and_exists(&mixed, &c.bdd, &set)
        };
        let began_at = bdds.steps();
        let first = bdds.within(budget, work).unwrap();
        // An operation counts two steps before it first asks whether to go on.
        assert!(bdds.steps() - began_at <= budget + 2);
        let expected = exists(table(|row| c.table[row] && b.table[row] == a.table[row]), &[1, 8]);
        assert_eq!(fixture.table_of(&work().unwrap()), expected, "after {budget} steps");
        if let Some(first) = first {
            assert_eq!(fixture.table_of(&first), expected);
            assert!(budget > 100, "too tame: {budget}");
            break;
        }
    }
}

#[test]
fn a_stop_goes_to_the_budget_that_ran_out() {
    let bdds = Manager::new((0..24).collect(), &unlimited);
    let work = || equal_halves(&bdds, 12).map(drop);
    assert_eq!(bdds.within(100_000, || bdds.within(50, work)), Ok(Some(None)));
    assert_eq!(bdds.within(50, || bdds.within(100_000, work)), Ok(None));
    assert_eq!(work(), Ok(()));
}

#[test]
fn the_watcher_can_end_the_work_through_any_budget() {
    let watcher = |_steps, bytes: usize| if bytes > 100_000 { Err(Stop::Limit(Limit::Memory)) } else { Ok(()) };
    let bdds = Manager::new((0..40).collect(), &watcher);
    let result = bdds.within(1 << 40, || equal_halves(&bdds, 20).map(drop));
    assert_eq!(result, Err(Stop::Limit(Limit::Memory)));
    assert!(bdds.state.borrow().store.bytes() < 400_000);
}
