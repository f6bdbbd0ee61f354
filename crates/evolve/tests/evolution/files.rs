//! What is wrong with an experiment is told, with its place.

use crate::*;

#[test]
fn a_bad_experiment_is_refused_with_its_place_and_cause() {
    let cases = [
        ("generatons = 3", "did you mean `generations`?"),
        ("mutation.add_task = 1.5", "a number from 0 to 1"),
        ("mutation.add_task.fixd = 1", "did you mean `fixed`?"),
        ("selection.method = 'turnament'", "did you mean `tournament`?"),
        ("population = 0", "from 1 to"),
        ("library.tasks = '<Dig>'", "ends inside"),
        ("library.decorators = 'Timeout'", "`Timeout` needs `ticks`"),
        ("library.template = { task = 'Wait', ticks = { min = 5, max = 1 } }", "`max` must be"),
        ("library.template = { task = 'Wait', ticks = { min = 0.5, max = 9 } }", "a whole number"),
        ("library.template = { task = 'Go', to = { key = 'place' } }", "no key of type `place`"),
        ("locked = 'patrol'", "no starting tree has a node named `patrol`"),
        ("start = 'nowhere.xml'", "cannot read"),
        ("fitness.rule = 'Gold mod 2'", "has no meaning here"),
        ("populations.'../up' = {}", "goes in file names"),
        ("worlds = 10000\nagents = 100000", "agents in all"),
    ];
    for (change, cause) in cases {
        let error = miner(&[]).set(change).unwrap_err();
        let first = &error.diagnostics()[0];
        assert!(first.message().contains(cause) && first.position().is_some(), "{change}: {error}");
    }
}

#[test]
fn an_error_in_a_starting_tree_is_told_at_its_place_in_that_file() {
    let (_folder, start) = start("<Fallback><Sequence/>\n<Wait ticks='soon'/></Fallback>");
    let error = miner(&[]).set(&start).unwrap_err();
    let [only] = error.diagnostics() else { panic!("{error}") };
    assert!(only.file().unwrap().ends_with("start.xml") && only.position() == Some((2, 14)));
}

#[test]
fn a_measure_that_is_never_reported_is_warned_of_and_one_that_is_not_finite_is_refused() {
    assert!(evolve(&miner(&["fitness.weights.Gols = 1"])).warnings()[0].message().contains("did you mean `Gold`?"));
    let error = Evolution::new(&miner(&["fitness.rule = '1 / Gold'"])).unwrap().finish(&mine).unwrap_err();
    assert_eq!(error.diagnostics()[0].code(), "bad-fitness");
}

#[test]
fn names_stay_text_in_the_report_and_subtrees_go_with_the_tree() {
    let (folder, start) =
        start(r#"<SubTree name="&lt;script&gt;" ID="Work"/></BehaviorTree><BehaviorTree ID="Work"><Dig/>"#);
    let experiment = miner(&[&start, "locked = '<script>'", "fitness.weights.'<script>' = 1"]);
    evolve(&experiment).save(folder.path()).unwrap();
    let report = std::fs::read_to_string(folder.path().join("report.html")).unwrap();
    assert!(report.contains("&lt;script&gt;") && !report.contains("<script>"));
    assert!(
        (foreknow_evolve::score(&experiment, folder.path().join("best.xml"), &mine, 0, 2).unwrap().mean() - 15.9).abs()
            < 1e-9
    );
}
