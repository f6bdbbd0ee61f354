//! State graphs as a user of the crate sees them.

use foreknow_draw::{Diagram, DrawError};
use roxmltree::{Document, Node};

const AWKWARD: &str = "say \"hi\" \\N <b>&amp;</b> \u{0}\u{1b} 巡回";

fn graph(states: usize, arrows: impl IntoIterator<Item = (usize, usize)>) -> Diagram {
    let mut diagram = Diagram::new();
    let ids: Vec<_> = (0..states).map(|index| diagram.add_state(&format!("S{index}\nhp = 3"), index == 0)).collect();
    for (from, to) in arrows {
        diagram.add_transition(ids[from], ids[to], &format!("{from} to {to}"));
    }
    diagram
}

fn scrambled(seed: usize) -> Diagram {
    let states = 1 + seed % 17;
    let pick = |draw: usize| (draw as u64 + 97 * seed as u64).pow(3) as usize % 1009 % states;
    graph(states, (0..seed % 41).map(|arrow| (pick(2 * arrow), pick(2 * arrow + 1))))
}

fn texts(svg: &str) -> Vec<String> {
    let document = Document::parse(svg).unwrap();
    document.descendants().filter(|node| node.has_tag_name("text")).filter_map(|n| n.text()).map(Into::into).collect()
}

/// The left, top, right and bottom of each rectangle. The first is the page.
fn rectangles(svg: &str) -> Vec<[f64; 4]> {
    let sides = |node: Node| {
        let [x, y, w, h] = ["x", "y", "width", "height"].map(|key| node.attribute(key).unwrap().parse().unwrap());
        [x, y, x + w, y + h]
    };
    Document::parse(svg).unwrap().descendants().filter(|node| node.has_tag_name("rect")).map(sides).collect()
}

#[test]
fn markup_and_control_characters_stay_text_in_svg() {
    let mut diagram = Diagram::new();
    let state = diagram.add_state(AWKWARD, true);
    diagram.add_transition(state, state, AWKWARD);
    assert_eq!(texts(&diagram.to_svg().unwrap()), ["say \"hi\" \\N <b>&amp;</b> ␀␛ 巡回"; 2]);
}

#[test]
fn markup_and_control_characters_stay_text_in_dot() {
    let mut diagram = Diagram::new();
    diagram.add_state(&format!("{AWKWARD}\r\nends in \\"), false);
    assert!(diagram.to_dot().contains(r#"s0 [label="say \"hi\" \\N <b>&amp;amp;</b> ␀␛ 巡回\nends in \\"];"#));
}

#[test]
fn parallel_transitions_share_an_arrow_that_lists_each_label_once() {
    let mut diagram = Diagram::new();
    let a = diagram.add_state("A", true);
    let b = diagram.add_state("B", false);
    for label in ["run", "", "hide", "run"] {
        diagram.add_transition(a, b, label);
    }
    assert_eq!(diagram.to_dot().matches("s0 -> s1").count(), 1);
    assert_eq!(texts(&diagram.to_svg().unwrap()), ["run", "hide", "A", "B"]);
}

#[test]
fn boxes_and_labels_stay_on_the_page_and_never_overlap() {
    for seed in 0..120 {
        let all = rectangles(&scrambled(seed).to_svg().unwrap());
        let (page, panels) = all.split_first().unwrap();
        for (index, a) in panels.iter().enumerate() {
            assert!(page[0] < a[0] && page[1] < a[1] && a[2] < page[2] && a[3] < page[3], "seed {seed}");
            for b in &panels[..index] {
                assert!(a[2] <= b[0] || b[2] <= a[0] || a[3] <= b[1] || b[3] <= a[1], "seed {seed}");
            }
        }
    }
}

#[test]
fn the_same_graph_gives_the_same_bytes() {
    for seed in 30..40 {
        assert_eq!(scrambled(seed).to_svg(), scrambled(seed).to_svg());
    }
}

#[test]
fn the_initial_state_of_a_cycle_is_on_top() {
    let mut diagram = Diagram::new();
    let ids = [false, true, false].map(|initial| diagram.add_state("S", initial));
    for index in 0..3 {
        diagram.add_transition(ids[index], ids[(index + 1) % 3], "");
    }
    let boxes = rectangles(&diagram.to_svg().unwrap());
    assert!(boxes[2][1] < boxes[3][1] && boxes[3][1] < boxes[1][1]);
}

#[test]
fn an_empty_diagram_is_a_blank_page() {
    assert_eq!(rectangles(&Diagram::new().to_svg().unwrap()), [[-16.0, -16.0, 16.0, 16.0]]);
}

#[test]
fn a_label_of_many_lines_is_cut_and_kept_whole_in_a_tooltip() {
    let mut diagram = Diagram::new();
    diagram.add_state(&(0..100).map(|line| format!("line {line}\n")).collect::<String>(), false);
    let svg = diagram.to_svg().unwrap();
    assert_eq!(texts(&svg)[22..], ["line 22", "… 77 more lines"]);
    assert!(svg.contains("line 99</title>"));
}

#[test]
fn a_transition_to_a_state_that_the_diagram_lacks_is_left_out() {
    let stranger = graph(3, []).add_state("elsewhere", false);
    let mut diagram = Diagram::new();
    let state = diagram.add_state("A", false);
    diagram.add_transition(state, stranger, "lost");
    assert_eq!(texts(&diagram.to_svg().unwrap()), ["A"]);
}

#[test]
fn the_longest_chain_allowed_is_drawn() {
    let svg = graph(500, (1..500).map(|state| (state - 1, state))).to_svg().unwrap();
    assert_eq!(svg.matches(r#"class="state""#).count(), 500);
}

#[test]
fn graphs_over_the_limits_are_refused_as_svg_and_written_as_dot() {
    let complete = |states: usize| graph(states, (0..states * states).map(|pair| (pair / states, pair % states)));
    let error = graph(501, []).to_svg().unwrap_err();
    assert!(error.to_string().contains("it has 501 states, and the limit is 500"));
    assert!(matches!(complete(40).to_svg(), Err(DrawError::TooManyArrows { count: 1560, .. })));
    assert!(matches!(complete(30).to_svg(), Err(DrawError::TooTangled { .. })));
    assert!(complete(40).to_dot().contains("s39 -> s38"));
}
