//! `--fatal-warnings` stops a link at a warning that the build's authors never saw. GNU ld has warned of an
//! executable stack since 2.39.

use crate::command::linker::Setting;
use crate::fault::Fault;
use crate::format::elf::Elf;
use crate::host::linker::Family;
use crate::link::analysis::LinkAnalysis;

pub fn check(analysis: &LinkAnalysis) -> Option<Fault> {
    let link = analysis.link;
    let asked = link.line.settings().filter(|(setting, _)| matches!(setting, Setting::FatalWarnings(_))).last()?;
    if asked.0 != Setting::FatalWarnings(true) {
        return None;
    }
    let lacks_the_note = |bytes| Elf::parse(bytes).is_some_and(|elf| elf.section_named(".note.GNU-stack").is_none());
    let unmarked = analysis.inspected().find(|object| link.family == Family::Bfd && lacks_the_note(object.bytes));
    let cause = match unmarked {
        Some(object) => {
            format!(", such as that {} does not say whether it runs code on the stack", analysis.named(object))
        }
        None => String::new(),
    };
    let problem = format!("no other fault is seen, and --fatal-warnings makes an error of any warning{cause}");
    Some(Fault::new("--fatal-warnings", problem, "Mend what is warned of, or add -Wl,--no-fatal-warnings"))
}
