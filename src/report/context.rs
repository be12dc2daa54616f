//! What only the running step can know about where its words came from: the wrappers, the variables and the
//! build tools above it, and the build files, which a package tool will delete. Only a step that is recorded asks.

pub use crate::journal::context::Context;

use super::blame::{self, Blamed, Spelling, spelled};
use super::origin::document::DocumentCache;
use super::origin::{Question, line, make};
use super::package;
use crate::command::response_file::{self, Dialect};
use crate::fault::Action;
use crate::host::process::{self, Ancestor, ancestors};
use crate::journal::context::{BuildTool, Role, Syntax, Trace, Variable};
use crate::journal::{Record, secrets};
use crate::text::{Word, file_name, joined, os, path, raw};
use bstr::ByteSlice;
use std::env;
use std::ffi::{OsStr, OsString};
use std::time::Duration;
use takeover::tool::Tool;
use takeover::vars::{self, trail};

const MOST_ANCESTORS: usize = 32;
const MOST_FLAGS: usize = 256;
/// Each costs a search of the line. Past this many, a trace has only the failing tool's words.
const MOST_FOLLOWED: usize = 128;

/// What the search of the build files may add to a step.
const MOST_TIME: Duration = Duration::from_secs(3);

/// Variables in which make, shells and GCC repeat a command line.
const ECHOES: &[&str] =
    &["MAKEFLAGS", "MFLAGS", "MAKEOVERRIDES", "SUDO_COMMAND", "COLLECT_GCC_OPTIONS", "BASH_EXECUTION_STRING", "_"];

impl Trace {
    /// A trace that knows no more than the failing tool's words.
    pub fn bare(blamed: &Blamed) -> Trace {
        let (finding, subject, role) = (blamed.finding, blamed.subject.clone(), blamed.role);
        Trace { finding, subject, role, words: Word::all(&blamed.words), ..Trace::default() }
    }
}

/// Whether a flag is worth comparing between a command and a build file. The others are many, or name one file.
pub fn is_telling(flag: &[u8]) -> bool {
    flag.len() > 1 && flag[0] == b'-' && !b"DIMUo".contains(&flag[1])
}

/// What stands above this step.
struct Surroundings {
    /// The step's own line, and those above it that are below any build tool.
    lines: Vec<Vec<OsString>>,
    /// The index in `lines` of the outermost compiler, or else 0.
    top: usize,
    /// That line with its response files read.
    expanded: Vec<OsString>,
    /// Each wrapper and the words that it added, outermost first.
    wrappers: Vec<(OsString, Vec<OsString>)>,
    outermost_make: Option<Ancestor>,
    environment: Vec<(OsString, OsString)>,
}

impl Context {
    /// To be called by the process that made the record.
    pub fn capture(record: &Record) -> Context {
        let mut above = ancestors().take(MOST_ANCESTORS).take_while(|process| !process.starts_the_build()).peekable();
        let near: Vec<_> = std::iter::from_fn(|| above.next_if(|process| process.tool().is_none())).collect();
        let tools: Vec<_> = above.filter(|process| process.tool().is_some()).collect();
        let above = Surroundings::new(record, &near, &tools);
        // The step's own line may stand above it too, in the process that waits for it.
        let is_wrapper = |script: &std::path::Path| {
            script.ends_with("libtool") || above.wrappers.iter().any(|(file, _)| script == file)
        };
        let mut callers = near.iter().skip(above.top).filter(|process| process.argv != above.lines[0]);
        let caller = callers.find(|process| !process.script().is_some_and(is_wrapper));
        let script = caller.and_then(|process| Some(Word::new(process.folder()?.join(process.script()?))));
        let is_linker = record.command.first().is_some_and(|name| Tool::named(raw(name)) == Tool::Linker);
        let without_compiler = is_linker && above.top == 0 && caller.is_none_or(Ancestor::is_interpreter);
        let telling = above.user_words().filter(|word| is_telling(raw(word)));
        let mut flags: Vec<_> = telling.map(|word| Word::new(os(secrets::flag_name(raw(word))))).collect();
        flags.sort();
        flags.dedup();
        flags.truncate(MOST_FLAGS);
        let pkg_config_path = ["PKG_CONFIG_PATH", "PKG_CONFIG_LIBDIR"].into_iter().filter_map(env::var_os);
        let pkg_config_path = pkg_config_path.flat_map(|list| Word::all(env::split_paths(&list))).collect();
        let mut traces = Vec::new();
        for blamed in blame::of(record) {
            if traces.len() < MOST_FOLLOWED {
                above.follow(&blamed, &mut traces)
            } else {
                traces.push(Trace::bare(&blamed))
            }
        }
        let mut context = Context {
            flags,
            tools: tools.iter().map(build_tool).collect(),
            script,
            without_compiler,
            through_nvcc: above.lines[above.top].first().is_some_and(|name| Tool::named(raw(name)) == Tool::Nvcc),
            pkg_config_path,
            package: package::of_this_step(record.folder.0.as_ref()),
            target_folder: target_folder(record),
            vendor_variables: package::vendor_variables(),
            traces: Vec::new(),
        };
        package::blame_rustc(&mut traces);
        if is_worth_a_search(record, &context) {
            search(record, &mut context, &mut traces, &tools);
        }
        Context { traces, ..context }
    }
}

/// A mend of a compile comes again for every source, so there the search waits for the report.
fn is_worth_a_search(record: &Record, context: &Context) -> bool {
    let actions = || record.findings.iter().map(|finding| &finding.action);
    if record.probe || actions().any(|action| *action == Action::Silenced) {
        return false;
    }
    record.findings.is_empty() || context.package.is_some() || actions().any(Action::changes_output)
}

fn search(record: &Record, context: &mut Context, traces: &mut [Trace], tools: &[Ancestor]) {
    let mut cache = DocumentCache::within(MOST_TIME);
    for (tool, process) in context.tools.iter_mut().zip(tools).filter(|(tool, _)| tool.name == "make") {
        tool.read = make::ask_for_files(&mut cache, tool, process);
    }
    let (folder, output) = (record.folder.0.as_ref(), record.output_path());
    for trace in traces {
        let origin = Question { trace, context, folder, output: &output }.search(&mut cache);
        if cache.cut_short {
            log::debug!("the search for origins reached its limit, and is left to the report");
            return;
        }
        trace.found = origin.found();
    }
}

/// CMake keeps a target's objects in `CMakeFiles/NAME.dir`, and Meson in `OUTPUT.p`.
fn target_folder(record: &Record) -> Option<Word> {
    let is_of_target = |folder: &&std::path::Path| {
        folder.extension().is_some_and(|end| end == "dir")
            && folder.parent().is_some_and(|it| it.ends_with("CMakeFiles"))
            || raw(folder) == [raw(&record.output), b".p"].concat()
    };
    let objects = record.command.iter().filter(|word| !raw(word).starts_with(b"-"));
    objects.flat_map(|word| path(raw(word)).ancestors()).find(is_of_target).map(Word::new)
}

fn build_tool(process: &Ancestor) -> BuildTool {
    let name = process.tool().map_or("", process::BuildTool::name);
    let mut tool = BuildTool { name: name.into(), folder: process.folder().map(Word::new), ..BuildTool::default() };
    if name != "make" {
        return tool;
    }
    for pair in process.argv.windows(2) {
        let word = raw(&pair[1]);
        let attached = ["-f", "--file=", "--makefile="].iter().find_map(|option| word.strip_prefix(option.as_bytes()));
        if matches!(raw(&pair[0]), b"-f" | b"--file" | b"--makefile") {
            tool.files.push(Word::new(&pair[1]));
        } else if let Some(file) = attached.filter(|file| !file.is_empty()) {
            tool.files.push(Word::new(os(file)));
        } else if let Some((name, _)) = word.split_once_str("=").filter(|(name, _)| !name.starts_with(b"-")) {
            tool.assigned.push(Word::new(os(name)));
        }
    }
    tool
}

impl Surroundings {
    fn new(record: &Record, near: &[Ancestor], tools: &[Ancestor]) -> Surroundings {
        let own = record.command.iter().map(|word| word.0.clone()).collect();
        let lines: Vec<Vec<OsString>> = [own].into_iter().chain(near.iter().map(|it| it.argv.clone())).collect();
        let is_compiler = |name: &OsString| matches!(Tool::named(raw(name)), Tool::Clang | Tool::Driver | Tool::Nvcc);
        let top = lines.iter().rposition(|line| line.first().is_some_and(is_compiler)).unwrap_or(0);
        let expanded = response_file::expand(&lines[top], Dialect::Gnu).unwrap_or_else(|_| lines[top].clone());
        let entries = env::var_os(vars::TRAIL).unwrap_or_default();
        let wrappers = raw(&entries).split(|&byte| byte == trail::END_OF_ENTRY).filter_map(|entry| {
            let mut words = entry.split(|&byte| byte == trail::END_OF_WORD).filter(|word| !word.is_empty());
            Some((os(words.next()?).into(), words.map(|word| os(word).into()).collect()))
        });
        let is_users =
            |name: &OsString| !raw(name).starts_with(vars::PREFIX.as_bytes()) && !ECHOES.iter().any(|it| name == it);
        Surroundings {
            top,
            expanded,
            wrappers: wrappers.collect(),
            outermost_make: tools.iter().rfind(|process| process.tool() == Some(process::BuildTool::Make)).cloned(),
            environment: env::vars_os().filter(|(name, _)| is_users(name)).collect(),
            lines,
        }
    }

    /// The words of the compiler's line, and of the wrappers that still wait for it.
    fn user_words(&self) -> impl Iterator<Item = &OsString> {
        let is_wrapper =
            |line: &&Vec<OsString>| self.wrappers.iter().any(|(file, _)| line.iter().take(3).any(|word| word == file));
        self.expanded.iter().chain(self.lines[self.top + 1..].iter().filter(is_wrapper).flatten())
    }

    fn follow(&self, blamed: &Blamed, traces: &mut Vec<Trace>) {
        let with = |role, words: &[OsString]| self.trace(Trace { role, ..Trace::bare(blamed) }, words);
        let library = raw(&blamed.subject);
        let own_switch = [joined(&[b"-static-", library.strip_suffix(b"_eh").unwrap_or(library)])];
        let has_own_switch =
            || traces.last().is_some_and(|last| last.role == Role::Switch && last.finding == blamed.finding);
        let found = match blamed.role {
            // -static-libstdc++ becomes -Bstatic, and -static-pie becomes -static.
            Role::Switch if has_own_switch() && blamed.words != ["-static"] => return,
            Role::Switch => [&blamed.words[0], &"--static".into(), &"-static-pie".into(), &"-static".into()]
                .into_iter()
                .find_map(|word| with(Role::Switch, std::slice::from_ref(word))),
            role => with(role, &blamed.words),
        };
        let by_compiler = found.is_none() && !self.is_in_a_linkers_file(&blamed.words);
        let compiler = if by_compiler { self.lines[self.top].first().map(Word::new) } else { None };
        traces.push(found.unwrap_or_else(|| Trace { compiler, ..Trace::bare(blamed) }));
        traces.extend((by_compiler && blamed.role == Role::Library).then(|| with(Role::Switch, &own_switch)).flatten());
    }

    /// Whether the words are in a response file that the compiler only passes on, as with `-Wl,@FILE`.
    fn is_in_a_linkers_file(&self, words: &[OsString]) -> bool {
        let passed = self.expanded.iter().filter_map(|word| raw(word).strip_prefix(b"-Wl,"));
        let files = passed.flat_map(|list| list.split_str(",")).filter(|part| part.starts_with(b"@"));
        let files: Vec<OsString> = files.map(|file| os(file).into()).collect();
        response_file::expand(&files, Dialect::Gnu).is_ok_and(|inner| spelled(&inner, words).is_some())
    }

    /// `None` if nothing at or above the compiler has the words.
    fn trace(&self, bare: Trace, words: &[OsString]) -> Option<Trace> {
        let key = [blame::key(words).to_owned()];
        let added = |(file, added): &(OsString, Vec<OsString>)| {
            Some((file.clone(), spelled(added, words).or_else(|| spelled(added, &key))?))
        };
        let (mut wrapper, by_wrapper) = self.wrappers.iter().find_map(added).unzip();
        let mut spelling =
            spelled(&self.expanded, words).or_else(|| spelled(&self.lines[self.top], words)).or(by_wrapper)?;
        // libtool only turns the project's words into the compiler's.
        if wrapper.take_if(|file| file_name(file.as_ref()) == b"libtool").is_some()
            && spelling.words == ["-static"]
            && self.user_words().any(|word| word == "-all-static")
        {
            spelling = Spelling { words: vec!["-all-static".into()], part: None };
        }
        let holds = |file: &&[u8]| {
            let inner = response_file::expand(&[joined(&[b"@", file])], Dialect::Gnu).unwrap_or_default();
            spelled(&inner, &spelling.words).is_some()
        };
        let response_file = self.lines[self.top].iter().filter_map(|word| raw(word).strip_prefix(b"@")).find(holds);
        let (words, absolute) =
            (Word::all(&spelling.words), |file| Word::new(std::path::absolute(file).unwrap_or_default()));
        let make_arguments = self.make_arguments(&words);
        Some(Trace {
            part: spelling.part.map(Word),
            wrapper: wrapper.as_ref().map(|file| absolute(path(raw(file)))),
            response_file: response_file.map(|file| absolute(path(file))),
            environment: self.variables(&words, &make_arguments),
            make_arguments,
            words,
            ..bare
        })
    }

    /// An inner make's arguments are written in the outer one's Makefile.
    fn make_arguments(&self, words: &[Word]) -> Vec<Variable> {
        let arguments = self.outermost_make.iter().flat_map(|make| &make.argv[1..]).map(raw);
        let assignments = arguments.filter(|word| !word.starts_with(b"-")).filter_map(|word| word.split_once_str("="));
        assignments
            .filter(|(_, value)| line::find(value, Syntax::Make, words).is_some())
            .map(|(name, value)| self.variable(os(name), os(value)))
            .collect()
    }

    fn variable(&self, name: &OsStr, value: &OsStr) -> Variable {
        let is_public = |word: &Vec<u8>| {
            // A reference to another variable of make's is on no line.
            word.contains_str("$(")
                || self.user_words().any(|known| raw(known) == word)
                || self.wrappers.iter().any(|(file, _)| file_name(file.as_ref()) == file_name(path(word)))
        };
        let is_kept = shlex::bytes::split(raw(value)).is_some_and(|all| all.iter().all(is_public))
            && !secrets::may_hold_one(raw(value));
        Variable { name: Word::new(name), value: is_kept.then(|| Word::new(value)) }
    }

    /// make exports its arguments, and what a Makefile adds to an inherited variable. So it is asked what it began with.
    fn variables(&self, words: &[Word], make_arguments: &[Variable]) -> Vec<Variable> {
        let start = words.first().map(raw).map_or(&[][..], |word| &word[..word.len().min(4)]);
        let holds =
            |value: &OsStr| raw(value).contains_str(start) && line::find(raw(value), Syntax::Plain, words).is_some();
        let variable = |(name, value): &(OsString, OsString)| {
            let value = self.outermost_make.as_ref().map_or(Some(value.clone()), |make| make.variable(name))?;
            holds(&value).then(|| self.variable(name, &value))
        };
        let is_argument = |name: &OsString| make_arguments.iter().any(|argument| argument.name.0 == *name);
        self.environment
            .iter()
            .filter(|(name, value)| holds(value) && !is_argument(name))
            .filter_map(variable)
            .collect()
    }
}
