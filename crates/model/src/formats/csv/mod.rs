//! CSV as spreadsheets save it: with any of four separators, and with titles above the row of headings.

use std::sync::Arc;

use foreknow_source::{Place, Source};

/// The headings are looked for in this many rows.
const TITLE_ROWS: usize = 50;

pub(crate) struct Cell {
    /// Without the blanks around it.
    pub(crate) text: String,
    pub(crate) place: Place,
}

pub(crate) type Row = Vec<Cell>;

/// The separator, the row of headings, and the rows below it that are not empty. That row and the separator are those
/// that `score` puts highest, if it puts any above zero.
pub(crate) fn table(source: &Arc<Source>, score: impl Fn(&[Cell]) -> usize) -> Option<(u8, Row, Vec<Row>)> {
    let mut best_score = 0;
    let mut best = None;
    for separator in *b",;\t|" {
        for (number, row) in rows(source, separator).take(TITLE_ROWS).enumerate() {
            if score(&row) > best_score {
                best_score = score(&row);
                best = Some((separator, number));
            }
        }
    }
    let (separator, title_rows) = best?;
    let mut rows = rows(source, separator).skip(title_rows);
    Some((separator, rows.next()?, rows.collect()))
}

fn rows(source: &Arc<Source>, separator: u8) -> impl Iterator<Item = Row> {
    let text = &source.text;
    let reader =
        csv::ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
    // Text in memory cannot fail to be read, and no row's length is wrong.
    let rows = reader.into_records().map_while(Result::ok).map(move |record| {
        let mut at = record.position().map_or(0, |position| position.byte() as usize).min(text.len());
        at += text[at..].len() - text[at..].trim_start_matches('\n').len();
        let cell = |field: &str| {
            // The reader tells where a row starts, but not a cell.
            let mut is_quoted = false;
            let opens = text[at..].starts_with('"');
            let length = text[at..].bytes().position(|byte| {
                is_quoted ^= opens && byte == b'"';
                !is_quoted && (byte == separator || byte == b'\n')
            });
            let range = at..length.map_or(text.len(), |length| at + length);
            at = text.len().min(range.end + 1);
            let blank = |c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}');
            let field = field.trim_matches(blank);
            let unquoted = field.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).filter(|_| !opens);
            Cell { text: unquoted.unwrap_or(field).to_owned(), place: Place { source: source.clone(), range } }
        };
        record.iter().map(cell).collect::<Row>()
    });
    rows.filter(|row| row.iter().any(|cell| !cell.text.is_empty()))
}
