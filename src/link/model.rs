//! A link as it would be after some repairs: where a library would be added, and what it is with stand-ins.

use super::resolution::Role;
use super::runtime::is_start_file;
use super::search::Leaf;
use super::{Input, InputId, Link};
use crate::command::linker::{Meaning, State};
use crate::host::disk::FileRef;
use crate::host::linker::Family;
use crate::text::raw;

/// A place between two words of the line.
pub struct Position {
    pub word: usize,
    pub state: State,
}

impl Link {
    /// Where a user's next `-lNAME` would arrive: after their last input, and before what the compiler adds.
    pub fn end_of_libraries(&self) -> Position {
        let items = &self.line.items;
        let last = self.inputs.iter().rfind(|input| !self.is_toolchains(input)).or(self.inputs.first());
        let Some(last) = last else { return Position { word: self.line.words.len(), state: State::default() } };
        let closes = |meaning| {
            use Meaning::*;
            matches!(
                meaning,
                WholeArchive(false) | ArchivesOnly(false) | LazyObjects(false) | Group(false) | PopState | Format
            )
        };
        let last =
            items[last.item + 1..].iter().take_while(|item| closes(item.meaning)).last().unwrap_or(&items[last.item]);
        let archives_only = last.state.archives_only || self.is_static();
        Position { word: last.words.end, state: State { archives_only, ..last.state } }
    }

    /// Whether an input is a start file, or one of the C library's or the compiler's.
    pub fn is_toolchains(&self, input: &Input) -> bool {
        let name = input.name.stem();
        is_start_file(raw(&name))
            || ["libgcc_s", "libgcc_eh"].iter().any(|own| name == *own)
            || input.file.is_some_and(|file| self.is_runtime(file))
    }

    /// Whether the linker cannot find an input either. That takes all its folders to be known: mold and lld have none
    /// of their own, GNU ld is asked for its, and gold's are built in.
    pub fn is_certainly_missing(&self, input: &Input) -> bool {
        if input.file.is_some() {
            return false;
        }
        let is_plain = !self.scripts.iter().any(|(item, _)| *item == input.item) && !self.line.has(Meaning::Script);
        let only_asks = self
            .line
            .words
            .iter()
            .any(|word| ["--version", "-v", "-V", "--help", "--noinhibit-exec"].iter().any(|it| word == it));
        is_plain
            && !only_asks
            && !self.line.has(Meaning::Reads)
            && Family::of(self.search.linker().unwrap_or("".as_ref())).is_some()
    }

    /// The same link, with other files for some inputs. Each says whether a shared library was asked for.
    pub fn with_stand_ins(&self, stand_ins: impl Iterator<Item = (InputId, FileRef, bool)>) -> Link {
        let (mut stand_ins, mut inputs) = (stand_ins.peekable(), Vec::with_capacity(self.inputs.len()));
        for (index, input) in self.inputs.iter().enumerate() {
            let Some((_, file, for_shared)) = stand_ins.next_if(|(id, ..)| *id == InputId(index)) else {
                inputs.push(Input { item: input.item, leaf: input.leaf.clone(), stand_in: None });
                continue;
            };
            let archives_only = input.state.archives_only && file.name().ends_with(b".a");
            for leaf in self.search.leaves_of(file, State { archives_only, ..input.state }, input.item) {
                let role = self.role_of(&leaf, for_shared);
                inputs.push(Input { item: input.item, leaf, stand_in: Some(role) });
            }
        }
        self.with_inputs(inputs)
    }

    fn role_of(&self, stand_in: &Leaf, for_shared: bool) -> Role {
        match stand_in.file {
            Some(file) if file.is_shared() && !for_shared && self.family_member(file).is_some() => Role::ForFineArchive,
            Some(file) if file.is_shared() && !for_shared => Role::ForArchive,
            _ => Role::Itself,
        }
    }
}
