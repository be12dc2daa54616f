//! Most tools are taken over by our constructor. A static one never runs it, clang is too dear to start twice, and lld
//! to fork once it has loaded LLVM.
//! For those a hook starts a small program instead, only for the constructor to run in it. That waits for the helper
//! as the tool would have, and becomes the tool if the helper is missing or crashes.

use crate::environment;
use crate::image::Image;
use crate::launch::Start;
use crate::process::{self, Process};
use core::ffi::CStr;
use takeover::helper::{Helper, Launch};
use takeover::strings::{List, PathText, file_name};
use takeover::tool::{Tool, without_version};
use takeover::{Action, sys, vars};

/// Its own code never runs. If it did, the step would fail rather than seem done.
const PROGRAM: &CStr = c"/bin/false";

#[inline(never)]
pub fn is_needed(launch: &Launch, image: Image) -> bool {
    let may_be_llvms = || match Tool::named(launch.path.to_bytes()) {
        Tool::Linker => without_version(file_name(launch.path.to_bytes())).ends_with(b"lld"),
        tool => matches!(tool, Tool::Clang | Tool::Driver),
    };
    let candidate = image == Image::Static || image == Image::Dynamic && may_be_llvms() && process::is_on_main_stack();
    candidate && has_trigger(launch, image)
}

#[inline(never)]
fn has_trigger(launch: &Launch, image: Image) -> bool {
    let is_triggered = launch.recognise().is_some_and(|(tool, triggers)| match image {
        Image::Static => Action::of(tool, triggers) != Action::Nothing,
        _ if tool == Tool::Linker => !takeover::is_shim(launch.path),
        _ => tool == Tool::Clang && triggers.has_idle_link_flags(),
    });
    is_triggered && sys::may(launch.path, libc::X_OK)
}

/// Whether something was spawned in the tool's place. An exec that works does not return.
#[inline(never)]
pub fn start(process: &Process, launch: &Launch, start: &mut Start) -> bool {
    let (mut helper, mut entry) = (Helper::of_library(process.library()), PathText::new());
    // musl gives a constructor no arguments. There the helper itself takes the tool's place.
    let can_stand_in = process.argv.count() > 0 && Image::of(PROGRAM) == Image::Dynamic;
    let (program, name) = if can_stand_in { (Some(PROGRAM), vars::STAND_IN) } else { (helper.path(), vars::TOOL) };
    let Some(program) = program.filter(|program| sys::may(program, libc::X_OK)) else { return false };
    let entry = entry.push(name).push("=").push(launch.path.to_bytes()).finish();
    environment::with_changes(launch.environment, &[entry], core::iter::empty(), &mut |environment| {
        let will_work = environment.value(name).is_some() && environment::is_in_order(environment, process, true);
        will_work && start(program.as_ptr(), environment.as_ptr(), Image::Dynamic) == 0
    })
}

/// The constructor's part.
#[inline(never)]
pub fn act_for(tool: &[u8], process: &Process) -> ! {
    let (mut path, mut taken) = (PathText::new(), PathText::new());
    let path = path.push(tool).finish().unwrap_or_default();
    let taken = taken.push(vars::TAKEN).push("=").push(tool).finish().unwrap_or_default();
    // SAFETY: the process has one thread, and the strings live until the exec. The system call passes by all hooks.
    unsafe {
        takeover::environment::change(&[vars::STAND_IN], &[]);
        crate::enter(process, path);
        takeover::environment::change(&[vars::TAKEN], &[taken]);
        libc::syscall(libc::SYS_execve, path.as_ptr(), process.argv.as_ptr(), List::environment().as_ptr());
    }
    [b"ldmend: cannot run ", path.to_bytes(), b"\n"].into_iter().for_each(|part| sys::write_all(2, part));
    sys::end_like(127 << 8)
}
