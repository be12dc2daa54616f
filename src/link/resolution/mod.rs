//! Which file supplies each symbol, worked out as the linker would, but without linking.
//!
//! This answers what a second link cannot: whether a library is used at all, since the link also works
//! without one that overrides `rand`; and who wins a symbol that several libraries define.

mod callers;
#[cfg(test)]
pub mod fixture;
mod order;
mod resolver;
#[cfg(test)]
mod tests;

use crate::command::linker::State;
use crate::format::archive::MemberId;
use crate::format::symbols::Symbol;
use crate::host::disk::FileRef;
use crate::host::linker::Family;
use crate::link::search::Search;
use callers::{Call, Callers};
use rustc_hash::{FxHashMap, FxHashSet};

pub type SymbolName = &'static [u8];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Itself,
    /// A shared object in the place of an archive. Its first wanted symbol brings in all of it.
    ForArchive,
    /// The same for the C library's family, whose archives have a member for each function.
    ForFineArchive,
}

/// An input, as it takes part in symbol resolution.
#[derive(Clone, Copy)]
pub struct Part {
    pub file: Option<FileRef>,
    pub state: State,
    pub role: Role,
}

pub struct Rules<'a> {
    pub family: Family,
    /// To ask the linker for its release, where that matters.
    pub search: &'a Search,
    /// Wanted from the start, as by `-u`.
    pub roots: Vec<SymbolName>,
    pub wrapped: FxHashSet<SymbolName>,
    /// What LTO bytecode calls beyond its symbol table.
    pub bytecode_wants: Vec<SymbolName>,
    /// Whether the search that follows LTO may also serve what the first one left undefined.
    pub trusts_second_search: bool,
}

/// An object that is in the link: a whole part, or one member of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Source {
    pub part: usize,
    pub member: Option<MemberId>,
}

#[derive(Clone, Copy)]
pub struct Definition {
    pub source: Source,
    pub symbol: Symbol,
    /// Whether it is a shared object's.
    pub shared: bool,
    /// Whether it is a stand-in's variable whose value a common symbol would take, as from Fortran's BLOCK DATA.
    pub is_block_data: bool,
}

pub struct Loaded {
    pub source: Source,
    /// A member's name, or else the file's.
    pub name: &'static [u8],
    pub bytes: &'static [u8],
    /// The symbol that it was taken for. `None` if it is linked in any case.
    pub reason: Option<SymbolName>,
}

#[derive(Default)]
pub struct Resolution {
    pub definitions: FxHashMap<SymbolName, Definition>,
    /// Each symbol that something needs. [`Resolution::callers`] says what does.
    pub wanted: FxHashMap<SymbolName, Callers>,
    calls: Vec<Call>,
    /// In the order of loading.
    pub loaded: Vec<Loaded>,
    /// The weak and common definitions of objects that lost to a stand-in's.
    pub beaten: Vec<Definition>,
    pub has_bytecode: bool,
    used: Vec<bool>,
}

impl Resolution {
    pub fn of(parts: &[Part], rules: &Rules) -> Resolution {
        resolver::resolve(parts, rules)
    }

    /// Whether the part gives the link anything.
    pub fn uses(&self, part: usize) -> bool {
        self.used[part]
    }

    /// What is needed and defined nowhere, each with what needed it first. Symbols that the linker defines
    /// itself, such as `_end`, are among them.
    pub fn unresolved(&self) -> impl Iterator<Item = (SymbolName, Source)> {
        self.wanted
            .iter()
            .filter(|(name, _)| !self.definitions.contains_key(*name))
            .filter_map(|(name, callers)| Some((*name, callers.first()?)))
    }

    /// The wanted symbols, each with its definition.
    pub fn supplied(&self) -> impl Iterator<Item = (SymbolName, &Definition)> {
        self.wanted.keys().filter_map(|name| Some((*name, self.definitions.get(name)?)))
    }
}
