//! `--wrap=NAME` and the code that goes with it have come apart, as when a test's flags reach another target.

use crate::fault::Fault;
use crate::link::analysis::{LinkAnalysis, UndefinedSymbol};
use crate::text::Shown;

pub fn without_the_option(analysis: &LinkAnalysis, need: &UndefinedSymbol) -> Option<Fault> {
    let name = Shown(need.name.strip_prefix(b"__real_")?);
    let problem = format!("{}, which is there only under --wrap", analysis.wants(need));
    Some(Fault::new("--wrap", problem, format_args!("Add -Wl,--wrap={name}")))
}

pub fn without_the_wrapper(analysis: &LinkAnalysis) -> Option<Fault> {
    if !analysis.strictness.for_objects {
        return None;
    }
    let unresolved = analysis.resolution.unresolved().filter_map(|(name, _)| name.strip_prefix(b"__wrap_"));
    let name = Shown(unresolved.min()?);
    let problem = format!("--wrap={name} sends its calls to __wrap_{name}, which no input defines");
    Some(Fault::new("--wrap", problem, "Add the file that has it, or drop that option"))
}
