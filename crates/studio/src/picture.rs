//! Pictures with some nodes folded. Each node has a key, by which the page, the frames and the folding know it.

use std::collections::BTreeSet;

use foreknow_draw::{Diagram, Mark, Outline};
use foreknow_model::behaviour::Listing;
use foreknow_model::tree::Row;
use serde_json::{Value, json};

/// A larger tree is drawn with its lowest levels folded.
const MOST_ROWS: usize = 5000;

/// The parent of each row.
fn parents(rows: &[Row]) -> Vec<Option<usize>> {
    let mut open = Vec::new();
    let parent = |(number, row): (usize, &Row)| {
        open.truncate(row.depth);
        let parent = open.last().copied();
        open.push(number);
        parent
    };
    rows.iter().enumerate().map(parent).collect()
}

/// For each node, the one that stands for it, and the number that it hides. A parent comes before its children.
fn fold(parents: &[Option<usize>], is_folded: impl Fn(usize) -> bool) -> (Vec<usize>, Vec<usize>) {
    let mut representatives = Vec::<usize>::new();
    let mut hidden = vec![0; parents.len()];
    for (node, parent) in parents.iter().enumerate() {
        let representative =
            parent.map(|parent| representatives[parent]).filter(|&representative| is_folded(representative));
        if let Some(representative) = representative {
            hidden[representative] += 1;
        }
        representatives.push(representative.unwrap_or(node));
    }
    (representatives, hidden)
}

/// A row's key is its number. `marks` may say how each differs from another tree's.
pub(crate) fn of_tree(rows: &[Row], folded: &[String], marks: &[Option<Mark>]) -> Value {
    let parents = parents(rows);
    let folded = BTreeSet::from_iter(folded.iter().filter_map(|key| key.parse::<usize>().ok()));
    let fits = |&depth: &usize| rows.iter().filter(|row| row.depth <= depth).count() <= MOST_ROWS;
    let deepest = (1..=rows.iter().map(|row| row.depth).max().unwrap_or(0)).take_while(fits).last().unwrap_or(1);
    let (representatives, hidden) = fold(&parents, |row| folded.contains(&row) || rows[row].depth >= deepest);
    let shown = Vec::from_iter((0..rows.len()).filter(|&row| representatives[row] == row));
    let drawn = Vec::from_iter(shown.iter().map(|&row| {
        let more = (hidden[row] > 0).then(|| format!("+ {} folded", hidden[row]));
        // A name goes above its node's ID, which keeps a deep tree narrow.
        let (id, name) = rows[row].title.strip_suffix('"').and_then(|title| title.split_once(" \"")).unzip();
        let details = id.map(str::to_owned).into_iter().chain(rows[row].details.iter().cloned()).chain(more);
        Row { title: name.unwrap_or(&rows[row].title).to_owned(), details: details.collect(), ..rows[row].clone() }
    }));
    let nodes = rows.iter().zip(parents).enumerate().map(|(key, (row, parent))| {
        json!({ "key": key.to_string(), "parent": parent.map(|parent| parent.to_string()), "title": row.title, "details": row.details })
    });
    let marks = Vec::from_iter(shown.iter().filter_map(|&row| marks.get(row).copied()));
    let shown = Value::from_iter(shown.iter().map(usize::to_string));
    json!({ "svg": Outline::of_rows(&drawn).marked(&marks).to_svg(), "shown": shown, "nodes": Value::from_iter(nodes), "edges": [] })
}

/// A folded state shows only its title, and takes the arrows of the states inside it.
pub(crate) fn of_graph(listing: &Listing, keys: &[String], parents: &[Option<usize>], folded: &[String]) -> Value {
    let is_folded = |state: usize| folded.contains(&keys[state]);
    let (representatives, hidden) = fold(parents, is_folded);
    let shown = Vec::from_iter((0..keys.len()).filter(|&state| representatives[state] == state));
    let lines = |state: usize| match &listing.states[state].0 {
        lines if hidden[state] > 0 => vec![lines[0].clone(), format!("+ {} folded", hidden[state])],
        lines if is_folded(state) => lines.iter().take(1).cloned().collect(),
        lines => lines.clone(),
    };
    let place = |state: usize| shown.partition_point(|&other| other < representatives[state]);
    let outer = listing
        .transitions
        .iter()
        .filter(|(from, to, _)| representatives[*from] != representatives[*to] || hidden[representatives[*from]] == 0);
    let drawn = Listing {
        states: shown.iter().map(|&state| (lines(state), listing.states[state].1)).collect(),
        transitions: outer.map(|(from, to, label)| (place(*from), place(*to), label.clone())).collect(),
    };
    let nodes = listing.states.iter().zip(keys).zip(parents).map(|(((lines, initial), key), parent)| {
let title = lines.first().unwrap_or(key);
let details = lines.get(1..).unwrap_or_default();
        json!({ "key": key, "parent": parent.map(|parent| &keys[parent]), "title": title, "details": details, "initial": initial })
    });
    let edges = listing
        .transitions
        .iter()
        .map(|(from, to, label)| json!({ "from": keys[*from], "to": keys[*to], "label": label }));
    let shown = Value::from_iter(shown.iter().map(|&state| &*keys[state]));
    match Diagram::of_listing(&drawn).to_svg() {
        Ok(svg) => {
            json!({ "svg": svg, "shown": shown, "nodes": Value::from_iter(nodes), "edges": Value::from_iter(edges) })
        }
        Err(error) => undrawn(&error.to_string()),
    }
}

pub(crate) fn undrawn(reason: &str) -> Value {
    json!({ "undrawn": reason, "shown": [], "nodes": [], "edges": [] })
}
