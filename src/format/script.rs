//! Linker scripts. Any input that is no object or archive is read as one, and that is how `libc.so` and
//! `libm.a` name their real files. Only the commands that bring in files or symbols are understood.

pub mod assignments;

use crate::text::is_among;
use std::ops::Range;

/// Commands that may stand at the top level, from the "Scripts" chapter of GNU ld's manual.
const WITH_BRACKETS: &str = "ASSERT ENTRY EXTERN GROUP HIDDEN INPUT LD_FEATURE NOCROSSREFS NOCROSSREFS_TO OUTPUT \
    OUTPUT_ARCH OUTPUT_FORMAT PROVIDE PROVIDE_HIDDEN REGION_ALIAS SEARCH_DIR STARTUP TARGET";
const WITH_BRACES: &str = "MEMORY OVERWRITE_SECTIONS PHDRS SECTIONS VERSION";
const ALONE: &str = "FORCE_COMMON_ALLOCATION FORCE_GROUP_ALLOCATION INHIBIT_COMMON_ALLOCATION";

#[derive(Debug, PartialEq, Eq)]
pub struct Named {
    /// A path, or `-lNAME`.
    pub name: &'static [u8],
    pub as_needed: bool,
    pub in_group: bool,
}

#[derive(Debug, Default)]
pub struct Script {
    pub inputs: Vec<Named>,
    /// The object that `STARTUP` puts in front of all inputs.
    pub startup: Vec<&'static [u8]>,
    pub includes: Vec<&'static [u8]>,
    /// What is included inside `SECTIONS` and the like, and so is no script by itself.
    pub inner_includes: Vec<&'static [u8]>,
    pub search_folders: Vec<&'static [u8]>,
    /// Symbols that `EXTERN`, `ENTRY` and assignments ask for.
    pub roots: Vec<&'static [u8]>,
    /// Where the `INPUT` and `GROUP` commands are.
    pub input_commands: Vec<Range<usize>>,
    /// Where the assignments at the top level are, each with its semicolon.
    pub assignments: Vec<Range<usize>>,
    /// Whether it does more than name files and the output's format.
    pub does_more: bool,
    /// Why no linker reads it, though it is plain what was meant.
    pub flaw: Option<&'static str>,
}

struct Tokens {
    text: &'static [u8],
    at: usize,
    /// In `INPUT` and `GROUP`, a comma or `/*` that follows a name with no space is part of the name.
    in_file_list: bool,
}

impl Tokens {
    fn skip_space(&mut self) {
        loop {
            let rest = &self.text[self.at..];
            let end_of = |mark: &[u8], from: usize| {
                memchr::memmem::find(&rest[from..], mark).map_or(rest.len(), |at| from + at + mark.len())
            };
            self.at += match rest {
                [b'/', b'*', ..] => end_of(b"*/", 2),
                [b'#', ..] => end_of(b"\n", 1),
                [0xef, 0xbb, 0xbf, ..] => 3,
                [byte, ..] if byte.is_ascii_whitespace() => 1,
                _ => return,
            };
        }
    }

    /// The tokens up to the bracket that matches the next one.
    fn enclosed(&mut self, open: &[u8], close: &[u8]) -> Option<Vec<&'static [u8]>> {
        self.next().filter(|token| *token == open)?;
        let (mut inside, mut depth) = (Vec::new(), 1);
        loop {
            let token = self.next()?;
            depth += i32::from(token == open) - i32::from(token == close);
            if depth == 0 {
                return Some(inside);
            }
            inside.push(token);
        }
    }
}

impl Iterator for Tokens {
    type Item = &'static [u8];

    /// A quoted token keeps its quotes.
    fn next(&mut self) -> Option<&'static [u8]> {
        self.skip_space();
        let rest = &self.text[self.at..];
        let is_mark = |byte: &u8| byte.is_ascii_whitespace() || b"(){};\"".contains(byte);
        let ends_a_word = |rest: &[u8]| !self.in_file_list && (rest.starts_with(b",") || rest.starts_with(b"/*"));
        let length = match rest.first()? {
            b'"' => memchr::memchr(b'"', &rest[1..]).map_or(rest.len(), |end| end + 2),
            first if is_mark(first) || *first == b',' => 1,
            _ => (1..rest.len()).find(|&at| is_mark(&rest[at]) || ends_a_word(&rest[at..])).unwrap_or(rest.len()),
        };
        self.at += length;
        Some(&rest[..length])
    }
}

fn unquoted(token: &'static [u8]) -> &'static [u8] {
    token.strip_prefix(b"\"").and_then(|rest| rest.strip_suffix(b"\"")).unwrap_or(token)
}

impl Script {
    /// `None` for text that is no script.
    pub fn parse(text: &'static [u8]) -> Option<Script> {
        let (mut script, mut tokens) = (Script::default(), Tokens { text, at: 0, in_file_list: false });
        script.flaw =
            text.starts_with("\u{feff}".as_bytes()).then_some("starts with a byte-order mark. Save it without one");
        while let Some(command) = tokens.next() {
            let start = tokens.at - command.len();
            let is_in = |list: &str| is_among(command, list);
            script.does_more |= !matches!(command, b";" | b"INPUT" | b"GROUP" | b"OUTPUT_FORMAT" | b"OUTPUT_ARCH");
            tokens.in_file_list = matches!(command, b"INPUT" | b"GROUP");
            match command {
                b";" => {}
                b"INCLUDE" => script.includes.push(unquoted(tokens.next()?)),
                b"INSERT" => _ = tokens.nth(1)?,
                b"INPUT" | b"GROUP" => {
                    script.add_inputs(tokens.enclosed(b"(", b")")?, command == b"GROUP");
                    tokens.in_file_list = false;
                    script.input_commands.push(start..tokens.at);
                }
                _ if is_in(WITH_BRACKETS) => {
                    let values = tokens.enclosed(b"(", b")")?.into_iter().filter(|token| *token != b",").map(unquoted);
                    match command {
                        b"SEARCH_DIR" => script.search_folders.extend(values),
                        b"STARTUP" => script.startup.extend(values),
                        b"ENTRY" | b"EXTERN" => script.roots.extend(values),
                        _ => {}
                    }
                }
                _ if is_in(WITH_BRACES) => {
                    let inside = tokens.enclosed(b"{", b"}")?;
                    let includes = inside.windows(2).filter(|pair| pair[0] == b"INCLUDE");
                    script.inner_includes.extend(includes.map(|pair| unquoted(pair[1])));
                }
                _ if is_in(ALONE) => {}
                _ => {
                    // An assignment, up to its semicolon.
                    if !command.contains(&b'=') && !tokens.next()?.iter().take(3).any(|&byte| byte == b'=') {
                        return None;
                    }
                    tokens.find(|token| *token == b";")?;
                    script.assignments.push(start..tokens.at);
                }
            }
        }
        if script.does_more {
            script.roots.extend(assignments::used(text));
        }
        Some(script)
    }

    fn add_inputs(&mut self, tokens: Vec<&'static [u8]>, in_group: bool) {
        let mut depth = 0;
        for token in tokens {
            if !token.is_ascii() && !token.starts_with(b"\"") {
                self.flaw = Some("names a file with letters outside ASCII. Put that name in double quotes");
            }
            match token {
                b"(" => depth += 1,
                b")" => depth -= 1,
                b"," | b"AS_NEEDED" => {}
                name => self.inputs.push(Named { name: unquoted(name), as_needed: depth > 0, in_group }),
            }
        }
    }

    /// The script's text without the commands that name inputs.
    pub fn remainder(&self, text: &[u8]) -> Vec<u8> {
        let mut rest = text.to_vec();
        self.input_commands.iter().for_each(|command| rest[command.clone()].fill(b' '));
        rest
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn glibcs_script_names_its_files() {
        let script = Script::parse(
            b"/* GNU ld */\r\nOUTPUT_FORMAT(elf64-x86-64)\r\nGROUP ( /lib/libc.so.6 , \"a b.a\" AS_NEEDED ( -lx ) )",
        )
        .unwrap();
        let inputs: Vec<_> = script.inputs.iter().map(|input| (input.name, input.as_needed)).collect();
        assert_eq!(inputs, [(&b"/lib/libc.so.6"[..], false), (b"a b.a", false), (b"-lx", true)]);
        assert!(!script.does_more);
    }

    #[test]
    fn prose_is_no_script() {
        for text in ["The static build is not part of this edition.", "libx.so.1", "INPUT(libx.a", "<html>404</html>"] {
            assert!(Script::parse(text.as_bytes()).is_none(), "{text}");
        }
    }
}
