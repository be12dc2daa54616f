//! The order in which each linker searches its libraries.

use super::resolver::Resolver;
use super::{Part, Role, Source, SymbolName};
use crate::format::dynamic::Export;
use crate::format::symbols::Binding;
use crate::host::linker::Family;
use rustc_hash::{FxHashMap, FxHashSet};

impl Resolver<'_> {
    /// GNU ld and gold start at the part with this number.
    pub fn search(&mut self, first: usize) {
        match self.rules.family {
            Family::Bfd | Family::Gold => self.search_in_order(first),
            Family::Lld => self.search_remembering(),
            Family::Mold => self.search_all_at_once(),
        }
    }

    /// GNU ld and gold: a library gives what is wanted by the time it is reached. A group is searched until
    /// that changes nothing.
    fn search_in_order(&mut self, first: usize) {
        let group = self.parts.get(first).and_then(|part| part.state.group);
        let before = self.parts[..first].iter().rev().take_while(|part| group.is_some() && part.state.group == group);
        let mut start = first - before.count();
        while start < self.parts.len() {
            let group = self.parts[start].state.group;
            let end = start
                + 1
                + self.parts[start + 1..]
                    .iter()
                    .take_while(|part| group.is_some() && part.state.group == group)
                    .count();
            // Each library, and how much of `pending` it has seen.
            let mut libraries = Vec::new();
            for part in start..end {
                if self.reach(part) {
                    if libraries.is_empty() {
                        let definitions = &self.done.definitions;
                        self.pending.retain(|name| !definitions.contains_key(name));
                    }
                    self.take_block_data(part);
                    libraries.push((part, self.serve(part, 0)));
                }
            }
            while libraries.iter().any(|(_, seen)| *seen < self.pending.len()) {
                libraries.iter_mut().for_each(|(part, seen)| *seen = self.serve(*part, *seen));
            }
            start = end;
        }
    }

    /// Offers a library the pending symbols from `seen` on, those that its own members add included.
    fn serve(&mut self, part: usize, mut seen: usize) -> usize {
        while let Some(&name) = self.pending.get(seen) {
            seen += 1;
            if self.offers(part, name) && self.is_open(name) && !self.is_passed_over(part, name) {
                self.take(part, name);
            }
        }
        seen
    }

    /// GNU ld keeps no `--as-needed` library for `-u` alone, nor for a call in bytecode, which may yet be optimised away.
    fn is_passed_over(&self, part: usize, name: SymbolName) -> bool {
        let Part { file, state, role } = self.parts[part];
        self.rules.family == Family::Bfd
            && role == Role::Itself
            && state.as_needed
            && file.is_some_and(|file| file.is_shared())
            && self.done.callers(name).all(|by| self.bytecode.contains_key(&by))
    }

    /// From 2.43 on, GNU ld takes a symbol back from a shared library once bytecode is compiled, if an archive
    /// between the first bytecode and that library offers it.
    pub fn reclaim_after_lto(&mut self, first_bytecode: Source) {
        if self.rules.family != Family::Bfd {
            return;
        }
        let libraries: Vec<_> = (0..self.parts.len()).filter(|&part| self.has_offers[part] == Some(true)).collect();
        while let Some((part, name)) = self.first_claim(&libraries, first_bytecode) {
            // An index may name a symbol that its member lacks.
            if self.rules.search.linker_release() < Some((2, 43)) || self.take(part, name).is_none() {
                return;
            }
            self.search(first_bytecode.part);
        }
    }

    /// The first archive after the bytecode that offers a symbol which objects now get from a later shared library.
    fn first_claim(&self, libraries: &[usize], first_bytecode: Source) -> Option<(usize, SymbolName)> {
        let mut claims = Vec::new();
        for (name, definition) in self.done.supplied() {
            if !self.is_plain_shared(definition.source.part) || self.has_only_shared_callers(name) {
                continue;
            }
            if let Some(&first) = libraries.iter().find(|&&part| self.offers(part, name))
                && first >= first_bytecode.part
                && !self.is_plain_shared(first)
            {
                claims.push((first, name));
            }
        }
        claims.into_iter().min()
    }

    /// Whether the part is a shared library that stands for no archive.
    fn is_plain_shared(&self, part: usize) -> bool {
        self.parts[part].role == Role::Itself && self.parts[part].file.is_some_and(|file| file.is_shared())
    }

    fn has_only_shared_callers(&self, name: SymbolName) -> bool {
        self.done.callers(name).next().is_some() && self.done.callers(name).all(|by| self.is_plain_shared(by.part))
    }

    /// GNU ld, mold, and lld 12 to 14 or under `--fortran-common` take the member that gives a common symbol its
    /// value. Where releases differ, the library counts as used: that can cost a mend, and gives no wrong program.
    fn take_block_data(&mut self, part: usize) {
        let Part { file: Some(file), role: Role::ForArchive, .. } = self.parts[part] else { return };
        let Some(library) = file.dynamic() else { return };
        if self.rules.family == Family::Gold {
            return;
        }
        let fills = |export: &&Export| {
            self.done.definitions.get(export.symbol.name).is_some_and(|it| it.symbol.binding == Binding::Common)
                && self.exported(Source { part, member: None }, library, export).is_block_data
        };
        let names: Vec<_> = library.symbols().exports.values().filter(fills).map(|it| it.symbol.name).collect();
        for name in names {
            self.done.want(name, None);
            self.take(part, name);
        }
    }

    /// lld: as GNU ld, but an archive that has been passed still serves what is wanted later.
    fn search_remembering(&mut self) {
        let (mut first_offer, mut seen) = (FxHashMap::<SymbolName, usize>::default(), 0);
        for part in 0..self.parts.len() {
            if self.reach(part) {
                let mut new = self.offered(part);
                new.retain(|name| {
                    *first_offer.entry(name).or_insert(part) == part && self.done.wanted.contains_key(name)
                });
                self.pending.extend(new);
                self.take_block_data(part);
            }
            while let Some(&name) = self.pending.get(seen) {
                seen += 1;
                if let Some(&part) = first_offer.get(name)
                    && self.is_open(name)
                {
                    self.take(part, name);
                }
            }
        }
    }

    /// mold: each symbol that no object defines is assigned to a library before any member is taken. The first
    /// strong offer wins, or else the first weak one.
    fn search_all_at_once(&mut self) {
        let mut best_offer = FxHashMap::<SymbolName, usize>::default();
        let libraries: Vec<_> = (0..self.parts.len()).filter(|&part| self.reach(part)).collect();
        let mut seen_files = FxHashSet::default();
        for &part in
            libraries.iter().filter(|&&part| self.parts[part].file.is_some_and(|file| seen_files.insert(file.id)))
        {
            for name in self.offered(part).into_iter().filter(|name| self.is_open(name)) {
                let best = best_offer.entry(name).or_insert(part);
                if *best != part && self.is_weak(*best, name) && !self.is_weak(part, name) {
                    *best = part;
                }
            }
        }
        let mut seen = 0;
        while seen < self.pending.len() {
            while let Some(&name) = self.pending.get(seen) {
                seen += 1;
                if let Some(&part) = best_offer.get(name) {
                    self.take(part, name);
                }
            }
            libraries.iter().for_each(|&part| self.take_block_data(part));
        }
    }

    fn is_weak(&self, part: usize, name: SymbolName) -> bool {
        self.parts[part].file.is_some_and(|file| file.offers_weakly(name))
    }
}
