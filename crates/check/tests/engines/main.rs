//! The explicit and the symbolic engine share no search, so each checks the other. Both replay their traces.

mod generator;
#[path = "../peer/mod.rs"]
mod peer;

use std::collections::BTreeSet;

use foreknow_check::{Engine, Options, Outcome, Report, Verdict, check};
use foreknow_model::{Model, SpecKind};
use generator::Generator;

fn verdicts(report: &Report) -> Vec<Verdict> {
    report.outcomes().iter().map(Outcome::verdict).collect()
}

#[test]
fn both_engines_agree_on_verdicts_counts_and_warnings() {
    let (mut tally, mut codes) = ([0; 2], BTreeSet::new());
    for seed in peer::seeds(600) {
        let (body, specs) = Generator::new(seed).model();
        let text = format!("-- seed {seed}\n{body}{}\n", specs.join("\n"));
        let model = Model::parse("m.smv", &text).unwrap_or_else(|error| panic!("{text}\n{error}"));
        let run = |engine, counts| {
            check(&model, model.specs(), &Options::new().engine(engine).count_states(counts))
                .unwrap_or_else(|error| panic!("{text}\n{error}"))
        };
        let (explicit, whole, cones) =
            (run(Engine::Explicit, true), run(Engine::Symbolic, true), run(Engine::Symbolic, false));
        let warned = |report: &Report| {
            BTreeSet::from_iter(report.warnings().iter().map(|it| (it.code().to_owned(), it.position())))
        };
        assert_eq!(explicit.reachable_states(), whole.reachable_states(), "{text}");
        for symbolic in [&whole, &cones] {
            assert_eq!((verdicts(symbolic), warned(symbolic)), (verdicts(&explicit), warned(&explicit)), "{text}");
            for ((spec, ours), theirs) in model.specs().iter().zip(symbolic.outcomes()).zip(explicit.outcomes()) {
                let steps = |outcome: &Outcome| {
                    outcome.trace().map(|trace| trace.actions().len() * usize::from(spec.kind() == SpecKind::Invariant))
                };
                assert_eq!(steps(ours), steps(theirs), "{text}{}", spec.text());
            }
        }
        // NuSMV's manual rules out inputs beside compassion, and there it can miss a counterexample.
        let is_beyond = text.contains("COMPASSION") && (text.contains("IVAR") || text.contains("process"));
        // With no fair path it warns that it cannot be trusted, and may give 0 for a `COMPUTE MAX`.
        let is_void = text.contains("MAX") && warned(&explicit).iter().any(|warning| warning.0 == "no-fair-path");
        if !is_beyond && !is_void {
            peer::compare(&text, &verdicts(&explicit));
        }
        verdicts(&explicit).iter().for_each(|verdict| tally[usize::from(*verdict == Verdict::True)] += 1);
        codes.extend(warned(&explicit).into_iter().map(|warning| warning.0));
    }
    assert!(tally[0] > 1000 && tally[1] > 1000 && codes.len() >= 4, "too tame: {tally:?} {codes:?}");
}
