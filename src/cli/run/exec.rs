//! Becomes the command. `run` starts it this way so that the exec hooks see the first launch like any other.
//!
//! People type a command here as they would for a shell: with variables in front, or as one quoted line.

use crate::host::prefixes::is_command;
use crate::link::phrase::quoted;
use crate::step::inheritance;
use crate::text::{os, raw, say, shown};
use bstr::ByteSlice;
use std::ffi::{OsStr, OsString};
use std::io::ErrorKind;
use std::os::unix::process::CommandExt;
use std::process::ExitCode;
use takeover::sighting;

/// As a shell's.
const NOT_FOUND: u8 = 127;
const CANNOT_RUN: u8 = 126;

#[derive(clap::Args)]
pub struct Exec {
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

/// A file of that name is always what is meant.
fn assignment(word: &OsStr) -> Option<(&OsStr, &OsStr)> {
    let (name, value) = raw(word).split_once_str("=")?;
    let is_name = name.first().is_some_and(|first| !first.is_ascii_digit())
        && name.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_');
    (is_name && !is_command(word)).then_some((os(name), os(value)))
}

fn is_shell_line(word: &OsStr) -> bool {
    raw(word).iter().any(|byte| b" \t\n;&|".contains(byte)) && !is_command(word)
}

impl Exec {
    pub fn main(self) -> ExitCode {
        let (status, why) = self.exec();
        say(why);
        // That line is explanation enough.
        sighting::report();
        ExitCode::from(status)
    }

    /// Returns only if the command cannot be run.
    fn exec(&self) -> (u8, String) {
        let mut variables: Vec<_> = self.command.iter().map_while(|word| assignment(word)).collect();
        // 'CC=cc make' is a line, though it starts as a variable does.
        if variables.len() == self.command.len() && self.command.last().is_some_and(|word| is_shell_line(word)) {
            variables.pop();
        }
        let words: Vec<&OsStr> = match &self.command[variables.len()..] {
            [] => return (NOT_FOUND, format!("no command follows {}", quoted(&self.command[self.command.len() - 1]))),
            [line] if is_shell_line(line) => vec!["/bin/sh".as_ref(), "-c".as_ref(), line],
            words => words.iter().map(AsRef::as_ref).collect(),
        };
        let error = inheritance::command(words[0]).args(&words[1..]).envs(variables).exec();
        let why = format!("cannot run {}: {error}", shown(words[0]));
        match error.kind() {
            ErrorKind::NotFound if is_shell_line(words[0]) => {
                let rest: Vec<_> = words[1..].iter().map(quoted).collect();
                let line = quoted(&format!("{} {}", shown(words[0]), rest.join(" ")));
                (NOT_FOUND, format!("{why}. Quote a line for the shell as a whole: ldmend run -- {line}"))
            }
            ErrorKind::NotFound => (NOT_FOUND, why),
            _ => (CANNOT_RUN, why),
        }
    }
}
