//! Tries one seed on real tools, and judges what ldmend did.

use crate::damage::Damage;
use crate::expectation::{Expectation, Rule};
use crate::graph::Ids;
use crate::install;
use crate::line::Line;
use crate::mistake::Mistake;
use crate::objects::Objects;
use crate::site::{ELSEWHERE, OUTPUT, STALE_FOLDER, Site};
use crate::spelling::{Spelled, spell};
use goblin::elf::Elf;
use std::fs;
use std::process::Output;

/// What mends the broken lines.
pub enum Subject {
    /// The path of an ldmend.
    Ldmend(String),
    /// A command that is run in the place of the broken one, to show that the oracle can fail.
    Naive(Vec<String>),
}

#[derive(Debug)]
pub enum Verdict {
    /// Mended, and the program does what the undamaged one does.
    Right(Option<Rule>),
    /// The link works as it is, and came out the same.
    Identical,
    Refused {
        rule: Option<Rule>,
        reason: String,
    },
    /// The program behaves differently, or a working link changed.
    Wrong(String),
    OverShared(String),
    /// A silent mend, or a failure that is not a proper refusal.
    Misreported(String),
    /// The toolchain cannot make a working program of the undamaged line.
    Skipped(String),
}

#[derive(PartialEq)]
struct Linked {
    said: Output,
    file: Option<Vec<u8>>,
}

impl Linked {
    fn word_from_ldmend(&self) -> Option<String> {
        let stderr = String::from_utf8_lossy(&self.said.stderr);
        // A line that ends in a colon is only a heading.
        stderr.lines().find(|line| line.starts_with("ldmend") && !line.ends_with(':')).map(String::from)
    }
}

/// A line that works with every archive present, and what its program does.
pub struct Trial<'a> {
    site: &'a Site,
    objects: &'a Objects,
    line: &'a Line,
    spelled: Spelled,
    intact: Linked,
    behaviour: String,
    pub used: Ids,
}

impl<'a> Trial<'a> {
    pub fn prepare(site: &'a Site, objects: &'a Objects, line: &'a Line) -> Result<Self, String> {
        site.shell.remark(|| format!("{line:?}"));
        let spelled = spell(&site.graph, line, &site.root, objects.of_program(line), None);
        write_files(site, &spelled);
        site.shell.remark(|| "The oracle: nothing is broken.".into());
        let intact = link(site, &spelled.command);
        if !intact.said.status.success() {
            return Err(first_line(&intact.said.stderr));
        }
        if intact.file.as_deref().is_some_and(has_short_common_block) {
            return Err("the linker keeps the smaller size of a COMMON block".into());
        }
        let behaviour = run_program(site, OUTPUT, &[])?;
        site.shell.remove("out/oracle");
        site.shell.hard_link(OUTPUT, "out/oracle");
        let used = behaviour
            .lines()
            .filter_map(|line| line.strip_prefix("constructed ")?.split_once(','))
            .map(|(id, _)| id.parse().expect("a library's number"))
            .collect();
        Ok(Self { site, objects, line, spelled, intact, behaviour, used })
    }

    pub fn judge_intact(&self, subject: &Subject) -> Verdict {
        self.site.shell.remark(|| "Under ldmend, with nothing broken.".into());
        write_files(self.site, &self.spelled);
        compare_working(&self.intact, &self.link_under(subject, &self.spelled.command))
    }

    /// Leaves the damage in place.
    pub fn judge_damaged(&self, subject: &Subject, damage: &Damage) -> Verdict {
        let (site, command) = (self.site, &self.spelled.command);
        site.shell.remark(|| format!("{damage:?}, of which the program uses {:?}", &self.used & &damage.lost()));
        damage.inflict(site);
        let bare = (!damage.is_surely_fatal()).then(|| link(site, command));
        let under = self.link_under(subject, command);
        if let Some(bare) = bare.as_ref().filter(|bare| bare.said.status.success()) {
            return compare_working(bare, &under);
        }
        let expectation = Expectation::new(&site.graph, self.line, &self.used, damage.lost());
        let rule = expectation.broken_rule();
        let judge_mend =
            |mended: &Linked| self.judge_mend(mended, rule, |program| expectation.needless_sharing(program));
        if under.said.status.success() {
            return judge_mend(&under);
        }
        // This counts as a refusal, but its offer must give the right program.
        if rule == Some(Rule::ConstructorMayRunTooEarly) {
            let allowed = [&["env".into(), "LDMEND_ALLOW=constructor-order".into()], &command[..]].concat();
            let taken = self.link_under(subject, &allowed);
            if taken.said.status.success()
                && let verdict @ (Verdict::Wrong(_) | Verdict::OverShared(_)) = judge_mend(&taken)
            {
                return verdict;
            }
        }
        judge_refusal(&bare.unwrap_or_else(|| link(site, command)), &under, rule)
    }

    /// Leaves the mistake in place.
    pub fn judge_mistaken(&self, subject: &Subject, mistake: &Mistake) -> Verdict {
        let site = self.site;
        site.shell.remark(|| format!("{mistake:?}"));
        let spelled = spell(&site.graph, self.line, &site.root, self.objects.of_program(self.line), Some(mistake));
        write_files(site, &spelled);
        mistake.inflict(site, self.objects);
        let command = [vec!["env".into()], mistake.variables(site), spelled.command].concat();
        let bare = link(site, &command);
        let under = self.link_under(subject, &command);
        if bare.said.status.success() {
            return compare_working(&bare, &under);
        }
        match mistake.rule() {
            rule if !under.said.status.success() => judge_refusal(&bare, &under, rule),
            Some(Rule::ForgottenFile) => Verdict::Wrong("a library stood in for the user's own file".into()),
            rule => self.judge_mend(&under, rule, |program| {
                (self.line.linkage.is_static() && program.interpreter.is_some())
                    .then(|| "it could have stayed fully static".into())
            }),
        }
    }

    fn judge_mend(
        &self,
        mended: &Linked,
        rule: Option<Rule>,
        needless_sharing: impl Fn(&Elf) -> Option<String>,
    ) -> Verdict {
        let Some(Ok(program)) = mended.file.as_deref().map(Elf::parse) else {
            return Verdict::Wrong("the link succeeded and left no program".into());
        };
        if let Some(difference) = self.difference(OUTPUT, &[]).or_else(|| self.difference_once_installed(&program)) {
            let excuse = rule.map(|rule| format!(" (it breaks the rule {rule:?})"));
            Verdict::Wrong(difference + &excuse.unwrap_or_default())
        } else if let Some(sharing) = needless_sharing(&program) {
            Verdict::OverShared(sharing)
        } else if mended.word_from_ldmend().is_none() {
            Verdict::Misreported("the mend was silent".into())
        } else {
            Verdict::Right(rule)
        }
    }

    fn difference(&self, program: &str, variables: &[String]) -> Option<String> {
        match run_program(self.site, program, variables) {
            Ok(behaviour) => first_difference(&self.behaviour, &behaviour),
            Err(failure) => Some(failure),
        }
    }

    /// A static program loses nothing by being installed, and heeds no module that is loaded.
    fn difference_once_installed(&self, program: &Elf) -> Option<String> {
        if !self.line.linkage.is_static() || program.interpreter.is_none() {
            return None;
        }
        let installed = install::without_entries(self.site, program, &self.spelled.run_path);
        let module = format!("LD_LIBRARY_PATH={}/{STALE_FOLDER}", self.site.root);
        Some(format!("once installed, and with a module loaded, {}", self.difference(installed, &[module])?))
    }

    fn link_under(&self, subject: &Subject, command: &[String]) -> Linked {
        let root = &self.site.root;
        let program = match subject {
            Subject::Ldmend(program) => program,
            Subject::Naive(instead) => return link(self.site, instead),
        };
        let mut words =
            vec!["env".into(), format!("XDG_STATE_HOME={root}/state"), format!("XDG_CACHE_HOME={root}/cache")];
        // The command's variables are ldmend's too.
        let start = command.iter().position(|word| word != "env" && !word.contains('=')).expect("a driver");
        words.extend(command[..start].iter().skip(1).cloned());
        words.extend(["timeout", "120", program, "run", "--"].map(String::from));
        link(self.site, &[&words[..], &command[start..]].concat())
    }
}

/// Such a program writes past the block, and what that hits is chance. mold 1.10 makes one even of an unbroken line.
fn has_short_common_block(program: &[u8]) -> bool {
    let elf = Elf::parse(program).expect("a linker's output");
    elf.syms.iter().any(|symbol| {
        let name = elf.strtab.get_at(symbol.st_name).unwrap_or_default();
        name.starts_with("gen") && name.ends_with("_block") && symbol.st_size == size_of::<u32>() as u64
    })
}

fn write_files(site: &Site, spelled: &Spelled) {
    for (name, text) in &spelled.files {
        site.shell.write(name, text);
    }
}

fn link(site: &Site, command: &[String]) -> Linked {
    site.shell.remove(OUTPUT);
    let said = site.shell.run(command);
    Linked { said, file: fs::read(site.shell.path(OUTPUT)).ok() }
}

/// What the program prints, when run from another folder with only these variables.
fn run_program(site: &Site, program: &str, variables: &[String]) -> Result<String, String> {
    let start = ["env", "-i", "-C", ELSEWHERE].map(String::from);
    let ran = site.shell.run(&[&start, variables, &[format!("{}/{program}", site.root)]].concat());
    if ran.status.success() && ran.stderr.is_empty() {
        Ok(String::from_utf8_lossy(&ran.stdout).into())
    } else {
        Err(format!("the program ended with {}: {}", ran.status, first_line(&ran.stderr)))
    }
}

fn compare_working(bare: &Linked, under: &Linked) -> Verdict {
    if bare == under {
        Verdict::Identical
    } else if bare.said == under.said {
        Verdict::Wrong("a working link gave other bytes".into())
    } else {
        let Output { status, stderr, .. } = &under.said;
        Verdict::Wrong(format!("a working link gave other messages, and {status}: {}", first_line(stderr)))
    }
}

fn judge_refusal(bare: &Linked, refused: &Linked, rule: Option<Rule>) -> Verdict {
    if refused.said.status != bare.said.status {
        Verdict::Misreported(format!("{}, where the tool gives {}", refused.said.status, bare.said.status))
    } else if refused.file.is_some() && bare.file.is_none() {
        Verdict::Misreported("the link failed and left an output".into())
    } else if let Some(reason) = refused.word_from_ldmend() {
        Verdict::Refused { rule, reason }
    } else {
        Verdict::Misreported(format!("no word from ldmend after: {}", first_line(&refused.said.stderr)))
    }
}

fn first_difference(expected: &str, found: &str) -> Option<String> {
    let (mut expected, mut found) = (expected.lines(), found.lines());
    loop {
        match (expected.next(), found.next()) {
            (None, None) => return None,
            (expected, found) if expected == found => {}
            (expected, found) => {
                let [expected, found] = [expected, found].map(Option::unwrap_or_default);
                return Some(format!("it printed {found:?} for {expected:?}"));
            }
        }
    }
}

fn first_line(text: &[u8]) -> String {
    String::from_utf8_lossy(text).lines().next().unwrap_or_default().into()
}
