//! Fixes for a build that is not the user's to edit, in the terms of the tool that the user does run.

use super::explain::Sample;
use super::fix::{Edit, shell_line, spaced};
use super::origin::configure::Configured;
use super::origin::document::{Document, DocumentCache};
use super::origin::line::Hit;
use super::origin::{Site, generator};
use super::package;
use super::target::Placement;
use crate::fault::Fix;
use crate::journal::context::{Place, PlaceKind, Role, Syntax};
use crate::link::phrase;
use crate::link::search::{Name, archive_name, shared_name};
use crate::text::{Word, joined, os, raw, shell_word};
use bstr::ByteSlice;

const CRAY_LINK_TYPE: &str = "CRAYPE_LINK_TYPE";

/// The keys of Open MPI's wrapper data, and the variables that override them.
const OPEN_MPI: &[(&str, &str)] =
    &[("linker_flags=", "OMPI_LDFLAGS"), ("libs=", "OMPI_LIBS"), ("libs_static=", "OMPI_LIBS")];

/// A line that adds to a variable, and keeps what the user has in it.
pub fn export(name: &str, text: &[u8]) -> Vec<u8> {
    [format!("export {name}=\"${{{name}:+${name} }}\"").as_bytes(), &shell_word(text)].concat()
}

fn rust_flags(words: &[Word]) -> Vec<Word> {
    words.iter().map(|word| Word(joined(&[b"-Clink-arg=", raw(word)]))).collect()
}

/// Only cargo, which names the package, reads the variable.
fn for_rustc(sample: &Sample, flags: &[Word]) -> Placement {
    if sample.context.package.as_ref().is_some_and(|package| package.name.is_some()) {
        Placement::Command(export("RUSTFLAGS", &shell_line(flags)))
    } else {
        Placement::ByHand(format!("Add {} to the end of your command.", spaced(flags)))
    }
}

/// The lines that stop a vendor's wrapper, or rustc, from linking statically. They are then the whole fix.
pub fn for_switch(sample: &Sample, cache: &mut DocumentCache) -> Option<Vec<Placement>> {
    let switch = sample.traces.iter().find(|trace| trace.role == Role::Switch)?;
    let run_path = sample.finding.iter().flat_map(|finding| &finding.fix).find_map(|fix| match fix {
        Fix::DropStatic { with, .. } => Some(&with[..]),
        _ => None,
    });
    if switch.words == [Word::new(package::CRT_STATIC)] {
        let flags =
            [vec![Word::new("-Ctarget-feature=-crt-static")], rust_flags(run_path.unwrap_or_default())].concat();
        return Some(vec![for_rustc(sample, &flags)]);
    }
    let wrapper = switch.wrapper.as_ref()?;
    let is_crays = match cache.text(wrapper.0.as_ref()) {
        Some(script) if script.contains_str(CRAY_LINK_TYPE) => true,
        _ => !sample.context.vendor_variables.is_empty() && raw(wrapper).contains_str("craype"),
    };
    if !is_crays {
        return None;
    }
    let mut lines = vec![format!("export {CRAY_LINK_TYPE}=dynamic").into_bytes()];
    if run_path.is_some_and(|flags| !flags.is_empty()) {
        lines.push(b"export CRAY_ADD_RPATH=yes".into());
    }
    Some(lines.into_iter().map(Placement::Command).collect())
}

/// The edit of a line of Open MPI's wrapper data, made to the variable that overrides that line.
pub fn in_wrappers_variable(edit: &Edit) -> Option<Edit> {
    let (file, site) = (edit.place.as_ref()?.file.as_ref()?, edit.site.as_ref()?);
    let (key, name) = OPEN_MPI.iter().find(|(key, _)| site.text.starts_with_str(key))?;
    if !raw(file).ends_with(b"-wrapper-data.txt") || site.text.contains(&b'$') {
        return None;
    }
    let mut hit: Hit = site.hit.clone();
    hit.range = hit.range.start - key.len()..hit.range.end - key.len();
    let site = Site { text: site.text[key.len()..].into(), syntax: Syntax::Plain, hit, takes_one_file: false };
    let place = Place { kind: PlaceKind::Environment, file: None, line: None, name: Some(Word::new(name)) };
    Some(Edit { place: Some(place), site: Some(site), hindrance: None, ..edit.clone() })
}

/// Only automake's Makefiles make themselves again from their templates.
pub fn after_editing_a_template(edit: &Edit, sample: &Sample, cache: &mut DocumentCache) -> Option<Vec<u8>> {
    if edit.hindrance.is_some() || !raw(edit.place.as_ref()?.file.as_ref()?).ends_with(b".in") {
        return None;
    }
    let configured = Configured::above(cache, &sample.folder)?;
    Some([b"(cd ", &shell_word(raw(configured.top()))[..], b" && ./config.status)"].concat())
}

/// For words that will stand before the objects, where `--as-needed` would drop a library.
fn in_front(words: &[Word]) -> Vec<Word> {
    if !words.iter().any(|word| raw(word).starts_with(b"-l")) {
        return words.into();
    }
    [&[Word::new("-Wl,--push-state,--no-as-needed")], words, &[Word::new("-Wl,--pop-state")]].concat()
}

/// How the user of a package tool adds words to its links.
pub fn for_package(sample: &Sample, words: &[Word]) -> Option<Placement> {
    let package = sample.context.package.as_ref()?;
    let name = package.name.as_ref().map_or("PACKAGE".into(), Word::to_string);
    let quoted = |words: &[Word]| spaced(&[Word(joined(&[&shell_line(words)]))]);
    Some(match &*package.tool {
        package::CARGO => for_rustc(sample, &rust_flags(words)),
        package::GO => Placement::Command(export("CGO_LDFLAGS", &shell_line(words))),
        // setuptools links a test program without LDFLAGS.
        package::PIP if sample.probe && !sample.is_configures() => return None,
        package::PIP | package::F2PY => Placement::Command(export("LDFLAGS", &shell_line(&in_front(words)))),
        package::R => {
            let line = shell_word(&[b"PKG_LIBS += ", &shell_line(words).replace("$", "$$")[..]].concat());
            let parts: [&[u8]; 5] = [
                b"mkdir -p ~/.R; grep -qsxF -- ",
                &line,
                b" ~/.R/Makevars || printf '%s\\n' ",
                &line,
                b" >>~/.R/Makevars",
            ];
            Placement::Command(parts.concat())
        }
        package::SPACK => {
            Placement::ByHand(format!("Add to the spec: spack install {name} ldflags={}", quoted(&in_front(words))))
        }
        package::EASYBUILD => {
            let line = [&export("LDFLAGS", &shell_line(&in_front(words)))[..], b" && "].concat();
            let text = python_string(&line);
            Placement::ByHand(format!(
                "Add to the easyconfig {name}, in front of any value that they have: preconfigopts = prebuildopts = {text}"
            ))
        }
        _ => return None,
    })
}

/// Python reads a string of JSON as its own.
fn python_string(text: &[u8]) -> String {
    serde_json::Value::from(text.to_str_lossy()).to_string()
}

/// An edit that adds words to the end of a variable which a build folder keeps.
fn add_to(place: Place, value: &[u8], words: &[Word]) -> Option<Edit> {
    let text = shell_line(words);
    if value.contains_str(&text) {
        return None;
    }
    let site = Site { text: value.into(), syntax: Syntax::Plain, hit: Hit::at(value.len()), takes_one_file: false };
    let verbatim = Some(if value.is_empty() { text } else { [b" ", &text[..]].concat() });
    Some(Edit { place: Some(place), insert: words.into(), site: Some(site), verbatim, ..Edit::default() })
}

/// Words for a setting that reaches every link, the first test of the compiler too. That has none of the step's `-L`.
pub fn with_their_folders(sample: &Sample, words: &[Word]) -> Vec<Word> {
    let files = |word: &Word| match Name::library(os(raw(word).strip_prefix(b"-l")?)) {
        Name::LibraryFile(file) => Some(vec![file]),
        name => Some(vec![shared_name(&name.stem()), archive_name(&name.stem())]),
    };
    let files: Vec<_> = words.iter().filter_map(files).flatten().collect();
    let folders = sample.context.flags.iter().filter_map(|flag| raw(flag).strip_prefix(b"-L"));
    let folders = folders.map(|folder| phrase::tidy(&sample.folder.join(os(folder))));
    let holding = folders.filter(|folder| files.iter().any(|file| folder.join(file).exists()));
    let flags = holding.map(|folder| Word(joined(&[b"-L", raw(&folder)]))).filter(|flag| !words.contains(flag));
    flags.chain(words.iter().cloned()).collect()
}

/// A build that runs configure itself would put back its own arguments. `LIBS` in the environment outlasts that.
pub fn for_next_configure(sample: &Sample, cache: &mut DocumentCache) -> Option<Placement> {
    if !sample.is_configures() || sample.context.package.is_some() {
        return None;
    }
    let has_libs = |it: &Document| it.place.name == Some(Word::new("LIBS"));
    if Configured::above(cache, &sample.folder)?.arguments().iter().any(has_libs) {
        return None;
    }
    Some(Placement::Command(export("LIBS", &shell_line(&with_their_folders(sample, &sample.appended)))))
}

/// The setting of CMake or configure whose words end every link.
pub fn for_build_folder(sample: &Sample, words: &[Word], cache: &mut DocumentCache) -> Option<Placement> {
    if let Some(("cmake", top)) = generator::build_folder(&sample.folder) {
        let mut edits = Vec::new();
        for language in ["C", "CXX", "Fortran", "CUDA"] {
            if generator::cache_value(cache, top, &format!("CMAKE_{language}_FLAGS")).is_some() {
                let name = format!("CMAKE_{language}_STANDARD_LIBRARIES");
                let value = generator::cache_value(cache, top, &name).unwrap_or_default();
                let file = Some(Word::new(top.join("CMakeCache.txt")));
                edits.extend(add_to(
                    Place { kind: PlaceKind::CmakeCache, file, line: None, name: Some(Word::new(name)) },
                    value,
                    words,
                ));
            }
        }
        return Some(Placement::Edits(edits));
    }
    let configured = Configured::above(cache, &sample.folder)?;
    let place = Place {
        kind: PlaceKind::ConfigureArgument,
        file: Some(Word::new(&configured.status)),
        line: None,
        name: Some(Word::new("LIBS")),
    };
    let given = configured.arguments().into_iter().find(|argument| argument.place == place);
    Some(Placement::Edits(Vec::from_iter(add_to(place, given.as_ref().map_or(&[], |it| &it.text), words))))
}
