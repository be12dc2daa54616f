//! `versioned`: there is a `libfoo.so.1` and no `libfoo.so`, as in Python wheels of the CUDA libraries.
//!
//! That is also how a system says that a library's headers are not installed. So it is taken only from a
//! folder that the user named, and only if there is one SONAME to choose. Probes are kept from it in `step`.

use super::Missing;
use crate::fault::Fault;
use crate::fault::KindName;
use crate::fault::swap::StandIn;
use crate::host::prefixes::listed_in;
use crate::link::phrase;
use crate::link::reach::is_system_folder;
use crate::link::search::Name;
use crate::text::{Shown, folder_of, listed, raw, shown};
use std::path::Path;

pub const NAME: KindName = KindName("versioned");

pub fn check(missing: &Missing) -> Option<Fault> {
    let (link, input) = (missing.link, missing.input);
    let word = input.name.word();
    let folders: Vec<&Path> = match &input.name {
        Name::Path(path) if raw(path).ends_with(b".so") => vec![folder_of(path)],
        Name::LibraryFile(file) if raw(file).ends_with(b".so") => {
            link.search.folders.iter().map(AsRef::as_ref).collect()
        }
        Name::Library(_) => link.search.folders.iter().map(AsRef::as_ref).collect(),
        _ => return None,
    };
    let stem = input.name.stem();
    let mut found: Vec<_> = folders.into_iter().flat_map(|folder| link.search.versioned_in(folder, &stem)).collect();
    found.retain(|file| !is_system_folder(&link.search, file.folder()));
    let (file, problem) = (*found.first()?, format!("no {}.so", shown(&stem)));
    if found.iter().any(|other| other.needed_name() != file.needed_name()) {
        let files = listed(found.iter().map(|file| shown(&file.path)));
        let text =
            format!("{problem}, and {} could mean any of {files}. Name the right one with -l:FILE", shown(&word));
        let choices = found.iter().map(|file| missing.choice(file, &problem)).collect();
        return Some(Fault { problem, ..missing.explained(text) }.offering(choices));
    }
    let cure = format!("Write {} in its place", phrase::path_to_run(link, file));
    Some(StandIn::for_input(input, file, problem).repairs(missing.id, input, cure))
}

/// Distributions ship `libfoo.so.1` for programs that run, and `libfoo.so` with the headers in another package.
pub fn run_time_only(missing: &Missing) -> Option<Fault> {
    let (link, names, stem) = (missing.link, missing.file_names(), missing.input.name.stem());
    let (wanted, searched) = (raw(&names[0]), missing.searched());
    if !wanted.ends_with(b".so") && !wanted.ends_with(b".a") {
        return None;
    }
    let mut others = listed_in("LD_LIBRARY_PATH");
    if link.search.sysroot.is_none() && !link.loader().musl {
        others.extend(link.loader().default_folders());
    }
    let mut folders = searched.iter().copied().chain(others.iter().map(AsRef::as_ref));
    let file = folders.find_map(|folder| link.search.versioned_in(folder, &stem).pop());
    let file = file.or_else(|| missing.places.find_versioned(missing.folder(), &stem))?;
    if link.search.shared_in(file.folder(), &stem).is_some() {
        return None;
    }
    let problem = format!("there is no {}: only the run-time file {} is installed", Shown(wanted), phrase::file(file));
    let cure = "Install that library's development package (-dev or -devel)";
    let mut choice = missing.choice(file, &format!("no {}", Shown(wanted)));
    choice.text += ", if you have the headers of that release";
    Some(Fault::new(stem, problem, cure).offering(vec![choice]))
}
