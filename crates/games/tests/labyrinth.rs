//! The labyrinth as a user of the crate sees it.

use foreknow_games::labyrinth::{Hunter, Labyrinth, PlayError, Runners, Summary};
use serde_json::Value;

fn recording(series: &Labyrinth) -> Value {
    let page = series.replay().unwrap();
    let data = page.split_once(r#"type="application/json">"#).unwrap().1.split_once("</script>").unwrap().0;
    serde_json::from_str(data).unwrap()
}

fn on_threads(threads: usize, series: &Labyrinth) -> Summary {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| series.play().unwrap())
}

fn every_pairing() -> impl Iterator<Item = Labyrinth> {
    let against = |&hunter| Runners::ALL.iter().map(move |&runners| Labyrinth::new().runners(runners).hunter(hunter));
    Hunter::ALL.iter().flat_map(against)
}

/// FNV-1a.
fn hash(hash: u64, text: &str) -> u64 {
    text.bytes().fold(hash, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

/// When this changes, the games have changed, and the tables in `docs/performance.md` must be made again.
#[test]
fn matches_hash_the_same_on_every_machine_and_any_number_of_threads() {
    for threads in [1, 2, 5] {
        let mut total = 0xcbf2_9ce4_8422_2325;
        for series in every_pairing().map(|series| series.seed(11).matches(6)) {
            let summary = on_threads(threads, &series);
            total = hash(total, &format!("{} {} {}", summary.escaped(), summary.shot(), summary.ticks()));
            for frame in recording(&series)["frames"].as_array().unwrap() {
                let players = [&frame["hunter"], &frame["runners"][0], &frame["runners"][1]];
                total = players.iter().fold(total, |total, player| hash(total, &player["tile"].to_string()));
            }
        }
        assert_eq!(total, 0x4706_e8e4_24b1_9076, "{threads} threads give {total:#x}");
    }
}

#[test]
fn foreknow_runners_lead_the_scripted_ones_and_those_lead_the_rest() {
    let rate = |runners| Labyrinth::new().seed(5000).matches(200).runners(runners).play().unwrap().escape_rate();
    let rates: Vec<f64> = Runners::ALL.iter().copied().map(rate).collect();
    assert!(rates.windows(2).all(|pair| pair[0] >= pair[1] + 0.15), "{rates:?}");
}

#[test]
fn a_series_is_its_matches_played_alone_and_seeds_wrap_round() {
    let series = Labyrinth::new().runners(Runners::Scripted);
    let alone = [u64::MAX - 1, u64::MAX, 0, 1].map(|seed| series.clone().seed(seed).play().unwrap());
    let together = series.seed(u64::MAX - 1).matches(4).play().unwrap();
    for count in [Summary::matches, Summary::escaped, Summary::shot, Summary::timed_out, Summary::ticks] {
        assert_eq!(count(&together), alone.iter().map(count).sum::<u64>());
    }
}

#[test]
fn a_replay_shows_the_match_that_is_counted() {
    for series in every_pairing().map(|series| series.seed(3)) {
        let summary = series.play().unwrap();
        let recording = recording(&series);
        let frames = recording["frames"].as_array().unwrap();
        let runners = frames.last().unwrap()["runners"].as_array().unwrap();
        let count = |fate| runners.iter().filter(|runner| runner["fate"] == fate).count() as u64;
        assert_eq!(frames.len() as u64, summary.ticks() + 1);
        assert_eq!((count("escaped"), count("shot")), (summary.escaped(), summary.shot()));
    }
}

#[test]
fn each_step_of_a_foreknow_runner_has_a_goal_a_verdict_and_a_plan_that_it_follows() {
    let recording = recording(&Labyrinth::new());
    for pair in recording["frames"].as_array().unwrap().windows(2) {
        for number in (0..2).filter(|&number| pair[0]["runners"][number]["fate"] == "inside") {
            let now = &pair[0]["runners"][number];
            let next = &pair[1]["runners"][number];
            assert!(now["goal"].is_string());
            assert_eq!(now["queries"].as_array().unwrap().last().unwrap()["verdict"], "true");
            assert_eq!(now["plan"][0], next["tile"]);
        }
    }
}

#[test]
fn a_replay_loads_nothing_from_elsewhere() {
    let page = Labyrinth::new().replay().unwrap();
    for loader in ["http:", "https:", "src=", "url(", "@import", "fetch("] {
        assert!(!page.contains(loader), "{loader}");
    }
}

#[test]
fn too_few_or_too_many_matches_are_refused() {
    for matches in [0, 100_001, u64::MAX] {
        assert_eq!(Labyrinth::new().matches(matches).play(), Err(PlayError::Matches(matches)));
    }
    assert_eq!(PlayError::Matches(0).to_string(), "cannot play 0 matches; choose from 1 to 100000");
}

#[test]
fn names_parse_back_and_a_wrong_one_gets_the_choices() {
    assert!(Runners::ALL.iter().all(|&kind| kind.to_string().parse() == Ok(kind)));
    assert!(Hunter::ALL.iter().all(|&kind| kind.to_string().parse() == Ok(kind)));
    let error = "wolf".parse::<Hunter>().unwrap_err();
    assert_eq!(error.to_string(), "`wolf` is not a kind of hunter; choose one of warden, stalker, chaser");
    assert!("".parse::<Runners>().unwrap_err().to_string().ends_with("foreknow, scripted, shortest-path, random"));
}
