//! Puts back the spelling and the order of what a change to TOML left alone.
//!
//! `toml_edit` holds one spelling for a key that several lines share, and writes the dotted keys of a table together.
//! So each entry of its output is paired with the one that it came from, and takes that one's text wherever the two
//! mean the same. A wrong pair can thus cost a spelling, but never a value.

use std::collections::{HashMap, VecDeque};

use super::outline::{self, Body, Entry, KeyPart, Shape};

/// `new` as `old` spells it. `None` if the keys of a table cannot be put back in their order.
pub(super) fn restore(old: &str, new: &str) -> Option<String> {
    let mut text = String::with_capacity(new.len());
    write_body(&outline::parse(old), &outline::parse(new), &mut text)?;
    Some(text)
}

/// For each new entry, the place of the old one that it came from.
fn origins(old: &[Entry<'_>], new: &[Entry<'_>]) -> Vec<Option<usize>> {
    // The surest sign comes first. The last two find an entry whose value was changed, and one that was renamed.
    let signs: [fn(&Entry<'_>) -> String; 4] = [
        |entry| entry.text.to_owned(),
        |entry| format!("{:?}{}", entry.names(), entry.body.meaning),
        |entry| format!("{:?}", entry.names()),
        |entry| entry.body.meaning.clone(),
    ];
    let mut origins = vec![None; new.len()];
    let mut is_taken = vec![false; old.len()];
    for sign in signs {
        let mut free: HashMap<String, VecDeque<usize>> = HashMap::new();
        for (place, entry) in old.iter().enumerate().filter(|&(place, _)| !is_taken[place]) {
            free.entry(sign(entry)).or_default().push_back(place);
        }
        for (entry, origin) in new.iter().zip(&mut origins).filter(|(_, origin)| origin.is_none()) {
            *origin = free.get_mut(&sign(entry)).and_then(VecDeque::pop_front);
            if let Some(place) = *origin {
                is_taken[place] = true;
            }
        }
    }
    origins
}

/// The places of the new entries, in the order that their origins had. One without an origin follows its predecessor.
fn old_order(origins: &[Option<usize>]) -> Vec<usize> {
    let mut ranks = Vec::new();
    for origin in origins {
        ranks.push(origin.or(ranks.last().copied().flatten()));
    }
    let mut order = Vec::from_iter(0..origins.len());
    order.sort_by_key(|&place| ranks[place]);
    order
}

fn is_on_one_line(body: &Body<'_>) -> bool {
    !body.tail.contains('\n') && body.entries.iter().all(|entry| !entry.gap.contains('\n'))
}

fn write_body(old: &Body<'_>, new: &Body<'_>, out: &mut String) -> Option<()> {
    let is_value = !matches!(new.shape, Shape::Section | Shape::Document);
    if is_value && old.meaning == new.meaning {
        out.push_str(old.text);
        return Some(());
    }
    if new.shape == Shape::Scalar || new.shape != old.shape {
        out.push_str(new.text);
        return Some(());
    }
    let origins = origins(&old.entries, &new.entries);
    let order = match new.shape {
        Shape::Section | Shape::InlineTable => old_order(&origins),
        _ => Vec::from_iter(0..origins.len()),
    };
    let (gaps, tail) = gaps(old, new, &origins, &order)?;
    let (open, close) = match new.shape {
        Shape::List => ("[", "]"),
        Shape::InlineTable => ("{", "}"),
        _ => ("", ""),
    };
    out.push_str(open);
    for (place, gap) in order.into_iter().zip(gaps) {
        let entry = &new.entries[place];
        out.push_str(gap);
        write_entry(origins[place].map_or(entry, |origin| &old.entries[origin]), entry, out)?;
    }
    out.extend([tail, close]);
    Some(())
}

/// What goes before each entry of `order`, and after the last.
fn gaps<'a>(
    old: &Body<'a>,
    new: &Body<'a>,
    origins: &[Option<usize>],
    order: &[usize],
) -> Option<(Vec<&'a str>, &'a str)> {
    let own = (order.iter().map(|&place| new.entries[place].gap).collect(), new.tail);
    if matches!(new.shape, Shape::Section | Shape::Document) {
        return Some(own);
    }
    let has_same_entries = order.iter().map(|&place| origins[place]).eq((0..old.entries.len()).map(Some));
    if has_same_entries {
        return Some((old.entries.iter().map(|entry| entry.gap).collect(), old.tail));
    }
    let are_filled = !old.entries.is_empty() && !new.entries.is_empty();
    if new.shape == Shape::InlineTable && are_filled && is_on_one_line(old) && is_on_one_line(new) {
        // Only the first gap has no comma.
        let usual = old.entries.get(1).map_or(", ", |second| second.gap);
        let later = order[1..].iter().map(|&place| match origins[place] {
            Some(origin @ 1..) => old.entries[origin].gap,
            _ => usual,
        });
        return Some((std::iter::once(old.entries[0].gap).chain(later).collect(), old.tail));
    }
    // These gaps hold the commas and comments of the entries before them, and so fit only the order that they are in.
    order.is_sorted().then_some(own)
}

fn write_entry(old: &Entry<'_>, new: &Entry<'_>, out: &mut String) -> Option<()> {
    // `[table]` may have become `[[table]]`.
    let has_same_brackets = old.open.trim_end() == new.open.trim_end();
    let punctuated = if has_same_brackets { old } else { new };
    out.push_str(punctuated.open);
    write_key(&old.key, &new.key, out);
    out.push_str(punctuated.close);
    if new.body.shape == Shape::Section {
        out.push_str(new.line_end);
        return write_body(&old.body, &new.body, out);
    }
    write_body(&old.body, &new.body, out)?;
    out.push_str(new.line_end);
    Some(())
}

/// Keeps the spelling of the parts at either end that a renaming or a move has left alone.
fn write_key(old: &[KeyPart<'_>], new: &[KeyPart<'_>], out: &mut String) {
    for (place, part) in new.iter().enumerate() {
        let from_start = old.get(place);
        let from_end = (old.len() + place).checked_sub(new.len()).map(|place| &old[place]);
        let kept = from_start.into_iter().chain(from_end).find(|old| old.name == part.name);
        if place > 0 {
            out.push_str(from_start.unwrap_or(part).dot);
        }
        out.push_str(kept.unwrap_or(part).text);
    }
}
