//! Each NPC's name and attributes, from TOML or from a spreadsheet.

use std::path::Path;
use std::sync::Arc;

use foreknow_source::{Place, Source, did_you_mean};

use super::attribute::{Attribute, Ends};
use crate::Diagnostic;
use crate::formats::csv::{self, Cell, Row};
use crate::rules::{Errors, Table};

pub(super) type Roster = Vec<(String, Vec<f64>)>;

/// Headings of the column of names, the likeliest first.
const NAME_HEADINGS: [&str; 5] = ["name", "npc", "npcname", "object", "id"];

pub(super) fn is_toml(source: &Source) -> bool {
    let extension = Path::new(&source.name).extension().unwrap_or_default().to_ascii_lowercase();
    extension == "toml" || extension != "csv" && crate::formats::toml::has_top_key(&source.text, &["npcs"])
}

/// Reads a roster's own file.
pub(super) fn read(source: &Arc<Source>, attributes: &[Attribute], errors: &mut Errors) -> Roster {
    let before = errors.len();
    let roster = if is_toml(source) {
        let Ok(file) = Table::read(source).map_err(|error| errors.push(error)) else { return Vec::new() };
        file.allow(&["format", "npcs"], "a roster", errors);
        of_table(&file, attributes, errors)
    } else {
        of_sheet(source, attributes, errors)
    };
    if roster.is_empty() && errors.len() == before {
        let place = Place { source: source.clone(), range: 0..0 };
        errors.push(Diagnostic::error("empty-roster", "the roster has no NPCs").at(place));
    }
    roster
}

fn flatten(attributes: &[Attribute], values: Vec<Option<Ends>>) -> Vec<f64> {
    let slots =
        |(attribute, ends): (&Attribute, Option<Ends>)| ends.unwrap_or_default().into_iter().take(attribute.width());
    attributes.iter().zip(values).flat_map(slots).collect()
}

fn missing(npc: &str, attribute: &Attribute, place: &Place) -> Diagnostic {
    Diagnostic::error("missing-value", format!("`{npc}` has no `{}`", attribute.declaration.name))
        .at(place.clone())
        .with_hint("give it one, or give the attribute a `default`".to_owned())
}

/// Reads the `[npcs.NAME]` tables of `file`.
pub(super) fn of_table(file: &Table, attributes: &[Attribute], errors: &mut Errors) -> Roster {
    let keys = Vec::from_iter(attributes.iter().map(|attribute| &*attribute.declaration.name));
    let mut roster = Vec::new();
    for npc in file.section("npcs", errors) {
        let Some(table) = npc.table(errors) else { continue };
        let is_spelt_right = table.allow(&keys, "an NPC", errors);
        let value = |attribute: &Attribute| match (table.get(&attribute.declaration.name), attribute.default) {
            (Some(item), _) => attribute.read(item, errors),
            (None, default) => {
                if default.is_none() && is_spelt_right {
                    errors.push(missing(&npc.key, attribute, &npc.key_place));
                }
                default
            }
        };
        roster.push((npc.key.clone(), flatten(attributes, attributes.iter().map(value).collect())));
    }
    roster
}

/// A heading without its case, its spacing, and any remark in brackets.
fn plain(heading: &str) -> String {
    let stem = heading.split(['(', '[']).find(|part| !part.trim().is_empty()).unwrap_or_default();
    stem.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn is_heading(cell: &Cell, attribute: &Attribute) -> bool {
    let heading = plain(&cell.text);
    let mut names = attribute.column.as_deref().into_iter().chain([&*attribute.declaration.name]);
    !heading.is_empty() && names.any(|name| plain(name) == heading)
}

/// Where a spreadsheet holds what.
pub(super) struct Sheet {
    pub(super) separator: char,
    pub(super) header: Row,
    /// One for each NPC.
    pub(super) rows: Vec<Row>,
    pub(super) names: Option<usize>,
    /// One for each attribute.
    pub(super) columns: Vec<Option<usize>>,
}

pub(super) fn survey(source: &Arc<Source>, attributes: &[Attribute], errors: &mut Errors) -> Option<Sheet> {
    let score = |row: &[Cell]| {
        let found = attributes.iter().filter(|attribute| row.iter().any(|cell| is_heading(cell, attribute)));
        found.count() + usize::from(row.iter().any(|cell| NAME_HEADINGS.contains(&&*plain(&cell.text))))
    };
    let Some((separator, header, mut rows)) = csv::table(source, score) else {
        let names = Vec::from_iter(attributes.iter().map(|attribute| &*attribute.declaration.name));
        let error = Diagnostic::error("no-header", "no row of the roster names its columns");
        let place = Place { source: source.clone(), range: 0..0 };
        errors.push(error.at(place).with_hint(format!("start with a row such as `name,{}`", names.join(","))));
        return None;
    };
    let before = errors.len();
    let columns = Vec::from_iter(attributes.iter().map(|attribute| column(&header, attribute, attributes, errors)));
    if errors[before..].iter().any(|error| error.severity() == crate::Severity::Error) {
        return None;
    }
    let mut others = (0..header.len()).filter(|&at| !columns.contains(&Some(at)));
    let headed = |heading: &&str| others.clone().find(|&at| plain(&header[at].text) == *heading);
    let is_filled = |&at: &usize| rows.iter().any(|row| row.get(at).is_some_and(|cell| !cell.text.is_empty()));
    let names = NAME_HEADINGS.iter().find_map(headed).or_else(|| others.next().filter(|&at| at == 0).filter(is_filled));
    let texts = |row: &[Cell]| Vec::from_iter(row.iter().map(|cell| plain(&cell.text)));
    rows.retain(|row| texts(row) != texts(&header));
    Some(Sheet { separator: separator.into(), header, rows, names, columns })
}

fn of_sheet(source: &Arc<Source>, attributes: &[Attribute], errors: &mut Errors) -> Roster {
    let Some(Sheet { header, rows, names, columns, .. }) = survey(source, attributes, errors) else {
        return Vec::new();
    };
    let mut roster = Roster::new();
    let mut seen = rustc_hash::FxHashSet::default();
    for row in &rows {
        let cell = |column: Option<usize>| row.get(column?).filter(|cell| !cell.text.is_empty());
        let name = cell(names).map_or_else(|| format!("npc{}", roster.len() + 1), |cell| cell.text.clone());
        if let Some(stray) = row.iter().skip(header.len()).find(|cell| !cell.text.is_empty()) {
            let error = Diagnostic::error("stray-cell", "this row has more cells than there are headings");
            errors
                .push(error.at(stray.place.clone()).with_hint("put quotes round a cell that holds a comma".to_owned()));
            continue;
        }
        if !seen.insert(name.clone()) {
            let place = cell(names).unwrap_or(&row[0]).place.clone();
            errors.push(Diagnostic::error("repeated-name", format!("the roster has `{name}` twice")).at(place));
        }
        let value = |(attribute, &column): (&Attribute, &Option<usize>)| match (cell(column), attribute.default) {
            (Some(cell), _) => (attribute.parse(&cell.text))
                .map_err(|message| errors.push(Diagnostic::error("wrong-value", message).at(cell.place.clone())))
                .ok(),
            (None, default) => {
                let place = &column.and_then(|at| row.get(at)).unwrap_or(&row[row.len() - 1]).place;
                if default.is_none() {
                    errors.push(missing(&name, attribute, place));
                }
                default
            }
        };
        let values = flatten(attributes, attributes.iter().zip(&columns).map(value).collect());
        roster.push((name, values));
    }
    roster
}

fn column(header: &[Cell], attribute: &Attribute, attributes: &[Attribute], errors: &mut Errors) -> Option<usize> {
    let name = &attribute.declaration.name;
    let mut found = (0..header.len()).filter(|&at| is_heading(&header[at], attribute));
    let first = found.next();
    if let Some(second) = found.next() {
        let error = Diagnostic::error("repeated-name", format!("two columns are headed `{name}`"));
        errors.push(error.at(header[second].place.clone()));
    }
    let is_free = |cell: &&Cell| attributes.iter().all(|other| !is_heading(cell, other));
    let meant = |cell: &Cell| did_you_mean(&cell.text, attribute.column.as_deref().into_iter().chain([&**name]));
    let misspelt = header.iter().filter(is_free).find(|cell| meant(cell).is_some());
    if first.is_none() && (misspelt.is_some() || attribute.default.is_none()) {
        let error = Diagnostic::error("missing-column", format!("the roster has no column `{name}`"));
        let hint =
            misspelt.and_then(meant).unwrap_or("head one so, or give the attribute a `column` or a `default`".into());
        errors.push(error.at(misspelt.unwrap_or(&header[0]).place.clone()).with_hint(hint));
    }
    first
}
