//! The toolchain's own libraries and start files, which follow rules of their own.

use crate::host::disk::{FileRef, Id, real};
use crate::link::search::{Leaf, Name, Search, shared_name, stem};
pub use crate::load::names::{is_libc, is_loader};
use crate::text::{folder_of, raw};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

/// The C library's family. Its members are all static or all shared: `libm.a` beside `libc.so` lacks
/// `_dl_x86_cpu_features`, and glibc 2.17's `libpthread.a` lacks `__libc_setup_tls`.
const FAMILY: &[&str] =
    &["libc", "libm", "libmvec", "libpthread", "libdl", "librt", "libutil", "libresolv", "libanl", "libBrokenLocale"];

/// Libraries that the compiler brings. They are made to be overridden, and to be either static or shared.
const COMPILER: &[&str] = &[
    "libgcc",
    "libgcc_eh",
    "libgcc_s",
    "libstdc++",
    "libsupc++",
    "libc++",
    "libc++abi",
    "libunwind",
    "libgfortran",
    "libquadmath",
    "libgomp",
    "libomp",
    "libatomic",
    "libc_nonshared",
    "libpthread_nonshared",
    "libmvec_nonshared",
    "libssp_nonshared",
];

/// The archives that GCC, clang, icx and ifx add even to an empty dynamic link, while their shared libraries get a copy
/// or a shared build of the same code. `libgfortran.so` hides `__cpu_model` of `libgcc.a`, and `libintlc.so.5` is
/// `libirc.a`. Intel's shared builds are here too.
const IN_EVERY_LINK: &str = "libgcc libgcc_eh libc_nonshared libpthread_nonshared libirc libirc_s libirc_pic libintlc libimf \
    libsvml libirng libifcore libifcore_pic libifcoremt libifcoremt_pic libifport libipgo";

/// Whether every plain link of its compiler has this library's code twice, so that a second copy is no hazard.
pub fn is_in_every_link(file: FileRef) -> bool {
    IN_EVERY_LINK.split(' ').any(|known| stem(file.name()) == known) || file.name().starts_with(b"libclang_rt.builtins")
}

/// Whether an object is one that the compiler puts around a program: `crti.o`, `crtbeginT.o`, `Scrt1.o`.
pub fn is_start_file(name: &[u8]) -> bool {
    let starts =
        ["crti.", "crtn.", "crtbegin", "crtend", "crtfastmath", "crtprec", "crtoffload", "crt0.", "clang_rt.crt"];
    is_program_start_file(name) || starts.iter().any(|start| name.starts_with(start.as_bytes()))
}

pub fn is_program_start_file(name: &[u8]) -> bool {
    matches!(name, b"crt1.o" | b"Scrt1.o" | b"rcrt1.o" | b"gcrt1.o" | b"grcrt1.o" | b"Mcrt1.o")
}

/// The family member that a stem names. glibc's `libm.a` is a script that names `libm-2.36.a`.
pub fn family_stem(stem: &OsStr) -> Option<&'static OsStr> {
    let is_version = |rest: &[u8]| rest.is_empty() || rest.starts_with(b"-2.");
    FAMILY.iter().find(|member| raw(stem).strip_prefix(member.as_bytes()).is_some_and(is_version)).map(OsStr::new)
}

/// Whether a folder holds a C library or loader. With such a folder in its run path, a program is started
/// by one glibc's loader and given another's libc.
pub fn holds_a_c_library(search: &Search, folder: &Path) -> bool {
    search.disk.names(folder).any(|name| is_libc(raw(name)) || is_loader(raw(name)))
}

/// The C library that a link uses.
#[derive(Clone)]
pub struct CLibrary {
    /// Where `-lc` is found. The rest of the family is looked for only here.
    pub folder: PathBuf,
    /// The real shared library, if one is installed.
    pub shared: Option<FileRef>,
    /// That folder, and the one of the real shared library.
    folders: Vec<Id>,
}

impl CLibrary {
    pub fn of(search: &Search, libc: &Leaf) -> Option<CLibrary> {
        let names = [shared_name("libc".as_ref())];
        let entry = match (&libc.name, libc.file) {
            (_, Some(archive)) if !archive.is_shared() => {
                search.shared_in(archive.folder(), "libc".as_ref()).unwrap_or(archive)
            }
            (Name::Path(path), None) => search.shared_in(folder_of(path), "libc".as_ref())?,
            (_, file) => search.usable(search.all_folders(), &names).or(file)?,
        };
        let shared = search.shared_object(entry);
        let folders = [Some(entry), shared]
            .into_iter()
            .flatten()
            .filter_map(|file| search.disk.folder_id(file.folder()))
            .collect();
        Some(CLibrary { folder: entry.folder().into(), shared, folders })
    }

    /// musl's library is its own loader.
    pub fn is_musl(&self) -> bool {
        self.shared
            .and_then(|file| file.dynamic())
            .is_some_and(|libc| libc.elf.interpreter().is_none() && libc.needed.is_empty())
    }

    /// The loader that starts this library's programs, as the target system names it.
    pub fn interpreter(&self) -> Option<OsString> {
        match self.shared?.dynamic()?.elf.interpreter() {
            Some(named) => Some(crate::text::os(named).into()),
            None => {
                self.is_musl().then(|| Some(format!("/lib/ld-musl-{}.so.1", self.shared?.target()?.name()).into()))?
            }
        }
    }

    pub fn lies_beside(&self, search: &Search, file: FileRef) -> bool {
        let is_ours = |folder: &Path| search.disk.folder_id(folder).is_some_and(|id| self.folders.contains(&id));
        is_ours(file.folder()) || is_ours(folder_of(&real(&file.path)))
    }

    /// The stem of the family member that a file is. A project's own `libutil.a` is none.
    pub fn member(&self, search: &Search, file: FileRef) -> Option<&'static OsStr> {
        let member = family_stem(stem(file.name()))?;
        self.lies_beside(search, file).then_some(member)
    }
}

/// Whether a file is of the C library's family, the loader, or one of the compiler's libraries.
pub fn is_runtime(search: &Search, c_library: Option<&CLibrary>, file: FileRef) -> bool {
    COMPILER.iter().any(|known| stem(file.name()) == *known)
        || file.name().starts_with(b"libclang_rt.")
        || is_loader(file.name())
        || c_library.is_some_and(|libc| libc.member(search, file).is_some())
}
