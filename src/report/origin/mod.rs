//! Where a blamed word is written. The step's [`Context`] says where to look; the step itself searches, while
//! the files exist, and the report then checks that the line is still what it was.
//!
//! A line counts as the sure origin if it has the word, no other line is as good, and each of its other flags was on
//! the command too. Anything less is "probably".

pub mod cmake;
pub mod configure;
pub mod document;
pub mod generator;
pub mod line;
pub mod make;
mod pkg_config;
mod wrapper;

use crate::journal::context::{Context, Found, Line, Place, PlaceKind, Role, Syntax, Trace, Variable, checksum};
use crate::journal::{secrets, standing};
use crate::report::context::is_telling;
use crate::text::{Word, file_name, joined, os, raw};
use bstr::ByteSlice;
use configure::Configured;
use document::{Document, DocumentCache, Statement};
use line::Hit;
use serde::Serialize;
use std::path::Path;

const MOST_OTHERS: usize = 3;
/// A word with a variable in it is sure only with this many bytes spelled out.
const ENOUGH_LITERAL: usize = 6;

#[derive(Clone, Debug, Serialize)]
pub struct Origin {
    pub role: Role,
    pub words: Vec<Word>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wrapper: Option<Word>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub compiler: Option<Word>,
    pub place: Option<Place>,
    /// Whether `place` is more than probable.
    pub sure: bool,
    /// Places that are as likely.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub others: Vec<Place>,
    /// What has become of the place since the build.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub since: Option<Since>,
    /// The package that was being built.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub package: Option<Word>,
    #[serde(skip)]
    line: Line,
    /// `None` if the words cannot be rewritten there.
    #[serde(skip)]
    pub site: Option<Site>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Since {
    Changed,
    Gone,
}

impl Origin {
    /// What a record keeps of it.
    pub fn found(self) -> Option<Found> {
        Some(Found { place: self.place?, sure: self.sure, others: self.others, line: self.line })
    }
}

/// A line or value, and the words in it.
#[derive(Clone, Debug)]
pub struct Site {
    pub text: Vec<u8>,
    pub syntax: Syntax,
    pub hit: Hit,
    /// The place takes the path of one file, and no flag.
    pub takes_one_file: bool,
}

struct Candidate {
    place: Place,
    site: Option<Site>,
    line: Line,
    /// Where the call that holds the line starts.
    head_number: usize,
    /// Less is better: flags that the command lacked, a match through a variable, no mention of the output.
    rank: (bool, bool, bool),
    is_solid: bool,
}

/// One step's words, and all that is known of that step.
pub struct Question<'a> {
    pub trace: &'a Trace,
    pub context: &'a Context,
    pub folder: &'a Path,
    pub output: &'a Path,
}

impl Question<'_> {
    /// The words in a line, also as CMake and Meson name them. `true` if they can be rewritten there.
    fn hit(&self, statement: &Statement, syntax: Syntax) -> Option<(Hit, bool)> {
        // A line is read without its carriage return, and words in one pair of quotes are read one by one.
        let trimmed = self.trace.words.iter().map(|word| raw(word).strip_suffix(b"\r").unwrap_or(raw(word)));
        let trimmed = Word::all(trimmed.map(os));
        let apart = Word::all(trimmed.iter().flat_map(|word| raw(word).fields_with(char::is_whitespace)).map(os));
        self.hit_of(&trimmed, statement, syntax)
            .or_else(|| if apart == trimmed { None } else { self.hit_of(&apart, statement, syntax) })
    }

    fn hit_of(&self, words: &[Word], statement: &Statement, syntax: Syntax) -> Option<(Hit, bool)> {
        let first = raw(words.first()?);
        let find = |words: &[Word]| line::find(statement.text, syntax, words);
        let head = || statement.head.to_ascii_lowercase();
        let alias = match (syntax, first.strip_prefix(b"-l"), first.strip_prefix(b"-Wl,")) {
            (Syntax::CMake, Some(name), _) if head().contains_str("link_libraries") => Some((joined(&[name]), true)),
            (Syntax::Meson, Some(name), _) if statement.text.contains_str("libraries") => {
                Some((joined(&[name]), false))
            }
            (Syntax::Meson, Some(name), _) if statement.text.contains_str("find_library") => {
                Some((joined(&[name]), false))
            }
            (Syntax::CMake, _, Some(list)) if statement.text.contains_str("LINKER:") => {
                Some((joined(&[b"LINKER:", list]), true))
            }
            _ => None,
        };
        let start =
            if first.starts_with(b"-") { &first[..first.len().min(2)] } else { file_name(Path::new(&words[0])) };
        let as_typed = statement.text.contains_str(start).then(|| find(words)).flatten().map(|hit| (hit, true));
        as_typed.or_else(|| alias.and_then(|(word, editable)| Some((find(&[Word(word)])?, editable))))
    }

    fn candidate(&self, document: &Document, statement: &Statement) -> Option<Candidate> {
        let (hit, editable) = self.hit(statement, document.syntax)?;
        // Long options are mostly those of a program that the line runs, such as pkg-config.
        let is_stray = |word: &Vec<u8>| {
            let name = secrets::flag_name(word).trim_end_with(|letter| letter == '\r');
            let was_given = self.context.flags.iter().any(|flag| raw(flag).trim_ascii_end() == name);
            is_telling(word) && !word.starts_with(b"--") && !was_given
        };
        // So are those of an inner make, which stand before its variables.
        let inner_make = statement.text.split_once_str("=").filter(|(before, _)| before.contains_str("$(MAKE)"));
        let own_flags = inner_make.map_or(statement.text, |(_, variables)| variables);
        let has_strays = !self.context.flags.is_empty()
            && line::literal_words(own_flags, document.syntax).any(|word| is_stray(&word));
        let name = file_name(self.output);
        let target = name.split_str(".").next().unwrap_or_default();
        let mentions = |word: Vec<u8>| {
            let word = word.strip_suffix(b":").unwrap_or(&word);
            // Automake has a variable for each output, such as app_LDADD.
            let is_its_variable = word.strip_prefix(target).is_some_and(|rest| rest.starts_with(b"_"));
            word == name || word == target || target.strip_prefix(b"lib") == Some(word) || is_its_variable
        };
        let names_output = line::literal_words(statement.head, document.syntax).any(mentions);
        // A prerequisite reaches the command only through $^, and must stay a file's name.
        let is_prerequisite =
            document.syntax == Syntax::Make && document.place.kind == PlaceKind::File && statement.is_rule();
        let before = &statement.text[..hit.range.start];
        if before.ends_with(b"-o ") || is_prerequisite && !before.contains(&b':') && statement.text.contains(&b':') {
            return None;
        }
        let (is_exact, has_strays) = (hit.variables.is_empty(), has_strays || is_prerequisite);
        let editable = editable && !is_prerequisite;
        let is_location = document.syntax == Syntax::CMake
            && [statement.text, statement.head].iter().any(|text| text.contains_str("IMPORTED_LOCATION"));
        let takes_one_file = (is_location
            || document.place.kind == PlaceKind::CmakeCache && hit.range.len() == statement.text.len())
            && !raw(&self.trace.words[0]).starts_with(b"-");
        Some(Candidate {
            place: Place {
                line: (document.place.kind == PlaceKind::File).then_some(statement.number),
                ..document.place.clone()
            },
            head_number: statement.head_number,
            rank: (has_strays, !is_exact, !names_output),
            is_solid: !has_strays && (is_exact || hit.literal >= ENOUGH_LITERAL),
            site: editable.then(|| Site { text: statement.text.into(), syntax: document.syntax, hit, takes_one_file }),
            line: Line {
                syntax: document.syntax,
                checksum: checksum(statement.text),
                has_twin: document.text.lines().filter(|line| *line == statement.text).nth(1).is_some(),
            },
        })
    }

    /// The best lines of some documents.
    fn best(&self, cache: &mut DocumentCache, documents: &[Document]) -> Vec<Candidate> {
        let mut best = Vec::<Candidate>::new();
        for document in documents {
            if !cache.has_time() {
                break;
            }
            for found in document.statements().filter_map(|statement| self.candidate(document, &statement)) {
                best.retain(|known| known.rank <= found.rank);
                if best.len() <= MOST_OTHERS
                    && best.iter().all(|known| known.rank == found.rank && known.place != found.place)
                {
                    best.push(found);
                }
            }
        }
        best
    }

    /// The one line in the calls that CMake names for the words.
    fn told_by_cmake(&self, cache: &mut DocumentCache, documents: &[Document]) -> Option<Candidate> {
        documents.first().filter(|document| document.syntax == Syntax::CMake)?;
        let calls = cmake::calls_that_add(cache, self.folder, self.output, self.trace.words.first()?)?;
        let mut told = Vec::<Candidate>::new();
        for document in documents {
            for found in document.statements().filter_map(|statement| self.candidate(document, &statement)) {
                let is_new = told.iter().all(|known| known.place != found.place);
                if is_new && calls.iter().any(|call| call.starts_at(&found.place, found.head_number)) {
                    told.push(found);
                }
            }
        }
        let [only] = told.try_into().ok()?;
        Some(Candidate { is_solid: true, ..only })
    }

    fn variables(&self, kind: PlaceKind, variables: &[Variable], syntax: Syntax) -> Vec<Document> {
        let document = |it: &Variable| {
            Some(Document { syntax, ..Document::variable(kind, None, it.name.clone(), raw(it.value.as_ref()?)) })
        };
        variables.iter().filter_map(document).collect()
    }

    /// The groups of documents to search. An earlier one overrides the later ones, or is nearer the user's hand.
    fn groups(&self, cache: &mut DocumentCache) -> Vec<Vec<Document>> {
        let (trace, context) = (self.trace, self.context);
        let arguments = self.variables(PlaceKind::MakeArgument, &trace.make_arguments, Syntax::Make);
        let makes: Vec<_> = context.tools.iter().filter(|tool| tool.name == "make").collect();
        let through_make = !makes.is_empty() && trace.wrapper.is_none();
        let environment = self.variables(
            PlaceKind::Environment,
            &trace.environment,
            if through_make { Syntax::Make } else { Syntax::Plain },
        );
        if let Some(wrapper) = &trace.wrapper {
            // A Makefile may export what the wrapper reads.
            let mut exports: Vec<_> = makes.iter().flat_map(|make| make::files(cache, make)).collect();
            for document in &mut exports {
                let lines =
                    document.text.lines().map(|line| if line.trim_ascii().starts_with(b"export") { line } else { b"" });
                document.text = lines.collect::<Vec<_>>().join(&b'\n').into();
            }
            let own = wrapper::files(cache, wrapper.0.as_ref());
            // What a script spells out it adds whatever the variables say. Open MPI's variables override its data.
            let is_script = cache.text(wrapper.0.as_ref()).is_some();
            return if is_script {
                vec![own, arguments, environment, exports]
            } else {
                vec![arguments, environment, exports, own]
            };
        }
        let is_generated = context.tools.iter().any(|tool| ["make", "ninja", "cmake", "meson"].contains(&&*tool.name));
        let generated = is_generated.then(|| generator::read(cache, self.folder, &context.flags)).flatten();
        let script = context.script.as_ref().map(|script| wrapper::files(cache, script.0.as_ref())).unwrap_or_default();
        let response_file =
            trace.response_file.as_ref().and_then(|file| cache.document(file.0.as_ref(), Syntax::Plain));
        let packages = |cache: &mut DocumentCache, askers: &[Document]| {
            pkg_config::files(cache, self.folder, &context.pkg_config_path, askers)
        };
        if let Some(generated) = generated {
            let packages = packages(cache, &generated.sources);
            // While CMake first configures, the cache is not written yet.
            return vec![generated.settings, generated.sources, packages, environment];
        }
        let makefiles: Vec<_> = makes.iter().map(|make| make::files(cache, make)).collect();
        let packages = packages(cache, &[makefiles.concat(), script.clone()].concat());
        let (generated, written): (Vec<_>, Vec<_>) =
            makefiles.into_iter().partition(|files| files.iter().any(Document::is_generated));
        let (generated, included): (Vec<_>, Vec<_>) = generated.concat().into_iter().partition(Document::is_generated);
        let configured = if context.tools.is_empty() { None } else { Configured::above(cache, self.folder) };
        let mut groups = vec![response_file.into_iter().collect(), arguments];
        groups.extend(configured.as_ref().map(Configured::arguments));
        groups.extend([environment, script]);
        groups.extend(configured.as_ref().map(|it| it.templates(cache, &generated)));
        groups.push(included);
        groups.extend(written);
        groups.extend(configured.as_ref().map(|it| it.defaults(cache, &generated)));
        if context.tools.iter().any(|tool| tool.name == "pip" || tool.name == "setuptools") {
            let files = ["setup.py", "setup.cfg", "pyproject.toml"].map(|name| self.folder.join(name));
            groups.push(files.iter().filter_map(|file| cache.document(file, Syntax::Meson)).collect());
        }
        if let Some(scons) = context.tools.iter().find(|tool| tool.name == "scons") {
            let top = scons.folder.as_ref().map_or(self.folder, Path::new);
            let files = [top.join("SConstruct"), top.join("SConscript"), self.output.with_file_name("SConscript")];
            groups.push(files.iter().filter_map(|file| cache.document(file, Syntax::Meson)).collect());
        }
        groups.extend([packages, generated]);
        groups
    }

    fn unplaced(&self) -> Origin {
        let Trace { role, words, wrapper, compiler, .. } = self.trace.clone();
        let package = self.context.package.as_ref().and_then(|package| package.name.clone());
        let (others, line) = Default::default();
        Origin {
            role,
            words,
            wrapper,
            compiler,
            place: None,
            sure: false,
            others,
            since: None,
            package,
            line,
            site: None,
        }
    }

    /// The origin as it is now, of a step that ran at this time.
    pub fn answer(&self, cache: &mut DocumentCache, time: u64) -> Origin {
        let Some(found) = &self.trace.found else { return self.search_late(cache, time) };
        // CMake may have been asked since.
        if !found.sure && found.line.syntax == Syntax::CMake {
            let origin = self.search(cache);
            let was_in_question =
                origin.place.as_ref().is_some_and(|it| *it == found.place || found.others.contains(it));
            let files = found.others.iter().chain([&found.place]).filter_map(|place| place.file.as_ref());
            let is_unchanged =
                files.map(|file| standing::changed(file.0.as_ref())).all(|at| at.is_some_and(|at| at <= time));
            if origin.sure && was_in_question && is_unchanged {
                return origin;
            }
        }
        let as_found = Origin {
            place: Some(found.place.clone()),
            sure: found.sure,
            others: found.others.clone(),
            ..self.unplaced()
        };
        let file = found.place.file.as_ref().map(Path::new);
        if file.is_some_and(|file| !file.exists()) {
            return Origin { since: Some(Since::Gone), ..as_found };
        }
        let now = match file {
            Some(file) if found.place.kind == PlaceKind::File => {
                self.same_line(cache, file, found).map(|it| (it.place, it.site))
            }
            _ => {
                let origin = self.search(cache);
                origin.place.filter(|place| *place == found.place).map(|place| (place, origin.site))
            }
        };
        match now {
            Some((place, site)) => Origin { place: Some(place), site, ..as_found },
            None => Origin { since: Some(Since::Changed), ..as_found },
        }
    }

    /// A search after the step, which holds only for a file that has not changed since this time.
    fn search_late(&self, cache: &mut DocumentCache, time: u64) -> Origin {
        let mut origin = self.search(cache);
        let file = origin.place.as_ref().filter(|place| place.kind == PlaceKind::File).and_then(|it| it.file.as_ref());
        if file.and_then(|file| standing::changed(file.0.as_ref())).is_some_and(|changed| changed > time) {
            (origin.since, origin.site) = (Some(Since::Changed), None);
        }
        origin
    }

    /// The line that was found, where it was. Or else, if lines above it came or went, the only one of its text.
    fn same_line(&self, cache: &mut DocumentCache, file: &Path, found: &Found) -> Option<Candidate> {
        let document = cache.document(file, found.line.syntax)?;
        let same = document.statements().filter(|statement| checksum(statement.text) == found.line.checksum);
        let mut same: Vec<_> = same.filter_map(|statement| self.candidate(&document, &statement)).collect();
        if let Some(at) = same.iter().position(|it| it.place == found.place) {
            return Some(same.swap_remove(at));
        }
        if same.len() == 1 && !found.line.has_twin { same.pop() } else { None }
    }

    pub fn search(&self, cache: &mut DocumentCache) -> Origin {
        let origin = self.unplaced();
        if origin.compiler.is_some() || !cache.has_time() {
            return origin;
        }
        // make's command line overrides every file, also where its value was not kept.
        if let Some(variable) = self.trace.make_arguments.iter().find(|variable| variable.value.is_none()) {
            let place =
                Place { kind: PlaceKind::MakeArgument, file: None, line: None, name: Some(variable.name.clone()) };
            return Origin { place: Some(place), sure: true, ..origin };
        }
        let mut weak = None;
        for documents in self.groups(cache) {
            let mut best = match self.told_by_cmake(cache, &documents) {
                Some(told) => vec![told].into_iter(),
                None => self.best(cache, &documents).into_iter(),
            };
            let Some(first) = best.next() else { continue };
            let others: Vec<_> = best.map(|other| other.place).collect();
            let sure = first.is_solid && others.is_empty();
            let found =
                Origin { place: Some(first.place), sure, others, site: first.site, line: first.line, ..origin.clone() };
            if first.is_solid {
                return found;
            }
            weak.get_or_insert(found);
        }
        // A variable that holds more than the command had is named, but its value was not kept.
        let named =
            self.trace.environment.first().map(|variable| (PlaceKind::Environment, Some(variable.name.clone()), false));
        let is_typed = origin.wrapper.is_none()
            && self.context.tools.is_empty()
            && self.context.script.is_none()
            && !self.context.flags.is_empty();
        weak.unwrap_or_else(|| match named.or(is_typed.then_some((PlaceKind::CommandLine, None, true))) {
            Some((kind, name, sure)) => {
                Origin { place: Some(Place { kind, file: None, line: None, name }), sure, ..origin }
            }
            None => origin,
        })
    }
}
