//! A program that is half static, and dies at its start.
//!
//! mold and lld take `-static` beside a shared library, and write a program that calls it and has no loader. With
//! `-Wl,-static`, or a `-Bstatic` that is left on, the compiler still asks for a loader, and glibc's static start-up
//! code does not survive one.

use super::Linked;
use crate::command::Edit;
use crate::command::linker::Meaning;
use crate::fault::{Action, Change, Fault, Fix, Repair, StandIn};
use crate::link::analysis::LinkAnalysis;
use crate::link::runtime::is_libc;
use crate::link::{InputId, Link, OutputKind};
use crate::text::Word;

pub fn check(linked: &Linked) -> Vec<Fault> {
    let (link, output) = (linked.link, linked.output);
    let fault = match (link.output_kind, output.elf.interpreter()) {
        (OutputKind::StaticProgram, None) if calls_a_shared_library(link) => Some(no_loader()),
        (OutputKind::StaticProgram | OutputKind::DynamicProgram, Some(_))
            if !output.needed.iter().any(|name| is_libc(name)) =>
        {
            static_c_library(link)
        }
        _ => None,
    };
    fault.into_iter().collect()
}

/// The same fault in a link that fails. On AArch64 it always does, since `libgcc.a` calls back into the C library.
pub fn beside_another_fault(analysis: &LinkAnalysis) -> Option<Fault> {
    let link = analysis.link;
    let names_a_loader = link.line.has(Meaning::Interpreter) && !link.line.has(Meaning::NoInterpreter);
    let stays_static = link.output_kind == OutputKind::StaticProgram && !calls_a_shared_library(link);
    if names_a_loader && stays_static && !analysis.needs.is_empty() { static_c_library(link) } else { None }
}

fn calls_a_shared_library(link: &Link) -> bool {
    link.resolution().supplied().any(|(_, definition)| definition.shared)
}

/// The `static` mend repairs the link, once it is known to be broken.
fn no_loader() -> Fault {
    let problem = "a static program cannot load the shared library that it is linked with".into();
    Fault { repair: Repair::Sure(Vec::new()), ..Fault::new("-static", problem, "Link without -static") }
}

fn static_c_library(link: &Link) -> Option<Fault> {
    let c_library = link.c_library.as_ref()?;
    let is_static_libc = |input: &crate::link::Input| {
        input.name.stem() == "libc" && input.file.is_some_and(|file| file.archive().is_some())
    };
    let libc = link.inputs.iter().position(is_static_libc).map(InputId)?;
    if c_library.is_musl() || link.start_file().is_none() {
        return None;
    }
    let problem = "the program has a loader and a static C library, and would die at its start".to_string();
    if link.output_kind == OutputKind::DynamicProgram {
        let shared = link.search.shared_in(&c_library.folder, "libc".as_ref())?;
        return Some(StandIn::for_archive(shared, problem).repairs(
            libc,
            &link.inputs[libc],
            "End the line with -Wl,-Bdynamic",
        ));
    }
    let mut edits = crate::fault::whole::no_pie::at_a_fixed_address(link);
    edits.extend(link.line.all(Meaning::Interpreter).map(|item| Edit::remove(item.words.clone())));
    let (blamed, with) = (Word::all(["-Wl,-static"]), Word::all(["-static"]));
    let fix = vec![Fix::Replace { words: blamed.clone(), with: with.clone() }];
    let change = Change::Edit { edits, action: Action::Retyped { to: with }, blamed, fix };
    Some(Fault::new("-Wl,-static", problem, "Give -static to the compiler, not to the linker").repaired_by(change))
}
