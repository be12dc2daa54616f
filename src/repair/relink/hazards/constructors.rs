//! A shared library's constructors run before all of the program's. Those of an archive run in the order of the line,
//! after any that has a priority.

use super::wrap::ALLOCATORS;
use super::{Judged, StandIn, is_bytecode};
use crate::fault::Reason;
use crate::format::elf::{Elf, string};
use crate::format::symbols;
use crate::link::resolution::{Loaded, Source};
use crate::link::runtime::is_in_every_link;
use crate::repair::relink::objection::Objection;
use crate::text::{is_among, symbol};
use goblin::elf::section_header::{SHF_WRITE, SHN_LORESERVE, SHN_UNDEF, SHT_SYMTAB};
use goblin::elf::sym::{STB_LOCAL, STT_OBJECT, STT_TLS};
use rustc_hash::{FxHashMap, FxHashSet};

/// Priorities up to this one are the compiler's, for sanitizers and coverage.
const LAST_RESERVED_PRIORITY: u32 = 100;

/// The library's constructor may call into the program, before the constructor that used to set that code up.
pub(super) fn early_call(judged: &Judged) -> Option<Objection> {
    for library in judged.stand_ins.iter().filter(|library| library.dynamic.has_constructor()) {
        let mut calls = Calls::new(judged, *library);
        for import in &library.dynamic.symbols().imports {
            if let Some(object) = calls.first_unready(import.name) {
                let why = format!(
                    "it uses {}, and its constructor would run before the one in {} that may set that up",
                    symbol(import.name),
                    judged.name_of(object)
                );
                return Some(Objection::new(Reason::ConstructorOrder, library.file, why));
            }
        }
    }
    None
}

/// A walk from a library's imports through the objects that define them, and those that these call.
struct Calls<'a> {
    judged: &'a Judged<'a>,
    library: StandIn,
    numbers: FxHashMap<Source, usize>,
    /// The library's own number among the loaded files.
    own: Option<usize>,
    seen: FxHashSet<usize>,
}

impl<'a> Calls<'a> {
    fn new(judged: &'a Judged, library: StandIn) -> Calls<'a> {
        let layout = judged.layout;
        let loaded = &layout.resolution.loaded;
        let is_library = |it: &Loaded| {
            layout.form_of(&layout.places[it.source.part]).is_some_and(|form| form.file.id == library.file.id)
        };
        let numbers = loaded.iter().enumerate().map(|(number, it)| (it.source, number)).collect();
        Calls { judged, library, numbers, own: loaded.iter().position(is_library), seen: FxHashSet::default() }
    }

    /// A file that `name` leads to, and whose constructor ran before the library's in the static link only.
    fn first_unready(&mut self, name: &'static [u8]) -> Option<&'a Loaded> {
        let resolution = &self.judged.layout.resolution;
        let mut names = vec![name];
        while let Some(name) = names.pop() {
            let Some(&number) = resolution.definitions.get(name).and_then(|it| self.numbers.get(&it.source)) else {
                continue;
            };
            let object = &resolution.loaded[number];
            let is_programs = self.judged.is_programs(object.source.part);
            if self.seen.contains(&number)
                || is_of_an_allocator(name, object, self.judged)
                || is_programs && is_stateless(name, object)
            {
                continue;
            }
            self.seen.insert(number);
            if !is_programs {
                if self.ran_first(number) && self.is_unordered_library(object) {
                    return Some(object);
                }
            } else if self.ran_first(number) && has_constructor(object) {
                return Some(object);
            } else {
                names.extend(symbols::of_object(object.bytes).iter().filter(|it| !it.is_defined()).map(|it| it.name));
            }
        }
        None
    }

    /// lld runs constructors in the order of loading, and mold in that of the line.
    fn ran_first(&self, number: usize) -> bool {
        let loaded = &self.judged.layout.resolution.loaded;
        self.own.is_none_or(|own| number < own || loaded[number].source.part < loaded[own].source.part)
    }

    /// Whether it is another stand-in with a constructor, which the loader is not told to start first.
    fn is_unordered_library(&self, other: &Loaded) -> bool {
        let layout = self.judged.layout;
        let Some(form) = layout.form_of(&layout.places[other.source.part]) else { return false };
        let Some(other) = self.judged.stand_ins.iter().find(|it| it.file.id == form.file.id) else { return false };
        other.file.id != self.library.file.id
            && other.dynamic.has_constructor()
            && !self.judged.closure.loaded_by([self.library.file]).contains(other.file.needed_name())
    }
}

/// An allocator's library is written to be called before its constructor, as the C library itself does.
fn is_of_an_allocator(name: &[u8], definer: &Loaded, judged: &Judged) -> bool {
    let is_library = definer.source.member.is_some() || !judged.is_programs(definer.source.part);
    let is_operator = [b"_Znw", b"_Zna", b"_Zdl", b"_Zda"].iter().any(|start| name.starts_with(*start));
    is_library && (is_operator || is_among(name, ALLOCATORS))
}

/// Whether the symbol's section leads only to code and constants of its own object, so that no constructor sets it up.
fn is_stateless(name: &[u8], object: &Loaded) -> bool {
    let Some(elf) = Elf::parse(object.bytes) else { return false };
    let Some((table, names)) = elf.symbol_table(SHT_SYMTAB) else { return false };
    let Some(start) = table.iter().find(|it| it.st_bind() != STB_LOCAL && string(names, it.st_name) == name) else {
        return false;
    };
    let mut targets = FxHashMap::<usize, Vec<usize>>::default();
    for (listing, relocation) in elf.relocations() {
        let target = table.get(relocation.r_sym).map_or(0, |it| it.st_shndx);
        targets.entry(listing.sh_info as usize).or_default().push(target);
    }
    let mut unread = vec![start.st_shndx];
    while let Some(index) = unread.pop() {
        let is_constant = elf.sections.get(index).is_some_and(|section| section.sh_flags & u64::from(SHF_WRITE) == 0);
        // An undefined or common symbol has no section.
        if index == SHN_UNDEF as usize || index >= SHN_LORESERVE as usize || !is_constant {
            return false;
        }
        unread.extend(targets.remove(&index).unwrap_or_default());
    }
    true
}

/// Bytecode does not show its constructors, so it is taken to have one.
fn has_constructor(object: &Loaded) -> bool {
    let Some(elf) = Elf::parse(object.bytes) else { return true };
    let is_list = |name: &[u8]| name.starts_with(b".init_array") || name.starts_with(b".ctors");
    is_bytecode(object) || elf.sections.iter().any(|section| is_list(elf.name(section))) && !only_starts_iostream(&elf)
}

/// Before GCC 13, `<iostream>` gives each file a constructor. If the file has no other variable, that is all it does.
fn only_starts_iostream(object: &Elf) -> bool {
    let Some((table, names)) = object.symbol_table(SHT_SYMTAB) else { return false };
    let is_writable = |index: usize| {
        object.sections.get(index).is_some_and(|section| {
            section.sh_flags & u64::from(SHF_WRITE) != 0 && !object.name(section).starts_with(b".data.rel.ro")
        })
    };
    let variables = table.iter().filter(|it| matches!(it.st_type(), STT_OBJECT | STT_TLS) && is_writable(it.st_shndx));
    variables.map(|it| string(names, it.st_name)).filter(|name| !name.starts_with(b"DW.ref.")).eq([b"_ZStL8__ioinit"])
}

/// A constructor with a priority ran before the library's, and may have set what that one reads.
pub(super) fn priority(judged: &Judged) -> Option<Objection> {
    let library = judged.stand_ins.iter().find(|library| library.dynamic.has_constructor())?;
    let object = judged.objects().find(|object| has_priority(object))?;
    let why = format!("its constructor would run before the one in {} that asks to be first", judged.name_of(object));
    Some(Objection::new(Reason::ConstructorOrder, library.file, why))
}

fn has_priority(object: &Loaded) -> bool {
    let Some(elf) = Elf::parse(object.bytes) else { return false };
    let mut priorities = elf.sections.iter().filter_map(|section| priority_of(elf.name(section)));
    priorities.any(|priority| (LAST_RESERVED_PRIORITY + 1..u32::from(u16::MAX)).contains(&priority))
}

/// `.ctors` is run backwards, so its numbers count down.
fn priority_of(section: &[u8]) -> Option<u32> {
    let number = |digits: &[u8]| str::from_utf8(digits).ok()?.parse::<u32>().ok();
    match section.strip_prefix(b".ctors.") {
        Some(digits) => u32::from(u16::MAX).checked_sub(number(digits)?),
        None => number(section.strip_prefix(b".init_array.")?),
    }
}

/// An archive never holds `crtfastmath.o`. A library that is only loaded by another counts too.
pub(super) fn fast_math(judged: &Judged) -> Option<Objection> {
    let layout = judged.layout;
    if layout.places.iter().any(|place| place.file.name() == b"crtfastmath.o") {
        return None;
    }
    let new = judged.closure.libraries.iter().filter(|library| library.for_archive).map(|library| library.file);
    let mut libraries = new.filter(|file| !layout.link.is_runtime(file) && !is_in_every_link(file));
    let library = libraries.find(|file| file.dynamic().is_some_and(|it| it.flushes_denormals()))?;
    let why = "it was linked with -Ofast or -ffast-math, so the whole program would flush small numbers to zero";
    Some(Objection::new(Reason::FastMath, library, why))
}
