//! What loading an object, a member or a shared library does to the table of symbols.

use super::{Definition, Loaded, Part, Resolution, Role, Rules, Source, SymbolName};
use crate::format::dynamic::{Dynamic, Export};
use crate::format::kind::Kind;
use crate::format::symbols::{self, Binding, Nature, Symbol};
use crate::host::disk::FileRef;
use crate::host::linker::Family;
use rustc_hash::{FxHashMap, FxHashSet};

pub fn resolve(parts: &[Part], rules: &Rules) -> Resolution {
    let mut done = Resolution { used: vec![false; parts.len()], ..Resolution::default() };
    done.definitions.reserve(4 * parts.len() + 3000);
    done.wanted.reserve(4 * parts.len() + 1500);
    let mut resolver = Resolver {
        parts,
        rules,
        done,
        pending: Vec::new(),
        taken: FxHashSet::default(),
        lazy_objects: FxHashMap::default(),
        has_offers: vec![None; parts.len()],
        bytecode: FxHashMap::default(),
    };
    rules.roots.iter().for_each(|root| resolver.want(root, None));
    resolver.search(0);
    // Bytecode's hidden calls show only once it is compiled, and by then other inputs may have settled them.
    if let Some((&bytecode, &loaded)) = resolver.bytecode.iter().min_by_key(|(source, loaded)| (source.part, **loaded))
    {
        resolver.done.has_bytecode = true;
        resolver.bytecode.clear();
        if !rules.trusts_second_search {
            resolver.pending.clear();
        }
        let known = resolver.done.wanted.len();
        resolver.want_built_ins(loaded);
        // The libraries from the first bytecode on are searched again, by gold only for a symbol that is new.
        if rules.family != Family::Gold || resolver.done.wanted.len() > known {
            resolver.search(bytecode.part);
        }
        resolver.reclaim_after_lto(bytecode);
    }
    let mut done = resolver.done;
    for definition in done.wanted.keys().filter_map(|name| done.definitions.get(name)) {
        done.used[definition.source.part] = true;
    }
    done
}

pub struct Resolver<'a> {
    pub parts: &'a [Part],
    pub rules: &'a Rules<'a>,
    pub done: Resolution,
    /// Wanted symbols that had no definition when last seen.
    pub pending: Vec<SymbolName>,
    taken: FxHashSet<Source>,
    /// What each object between `--start-lib` and `--end-lib` defines.
    lazy_objects: FxHashMap<usize, FxHashSet<SymbolName>>,
    /// For each part that has been reached, whether it has more to give on demand.
    pub has_offers: Vec<Option<bool>>,
    /// The objects that are bytecode, until they are compiled, each with its number among the loaded files.
    pub bytecode: FxHashMap<Source, usize>,
}

impl Resolver<'_> {
    /// Loads a part when it is first reached. Returns whether it has more to offer on demand.
    pub fn reach(&mut self, part: usize) -> bool {
        let has_offers = self.has_offers[part].unwrap_or_else(|| self.load_unasked(part));
        self.has_offers[part] = Some(has_offers);
        has_offers
    }

    /// `by` is the caller's number among the loaded files.
    fn want(&mut self, name: SymbolName, by: Option<usize>) {
        if self.done.want(name, by) {
            self.pending.push(name);
        }
    }

    fn want_built_ins(&mut self, bytecode: usize) {
        for name in &self.rules.bytecode_wants {
            self.want(name, Some(bytecode));
        }
    }

    pub fn is_open(&self, name: SymbolName) -> bool {
        !self.done.definitions.contains_key(name)
    }

    pub fn exported(&self, source: Source, library: &Dynamic, export: &Export) -> Definition {
        let is_block_data = self.parts[source.part].role == Role::ForArchive
            && export.symbol.nature == Nature::Data
            && (export.symbol.binding == Binding::Strong || self.rules.family == Family::Mold)
            && library.has_value_at(export.address);
        Definition { source, symbol: export.symbol, shared: true, is_block_data }
    }

    /// Of two definitions the first stands, unless the second has a higher rank.
    fn define(&mut self, new: Definition) {
        let parts = self.parts;
        let is_common = |definition: &Definition| definition.symbol.binding == Binding::Common;
        let rank = |definition: &Definition| match (definition.shared, definition.symbol.binding) {
            (true, _) if parts[definition.source.part].role != Role::ForArchive => 0,
            (true, Binding::Weak) => 1,
            (false, Binding::Weak) => 2,
            (true, _) => 3,
            (false, Binding::Common) => 4,
            (false, _) => 5,
        };
        let standing = self.done.definitions.entry(new.symbol.name).or_insert(new);
        let fills = |value: &Definition, common: &Definition| value.is_block_data && is_common(common);
        let wins = fills(&new, standing) || !fills(standing, &new) && rank(&new) > rank(standing);
        let loser = if wins { std::mem::replace(standing, new) } else { new };
        if standing.shared && !loser.shared {
            self.done.beaten.push(loser);
        }
    }

    /// What a reference to `name` becomes under `--wrap`.
    fn unwrapped(&self, name: SymbolName) -> SymbolName {
        if self.rules.wrapped.is_empty() {
            name
        } else if self.rules.wrapped.contains(name) {
            [b"__wrap_", name].concat().leak()
        } else {
            name.strip_prefix(b"__real_").filter(|real| self.rules.wrapped.contains(real)).unwrap_or(name)
        }
    }

    fn load_object(&mut self, loaded: Loaded) {
        let (source, (symbols, is_bytecode)) = (loaded.source, symbols::read(loaded.bytes));
        self.done.used[source.part] = true;
        let number = self.done.loaded.len();
        self.done.loaded.push(loaded);
        for symbol in symbols {
            match symbol.binding {
                Binding::Undefined => self.want(self.unwrapped(symbol.name), Some(number)),
                Binding::WeakUndefined => {}
                _ => self.define(Definition { source, symbol, shared: false, is_block_data: false }),
            }
        }
        // mold 1.10 resolves afresh once bytecode is compiled.
        if is_bytecode && self.bytecode.insert(source, number).is_none() && self.rules.family == Family::Mold {
            self.want_built_ins(number);
        }
    }

    fn load_shared(&mut self, source: Source, file: FileRef, reason: Option<SymbolName>) {
        let Some(dynamic) = file.dynamic() else { return };
        let role = self.parts[source.part].role;
        // To lld and mold a shared library is one more offer, which an earlier archive beats.
        if role == Role::ForArchive || role == Role::Itself && self.rules.family.searches_in_order() {
            for export in dynamic.symbols().exports.values() {
                self.define(self.exported(source, dynamic, export));
            }
        }
        self.done.used[source.part] |= role != Role::Itself;
        let number = self.done.loaded.len();
        self.done.loaded.push(Loaded { source, name: file.name(), bytes: file.bytes(), reason });
        // Only in mold does `malloc@GLIBC_2.2.5` take a member from an archive.
        let is_mold = self.rules.family == Family::Mold;
        let takes_members = |name| is_mold || !dynamic.symbols().versioned_imports.contains(name);
        for name in dynamic.wants() {
            match role {
                Role::Itself if takes_members(name) => self.want(name, Some(number)),
                Role::ForArchive => self.want(self.unwrapped(name), Some(number)),
                _ => {}
            }
        }
    }

    /// Loads what a part gives in any case.
    fn load_unasked(&mut self, part: usize) -> bool {
        let Part { file: Some(file), state, role } = self.parts[part] else { return false };
        let source = Source { part, member: None };
        match file.kind() {
            Kind::Object if state.lazy_objects => {
                let defined = symbols::of_object(file.bytes()).into_iter().filter(Symbol::is_defined);
                self.lazy_objects.insert(part, defined.map(|symbol| symbol.name).collect());
                return true;
            }
            Kind::Object => self.load_object(Loaded { source, name: file.name(), bytes: file.bytes(), reason: None }),
            Kind::Archive if state.whole_archive => {
                for member in file.archive().into_iter().flat_map(|archive| archive.members()) {
                    self.load_object(Loaded {
                        source: Source { part, member: Some(member.id) },
                        name: member.name,
                        bytes: member.bytes,
                        reason: None,
                    });
                }
            }
            Kind::Archive => return true,
            Kind::Shared => {
                // Under --as-needed, GNU ld forgets a library that nothing has wanted yet.
                let on_demand = if role == Role::Itself {
                    state.as_needed && self.rules.family != Family::Gold
                } else {
                    !state.whole_archive
                };
                if !on_demand {
                    self.taken.insert(source);
                    self.load_shared(source, file, None);
                }
                return true;
            }
            _ => {}
        }
        false
    }

    pub fn offers(&self, part: usize, name: SymbolName) -> bool {
        self.parts[part].file.is_some_and(|file| file.offers(name))
            || self.lazy_objects.get(&part).is_some_and(|names| names.contains(name))
    }

    pub fn offered(&self, part: usize) -> Vec<SymbolName> {
        match self.lazy_objects.get(&part) {
            Some(names) => names.iter().copied().collect(),
            None => self.parts[part].file.map(|file| file.offered()).unwrap_or_default(),
        }
    }

    /// Takes from a part what it offers for `name`.
    pub fn take(&mut self, part: usize, name: SymbolName) -> Option<()> {
        let file = self.parts[part].file?;
        let member = match file.archive() {
            Some(archive) => Some(archive.member(*archive.index().get(name)?)?),
            None => None,
        };
        let source = Source { part, member: member.map(|member| member.id) };
        if let Some(dynamic) = file.dynamic() {
            self.define(self.exported(source, dynamic, dynamic.symbols().exports.get(name)?));
        }
        self.taken.insert(source).then(|| match member {
            Some(member) => {
                self.load_object(Loaded { source, name: member.name, bytes: member.bytes, reason: Some(name) })
            }
            None if file.is_shared() => self.load_shared(source, file, Some(name)),
            None => self.load_object(Loaded { source, name: file.name(), bytes: file.bytes(), reason: Some(name) }),
        })
    }
}
