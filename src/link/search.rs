//! Where a linker looks for `-lNAME`, and how it follows a linker script to the real files.

use crate::command::linker::{Line, Meaning, State};
use crate::format::elf::Target;
use crate::format::kind::{Kind, Stub};
use crate::format::script::Script;
use crate::host::ask::ask;
use crate::host::disk::{Disk, FileRef, real};
use crate::host::linker::Family;
use crate::host::memo;
use crate::text::{Word, file_name, folder_of, joined, os, path, raw};
use bstr::ByteSlice;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::cell::{Cell, OnceCell, RefCell};
use std::ffi::{OsStr, OsString};
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::process::Command;
use takeover::triggers::is_library_name;

/// How deep linker scripts may name each other, and how many names may be read from them in one link.
pub const MAX_SCRIPT_DEPTH: usize = 16;
pub const MAX_NAMES: usize = 200_000;

/// How an input is asked for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Name {
    Path(PathBuf),
    /// `-lNAME`.
    Library(OsString),
    /// `-l:FILE`.
    LibraryFile(OsString),
}

impl Name {
    /// From the value of `-l`.
    pub fn library(value: &OsStr) -> Name {
        raw(value).strip_prefix(b":").map_or(Name::Library(value.into()), |file| Name::LibraryFile(os(file).into()))
    }

    /// As one word of a command line.
    pub fn word(&self) -> OsString {
        match self {
            Name::Path(path) => path.into(),
            Name::Library(name) => joined(&[b"-l", raw(name)]),
            Name::LibraryFile(file) => joined(&[b"-l:", raw(file)]),
        }
    }

    /// The folder that a path leads into.
    pub fn folder(&self) -> Option<&Path> {
        if let Name::Path(file) = self { Some(folder_of(file)) } else { None }
    }

    /// `libfoo`, for each way to name any form of that library.
    pub fn stem(&self) -> OsString {
        match self {
            Name::Library(name) => joined(&[b"lib", raw(name)]),
            Name::Path(file) => stem(file_name(file)).into(),
            Name::LibraryFile(file) => stem(file_name(Path::new(file))).into(),
        }
    }
}

/// `libfoo`, from `libfoo.a` or `libfoo.so.1`.
pub fn stem(file_name: &[u8]) -> &OsStr {
    match (file_name.strip_suffix(b".a"), file_name.rfind(".so")) {
        (Some(stem), _) => os(stem),
        (None, Some(at)) if is_library_name(file_name) => os(&file_name[..at]),
        _ => os(file_name),
    }
}

pub fn archive_name(stem: &OsStr) -> OsString {
    joined(&[raw(stem), b".a"])
}

pub fn shared_name(stem: &OsStr) -> OsString {
    joined(&[raw(stem), b".so"])
}

/// An input that is no script: one from the line, or one that a script names.
#[derive(Clone)]
pub struct Leaf {
    pub name: Name,
    pub state: State,
    /// `None` if it is not found.
    pub file: Option<FileRef>,
    /// Whether a script names it in `AS_NEEDED`.
    pub optional: bool,
}

#[derive(Clone)]
pub struct Search {
    pub disk: &'static Disk,
    pub target: Option<Target>,
    /// The line's own `--sysroot`.
    pub sysroot: Option<PathBuf>,
    /// The `-L` folders, in order.
    pub folders: Vec<PathBuf>,
    /// The linker, if it has folders of its own.
    linker: Option<(Family, PathBuf)>,
    /// The linker, if it may have a sysroot built in and the line names none.
    rooted_linker: Option<PathBuf>,
    built_in_root: OnceCell<Option<PathBuf>>,
    defaults: OnceCell<Vec<PathBuf>>,
    names_read: Cell<usize>,
    scripts_read: RefCell<Vec<FileRef>>,
}

impl Search {
    /// A search of just these folders.
    pub fn new(folders: Vec<PathBuf>, target: Option<Target>) -> Search {
        Search {
            disk: Disk::of_this_step(),
            target,
            sysroot: None,
            folders,
            linker: None,
            rooted_linker: None,
            built_in_root: OnceCell::new(),
            defaults: OnceCell::new(),
            names_read: Cell::new(0),
            scripts_read: RefCell::default(),
        }
    }

    pub fn of_line(line: &Line, family: Family, linker: &Path) -> Search {
        let mut search = Search::new(Vec::new(), None);
        search.sysroot = line.sysroot().map(Into::into);
        search.linker = (!line.has(Meaning::NoDefaultFolders)).then(|| (family, linker.into()));
        if family == Family::Bfd && !line.has(Meaning::Sysroot) {
            search.rooted_linker = Some(linker.into());
        }
        search.folders = line.values(Meaning::SearchFolder).map(|folder| search.rooted(raw(folder))).collect();
        let files = || {
            line.values(Meaning::File)
                .chain(line.values(Meaning::Script))
                .filter_map(|file| search.disk.file(Path::new(file)))
        };
        search.target =
            files().filter(|file| matches!(file.kind(), Kind::Object)).chain(files()).find_map(|file| file.target());
        let scripts =
            files().filter_map(|file| if let Kind::Script(script) = file.kind() { Some(script) } else { None });
        let added: Vec<_> =
            scripts.flat_map(|script| &script.search_folders).map(|folder| search.rooted(folder)).collect();
        search.folders.extend(added);
        search
    }

    /// The sysroot that GNU ld was built with, as conda's and most cross linkers are, unless the line names another.
    pub fn built_in_root(&self) -> Option<&Path> {
        let find = || {
            let linker = self.rooted_linker.as_deref()?;
            let question =
                || Some(Word::new(os(ask(Command::new(linker).arg("--print-sysroot"))?.stdout.trim_ascii())));
            Some(PathBuf::from(remembered(linker, "sysroot", question)?.0)).filter(|root| root.parent().is_some())
        };
        self.built_in_root.get_or_init(find).as_deref()
    }

    /// The sysroot that the linker searches in, whoever gave it.
    pub fn root(&self) -> Option<&Path> {
        self.sysroot.as_deref().or_else(|| self.built_in_root())
    }

    /// A path in which a leading `=` or `$SYSROOT` stands for the sysroot.
    fn rooted(&self, name: &[u8]) -> PathBuf {
        match name.strip_prefix(b"=").or(name.strip_prefix(b"$SYSROOT")) {
            Some(inside) => joined(&[self.root().map_or(b"", raw), inside]).into(),
            None => path(if name.is_empty() { b"." } else { name }).into(),
        }
    }

    /// The linker's program, unless the line says `-nostdlib`.
    pub fn linker(&self) -> Option<&Path> {
        self.linker.as_ref().map(|(_, linker)| linker.as_path())
    }

    /// What the linker prints for one option.
    pub fn ask_linker(&self, option: &str) -> Vec<u8> {
        let said = self.linker().and_then(|linker| ask(Command::new(linker).arg(option)));
        said.map(|said| said.stdout).unwrap_or_default()
    }

    /// The major and minor version of GNU ld or lld, from a line such as `GNU ld version 2.35.2-42.el9`.
    pub fn linker_release(&self) -> Option<(u64, u64)> {
        remembered(self.linker()?, "release", || {
            let said = self.ask_linker("--version");
            let line = said.lines().next()?.trim_ascii();
            let version = line.split_once_str("LLD ").or_else(|| line.rsplit_once_str(" "))?.1;
            let mut numbers = version.split(|byte| !byte.is_ascii_digit()).map(takeover::strings::number);
            Some((numbers.next()??, numbers.next()??))
        })
    }

    /// The linker's own folders. Only GNU ld knows its list, so it is asked, and only when `-L` was not enough.
    pub fn defaults(&self) -> &[PathBuf] {
        self.defaults.get_or_init(|| match &self.linker {
            Some((Family::Bfd, linker)) => {
                let ask = || {
                    let text = self.ask_linker("--verbose");
                    let folders =
                        text.split_str("SEARCH_DIR(\"").skip(1).filter_map(|rest| rest.split_str("\"").next());
                    (!text.is_empty()).then(|| Word::all(folders.map(os)))
                };
                let folders = remembered(linker, ("SEARCH_DIR", std::env::var_os("LDEMULATION")), ask);
                folders.iter().flatten().map(|folder| self.rooted(raw(folder))).collect()
            }
            Some((Family::Gold, _)) => vec![self.rooted(b"=/lib"), self.rooted(b"=/usr/lib")],
            _ => Vec::new(),
        })
    }

    /// Every folder that is searched, in order.
    pub fn all_folders(&self) -> impl Iterator<Item = &Path> {
        self.folders.iter().chain(std::iter::once_with(|| self.defaults()).flatten()).map(PathBuf::as_path)
    }

    /// Whether a linker would take the file, rather than skip it as one for another processor.
    pub fn fits(&self, file: FileRef) -> bool {
        let target = match file.kind() {
            // The first few tell, and a long script may be asked about once for each name in it.
            Kind::Script(script) => self.named_by(file, script).take(8).find_map(|(name, _)| match name {
                Name::Path(path) => self.disk.file(&path)?.target(),
                _ => None,
            }),
            _ => file.target(),
        };
        target.zip(self.target).is_none_or(|(its, ours)| its == ours)
    }

    /// Each file with one of these names, in the order of the search: stubs too, but none for another processor.
    pub fn candidates<'a>(
        &self,
        folders: impl Iterator<Item = &'a Path>,
        names: &[OsString],
    ) -> impl Iterator<Item = FileRef> {
        folders
            .flat_map(move |folder| names.iter().filter_map(move |name| self.disk.file_in(folder, name)))
            .filter(|file| self.fits(file))
    }

    /// The first file with one of these names that is no stub.
    pub fn usable<'a>(&self, folders: impl Iterator<Item = &'a Path>, names: &[OsString]) -> Option<FileRef> {
        let file = self.candidates(folders, names).find(|file| file.is_library())?;
        Some(self.copy_under_soname(file).unwrap_or(file))
    }

    /// A wheel can hold no symbolic links, so pip installs `libmpi.so` and `libmpi.so.12` as two equal files. The
    /// loader opens the second.
    pub fn copy_under_soname(&self, file: FileRef) -> Option<FileRef> {
        if !file.is_shared() {
            return None;
        }
        let copy = self.disk.file_in(file.folder(), os(file.needed_name()))?;
        (copy.id != file.id && copy.bytes() == file.bytes()).then_some(copy)
    }

    /// The shared build that lies beside a file.
    pub fn shared_in(&self, folder: &Path, stem: &OsStr) -> Option<FileRef> {
        self.usable([folder].into_iter(), &[shared_name(stem)])
    }

    /// The file that a linker opens for this name; failing that, a dangling link that it passed over.
    pub fn find(&self, name: &Name, state: State) -> Option<FileRef> {
        let names = match name {
            Name::Path(path) => return self.disk.file(path),
            Name::LibraryFile(file) => vec![file.clone()],
            Name::Library(_) if state.archives_only => vec![archive_name(&name.stem())],
            Name::Library(_) => vec![shared_name(&name.stem()), archive_name(&name.stem())],
        };
        let candidates = || self.candidates(self.all_folders(), &names);
        candidates().find(|file| file.stub() != Some(&Stub::Dangling)).or_else(|| candidates().next())
    }

    /// What a script names, and its switches. An absolute path is taken below the sysroot if the script lies
    /// there. A relative one is tried beside the script, in the working folder, and along the search.
    fn named_by<'a>(&'a self, file: FileRef, script: &'a Script) -> impl Iterator<Item = (Name, (bool, bool))> + 'a {
        let root = self.root().filter(|root| real(file.folder()).starts_with(real(root)));
        let includes = script.includes.iter().map(|&name| (name, (false, false)));
        script.inputs.iter().map(|input| (input.name, (input.as_needed, input.in_group))).chain(includes).map(
            move |(name, switches)| {
                let name = match name {
                    [b'-', b'l', library @ ..] => Name::library(os(library)),
                    [b'/', ..] => Name::Path(joined(&[root.map_or(b"", raw), name]).into()),
                    [b'=' | b'$', ..] => Name::Path(self.rooted(name)),
                    _ => match self.disk.file_in(file.folder(), os(name)).or_else(|| self.disk.file(path(name))) {
                        Some(found) => Name::Path(found.path.clone()),
                        None => Name::LibraryFile(os(name).into()),
                    },
                };
                (name, switches)
            },
        )
    }

    /// The leaves that an input stands for: itself, or if it is a script, what that names. `group` numbers the
    /// script's `GROUP`. A script past the limits stays a leaf.
    pub fn leaves(&self, leaf: Leaf, group: usize) -> Vec<Leaf> {
        let mut leaves = Vec::new();
        self.collect(leaf, group, 0, &mut leaves);
        leaves
    }

    fn collect(&self, leaf: Leaf, group: usize, depth: usize, leaves: &mut Vec<Leaf>) {
        let Some((file, Kind::Script(script))) = leaf.file.map(|file| (file, file.kind())) else {
            return leaves.push(leaf);
        };
        let names_read = self.names_read.get() + script.inputs.len() + script.includes.len();
        if depth >= MAX_SCRIPT_DEPTH || names_read > MAX_NAMES {
            return leaves.push(leaf);
        }
        self.names_read.set(names_read);
        self.scripts_read.borrow_mut().push(file);
        for (name, (optional, in_group)) in self.named_by(file, script) {
            let group_here = leaf.state.group.or(in_group.then_some(group));
            let state = State { as_needed: leaf.state.as_needed || optional, group: group_here, ..leaf.state };
            let file = self.find(&name, state);
            self.collect(Leaf { name, state, file, optional: leaf.optional || optional }, group, depth + 1, leaves);
        }
    }

    /// Each script that has been followed so far, once, also those that only another script names.
    pub fn scripts_read(&self) -> Vec<FileRef> {
        let mut seen = rustc_hash::FxHashSet::default();
        self.scripts_read.borrow().iter().copied().filter(|file| seen.insert(file.id)).collect()
    }

    /// The leaves of a file that is to stand in for another.
    pub fn leaves_of(&self, file: FileRef, state: State, group: usize) -> Vec<Leaf> {
        self.leaves(Leaf { name: Name::Path(file.path.clone()), state, file: Some(file), optional: false }, group)
    }

    /// The shared object that a file is, or the first that it names.
    pub fn shared_object(&self, file: FileRef) -> Option<FileRef> {
        self.leaves_of(file, State::default(), 0).into_iter().find_map(|leaf| leaf.file.filter(|file| file.is_shared()))
    }

    /// The shared objects in a folder that are named `STEM.so.VERSION`, one for each SONAME.
    pub fn versioned_in(&self, folder: &Path, stem: &OsStr) -> Vec<FileRef> {
        let start = joined(&[raw(stem), b".so."]);
        let names =
            self.disk.names(folder).filter(|name| raw(name).starts_with(raw(&start)) && is_library_name(raw(name)));
        let mut files: Vec<_> = names
            .filter_map(|name| self.disk.file_in(folder, name))
            .filter(|file| file.is_shared() && self.fits(file))
            .collect();
        // Of several names for one SONAME, the loader will open the one that is the SONAME.
        files.sort_by_key(|file| {
            let soname = file.dynamic().and_then(|dynamic| dynamic.soname);
            (soname, file.id.inode * u64::from(soname.is_none()), soname != Some(file.name()), file.name())
        });
        files.dedup_by(|later, first| later.id == first.id || later.needed_name() == first.needed_name());
        files
    }
}

/// A launcher may start another linker each time, so only a linker's own answer is kept.
fn remembered<T: Serialize + DeserializeOwned>(
    linker: &Path,
    question: impl Hash,
    ask: impl FnOnce() -> Option<T>,
) -> Option<T> {
    if Family::of(linker).is_some() { memo::remembered(linker, question, ask) } else { ask() }
}
