//! What CMake tells of a build: which files it read, and which call put a word on a target's link line.
//!
//! CMake is never run for this. Its configure step may write into the sources, or download.

use super::document::DocumentCache;
use super::generator;
use crate::host::disk::real;
use crate::journal::context::Place;
use crate::journal::standing;
use crate::text::{Word, file_name, folder_of, os, raw, shell_word};
use bstr::ByteSlice;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use std::path::{Path, PathBuf};

const QUERIES: &str = ".cmake/api/v1/query";
const REPLIES: &str = ".cmake/api/v1/reply";

/// The files that CMake wrote down so that a change to one has it run again. `None` before its first run has ended.
pub fn files_read(cache: &mut DocumentCache, top: &Path) -> Option<Vec<PathBuf>> {
    let names = match cache.text(&top.join("CMakeFiles/Makefile.cmake")) {
        Some(text) => for_make(text),
        None => for_ninja(cache.text(&top.join("build.ninja"))?),
    };
    Some(names?.iter().map(|name| top.join(os(name))).collect())
}

fn for_make(text: &[u8]) -> Option<Vec<Vec<u8>>> {
    let lines = text.split_once_str("set(CMAKE_MAKEFILE_DEPENDS\n")?.1.lines();
    Some(lines.map_while(|line| Some(line.trim_ascii().strip_prefix(b"\"")?.strip_suffix(b"\"")?.into())).collect())
}

/// Ninja puts `$` before a space, a colon or a `$` of a name.
fn for_ninja(text: &[u8]) -> Option<Vec<Vec<u8>>> {
    let mut bytes = text.split_once_str(": RERUN_CMAKE ")?.1.lines().next()?.iter();
    let mut names = vec![Vec::new()];
    while let Some(byte) = bytes.next() {
        match byte {
            b' ' => names.push(Vec::new()),
            b'$' => names.last_mut()?.extend(bytes.next()),
            _ => names.last_mut()?.push(*byte),
        }
    }
    Some(names)
}

#[derive(Deserialize)]
struct Index {
    objects: Vec<Reference>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Reference {
    #[serde(default)]
    kind: String,
    json_file: PathBuf,
}

#[derive(Deserialize)]
struct CodeModel {
    configurations: Vec<Configuration>,
}

#[derive(Deserialize)]
struct Configuration {
    targets: Vec<Reference>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Target {
    artifacts: Vec<Artifact>,
    link: LinkStep,
    backtrace_graph: Graph,
}

#[derive(Deserialize)]
struct Artifact {
    path: PathBuf,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LinkStep {
    command_fragments: Vec<Fragment>,
}

#[derive(Deserialize)]
struct Fragment {
    fragment: String,
    backtrace: Option<usize>,
}

#[derive(Deserialize)]
struct Graph {
    files: Vec<PathBuf>,
    nodes: Vec<Node>,
}

#[derive(Deserialize)]
struct Node {
    file: usize,
    line: Option<usize>,
    parent: Option<usize>,
}

/// Where a call starts.
#[derive(PartialEq)]
pub struct Call {
    file: PathBuf,
    line: usize,
}

impl Call {
    pub fn starts_at(&self, place: &Place, line: usize) -> bool {
        self.line == line && place.file.as_ref().is_some_and(|file| file.0 == self.file)
    }
}

fn read<T: DeserializeOwned>(cache: &mut DocumentCache, top: &Path, name: &Path) -> Option<T> {
    serde_json::from_slice(cache.text(&top.join(REPLIES).join(name))?).ok()
}

/// The file API's newest index has the greatest name.
fn index(top: &Path) -> Option<PathBuf> {
    let replies = std::fs::read_dir(top.join(REPLIES)).ok()?.flatten().map(|entry| entry.path());
    replies.filter(|file| file_name(file).starts_with(b"index-")).max()
}

fn code_model(cache: &mut DocumentCache, top: &Path) -> Option<CodeModel> {
    let Index { objects } = read(cache, top, &index(top)?)?;
    read(cache, top, &objects.iter().find(|object| object.kind == "codemodel")?.json_file)
}

/// A library's file has its version behind the artifact's name.
fn is_made_as(artifact: &Path, output: &Path) -> bool {
    let rest = file_name(output).strip_prefix(file_name(artifact));
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(b"."))
        && real(folder_of(artifact)) == real(folder_of(output))
}

/// The calls that gave an output's link this word, and those that they were made from. `None` unless CMake's file
/// API has been asked for its code model, as an IDE does.
pub fn calls_that_add(cache: &mut DocumentCache, folder: &Path, output: &Path, word: &Word) -> Option<Vec<Call>> {
    let ("cmake", top) = generator::build_folder(folder)? else { return None };
    let (model, source) = (code_model(cache, top)?, generator::source_folder(folder)?);
    let targets = model.configurations.iter().flat_map(|configuration| &configuration.targets);
    let Target { link, backtrace_graph: graph, .. } = targets
        .filter_map(|target| read::<Target>(cache, top, &target.json_file))
        .find(|target| target.artifacts.iter().any(|artifact| is_made_as(&top.join(&artifact.path), output)))?;
    let has_word =
        |it: &&Fragment| shlex::bytes::split(it.fragment.as_bytes()).is_some_and(|own| own.contains(&raw(word).into()));
    let mut calls = Vec::new();
    for fragment in link.command_fragments.iter().filter(has_word) {
        // A word from a variable such as CMAKE_EXE_LINKER_FLAGS has no backtrace.
        let nodes = std::iter::successors(graph.nodes.get(fragment.backtrace?), |node| graph.nodes.get(node.parent?));
        for node in nodes.take(graph.nodes.len()) {
            let file = real(&source.join(graph.files.get(node.file)?));
            calls.extend(node.line.map(|line| Call { file, line }));
        }
    }
    let answered = standing::changed(&index(top)?);
    calls.iter().all(|call| standing::changed(&call.file) <= answered).then_some(calls)
}

/// The line that has CMake write its code model, if it has not.
pub fn how_to_ask(cache: &mut DocumentCache, folder: &Path) -> Option<Vec<u8>> {
    let ("cmake", top) = generator::build_folder(folder)? else { return None };
    if code_model(cache, top).is_some() {
        return None;
    }
    let ask = format!(" && mkdir -p {QUERIES} && touch {QUERIES}/codemodel-v2 && cmake .)");
    Some([b"(cd ", &shell_word(raw(top))[..], ask.as_bytes()].concat())
}
