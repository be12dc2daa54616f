//! What is printed for one record.

use crate::journal::record::Offer;
use crate::journal::{Outcome, Record};
use crate::link::runtime::is_start_file;
use crate::text::{Word, listed, raw};

impl Record {
    /// Whether the user is told at once, and not only in the summary. Under `ldmend run` a failure's cause is said
    /// once, at the end, where it has not scrolled away.
    pub fn is_urgent(&self) -> bool {
        match self.outcome {
            _ if self.probe => false,
            Outcome::Mended => self.findings.iter().any(|finding| finding.action.changes_output()),
            Outcome::Refused | Outcome::Diagnosed => std::env::var_os(takeover::vars::TRACE).is_none(),
            _ => true,
        }
    }

    /// What is printed for it, without the `ldmend: ` in front of each line.
    pub fn lines(&self) -> Vec<String> {
        let offers = self.offers.iter().map(Offer::line);
        self.causes().into_iter().chain(offers).map(|line| format!("{}: {line}", self.output)).collect()
    }

    /// What was done, or why not.
    pub fn causes(&self) -> Vec<String> {
        let mut lines = match (self.outcome, &self.refusal) {
            (_, Some(refusal)) => vec![self.with_origin(&refusal.why, &refusal.subject)],
            (Outcome::Mended, _) => return vec![self.notice()],
            (Outcome::WouldMend, _) => return vec![format!("dry run, nothing was changed: {}", self.notice())],
            (Outcome::LeftAlone, _) => {
                return self.findings.iter().take(1).map(|finding| finding.problem.clone()).collect();
            }
            _ => Vec::new(),
        };
        lines.extend(self.diagnoses.iter().map(|diagnosis| self.with_origin(&diagnosis.text, &diagnosis.subject)));
        if let Some(last) = lines.last_mut()
            && self.findings.is_empty()
        {
            last.extend(self.notes.iter().map(|note| format!(" ({note})")));
        }
        lines
    }

    /// A library or flag that the user never wrote is told with who did.
    fn with_origin(&self, text: &str, subject: &Word) -> String {
        let trace = self.context.iter().flat_map(|context| &context.traces).find(|trace| trace.subject == *subject);
        // The compiler also names its temporary objects, and spells the user's options anew.
        let may_be_compilers = raw(subject).starts_with(b"lib") || is_start_file(raw(subject));
        let compiler = if may_be_compilers { trace.and_then(|trace| trace.compiler.as_ref()) } else { None };
        match trace.and_then(|trace| trace.wrapper.as_ref()).or(compiler) {
            Some(adder) => format!("{text} ({adder} asks for it)"),
            None => text.into(),
        }
    }

    fn notice(&self) -> String {
        let (unused, others): (Vec<_>, Vec<_>) =
            self.findings.iter().partition(|finding| finding.action == crate::fault::Action::LeftOut);
        let mut parts: Vec<String> = others.iter().map(ToString::to_string).collect();
        match unused[..] {
            [] => {}
            [one] => parts.insert(0, one.to_string()),
            _ => parts.insert(
                0,
                format!("{}; left them out, as they are unused", listed(unused.iter().map(|finding| &finding.problem))),
            ),
        }
        let mut notice = parts.join("; ");
        if self.turns_dynamic {
            notice +=
                &format!(", so {} is now dynamic", crate::text::Shown(crate::text::file_name(self.output.0.as_ref())));
        }
        if !self.run_path.is_empty() {
            notice +=
                &format!(" (run path {})", self.run_path.iter().map(Word::to_string).collect::<Vec<_>>().join(":"));
        }
        self.notes.iter().fold(notice, |notice, note| format!("{notice}; {note}"))
    }
}

impl Offer {
    pub fn line(&self) -> String {
        format!("to {}, give ldmend {}", self.text, self.options)
    }
}
