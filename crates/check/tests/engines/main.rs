//! The explicit and the symbolic engine share no search, so each checks the other, and NuSMV's answers check both.
//! Both replay their traces.

mod generator;
#[path = "../peer/mod.rs"]
#[expect(dead_code, reason = "the answers of NuSMV are compared spec by spec here")]
mod peer;
mod recorded;

use std::collections::BTreeSet;

use foreknow_check::{Engine, Options, Outcome, Report, Verdict, check};
use foreknow_model::{Model, Spec, SpecKind};
use generator::Generator;

fn verdicts(report: &Report) -> Vec<Verdict> {
    report.outcomes().iter().map(Outcome::verdict).collect()
}

/// Whether NuSMV stands by its verdict on a spec of the model in `text`.
fn is_defined_in_nusmv(text: &str, spec: &Spec, verdict: Verdict, report: &Report) -> bool {
    // Its manual rules out inputs beside compassion, which only LTL heeds. There it can miss a counterexample.
    let has_inputs = text.contains("IVAR") || text.contains("process");
    if spec.kind() == SpecKind::Ltl && text.contains("COMPASSION") && has_inputs {
        return verdict == Verdict::False;
    }
    // With no fair path it warns that it cannot be trusted, and may give 0 for a `COMPUTE MAX`.
    let has_no_fair_path = report.warnings().iter().any(|warning| warning.code() == "no-fair-path");
    !(has_no_fair_path && spec.text().contains("MAX") && verdict == Verdict::Steps(0))
}

#[test]
fn both_engines_agree_with_each_other_and_with_nusmv() {
    let mut all_verdicts = Vec::new();
    let mut codes = BTreeSet::new();
    let mut answered_by_nusmv = 0;
    let mut compared_with_nusmv = 0;
    for seed in peer::seeds(recorded::SEEDS) {
        let (text, spec_count) = Generator::text(seed);
        let model = Model::parse("m.smv", &text).unwrap_or_else(|error| panic!("{text}\n{error}"));
        let run = |engine, counts| {
            check(&model, model.specs(), &Options::new().engine(engine).count_states(counts))
                .unwrap_or_else(|error| panic!("{text}\n{error}"))
        };
        let explicit = run(Engine::Explicit, true);
        let whole = run(Engine::Symbolic, true);
        let cones = run(Engine::Symbolic, false);

        if let Some(theirs) = recorded::verdicts(seed, &text).or_else(|| peer::ask_nusmv(&text, spec_count)) {
            assert_eq!(theirs.len(), model.specs().len(), "{text}");
            answered_by_nusmv += theirs.len();
            for (index, (spec, &verdict)) in model.specs().iter().zip(&theirs).enumerate() {
                if is_defined_in_nusmv(&text, spec, verdict, &explicit) {
                    compared_with_nusmv += 1;
                    let ours = [&explicit, &whole, &cones].map(|report| report.outcomes()[index].verdict());
                    assert_eq!(ours, [verdict; 3], "NuSMV differs on {} in\n{text}", spec.text());
                }
            }
        }

        let warned = |report: &Report| {
            BTreeSet::from_iter(report.warnings().iter().map(|it| (it.code().to_owned(), it.position())))
        };
        assert_eq!(explicit.reachable_states(), whole.reachable_states(), "{text}");
        for symbolic in [&whole, &cones] {
            assert_eq!(verdicts(symbolic), verdicts(&explicit), "{text}");
            assert_eq!(warned(symbolic), warned(&explicit), "{text}");
            for ((spec, ours), theirs) in model.specs().iter().zip(symbolic.outcomes()).zip(explicit.outcomes()) {
                // Only the counterexample to an invariant is sure to be a shortest one.
                let steps = |outcome: &Outcome| {
                    outcome
                        .trace()
                        .map(|trace| if spec.kind() == SpecKind::Invariant { trace.actions().len() } else { 0 })
                };
                assert_eq!(steps(ours), steps(theirs), "{text}{}", spec.text());
            }
        }
        all_verdicts.extend(verdicts(&explicit));
        codes.extend(warned(&explicit).into_iter().map(|(code, _)| code));
    }
    let tally = [Verdict::True, Verdict::False].map(|wanted| all_verdicts.iter().filter(|&&it| it == wanted).count());
    assert!(tally[0] > 1000 && tally[1] > 1000 && codes.len() >= 4, "too tame: {tally:?} {codes:?}");
    println!("{compared_with_nusmv} of NuSMV's {answered_by_nusmv} verdicts were compared");
    assert!(compared_with_nusmv * 10 >= answered_by_nusmv * 9);
}
