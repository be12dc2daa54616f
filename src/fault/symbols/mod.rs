//! Symbols that a link must have, and lacks.

pub mod archive_needs;
pub mod chosen;
pub mod companion;
pub mod device_link;
pub mod extern_c;
pub mod generic;
pub mod indirect;
pub mod left_out;
pub mod missing_library;
pub mod mkl;
pub mod module_procedure;
pub mod near_name;
pub mod newer_toolchain;
pub mod no_c_library;
pub mod not_emitted;
pub mod not_in_libc;
pub mod numbered;
pub mod old_library;
pub mod openmp;
pub mod order;
pub mod other_fortran;
pub mod run_time;
pub mod string_abi;
pub mod undefined;
pub mod underscore;
pub mod wrap;

use super::{Change, Choice, Fault};
use crate::host::disk::FileRef;
use crate::link::analysis::{LinkAnalysis, UndefinedSymbol};
use crate::link::interface::are_rivals;
use crate::link::phrase::{self, flags_to_run};
use crate::link::search::stem;
use crate::text::symbol;

/// The fault of a line that lacks this library. `what` names it in the sentence.
pub fn lacks(analysis: &LinkAnalysis, need: &UndefinedSymbol, library: FileRef, what: &str) -> Fault {
    let problem = format!("{} from {what}, which is not on the line", analysis.wants(need));
    let cure = format!("Add {}", flags_to_run(analysis.link, library));
    Fault::new(stem(library.name()), problem, cure).repaired_by(Change::Add { library })
}

/// The same fault, with its repair left to the user for this reason.
pub fn doubtful(fault: Fault, library: FileRef, doubt: &str) -> Fault {
    let explanation = format!("{}; but {doubt}", fault.problem);
    Fault { explanation, ..fault }.offering(vec![Choice::adding(library)])
}

/// The library of the link that this one is a rival of, or loads a rival of.
pub fn rival_of(analysis: &LinkAnalysis, library: FileRef) -> Option<FileRef> {
    let link = analysis.link;
    let needed = library.dynamic().into_iter().flat_map(|dynamic| &dynamic.needed);
    let loaded = needed.filter_map(|name| analysis.closure.locate(link, name, library));
    let brought: Vec<_> = loaded
        .filter(|file| link.family_member(file).is_none() && !is_language_run_time(file))
        .chain([library])
        .collect();
    let openmp = analysis.libraries.iter().map(|(_, file)| *file).filter(|file| file.offers(b"omp_get_thread_num"));
    analysis.users_libraries().chain(openmp).find(|own| brought.iter().any(|new| are_rivals(new, own)))
}

/// One release of these serves all, and an archive of one goes with its shared build.
fn is_language_run_time(file: FileRef) -> bool {
    ["libgcc_s", "libstdc++", "libgfortran", "libquadmath"].iter().any(|name| stem(file.name()) == *name)
}

/// The fault of a line that lacks this library, unless there is cause to doubt that it was meant.
pub fn lacks_unless_in_doubt(analysis: &LinkAnalysis, need: &UndefinedSymbol, library: FileRef, what: &str) -> Fault {
    let fault = lacks(analysis, need, library, what);
    let definer = analysis.reach.definer(library, need.name).unwrap_or(library);
    match rival_of(analysis, definer) {
        Some(rival) => {
            let text = format!(
                "{}, which {} defines. It cannot be added, as the link has another build of the same code, {}. Link with one of the two",
                analysis.wants(need),
                phrase::file(library),
                phrase::file(rival)
            );
            Fault::explained(&fault.subject, text)
        }
        None => fault,
    }
}

/// Whether a library only holds an instance of a C++ template or inline function, as any user of its header does.
pub fn is_mere_instance(library: FileRef, name: &[u8]) -> bool {
    name.starts_with(b"_Z") && !name.starts_with(b"_ZT") && library.offers_weakly(name)
}

/// The undefined symbols that a test picks, for one line that tells of them all.
pub fn those(analysis: &LinkAnalysis, is_one: impl Fn(&UndefinedSymbol) -> bool) -> String {
    phrase::some_of(analysis.needs.iter().filter(|need| is_one(need)).map(|need| symbol(need.name)))
}
