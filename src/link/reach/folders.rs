//! The folders within reach, and how near each is.

use crate::format::elf::Target;
use crate::host::disk::real;
use crate::host::prefixes::{self, listed_in};
use crate::link::Link;
use crate::link::places::prefix_of;
use crate::link::runtime::holds_a_c_library;
use crate::link::search::Search;
use rustc_hash::FxHashSet;
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tier {
    /// `-L`, `LIBRARY_PATH`, and the compiler's and the linker's own.
    Searched,
    /// In an installation that the line names.
    Beside,
    /// In one that only a variable or `--prefix` names.
    Environment,
}

pub struct Folder {
    pub path: PathBuf,
    pub tier: Tier,
}

/// What the nearby folders are worked out from.
pub(super) struct Starts {
    /// The folders of the libraries on the line.
    of_libraries: Vec<PathBuf>,
    prefixes: Vec<PathBuf>,
}

impl Starts {
    pub fn of(link: &Link, prefixes: &[PathBuf]) -> Starts {
        let libraries = link.inputs.iter().filter_map(|input| input.file).filter(|file| file.is_library());
        let mut seen = FxHashSet::default();
        let of_libraries =
            libraries.map(|file| file.folder()).filter(|folder| seen.insert(*folder)).map(Into::into).collect();
        Starts { of_libraries, prefixes: prefixes.into() }
    }

    pub fn folders(&self, search: &Search) -> Vec<Folder> {
        let searched = search.all_folders().map(|path| (path.into(), Tier::Searched));
        let named = search.folders.iter().chain(&self.of_libraries).filter(|it| !is_system_folder(search, it));
        let meant = search.folders.iter().filter(|it| search.disk.folder_id(it).is_none()).flat_map(|it| as_meant(it));
        let beside = named.flat_map(|folder| around(search, folder)).chain(meant).map(|path| (path, Tier::Beside));
        let environment = self.of_the_environment(search).into_iter().map(|path| (path, Tier::Environment));
        let root = search.sysroot.as_deref().map(real);
        let (mut folders, mut seen) = (Vec::new(), FxHashSet::default());
        for (path, tier) in searched.chain(beside).chain(environment) {
            let Some(id) = search.disk.folder_id(&path) else { continue };
            let leaves_the_sysroot =
                tier == Tier::Environment && root.as_ref().is_some_and(|root| !real(&path).starts_with(root));
            // What lies beside another C library was built for that one.
            let is_foreign = tier != Tier::Searched && holds_a_c_library(search, &path);
            if !leaves_the_sysroot && !is_foreign && seen.insert(id) {
                folders.push(Folder { path, tier });
            }
        }
        folders
    }

    fn of_the_environment(&self, search: &Search) -> Vec<PathBuf> {
        let mut folders = listed_in("LD_LIBRARY_PATH");
        folders.extend(listed_in("PKG_CONFIG_PATH").iter().filter_map(|folder| folder.parent()).map(Into::into));
        for prefix in self.prefixes.iter().chain(&prefixes::in_environment()) {
            folders.extend(layouts(search, prefix));
        }
        folders
    }
}

/// No shell expands the `~` of `-L~/lib`, and no linker splits `-L/a:/b`.
fn as_meant(written: &Path) -> Vec<PathBuf> {
    let at_home = |folder: PathBuf| match (folder.strip_prefix("~"), std::env::home_dir()) {
        (Ok(below), Some(home)) => home.join(below),
        _ => folder,
    };
    std::env::split_paths(written).filter(|folder| !folder.as_os_str().is_empty()).map(at_home).collect()
}

/// A folder, its `stubs`, and the other library folders of its installation.
pub fn around(search: &Search, folder: &Path) -> Vec<PathBuf> {
    let mut folders = vec![folder.into(), folder.join("stubs")];
    folders.extend(layouts(search, prefix_of(folder)));
    folders
}

/// Where installations keep their libraries: GNU's and Debian's ways, Intel's, and CUDA's.
fn layouts(search: &Search, prefix: &Path) -> Vec<PathBuf> {
    if !prefix.is_dir() {
        return Vec::new();
    }
    let machine = search.target.unwrap_or(Target::HOST).name();
    let (debian, cuda) = (format!("lib/{machine}-linux-gnu"), format!("targets/{machine}-linux/lib"));
    let homes = ["lib", "lib64", &debian, "lib/intel64", &cuda].map(|below| prefix.join(below));
    let homes: Vec<_> = homes.into_iter().filter(|home| search.disk.folder_id(home).is_some()).collect();
    homes.iter().cloned().chain(homes.iter().map(|home| home.join("stubs"))).collect()
}

/// Whether the folder is the system's or the compiler's, though it may be on the line.
pub fn is_system_folder(search: &Search, folder: &Path) -> bool {
    const STANDARD: [&str; 6] = ["lib", "lib64", "usr/lib", "usr/lib64", "usr/local/lib", "usr/local/lib64"];
    let real_folder = real(folder);
    let inside =
        search.sysroot.as_deref().and_then(|root| real_folder.strip_prefix(real(root)).ok()).unwrap_or(&real_folder);
    let inside = inside.strip_prefix("/").unwrap_or(inside);
    STANDARD.iter().any(|it| inside == Path::new(it))
        || is_compilers(search, folder)
        || holds_a_c_library(search, folder)
}

/// GCC writes its other folders as paths up from its own, which holds crtbegin.o.
fn is_compilers(search: &Search, folder: &Path) -> bool {
    let leads_up_from =
        |above: &Path| !above.ends_with("..") && folder.strip_prefix(above).is_ok_and(|rest| rest.starts_with(".."));
    let mut own = folder.ancestors().filter(|above| *above == folder || leads_up_from(above));
    own.any(|own| search.disk.file_in(own, "crtbegin.o".as_ref()).is_some())
}
