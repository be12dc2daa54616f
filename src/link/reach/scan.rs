//! Which of some symbols a library defines. Most define none, and a search of their string table shows that without
//! reading a symbol.

use crate::format::elf::Elf;
use crate::host::disk::FileRef;
use crate::host::parallel;
use crate::link::resolution::SymbolName;
use aho_corasick::AhoCorasick;

pub struct Finder<'a> {
    names: &'a [SymbolName],
    strings: AhoCorasick,
}

impl<'a> Finder<'a> {
    /// `None` if there is nothing to find.
    pub fn of(names: &'a [SymbolName]) -> Option<Finder<'a>> {
        names.first()?;
        let strings = AhoCorasick::new(names.iter().map(|name| [name, &b"\0"[..]].concat())).ok()?;
        Some(Finder { names, strings })
    }

    /// For each library, the names that it defines.
    pub fn defined_in(&self, libraries: &[FileRef]) -> Vec<Vec<SymbolName>> {
        let contents: Vec<_> = libraries.iter().map(|library| library.bytes()).collect();
        let mut found = parallel::map(&contents, |bytes| self.spelled_in(bytes));
        for (names, library) in found.iter_mut().zip(libraries) {
            names.retain(|name| library.offers(name));
        }
        found
    }

    fn spelled_in(&self, library: &'static [u8]) -> Vec<SymbolName> {
        let mut names: Vec<_> = match string_table(library) {
            Some(table) if !self.strings.is_match(table) => return Vec::new(),
            Some(table) => self.strings.find_overlapping_iter(table).map(|hit| self.names[hit.pattern()]).collect(),
            None => self.names.to_vec(),
        };
        names.sort_unstable();
        names.dedup();
        names
    }
}

/// A shared object's dynamic strings, or an archive's index, which is its first member and is named `/`.
fn string_table(bytes: &'static [u8]) -> Option<&'static [u8]> {
    if let Some(elf) = Elf::parse_segments(bytes) {
        return elf.dynamic_strings(&elf.dynamic_entries());
    }
    let (header, rest) = bytes.get(8..)?.split_at_checked(60)?;
    if !header.starts_with(b"/ ") {
        return None;
    }
    rest.get(..takeover::strings::number(header[48..58].trim_ascii())?.try_into().ok()?)
}
