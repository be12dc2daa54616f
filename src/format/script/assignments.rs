//! The symbols that a linker script's assignments use. `hook = prof_init;` takes a member from an archive as `-u`
//! does, at the top of a script or inside `SECTIONS`.

use crate::text::is_among;
use rustc_hash::FxHashSet;

/// Functions whose first argument is a section, a region or a constant.
const NOT_OF_SYMBOLS: &str = "ADDR ALIGNOF CONSTANT LENGTH LOADADDR ORIGIN SEGMENT_START SIZEOF";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Token<'a> {
    Name(&'a [u8]),
    Number,
    /// `=`, `+=` and the like.
    Assigns,
    /// Any other operator or bracket, by its first byte.
    Mark(u8),
}

use Token::*;

fn is_in_name(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_.$".contains(byte)
}

fn tokens(mut text: &[u8]) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    while !text.is_empty() {
        let word = || text.iter().take_while(|byte| is_in_name(byte)).count();
        let end =
            |mark: &[u8], from: usize| memchr::memmem::find(&text[from..], mark).map_or(text.len(), |at| from + at);
        let (token, length) = match text {
            [b'/', b'*', ..] => (None, end(b"*/", 2) + 2),
            [b'#', ..] => (None, end(b"\n", 1)),
            [b'"', ..] => (Some(Name(&text[1..end(b"\"", 1)])), end(b"\"", 1) + 1),
            [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] => (Some(Assigns), 3),
            [b'+' | b'-' | b'*' | b'/' | b'&' | b'|' | b'^', b'=', ..] => (Some(Assigns), 2),
            [first @ (b'=' | b'!' | b'<' | b'>'), b'=', ..] => (Some(Mark(*first)), 2),
            [b'=', ..] => (Some(Assigns), 1),
            [b'0'..=b'9', ..] => (Some(Number), word()),
            [first, ..] if is_in_name(first) => (Some(Name(&text[..word()])), word()),
            [first, ..] if !first.is_ascii_whitespace() => (Some(Mark(*first)), 1),
            _ => (None, 1),
        };
        tokens.extend(token);
        text = text.get(length..).unwrap_or_default();
    }
    tokens
}

/// The expression that these tokens start with. One in `MEMORY`, or a section's fill, has no semicolon.
fn expression<'a, 'b>(tokens: &'b [Token<'a>]) -> &'b [Token<'a>] {
    let (mut depth, mut after_operand) = (0, false);
    for (at, token) in tokens.iter().enumerate() {
        match token {
            Mark(b';' | b'{' | b'}') | Assigns => return &tokens[..at],
            Mark(b')' | b',') if depth == 0 => return &tokens[..at],
            Name(_) | Number if after_operand => return &tokens[..at],
            Mark(b'(') => depth += 1,
            Mark(b')') => depth -= 1,
            _ => {}
        }
        after_operand = matches!(token, Name(_) | Number | Mark(b')'));
    }
    tokens
}

/// What the assignments in a text ask for. That leaves out what the text assigns itself, or tests with `DEFINED`.
pub fn used(text: &[u8]) -> Vec<&[u8]> {
    let tokens = tokens(text);
    let mut not_asked: FxHashSet<&[u8]> = [&b"."[..], b"SIZEOF_HEADERS"].into_iter().collect();
    let mut used = Vec::new();
    for at in 0..tokens.len() {
        match &tokens[at..] {
            [Name(b"DEFINED"), Mark(b'('), Name(tested), ..] => _ = not_asked.insert(tested),
            [Name(assigned), Assigns, rest @ ..] => {
                not_asked.insert(assigned);
                used.extend(symbols_in(expression(rest)));
            }
            _ => {}
        }
    }
    used.retain(|name| not_asked.insert(name));
    used
}

fn symbols_in<'a>(mut expression: &[Token<'a>]) -> Vec<&'a [u8]> {
    let takes_no_symbol = |function: &[u8]| is_among(function, NOT_OF_SYMBOLS);
    let mut symbols = Vec::new();
    loop {
        expression = match expression {
            [] => return symbols,
            [Name(function), Mark(b'('), _, rest @ ..] if takes_no_symbol(function) => rest,
            [Name(_), Mark(b'('), rest @ ..] => rest,
            [Name(symbol), rest @ ..] => {
                symbols.push(*symbol);
                rest
            }
            [_, rest @ ..] => rest,
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_symbols_from_elsewhere_are_used() {
        let text = br#"hook=prof_init+4; /* x = no; */ PROVIDE(a = "b c");
            MEMORY { rom : ORIGIN = 0, LENGTH = 4K  ram : ORIGIN = 8K, LENGTH = 4K }
            SECTIONS { . = ALIGN(ADDR(.text) + SIZEOF_HEADERS, page); .text : { start = .; *(.text) } >rom =0x90
                .data : { size = start == 0 ? low : high; top = DEFINED(stack) ? stack : 0; } }"#;
        assert_eq!(super::used(text), [&b"prof_init"[..], b"b c", b"page", b"low", b"high"]);
    }
}
