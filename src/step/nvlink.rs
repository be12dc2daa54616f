//! nvlink. Later versions put up with most stubs, so it always has a run of its own first.

use super::mend::{Adapter, Failure, Proposal};
use super::nested::Trial;
use super::run::{self, inherited_file};
use super::{Next, Step};
use crate::command::edited;
use crate::command::nvlink::{self, Meaning};
use crate::fault::Reason;
use crate::fault::files::nvlink::DeviceLink;
use crate::fault::whole::device_code;
use crate::format::archive;
use crate::format::elf;
use crate::journal::Record;
use crate::repair::rounds::Rounds;

use crate::fault::Verdict;
use std::io;
use takeover::vars;

pub fn take(step: &Step) -> Next {
    let line = nvlink::Line::parse(step.arguments().to_vec());
    let verdict = if step.settings.allows(crate::fault::files::stub::NAME) {
        crate::fault::files::nvlink::plan(&line)
    } else {
        Verdict::NotMine
    };
    let Ok(first) = step.command(step.arguments()).and_then(run::held_as_given) else { return Next::CarryOn };
    // nvlink's own output is a temporary file. The user knows the step by nvcc's.
    let above = crate::host::process::ancestors().take(4).find(|process| {
        process
            .argv
            .first()
            .is_some_and(|name| takeover::tool::Tool::named(crate::text::raw(name)) == takeover::tool::Tool::Nvcc)
    });
    let named = above
        .map(|nvcc| nvcc.argv.windows(2).rfind(|pair| pair[0] == "-o").map_or("a.out".into(), |pair| pair[1].clone()));
    let own = line.values(Meaning::Output).next_back().map(Into::into);
    let record = step.record(named.or(own).unwrap_or_default().as_ref());
    let first = Trial::of(first);
    let mut nvlink = Nvlink { step, first: &first, record, verdict, has_spoiled_the_output: false };
    let next = step.mend(&first, &mut nvlink);
    if nvlink.has_spoiled_the_output { Next::CarryOn } else { next }
}

struct Nvlink<'a> {
    step: &'a Step,
    first: &'a Trial,
    record: Record,
    verdict: Verdict<DeviceLink>,
    /// A second run has failed after a first that did not, so nvlink must run once more.
    has_spoiled_the_output: bool,
}

impl Adapter for Nvlink<'_> {
    fn propose(&mut self, failure: Option<&Failure>) -> Option<Proposal> {
        let (first, mut record) = (&self.first.run, self.record.clone());
        match &self.verdict {
            _ if failure.is_some() || first.overflowed => None,
            Verdict::Mend(link) if !first.status.success() || !first.was_silent() || link.loses_device_code => {
                record.add(&link.plan, self.step.arguments());
                Some(Proposal::Mend(record))
            }
            Verdict::Refuse(refusal) if !first.status.success() => {
                Some(Proposal::Stop(self.step.with_refusal(record, refusal.clone(), None)))
            }
            Verdict::NotMine if first.status.code().is_some_and(|code| code != 0) => {
                let fault = device_code::fault(&nvlink::Line::parse(self.step.arguments().to_vec()));
                Some(Proposal::Stop(self.step.explained(record, &Rounds::default(), &[&fault], None)))
            }
            _ => None,
        }
    }

    fn run_again(&mut self, record: &mut Record) -> Result<Trial, Failure> {
        let (first, Verdict::Mend(link)) = (&self.first.run, &self.verdict) else {
            unreachable!("a mend was proposed")
        };
        let second = link_again(self.step, link).map_err(Failure::cannot_rerun)?;
        if first.status == second.status && first.said_the_same_as(&second) && !link.loses_device_code {
            log::debug!("the stubs make no difference to nvlink");
            record.findings.clear();
        } else if !second.status.success() {
            self.has_spoiled_the_output = first.status.success();
            return Err(Failure::new(
                Reason::StillFails,
                format_args!("nvlink then fails with: {}", second.complaint()),
            ));
        }
        Ok(Trial::of(second))
    }
}

fn link_again(step: &Step, link: &DeviceLink) -> io::Result<run::Run> {
    let harmless = inherited_file(&archive::of_one_object(b"empty.o", &elf::empty_object()))?;
    let redirects: Vec<_> =
        link.hidden.iter().map(|file| format!("{}:{}:{harmless}", file.device, file.inode)).collect();
    let mut command = step.command(&edited(step.arguments(), &link.plan.edits))?;
    command.env(vars::REDIRECT, redirects.join(","));
    run::held(command)
}
