//! How a diagnosis names files and flags: as the user knows them, and ready to paste.

use crate::command::linker::Meaning;
use crate::format::elf::{Elf, string};
use crate::host::disk::{FileRef, real};
use crate::link::resolution::Loaded;
use crate::link::search::{Name, shared_name, stem};
use crate::link::{Input, Link};
use crate::text::{Shown, raw, shell_word, shown};
use goblin::elf::section_header::SHT_SYMTAB;
use goblin::elf::sym::STT_FILE;
use std::ffi::{OsStr, OsString};
use std::path::{Component, Path, PathBuf};

/// One word for a shell.
pub fn quoted<T: AsRef<OsStr> + ?Sized>(word: &T) -> String {
    Shown(&shell_word(raw(word))).to_string()
}

/// Without the detours that compilers put into their paths.
pub fn tidy(path: &Path) -> PathBuf {
    let detours = path.components().skip_while(|part| !matches!(part, Component::Normal(_)));
    match (path.parent(), path.file_name()) {
        _ if detours.clone().all(|part| part != Component::ParentDir) => path.components().collect(),
        (Some(folder), Some(name)) => real(folder).join(name),
        _ => real(path),
    }
}

pub fn file(file: FileRef) -> String {
    shown(&tidy(&file.path)).to_string()
}

/// The word of the line that brings an input in.
pub fn given(link: &Link, input: &Input) -> String {
    let item = link.item(input);
    if item.meaning == Meaning::Library { quoted(&Name::library(&item.value).word()) } else { quoted(&item.value) }
}

/// The flags that make the linker take this library.
pub fn words_for(link: &Link, library: FileRef) -> Vec<OsString> {
    let stem = stem(library.name());
    let is_it = |name: &Name| {
        let found = link.search.find(name, Default::default());
        found.is_some_and(|found| link.search.shared_object(found).unwrap_or(found).id == library.id)
    };
    let short = raw(stem).strip_prefix(b"lib").map(|name| Name::Library(crate::text::os(name).into()));
    let exact = Name::LibraryFile(crate::text::os(library.name()).into());
    if let Some(name) = short.iter().chain([&exact]).find(|name| is_it(name)) {
        return vec![name.word()];
    }
    let has_link = link.disk().file_in(library.folder(), &shared_name(stem)).is_some_and(|it| it.id == library.id);
    let name = match short {
        Some(short) if has_link => short,
        _ => exact,
    };
    vec![crate::text::joined(&[b"-L", raw(&absolute(library.folder()))]), name.word()]
}

/// The same, ready to paste.
pub fn flags_for(link: &Link, library: FileRef) -> String {
    words_for(link, library).iter().map(quoted).collect::<Vec<_>>().join(" ")
}

/// A path that means the same from any folder, and keeps the symbolic links that the user named.
pub fn absolute(path: &Path) -> PathBuf {
    tidy(&std::path::absolute(path).unwrap_or_else(|_| path.into()))
}

/// The source file that an object was compiled from.
pub fn source_of(object: &'static [u8]) -> Option<&'static [u8]> {
    let (table, names) = Elf::parse(object)?.symbol_table(SHT_SYMTAB)?;
    table.iter().find(|symbol| symbol.st_type() == STT_FILE).map(|symbol| string(names, symbol.st_name))
}

/// An object of the link. A compiler's temporary one goes by the name of its source.
pub fn object(link: &Link, loaded: &Loaded) -> String {
    let Some(holder) = link.inputs[loaded.source.part].file else { return Shown(loaded.name).to_string() };
    if loaded.source.member.is_some() {
        return format!("{}({})", file(holder), Shown(loaded.name));
    }
    let source =
        if holder.folder() == std::env::temp_dir() && !holder.is_shared() { source_of(loaded.bytes) } else { None };
    source.map_or_else(|| file(holder), |source| Shown(source).to_string())
}

/// The first few of some items, and how many more there are.
pub fn some_of<T: std::fmt::Display>(items: impl IntoIterator<Item = T>) -> String {
    const MOST: usize = 4;
    let mut items = items.into_iter();
    let named = crate::text::listed(items.by_ref().take(MOST));
    match items.count() {
        0 => named,
        more => format!("{named} and {more} more"),
    }
}

/// The flags that link a library so that the program also starts: with a run path, if the loader needs one.
pub fn flags_to_run(link: &Link, library: FileRef) -> String {
    with_run_path(link, library, flags_for(link, library))
}

/// The same, with the library named by its path.
pub fn path_to_run(link: &Link, library: FileRef) -> String {
    with_run_path(link, library, quoted(&tidy(&library.path)))
}

fn with_run_path(link: &Link, library: FileRef, words: String) -> String {
    let is_astray =
        |file: &FileRef| link.loader().system_library(file.needed_name()).is_none_or(|system| system.id != file.id);
    let folder = absolute(library.folder());
    match link.search.shared_object(library).filter(is_astray) {
        Some(_) if !folder.ends_with("stubs") && !link.is_runtime(library) => {
            format!("{words} {}", quoted(&crate::text::joined(&[b"-Wl,-rpath,", raw(&folder)])))
        }
        _ => words,
    }
}

/// What built an object, as its `.comment` section says: `GCC: (Debian 12.2.0-14) 12.2.0`.
pub fn producer(object: &'static [u8]) -> &'static [u8] {
    Elf::parse(object).and_then(|elf| Some(elf.data(elf.section_named(".comment")?))).unwrap_or_default()
}

/// The major version of the GCC that built an object.
pub fn gcc_release(object: &'static [u8]) -> Option<u64> {
    use bstr::ByteSlice;
    let version = producer(object).split_once_str("GCC: ")?.1.split_once_str(") ")?.1;
    takeover::strings::number(version.split_str(".").next()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shell_reads_a_quoted_flag_back() {
        assert_eq!(quoted("-Wl,-rpath,/opt/lib"), "-Wl,-rpath,/opt/lib");
        for word in ["-Wl,-rpath,$ORIGIN/my lib", "-DX=\"it's\",", "a=,b;c"] {
            assert_eq!(shlex::split(&quoted(word)).unwrap(), [word]);
        }
    }
}
