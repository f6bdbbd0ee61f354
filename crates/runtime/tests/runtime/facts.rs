//! Finding a state from its properties.

use foreknow_runtime::Value::{Absent, Bool, Int, Real, Text};
use foreknow_runtime::{Facts, FactsError};

use crate::model::Random;

#[test]
fn finding_agrees_with_a_scan_of_every_state() {
    let names = ["a", "b", "c", "d"];
    let values = [Absent, Bool(false), Bool(true), Int(-1), Int(7), Real(0.5), Text(""), Text("hall")];
    for seed in 0..300 {
        let random = &mut Random(seed);
        let rows: Vec<_> = (0..random.pick(&[0, 1, 20, 700])).map(|_| names.map(|_| random.pick(&values))).collect();
        let facts = Facts::new(&names, rows.iter().copied()).unwrap();
        for _ in 0..50 {
            let asked: Vec<_> = (0..random.below(6)).map(|_| (random.below(4), random.pick(&values))).collect();
            let fits = |&state: &usize| asked.iter().all(|&(property, value)| rows[state][property] == value);
            let expected = match (0..rows.len()).filter(fits).collect::<Vec<_>>()[..] {
                [] => Err(FactsError::NoMatch),
                [state] => Ok(state),
                [first, second, ref rest @ ..] => Err(FactsError::Several { count: rest.len() + 2, first, second }),
            };
            let asked: Vec<_> = asked.iter().map(|&(property, value)| (names[property], value)).collect();
            assert_eq!(facts.find(&asked), expected, "seed {seed}");
        }
        for (state, row) in rows.iter().enumerate() {
            assert!(facts.of(state).eq(names.into_iter().zip(*row)), "seed {seed}");
        }
    }
}

#[test]
fn a_whole_number_matches_however_it_is_typed() {
    let facts = Facts::new(&["health"], [[Real(100.0)], [Int(0)], [Real(0.5)]]).unwrap();
    assert_eq!([Int(100), Real(-0.0), Real(0.5)].map(|value| facts.find(&[("health", value)])), [Ok(0), Ok(1), Ok(2)]);
    assert_eq!(facts.find(&[("health", Real(f64::NAN))]), Err(FactsError::NoMatch));
}

#[test]
fn a_misspelt_property_or_a_ragged_table_is_an_error() {
    let facts = Facts::new(&["alive"], [[Bool(true)]]).unwrap();
    assert_eq!(facts.find(&[("Alive", Bool(true))]).unwrap_err().to_string(), "the model has no property `Alive`");
    assert_eq!(Facts::new(&["a"], [vec![Absent], vec![]]), Err(FactsError::WrongLength(1)));
    assert_eq!(Facts::new(&["a"], [[Absent; 2]]), Err(FactsError::WrongLength(0)));
    assert_eq!(Facts::new(&["a", "a"], [[Absent; 2]]), Err(FactsError::RepeatedProperty("a".into())));
}
