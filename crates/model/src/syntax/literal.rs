//! Integer and word constants.

use super::Form;

/// The widest word, in bits.
pub(crate) const WIDEST_WORD: u8 = 64;

/// Reads a token that starts with a digit. The error says what is wrong with it.
pub(super) fn number(text: &str) -> Result<Form, String> {
    if text.bytes().all(|byte| byte.is_ascii_digit()) {
        return text.parse().map(Form::Integer).map_err(|_| format!("`{text}` is too large for an integer"));
    }
    let malformed = || format!("`{text}` is not a number, a word constant such as `0ud8_255`, or a name");
    let rest = text.strip_prefix('0').ok_or_else(malformed)?;
    let signed = rest.starts_with('s');
    let rest = rest.strip_prefix(['s', 'u']).unwrap_or(rest);
    let radix: u32 = match rest.bytes().next().map(|byte| byte.to_ascii_lowercase()) {
        Some(b'b') => 2,
        Some(b'o') => 8,
        Some(b'd') => 10,
        Some(b'h') => 16,
        _ => return Err(malformed()),
    };
    let (width, digits) = rest[1..].split_once('_').ok_or_else(malformed)?;
    let digits = digits.replace('_', "");
    if digits.is_empty() || !digits.chars().all(|c| c.is_digit(radix)) || !width.bytes().all(|b| b.is_ascii_digit()) {
        return Err(malformed());
    }
    let width = match width {
        "" if radix == 10 => return Err(format!("`{text}` needs a width, as in `0ud8_255`")),
        "" => digits.len() * radix.ilog2() as usize,
        _ => width.parse().unwrap_or(usize::MAX),
    };
    if !(1..=usize::from(WIDEST_WORD)).contains(&width) {
        return Err(format!("a word has 1 to {WIDEST_WORD} bits"));
    }
    // A signed decimal may be 2^(width-1), so that its negation can be written.
    let largest = if signed && radix == 10 { 1 << (width - 1) } else { u64::MAX >> (64 - width) };
    match u64::from_str_radix(&digits, radix) {
        Ok(bits) if bits <= largest => Ok(Form::Word { signed, width: width as u8, bits }),
        _ => Err(format!("`{text}` does not fit in {width} bits")),
    }
}
