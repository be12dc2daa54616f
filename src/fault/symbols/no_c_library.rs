//! A link with no C library and no start files: by `ld` itself, or under `-nostdlib`. To add `-lc` would give a program
//! that crashes at its start.

use crate::fault::Fault;
use crate::host::linker::Family;
use crate::link::analysis::{LinkAnalysis, UndefinedSymbol};
use crate::link::{Link, OutputKind};
use crate::text::os;

const THROUGH_THE_COMPILER: &str =
    "Link through the compiler, and without -nostdlib, so that it adds that and the start files";

fn has(link: &Link, start: &[u8]) -> bool {
    link.inputs.iter().filter_map(|input| input.file).any(|file| file.name().starts_with(start))
}

pub fn check(analysis: &LinkAnalysis, need: &UndefinedSymbol) -> Option<Fault> {
    let link = analysis.link;
    if link.output_kind == OutputKind::Library || link.start_file().is_some() || has(link, b"libc.") {
        return None;
    }
    let libc = link.search.usable(link.search.all_folders(), &analysis.reach.file_names(os(b"libc")))?;
    analysis.reach.definer(libc, need.name)?;
    let problem = format!("{}, and this link has no C library", analysis.wants(need));
    let has_own_start = analysis.definer(b"_start").is_some();
    Some(match need.name {
        b"__stack_chk_fail" if has_own_start => Fault::new(os(need.name), problem, "Compile with -fno-stack-protector"),
        _ if has_own_start => Fault::new("libc", problem, "Define it in the program; a compiler may call it unasked"),
        _ => Fault::new("libc", problem, THROUGH_THE_COMPILER),
    })
}

/// C++ destructors are registered under a symbol of `crtbegin.o`, which lld and mold also define themselves.
pub fn without_start_files(analysis: &LinkAnalysis) -> Option<Fault> {
    let link = analysis.link;
    if !matches!(link.family, Family::Bfd | Family::Gold) || link.output_kind == OutputKind::Object {
        return None;
    }
    analysis.resolution.unresolved().find(|(name, _)| *name == b"__dso_handle")?;
    let problem = "__dso_handle is in the compiler's crtbegin file, which this link lacks".into();
    Some(Fault::new("__dso_handle", problem, THROUGH_THE_COMPILER))
}
