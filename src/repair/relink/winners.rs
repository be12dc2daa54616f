//! Symbols that several libraries define must come from the same one as in the static link.
//!
//! A shared library answers every later reference, and its own references to versioned symbols such as
//! `malloc@GLIBC_2.2.5` pull nothing from an archive, but in mold. Where either would cost an archive a symbol
//! that it had won, the member is pinned: it is linked in any case, and then it beats any shared library.

use super::closure::{Closure, Entry};
use super::layout::{Fate, Layout};
use crate::format::bitcode;
use crate::format::symbols::{self, Binding, Nature, Symbol, Visibility};
use crate::host::disk::FileRef;
use crate::host::linker::Family;
use crate::link::resolution::SymbolName;
use crate::link::runtime::is_in_every_link;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Winners {
    /// Numbers of the resolution's loaded members.
    pub pinned: Vec<usize>,
    /// The output must define these itself.
    pub from_output: Vec<SymbolName>,
    /// The first library to define each of these must be this one.
    pub from_library: Vec<(SymbolName, FileRef)>,
    /// Of those, the ones that an archive also offers, and that something calls. The output must not define them.
    pub passed_over: Vec<SymbolName>,
    /// The output defines these, and this library must see that definition.
    pub exported: Vec<(SymbolName, FileRef)>,
    /// A built-in that GCC's bytecode calls, and a stand-in overrides, in a static link under mold.
    pub late_override: Option<(SymbolName, FileRef)>,
}

/// For each symbol, the first position at which a library in an archive's place would answer it.
type Answers = FxHashMap<SymbolName, usize>;

impl Winners {
    pub fn of_static_link(layout: &Layout, closure: &Closure) -> Winners {
        if !layout.replaces_an_archive() {
            return Winners { exported: called_back(layout, closure), ..Winners::default() };
        }
        let answers = answers(layout);
        let from_library = from_library(layout, &answers);
        Winners {
            pinned: with_overrides(layout, pinned(layout, &answers)),
            from_output: from_output(layout, &answers),
            late_override: late_override(layout, &from_library),
            passed_over: passed_over(layout, &from_library),
            from_library,
            exported: exported(layout, closure),
        }
    }
}

fn answers(layout: &Layout) -> Answers {
    let mut answers = Answers::default();
    for form in layout.forms.iter().filter(|form| form.for_archive) {
        let files = [form.file].into_iter().chain(form.companions.iter().filter_map(|leaf| leaf.file));
        for name in files.filter_map(|file| file.dynamic()).flat_map(|library| library.symbols().exports.keys()) {
            let first = answers.entry(name).or_insert(form.position);
            *first = form.position.min(*first);
        }
    }
    answers
}

fn pinned(layout: &Layout, answers: &Answers) -> Vec<usize> {
    let has_moved = |part: usize| layout.places[part].fate != Fate::Stays;
    let dropped = layout.droppable(has_moved);
    let mut pinned = Vec::new();
    for (number, member) in layout.resolution.loaded.iter().enumerate() {
        let Some(name) = member.reason else { continue };
        // The trial link must import a built-in to show that it is called.
        if member.source.member.is_none() || !layout.is_own(member.source.part) || layout.assumed().contains(&name) {
            continue;
        }
        if loses_its_callers(layout, number, name, &dropped)
            || answers.get(name).is_some_and(|&position| is_answered_first(layout, position, member.source.part, name))
        {
            pinned.push(number);
        }
    }
    pinned
}

/// Whether a member was taken for a file that is now a shared library, or gone, and for no object that stays.
fn loses_its_callers(layout: &Layout, member: usize, name: SymbolName, dropped: &[usize]) -> bool {
    let resolution = &layout.resolution;
    let earlier = resolution.loaded_callers(name).filter(|&caller| caller < member);
    let mut is_lost = false;
    for part in earlier.map(|caller| resolution.loaded[caller].source.part) {
        if layout.places[part].fate != Fate::Stays || dropped.contains(&part) {
            is_lost = true;
        } else if !layout.places[part].file.is_shared() {
            return false;
        }
    }
    is_lost
}

fn is_answered_first(layout: &Layout, library: usize, archive: usize, name: SymbolName) -> bool {
    library < archive || !layout.link.family.searches_in_order() || layout.built_ins.contains(&name)
}

/// A pinned member is linked sooner than it was, so its weak default would keep out the member that overrode it.
fn with_overrides(layout: &Layout, mut pinned: Vec<usize>) -> Vec<usize> {
    if pinned.is_empty() {
        return pinned;
    }
    let loaded = &layout.resolution.loaded;
    let members =
        loaded.iter().enumerate().filter(|(_, it)| it.source.member.is_some() && layout.is_own(it.source.part));
    let mut taken_for: FxHashMap<_, _> = members.filter_map(|(number, it)| Some((it.reason?, number))).collect();
    for name in pinned.iter().filter_map(|&pin| loaded[pin].reason) {
        taken_for.remove(name);
    }
    let mut unread = pinned.clone();
    while let Some(pin) = unread.pop() {
        let defined = symbols::of_object(loaded[pin].bytes).into_iter().filter(Symbol::is_defined);
        for member in defined.filter_map(|symbol| taken_for.remove(symbol.name)) {
            pinned.push(member);
            unread.push(member);
        }
    }
    pinned.sort_unstable();
    pinned
}

fn from_output(layout: &Layout, answers: &Answers) -> Vec<SymbolName> {
    let resolution = &layout.resolution;
    let is_own = |name: &SymbolName| {
        resolution.definitions.get(name).is_some_and(|it| !it.shared && layout.is_own(it.source.part))
    };
    let mut names: Vec<_> =
        answers.keys().copied().filter(|name| resolution.wanted.contains_key(name)).filter(is_own).collect();
    names.sort_unstable();
    names
}

fn from_library(layout: &Layout, answers: &Answers) -> Vec<(SymbolName, FileRef)> {
    let mut suppliers = Vec::new();
    for &name in answers.keys() {
        if let Some(definition) = layout.resolution.definitions.get(name)
            && let Some(form) = layout.form_of(&layout.places[definition.source.part])
            && form.file.offers(name)
        {
            suppliers.push((name, form.file));
        }
    }
    suppliers.sort_unstable_by_key(|(name, _)| *name);
    suppliers
}

fn passed_over(layout: &Layout, from_library: &[(SymbolName, FileRef)]) -> Vec<SymbolName> {
    let resolution = &layout.resolution;
    let archives: Vec<_> = layout.staying_archives().filter(|&(part, _)| layout.is_own(part)).collect();
    let is_passed_over = |name: &SymbolName| {
        resolution.wanted.contains_key(name)
            && archives.iter().any(|(_, archive)| archive.offers(name))
            && !resolution.beaten.iter().any(|default| default.symbol.name == *name)
    };
    from_library.iter().map(|(name, _)| *name).filter(is_passed_over).collect()
}

fn late_override(layout: &Layout, from_library: &[(SymbolName, FileRef)]) -> Option<(SymbolName, FileRef)> {
    if layout.link.family != Family::Mold || !layout.was_static {
        return None;
    }
    let resolution = &layout.resolution;
    let is_gccs_bytecode = |bytes| symbols::is_bytecode(bytes) && !bitcode::is_bitcode(bytes);
    from_library.iter().copied().find(|&(name, library)| {
        layout.built_ins.contains(&name)
            && !layout.link.is_runtime(library)
            && resolution.loaded_callers(name).all(|caller| is_gccs_bytecode(resolution.loaded[caller].bytes))
            && resolution.loaded.iter().any(|loaded| loaded.reason == Some(name))
    })
}

fn exported(layout: &Layout, closure: &Closure) -> Vec<(SymbolName, FileRef)> {
    let mut users = FxHashMap::<SymbolName, FileRef>::default();
    let libraries =
        closure.libraries.iter().rev().filter(|it| it.entry != Entry::Optional && !layout.is_asked_for(it.file));
    for library in libraries {
        let Some(dynamic) = library.file.dynamic() else { continue };
        users.extend(dynamic.relocated().looked_up.iter().map(|name| (*name, library.file)));
    }
    let mut exported = Vec::new();
    for (name, user) in users {
        let Some(definition) = layout.resolution.definitions.get(name) else { continue };
        // Inline functions and their like are the same code wherever they are defined.
        let is_inline = definition.symbol.binding == Binding::Weak
            && (definition.symbol.nature == Nature::Function || is_type_data(name));
        // Intel's libirc.a hides what libintlc.so.5 has too, as in each link of icx.
        let is_private = definition.symbol.visibility == Visibility::Hidden
            && is_in_every_link(layout.places[definition.source.part].file);
        if !definition.shared && !is_inline && !is_private && layout.is_own(definition.source.part) {
            exported.push((name, user));
        }
    }
    exported.sort_unstable_by_key(|(name, _)| *name);
    exported
}

/// What the output defines for a library that only another one needs, and that has no definition of its own.
fn called_back(layout: &Layout, closure: &Closure) -> Vec<(SymbolName, FileRef)> {
    let mut called = Vec::new();
    for library in closure.libraries.iter().filter(|it| it.entry == Entry::Indirect && !layout.link.is_runtime(it.file))
    {
        let is_own = |name: &SymbolName| {
            layout.resolution.definitions.get(name).is_some_and(|it| {
                !it.shared && it.symbol.visibility == Visibility::Default && layout.is_own(it.source.part)
            })
        };
        let wants = library.file.dynamic().into_iter().flat_map(|dynamic| dynamic.wants());
        called.extend(wants.filter(is_own).map(|name| (name, library.file)));
    }
    called
}

/// Virtual tables and type information, which libstdc++ compares by name.
pub fn is_type_data(name: &[u8]) -> bool {
    name.starts_with(b"_ZT")
}
