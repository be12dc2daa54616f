//! `ldmend fix`: the permanent fixes as a patch, or written.

use super::page;
use super::report::journal_folder;
use crate::report::Report;
use crate::report::patch::Patch;
use crate::report::scope::{self, Scope};
use crate::report::summary::counted;
use crate::text::{Shown, say, shown};
use anyhow::Context;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Fix {
    /// Write the files, remove what must be built again, and print the shell lines that are left: eval "$(ldmend fix --apply)"
    #[arg(long)]
    apply: bool,
    /// The journal's folder [default: $LDMEND_JOURNAL, or ldmend in the XDG state folder]
    #[arg(long, value_name = "DIR")]
    journal: Option<PathBuf>,
}

impl Fix {
    pub fn main(self) -> anyhow::Result<ExitCode> {
        let journal = journal_folder(self.journal.clone())?;
        let selection = match scope::select(&journal, Scope::Project) {
            Err(error) if error.kind() == ErrorKind::NotFound && self.journal.is_none() => Default::default(),
            read => read.with_context(|| format!("cannot read the journal in {}", shown(&journal)))?,
        };
        scope::gap_lines(&selection.gaps).iter().for_each(say);
        let report = selection.gatherer.finish(selection.gaps, true);
        let (patch, here) = (Patch::of(&report)?, std::env::current_dir()?);
        if self.apply { apply(&patch, &here) } else { print(&patch, &here) }?;
        patch.by_hand.iter().for_each(say);
        tell_the_rest(&report, &patch);
        Ok(ExitCode::SUCCESS)
    }
}

fn print(patch: &Patch, here: &Path) -> anyhow::Result<()> {
    let base = patch.base(here);
    page::print(&patch.files.iter().flat_map(|change| change.diff(base)).collect::<Vec<_>>())?;
    if base != here {
        say(format_args!("apply the patch in {}", shown(base)));
    }
    patch.commands.iter().for_each(|line| say(format_args!("run: {}", Shown(line))));
    Ok(())
}

fn apply(patch: &Patch, here: &Path) -> anyhow::Result<()> {
    for change in &patch.files {
        change.write()?;
        say(format_args!("changed {}", shown(change.file.strip_prefix(here).unwrap_or(&change.file))));
    }
    for file in &patch.stale {
        std::fs::remove_file(file).with_context(|| format!("cannot remove {}", shown(file)))?;
        say(format_args!("removed {}, to be built again", shown(file.strip_prefix(here).unwrap_or(file))));
    }
    Ok(page::print(&patch.commands.iter().flat_map(|line| [line, &b"\n"[..]].concat()).collect::<Vec<_>>())?)
}

fn tell_the_rest(report: &Report, patch: &Patch) {
    if report.builds == 0 {
        return say("no mend stands for this project. Run its build under `ldmend run` first");
    }
    let unmended = report.causes.iter().filter(|cause| cause.is_failure()).count();
    if unmended > 0 {
        say(format_args!(
            "{} had no mend, so there is no fix to write; see `ldmend report`",
            counted(unmended, "fault")
        ));
    } else if patch.files.is_empty() && patch.commands.is_empty() && patch.by_hand.is_empty() {
        say("there is nothing to fix");
    }
    if report.search_cut_short {
        say("the search of the build files reached its limit, so some fixes may be missing");
    }
    if patch.commands.iter().any(|line| line.starts_with(b"cmake -D")) {
        say("give that -D to each later run of cmake too: some projects search again, and overwrite their cache");
    }
    if report.leave.reinstall {
        say("pip keeps the wheels that it built: install again with --upgrade --force-reinstall --no-cache-dir");
    }
}
