use encoding_rs::{EUC_KR, GBK, SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;

use super::*;

/// The bytes after `from` is replaced by `to`, or the reason for a refusal.
fn replace(file: &TextFile, from: &str, to: &str) -> Result<Vec<u8>, String> {
    let text = file.text().unwrap();
    assert!(text.contains(from), "no {from} in {text}");
    match file.edited("f", &text.replacen(from, to, 1)) {
        Ok(edited) => Ok(edited.bytes),
        Err(error) => Err(error.message()),
    }
}

fn file(bytes: &[u8]) -> TextFile {
    TextFile::new(bytes.to_vec())
}

fn xml(label: &str, body: &[u8]) -> Vec<u8> {
    [format!("<?xml version=\"1.0\" encoding=\"{label}\"?>\n").as_bytes(), body].concat()
}

#[test]
fn each_line_keeps_its_own_end_and_a_new_one_gets_the_commonest() {
    let mixed = file(b"a\r\nb\nc\r\nd\re");
    assert_eq!(replace(&mixed, "b", "x").unwrap(), b"a\r\nx\nc\r\nd\re");
    assert_eq!(replace(&mixed, "b\n", "").unwrap(), b"a\r\nc\r\nd\re");
    assert_eq!(replace(&mixed, "c\n", "new\nc\n").unwrap(), b"a\r\nb\nnew\r\nc\r\nd\re");
    assert_eq!(replace(&file(b"a\rb\n"), "b", "").unwrap(), b"a\r\r\n");
}

#[test]
fn a_character_with_two_spellings_keeps_its_own_also_when_it_is_copied() {
    // Shift_JIS has `≒` at 81 E0 and at 87 90, and an encoder writes the first.
    let file = TextFile::with_encoding(b"x = 1 # \x87\x90\n".to_vec(), SHIFT_JIS);
    assert_eq!(replace(&file, "1", "2").unwrap(), b"x = 2 # \x87\x90\n");
    assert_eq!(replace(&file, "1", "≒").unwrap(), b"x = \x87\x90 # \x87\x90\n");
}

#[test]
fn a_doubled_byte_order_mark_stays() {
    assert_eq!(replace(&file(b"\xff\xfe\xff\xfea\0"), "a", "b").unwrap(), b"\xff\xfe\xff\xfeb\0");
}

#[test]
fn a_wrong_guess_spoils_nothing() {
    let korean = |number: u8| EUC_KR.encode(&format!("x = {number} # 경비병은 적을 쫓는다\r\n")).0.into_owned();
    for guess in [WINDOWS_1252, WINDOWS_1251, GBK, UTF_8] {
        assert_eq!(replace(&TextFile::with_encoding(korean(1), guess), "1", "2").unwrap(), korean(2));
    }
}

#[test]
fn new_text_is_written_in_the_files_code_page_or_refused() {
    let roster = file(b"name\r\nZo\xeb\x92s caf\xe9\r\n");
    assert_eq!(replace(&roster, "café", "café à 5 €").unwrap(), b"name\r\nZo\xeb\x92s caf\xe9 \xe0 5 \x80\r\n");
    assert_eq!(
        replace(&roster, "café", "물").unwrap_err(),
        "`f` cannot be saved: it is in windows-1252, which has no `물` (U+BB3C)"
    );
    let japanese = TextFile::with_encoding(b"price".to_vec(), SHIFT_JIS);
    assert!(replace(&japanese, "price", "¥").unwrap_err().contains("has no `¥`"));
}

#[test]
fn new_text_that_would_be_misread_is_refused() {
    // These two characters of Windows-1252 are the bytes of `é` in UTF-8.
    assert!(replace(&file(b"caf\xe9"), "é", "Ã©").unwrap_err().contains("would be taken for UTF-8"));
}

#[test]
fn xml_is_written_in_the_encoding_that_it_declares() {
    assert_eq!(replace(&file(&xml("windows-1251", b"<a/>")), "<a", "<я").unwrap(), xml("windows-1251", b"<\xff/>"));
    assert_eq!(replace(&file(&xml("ISO-8859-1", b"<a/>")), "<a", "<é").unwrap(), xml("ISO-8859-1", b"<\xe9/>"));
    for (label, text) in [("ISO-8859-1", "<€"), ("US-ASCII", "<é"), ("windows-1251", "<é"), ("EBCDIC", "<é")] {
        assert!(replace(&file(&xml(label, b"<a/>")), "<a", text).is_err(), "{label}");
    }
    let new = file(b"").edited("f", "<?xml version=\"1.0\" encoding=\"windows-1251\"?>\n<я/>").unwrap();
    assert_eq!(new.bytes, xml("windows-1251", b"<\xff/>"));
}

#[test]
fn an_edit_never_makes_a_declaration_false() {
    let cyrillic = file(&xml("windows-1251", b"<\xff/>"));
    for label in ["UTF-8", "UTF-16", "windows-1252", "windows"] {
        assert!(replace(&cyrillic, "windows-1251", label).unwrap_err().contains("declaration says"), "{label}");
    }
    let already_false = file(&xml("UTF-8", b"<caf\xe9/>"));
    assert_eq!(replace(&already_false, "/>", " a='1'/>").unwrap(), xml("UTF-8", b"<caf\xe9 a='1'/>"));
    assert!(replace(&already_false, "/>", " a='à'/>").unwrap_err().contains("declaration says `UTF-8`"));
}

#[test]
fn a_declaration_can_correct_a_wrong_guess() {
    let misread = TextFile::with_encoding(xml("UTF-8", b"<\xff/>"), WINDOWS_1252);
    assert_eq!(replace(&misread, "UTF-8", "windows-1251").unwrap(), xml("windows-1251", b"<\xff/>"));
}

#[test]
fn a_conversion_to_utf8_keeps_line_ends_and_corrects_the_declaration() {
    let tree = file(&xml("windows-1251", b"<\xff>\r\n</\xff>"));
    let converted = tree.edited_as_utf8("a.xml", &(tree.text().unwrap() + "물")).unwrap();
    assert_eq!(converted.bytes, xml("UTF-8", "<я>\r\n</я>물".as_bytes()));
    let odd = file(b"").edited_as_utf8("a.xml", "<?xml encodings='1' encoding='éé'?>").unwrap();
    assert_eq!(odd.bytes, b"<?xml encodings='1' encoding='UTF-8'?>");
    assert_eq!(file(b"caf\xe9").edited_as_utf8("a.csv", "café 물").unwrap().bytes, "\u{feff}café 물".as_bytes());
}

#[test]
fn a_random_edit_of_one_line_changes_only_its_own_bytes() {
    let alphabets = [
        (UTF_8, "aé물😀"),
        (UTF_16LE, "aé물😀"),
        (UTF_16BE, "aé물😀"),
        (WINDOWS_1252, "aé’Š"),
        (SHIFT_JIS, "aソ表敵"),
        (EUC_KR, "a경똠적"),
        (GBK, "a守卫敌"),
    ];
    for seed in 0..2000 {
        let mut rng = Pcg32::seed_from_u64(seed);
        let (encoding, alphabet) = alphabets[rng.random_range(0..alphabets.len())];
        let alphabet = Vec::from_iter(alphabet.chars());
        let has_mark = encoding.output_encoding() == UTF_8 && rng.random();
        let mut old = String::from(if has_mark { "\u{feff}" } else { "" });
        let mut new = old.clone();
        let edited_line = rng.random_range(0..6);
        for line in 0..6 {
            let letters = String::from_iter((0..rng.random_range(0..5)).map(|_| alphabet[rng.random_range(0..4)]));
            let end = ["\n", "\r\n", "\r"][rng.random_range(0..3)];
            old += &format!("{line}={letters}{end}");
            new += &match rng.random_range(0..3) {
                _ if line != edited_line => format!("{line}={letters}{end}"),
                0 => String::new(),
                1 => format!("{line}={end}"),
                _ => format!("{line}=x{letters}y{letters}{end}"),
            };
        }
        let bytes = |text: &str| Vec::from_iter(text.chars().flat_map(|each| encode(each, encoding).unwrap()));
        let edited = TextFile::with_encoding(bytes(&old), encoding).edited("f", &plain(new.clone()));
        assert_eq!(edited.unwrap().bytes, bytes(&new), "seed {seed}");
    }
}
