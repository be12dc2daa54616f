//! The command line: a file for each subcommand.

mod check;
mod env;
mod fix;
mod install;
mod library;
mod page;
mod report;
mod run;
mod shell;
pub mod shim;
mod trust;

use crate::text::{raw, say};
use clap::{CommandFactory, Parser, Subcommand};
use std::ffi::{OsStr, OsString};
use std::os::unix::process::CommandExt;
use std::process::ExitCode;
use takeover::tool::Tool;

/// The exit status when ldmend itself cannot do what it was asked, as for `env` and `timeout`.
const OWN_FAILURE: u8 = 125;

#[derive(Parser)]
#[command(
    version,
    about,
    after_help = "`ldmend make` is short for `ldmend run -- make`, and so for any other program."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run a build, mend what can be mended safely, and end with a summary
    Run(run::Run),
    /// Print the exports that turn ldmend on in a shell: eval "$(ldmend env)"
    Env(env::Env),
    /// Tell what was mended or refused, where each flag came from, and how to fix it for good
    Report(report::Report),
    /// Print the permanent fixes as a patch, or write them
    Fix(fix::Fix),
    /// Tell how a program was mended, what it loads, and whether it will start
    Check(check::Check),
    /// Install this program, its libraries, shims, manual, completions and module files under a folder
    Install(install::Install),
    #[command(hide = true)]
    Unplug(crate::step::unplug::Unplug),
    #[command(hide = true)]
    Exec(run::Exec),
}

fn is_subcommand(word: &OsStr) -> bool {
    word == "help" || Cli::command().find_subcommand(word).is_some()
}

/// A linker is no build. A wrapper that reaches ldmend in its search for the real linker must not be started again.
fn is_program(word: &OsStr) -> bool {
    Tool::named(raw(word)) != Tool::Linker && (raw(word).contains(&b'/') || crate::host::prefixes::is_command(word))
}

/// Whether these are the arguments of `run`. A word that is no program is left for clap, which names the nearest
/// subcommand.
fn is_build(arguments: &[OsString]) -> bool {
    let Some(first) = arguments.first() else { return false };
    if !raw(first).starts_with(b"-") {
        return !is_subcommand(first) && is_program(first);
    }
    // `ldmend --allow=NAME make`, but not `ldmend --journal DIR report`.
    let as_run = Cli::command().try_get_matches_from([&["ldmend".into(), "run".into()], arguments].concat());
    let Ok(as_run) = as_run else { return false };
    let program = as_run.subcommand().and_then(|(_, run)| run.get_one::<OsString>("command"));
    program.is_some_and(|program| is_program(program))
}

/// Starts afresh, since the steps below know the process that leads their build by its word `run`.
fn become_run(arguments: &[OsString]) -> anyhow::Result<ExitCode> {
    let mut command = crate::step::inheritance::command(crate::host::disk::own_program()?);
    Err(command.arg("run").args(arguments).exec().into())
}

pub fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let result = if is_build(&arguments) { become_run(&arguments) } else { subcommand() };
    result.unwrap_or_else(|error| {
        say(format_args!("{error:#}"));
        ExitCode::from(OWN_FAILURE)
    })
}

fn subcommand() -> anyhow::Result<ExitCode> {
    let inherited = env::Inherited::resume();
    crate::settings::forget_empty_variables();
    match Cli::parse().command {
        Command::Run(run) => run.main(),
        Command::Report(report) => report.main(),
        Command::Fix(fix) => fix.main(),
        Command::Check(check) => check.main(),
        Command::Env(env) => env.main(&inherited),
        Command::Install(install) => install.main(),
        Command::Unplug(unplug) => unplug.main(),
        Command::Exec(exec) => Ok(exec.main()),
    }
}
