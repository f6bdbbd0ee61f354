//! Changes one NPC in a roster's spreadsheet, and leaves every other cell as it was written.

use foreknow_source::Source;

use super::MachineFile;
use super::roster::{self, Sheet};
use crate::Diagnostic;
use crate::formats::csv::Cell;

/// A change to one NPC.
#[derive(Clone, Debug)]
pub enum RosterEdit {
    /// Gives the attribute of this name a value.
    Set(String, String),
    Rename(String),
    /// Adds one like it, with this name.
    Copy(String),
    Remove,
}

impl MachineFile {
    /// The text of the roster file `name` after a change to its NPC of this number. `None` if it is not a spreadsheet.
    pub fn edit_roster(
        &self,
        name: &str,
        text: &str,
        npc: usize,
        change: &RosterEdit,
    ) -> Result<Option<String>, Diagnostic> {
        let source = Source::new(name, text.to_owned())?;
        let usage_error = |message: &str| Diagnostic::error("usage", message).in_file(name);
        if roster::is_toml(&source) {
            return Ok(None);
        }
        let sheet = roster::survey(&source, self.attributes(), &mut Vec::new()).filter(|sheet| npc < sheet.rows.len());
        let Sheet { separator, header, rows, names, columns } =
            sheet.ok_or_else(|| usage_error("the roster has no such NPC"))?;
        let row = &rows[npc];
        let mut text = source.text.clone();
        let end = |row: &[Cell]| row[row.len() - 1].place.range.end;
        let quoted = |value: &str| {
            if value.contains([separator, '"', '\n']) {
                format!("\"{}\"", value.replace('"', "\"\""))
            } else {
                value.to_owned()
            }
        };
        let put = |text: &mut String, row: &[Cell], column: usize, value: &str| match row.get(column) {
            Some(cell) => text.replace_range(cell.place.range.clone(), &quoted(value)),
            None => text.insert_str(end(row), &(separator.to_string().repeat(column + 1 - row.len()) + &quoted(value))),
        };
        let (column, heading, value) = match change {
            RosterEdit::Remove => {
                text.replace_range(row[0].place.range.start..text.len().min(end(row) + 1), "");
                return Ok(Some(text));
            }
            RosterEdit::Rename(new) | RosterEdit::Copy(new) if new.trim_start().starts_with(['=', '+', '-', '@']) => {
                return Err(usage_error("a spreadsheet would take that name for a formula"));
            }
            RosterEdit::Rename(new) | RosterEdit::Copy(new) if new.contains(char::is_control) => {
                return Err(usage_error("a name in a spreadsheet cannot hold a control character"));
            }
            RosterEdit::Rename(new) | RosterEdit::Copy(new) => (names, "name", new),
            RosterEdit::Set(key, value) => {
                let at = self.attributes().iter().position(|attribute| *attribute.declaration.name == **key);
                (columns[at.ok_or_else(|| usage_error("the machine has no such attribute"))?], &**key, value)
            }
        };
        if matches!(change, RosterEdit::Copy(_)) {
            text.insert_str(end(row), &format!("\n{}", &source.text[row[0].place.range.start..end(row)]));
            return self.edit_roster(name, &text, npc + 1, &RosterEdit::Rename(value.clone()));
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
        let text = "format = 1\n[attributes]\nsize = { min = 0, max = 9 }\nbold = { type = 'bool', default = false }\n[states.A]";
        let sheet = "Our fish;;\n\nName;Size\n\"a;1\"; 3\nb;4";
        let model = Model::parse_with("m.toml", text, &LoadOptions::new().roster_text("r.csv", sheet)).unwrap();
        let machine: &MachineFile = model.behaviour().unwrap().downcast().unwrap();
        let after = |npc, change| {
            machine.edit_roster("r.csv", sheet, npc, &change).map(Option::unwrap).map_err(|error| error.message())
        };
        assert_eq!(after(1, RosterEdit::Set("size".into(), "7".into())), Ok(sheet.replace('4', "7")));
        assert_eq!(after(0, RosterEdit::Remove), Ok("Our fish;;\n\nName;Size\nb;4".into()));
        assert_eq!(after(1, RosterEdit::Copy("c;".into())), Ok(format!("{sheet}\n\"c;\";4")));
        assert_eq!(
            after(1, RosterEdit::Set("bold".into(), "yes".into())),
            Ok(sheet.replace("Size", "Size;bold") + ";yes")
        );
        assert!(after(0, RosterEdit::Rename("=1+1".into())).unwrap_err().contains("formula"));
        assert!(after(0, RosterEdit::Copy("a\u{1b}".into())).unwrap_err().contains("control character"));
    }
}
