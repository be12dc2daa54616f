//! Files and folders, each looked at once. On a cluster's file system every `stat` is a round trip.

use super::parallel;
use crate::format::archive::Archive;
use crate::format::dynamic::Dynamic;
use crate::format::elf::{Elf, Target};
use crate::format::kind::{Kind, Stub};
pub use crate::format::mapping::map;
use crate::format::mapping::map_regular;
use crate::format::symbols::{self, Binding};
use crate::text::{file_name, folder_of, path, raw};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::{Cell, OnceCell, RefCell};
use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

const SMALL_FILE: u64 = 8 << 10;
const MOST_COPIED: u64 = 32 << 20;

/// Tells files apart, whatever paths lead to them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Id {
    pub device: u64,
    pub inode: u64,
}

impl Id {
    pub fn of(about: &fs::Metadata) -> Id {
        Id { device: about.dev(), inode: about.ino() }
    }
}

pub struct File {
    /// As it was asked for.
    pub path: PathBuf,
    pub id: Id,
    content: &'static Content,
}

/// What all paths to one file share.
struct Content {
    bytes: &'static [u8],
    kind: Kind,
    archive: OnceCell<Option<Archive>>,
    dynamic: OnceCell<Option<Dynamic>>,
}

impl Content {
    fn new(bytes: &'static [u8], kind: Kind) -> &'static Content {
        Box::leak(Box::new(Content { bytes, kind, archive: OnceCell::new(), dynamic: OnceCell::new() }))
    }
}

pub type FileRef = &'static File;

impl File {
    pub fn bytes(&self) -> &'static [u8] {
        self.content.bytes
    }

    pub fn kind(&self) -> &'static Kind {
        &self.content.kind
    }

    pub fn name(&self) -> &[u8] {
        file_name(&self.path)
    }

    pub fn folder(&self) -> &Path {
        folder_of(&self.path)
    }

    /// Absolute, with all symbolic links followed.
    pub fn real_path(&self) -> PathBuf {
        real(&self.path)
    }

    pub fn is_shared(&self) -> bool {
        matches!(self.kind(), Kind::Shared)
    }

    pub fn is_library(&self) -> bool {
        matches!(self.kind(), Kind::Archive | Kind::Shared | Kind::Script(_))
    }

    pub fn stub(&self) -> Option<&'static Stub> {
        if let Kind::Stub(stub) = self.kind() { Some(stub) } else { None }
    }

    /// `None` for another kind of file, or a damaged archive.
    pub fn archive(&self) -> Option<&'static Archive> {
        self.content.archive.get_or_init(|| Archive::parse(self.bytes(), self.folder())).as_ref()
    }

    /// `None` unless this is a shared object or a program.
    pub fn dynamic(&self) -> Option<&'static Dynamic> {
        self.content.dynamic.get_or_init(|| Dynamic::parse(self.bytes())).as_ref()
    }

    /// The processor that an ELF file, or an archive's first member, is for.
    pub fn target(&self) -> Option<Target> {
        Elf::target_of(
            self.archive().and_then(|archive| archive.members().next()).map_or(self.bytes(), |first| first.bytes),
        )
    }

    /// Whether this is an archive or a shared object that a link could take the symbol from.
    pub fn offers(&self, symbol: &[u8]) -> bool {
        match self.kind() {
            Kind::Archive => self.archive().is_some_and(|archive| archive.index().contains_key(symbol)),
            Kind::Shared => self.dynamic().is_some_and(|library| library.exports(symbol)),
            _ => false,
        }
    }

    /// Whether what it offers for the symbol is a weak definition.
    pub fn offers_weakly(&self, symbol: &[u8]) -> bool {
        let offer = || match self.archive() {
            Some(archive) => symbols::of_object(archive.member(*archive.index().get(symbol)?)?.bytes)
                .into_iter()
                .find(|found| found.name == symbol),
            None => Some(self.dynamic()?.symbols().exports.get(symbol)?.symbol),
        };
        offer().is_some_and(|offer| offer.binding == Binding::Weak)
    }

    /// All that it [offers](Self::offers).
    pub fn offered(&self) -> Vec<&'static [u8]> {
        match (self.archive(), self.dynamic()) {
            (Some(archive), _) => archive.index().keys().copied().collect(),
            (_, Some(library)) => library.symbols().exports.keys().copied().collect(),
            _ => Vec::new(),
        }
    }

    /// The name under which a program asks the loader for this shared object.
    pub fn needed_name(&self) -> &[u8] {
        self.dynamic().and_then(|dynamic| dynamic.soname).unwrap_or(self.name())
    }
}

/// Where the running program is. If an installation has just replaced it, that is where the new one is.
pub fn own_program() -> std::io::Result<PathBuf> {
    Ok(path(takeover::sys::where_it_was(raw(&std::env::current_exe()?))).into())
}

/// The user who owns the files that ldmend makes.
pub fn user() -> u32 {
    // SAFETY: `geteuid` takes nothing and cannot fail.
    unsafe { libc::geteuid() }
}

/// A path made absolute with all symbolic links followed, as far as it exists.
pub fn real(path: &Path) -> PathBuf {
    fs::canonicalize(path).or_else(|_| std::path::absolute(path)).unwrap_or_else(|_| path.into())
}

/// What a path leads to, other than a folder.
#[derive(Clone, Copy)]
struct Entry {
    id: Id,
    size: u64,
    file_type: fs::FileType,
}

#[derive(Clone, Copy)]
enum Access {
    Map,
    Copy,
}

impl Entry {
    fn at(path: &Path) -> Option<Entry> {
        let about = fs::metadata(path).or_else(|_| fs::symlink_metadata(path)).ok().filter(|about| !about.is_dir())?;
        Some(Entry { id: Id::of(&about), size: about.len(), file_type: about.file_type() })
    }

    fn read(self, path: &Path, access: Access) -> (&'static [u8], Kind) {
        if self.file_type.is_symlink() {
            (&[], Kind::Stub(Stub::Dangling))
        } else if !self.file_type.is_file() {
            (&[], Kind::Special)
        } else {
            self.bytes(path, access).map_or((&[], Kind::Unreadable), |bytes| (bytes, Kind::of(bytes)))
        }
    }

    fn bytes(self, path: &Path, access: Access) -> std::io::Result<&'static [u8]> {
        if let Access::Map = access {
            return map_regular(path, self.size);
        }
        let mut bytes = vec![0; self.size as usize];
        fs::File::open(path)?.read_exact(&mut bytes)?;
        Ok(bytes.leak())
    }
}

struct Folder {
    id: Id,
    /// `None` if the folder may be entered but not listed.
    names: Option<FxHashSet<OsString>>,
}

#[derive(Default)]
pub struct Disk {
    files: RefCell<FxHashMap<OsString, Option<FileRef>>>,
    contents: RefCell<FxHashMap<Id, &'static Content>>,
    folders: RefCell<FxHashMap<OsString, Option<&'static Folder>>>,
    listings: RefCell<FxHashMap<Id, &'static Folder>>,
    bytes_copied: Cell<u64>,
}

impl Disk {
    /// The one that every reading of this step's link shares.
    pub fn of_this_step() -> &'static Disk {
        thread_local!(static DISK: &'static Disk = Box::leak(Box::default()));
        DISK.with(|disk| *disk)
    }

    /// `None` if nothing, or a folder, is there.
    pub fn file(&self, path: &Path) -> Option<FileRef> {
        *self.files.borrow_mut().entry(path.into()).or_insert_with(|| Some(self.open(path, Entry::at(path)?)))
    }

    /// Answers for a file that is yet to be written, as a changed copy of the one with this id.
    pub fn expect(&self, path: &Path, id: Id, bytes: &[u8]) {
        let bytes = &*bytes.to_vec().leak();
        let content = Content::new(bytes, Kind::of(bytes));
        self.files.borrow_mut().insert(path.into(), Some(Box::leak(Box::new(File { path: path.into(), id, content }))));
    }

    /// Opens many files at once, for [`Disk::file`] to find.
    pub fn open_all(&self, mut paths: Vec<PathBuf>) {
        paths.retain(|path| !self.files.borrow().contains_key(path.as_os_str()));
        let found = parallel::map(&paths, |path| Entry::at(path));
        let mut seen = FxHashSet::default();
        let unread: Vec<_> = (paths.iter().zip(&found))
            .filter_map(|(path, entry)| Some((path, (*entry)?)))
            .filter(|(_, entry)| !self.contents.borrow().contains_key(&entry.id) && seen.insert(entry.id))
            .map(|(path, entry)| (path, entry, self.access_for(entry.size)))
            .collect();
        let read = parallel::map(&unread, |(path, entry, access)| entry.read(path, *access));
        let contents =
            unread.iter().zip(read).map(|((_, entry, _), (bytes, kind))| (entry.id, Content::new(bytes, kind)));
        self.contents.borrow_mut().extend(contents);
        for (path, entry) in paths.into_iter().zip(found) {
            let file = entry.map(|entry| self.open(&path, entry));
            self.files.borrow_mut().insert(path.into(), file);
        }
    }

    fn open(&self, path: &Path, entry: Entry) -> FileRef {
        let content = *self.contents.borrow_mut().entry(entry.id).or_insert_with(|| {
            let (bytes, kind) = entry.read(path, self.access_for(entry.size));
            Content::new(bytes, kind)
        });
        log::debug!("file {}: {}", crate::text::shown(path), content.kind);
        Box::leak(Box::new(File { path: path.into(), id: entry.id, content }))
    }

    /// A small file is read, which costs less than a map and its page faults, as long as the heap stays small.
    fn access_for(&self, size: u64) -> Access {
        if size > SMALL_FILE || self.bytes_copied.get() > MOST_COPIED {
            return Access::Map;
        }
        self.bytes_copied.set(self.bytes_copied.get() + size);
        Access::Copy
    }

    fn folder(&self, path: &Path) -> Option<&'static Folder> {
        if let Some(known) = self.folders.borrow().get(path.as_os_str()) {
            return *known;
        }
        let folder = fs::metadata(path).ok().filter(|about| about.is_dir()).map(|about| {
            let id = Id::of(&about);
            *self.listings.borrow_mut().entry(id).or_insert_with(|| {
                let names =
                    fs::read_dir(path).ok().map(|entries| entries.flatten().map(|entry| entry.file_name()).collect());
                Box::leak(Box::new(Folder { id, names }))
            })
        });
        self.folders.borrow_mut().insert(path.into(), folder);
        folder
    }

    pub fn folder_id(&self, path: &Path) -> Option<Id> {
        self.folder(path).map(|folder| folder.id)
    }

    /// The file of this name in a folder. The folder's listing answers for the names that are not there.
    pub fn file_in(&self, folder: &Path, name: &OsStr) -> Option<FileRef> {
        let listed = self.folder(folder)?.names.as_ref().is_none_or(|names| names.contains(name));
        // A linker puts the folder in front of an absolute name too.
        let below = Path::new(name).strip_prefix("/").unwrap_or(name.as_ref());
        (listed || raw(name).contains(&b'/')).then(|| self.file(&folder.join(below)))?
    }

    /// Whether the folder's listing has this name.
    pub fn lists(&self, folder: &Path, name: &OsStr) -> bool {
        self.folder(folder).and_then(|folder| folder.names.as_ref()).is_some_and(|names| names.contains(name))
    }

    /// The names in a folder, in no order.
    pub fn names(&self, folder: &Path) -> impl Iterator<Item = &'static OsStr> + use<> {
        self.folder(folder).and_then(|folder| folder.names.as_ref()).into_iter().flatten().map(OsString::as_os_str)
    }
}
