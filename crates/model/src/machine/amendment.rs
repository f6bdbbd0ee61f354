//! Changes one NPC in a roster's spreadsheet, and leaves every other cell as it was written.

use foreknow_source::Source;

use super::MachineFile;
use super::roster::{self, Sheet};
use super::sheet::Cell;
use crate::Diagnostic;

/// A change to one NPC.
#[derive(Clone, Debug)]
pub enum Amendment {
    /// Gives the attribute of this name a value.
    Set(String, String),
    Rename(String),
    /// Adds one like it, with this name.
    Copy(String),
    Remove,
}

impl MachineFile {
    /// The text of the roster file `name` after a change to its NPC of this number. `None` if it is not a spreadsheet.
    pub fn amend(&self, name: &str, text: &str, npc: usize, change: &Amendment) -> Result<Option<String>, Diagnostic> {
        let (source, refusal) =
            (Source::new(name, text.to_owned())?, |message: &str| Diagnostic::error("usage", message).in_file(name));
        if roster::is_toml(&source) {
            return Ok(None);
        }
        let sheet = roster::survey(&source, self.attributes(), &mut Vec::new()).filter(|sheet| npc < sheet.rows.len());
        let Sheet { separator, header, rows, names, columns } =
            sheet.ok_or_else(|| refusal("the roster has no such NPC"))?;
        let (row, mut text) = (&rows[npc], source.text.clone());
        let end = |row: &[Cell]| row[row.len() - 1].place.range.end;
        let quoted = |value: &str| match value.contains([separator, '"', '\n']) {
            true => format!("\"{}\"", value.replace('"', "\"\"")),
            false => value.to_owned(),
        };
        let put = |text: &mut String, row: &[Cell], column: usize, value: &str| match row.get(column) {
            Some(cell) => text.replace_range(cell.place.range.clone(), &quoted(value)),
            None => text.insert_str(end(row), &(separator.to_string().repeat(column + 1 - row.len()) + &quoted(value))),
        };
        let (column, heading, value) = match change {
            Amendment::Remove => {
                text.replace_range(row[0].place.range.start..text.len().min(end(row) + 1), "");
                return Ok(Some(text));
            }
            Amendment::Rename(new) | Amendment::Copy(new) if new.trim_start().starts_with(['=', '+', '-', '@']) => {
                return Err(refusal("a spreadsheet would take that name for a formula"));
            }
            Amendment::Rename(new) | Amendment::Copy(new) if new.contains(char::is_control) => {
                return Err(refusal("a name in a spreadsheet cannot hold a control character"));
            }
            Amendment::Rename(new) | Amendment::Copy(new) => (names, "name", new),
            Amendment::Set(key, value) => {
                let at = self.attributes().iter().position(|attribute| *attribute.declaration.name == **key);
                (columns[at.ok_or_else(|| refusal("the machine has no such attribute"))?], &**key, value)
            }
        };
        if matches!(change, Amendment::Copy(_)) {
            text.insert_str(end(row), &format!("\n{}", &source.text[row[0].place.range.start..end(row)]));
            return self.amend(name, &text, npc + 1, &Amendment::Rename(value.clone()));
        }
        put(&mut text, row, column.unwrap_or(header.len()), value);
        if column.is_none() {
            put(&mut text, &header, header.len(), heading);
        }
        Ok(Some(text))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{LoadOptions, Model};

    #[test]
    fn a_sheet_keeps_its_title_its_separator_and_its_other_cells() {
        let machine = "format = 1\n[attributes]\nsize = { min = 0, max = 9 }\nbold = { type = 'bool', default = false }\n[states.A]";
        let sheet = "Our fish;;\n\nName;Size\n\"a;1\"; 3\nb;4";
        let model = Model::parse_with("m.toml", machine, &LoadOptions::new().roster_text("r.csv", sheet)).unwrap();
        let design: &MachineFile = model.behaviour().unwrap().downcast().unwrap();
        let after = |npc, change| {
            design.amend("r.csv", sheet, npc, &change).map(Option::unwrap).map_err(|error| error.message())
        };
        assert_eq!(after(1, Amendment::Set("size".into(), "7".into())), Ok(sheet.replace('4', "7")));
        assert_eq!(after(0, Amendment::Remove), Ok("Our fish;;\n\nName;Size\nb;4".into()));
        assert_eq!(after(1, Amendment::Copy("c;".into())), Ok(format!("{sheet}\n\"c;\";4")));
        assert_eq!(
            after(1, Amendment::Set("bold".into(), "yes".into())),
            Ok(sheet.replace("Size", "Size;bold") + ";yes")
        );
        assert!(after(0, Amendment::Rename("=1+1".into())).unwrap_err().contains("formula"));
        assert!(after(0, Amendment::Copy("a\u{1b}".into())).unwrap_err().contains("control character"));
    }
}
