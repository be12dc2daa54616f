//! One file for each kind of fault: how to see it, say it, repair it, and fix it for good.
//!
//! A kind reads and returns a [`Fault`]. It runs no tool and prints nothing. [`kinds`] has the row of each.

pub mod consent;
pub mod files;
pub mod fix;
pub mod kinds;
pub mod loading;
pub mod plan;
pub mod reason;
pub mod stages;
pub mod swap;
pub mod symbols;
pub mod whole;
pub mod words;

pub use consent::{Allow, Consent};
pub use fix::Fix;
pub use kinds::KindName;
pub use plan::{Action, Attachment, Diagnosis, Finding, Plan, Refusal, Verdict};
pub use reason::Reason;
pub use swap::StandIn;

use crate::command::Edit;
use crate::host::disk::FileRef;
use crate::link::{InputId, phrase};
use crate::text::Word;
use std::ffi::{OsStr, OsString};

#[derive(Clone)]
pub struct Fault {
    /// Filled in from the kind's row.
    pub kind: KindName,
    /// The library, as `libfoo`, or the flag or symbol. It holds no generated name, so it is the same in each build.
    pub subject: Word,
    /// What is wrong, in a few words, for the notice of a mend.
    pub problem: String,
    /// The cause and what to do, for when it is not mended.
    pub explanation: String,
    pub repair: Repair,
    pub certainty: Certainty,
    /// The repair drops a library. If symbols are then undefined, this fault is their cause.
    pub drops_a_library: bool,
}

#[derive(Clone)]
pub enum Repair {
    Sure(Vec<Change>),
    /// The likeliest last.
    Offered(Vec<Choice>),
    Refused(Reason),
    None,
}

/// A repair that waits for the user's word.
#[derive(Clone)]
pub struct Choice {
    /// What would be done, to follow "to": `link /opt/lib/libfoo.so`.
    pub text: String,
    pub consent: Consent,
    pub changes: Vec<Change>,
}

#[derive(Clone)]
pub enum Change {
    /// Other words on the line. `blamed` are the old ones, as the journal is to have them.
    Edit { edits: Vec<Edit>, action: Action, blamed: Vec<Word>, fix: Vec<Fix> },
    /// Another file for an input, or the same one with what it needs to be loaded.
    Substitute { input: InputId, with: StandIn },
    /// A library after the user's last one.
    Add { library: FileRef },
    /// The linker reads this in place of an input, whose own file stays as it is.
    Copy { input: InputId, content: std::rc::Rc<[u8]>, fix: Vec<Fix> },
}

/// How sure it is that a fault breaks the link.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    Sure,
    /// It would account for symbols that are undefined.
    Likely,
    /// The linker may have got past it. It is told only if nothing else is seen to be wrong.
    Possible,
}

impl Fault {
    pub fn explained(subject: impl AsRef<OsStr>, explanation: String) -> Fault {
        Fault {
            kind: KindName(""),
            subject: Word::new(subject),
            problem: String::new(),
            explanation,
            repair: Repair::None,
            certainty: Certainty::Sure,
            drops_a_library: false,
        }
    }

    /// A fault whose explanation is its problem, and then what the user can do about it.
    pub fn new(subject: impl AsRef<OsStr>, problem: String, cure: impl std::fmt::Display) -> Fault {
        Fault { problem: problem.clone(), ..Fault::explained(subject, format!("{problem}. {cure}")) }
    }

    pub fn repaired_by(self, change: Change) -> Fault {
        Fault { repair: Repair::Sure(vec![change]), ..self }
    }

    pub fn offering(self, choices: Vec<Choice>) -> Fault {
        if choices.is_empty() { self } else { Fault { repair: Repair::Offered(choices), ..self } }
    }

    pub fn refused(self, reason: Reason) -> Fault {
        Fault { repair: Repair::Refused(reason), ..self }
    }

    pub fn doubted_if(self, in_doubt: bool) -> Fault {
        Fault { certainty: if in_doubt { Certainty::Possible } else { self.certainty }, ..self }
    }

    pub fn diagnosis(&self) -> Diagnosis {
        Diagnosis { kind: self.kind.0.into(), subject: self.subject.clone(), text: self.explanation.clone() }
    }
}

impl Change {
    /// Words that were mistyped, and those that were meant.
    pub fn retyping(edits: Vec<Edit>, typed: &[OsString], meant: &[OsString]) -> Change {
        let (blamed, to) = (Word::all(typed), Word::all(meant));
        let action = if to.is_empty() { Action::Removed } else { Action::Retyped { to: to.clone() } };
        Change::Edit { edits, action, fix: vec![Fix::Replace { words: blamed.clone(), with: to }], blamed }
    }

    /// The same, for words that stand together on the line.
    pub fn replacing(line: &[OsString], words: std::ops::Range<usize>, meant: &[OsString]) -> Change {
        Change::retyping(vec![Edit::replace(words.clone(), meant)], &line[words], meant)
    }

    /// A flag of the linker's, added at the end of its line.
    pub fn passing(line: &[OsString], flag: &str) -> Change {
        Change::Edit {
            edits: vec![Edit::insert(line.len(), [flag])],
            action: Action::Passed { words: Word::all([flag]) },
            blamed: Vec::new(),
            fix: vec![Fix::Append { words: Word::all([format!("-Wl,{flag}")]) }],
        }
    }
}

impl Choice {
    /// The choice that `--use=FILE` takes.
    pub fn using(library: FileRef, change: Change) -> Choice {
        let path = phrase::absolute(&library.path);
        Choice {
            text: format!("link {}", crate::text::shown(&path)),
            consent: Consent::using(path),
            changes: vec![change],
        }
    }

    /// The subject of the finding that it would make, where that is not the fault's own.
    pub fn subject(&self) -> Option<Word> {
        let Change::Add { library } = self.changes.last()? else { return None };
        Some(Word::new(crate::link::search::stem(library.name())))
    }

    pub fn adding(library: FileRef) -> Choice {
        Choice::using(library, Change::Add { library })
    }
}
