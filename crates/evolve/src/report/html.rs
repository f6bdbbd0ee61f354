//! A page that needs no other file. Whatever is passed as text stays text.

use foreknow_draw::escape_xml;

pub(crate) struct Page(String);

impl Page {
    pub(crate) fn new(title: &str) -> Self {
        let mut page = Self(
            "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<link rel=\"icon\" href=\"data:,\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                .to_owned(),
        );
        page.markup(&format!("<style>\n{}</style>", include_str!("page.css")));
        page.text("title", title);
        page.text("h1", title);
        page
    }

    /// `tag` is ours, and may have attributes.
    pub(crate) fn text(&mut self, tag: &str, text: &str) {
        self.markup(&format!("<{tag}>{}</{}>", escape_xml(text), tag.split(' ').next().unwrap_or(tag)));
    }

    pub(crate) fn markup(&mut self, markup: &str) {
        self.0.extend([markup, "\n"]);
    }

    /// What `fill` adds is one box, which `tag` opens.
    pub(crate) fn within(&mut self, tag: &str, fill: impl FnOnce(&mut Self)) {
        self.markup(&format!("<{tag}>"));
        fill(self);
        self.markup(&format!("</{}>", tag.split(' ').next().unwrap_or(tag)));
    }

    /// The first row is the heading.
    pub(crate) fn table(&mut self, rows: &[Vec<String>]) {
        self.within("table", |page| {
            for (number, row) in rows.iter().enumerate() {
                page.within("tr", |page| {
                    for cell in row {
                        page.text(if number == 0 { "th" } else { "td" }, cell);
                    }
                });
            }
        });
    }

    /// Another page, whose scripts cannot reach this one.
    pub(crate) fn frame(&mut self, title: &str, page: &str) {
        let [title, page] = [title, page].map(escape_xml);
        self.markup(&format!("<iframe sandbox=\"allow-scripts\" title=\"{title}\" srcdoc=\"{page}\"></iframe>"));
    }

    pub(crate) fn finish(self) -> String {
        self.0 + "</html>\n"
    }
}
