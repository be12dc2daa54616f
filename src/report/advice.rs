//! What a fix means, in a sentence, and what else would do.

use super::explain::Sample;
use super::fix::{is_own_switch, spaced};
use super::package::CRT_STATIC;
use crate::fault::fix::QUIET;
use crate::fault::{Action, Finding, Fix};
use crate::journal::context::Role;

pub fn advice(finding: &Finding, sample: &Sample) -> String {
    let otherwise = finding.fix.iter().filter_map(|fix| match fix {
        Fix::Otherwise { text } => Some(text.clone()),
        _ => None,
    });
    let sentences: Vec<_> = what_to_do(finding, sample).into_iter().chain(otherwise).collect();
    sentences.join(" ")
}

fn what_to_do(finding: &Finding, sample: &Sample) -> Option<String> {
    if let Some(Fix::Load { module, to_run }) = finding.fix.first() {
        let jobs = if *to_run { ", and in each job that runs the program" } else { "" };
        return Some(format!("Load the module {module} before the build{jobs}."));
    }
    let (subject, traces) = (&finding.subject, &sample.traces);
    let library = traces.iter().find(|trace| trace.role == Role::Library);
    let compiler = library.and_then(|trace| trace.compiler.as_ref());
    let by_wrapper = traces.iter().any(|trace| trace.wrapper.is_some() && trace.role != Role::Switch);
    let switch = traces.iter().find(|trace| trace.role == Role::Switch);
    let switch_words = switch.map_or("-static".into(), |trace| spaced(&trace.words));
    let turns_dynamic = finding.fix.iter().any(|fix| matches!(fix, Fix::DropStatic { program: true, .. }));
    let appended = finding.fix.iter().find_map(|fix| match fix {
        Fix::Append { words } if !words.is_empty() => Some(words),
        _ => None,
    });
    let replaces = finding.fix.iter().any(|fix| matches!(fix, Fix::Replace { .. }));
    if let Some(words) = appended
        && !replaces
        && !turns_dynamic
    {
        return Some(format!("Add {} after the last library of the link.", spaced(words)));
    }
    let (is_shared, is_compilers) = (matches!(finding.action, Action::LinkedShared { .. }), compiler.is_some());
    Some(match &finding.action {
        Action::Retyped { to } => format!("Write it as {}.", spaced(to)),
        Action::Translated { .. } => {
            "Give nvcc the flag in its own spelling. If gcc gets the same variable, give nvcc one of its own.".into()
        }
        Action::Silenced if by_wrapper => format!(
            "Have the wrapper add link flags only to steps that link. Or add {QUIET} to the compile flags: CFLAGS, CXXFLAGS, CMAKE_C_FLAGS."
        ),
        Action::Silenced => {
            "Move it to the link flags: LDFLAGS, LDLIBS, target_link_options. Or leave it there, and turn the warning off.".into()
        }
        Action::Removed => format!("Keep {subject} from this link. If other links need it, give it to them alone."),
        Action::HiddenFromNvlink | Action::GivenToNvlink { .. } => {
            "Keep the file from nvlink, so that only the host's linker reads it.".into()
        }
        _ if switch_words == CRT_STATIC => "Build without -C target-feature=+crt-static.".into(),
        _ if is_shared && compiler.is_some_and(|name| name.0 == "rustc") => {
            format!("Have the crate ask for {subject} as a dylib, in its build.rs or #[link], and give the program a run path.")
        }
        _ if turns_dynamic && sample.context.without_compiler => {
            "A dynamic program needs a loader and other start files, so link it through the compiler, without -static.".into()
        }
        _ if turns_dynamic => format!(
            "Link without {switch_words}; each library that has a shared build is then shared, unless it is named as -l:libNAME.a."
        ),
        _ if switch.is_some_and(is_own_switch) => format!("Link without {switch_words}."),
        _ if is_shared && is_compilers && switch.is_some() => {
            "The compiler's own libraries come last, so end the line with -Wl,-Bdynamic.".into()
        }
        Action::LinkedArchive { .. } if is_compilers && subject.0 == "libgcc_s" => {
            "libgcc_s has no archive. Link with -static-libgcc, and without -shared-libgcc.".into()
        }
        _ if is_compilers && switch.is_some() => format!("The compiler asks for {subject} itself. Link without {switch_words}."),
        _ if is_compilers => format!("The compiler asks for {subject} itself, so repair its installation."),
        Action::LeftOut if by_wrapper => format!("This build does not use {subject}, though others that share the wrapper may."),
        Action::LeftOut => format!("This build does not use {subject}, so do not name it."),
        Action::LinkedShared { .. } => "Link the shared library.".into(),
        Action::LinkedArchive { .. } => "Link the archive by its real name.".into(),
        _ => return None,
    })
}
