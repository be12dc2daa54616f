//! `--gc-sections` drops each section that nothing reaches, and its references with it. This follows the
//! relocations from the same roots. Where it cannot tell, it takes a section for dead, and so for no cause.

use super::LinkAnalysis;
use crate::format::elf::{Elf, string};
use crate::format::symbols::{self, Binding, Visibility};
use crate::host::linker::Family;
use crate::link::resolution::{Loaded, Source, SymbolName};
use goblin::elf::section_header::*;
use goblin::elf::sym::STB_LOCAL;
use goblin::elf::{RelocSection, Symtab};
use rustc_hash::{FxHashMap, FxHashSet};

/// How many relocations are followed.
const MOST_RELOCATIONS: usize = 4_000_000;
const SHF_GNU_RETAIN: u64 = 0x20_0000;

struct Object {
    elf: Elf,
    table: Symtab<'static>,
    names: &'static [u8],
    /// For each section that is not yet reached, the one that lists its relocations.
    relocations: FxHashMap<usize, usize>,
    /// The routines that its unwind table names, such as `__gxx_personality_v0`. Any live code is taken to use them.
    personalities: Vec<SymbolName>,
}

impl Object {
    fn parse(bytes: &'static [u8]) -> Option<Object> {
        let elf = Elf::parse(bytes)?;
        let (table, names) = elf.symbol_table(SHT_SYMTAB)?;
        let lists = elf.sections.iter().enumerate().filter(|(_, list)| matches!(list.sh_type, SHT_REL | SHT_RELA));
        let relocations = lists.map(|(index, list)| (list.sh_info as usize, index)).collect();
        let wanted = table.iter().filter(|entry| entry.st_shndx == 0).map(|entry| string(names, entry.st_name));
        let personalities = wanted.filter(|name| name.ends_with(b"_personality_v0")).collect();
        Some(Object { elf, table, names, relocations, personalities })
    }

    fn is_kept(&self, section: &SectionHeader) -> bool {
        matches!(section.sh_type, SHT_INIT_ARRAY | SHT_FINI_ARRAY | SHT_PREINIT_ARRAY)
            || section.sh_flags & SHF_GNU_RETAIN != 0
            || matches!(self.elf.name(section), b".init" | b".fini" | b".ctors" | b".dtors")
    }
}

enum Reached {
    Symbol(SymbolName),
    Section(Source, usize),
}

/// The undefined symbols that live sections refer to.
pub fn undefined(analysis: &LinkAnalysis) -> FxHashSet<SymbolName> {
    let mut pending: Vec<_> =
        analysis.link.rules().roots.into_iter().chain([&b"_start"[..]]).map(Reached::Symbol).collect();
    let libraries = analysis.resolution.loaded.iter().filter_map(|loaded| analysis.holder(loaded).dynamic());
    pending.extend(libraries.flat_map(|library| library.wants()).map(Reached::Symbol));
    let (mut objects, mut places) = (FxHashMap::default(), FxHashMap::default());
    for loaded in analysis.objects() {
        if analysis.resolution.has_bytecode && symbols::is_bytecode(loaded.bytes) {
            pending.extend(references(loaded).map(Reached::Symbol));
        } else if let Some(mut object) = Object::parse(loaded.bytes) {
            // lld keeps those of dead code too.
            if analysis.link.family == Family::Lld {
                pending.extend(object.personalities.drain(..).map(Reached::Symbol));
            }
            let globals = object.table.iter().filter(|entry| entry.st_bind() != STB_LOCAL && entry.st_shndx != 0);
            for entry in globals {
                let name = symbols::without_default_version(string(object.names, entry.st_name));
                if let Some(own) = analysis.resolution.definitions.get(name).filter(|it| it.source == loaded.source) {
                    places.insert(name, (loaded.source, entry.st_shndx));
                    let is_exported = analysis.strictness.exports_all && own.symbol.visibility != Visibility::Hidden;
                    pending.extend(is_exported.then_some(Reached::Section(loaded.source, entry.st_shndx)));
                }
            }
            let kept = object.elf.sections.iter().enumerate().filter(|(_, section)| object.is_kept(section));
            pending.extend(kept.map(|(index, _)| Reached::Section(loaded.source, index)));
            objects.insert(loaded.source, object);
        }
    }
    let (mut undefined, mut followed) = (FxHashSet::default(), 0);
    let needed: FxHashSet<_> = analysis.needs.iter().map(|need| need.name).collect();
    while followed < MOST_RELOCATIONS
        && let Some(reached) = pending.pop()
    {
        match reached {
            Reached::Symbol(name) => match places.remove(name) {
                Some((source, section)) => pending.push(Reached::Section(source, section)),
                None => undefined.extend(needed.get(name)),
            },
            Reached::Section(source, section) => {
                let before = pending.len();
                objects.get_mut(&source).and_then(|object| follow(object, source, section, &mut pending));
                followed += pending.len() - before;
            }
        }
    }
    undefined
}

fn follow(object: &mut Object, source: Source, section: usize, pending: &mut Vec<Reached>) -> Option<()> {
    pending.extend(object.personalities.drain(..).map(Reached::Symbol));
    let list = &object.elf.sections[object.relocations.remove(&section)?];
    let data = object.elf.data(list);
    let relocations = RelocSection::parse(data, 0, data.len(), list.sh_type == SHT_RELA, object.elf.context).ok()?;
    pending.extend(relocations.iter().filter_map(|relocation| object.table.get(relocation.r_sym)).map(|entry| {
        if entry.st_bind() == STB_LOCAL {
            Reached::Section(source, entry.st_shndx)
        } else {
            Reached::Symbol(string(object.names, entry.st_name))
        }
    }));
    Some(())
}

fn references(loaded: &Loaded) -> impl Iterator<Item = SymbolName> {
    symbols::of_object(loaded.bytes).into_iter().filter(|it| it.binding == Binding::Undefined).map(|it| it.name)
}

/// Whether a strong definition gives way to another all the same: it is in a COMDAT group, or is only a number.
pub fn is_mergeable(object: &'static [u8], name: &[u8]) -> bool {
    let Some(elf) = Elf::parse(object) else { return false };
    let Some((table, names)) = elf.symbol_table(SHT_SYMTAB) else { return false };
    table.iter().find(|entry| entry.st_bind() != STB_LOCAL && string(names, entry.st_name) == name).is_some_and(|it| {
        elf.sections.get(it.st_shndx).is_none_or(|section| {
            section.sh_flags & u64::from(SHF_GROUP) != 0 || elf.name(section).starts_with(b".gnu.linkonce.")
        })
    })
}
