//! A Fortran procedure of a module has the module's name in its symbol. A caller with no USE calls the plain name.

use super::other_fortran::module_of;
use crate::fault::Fault;
use crate::link::analysis::{LinkAnalysis, UndefinedSymbol};
use crate::text::{Shown, os};

pub fn check(analysis: &LinkAnalysis, need: &UndefinedSymbol) -> Option<Fault> {
    let plain = need.name.strip_suffix(b"_")?;
    if !analysis.is_worth_comparing(need) {
        return None;
    }
    let of_objects = analysis.resolution.definitions.keys().copied();
    let names = of_objects.chain(analysis.users_libraries().flat_map(|library| library.offered()));
    let (module, name) = names.filter_map(|name| Some((module_of(name, plain)?, name))).min()?;
    let (module, holder) = (Shown(module), analysis.holder_of(name)?);
    let problem = format!("{}, which {holder} has inside the module {module}", analysis.wants(need));
    Some(Fault::new(os(need.name), problem, format_args!("Give the caller the line: use {module}")))
}
