//! The permanent fix of a library that was swapped or added. It depends on what the relink made of it.

use crate::command::Edit;
use crate::command::linker::Meaning;
use crate::fault::{Action, Finding, Fix, Plan, fix};
use crate::host::disk::FileRef;
use crate::host::modules;
use crate::link::search::stem;
use crate::link::{Input, Link, phrase};
use crate::load::loader::with_origin;
use crate::text::{Word, joined, os, raw};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// Gives each finding of the plan its fix. `origin` is the folder that the output lies in.
pub fn complete(link: &Link, plan: &mut Plan, origin: &Path) {
    let run_path = fix::run_path_flags(plan.run_path.iter().map(|entry| lasting(link, entry, origin)));
    let lookup_path = lookup_path(plan, &run_path);
    for finding in &mut plan.findings {
        let own = match &finding.action {
            Action::Added { file } => added(link, file, plan.turns_dynamic, &run_path),
            Action::LinkedShared { file } | Action::LinkedArchive { file } => {
                swapped(link, finding, file, plan.turns_dynamic, &run_path)
            }
            _ => None,
        };
        let mut own = own.unwrap_or_else(|| fix::implied(finding, plan.turns_dynamic, &run_path));
        if let ([Fix::Append { words }], Action::LinkedShared { .. }) = (&mut own[..], &finding.action) {
            words.extend_from_slice(&lookup_path);
        }
        finding.fix.extend(own);
    }
    let followers = [shared_too(link, plan), dependencies(link, plan, &run_path)].concat();
    let links_a_file =
        |finding: &&mut Finding| matches!(finding.action, Action::LinkedShared { .. } | Action::Added { .. });
    if let Some(finding) = plan.findings.iter_mut().rfind(links_a_file) {
        finding.fix.extend(followers);
    }
}

/// The install steps of CMake and Meson delete an entry that is spelled like one of their own.
fn lasting(link: &Link, entry: &Word, origin: &Path) -> PathBuf {
    let folder = phrase::tidy(&with_origin(raw(entry), origin));
    let is_it = |own: &Path| phrase::tidy(&with_origin(raw(own), origin)) == folder;
    if link.line.folders(Meaning::RunPath).any(is_it) { folder.join("") } else { folder }
}

/// The folders in which the mend had GNU ld look for dependencies, and that the run path does not give it.
fn lookup_path(plan: &Plan, run_path: &[Word]) -> Vec<Word> {
    let pairs = plan.edits.iter().flat_map(|edit| edit.with.windows(2)).filter(|pair| pair[0] == "-rpath-link");
    let folders = pairs.map(|pair| raw(&pair[1])).filter(|folder| !run_path.iter().any(|it| raw(it).ends_with(folder)));
    folders.map(|folder| Word(joined(&[b"-Wl,-rpath-link,", folder]))).collect()
}

fn added(link: &Link, file: &Word, turns_dynamic: bool, run_path: &[Word]) -> Option<Vec<Fix>> {
    let library = link.disk().file(file.0.as_ref())?;
    // glibc's libm.so is a script.
    let words = Word::all(phrase::words_for(link, link.search.shared_object(library).unwrap_or(library)));
    let append = Fix::Append { words: [&words, run_path].concat() };
    let drop_static = turns_dynamic.then(|| Fix::DropStatic { with: Vec::new(), program: true });
    Some([append].into_iter().chain(drop_static).collect())
}

fn words_of(link: &Link, input: &Input) -> Vec<Word> {
    Word::all(link.line.words_of(link.item(input)))
}

/// `None` if the fix that the action implies will do.
fn swapped(link: &Link, finding: &Finding, file: &Word, turns_dynamic: bool, run_path: &[Word]) -> Option<Vec<Fix>> {
    let (named, switch) = fix::library_and_switch(finding);
    let is_named = |input: &Input| link.line.words_of(link.item(input)).iter().eq(named.iter().map(|word| &word.0));
    let input = link.inputs.iter().find(|input| is_named(input) && input.subject() == finding.subject.0)?;
    let stand_in = link.disk().file(file.0.as_ref())?;
    let is_same_file = input.file.is_some_and(|own| own.id == stand_in.id);
    let is_in_reach = !stand_in.is_shared() || !input.state.archives_only;
    if is_same_file && is_in_reach && !turns_dynamic {
        return Some(vec![Fix::Append { words: run_path.into() }]);
    }
    let flags = Word::all(phrase::words_for(link, stand_in));
    let library = match &flags[..] {
        _ if is_same_file => named.into(),
        _ if !fix::is_searched(named) => return None,
        // The line has the right name, and lacks only the folder.
        [folder, name] if input.file.is_none() && is_in_reach && name.0 == input.name.word() => {
            let append = || vec![Fix::Append { words: [std::slice::from_ref(folder), run_path].concat() }];
            return Some(by_module(stand_in).unwrap_or_else(append));
        }
        _ if !stand_in.is_shared() => return None,
        // libtool drops a path that ends in a version, and keeps -l:.
        [_] => flags,
        _ if input.file.is_none() => flags,
        _ => vec![file.clone()],
    };
    let mut under_switch = finding.clone();
    if switch.is_none() && input.state.archives_only {
        under_switch.words.push(Word::new("-Bstatic"));
    }
    Some(
        [fix::for_shared(&under_switch, library, turns_dynamic, run_path), vec![Fix::OneFile { file: file.clone() }]]
            .concat(),
    )
}

/// The build is right as it is, and a site's folder does not belong in its files.
fn by_module(library: FileRef) -> Option<Vec<Fix>> {
    if !modules::can_be_loaded() {
        return None;
    }
    let found = modules::with_file(&[os(library.name()).into()]);
    let module = found.into_iter().rfind(|module| module.file.id == library.id && module.needs_no_flag)?;
    Some(vec![Fix::Load { module: Word::new(module.name), to_run: library.is_shared() }])
}

/// The shared library that a word of the mended line names.
fn shared_library(link: &Link, word: &OsString) -> Option<FileRef> {
    let file = match raw(word).strip_prefix(b"-l:") {
        Some(name) => link.search.usable(link.search.all_folders(), &[os(name).into()]),
        None => link.disk().file(word.as_ref()),
    };
    file.filter(|file| file.is_shared())
}

/// An archive that has no fault gives way to its shared build if another shared library needs that.
fn shared_too(link: &Link, plan: &Plan) -> Vec<Fix> {
    let mut fixes = Vec::new();
    for edit in plan.edits.iter().filter(|edit| !edit.words.is_empty()) {
        let Some(shared) = edit.with.iter().find_map(|word| shared_library(link, word)) else { continue };
        let is_its_archive = |input: &&Input| {
            link.item(input).words == edit.words
                && input.file.is_some_and(|file| !file.is_shared() && stem(file.name()) == stem(shared.name()))
        };
        let Some(input) = link.inputs.iter().find(is_its_archive) else { continue };
        let words = words_of(link, input);
        let has_finding = plan.findings.iter().any(|finding| finding.subject.0 == input.subject());
        if has_finding || plan.turns_dynamic && fix::is_searched(&words) {
            continue;
        }
        let mut with = vec![Word::new(phrase::absolute(&shared.path))];
        if input.state.archives_only && !plan.turns_dynamic {
            with = [Word::all(["-Wl,--push-state,-Bdynamic"]), with, Word::all(["-Wl,--pop-state"])].concat();
        }
        fixes.push(Fix::Replace { words, with });
    }
    fixes
}

/// A program's run path does not serve the libraries that it loads, so the mend made the program need theirs itself.
fn dependencies(link: &Link, plan: &Plan, run_path: &[Word]) -> Vec<Fix> {
    let edits = plan.edits.iter().filter(|edit| edit.words.start == link.line.words.len() || pins(link, plan, edit));
    let libraries = edits.flat_map(|edit| &edit.with).filter_map(|word| shared_library(link, word));
    let names: Vec<_> = libraries.flat_map(|library| Word::all(phrase::words_for(link, library))).collect();
    if names.is_empty() {
        return Vec::new();
    }
    let (push, pop) = (Word::new("-Wl,--push-state,-Bdynamic,--no-as-needed"), Word::new("-Wl,--pop-state"));
    vec![Fix::Append { words: [&[push], &names[..], &[pop], run_path].concat() }]
}

/// Whether the edit only keeps `--as-needed` from dropping a sound library of the line.
fn pins(link: &Link, plan: &Plan, edit: &Edit) -> bool {
    let [switch, word, _] = &edit.with[..] else { return false };
    let Some(kept) = shared_library(link, word) else { return false };
    let is_it = |input: &Input| {
        link.item(input).words == edit.words
            && input.file.is_some_and(|file| file.id == kept.id)
            && plan
                .findings
                .iter()
                .all(|finding| finding.words != words_of(link, input) && finding.subject.0 != input.subject())
    };
    switch == "--no-as-needed" && link.inputs.iter().any(is_it)
}
