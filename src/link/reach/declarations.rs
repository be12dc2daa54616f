//! How the build's own sources and headers declare a symbol that nothing defines. They are searched as text, and what
//! is found only explains.

use super::Reach;
use super::own_code::{Spelling, is_definition, is_word};
use super::own_files::{Language, language};
use crate::link::Link;
use crate::link::resolution::SymbolName;
use crate::text::{fields, symbol};
use bstr::ByteSlice;
use rustc_hash::FxHashMap;
use std::path::{Path, PathBuf};

const HEADERS: &[&str] = &["h", "hh", "hpp", "hxx", "H", "cuh"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// For a virtual table or type information.
    Class {
        has_qt_macro: bool,
    },
    StaticMember {
        is_constant: bool,
    },
    /// Defined in a source that instantiates nothing by name.
    Template,
    /// A member function of a class that is the build's own.
    Member,
    /// C++ gives a constant to its own file alone, unless it is `extern`.
    Constant,
    /// A source of the link has its definition, between preprocessor conditions.
    Conditional,
    /// C's `inline`, with neither `static` nor `extern`.
    Inline,
}

pub struct Declaration {
    pub file: PathBuf,
    pub form: Form,
}

/// For each place of a whole word, the text in front of it on its line, and all the text behind it.
fn places<'a>(text: &'a [u8], word: &'a str) -> impl Iterator<Item = (&'a [u8], &'a [u8])> {
    const LONGEST_LINE: usize = 1024;
    let around = text.find_iter(word).map(move |at| {
        let before = text[at.saturating_sub(LONGEST_LINE)..at].rsplit_str("\n").next().unwrap_or_default();
        (before, &text[at + word.len()..])
    });
    around.filter(|(before, after)| !before.last().is_some_and(is_word) && !after.first().is_some_and(is_word))
}

/// Whether the statement that this text ends in has the keyword.
fn has_keyword(before: &[u8], keyword: &str) -> bool {
    let statement = before.rsplit(|byte| b";{}".contains(byte)).next().unwrap_or_default();
    places(statement, keyword).next().is_some()
}

fn defines_class(text: &[u8], name: &str) -> bool {
    places(text, name).any(|(before, after)| {
        let next = fields(after).next().unwrap_or_default();
        (has_keyword(before, "class") || has_keyword(before, "struct"))
            && ["{", ":", "final"].iter().any(|start| next.starts_with_str(start))
    })
}

/// Whether this text ends inside an `#if`.
fn is_conditional(text: &[u8]) -> bool {
    let directives =
        || text.lines().filter_map(|line| line.trim_ascii_start().strip_prefix(b"#")).map(<[u8]>::trim_ascii_start);
    directives().filter(|it| it.starts_with(b"if")).count() > directives().filter(|it| it.starts_with(b"endif")).count()
}

fn form_in(text: &[u8], is_header: bool, spelling: &Spelling) -> Option<Form> {
    let (name, written) = (spelling.symbol, symbol(spelling.symbol));
    let mut uses = places(text, &spelling.identifier);
    let is_defined_at = |(before, after): &(&[u8], &[u8])| is_definition(Language::C, before, after);
    if name.starts_with(b"_ZTV") || name.starts_with(b"_ZTI") {
        defines_class(text, &spelling.identifier).then(|| Form::Class { has_qt_macro: text.contains_str("Q_OBJECT") })
    } else if !name.starts_with(b"_Z") {
        let (before, after) = uses.find(is_defined_at)?;
        let start = text.len() - after.len();
        if has_keyword(before, "static") || has_keyword(before, "extern") || has_keyword(before, "typedef") {
            None
        } else if has_keyword(before, "inline") {
            Some(Form::Inline)
        } else if is_header {
            None
        } else if is_conditional(&text[..start]) {
            Some(Form::Conditional)
        } else {
            (has_keyword(before, "const") && after.trim_ascii_start().starts_with(b"=")).then_some(Form::Constant)
        }
    } else if written.contains('(') && !written.split('(').next()?.contains('<') {
        let is_declared = |(_, after): &(&[u8], &[u8])| after.trim_ascii_start().starts_with(b"(");
        let is_in_class = spelling.scope.as_ref().is_some_and(|scope| defines_class(text, scope));
        let first = uses.find(|it| if is_in_class { is_declared(it) } else { is_defined_at(it) })?;
        if is_in_class {
            Some(Form::Member)
        } else {
            (!is_header && is_conditional(&text[..text.len() - first.1.len()])).then_some(Form::Conditional)
        }
    } else if !written.contains('(') {
        let (before, after) = uses.find(|(before, _)| has_keyword(before, "static"))?;
        let is_constant = after.trim_ascii_start().starts_with(b"=");
        (defines_class(text, spelling.scope.as_ref()?) && !has_keyword(before, "inline"))
            .then_some(Form::StaticMember { is_constant })
    } else {
        // `template class Grid<int>;` writes an instance out, and `template <…>` does not.
        let opens: Vec<_> =
            places(text, "template").map(|(_, after)| after.trim_ascii_start().starts_with(b"<")).collect();
        let is_template = written.split('(').next()?.contains('<') && !opens.is_empty() && !opens.contains(&false);
        let is_in_scope = spelling.scope.as_ref().is_none_or(|scope| text.contains_str(scope));
        (!is_header && is_template && is_in_scope && uses.any(|it| is_defined_at(&it))).then_some(Form::Template)
    }
}

fn has_a_source(header: &Path) -> bool {
    ["cc", "cpp", "cxx", "cu"].iter().any(|ending| header.with_extension(ending).exists())
}

impl Reach {
    pub fn declarations(&self, link: &Link, names: &[SymbolName]) -> FxHashMap<SymbolName, Declaration> {
        let spellings: Vec<_> =
            names.iter().map(|name| Spelling::of(name)).filter(|it| !it.identifier.is_empty()).collect();
        let mut found = FxHashMap::default();
        self.visit_own_files(link, |file: &Path| {
            let is_header = file.extension().is_some_and(|ending| HEADERS.iter().any(|it| ending == *it));
            if !is_header && language(file) != Some(Language::C) || !file.is_file() {
                return 0;
            }
            let text = std::fs::read(file).unwrap_or_default();
            for spelling in spellings.iter().filter(|it| text.contains_str(&it.identifier)) {
                // A header with no source beside it may be a library's.
                let is_own = |form: &Form| *form != Form::Member || !is_header || has_a_source(file);
                if let Some(form) = form_in(&text, is_header, spelling).filter(is_own) {
                    found.entry(spelling.symbol).or_insert_with(|| Declaration { file: file.into(), form });
                }
            }
            text.len()
        });
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_is_told_from_what_only_looks_like_it() {
        let class = Some(Form::Class { has_qt_macro: false });
        let rows = [
            ("_ZTVN2ns4GridE", "class API Grid : public Base {", class),
            ("_ZTI4Grid", "class Grid; Grid *make() {", None),
            ("_ZN4Grid4sizeE", "struct Grid { static int size; };", Some(Form::StaticMember { is_constant: false })),
            ("_ZN4Grid4sizeE", "struct Grid { static int a; int size; };", None),
            ("_ZN4GridIiE4sizeEv", "template <class T> int Grid<T>::size() {}", Some(Form::Template)),
            ("_ZN4GridIiE4sizeEv", "template <class T> int Grid<T>::size() {} template class Grid<int>;", None),
            ("_ZN4GridD1Ev", "struct Grid { ~Grid(); };", Some(Form::Member)),
            ("size", "const int size = 3;", Some(Form::Constant)),
            ("solve", "#ifdef MPI\nint solve(void) {}\n#endif", Some(Form::Conditional)),
            ("solve", "#ifdef MPI\n#endif\nint solve(void) {}", None),
            ("square", "inline int square(int x) {}", Some(Form::Inline)),
            ("square", "static inline int square(int x) {}", None),
        ];
        for (name, text, expected) in rows {
            assert_eq!(form_in(text.as_bytes(), false, &Spelling::of(name.as_bytes())), expected, "{text}");
        }
    }
}
