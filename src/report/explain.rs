//! For a cause, where its words came from and what to change there.

use super::advice::advice;
use super::fix::{self, Edit, shell_line};
use super::origin::configure::Configured;
use super::origin::document::DocumentCache;
use super::origin::{Origin, Question, cmake};
use super::project::Project;
use super::target::{self, Placement};
use super::{Cause, Remedy, terms};
use crate::fault::{Action, Finding, Fix};
use crate::journal::Outcome;
use crate::journal::context::{Context, Place, PlaceKind, Role, Trace};
use crate::text::{Shown, Word, os};
use std::collections::HashSet;
use std::path::PathBuf;

/// One way that a cause's words reached a step.
pub struct Sample {
    /// `None` for a refusal or a diagnosis.
    pub finding: Option<Finding>,
    pub traces: Vec<Trace>,
    pub context: Context,
    pub folder: PathBuf,
    pub output: PathBuf,
    /// What all the findings of the step add to its line.
    pub appended: Vec<Word>,
    pub probe: bool,
    /// When the last such step ran.
    pub time: u64,
}

impl Sample {
    fn is_idle(&self) -> bool {
        self.finding.as_ref().is_some_and(|finding| finding.action == Action::LeftOut)
    }
}

fn key(origin: &Origin) -> (Vec<Word>, Option<Word>, Option<Place>) {
    (origin.words.clone(), origin.wrapper.clone(), origin.place.clone())
}

fn push_new<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}

impl Remedy {
    fn add_edit(&mut self, new: Edit) {
        let is_same = |old: &Edit| {
            (&old.place, &old.remove, &old.insert, &old.verbatim)
                == (&new.place, &new.remove, &new.insert, &new.verbatim)
        };
        if !self.edits.iter().any(is_same) {
            self.edits.push(new);
        }
    }

    fn add(&mut self, placement: Placement) {
        match placement {
            Placement::Edits(edits) if edits.is_empty() => self.is_made = true,
            Placement::Edits(edits) => edits.into_iter().for_each(|edit| self.add_edit(edit)),
            Placement::Command(line) => push_new(&mut self.commands, Word::new(os(&line))),
            Placement::ByHand(text) => push_new(&mut self.by_hand, text),
        }
    }
}

/// Fills in a cause's origins and fix.
pub fn explain(cause: &mut Cause, samples: &[Sample], project: &Project, cache: &mut DocumentCache) {
    let Cause { origins, fix: remedy, outcome, probes, .. } = cause;
    let mut answers = Vec::new();
    for sample in samples {
        for trace in &sample.traces {
            let question = Question { trace, context: &sample.context, folder: &sample.folder, output: &sample.output };
            answers.push((sample, trace, question.answer(cache, sample.time)));
        }
    }
    // One step may have no use for a library that another needs from the same line.
    let needed: HashSet<_> = answers.iter().filter(|(sample, ..)| !sample.is_idle()).map(|it| key(&it.2)).collect();
    let placed: HashSet<_> = answers.iter().filter(|it| it.2.place.is_some()).map(|it| it.2.words.clone()).collect();
    let (has_fix, has_probes) = (*outcome != Outcome::LeftAlone, *probes > 0);
    for (sample, trace, origin) in answers {
        // A probe's own files are gone, so it adds nothing to what a real step showed.
        if sample.probe && origin.place.is_none() && origin.wrapper.is_none() && placed.contains(&origin.words) {
            continue;
        }
        if let Some(finding) = &sample.finding
            && has_fix
            && !(sample.is_idle() && needed.contains(&key(&origin)))
            && terms::for_switch(sample, cache).is_none()
            && let Some(mut edit) = fix::edit(finding, trace, &sample.context, &origin)
        {
            if let (None, Some(Place { kind: PlaceKind::File, file: Some(file), .. })) = (&edit.hindrance, &edit.place)
            {
                let document = cache.document(file.0.as_ref(), Default::default());
                edit.hindrance = document.and_then(|document| project.disowns(&document, sample, cache));
            }
            if !origin.others.is_empty()
                && let (Some(why), Some(line)) = (&mut edit.hindrance, cmake::how_to_ask(cache, &sample.folder))
            {
                *why = format!("{why}. To have CMake tell, run {}, and then ldmend fix again", Shown(&line));
            }
            if finding.action == Action::Silenced && trace.wrapper.is_some() && has_probes {
                edit.hindrance.get_or_insert("the build's tests of other flags would then pass wrongly".into());
            }
            if let Some(line) = terms::after_editing_a_template(&edit, sample, cache) {
                remedy.add(Placement::Command(line));
            }
            let moved = target::move_flags(&mut edit, sample, cache);
            remedy.add_edit(terms::in_wrappers_variable(&edit).unwrap_or(edit));
            moved.into_iter().for_each(|edit| remedy.add_edit(edit));
        }
        match origins.iter_mut().find(|known| key(known) == key(&origin)) {
            Some(known) if origin.sure => *known = origin,
            Some(_) => {}
            None => origins.push(origin),
        }
    }
    if has_fix {
        complete(remedy, samples, project, cache);
    }
}

/// Adds the parts of the fix that replace no word.
fn complete(remedy: &mut Remedy, samples: &[Sample], project: &Project, cache: &mut DocumentCache) {
    let is_needed = samples.iter().any(|sample| !sample.is_idle());
    let has_real_step = samples.iter().any(|sample| !sample.probe);
    for sample in samples.iter().filter(|sample| !(is_needed && sample.is_idle())) {
        let Some(finding) = &sample.finding else { continue };
        for placement in terms::for_switch(sample, cache).unwrap_or_default() {
            remedy.add(placement);
        }
        for fix in &finding.fix {
            match fix {
                Fix::Run { command } => remedy.add(Placement::Command(shell_line(command))),
                Fix::Load { module, .. } => remedy.add(Placement::Command(shell_line(&[
                    Word::new("module"),
                    Word::new("load"),
                    module.clone(),
                ]))),
                Fix::Append { .. }
                    if sample.appended.is_empty() || sample.probe && has_real_step && !sample.is_configures() => {}
                Fix::Append { .. } if samples.iter().any(|test| test.carries_to(sample, cache)) => {}
                Fix::Append { .. } => {
                    remedy.add(target::place(sample, project, cache));
                    terms::for_next_configure(sample, cache).into_iter().for_each(|line| remedy.add(line));
                }
                _ => {}
            }
        }
        let advice = advice(finding, sample);
        if !advice.is_empty() {
            push_new(&mut remedy.advice, advice);
        }
    }
}

impl Sample {
    pub fn is_configures(&self) -> bool {
        self.context.tools.first().is_some_and(|tool| tool.name == "configure")
    }

    /// Whether this is a test of configure, whose `LIBS` then gives a step of that build all that it lacked.
    fn carries_to(&self, step: &Sample, cache: &mut DocumentCache) -> bool {
        self.is_configures()
            && !step.probe
            && step.appended.iter().all(|word| self.appended.contains(word))
            && Configured::above(cache, &step.folder).is_some_and(|configured| configured.top() == self.folder)
    }
}

/// A wrapper is shared, so an idle library stays in it if another cause's fix takes `-static` away in any case.
pub fn spare_wrappers(causes: &mut [Cause]) {
    let switches = |cause: &Cause| {
        let origins = cause.origins.iter().filter(|origin| origin.role == Role::Switch);
        origins.map(|origin| (origin.place.clone(), origin.words.clone())).collect::<Vec<_>>()
    };
    let dynamic = causes.iter().filter(|cause| cause.events.iter().any(|event| event.turns_dynamic));
    let removed: HashSet<_> = dynamic.flat_map(switches).collect();
    for cause in causes.iter_mut().filter(|cause| !cause.fix.edits.is_empty()) {
        let is_idle = cause.events.iter().all(|event| event.action == Some(Action::LeftOut));
        let is_wrappers = cause.origins.iter().all(|origin| origin.role == Role::Switch || origin.wrapper.is_some());
        let own = switches(cause);
        if is_idle && is_wrappers && !own.is_empty() && own.iter().all(|it| removed.contains(it)) {
            let advice = vec!["Nothing more: once -static is gone, the shared library is found.".into()];
            cause.fix = Remedy { advice, is_made: true, ..Remedy::default() };
        }
    }
}
