//! Whether the build's own folders define a symbol. If they do, a library that has the same name is a namesake.
//!
//! Objects are not enough: a file that was forgotten is often not compiled either. Sources are searched as text,
//! since a false hit costs only a mend.

use super::Reach;
use super::own_files::{Language, language};
use crate::format::kind::Kind;
use crate::format::symbols;
use crate::host::disk::real;
use crate::link::Link;
use crate::link::phrase::source_of;
use crate::link::resolution::SymbolName;
use crate::text::fields;
use crate::text::{file_name, folder_of, path, symbol};
use aho_corasick::AhoCorasick;
use bstr::ByteSlice;
use rustc_hash::{FxHashMap, FxHashSet};
use std::fs;
use std::path::{Path, PathBuf};

/// How far a definition's parameters and qualifiers may reach.
const LONGEST_HEAD: usize = 4096;

#[derive(Default)]
pub struct OwnCode {
    /// For each symbol, the first file that defines it.
    pub definers: FxHashMap<SymbolName, PathBuf>,
    /// The folders hold more than is read, so no symbol is known to be missing from them.
    pub is_cut_short: bool,
}

/// A symbol as a source spells it.
pub(super) struct Spelling {
    pub symbol: SymbolName,
    pub identifier: String,
    /// Its class or namespace.
    pub scope: Option<String>,
}

/// `Grid::size()`, of `Grid<int>::size()`.
fn without_template_arguments(written: &str) -> String {
    let mut depth = 0usize;
    let is_outside = |letter: &char| {
        let was_inside = depth > 0;
        depth = (depth + usize::from(*letter == '<')).saturating_sub(usize::from(*letter == '>'));
        !was_inside && depth == 0
    };
    written.chars().filter(is_outside).collect()
}

impl Spelling {
    pub fn of(name: SymbolName) -> Spelling {
        let written = without_template_arguments(&symbol(name));
        let qualified = written.split(['(', '[']).next().unwrap_or_default().rsplit(' ').next().unwrap_or_default();
        let mut parts = qualified.rsplit("::");
        let last = parts.next().unwrap_or_default();
        let identifier = last.rsplit("_MOD_").next().unwrap_or(last).trim_end_matches('_');
        Spelling {
            symbol: name,
            identifier: if identifier.is_empty() { last } else { identifier }.into(),
            scope: parts.next().map(Into::into),
        }
    }
}

pub(super) fn is_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_'
}

/// Whether an identifier is being defined, going by the text in front of it on its line and the text after it.
pub(super) fn is_definition(language: Language, before: &[u8], after: &[u8]) -> bool {
    let after = &after[after.iter().take_while(|&&byte| byte == b'_').count()..];
    if before.last().is_some_and(is_word) || after.first().is_some_and(is_word) {
        return false;
    }
    if language == Language::Fortran {
        let words = before.to_ascii_lowercase();
        let keyword = fields(&words).next_back();
        return matches!(keyword, Some(b"subroutine" | b"function" | b"entry")) && !words.contains(&b'!');
    }
    let after = after[..after.len().min(LONGEST_HEAD)].trim_ascii_start();
    let is_top_level =
        before.first().is_none_or(is_word) && !before.contains_str("extern") && before.find_byteset(b"({=").is_none();
    if !after.starts_with(b"(") {
        return is_top_level && !before.is_empty() && after.first().is_some_and(|next| b"=;[".contains(next));
    }
    let mut depth = 0;
    let closes = |&byte: &u8| {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        depth == 0
    };
    let Some(end) = after.iter().position(closes) else { return false };
    let rest = after[end + 1..].trim_ascii_start();
    match rest.first() {
        Some(b'{') => true,
        Some(b':') => !before.contains(&b'?'),
        // `const`, `noexcept`, or the parameters of an old C function.
        Some(next) if is_word(next) => {
            is_top_level && !rest.starts_with(b"__") || rest.find_byteset(b"{;").is_some_and(|at| rest[at] == b'{')
        }
        _ => false,
    }
}

/// Whether a Fortran procedure's heading, which may go on for some lines, gives it a C name.
fn binds_to_c(after: &[u8]) -> bool {
    after[..after.len().min(LONGEST_HEAD)].to_ascii_lowercase().replace(" ", "").contains_str("bind(c")
}

struct Walk<'a> {
    reach: &'a Reach,
    spellings: Vec<Spelling>,
    identifiers: AhoCorasick,
    /// The file names of the sources that are compiled into the link.
    compiled: FxHashSet<&'static [u8]>,
    found: OwnCode,
}

impl Walk<'_> {
    fn read_source(&mut self, file: &Path, language: Language) -> usize {
        let text = fs::read(file).unwrap_or_default();
        for hit in self.identifiers.find_overlapping_iter(&text) {
            let spelling = &self.spellings[hit.pattern()];
            let from = hit.start().saturating_sub(LONGEST_HEAD);
            let before = text[from..hit.start()].rsplit_str("\n").next().unwrap_or_default();
            let is_spelled_so = match language {
                Language::C => text[hit.range()] == *spelling.identifier.as_bytes(),
                Language::Fortran => {
                    spelling.symbol.ends_with(b"_")
                        || spelling.symbol.contains_str("_MOD_")
                        || binds_to_c(&text[hit.end()..])
                }
            };
            if is_spelled_so
                && !self.found.definers.contains_key(spelling.symbol)
                && is_definition(language, before, &text[hit.end()..])
                && spelling.scope.as_ref().is_none_or(|scope| text.contains_str(scope))
            {
                self.found.definers.insert(spelling.symbol, file.into());
            }
        }
        text.len()
    }

    fn read_compiled(&mut self, path: &Path) {
        let Some(file) = self.reach.search.disk.file(path) else { return };
        let defined: FxHashSet<_> = match file.kind() {
            Kind::Object => {
                symbols::of_object(file.bytes()).iter().filter(|it| it.is_defined()).map(|it| it.name).collect()
            }
            _ => FxHashSet::default(),
        };
        for name in self.spellings.iter().map(|it| it.symbol).filter(|name| defined.contains(name) || file.offers(name))
        {
            self.found.definers.entry(name).or_insert_with(|| path.into());
        }
    }

    fn read(&mut self, file: &Path, within_reach: &FxHashSet<PathBuf>) -> usize {
        let name = file_name(file);
        let is_object = name.ends_with(b".o") || name.ends_with(b".obj");
        match language(file) {
            Some(language) if !self.compiled.contains(name) && file.is_file() => {
                return self.read_source(file, language);
            }
            None if is_object || name.ends_with(b".a") && !within_reach.contains(folder_of(file)) => {
                self.read_compiled(file)
            }
            _ => {}
        }
        0
    }
}

impl Reach {
    pub fn own_code(&self, link: &Link, names: &[SymbolName]) -> OwnCode {
        let spellings: Vec<_> =
            names.iter().map(|name| Spelling::of(name)).filter(|it| !it.identifier.is_empty()).collect();
        let identifiers =
            AhoCorasick::builder().ascii_case_insensitive(true).build(spellings.iter().map(|it| &it.identifier));
        let Ok(identifiers) = identifiers else { return OwnCode { is_cut_short: true, ..OwnCode::default() } };
        let sources = link.resolution().loaded.iter().filter_map(|loaded| source_of(loaded.bytes));
        let compiled = sources.map(|source| file_name(path(source))).collect();
        let mut walk = Walk { reach: self, spellings, identifiers, compiled, found: OwnCode::default() };
        let within_reach = self.folders().iter().map(|folder| real(&folder.path)).collect();
        walk.found.is_cut_short = self.visit_own_files(link, |file| walk.read(file, &within_reach));
        walk.found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn definitions_are_told_from_calls_and_declarations() {
        let is = |language, text: &str| {
            let (before, after) = text.split_once("solve").unwrap();
            is_definition(language, before.as_bytes(), after.as_bytes())
        };
        for text in [
            "int solve(void)\r\n{",
            "solve(f(1)) {",
            "A::solve() : n(1) {",
            "  int solve() const {",
            "int solve(a) int a; {",
            "double solve[3];",
            "void solve_(int *n) {",
        ] {
            assert!(is(Language::C, text), "{text}");
        }
        for text in [
            "int solve(void);",
            "  if (solve(1)) {",
            "  x = a ? solve() : 0;",
            "int resolve() {",
            "int solver() {",
            "extern int solve;",
        ] {
            assert!(!is(Language::C, text), "{text}");
        }
        assert!(is(Language::Fortran, "      REAL FUNCTION solve(X)") && !is(Language::Fortran, "call solve(x)"));
    }

    #[test]
    fn a_symbol_is_spelled_as_in_its_source() {
        for (name, identifier) in
            [("second_", "second"), ("__grid_MOD_refine", "refine"), ("_ZN6motion4LineC1Ev", "Line")]
        {
            assert_eq!(Spelling::of(name.as_bytes()).identifier, identifier);
        }
    }
}
