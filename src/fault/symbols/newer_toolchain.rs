//! An object was built by a newer compiler, or against a newer C library, and calls what this one's run time lacks.

use crate::fault::Fault;
use crate::link::Link;
use crate::link::analysis::{LinkAnalysis, UndefinedSymbol};
use crate::link::phrase::{self, gcc_release};
use crate::link::search::stem;
use crate::text::starts_with_any;
use bstr::ByteSlice;

/// The starts of names that only a run time defines.
const RUN_TIMES: &[(&str, &str)] = &[
    ("libstdc++", "_ZSt _ZNSt _ZNKSt _ZTVSt _ZTISt _ZTVNSt _ZTTNSt _ZN9__gnu_cxx __cxa_ _Zdl _Znw"),
    ("libgfortran", "_gfortran_"),
    ("libgomp", "GOMP_"),
];

/// What the headers of glibc call by themselves, each with the release that brought it, from glibc's NEWS and headers.
const GLIBC: &[(&str, &str)] = &[("__isoc23_", "2.38"), ("__libc_single_threaded", "2.32"), ("fcntl64", "2.28")];

/// The major version of the GCC that links. Its files lie in a folder that is named for it.
pub fn linking_gcc(link: &Link) -> Option<u64> {
    let own = link.inputs.iter().filter_map(|input| input.file).find(|file| file.name().starts_with(b"crtbegin"))?;
    takeover::strings::number(crate::text::file_name(own.folder()).split_str(".").next()?)
}

pub fn check(analysis: &LinkAnalysis, need: &UndefinedSymbol) -> Option<Fault> {
    let caller = analysis.holder(need.by);
    let subject = stem(caller.name());
    if let Some((_, release)) = GLIBC.iter().find(|(start, _)| need.name.starts_with_str(start)) {
        let problem =
            format!("{}, so it was compiled for glibc {release} or a newer one than this link's", analysis.wants(need));
        return Some(Fault::new(subject, problem, format_args!("Build {} again here", phrase::file(caller))));
    }
    let cuda = analysis.libraries.iter().find(|(_, file)| file.name().starts_with(b"libcudart"));
    if let (true, Some((_, library))) = (need.name.starts_with(b"__cuda"), cuda)
        && !library.offers(need.name)
    {
        let problem =
            format!("{}, so the nvcc that built it is not that of {}", analysis.wants(need), phrase::file(library));
        let cure =
            format!("Link the CUDA run time of that nvcc, or build {} again with this toolkit", phrase::file(caller));
        return Some(Fault::new(subject, problem, cure));
    }
    let (run_time, _) = RUN_TIMES.iter().find(|(_, starts)| starts_with_any(need.name, starts))?;
    let (_, library) = analysis.libraries.iter().find(|(_, file)| stem(file.name()) == *run_time)?;
    let (theirs, ours) = (gcc_release(need.by.bytes)?, linking_gcc(analysis.link)?);
    if theirs <= ours || library.offers(need.name) {
        return None;
    }
    let problem = format!(
        "{}: it was built by the newer GCC {theirs}, and this link has the {run_time} of GCC {ours}",
        analysis.wants(need)
    );
    Some(Fault::new(
        subject,
        problem,
        format_args!("Link with GCC {theirs} or later, or build {} again with this one", phrase::file(caller)),
    ))
}
