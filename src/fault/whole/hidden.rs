//! A shared library calls back into the program, which has the function and hides it, as with `-fvisibility=hidden`.

use crate::fault::Fault;
use crate::format::symbols::Visibility;
use crate::link::analysis::LinkAnalysis;
use crate::link::phrase;
use crate::link::runtime::is_in_every_link;
use crate::text::{os, symbol};

pub fn check(analysis: &LinkAnalysis) -> Option<Fault> {
    let shared = || analysis.libraries.iter().map(|(_, file)| *file).filter(|file| file.is_shared());
    let is_hidden = |name: &&[u8]| {
        analysis.resolution.definitions.get(name).is_some_and(|it| it.symbol.visibility == Visibility::Hidden)
            && !shared().any(|library| library.offers(name))
    };
    let (library, name) = shared().find_map(|library| Some((library, library.dynamic()?.wants().find(is_hidden)?)))?;
    let definer = analysis.definer(name)?;
    let problem = format!(
        "{} needs {}, which {} defines as hidden",
        phrase::file(library),
        symbol(name),
        analysis.named(definer)
    );
    let cure = if is_in_every_link(analysis.holder(definer)) {
        format!("Link {} again through the compiler, which gives each library its own copy", phrase::file(library))
    } else {
        "Mark that definition __attribute__((visibility(\"default\")))".into()
    };
    Some(Fault::new(os(name), problem, cure))
}
