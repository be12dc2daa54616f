//! A library is installed within reach, and is not on the line.
//!
//! To be the only supplier proves nothing: most everyday names that some library exports have just one. So there must
//! also be evidence that the caller meant it. Among several, no tie-break is safe: most are twins that are not alike,
//! such as the serial and the parallel HDF5.

use super::{doubtful, lacks, rival_of};
use crate::fault::{Choice, Fault};
use crate::host::disk::FileRef;
use crate::link::analysis::{LinkAnalysis, UndefinedSymbol, mangled};
use crate::link::interface::{Interface, has_wide_integers};
use crate::link::reach::{Supplier, Tier, is_system_folder};
use crate::link::search::stem;
use crate::link::{OutputKind, phrase};
use crate::text::{Shown, raw, starts_with_any};
use bstr::ByteSlice;
use std::path::Path;

const MOST_OFFERED: usize = 6;
/// A folder with more libraries is a shared prefix, where each has a hundred neighbours.
const LARGEST_PACKAGE: usize = 12;

/// Sanitizers, allocators, tracers, stubs and stand-ins: they define others' names in order to replace them.
const IMPOSTORS: &str = "asan hwasan lsan tsan ubsan clang_rt jemalloc tcmalloc mimalloc tbbmalloc_proxy memusage pcprofile \
    c_malloc_debug SegFault efence duma darshan scorep ompitrace mpiseq mpiuni mpi_stubs mpistubs mpi-serial fakeroot faketime ldmend \
    gnutls-openssl";

/// The ends of names that a second build of the same library in the same folder has.
const TWINS: &[&str] = &["_pic", "-pic", "_static", "-static", "_shared", "-shared"];

/// `spline`, for `libspline_pic.a`.
fn own_name(library: FileRef) -> &'static [u8] {
    let stem = raw(stem(library.name()));
    let name = stem.strip_prefix(b"lib").unwrap_or(stem);
    TWINS.iter().find_map(|end| name.strip_suffix(end.as_bytes())).unwrap_or(name)
}

pub fn is_impostor(library: FileRef) -> bool {
    let name = own_name(library);
    starts_with_any(name, IMPOSTORS) || ["stub", "mock", "dummy", "fake"].iter().any(|it| name.contains_str(it))
}

/// Keeps one of each set of twins: the plain one, or for a shared library the one that can go into it.
fn without_twins(analysis: &LinkAnalysis, mut suppliers: Vec<Supplier>) -> Vec<Supplier> {
    let needs_pic = analysis.link.output_kind == OutputKind::Library;
    let is_unfit = |file: FileRef| needs_pic && !file.is_shared() && !file.name().contains_str("pic");
    let is_shared_in_static = |file: FileRef| analysis.link.is_static() && file.is_shared();
    suppliers.sort_by_key(|it| (it.tier, is_unfit(it.file) || is_shared_in_static(it.file), it.entry.name().len()));
    let mut seen = rustc_hash::FxHashSet::default();
    suppliers.retain(|it| seen.insert((analysis.link.disk().folder_id(it.entry.folder()), own_name(it.entry))));
    suppliers
}

/// Whether a folder holds one package, and not the system's libraries or a whole environment's.
fn is_package_folder(analysis: &LinkAnalysis, folder: &Path) -> bool {
    let libraries =
        analysis.link.disk().names(folder).map(raw).filter(|name| takeover::triggers::is_library_name(name));
    let stems: rustc_hash::FxHashSet<_> = libraries.map(stem).collect();
    stems.len() <= LARGEST_PACKAGE && !is_system_folder(&analysis.link.search, folder)
}

/// Whether the user gave a package's folder with `-L`, and the line takes nothing from it.
fn is_idle(analysis: &LinkAnalysis, folder: &Path) -> bool {
    let (link, id) = (analysis.link, analysis.link.disk().folder_id(folder));
    let is_it = |other: &Path| link.disk().folder_id(other) == id;
    let is_by_default = crate::host::prefixes::listed_in("LIBRARY_PATH").iter().any(|listed| is_it(listed));
    // What an earlier round added does not make the folder less idle.
    let is_used =
        analysis.libraries.iter().any(|(part, file)| link.inputs[*part].stand_in.is_none() && is_it(file.folder()));
    link.search.folders.iter().any(|given| is_it(given))
        && !is_by_default
        && !is_used
        && is_package_folder(analysis, folder)
}

/// `gsl` of `gsl_sf_gamma`, `YAML` of `YAML::Load`, `netcdf` of a Fortran module's `__netcdf_MOD_nf90_open`.
pub fn prefix(name: &[u8]) -> Option<&[u8]> {
    if name.starts_with(b"_Z") {
        return mangled::outermost(name);
    }
    if let Some((module, _)) = name.strip_prefix(b"__").and_then(|rest| rest.split_once_str("_MOD_")) {
        return Some(module);
    }
    let end = (1..name.len())
        .find(|&at| name[at] == b'_' || name[at].is_ascii_uppercase() && name[at - 1].is_ascii_lowercase())?;
    (end + 1 < name.len() && end >= 2).then(|| &name[..end])
}

fn bears_its_name(library: FileRef, name: &[u8]) -> bool {
    let own = own_name(library);
    let bare = own.trim_end_with(|letter| letter.is_ascii_digit() || "-._+".contains(letter));
    let first_part = own.split(|byte| b"-_.".contains(byte)).next().unwrap_or(own);
    let starts_with_it = name.get(..own.len()).is_some_and(|start| start.eq_ignore_ascii_case(own))
        && name.get(own.len()) == Some(&b'_');
    own.len() >= 2 && starts_with_it && name.len() > own.len() + 1
        || prefix(name).is_some_and(|prefix| {
            [own, bare].iter().any(|it| prefix.eq_ignore_ascii_case(it))
                || name.starts_with(b"_Z") && prefix.eq_ignore_ascii_case(first_part)
        })
}

/// Twenty or more of the library's exports have the symbol's prefix, and a tenth of them all.
fn is_of_its_family(library: FileRef, name: &[u8]) -> bool {
    let Some(own) = prefix(name) else { return false };
    // A class is mangled just as a namespace is, and any library may have a Curve or a Pool.
    if name.starts_with(b"_Z") && !mangled::is_nested_twice(name) {
        return false;
    }
    let exports = library.offered();
    let family = exports.iter().filter(|export| prefix(export) == Some(own)).count();
    family >= 20 && family * 10 >= exports.len()
}

/// `move` and `second_` are plain words.
fn is_plain_word(name: &[u8]) -> bool {
    name.strip_suffix(b"_").unwrap_or(name).iter().all(u8::is_ascii_lowercase)
}

/// Whether any symbol that the library would supply shows that it was meant.
fn is_meant(analysis: &LinkAnalysis, supplier: &Supplier) -> bool {
    let Supplier { entry, file, .. } = *supplier;
    let supplied: Vec<_> = analysis.needs.iter().filter(|need| file.offers(need.name)).collect();
    let is_standard =
        |name| Interface::of_symbol(name).is_some_and(|it| it.is_implemented_by(entry) || it.is_implemented_by(file));
    let is_neighbour = |need: &&UndefinedSymbol| {
        let (caller, disk) = (analysis.holder(need.by), analysis.link.disk());
        caller.is_library() && disk.folder_id(caller.folder()) == disk.folder_id(entry.folder())
    };
    let only_from_it = |need: &&&UndefinedSymbol| {
        !is_plain_word(need.name) && !need.name.starts_with(b"_Z") && analysis.suppliers(need).len() == 1
    };
    supplied.iter().any(|need| is_standard(need.name) || bears_its_name(entry, need.name))
        || supplied.iter().any(is_neighbour) && is_package_folder(analysis, entry.folder())
        || is_idle(analysis, entry.folder())
        || supplied.iter().take(8).any(|need| is_of_its_family(file, need.name))
        || supplied.iter().filter(only_from_it).take(3).count() == 3
}

/// Why the only candidate may not be the one that was meant.
fn doubt(analysis: &LinkAnalysis, need: &UndefinedSymbol, supplier: &Supplier) -> Option<String> {
    if Interface::of_symbol(need.name).is_some_and(|interface| interface.has_wide_builds) {
        let is_wide =
            |flag: &&str| analysis.reach.compiler_line().has(flag) || need.by.bytes.contains_str(format!(" {flag}"));
        if has_wide_integers(supplier.entry) {
            return Some("its name says that it takes 64-bit integers, which the caller may not pass".into());
        }
        if let Some(flag) = ["-fdefault-integer-8", "-i8"].into_iter().find(is_wide) {
            return Some(format!("the caller has 64-bit integers ({flag}), which that library may not take"));
        }
    }
    if !is_meant(analysis, supplier) {
        return Some("nothing shows that this library was meant, and not a namesake".into());
    }
    if supplier.tier == Tier::Environment { analysis.reach.other_release(supplier.entry) } else { None }
}

pub fn check(analysis: &LinkAnalysis, need: &UndefinedSymbol) -> Option<Fault> {
    // Test frameworks and lex have a main, and it is never the one that a program lacks.
    if need.name == b"main" || need.name == b"MAIN__" {
        return None;
    }
    let mut suppliers = analysis.suppliers(need);
    suppliers.retain(|it| {
        !is_impostor(it.entry) && !analysis.link.is_runtime(it.file) && !super::is_mere_instance(it.file, need.name)
    });
    let mut suppliers = without_twins(analysis, suppliers);
    suppliers.retain(|supplier| rival_of(analysis, supplier.file).is_none());
    let idle: Vec<_> =
        suppliers.iter().copied().filter(|supplier| is_idle(analysis, supplier.entry.folder())).collect();
    if idle.len() == 1 {
        suppliers = idle;
    }
    let first = suppliers.first()?;
    if suppliers.len() == 1 {
        let fault = lacks(analysis, need, first.entry, &Shown(first.entry.name()).to_string());
        let fault = match doubt(analysis, need, first) {
            Some(doubt) => doubtful(fault, first.entry, &doubt),
            None => fault,
        };
        return Some(super::left_out::unless_own_code(analysis, fault, first.entry));
    }
    let files = phrase::some_of(suppliers.iter().map(|supplier| phrase::file(supplier.entry)));
    let problem = format!("{}, which several libraries define", analysis.wants(need));
    let text = format!("{problem}: {files}. Add the one whose headers it was compiled with");
    let choices = suppliers.iter().take(MOST_OFFERED).rev().map(|supplier| Choice::adding(supplier.entry)).collect();
    Some(Fault { problem, ..Fault::explained(stem(first.entry.name()), text) }.offering(choices))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_prefix_is_what_a_library_puts_before_each_name() {
        let rows = [
            ("gsl_sf_gamma", "gsl"),
            ("cudaMalloc", "cuda"),
            ("_ZN4YAML4LoadEPKc", "YAML"),
            ("__netcdf_MOD_nf90_open", "netcdf"),
        ];
        for (name, prefix) in rows {
            assert_eq!(super::prefix(name.as_bytes()), Some(prefix.as_bytes()), "{name}");
        }
        assert_eq!([&b"move"[..], b"second_"].map(super::prefix), [None, None]);
    }
}
