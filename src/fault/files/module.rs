//! The site has the library, in a module that is not loaded. Which release was meant, only the user knows.

use super::Missing;
use crate::fault::Fault;
use crate::host::modules;
use crate::link::phrase;

/// The newest ones are offered.
const MOST_OFFERED: usize = 4;

pub fn check(missing: &Missing) -> Option<Fault> {
    if missing.folder().is_some() || missing.link.search.sysroot.is_some() {
        return None;
    }
    let mut found = modules::with_file(&missing.file_names());
    found.retain(|module| module.file.is_library() && missing.link.search.fits(module.file));
    let (newest, file) = (&found.last()?.name, found.last()?.file);
    let problem = format!("{} is in a module that is not loaded", missing.word());
    let others = match found.len() {
        1 => String::new(),
        _ => format!(" (or {})", phrase::some_of(found.iter().rev().skip(1).map(|module| &module.name))),
    };
    let cure = if found.last()?.needs_no_flag {
        format!("Run module load {newest}{others}, and build afresh")
    } else {
        let flags = phrase::flags_to_run(missing.link, file);
        format!(
            "Run module load {newest}{others}, and build afresh with {flags}, which that module does not give the compiler"
        )
    };
    let choices = found[found.len().saturating_sub(MOST_OFFERED)..]
        .iter()
        .map(|module| missing.choice(module.file, &problem))
        .collect();
    Some(Fault::new(missing.input.name.stem(), problem, cure).offering(choices))
}
