use foreknow_source::{Place, Source};

use super::*;
use crate::Spec;
use foreknow_source::conclude;

const FACTS: &str = "format = 1
[facts]
seen = 'bool'
health = { min = 0, max = 100 }
distance = 'float'
mood = ['calm', 'angry']
";

struct Facts(Vec<Declaration>);

impl Scope for Facts {
    fn declares(&self, word: &str) -> bool {
        self.0.iter().any(|fact| *fact.name == *word)
    }

    fn name(&mut self, name: &str) -> Option<Result<Typed, String>> {
        let at = self.0.iter().position(|fact| *fact.name == *name)?;
        Some(Ok(Typed::input(at as u32, &self.0[at].domain)))
    }

    fn call(&mut self, function: &str, argument: &str) -> Option<Result<Typed, (String, Option<String>)>> {
        (function == "running").then(|| match argument {
            "Attack" => Ok(Typed::input(9, &Domain::Boolean)),
            _ => Err((format!("no node `{argument}`"), None)),
        })
    }

    fn is_fact(&self, _: u32) -> bool {
        false
    }

    fn candidates(&self) -> Vec<String> {
        self.0.iter().map(|fact| fact.name.to_string()).collect()
    }
}

fn read(rule: &str) -> Result<(Spec, Rulebook, Facts), String> {
    let source = Source::new("t.toml", format!("{FACTS}[[rule]]\n{rule}")).unwrap();
    let file = Table::read(&source).unwrap();
    let mut errors = Vec::new();
    let mut book = Rulebook::default();
    let mut facts = Facts(declarations(&file, "facts", &[], &mut errors));
    let mut specs = book.read(&file, &source, &mut facts, &mut errors);
    conclude(errors).map(|_| (specs.remove(0), book, facts)).map_err(|error| {
        let first = &error.diagnostics()[0];
        format!("{:?} {}", first.position().unwrap(), first.message())
    })
}

#[test]
fn each_form_stands_for_its_formula() {
    for (rule, formula) in [
        ("never = 'running(Attack) & health < 20'", "AG !(running(Attack) & health < 20)"),
        ("always = 'seen'", "AG seen"),
        ("possible = 'seen'\nwithin = 3", "EBF 0..3 seen"),
        ("always_possible = 'mood = calm'", "AG EF (mood = calm)"),
        ("eventually = 'seen'\ngiven = 'health > 0'", "(health > 0) -> AF seen"),
        ("whenever = 'seen'\nthen = 'running(Attack)'\nwithin = 2", "AG (seen -> ABF 0..2 running(Attack))"),
        ("whenever = 'seen'\nnext = 'not seen'", "AG (seen -> AX (not seen))"),
        ("allow = 'running(Attack)'\nonly_after = 'seen'", "!E [!seen U (running(Attack) & !seen)]"),
        ("ltl = 'G F seen'", "G F seen"),
    ] {
        assert_eq!(read(rule).unwrap().0.text(), formula);
    }
}

#[test]
fn an_error_points_into_the_string() {
    for (rule, error) in [
        ("never = 'seen & helth < 2'", "(8, 17) `helth` is not declared; did you mean `health`?"),
        ("never = \"mood = \\\"clam\\\"\"", "(8, 17) `clam` is not one of calm, angry; did you mean `calm`?"),
        ("nevr = 'seen'", "(8, 1) a rule has no key `nevr`; did you mean `never`?"),
        ("never = 'running(Flee)'", "(8, 18) no node `Flee`"),
        ("never = '5 / health = 1'", "(8, 14) this divisor can be 0; write `max(1, health)`"),
        ("then = 'seen'", "(8, 1) `then` needs `whenever`; say what sets it off"),
        ("never = 'health'", "(8, 10) `health` is a whole number, but a condition is needed here"),
    ] {
        assert_eq!(read(rule).err().unwrap(), error);
    }
}

#[test]
fn a_few_values_stand_for_all_of_a_number() {
    let (_, book, facts) = read("never = 'distance < 2.5 | distance in 4..6 | health >= 20'").unwrap();
    let mut thresholds = Thresholds::default();
    thresholds.add(&book.atoms[0].0, &|input| facts.0[input as usize].domain.clone());
    assert_eq!(thresholds.samples(1, &facts.0[1].domain), [0.0, 20.0, 21.0]);
    assert_eq!(thresholds.samples(2, &facts.0[2].domain), [1.5, 2.5, 3.25, 4.0, 5.0, 6.0, 7.0]);
}

#[test]
fn a_condition_is_worked_out_from_its_inputs() {
    let mut facts = read("never = 'seen'").unwrap().2;
    let text = Source::new("t", "angry = mood and abs(health - 50) mod 7 = 3 -> seen".into()).unwrap();
    let condition = condition(&Place::whole(text), &mut facts, &mut Vec::new()).unwrap();
    assert!(!condition.holds(&mut |input| [0.0, 40.0, 0.0, 1.0][input as usize]));
    assert!(condition.holds(&mut |input| [0.0, 41.0, 0.0, 1.0][input as usize]));
}

#[test]
fn a_newer_format_is_refused() {
    let error = Table::read(&Source::new("t", "format = 2".into()).unwrap()).unwrap_err();
    assert_eq!(error.code(), "format");
}
