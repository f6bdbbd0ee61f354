//! Changes TOML through `toml_edit`, which keeps comments and layout.
//!
//! In a list, the comment at the end of an item's line is held by whatever follows that item. So it is handed over when
//! items come, go or swap.

use foreknow_model::Diagnostic;
use foreknow_model::rules::Content;
use serde_json::Value as Json;
use toml_edit::{Array, ArrayOfTables, DocumentMut, InlineTable, Item, Key, Table, TableLike, Value};

use super::{Change, Step, absent};
use crate::api::usage_error;

pub(super) fn data(text: &str) -> Option<Json> {
    fn of(content: &Content) -> Json {
        match content {
            Content::Text(text) => (**text).into(),
            &Content::Integer(number) => number.into(),
            &Content::Float(number) => number.into(),
            &Content::Boolean(truth) => truth.into(),
            Content::List(items) => items.iter().map(|item| of(&item.content)).collect(),
            Content::Table(table) => table.items.iter().map(|item| (&*item.key, of(&item.content))).collect(),
            Content::Other(_) => Json::Null,
        }
    }
    Some(of(&Content::Table(foreknow_model::rules::Table::of_text("", text).ok()?)))
}

fn value(json: &Json) -> Value {
    match json {
        Json::Bool(truth) => (*truth).into(),
        Json::Number(number) => number.as_i64().map_or(number.as_f64().unwrap_or(0.0).into(), Value::from),
        Json::Array(items) => items.iter().map(value).collect(),
        Json::Object(members) => members.iter().map(|(key, each)| (key, value(each))).collect(),
        _ => json.as_str().unwrap_or_default().into(),
    }
}

fn text_of(raw: Option<&toml_edit::RawString>) -> String {
    raw.and_then(|raw| raw.as_str()).unwrap_or_default().to_owned()
}

/// What stands before each item of a list, and before its end.
fn gaps(list: &Array) -> Vec<String> {
    let mut gaps = Vec::from_iter(list.iter().map(|item| text_of(item.decor().prefix())));
    let last = list.iter().last().filter(|_| !list.trailing_comma()).map(|item| text_of(item.decor().suffix()));
    gaps.push(last.unwrap_or_default() + &text_of(Some(list.trailing())));
    gaps
}

/// Rebuilds a list from these of its items, each with its own comments. `None` stands for `new`.
fn arrange(list: &mut Array, order: &[Option<usize>], new: Option<Value>) {
    let gaps = gaps(list);
    let old = Vec::from_iter(list.iter().cloned());
    let is_tall = gaps.iter().any(|gap| gap.contains('\n')) || order.len() > 1 && new.is_some();
    // The end of the line before, and all after it.
    let parts = |at: usize| gaps[at].split_once('\n').unwrap_or(("", if at == old.len() { "" } else { "  " }));
    let indent = old.len().checked_sub(1).map_or("  ", |last| parts(last).1.rsplit('\n').next().unwrap_or_default());
    let mut end = parts(0).0;
    list.clear();
    for &at in order {
        let Some(item) = at.map(|at| old[at].clone()).or(new.clone()) else { continue };
        let before = if is_tall {
            format!("{end}\n{}", at.map_or(indent, |at| parts(at).1))
        } else {
            " ".repeat(list.len().min(1))
        };
        list.push_formatted(item.decorated(before, ""));
        end = at.map_or("", |at| parts(at + 1).0);
    }
    list.set_trailing(if is_tall { format!("{end}\n{}", parts(old.len()).1) } else { String::new() });
    list.set_trailing_comma(is_tall && !order.is_empty());
}

/// The item at the end of `path`. Missing tables on the way are made.
fn reach<'a>(mut item: &'a mut Item, path: &[Step]) -> Result<&'a mut Item, Diagnostic> {
    for step in path {
        item = match step {
            Step::Index(at) => item.get_mut(*at),
            Step::Key(key) => {
                let mut table = Table::new();
                table.set_implicit(true);
                let new = if item.is_table() { Item::Table(table) } else { InlineTable::new().into() };
                item.as_table_like_mut().map(|table| table.entry(key).or_insert(new))
            }
        }
        .ok_or_else(absent)?;
    }
    Ok(item)
}

fn holder<'a>(root: &'a mut Item, path: &'a [Step]) -> Result<(&'a mut Item, &'a Step), Diagnostic> {
    let (last, way) = path.split_last().ok_or_else(absent)?;
    Ok((reach(root, way)?, last))
}

/// The space inside the closing brace is held by the last value, which may have become another.
fn close(item: &mut Item, old: Option<String>) {
    if let Some(table) = item.as_inline_table_mut().filter(|_| old.is_some_and(|old| !old.contains('\n'))) {
        table.fmt();
    }
}

fn set(root: &mut Item, path: &[Step], json: &Json) -> Result<(), Diagnostic> {
    let existing = path.iter().try_fold(&*root, |item, step| match step {
        Step::Index(at) => item.get(*at),
        Step::Key(key) => item.get(key),
    });
    if json.is_null() && existing.is_none() {
        return Ok(());
    }
    let (parent, step) = holder(root, path)?;
    let before = parent.as_inline_table().map(|table| Value::from(table.clone()).decorated("", "").to_string());
    match (step, json, &mut *parent) {
        (&Step::Index(at), Json::Null, Item::ArrayOfTables(tables)) => drop(tables.remove(at)),
        (&Step::Index(at), Json::Null, Item::Value(Value::Array(list))) => {
            arrange(list, &Vec::from_iter((0..list.len()).filter(|&each| each != at).map(Some)), None);
        }
        (Step::Index(_), ..) => return Err(absent()),
        (Step::Key(key), _, parent) => {
            let is_section = parent.is_table() && json.as_object().is_some_and(|members| members.is_empty());
            let table = parent.as_table_like_mut().ok_or_else(absent)?;
            match table.get_mut(key).and_then(Item::as_value_mut) {
                _ if json.is_null() => drop(table.remove(key)),
                Some(old) => {
                    let decor = old.decor().clone();
                    *old = value(json);
                    *old.decor_mut() = decor;
                    return Ok(());
                }
                None => drop(table.insert(key, if is_section { toml_edit::table() } else { value(json).into() })),
            }
        }
    }
    close(parent, before);
    Ok(())
}

fn append(root: &mut Item, path: &[Step], members: &[(String, Json)]) -> Result<(), Diagnostic> {
    let new = InlineTable::from_iter(members.iter().map(|(key, each)| (key, value(each))));
    let (parent, Step::Key(key)) = holder(root, path)? else { return Err(absent()) };
    let empty = if key == "rule" { Item::ArrayOfTables(ArrayOfTables::new()) } else { Array::new().into() };
    let list = parent.as_table_like_mut().ok_or_else(absent)?.entry(key).or_insert(empty);
    // One item may have been written without its list.
    match list {
        Item::Value(Value::InlineTable(only)) => *list = Array::from_iter([only.clone()]).into(),
        Item::Table(only) => *list = Item::ArrayOfTables(ArrayOfTables::from_iter([only.clone()])),
        _ => {}
    }
    match list {
        Item::ArrayOfTables(tables) => tables.push(new.into_table()),
        Item::Value(Value::Array(list)) => {
            arrange(list, &Vec::from_iter((0..list.len()).map(Some).chain([None])), Some(new.into()));
        }
        _ => return Err(absent()),
    }
    Ok(())
}

fn relocate(root: &mut Item, from: &[Step], to: &[Step]) -> Result<(), Diagnostic> {
    fn table<'a>(root: &'a mut Item, path: &'a [Step]) -> Result<(&'a mut dyn TableLike, &'a str), Diagnostic> {
        let (parent, Step::Key(key)) = holder(root, path)? else { return Err(absent()) };
        Ok((parent.as_table_like_mut().ok_or_else(absent)?, key))
    }
    let (target, new) = table(root, to)?;
    if target.contains_key(new) || to.starts_with(from) {
        return Err(usage_error(format!("`{new}` is there already")));
    }
    let new = new.to_owned();
    let (source, old) = table(root, from)?;
    let decor = source.key(old).ok_or_else(absent)?.leaf_decor().clone();
    // What is only renamed keeps its place among the others.
    let is_renamed = from[..from.len() - 1] == to[..to.len() - 1];
    let keys = source.iter().map(|(key, _)| key).skip_while(|key| *key != old).skip(1).filter(|_| is_renamed);
    let later = Vec::from_iter(keys.filter_map(|key| source.key(key).cloned()));
    let moved = source.remove(old).map(|item| (Key::new(new).with_leaf_decor(decor), item));
    let entries = Vec::from_iter(
        moved.into_iter().chain(later.into_iter().filter_map(|key| Some((key.clone(), source.remove(&key)?)))),
    );
    let is_inline = !holder(root, to)?.0.is_table();
    let target = table(root, to)?.0;
    for (key, mut item) in entries {
        if is_inline {
            item.make_value();
        }
        target.entry_format(&key).or_insert(item);
    }
    Ok(())
}

fn swap(list: &mut Item, a: usize, b: usize) -> Result<(), Diagnostic> {
    list.get(a.max(b)).ok_or_else(absent)?;
    let swapped = |length: usize| {
        (0..length).map(move |at| {
            if at == a {
                b
            } else if at == b {
                a
            } else {
                at
            }
        })
    };
    match list {
        Item::Value(Value::Array(list)) => arrange(list, &Vec::from_iter(swapped(list.len()).map(Some)), None),
        Item::ArrayOfTables(tables) => {
            let old = Vec::from_iter(tables.iter().cloned());
            for (table, from) in tables.iter_mut().zip(swapped(old.len())) {
                let position = table.position();
                *table = old[from].clone();
                table.set_position(position);
            }
        }
        _ => return Err(absent()),
    }
    Ok(())
}

pub(super) fn apply(text: &str, changes: &[Change]) -> Result<String, Diagnostic> {
    let mut document: DocumentMut = text.parse().map_err(|_| usage_error("fix the text first, as it is not TOML"))?;
    for change in changes {
        let root = document.as_item_mut();
        match change {
            Change::Set(path, json) => set(root, path, json),
            Change::Append(path, members) => append(root, path, members),
            Change::Move(from, to) => relocate(root, from, to),
            &Change::Swap(ref path, a, b) => swap(reach(root, path)?, a, b),
        }?;
    }
    let deletes = changes.iter().all(|change| matches!(change, Change::Set(..)));
    let unfit = || usage_error("this change cannot be made in the file's layout; make it in the text");
    let printed = document.to_string();
    printed.parse::<DocumentMut>().map_err(|_| unfit())?;
    let respelt = super::spelling::restore(text, &printed).ok_or_else(unfit)?;
    let mut changed = super::comments::restore(text, respelt, deletes);
    // The library ends the last line, whether or not the file did.
    if !text.is_empty() && !text.ends_with('\n') && changed.ends_with('\n') {
        changed.pop();
    }
    // The layout is made in several steps, so the meaning is read back before anything is saved.
    let is_faithful = changed.parse::<DocumentMut>().is_ok_and(|read| same(read.as_item(), document.as_item()));
    is_faithful.then_some(changed).ok_or_else(unfit)
}

/// Whether two items hold the same values. A table with nothing in it is as good as none.
fn same(a: &Item, b: &Item) -> bool {
    fn plain(item: &Item) -> Json {
        let items = (0..).map_while(|at| item.get(at)).map(plain);
        match item.as_table_like() {
            Some(table) => {
                let members = table.iter().map(|(key, item)| (key, plain(item)));
                members
                    .filter(|(_, value)| *value != serde_json::json!({}) && *value != serde_json::json!([]))
                    .collect()
            }
            None if item.is_array() || item.is_array_of_tables() => items.collect(),
            None => item.as_value().map(super::outline::scalar_meaning).into(),
        }
    }
    plain(a) == plain(b)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const MACHINE: &str = r#"# A machine.
format = 1
initial = "A"   # the first

# About A.
[states.A]
transitions = [ # ways out
  { to = "B" },  # one
  # two
  { to = "A", after = 5 },
]

[states.B]
transitions = [{ to = "A" }]

[[rule]]
never = "B"
"#;

    #[test]
    fn comments_and_layout_stay_with_what_they_are_about() {
        let one = "  { to = \"B\" },  # one\n";
        let two = "  # two\n  { to = \"A\", after = 5 },\n";
        let list = ["states", "A", "transitions"];
        for (change, old, new) in [
            (json!({ "set": [["initial"], "B"] }), "\"A\"   #", "\"B\"   #"),
            (json!({ "set": [["states", "A", "transitions", 0], null] }), one, ""),
            (json!({ "set": [["states", "A", "transitions", 1], null] }), two, ""),
            (json!({ "set": [["states", "A", "transitions", 0, "when"], "x"] }), "\"B\" }", "\"B\", when = \"x\" }"),
            (json!({ "set": [["states", "A", "transitions", 1, "after"], null] }), ", after = 5", ""),
            (json!({ "set": [["states", "Z", "final"], null] }), "", ""),
            (json!({ "set": [["states", "C"], {}] }), "[[rule]]", "[states.C]\n\n[[rule]]"),
            (json!({ "set": [["states", "B", "states", "C"], {}] }), "[[rule]]", "[states.B.states.C]\n\n[[rule]]"),
            (json!({ "swap": [list, 0, 1] }), &format!("{one}{two}"), &format!("{two}{one}")),
            (
                json!({ "append": [list, [["to", "B"], ["on", "e"]]] }),
                two,
                &format!("{two}  {{ to = \"B\", on = \"e\" }},\n"),
            ),
            (
                json!({ "append": [["states", "B", "transitions"], [["to", "B"]]] }),
                "[{ to = \"A\" }]",
                "[\n  { to = \"A\" },\n  { to = \"B\" },\n]",
            ),
            (
                json!({ "append": [["rule"], [["name", "n"], ["always", "A"]]] }),
                "never = \"B\"\n",
                "never = \"B\"\n\n[[rule]]\nname = \"n\"\nalways = \"A\"\n",
            ),
            (json!({ "move": [["states", "A"], ["states", "Ä"]] }), "states.A", "states.\"Ä\""),
            (json!({ "move": [["states", "B"], ["states", "A", "states", "B"]] }), "states.B", "states.A.states.B"),
        ] {
            let made = apply(MACHINE, &[serde_json::from_value(change.clone()).unwrap()]).unwrap();
            assert_eq!(made, MACHINE.replace(old, new), "{change}");
        }
    }

    #[test]
    fn a_comment_that_is_about_something_else_is_never_lost() {
        let text = "# Head.\ninitial = 'A' # a\nformat = 1\n[states]\nP = {}\n\n# --- Banner ---\n\n# About A.\n[states.A] # b\n\
                    transitions = [ { to = '#' } # c\n  , { to = 'P' } # d\n]\n";
        let all = ["# Head.", "# a", "# --- Banner ---", "# About A.", "# b", "# c", "# d"];
        for (changes, gone) in [
            (json!([{ "set": [["initial"], null] }]), &all[1..2]),
            (json!([{ "set": [["states", "A"], null] }]), &all[3..]),
            (json!([{ "append": [["states", "A", "transitions"], [["to", "A"]]] }]), &[]),
            (json!([{ "move": [["states", "A"], ["states", "P", "states", "A"]] }]), &[]),
            (
                json!([{ "set": [["states", "A", "transitions", 1], null] }, { "append": [["transitions"], [["to", "P"]]] }]),
                &[],
            ),
        ] {
            let made = apply(text, &serde_json::from_value::<Vec<_>>(changes).unwrap()).unwrap();
            assert!(
                all.iter().all(|comment| made.matches(comment).count() == usize::from(!gone.contains(comment))),
                "{made}"
            );
        }
    }

    const DOTTED: &str = r#"format = 0x1
facts . hp.min = 0
initial='A'
# The most.
"facts".'hp' . max = 1_0 # ten
facts.seen = 'bool'
born = 1979-05-27 07:32:00 # then

[ states . 'A' ]
transitions = [
  {set.a=1,to='B' , "set" . b=2.50}, # one
  { set.a = 3, to = 'A', set.b = 4 },
]

["states".B]
tall = {
  x.a = 1, # first
  y = 2,
  x.b = 3,
}

[[ rule ]]
never = 'B'
[["rule"]]
always = 'A' # last"#;

    fn changed(text: &str, change: &Json) -> Result<String, Diagnostic> {
        apply(text, &[serde_json::from_value(change.clone()).unwrap()])
    }

    #[test]
    fn keys_keep_their_spelling_and_their_order() {
        let first = "  {set.a=1,to='B' , \"set\" . b=2.50}, # one\n";
        let second = "  { set.a = 3, to = 'A', set.b = 4 },\n";
        let list = ["states", "A", "transitions"];
        assert_eq!(apply(DOTTED, &[]).unwrap(), DOTTED);
        for (change, old, new) in [
            (json!({ "set": [["initial"], "B"] }), "='A'\n", "=\"B\"\n"),
            (json!({ "set": [["initial"], "A"] }), "", ""),
            (json!({ "set": [["facts", "hp", "max"], 9] }), "1_0", "9"),
            (json!({ "set": [["facts", "hp", "min"], null] }), "facts . hp.min = 0\n", ""),
            (json!({ "set": [["facts", "near"], "bool"] }), "born", "facts.near = \"bool\"\nborn"),
            (json!({ "set": [["states", "A", "transitions", 0, "to"], "A"] }), "to='B'", "to=\"A\""),
            (json!({ "set": [["states", "A", "transitions", 0, "to"], null] }), ",to='B'", ""),
            (json!({ "set": [["states", "A", "transitions", 1, "on"], "e"] }), "'A', set", "'A', on = \"e\", set"),
            (json!({ "set": [["states", "A", "transitions", 0], null] }), first, ""),
            (json!({ "swap": [list, 0, 1] }), &format!("{first}{second}"), &format!("{second}{first}")),
            (json!({ "set": [["states", "B", "tall", "y"], 5] }), "y = 2", "y = 5"),
            (json!({ "set": [["rule", 0], null] }), "\n[[ rule ]]\nnever = 'B'\n", ""),
            (json!({ "move": [["states", "B"], ["states", "C"]] }), "\".B]", "\".C]"),
            (json!({ "move": [["facts", "seen"], ["facts", "heard"]] }), "seen", "heard"),
        ] {
            // The library may put blanks of its own around the dots of a new key.
            let made = changed(DOTTED, &change).unwrap().replace("facts .near", "facts.near");
            assert_eq!(made, DOTTED.replace(old, new), "{change}");
        }
    }

    #[test]
    fn a_change_that_would_reorder_other_keys_is_refused() {
        let refused = changed(DOTTED, &json!({ "set": [["states", "B", "tall", "z"], 5] })).unwrap_err();
        assert!(refused.message().contains("make it in the text"));
    }

    #[test]
    fn a_change_means_the_same_in_every_layout() {
        let changes = json!([
            { "append": [["states", "A", "transitions"], [["to", "C"]]] },
            { "swap": [["states", "A", "transitions"], 0, 1] },
            { "set": [["states", "A", "transitions", 1, "set", "n"], 1] },
            { "set": [["states", "C"], {}] },
            { "move": [["states", "B"], ["states", "C", "states", "D"]] },
        ]);
        let wanted = json!({ "states": {
            "A": { "transitions": [{ "to": "C" }, { "to": "B", "set": { "n": 1 } }] },
            "C": { "states": { "D": { "final": true } } },
        } });
        for text in [
            "states = { A = { transitions = [{ to = 'B' }] }, B = { final = true } }",
            "[states]\nA.transitions = { to = 'B' }\nB.final = true",
            "[states.B]\nfinal = true\n[[states.A.transitions]]\nto = 'B'",
        ] {
            let made = apply(text, &serde_json::from_value::<Vec<_>>(changes.clone()).unwrap());
            assert_eq!(data(&made.unwrap()), Some(wanted.clone()), "{text}");
        }
    }
}
