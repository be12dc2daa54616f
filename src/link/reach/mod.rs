//! The libraries within reach of a link that its line does not name.
//!
//! Nothing is looked at until it is asked for, and so until a link has failed. Each folder is then listed once, and
//! each library opened once.

pub mod declarations;
mod folders;
pub mod own_code;
pub mod own_files;
pub mod pkg_config;
pub mod release;
mod scan;

pub use folders::{Folder, Tier, around, is_system_folder};

use super::Link;
use super::compile::CompilerLine;
use super::resolution::SymbolName;
use super::search::{Search, archive_name, shared_name, stem};
use crate::format::kind::Kind;
use crate::host::disk::FileRef;
use crate::text::raw;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::{OnceCell, RefCell};
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

/// Past this many, no library is looked into. Each is a memory map, and Linux allows a process 65,530.
pub const MAX_LIBRARIES: usize = 20_000;

/// A library that defines a symbol.
#[derive(Clone, Copy)]
pub struct Supplier {
    /// What `-lNAME` would open: the library, or a linker script that names it.
    pub entry: FileRef,
    /// The archive or shared object that has the definition.
    pub file: FileRef,
    pub tier: Tier,
}

pub struct Reach {
    search: Search,
    /// The line takes only archives where a library would be added.
    prefers_archives: bool,
    starts: folders::Starts,
    folders: OnceCell<Vec<Folder>>,
    libraries: OnceCell<Option<Vec<(FileRef, Tier)>>>,
    suppliers: RefCell<FxHashMap<SymbolName, Vec<Supplier>>>,
    compiler_line: OnceCell<CompilerLine>,
    /// The libraries that the user means, from `--use`.
    pub chosen: Vec<FileRef>,
    /// The link is a build system's test.
    pub is_probe: bool,
}

impl Reach {
    /// `prefixes` are further installations to look in.
    pub fn of(link: &Link, prefixes: &[PathBuf]) -> Reach {
        Reach {
            search: link.search.clone(),
            prefers_archives: link.end_of_libraries().state.archives_only,
            starts: folders::Starts::of(link, prefixes),
            folders: OnceCell::new(),
            libraries: OnceCell::new(),
            suppliers: RefCell::default(),
            compiler_line: OnceCell::new(),
            chosen: Vec::new(),
            is_probe: false,
        }
    }

    pub fn compiler_line(&self) -> &CompilerLine {
        self.compiler_line.get_or_init(CompilerLine::above)
    }

    /// Those that the linker searches, in its order, and then the nearby ones.
    pub fn folders(&self) -> &[Folder] {
        self.folders.get_or_init(|| self.starts.folders(&self.search))
    }

    /// The names that `-lNAME` would try at the end of the line. A shared build will do for a missing archive.
    pub fn file_names(&self, stem: &OsStr) -> [OsString; 2] {
        if self.prefers_archives {
            [archive_name(stem), shared_name(stem)]
        } else {
            [shared_name(stem), archive_name(stem)]
        }
    }

    /// The library of this name in each folder that has one.
    pub fn named(&self, names: &[OsString]) -> Vec<(FileRef, Tier)> {
        let found = |folder: &Folder| Some((self.search.usable([&*folder.path].into_iter(), names)?, folder.tier));
        let mut seen = FxHashSet::default();
        self.folders().iter().filter_map(found).filter(|(file, _)| seen.insert(file.id)).collect()
    }

    /// The library that `-lNAME` would find, or else the only one of that name nearby.
    pub fn library(&self, stem: &OsStr) -> Option<FileRef> {
        let names = self.file_names(stem);
        if let Some(file) = self.search.usable(self.search.all_folders(), &names) {
            return Some(file);
        }
        match self.named(&names)[..] {
            [(only, _)] => Some(only),
            _ => None,
        }
    }

    /// The archive or shared object that defines a symbol, of those that a library or script stands for.
    pub fn definer(&self, library: FileRef, name: &[u8]) -> Option<FileRef> {
        self.files_of(library).into_iter().find(|file| file.offers(name))
    }

    fn files_of(&self, library: FileRef) -> Vec<FileRef> {
        match library.kind() {
            Kind::Script(_) => {
                self.search.leaves_of(library, Default::default(), 0).iter().filter_map(|it| it.file).collect()
            }
            _ => vec![library],
        }
    }

    /// How many libraries there are. `None` if they are more than [`MAX_LIBRARIES`].
    pub fn count(&self) -> Option<usize> {
        self.libraries().map(<[_]>::len)
    }

    fn libraries(&self) -> Option<&[(FileRef, Tier)]> {
        self.libraries.get_or_init(|| self.open_libraries()).as_deref()
    }

    fn open_libraries(&self) -> Option<Vec<(FileRef, Tier)>> {
        let (mut listed, mut searched) = (Vec::new(), FxHashSet::default());
        for folder in self.folders() {
            let names = self.search.disk.names(&folder.path).map(raw);
            let is_library =
                |name: &&[u8]| name.starts_with(b"lib") && (name.ends_with(b".so") || name.ends_with(b".a"));
            let mut stems: Vec<_> = names.filter(is_library).map(stem).collect();
            stems.sort_unstable();
            stems.dedup();
            listed.extend(stems.into_iter().map(|stem| (folder, stem)));
        }
        if listed.len() > MAX_LIBRARIES {
            return None;
        }
        self.open_ahead(&listed);
        let mut libraries = Vec::new();
        for (folder, stem) in listed {
            // Of one name in several searched folders, -lNAME takes the first.
            if folder.tier == Tier::Searched && searched.contains(stem) {
                continue;
            }
            let names = self.file_names(stem);
            if let Some(file) = self.search.candidates([&*folder.path].into_iter(), &names).find(|it| it.is_library()) {
                searched.insert(stem);
                libraries.push((file, folder.tier));
            }
        }
        Some(libraries)
    }

    /// Opens the file that each name is likeliest to mean.
    fn open_ahead(&self, listed: &[(&Folder, &OsStr)]) {
        let (disk, mut searched) = (self.search.disk, FxHashSet::default());
        let visible = listed.iter().filter(|(folder, stem)| folder.tier != Tier::Searched || searched.insert(*stem));
        let paths = visible.filter_map(|(folder, stem)| {
            let name = self.file_names(stem).into_iter().find(|name| disk.lists(&folder.path, name))?;
            Some(folder.path.join(name))
        });
        disk.open_all(paths.collect());
    }

    /// Finds the suppliers of all these symbols in one pass over the libraries.
    pub fn look_for(&self, names: impl Iterator<Item = SymbolName>) {
        let mut known = self.suppliers.borrow_mut();
        let mut names: Vec<_> = names.filter(|name| !known.contains_key(name)).collect();
        names.sort_unstable();
        names.dedup();
        known.extend(names.iter().map(|name| (*name, Vec::new())));
        let Some(finder) = scan::Finder::of(&names) else { return };
        let mut candidates = Vec::new();
        for &(entry, tier) in self.libraries().unwrap_or_default() {
            candidates.extend(self.files_of(entry).into_iter().map(|file| Supplier { entry, file, tier }));
        }
        let files: Vec<_> = candidates.iter().map(|candidate| candidate.file).collect();
        for (candidate, names) in candidates.into_iter().zip(finder.defined_in(&files)) {
            for name in names {
                add_supplier(known.entry(name).or_default(), self.as_loaded(candidate));
            }
        }
    }

    fn as_loaded(&self, supplier: Supplier) -> Supplier {
        match self.search.copy_under_soname(supplier.entry) {
            Some(copy) => Supplier { entry: copy, file: copy, ..supplier },
            None => supplier,
        }
    }

    /// Each library that defines the symbol. Links to one file, and scripts that name it, count once.
    pub fn suppliers(&self, name: &[u8]) -> Vec<Supplier> {
        if !self.suppliers.borrow().contains_key(name) {
            self.look_for([&*name.to_vec().leak()].into_iter());
        }
        self.suppliers.borrow()[name].clone()
    }
}

fn add_supplier(suppliers: &mut Vec<Supplier>, new: Supplier) {
    let has_own_name = |it: &Supplier| stem(it.entry.name()) == stem(it.file.needed_name());
    match suppliers.iter_mut().find(|known| known.file.id == new.file.id) {
        Some(known) if !has_own_name(known) && has_own_name(&new) && known.tier == new.tier => *known = new,
        Some(_) => {}
        None => suppliers.push(new),
    }
}
