//! What is built into a loader: its default folders, its cache, and the subfolders that it tries first.
//!
//! These differ by distribution and release, so they are read from the loader's own file. It holds its default folders
//! as a run of strings that end in a slash.

use super::loader::Loader;
use super::processor::{self, Processor};
use crate::format::elf::Target;
use crate::format::loader_cache::Cache;
use crate::host::disk;
use crate::text::{path, raw};
use bstr::ByteSlice;
use goblin::elf::header::{EM_386, EM_AARCH64, EM_ARM, EM_PPC64, EM_RISCV, EM_X86_64};
use std::cell::{OnceCell, RefCell};
use std::path::{Path, PathBuf};

const CACHE: &str = "/etc/ld.so.cache";

#[derive(Default)]
pub struct System {
    pub default_folders: Vec<PathBuf>,
    /// Whether the loader's file told them. If not, they are a guess from where the C library lies.
    pub is_certain: bool,
    /// Tried in this order below each folder, before the folder itself.
    pub subfolders: Vec<PathBuf>,
    /// The values of `$LIB` and `$PLATFORM`.
    pub lib: PathBuf,
    pub platform: &'static str,
    cache_file: Option<PathBuf>,
    cache: OnceCell<Cache>,
}

/// The loader that a processor's ABI names.
pub fn usual_interpreter(target: Target, musl: bool) -> PathBuf {
    if musl {
        return format!("/lib/ld-musl-{}.so.1", target.name()).into();
    }
    PathBuf::from(match target.machine {
        EM_X86_64 if target.is_64 => "/lib64/ld-linux-x86-64.so.2",
        EM_X86_64 => "/libx32/ld-linux-x32.so.2",
        EM_386 => "/lib/ld-linux.so.2",
        EM_AARCH64 => "/lib/ld-linux-aarch64.so.1",
        EM_ARM => "/lib/ld-linux-armhf.so.3",
        EM_PPC64 => "/lib64/ld64.so.2",
        EM_RISCV => "/lib/ld-linux-riscv64-lp64d.so.1",
        _ => "/lib/ld.so.1",
    })
}

impl System {
    /// Each loader is read once.
    pub fn of(loader: &Loader, interpreter: &Path) -> &'static System {
        type Key = (Option<PathBuf>, PathBuf, Target, bool);
        thread_local!(static KNOWN: RefCell<Vec<(Key, &'static System)>> = RefCell::default());
        let key = (loader.root.map(PathBuf::from), interpreter.to_owned(), loader.target, loader.musl);
        KNOWN.with_borrow_mut(|known| {
            if let Some((_, system)) = known.iter().find(|(its, _)| *its == key) {
                return *system;
            }
            let system = if loader.musl { System::musl(loader) } else { System::glibc(loader, interpreter) };
            let system = &*Box::leak(Box::new(system));
            known.push((key, system));
            system
        })
    }

    fn musl(loader: &Loader) -> System {
        let list = loader.place(Path::new(&format!("/etc/ld-musl-{}.path", loader.target.name())));
        let listed = disk::map(&list).unwrap_or(b"/lib:/usr/local/lib:/usr/lib");
        let folders = listed.split(|byte| b":\n".contains(byte)).filter(|folder| !folder.is_empty());
        System { default_folders: folders.map(|it| path(it).into()).collect(), is_certain: true, ..System::default() }
    }

    fn glibc(loader: &Loader, interpreter: &Path) -> System {
        let bytes = loader.open(interpreter).map(|file| file.bytes()).unwrap_or_default();
        let built_in = built_in_folders(bytes);
        let is_certain = !built_in.is_empty();
        let default_folders = if is_certain { built_in } else { guessed_folders(loader) };
        let mut processor = if loader.target == Target::HOST { processor::this_one() } else { Processor::default() };
        // A loader has the names that its release knows.
        let knows = |name: &&str| bytes.contains_str(name);
        processor.levels.retain(knows);
        // The feature x86_64 came with avx512_1, in 2.26. Older loaders have that word for other ends.
        processor.features.retain(|name| knows(if *name == "x86_64" { &"avx512_1" } else { name }));
        let kernel_name = if loader.target.machine == EM_386 { "i686" } else { loader.target.name() };
        let platform = processor.platform.filter(knows).unwrap_or(kernel_name);
        let mut subfolders: Vec<_> = processor.levels.iter().map(|it| Path::new("glibc-hwcaps").join(it)).collect();
        // 2.33 brought glibc-hwcaps, and 2.37 dropped the older scheme.
        if knows(&"Legacy HWCAP") || !knows(&"glibc-hwcaps") {
            subfolders.extend(nestings(&[&["tls", platform], &processor.features[..]].concat()));
        }
        System {
            lib: lib_token(&default_folders[0]),
            default_folders,
            is_certain,
            subfolders,
            platform,
            cache_file: Some(cache_file(bytes)),
            cache: OnceCell::new(),
        }
    }

    /// The one path that the loader takes from its cache for a name: the build that suits the processor best.
    pub fn cached(&self, loader: &Loader, name: &[u8]) -> Option<&'static Path> {
        let read = || {
            let file = loader.disk.file(&loader.place(self.cache_file.as_ref()?))?;
            Cache::parse(file.bytes(), loader.target)
        };
        let entries = self.cache.get_or_init(|| read().unwrap_or_default()).entries(name);
        let tuned_for = |subfolder: &PathBuf| {
            let lies_there = |library: &[u8]| path(library).parent().is_some_and(|it| it.ends_with(subfolder));
            entries.iter().find(|entry| entry.is_tuned && lies_there(entry.path))
        };
        let best = self.subfolders.iter().find_map(tuned_for);
        best.or_else(|| entries.iter().find(|entry| !entry.is_tuned)).map(|entry| path(entry.path))
    }

    pub fn is_in_default_folder(&self, inside: &Path) -> bool {
        self.default_folders.iter().any(|folder| inside.starts_with(folder))
    }
}

fn built_in_folders(loader: &[u8]) -> Vec<PathBuf> {
    let is_folder = |text: &&[u8]| {
        text.starts_with(b"/") && text.ends_with(b"/") && text.contains_str("/lib") && !text.contains(&b'\n')
    };
    let strings_from = |at: usize| loader[at + 1..].split(|&byte| byte == 0).take_while(is_folder);
    let Some(start) = loader.find_iter(b"\0/").find(|&at| strings_from(at).next().is_some()) else { return Vec::new() };
    strings_from(start).map(|folder| path(&folder[..folder.len() - 1]).into()).collect()
}

fn cache_file(loader: &[u8]) -> PathBuf {
    let string_at = |end: usize| &loader[loader[..end].rfind_byte(0).map_or(0, |nul| nul + 1)..end + CACHE.len()];
    let mut named = loader.find_iter(&format!("{CACHE}\0")).map(string_at).collect::<Vec<_>>().into_iter();
    named.find(|text| text.starts_with(b"/")).map_or(CACHE.into(), |text| path(text).into())
}

/// For a sysroot with no loader. Debian has a folder for each processor; others have lib64.
fn guessed_folders(loader: &Loader) -> Vec<PathBuf> {
    let machine = loader.target.name();
    let debian = [
        format!("/lib/{machine}-linux-gnu"),
        format!("/usr/lib/{machine}-linux-gnu"),
        "/lib".into(),
        "/usr/lib".into(),
    ];
    let has_libc = |folder: &String| loader.open(&Path::new(folder).join("libc.so.6")).is_some();
    let lib64 = ["/lib64".to_string(), "/usr/lib64".into()];
    // A sysroot may have lib as a link to lib64.
    let is_lib64 = loader.target.is_64
        && !debian[..2].iter().any(has_libc)
        && (lib64.iter().any(has_libc) || !debian.iter().any(has_libc));
    if is_lib64 { &lib64[..] } else { &debian[..] }.iter().map(PathBuf::from).collect()
}

/// `lib64`, or Debian's `lib/x86_64-linux-gnu`.
fn lib_token(first_default: &Path) -> PathBuf {
    let parts: Vec<_> = first_default.iter().collect();
    let start = parts.iter().rposition(|part| raw(part).starts_with(b"lib")).unwrap_or_default();
    parts[start..].iter().collect()
}

/// Each choice of the names, nested in their order: counted down in binary, with the first name as the highest bit.
fn nestings(names: &[&str]) -> Vec<PathBuf> {
    let nesting = |choice: u32| {
        let is_chosen = |index: usize| choice >> (names.len() - 1 - index) & 1 == 1;
        (0..names.len()).filter(|&index| is_chosen(index)).map(|index| names[index]).collect()
    };
    (1..1 << names.len()).rev().map(nesting).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn subfolders_come_in_the_loaders_order() {
        let order = ["tls/haswell/x86_64", "tls/haswell", "tls/x86_64", "tls", "haswell/x86_64", "haswell", "x86_64"];
        assert_eq!(nestings(&["tls", "haswell", "x86_64"]), order.map(PathBuf::from));
    }

    #[test]
    fn a_loader_tells_its_folders_and_its_cache() {
        let loader =
            b"\0/u/\0\0/gnu/lib64/\0/gnu/usr/lib64/\0\0/lib/\0Do not use /etc/ld.so.cache\0/gnu/etc/ld.so.cache\0";
        assert_eq!(built_in_folders(loader), ["/gnu/lib64", "/gnu/usr/lib64"].map(PathBuf::from));
        assert_eq!(cache_file(loader), Path::new("/gnu/etc/ld.so.cache"));
        assert_eq!(lib_token(Path::new("/usr/lib/x86_64-linux-gnu")), Path::new("lib/x86_64-linux-gnu"));
    }
}
