//! CMake and Meson. The Makefiles and Ninja files that they write are never the place to fix, so the search takes
//! the settings that the build folder keeps, and then the project's own files.

use super::document::{Document, DocumentCache};
use crate::journal::context::{PlaceKind, Syntax};
use crate::text::{Word, file_name, os, path, raw, shell_word};
use bstr::ByteSlice;
use std::path::{Path, PathBuf};

pub struct Generated {
    pub settings: Vec<Document>,
    pub sources: Vec<Document>,
}

/// The build folder that a step ran in or below, and the tool that made it.
pub fn build_folder(folder: &Path) -> Option<(&'static str, &Path)> {
    // Each of CMake's tests is a project of its own, below CMakeFiles.
    let mut folders = folder.ancestors().filter(|above| !above.iter().any(|part| part == "CMakeFiles"));
    folders.find_map(|above| {
        let marks = [("cmake", "CMakeCache.txt"), ("meson", "meson-private")];
        marks.into_iter().find(|(_, mark)| above.join(mark).exists()).map(|(tool, _)| (tool, above))
    })
}

/// Its name and type, and its value.
type CacheEntry<'a> = ((&'a [u8], &'a [u8]), &'a [u8]);

fn cache_entries(text: &[u8]) -> Vec<CacheEntry<'_>> {
    let lines = text.lines().filter(|line| !line.starts_with(b"#") && !line.starts_with(b"//"));
    let entries = lines.filter_map(|line| line.split_once_str("="));
    entries.filter_map(|(key, value)| Some((key.rsplit_once_str(":")?, value))).collect()
}

pub fn cache_value(documents_read: &mut DocumentCache, top: &Path, name: &str) -> Option<&'static [u8]> {
    let entries = cache_entries(documents_read.text(&top.join("CMakeCache.txt"))?);
    entries.into_iter().find(|((own, _), _)| *own == name.as_bytes()).map(|entry| entry.1)
}

/// The top of the sources that a step's build folder was made from.
pub fn source_folder(folder: &Path) -> Option<PathBuf> {
    crate::host::sources::of_build_folder(build_folder(folder)?.1)
}

pub fn read(documents_read: &mut DocumentCache, folder: &Path, flags: &[Word]) -> Option<Generated> {
    match build_folder(folder)? {
        ("cmake", top) => cmake(documents_read, top, folder, flags),
        (_, top) => meson(documents_read, top),
    }
}

fn sources(
    documents_read: &mut DocumentCache,
    top: &Path,
    syntax: Syntax,
    wanted: impl Fn(&[u8]) -> bool,
) -> Vec<Document> {
    let files: Vec<PathBuf> = documents_read.tree(top).into_iter().filter(|file| wanted(file_name(file))).collect();
    files.iter().filter_map(|file| documents_read.document(file, syntax)).collect()
}

/// Whether CMake would use this cache variable for a step with these flags.
fn applies(name: &[u8], build_type: &[u8], flags: &[Word]) -> bool {
    let has = |start: &str| flags.iter().any(|flag| raw(flag).starts_with(start.as_bytes()));
    let Some((kind, configuration)) = name.strip_prefix(b"CMAKE_").and_then(|rest| rest.split_once_str("_FLAGS"))
    else {
        return true;
    };
    let links = !flags.contains(&Word::new("-c"));
    let is_used = match kind {
        b"EXE_LINKER" => links && !has("-shared"),
        b"SHARED_LINKER" => links && has("-shared") && has("-Wl,-soname"),
        b"MODULE_LINKER" => links && has("-shared") && !has("-Wl,-soname"),
        b"STATIC_LINKER" => false,
        _ => true,
    };
    is_used && configuration.strip_prefix(b"_").is_none_or(|it| it.eq_ignore_ascii_case(build_type))
}

fn is_cmake(name: &[u8]) -> bool {
    name == b"CMakeLists.txt" || name.ends_with(b".cmake") && name != b"cmake_install.cmake"
}

fn cmake(documents_read: &mut DocumentCache, top: &Path, folder: &Path, flags: &[Word]) -> Option<Generated> {
    let cache = top.join("CMakeCache.txt");
    let entries = cache_entries(documents_read.text(&cache)?);
    let value = |wanted: &str| entries.iter().find(|((name, _), _)| *name == wanted.as_bytes()).map(|entry| entry.1);
    // pkg_check_modules copies a .pc file into internal and pkgcfg_ variables, and does so again when asked.
    let settings = entries.iter().filter(|((name, kind), _)| {
        !matches!(*kind, b"INTERNAL" | b"STATIC")
            && !name.starts_with(b"pkgcfg_")
            && applies(name, value("CMAKE_BUILD_TYPE").unwrap_or_default(), flags)
    });
    let settings = settings
        .map(|((name, _), value)| Document::variable(PlaceKind::CmakeCache, Some(&cache), Word::new(os(name)), value));
    let source = path(value("CMAKE_HOME_DIRECTORY")?);
    let mut documents: Vec<_> = folder
        .strip_prefix(top)
        .ok()
        .and_then(|below| documents_read.document(&source.join(below).join("CMakeLists.txt"), Syntax::CMake))
        .into_iter()
        .collect();
    if let Some(mut files) = super::cmake::files_read(documents_read, top) {
        let own_folders = [path(value("CMAKE_ROOT")?), &top.join("CMakeFiles")];
        files.retain(|file| is_cmake(file_name(file)) && !own_folders.iter().any(|own| file.starts_with(own)));
        documents.extend(files.iter().filter_map(|file| documents_read.document(file, Syntax::CMake)));
        return Some(Generated { settings: settings.collect(), sources: documents });
    }
    documents.extend(
        value("CMAKE_TOOLCHAIN_FILE").and_then(|file| documents_read.document(&top.join(os(file)), Syntax::CMake)),
    );
    documents.extend(sources(documents_read, source, Syntax::CMake, is_cmake));
    // Subprojects from outside the tree, and the folders of the packages that were found.
    for ((name, kind), value) in
        entries.iter().filter(|(_, value)| value.starts_with(b"/") && !path(value).starts_with(source))
    {
        if *kind == b"STATIC" && name.ends_with(b"_SOURCE_DIR")
            || *kind == b"PATH" && name.ends_with(b"_DIR") && value.contains_str("cmake")
        {
            documents.extend(sources(documents_read, path(value), Syntax::CMake, is_cmake));
        }
    }
    Some(Generated { settings: settings.collect(), sources: documents })
}

fn meson(documents_read: &mut DocumentCache, top: &Path) -> Option<Generated> {
    let json = |documents_read: &mut DocumentCache, file: &Path| {
        serde_json::from_slice::<serde_json::Value>(documents_read.text(file)?).ok()
    };
    let file = top.join("meson-info/intro-buildoptions.json");
    let options = json(documents_read, &file)?;
    let settings = options.as_array()?.iter().filter_map(|option| {
        let words = option["value"].as_array()?.iter().filter_map(|word| Some(shell_word(word.as_str()?.as_bytes())));
        let (name, value) = (option["name"].as_str()?, words.collect::<Vec<_>>().join(&b' '));
        (option["machine"] != "build")
            .then(|| Document::variable(PlaceKind::MesonOption, Some(&file), Word::new(name), &value))
    });
    let source = source_folder(top)?;
    let sources = sources(documents_read, &source, Syntax::Meson, |name| name == b"meson.build");
    Some(Generated { settings: settings.collect(), sources })
}
