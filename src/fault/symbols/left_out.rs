//! The build has the definition itself, in a source, object or archive that is not on the line.
//!
//! No library is added then, whatever the evidence: real ones export `move`, `range`, `file_open` and `second_`.

use crate::fault::{Fault, Repair};
use crate::host::disk::{FileRef, real};
use crate::link::analysis::{LinkAnalysis, UndefinedSymbol};
use crate::link::phrase::{self, quoted};
use crate::link::reach::own_files::MAX_ENTRIES;
use std::path::Path;

pub fn check(analysis: &LinkAnalysis, need: &UndefinedSymbol) -> Option<Fault> {
    if !analysis.is_worth_a_search(need) || analysis.reach.is_probe {
        return None;
    }
    if need.name == b"main" && super::undefined::forgotten_flag(analysis.link).is_some() {
        return None;
    }
    let file = analysis.own_code().definers.get(need.name)?;
    let name = quoted(file.strip_prefix(real(Path::new("."))).unwrap_or(file));
    let (caller, is_compiled) = (analysis.holder(need.by), file.extension().is_some_and(|it| it == "o" || it == "a"));
    let cure = match (caller.is_shared(), is_compiled) {
        (true, _) => format!("Add that source or its object to those of {}", phrase::file(caller)),
        (false, true) => "Add it to the link".into(),
        (false, false) => "Compile it, and add its object to the link".into(),
    };
    let problem = format!("{}, which {name} defines, and that file is not in the link", analysis.wants(need));
    Some(Fault::new(file.file_name()?, problem, cure))
}

/// A library is added only if none of what it would supply is the build's own, whichever symbol led to it.
pub fn unless_own_code(analysis: &LinkAnalysis, fault: Fault, library: FileRef) -> Fault {
    if analysis.reach.is_probe {
        return fault;
    }
    let own_code = analysis.own_code();
    let is_namesake = |need: &&UndefinedSymbol| {
        own_code.definers.contains_key(need.name) && analysis.reach.definer(library, need.name).is_some()
    };
    if let Some(own) = analysis.needs.iter().filter(is_namesake).find_map(|need| check(analysis, need)) {
        return own;
    }
    if !own_code.is_cut_short || !matches!(fault.repair, Repair::Sure(_)) {
        return fault;
    }
    let doubt = format!(
        "the build's own folders hold more than {MAX_ENTRIES} files or 1 GiB of sources, and may define it too"
    );
    super::doubtful(fault, library, &doubt)
}
