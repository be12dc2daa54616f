//! What a shared object or program tells the loader: its needs, its run path and its dynamic symbols.

mod binding;
mod localised;
mod startup;
mod versions;

pub use localised::Localised;

use crate::format::elf::{Elf, string};
use crate::format::symbols::{Binding, Symbol};
use goblin::elf::dynamic::*;
use goblin::elf::header::{EM_386, EM_AARCH64, EM_ARM, EM_PPC64, EM_RISCV, EM_X86_64};
use goblin::elf::program_header::{PF_W, PT_GNU_RELRO, PT_LOAD};
use goblin::elf::reloc::{R_386_COPY, R_AARCH64_COPY, R_ARM_COPY, R_RISCV_COPY, R_X86_64_COPY};
use goblin::elf::section_header::{SHF_ALLOC, SHN_ABS, SHT_DYNSYM, SHT_SYMTAB};
use goblin::elf::sym::STB_LOCAL;
use goblin::elf::symver::VersymSection;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::{Cell, OnceCell};

/// Symbols that linkers put into every shared object, and that belong to no library's interface.
const BOUNDARIES: &[&[u8]] = &[
    b"_init",
    b"_fini",
    b"_end",
    b"_edata",
    b"_etext",
    b"__bss_start",
    b"__bss_start__",
    b"__bss_end__",
    b"_bss_end__",
    b"__end__",
];

const R_PPC64_COPY: u32 = 19;
const MOST_SEARCHES: u8 = 8;

#[derive(Clone, Copy)]
pub struct Export {
    pub symbol: Symbol,
    pub address: u64,
    pub size: u64,
}

#[derive(Default)]
pub struct Symbols {
    /// What a link can bind to.
    pub exports: FxHashMap<&'static [u8], Export>,
    /// What only programs that were linked long ago can bind to: `name@OLD`.
    pub old_versions: FxHashSet<&'static [u8]>,
    pub imports: Vec<Symbol>,
    /// The imports that name a version.
    pub versioned_imports: FxHashSet<&'static [u8]>,
    /// The imported functions whose address a program takes to be that of its own PLT entry.
    pub addressed_imports: Vec<&'static [u8]>,
}

/// The symbols that a file's dynamic relocations name.
#[derive(Default)]
pub struct Relocated {
    /// Those that the file looks up at run time, so that another definition can take their place.
    pub looked_up: FxHashSet<&'static [u8]>,
    /// The variables that a program copies from a library.
    pub copied: FxHashSet<&'static [u8]>,
}

pub struct Dynamic {
    pub elf: Elf,
    pub soname: Option<&'static [u8]>,
    pub needed: Vec<&'static [u8]>,
    pub rpath: Option<&'static [u8]>,
    pub runpath: Option<&'static [u8]>,
    /// Linked with `-Bsymbolic`.
    pub symbolic: bool,
    /// Linked with `-z nodefaultlib`.
    pub no_default_folders: bool,
    searches: Cell<u8>,
    symbols: OnceCell<Symbols>,
    relocated: OnceCell<Relocated>,
    versioned: OnceCell<versions::Versioned>,
}

impl Dynamic {
    pub fn parse(bytes: &'static [u8]) -> Option<Dynamic> {
        let elf = Elf::parse(bytes).filter(|elf| !elf.segments.is_empty())?;
        let entries = elf.dynamic_entries();
        let values = |tag| entries.iter().filter(move |entry| entry.d_tag == tag).map(|entry| entry.d_val);
        let table = elf.dynamic_strings(&entries);
        let strings = |tag| values(tag).map(|offset| string(table.unwrap_or_default(), offset as usize));
        let has_flag = |tag, flag| values(tag).any(|flags| flags & flag != 0);
        Some(Dynamic {
            soname: strings(DT_SONAME).next(),
            needed: strings(DT_NEEDED).collect(),
            rpath: strings(DT_RPATH).next(),
            runpath: strings(DT_RUNPATH).next(),
            symbolic: values(DT_SYMBOLIC).next().is_some() || has_flag(DT_FLAGS, DF_SYMBOLIC),
            no_default_folders: has_flag(DT_FLAGS_1, DF_1_NODEFLIB),
            searches: Cell::new(0),
            symbols: OnceCell::new(),
            relocated: OnceCell::new(),
            versioned: OnceCell::new(),
            elf,
        })
    }

    pub fn symbols(&self) -> &Symbols {
        self.symbols.get_or_init(|| {
            let mut symbols = Symbols::default();
            let Some((table, names)) = self.elf.symbol_table(SHT_DYNSYM) else { return symbols };
            let versions = VersymSection::parse(self.elf.bytes, &self.elf.sections, self.elf.context).ok().flatten();
            symbols.exports.reserve(table.len());
            for (index, entry) in table.iter().enumerate().filter(|(_, entry)| entry.st_bind() != STB_LOCAL) {
                let symbol = Symbol::from_elf(&entry, names);
                let names_a_version = entry.st_shndx as u32 == SHN_ABS && entry.st_value == 0;
                let version = versions.as_ref().and_then(|versions| versions.get_at(index));
                if !symbol.is_defined() {
                    symbols.imports.push(symbol);
                    if version.is_some_and(|version| version.version() > 1) {
                        symbols.versioned_imports.insert(symbol.name);
                    }
                    if entry.st_value != 0 {
                        symbols.addressed_imports.push(symbol.name);
                    }
                } else if version.is_some_and(|version| version.is_hidden()) {
                    symbols.old_versions.insert(symbol.name);
                } else if !names_a_version && !BOUNDARIES.contains(&symbol.name) {
                    symbols
                        .exports
                        .insert(symbol.name, Export { symbol, address: entry.st_value, size: entry.st_size });
                }
            }
            symbols
        })
    }

    pub fn exports(&self, name: &[u8]) -> bool {
        !self.surely_lacks(name) && self.symbols().exports.contains_key(name)
    }

    /// For a few names, to search the strings costs less than to read the symbols.
    fn surely_lacks(&self, name: &[u8]) -> bool {
        if self.symbols.get().is_some() || self.searches.get() == MOST_SEARCHES {
            return false;
        }
        self.searches.set(self.searches.get() + 1);
        self.elf.symbol_table(SHT_DYNSYM).is_none_or(|(_, names)| memchr::memmem::find(names, name).is_none())
    }

    /// Whether the loader could bind a reference to `name` here.
    pub fn defines(&self, name: &[u8]) -> bool {
        self.exports(name) || self.symbols().old_versions.contains(name) || BOUNDARIES.contains(&name)
    }

    /// The symbols that must be defined somewhere for this file to load.
    pub fn wants(&self) -> impl Iterator<Item = &'static [u8]> {
        self.symbols().imports.iter().filter(|symbol| symbol.binding == Binding::Undefined).map(|symbol| symbol.name)
    }

    /// What an unstripped file defines and keeps to itself.
    pub fn private_names(&self) -> FxHashSet<&'static [u8]> {
        let Some((table, names)) = self.elf.symbol_table(SHT_SYMTAB) else { return FxHashSet::default() };
        let symbols = table.iter().map(|entry| Symbol::from_elf(&entry, names));
        symbols.filter(|symbol| symbol.is_defined() && !self.defines(symbol.name)).map(|symbol| symbol.name).collect()
    }

    pub fn relocated(&self) -> &Relocated {
        self.relocated.get_or_init(|| {
            let mut relocated = Relocated::default();
            let Some((table, names)) = self.elf.symbol_table(SHT_DYNSYM) else { return relocated };
            let copy = [
                (EM_X86_64, R_X86_64_COPY),
                (EM_AARCH64, R_AARCH64_COPY),
                (EM_386, R_386_COPY),
                (EM_ARM, R_ARM_COPY),
                (EM_PPC64, R_PPC64_COPY),
                (EM_RISCV, R_RISCV_COPY),
            ];
            let dynamic = self
                .elf
                .relocations()
                .filter(|(section, relocation)| section.sh_flags & u64::from(SHF_ALLOC) != 0 && relocation.r_sym != 0);
            for (_, relocation) in dynamic {
                let is_copy = copy.contains(&(self.elf.header.e_machine, relocation.r_type));
                let set = if is_copy { &mut relocated.copied } else { &mut relocated.looked_up };
                set.extend(table.get(relocation.r_sym).map(|entry| string(names, entry.st_name)));
            }
            relocated
        })
    }

    /// Whether the file has bytes for this address, so that a variable there need not start as zero.
    pub fn has_value_at(&self, address: u64) -> bool {
        !self.bytes_at(address).is_empty()
    }

    /// What the file has from this address to the end of its segment.
    pub fn bytes_at(&self, address: u64) -> &'static [u8] {
        for segment in &self.elf.segments {
            if segment.p_type == PT_LOAD && within(address, segment.p_vaddr, segment.p_filesz) {
                let inside = address - segment.p_vaddr;
                return self.elf.slice(segment.p_offset.saturating_add(inside), segment.p_filesz - inside);
            }
        }
        &[]
    }

    /// Whether the program can write to what the library has at this address.
    pub fn is_writable(&self, address: u64) -> bool {
        let covering = || self.elf.segments.iter().filter(|segment| within(address, segment.p_vaddr, segment.p_memsz));
        covering().any(|segment| segment.p_type == PT_LOAD && segment.p_flags & PF_W != 0)
            && !covering().any(|segment| segment.p_type == PT_GNU_RELRO)
    }
}

fn within(address: u64, start: u64, size: u64) -> bool {
    address.checked_sub(start).is_some_and(|inside| inside < size)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_segment_does_not_wrap_around_to_low_addresses() {
        assert!(super::within(u64::MAX, u64::MAX - 1, 8) && !super::within(1, u64::MAX - 1, 8));
    }
}
