//! A library that the compiler finds, among the target's `dependencies`. Other flags go to its `link_args`.

use super::call::{Call, calls, list, string};
use super::{Addition, has_state, library_name};
use crate::journal::context::Syntax;
use crate::report::explain::Sample;
use crate::report::origin::document::DocumentCache;
use crate::report::origin::generator;
use crate::text::{Word, file_name, raw};
use bstr::ByteSlice;

const TARGETS: &[&str] =
    &["executable", "library", "shared_library", "shared_module", "both_libraries", "build_target", "extension_module"];

/// Any of the project's compilers can look for a library.
fn language(top: &[u8]) -> Option<&'static str> {
    let calls = calls(top, Syntax::Meson);
    let project = calls.iter().find(|call| call.is_one_of(&["project"]))?;
    ["c", "cpp", "fortran", "cuda"].into_iter().find(|name| project.has(&string(name.as_bytes())))
}

fn add_to_keyword(addition: &mut Addition, call: &Call, keyword: &str, items: &[Vec<u8>]) {
    if items.is_empty() || call.has(&list(items)) {
        return;
    }
    // Only a list can be added to, and the value may be none. Meson groups the libraries, so their order is free.
    addition.texts.push(match call.keyword(keyword) {
        Some(value) => (value.start, [&list(items)[..], b" + "].concat()),
        None => (call.end_of_arguments(), [b", ", keyword.as_bytes(), b": ", &list(items)].concat()),
    });
}

pub(super) fn add(sample: &Sample, words: &[Word], cache: &mut DocumentCache) -> Option<Addition> {
    let (top, source) = (generator::build_folder(&sample.folder)?.1, generator::source_folder(&sample.folder)?);
    let below = sample.output.parent()?.strip_prefix(top).ok()?;
    let document = cache.document(&source.join(below).join("meson.build"), Syntax::Meson)?;
    let (file, calls) = (file_name(&sample.output), calls(&document.text, Syntax::Meson));
    let stem = file.split_str(".").next()?;
    let makes_it = |call: &&Call| match call.name {
        b"executable" => call.argument(0) == file,
        _ => file != stem && [Some(stem), stem.strip_prefix(b"lib")].contains(&Some(call.argument(0))),
    };
    let targets: Vec<_> = calls.iter().filter(|call| call.is_one_of(TARGETS)).filter(makes_it).collect();
    let [call] = targets[..] else { return None };
    let is_conditional = |name| call.keyword(name).is_some_and(|value| document.text[value].contains(&b'?'));
    if call.has_hidden_keywords() || is_conditional("dependencies") || is_conditional("link_args") {
        return None;
    }
    let language = if has_state(words) { None } else { language(cache.text(&source.join("meson.build"))?) };
    let folders: Vec<_> = words.iter().filter_map(|word| raw(word).strip_prefix(b"-L")).map(string).collect();
    let dirs = if folders.is_empty() { Vec::new() } else { [b", dirs: ", &list(&folders)[..]].concat() };
    let finds_all = language.is_some()
        && words.iter().any(|word| library_name(word).is_some())
        && !words.iter().any(|word| raw(word).starts_with(b"-l:"));
    let (mut dependencies, mut flags) = (Vec::new(), Vec::new());
    for word in words {
        match (library_name(word), language) {
            (Some(name), Some(language)) if finds_all => {
                let compiler = format!("meson.get_compiler('{language}').find_library(");
                dependencies.push([compiler.as_bytes(), &string(name), &dirs, b")"].concat());
            }
            _ if finds_all && raw(word).starts_with(b"-L") => {}
            _ => flags.push(string(raw(word))),
        }
    }
    let mut addition = Addition::to(document.clone());
    add_to_keyword(&mut addition, call, "dependencies", &dependencies);
    add_to_keyword(&mut addition, call, "link_args", &flags);
    Some(addition)
}
