//! The parameters of an action or a goal. It is read once for each choice of their values.

use std::sync::Arc;

use super::names::{Names, taken};
use crate::Diagnostic;
use crate::rules::{Content, Domain, Errors, Item, Kind, Table, Typed, declaration};
use crate::syntax::is_in_word;

/// One choice of values.
#[derive(Clone, Default)]
pub(super) struct Arguments(Vec<Argument>);

#[derive(Clone)]
struct Argument {
    parameter: Arc<str>,
    value: Typed,
    text: String,
}

/// Every choice of values for the `parameters` of `table`, the last changing fastest. There is room for `most`.
pub(super) fn choices(table: &Table, most: usize, names: &Names, errors: &mut Errors) -> Option<Vec<Arguments>> {
    let before = errors.len();
    let mut choices = vec![Arguments::default()];
    for item in table.section("parameters", errors) {
        if names.is_taken(&item.key) {
            errors.push(taken(&item.key, &item.key_place));
        }
        let domain = type_of(item, names, errors)?;
        let (least, greatest) = domain.bounds();
        if choices.len() as f64 * (greatest - least + 1.0) > most as f64 {
            let error = Diagnostic::error("too-large", format!("the parameters have over {most} choices of values"));
            errors.push(
                error.at(item.place.clone()).with_hint("let the game pick among things that are alike".to_owned()),
            );
            return None;
        }
        let mut longer = Vec::new();
        for earlier in &choices {
            for value in least as i64..=greatest as i64 {
                let text = match &domain {
                    Domain::Boolean => (value != 0).to_string(),
                    _ => domain.value(value as f64).to_string(),
                };
                let mut arguments = earlier.clone();
                arguments.0.push(Argument {
                    parameter: item.key.as_str().into(),
                    value: Typed::constant(value as f64, Kind::of(&domain)),
                    text,
                });
                longer.push(arguments);
            }
        }
        choices = longer;
    }
    (errors.len() == before).then_some(choices)
}

/// It is declared as a variable is, or by the name of a fact or a variable whose values it takes.
fn type_of(item: &Item, names: &Names, errors: &mut Errors) -> Option<Domain> {
    if let Content::Text(name) = &item.content
        && let Some(key) = names.key(name)
    {
        return crate::rules::check_name(&item.key, &item.key_place, errors).then(|| names.domains[key].clone());
    }
    match declaration(item, &[], errors)?.domain {
        Domain::Float { .. } => item.refuse("a list of names, a range of whole numbers or \"bool\"", errors),
        domain => Some(domain),
    }
}

impl Arguments {
    /// Lets the parameters stand for their values.
    pub(super) fn bind(&self, names: &mut Names) {
        names.arguments = self.0.iter().map(|each| (each.parameter.to_string(), each.value.clone())).collect();
    }

    /// Each parameter, and its value as text.
    pub(super) fn texts(&self) -> Vec<(String, String)> {
        self.0.iter().map(|each| (each.parameter.to_string(), each.text.clone())).collect()
    }

    /// `item` with the value of `{parameter}` wherever that is part of a name, in its key and in its text.
    pub(super) fn spelt_out(&self, item: &Item) -> Item {
        let mut item = item.clone();
        item.key = self.in_names(&item.key);
        if let Content::Text(text) = &mut item.content {
            *text = self.in_names(text);
        }
        item
    }

    fn in_names(&self, text: &str) -> String {
        let mut spelt = String::new();
        let mut rest = text;
        while let Some((before, inside)) = rest.split_once('{') {
            spelt += before;
            let named = inside
                .split_once('}')
                .and_then(|(name, after)| Some((self.0.iter().find(|each| *each.parameter == *name)?, after)));
            match named {
                // `x in {to}` is a set of one, also without its spaces.
                Some((argument, after))
                    if !ends_in_word(&spelt, "in")
                        && (spelt.ends_with(is_in_word) || after.starts_with(is_in_word)) =>
                {
                    spelt += &argument.text;
                    rest = after;
                }
                _ => {
                    spelt.push('{');
                    rest = inside;
                }
            }
        }
        spelt + rest
    }
}

fn ends_in_word(text: &str, word: &str) -> bool {
    text.strip_suffix(word).is_some_and(|before| !before.ends_with(is_in_word))
}
