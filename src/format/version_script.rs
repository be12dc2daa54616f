//! Version scripts: `NODE { global: a; b*; extern "C++" { … }; local: *; } PARENT;`.

use bstr::ByteSlice;

#[derive(Default, Debug, PartialEq, Eq)]
pub struct VersionScript<'a> {
    pub nodes: Vec<&'a [u8]>,
    /// The symbols that it exports by their exact C name.
    pub exported: Vec<&'a [u8]>,
}

/// Words, quoted strings and punctuation, without comments.
fn tokens(mut text: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        loop {
            text = text.trim_ascii_start();
            let end = if text.starts_with(b"/*") {
                "*/"
            } else if text.starts_with(b"#") {
                "\n"
            } else {
                break;
            };
            text = text[1..].split_once_str(end).map_or(&[], |(_, rest)| rest);
        }
        let length = match text.first()? {
            b'"' => text[1..].find_byte(b'"').map_or(text.len(), |length| length + 2),
            _ => text.find_byteset(b"{};:\" \t\r\n").unwrap_or(text.len()).max(1),
        };
        let token;
        (token, text) = text.split_at(length);
        Some(token)
    })
}

impl VersionScript<'_> {
    pub fn parse(text: &[u8]) -> VersionScript<'_> {
        let (mut script, mut depth, mut is_global, mut last) = (VersionScript::default(), 0usize, true, None::<&[u8]>);
        for token in tokens(text) {
            let word = last.take();
            match token {
                b"{" if depth == 0 => {
                    script.nodes.extend(word);
                    (depth, is_global) = (1, true);
                }
                b"{" => depth += 1,
                b"}" => depth = depth.saturating_sub(1),
                b":" if depth == 1 => is_global = word != Some(&b"local"[..]),
                b";" if depth == 1 && is_global => {
                    let exact = word.filter(|word| word.find_byteset(b"*?[").is_none());
                    script.exported.extend(exact.map(|word| word.trim_with(|letter| letter == '"')));
                }
                b";" | b":" => {}
                _ => last = Some(token),
            }
        }
        script
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_exact_global_c_names_are_exported() {
        let text = b"# a;\r\nV1 { b; /* c; */ \"d\"; e*; extern \"C++\" { ns::f; };\r\nlocal: g; };\nV2{global:h;}V1;";
        let expected = VersionScript { nodes: vec![b"V1", b"V2"], exported: vec![b"b", b"d", b"h"] };
        assert_eq!(VersionScript::parse(text), expected);
        assert_eq!(VersionScript::parse(b"} \" /*"), VersionScript::default());
    }
}
