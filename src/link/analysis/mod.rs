//! What the diagnoses of a link share, each worked out once: the symbols that it lacks or has twice, and the
//! libraries that its shared libraries need.

pub mod closure;
mod live;
pub mod mangled;
mod strictness;

use crate::format::symbols::{self, Binding, Nature, Symbol, Visibility};
use crate::host::disk::FileRef;
use crate::link::Link;
use crate::link::phrase;
use crate::link::provided;
use crate::link::reach::Reach;
use crate::link::reach::Supplier;
use crate::link::reach::declarations::Declaration;
use crate::link::reach::own_code::OwnCode;
use crate::link::resolution::{Loaded, Resolution, Source, SymbolName};
use closure::Closure;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::OnceCell;
pub use strictness::Strictness;

/// In a link of more objects that lacks symbols, only those symbols are looked into, and sections are not traced.
const MOST_INSPECTED: usize = 4_000;
/// How many undefined symbols are looked into in one round, and how many duplicates.
pub const MOST_UNDEFINED: usize = 2_000;
const MOST_DUPLICATES: usize = 2_000;

/// A symbol that is undefined, where the linker takes that for an error.
pub struct UndefinedSymbol<'a> {
    pub name: SymbolName,
    pub by: &'a Loaded,
    /// It may be wanted only by dead code, which LTO or `--gc-sections` removes.
    pub may_be_optimised_out: bool,
}

/// A strong definition of a symbol that already has one.
pub struct DuplicateSymbol<'a> {
    pub symbol: Symbol,
    pub first: &'a Loaded,
    pub second: &'a Loaded,
}

/// A symbol that an input of the user's has.
#[derive(Clone, Copy)]
pub struct Offer {
    pub name: SymbolName,
    pub part: usize,
}

pub struct LinkAnalysis<'a> {
    pub link: &'a Link,
    pub reach: &'a Reach,
    pub resolution: &'a Resolution,
    pub strictness: Strictness,
    pub closure: Closure,
    /// In the order of the line.
    pub needs: Vec<UndefinedSymbol<'a>>,
    pub clashes: Vec<DuplicateSymbol<'a>>,
    /// The parts that are archives or shared libraries.
    pub libraries: Vec<(usize, FileRef)>,
    is_thorough: bool,
    by_source: FxHashMap<Source, &'a Loaded>,
    namesakes: OnceCell<FxHashMap<u64, Vec<Offer>>>,
    has_looked: std::cell::Cell<bool>,
    own_code: OnceCell<OwnCode>,
    declarations: OnceCell<FxHashMap<SymbolName, Declaration>>,
}

/// How many undefined symbols are compared with all the link's names.
const MOST_COMPARED: usize = 8;

impl<'a> LinkAnalysis<'a> {
    pub fn of(link: &'a Link, reach: &'a Reach) -> LinkAnalysis<'a> {
        let resolution = link.resolution();
        let files = link.inputs.iter().enumerate().filter_map(|(part, input)| Some((part, input.file?)));
        let mut analysis = LinkAnalysis {
            link,
            reach,
            resolution,
            strictness: Strictness::of(link),
            closure: Closure::of(link),
            needs: Vec::new(),
            clashes: Vec::new(),
            libraries: files.filter(|(_, file)| file.is_shared() || file.archive().is_some()).collect(),
            is_thorough: true,
            by_source: resolution.loaded.iter().map(|loaded| (loaded.source, loaded)).collect(),
            namesakes: OnceCell::new(),
            own_code: OnceCell::new(),
            declarations: OnceCell::new(),
            has_looked: false.into(),
        };
        let unresolved = resolution.unresolved().filter(|(name, _)| !provided::by_the_linker(link, name));
        let (mut open, wanters): (FxHashSet<_>, FxHashSet<_>) = unresolved.unzip();
        let is_large = resolution.loaded.len() > MOST_INSPECTED;
        if is_large {
            analysis.read_objects(|loaded| wanters.contains(&loaded.source), &mut open);
        }
        analysis.is_thorough = analysis.needs.is_empty();
        if analysis.is_thorough {
            analysis.clashes.clear();
            analysis.read_objects(|_| true, &mut open);
        }
        if analysis.strictness.drops_dead_sections && is_large {
            analysis.needs.iter_mut().for_each(|need| need.may_be_optimised_out = true);
        } else if analysis.strictness.drops_dead_sections && !analysis.needs.is_empty() {
            let live = live::undefined(&analysis);
            analysis.needs.retain(|need| live.contains(need.name));
        }
        analysis.read_shared_libraries(&mut open);
        analysis
    }

    /// Whether this need is one of the first few, which are worth a pass over all the link's names.
    pub fn is_worth_comparing(&self, need: &UndefinedSymbol) -> bool {
        self.needs.iter().take(MOST_COMPARED).any(|it| it.name == need.name)
    }

    fn read_objects(&mut self, chosen: impl Fn(&&Loaded) -> bool, open: &mut FxHashSet<SymbolName>) {
        for loaded in self.objects().filter(chosen).collect::<Vec<_>>() {
            let (symbols, is_bytecode) = symbols::read(loaded.bytes);
            for symbol in symbols {
                let must_be_defined = self.strictness.for_objects
                    || self.strictness.for_hidden_symbols && symbol.visibility != Visibility::Default;
                if symbol.binding == Binding::Undefined && must_be_defined && open.remove(symbol.name) {
                    self.needs.push(UndefinedSymbol {
                        name: symbol.name,
                        by: loaded,
                        may_be_optimised_out: is_bytecode,
                    });
                } else if symbol.binding == Binding::Strong && self.strictness.for_duplicates {
                    self.note_duplicate(symbol, loaded);
                }
            }
        }
    }

    fn note_duplicate(&mut self, symbol: Symbol, second: &'a Loaded) {
        let Some(first) = self.definer(symbol.name) else { return };
        let is_own_copy = first.source != second.source && !self.holder(first).is_shared();
        if is_own_copy && self.clashes.len() < MOST_DUPLICATES && !live::is_mergeable(second.bytes, symbol.name) {
            self.clashes.push(DuplicateSymbol { symbol, first, second });
        }
    }

    fn read_shared_libraries(&mut self, open: &mut FxHashSet<SymbolName>) {
        if !self.strictness.for_libraries {
            return;
        }
        for loaded in &self.resolution.loaded {
            let Some(library) = self.holder(loaded).dynamic() else { continue };
            if self.closure.is_known_to_the_linker(self.link, library) {
                let lacking = library.wants().filter(|name| open.remove(name) && !self.closure.defines(name));
                self.needs.extend(lacking.map(|name| UndefinedSymbol {
                    name,
                    by: loaded,
                    may_be_optimised_out: false,
                }));
            }
        }
    }

    /// The input that something loaded is, or is a member of.
    pub fn holder(&self, loaded: &Loaded) -> FileRef {
        self.link.inputs[loaded.source.part].file.expect("what is loaded was found")
    }

    /// The objects and archive members that are linked.
    pub fn objects(&self) -> impl Iterator<Item = &'a Loaded> {
        self.resolution.loaded.iter().filter(|loaded| !self.holder(loaded).is_shared())
    }

    /// The objects whose sections and relocations there is time to read.
    pub fn inspected(&self) -> impl Iterator<Item = &'a Loaded> {
        self.objects().take(if self.is_thorough { usize::MAX } else { 0 })
    }

    pub fn definer(&self, name: &[u8]) -> Option<&'a Loaded> {
        self.by_source.get(&self.resolution.definitions.get(name)?.source).copied()
    }

    /// Whether the symbol is worth a search of the disk. Most failed tests of a configure script ask for a function
    /// that is simply not there, and there are hundreds of them.
    pub fn is_worth_a_search(&self, need: &UndefinedSymbol) -> bool {
        !self.reach.is_probe || self.holder(need.by).is_library()
    }

    fn searched_names(&self) -> impl Iterator<Item = SymbolName> {
        self.needs.iter().take(MOST_UNDEFINED).filter(|need| self.is_worth_a_search(need)).map(|need| need.name)
    }

    /// Which of the undefined symbols the build's own folders define.
    pub fn own_code(&self) -> &OwnCode {
        self.own_code.get_or_init(|| self.reach.own_code(self.link, &self.searched_names().collect::<Vec<_>>()))
    }

    /// How the build's own files declare an undefined symbol. Only the first few are looked for.
    pub fn declaration(&self, need: &UndefinedSymbol) -> Option<&Declaration> {
        const MOST: usize = 64;
        if self.reach.is_probe {
            return None;
        }
        let names = || self.searched_names().take(MOST).collect::<Vec<_>>();
        self.declarations.get_or_init(|| self.reach.declarations(self.link, &names())).get(need.name)
    }

    /// The object or library of the link that has a symbol, whether or not the link takes it.
    pub fn holder_of(&self, name: &[u8]) -> Option<String> {
        match self.definer(name) {
            Some(object) => Some(self.named(object)),
            None => self.libraries.iter().find(|(_, file)| file.offers(name)).map(|(_, file)| phrase::file(file)),
        }
    }

    /// The libraries within reach that define an undefined symbol.
    pub fn suppliers(&self, need: &UndefinedSymbol) -> Vec<Supplier> {
        if !self.is_worth_a_search(need) {
            return Vec::new();
        }
        if !self.has_looked.replace(true) {
            self.reach.look_for(self.searched_names());
        }
        self.reach.suppliers(need.name)
    }

    /// The libraries of the line and those that they load, but for the C library's and the compiler's.
    pub fn users_libraries(&self) -> impl Iterator<Item = FileRef> {
        let loaded = self.closure.dependencies.iter().filter_map(|dependency| dependency.file);
        self.libraries.iter().map(|(_, file)| *file).chain(loaded).filter(|file| !self.link.is_runtime(file))
    }

    /// "main.o needs solve".
    pub fn wants(&self, need: &UndefinedSymbol) -> String {
        format!("{} needs {}", self.named(need.by), crate::text::symbol(need.name))
    }

    pub fn named(&self, loaded: &Loaded) -> String {
        phrase::object(self.link, loaded)
    }

    /// The file that makes an offer.
    pub fn named_offer(&self, offer: Offer) -> String {
        match self.definer(offer.name).filter(|loaded| loaded.source.part == offer.part) {
            Some(loaded) => self.named(loaded),
            None => self.link.inputs[offer.part].file.map(phrase::file).unwrap_or_default(),
        }
    }

    pub fn is_variable(&self, offer: Offer) -> bool {
        let in_library = || {
            let library = self.link.inputs[offer.part].file?;
            match library.archive() {
                Some(archive) => symbols::of_object(archive.member(*archive.index().get(offer.name)?)?.bytes)
                    .into_iter()
                    .find(|symbol| symbol.name == offer.name),
                None => Some(library.dynamic()?.symbols().exports.get(offer.name)?.symbol),
            }
        };
        let symbol = self.resolution.definitions.get(offer.name).map(|it| it.symbol).or_else(in_library);
        symbol.is_some_and(|symbol| matches!(symbol.nature, Nature::Data | Nature::ThreadLocal))
    }

    /// What the user's inputs have under [the same identifiers](mangled::key) as a need. The C library and the
    /// compiler's are left out: an undefined `read(Config&)` has nothing to do with their `read`.
    pub fn namesakes(&self, need: &UndefinedSymbol) -> impl Iterator<Item = Offer> {
        /// Of one name's overloads and instances.
        const MOST: usize = 64;
        let namesakes = self.namesakes.get_or_init(|| {
            let mut namesakes: FxHashMap<_, _> =
                self.needs.iter().filter_map(|need| Some((mangled::key(need.name)?, Vec::new()))).collect();
            let mut note = |name, part| {
                if let Some(offers) = mangled::key(name).and_then(|key| namesakes.get_mut(&key)) {
                    offers.push(Offer { name, part });
                }
            };
            for (&name, definition) in &self.resolution.definitions {
                if !definition.shared && definition.source.member.is_none() {
                    note(name, definition.source.part);
                }
            }
            let mut seen = FxHashSet::default();
            for &(part, library) in &self.libraries {
                if seen.insert(library.id) && !self.link.is_runtime(library) {
                    library.archive().iter().flat_map(|it| it.index().keys()).for_each(|name| note(name, part));
                    let exports = library.dynamic().into_iter().flat_map(|it| it.symbols().exports.keys());
                    exports.for_each(|name| note(name, part));
                }
            }
            namesakes.values_mut().for_each(|offers| offers.sort_by_key(|offer| (offer.part, offer.name)));
            namesakes
        });
        let offers = mangled::key(need.name).and_then(|key| namesakes.get(&key));
        offers.into_iter().flatten().copied().filter(|offer| offer.name != need.name).take(MOST)
    }
}
