//! The header in the repository is the one that the source gives.

use std::path::Path;

#[test]
fn the_header_is_up_to_date() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(folder.join("cbindgen.toml")).unwrap();
    let mut text = Vec::new();
    cbindgen::Builder::new()
        .with_config(config)
        .with_src(folder.join("src/lib.rs"))
        .generate()
        .unwrap()
        .write(&mut text);
    let text = plain(&String::from_utf8(text).unwrap());
    let path = folder.join("include/foreknow.h");
    if std::env::var_os("FOREKNOW_BLESS").is_some() {
        std::fs::write(&path, &text).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == text, "make the header anew, as its first lines say");
}

/// Spells out the pointer types that stand for `In`, `Out`, `InOut`, `Buffer` and `Text`, which are only Rust's business.
fn plain(header: &str) -> String {
    let is_wrapper =
        |name: &str| name == "Text" || ["In_", "Out_", "InOut_", "Buffer_"].iter().any(|start| name.starts_with(start));
    let mut kept = Vec::new();
    let mut spellings = Vec::new();
    for block in header.split("\n\n") {
        let last =
            block.lines().last().and_then(|line| line.strip_prefix("typedef ")?.strip_suffix(';')?.rsplit_once('*'));
        match last.filter(|(_, name)| is_wrapper(name)) {
            Some((pointee, name)) => spellings.push((format!("{name} "), format!("{pointee}*"))),
            None => kept.push(block),
        }
    }
    spellings.iter().fold(kept.join("\n\n"), |text, (name, spelling)| {
        [' ', '(']
            .iter()
            .fold(text, |text, before| text.replace(&format!("{before}{name}"), &format!("{before}{spelling}")))
    })
}
